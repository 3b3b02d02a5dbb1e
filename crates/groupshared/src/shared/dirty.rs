//! Keeps track of the pixels that have changed.

use groupshared_backend::Region;

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelRect {
    /// The first column.
    pub x: u32,
    /// The first row, counted from the top.
    pub y: u32,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl PixelRect {
    /// From its top left corner and size.
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The part that lies in a picture of this width and height.
    #[must_use]
    pub fn clipped_to(self, [width, height]: [u32; 2]) -> Self {
        let (x, y) = (self.x.min(width), self.y.min(height));
        Self::new(x, y, self.width.min(width - x), self.height.min(height - y))
    }

    pub(super) fn covering([width, height]: [u32; 2]) -> Self {
        Self::new(0, 0, width, height)
    }

    pub(super) fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(super) fn region(&self) -> Region {
        Region { mip: 0, origin: [self.x, self.y, 0], size: [self.width, self.height, 1] }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.x < other.x + other.width && other.x < self.x + self.width)
            && (self.y < other.y + other.height && other.y < self.y + self.height)
    }

    fn union(&self, other: &Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self::new(x, y, right - x, bottom - y)
    }

    /// The pixels that the union with a disjoint rectangle has besides those of the two.
    fn waste(&self, other: &Self) -> u64 {
        self.union(other).area() - self.area() - other.area()
    }
}

/// A few disjoint rectangles that cover every pixel that was added.
#[derive(Default)]
pub(super) struct DirtySet(Vec<PixelRect>);

impl DirtySet {
    /// Each rectangle costs a copy command.
    const MOST: usize = 16;

    /// The rectangle lies within a texture.
    pub fn add(&mut self, mut rect: PixelRect) {
        if rect.area() == 0 {
            return;
        }
        while let Some(index) = self.partner_for(&rect) {
            rect = rect.union(&self.0.swap_remove(index));
        }
        self.0.push(rect);
    }

    /// A rectangle that `rect` must be joined with, or can be for free.
    fn partner_for(&self, rect: &PixelRect) -> Option<usize> {
        self.0.iter().position(|other| other.overlaps(rect)).or_else(|| {
            let (waste, index) = self.0.iter().map(|other| other.waste(rect)).zip(0..).min()?;
            (waste == 0 || self.0.len() == Self::MOST).then_some(index)
        })
    }

    pub fn rects(&self) -> &[PixelRect] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_small_and_disjoint_and_covers_what_was_added() {
        let mut seed = 1u32;
        let mut random = |below: u32| {
            seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
            (seed >> 8) % below
        };
        for _ in 0..50 {
            let (mut set, mut added) = (DirtySet::default(), Vec::new());
            for _ in 0..random(60) {
                added.push(PixelRect::new(
                    random(500),
                    random(500),
                    1 + random(30),
                    1 + random(30),
                ));
                set.add(added[added.len() - 1]);
            }
            let rects = set.rects();
            assert!(rects.len() <= DirtySet::MOST);
            assert!(added.iter().all(|rect| rects.iter().any(|kept| kept.union(rect) == *kept)));
            assert!(rects.iter().all(|a| rects.iter().filter(|b| a.overlaps(b)).count() == 1));
        }
    }

    #[test]
    fn adjacent_rows_become_one_rectangle() {
        let mut set = DirtySet::default();
        (3..40).for_each(|y| set.add(PixelRect::new(0, y, 100, 1)));
        assert_eq!(set.rects(), [PixelRect::new(0, 3, 100, 37)]);
    }
}
