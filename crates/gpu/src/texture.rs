//! Textures.
//!
//! A texture is an image, for the hardware, and a twin in a buffer, for what the hardware cannot do.
//! The twin is made when first needed, and each mip is copied across only when the side that is
//! about to be used has fallen behind. A multisampled texture, or one of a format that the device
//! lacks, has a twin and no image.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use groupshared_backend::{
    Buffer, Error, Result, Texture, TextureDesc, TextureKind, TextureLayout,
};
use groupshared_ir::Format;
use wgpu::TextureUsages as Usages;

use crate::buffer::GpuBuffer;
use crate::context::{Context, Identity};
use crate::format::{self, BASIC_USAGES};

/// Masks of mips have a bit for each.
pub(crate) const ALL_MIPS: u32 = u32::MAX;

pub(crate) struct GpuTexture {
    /// The description, and how the twin is laid out.
    pub layout: TextureLayout,
    pub image: Option<wgpu::Texture>,
    /// Whether the image can be viewed both as sRGB and as linear.
    srgb_views: bool,
    twin: OnceLock<Buffer>,
    /// The mips in which that side is behind. These change only under the recorder's lock.
    pub stale_image: AtomicU32,
    pub stale_twin: AtomicU32,
    /// Others read and write the image, so it is never left behind and the twin is never trusted.
    pub exposed: AtomicBool,
    /// Its memory is mapped and it is the CPU's turn. This too changes only under that lock.
    pub with_host: AtomicBool,
    pub identity: Identity,
}

impl GpuTexture {
    pub fn create(context: &Context, desc: &TextureDesc) -> Result<Texture> {
        // wgpu can neither upload to a multisampled image nor store to one.
        let Some(format) = format::texture_format(desc.format).filter(|_| desc.kind.samples() == 1)
        else {
            return Self::without_image(context, desc);
        };
        // A shader can only write the linear form of an sRGB format.
        let (linear, srgb) = (format.remove_srgb_suffix(), format.add_srgb_suffix());
        let mut formats = Format::ALL.iter().copied();
        let stored = formats.find(|&it| format::texture_format(it) == Some(linear));
        let Some(features) = stored.and_then(|stored| context.format_features(stored)) else {
            return Self::without_image(context, desc);
        };
        let srgb_views =
            linear != srgb && context.downlevel.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let [width, height, depth_or_array_layers] = desc.size;
        let image = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: desc.mips,
            sample_count: 1,
            dimension: match desc.kind {
                TextureKind::D3 => wgpu::TextureDimension::D3,
                _ => wgpu::TextureDimension::D2,
            },
            format: linear,
            usage: features.allowed_usages & (BASIC_USAGES | Usages::STORAGE_BINDING),
            view_formats: if srgb_views { &[srgb] } else { &[] },
            texture_binding_view_dimension: None,
        };
        let image = context.checked(|| context.device.create_texture(&image))?;
        Ok(Arc::new(Self { srgb_views, ..Self::new(context, desc, Some(image)) }))
    }

    fn without_image(context: &Context, desc: &TextureDesc) -> Result<Texture> {
        let texture = Self::new(context, desc, None);
        texture.twin(context)?;
        Ok(Arc::new(texture))
    }

    /// An `image` matches `desc`, and has the usages of whatever will be done with it.
    pub fn new(context: &Context, desc: &TextureDesc, image: Option<wgpu::Texture>) -> Self {
        let row_alignment = match image {
            Some(_) => wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / desc.format.texel_size(),
            None => 1,
        };
        Self {
            layout: TextureLayout { desc: *desc, row_alignment },
            image,
            srgb_views: false,
            twin: OnceLock::new(),
            stale_image: AtomicU32::new(0),
            stale_twin: AtomicU32::new(ALL_MIPS),
            exposed: AtomicBool::new(false),
            with_host: AtomicBool::new(false),
            identity: context.identity(),
        }
    }

    pub fn of(texture: &Texture) -> &Self {
        texture.downcast_ref().expect("the texture came from this device")
    }

    /// Fails if a command on this texture would race with the CPU's borrow of its memory.
    pub fn check_turn(&self) -> Result<()> {
        match self.with_host.load(Ordering::Relaxed) {
            true => {
                Err(Error::Internal("a mapped texture was used before it was published".into()))
            }
            false => Ok(()),
        }
    }

    /// The image, if the hardware can see it in this format.
    pub fn image_as(&self, format: Format) -> Option<&wgpu::Texture> {
        let (image, format) = (self.image.as_ref()?, format::texture_format(format)?);
        let is_sibling = self.srgb_views && format.remove_srgb_suffix() == image.format();
        (format == image.format() || is_sibling).then_some(image)
    }

    /// Notes that these mips of the image have changed.
    pub fn wrote_image(&self, mips: u32) {
        self.stale_twin.fetch_or(mips, Ordering::Relaxed);
    }

    pub fn twin(&self, context: &Context) -> Result<&Buffer> {
        if let Some(twin) = self.twin.get() {
            return Ok(twin);
        }
        let (size, limit) = (self.layout.bytes(), context.info.limits.buffer_view_bytes);
        if size > limit {
            return Err(Error::Unsupported(format!(
                "{} must emulate this use of a {} texture in a buffer, and its {size} bytes are \
                 more than the {limit} that a buffer view can have",
                context.info.name, self.layout.desc.format,
            )));
        }
        let twin = GpuBuffer::create(context, size)?;
        Ok(self.twin.get_or_init(|| twin))
    }
}

pub(crate) fn mip_mask(first: u32, count: u32) -> u32 {
    ((1 << count) - 1) << first
}
