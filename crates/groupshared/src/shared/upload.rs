//! The path that every device has: pixels on the heap, sent by texture writes.

use groupshared_backend::{
    Command, Error, Mapping, Pending, Region, Result, Source, Texture, TextureDesc,
};

use crate::Device;

pub(super) struct Upload {
    device: Device,
    texture: Texture,
    whole: Region,
    bytes: Vec<u8>,
    /// What shaders wrote, on its way to `bytes`.
    read_back: Option<Box<dyn Pending<Vec<u8>>>>,
    /// Whether `bytes` lacks what shaders wrote.
    is_stale: bool,
    /// The rows of a narrow region, packed.
    scratch: Vec<u8>,
}

impl Upload {
    pub fn create(device: &Device, desc: &TextureDesc) -> Result<Box<dyn Mapping>> {
        let [width, height, _] = desc.size.map(|length| length as usize);
        let size = 4 * width * height;
        let out_of_memory = |()| Error::OutOfMemory(format!("{size} bytes of pixels"));
        Ok(Box::new(Self {
            device: device.clone(),
            texture: device.backend().create_texture(desc)?,
            whole: Region { mip: 0, origin: [0; 3], size: desc.size },
            bytes: bytemuck::try_zeroed_vec(size).map_err(out_of_memory)?,
            read_back: None,
            is_stale: false,
            scratch: Vec::new(),
        }))
    }

    fn start_reading(&self) -> Result<Box<dyn Pending<Vec<u8>>>> {
        self.device.backend().read(Source::Texture(&self.texture, self.whole))
    }
}

impl Mapping for Upload {
    fn texture(&self) -> &Texture {
        &self.texture
    }

    fn row_pitch(&self) -> usize {
        4 * self.whole.size[0] as usize
    }

    fn bytes(&mut self) -> Result<&mut [u8]> {
        if self.is_stale {
            let written = self.read_back.take().map_or_else(|| self.start_reading(), Ok)?.wait()?;
            // Not a move, since the rows must keep their address.
            self.bytes.copy_from_slice(&written);
            self.is_stale = false;
        }
        Ok(&mut self.bytes)
    }

    fn publish(&mut self, dirty: &[Region]) -> Result<()> {
        let pitch = self.row_pitch();
        for &region in dirty {
            let [left, top, _] = region.origin.map(|at| at as usize);
            let [width, height, _] = region.size.map(|length| length as usize);
            let mut bytes = &self.bytes[top * pitch..][..height * pitch];
            if 4 * width < pitch {
                self.scratch.clear();
                for row in bytes.chunks_exact(pitch) {
                    self.scratch.extend_from_slice(&row[4 * left..][..4 * width]);
                }
                bytes = &self.scratch;
            }
            let texture = &self.texture;
            self.device.backend().submit(Command::WriteTexture { texture, region, bytes })?;
        }
        Ok(())
    }

    fn reclaim(&mut self, written: bool) -> Result<()> {
        if written {
            self.is_stale = true;
            self.read_back = None;
            self.read_back = Some(self.start_reading()?);
        }
        Ok(())
    }
}
