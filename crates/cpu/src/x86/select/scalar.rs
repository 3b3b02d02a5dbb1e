//! Operations on general registers.

use super::Selector;
use crate::machine::{Address, Condition, Rm, Value};
use crate::vector::{IntCondition, IntOp, Reg, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;
use crate::x86::registers::*;

impl Selector<'_> {
    pub(super) fn scalar_int(&mut self, op: IntOp, mut a: Reg, mut b: Reg) -> Value {
        let commutes = matches!(op, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor);
        if commutes && self.word(a).is_some() {
            (a, b) = (b, a);
        }
        let (x, y, word) = (self.value(a), self.value(b), self.word(b));
        match (op, word) {
            (IntOp::Shl | IntOp::ShrU | IntOp::ShrS, None) if self.sse => {
                return self.sse_scalar_shift(op, x, y);
            }
            (IntOp::AndNot, _) if self.sse => {
                let kept = self.code.general(Inst::new(XOR_IMMEDIATE).tied(y).word(u32::MAX));
                return self.code.general(Inst::unary(AND, x).tied(kept));
            }
            _ => {}
        }
        let arithmetic = |register, immediate| match word {
            Some(word) => Inst::new(immediate).tied(x).word(word),
            None => Inst::unary(register, self.operand(register, b)).tied(x),
        };
        let shift = |register, immediate| match word {
            Some(count) => Inst::new(immediate).tied(x).byte(count as u8),
            None => Inst::binary(register, y, x),
        };
        let inst = match op {
            IntOp::Add => arithmetic(ADD, ADD_IMMEDIATE),
            IntOp::Sub => arithmetic(SUB, SUB_IMMEDIATE),
            IntOp::And => arithmetic(AND, AND_IMMEDIATE),
            IntOp::Or => arithmetic(OR, OR_IMMEDIATE),
            IntOp::Xor => arithmetic(XOR, XOR_IMMEDIATE),
            IntOp::AndNot => Inst::binary(ANDN, y, x),
            IntOp::Mul => match word {
                Some(word) => Inst::unary(IMUL_IMMEDIATE, x).word(word),
                None => Inst::unary(IMUL, y).tied(x),
            },
            IntOp::MulHigh => {
                let product = self.code.general(Inst::unary(IMUL.with(WIDE), y).tied(x));
                Inst::new(SHR.with(WIDE)).tied(product).byte(32)
            }
            IntOp::Shl => shift(SHLX, SHL),
            IntOp::ShrU => shift(SHRX, SHR),
            IntOp::ShrS => shift(SARX, SAR),
            IntOp::MinS | IntOp::MinU | IntOp::MaxS | IntOp::MaxU => {
                return self.scalar_extreme(op, x, y, false);
            }
        };
        self.code.general(inst)
    }

    /// A minimum or maximum, of 64 bits if `wide`.
    pub(super) fn scalar_extreme(&mut self, op: IntOp, a: Value, b: Value, wide: bool) -> Value {
        self.code.effect(Inst::binary(CMP.with_if(wide, WIDE), a, b));
        let is_signed = matches!(op, IntOp::MinS | IntOp::MaxS);
        let less = if is_signed { SIGNED_LESS } else { BELOW };
        let is_minimum = matches!(op, IntOp::MinS | IntOp::MinU);
        self.conditional_move(if is_minimum { less } else { less.negated() }, a, b)
    }

    pub(super) fn conditional_move(
        &mut self,
        condition: Condition,
        yes: Value,
        no: Value,
    ) -> Value {
        let (condition, yes, no) = match self.code.is_constant(yes) {
            true => (condition.negated(), no, yes),
            false => (condition, yes, no),
        };
        self.code.general(Inst::unary(CMOVO.plus(condition.0).with(WIDE), yes).tied(no))
    }

    pub(super) fn scalar_unary(&mut self, opcode: Opcode, a: Reg) -> Value {
        self.code.general(Inst::unary(opcode, self.operand(opcode, a)))
    }

    /// Sets the flags, and returns the condition to test.
    pub(super) fn compare_scalars(&mut self, condition: IntCondition, a: Reg, b: Reg) -> Condition {
        let (code, mirrored) = match condition {
            IntCondition::Equal => (ZERO, ZERO),
            IntCondition::NotEqual => (ZERO.negated(), ZERO.negated()),
            IntCondition::LessS => (SIGNED_LESS, SIGNED_LESS_EQUAL.negated()),
            IntCondition::LessEqualS => (SIGNED_LESS_EQUAL, SIGNED_LESS.negated()),
            IntCondition::LessU => (BELOW, BELOW_EQUAL.negated()),
            IntCondition::LessEqualU => (BELOW_EQUAL, BELOW.negated()),
        };
        let (code, a, b) = if self.word(a).is_some() { (mirrored, b, a) } else { (code, a, b) };
        self.code.effect(match self.word(b) {
            Some(word) => Inst::unary(CMP_IMMEDIATE, self.operand(CMP, a)).word(word),
            None => self.with_operands(CMP, a, b),
        });
        code
    }

    pub(super) fn select_scalar(&mut self, condition: IntCondition, operands: &[Reg]) -> Value {
        let condition = self.compare_scalars(condition, operands[0], operands[1]);
        self.conditional_move(condition, self.value(operands[2]), self.value(operands[3]))
    }

    pub(super) fn offset(&mut self, pointer: Reg, index: Reg, scale: u32) -> Value {
        let base = self.value(pointer);
        let constant = self.word(index).map(|word| i64::from(word as i32) * i64::from(scale));
        if let Some(Ok(displacement)) = constant.map(i32::try_from) {
            return self.code.general(Inst::unary(LEA, Address::new(base, displacement)));
        }
        let mut index = self.scalar_unary(MOVSXD, index);
        let address_scale = 1 << scale.trailing_zeros().min(3);
        let factor = scale / address_scale;
        if factor != 1 {
            index = self.code.general(if factor.is_power_of_two() {
                Inst::new(SHL.with(WIDE)).tied(index).byte(factor.ilog2() as u8)
            } else if let 3 | 5 | 9 = factor {
                Inst::unary(LEA, Address::new(index, 0).indexed(index, factor as u8 - 1))
            } else {
                Inst::unary(IMUL_IMMEDIATE.with(WIDE), index).word(factor)
            });
        }
        let address = Address::new(base, 0).indexed(index, address_scale as u8);
        self.code.general(Inst::unary(LEA, address))
    }

    /// The address at a displacement from a pointer, taking over the arithmetic that made it.
    pub(super) fn address(&self, pointer: Reg, displacement: i32) -> Address {
        let address = self.base_address(pointer, displacement);
        match self.absorbable(pointer) {
            Some(Inst { opcode: LEA, rm: Rm::Memory(sum), .. }) if sum.index.is_some() => {
                sum.plus(displacement)
            }
            _ => address,
        }
    }

    /// Like [`Self::address`], but leaves the index free.
    pub(super) fn base_address(&self, pointer: Reg, displacement: i32) -> Address {
        // Leaves room for the offsets of lanes and words.
        const LIMIT: u32 = 1 << 30;
        let mut address = Address::new(self.value(pointer), displacement);
        while let Some(&Inst { opcode: LEA, rm: Rm::Memory(sum), .. }) =
            self.code.definition(address.base)
            && sum.index.is_none()
            && (sum.displacement.unsigned_abs() | address.displacement.unsigned_abs()) < LIMIT / 2
        {
            address = sum.plus(address.displacement);
        }
        address
    }

    pub(super) fn load_scalar(&mut self, address: Address, size: Size, wide: bool) -> Value {
        let opcode = match size {
            _ if wide => MOV.with(WIDE),
            Size::Byte => MOVZX_BYTE,
            Size::Half => MOVZX_HALF,
            Size::Word => MOV,
        };
        self.code.general(Inst::unary(opcode, address))
    }

    pub(super) fn store_scalar(&mut self, address: Address, size: Size, value: Value) {
        self.code.effect(match (size, self.code.word(value)) {
            (Size::Byte, _) => Inst::binary(MOV_STORE_BYTE, value, address),
            (Size::Half, _) => Inst::binary(MOV_STORE_HALF, value, address),
            (Size::Word, Some(word)) => Inst::unary(MOV_IMMEDIATE, address).word(word),
            (Size::Word, None) => Inst::binary(MOV_STORE, value, address),
        });
    }
}
