//! The size and arrangement of a resource.

use std::fmt;

use super::contents::ranges;
use crate::error::{Result, fail};

/// No device has a resource of so many elements.
const TOO_MANY: u128 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Buffer,
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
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
}

/// How many elements there are, and how they are arranged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub dimension: Dimension,
    /// Width, height, and depth or slices.
    pub size: [u32; 3],
    pub mips: u32,
}

impl Extent {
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
            _ => {
                let axes = axes.iter().map(u64::to_string).collect::<Vec<_>>().join("x");
                let (noun, form) = Self::describe(dimension);
                fail!("the size of {noun} is {form}, not {axes}")
            }
        };
        let product = size.iter().fold(1u128, |count, &n| count.saturating_mul(n.into()));
        if product >= TOO_MANY || size.iter().any(|&n| n > u32::MAX.into()) {
            fail!("the size is too large: no device has a resource of {product} elements");
        }
        if product == 0 && dimension != Buffer {
            fail!("a texture cannot have a size of zero");
        }
        Ok(Self { dimension, size: size.map(|n| n as u32), mips: 1 })
    }

    /// A name for the dimension, and the form of its size.
    pub fn describe(dimension: Dimension) -> (&'static str, &'static str) {
        match dimension {
            Dimension::Buffer => ("a buffer", "one count"),
            Dimension::D1 => ("a 1D texture", "one width"),
            Dimension::D1Array => ("a 1D texture array", "WIDTHxSLICES"),
            Dimension::D2 => ("a 2D texture", "WIDTHxHEIGHT"),
            Dimension::D3 => ("a 3D texture", "WIDTHxHEIGHTxDEPTH"),
            Dimension::Cube => ("a cube", "WIDTHxHEIGHT"),
            _ => ("a texture array", "WIDTHxHEIGHTxSLICES"),
        }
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

    pub fn is_buffer(&self) -> bool {
        self.dimension == Dimension::Buffer
    }

    /// The elements of the first mip.
    pub fn count(&self) -> usize {
        self.size.iter().map(|&n| n as usize).product()
    }

    pub fn total_count(&self) -> usize {
        (0..self.mips).map(|mip| self.mip(mip).count()).sum()
    }

    /// The length of a chain of mips down to one texel.
    pub fn most_mips(&self) -> u32 {
        let axes = if self.dimension == Dimension::D3 { 3 } else { 2 };
        self.size[..axes].iter().max().map_or(1, |side| side.max(&1).ilog2() + 1)
    }

    pub fn mip(&self, mip: u32) -> Self {
        let shrink = |n: u32| if mip == 0 { n } else { n.checked_shr(mip).unwrap_or(0).max(1) };
        let [width, height, depth] = self.size;
        let depth = if self.dimension == Dimension::D3 { shrink(depth) } else { depth };
        Self { dimension: self.dimension, size: [shrink(width), shrink(height), depth], mips: 1 }
    }

    /// Boxes that cover a texture in order, each as its mip, origin and size.
    pub fn bands(self, texel_size: usize) -> impl Iterator<Item = (u32, [u32; 3], [u32; 3])> {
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

    pub fn coordinates(&self, index: usize) -> [u32; 3] {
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
        f.write_str(&self.axes().iter().map(u64::to_string).collect::<Vec<_>>().join("x"))
    }
}
