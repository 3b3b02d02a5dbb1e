//! What is known of a module before walking it.

use groupshared_ir::{
    self as ir, Expression, Function, Handle, Module, Scalar, Space, Statement, StatementKind,
    UnaryOp, Variable,
};
use groupshared_passes::Usage;

use super::repeated::is_repeatable;

pub(super) struct Summary {
    pub uses_waves: bool,
    pub uses_doubles: bool,
    /// Whether threads share memory, or may wait for one another.
    pub threads_cooperate: bool,
    pub has_coherent_resources: bool,
    /// Whether each variable has a `Declare`.
    pub is_declared: Vec<bool>,
    /// Whether each function has no effect, and reads nothing that changes.
    pub is_repeatable: Vec<bool>,
    functions: Vec<Option<Effects>>,
}

/// What some code does, its callees included.
#[derive(Clone, Default)]
pub(super) struct Effects {
    /// Sorted.
    pub written: Vec<Handle<Variable>>,
    /// Arrays of the thread's own that are indexed by something other than a literal. Sorted.
    pub indexed: Vec<Handle<Variable>>,
    /// Roughly, in operations.
    pub size: u32,
    pub has_barrier: bool,
    pub has_loop: bool,
    pub loads_texels: bool,
}

impl Summary {
    pub fn of(module: &Module) -> Self {
        let usage = Usage::of(module);
        let has_shared = module.variables.iter().any(|(_, v)| v.space == Space::GroupShared);
        let has_coherent_resources = module.resources.iter().any(|(_, resource)| resource.coherent);
        let mut summary = Self {
            uses_waves: usage.tells_lanes_apart,
            uses_doubles: usage.scalars.contains(&Scalar::F64),
            threads_cooperate: has_shared
                || has_coherent_resources
                || usage.tells_lanes_apart
                || usage.derivatives
                || usage.exchanges,
            has_coherent_resources,
            is_declared: usage.variables.iter().map(|used| used.declared).collect(),
            is_repeatable: vec![false; module.functions.len()],
            functions: vec![None; module.functions.len()],
        };
        for handle in usage.functions {
            let function = &module.functions[handle];
            summary.functions[handle.index()] =
                Some(summary.effects(module, function, &function.body));
            summary.is_repeatable[handle.index()] =
                is_repeatable(module, function, |callee| summary.is_repeatable[callee.index()]);
        }
        summary.threads_cooperate |= summary.function(module.entry).has_barrier;
        summary
    }

    pub fn is_reached(&self, handle: Handle<Function>) -> bool {
        self.functions[handle.index()].is_some()
    }

    pub fn function(&self, handle: Handle<Function>) -> &Effects {
        self.functions[handle.index()].as_ref().expect("callees are visited first")
    }

    pub fn effects<'a>(
        &self,
        module: &Module,
        function: &Function,
        statements: impl IntoIterator<Item = &'a Statement>,
    ) -> Effects {
        let mut effects = Effects::default();
        let mut pending: Vec<&Statement> = statements.into_iter().collect();
        while let Some(statement) = pending.pop() {
            pending.extend(statement.kind.blocks().flatten());
            let (mut size, mut place) = (0, None);
            match &statement.kind {
                StatementKind::Let(value) => {
                    let definition = &function.values[*value];
                    match &definition.expression {
                        Expression::Load(loaded) => place = Some(loaded),
                        Expression::Constant(_)
                        | Expression::Binding(_)
                        | Expression::Descriptor { .. }
                        | Expression::Swizzle { .. }
                        | Expression::Compose(_)
                        | Expression::Bitcast(_) => {}
                        Expression::Dot(..) => size = 3,
                        Expression::TexelLoad { .. } => (size, effects.loads_texels) = (4, true),
                        Expression::Unary(UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Tan, _) => {
                            size = 30 * u32::from(definition.ty.components);
                        }
                        _ => size = definition.ty.components.into(),
                    }
                }
                StatementKind::Declare(variable) | StatementKind::Copy { to: variable, .. } => {
                    effects.written.push(*variable);
                }
                StatementKind::Store { place: stored, .. } => {
                    effects.written.push(stored.variable);
                    place = Some(stored);
                }
                StatementKind::Call { function, .. } => {
                    let callee = self.function(*function);
                    effects.written.extend(&callee.written);
                    effects.indexed.extend(&callee.indexed);
                    effects.has_barrier |= callee.has_barrier;
                    effects.has_loop |= callee.has_loop;
                    effects.loads_texels |= callee.loads_texels;
                    size = callee.size;
                }
                StatementKind::Barrier(barrier) => effects.has_barrier |= barrier.sync,
                StatementKind::Loop { .. } => effects.has_loop = true,
                _ => size = 2,
            }
            if let Some(place) = place {
                let variable = &module.variables[place.variable];
                let is_literal = |&index: &ir::Value| {
                    matches!(function.values[index].expression, Expression::Constant(_))
                };
                if variable.space == Space::GroupShared {
                    size = variable.ty.components.into();
                } else if !place.indices.iter().chain(&place.component).all(is_literal) {
                    effects.indexed.push(place.variable);
                }
            }
            effects.size = effects.size.saturating_add(size);
        }
        for list in [&mut effects.written, &mut effects.indexed] {
            list.sort_unstable();
            list.dedup();
        }
        effects
    }
}
