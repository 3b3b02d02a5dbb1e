//! Gathers the memory that a dispatch binds, and runs it.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::allocation::{Allocation, lock};
use super::table::Loans;
use super::{
    Dispatch, Executor, HostBinding, HostBuffer, HostTable, HostTexture, HostWindow, Lender,
};
use crate::{Binding, BufferView, Interrupt, Result, Table, TableView};

const CONSTANTS_ALIGNMENT: usize = 64;

/// Storage that is kept from one dispatch to the next, so that none allocates.
pub(super) struct Dispatcher<M> {
    bindings: Vec<HostBinding>,
    memories: Vec<M>,
    /// Where each of `memories` goes back to.
    owners: Vec<Arc<Allocation<M>>>,
    /// The index of each owner, by its address.
    indices: FxHashMap<usize, usize>,
    /// Holds the constants that are given as bytes.
    constants: Option<(Arc<Allocation<M>>, usize)>,
}

impl<M> Default for Dispatcher<M> {
    fn default() -> Self {
        Self {
            bindings: Vec::new(),
            memories: Vec::new(),
            owners: Vec::new(),
            indices: FxHashMap::default(),
            constants: None,
        }
    }
}

impl<M: std::ops::DerefMut<Target = [u8]> + Send + 'static> Dispatcher<M> {
    pub fn run<E: Executor<Memory = M>, T>(
        &mut self,
        executor: &E,
        bindings: &[Binding<'_>],
        groups: [u32; 3],
        timeout: Option<Duration>,
        interrupt: &Interrupt,
        work: impl FnOnce(Dispatch<'_, E>) -> Result<T>,
    ) -> Result<T> {
        let gathered = PutBack(self);
        let mut tables = Vec::new();
        gathered.0.resolve(executor, bindings, &mut tables)?;
        let locked = tables.into_iter().map(|table| HostTable::<E>::of(table).map(lock));
        let locked: Vec<_> = locked.collect::<Result<_>>()?;
        let tables = &locked.iter().map(|table| &**table).collect::<Vec<_>>();
        let (Self { bindings, memories, indices, .. }, mut loans) =
            (&mut *gathered.0, Loans::default());
        let lender = Lender::new(indices, &mut loans);
        work(Dispatch { groups, timeout, interrupt, bindings, memories, tables, lender })
    }

    fn resolve<'b>(
        &mut self,
        executor: &impl Executor<Memory = M>,
        bindings: &[Binding<'b>],
        tables: &mut Vec<&'b Table>,
    ) -> Result<()> {
        let mut constants_end = 0;
        for binding in bindings {
            let resolved = match *binding {
                Binding::Null => HostBinding::Null,
                Binding::Sampler(sampler) => HostBinding::Sampler(*sampler),
                Binding::Table(TableView { table, first }) => {
                    let known = tables.iter().position(|other| Arc::ptr_eq(other, table));
                    let table = known.unwrap_or_else(|| {
                        tables.push(table);
                        tables.len() - 1
                    });
                    HostBinding::Table(HostWindow { table, first })
                }
                Binding::Constants(bytes) => {
                    let memory = self.gather_constants(executor, bindings)?;
                    let (offset, size) = (constants_end, bytes.len());
                    self.memories[memory][offset..offset + size].copy_from_slice(bytes);
                    constants_end += size.next_multiple_of(CONSTANTS_ALIGNMENT);
                    let (format, counter) = (None, None);
                    HostBinding::Buffer(HostBuffer { memory, offset, size, format, counter })
                }
                Binding::Buffer(BufferView { buffer, offset, size, format, counter }) => {
                    HostBinding::Buffer(HostBuffer {
                        memory: self.gather_resource(buffer)?,
                        offset: offset as usize,
                        size: size as usize,
                        format,
                        counter: counter.map(|buffer| self.gather_resource(buffer)).transpose()?,
                    })
                }
                Binding::Texture(view) => {
                    let memory = self.gather_resource(view.texture)?;
                    HostBinding::Texture(HostTexture::new(
                        view,
                        memory,
                        self.owners[memory].layout()?,
                    ))
                }
            };
            self.bindings.push(resolved);
        }
        Ok(())
    }

    /// Gathers one memory with room for all the constants among `bindings`.
    fn gather_constants(
        &mut self,
        executor: &impl Executor<Memory = M>,
        bindings: &[Binding<'_>],
    ) -> Result<usize> {
        let room = |binding: &Binding<'_>| match binding {
            Binding::Constants(bytes) => bytes.len().next_multiple_of(CONSTANTS_ALIGNMENT),
            _ => 0,
        };
        let needed = bindings.iter().map(room).sum();
        let allocation = match &self.constants {
            Some((allocation, size)) if *size >= needed => Arc::clone(allocation),
            _ => {
                let allocation = Allocation::new(executor.allocate(needed)?, None);
                self.constants = Some((Arc::clone(&allocation), needed));
                allocation
            }
        };
        self.gather(allocation)
    }

    fn gather_resource(&mut self, resource: &Arc<dyn Any + Send + Sync>) -> Result<usize> {
        self.gather(Allocation::of(resource)?)
    }

    fn gather(&mut self, allocation: Arc<Allocation<M>>) -> Result<usize> {
        let address = Arc::as_ptr(&allocation).addr();
        if let Some(&index) = self.indices.get(&address) {
            return Ok(index);
        }
        self.memories.push(allocation.take()?);
        self.indices.insert(address, self.owners.len());
        self.owners.push(allocation);
        Ok(self.owners.len() - 1)
    }
}

/// Returns the gathered memory however the dispatch ends.
struct PutBack<'a, M>(&'a mut Dispatcher<M>);

impl<M> Drop for PutBack<'_, M> {
    fn drop(&mut self) {
        let Dispatcher { bindings, memories, owners, indices, .. } = self.0;
        indices.clear();
        bindings.clear();
        owners.drain(..).zip(memories.drain(..)).for_each(|(owner, memory)| owner.put_back(memory));
    }
}
