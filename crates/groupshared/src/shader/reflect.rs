//! What a [`Program`](crate::Program) declares: its resources and the layouts of their contents.

use std::fmt;

use groupshared_ir as ir;

use crate::Format;

/// A resource that a shader declares.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name. Each element of an array of up to 1,024 is a resource of its own, such
    /// as `maps[2]`. Loose globals are the members of a constant buffer named `$Globals`.
    pub name: String,
    /// As declared, or else as the dialect's compiler would assign it.
    pub register: Register,
    /// What can be bound to it.
    pub kind: ResourceKind,
    /// Present if it stands for many of that kind, which a [`Table`](crate::Table) holds.
    pub table: Option<Table>,
    /// Whether the entry point reaches it. One that it does not reach need not be bound.
    pub used: bool,
}

/// How a shader declares many resources as one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// An array that is unbounded, or has more than 1,024 elements. They are numbered row by row.
    #[non_exhaustive]
    Array {
        /// That of the first dimension, unless it is unbounded.
        length: Option<u32>,
        /// Those of any other dimensions.
        inner: Vec<u32>,
    },
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`. Each type that the entry point takes
    /// from it is a resource of that name, whose register has a class and nothing more.
    Heap,
}

impl Table {
    /// Whether a name is that of a heap, or of an element of one.
    pub fn is_of_heap(name: &str) -> bool {
        let (heap, subscript) = name.split_at(name.find('[').unwrap_or(name.len()));
        [ir::Table::RESOURCE_HEAP, ir::Table::SAMPLER_HEAP].contains(&heap)
            && (subscript.is_empty() || Self::Heap.index_of(subscript).is_some())
    }

    /// How many elements the shader can reach.
    pub fn reach(&self) -> u32 {
        match self.clone() {
            Self::Array { length, inner } => ir::Table::Array { length, inner },
            Self::Heap => ir::Table::Heap,
        }
        .reach()
    }

    /// Reads `[3000]` or `[7][1]`.
    pub(crate) fn index_of(&self, subscripts: &str) -> Option<u32> {
        let mut subscripts = subscripts.strip_prefix('[')?.strip_suffix(']')?.split("][");
        let mut next =
            || Some(subscripts.next()?.trim().parse::<u64>().ok()?.try_into().unwrap_or(u32::MAX));
        let mut index: u32 = next()?;
        for &length in if let Self::Array { inner, .. } = self { &inner[..] } else { &[] } {
            let subscript = Some(next()?).filter(|&it| it < length).unwrap_or(u32::MAX);
            index = index.saturating_mul(length).saturating_add(subscript);
        }
        subscripts.next().is_none().then_some(index)
    }
}

/// As it follows the name in a declaration: `[]` or `[4096][2]`.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Array { length, inner } = self else { return f.write_str("[]") };
        write!(f, "[{}]", length.map(|it| it.to_string()).unwrap_or_default())?;
        inner.iter().try_for_each(|length| write!(f, "[{length}]"))
    }
}

/// The type of a [`Resource`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ResourceKind {
    /// A `cbuffer` or `ConstantBuffer<T>`.
    #[non_exhaustive]
    Constants {
        /// A struct of the constants.
        layout: Layout,
        /// The declared initialisers over zeros, in whole rows of 16 bytes.
        defaults: Vec<u8>,
    },
    /// A `ByteAddressBuffer` or its `RW` form.
    ByteAddress,
    /// A structured, append or consume buffer.
    #[non_exhaustive]
    Structured {
        /// The element type, whose size is the stride.
        element: Layout,
        /// How the shader reaches the elements.
        access: Access,
    },
    /// A `Buffer<T>` or `RWBuffer<T>`.
    #[non_exhaustive]
    Typed {
        /// The element type.
        texel: Texel,
    },
    /// A texture or its `RW` form.
    #[non_exhaustive]
    Texture {
        /// Which texture type.
        dimension: Dimension,
        /// The element type.
        texel: Texel,
    },
    /// A sampler.
    #[non_exhaustive]
    Sampler {
        /// Whether it is a `SamplerComparisonState`.
        comparison: bool,
    },
}

/// How a shader reaches the elements of a structured buffer. All but `Indexed` need a
/// [counter](crate::Buffer::with_counter).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// By index alone.
    Indexed,
    /// By index, with `IncrementCounter` or `DecrementCounter`.
    Counted,
    /// `AppendStructuredBuffer`
    Append,
    /// `ConsumeStructuredBuffer`
    Consume,
}

/// Which texture type a shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// `Texture1D`
    D1,
    /// `Texture1DArray`
    D1Array,
    /// `Texture2D`
    D2,
    /// `Texture2DArray`
    D2Array,
    /// `Texture2DMS`
    D2Multisampled,
    /// `Texture2DMSArray`
    D2MultisampledArray,
    /// `Texture3D`
    D3,
    /// `TextureCube`
    Cube,
    /// `TextureCubeArray`
    CubeArray,
}

/// The declared element type of a texture or typed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Texel {
    /// The type of each component.
    pub scalar: Scalar,
    /// From 1 to 4.
    pub components: u8,
    /// Its `unorm` or `snorm`, if it has one.
    pub normalized: Option<Normalized>,
}

/// A promise about the format of a texture or typed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalized {
    /// `unorm`
    Unorm,
    /// `snorm`
    Snorm,
}

/// A slot such as `t0` or `u1, space2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Register {
    /// `b`, `t`, `u` or `s`.
    pub class: char,
    /// The register space; 0 unless declared.
    pub space: u32,
    /// The slot's number.
    pub index: u32,
}

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `bool`, which takes four bytes.
    Bool,
    /// `int16_t`
    I16,
    /// `uint16_t`
    U16,
    /// `float16_t`
    F16,
    /// `int`
    I32,
    /// `uint`
    U32,
    /// `float`
    F32,
    /// `int64_t`
    I64,
    /// `uint64_t`
    U64,
    /// `double`
    F64,
}

/// Where the parts of a type lie in a buffer. It displays as the type's HLSL spelling.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// Bytes from the start to the end. In a constant buffer there is no padding at the end.
    pub size: u32,
    /// The parts.
    pub shape: Shape,
}

/// The parts of a [`Layout`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A scalar, or a vector of consecutive ones.
    #[non_exhaustive]
    Vector {
        /// The type of each component.
        scalar: Scalar,
        /// From 1 to 4.
        components: u8,
    },
    /// A matrix.
    #[non_exhaustive]
    Matrix {
        /// The type of each element.
        scalar: Scalar,
        /// From 1 to 4.
        rows: u8,
        /// From 1 to 4.
        columns: u8,
        /// Whether rows are stored together, rather than columns.
        row_major: bool,
        /// Bytes from one stored row or column to the next.
        stride: u32,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The element type.
        element: Box<Layout>,
        /// The number of elements.
        length: u32,
        /// Bytes from one element to the next.
        stride: u32,
    },
    /// A struct, or the contents of a constant buffer.
    #[non_exhaustive]
    Struct {
        /// The type's name.
        name: String,
        /// In the order of their declarations.
        members: Vec<Member>,
    },
}

/// A member of a struct or constant buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// The member's name.
    pub name: String,
    /// Bytes from the start of the enclosing struct.
    pub offset: u32,
    /// Its type.
    pub layout: Layout,
}

impl Resource {
    /// Whether the shader can write it.
    pub fn is_writable(&self) -> bool {
        self.register.class == 'u'
    }

    /// The HLSL spelling of its type, such as `RWTexture2D<unorm float4>`.
    pub fn type_name(&self) -> String {
        let rw = if self.is_writable() { "RW" } else { "" };
        match &self.kind {
            ResourceKind::Constants { .. } => "cbuffer".to_owned(),
            ResourceKind::ByteAddress => format!("{rw}ByteAddressBuffer"),
            ResourceKind::Structured { element, access } => {
                let prefix = match access {
                    Access::Indexed | Access::Counted => rw,
                    Access::Append => "Append",
                    Access::Consume => "Consume",
                };
                format!("{prefix}StructuredBuffer<{element}>")
            }
            ResourceKind::Typed { texel } => format!("{rw}Buffer<{texel}>"),
            ResourceKind::Texture { dimension, texel } => format!("{rw}{dimension}<{texel}>"),
            ResourceKind::Sampler { comparison: false } => "SamplerState".to_owned(),
            ResourceKind::Sampler { comparison: true } => "SamplerComparisonState".to_owned(),
        }
    }
}

impl Texel {
    /// The format that holds this type as it is: `R32_FLOAT` for `float`, `R8G8B8A8_UNORM` for
    /// `unorm float4`. Three components get a fourth where DXGI has no such format.
    pub fn default_format(self) -> Format {
        let normalized = self.normalized.map(|normalized| match normalized {
            Normalized::Unorm => ir::Normalized::Unorm,
            Normalized::Snorm => ir::Normalized::Snorm,
        });
        let declared = ir::Type::new(self.scalar.to_ir(), self.components.clamp(1, 4));
        ir::Texel { declared, normalized }.default_format()
    }
}

impl Scalar {
    /// The bytes it takes in a buffer.
    pub fn size(self) -> u32 {
        self.to_ir().size()
    }
}

impl Layout {
    /// Visits the offset and type of every scalar in the order of an HLSL initialiser, which takes
    /// a matrix row by row however it is stored.
    pub fn for_each_scalar(&self, mut visit: impl FnMut(u32, Scalar)) {
        self.visit_scalars(0, &mut visit);
    }

    fn visit_scalars(&self, base: u32, visit: &mut impl FnMut(u32, Scalar)) {
        match self.shape {
            Shape::Vector { scalar, components } => {
                (0..u32::from(components)).for_each(|i| visit(base + i * scalar.size(), scalar));
            }
            Shape::Matrix { scalar, rows, columns, .. } => {
                let (down, across) = self.matrix_steps();
                for row in 0..u32::from(rows) {
                    let start = base + row * down;
                    (0..u32::from(columns)).for_each(|i| visit(start + i * across, scalar));
                }
            }
            Shape::Array { ref element, length, stride } => {
                (0..length).for_each(|i| element.visit_scalars(base + i * stride, visit));
            }
            Shape::Struct { ref members, .. } => {
                for member in members {
                    member.layout.visit_scalars(base + member.offset, visit);
                }
            }
        }
    }

    /// How many scalars it holds.
    pub fn scalar_count(&self) -> usize {
        match &self.shape {
            Shape::Vector { components, .. } => usize::from(*components),
            Shape::Matrix { rows, columns, .. } => usize::from(rows * columns),
            Shape::Array { element, length, .. } => element.scalar_count() * *length as usize,
            Shape::Struct { members, .. } => members.iter().map(|m| m.layout.scalar_count()).sum(),
        }
    }

    pub(crate) fn vector(scalar: Scalar, components: u8) -> Self {
        let size = scalar.size() * u32::from(components);
        Self { size, shape: Shape::Vector { scalar, components } }
    }

    /// The one scalar type, unless there is a struct inside.
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match &self.shape {
            Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => Some(*scalar),
            Shape::Array { element, .. } => element.scalar(),
            Shape::Struct { .. } => None,
        }
    }

    pub(crate) fn contains(&self, scalar: Scalar) -> bool {
        match &self.shape {
            Shape::Array { element, .. } => element.contains(scalar),
            Shape::Struct { members, .. } => members.iter().any(|m| m.layout.contains(scalar)),
            _ => self.scalar() == Some(scalar),
        }
    }

    pub(crate) fn members(&self) -> &[Member] {
        match &self.shape {
            Shape::Struct { members, .. } => members,
            _ => &[],
        }
    }

    /// For a matrix, the bytes from one row to the next and from one column to the next.
    pub(crate) fn matrix_steps(&self) -> (u32, u32) {
        match self.shape {
            Shape::Matrix { scalar, row_major: true, stride, .. } => (stride, scalar.size()),
            Shape::Matrix { scalar, stride, .. } => (scalar.size(), stride),
            _ => (0, 0),
        }
    }

    /// For a matrix, how many vectors store it and how long each is.
    pub(crate) fn stored_vectors(&self) -> (u8, u8) {
        match self.shape {
            Shape::Matrix { rows, columns, row_major: true, .. } => (rows, columns),
            Shape::Matrix { rows, columns, .. } => (columns, rows),
            _ => (0, 0),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut inner, mut lengths) = (self, String::new());
        loop {
            return match &inner.shape {
                Shape::Array { element, length, .. } => {
                    lengths += &format!("[{length}]");
                    inner = element;
                    continue;
                }
                Shape::Vector { scalar, components: 1 } => write!(f, "{scalar}{lengths}"),
                Shape::Vector { scalar, components } => write!(f, "{scalar}{components}{lengths}"),
                Shape::Matrix { scalar, rows, columns, row_major, .. } => {
                    let order = if *row_major { "row_major " } else { "" };
                    write!(f, "{order}{scalar}{rows}x{columns}{lengths}")
                }
                Shape::Struct { name, .. } => write!(f, "{name}{lengths}"),
            };
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_ir().name())
    }
}

impl fmt::Display for Texel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.normalized {
            Some(Normalized::Unorm) => "unorm ",
            Some(Normalized::Snorm) => "snorm ",
            None => "",
        };
        write!(f, "{prefix}{}", Layout::vector(self.scalar, self.components))
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::D1 => "Texture1D",
            Self::D1Array => "Texture1DArray",
            Self::D2 => "Texture2D",
            Self::D2Array => "Texture2DArray",
            Self::D2Multisampled => "Texture2DMS",
            Self::D2MultisampledArray => "Texture2DMSArray",
            Self::D3 => "Texture3D",
            Self::Cube => "TextureCube",
            Self::CubeArray => "TextureCubeArray",
        })
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { class, space, index } = self;
        match space {
            0 => f.pad(&format!("{class}{index}")),
            &u32::MAX => f.pad("heap"),
            _ => f.pad(&format!("{class}{index}, space{space}")),
        }
    }
}

impl Register {
    /// Reads `t0` or `t0, space1`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (slot, space) = match text.split_once(',') {
            Some((slot, space)) => (slot, space.trim().strip_prefix("space")?.parse().ok()?),
            None => (text, 0),
        };
        let class = slot.chars().next().filter(|letter| "btus".contains(*letter))?;
        Some(Self { class, space, index: slot[1..].trim_end().parse().ok()? })
    }
}

macro_rules! scalar_conversions {
    ($($variant:ident)*) => {
        impl Scalar {
            pub(crate) fn to_ir(self) -> ir::Scalar {
                match self {
                    $(Self::$variant => ir::Scalar::$variant,)*
                }
            }

            pub(crate) fn from_ir(scalar: ir::Scalar) -> Self {
                match scalar {
                    $(ir::Scalar::$variant => Self::$variant,)*
                    ir::Scalar::Resource => unreachable!("no layout or texel holds a resource"),
                }
            }
        }
    };
}
scalar_conversions!(Bool I16 U16 F16 I32 U32 F32 I64 U64 F64);
