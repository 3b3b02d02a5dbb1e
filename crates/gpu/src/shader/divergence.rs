//! Finds a fence that the threads of a group may not reach together.
//!
//! Whatever may differ between threads taints what it feeds, without regard to order, until
//! nothing changes. Memory read at one address counts as the same for all.

use groupshared_ir::*;
use rustc_hash::FxHashSet;

use super::usage::Usage;

pub(super) fn divergent_fence(module: &Module, usage: &Usage) -> Option<Span> {
    if !usage.fences {
        return None;
    }
    let mut taint =
        Taint { module, current: module.entry, varying: FxHashSet::default(), fence: None };
    loop {
        let before = taint.varying.len();
        for &function in usage.functions.iter().rev() {
            taint.current = function;
            let divergent = taint.has(Item::Calls(function));
            taint.block(&module.functions[function].body, divergent, Exits::default());
        }
        if taint.fence.is_some() || taint.varying.len() == before {
            return taint.fence;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Value(Handle<Function>, Value),
    Variable(Handle<Variable>),
    /// Whether a function is called.
    Calls(Handle<Function>),
    Results(Handle<Function>),
    /// Whether a loop or a switch has been left.
    Exit(*const Statement),
}

/// What a `Break` and a `Continue` leave.
#[derive(Clone, Copy, Default)]
struct Exits {
    broken: Option<Item>,
    continued: Option<Item>,
}

struct Taint<'a> {
    module: &'a Module,
    current: Handle<Function>,
    varying: FxHashSet<Item>,
    fence: Option<Span>,
}

impl Taint<'_> {
    fn has(&self, item: Item) -> bool {
        self.varying.contains(&item)
    }

    fn mark(&mut self, item: Item, varies: bool) {
        if varies {
            self.varying.insert(item);
        }
    }

    fn any<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> bool {
        values.into_iter().any(|&value| self.has(Item::Value(self.current, value)))
    }

    /// Says whether only some threads returned.
    fn block(&mut self, block: &Block, divergent: bool, exits: Exits) -> bool {
        let mut returned = false;
        for statement in block {
            returned |= self.statement(statement, divergent || returned, exits);
        }
        returned
    }

    fn statement(&mut self, statement: &Statement, divergent: bool, exits: Exits) -> bool {
        let exit = Item::Exit(statement);
        match &statement.kind {
            &StatementKind::Let(value) => {
                self.mark(Item::Value(self.current, value), self.varies(value));
            }
            StatementKind::Store { place, value } => {
                let operands = place.indices.iter().chain(&place.component).chain([value]);
                let is_shared = self.module.variables[place.variable].space == Space::GroupShared;
                let varies = !is_shared && (divergent || self.any(operands));
                self.mark(Item::Variable(place.variable), varies);
            }
            &StatementKind::Copy { from, to } => {
                self.mark(Item::Variable(to), divergent || self.has(Item::Variable(from)));
            }
            &StatementKind::Call { function, ref arguments, ref results } => {
                self.mark(Item::Calls(function), divergent);
                let parameters = &self.module.functions[function].parameters;
                for (&parameter, argument) in parameters.iter().zip(arguments) {
                    self.mark(Item::Value(function, parameter), self.any([argument]));
                }
                for &result in results {
                    self.mark(Item::Value(self.current, result), self.has(Item::Results(function)));
                }
            }
            StatementKind::Barrier(Barrier { sync: false, .. }) if divergent => {
                self.fence.get_or_insert(statement.span);
            }
            StatementKind::If { condition, accept, reject } => {
                let divergent = divergent || self.any([condition]);
                return self.block(accept, divergent, exits) | self.block(reject, divergent, exits);
            }
            StatementKind::Switch { selector, cases } => {
                let divergent = divergent || self.any([selector]) || self.has(exit);
                let exits = Exits { broken: Some(exit), ..exits };
                return cases
                    .iter()
                    .filter(|case| self.block(&case.body, divergent, exits))
                    .count()
                    > 0;
            }
            StatementKind::Loop { body, continuing, .. } => {
                let divergent = divergent || self.has(exit);
                let exits = Exits { broken: Some(exit), continued: Some(exit) };
                let returned = self.block(body, divergent, exits);
                self.block(continuing, divergent, exits);
                self.mark(exit, returned);
                return returned;
            }
            StatementKind::Break => {
                exits.broken.into_iter().for_each(|it| self.mark(it, divergent))
            }
            StatementKind::Continue => {
                exits.continued.into_iter().for_each(|it| self.mark(it, divergent));
            }
            StatementKind::Return(values) => {
                self.mark(Item::Results(self.current), divergent || self.any(values));
                // Threads that have left the entry point are not waited for.
                return divergent && self.current != self.module.entry;
            }
            _ => {}
        }
        false
    }

    fn varies(&self, value: Value) -> bool {
        match &self.module.functions[self.current].values[value].expression {
            Expression::Constant(_) | Expression::BufferLength(_) => false,
            Expression::Builtin(builtin) => !matches!(builtin, Builtin::GroupId),
            Expression::Compose(parts) => self.any(parts),
            Expression::Swizzle { value, .. }
            | Expression::Unary(_, value)
            | Expression::Convert(value)
            | Expression::Bitcast(value) => self.any([value]),
            Expression::Binary(_, a, b) | Expression::Dot(a, b) => self.any([a, b]),
            Expression::MultiplyAdd(a, b, c)
            | Expression::Select { condition: a, accept: b, reject: c } => self.any([a, b, c]),
            Expression::Load(Place { variable, indices, component }) => {
                self.has(Item::Variable(*variable)) || self.any(indices.iter().chain(component))
            }
            Expression::BufferLoad(address) => {
                self.any(address.element.iter().chain(&address.offset))
            }
            Expression::TexelLoad { coordinate, level, .. } => {
                self.any(level.iter().chain([coordinate]))
            }
            Expression::TextureSize { mip, .. } => self.any(mip),
            _ => true,
        }
    }
}
