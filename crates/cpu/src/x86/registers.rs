//! The registers and flags. There are 16 general registers from 0, 8 masks from 16, and 32 vectors.

use crate::machine::{Condition, Register, Registers};

pub(super) const RAX: Register = Register(0);
const RSP: Register = Register(4);
pub(super) const RSI: Register = Register(6);
const RDI: Register = Register(7);
/// As the base of an address, stands for the start of the constant pool.
pub(super) const POOL: Register = Register(24);

/// The carry flag is set.
pub(super) const BELOW: Condition = Condition(2);
pub(super) const ZERO: Condition = Condition(4);
pub(super) const BELOW_EQUAL: Condition = Condition(6);
pub(super) const SIGNED_LESS: Condition = Condition(12);
pub(super) const SIGNED_LESS_EQUAL: Condition = Condition(14);

pub(super) fn registers(vector_bytes: u8) -> Registers {
    let general = 0xffff & !(RAX.bit() | RSP.bit() | RSI.bit());
    let vectors = if vector_bytes == 64 { 0xffff_ffff } else { 0xffff };
    // `k0` cannot be a write mask.
    let allocatable = [general, 0xfe << 16, vectors << 32];
    Registers { vector_bytes, allocatable, scratch: RSI, accumulator: RAX, arguments: RDI }
}

/// As instructions encode it.
pub(super) fn number(Register(index): Register) -> u8 {
    if index < 32 { index & 15 } else { index - 32 }
}
