//! Textures and typed buffers, as a shader sees them through a view.

mod codec;
mod cube;
mod sampler;

use std::ops::Range;

use groupshared_backend::{HostBinding, MipLayout};
use groupshared_ir::{Dimension, TexelLayout};

use self::codec::Codec;
pub use self::sampler::{Lookup, Mode};
use crate::memory::Words;

pub struct Image {
    pub memory: usize,
    pub dimension: Dimension,
    pub format: TexelLayout,
    codec: Codec,
    /// The byte from which the mips count their texels.
    start: usize,
    /// For a multisampled texture, its samples, whose texels lie `step` apart in a row.
    mips: Vec<MipLayout>,
    step: u32,
}

impl Image {
    /// Nothing for a null binding.
    pub fn new(binding: &HostBinding, dimension: Dimension) -> Option<Self> {
        let mut step = 1;
        let (memory, format, start, mips) = match binding {
            HostBinding::Texture(view) if dimension.is_multisampled() => {
                step = view.layout.desc.kind.samples();
                let all = view.mip_layouts().next()?;
                let size = [all.size[0] / step, all.size[1], all.size[2]];
                let sample = |sample| MipLayout { offset: all.offset + sample, size, ..all };
                (view.memory, view.format, 0, (0..step.into()).map(sample).collect())
            }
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
            HostBinding::Null | HostBinding::Sampler(_) | HostBinding::Table(_) => return None,
        };
        let (format, codec) = (TexelLayout::of(format), Codec::of(format));
        Some(Self { memory, dimension, format, codec, start, mips, step })
    }

    pub fn mip_count(&self) -> u32 {
        self.mips.len() as u32
    }

    /// Width, height, and depth or slices. Zeros for a mip that the view lacks.
    pub fn size(&self, mip: u32) -> [u32; 3] {
        self.mips.get(mip as usize).map_or([0; 3], |mip| mip.size)
    }

    /// A shader's coordinate on the axes of [`Self::size`]. The mapping is its own inverse.
    pub fn position<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.dimension == Dimension::D1Array { [x, z, y] } else { [x, y, z] }
    }

    /// Where a texel lies in the memory, if it is in range.
    pub fn bytes(&self, position: [u32; 3], mip: u32) -> Option<Range<usize>> {
        let mip = self.mips.get(mip as usize)?;
        let size = self.format.bytes as usize;
        position.iter().zip(mip.size).all(|(&at, length)| at < length).then(|| {
            let start = self.start
                + mip.texel([position[0] * self.step, position[1], position[2]]) as usize * size;
            start..start + size
        })
    }

    /// A shader's coordinate for a byte of the view, within whichever mip that is in.
    pub fn coordinate_of(&self, byte: usize) -> [u32; 3] {
        let texel = ((byte - self.start) / self.format.bytes as usize) as u64;
        let mip = self.mips.iter().rfind(|mip| mip.offset <= texel).unwrap_or(&self.mips[0]);
        let part = |rest: u32, pitch: u32| {
            (rest.checked_div(pitch).unwrap_or(0), rest.checked_rem(pitch).unwrap_or(rest))
        };
        let (z, rest) = part((texel - mip.offset) as u32, mip.slice_pitch);
        let (y, x) = part(rest, mip.row_pitch);
        self.position([x / self.step, y, z])
    }

    /// The first byte of a mip, and the bytes from one texel to the next on each axis.
    pub fn grid(&self, mip: u32) -> Option<(usize, [u32; 3])> {
        let MipLayout { offset, row_pitch, slice_pitch, .. } = *self.mips.get(mip as usize)?;
        let start = self.start + offset as usize * self.format.bytes as usize;
        Some((start, [self.step, row_pitch, slice_pitch].map(|texels| texels * self.format.bytes)))
    }

    /// From the view's first byte in the memory to its last.
    pub fn extent(&self) -> Range<usize> {
        let last = self.mip_count() - 1;
        let corner = self.size(last).map(|length| length.saturating_sub(1));
        let start = self.grid(0).map_or(0, |(start, _)| start);
        start..self.bytes(corner, last).map_or(start, |bytes| bytes.end)
    }

    /// What a shader sees of the texel at a byte, or of one that is out of range.
    #[inline]
    pub fn load(&self, memory: Words, start: Option<usize>) -> [u32; 4] {
        self.codec.load(start.map_or([0; 4], |at| memory.texel(at, self.format.bytes as usize)))
    }

    /// The bytes of a texel, padded with zeros.
    #[inline]
    pub fn encode(&self, words: [u32; 4]) -> [u8; 16] {
        self.codec.encode(words)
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
