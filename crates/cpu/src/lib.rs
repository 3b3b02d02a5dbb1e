//! The SIMD just-in-time compiler of groupshared.
