//! A host texture is shared by lending out its memory.

use super::{Executor, HostBackend, Loan};
use crate::{Mapping, Region, Result, Texture, TextureDesc, TextureLayout};

/// Rows start on a cache line, which suits the CPU's rasterisers and vector loads alike.
const ROW_ALIGNMENT: u32 = 16;

struct HostMapping<M> {
    texture: Texture,
    row_pitch: usize,
    /// Present during the CPU's turn, once it has asked for the bytes.
    loan: Option<Loan<M>>,
}

pub(super) fn create<E: Executor>(
    device: &HostBackend<E>,
    desc: &TextureDesc,
) -> Result<Box<dyn Mapping>> {
    let layout = TextureLayout { desc: *desc, row_alignment: ROW_ALIGNMENT };
    Ok(Box::new(HostMapping::<E::Memory> {
        texture: device.create_texture_with_layout(layout)?,
        row_pitch: (layout.mip(0).row_pitch * desc.format.texel_size()) as usize,
        loan: None,
    }))
}

impl<M: std::ops::DerefMut<Target = [u8]> + Send + 'static> Mapping for HostMapping<M> {
    fn texture(&self) -> &Texture {
        &self.texture
    }

    fn row_pitch(&self) -> usize {
        self.row_pitch
    }

    fn bytes(&mut self) -> Result<&mut [u8]> {
        let loan = self.loan.take().map_or_else(|| Loan::unless_listed(&self.texture), Ok)?;
        Ok(self.loan.insert(loan))
    }

    fn publish(&mut self, _dirty: &[Region]) -> Result<()> {
        self.loan = None;
        Ok(())
    }

    fn reclaim(&mut self, _written: bool) -> Result<()> {
        Ok(())
    }
}
