//! Makes a module of one entry point and what it reaches.

mod divergence;
mod prune;
mod registers;
mod specialize;

use std::sync::Arc;

use groupshared_ir::{
    self as ir, CounterStep, Diagnostic, Expression, Handle, Module, RegisterClass, ResourceKind,
    SourceMap, Space, StatementKind, StructuredAccess,
};

use crate::limits;
use crate::lower::{EntryPoint, Lowered, Lowerer, RoutineId};

/// Also returns the functions made of `exports`, which keep all their parameters and results.
pub fn link(
    lowerer: &mut Lowerer,
    entry: EntryPoint,
    exports: &[RoutineId],
    sources: Arc<SourceMap>,
) -> Lowered<(Module, Vec<Handle<ir::Function>>)> {
    let program = specialize::specialize(lowerer, &entry, exports)?;
    let (program, used) = prune::prune(program);
    let (resources, mut unused_resources) = registers::assign(lowerer, &used);
    let is_log = |resource: &ir::Resource| resource.name == ir::Log::RESOURCE;
    unused_resources.retain(|resource| !is_log(resource));
    let has_log = resources.as_slice().iter().any(is_log);
    let mut module = Module {
        name: entry.name,
        group_size: entry.group_size,
        wave_size: entry.wave_size,
        entry: program.entry,
        functions: program.functions,
        variables: program.variables,
        resources,
        unused_resources,
        messages: if has_log { std::mem::take(&mut lowerer.messages) } else { Vec::new() },
        sources,
    };
    note_counters(lowerer, &mut module);
    check_sizes(lowerer, &module);
    for warning in divergence::divergent_barriers(&module) {
        lowerer.report(warning);
    }
    Ok((module, program.exports))
}

/// Marks the buffers whose counters are stepped, each of which may go one way only.
fn note_counters(lowerer: &mut Lowerer, module: &mut Module) {
    let mut first_steps = vec![None::<(CounterStep, ir::Span)>; module.resources.len()];
    for function in module.functions.as_slice() {
        ir::walk(&function.body, &mut |statement| {
            let StatementKind::Let(value) = statement.kind else { return };
            let Expression::Counter { resource, step } = function.values[value].expression else {
                return;
            };
            let (first_step, first_span) =
                *first_steps[resource.index()].get_or_insert((step, statement.span));
            let resource = &mut module.resources[resource];
            if first_step != step {
                let message = format!(
                    "one shader cannot both increment and decrement the counter of `{}`",
                    resource.name
                );
                lowerer.report(
                    Diagnostic::error(statement.span, message)
                        .with_label(first_span, "it goes the other way here"),
                );
            }
            if let ResourceKind::Structured { access: access @ StructuredAccess::Indexed, .. } =
                &mut resource.kind
            {
                *access = StructuredAccess::Counted;
            }
        });
    }
}

fn check_sizes(lowerer: &mut Lowerer, module: &Module) {
    let mut check = |what: &str, limit: u64, counts: fn(&ir::Variable) -> bool| {
        let variables = || module.variables.as_slice().iter().filter(|variable| counts(variable));
        let bytes = variables().map(ir::Variable::size).fold(0, u64::saturating_add);
        if let Some(largest) =
            variables().max_by_key(|variable| variable.size()).filter(|_| bytes > limit)
        {
            let error = Diagnostic::error(
                largest.span,
                format!("the shader uses {bytes} bytes of {what}, and the limit is {limit}"),
            );
            lowerer.report(error.with_caption("this is the largest"));
        }
    };
    check("groupshared memory", limits::GROUPSHARED_BYTES, |variable| {
        variable.space == Space::GroupShared
    });
    check("local arrays in each thread", limits::THREAD_BYTES, |variable| {
        matches!(variable.space, Space::Local | Space::Static) && !variable.dimensions.is_empty()
    });
    for ir::Resource { name, kind, span, register, .. } in module.resources.as_slice() {
        let (what, size, limit) = match kind {
            ResourceKind::Constants { layout, .. }
                if register.class == RegisterClass::Constants =>
            {
                ("constant buffer", layout.size, limits::CONSTANT_BUFFER_BYTES)
            }
            ResourceKind::Constants { layout, .. } => {
                ("texture buffer", layout.size, limits::CONSTANT_BUFFER_BYTES)
            }
            ResourceKind::Structured { element, .. } => {
                ("element of", element.size, limits::STRUCTURE_STRIDE)
            }
            _ => continue,
        };
        if size > limit {
            lowerer.error(
                *span,
                format!("the {what} `{name}` takes {size} bytes, and the limit is {limit}"),
            );
        }
    }
}
