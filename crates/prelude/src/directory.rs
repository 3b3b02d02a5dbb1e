//! The buffer through which code finds the descriptors of tables.
//!
//! It holds *lists*, with a word for each index, and the *records* whose offsets those words are:
//!
//! | Bytes of a record | |
//! |---|---|
//! | 0 | Its [`Roles`] |
//! | 4 | The size of a buffer with no format |
//! | 8 | Its traits |
//! | 16 | What the device needs to reach the resource |
//! | 48 | The parameters of a texture or a sampler |
//!
//! The record at zero stands for no descriptor, and starts with zero. After each record there is room
//! for the largest, so code reads any part of one without a check.

use groupshared_backend::{HostBinding, Roles};

use crate::Treatment;
use crate::parameters::{MOST_ROWS, rows_of};
use crate::traits::Traits;

pub(crate) const TRAITS: u32 = 8;
pub(crate) const PARAMETERS: u32 = 48;
const HEAD_WORDS: usize = PARAMETERS as usize / 4;
const ROOM: usize = HEAD_WORDS + 4 * MOST_ROWS;

#[derive(Clone)]
pub struct Directory {
    /// The last [`ROOM`] are in no use.
    words: Vec<u32>,
    /// By their rows of parameters, the records that were removed.
    free: [Vec<u32>; MOST_ROWS + 1],
}

impl Directory {
    /// Where the device's part of a record starts.
    pub const OWN: u32 = 16;

    /// `own` is the device's part of the record for no descriptor.
    pub fn new(own: [u32; 8]) -> Self {
        let mut words = vec![0; 2 * ROOM];
        words[Self::OWN as usize / 4..HEAD_WORDS].copy_from_slice(&own);
        Self { words, free: Default::default() }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Returns the offset of a list whose indices have no descriptors.
    pub fn add_list(&mut self, length: u32) -> u32 {
        let start = self.words.len() - ROOM;
        self.words.resize(self.words.len() + (length as usize).next_multiple_of(4), 0);
        4 * start as u32
    }

    /// The offset and length of a list from an index on.
    pub fn list_from([list, length]: [u32; 2], first: u32) -> [u32; 2] {
        let skipped = first.min(length);
        [list + 4 * skipped, length - skipped]
    }

    pub fn get(&self, list: u32, index: u32) -> u32 {
        self.words[(list / 4 + index) as usize]
    }

    pub fn set(&mut self, list: u32, index: u32, record: u32) {
        self.words[(list / 4 + index) as usize] = record;
    }

    /// Returns the offset. A buffer with no format is [`Treatment::Native`].
    pub fn add_record(
        &mut self,
        binding: &HostBinding,
        roles: Roles,
        treatment: Treatment,
        own: [u32; 8],
    ) -> u32 {
        let (rows, traits) = (rows_of(binding), Traits::of(treatment).bits);
        let size = match binding {
            HostBinding::Buffer(view) if view.format.is_none() => view.size as u32,
            _ => 0,
        };
        let record = self.free[rows.len()].pop();
        let record = record.unwrap_or_else(|| self.add_list((HEAD_WORDS + 4 * rows.len()) as u32));
        let head = [roles.0, size, traits as u32, (traits >> 32) as u32];
        let words = head.iter().chain(&own).chain(rows.as_flattened());
        self.words[record as usize / 4..].iter_mut().zip(words).for_each(|(to, word)| *to = *word);
        record
    }

    /// No list may hold it any more.
    pub fn remove_record(&mut self, record: u32, binding: &HostBinding) {
        self.free[rows_of(binding).len()].push(record);
    }
}
