//! Atomic operations and barriers.

use std::ops::RangeInclusive;

use groupshared_ir::{
    Address, AtomicOp, AtomicTarget, Barrier, Expression, Scalar, StatementKind, Type,
};

use super::Intrinsic;
use super::call::Call;
use crate::lower::{Lowered, Operand, Typed};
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
    ("GroupMemoryBarrier", 0..=0, barrier),
    ("DeviceMemoryBarrier", 0..=0, barrier),
    ("AllMemoryBarrier", 0..=0, barrier),
    ("GroupMemoryBarrierWithGroupSync", 0..=0, barrier),
    ("DeviceMemoryBarrierWithGroupSync", 0..=0, barrier),
    ("AllMemoryBarrierWithGroupSync", 0..=0, barrier),
];

fn barrier(call: &mut Call) -> Lowered<Operand> {
    call.cx.code.push(StatementKind::Barrier(Barrier {
        group_memory: !call.name.starts_with("Device"),
        device_memory: !call.name.starts_with("Group"),
        sync: call.name.ends_with("Sync"),
    }));
    call.void()
}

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
    let is_signed = call.type_of(1)?.base.scalar().is_signed();
    let base = match (call.name.ends_with("64"), is_signed) {
        _ if call.name.contains("Float") => Base::Float,
        (true, true) => Base::Int64,
        (true, false) => Base::Uint64,
        (false, true) if call.name.starts_with("InterlockedM") => Base::Int,
        (false, _) => Base::Uint,
    };
    apply(call, AtomicTarget::Buffer(address), base)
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
    apply(call, target, base)
}

/// The arguments after the first are any comparand, the value, and any place for the prior value.
fn apply(call: &mut Call, target: AtomicTarget, base: Base) -> Lowered<Operand> {
    let is_in_resource = !matches!(target, AtomicTarget::Variable(_));
    let held = if base.is_float() && is_in_resource { Scalar::U32 } else { base.scalar() };
    let operand = |call: &mut Call, position| {
        call.value(position, base, 1).map(|value| call.cx.code.bitcast(value, held))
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
    let position = if matches!(op, AtomicOp::CompareExchange(_)) { 2 } else { 1 };
    let value = operand(call, position)?;
    let prior = call.cx.code.emit(Type::new(held, 1), Expression::Atomic { op, target, value });
    if position + 1 < call.arguments.len() {
        let prior = call.cx.code.bitcast(prior, base.scalar());
        call.output(position + 1, Typed::new(Numeric::scalar(base), prior))?;
    }
    call.void()
}
