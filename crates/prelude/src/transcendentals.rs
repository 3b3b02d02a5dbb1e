//! Replaces transcendental operations by polynomials, but for the sine, cosine and tangent.

use groupshared_ir::{BinaryOp, Expression, Handle, Module, Scalar, StatementKind, UnaryOp, Value};
use smallvec::SmallVec;

use crate::link::{Linker, link};
use crate::routine::Routine;

pub(crate) fn needed(module: &Module) -> bool {
    let mut values = module.functions.as_slice().iter().flat_map(|f| f.values.as_slice());
    values.any(|definition| routine_for(&definition.expression).is_some())
}

pub(crate) fn expand(module: &mut Module) {
    link(module, Handle::new(0), |linker, statement| {
        if let StatementKind::Let(value) = statement
            && let Some(routine) = routine_for(linker.code().expression_of(value))
        {
            replace(linker, value, routine);
        }
        Some(statement)
    });
}

/// The routines take one `float` for each operand, whatever the value's type.
fn replace(linker: &mut Linker, value: Value, routine: Routine) {
    let ty = linker.code().type_of(value);
    let mut operands = SmallVec::<[Value; 2]>::new();
    linker.code().expression_of(value).for_each_operand(|operand| operands.push(operand));
    operands.iter_mut().for_each(|operand| *operand = linker.code().convert(*operand, Scalar::F32));
    let components = (0..ty.components).map(|index| {
        let arguments: SmallVec<[Value; 2]> =
            operands.iter().map(|&operand| linker.code().extract(operand, index)).collect();
        let result = linker.evaluate(routine, None, &arguments);
        linker.code().convert(result, ty.scalar)
    });
    let components: Vec<Value> = components.collect();
    match components[..] {
        [scalar] => linker.take_from(value, scalar),
        _ => linker.redefine(value, Expression::Compose(components)),
    }
}

fn routine_for(expression: &Expression) -> Option<Routine> {
    Some(match expression {
        Expression::Unary(UnaryOp::Exp2, _) => Routine::Exp2,
        Expression::Unary(UnaryOp::Log2, _) => Routine::Log2,
        Expression::Unary(UnaryOp::Asin, _) => Routine::Asin,
        Expression::Unary(UnaryOp::Acos, _) => Routine::Acos,
        Expression::Unary(UnaryOp::Atan, _) => Routine::Atan,
        Expression::Unary(UnaryOp::Sinh, _) => Routine::Sinh,
        Expression::Unary(UnaryOp::Cosh, _) => Routine::Cosh,
        Expression::Unary(UnaryOp::Tanh, _) => Routine::Tanh,
        Expression::Binary(BinaryOp::Pow, ..) => Routine::Pow,
        _ => return None,
    })
}
