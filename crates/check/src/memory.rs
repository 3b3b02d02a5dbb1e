//! Allocation that fails with an error rather than an abort.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Zeroable;
use groupshared_backend::{Error, Result};

/// The bytes of a buffer or texture.
pub struct Memory {
    bytes: Vec<u8>,
    aligned: Range<usize>,
}

impl Memory {
    pub(crate) fn new(size: usize) -> Result<Self> {
        const ALIGNMENT: usize = 64;
        let bytes: Vec<u8> = zeros(size.saturating_add(ALIGNMENT), "a resource")?;
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Ok(Self { bytes, aligned: start..start + size })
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
