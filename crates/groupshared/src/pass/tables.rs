//! Binding unbounded arrays and heaps: to a [`Table`], or element by element.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use groupshared_backend::Binding;

use super::Pass;
use super::binding::{Bindable, Bound, Slot, Variable};
use crate::reflect::{self, Resource};
use crate::{Result, Table};

/// Where each table of a program lies. Those of one heap, and arrays whose registers overlap, are in
/// one range and see the same descriptors.
pub(super) struct Ranges {
    /// By position among the resources: the range, and how far into it the table starts.
    places: BTreeMap<usize, (usize, u32)>,
    pub count: usize,
}

impl Ranges {
    pub fn of(resources: &[Resource]) -> Self {
        let tables =
            resources.iter().enumerate().filter_map(|(at, it)| Some((it.table.as_ref()?, it, at)));
        let mut tables: Vec<_> = tables.collect();
        let bank = |table: &reflect::Table, it: &Resource| match table {
            reflect::Table::Heap => (true, if it.register.class == 's' { 's' } else { 't' }, 0),
            reflect::Table::Array { .. } => (false, it.register.class, it.register.space),
        };
        tables.sort_by_key(|&(table, it, _)| (bank(table, it), it.register.index));
        let mut ranges = Self { places: BTreeMap::new(), count: 0 };
        let (mut current, mut registers) = (None, 0..0);
        for (table, resource, position) in tables {
            let start = resource.register.index;
            if current.replace(bank(table, resource)) != current || !registers.contains(&start) {
                (ranges.count, registers) = (ranges.count + 1, start..start);
            }
            registers.end = registers.end.max(start.saturating_add(table.reach()));
            ranges.places.insert(position, (ranges.count - 1, start - registers.start));
        }
        ranges
    }

    /// The tables that start within one, itself included, and how far into it each does.
    fn within(&self, position: usize) -> impl Iterator<Item = (usize, u32)> {
        let (range, start) = self.places[&position];
        let others = self.places.iter().filter(move |(_, place)| place.0 == range);
        others.filter_map(move |(&other, place)| Some((other, place.1.checked_sub(start)?)))
    }
}

/// What a pass was given one by one for a range.
#[derive(Clone, Default)]
pub(super) struct Elements {
    /// Each with whether it is read-only.
    entries: BTreeMap<u32, (Slot, bool)>,
    /// Never changed once it is made, so clones of the pass can share it.
    table: OnceLock<Table>,
}

impl<'a> Pass<'a> {
    /// Binds to all of the table at a position.
    pub(super) fn bind_table(&mut self, position: usize, bound: &dyn Bindable<'a>) -> Result<()> {
        let (kernel, resources) = (&self.kernel, self.kernel.resources());
        let variable = Variable { resource: &resources[position], kernel };
        let table = bound.to_table(variable)?;
        for (other, offset) in kernel.0.ranges.within(position) {
            let is_own = resources[other].name == resources[position].name;
            let Some(Slot(slot)) = self.slots.get_mut(other) else { continue };
            if is_own || !matches!(slot, Bound::Table { is_own: true, .. }) {
                let view =
                    |table: &Table| Bound::Table { table: table.starting_at(offset), is_own };
                *slot = table.map_or(Bound::Null, view);
            }
        }
        Ok(())
    }

    /// `name` stands for an element of the table at a position.
    pub(super) fn bind_element(
        &mut self,
        name: &str,
        position: usize,
        index: u32,
        bound: &dyn Bindable<'a>,
    ) -> Result<()> {
        let (kernel, declared) = (&self.kernel, &self.kernel.resources()[position]);
        let (table, resource) = (
            declared.table.as_ref(),
            &Resource { name: name.into(), table: None, ..declared.clone() },
        );
        let (variable, is_heap) =
            (Variable { resource, kernel }, table == Some(&reflect::Table::Heap));
        let (range, start) = kernel.0.ranges.places[&position];
        let reach =
            table.map_or(0, reflect::Table::reach).min(Table::MOST_ENTRIES.saturating_sub(start));
        if index >= reach {
            return Err(
                variable.refuse(format!("`{}` has room for {reach} elements", declared.name))
            );
        }
        if let Some(Slot(Bound::Table { .. })) = self.slots.get(position) {
            return Err(variable
                .refuse(format!("`{}` has a table, so set the element there", declared.name)));
        }
        let entry =
            bound.to_entry(kernel.device()).map_err(|error| variable.refuse(error.to_string()))?;
        let entry = match entry.0 {
            Bound::Null => entry,
            _ if !is_heap => bound.to_slot(variable)?,
            _ if matches!(entry.0, Bound::Sampler(_)) == (declared.register.class == 's') => entry,
            _ => return Err(variable.refuse(
                "samplers go in `SamplerDescriptorHeap`, and all else in `ResourceDescriptorHeap`",
            )),
        };
        let elements = &mut self.elements[range];
        elements.entries.insert(start + index, (entry, !is_heap && !declared.is_writable()));
        elements.table.take();
        for (other, _) in kernel.0.ranges.places.iter().filter(|(_, place)| place.0 == range) {
            if let Some(Slot(slot @ Bound::Null)) = self.slots.get_mut(*other) {
                *slot = Bound::Nothing;
            }
        }
        Ok(())
    }

    pub(super) fn make_own_tables(&self) -> Result<()> {
        for Elements { entries, table } in &self.elements {
            if table.get().is_none() && !entries.is_empty() {
                let made = self.kernel.device().table();
                entries.iter().try_for_each(|(&index, (entry, is_read_only))| {
                    made.write(index, entry, *is_read_only)
                })?;
                table.get_or_init(|| made);
            }
        }
        Ok(())
    }

    /// That of a variable with nothing bound to all of it.
    pub(super) fn own_table(&self, position: usize) -> Binding<'_> {
        let place = self.kernel.0.ranges.places.get(&position);
        let binding =
            |&(range, start): &(usize, u32)| Some(self.elements[range].table.get()?.binding(start));
        place.and_then(binding).unwrap_or(Binding::Null)
    }
}
