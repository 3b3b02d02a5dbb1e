//! Lowers our IR to naga's.
//!
//! Before, the module has passed `require` and been through the prelude, so nothing here fails.
//! Afterwards no index, offset, divisor or shift count can be out of range whatever the data, even
//! if a loop ends early: each is guarded, proved by the range analysis, or left to a driver that
//! promises Direct3D's result. Every variable starts as zero unless nothing can read it unwritten.

mod address;
mod arithmetic;
mod atomics;
mod bindings;
mod buffers;
mod builder;
mod convert;
mod descriptors;
mod functions;
mod ladders;
mod loops;
mod statements;
mod tables;
mod textures;
mod variables;
mod waves;
mod written;

use std::collections::BTreeMap;

use groupshared_ir::{
    Builtin, Definition, Function, Handle, LoopHint, Module, Resource, Value, Variable,
};
use groupshared_passes::{Interval, Ranges, Usage};
use groupshared_prelude::{Expansion, Member};
use rustc_hash::{FxHashMap, FxHashSet};

use self::builder::{Draft, Val};
use super::budget::Budget;
use super::interface::{Content, MAX_GROUPS, Port, Variant};
use super::output::Shader;
use super::overwritten::overwritten;
use super::placement::Placements;
use super::products::{Products, shared_products};
use super::target::Target;
use super::unroll::{Unrolled, unrolled};
use crate::quirks::Quirk;

type Address = groupshared_ir::Address<Handle<Resource>>;
type Sample = groupshared_ir::Sample<Handle<Resource>>;
type Global = naga::Handle<naga::GlobalVariable>;

pub(super) fn lower(expansion: &Expansion, variant: &Variant, target: &Target) -> Shader {
    let (module, members) = (&*expansion.module, &*expansion.members);
    let usage = Usage::of(module);
    let ranges = Ranges::of(module, &usage, if variant.split { u32::MAX } else { MAX_GROUPS });
    let mut lowering = Lowering {
        module,
        members,
        variant,
        target,
        usage: &usage,
        stacks: written::stacks(module, &usage, &ranges),
        ranges,
        // A bounded loop may be left before it has written anything.
        overwritten: if target.bound_loops {
            FxHashSet::default()
        } else {
            overwritten(module, &usage)
        },
        placements: Placements::of(module, &usage, target),
        shared_products: match target.has(Quirk::FusesSharedProducts) {
            true => shared_products(module, &usage),
            false => Products::default(),
        },
        unrolled: unrolled(module, &usage),
        budget: target.bound_loops.then(|| Budget::of(module, &usage, target)),
        counted: (0..module.resources.len())
            .filter(|&it| it < variant.routes.len() && usage.resources[it].is_counted())
            .collect(),
        out: naga::Module::default(),
        ports: BTreeMap::new(),
        aliases: Vec::new(),
        loop_hints: Vec::new(),
        functions: vec![None; module.functions.len()],
        homes: vec![None; module.variables.len()],
        undeclared: vec![Vec::new(); module.functions.len()],
        meter: None,
        builtins: FxHashMap::default(),
        buffers: FxHashMap::default(),
        sole_lenses: vec![None; module.resources.len()],
        handles: FxHashMap::default(),
        current: module.entry,
        draft: Draft::default(),
        values: Vec::new(),
        records: FxHashMap::default(),
        held: None,
        precise: false,
    };
    lowering.declare_global_variables();
    let callees = usage.functions.iter().filter(|&&function| function != module.entry);
    callees.for_each(|&function| lowering.function(function));
    lowering.entry_point();

    let Lowering { out, ports, aliases, loop_hints, placements, .. } = lowering;
    let ports = ports.into_values().collect();
    Shader { module: out, ports, tables: placements.tables, aliases, loop_hints }
}

struct Lowering<'a> {
    module: &'a Module,
    members: &'a [Member],
    variant: &'a Variant,
    target: &'a Target,
    usage: &'a Usage,
    ranges: Ranges,
    /// Groupshared variables that need no clearing.
    overwritten: FxHashSet<Handle<Variable>>,
    placements: Placements,
    shared_products: Products,
    unrolled: Unrolled,
    /// Present if loops are bounded.
    budget: Option<Budget>,
    /// The resources whose counters are used, in order.
    counted: Vec<usize>,

    out: naga::Module,
    /// By binding.
    ports: BTreeMap<u32, Port>,
    aliases: Vec<Port>,
    loop_hints: Vec<LoopHint>,

    // What has been declared so far.
    functions: Vec<Option<naga::Handle<naga::Function>>>,
    homes: Vec<Option<variables::Home>>,
    /// Arrays that are written at indices which only the data bounds.
    stacks: FxHashSet<Handle<groupshared_ir::Variable>>,
    /// By function, the variables that it must clear on entry.
    undeclared: Vec<Vec<Handle<Variable>>>,
    meter: Option<[Global; 2]>,
    builtins: FxHashMap<Builtin, Global>,
    buffers: FxHashMap<(Content, bindings::Lens), Global>,
    sole_lenses: Vec<Option<bindings::Lens>>,
    /// Images and samplers.
    handles: FxHashMap<Content, Global>,

    // The function being lowered.
    current: Handle<Function>,
    draft: Draft,
    values: Vec<Option<Val>>,
    /// For each member, the record that the statement being lowered names.
    records: FxHashMap<Handle<Resource>, Val>,
    held: Option<buffers::HeldStores>,
    /// Whether the value being lowered is `precise`.
    precise: bool,
}

impl<'a> Lowering<'a> {
    fn definition(&self, value: Value) -> &'a Definition {
        &self.module.functions[self.current].values[value]
    }

    /// The binding that an operand is, which by now is never chosen at run time.
    fn binding(&self, resource: Value) -> Handle<Resource> {
        self.module.choices(&self.module.functions[self.current], resource)[0]
    }

    fn address(&self, address: groupshared_ir::Address) -> Address {
        address.on(self.binding(address.resource))
    }

    fn get(&self, value: Value) -> Val {
        self.values[value.index()].expect("a value is defined before it is used")
    }

    /// What is known of a scalar that is used as an index or offset.
    fn range(&self, value: Value) -> Interval {
        self.ranges.get(self.current, value)[0]
    }
}
