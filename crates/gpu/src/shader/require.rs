//! Refuses a module that needs what a target lacks.

use groupshared_backend::{Error, Result};
use groupshared_ir::{
    Definition, Expression, Function, Module, Scalar, Space, Span, StatementKind, walk,
};
use groupshared_passes::{ResourceUse, Usage, barrier_uniformity};

use super::interface::Shelf;
use super::nesting;
use super::target::Target;
use crate::quirks::{DEEPEST_NESTING, Quirk};

/// SPIR-V has 16 bits for the length of an instruction, and naga lets them overflow.
const MOST_OPERANDS: usize = 65530;

pub(crate) fn require(module: &Module, usage: &Usage, target: &Target) -> Result<()> {
    let features = target.features;
    let uses = |scalars: &[Scalar]| scalars.iter().any(|scalar| usage.scalars.contains(scalar));
    let coherent = module.resources.iter().any(|(_, it)| it.coherent && it.is_writable());
    let tables = || {
        module.resources.as_slice().iter().zip(&usage.resources).filter(|it| it.0.table.is_some())
    };
    let shelves_buffers =
        tables().any(|(declared, used)| Shelf::of(declared, used) == Shelf::Buffers);
    let has_wide_atomics = |used: &ResourceUse| used.atomic.is_some_and(|it| it.size() == 8);
    let needs = [
        (
            "descriptor indexing, for an unbounded array or a heap",
            tables().next().is_some(),
            features.texture_tables,
        ),
        (
            "arrays of buffers, for buffers or writable or multisampled textures in an unbounded array or a heap",
            shelves_buffers,
            features.buffer_tables,
        ),
        (
            "64-bit atomics in an unbounded array or a heap",
            tables().any(|it| has_wide_atomics(it.1)),
            target.is_spirv(),
        ),
        ("wave operations, for its derivatives", usage.derivatives, features.waves),
        ("`double`", uses(&[Scalar::F64]), features.doubles),
        ("a fused multiply-add of doubles", fuses_doubles(module), features.double_fma),
        ("64-bit integers", uses(&[Scalar::I64, Scalar::U64]), features.int64),
        ("64-bit atomics", usage.wide_atomics, features.int64_atomics),
        ("`float16_t`", uses(&[Scalar::F16]), features.float16),
        ("16-bit integers", uses(&[Scalar::I16, Scalar::U16]), features.int16),
        ("wave operations", usage.waves, features.waves),
        ("64-bit wave arithmetic", usage.wide_waves, target.wide_waves),
        ("`globallycoherent`", coherent, target.coherent),
    ];
    let refuse = |what: &str| {
        Err(Error::Unsupported(format!(
            "`{}` needs {what}, which {} lacks",
            module.name, target.name
        )))
    };
    if let Some((feature, ..)) = needs.into_iter().find(|&(_, needed, present)| needed && !present)
    {
        return refuse(feature);
    }
    if !target.is_spirv()
        && let Some(index) = usage.resources.iter().position(|used| used.mixed_atomics)
    {
        let name = &module.resources.as_slice()[index].name;
        return refuse(&format!("32-bit and 64-bit atomics on one buffer (`{name}`)"));
    }
    if target.has(Quirk::NestsShallowly) && nesting::depth(module) > DEEPEST_NESTING {
        return refuse(&format!(
            "branches more than {DEEPEST_NESTING} deep, counting each `else if` and early `return`"
        ));
    }
    if target.is_spirv() && longest_instruction(module, target) > MOST_OPERANDS {
        return refuse(&format!(
            "a table, `switch` or call that takes more than {MOST_OPERANDS} words of SPIR-V"
        ));
    }
    if !target.lone_fences
        && let Some(span) = divergent_fence(module, usage)
    {
        let place = module.sources.location(span).map(|at| format!(" ({at})")).unwrap_or_default();
        return refuse(&format!("a memory barrier that only part of a group reaches{place}"));
    }
    Ok(())
}

/// A barrier that makes no thread wait, and that only some threads may reach.
fn divergent_fence(module: &Module, usage: &Usage) -> Option<Span> {
    let barriers = if usage.fences { barrier_uniformity(module, usage) } else { Vec::new() };
    barriers.iter().find(|it| !it.barrier.sync && it.may_diverge).map(|fence| fence.span)
}

fn fuses_doubles(module: &Module) -> bool {
    let fuses = |it: &Definition| {
        it.ty.scalar == Scalar::F64 && matches!(it.expression, Expression::MultiplyAdd(..))
    };
    module.functions.as_slice().iter().any(|it: &Function| it.values.as_slice().iter().any(fuses))
}

fn longest_instruction(module: &Module, target: &Target) -> usize {
    let is_inline =
        |space: &Space| matches!(space, Space::Constant(_)) && !target.has(Quirk::CopiesTables);
    let tables = module.variables.as_slice().iter().filter(|it| is_inline(&it.space));
    let mut longest = tables.map(|it| it.element_count() as usize).max().unwrap_or(0);
    for function in module.functions.as_slice() {
        longest = longest.max(function.parameters.len()).max(function.results.len());
        walk(&function.body, &mut |statement| {
            if let StatementKind::Switch { cases, .. } = &statement.kind {
                longest = longest.max(cases.iter().map(|case| 2 * case.values.len()).sum());
            }
        });
    }
    longest
}
