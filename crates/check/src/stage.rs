//! A dispatch with its resources: all that its runs, and their cores, have in common.

use std::sync::Mutex;

use groupshared_backend::{Descriptor, HostBinding, Interrupt, Result};
use groupshared_ir::{Handle, Resource};
use rustc_hash::FxHashMap;

use crate::aliases::aliases;
use crate::growing::Growing;
use crate::memory::Memories;
use crate::supply::Supply;
use crate::view::View;
use crate::{Program, lock};

/// The handles of the descriptors among the views, by table and index.
type Picked = FxHashMap<(Handle<Resource>, u32), Handle<Resource>>;

pub struct Stage<'a> {
    pub program: &'a Program,
    pub groups: [u32; 3],
    pub views: Growing<View>,
    picked: Mutex<Picked>,
    supply: &'a dyn Supply,
    pub memories: Memories<'a>,
    pub interrupt: &'a Interrupt,
}

impl<'a> Stage<'a> {
    /// Undoing leads back to the memories as they are now.
    pub fn new(
        program: &'a Program,
        groups: [u32; 3],
        bindings: &[HostBinding],
        supply: &'a dyn Supply,
        interrupt: &'a Interrupt,
    ) -> Self {
        let bound = program.module.resources.handles().zip(bindings);
        let views = Growing::new(
            bound.map(|(it, &binding)| View::new(program, it, None, binding)).collect(),
        );
        let (picked, memories) = (Mutex::default(), Memories::new(supply));
        Self { program, groups, views, picked, supply, memories, interrupt }
    }

    #[inline]
    pub fn view(&self, resource: Handle<Resource>) -> &View {
        &self.views[resource.index()]
    }

    pub fn declared(&self, resource: Handle<Resource>) -> &'a Resource {
        &self.program.module.resources[self.view(resource).declared]
    }

    pub fn has_tables(&self) -> bool {
        self.views.first().iter().any(|view| matches!(view.binding, HostBinding::Table(_)))
    }

    pub fn descriptor(&self, table: Handle<Resource>, index: u32) -> Option<&'a Descriptor> {
        let HostBinding::Table(window) = self.view(table).binding else { return None };
        (index < self.declared(table).table.as_ref()?.reach()).then_some(())?;
        self.supply.descriptor(window, index)
    }

    /// The handle of a descriptor, if there is one that suits the table's declaration.
    pub fn pick(&self, table: Handle<Resource>, index: u32) -> Result<Option<Handle<Resource>>> {
        let mut picked = lock(&self.picked);
        if let Some(&known) = picked.get(&(table, index)) {
            return Ok(Some(known));
        }
        let Some(descriptor) = self.descriptor(table, index) else { return Ok(None) };
        let Some(mut binding) = descriptor.seen_as(self.declared(table)) else { return Ok(None) };
        let memories = match &mut binding {
            HostBinding::Buffer(view) => [Some(&mut view.memory), view.counter.as_mut()],
            HostBinding::Texture(view) => [Some(&mut view.memory), None],
            _ => [None, None],
        };
        for memory in memories.into_iter().flatten() {
            *memory = self.supply.memory_of(&descriptor.objects[*memory])?;
            self.memories.admit(*memory)?;
        }
        let view = View::new(self.program, table, Some((index, descriptor.roles)), binding);
        Ok(Some(*picked.entry((table, index)).or_insert(Handle::new(self.views.push(view)))))
    }

    pub fn group_count(&self) -> u64 {
        self.groups.iter().fold(1, |count, &along| count.saturating_mul(along.into()))
    }

    /// Groups are numbered along x, then y, then z.
    pub fn group(&self, number: u64) -> [u32; 3] {
        let [columns, rows, _] = self.groups.map(u64::from);
        [number % columns, number / columns % rows, number / columns / rows].map(|at| at as u32)
    }

    /// Whether what one group does can show in another's values.
    pub fn may_carry_between_groups(&self) -> bool {
        let footprints = || self.program.footprints.iter().filter(|it| !it.is_hidden);
        // Which descriptors are aliases only shows once they are picked.
        let has_tables = self.has_tables();
        footprints().any(|it| it.counts || it.atomics || it.stores && (it.loads || has_tables))
            || !aliases(self).is_empty()
    }
}
