//! Warns of barriers that only some threads of a group may reach.
//!
//! A condition counts only if it is computed straight from a thread's id. What passes through a
//! variable that changes is left to the checker, which sees what really happens.

use groupshared_ir::{
    BinaryOp, Block, Builtin, Diagnostic, Expression, Function, Module, Span, StatementKind, walk,
};

pub fn divergent_barriers(module: &Module) -> Vec<Diagnostic> {
    let mut barriers: Vec<Option<Span>> = Vec::new();
    for function in module.functions.as_slice() {
        let mut first = None;
        walk(&function.body, &mut |statement| match statement.kind {
            StatementKind::Barrier(barrier) if barrier.sync => {
                first = first.or(Some(statement.span))
            }
            StatementKind::Call { function, .. } => first = first.or(barriers[function.index()]),
            _ => {}
        });
        barriers.push(first);
    }
    let varying =
        module.functions.as_slice().iter().map(|function| vec![0; function.values.len()]).collect();
    let mut search = Search { module, barriers, varying, function: 0, warnings: Vec::new() };
    // Callers come first, so that it is known which parameters vary.
    for (handle, function) in module.functions.iter().rev() {
        if search.barriers[handle.index()].is_some() {
            search.function = handle.index();
            search.block(function, &function.body, None);
        }
    }
    search.warnings
}

struct Search<'m> {
    module: &'m Module,
    /// By function: a barrier that it or a callee waits at.
    barriers: Vec<Option<Span>>,
    /// By function and value: a bit for each component that differs between the threads of a group.
    varying: Vec<Vec<u8>>,
    function: usize,
    warnings: Vec<Diagnostic>,
}

/// The branches under which only some threads jump out of a block.
#[derive(Clone, Copy, Default)]
struct Jumps {
    returns: Option<Span>,
    continues: Option<Span>,
    breaks: Option<Span>,
}

impl Search<'_> {
    fn components(&self, expression: &Expression) -> u8 {
        let (varying, size) = (&self.varying[self.function], self.module.group_size);
        match *expression {
            Expression::Builtin(Builtin::DispatchThreadId | Builtin::GroupThreadId) => {
                (0..3).map(|axis| u8::from(size[axis] > 1) << axis).sum()
            }
            Expression::Builtin(Builtin::GroupIndex | Builtin::WaveLaneIndex) => {
                (self.module.threads_per_group() > 1).into()
            }
            Expression::Swizzle { value, pattern } => {
                (0..4).map(|i| (varying[value.index()] >> pattern[i] & 1) << i).sum()
            }
            // These are how the number of a group or wave is usually got from a thread's.
            Expression::Binary(BinaryOp::Divide | BinaryOp::ShiftRight, ..)
            | Expression::Wave(_) => 0,
            Expression::Unary(_, value) | Expression::Convert(value) => varying[value.index()],
            Expression::Binary(_, left, right) => varying[left.index()] | varying[right.index()],
            _ => {
                let mut any = 0;
                expression.for_each_operand(|operand| any |= varying[operand.index()]);
                if any == 0 { 0 } else { 0b1111 }
            }
        }
    }

    /// `branch` is the thread-dependent branch that the block is under, if any.
    fn block(&mut self, function: &Function, block: &Block, mut branch: Option<Span>) -> Jumps {
        let mut jumps = Jumps::default();
        for statement in block {
            let mut inner_branch = branch;
            match &statement.kind {
                StatementKind::Let(value) => {
                    let definition = &function.values[*value];
                    self.varying[self.function][value.index()] = self
                        .components(&definition.expression)
                        & ((1 << definition.ty.components) - 1);
                }
                StatementKind::Barrier(barrier) if barrier.sync => {
                    self.warn(statement.span, branch)
                }
                StatementKind::Call { function: callee, arguments, .. } => {
                    for (parameter, argument) in
                        self.module.functions[*callee].parameters.iter().zip(arguments)
                    {
                        self.varying[callee.index()][parameter.index()] |=
                            self.varying[self.function][argument.index()];
                    }
                    if let Some(barrier) = self.barriers[callee.index()] {
                        self.warn(barrier, branch);
                    }
                }
                StatementKind::If { condition: value, .. }
                | StatementKind::Switch { selector: value, .. } => {
                    inner_branch = branch
                        .or((self.varying[self.function][value.index()] != 0)
                            .then_some(statement.span));
                }
                StatementKind::Return(_) => jumps.returns = jumps.returns.or(branch),
                StatementKind::Continue => jumps.continues = jumps.continues.or(branch),
                StatementKind::Break => jumps.breaks = jumps.breaks.or(branch),
                _ => {}
            }
            for nested in statement.kind.blocks() {
                let inner = self.block(function, nested, inner_branch);
                jumps.returns = jumps.returns.or(inner.returns);
                if !matches!(statement.kind, StatementKind::Loop { .. }) {
                    jumps.continues = jumps.continues.or(inner.continues);
                }
                if matches!(statement.kind, StatementKind::If { .. }) {
                    jumps.breaks = jumps.breaks.or(inner.breaks);
                }
            }
            branch = branch.or(jumps.returns).or(jumps.continues).or(jumps.breaks);
        }
        jumps
    }

    fn warn(&mut self, barrier: Span, branch: Option<Span>) {
        self.warnings.extend(branch.map(|branch| {
            Diagnostic::warning(barrier, "only some threads of a group may reach this barrier")
                .with_label(branch, "this depends on the thread")
                .with_note("every thread of a group must reach a barrier that waits, or none")
        }));
    }
}
