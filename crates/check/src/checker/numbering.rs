//! Small numbers that stand for larger things.

use std::hash::Hash;
use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

/// Gives each distinct item a small number, from 1.
#[derive(Clone)]
pub struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, NonZeroU32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: T) -> NonZeroU32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            NonZeroU32::MIN.saturating_add(self.items.len() as u32 - 1)
        })
    }

    pub fn item(&self, number: u32) -> T {
        self.items[number as usize - 1]
    }
}
