//! Makes a module of one entry point and what it reaches.

mod registers;
mod routines;
mod trace;
mod vet;

use std::sync::Arc;

use groupshared_ir::{
    self as ir, Diagnostic, Expression, Function, Handle, Module, RegisterClass, ResourceKind,
    SourceMap, Space, Span, StatementKind, StructuredAccess, Variable, WaveOp,
};
use groupshared_passes::{Usage, barrier_uniformity, compact_bindings, decide_branches, prune};
use rustc_hash::FxHashSet;

use crate::limits;
use crate::lower::{Debugging, EntryPoint, Lowered, Lowerer, RoutineId, Stop};
use crate::shipping::{Reached, rules};

/// Also returns the functions made of `exports`, which keep all their parameters and results.
pub fn link(
    lowerer: &mut Lowerer,
    entry: EntryPoint,
    exports: &[RoutineId],
    sources: Arc<SourceMap>,
) -> Lowered<(Module, Vec<Handle<Function>>, Reached)> {
    let mut copies = routines::copy(lowerer, &entry, exports)?;
    let mut module = Module {
        name: entry.name,
        group_size: entry.group_size,
        wave_size: entry.wave_size,
        has_square_quads: false,
        entry: copies.entry,
        functions: copies.functions,
        variables: copies.code.variables,
        resources: ir::Arena::default(),
        resource_arrays: copies.code.resource_arrays,
        unused_resources: Vec::new(),
        messages: Vec::new(),
        sources,
        debug: Arc::default(),
    };
    let functions = module.functions.as_slice().iter().map(|function| function.span).collect();
    if lowerer.ieee_strict {
        make_precise(&mut module);
    }
    drop_unused(lowerer, &mut module, &mut copies.exports);
    require_assigned(lowerer, &mut module, &mut copies.exports)?;
    bind_resources(lowerer, &mut module);
    let witnesses = vet_code(lowerer, &module, entry.span);
    name_variables(lowerer, &mut module);

    let usage = Usage::of(&module);
    note_counters(lowerer, &mut module, &usage);
    note_quads(lowerer, &mut module, &usage);
    check_sizes(lowerer, &module);
    warn_of_barriers(lowerer, &module, &usage);
    Ok((module, copies.exports, Reached { functions, witnesses }))
}

fn make_precise(module: &mut Module) {
    let values = module.functions.as_mut_slice().iter_mut().flat_map(|it| it.values.as_mut_slice());
    values.for_each(|value| value.precise |= value.ty.scalar.is_float());
}

/// Raises the objections that depend on the whole module, and finds the witnesses of the others.
fn vet_code(lowerer: &mut Lowerer, module: &Module, entry: Span) -> FxHashSet<Span> {
    if lowerer.has_errors() || lowerer.debugging != Debugging::Off {
        return FxHashSet::default();
    }
    vet::vet(lowerer, module, entry);
    let (objections, mut witnesses) = trace::trace(module, &lowerer.objections().witnesses());
    objections.into_iter().for_each(|objection| lowerer.object_by(objection, entry));
    witnesses.extend(module.resources.as_slice().iter().map(|resource| resource.span));
    witnesses.insert(entry);
    witnesses
}

/// Groupshared stores that are never read stay for the checker to see, unless that breaks the limit,
/// which FXC applies once it has dropped them.
fn drop_unused(lowerer: &mut Lowerer, module: &mut Module, exports: &mut [Handle<Function>]) {
    let shared = module.variables.iter().filter(|(_, it)| it.space == Space::GroupShared);
    let (mut observed, sizes): (Vec<_>, Vec<_>) =
        shared.map(|(handle, it)| (handle, it.size())).unzip();
    if sizes.into_iter().fold(0, u64::saturating_add) > limits::GROUPSHARED_BYTES {
        lowerer.object(&rules::UNREAD_GROUPSHARED, module.variables[observed[0]].span, "");
        observed.clear();
    }
    observed.extend(module.variables.iter().filter(|(_, it)| lowerer.keeps(it)).map(|it| it.0));
    match lowerer.debugging {
        // A debugger shows what a function returns, used or not.
        Debugging::Everything => {
            prune(module, &mut module.reached_from(&[module.entry]), &observed)
        }
        Debugging::Off | Debugging::Steps => prune(module, exports, &observed),
    }
}

/// A resource variable may be left unassigned as long as no access to it can run or matter.
fn require_assigned(
    lowerer: &mut Lowerer,
    module: &mut Module,
    exports: &mut [Handle<Function>],
) -> Lowered<()> {
    if first_unassigned(module).is_none() {
        return Ok(());
    }
    // A refused assignment has been told of already.
    if lowerer.has_errors() {
        return Err(Stop);
    }
    module.resources = lowerer.resources.iter().map(|declared| declared.resource.clone()).collect();
    decide_branches(module);
    drop_unused(lowerer, module, exports);
    first_unassigned(module).map_or(Ok(()), |span| {
        Err(lowerer.error(span, "this uses a resource variable to which no resource is assigned"))
    })
}

fn first_unassigned(module: &Module) -> Option<Span> {
    let mut first = None;
    for function in module.functions.as_slice() {
        ir::walk(&function.body, &mut |statement| {
            let note = |resource| {
                first = first
                    .or(module.choices(function, resource).is_empty().then_some(statement.span));
            };
            match statement.kind {
                StatementKind::Let(value) => {
                    function.values[value].expression.for_each_resource(note)
                }
                ref other => other.for_each_resource(note),
            }
        });
    }
    first
}

fn bind_resources(lowerer: &mut Lowerer, module: &mut Module) {
    let used: Vec<_> = compact_bindings(module).into_iter().map(Handle::index).collect();
    (module.resources, module.unused_resources) = registers::assign(lowerer, &used);
    let is_log = |resource: &ir::Resource| resource.name == ir::Log::RESOURCE;
    module.unused_resources.retain(|it| !is_log(it) && it.table != Some(ir::Table::Heap));
    if module.resources.as_slice().iter().any(is_log) {
        module.messages = lowerer.messages.clone();
    }
}

fn name_variables(lowerer: &Lowerer, module: &mut Module) {
    let nameless = module.variables.as_mut_slice().iter_mut().filter(|it| it.name.is_empty());
    nameless.for_each(|Variable { name, .. }| *name = "(temporary)".into());
    lowerer.describe_symbols(module);
}

/// Shader model 6.6 defines quads for a group with even sides, and for a row of whole quads.
fn note_quads(lowerer: &mut Lowerer, module: &mut Module, usage: &Usage) {
    let (mut first_call, mut derivative) = (None, None);
    let has_any = usage.derivatives || !lowerer.quad_calls.is_empty();
    for function in module.functions.as_slice().iter().filter(|_| has_any) {
        ir::walk(&function.body, &mut |statement| {
            first_call = first_call.or(lowerer.quad_calls.get(&statement.span).copied());
            if let StatementKind::Let(value) = statement.kind
                && let Expression::Wave(WaveOp::Derivative { .. }) =
                    function.values[value].expression
            {
                derivative.get_or_insert(statement.span);
            }
        });
    }
    let (Some(span), [width, height, depth]) = (derivative.or(first_call), module.group_size)
    else {
        return;
    };
    module.has_square_quads = width % 2 == 0 && height % 2 == 0;
    if module.has_square_quads || (width % 4, height, depth) == (0, 1, 1) {
        return;
    }
    let group = format!("a group of {width}x{height}x{depth}");
    lowerer.report(match derivative {
        Some(_) => Diagnostic::error(span, format!("derivatives need quads, and {group} has none"))
            .with_note("give the group an even width and height, or one row of a multiple of four")
            .with_note("`SampleLevel` and `SampleGrad` need no derivatives"),
        None => Diagnostic::warning(span, format!("Direct3D defines no quads in {group}"))
            .with_note("here a quad is four threads with consecutive `SV_GroupIndex`"),
    });
}

/// Marks the buffers whose counters are stepped, each of which may go one way only.
fn note_counters(lowerer: &mut Lowerer, module: &mut Module, usage: &Usage) {
    for (resource, used) in module.resources.as_mut_slice().iter_mut().zip(&usage.resources) {
        let both = used.incremented_at.zip(used.decremented_at);
        if let Some((up, down)) = both.filter(|_| resource.table.is_none()) {
            let message = format!(
                "one shader cannot both increment and decrement the counter of `{}`",
                resource.name
            );
            let error = Diagnostic::error(up.max(down), message);
            lowerer.report(error.with_label(up.min(down), "it goes the other way here"));
        }
        if let ResourceKind::Structured { access: access @ StructuredAccess::Indexed, .. } =
            &mut resource.kind
            && used.is_counted()
        {
            *access = StructuredAccess::Counted;
        }
    }
}

/// Only where the condition is computed straight from a thread's id. What passes through a variable
/// that changes is left to the checker, which sees what really happens.
fn warn_of_barriers(lowerer: &mut Lowerer, module: &Module, usage: &Usage) {
    for barrier in barrier_uniformity(module, usage).into_iter().filter(|it| it.barrier.sync) {
        let Some(branch) = barrier.decided_by else { continue };
        lowerer.report(
            Diagnostic::warning(
                barrier.span,
                "only some threads of a group may reach this barrier",
            )
            .with_label(branch, "this depends on the thread")
            .with_note("every thread of a group must reach a barrier that waits, or none"),
        );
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
