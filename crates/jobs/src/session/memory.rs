//! A resource on a device, with what the host knows of its elements.

use groupshared::{Buffer, Device, Format, Number, Texture};
use groupshared_files::data::{Contents, Declared, Element, Extent, Kind, Target};

use super::wiring::Role;
use crate::error::fail;
use crate::job::is_within;
use crate::{Choices, Result};

#[derive(Clone)]
pub struct Memory {
    pub object: Object,
    pub declared: Declared,
    pub element: Element,
    /// The samples of a texel count as texels side by side.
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
        samples: u32,
    ) -> Result<Self> {
        let object = match element.format.filter(|_| !extent.is_buffer()) {
            Some(format) => {
                let desc = extent.in_texels(samples)?.texture_desc(format).with_samples(samples);
                Object::Texture(device.texture(&desc)?)
            }
            None => Object::of_buffer(
                device.zeroed_buffer(extent.count() * element.size)?,
                element.format,
            )?,
        };
        Ok(Self { object, declared, element, extent })
    }

    /// What contents must be in order to replace these, or to be compared with them.
    pub fn target(&self, plain: Option<Kind>) -> Target {
        Target {
            format: self.element.format,
            plain,
            extent: Some(self.extent),
            ..Target::new(self.declared.clone())
        }
    }

    pub fn samples(&self) -> u32 {
        if let Object::Texture(texture) = &self.object { texture.desc().samples } else { 1 }
    }

    pub fn buffer(&self) -> Result<&Buffer> {
        match &self.object {
            Object::Buffer(buffer) => Ok(buffer),
            Object::Texture(_) => fail!(NotABuffer),
        }
    }

    /// One mip of the texture called `name`.
    pub fn mip(&self, name: &str, level: u32) -> Result<Self> {
        let Object::Texture(texture) = &self.object else { fail!(BufferMips) };
        if level >= self.extent.mips {
            fail!(NoSuchMip { name: name.into(), level, mips: self.extent.mips });
        }
        let object = Object::Texture(texture.mips(level..level + 1)?);
        Ok(Self { object, extent: self.extent.mip(level), ..self.clone() })
    }

    /// The scalars of a buffer that a path such as `[2].position` leads to, once the passes so far
    /// have run. With `plain`, its elements are scalars of that type.
    pub fn scalars_at(&self, name: &str, path: &str, plain: Option<Kind>) -> Result<Vec<Number>> {
        let element = plain.map_or_else(|| self.element.clone(), |kind| Element::vector(kind, 1));
        let (buffer, size) = (self.buffer()?, element.size);
        let length = self.extent.count() * self.element.size / size;
        let (index, _) = path[1..].split_once(']').unwrap_or_default();
        let Some(position) = index.parse::<usize>().ok().filter(|&position| position < length)
        else {
            fail!(NoSuchElement { name: name.into(), index: index.into(), length })
        };
        let labels = element.structure.labels(&format!("[{index}]"));
        let bytes = buffer.slice(position * size..(position + 1) * size)?.read()?;
        let wanted = labels.iter().zip(&element.components).filter(|it| is_within(it.0, path));
        match wanted.map(|(_, component)| component.read(&bytes)).collect::<Vec<_>>() {
            numbers if numbers.is_empty() => {
                let choices = Choices::new(path, labels.iter().map(String::as_str));
                fail!(UnknownProperty { property: path.into(), choices })
            }
            numbers => Ok(numbers),
        }
    }

    /// Replaces the first elements of a buffer, or the first mips of a texture.
    pub fn write(&self, contents: Contents) -> Result<()> {
        match &self.object {
            Object::Buffer(buffer) => contents.write_to_buffer(buffer)?,
            Object::Texture(texture) => contents.write_to_texture(texture)?,
        }
        Ok(())
    }

    /// Of an append buffer, only what was appended. The device is asked as the chunks are taken.
    pub fn read(&self, role: &Role) -> Result<Contents> {
        let (element, size) = (self.element.clone(), self.element.size);
        match self.object.clone() {
            Object::Buffer(buffer) => {
                let limit = if role.is_appended { buffer.count()? as usize } else { usize::MAX };
                let part = buffer.slice(..self.extent.count().min(limit) * size)?;
                Ok(Contents::of_buffer(part, element)?)
            }
            Object::Texture(texture) => Ok(Contents::of_texture(texture, element, self.extent)),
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
                fail!(CopySizes { from: from.len(), to: to.len() })
            }
            _ => fail!(CopyKinds),
        }
    }
}

impl Object {
    pub fn of_buffer(buffer: Buffer, format: Option<Format>) -> Result<Self> {
        let buffer = buffer.with_counter()?;
        Ok(Self::Buffer(format.map(|format| buffer.with_format(format)).unwrap_or(buffer)))
    }
}
