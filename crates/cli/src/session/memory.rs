//! A resource on a device, with what the host knows of its elements.

use groupshared::{Buffer, Device, Format, Texture, TextureDesc};

use super::wiring::Role;
use crate::data::{Contents, Declared, Dimension, Element, Extent, Kind, Rechunker, Target};
use crate::error::{Result, fail};

#[derive(Clone)]
pub struct Memory {
    pub object: Object,
    pub declared: Declared,
    pub element: Element,
    pub extent: Extent,
}

#[derive(Clone)]
pub enum Object {
    /// Always has a counter, which costs less than finding out whether one is needed.
    Buffer(Buffer),
    Texture(Texture),
}

impl Memory {
    pub fn zeroed(
        device: &Device,
        declared: Declared,
        element: Element,
        extent: Extent,
    ) -> Result<Self> {
        let [width, height, depth] = extent.size;
        let desc = match (extent.dimension, element.format) {
            (Dimension::Buffer, _) | (_, None) => {
                let buffer = device.zeroed_buffer(extent.count() * element.size)?;
                let object = Object::of_buffer(buffer, element.format)?;
                return Ok(Self { object, declared, element, extent });
            }
            (Dimension::D1 | Dimension::D1Array, Some(format)) => {
                TextureDesc::d1(width, format).with_slices(depth)
            }
            (Dimension::D3, Some(format)) => TextureDesc::d3(width, height, depth, format),
            (_, Some(format)) => TextureDesc::d2(width, height, format).with_slices(depth),
        };
        let object = Object::Texture(device.texture(&desc.with_mips(extent.mips))?);
        Ok(Self { object, declared, element, extent })
    }

    /// What contents must be in order to replace these, or to be compared with them.
    pub fn target(&self, plain: Option<Kind>) -> Target {
        Target {
            declared: self.declared.clone(),
            format: self.element.format,
            plain,
            extent: Some(self.extent),
        }
    }

    pub fn buffer(&self) -> Result<&Buffer> {
        match &self.object {
            Object::Buffer(buffer) => Ok(buffer),
            Object::Texture(_) => fail!("this needs a buffer, not a texture"),
        }
    }

    /// Replaces the first elements of a buffer, or the first mips of a texture.
    pub fn write(&self, contents: Contents) -> Result<()> {
        match &self.object {
            Object::Buffer(buffer) => {
                let mut offset = 0;
                for chunk in contents.chunks {
                    let chunk = chunk?;
                    buffer.slice(offset..)?.write(&chunk)?;
                    offset += chunk.len();
                }
            }
            Object::Texture(texture) => {
                let (texel, mut bytes) = (self.element.size, Rechunker::new(contents.chunks));
                for (mip, origin, size) in contents.extent.bands(texel) {
                    let band = bytes.take(size.iter().product::<u32>() as usize * texel)?;
                    texture.mip(mip)?.region(origin, size)?.write(&band)?;
                }
            }
        }
        Ok(())
    }

    /// Of an append buffer, only what was appended. The device is asked as the chunks are taken.
    pub fn read(&self, role: &Role) -> Result<Contents> {
        let (element, size) = (self.element.clone(), self.element.size);
        match self.object.clone() {
            Object::Buffer(buffer) => {
                let limit = if role.is_appended { buffer.count()? as usize } else { usize::MAX };
                let extent = Extent::buffer(self.extent.count().min(limit))?;
                Ok(Contents::from_ranges(element, extent, move |range| {
                    Ok(buffer.slice(range.start * size..range.end * size)?.read()?)
                }))
            }
            Object::Texture(texture) => {
                let chunks = self.extent.bands(size).map(move |(mip, origin, size)| {
                    Ok(texture.mip(mip)?.region(origin, size)?.read()?)
                });
                Ok(Contents { element, extent: self.extent, chunks: Box::new(chunks) })
            }
        }
    }

    /// Repeats the bytes of one element.
    pub fn fill(&self, pattern: Vec<u8>) -> Result<()> {
        let is_zero = pattern.iter().all(|&byte| byte == 0);
        let word = match pattern.as_chunks() {
            ([first, rest @ ..], []) if rest.iter().all(|word| word == first) => {
                Some(u32::from_le_bytes(*first))
            }
            _ => None,
        };
        match (&self.object, word) {
            (Object::Buffer(buffer), _) if is_zero => buffer.clear()?,
            (Object::Texture(texture), _) if is_zero => texture.clear()?,
            (Object::Buffer(buffer), Some(word)) => buffer.cast()?.fill(word)?,
            (Object::Texture(texture), Some(word)) if pattern.len() == 4 => texture.fill(word)?,
            _ => {
                let repeat = move |range: std::ops::Range<usize>| Ok(pattern.repeat(range.len()));
                self.write(Contents::from_ranges(self.element.clone(), self.extent, repeat))?;
            }
        }
        Ok(())
    }

    pub fn copy_to(&self, target: &Self) -> Result<()> {
        match (&self.object, &target.object) {
            (Object::Texture(from), Object::Texture(to)) => Ok(from.copy_to(to)?),
            (Object::Buffer(from), Object::Buffer(to)) if from.len() == to.len() => {
                Ok(from.copy_to(to)?)
            }
            (Object::Buffer(from), Object::Buffer(to)) => {
                fail!("cannot copy {} bytes to {}; copy to or from a `view`", from.len(), to.len())
            }
            _ => fail!("cannot copy between a buffer and a texture"),
        }
    }
}

impl Object {
    pub fn of_buffer(buffer: Buffer, format: Option<Format>) -> Result<Self> {
        let buffer = buffer.with_counter()?;
        Ok(Self::Buffer(format.map(|format| buffer.with_format(format)).unwrap_or(buffer)))
    }
}
