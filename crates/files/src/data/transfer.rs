//! Moving contents to and from a device, a piece at a time.

use groupshared::{Buffer, Texture};

use super::contents::Rechunker;
use super::{Contents, Element, Extent};
use crate::Result;

impl Contents {
    /// The whole elements of a buffer. The device is asked as the contents are used.
    pub fn of_buffer(buffer: Buffer, element: Element) -> Result<Self> {
        let size = element.size;
        let extent = Extent::buffer(buffer.len() / size)?;
        Ok(Self::from_ranges(element, extent, move |range| {
            Ok(buffer.slice(range.start * size..range.end * size)?.read()?)
        }))
    }

    /// The texels of a texture of that extent. The device is asked as the contents are used.
    pub fn of_texture(texture: Texture, element: Element, extent: Extent) -> Self {
        let chunks = extent.bands(element.size).map(move |(mip, origin, size)| {
            Ok(texture.mip(mip)?.region(origin, in_texels(&texture, size))?.read()?)
        });
        Self { element, extent, chunks: Box::new(chunks) }
    }

    /// Replaces the first bytes of a buffer.
    pub fn write_to_buffer(self, buffer: &Buffer) -> Result<()> {
        let mut offset = 0;
        for chunk in self.chunks {
            let chunk = chunk?;
            buffer.slice(offset..)?.write(&chunk)?;
            offset += chunk.len();
        }
        Ok(())
    }

    /// Replaces the first mips of a texture.
    pub fn write_to_texture(self, texture: &Texture) -> Result<()> {
        let (texel, mut bytes) = (self.element.size, Rechunker::new(self.chunks));
        for (mip, origin, size) in self.extent.bands(texel) {
            let band = bytes.take(size.iter().product::<u32>() as usize * texel)?;
            texture.mip(mip)?.region(origin, in_texels(texture, size))?.write(&band)?;
        }
        Ok(())
    }
}

fn in_texels(texture: &Texture, [width, rows, slices]: [u32; 3]) -> [u32; 3] {
    [width / texture.desc().samples, rows, slices]
}
