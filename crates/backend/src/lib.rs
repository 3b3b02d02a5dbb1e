//! The interface that a groupshared device implements.
//!
//! The public API validates every call once, so a [`Backend`] trusts what it gets: ranges lie
//! inside their resources, bindings match the kernel's resources in kind, scalar type and
//! dimension, no subresource is bound for reading and for writing, and every object came from the
//! same device.

#![forbid(unsafe_code)]

mod binding;
mod command;
mod device;
mod error;
mod finding;
mod host;
mod mapping;
mod resource;
mod sampler;
mod texture_layout;

pub use binding::*;
pub use command::*;
pub use device::*;
pub use error::*;
pub use finding::*;
pub use host::*;
pub use mapping::*;
pub use resource::*;
pub use sampler::*;
pub use texture_layout::*;
