//! Barriers.

use groupshared_ir::{Barrier, StatementKind};

use super::Intrinsic;
use super::call::Call;
use crate::lower::{Lowered, Operand};
use crate::types::Base;

pub const TABLE: &[Intrinsic] = &[
    ("GroupMemoryBarrier", 0..=0, named),
    ("DeviceMemoryBarrier", 0..=0, named),
    ("AllMemoryBarrier", 0..=0, named),
    ("GroupMemoryBarrierWithGroupSync", 0..=0, named),
    ("DeviceMemoryBarrierWithGroupSync", 0..=0, named),
    ("AllMemoryBarrierWithGroupSync", 0..=0, named),
    ("Barrier", 2..=2, flagged),
];

const UAV_MEMORY: u64 = 1;
const GROUP_SHARED_MEMORY: u64 = 2;
const ALL_MEMORY: u64 = 15;
const GROUP_SYNC: u64 = 1;
/// `GROUP_SCOPE` and `DEVICE_SCOPE`. `globallycoherent` decides how far a fence is seen.
const SCOPES: u64 = 6;

fn named(call: &mut Call) -> Lowered<Operand> {
    call.cx.code.push(StatementKind::Barrier(Barrier {
        group_memory: !call.name.starts_with("Device"),
        device_memory: !call.name.starts_with("Group"),
        sync: call.name.ends_with("Sync"),
    }));
    call.void()
}

/// `Barrier(memory or resource, semantics)`. Memory is fenced only within a scope.
fn flagged(call: &mut Call) -> Lowered<Operand> {
    let memory = match call.cx.types.as_object(call.arguments[0].ty) {
        Some(object) if object.is_writable() => UAV_MEMORY,
        Some(_) => {
            return Err(call.cx.mismatch(&call.arguments[0], "flags or a writable resource"));
        }
        None => flags(call, 0, ALL_MEMORY)?,
    };
    let semantics = flags(call, 1, GROUP_SYNC | SCOPES)?;
    let fences = |kind| memory & kind != 0 && semantics & SCOPES != 0;
    let (group_memory, device_memory) = (fences(GROUP_SHARED_MEMORY), fences(UAV_MEMORY));
    let sync = semantics & GROUP_SYNC != 0;
    if group_memory || device_memory || sync {
        call.cx.code.push(StatementKind::Barrier(Barrier { group_memory, device_memory, sync }));
    }
    call.void()
}

fn flags(call: &mut Call, position: usize, all: u64) -> Lowered<u64> {
    let (value, span) = (call.value(position, Base::Uint, 1)?, call.arguments[position].span);
    match call.cx.code.constant_of(value) {
        Some([flags, ..]) if flags & !all == 0 => Ok(flags),
        Some([flags, ..]) => {
            Err(call.cx.error(span, format!("`Barrier` has no flags {flags:#x} here")))
        }
        None => Err(call.cx.refuse(span, "the flags of `Barrier` must be constant")),
    }
}
