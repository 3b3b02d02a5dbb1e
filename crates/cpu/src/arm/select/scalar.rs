//! Operations on general registers.

use super::Selector;
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::arm::registers::*;
use crate::machine::{Address, Bank, Condition, Rm, Value};
use crate::vector::{IntCondition, IntOp};

/// Immediates of sums and comparisons are below this.
const IMMEDIATES: u32 = 1 << 12;

impl Selector<'_> {
    pub(super) fn scalar_int(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let (add, subtract) = (W_ADD_IMMEDIATE, W_SUB_IMMEDIATE);
        let with_immediate = match (op, self.code.word(b)) {
            (IntOp::Add, Some(word @ ..IMMEDIATES)) => Some(add.with(word, 10)),
            (IntOp::Sub, Some(word @ ..IMMEDIATES)) => Some(subtract.with(word, 10)),
            (IntOp::Add, Some(word)) if word.wrapping_neg() < IMMEDIATES => {
                Some(subtract.with(word.wrapping_neg(), 10))
            }
            (IntOp::And, Some(word @ 1..)) if word & word.wrapping_add(1) == 0 => {
                Some(W_UBFM.field(0, word.ilog2()))
            }
            (IntOp::Shl, Some(count)) => Some(W_UBFM.field((32 - count) % 32, 31 - count)),
            (IntOp::ShrU, Some(count)) => Some(W_UBFM.field(count, 31)),
            (IntOp::ShrS, Some(count)) => Some(W_SBFM.field(count, 31)),
            _ => None,
        };
        match with_immediate {
            Some(opcode) => self.code.general(Inst::new(opcode).first(a)),
            None => self.combine(op, a, b, false),
        }
    }

    /// Of 64 bits, if `wide`.
    pub(super) fn combine(&mut self, op: IntOp, a: Value, b: Value, wide: bool) -> Value {
        let opcode = match op {
            IntOp::Add => W_ADD,
            IntOp::Sub => W_SUB,
            IntOp::Mul => W_MUL,
            IntOp::MulHigh => {
                let product = self.code.general(Inst::binary(X_UMULL, a, b));
                return self.high_word(product);
            }
            IntOp::And => W_AND,
            IntOp::AndNot => W_BIC,
            IntOp::Or => W_ORR,
            IntOp::Xor => W_EOR,
            IntOp::Shl => W_LSLV,
            IntOp::ShrU => W_LSRV,
            IntOp::ShrS => W_ASRV,
            IntOp::MinS | IntOp::MinU | IntOp::MaxS | IntOp::MaxU => {
                self.code.effect(Inst::binary(W_CMP.wide_if(wide), a, b));
                let less = if matches!(op, IntOp::MinS | IntOp::MaxS) { LESS } else { LOWER };
                let is_minimum = matches!(op, IntOp::MinS | IntOp::MinU);
                return self.select_scalar(if is_minimum { less } else { less.negated() }, a, b);
            }
        };
        self.code.general(Inst::binary(opcode.wide_if(wide), a, b))
    }

    pub(super) fn high_word(&mut self, pair: Value) -> Value {
        self.code.general(Inst::new(X_UBFM.field(32, 63)).first(pair))
    }

    /// Sets the flags, and returns the condition to test.
    pub(super) fn compare_scalars(
        &mut self,
        condition: IntCondition,
        a: Value,
        b: Value,
    ) -> Condition {
        self.code.effect(match self.code.word(b) {
            Some(word @ ..IMMEDIATES) => Inst::new(W_CMP_IMMEDIATE.with(word, 10)).first(a),
            _ => Inst::binary(W_CMP, a, b),
        });
        match condition {
            IntCondition::Equal => EQUAL,
            IntCondition::NotEqual => NOT_EQUAL,
            IntCondition::LessS => LESS,
            IntCondition::LessEqualS => LESS_OR_EQUAL,
            IntCondition::LessU => LOWER,
            IntCondition::LessEqualU => LOWER_OR_SAME,
        }
    }

    pub(super) fn select_scalar(&mut self, condition: Condition, yes: Value, no: Value) -> Value {
        self.code.general(Inst::binary(X_CSEL.with(condition.0.into(), 12), yes, no))
    }

    pub(super) fn offset(&mut self, pointer: Value, index: Value, scale: u32) -> Value {
        let constant = self.code.word(index).map(|word| i64::from(word as i32) * i64::from(scale));
        if let Some(Ok(displacement)) = constant.map(i32::try_from) {
            return self.pointer_to(Address::new(pointer, displacement));
        }
        let inst = if scale.is_power_of_two() && scale <= 16 {
            Inst::binary(X_ADD_SXTW.with(scale.ilog2(), 10), pointer, index)
        } else {
            Inst::binary(X_SMADDL, index, self.code.constant(Bank::General, scale)).masked(pointer)
        };
        self.code.general(inst)
    }

    /// The address at a displacement from a pointer, taking over any constant that was added to it.
    pub(super) fn address(&self, pointer: Value, displacement: i32) -> Address {
        // Leaves room for the offsets of lanes and words.
        const LIMIT: u32 = 1 << 29;
        match self.code.definition(pointer) {
            Some(&Inst { opcode: LEA, rm: Rm::Memory(sum), .. })
                if (sum.displacement.unsigned_abs() | displacement.unsigned_abs()) < LIMIT =>
            {
                sum.plus(displacement)
            }
            _ => Address::new(pointer, displacement),
        }
    }

    pub(super) fn pointer_to(&mut self, address: Address) -> Value {
        match address {
            Address { index: Some(index), base, scale, .. } => {
                self.code.general(Inst::binary(X_ADD_UXTW.with(scale.ilog2(), 10), base, index))
            }
            Address { displacement: 0, base, .. } => base,
            _ => self.code.general(Inst::unary(LEA, address)),
        }
    }

    pub(super) fn load_scalar(&mut self, address: Address, bytes: u8) -> Value {
        self.code.general(Inst::unary(access(bytes.ilog2() as u8, false, true), address))
    }

    pub(super) fn store_scalar(&mut self, address: Address, bytes: u8, value: Value) {
        self.code.effect(Inst::binary(access(bytes.ilog2() as u8, false, false), value, address));
    }
}
