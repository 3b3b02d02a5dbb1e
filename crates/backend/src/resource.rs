//! Buffers and textures.

use std::any::Any;
use std::sync::Arc;

use groupshared_ir::Format;

/// Untyped bytes, which only the device that made them can downcast.
pub type Buffer = Arc<dyn Any + Send + Sync>;

/// A texture, which only the device that made it can downcast.
pub type Texture = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDesc {
    pub kind: TextureKind,
    /// Width, height, and then the depth of a 3D texture or the slices of any other. None is zero.
    pub size: [u32; 3],
    pub mips: u32,
    pub format: Format,
}

impl TextureDesc {
    /// The size of a mip. Slices do not shrink.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let shrink = |length: u32| (length >> mip).max(1);
        let [width, height, depth] = self.size;
        let depth = if self.kind == TextureKind::D3 { shrink(depth) } else { depth };
        [shrink(width), shrink(height), depth]
    }
}

/// A cube is a square 2D texture with six slices: +X, -X, +Y, -Y, +Z, -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    D1,
    D2,
    D3,
    /// A 2D texture with one mip and so many samples, two or more, side by side in each texel. Its
    /// width and those of its regions count samples.
    Multisampled(u32),
}

impl TextureKind {
    pub fn samples(self) -> u32 {
        if let Self::Multisampled(samples) = self { samples } else { 1 }
    }
}

/// A box of texels in one mip. The third axis is depth or slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub mip: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}
