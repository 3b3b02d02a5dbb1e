//! What contents must become in order to fill a resource.

use groupshared::Format;
use groupshared::reflect::{self, ResourceKind};

use super::{Dimension, Element, Extent, Kind, format_of, is_integer_format};
use crate::{Error, Result};

/// A resource's type, as a shader declares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    /// A byte-address buffer.
    Words,
    /// A structured or constant buffer.
    Elements(Element),
    /// A texture or a typed buffer.
    Texels(Texels),
}

impl Declared {
    /// The type of any variable but a sampler.
    pub fn of(variable: &reflect::Resource) -> Result<Self> {
        use reflect::Dimension as Theirs;
        let (dimension, texel) = match &variable.kind {
            ResourceKind::ByteAddress => return Ok(Self::Words),
            ResourceKind::Structured { element, .. } => {
                return Ok(Self::Elements(Element::of(element)));
            }
            ResourceKind::Constants { layout, defaults, .. } => {
                return Ok(Self::Elements(Element { size: defaults.len(), ..Element::of(layout) }));
            }
            ResourceKind::Typed { texel, .. } => (Dimension::Buffer, *texel),
            ResourceKind::Texture { dimension, texel, .. } => match dimension {
                Theirs::D1 => (Dimension::D1, *texel),
                Theirs::D1Array => (Dimension::D1Array, *texel),
                Theirs::D2 | Theirs::D2Multisampled => (Dimension::D2, *texel),
                Theirs::D3 => (Dimension::D3, *texel),
                Theirs::Cube => (Dimension::Cube, *texel),
                Theirs::CubeArray => (Dimension::CubeArray, *texel),
                _ => (Dimension::D2Array, *texel),
            },
            _ => {
                let type_name = variable.type_name();
                return Err(Error::NotData { variable: variable.name.clone(), type_name });
            }
        };
        let formats = [1, 2, 3, 4].map(|components| {
            let mut texel = texel;
            texel.components = components;
            texel.default_format()
        });
        Ok(Self::Texels(Texels {
            dimension,
            kind: texel.scalar.into(),
            components: texel.components.into(),
            is_normalized: texel.normalized.is_some(),
            writable: variable.is_writable(),
            formats,
        }))
    }

    /// For a resource that no shader sees.
    pub fn of_format(format: Format, dimension: Dimension) -> Self {
        Self::Texels(Texels::of_format(format, dimension))
    }
}

/// The type of a texture or a typed buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texels {
    /// Which axes it has.
    pub dimension: Dimension,
    /// The type of each component.
    pub kind: Kind,
    /// From 1 to 4.
    pub components: usize,
    /// Whether it is `unorm` or `snorm`.
    pub is_normalized: bool,
    /// Whether a shader stores to it.
    pub writable: bool,
    /// The formats that hold one to four channels of the declared type.
    formats: [Format; 4],
}

impl Texels {
    pub(crate) fn of_format(format: Format, dimension: Dimension) -> Self {
        Self {
            dimension,
            kind: if is_integer_format(format) { Kind::UINT } else { Kind::FLOAT },
            components: 4,
            is_normalized: false,
            writable: false,
            formats: [format; 4],
        }
    }

    fn format(&self, channels: usize) -> Format {
        self.formats[channels - 1]
    }
}

/// What contents must become in order to fill a resource.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its type in the shader.
    pub declared: Declared,
    /// Present if the format is not left to the contents.
    pub format: Option<Format>,
    /// Contents are scalars of this kind laid end to end, whatever the element is.
    pub plain: Option<Kind>,
    /// Present if the user gave a size or the resource exists.
    pub extent: Option<Extent>,
    /// The resource's name, which picks one of several arrays in a file.
    pub name: Option<String>,
    /// The layer or array of the file to take.
    pub layer: Option<String>,
}

impl Target {
    /// Leaves all but the type to the contents.
    pub fn new(declared: Declared) -> Self {
        Self { declared, format: None, plain: None, extent: None, name: None, layer: None }
    }

    /// For a texture or typed buffer of this format, which no shader sees.
    pub fn of_format(format: Format, dimension: Dimension) -> Self {
        Self { format: Some(format), ..Self::new(Declared::of_format(format, dimension)) }
    }

    /// Which axes the resource has.
    pub fn dimension(&self) -> Dimension {
        match self.declared {
            Declared::Texels(texels) => texels.dimension,
            _ => Dimension::Buffer,
        }
    }

    /// The element when the contents have no say in it.
    pub fn element(&self) -> Element {
        match &self.declared {
            Declared::Words => Element::vector(Kind::UINT, 1),
            Declared::Elements(element) => element.clone(),
            Declared::Texels(texels) => self.texel(texels, texels.format(texels.components)),
        }
    }

    /// The element for contents that have so many channels of a kind.
    pub(crate) fn texel_for(&self, texels: &Texels, kind: Kind, channels: usize) -> Element {
        // A shader must be able to store all that it declares.
        let channels = if texels.writable { channels.max(texels.components) } else { channels };
        let format = match kind {
            _ if texels.kind.is_integer() => None,
            Kind::Unorm8 => format_of(kind, channels),
            _ if texels.is_normalized && !texels.writable => format_of(Kind::FLOAT, channels),
            _ => None,
        };
        self.texel(texels, format.unwrap_or_else(|| texels.format(channels)))
    }

    fn texel(&self, texels: &Texels, default: Format) -> Element {
        let format = self.format.unwrap_or(default);
        let size = format.texel_size() as usize;
        // A 64-bit scalar spans two channels.
        if texels.kind.size() == 8 && is_integer_format(format) && size == 8 * texels.components {
            let wide = Element::vector(texels.kind, texels.components);
            return Element { format: Some(format), ..wide };
        }
        Element::texel(format)
    }

    /// The extent of contents that are only a run of bytes. Whole mips may follow the first.
    pub fn extent_of_bytes(&self, bytes: usize, element: &Element) -> Result<Extent> {
        if !bytes.is_multiple_of(element.size) {
            let (element, size) = (element.name.clone(), element.size);
            return Err(Error::PartialElement { bytes, element, size });
        }
        self.extent_of_elements(bytes / element.size)
    }

    pub(crate) fn extent_of_elements(&self, count: usize) -> Result<Extent> {
        match (self.dimension(), self.extent) {
            (Dimension::Buffer, _) => Extent::buffer(count),
            (Dimension::D1, None) => Extent::new(Dimension::D1, &[count as u64]),
            (_, None) => Err(Error::SizeUnknown),
            (_, Some(extent)) => (1..=extent.mips)
                .map(|mips| Extent { mips, ..extent })
                .find(|chain| chain.total_count() == count)
                .ok_or(Error::TexelCount { given: count, extent }),
        }
    }
}
