//! Resources as a shader declares them.

use std::fmt;

use crate::{Bits, Format, Handle, Layout, Scalar, Span, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Each element of a resource array is a resource of its own, named `maps[2]`. Loose globals
    /// are the members of a constant buffer named `$Globals`.
    pub name: String,
    /// As declared, or else as the dialect's compiler would assign it.
    pub register: Register,
    pub kind: ResourceKind,
    /// `globallycoherent`
    pub coherent: bool,
    /// Present if it stands for any number of resources of its kind.
    pub table: Option<Table>,
    pub span: Span,
}

/// Resources that the host lists, and that a [`Descriptor`](crate::Expression::Descriptor) picks
/// among. The code is the same however many there are.
#[derive(Clone, Debug, PartialEq)]
pub enum Table {
    /// An array that is unbounded or long. Its elements are numbered in row-major order.
    Array {
        /// That of the first dimension, if there is one.
        length: Option<u32>,
        /// Those of any others.
        inner: Vec<u32>,
    },
    /// A descriptor heap, as one type sees it. Each type has a resource of the heap's name.
    Heap,
}

impl Table {
    /// As in Direct3D 12's heaps.
    pub const MOST_DESCRIPTORS: u32 = 1_000_000;
    pub const RESOURCE_HEAP: &str = "ResourceDescriptorHeap";
    pub const SAMPLER_HEAP: &str = "SamplerDescriptorHeap";

    /// How many descriptors the shader can reach.
    pub fn reach(&self) -> u32 {
        match self {
            Self::Array { length: Some(length), inner } => {
                inner.iter().fold(*length, |all, &it| all.saturating_mul(it))
            }
            _ => u32::MAX,
        }
        .min(Self::MOST_DESCRIPTORS)
    }

    /// As the source would spell those of an element: `[3000]` or `[7][1]`.
    pub fn subscripts(&self, mut index: u32) -> String {
        let mut text = String::new();
        if let Self::Array { inner, .. } = self {
            for length in inner.iter().rev() {
                text.insert_str(0, &format!("[{}]", index % length));
                index /= length;
            }
        }
        format!("[{index}]{text}")
    }
}

impl Resource {
    pub fn is_writable(&self) -> bool {
        self.register.class == RegisterClass::UnorderedAccess
    }

    /// The bits of a resource as a value. Zero, which any variable starts as, is no resource.
    pub fn number(resource: Handle<Self>) -> Bits {
        resource.index() as Bits + 1
    }

    /// The inverse of [`Self::number`].
    pub fn numbered(number: Bits) -> Option<Handle<Self>> {
        Some(Handle::new(number.checked_sub(1)? as usize))
    }
}

/// Resources of one type, among which an [`Element`](crate::Expression::Element) picks at run time.
///
/// It is an array of the source, or else lists all that a branch or a variable may choose.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResourceArray {
    /// The source spelling with `[]` for the index, as in `materials[].albedo`. Empty for a choice.
    pub name: String,
    /// At least one.
    pub elements: Vec<Handle<Resource>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ResourceKind {
    /// A `cbuffer` or, in a `t` register, a `tbuffer`. Devices treat the two alike.
    Constants {
        /// A struct, laid out by the packing rules of a `cbuffer`.
        layout: Layout,
        /// The declared initialisers over zeros, padded to whole rows of 16 bytes.
        defaults: Vec<u8>,
    },
    /// `ByteAddressBuffer` and its `RW` form.
    Raw,
    /// The stride is the element's size.
    Structured {
        element: Layout,
        access: StructuredAccess,
    },
    /// Textures and typed buffers: memory whose format the view decides.
    Texels {
        dimension: Dimension,
        texel: Texel,
    },
    Sampler {
        comparison: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructuredAccess {
    Indexed,
    /// Indexed, and the entry point steps the hidden counter.
    Counted,
    Append,
    Consume,
}

/// The declared element type of a texture or typed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texel {
    pub declared: Type,
    pub normalized: Option<Normalized>,
}

impl Texel {
    /// The format that holds the declared type as it is, with a fourth channel where DXGI has none
    /// of three.
    pub fn default_format(self) -> Format {
        use Format::*;
        let formats = match (self.normalized, self.declared.scalar) {
            (Some(Normalized::Unorm), _) => [R8Unorm, Rg8Unorm, Rgba8Unorm, Rgba8Unorm],
            (Some(Normalized::Snorm), _) => [R8Snorm, Rg8Snorm, Rgba8Snorm, Rgba8Snorm],
            (_, Scalar::F16) => [R16Float, Rg16Float, Rgba16Float, Rgba16Float],
            (_, Scalar::I16) => [R16Sint, Rg16Sint, Rgba16Sint, Rgba16Sint],
            (_, Scalar::U16) => [R16Uint, Rg16Uint, Rgba16Uint, Rgba16Uint],
            (_, Scalar::F32) => [R32Float, Rg32Float, Rgb32Float, Rgba32Float],
            (_, Scalar::I32) => [R32Sint, Rg32Sint, Rgb32Sint, Rgba32Sint],
            (_, Scalar::U32 | Scalar::Bool | Scalar::Resource) => {
                [R32Uint, Rg32Uint, Rgb32Uint, Rgba32Uint]
            }
            (_, Scalar::I64 | Scalar::U64 | Scalar::F64) => {
                [Rg32Uint, Rgba32Uint, Rgba32Uint, Rgba32Uint]
            }
        };
        formats[usize::from(self.declared.components) - 1]
    }

    /// What loads yield and stores take: a 32-bit scalar, or a 64-bit integer for a declared one,
    /// whose two halves are the channels of `R32G32_UINT`. Doubles, and pairs of 64-bit integers,
    /// travel as their 32-bit words.
    pub fn scalar(self) -> Scalar {
        match self.declared.scalar {
            Scalar::F16 | Scalar::F32 => Scalar::F32,
            Scalar::I16 | Scalar::I32 => Scalar::I32,
            Scalar::Bool | Scalar::U16 | Scalar::U32 | Scalar::F64 => Scalar::U32,
            Scalar::I64 | Scalar::U64 if self.declared.components > 1 => Scalar::U32,
            other @ (Scalar::I64 | Scalar::U64 | Scalar::Resource) => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalized {
    Unorm,
    Snorm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dimension {
    Buffer,
    D1,
    D1Array,
    D2,
    D2Array,
    D2Multisampled,
    D2MultisampledArray,
    D3,
    Cube,
    CubeArray,
}

impl Dimension {
    /// The components of a coordinate, not counting the slice. A cube takes a direction.
    pub fn axes(self) -> u8 {
        match self {
            Self::Buffer | Self::D1 | Self::D1Array => 1,
            Self::D2 | Self::D2Array | Self::D2Multisampled | Self::D2MultisampledArray => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::D2MultisampledArray | Self::CubeArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Multisampled | Self::D2MultisampledArray)
    }

    /// The components of a coordinate, the slice included.
    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_array())
    }
}

/// Where a sample lies in a texel that has so many, in sixteenths from its centre. These are
/// Direct3D's standard patterns, laid end to end, so that of `n` samples starts at `n - 1`.
#[rustfmt::skip]
pub const SAMPLE_POSITIONS: [[i8; 2]; 31] = [
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub class: RegisterClass,
    pub space: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RegisterClass {
    Constants,
    ShaderResource,
    UnorderedAccess,
    Sampler,
}

impl RegisterClass {
    pub fn letter(self) -> char {
        match self {
            Self::Constants => 'b',
            Self::ShaderResource => 't',
            Self::UnorderedAccess => 'u',
            Self::Sampler => 's',
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.letter(), self.index)?;
        match self.space {
            0 => Ok(()),
            space => write!(f, ", space{space}"),
        }
    }
}
