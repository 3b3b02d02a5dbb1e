//! NumPy arrays.

use std::io::{Read, Seek, Write};
use std::sync::Arc;

use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::data::{
    ArrayFit, Component, Contents, Conversion, Declared, Dimension, Element, Kind, Structure,
    Target,
};
use crate::input::{Input, Reader, require_bytes};
use crate::{ArrayError, Result};

/// Far more than any struct or constant buffer has.
const MAX_ITEM_BYTES: usize = 1 << 20;
const MAX_HEADER_BYTES: usize = 1 << 20;
/// Enough for structs six deep.
const MAX_HEADER_DEPTH: u32 = 14;

pub fn read(input: Input, target: &Target) -> Result<Contents> {
    let (header, data, bytes) = open(input)?;
    if target.declared == Declared::Words && target.plain.is_none() {
        let element = target.element();
        let extent = target.extent_of_bytes(bytes as usize, &element)?;
        return Ok(super::stream(data, element, extent));
    }
    let item = Item::new(&header.dtype())?;
    let Some(kind) = target.plain else {
        let fit = ArrayFit::new(item.element(), header.shape(), target)?;
        return Ok(item.contents(data, fit));
    };
    let scalars = Target::new(Declared::Elements(Element::vector(kind, 1)));
    let contents = item.contents(data, ArrayFit::new(item.element(), header.shape(), &scalars)?);
    let element = target.element();
    let extent = target.extent_of_bytes(contents.byte_count(), &element)?;
    Ok(contents.reinterpret(element, extent))
}

/// A texture in the format nearest to the array's type.
pub fn read_texture(input: Input, dimension: Dimension) -> Result<Contents> {
    let (header, data, _) = open(input)?;
    let item = Item::new(&header.dtype())?;
    Ok(item.contents(data, ArrayFit::of_texture(item.element(), header.shape(), dimension)?))
}

/// The header, the items in C order, and how many bytes they take.
fn open(input: Input) -> Result<(NpyHeader, Box<dyn Read>, u64)> {
    let Input { mut reader, length } = input;
    require_shallow_header(&mut reader)?;
    let header =
        NpyHeader::from_reader(&mut reader).map_err(|e| ArrayError::Header(Arc::new(e)))?;
    if header.uses_pickled_array() {
        return Err(ArrayError::Objects.into());
    }
    let item_size = header.dtype().num_bytes().filter(|size| (1..=MAX_ITEM_BYTES).contains(size));
    let item_size = item_size.ok_or(ArrayError::ItemSize)?;
    let bytes = header.shape().iter().fold(item_size as u64, |bytes, &n| bytes.saturating_mul(n));
    require_bytes(bytes, length - reader.stream_position()?)?;
    let data: Box<dyn Read> = match header.order() {
        Order::Fortran if header.shape().len() > 1 => {
            let mut data = vec![0; bytes as usize];
            reader.read_exact(&mut data)?;
            Box::new(std::io::Cursor::new(into_c_order(&data, header.shape(), item_size)))
        }
        _ => Box::new(reader),
    };
    Ok((header, data, bytes))
}

/// The header's parser takes twice as long for each further level of brackets.
fn require_shallow_header(reader: &mut Box<dyn Reader>) -> Result<()> {
    // The text follows a prefix of at least ten bytes, and is one line.
    reader.seek_relative(10)?;
    let mut depth = 0u32;
    for byte in reader.by_ref().bytes().take(MAX_HEADER_BYTES) {
        match byte? {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' => break,
            _ => {}
        }
        if depth > MAX_HEADER_DEPTH {
            return Err(ArrayError::DeepHeader { limit: MAX_HEADER_DEPTH }.into());
        }
    }
    Ok(reader.rewind()?)
}

fn into_c_order(data: &[u8], shape: &[u64], item_size: usize) -> Vec<u8> {
    let mut result = Vec::with_capacity(data.len());
    for mut index in 0..data.len() / item_size {
        let mut source = 0;
        for &length in shape.iter().rev() {
            source = source * length as usize + index % length as usize;
            index /= length as usize;
        }
        result.extend_from_slice(&data[source * item_size..][..item_size]);
    }
    result
}

/// What a dtype describes.
struct Item {
    structure: Structure,
    size: usize,
    /// With whether each is big-endian.
    components: Vec<(Component, bool)>,
}

impl Item {
    fn new(dtype: &DType) -> Result<Self> {
        let mut item = Self { structure: Structure::Scalar, size: 0, components: Vec::new() };
        item.structure = item.add(dtype)?;
        Ok(item)
    }

    fn add(&mut self, dtype: &DType) -> Result<Structure> {
        match dtype {
            DType::Plain(ty) => {
                let kind = match (ty.type_char(), ty.size_field() as u8) {
                    (TypeChar::Bool, 1) => Kind::Bool(1),
                    (TypeChar::Int, size @ (1 | 2 | 4 | 8)) => Kind::Int(size),
                    (TypeChar::Uint, size @ (1 | 2 | 4 | 8)) => Kind::Uint(size),
                    (TypeChar::Float, size @ (2 | 4 | 8)) => Kind::Float(size),
                    _ => return Err(ArrayError::NotNumeric { dtype: ty.to_string() }.into()),
                };
                let component = Component { offset: self.size, kind };
                self.components.push((component, ty.endianness() == Endianness::Big));
                self.size += kind.size();
                Ok(Structure::Scalar)
            }
            DType::Array(length, inner) => {
                if dtype.num_bytes() == Some(0) {
                    return Err(ArrayError::EmptyField.into());
                }
                let shape = (0..*length).try_fold(Structure::Scalar, |_, _| self.add(inner))?;
                Ok(Structure::Array(*length as usize, Box::new(shape)))
            }
            DType::Record(fields) => {
                let mut shapes = Vec::new();
                for Field { name, dtype } in fields {
                    // This is how NumPy stores the padding of an aligned dtype.
                    if name.is_empty() {
                        self.size += dtype.num_bytes().unwrap_or(0);
                    } else {
                        shapes.push((name.clone(), self.add(dtype)?));
                    }
                }
                Ok(Structure::Record(shapes))
            }
        }
    }

    fn element(&self) -> Element {
        Element {
            name: String::new(),
            size: self.size,
            structure: self.structure.clone(),
            components: self.components.iter().map(|&(component, _)| component).collect(),
            format: None,
        }
    }

    /// Makes the items little-endian, and converts them.
    fn contents(&self, data: Box<dyn Read>, fit: ArrayFit) -> Contents {
        let swapped = self.components.iter().filter(|(_, is_big)| *is_big);
        let (swapped, size): (Vec<_>, _) = (swapped.map(|&(it, _)| it).collect(), self.size);
        let mut contents = super::stream(data, fit.items, fit.extent);
        contents.chunks = Box::new(contents.chunks.map(move |chunk| {
            let mut chunk = chunk?;
            for component in &swapped {
                for item in chunk.chunks_exact_mut(size) {
                    item[component.offset..][..component.kind.size()].reverse();
                }
            }
            Ok(chunk)
        }));
        contents.convert(fit.forwards)
    }
}

pub fn write(out: &mut dyn Write, contents: Contents) -> Result<()> {
    let contents = contents.with_mips(1);
    let Element { name, structure, components, .. } = &contents.element;
    let stored = |component: &Component| component.kind.in_array();
    let packed = Element::packed(name.clone(), structure.clone(), components.iter().map(stored));
    let mut lengths: Vec<u64> = contents.extent.axes().into_iter().rev().collect();
    let dtype =
        match dtype_of(structure, &mut packed.components.iter().map(|component| component.kind)) {
            DType::Array(length, inner) => {
                let (mut length, mut inner) = (length, *inner);
                while let DType::Array(next, rest) = inner {
                    (length, inner) = (length * next, *rest);
                }
                lengths.push(length);
                inner
            }
            dtype => dtype,
        };
    WriteOptions::new_header_only()
        .dtype(dtype)
        .shape(&lengths)
        .writer(&mut *out)
        .write_header_only()?;
    let conversion = Conversion::new(&contents.element, packed)?;
    super::write_chunks(out, contents.convert(conversion))
}

fn dtype_of(structure: &Structure, kinds: &mut dyn Iterator<Item = Kind>) -> DType {
    match structure {
        Structure::Vector(letters) if letters.len() > 1 => {
            dtype_of(&Structure::Array(letters.len(), Box::new(Structure::Scalar)), kinds)
        }
        Structure::Scalar | Structure::Vector(_) => {
            let kind = kinds.next().expect("a component for each scalar");
            let letter = match kind {
                Kind::Bool(_) => 'b',
                Kind::Int(_) => 'i',
                Kind::Float(_) => 'f',
                _ => 'u',
            };
            let order = if kind.size() == 1 { '|' } else { '<' };
            DType::Plain(format!("{order}{letter}{}", kind.size()).parse().expect("a NumPy type"))
        }
        Structure::Array(length, item) => {
            let last = (0..*length).map(|_| dtype_of(item, kinds)).last();
            DType::Array(*length as u64, Box::new(last.expect("no array is empty")))
        }
        Structure::Record(fields) => {
            let filled = fields.iter().filter(|(_, field)| field.scalar_count() > 0);
            let field = |(name, field): &(String, Structure)| Field {
                name: name.clone(),
                dtype: dtype_of(field, kinds),
            };
            DType::Record(filled.map(field).collect())
        }
    }
}
