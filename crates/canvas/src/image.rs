//! Pictures in ordinary memory.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use groupshared::{ColorSpace, Pixels};
use vello_cpu::peniko::ImageAlphaType;
use vello_cpu::{PixelMetadata, Pixmap};

use crate::{Error, Result};

/// A picture in ordinary memory, to draw, compare or save. Clones share the pixels.
#[derive(Clone)]
pub struct Image {
    pub(crate) pixmap: Arc<Pixmap>,
    color_space: ColorSpace,
}

impl Image {
    /// From packed rows of pixels whose alpha is not premultiplied, as picture files have them.
    pub fn from_straight(size: [u32; 2], space: ColorSpace, pixels: &[[u8; 4]]) -> Result<Self> {
        Self::new(size, space, pixels.as_flattened().to_vec(), ImageAlphaType::Alpha)
    }

    /// From packed rows of premultiplied pixels, as a shared texture has them.
    pub fn from_premultiplied(
        size: [u32; 2],
        space: ColorSpace,
        pixels: &[[u8; 4]],
    ) -> Result<Self> {
        Self::new(size, space, pixels.as_flattened().to_vec(), ImageAlphaType::AlphaPremultiplied)
    }

    /// A copy of the pixels of a shared texture.
    pub fn from_pixels(pixels: &Pixels<'_>) -> Result<Self> {
        let rows: Vec<_> = (0..pixels.size()[1]).map(|y| pixels.row(y).as_flattened()).collect();
        let alpha = ImageAlphaType::AlphaPremultiplied;
        Self::new(pixels.size(), pixels.color_space(), rows.concat(), alpha)
    }

    pub(crate) fn new(
        size: [u32; 2],
        color_space: ColorSpace,
        bytes: Vec<u8>,
        alpha_type: ImageAlphaType,
    ) -> Result<Self> {
        let [width, height] = checked_size(size)?;
        let (given, wanted) = (bytes.len() / 4, usize::from(width) * usize::from(height));
        if given != wanted {
            return Err(Error::Invalid(format!(
                "a {width}x{height} image has {wanted} pixels, but {given} were given"
            )));
        }
        let pixmap = Pixmap::from_parts(bytes, width, height, PixelMetadata::new(alpha_type, true));
        Ok(Self { pixmap: Arc::new(pixmap), color_space })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.pixmap.width().into(), self.pixmap.height().into()]
    }

    /// What the colour bytes mean. Drawing the image does not convert them.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// The premultiplied pixels, in packed rows from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixmap.data_as_u8_slice().as_chunks().0
    }

    /// The bytes of a PNG file. Alpha is no longer premultiplied, as PNG demands, and the file
    /// states the colour space.
    pub fn to_png(&self) -> Vec<u8> {
        let (mut file, [width, height]) = (Vec::new(), self.size());
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        match self.color_space {
            ColorSpace::LinearSrgb => encoder.set_source_gamma(png::ScaledFloat::new(1.0)),
            _ => encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual),
        }
        let straight = Pixmap::clone(&self.pixmap).take_rgba8(ImageAlphaType::Alpha);
        (encoder.write_header().and_then(|mut writer| writer.write_image_data(&straight)))
            .expect("the size is valid, and memory takes any bytes");
        file
    }

    /// Writes [`to_png`](Self::to_png) to a file.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, self.to_png()).map_err(|cause| Error::Io { path: path.into(), cause })
    }
}

/// A size that the rasteriser takes.
pub(crate) fn checked_size([width, height]: [u32; 2]) -> Result<[u16; 2]> {
    const LONGEST_SIDE: u32 = 32768;
    if [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Ok([width as u16, height as u16]);
    }
    Err(Error::Invalid(format!(
        "a picture has 1 to {LONGEST_SIDE} pixels along each side, not {width}x{height}"
    )))
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.size()).field(&self.color_space).finish()
    }
}
