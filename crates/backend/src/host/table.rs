//! A table in host memory. A dispatch touches only the descriptors that its kernel picks.

use std::any::Any;
use std::ops::DerefMut;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::allocation::{Allocation, Listing, foreign, lock};
use super::{Executor, Loan};
use crate::{Binding, Descriptor, Result, Table, Tally};

type Entry<M> = (Descriptor, Vec<Listing<M>>);

pub struct HostTable<E: Executor> {
    /// What the executor keeps of the descriptors.
    pub own: E::Table,
    entries: FxHashMap<u32, Entry<E::Memory>>,
    /// Of the descriptors' memories.
    addresses: Tally<usize>,
}

impl<E: Executor> HostTable<E> {
    pub(super) fn create() -> Table {
        let (own, entries, addresses) = Default::default();
        Arc::new(Mutex::new(Self { own, entries, addresses }))
    }

    pub(super) fn of(table: &Table) -> Result<&Mutex<Self>> {
        table.downcast_ref().ok_or_else(|| foreign("table"))
    }

    pub fn get(&self, index: u32) -> Option<&Descriptor> {
        self.entries.get(&index).map(|entry| &entry.0)
    }

    /// Whether some descriptor refers to a memory.
    pub fn holds(&self, memory: &E::Memory) -> bool {
        self.addresses.has(&memory.as_ptr().addr())
    }

    pub(super) fn write(&mut self, index: u32, binding: Binding, is_read_only: bool) -> Result<()> {
        let layout_of = |texture: &_| Allocation::<E::Memory>::of(texture)?.layout();
        let descriptor = Descriptor::new(binding, is_read_only, layout_of)?;
        let objects = || descriptor.iter().flat_map(|it| &it.objects);
        let listings: Vec<_> = objects().map(Listing::of).collect::<Result<_>>()?;
        let memories: Vec<_> = objects().map(Loan::of).collect::<Result<_>>()?;
        let memories: Vec<_> = memories.iter().map(Loan::memory).collect();

        let old = self.entries.remove(&index);
        let (before, after) = (old.as_ref().map(|entry| &entry.0), descriptor.as_ref());
        E::write_table(&mut self.own, index, [before, after], &memories);
        old.iter().flat_map(|entry| &entry.1).for_each(|it| self.addresses.remove(&it.address()));
        listings.iter().for_each(|it| self.addresses.add(it.address()));
        self.entries.extend(descriptor.map(|descriptor| (index, (descriptor, listings))));
        Ok(())
    }
}

/// A list of loans that grows while those before are in use.
pub(super) struct Loans<M>(Option<Box<(Loan<M>, Self)>>);

impl<M> Default for Loans<M> {
    fn default() -> Self {
        Self(None)
    }
}

impl<M> Drop for Loans<M> {
    /// Without recursing.
    fn drop(&mut self) {
        while let Some(mut first) = self.0.take() {
            self.0 = first.1.0.take();
        }
    }
}

/// Borrows the memories of descriptors for the rest of a dispatch, as it comes to need them.
pub struct Lender<'a, M> {
    /// The positions of the dispatch's own memories, by the addresses of their objects.
    gathered: &'a FxHashMap<usize, usize>,
    end: Mutex<Option<&'a mut Loans<M>>>,
}

impl<'a, M: DerefMut<Target = [u8]> + Send + 'static> Lender<'a, M> {
    pub(super) fn new(gathered: &'a FxHashMap<usize, usize>, loans: &'a mut Loans<M>) -> Self {
        Self { gathered, end: Mutex::new(Some(loans)) }
    }

    /// The position of an object among the dispatch's own memories, if it is bound outside tables.
    pub fn position_of(&self, object: &Arc<dyn Any + Send + Sync>) -> Option<usize> {
        self.gathered.get(&Arc::as_ptr(object).addr()).copied()
    }

    /// Fails if the dispatch has that memory already.
    pub fn borrow(&self, object: &Arc<dyn Any + Send + Sync>) -> Result<&'a mut M> {
        let (loan, mut end) = (Loan::of(object)?, lock(&self.end));
        let link = end.take().expect("the list has an end");
        let (loan, next) = &mut **link.0.insert(Box::new((loan, Loans(None))));
        *end = Some(next);
        Ok(loan.memory_mut())
    }
}
