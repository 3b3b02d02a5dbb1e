//! What generated code may rely on.

use groupshared_backend::Features;

#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// What to call the target when it lacks something.
    pub name: String,
    pub language: Language,
    pub features: Features,
    /// Whether waves can sum, multiply and compare 64-bit values.
    pub wide_waves: bool,
    /// Whether buffers can be `globallycoherent`.
    pub coherent: bool,
    /// Whether there is a memory barrier that does not also wait for the whole group.
    pub lone_fences: bool,
    /// Whether the driver reads zeros past the end of a storage buffer, and drops writes there.
    pub robust_buffers: bool,
    /// The same for textures, mips included.
    pub robust_textures: bool,
    /// Whether the driver may drop a rounding to 16 bits, keep a denormal in arithmetic that it
    /// folds, or multiply out a power of a negative number, unless it is kept from doing so.
    /// NVIDIA does the first two and Mesa all three.
    pub rewrites_floats: bool,
    /// Whether the driver may test a float for zero by its bits, so that a denormal is not zero.
    pub tests_zero_by_bits: bool,
    /// Whether the driver may end loops early, after 65535 iterations of all of a thread's.
    pub rations_loops: bool,
    /// How deep control flow can nest, if the driver goes wrong beyond that without a word.
    pub deepest_nesting: Option<u32>,
    /// The most bytes that a thread's arrays can have, where that is known.
    pub local_bytes: Option<u64>,
    /// Whether to make every loop finite, so that an endless one is not undefined behaviour.
    pub bound_loops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// SPIR-V that we amend after naga has written it.
    Spirv(Modes),
    Metal,
    Hlsl,
    /// Anything else that naga writes, with no promise beyond those of WGSL.
    Wgsl,
}

/// What a Vulkan driver lets a shader ask for. The arrays are for floats of 16, 32 and 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Modes {
    /// Flushed at 32 bits, and kept at the other widths.
    pub denormals: [bool; 3],
    pub keep_nan: [bool; 3],
    pub round_half_to_even: bool,
    /// That the lanes of a wave rejoin as soon as they can.
    pub reconverge: bool,
}

impl Target {
    pub fn is_spirv(&self) -> bool {
        matches!(self.language, Language::Spirv(_))
    }
}
