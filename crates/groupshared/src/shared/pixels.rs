//! The CPU's borrow of a shared texture.

use std::fmt;

use super::{ColorSpace, DirtySet, PixelRect, SharedTextureDesc};

/// The pixels of a [`SharedTexture`](crate::SharedTexture), which no shader can use meanwhile.
///
/// Pixel (x, y) is the four bytes at `y * row_pitch + x * 4`: red, green, blue and alpha,
/// premultiplied. Whatever is borrowed mutably counts as changed, so the narrowest method copies
/// least on the paths that copy.
pub struct Pixels<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) row_pitch: usize,
    pub(super) desc: SharedTextureDesc,
    pub(super) dirty: &'a mut DirtySet,
}

impl Pixels<'_> {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.desc.width, self.desc.height]
    }

    /// What the colour bytes mean.
    pub fn color_space(&self) -> ColorSpace {
        self.desc.color_space
    }

    /// Bytes from one row to the next: a multiple of four, and at least four times the width.
    pub fn row_pitch(&self) -> usize {
        self.row_pitch
    }

    /// All `row_pitch * height` bytes. Padding holds no pixels.
    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// All the [bytes](Self::bytes), for a rasteriser that takes a pointer and a pitch. They
    /// have the same address for as long as the texture lives.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes_mut_within([PixelRect::covering(self.size())])
    }

    /// All the [bytes](Self::bytes), with a promise to change only pixels in these rectangles.
    /// Other changes may or may not reach shaders.
    pub fn bytes_mut_within(&mut self, changed: impl IntoIterator<Item = PixelRect>) -> &mut [u8] {
        let size = self.size();
        changed.into_iter().for_each(|rect| self.dirty.add(rect.clipped_to(size)));
        self.bytes
    }

    /// The pixels of a row, without padding.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, y: u32) -> &[[u8; 4]] {
        self.bytes[self.row_start(y)..][..4 * self.desc.width as usize].as_chunks().0
    }

    /// The pixels of a row, to change.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row_mut(&mut self, y: u32) -> &mut [[u8; 4]] {
        let (start, width) = (self.row_start(y), self.desc.width);
        let bytes = self.bytes_mut_within([PixelRect::new(0, y, width, 1)]);
        bytes[start..][..4 * width as usize].as_chunks_mut().0
    }

    /// The rows of the part of a rectangle that lies in the texture, from the top, to change.
    pub fn rows_mut(&mut self, rect: PixelRect) -> impl Iterator<Item = &mut [[u8; 4]]> {
        let (rect, row_pitch) = (rect.clipped_to(self.size()), self.row_pitch);
        let columns = rect.x as usize..(rect.x + rect.width) as usize;
        (self.bytes_mut_within([rect]).chunks_exact_mut(row_pitch))
            .skip(rect.y as usize)
            .take(rect.height as usize)
            .map(move |row| &mut row.as_chunks_mut().0[columns.clone()])
    }

    fn row_start(&self, y: u32) -> usize {
        assert!(y < self.desc.height, "no row {y} in a texture of {}", self.desc.height);
        y as usize * self.row_pitch
    }
}

impl fmt::Debug for Pixels<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pixels").field(&self.desc).finish()
    }
}
