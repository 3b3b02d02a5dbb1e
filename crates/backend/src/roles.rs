//! Which declarations a descriptor suits. Every device goes by this.

use std::ops::BitOr;

use groupshared_ir::{
    AtomicTarget, Dimension, Encoding, Expression, Format, Resource, ResourceKind, Scalar,
    TexelLayout,
};

use crate::{HostBinding, HostBuffer, HostTexture, TextureKind};

/// What a descriptor can serve as, or what an access needs of one. The lowest ten bits are for the
/// [`Dimension`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Roles(pub u32);

impl BitOr for Roles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Roles {
    /// A constant, raw or structured buffer.
    const BYTES: Self = Self(1 << 10);
    const SAMPLER: Self = Self(1 << 11);
    const COMPARISON_SAMPLER: Self = Self(1 << 12);
    const FLOATS: Self = Self(1 << 13);
    const INTS: Self = Self(1 << 14);
    const UINTS: Self = Self(1 << 15);
    /// One 64-bit scalar in a texel, or two.
    const ONE_WIDE: Self = Self(1 << 16);
    const TWO_WIDE: Self = Self(1 << 17);
    /// A texel is one channel of 32 bits, as atomics need.
    pub const ONE_WORD: Self = Self(1 << 18);
    /// With every depth slice.
    pub const READABLE: Self = Self(1 << 19);
    pub const WRITABLE: Self = Self(1 << 20);
    pub const COUNTED: Self = Self(1 << 21);
    /// The view starts at a multiple of 2, 4, 8 and 16 bytes.
    pub const ALIGNED: Self = Self(15 << 22);

    pub fn of(binding: &HostBinding, is_read_only: bool) -> Self {
        let roles = match binding {
            HostBinding::Null | HostBinding::Table(_) => Self(0),
            HostBinding::Buffer(view) => Self::of_buffer(view),
            HostBinding::Texture(view) => Self::of_texture(view),
            HostBinding::Sampler(desc) => Self::sampler(desc.compare.is_some()) | Self::READABLE,
        };
        if is_read_only { roles.without(Self::WRITABLE) } else { roles }
    }

    fn of_buffer(view: &HostBuffer) -> Self {
        let contents = match view.format {
            Some(format) => Self::of_format(format) | Self::ALIGNED,
            None => {
                let any = Self::FLOATS | Self::INTS | Self::UINTS | Self::ONE_WIDE | Self::TWO_WIDE;
                any | Self::BYTES | Self::ONE_WORD | Self::WRITABLE | Self::aligned(view.offset)
            }
        };
        let counted = Self::COUNTED.when(view.counter.is_some());
        contents | counted | Self::shaped(Dimension::Buffer) | Self::READABLE
    }

    fn of_texture(view: &HostTexture) -> Self {
        use Dimension::*;
        let desc = view.layout.desc;
        let ([width, height, depth], slices) = (desc.mip_size(view.first_mip), view.slices);
        let shapes = |one, any| Self::shaped(one).when(slices == 1) | Self::shaped(any);
        let multisampled = shapes(D2Multisampled, D2MultisampledArray);
        let cubes = Self::shaped(Cube).when(slices == 6) | Self::shaped(CubeArray);
        let format = Self::of_format(view.format);
        let roles = match desc.kind {
            TextureKind::D1 => format | shapes(D1, D1Array),
            TextureKind::D2 => {
                format | shapes(D2, D2Array) | cubes.when(width == height && slices % 6 == 0)
            }
            TextureKind::Multisampled(_) => format.without(Self::WRITABLE) | multisampled,
            TextureKind::D3 => format | Self::shaped(D3),
        };
        let is_one_sample = desc.kind == TextureKind::D2 && view.mips == 1;
        let is_whole = desc.kind != TextureKind::D3 || slices == depth;
        roles | multisampled.when(is_one_sample) | Self::READABLE.when(is_whole)
    }

    fn of_format(format: Format) -> Self {
        let layout = TexelLayout::of(format);
        Self::holding(layout.scalar())
            | Self::ONE_WIDE.when(format == Format::Rg32Uint)
            | Self::TWO_WIDE.when(format == Format::Rgba32Uint)
            | Self::ONE_WORD.when(layout.bytes == 4 && layout.channels[0].bits == 32)
            | Self::WRITABLE.when(layout.encoding != Encoding::Srgb)
    }

    /// What any access to the resources of a table needs.
    pub fn needed_by(declared: &Resource) -> Self {
        let kind = match declared.kind {
            ResourceKind::Constants { .. } | ResourceKind::Raw => Self::BYTES | Self::ALIGNED,
            ResourceKind::Structured { .. } => Self::BYTES | Self::aligned(unit_of(declared)),
            ResourceKind::Texels { dimension, texel } => {
                let contents = match (texel.declared.scalar.size(), texel.declared.components) {
                    (8, 1) => Self::ONE_WIDE,
                    (8, _) => Self::TWO_WIDE,
                    _ => Self::holding(texel.scalar()),
                };
                Self::shaped(dimension) | contents | Self::aligned(unit_of(declared))
            }
            ResourceKind::Sampler { comparison } => Self::sampler(comparison),
        };
        kind | if declared.is_writable() { Self::WRITABLE } else { Self::READABLE }
    }

    /// What this access needs besides. `scalar` is that of its result.
    pub fn needed_for(access: &Expression, scalar: Scalar) -> Self {
        match access {
            Expression::Counter { .. } => Self::COUNTED,
            Expression::Atomic { target: AtomicTarget::Texel { .. }, .. } if scalar.size() == 4 => {
                Self::ONE_WORD
            }
            _ => Self(0),
        }
    }

    pub fn covers(self, needed: Self) -> bool {
        self.0 & needed.0 == needed.0
    }

    /// Why a descriptor with these roles does not do what is needed, in a few words.
    pub fn shortfall(self, needed: Self) -> &'static str {
        let lacks = |roles: Self| needed.without(self).0 & roles.0 != 0;
        let formats = Self::FLOATS | Self::INTS | Self::UINTS | Self::ONE_WIDE | Self::TWO_WIDE;
        let samplers = Self::SAMPLER | Self::COMPARISON_SAMPLER;
        match () {
            _ if lacks(samplers) && self.0 & samplers.0 != 0 => {
                "only a `SamplerComparisonState` compares, and it must"
            }
            _ if lacks(Self(Self::BYTES.0 - 1) | Self::BYTES | samplers) => {
                "it is declared as something else"
            }
            _ if lacks(formats) => "the declared type is not what that format holds",
            _ if lacks(Self::WRITABLE) => "that cannot be written",
            _ if lacks(Self::READABLE) => "only an `RWTexture3D` can see some of the depth slices",
            _ if lacks(Self::ALIGNED) => {
                "the view starts at a byte that does not suit the declaration"
            }
            _ if lacks(Self::ONE_WORD) => "atomics need one channel of 32 bits",
            _ if lacks(Self::COUNTED) => "it has no counter",
            _ => "that is no whole number of the declared elements",
        }
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self(0) }
    }

    fn shaped(dimension: Dimension) -> Self {
        Self(1 << dimension as u32)
    }

    fn sampler(compares: bool) -> Self {
        if compares { Self::COMPARISON_SAMPLER } else { Self::SAMPLER }
    }

    fn holding(scalar: Scalar) -> Self {
        match scalar {
            Scalar::F32 => Self::FLOATS,
            Scalar::I32 => Self::INTS,
            _ => Self::UINTS,
        }
    }

    fn aligned(bytes: usize) -> Self {
        Self(((1 << bytes.trailing_zeros().min(4)) - 1) << Self::ALIGNED.0.trailing_zeros())
    }
}

/// What must divide the size of a buffer with no format, if it is to suit a declaration.
pub fn unit_of(declared: &Resource) -> usize {
    match declared.kind {
        ResourceKind::Constants { .. } | ResourceKind::Raw => 4,
        ResourceKind::Structured { ref element, .. } => element.size as usize,
        ResourceKind::Texels { dimension: Dimension::Buffer, texel } => {
            texel.default_format().texel_size() as usize
        }
        ResourceKind::Texels { .. } | ResourceKind::Sampler { .. } => 1,
    }
}
