//! What is worked out about a module before it runs. The IR itself is left as it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use groupshared_backend::{Error, KernelOptions, Result};
use groupshared_ir::{
    Address, AtomicTarget, Block, Definition, Expression, Function, Module, ResourceKind,
    StatementKind, Type, Value, validate, walk,
};

pub struct Program {
    pub(crate) module: Arc<Module>,
    pub(crate) wave_size: usize,
    /// One for each function.
    pub(crate) slots: Vec<Slots>,
    /// The most slots that the calls in progress take together.
    pub(crate) slot_count: usize,
    /// One for each resource.
    pub(crate) usage: Vec<Usage>,
}

impl Program {
    pub(crate) fn new(module: Arc<Module>, options: &KernelOptions) -> Result<Self> {
        validate(&module).map_err(|error| Error::Internal(error.to_string()))?;
        let slots: Vec<_> = module.functions.as_slice().iter().map(Slots::of).collect();
        Ok(Self {
            wave_size: options.wave_size_for(&module)? as usize,
            slot_count: slot_count(&module, &slots),
            slots,
            usage: usage(&module),
            module,
        })
    }
}

/// What a kernel may do to a resource.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub loads: bool,
    pub stores: bool,
    pub atomics: bool,
    /// The most bytes of a raw or structured buffer that are always accessed together.
    pub grain: u32,
}

fn usage(module: &Module) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); module.resources.len()];
    let note_address = |usage: &mut Usage, address: &Address, ty: Type| {
        let steps = match &module.resources[address.resource].kind {
            ResourceKind::Structured { element, .. } => {
                [element.size, address.constant, address.offset.map_or(0, |_| address.alignment)]
            }
            _ => [ty.scalar.size().min(4), 0, 0],
        };
        usage.grain = steps.into_iter().fold(gcd(usage.grain, ty.size()), gcd);
    };
    for Function { values, body, .. } in module.functions.as_slice() {
        walk(body, &mut |statement| match statement.kind {
            StatementKind::Let(value) => {
                let Definition { ty, ref expression, .. } = values[value];
                expression.for_each_resource(|resource| {
                    let usage = &mut usage[resource.index()];
                    usage.loads |= matches!(
                        expression,
                        Expression::BufferLoad(_) | Expression::TexelLoad { .. }
                    );
                    usage.atomics |= matches!(expression, Expression::Atomic { .. });
                    if let Expression::BufferLoad(address)
                    | Expression::Atomic { target: AtomicTarget::Buffer(address), .. } =
                        expression
                    {
                        note_address(usage, address, ty);
                    }
                });
            }
            StatementKind::BufferStore { ref address, value } => {
                let usage = &mut usage[address.resource.index()];
                usage.stores = true;
                note_address(usage, address, values[value].ty);
            }
            StatementKind::TexelStore { resource, .. } => usage[resource.index()].stores = true,
            _ => {}
        });
    }
    usage
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Where a function keeps its values. Those that are never needed at once share a slot, or a long
/// shader would take gigabytes for one group.
pub(crate) struct Slots {
    pub of_value: Vec<usize>,
    pub is_used: Vec<bool>,
    pub count: usize,
}

impl Slots {
    fn of(function: &Function) -> Self {
        let lives = vec![Life::default(); function.values.len()];
        let mut walk = Lives { function, lives, defined: vec![], loops: vec![], position: 0 };
        function.parameters.iter().for_each(|&parameter| walk.define(parameter));
        walk.block(&function.body);

        let mut of_value = vec![0; function.values.len()];
        let mut by_end = BinaryHeap::new();
        for value in walk.defined {
            let Life { start, end, .. } = walk.lives[value.index()];
            let slot = match by_end.peek() {
                Some(&Reverse((taken_until, slot))) if taken_until < start => {
                    by_end.pop();
                    slot
                }
                _ => by_end.len(),
            };
            by_end.push(Reverse((end, slot)));
            of_value[value.index()] = slot;
        }
        let is_used = walk.lives.iter().map(|life| life.end > life.start).collect();
        Self { of_value, is_used, count: by_end.len() }
    }
}

fn slot_count(module: &Module, slots: &[Slots]) -> usize {
    let mut calls = Vec::new();
    for (caller, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| {
            if let StatementKind::Call { function, .. } = statement.kind {
                calls.push((caller.index(), function.index()));
            }
        });
    }
    // The front end puts callees first, so the first round settles it.
    let mut needed: Vec<_> = slots.iter().map(|slots| slots.count).collect();
    loop {
        let before = needed.clone();
        for &(caller, callee) in &calls {
            needed[caller] = needed[caller].max(slots[caller].count + needed[callee]);
        }
        if needed == before {
            return needed[module.entry.index()];
        }
    }
}

/// The positions, in source order, between which a value is needed.
#[derive(Clone, Copy, Default)]
struct Life {
    start: usize,
    end: usize,
    loop_depth: usize,
}

struct Lives<'a> {
    function: &'a Function,
    lives: Vec<Life>,
    defined: Vec<Value>,
    /// For each open loop, the values from just outside it that must last until it ends.
    loops: Vec<Vec<Value>>,
    position: usize,
}

impl Lives<'_> {
    fn block(&mut self, block: &Block) {
        for statement in block {
            self.position += 1;
            statement.kind.for_each_operand(|operand| self.read(operand));
            match &statement.kind {
                &StatementKind::Let(value) => {
                    let function = self.function;
                    function.values[value]
                        .expression
                        .for_each_operand(|operand| self.read(operand));
                    self.define(value);
                }
                StatementKind::Call { results, .. } => {
                    results.iter().for_each(|&result| self.define(result));
                }
                StatementKind::Loop { body, continuing, hint: _ } => {
                    self.loops.push(Vec::new());
                    self.block(body);
                    self.block(continuing);
                    self.loops.pop().into_iter().flatten().for_each(|value| self.read(value));
                }
                other => other.blocks().for_each(|nested| self.block(nested)),
            }
        }
    }

    fn define(&mut self, value: Value) {
        let (start, loop_depth) = (self.position, self.loops.len());
        self.lives[value.index()] = Life { start, end: start, loop_depth };
        self.defined.push(value);
    }

    fn read(&mut self, value: Value) {
        let life = &mut self.lives[value.index()];
        match self.loops.get_mut(life.loop_depth) {
            Some(kept) => kept.push(value),
            None => life.end = self.position,
        }
    }
}
