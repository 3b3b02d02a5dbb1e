//! The size and arrangement of a resource.

use std::fmt;

use groupshared::{Format, TextureDesc, TextureKind};

use super::contents::ranges;
use crate::error::{Error, Result, joined};

/// No device has a resource of so many elements.
const TOO_MANY: u128 = 1 << 32;

/// Which axes a resource has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    /// Any buffer.
    Buffer,
    /// `Texture1D`
    D1,
    /// `Texture1DArray`
    D1Array,
    /// `Texture2D`
    D2,
    /// `Texture2DArray`
    D2Array,
    /// `Texture3D`
    D3,
    /// `TextureCube`
    Cube,
    /// `TextureCubeArray`
    CubeArray,
}

impl Dimension {
    /// The one that has slices of this.
    pub fn arrayed(self) -> Self {
        match self {
            Self::D1 => Self::D1Array,
            Self::D2 => Self::D2Array,
            Self::Cube => Self::CubeArray,
            other => other,
        }
    }

    /// How its size is written, such as `WIDTHxHEIGHT`.
    pub fn size_form(self) -> &'static str {
        match self {
            Self::Buffer => "one count",
            Self::D1 => "one width",
            Self::D1Array => "WIDTHxSLICES",
            Self::D2 | Self::Cube => "WIDTHxHEIGHT",
            Self::D3 => "WIDTHxHEIGHTxDEPTH",
            Self::D2Array | Self::CubeArray => "WIDTHxHEIGHTxSLICES",
        }
    }
}

/// Such as `a 2D texture`.
impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Buffer => "a buffer",
            Self::D1 => "a 1D texture",
            Self::D1Array => "a 1D texture array",
            Self::D2 => "a 2D texture",
            Self::D3 => "a 3D texture",
            Self::Cube => "a cube",
            Self::D2Array | Self::CubeArray => "a texture array",
        })
    }
}

/// How many elements there are, and how they are arranged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// Which axes count.
    pub dimension: Dimension,
    /// Width, height, and depth or slices.
    pub size: [u32; 3],
    /// 1 for a buffer.
    pub mips: u32,
}

impl Extent {
    /// A buffer of so many elements.
    pub fn buffer(count: usize) -> Result<Self> {
        Self::new(Dimension::Buffer, &[count as u64])
    }

    /// From the axes as a user lists them, width first. Arrays and cubes may leave out the slices.
    pub fn new(dimension: Dimension, axes: &[u64]) -> Result<Self> {
        use Dimension::*;
        let size = match (dimension, axes) {
            (Buffer | D1 | D1Array, &[width]) | (D1, &[width, 1]) => [width, 1, 1],
            (D1Array, &[width, slices] | &[width, 1, slices]) => [width, 1, slices],
            (D2 | D2Array | D3, &[width, height]) | (D2, &[width, height, 1]) => [width, height, 1],
            (Cube | CubeArray, &[width, height]) => [width, height, 6],
            (D2Array | D3 | Cube | CubeArray, &[width, height, depth]) => [width, height, depth],
            _ => return Err(Error::WrongAxes { dimension, axes: axes.into() }),
        };
        let product = size.iter().fold(1u128, |count, &n| count.saturating_mul(n.into()));
        if product >= TOO_MANY || size.iter().any(|&n| n > u32::MAX.into()) {
            return Err(Error::TooLarge { elements: product });
        }
        if product == 0 && dimension != Buffer {
            return Err(Error::EmptyTexture);
        }
        Ok(Self { dimension, size: size.map(|n| n as u32), mips: 1 })
    }

    /// That of a texture. Cubes count as slices, and the samples of a texel as texels side by side.
    pub fn of(desc: &TextureDesc) -> Self {
        let flat = match desc.kind {
            TextureKind::D1 => Dimension::D1,
            TextureKind::D3 => Dimension::D3,
            _ => Dimension::D2,
        };
        let dimension = if desc.size[2] > 1 { flat.arrayed() } else { flat };
        let [width, height, depth] = desc.size;
        Self { dimension, size: [width * desc.samples, height, depth], mips: desc.mips }
    }

    /// With so many samples side by side in the place of each texel.
    pub fn widened(self, samples: u32) -> Result<Self> {
        let mut axes = self.axes();
        axes[0] *= u64::from(samples);
        Ok(Self { mips: self.mips, ..Self::new(self.dimension, &axes)? })
    }

    /// The inverse of [`Self::widened`].
    pub fn in_texels(mut self, samples: u32) -> Result<Self> {
        if samples == 0 || !self.size[0].is_multiple_of(samples) {
            return Err(Error::PartOfTexel { width: self.size[0], samples });
        }
        self.size[0] /= samples;
        Ok(self)
    }

    /// A texture of this extent.
    pub fn texture_desc(&self, format: Format) -> TextureDesc {
        let [width, height, depth] = self.size;
        let desc = match self.dimension {
            Dimension::D1 | Dimension::D1Array => TextureDesc::d1(width, format).with_slices(depth),
            Dimension::D3 => TextureDesc::d3(width, height, depth, format),
            _ => TextureDesc::d2(width, height, format).with_slices(depth),
        };
        desc.with_mips(self.mips)
    }

    /// Which of width, height and depth a dimension has.
    pub fn axes_of(dimension: Dimension) -> &'static [usize] {
        match dimension {
            Dimension::Buffer | Dimension::D1 => &[0],
            Dimension::D1Array => &[0, 2],
            Dimension::D2 => &[0, 1],
            _ => &[0, 1, 2],
        }
    }

    /// The inverse of [`Self::new`].
    pub fn axes(&self) -> Vec<u64> {
        Self::axes_of(self.dimension).iter().map(|&axis| self.size[axis].into()).collect()
    }

    /// Whether it is no texture.
    pub fn is_buffer(&self) -> bool {
        self.dimension == Dimension::Buffer
    }

    /// The elements of the first mip.
    pub fn count(&self) -> usize {
        self.size.iter().map(|&n| n as usize).product()
    }

    /// The elements of all mips.
    pub fn total_count(&self) -> usize {
        (0..self.mips).map(|mip| self.mip(mip).count()).sum()
    }

    /// The length of a chain of mips down to one texel.
    pub fn most_mips(&self) -> u32 {
        let axes = if self.dimension == Dimension::D3 { 3 } else { 2 };
        self.size[..axes].iter().max().map_or(1, |side| side.max(&1).ilog2() + 1)
    }

    /// One mip by itself.
    pub fn mip(&self, mip: u32) -> Self {
        let shrink = |n: u32| if mip == 0 { n } else { n.checked_shr(mip).unwrap_or(0).max(1) };
        let [width, height, depth] = self.size;
        let depth = if self.dimension == Dimension::D3 { shrink(depth) } else { depth };
        Self { dimension: self.dimension, size: [shrink(width), shrink(height), depth], mips: 1 }
    }

    /// Boxes that cover a texture in order, each as its mip, origin and size.
    pub(crate) fn bands(
        self,
        texel_size: usize,
    ) -> impl Iterator<Item = (u32, [u32; 3], [u32; 3])> {
        (0..self.mips).flat_map(move |mip| {
            let [width, height, depth] = self.mip(mip).size;
            let row_bytes = width as usize * texel_size;
            ranges(depth as usize, row_bytes * height as usize).flat_map(move |slices| {
                ranges(height as usize, row_bytes).map(move |rows| {
                    let origin = [0, rows.start as u32, slices.start as u32];
                    (mip, origin, [width, rows.len() as u32, slices.len() as u32])
                })
            })
        })
    }

    pub(crate) fn coordinates(&self, index: usize) -> [u32; 3] {
        let (width, height) = (self.size[0] as usize, self.size[1] as usize);
        [index % width, index / width % height, index / width / height].map(|n| n as u32)
    }

    /// Where an element lies: `[7]`, `(3, 4)` or `(0, 1) of mip 2`.
    pub fn locate(&self, mut index: usize) -> String {
        if self.is_buffer() {
            return format!("[{index}]");
        }
        let mut mip = 0;
        while index >= self.mip(mip).count() {
            index -= self.mip(mip).count();
            mip += 1;
        }
        let at = self.mip(mip).coordinates(index);
        let at: Vec<_> = Self::axes_of(self.dimension).iter().map(|&i| at[i].to_string()).collect();
        let level = if mip == 0 { String::new() } else { format!(" of mip {mip}") };
        format!("({}){level}", at.join(", "))
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.axes(), "x"))
    }
}
