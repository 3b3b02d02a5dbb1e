//! The memory of resources, and allocation that fails with an error rather than an abort.

use std::ops::{Deref, DerefMut, Range};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard};

use bytemuck::Zeroable;
use groupshared_backend::{Error, Result};
use groupshared_ir::Bits;
use zerocopy::FromBytes;

use crate::growing::Growing;
use crate::lock;
use crate::supply::Supply;

/// The bytes of a buffer or texture.
pub struct Memory {
    bytes: Vec<u8>,
    aligned: Range<usize>,
}

impl Memory {
    pub(crate) fn new(size: usize, purpose: &str) -> Result<Self> {
        const ALIGNMENT: usize = 64;
        let bytes: Vec<u8> = zeros(size.saturating_add(ALIGNMENT + 4), purpose)?;
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Ok(Self { bytes, aligned: start..start + size })
    }

    pub(crate) fn share(&mut self) -> Words<'_> {
        let padded =
            &mut self.bytes[self.aligned.start..][..self.aligned.len().next_multiple_of(4)];
        Words(<[AtomicU32]>::mut_from_bytes(padded).expect("it is whole, aligned words"))
    }
}

impl Deref for Memory {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.aligned.clone()]
    }
}

impl DerefMut for Memory {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.aligned.clone()]
    }
}

/// A memory that several cores may use at once. Positions count bytes.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(&'a [AtomicU32]);

impl Words<'_> {
    fn unsaved_pages(self) -> Box<[AtomicBool]> {
        (0..self.0.len().div_ceil(PAGE_WORDS)).map(|_| AtomicBool::new(false)).collect()
    }

    /// `start` is a multiple of four.
    #[inline]
    pub fn word(self, start: usize) -> u32 {
        u32::from_le(self.0[start / 4].load(Relaxed))
    }

    /// Up to 16 bytes as words, padded with zeros.
    #[inline(always)]
    pub fn texel(self, start: usize, size: usize) -> [u32; 4] {
        match (start | size).is_multiple_of(4) {
            true => {
                let word = |at| if at < size { self.word(start + at) } else { 0 };
                [self.word(start), word(4), word(8), word(12)]
            }
            false => [self.scalar(start..start + size) as u32, 0, 0, 0],
        }
    }

    /// Up to eight bytes.
    pub fn scalar(self, bytes: Range<usize>) -> Bits {
        let byte = |at: usize| (self.word(at) >> (at % 4 * 8)) as u8;
        match bytes.len() {
            4 if bytes.start.is_multiple_of(4) => self.word(bytes.start).into(),
            _ => bytes.rfold(0, |bits, at| bits << 8 | Bits::from(byte(at))),
        }
    }
}

/// The memories of a dispatch, whose changes can be undone at a cost that goes by what was written.
pub(crate) struct Memories<'a> {
    bound: &'a [Words<'a>],
    supply: &'a dyn Supply,
    /// For each page of each memory.
    is_saved: Growing<Box<[AtomicBool]>>,
    /// What the pages that have changed held before.
    originals: Mutex<Vec<Page>>,
}

pub(crate) struct Page {
    memory: usize,
    number: usize,
    /// Empty for zeros.
    contents: Box<[u32]>,
}

const PAGE_WORDS: usize = 512;

impl<'a> Memories<'a> {
    pub fn new(supply: &'a dyn Supply) -> Self {
        let is_saved = Growing::new(supply.bound().iter().map(|it| it.unsaved_pages()).collect());
        Self { bound: supply.bound(), supply, is_saved, originals: Mutex::default() }
    }

    /// Comes before the first use of a memory that only a table holds.
    pub fn admit(&self, memory: usize) -> Result<()> {
        self.is_saved.reach(memory, |memory| Ok(self.words(memory).unsaved_pages()))
    }

    #[inline]
    pub fn words(&self, memory: usize) -> Words<'a> {
        self.bound.get(memory).copied().unwrap_or_else(|| self.supply.words(memory))
    }

    /// `start` is a multiple of four.
    #[inline]
    pub fn set_word(&self, memory: usize, start: usize, word: u32) {
        self.changing(memory, start).store(word.to_le(), Relaxed);
    }

    /// Leaves the rest of a word alone, whichever core is writing that.
    #[inline]
    pub fn write(&self, memory: usize, start: usize, bytes: &[u8]) {
        match bytes.as_chunks() {
            (words, []) if start.is_multiple_of(4) => (words.iter().zip((start..).step_by(4)))
                .for_each(|(word, at)| self.set_word(memory, at, u32::from_le_bytes(*word))),
            _ => self.write_parts(memory, start, bytes),
        }
    }

    fn write_parts(&self, memory: usize, mut start: usize, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (within, part) = (start % 4, bytes.len().min(4 - start % 4));
            self.update_word(memory, start, |word| {
                let mut word = word.to_le_bytes();
                word[within..][..part].copy_from_slice(&bytes[..part]);
                u32::from_le_bytes(word)
            });
            (start, bytes) = (start + part, &bytes[part..]);
        }
    }

    /// Gives the prior value of up to eight bytes. Only a word is changed in one step.
    pub fn update(&self, memory: usize, bytes: Range<usize>, new: impl Fn(Bits) -> Bits) -> Bits {
        if bytes.len() == 4 && bytes.start.is_multiple_of(4) {
            return self.update_word(memory, bytes.start, |word| new(word.into()) as u32).into();
        }
        let prior = self.words(memory).scalar(bytes.clone());
        self.write(memory, bytes.start, &new(prior).to_le_bytes()[..bytes.len()]);
        prior
    }

    fn update_word(&self, memory: usize, start: usize, new: impl Fn(u32) -> u32) -> u32 {
        let change = |word| Some(new(u32::from_le(word)).to_le()).filter(|&new| new != word);
        let (Ok(prior) | Err(prior)) =
            self.changing(memory, start).fetch_update(Relaxed, Relaxed, change);
        u32::from_le(prior)
    }

    #[inline]
    fn changing(&self, memory: usize, byte: usize) -> &AtomicU32 {
        let number = byte / 4 / PAGE_WORDS;
        let is_saved = &self.is_saved[memory][number];
        if !is_saved.load(Acquire) {
            self.save(memory, number, is_saved);
        }
        &self.words(memory).0[byte / 4]
    }

    /// Nobody writes a page until it is saved, so the first copy to be finished is a true one.
    #[cold]
    fn save(&self, memory: usize, number: usize, is_saved: &AtomicBool) {
        // Were a fresh page read first, the system would map it twice and interrupt every core.
        let _ = self.page(memory, number)[0].compare_exchange(0, 0, Relaxed, Relaxed);
        let original = self.copy_of(memory, number);
        let mut originals = self.originals();
        if !is_saved.load(Relaxed) {
            originals.push(original);
            is_saved.store(true, Release);
        }
    }

    /// The present contents of the pages that have changed.
    pub fn changes(&self) -> Vec<Page> {
        self.originals().iter().map(|page| self.copy_of(page.memory, page.number)).collect()
    }

    pub fn undo(&self) {
        self.restore(&self.originals());
    }

    pub fn restore(&self, pages: &[Page]) {
        for Page { memory, number, contents } in pages {
            let words = contents.iter().copied().chain(std::iter::repeat(0));
            self.page(*memory, *number)
                .iter()
                .zip(words)
                .for_each(|(to, it)| to.store(it, Relaxed));
        }
    }

    fn copy_of(&self, memory: usize, number: usize) -> Page {
        let mut words = self.page(memory, number).iter().map(|word| word.load(Relaxed));
        let contents = words.clone();
        let contents =
            if words.all(|word| word == 0) { Box::default() } else { contents.collect() };
        Page { memory, number, contents }
    }

    fn page(&self, memory: usize, number: usize) -> &[AtomicU32] {
        let rest = &self.words(memory).0[number * PAGE_WORDS..];
        &rest[..rest.len().min(PAGE_WORDS)]
    }

    fn originals(&self) -> MutexGuard<'_, Vec<Page>> {
        lock(&self.originals)
    }
}

/// The system supplies the pages of a large one only as they are touched.
pub(crate) fn zeros<T: Zeroable>(count: usize, purpose: &str) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| exhausted::<T>(count, purpose))
}

pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize, purpose: &str) -> Result<()> {
    items.try_reserve(more).map_err(|_| exhausted::<T>(items.len() + more, purpose))
}

fn exhausted<T>(count: usize, purpose: &str) -> Error {
    Error::OutOfMemory(format!("{} bytes for {purpose}", count.saturating_mul(size_of::<T>())))
}
