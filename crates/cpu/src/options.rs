//! What a kernel is compiled for.

use crate::target::Target;

pub(crate) struct Options<'a> {
    pub target: Target,
    pub wave_size: u32,
    /// For each resource, the bytes in a texel if it is a typed buffer.
    pub texel_sizes: &'a [u32],
    /// For each resource, whether it is a texture that the prelude made a typed buffer of.
    pub textures: &'a [bool],
}
