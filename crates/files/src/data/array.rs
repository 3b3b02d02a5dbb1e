//! How the items and axes of a NumPy array fill a resource, from a file or from memory.

use super::{
    Component, Conversion, Declared, Dimension, Element, Extent, Kind, Structure, Target, Texels,
    format_of,
};
use crate::{ArrayError, Error, Result};

/// What an array becomes in a resource. The array's items are little-endian and in C order.
///
/// ```
/// use groupshared_files::data::{ArrayFit, Declared, Element, Kind, Target};
///
/// let pairs = Target::new(Declared::Elements(Element::vector(Kind::UINT, 2)));
/// let fit = ArrayFit::new(Element::vector(Kind::Uint(1), 1), &[1, 2], &pairs)?;
/// let stored = fit.forwards.convert(&[7, 9])?;
/// assert_eq!((fit.extent.count(), &*stored), (1, &[7, 0, 0, 0, 9, 0, 0, 0][..]));
/// assert_eq!(*fit.backwards()?.convert(&stored)?, [7, 9]);
/// # Ok::<(), groupshared_files::Error>(())
/// ```
#[derive(Debug)]
pub struct ArrayFit {
    /// How the resource's elements are arranged.
    pub extent: Extent,
    /// From the array's bytes to the resource's.
    pub forwards: Conversion,
    /// The items that make one element.
    pub(crate) items: Element,
}

impl ArrayFit {
    /// For an array of `item`s: numbers or records. A byte-address buffer takes their bytes.
    pub fn new(item: Element, shape: &[u64], target: &Target) -> Result<Self> {
        let shape = if shape.is_empty() { &[1] } else { shape };
        match &target.declared {
            Declared::Words => {
                let bytes = product(shape).saturating_mul(item.size as u64);
                Self::of_bytes(bytes.try_into().unwrap_or(usize::MAX), target)
            }
            Declared::Texels(texels) if texels.dimension != Dimension::Buffer => {
                Self::in_texture(item, shape, target, texels)
            }
            _ => Self::in_buffer(item, shape, target.element()),
        }
    }

    /// For so many bytes that are the resource's already.
    pub fn of_bytes(bytes: usize, target: &Target) -> Result<Self> {
        let items = target.element();
        let extent = target.extent_of_bytes(bytes, &items)?;
        Ok(Self { extent, forwards: Conversion::identity(items.clone()), items })
    }

    /// For a texture that no shader sees yet, in the format nearest to the array's type.
    pub fn of_texture(item: Element, shape: &[u64], dimension: Dimension) -> Result<Self> {
        let kind = match item.components.first().ok_or(ArrayError::EmptyField)?.kind {
            Kind::Uint(1) => Kind::Unorm8,
            Kind::Uint(8) => Kind::UINT,
            Kind::Int(8) => Kind::Int(4),
            Kind::Float(8) => Kind::FLOAT,
            kind => kind,
        };
        let channels = shape.get(Extent::axes_of(dimension).len());
        let channels = channels.map_or(1, |&channels| channels.clamp(1, 4) as usize);
        let format = format_of(kind, channels).ok_or(ArrayError::RecordsInTexture)?;
        Self::new(item, shape, &Target::of_format(format, dimension))
    }

    /// What the resource holds.
    pub fn element(&self) -> &Element {
        &self.forwards.to
    }

    /// From the resource's bytes to the array's. Channels that the array lacks are dropped.
    pub fn backwards(&self) -> Result<Conversion> {
        let (element, items) = (self.element(), self.items.clone());
        match element.format {
            None => Conversion::new(element, items),
            Some(_) => {
                let channels = (0..items.components.len()).map(Some);
                Ok(Conversion::from_indices(element, items, channels))
            }
        }
    }

    fn in_buffer(mut item: Element, shape: &[u64], element: Element) -> Result<Self> {
        let scalars = element.components.len() as u64;
        if scalars == 0 {
            return Err(ArrayError::EmptyField.into());
        }
        let is_record = matches!(item.structure, Structure::Record(_));
        // The last axes make up an element, and those before them count the elements.
        let is_whole_elements = is_record
            || shape == [0]
            || (0..=shape.len()).any(|first| product(&shape[first..]) == scalars);
        if !is_whole_elements {
            let is_struct = matches!(element.structure, Structure::Record(_));
            let (shape, element) = (shape.into(), element.name);
            return Err(ArrayError::BufferAxes { shape, element, scalars, is_struct }.into());
        }
        if item.structure == Structure::Scalar && element.components[0].kind == Kind::Unorm8 {
            read_bytes_as_unorm(&mut item);
        }
        let count = if is_record { 1 } else { scalars };
        let extent = Extent::new(Dimension::Buffer, &[product(shape) / count])?;
        let items = grouped(item, count as usize);
        Ok(Self { extent, forwards: Conversion::new(&items, element)?, items })
    }

    fn in_texture(
        mut item: Element,
        shape: &[u64],
        target: &Target,
        texels: &Texels,
    ) -> Result<Self> {
        if item.structure != Structure::Scalar {
            return Err(ArrayError::RecordsInTexture.into());
        }
        let dimension = texels.dimension;
        let (sides, channels) = match shape.split_at_checked(Extent::axes_of(dimension).len()) {
            Some((sides, [])) => (sides, 1),
            Some((sides, &[channels @ 1..=4])) => (sides, channels as usize),
            _ => return Err(ArrayError::TextureAxes { shape: shape.into(), dimension }.into()),
        };
        let extent = Extent::new(dimension, &sides.iter().rev().copied().collect::<Vec<_>>())?;
        if !texels.kind.is_integer() {
            read_bytes_as_unorm(&mut item);
        }
        let element = target.texel_for(texels, item.components[0].kind, channels);
        if texels.kind.size() == 8 && channels != element.components.len() {
            let wanted = element.components.len();
            return Err(Error::ChannelCount { name: element.name, wanted, given: channels });
        }
        let items = grouped(item, channels);
        Ok(Self { extent, forwards: Conversion::into_channels(&items, element)?, items })
    }
}

fn product(lengths: &[u64]) -> u64 {
    lengths.iter().fold(1, |product, &length| product.saturating_mul(length))
}

fn read_bytes_as_unorm(item: &mut Element) {
    let component = &mut item.components[0];
    if component.kind == Kind::Uint(1) {
        component.kind = Kind::Unorm8;
    }
}

/// So many items, one after another.
fn grouped(item: Element, count: usize) -> Element {
    if count == 1 {
        return item;
    }
    let Element { name, size, structure, components, format } = item;
    let shifted = |index: usize| {
        components.iter().map(move |it| Component { offset: it.offset + index * size, ..*it })
    };
    Element {
        name,
        size: size * count,
        structure: Structure::Array(count, Box::new(structure)),
        components: (0..count).flat_map(shifted).collect(),
        format,
    }
}
