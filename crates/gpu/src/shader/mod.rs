//! From our IR to a shader that gives Direct3D's results. Nothing here needs a device.

mod bounds;
mod divergence;
mod interface;
mod lower;
mod nesting;
mod overwritten;
mod range;
mod require;
mod spirv;
mod target;
mod usage;

use std::error::Error as _;
use std::panic::{AssertUnwindSafe, catch_unwind};

use groupshared_backend::{Error, Result};
use groupshared_ir::{LoopHint, Module};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

pub(crate) use self::spirv::write_spirv;
pub(crate) use interface::*;
pub(crate) use require::require;
pub(crate) use target::*;
pub(crate) use usage::{ResourceUse, Usage};

/// The most groups on one axis of a single dispatch.
pub(crate) const MAX_GROUPS: u32 = 65535;

/// Our guards give Direct3D's results, and naga's would not.
pub(crate) const UNCHECKED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Unchecked,
    buffer: BoundsCheckPolicy::Unchecked,
    image_load: BoundsCheckPolicy::Unchecked,
    binding_array: BoundsCheckPolicy::Unchecked,
};

pub(crate) struct Shader {
    pub module: naga::Module,
    /// What it uses, in the order of the bindings.
    pub slots: Vec<Slot>,
    /// For each binding of group 1, the binding of group 0 that it is another name for.
    aliases: Vec<u32>,
    /// One for each loop, in the order that naga writes them.
    loop_hints: Vec<LoopHint>,
}

impl Shader {
    /// `module` has passed [`require`] for this target.
    pub fn new(module: &Module, variant: &Variant, target: &Target) -> Self {
        lower::lower(&groupshared_prelude::expand(module, &variant.prelude), variant, target)
    }

    pub fn validate(&self) -> Result<ModuleInfo> {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.subgroup_stages(naga::valid::ShaderStages::COMPUTE);
        validator.subgroup_operations(naga::valid::SubgroupOperationSet::all());
        validator.validate(&self.module).map_err(|error| {
            let causes = std::iter::successors(error.source(), |&cause| cause.source());
            let causes: String = causes.map(|cause| format!(": {cause}")).collect();
            Error::Internal(format!("naga refuses the shader: {error}{causes}"))
        })
    }
}

/// Runs naga or a driver's compiler, whose panics are not the caller's to handle.
pub(crate) fn run_compiler<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let outcome = groupshared_backend::run_compiler(|| Ok(catch_unwind(AssertUnwindSafe(work))))?;
    outcome.unwrap_or_else(|_| Err(Error::Internal("the shader compiler panicked".into())))
}
