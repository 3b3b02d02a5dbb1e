//! Objects to the resources, operations and sizes of a module that some profile lacks.

use groupshared_ir::{
    self as ir, AtomicTarget, Dimension, Expression, Function, Module, RegisterClass, Resource,
    ResourceKind, SampleMode, Scalar, Space, Span, StatementKind, Value, Variable,
};

use crate::lower::Lowerer;
use crate::shipping::rules;

const TEMPORARY_REGISTERS: u64 = 4096;
const SM4_GROUP_THREADS: u32 = 768;
const SM4_GROUPSHARED_BYTES: u32 = 16384;
const SM4_GROUPSHARED_ELEMENT: u32 = 256;

/// `span` is the name of the entry point.
pub fn vet(lowerer: &mut Lowerer, module: &Module, span: Span) {
    let resources = module.resources.as_slice().iter();
    let is_declared =
        |it: &&Resource| it.name != ir::Log::RESOURCE && it.table != Some(ir::Table::Heap);
    resources.filter(is_declared).for_each(|it| resource(lowerer, it));
    for function in module.functions.as_slice() {
        ir::walk(&function.body, &mut |statement| {
            if let StatementKind::Let(value) = statement.kind {
                operation(lowerer, module, function, value, statement.span);
            }
        });
    }
    if module.threads_per_group() > SM4_GROUP_THREADS {
        lowerer.object(&rules::SM4_THREADS, span, "");
    }
    groupshared(lowerer, module);
    temporaries(lowerer, module);
}

fn resource(lowerer: &mut Lowerer, resource: &Resource) {
    let Resource { register, span, ref kind, .. } = *resource;
    let (rule, count) = match register.class {
        RegisterClass::Constants => (&rules::HIGH_CONSTANTS, 14),
        RegisterClass::ShaderResource => (&rules::HIGH_REGISTER, 128),
        RegisterClass::UnorderedAccess => (&rules::HIGH_REGISTER, 64),
        RegisterClass::Sampler => (&rules::HIGH_REGISTER, 16),
    };
    if register.index >= count {
        lowerer.object(rule, span, &format!("`{register}`"));
    }
    let rule = match kind {
        ResourceKind::Texels { .. } if resource.is_writable() => &rules::SM4_TYPED_UAV,
        ResourceKind::Texels { dimension: Dimension::CubeArray, .. } => &rules::SM4_CUBE_ARRAY,
        _ if resource.is_writable() && register.index > 0 => &rules::SM4_UAV,
        _ => return,
    };
    lowerer.object(rule, span, "");
}

fn operation(
    lowerer: &mut Lowerer,
    module: &Module,
    function: &Function,
    value: Value,
    span: Span,
) {
    let ir::Definition { ty, expression, .. } = &function.values[value];
    let is_log = |resource| {
        let choices = module.choices(function, resource);
        choices.iter().any(|&it| module.resources[it].name == ir::Log::RESOURCE)
    };
    let (rule, subject) = match expression {
        Expression::Atomic { target: AtomicTarget::Buffer(at), .. } if is_log(at.resource) => {
            return;
        }
        Expression::Atomic { .. } if ty.scalar.size() == 8 => (&rules::WIDE_ATOMIC, ""),
        Expression::Atomic { .. } | Expression::Counter { .. } => (&rules::SM4_ATOMIC, ""),
        Expression::Wave(ir::WaveOp::Derivative { .. }) => (&rules::DERIVATIVE, ""),
        Expression::BufferLength(_) => (&rules::SM4_OPERATION, "the length of a buffer"),
        Expression::Sample(sample) if matches!(sample.mode, SampleMode::Gather { .. }) => {
            match sample.compare {
                Some(_) => (&rules::SM4_OPERATION, "`GatherCmp`"),
                None => (&rules::SM4_GATHER, ""),
            }
        }
        Expression::BufferLoad(_) | Expression::Load(_) if ty.scalar == Scalar::F64 => {
            (&rules::SM4_DOUBLE, "")
        }
        _ => return,
    };
    lowerer.object(rule, span, subject);
}

/// Shader model 4 gives each thread one element of one array.
fn groupshared(lowerer: &mut Lowerer, module: &Module) {
    let shared = || module.variables.as_slice().iter().filter(|it| it.space == Space::GroupShared);
    let Some(first) = shared().next() else { return };
    let threads = module.threads_per_group();
    let most = (SM4_GROUPSHARED_BYTES / threads.next_multiple_of(64) / 16 * 16)
        .min(SM4_GROUPSHARED_ELEMENT);
    // The leaves of one struct share its span.
    if let Some(second) = shared().find(|it| it.span != first.span) {
        lowerer.object(&rules::SM4_GROUPSHARED_COUNT, second.span, "");
    } else if first.dimensions.first() != Some(&threads) {
        lowerer.object(&rules::SM4_GROUPSHARED_LENGTH, first.span, "");
    } else if module.groupshared_bytes() > u64::from(most * threads) {
        lowerer.object(&rules::SM4_GROUPSHARED_SIZE, first.span, &most.to_string());
    }
}

/// Arrays may share registers, or lose them to constant indices, so only the largest is judged.
fn temporaries(lowerer: &mut Lowerer, module: &Module) {
    let is_too_long = |variable: &&Variable| {
        matches!(variable.space, Space::Local | Space::Static)
            && variable.element_count() > TEMPORARY_REGISTERS
    };
    if let Some(variable) = module.variables.as_slice().iter().find(is_too_long) {
        lowerer.object(&rules::TEMPORARIES, variable.span, "");
    }
}
