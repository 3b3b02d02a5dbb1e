//! The GPU device of groupshared, on wgpu.
//!
//! `shader` turns the IR into a naga module that gives Direct3D's results, and needs no device.
//! `plan` decides how each binding of a dispatch reaches that module, which selects one of a
//! `kernel`'s pipelines. `record` gathers commands into batches and submits them.
//!
//! The modules form layers, and each imports only from those listed before it:
//!
//! | Layer | Modules |
//! |---|---|
//! | Facts | `quirks`, `alarm`, `format`, `sampler` |
//! | Code | `shader` |
//! | Drivers | `vulkan`, `metal`, `adapter`, `context`, `loader` |
//! | Objects | `buffer`, `texture`, `table`, `plan`, `limits`, `kernel` |
//! | Commands | `record`, `timeline`, `pending`, `shared` |
//! | Faces | `device`, `interop`, `present`, `export` |

mod adapter;
mod alarm;
mod buffer;
mod context;
mod device;
mod export;
mod format;
mod interop;
mod kernel;
mod limits;
mod loader;
#[cfg(target_vendor = "apple")]
mod metal;
mod pending;
mod plan;
mod present;
mod quirks;
mod record;
mod sampler;
mod shader;
mod shared;
mod table;
mod texture;
mod timeline;
#[cfg(not(target_vendor = "apple"))]
mod vulkan;

pub use adapter::{GpuOptions, adapters};
pub use device::Gpu;
pub use export::{to_hlsl, to_metal_kernel, to_msl, to_spirv, to_vulkan_kernel, to_wgsl};
pub use present::Surface;
pub use wgpu;
