//! Work on the running lanes of a row, as one stretch wherever they have no gaps.

use std::ops::Range;

use groupshared_ir::Bits;

/// From the first lane to the last. There is always one.
#[inline]
pub fn stretch(lanes: &[usize]) -> Range<usize> {
    lanes[0]..lanes[lanes.len() - 1] + 1
}

#[inline]
pub fn zip<T, U: Copy>(to: &mut [T], from: &[U], lanes: &[usize], mut act: impl FnMut(&mut T, U)) {
    let stretch = stretch(lanes);
    if stretch.len() == lanes.len() {
        to[stretch.clone()].iter_mut().zip(&from[stretch]).for_each(|(to, &from)| act(to, from));
    } else {
        lanes.iter().for_each(|&lane| act(&mut to[lane], from[lane]));
    }
}

#[inline]
pub fn fill<T: Copy>(row: &mut [T], lanes: &[usize], item: T) {
    let stretch = stretch(lanes);
    if stretch.len() == lanes.len() {
        row[stretch].fill(item);
    } else {
        lanes.iter().for_each(|&lane| row[lane] = item);
    }
}

/// It never stops early, so that it can take several lanes at a time.
#[inline]
pub fn all<T: Copy>(row: &[T], lanes: &[usize], holds: impl Fn(T) -> bool) -> bool {
    let stretch = stretch(lanes);
    if stretch.len() == lanes.len() {
        row[stretch].iter().fold(true, |all, &item| all & holds(item))
    } else {
        lanes.iter().fold(true, |all, &lane| all & holds(row[lane]))
    }
}

/// One scalar in every lane, without poison.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    Alike(Bits),
    /// Of no more than 32 bits.
    Varying(&'a [u32]),
}

impl Column<'_> {
    #[inline]
    pub fn word(self, lane: usize) -> u32 {
        match self {
            Self::Alike(bits) => bits as u32,
            Self::Varying(words) => words[lane],
        }
    }
}

/// Where the lanes of one access go, as a sum of indices and their steps.
pub struct Places {
    base: u32,
    offsets: Vec<u32>,
    is_varying: bool,
}

impl Places {
    pub fn new(threads: usize) -> Self {
        Self { base: 0, offsets: vec![0; threads], is_varying: false }
    }

    pub fn start(&mut self, base: u32) {
        (self.base, self.is_varying) = (base, false);
    }

    /// Whether the index is below `bound` in every lane. If not, the places mean nothing.
    pub fn add(&mut self, index: Column, step: u32, bound: u32, lanes: &[usize]) -> bool {
        match index {
            Column::Alike(index) => {
                self.base = self.base.wrapping_add((index as u32).wrapping_mul(step));
                index < bound.into()
            }
            Column::Varying(indices) => {
                let kept = if std::mem::replace(&mut self.is_varying, true) { !0 } else { 0 };
                zip(&mut self.offsets, indices, lanes, |offset, index| {
                    *offset = (*offset & kept).wrapping_add(index.wrapping_mul(step));
                });
                all(indices, lanes, |index| index < bound)
            }
        }
    }

    pub fn base(&self) -> usize {
        self.base as usize
    }

    /// What each lane adds to the base, unless they all go to one place.
    pub fn offsets(&self) -> Option<&[u32]> {
        self.is_varying.then_some(&self.offsets)
    }

    #[inline]
    pub fn of(&self, lane: usize) -> usize {
        self.base() + if self.is_varying { self.offsets[lane] as usize } else { 0 }
    }
}
