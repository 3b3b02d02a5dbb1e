//! A [`Treatment`] as 64 bits, which hold the statics of the HLSL source that depend on it.
//!
//! A descriptor's record has them too. So a copy of a routine can serve descriptors that differ in
//! some, by reading those at run time.

use groupshared_backend::{AddressMode, Comparison};
use groupshared_ir::{Encoding, Format, TexelLayout};

use crate::{SamplerState, Treatment};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Traits {
    /// Those of one of the descriptors.
    pub bits: u64,
    /// The bits in which others may differ.
    pub varying: u64,
}

/// A static: its first bit, and the width and count of its components. None straddles two words.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub first: u32,
    pub width: u32,
    pub count: u32,
}

const fn flag(first: u32) -> Field {
    Field { first, width: 1, count: 1 }
}

pub(crate) const ONE_MIP: Field = flag(7);
const BITS: Field = Field { first: 8, width: 6, count: 4 };
const FIRST_BIT: Field = Field { first: 32, width: 7, count: 4 };

pub(crate) const MIN_LINEAR: Field = flag(0);
pub(crate) const MAG_LINEAR: Field = flag(1);
const MIP_LINEAR: Field = flag(2);
pub(crate) const ANISOTROPIC: Field = flag(3);
pub(crate) const ADDRESS: Field = Field { first: 8, width: 3, count: 3 };

/// What no copy of a routine can leave open: the size of a texel or that the texture is the
/// device's own, or how much of a sampler is emulated.
const FAMILY: Field = Field { first: 60, width: 4, count: 1 };

const ENCODINGS: [(&str, Encoding); 7] = [
    ("UNORM", Encoding::Unorm),
    ("SRGB", Encoding::Srgb),
    ("SNORM", Encoding::Snorm),
    ("UINT", Encoding::Uint),
    ("SINT", Encoding::Sint),
    ("FLOAT", Encoding::Float),
    ("SHARED_EXPONENT", Encoding::SharedExponent),
];

/// From bit 4, each with the comparisons for which it holds.
const PASSES: [(&str, &[Comparison]); 4] = {
    use Comparison::*;
    [
        ("PASS_LESS", &[Less, LessEqual]),
        ("PASS_EQUAL", &[Equal, LessEqual, GreaterEqual, Always]),
        ("PASS_GREATER", &[Greater, GreaterEqual]),
        ("PASS_UNEQUAL", &[NotEqual, Always]),
    ]
};

impl Field {
    pub fn of_texture(name: &str) -> Option<Self> {
        match name {
            "ONE_MIP" => Some(ONE_MIP),
            "BITS" => Some(BITS),
            "FIRST_BIT" => Some(FIRST_BIT),
            _ => ENCODINGS.iter().position(|it| it.0 == name).map(|it| flag(it as u32)),
        }
    }

    pub fn of_sampler(name: &str) -> Option<Self> {
        match name {
            "MIN_LINEAR" => Some(MIN_LINEAR),
            "MAG_LINEAR" => Some(MAG_LINEAR),
            "MIP_LINEAR" => Some(MIP_LINEAR),
            "ADDRESS" => Some(ADDRESS),
            _ => PASSES.iter().position(|it| it.0 == name).map(|it| flag(4 + it as u32)),
        }
    }

    pub fn component(self, index: u32) -> Self {
        Self { first: self.first + index * self.width, count: 1, ..self }
    }

    pub const fn mask(self) -> u64 {
        ((1 << (self.width * self.count)) - 1) << self.first
    }

    fn holding(self, components: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
        (0..).zip(components).map(|(index, it)| it.into() << self.component(index).first).sum()
    }
}

impl Traits {
    pub const FAMILY: u64 = FAMILY.mask();

    pub fn of(treatment: Treatment) -> Self {
        let bits = match treatment {
            Treatment::Native | Treatment::Null | Treatment::Table => 0,
            Treatment::Linear { format, one_mip } => {
                let family = 1 + format.texel_size().next_power_of_two().ilog2();
                let family = if format.texel_size() == 12 { 6 } else { family };
                texture_bits(format, one_mip) | FAMILY.holding([family])
            }
            Treatment::NativeTexture { format, one_mip } => {
                texture_bits(format, one_mip) | FAMILY.holding([7u32])
            }
            Treatment::Sampler { state, emulation } => {
                sampler_bits(state) | FAMILY.holding([8 + emulation as u32])
            }
        };
        Self { bits, varying: 0 }
    }

    /// Those of the descriptors of both.
    pub fn meet(self, other: Self) -> Self {
        Self { varying: self.varying | other.varying | (self.bits ^ other.bits), ..self }
    }

    /// The components of a static, if all the descriptors agree on them.
    pub fn get(self, field: Field) -> Option<[u64; 4]> {
        let component = |index| match index < field.count {
            true => (self.bits & field.component(index).mask()) >> field.component(index).first,
            false => 0,
        };
        (self.varying & field.mask() == 0).then(|| [0, 1, 2, 3].map(component))
    }

    /// Whether a static or a component of one has this value for all the descriptors.
    pub fn is(self, field: Field, value: u64) -> bool {
        self.get(field).is_some_and(|[it, ..]| it == value)
    }

    /// Whether it can have that value for some.
    pub fn may_be(self, field: Field, value: u64) -> bool {
        (self.bits ^ value << field.first) & field.mask() & !self.varying == 0
    }
}

fn texture_bits(format: Format, one_mip: bool) -> u64 {
    let TexelLayout { encoding, channels, .. } = TexelLayout::of(format);
    Field { count: 7, ..flag(0) }.holding(ENCODINGS.map(|it| it.1 == encoding))
        | ONE_MIP.holding([one_mip])
        | BITS.holding(channels.map(|channel| channel.bits))
        | FIRST_BIT.holding(channels.map(|channel| channel.first_bit))
}

fn sampler_bits(state: SamplerState) -> u64 {
    let SamplerState { min_linear, mag_linear, mip_linear, anisotropic, address, compare } = state;
    let passes = PASSES.map(|(_, comparisons)| compare.is_some_and(|it| comparisons.contains(&it)));
    let flags = [min_linear, mag_linear, mip_linear, anisotropic].into_iter().chain(passes);
    Field { count: 8, ..flag(0) }.holding(flags) | ADDRESS.holding(address.map(address_code))
}

/// As `sampler.hlsl` numbers them.
pub(crate) fn address_code(mode: AddressMode) -> u64 {
    match mode {
        AddressMode::Wrap => 0,
        AddressMode::Mirror => 1,
        AddressMode::Clamp => 2,
        AddressMode::Border => 3,
        AddressMode::MirrorOnce => 4,
    }
}
