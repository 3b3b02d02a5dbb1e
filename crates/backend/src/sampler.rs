//! Sampler state.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerDesc {
    pub min_filter: Filter,
    pub mag_filter: Filter,
    pub mip_filter: Filter,
    /// From 1 to 16. Above 1, every filter is linear.
    pub max_anisotropy: u8,
    pub address: [AddressMode; 3],
    pub border: [f32; 4],
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    /// Present exactly for a `SamplerComparisonState`.
    pub compare: Option<Comparison>,
}

impl SamplerDesc {
    /// Blends texels and mips, with no bias, limit or comparison.
    pub const fn linear(address: AddressMode) -> Self {
        Self {
            min_filter: Filter::Linear,
            mag_filter: Filter::Linear,
            mip_filter: Filter::Linear,
            max_anisotropy: 1,
            address: [address; 3],
            border: [0.0; 4],
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: f32::MAX,
            compare: None,
        }
    }
}

/// How texels or mips are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Takes the nearest.
    Point,
    /// Blends the two nearest on each axis.
    Linear,
}

/// What a sampler reads outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressMode {
    /// The texture repeats.
    Wrap,
    /// The texture repeats, with every other tile reversed.
    Mirror,
    /// The nearest edge texel.
    Clamp,
    /// The sampler's border colour.
    Border,
    /// Negative coordinates are reflected, then clamped.
    MirrorOnce,
}

/// The test of a comparison sampler. The shader's reference is on the left, the texel on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Comparison {
    /// Always fails.
    Never,
    /// `<`
    Less,
    /// `==`
    Equal,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `!=`
    NotEqual,
    /// `>=`
    GreaterEqual,
    /// Always passes.
    Always,
}
