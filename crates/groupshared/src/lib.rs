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
//! [`Sampler`]s and constants to a kernel, and dispatches it.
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

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod data;
mod device;
mod error;
mod pass;
mod resource;
mod shader;

pub use groupshared_backend::{AddressMode, Comparison, Filter, FindingKind, ThreadId};
pub use groupshared_ir::{Encoding, Format};

pub use data::{Data, Number};
pub use device::{
    Device, DeviceInfo, DeviceKind, DeviceOptions, Feature, Finding, Isa, Limit, Pending,
};
pub use error::{Error, Result};
pub use pass::{Bindable, Constant, Kernel, Null, Pass};
pub use resource::{
    Buffer, ConstantBuffer, Sampler, Texture, TextureDesc, TextureKind, TextureRegion,
};
pub use shader::{Diagnostic, Diagnostics, Dialect, Label, Program, Severity, Shader, reflect};

/// What `#[derive(Data)]` expands to. No part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::data::{HostField, HostLayout};
}
