//! The GPU device of groupshared, on wgpu.
