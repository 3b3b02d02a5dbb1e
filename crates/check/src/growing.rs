//! A list that one core may add to while others read it.

use std::ops::Index;
use std::sync::Mutex;

use groupshared_backend::Result;

use crate::lock;

/// The items that it starts with are as quick to reach as those of a slice.
pub struct Growing<T> {
    first: Vec<T>,
    later: boxcar::Vec<T>,
    /// Of all the items. Held while adding.
    count: Mutex<usize>,
}

impl<T> Growing<T> {
    pub fn new(first: Vec<T>) -> Self {
        Self { count: Mutex::new(first.len()), first, later: boxcar::Vec::new() }
    }

    pub fn first(&self) -> &[T] {
        &self.first
    }

    pub fn len(&self) -> usize {
        *lock(&self.count)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(|position| &self[position])
    }

    /// Returns the position.
    pub fn push(&self, item: T) -> usize {
        let mut count = lock(&self.count);
        self.later.push(item);
        *count += 1;
        *count - 1
    }

    /// Makes the items up to one at a position, if they are not there yet.
    pub fn reach(&self, position: usize, make: impl Fn(usize) -> Result<T>) -> Result<()> {
        let mut count = lock(&self.count);
        while *count <= position {
            self.later.push(make(*count)?);
            *count += 1;
        }
        Ok(())
    }
}

impl<T> Index<usize> for Growing<T> {
    type Output = T;

    #[inline]
    fn index(&self, position: usize) -> &T {
        self.first.get(position).unwrap_or_else(|| &self.later[position - self.first.len()])
    }
}
