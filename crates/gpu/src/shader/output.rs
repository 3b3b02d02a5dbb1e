//! A shader in naga's IR, with what its writers need to know besides.

use std::error::Error as _;

use groupshared_backend::{Error, Result};
use groupshared_ir::LoopHint;
use naga::MathFunction as Math;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::interface::Port;

/// Our guards give Direct3D's results, and naga's would not.
pub(super) const UNCHECKED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Unchecked,
    buffer: BoundsCheckPolicy::Unchecked,
    image_load: BoundsCheckPolicy::Unchecked,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Marks the float operation that is its operand as one that may not be contracted, for which naga
/// has no word. The lowering has no other use for this function, and `spirv` removes it.
pub(super) const NO_CONTRACTION: Math = Math::Sign;

/// The functions whose default variants on Metal lose NaN and infinity, each with the one that the
/// lowering writes for it. `msl` turns that into the precise variant, which only `float` has. So
/// that it can tell floats from integers, `min` and `max` go by names that have no other use.
pub(super) const PRECISE_ON_METAL: [(Math, Math); 17] = [
    (Math::Min, Math::Step),
    (Math::Max, Math::Atan2),
    (Math::Saturate, Math::Saturate),
    (Math::Fract, Math::Fract),
    (Math::Sqrt, Math::Sqrt),
    (Math::InverseSqrt, Math::InverseSqrt),
    (Math::Exp2, Math::Exp2),
    (Math::Log2, Math::Log2),
    (Math::Sin, Math::Sin),
    (Math::Cos, Math::Cos),
    (Math::Tan, Math::Tan),
    (Math::Asin, Math::Asin),
    (Math::Acos, Math::Acos),
    (Math::Atan, Math::Atan),
    (Math::Sinh, Math::Sinh),
    (Math::Cosh, Math::Cosh),
    (Math::Tanh, Math::Tanh),
];

pub(super) const ALIAS_GROUP: u32 = 2;

/// A shader in a language of text.
pub(crate) struct Text {
    pub code: String,
    /// The kernel's name there, which is not ours if the language reserves that.
    pub entry: String,
}

pub(crate) fn refused(language: &str, error: impl std::fmt::Display) -> Error {
    Error::Internal(format!("writing {language}: {error}"))
}

pub(crate) struct Shader {
    pub module: naga::Module,
    /// What it uses, in the order of the bindings.
    pub ports: Vec<Port>,
    /// The contents of the buffer of tables. Empty if there is none.
    pub tables: Vec<u32>,
    /// For each binding of [`ALIAS_GROUP`], the port that it is another name for.
    pub(super) aliases: Vec<Port>,
    /// One for each loop, in the order that naga writes them.
    pub(super) loop_hints: Vec<LoopHint>,
}

impl Shader {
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
