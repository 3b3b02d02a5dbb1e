//! Lets a call that only reads take the results of an earlier one with the same arguments.
//!
//! Numbering values does that for straight arithmetic, but not for loads and branches. This is how
//! `GatherRed`, `GatherGreen` and `GatherBlue` of one place come to fetch its texels once.

use groupshared_ir::{
    self as ir, Expression, Function, Handle, Module, Space, StatementKind, Variable,
};

use super::Numbers;

/// How many calls back to look.
const DISTANCE: usize = 256;

/// The calls that every thread has made which gets to this point.
#[derive(Default)]
pub(super) struct EarlierCalls(Vec<Call>);

pub(super) struct Call {
    pub function: Handle<Function>,
    pub arguments: Vec<Numbers>,
    pub results: Vec<Numbers>,
}

impl EarlierCalls {
    pub fn results(&self, function: Handle<Function>, arguments: &[Numbers]) -> Option<&[Numbers]> {
        let mut recent = self.0.iter().rev().take(DISTANCE);
        let same = recent.find(|call| call.function == function && call.arguments == arguments)?;
        Some(&same.results)
    }

    pub fn add(&mut self, call: Call) {
        self.0.push(call);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn keep_first(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

/// Whether a function has no effect, and results that follow from its arguments alone.
pub(super) fn is_repeatable(
    module: &Module,
    function: &Function,
    is_callee_repeatable: impl Fn(Handle<Function>) -> bool,
) -> bool {
    let mut statements: Vec<_> = function.body.iter().collect();
    let (mut declared, mut used) = (Vec::<Handle<Variable>>::new(), Vec::new());
    let is_fixed = |resource: ir::Value| match function.values[resource].expression {
        Expression::Binding(resource) => !module.resources[resource].is_writable(),
        _ => false,
    };
    while let Some(statement) = statements.pop() {
        statements.extend(statement.kind.blocks().flatten());
        match &statement.kind {
            StatementKind::Let(value) => match &function.values[*value].expression {
                Expression::Load(place) => used.push(place.variable),
                Expression::BufferLoad(ir::Address { resource, .. })
                | Expression::TexelLoad { resource, .. }
                    if !is_fixed(*resource) =>
                {
                    return false;
                }
                Expression::Atomic { .. } | Expression::Counter { .. } | Expression::Wave(_) => {
                    return false;
                }
                _ => {}
            },
            StatementKind::Declare(variable) => declared.push(*variable),
            StatementKind::Store { place, .. } => used.push(place.variable),
            StatementKind::Copy { from, to } => used.extend([from, to]),
            StatementKind::Call { function, .. } if !is_callee_repeatable(*function) => {
                return false;
            }
            StatementKind::BufferStore { .. }
            | StatementKind::TexelStore { .. }
            | StatementKind::Barrier(_) => {
                return false;
            }
            _ => {}
        }
    }
    declared.sort_unstable();
    used.iter().all(|&variable| match module.variables[variable].space {
        Space::Local => declared.binary_search(&variable).is_ok(),
        Space::Constant(_) => true,
        Space::Static | Space::GroupShared => false,
    })
}
