//! Just enough constant folding to decide the prelude's branches on formats and modes.

use groupshared_ir::{BinaryOp, Bits, Definition, Expression, Scalar, Type, UnaryOp, Value};

/// A value that is known.
pub(crate) type Constant = (Type, [Bits; 4]);

pub(crate) enum Folded {
    Constant([Bits; 4]),
    /// The same as one of its operands.
    Operand(Value),
}

pub(crate) fn fold(
    definition: &Definition,
    known: impl Fn(Value) -> Option<Constant>,
) -> Option<Folded> {
    let count = usize::from(definition.ty.components);
    let each = |component: &dyn Fn(usize) -> Option<Bits>| {
        let mut bits = [0; 4];
        for (index, slot) in bits[..count].iter_mut().enumerate() {
            *slot = component(index)?;
        }
        Some(Folded::Constant(bits))
    };
    // The bool that every component of a value is.
    let truth = |value| {
        let (ty, bits) = known(value).filter(|(ty, _)| ty.scalar == Scalar::Bool)?;
        bits[1..ty.components.into()].iter().all(|&b| b == bits[0]).then_some(bits[0] != 0)
    };
    match definition.expression {
        Expression::Constant(bits) => Some(Folded::Constant(bits)),
        Expression::Swizzle { value, pattern } => {
            let (_, bits) = known(value)?;
            each(&|i| Some(bits[usize::from(pattern[i])]))
        }
        Expression::Unary(UnaryOp::Not, value) => {
            let (ty, bits) = known(value)?;
            each(&|i| binary(BinaryOp::Xor, ty.scalar, bits[i], all_ones(ty.scalar)?))
        }
        Expression::Binary(op, a, b) => {
            if let (Some((ty, left)), Some((_, right))) = (known(a), known(b)) {
                return each(&|i| binary(op, ty.scalar, left[i], right[i]));
            }
            let (constant, other) = if known(a).is_some() { (a, b) } else { (b, a) };
            match (op, truth(constant)?) {
                (BinaryOp::And, true) | (BinaryOp::Or, false) => Some(Folded::Operand(other)),
                (BinaryOp::And, false) | (BinaryOp::Or, true) => Some(Folded::Operand(constant)),
                _ => None,
            }
        }
        Expression::Select { condition, accept, reject } => {
            Some(Folded::Operand(if truth(condition)? { accept } else { reject }))
        }
        _ => None,
    }
}

fn all_ones(scalar: Scalar) -> Option<Bits> {
    match scalar {
        Scalar::Bool => Some(1),
        Scalar::U32 => Some(u32::MAX.into()),
        _ => None,
    }
}

fn binary(op: BinaryOp, scalar: Scalar, a: Bits, b: Bits) -> Option<Bits> {
    all_ones(scalar)?;
    let (a, b) = (a as u32, b as u32);
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a.wrapping_shl(b),
        BinaryOp::ShiftRight => a.wrapping_shr(b),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::Less => (a < b).into(),
        BinaryOp::Greater => (a > b).into(),
        _ => return None,
    };
    Some(result.into())
}
