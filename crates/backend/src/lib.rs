//! The interface that a groupshared device implements.
//!
//! The public API validates every call once, so a [`Backend`] trusts what it gets: ranges lie
//! inside their resources, bindings match the kernel's resources in kind, scalar type and
//! dimension, no subresource is bound for reading and for writing, and every object came from the
//! same device. What a [`Table`] holds is the exception: it may be of any kind, and be bound otherwise
//! too. A backend may answer a breach with an error, a panic or a wrong result, but stays
//! memory-safe.

#![forbid(unsafe_code)]

mod binding;
mod command;
mod device;
mod error;
mod finding;
mod host;
mod interrupt;
mod mapping;
mod resource;
mod roles;
mod sampler;
mod table;
mod texture_layout;

pub use binding::*;
pub use command::*;
pub use device::*;
pub use error::*;
pub use finding::*;
pub use host::*;
pub use interrupt::*;
pub use mapping::*;
pub use resource::*;
pub use roles::*;
pub use sampler::*;
pub use table::*;
pub use texture_layout::*;

/// Runs a device's compiler on a stack that suits the deepest nesting that the front end allows.
pub fn run_compiler<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    groupshared_ir::on_deep_stack(work)
        .map_err(|error| Error::OutOfMemory(format!("starting the shader compiler: {error}")))?
}
