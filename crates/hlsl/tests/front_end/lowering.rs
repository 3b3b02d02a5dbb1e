//! Promises about the IR that running a shader would not show.

use groupshared_ir::{BinaryOp, Definition, Expression, Module, Space, Variable};

use crate::module;

fn values(module: &Module) -> impl Iterator<Item = &Definition> {
    module.functions.as_slice().iter().flat_map(|function| function.values.as_slice())
}

#[test]
fn only_the_members_that_are_used_are_loaded_and_vectors_stay_whole() {
    let module = module(
        "struct Body { float4 at; float3 speed; float mass; float trail[4]; };\
         StructuredBuffer<Body> bodies; float weigh(Body b) { return b.mass * length(b.at); }",
        "Body body = bodies[id.x]; Out[0] = weigh(body) + bodies[0].speed.y;",
    );
    let loads = values(&module).filter_map(|value| match value.expression {
        Expression::BufferLoad(address) => Some((address.constant, value.ty.components)),
        _ => None,
    });
    assert_eq!(loads.collect::<Vec<_>>(), [(0, 4), (28, 1), (20, 1)]);
}

#[test]
fn precise_spreads_to_what_feeds_a_variable_but_not_to_its_uses() {
    let module = module(
        "float square(float x) { return x * x; }",
        "float a = Out[0] + 1; if (id.x) a = square(a); precise float b = a - 2; Out[1] = b / 3;",
    );
    let precise = |wanted| {
        let is_wanted = |value: &&Definition| matches!(value.expression, Expression::Binary(op, ..) if op == wanted);
        values(&module).find(is_wanted).unwrap().precise
    };
    let operations = [BinaryOp::Add, BinaryOp::Multiply, BinaryOp::Subtract, BinaryOp::Divide];
    assert_eq!(operations.map(precise), [true, true, true, false]);
}

#[test]
fn constant_arrays_are_tables_and_literals_leave_no_wide_types() {
    let module = module(
        "static const float weights[] = { 1, 2 * 0.25, sqrt(4.0) };",
        "Out[0] = weights[id.x] * (id.y ? 0.5 : 2) + -(id.z ? 1 : 2) + (1 << id.x);",
    );
    let table = [1.0f32, 0.5, 2.0].map(|weight| u64::from(weight.to_bits()));
    let spaces: Vec<_> =
        module.variables.as_slice().iter().map(|variable| &variable.space).collect();
    assert_eq!(spaces, [&Space::Constant(table.into())]);
    assert!(values(&module).all(|value| value.ty.scalar.size() == 4));
}

#[test]
fn arrays_of_constants_that_never_change_need_no_const() {
    let module = module(
        "static int global[] = { 1, 2 }; int pick(int list[2], uint i) { return list[i]; }",
        "int local[] = { 3, 4 }; Out[0] = global[id.x] + pick(local, id.y);",
    );
    let is_table = |variable: &Variable| matches!(variable.space, Space::Constant(_));
    assert_eq!(module.variables.as_slice().iter().map(is_table).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn the_log_exists_only_if_the_entry_point_writes_to_it() {
    let declarations = "void debug(uint x) { assert(x < 4); }";
    let silent = module(declarations, "Out[0] = 1; assert(true);");
    assert_eq!(
        (silent.messages.len(), silent.resources.len(), silent.unused_resources.len()),
        (0, 1, 0)
    );
    let talking = module(declarations, "debug(id.x);");
    assert!(talking.messages[0].is_failure);
    assert_eq!(talking.resources.as_slice()[0].name, groupshared_ir::Log::RESOURCE);
}
