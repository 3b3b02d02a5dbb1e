//! Gives a register to each resource that was declared without one.

use groupshared_ir::{Arena, Diagnostic, Register, Resource, ResourceKind, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::{DeclaredResource, Lowerer};
use crate::shipping::rules;
use crate::{Dialect, Profile};

/// Parts the declared resources into those at the ascending positions `used`, and the others.
pub fn assign(lowerer: &mut Lowerer, used: &[usize]) -> (Arena<Resource>, Vec<Resource>) {
    let mut declared = lowerer.resources.clone();
    let mut holders = FxHashMap::default();
    let stated = || used.iter().copied().filter(|&position| declared[position].has_slot);
    object_to_overlapping_tables(
        lowerer,
        &stated().map(|it| &declared[it].resource).collect::<Vec<_>>(),
    );
    for position in stated().filter(|&position| declared[position].resource.table.is_none()) {
        let Resource { name, register, span, .. } = &declared[position].resource;
        if let Some(other) = holders.insert(*register, position) {
            let earlier = &declared[other].resource;
            // Shaders for Vulkan, which ignores registers, let arrays run over their neighbours.
            let is_in_array = |at: usize| {
                declared[at].array_start != at
                    || declared.get(at + 1).is_some_and(|next| next.array_start == at)
            };
            let is_overrun = is_in_array(position) || is_in_array(other);

            let message = format!(
                "`{}` and `{name}` are both used, and both in register {register}",
                earlier.name
            );
            let (span, other) = (*span, "the other is declared here");
            if is_overrun {
                let objection = rules::OVERLAPPING_REGISTERS.at(span, &message);
                lowerer.object_by(objection.with_label(earlier.span, other), span);
            } else {
                lowerer.report(Diagnostic::error(span, message).with_label(earlier.span, other));
            }
        }
    }

    object_to_crowded_spaces(lowerer, used.iter().map(|&position| &declared[position]));

    let used_arrays: FxHashSet<_> =
        used.iter().map(|&position| declared[position].array_start).collect();
    let mut arrays: Vec<_> = declared.chunk_by_mut(|a, b| a.array_start == b.array_start).collect();
    let is_before_5_1 = lowerer.profile.is_none_or(|profile| profile < Profile::Cs5_1);
    let tbuffers_lead = lowerer.dialect == Dialect::Fxc && is_before_5_1;
    // FXC keeps the register of an unused resource reserved, while DXC hands it out again. What is
    // unused and has no register gets one last, so that it takes none that a real compiler would give.
    arrays.sort_by_key(|array| {
        let DeclaredResource { resource, has_slot, array_start } = &array[0];
        let is_used = used_arrays.contains(array_start);
        let is_reserved = is_used || *has_slot && lowerer.dialect == Dialect::Fxc;
        let is_constants = matches!(resource.kind, ResourceKind::Constants { .. });
        let is_late = !has_slot && resource.table.is_some();
        (
            is_late,
            !is_reserved,
            !has_slot,
            resource.name != "$Globals",
            is_constants != tbuffers_lead,
        )
    });
    let (mut taken, mut cursors) = (FxHashSet::default(), FxHashMap::default());
    // By class and space, the register after all that are taken.
    let mut ends = FxHashMap::default();
    for array in arrays {
        let (first, length) = (array[0].resource.register, array.len() as u32);
        let (reach, end) =
            (reach(&array[0].resource), ends.entry((first.class, first.space)).or_insert(0));
        if !array[0].has_slot && array[0].resource.table.is_some() {
            array[0].resource.register.index = *end;
        } else if !array[0].has_slot {
            let start = cursors.entry((first.class, first.space, length)).or_insert(0);
            while let Some(index) = (*start..*start + length)
                .rfind(|&index| taken.contains(&Register { index, ..first }))
            {
                *start = index + 1;
            }
            (*start..)
                .zip(array.iter_mut())
                .for_each(|(index, element)| element.resource.register.index = index);
        }
        let last = array[array.len() - 1].resource.register.index;
        *end = last.saturating_add(reach).max(*end);
        taken.extend(array.iter().map(|element| element.resource.register));
    }

    let (mut resources, mut unused) = (Arena::default(), Vec::new());
    for (position, DeclaredResource { resource, .. }) in declared.into_iter().enumerate() {
        match used.binary_search(&position) {
            Ok(_) => drop(resources.push(resource)),
            Err(_) => unused.push(resource),
        }
    }
    (resources, unused)
}

/// How many registers a resource takes.
fn reach(resource: &Resource) -> u32 {
    resource.table.as_ref().map_or(1, Table::reach)
}

/// Direct3D's compilers let nothing else lie in the registers of a table. Here tables that do share
/// their descriptors.
fn object_to_overlapping_tables(lowerer: &mut Lowerer, resources: &[&Resource]) {
    let is_array = |it: &&&Resource| matches!(it.table, Some(Table::Array { .. }));
    for table in resources.iter().filter(is_array) {
        let Register { class, space, index } = table.register;
        let is_within = |other: &&&Resource| {
            let register = other.register;
            (register.class, register.space) == (class, space)
                && register.index.checked_sub(index).is_some_and(|it| it < reach(table))
                && (register.index > index || other.table.is_none() || other.span > table.span)
        };
        lowerer.code.work += resources.len() as u64 / 64;
        let Some(other) = resources.iter().find(is_within) else { continue };
        let rule = match is_unbounded(table) && is_unbounded(other) {
            true => &rules::OVERLAPPING_TABLES,
            false => &rules::OVERLAPPING_RANGES,
        };
        let (first, second, register) = (&table.name, &other.name, other.register);
        let message =
            format!("`{first}` and `{second}` are both used, and both in register {register}");
        let objection = rule.at(other.span, &message);
        lowerer
            .object_by(objection.with_label(table.span, "the other is declared here"), other.span);
    }
}

fn is_unbounded(resource: &Resource) -> bool {
    matches!(resource.table, Some(Table::Array { length: None, .. }))
}

/// For those compilers, an unbounded array leaves no register for another that states none.
fn object_to_crowded_spaces<'a>(
    lowerer: &mut Lowerer,
    used: impl Iterator<Item = &'a DeclaredResource>,
) {
    let mut firsts = FxHashMap::default();
    for declared in used.filter(|it| is_unbounded(&it.resource)) {
        let Resource { name, register, span, .. } = &declared.resource;
        let first = *firsts.entry((register.class, register.space)).or_insert(declared);
        if !(std::ptr::eq(first, declared) || first.has_slot && declared.has_slot) {
            let message = format!(
                "`{}` and `{name}` are both unbounded, so each needs a register space",
                first.resource.name
            );
            lowerer.object_by(rules::SECOND_TABLE.at(*span, &message), *span);
        }
    }
}
