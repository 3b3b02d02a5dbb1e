//! What takes more work with nothing past SSE4.2.

use super::Selector;
use crate::machine::{Address, Bank, Rm, Value};
use crate::vector::{BYTE_STEP, FIRST_BYTES, IntOp};
use crate::x86::Inst;
use crate::x86::opcode::*;

/// Makes the first source of a vector instruction its destination too.
pub(super) fn to_two_operands(inst: &mut Inst) {
    if inst.opcode == VTESTPS {
        inst.opcode = VPTEST;
    }
    if inst.opcode.scheme == Scheme::Legacy || inst.result.is_none() {
        return;
    }
    match (inst.opcode.layout, inst.rm) {
        (Layout::ToReg, _) => inst.tied = inst.first.take(),
        (Layout::Digit(_), Rm::Register(source)) => (inst.tied, inst.rm) = (Some(source), Rm::None),
        _ => {}
    }
}

impl Selector<'_> {
    /// Shifts every lane by the first word of `count`, whose second is zero.
    fn shift_all(&mut self, op: IntOp, a: Value, count: Value) -> Value {
        let opcode = match op {
            IntOp::Shl => VPSLLD_BY,
            IntOp::ShrU => VPSRLD_BY,
            _ => VPSRAD_BY,
        };
        self.binary(opcode, a, count)
    }

    pub(super) fn sse_shift(&mut self, op: IntOp, a: Value, counts: Value) -> Value {
        const CLEAR: u32 = 0x8080_8000;
        let shifted = [0, 1, 2, 3].map(|lane| {
            let bytes = self.code.lanes(|at| CLEAR | if at == 0 { 4 * lane } else { 0x80 });
            let count = self.binary(VPSHUFB, counts, bytes);
            self.shift_all(op, a, count)
        });
        (1..4).fold(shifted[0], |earlier, lane| {
            self.code.vector(Inst::binary(VBLENDPS, earlier, shifted[lane]).byte(1 << lane))
        })
    }

    /// Through a vector, since the scalar instruction takes its count in just one register.
    pub(super) fn sse_scalar_shift(&mut self, op: IntOp, a: Value, count: Value) -> Value {
        let [a, count] = [a, count].map(|scalar| self.unary(VMOVD, scalar));
        let shifted = self.shift_all(op, a, count);
        self.extract(shifted, 0)
    }

    /// A bit below the others gives zero a highest bit too.
    pub(super) fn sse_leading_zeros(&mut self, a: Value) -> Value {
        let odd = self.code.general(Inst::unary(LEA, Address::new(a, 1).indexed(a, 1)));
        let highest = self.code.general(Inst::unary(BSR.with(WIDE), odd));
        let bits = self.code.constant(Bank::General, 32);
        self.code.general(Inst::unary(SUB, highest).tied(bits))
    }

    pub(super) fn sse_permute(&mut self, a: Value, lanes: Value) -> Value {
        let lanes = self.with_constant(VPAND, lanes, 3);
        let starts = self.with_constant(VPMULLD, lanes, BYTE_STEP);
        let bytes = self.with_constant(VPADDD, starts, FIRST_BYTES);
        self.binary(VPSHUFB, a, bytes)
    }

    /// The instruction takes its mask in just one register.
    pub(super) fn sse_blend(&mut self, mask: Value, on: Value, off: Value) -> Value {
        let difference = self.binary(VPXOR, on, off);
        let change = self.binary(VPAND, difference, mask);
        self.binary(VPXOR, change, off)
    }
}
