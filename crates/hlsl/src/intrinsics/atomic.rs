//! Atomic operations and barriers.

use std::ops::RangeInclusive;

use groupshared_ir::{
    Address, AtomicOp, AtomicTarget, BinaryOp, Block, Expression, LoopHint, Scalar, StatementKind,
    Value,
};

use super::Intrinsic;
use super::call::Call;
use crate::Dialect;
use crate::lower::{Lowered, Lowerer, Operand, Typed};
use crate::types::{Base, Numeric};

pub const TABLE: &[Intrinsic] = &[
    ("InterlockedAdd", 2..=3, function),
    ("InterlockedAnd", 2..=3, function),
    ("InterlockedOr", 2..=3, function),
    ("InterlockedXor", 2..=3, function),
    ("InterlockedMin", 2..=3, function),
    ("InterlockedMax", 2..=3, function),
    ("InterlockedExchange", 3..=3, function),
    ("InterlockedCompareStore", 3..=3, function),
    ("InterlockedCompareExchange", 4..=4, function),
    ("InterlockedCompareStoreFloatBitwise", 3..=3, function),
    ("InterlockedCompareExchangeFloatBitwise", 4..=4, function),
];

/// The names that byte-address buffers have as methods, without the `64` that may follow.
pub fn method_names<'a>() -> impl Iterator<Item = &'a str> {
    TABLE.iter().map(|entry| entry.0).filter(|name| name.starts_with("Interlocked"))
}

/// The arguments that a method of byte-address buffers takes, if it is an atomic one.
pub fn method_counts(name: &str) -> Option<RangeInclusive<usize>> {
    let name = name
        .strip_suffix("64")
        .or(name.strip_suffix("Float").filter(|&name| name == "InterlockedExchange"))
        .unwrap_or(name);
    TABLE
        .iter()
        .find(|entry| entry.0 == name && name.starts_with("Interlocked"))
        .map(|entry| entry.1.clone())
}

/// The memory has no type, so the value's decides whether a minimum or maximum is signed.
pub fn method(call: &mut Call, address: Address) -> Lowered<Operand> {
    let (signed, unsigned) = match call.name.ends_with("64") {
        true => (Base::Int64, Base::Uint64),
        false => (Base::Int, Base::Uint),
    };
    let value = call.cx.load(&call.arguments[1])?;
    // DXC gives a literal that is not negative the least unsigned type that holds it.
    let is_unsigned = match (value.ty.base, call.cx.code.constant_of(value.value())) {
        _ if call.cx.dialect == Dialect::Fxc => value.ty.base == unsigned,
        (Base::LiteralInt, Some([bits, ..])) => unsigned == Base::Uint && bits <= u32::MAX.into(),
        (base, _) => base == unsigned,
    };
    let base = match () {
        _ if call.name.contains("Float") => Base::Float,
        _ if is_extreme(call) && !is_unsigned => signed,
        _ => unsigned,
    };
    let prior = apply(call, AtomicTarget::Buffer(address), base, base)?;
    output_prior(call, prior, if unsigned == Base::Uint { Base::Uint } else { Base::Int64 })
}

fn function(call: &mut Call) -> Lowered<Operand> {
    let (target, base) = call.cx.atomic_target(&call.arguments[0])?;
    let is_integer = base.is_integer() && base.scalar().size() >= 4;
    let (fits, expected) = match call.name {
        "InterlockedExchange" => (
            is_integer || base.scalar() == Scalar::F32,
            "an integer of 32 or 64 bits, or a `float`",
        ),
        name if name.ends_with("FloatBitwise") => (base.scalar() == Scalar::F32, "a `float`"),
        _ => (is_integer, "an integer of 32 or 64 bits"),
    };
    if !fits {
        return Err(call
            .cx
            .mismatch(&call.arguments[0], &format!("{expected} for `{}` to act on", call.name)));
    }
    let mut ordered_as = base;
    if call.cx.dialect == Dialect::Fxc
        && is_extreme(call)
        && (base.scalar(), call.type_of(1)?.base) == (Scalar::I32, Base::Uint)
    {
        let message = format!("FXC's `{}` is unsigned if its value is a `uint`", call.name);
        call.cx.warn(call.arguments[1].span, message);
        ordered_as = Base::Uint;
    }
    let prior = apply(call, target, base, ordered_as)?;
    output_prior(call, prior, if base.bits() == 64 { Base::Int64 } else { Base::Int })
}

fn is_extreme(call: &Call) -> bool {
    call.name.starts_with("InterlockedM")
}

/// FXC's `InterlockedExchange` moves 32 bits in and out, whatever the types on either side.
fn moves_bits(call: &Call, held: Scalar) -> bool {
    call.cx.dialect == Dialect::Fxc && call.name == "InterlockedExchange" && held.size() == 4
}

/// An argument, as the bits that act on memory of type `base`.
fn operand(call: &mut Call, position: usize, base: Base) -> Lowered<Value> {
    let given = call.type_of(position)?.base;
    let (signed, unsigned) = match base.bits() {
        64 => (Base::Int64, Base::Uint64),
        _ => (Base::Int, Base::Uint),
    };
    let taken_as = match () {
        _ if moves_bits(call, base.scalar()) => {
            if given.is_integer() {
                Base::Uint
            } else {
                Base::Float
            }
        }
        _ if base.is_float() || !given.is_float() => base,
        _ if is_extreme(call) => signed,
        _ => unsigned,
    };
    if taken_as.is_float() != base.is_float() {
        let message = format!("FXC's `{}` stores the bits of this, unconverted", call.name);
        call.cx.warn(call.arguments[position].span, message);
    }
    call.value(position, taken_as, 1)
}

/// The arguments after the first are any comparand, and the value. Returns the prior value.
fn apply(call: &mut Call, target: AtomicTarget, base: Base, ordered_as: Base) -> Lowered<Value> {
    let is_variable = matches!(target, AtomicTarget::Variable(_));
    let held = match target {
        AtomicTarget::Variable(_) => base.scalar(),
        _ if base.is_float() => Scalar::U32,
        _ => ordered_as.scalar(),
    };
    let operand = |call: &mut Call, position| {
        operand(call, position, base).map(|value| call.cx.code.bitcast(value, held))
    };
    let op = match call.name["Interlocked".len()..].trim_end_matches("64") {
        "Add" => AtomicOp::Add,
        "And" => AtomicOp::And,
        "Or" => AtomicOp::Or,
        "Xor" => AtomicOp::Xor,
        "Min" => AtomicOp::Min,
        "Max" => AtomicOp::Max,
        "Exchange" | "ExchangeFloat" => AtomicOp::Exchange,
        _ => AtomicOp::CompareExchange(operand(call, 1)?),
    };
    let value = operand(call, value_position(call))?;
    let prior = match is_variable && ordered_as != base {
        true => unsigned_extreme(call.cx, op, target, value),
        false => atomic(call.cx, op, target, value),
    };
    Ok(call.cx.code.bitcast(prior, base.scalar()))
}

fn value_position(call: &Call) -> usize {
    if call.name.contains("Compare") { 2 } else { 1 }
}

fn atomic(cx: &mut Lowerer, op: AtomicOp, target: AtomicTarget, value: Value) -> Value {
    cx.code.emit(cx.code.type_of(value), Expression::Atomic { op, target, value })
}

/// The IR orders a variable by its own type, so an `int` that is ordered as a `uint` takes a loop.
fn unsigned_extreme(cx: &mut Lowerer, op: AtomicOp, target: AtomicTarget, value: Value) -> Value {
    let ty = cx.code.type_of(value);
    let (guess, zero) = (cx.code.temporary(ty), cx.code.uniform_bits(ty, 0));
    cx.code.store(guess.clone(), zero);
    let (body, ()) = cx.block(|cx| {
        let expected = cx.code.load(guess.clone());
        let [old, new] = [expected, value].map(|side| cx.code.bitcast(side, Scalar::U32));
        let choose = if op == AtomicOp::Min { BinaryOp::Min } else { BinaryOp::Max };
        let extreme = cx.code.binary(choose, old, new);
        let extreme = cx.code.bitcast(extreme, ty.scalar);
        let found = atomic(cx, AtomicOp::CompareExchange(expected), target, extreme);
        cx.code.store(guess.clone(), found);
        let is_done = cx.code.binary(BinaryOp::Equal, found, expected);
        cx.code.break_if(is_done);
    });
    cx.code.push(StatementKind::Loop { body, continuing: Block::new(), hint: LoopHint::Keep });
    cx.code.load(guess)
}

/// Fills in any last argument. An integer is converted to it from the type `usual`.
fn output_prior(call: &mut Call, prior: Value, usual: Base) -> Lowered<Operand> {
    let position = value_position(call) + 1;
    if position < call.arguments.len() {
        let (held, wanted) = (call.cx.code.type_of(prior).scalar, call.type_of(position)?.base);
        let base = match () {
            _ if moves_bits(call, held) && wanted.is_float() => Base::Float,
            _ if held.is_float() && !moves_bits(call, held) => Base::Float,
            _ => usual,
        };
        let prior = call.cx.code.bitcast(prior, base.scalar());
        call.output(position, Typed::new(Numeric::scalar(base), prior))?;
    }
    call.void()
}
