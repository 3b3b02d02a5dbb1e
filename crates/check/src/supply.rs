//! The memories and descriptors of a dispatch. What a table holds is borrowed when a kernel picks it.

use std::any::Any;
use std::sync::{Arc, Mutex};

use groupshared_backend::{Descriptor, HostTable, HostWindow, Lender, Result};
use rustc_hash::FxHashMap;

use crate::growing::Growing;
use crate::memory::Words;
use crate::{Interpreter, Memory, lock};

/// Hides for how long the memories are borrowed.
pub trait Supply: Sync {
    /// Those that are bound outside tables.
    fn bound(&self) -> &[Words<'_>];

    fn words(&self, memory: usize) -> Words<'_>;

    fn descriptor(&self, window: HostWindow, index: u32) -> Option<&Descriptor>;

    /// The position of one of a descriptor's objects among the memories.
    fn memory_of(&self, object: &Arc<dyn Any + Send + Sync>) -> Result<usize>;
}

pub struct Borrowed<'a> {
    memories: Growing<Words<'a>>,
    tables: &'a [&'a HostTable<Interpreter>],
    lender: Option<Lender<'a, Memory>>,
    /// Of those that have been lent, by the addresses of their objects.
    positions: Mutex<FxHashMap<usize, usize>>,
}

impl<'a> Borrowed<'a> {
    /// A dispatch with tables has a lender.
    pub fn new(
        memories: &'a mut [Memory],
        tables: &'a [&'a HostTable<Interpreter>],
        lender: Option<Lender<'a, Memory>>,
    ) -> Self {
        let memories = Growing::new(memories.iter_mut().map(Memory::share).collect());
        Self { memories, tables, lender, positions: Mutex::default() }
    }
}

impl Supply for Borrowed<'_> {
    fn bound(&self) -> &[Words<'_>] {
        self.memories.first()
    }

    fn words(&self, memory: usize) -> Words<'_> {
        self.memories[memory]
    }

    fn descriptor(&self, window: HostWindow, index: u32) -> Option<&Descriptor> {
        self.tables[window.table].get(index.checked_add(window.first)?)
    }

    fn memory_of(&self, object: &Arc<dyn Any + Send + Sync>) -> Result<usize> {
        let lender = self.lender.as_ref().expect("descriptors come with a lender");
        let (address, mut positions) = (Arc::as_ptr(object).addr(), lock(&self.positions));
        if let Some(known) = lender.position_of(object).or(positions.get(&address).copied()) {
            return Ok(known);
        }
        let position = self.memories.push(lender.borrow(object)?.share());
        positions.insert(address, position);
        Ok(position)
    }
}
