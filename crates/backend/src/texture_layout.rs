//! Where the texels of a texture lie in linear memory.

use std::ops::Range;

use crate::{Region, TextureDesc};

/// Mips follow each other, largest first. Each holds all of its slices, and each slice its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureLayout {
    pub desc: TextureDesc,
    /// Every row pitch is a multiple of this many texels.
    pub row_alignment: u32,
}

/// One mip of a [`TextureLayout`]. Everything is counted in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MipLayout {
    /// From the start of the texture.
    pub offset: u64,
    pub size: [u32; 3],
    pub row_pitch: u32,
    pub slice_pitch: u32,
}

impl TextureLayout {
    /// The layout with no padding.
    pub fn packed(desc: TextureDesc) -> Self {
        Self { desc, row_alignment: 1 }
    }

    pub fn mips(&self) -> impl Iterator<Item = MipLayout> + use<> {
        let Self { desc, row_alignment } = *self;
        (0..desc.mips).scan(0, move |offset, mip| {
            let size = desc.mip_size(mip);
            let row_pitch = size[0].next_multiple_of(row_alignment);
            let mip =
                MipLayout { offset: *offset, size, row_pitch, slice_pitch: row_pitch * size[1] };
            *offset = mip.end();
            Some(mip)
        })
    }

    /// Panics if the texture has no such mip.
    pub fn mip(&self, mip: u32) -> MipLayout {
        self.mips().nth(mip as usize).expect("the mip is in range")
    }

    /// The size of the whole texture, padding included.
    pub fn bytes(&self) -> u64 {
        self.mips().last().map_or(0, |mip| mip.end()) * u64::from(self.desc.format.texel_size())
    }

    /// The bytes of each row of a region, slice by slice and from the top.
    pub fn rows(&self, region: Region) -> impl Iterator<Item = Range<usize>> + use<> {
        let mip = self.mip(region.mip);
        let texel_size = self.desc.format.texel_size() as usize;
        let ([left, top, front], [width, height, depth]) = (region.origin, region.size);
        (front..front + depth).flat_map(move |z| {
            (top..top + height).map(move |y| {
                let start = mip.texel([left, y, z]) as usize * texel_size;
                start..start + width as usize * texel_size
            })
        })
    }
}

impl MipLayout {
    /// The position of a texel, in texels from the start of the texture.
    #[inline]
    pub fn texel(&self, coordinate: [u32; 3]) -> u64 {
        let [x, y, z] = coordinate.map(u64::from);
        self.offset + x + y * u64::from(self.row_pitch) + z * u64::from(self.slice_pitch)
    }

    fn end(&self) -> u64 {
        self.texel([0, 0, self.size[2]])
    }
}

#[cfg(test)]
mod tests {
    use groupshared_ir::Format;

    use super::*;
    use crate::TextureKind;

    #[test]
    fn mips_follow_each_other_with_padded_rows() {
        let desc = TextureDesc {
            kind: TextureKind::D2,
            size: [5, 3, 2],
            mips: 3,
            format: Format::Rg8Uint,
        };
        let layout = TextureLayout { desc, row_alignment: 4 };
        let mips: Vec<_> = layout.mips().map(|m| (m.offset, m.row_pitch, m.slice_pitch)).collect();
        assert_eq!(mips, [(0, 8, 24), (48, 4, 4), (56, 4, 4)]);
        assert_eq!(layout.bytes(), 128);
        let rows = layout.rows(Region { mip: 0, origin: [1, 1, 1], size: [2, 2, 1] });
        assert_eq!(rows.collect::<Vec<_>>(), [66..70, 82..86]);
    }
}
