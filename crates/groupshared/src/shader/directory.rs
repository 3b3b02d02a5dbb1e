//! Finds a program's resources by name or by register.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::reflect::{Register, Resource, Table};

/// Positions among the resources, in ascending order, so the used ones come first.
type Positions = SmallVec<[usize; 1]>;

#[derive(Default)]
pub(crate) struct Directory {
    names: FxHashMap<Box<str>, Positions>,
    registers: FxHashMap<Register, Positions>,
    /// Those that are arrays with a table.
    arrays: Positions,
}

impl Directory {
    pub fn new(resources: &[Resource]) -> Self {
        let mut directory = Self::default();
        for (position, resource) in resources.iter().enumerate() {
            directory.names.entry(resource.name.as_str().into()).or_default().push(position);
            directory.registers.entry(resource.register).or_default().push(position);
            directory
                .arrays
                .extend(matches!(resource.table, Some(Table::Array { .. })).then_some(position));
        }
        directory
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], |found| found)
    }

    /// The table and the index that `maps[7][1]`, or a register in its range, stands for. A subscript
    /// out of range gives an index that no table has.
    pub fn element(&self, resources: &[Resource], name: &str) -> Option<(usize, u32)> {
        let mut cuts = name.match_indices('[').map(|(at, _)| name.split_at(at));
        let by_name = cuts.find_map(|(head, subscripts)| {
            let position = *self.named(head).first()?;
            Some((position, resources[position].table.as_ref()?.index_of(subscripts)?))
        });
        let is_plain = |&position: &usize| resources[position].table.is_none();
        if by_name.is_some() || self.arrays.is_empty() || self.at(name).iter().any(is_plain) {
            return by_name;
        }
        let Register { class, space, index } = Register::parse(name)?;
        let within = self.arrays.iter().filter_map(|&position| {
            let Resource { register, table, .. } = &resources[position];
            let index = index.checked_sub(register.index)?;
            let is_within = (register.class, register.space) == (class, space)
                && index < table.as_ref()?.reach();
            is_within.then_some((position, index))
        });
        within.min_by_key(|&(_, index)| index)
    }

    pub fn at(&self, register: &str) -> &[usize] {
        let found = Register::parse(register).and_then(|register| self.registers.get(&register));
        found.map_or(&[], |found| found)
    }
}
