//! NumPy arrays.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek};

use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::data::{
    Contents, Conversion, Declared, Dimension, Element, Extent, Kind, Shape, Slot, Target, Texels,
};
use crate::error::{Context, Error, Result, counted, fail};

/// Far more than any struct or constant buffer has.
const MAX_ITEM_BYTES: usize = 1 << 20;
const MAX_HEADER_BYTES: usize = 1 << 20;
/// Enough for structs six deep.
const MAX_HEADER_DEPTH: u32 = 14;

pub fn read(file: File, target: &Target) -> Result<Contents> {
    let length = file.metadata()?.len();
    let mut reader = BufReader::new(file);
    require_shallow_header(&mut reader)?;
    let header = NpyHeader::from_reader(&mut reader).context(|| "not a valid NumPy array")?;
    if header.uses_pickled_array() {
        fail!("it holds Python objects, not numbers; save it with a numeric dtype");
    }
    let item_size = header.dtype().num_bytes().filter(|size| (1..=MAX_ITEM_BYTES).contains(size));
    let item_size = item_size.ok_or_else(|| Error::new("its dtype has an unusable size"))?;
    let bytes = header.shape().iter().fold(item_size as u64, |bytes, &n| bytes.saturating_mul(n));
    let present = length - reader.stream_position()?;
    if present < bytes {
        fail!("the file is cut short: its shape needs {bytes} bytes, and it has {present}");
    }
    let shape = if header.shape().is_empty() { &[1] } else { header.shape() };
    let data: Box<dyn Read> = match header.order() {
        Order::Fortran if shape.len() > 1 => {
            let mut data = vec![0; bytes as usize];
            reader.read_exact(&mut data)?;
            Box::new(std::io::Cursor::new(into_c_order(&data, shape, item_size)))
        }
        _ => Box::new(reader),
    };
    if target.declared == Declared::Words && target.plain.is_none() {
        let element = target.element();
        let extent = target.extent_of_bytes(bytes as usize, &element)?;
        return Ok(super::stream(data, element, extent));
    }
    let array = Array { item: Item::new(&header.dtype())?, shape, data };
    match (target.plain, &target.declared) {
        (Some(kind), _) => {
            let scalars = Element::vector(kind, 1);
            let contents = array.into_buffer(scalars)?;
            let element = target.element();
            let extent = target.extent_of_bytes(contents.byte_count(), &element)?;
            Ok(contents.reinterpret(element, extent))
        }
        (_, Declared::Texels(texels)) if texels.dimension != Dimension::Buffer => {
            array.into_texture(target, texels)
        }
        _ => array.into_buffer(target.element()),
    }
}

/// The header's parser takes twice as long for each further level of brackets.
fn require_shallow_header(reader: &mut BufReader<File>) -> Result<()> {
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
            fail!("its header nests more than {MAX_HEADER_DEPTH} brackets deep");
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
    shape: Shape,
    size: usize,
    /// With whether each is big-endian.
    slots: Vec<(Slot, bool)>,
}

impl Item {
    fn new(dtype: &DType) -> Result<Self> {
        let mut item = Self { shape: Shape::Scalar, size: 0, slots: Vec::new() };
        item.shape = item.add(dtype)?;
        Ok(item)
    }

    fn add(&mut self, dtype: &DType) -> Result<Shape> {
        match dtype {
            DType::Plain(ty) => {
                let kind = match (ty.type_char(), ty.size_field() as u8) {
                    (TypeChar::Bool, 1) => Kind::Bool(1),
                    (TypeChar::Int, size @ (1 | 2 | 4 | 8)) => Kind::Int(size),
                    (TypeChar::Uint, size @ (1 | 2 | 4 | 8)) => Kind::Uint(size),
                    (TypeChar::Float, size @ (2 | 4 | 8)) => Kind::Float(size),
                    _ => fail!(
                        "its dtype `{ty}` is not a bool, an integer or a float of up to 64 bits"
                    ),
                };
                let slot = Slot { offset: self.size, kind };
                self.slots.push((slot, ty.endianness() == Endianness::Big));
                self.size += kind.size();
                Ok(Shape::Scalar)
            }
            DType::Array(length, inner) => {
                if dtype.num_bytes() == Some(0) {
                    fail!("its dtype has an empty field");
                }
                let shape = (0..*length).try_fold(Shape::Scalar, |_, _| self.add(inner))?;
                Ok(Shape::Array(*length as usize, Box::new(shape)))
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
                Ok(Shape::Record(shapes))
            }
        }
    }
}

struct Array<'a> {
    item: Item,
    shape: &'a [u64],
    data: Box<dyn Read>,
}

impl Array<'_> {
    fn into_buffer(mut self, element: Element) -> Result<Contents> {
        let scalars = element.slots.len() as u64;
        let is_record = matches!(self.item.shape, Shape::Record(_));
        // The last axes make up an element, and those before them count the elements.
        let trailing =
            |first: usize| self.shape[first..].iter().fold(1u64, |n, &m| n.saturating_mul(m));
        let split = match is_record {
            true => Some(self.shape.len()),
            false => (1..=self.shape.len()).rev().find(|&first| trailing(first) == scalars),
        };
        let split = match split {
            Some(split) => split,
            None if trailing(0) == scalars || self.shape == [0] => 0,
            None => fail!(
                "its shape is {}, but a buffer of `{}` needs (N, {scalars}){}",
                self.shape_text(),
                element.name,
                if matches!(element.shape, Shape::Record(_)) { " or a record array" } else { "" }
            ),
        };
        let items = if is_record { 1 } else { scalars };
        let count = if split == 0 { trailing(0) / scalars } else { trailing(0) / items };
        if self.item.shape == Shape::Scalar && element.slots[0].kind == Kind::Unorm8 {
            self.read_bytes_as_unorm();
        }
        let contents = self.into_contents(items as usize, Extent::buffer(count as usize)?);
        let conversion = Conversion::new(&contents.element, element)?;
        Ok(contents.convert(conversion))
    }

    fn into_texture(mut self, target: &Target, texels: &Texels) -> Result<Contents> {
        let axes = Extent::axes_of(texels.dimension).len();
        let (sides, channels) = match self.shape.split_at_checked(axes) {
            Some((sides, [])) if self.item.shape == Shape::Scalar => (sides, 1),
            Some((sides, &[channels @ 1..=4])) if self.item.shape == Shape::Scalar => {
                (sides, channels as usize)
            }
            _ if self.item.shape != Shape::Scalar => fail!("a texture takes no record array"),
            _ => {
                let sides = match texels.dimension {
                    Dimension::D1 => "W,",
                    Dimension::D1Array => "SLICES, W",
                    Dimension::D2 => "H, W",
                    Dimension::D3 => "D, H, W",
                    _ => "SLICES, H, W",
                };
                fail!(
                    "its shape is {}, but {} needs ({sides}) or ({}, C) with up to 4 channels",
                    self.shape_text(),
                    Extent::describe(texels.dimension).0,
                    sides.trim_end_matches(',')
                )
            }
        };
        let extent =
            Extent::new(texels.dimension, &sides.iter().rev().copied().collect::<Vec<_>>())?;
        if !texels.kind.is_integer() {
            self.read_bytes_as_unorm();
        }
        let element = target.texel_for(texels, self.item.slots[0].0.kind, channels);
        if texels.kind.size() == 8 && channels != element.slots.len() {
            fail!(
                "`{}` has {}, not {channels}",
                element.name,
                counted(element.slots.len(), "channel")
            );
        }
        let contents = self.into_contents(channels, extent);
        let conversion = Conversion::into_channels(&contents.element, element)?;
        Ok(contents.convert(conversion))
    }

    fn read_bytes_as_unorm(&mut self) {
        let slot = &mut self.item.slots[0].0;
        if slot.kind == Kind::Uint(1) {
            slot.kind = Kind::Unorm8;
        }
    }

    /// Groups so many items into each element, and makes them little-endian.
    fn into_contents(self, items: usize, extent: Extent) -> Contents {
        let Item { shape, size, slots } = self.item;
        let shifted = |i: usize| {
            slots.iter().map(move |(slot, _)| Slot { offset: slot.offset + i * size, ..*slot })
        };
        let element = Element {
            name: String::new(),
            size: size * items,
            shape: if items == 1 { shape } else { Shape::Array(items, Box::new(shape)) },
            slots: (0..items).flat_map(shifted).collect(),
            format: None,
        };
        let swapped: Vec<_> =
            slots.iter().filter(|(_, is_big)| *is_big).map(|(slot, _)| *slot).collect();
        let mut contents = super::stream(self.data, element, extent);
        contents.chunks = Box::new(contents.chunks.map(move |chunk| {
            let mut chunk = chunk?;
            for slot in &swapped {
                for item in chunk.chunks_exact_mut(size) {
                    item[slot.offset..][..slot.kind.size()].reverse();
                }
            }
            Ok(chunk)
        }));
        contents
    }

    fn shape_text(&self) -> String {
        let lengths: Vec<_> = self.shape.iter().map(u64::to_string).collect();
        format!("({}{})", lengths.join(", "), if lengths.len() == 1 { "," } else { "" })
    }
}

pub fn write(out: &mut BufWriter<File>, contents: Contents) -> Result<()> {
    let Element { name, shape, slots, .. } = &contents.element;
    let stored = |slot: &Slot| match slot.kind {
        Kind::Bool(_) => Kind::Bool(1),
        Kind::Channel(..) if slot.kind.is_integer() => Kind::UINT,
        Kind::Channel(..) => Kind::FLOAT,
        kind => kind,
    };
    let packed = Element::packed(name.clone(), shape.clone(), slots.iter().map(stored));
    let mut lengths: Vec<u64> = contents.extent.axes().into_iter().rev().collect();
    let dtype = match dtype_of(shape, &mut packed.slots.iter().map(|slot| slot.kind)) {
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

fn dtype_of(shape: &Shape, kinds: &mut dyn Iterator<Item = Kind>) -> DType {
    match shape {
        Shape::Vector(letters) if letters.len() > 1 => {
            dtype_of(&Shape::Array(letters.len(), Box::new(Shape::Scalar)), kinds)
        }
        Shape::Scalar | Shape::Vector(_) => {
            let kind = kinds.next().expect("a slot for each scalar");
            let letter = match kind {
                Kind::Bool(_) => 'b',
                Kind::Int(_) => 'i',
                Kind::Float(_) => 'f',
                _ => 'u',
            };
            let order = if kind.size() == 1 { '|' } else { '<' };
            DType::Plain(format!("{order}{letter}{}", kind.size()).parse().expect("a NumPy type"))
        }
        Shape::Array(length, item) => {
            let last = (0..*length).map(|_| dtype_of(item, kinds)).last();
            DType::Array(*length as u64, Box::new(last.expect("no array is empty")))
        }
        Shape::Record(fields) => {
            let filled = fields.iter().filter(|(_, field)| field.scalar_count() > 0);
            let field = |(name, field): &(String, Shape)| Field {
                name: name.clone(),
                dtype: dtype_of(field, kinds),
            };
            DType::Record(filled.map(field).collect())
        }
    }
}
