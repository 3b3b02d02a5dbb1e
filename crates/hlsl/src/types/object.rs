//! Resources, samplers and the other types that hold no numbers.

use groupshared_ir::{self as ir, Dimension, Normalized, RegisterClass};

use super::{Numeric, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// A texture or a typed buffer.
    Texels(Texels),
    Structured {
        element: Type,
        kind: StructuredKind,
        /// How an element that is a matrix is stored.
        row_major: bool,
    },
    Raw {
        writable: bool,
    },
    /// `ConstantBuffer<T>`, or `TextureBuffer<T>`.
    Constants {
        element: Type,
        is_texture_buffer: bool,
    },
    Sampler {
        comparison: bool,
    },
    /// An array of resources, or of arrays of them, that is unbounded or too long to spell out.
    Table {
        element: Type,
        length: Option<u32>,
    },
    /// `ResourceDescriptorHeap`, or `SamplerDescriptorHeap`.
    Heap {
        samplers: bool,
    },
    /// An element of that, which has yet to be given a type. It is held as its index.
    HeapEntry {
        samplers: bool,
    },
    /// May be declared and passed around, but an entry point that uses one is refused.
    Unsupported(Feature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texels {
    pub dimension: Dimension,
    pub writable: bool,
    /// A scalar or a vector.
    pub element: Numeric,
    pub normalized: Option<Normalized>,
}

impl Texels {
    pub fn texel(self) -> ir::Texel {
        ir::Texel { declared: self.element.row(), normalized: self.normalized }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructuredKind {
    Read,
    ReadWrite,
    Append,
    Consume,
}

/// A part of HLSL that is out of scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    RayQueries,
    SamplerFeedback,
    WorkGraphs,
    VulkanExtensions,
    Graphics,
    Interfaces,
}

impl Feature {
    pub fn refusal(self) -> String {
        let subject = match self {
            Self::RayQueries => "ray queries and ray tracing",
            Self::SamplerFeedback => "sampler feedback textures",
            Self::WorkGraphs => "work graphs",
            Self::VulkanExtensions => "the Vulkan extensions in the `vk` namespace",
            Self::Graphics => return "this type cannot be used in a compute shader".into(),
            Self::Interfaces => "variables of an interface type (dynamic shader linkage)",
        };
        format!("{subject} are not supported")
    }
}

/// The texture types, each of which also has a form with `RW` in front.
pub const TEXEL_TYPES: [(&str, Dimension); 10] = [
    ("Buffer", Dimension::Buffer),
    ("Texture1D", Dimension::D1),
    ("Texture1DArray", Dimension::D1Array),
    ("Texture2D", Dimension::D2),
    ("Texture2DArray", Dimension::D2Array),
    ("Texture2DMS", Dimension::D2Multisampled),
    ("Texture2DMSArray", Dimension::D2MultisampledArray),
    ("Texture3D", Dimension::D3),
    ("TextureCube", Dimension::Cube),
    ("TextureCubeArray", Dimension::CubeArray),
];

impl Object {
    pub fn is_writable(self) -> bool {
        match self {
            Self::Texels(Texels { writable, .. }) | Self::Raw { writable } => writable,
            Self::Structured { kind, .. } => kind != StructuredKind::Read,
            _ => false,
        }
    }

    /// Whether it is one buffer, texture or sampler.
    pub fn is_resource(self) -> bool {
        !matches!(self, Self::Table { .. } | Self::Heap { .. } | Self::HeapEntry { .. })
    }

    pub fn register_class(self) -> RegisterClass {
        match self {
            Self::Sampler { .. } => RegisterClass::Sampler,
            Self::Constants { is_texture_buffer: false, .. } => RegisterClass::Constants,
            _ if self.is_writable() => RegisterClass::UnorderedAccess,
            _ => RegisterClass::ShaderResource,
        }
    }

    pub(super) fn name(self, types: &Types) -> String {
        let prefix = if self.is_writable() { "RW" } else { "" };
        match self {
            Self::Texels(Texels { dimension, element, .. }) => {
                let name = TEXEL_TYPES.iter().find(|entry| entry.1 == dimension);
                format!("{prefix}{}<{element}>", name.map_or("", |entry| entry.0))
            }
            Self::Structured { element, kind, .. } => {
                let prefix = match kind {
                    StructuredKind::Append => "Append",
                    StructuredKind::Consume => "Consume",
                    StructuredKind::Read | StructuredKind::ReadWrite => prefix,
                };
                format!("{prefix}StructuredBuffer<{}>", types.name(element))
            }
            Self::Raw { .. } => format!("{prefix}ByteAddressBuffer"),
            Self::Constants { element, is_texture_buffer } => {
                let kind = if is_texture_buffer { "Texture" } else { "Constant" };
                format!("{kind}Buffer<{}>", types.name(element))
            }
            Self::Sampler { comparison: false } => "SamplerState".into(),
            Self::Sampler { comparison: true } => "SamplerComparisonState".into(),
            Self::Table { element, length } => {
                let (name, length) = (types.name(element), length.map(|it| it.to_string()));
                let (stem, inner) = name.split_at(types.name(types.innermost(element)).len());
                format!("{stem}[{}]{inner}", length.unwrap_or_default())
            }
            Self::Heap { samplers } => heap_name(samplers).into(),
            Self::HeapEntry { samplers } => format!("{}[]", heap_name(samplers)),
            Self::Unsupported(_) => "an unsupported object".into(),
        }
    }
}

pub fn heap_name(samplers: bool) -> &'static str {
    if samplers { ir::Table::SAMPLER_HEAP } else { ir::Table::RESOURCE_HEAP }
}
