//! How deep branches and loops nest once a driver has inlined calls and removed early returns.

use groupshared_ir::{Block, Function, Handle, Module, StatementKind};

pub(super) fn depth(module: &Module) -> u32 {
    depth_of(module, module.entry, &mut vec![None; module.functions.len()])
}

fn depth_of(module: &Module, function: Handle<Function>, known: &mut [Option<u32>]) -> u32 {
    known[function.index()].unwrap_or_else(|| {
        let depth = Nesting::of(module, &module.functions[function].body, known).depth;
        *known[function.index()].insert(depth)
    })
}

struct Nesting {
    depth: u32,
    may_return: bool,
}

impl Nesting {
    fn of(module: &Module, block: &Block, known: &mut [Option<u32>]) -> Self {
        // What follows a statement that may return goes into a branch of its own.
        let (mut depth, mut returns) = (0, 0);
        for statement in block {
            let mut own = match &statement.kind {
                StatementKind::Call { function, .. } => {
                    Self { depth: depth_of(module, *function, known), may_return: false }
                }
                kind => Self { depth: 0, may_return: matches!(kind, StatementKind::Return(_)) },
            };
            for inner in statement.kind.blocks().map(|inner| Self::of(module, inner, known)) {
                own.depth = own.depth.max(inner.depth + 1);
                own.may_return |= inner.may_return;
            }
            depth = depth.max(returns + own.depth);
            returns += u32::from(own.may_return);
        }
        Self { depth, may_return: returns > 0 }
    }
}
