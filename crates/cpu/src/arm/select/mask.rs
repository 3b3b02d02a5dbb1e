//! Comparisons, logic on masks, and selection by them.

use super::Selector;
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::arm::registers::{EQUAL, NOT_EQUAL};
use crate::machine::{Condition, Value};
use crate::vector::{FloatCondition, IntCondition, IntOp};

impl Selector<'_> {
    pub(super) fn is_full(&self, mask: Value) -> bool {
        self.code.word(mask) == Some(u32::MAX)
    }

    pub(super) fn compare_ints(&mut self, condition: IntCondition, a: Value, b: Value) -> Value {
        let opcode = match condition {
            IntCondition::Equal | IntCondition::NotEqual => CMEQ,
            IntCondition::LessS => CMGT,
            IntCondition::LessEqualS => CMGE,
            IntCondition::LessU => CMHI,
            IntCondition::LessEqualU => CMHS,
        };
        let mask = self.binary(opcode, b, a);
        if condition == IntCondition::NotEqual { self.not(mask) } else { mask }
    }

    pub(super) fn compare_floats(
        &mut self,
        condition: FloatCondition,
        a: Value,
        b: Value,
    ) -> Value {
        match condition {
            FloatCondition::Equal => self.binary(FCMEQ, b, a),
            FloatCondition::Less => self.binary(FCMGT, b, a),
            FloatCondition::LessEqual => self.binary(FCMGE, b, a),
            _ => {
                let opposite = self.compare_floats(condition.negated(), a, b);
                self.not(opposite)
            }
        }
    }

    fn not(&mut self, a: Value) -> Value {
        self.negation(a).unwrap_or_else(|| self.unary(NOT, a))
    }

    /// The value of which this one was just made the opposite.
    fn negation(&self, value: Value) -> Option<Value> {
        self.code.repeatable(value).filter(|inst| inst.opcode == NOT)?.first
    }

    pub(super) fn logic(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        match (op, self.negation(a), self.negation(b)) {
            (IntOp::Xor, ..) if self.is_full(b) => self.not(a),
            (IntOp::Xor, ..) => self.binary(EOR, a, b),
            (IntOp::And, _, Some(b)) => self.binary(BIC, a, b),
            (IntOp::And, Some(a), _) => self.binary(BIC, b, a),
            (IntOp::And, ..) => self.binary(AND, a, b),
            (IntOp::Or, _, Some(b)) => self.binary(ORN, a, b),
            (IntOp::Or, Some(a), _) => self.binary(ORN, b, a),
            (IntOp::Or, ..) => self.binary(ORR, a, b),
            (_, _, Some(b)) => self.binary(AND, a, b),
            _ => self.binary(BIC, a, b),
        }
    }

    pub(super) fn select(&mut self, mask: Value, on: Value, off: Value) -> Value {
        match (self.negation(mask), self.code.word(on), self.code.word(off)) {
            (Some(opposite), ..) => self.select(opposite, off, on),
            (_, _, Some(0)) => self.binary(AND, on, mask),
            (_, Some(0), _) => self.binary(BIC, off, mask),
            _ => self.code.vector(Inst::binary(BIT, on, mask).tied(off)),
        }
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> Value {
        let weights = self.code.lanes(|lane| 1 << lane);
        let bits = self.binary(AND, mask, weights);
        let sum = self.unary(ADDV, bits);
        self.extract(sum, 0)
    }

    /// Sets the flags, and returns the condition under which some lane is on.
    pub(super) fn test_any(&mut self, mask: Value) -> Condition {
        if let Some(opposite) = self.negation(mask) {
            return self.test_all(opposite).negated();
        }
        self.compare_pairs(UMAXP, mask, W_CMP_IMMEDIATE);
        NOT_EQUAL
    }

    /// Sets the flags, and returns the condition under which every lane is on.
    pub(super) fn test_all(&mut self, mask: Value) -> Condition {
        self.compare_pairs(UMINP, mask, W_CMN_IMMEDIATE.with(1, 10));
        EQUAL
    }

    /// One step across lanes leaves two, which a general register holds.
    fn compare_pairs(&mut self, pairwise: Opcode, mask: Value, comparison: Opcode) {
        let halved = self.binary(pairwise, mask, mask);
        let both = self.extract_pair(halved, 0);
        self.code.effect(Inst::new(comparison.wide_if(true)).first(both));
    }
}
