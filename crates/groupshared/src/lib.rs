//! Run HLSL compute shaders anywhere, with Direct3D 11's rules.
//!
//! ```
//! use groupshared::{Device, DeviceKind, Shader};
//!
//! let shader = Shader::from_source("scale.hlsl", "
//!     RWStructuredBuffer<float> Values;
//!     float factor;
//!
//!     [numthreads(64, 1, 1)]
//!     void main(uint i : SV_DispatchThreadID) { Values[i] *= factor; }
//! ");
//! let device = Device::new(DeviceKind::Auto)?;
//! let kernel = device.kernel(&shader, "main")?;
//! let values = device.buffer(&[1.0f32, 2.0, 3.0])?;
//! kernel.bind("Values", &values).set("factor", 10.0).dispatch_threads([3, 1, 1])?;
//! assert_eq!(values.read()?, [10.0, 20.0, 30.0]);
//! # Ok::<(), groupshared::Error>(())
//! ```
//!
//! A [`Shader`] is source text with its options. One of its entry points compiles to a [`Program`],
//! which a [`Device`] turns into a [`Kernel`]. A [`Pass`] binds [`Buffer`]s, [`Texture`]s,
//! [`Sampler`]s and constants to a kernel, and dispatches it. A [`Table`] holds resources for
//! unbounded arrays and descriptor heaps.
//!
//! A [`SharedTexture`] is one that the CPU draws into in place.
//!
//! The module [`debug`] follows one thread through a shader, and says what each line costs.
//!
//! Commands take effect in the order of the calls, with no barriers from the caller. Devices,
//! kernels and resources are cheap handles that can be cloned and used from any thread.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cpu` (default) | [`DeviceKind::Cpu`] |
//! | `gpu` (default) | [`DeviceKind::Gpu`], and export to SPIR-V, MSL and WGSL |
//! | `wgpu-31` | The module `wgpu_31`, for sharing devices and resources with wgpu code |
//! | `disassembly` | Intel syntax in [`CpuCode`] |
//! | `present` | `Presenter`, which shows textures in a window |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod data;
pub mod debug;
mod device;
mod error;
mod mips;
mod pass;
#[cfg(feature = "present")]
mod present;
mod resource;
mod shader;
mod shared;
#[cfg(feature = "wgpu-31")]
pub mod wgpu_31;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use groupshared_backend::{AddressMode, Comparison, Filter, FindingKind, Interrupt, ThreadId};
pub use groupshared_ir::{Encoding, Format};

pub use data::{Data, Number};
pub use device::{
    Call, Device, DeviceInfo, DeviceKind, DeviceOptions, Feature, Finding, Isa, Limit, Output,
    OutputLine, Pending,
};
pub use error::{Error, Remedy, Result};
pub use groupshared_ir::closest_name;
pub use mips::MipGenerator;
pub use pass::{Bindable, Constant, CpuCode, Kernel, Null, Pass};
#[cfg(feature = "present")]
pub use present::{Look, Overlay, Placement, Presenter};
pub use resource::{
    Buffer, ConstantBuffer, Sampler, Table, Texture, TextureDesc, TextureKind, TextureRegion,
};
pub use shader::{
    Coverage, Diagnostic, Diagnostics, Dialect, Include, IncludeLog, IncludedFile, Label, Profile,
    Program, Severity, Shader, UnityProject, Variant, reflect,
};
pub use shared::{
    ColorSpace, Frame, FramePool, PixelRect, Pixels, SharePath, SharedTexture, SharedTextureDesc,
};

/// Implements [`Data`](trait@Data) for a `#[repr(C)]` struct, whose layout is then checked against
/// the shader's wherever it is bound or set. A mismatch is an [`Error::Layout`].
///
/// A field stands for the shader's member of the same name, ignoring letter case and underscores,
/// or for the one that `#[hlsl(name = "...")]` gives. A field whose name starts with `_` is
/// padding, unless the shader has a member of exactly that name.
///
/// ```
/// // cbuffer Params { float3 lightDirection; float g_fTime; float2 taps[2]; bool shadows; };
/// #[derive(groupshared::Data)]
/// #[repr(C)]
/// struct Params {
///     light_direction: [f32; 3],
///     #[hlsl(name = "g_fTime")]
///     time: f32,
///     taps: [f32; 6], // Each element opens a row of 16 bytes, and the last is not padded.
///     shadows: u32,
/// }
/// ```
///
/// Rust may reorder the fields of any other struct, so that does not build:
///
/// ```compile_fail
/// #[derive(groupshared::Data)]
/// struct Params {
///     time: f32,
/// }
/// ```
pub use groupshared_derive::Data;

/// Ignores poison: no state here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `#[derive(Data)]` expands to. No part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::data::{HostField, HostLayout};
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
