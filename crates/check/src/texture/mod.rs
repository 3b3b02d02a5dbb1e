//! Textures and typed buffers, as a shader sees them through a view.

mod cube;
mod sampler;

use std::ops::Range;

use groupshared_backend::{HostBinding, MipLayout};
use groupshared_ir::{Dimension, TexelLayout};

pub use self::sampler::{Lookup, Mode};

pub struct Image {
    pub memory: usize,
    pub dimension: Dimension,
    pub format: TexelLayout,
    /// The byte from which the mips count their texels.
    start: usize,
    mips: Vec<MipLayout>,
}

impl Image {
    /// Nothing for a null binding.
    pub fn new(binding: &HostBinding, dimension: Dimension) -> Option<Self> {
        let (memory, format, start, mips) = match binding {
            HostBinding::Texture(view) => {
                (view.memory, view.format, 0, view.mip_layouts().collect())
            }
            HostBinding::Buffer(view) => {
                let format = view.format?;
                let width = (view.size / format.texel_size() as usize) as u32;
                let row =
                    MipLayout { offset: 0, size: [width, 1, 1], row_pitch: 0, slice_pitch: 0 };
                (view.memory, format, view.offset, vec![row])
            }
            HostBinding::Null | HostBinding::Sampler(_) => return None,
        };
        Some(Self { memory, dimension, format: TexelLayout::of(format), start, mips })
    }

    pub fn mip_count(&self) -> u32 {
        self.mips.len() as u32
    }

    /// Width, height, and depth or slices. Zeros for a mip that the view lacks.
    pub fn size(&self, mip: u32) -> [u32; 3] {
        self.mips.get(mip as usize).map_or([0; 3], |mip| mip.size)
    }

    /// A shader's coordinate on the axes of [`Self::size`]. The mapping is its own inverse.
    pub fn position(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        if self.dimension == Dimension::D1Array { [x, z, y] } else { [x, y, z] }
    }

    /// Where a texel lies in the memory, if it is in range.
    pub fn bytes(&self, position: [u32; 3], mip: u32) -> Option<Range<usize>> {
        let mip = self.mips.get(mip as usize)?;
        let size = self.format.bytes as usize;
        position.iter().zip(mip.size).all(|(&at, length)| at < length).then(|| {
            let start = self.start + mip.texel(position) as usize * size;
            start..start + size
        })
    }

    /// The texels of the top mip, which is all that a writable view has.
    pub fn texel_count(&self) -> usize {
        self.size(0).iter().map(|&length| length as usize).product()
    }

    /// Numbers the texels of the top mip row by row.
    pub fn texel_number(&self, position: [u32; 3]) -> usize {
        let [x, y, z] = position.map(|at| at as usize);
        let [width, height, _] = self.size(0).map(|length| length as usize);
        x + width * (y + height * z)
    }
}
