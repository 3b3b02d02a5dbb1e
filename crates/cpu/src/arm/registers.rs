//! The registers and flags. There are 31 general registers from 0, and 32 vectors from 32.

use crate::machine::{Condition, Register, Registers};

pub(super) const SCRATCH: Register = Register(1);
pub(super) const ACCUMULATOR: Register = Register(16);
/// The assembler's own, for addresses that no instruction reaches.
pub(super) const TEMPORARY: Register = Register(17);
/// The lowest byte of the frame, since only displacements upwards reach far.
pub(super) const FRAME: Register = Register(27);
pub(super) const POOL: Register = Register(28);
/// Where it is a base. Elsewhere it is zero.
pub(super) const STACK: Register = Register(31);

pub(super) const REGISTERS: Registers = Registers {
    vector_bytes: 16,
    // `x0`, `x2` to `x15`, and `x19` to `x26`. A mask is a vector.
    allocatable: [0xfffd | 0xff << 19, 0, 0xffff_ffff << 32],
    scratch: SCRATCH,
    accumulator: ACCUMULATOR,
    arguments: Register(0),
};

pub(super) const EQUAL: Condition = Condition(0);
pub(super) const NOT_EQUAL: Condition = Condition(1);
pub(super) const LOWER: Condition = Condition(3);
pub(super) const LOWER_OR_SAME: Condition = Condition(9);
pub(super) const LESS: Condition = Condition(11);
pub(super) const LESS_OR_EQUAL: Condition = Condition(13);

/// As instructions encode it.
pub(super) fn number(register: Register) -> u32 {
    u32::from(register.0 & 31)
}
