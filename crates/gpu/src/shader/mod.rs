//! From our IR to a shader that gives Direct3D's results. Nothing here needs a device.

mod budget;
mod calls;
mod hlsl;
mod interface;
mod lower;
mod msl;
mod nesting;
mod output;
mod overwritten;
mod placement;
mod products;
mod require;
mod spirv;
mod target;
mod unroll;

use std::panic::{AssertUnwindSafe, catch_unwind};

use groupshared_backend::{Error, Result};
use groupshared_ir::ValidModule;
use groupshared_passes::split_choices;

pub(crate) use self::spirv::write_spirv;
pub(crate) use hlsl::write_hlsl;
pub(crate) use interface::*;
pub(crate) use msl::write_msl;
pub(crate) use output::{Shader, Text, refused};
pub(crate) use placement::Placements;
pub(crate) use require::require;
pub(crate) use target::*;

/// `module` has been through [`with_fixed_resources`], and has passed [`require`] for this target.
pub(crate) fn translate(
    module: &ValidModule,
    variant: &Variant,
    target: &Target,
) -> Result<Shader> {
    Ok(lower::lower(&groupshared_prelude::expand(module, &variant.prelude)?, variant, target))
}

/// The module with a switch for each resource that it chooses at run time, so that every access
/// names one binding.
pub(crate) fn with_fixed_resources(module: ValidModule) -> Result<ValidModule> {
    if module.resource_arrays.is_empty() {
        return Ok(module);
    }
    let mut module = module.into_module();
    split_choices(&mut module, |resource| resource)
        .map_err(|error| Error::Unsupported(error.to_string()))?;
    ValidModule::new(module).map_err(|fault| Error::Internal(fault.to_string()))
}

/// Runs naga or a driver's compiler, whose panics are not the caller's to handle.
pub(crate) fn run_compiler<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let outcome = groupshared_backend::run_compiler(|| Ok(catch_unwind(AssertUnwindSafe(work))))?;
    outcome.unwrap_or_else(|_| Err(Error::Internal("the shader compiler panicked".into())))
}
