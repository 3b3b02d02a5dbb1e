//! Buffers and textures that an application's own wgpu code uses too.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use groupshared_backend::{Buffer, Error, Result, Texture, TextureDesc, TextureKind};
use groupshared_ir::Format;
use wgpu::BufferUsages;

use crate::buffer::{self, GpuBuffer};
use crate::device::Gpu;
use crate::format::{self, BASIC_USAGES};
use crate::texture::{ALL_MIPS, GpuTexture};

impl Gpu {
    /// What the device may do with any buffer.
    pub const BUFFER_USAGES: BufferUsages = buffer::BASIC_USAGES;

    /// Takes a buffer of this wgpu device.
    pub fn import_buffer(&self, buffer: wgpu::Buffer) -> Result<Buffer> {
        let (lacking, size) = (Self::BUFFER_USAGES - buffer.usage(), buffer.size());
        if !lacking.is_empty() {
            return Err(Error::Unsupported(format!("the wgpu buffer lacks {lacking:?}")));
        }
        if size == 0 || !size.is_multiple_of(4) {
            let why = format!("the wgpu buffer has {size} bytes, not a positive multiple of 4");
            return Err(Error::Unsupported(why));
        }
        self.try_out(|encoder| encoder.clear_buffer(&buffer, 0, None))?;
        Ok(GpuBuffer::wrap(self.context(), buffer))
    }

    /// Takes a texture of this wgpu device.
    pub fn import_texture(&self, image: wgpu::Texture) -> Result<(Texture, TextureDesc)> {
        let refuse = |why: String| Err(Error::Unsupported(format!("the wgpu texture {why}")));
        let is_same = |&ours: &Format| format::texture_format(ours) == Some(image.format());
        let Some(format) = Format::ALL.iter().copied().find(is_same) else {
            return refuse(format!(
                "is {:?}, which is no uncompressed colour format",
                image.format()
            ));
        };
        let kind = match (image.dimension(), image.sample_count()) {
            (wgpu::TextureDimension::D2, 1) => TextureKind::D2,
            (wgpu::TextureDimension::D3, 1) => TextureKind::D3,
            _ => return refuse("is 1D or multisampled".to_owned()),
        };
        if !image.usage().contains(BASIC_USAGES) {
            return refuse(format!("lacks {:?}", BASIC_USAGES - image.usage()));
        }
        self.try_out(|encoder| {
            let state = wgpu::TextureUses::COPY_SRC;
            let any_use = wgpu::TextureTransition { texture: &image, selector: None, state };
            encoder.transition_resources(std::iter::empty(), std::iter::once(any_use));
        })?;
        let size = [image.width(), image.height(), image.depth_or_array_layers()];
        let desc = TextureDesc { kind, size, mips: image.mip_level_count(), format };
        let texture = GpuTexture::new(self.context(), &desc, Some(image));
        texture.exposed.store(true, Relaxed);
        Ok((Arc::new(texture), desc))
    }

    /// Records a command and throws it away, so that an object of another device is refused here
    /// instead of spoiling a batch.
    fn try_out(&self, command: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let recorded = self.context().checked(|| {
            let mut encoder = self.device().create_command_encoder(&Default::default());
            command(&mut encoder);
            encoder.finish();
        });
        recorded.map_err(|error| match error {
            Error::Internal(why) => Error::Unsupported(why),
            other => other,
        })
    }

    /// The wgpu buffer, which can also hold vertices and indices. Earlier commands are submitted.
    pub fn export_buffer(&self, buffer: &Buffer) -> Result<wgpu::Buffer> {
        self.timeline.recorder().flush()?;
        Ok(GpuBuffer::of(buffer).raw.clone())
    }

    /// The wgpu texture, which from now on is always up to date. Earlier commands are submitted.
    pub fn export_texture(&self, texture: &Texture) -> Result<wgpu::Texture> {
        let (texture, mut recorder) = (GpuTexture::of(texture), self.timeline.recorder());
        let image = texture.image.clone().ok_or_else(|| {
            Error::Unsupported(match texture.layout.desc.kind.samples() {
                1 => format!("wgpu has no {} textures here", texture.layout.desc.format),
                _ => "a multisampled texture is emulated, so wgpu has none for it".into(),
            })
        })?;
        recorder.refresh_image(texture, ALL_MIPS)?;
        texture.wrote_image(ALL_MIPS);
        texture.exposed.store(true, Relaxed);
        recorder.flush()?;
        Ok(image)
    }
}
