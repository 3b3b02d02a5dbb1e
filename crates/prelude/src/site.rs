//! What the statics and resources of the HLSL source stand for at one call.

use groupshared_backend::AddressMode;
use groupshared_ir::{Bits, Dimension, Handle, Resource, ResourceArray, Scalar, Variable};

use crate::traits::{ADDRESS, ANISOTROPIC, Field, ONE_MIP, Traits, address_code};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub origin: Origin,
    pub dimension: Dimension,
    /// What the format holds.
    pub scalar: Scalar,
    pub traits: Traits,
    /// Whether the texture is the device's own.
    pub native: bool,
    pub padded: bool,
    pub sampling: Option<Sampling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub traits: Traits,
    pub origin: Origin,
    pub has_offset: bool,
    pub compares: bool,
    pub has_own_detail: bool,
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
    /// The caller leaves a `uint3` in `state`: the offset of the record, and the traits that it has.
    Record {
        member: Handle<Resource>,
        directory: Handle<Resource>,
        state: Handle<Variable>,
    },
}

impl Site {
    /// The value of the static with this name, unless it is only known at run time.
    pub fn constant(&self, name: &str) -> Option<[Bits; 4]> {
        let flag = match name {
            "AXES" if self.is_cube() => return Some([2, 0, 0, 0]),
            "AXES" => return Some([self.dimension.axes().into(), 0, 0, 0]),
            "TYPED_BUFFER" => self.dimension == Dimension::Buffer,
            "ARRAYED" => self.dimension.is_array(),
            "CUBE" => self.is_cube(),
            "MULTISAMPLED" => self.dimension.is_multisampled(),
            "NATIVE" => self.native,
            "PADDED" => self.padded,
            // Code for several mips serves for one too, as does an anisotropic filter for others.
            "ONE_MIP" => self.traits.is(ONE_MIP, 1),
            "ISOTROPIC" => self.sampling().traits.is(ANISOTROPIC, 0),
            "OFFSET" => self.sampling().has_offset,
            "COMPARE" => self.sampling().compares,
            "OWN_DETAIL" => self.sampling().has_own_detail,
            _ => return self.field(name).1.get(self.field(name).0),
        };
        Some([flag.into(), 0, 0, 0])
    }

    /// Where a static lies in the traits of the texture or the sampler, and whose those are.
    pub fn field(&self, name: &str) -> (Field, Traits, Origin) {
        if let Some(field) = Field::of_texture(name) {
            return (field, self.traits, self.origin);
        }
        let field = Field::of_sampler(name).expect("each static of the prelude has a value");
        (field, self.sampling().traits, self.sampling().origin)
    }

    pub fn varies(&self) -> bool {
        self.traits.varying != 0 || self.sampling.is_some_and(|it| it.traits.varying != 0)
    }

    /// Whose parameters the `cbuffer` with this name holds.
    pub fn origin_of(&self, name: &str) -> Origin {
        if name == "SamplerParameters" { self.sampling().origin } else { self.origin }
    }

    pub fn is_cube(&self) -> bool {
        matches!(self.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    pub fn may_mirror_once(&self) -> bool {
        let (traits, code) = (self.sampling().traits, address_code(AddressMode::MirrorOnce));
        let mut axes = 0..self.dimension.axes().into();
        !self.is_cube() && axes.any(|axis| traits.may_be(ADDRESS.component(axis), code))
    }

    pub fn sampling(&self) -> Sampling {
        self.sampling.expect("only sampling routines read sampler state")
    }
}
