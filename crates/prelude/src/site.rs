//! What the statics and resources of the HLSL source stand for at one call.

use groupshared_backend::{AddressMode, Comparison};
use groupshared_ir::{
    Bits, Dimension, Encoding, Format, Handle, Resource, ResourceArray, Scalar, TexelLayout,
    Variable,
};

use crate::SamplerState;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub origin: Origin,
    pub dimension: Dimension,
    pub format: Format,
    pub one_mip: bool,
    /// Whether the texture is the device's own.
    pub native: bool,
    pub padded: bool,
    pub sampling: Option<Sampling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub state: SamplerState,
    pub origin: Origin,
    pub has_offset: bool,
    pub compares: bool,
}

/// Where a routine finds a texture or a sampler, and the offset of its share of the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Binding {
        resource: Handle<Resource>,
        share: u32,
    },
    /// The caller leaves the index in a variable. `shares` is a table with an entry for each index.
    Element {
        array: Handle<ResourceArray>,
        index: Handle<Variable>,
        shares: Handle<Variable>,
    },
}

impl Site {
    /// The value of the static with this name.
    pub fn constant(&self, name: &str) -> [Bits; 4] {
        let layout = TexelLayout::of(self.format);
        let cube = self.is_cube();
        let flag = match name {
            "FIRST_BIT" => return layout.channels.map(|channel| channel.first_bit.into()),
            "BITS" => return layout.channels.map(|channel| channel.bits.into()),
            "AXES" => return [if cube { 2 } else { self.dimension.axes().into() }, 0, 0, 0],
            "UNORM" => layout.encoding == Encoding::Unorm,
            "SRGB" => layout.encoding == Encoding::Srgb,
            "SNORM" => layout.encoding == Encoding::Snorm,
            "UINT" => layout.encoding == Encoding::Uint,
            "SINT" => layout.encoding == Encoding::Sint,
            "FLOAT" => layout.encoding == Encoding::Float,
            "SHARED_EXPONENT" => layout.encoding == Encoding::SharedExponent,
            "TYPED_BUFFER" => self.dimension == Dimension::Buffer,
            "ARRAYED" => self.dimension.is_array(),
            "CUBE" => cube,
            "ONE_MIP" => self.one_mip,
            "NATIVE" => self.native,
            "PADDED" => self.padded,
            _ => return self.sampling().constant(name),
        };
        [flag.into(), 0, 0, 0]
    }

    /// Whose parameters the `cbuffer` with this name holds.
    pub fn origin_of(&self, name: &str) -> Origin {
        if name == "SamplerParameters" { self.sampling().origin } else { self.origin }
    }

    pub fn is_cube(&self) -> bool {
        matches!(self.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    pub fn has_floats(&self) -> bool {
        TexelLayout::of(self.format).scalar() == Scalar::F32
    }

    pub fn mirrors_once(&self) -> bool {
        let address = &self.sampling().state.address[..self.dimension.axes().into()];
        !self.is_cube() && address.contains(&AddressMode::MirrorOnce)
    }

    pub fn sampling(&self) -> Sampling {
        self.sampling.expect("only sampling routines read sampler state")
    }
}

impl Sampling {
    fn constant(&self, name: &str) -> [Bits; 4] {
        use Comparison::*;
        let state = self.state;
        let flag = match name {
            "ADDRESS" => {
                let [u, v, w] = state.address.map(address_code);
                return [u, v, w, 0];
            }
            "MIN_LINEAR" => state.min_linear,
            "MAG_LINEAR" => state.mag_linear,
            "MIP_LINEAR" => state.mip_linear,
            "ANISOTROPIC" => state.anisotropic,
            "OFFSET" => self.has_offset,
            "COMPARE" => self.compares,
            "PASS_LESS" => matches!(state.compare, Some(Less | LessEqual)),
            "PASS_EQUAL" => {
                matches!(state.compare, Some(Equal | LessEqual | GreaterEqual | Always))
            }
            "PASS_GREATER" => matches!(state.compare, Some(Greater | GreaterEqual)),
            "PASS_UNEQUAL" => matches!(state.compare, Some(NotEqual | Always)),
            _ => unreachable!("the prelude's static {name} has no value"),
        };
        [flag.into(), 0, 0, 0]
    }
}

/// As `sampler.hlsl` numbers them.
fn address_code(mode: AddressMode) -> Bits {
    match mode {
        AddressMode::Wrap => 0,
        AddressMode::Mirror => 1,
        AddressMode::Clamp => 2,
        AddressMode::Border => 3,
        AddressMode::MirrorOnce => 4,
    }
}
