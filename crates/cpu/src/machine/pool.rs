//! The constants that follow a kernel's instructions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::mir::{Constant, Function};

pub(crate) struct Pool<'a> {
    patterns: &'a [Box<[u32]>],
    lanes: usize,
    /// Rows of one vector each. Single words share rows.
    words: Vec<u32>,
    /// The free part of the last row of single words.
    free: Range<usize>,
    /// By constant, and whether it fills a row.
    offsets: FxHashMap<(Constant, bool), i32>,
}

impl<'a> Pool<'a> {
    pub fn of<O>(function: &'a Function<O>) -> Self {
        let (patterns, lanes) = (&function.patterns, function.registers.vector_bytes as usize / 4);
        Self { patterns, lanes, words: Vec::new(), free: 0..0, offsets: FxHashMap::default() }
    }

    /// Of a constant, as a whole vector or as one word.
    pub fn offset(&mut self, constant: Constant, whole: bool) -> i32 {
        *self.offsets.entry((constant, whole)).or_insert_with(|| {
            let mut start = self.words.len();
            match constant {
                Constant::Lanes(index) => self.words.extend(&self.patterns[index as usize]),
                Constant::Word(word) if whole => self.words.resize(start + self.lanes, word),
                Constant::Word(word) => {
                    start = self.free.next().unwrap_or_else(|| {
                        self.words.resize(start + self.lanes, 0);
                        self.free = start + 1..start + self.lanes;
                        start
                    });
                    self.words[start] = word;
                }
            }
            start as i32 * 4
        })
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes())
    }
}
