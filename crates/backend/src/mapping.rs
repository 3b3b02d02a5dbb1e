//! Textures whose texels the CPU reaches in place.

use crate::{Region, Result, Texture};

/// How mapped memory reaches shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MappingKind {
    /// The memory is the texture.
    Shared,
    /// The memory is a buffer that the device copies from.
    Staged,
}

/// Host memory behind a 2D `R8G8B8A8_UNORM` texture of one mip and slice. Both start as zeros.
///
/// It belongs in turn to the CPU and to the device, starting with the CPU. The caller passes it to
/// the device with `publish` before any command uses the texture. It takes it back with `reclaim`
/// and then a fence, and until that fence is ready it does not call `bytes`.
pub trait Mapping: Send {
    fn texture(&self) -> &Texture;

    /// Bytes from one row to the next: a multiple of four.
    fn row_pitch(&self) -> usize;

    /// Every row, the last one's padding included. The address never changes.
    fn bytes(&mut self) -> Result<&mut [u8]>;

    /// Makes later commands see what the CPU wrote in these disjoint regions.
    fn publish(&mut self, dirty: &[Region]) -> Result<()>;

    /// Queues what must happen before the CPU's turn. `written` says whether a command may have
    /// changed the texture.
    fn reclaim(&mut self, written: bool) -> Result<()>;
}
