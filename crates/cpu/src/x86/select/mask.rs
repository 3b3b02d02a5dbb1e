//! Comparisons, logic on masks, and selection by them.
//!
//! With AVX-512 a mask is a mask register. Otherwise it is a vector whose lanes are all ones or all
//! zeros.

use super::Selector;
use crate::machine::{Bank, Condition, Immediate, Rm, Value};
use crate::vector::{FloatCondition, IntCondition, IntOp, Reg};
use crate::x86::Inst;
use crate::x86::opcode::*;
use crate::x86::registers::*;

/// The immediates of `vcmpps`. The first six are also those of `vpcmpd`, and SSE has seven.
pub(super) mod predicate {
    pub const EQUAL: u8 = 0;
    pub const LESS: u8 = 1;
    pub const LESS_EQUAL: u8 = 2;
    pub const NOT_EQUAL: u8 = 4;
    pub const NOT_LESS: u8 = 5;
    pub const NOT_LESS_EQUAL: u8 = 6;
    pub const ORDERED: u8 = 7;
    pub const NOT_GREATER_EQUAL: u8 = 9;
    pub const NOT_GREATER: u8 = 10;
    pub const GREATER_EQUAL: u8 = 13;
    pub const GREATER: u8 = 14;
    /// Flipping this bit negates any of them.
    pub const NEGATE: u8 = 4;
}

use predicate::*;

impl Selector<'_> {
    pub(super) fn mask_bank(&self) -> Bank {
        if self.avx512 { Bank::Mask } else { Bank::Vector }
    }

    fn mask(&mut self, inst: Inst) -> Value {
        self.code.define(self.mask_bank(), inst)
    }

    pub(super) fn all_lanes(&self) -> u32 {
        (1 << self.lanes) - 1
    }

    pub(super) fn mask_constant(&mut self, bits: u32) -> Value {
        if self.avx512 {
            self.code.constant(Bank::Mask, bits & self.all_lanes())
        } else {
            self.code.lanes(|lane| (bits >> lane & 1).wrapping_neg())
        }
    }

    fn is_full(&self, mask: Value) -> bool {
        self.code.word(mask) == Some(if self.avx512 { self.all_lanes() } else { u32::MAX })
    }

    /// The mask of a memory access, unless every lane is known to be on.
    pub(super) fn optional_mask(&self, operands: &[Reg]) -> Option<Value> {
        operands.first().map(|&mask| self.value(mask)).filter(|&mask| !self.is_full(mask))
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> Value {
        self.code.general(Inst::unary(if self.avx512 { KMOVW_TO_GENERAL } else { VMOVMSKPS }, mask))
    }

    pub(super) fn compare(&mut self, predicate: u8, a: Value, b: Value) -> Value {
        self.mask(match predicate {
            GREATER_EQUAL if self.sse => Inst::binary(VCMPPS, b, a).byte(LESS_EQUAL),
            _ => Inst::binary(VCMPPS, a, b).byte(predicate),
        })
    }

    /// Takes the predicate for the operands as given, and that for them exchanged.
    fn compare_folded(&mut self, opcode: Opcode, predicates: [u8; 2], a: Reg, b: Reg) -> Value {
        let exchange = !self.sse && self.prefers_rm(opcode, a) && !self.prefers_rm(opcode, b);
        let (a, b) = if exchange { (b, a) } else { (a, b) };
        self.mask(self.with_operands(opcode, a, b).byte(predicates[usize::from(exchange)]))
    }

    pub(super) fn compare_floats(&mut self, condition: FloatCondition, a: Reg, b: Reg) -> Value {
        let predicates = match condition {
            FloatCondition::Equal => [EQUAL; 2],
            FloatCondition::NotEqual => [NOT_EQUAL; 2],
            FloatCondition::Less => [LESS, GREATER],
            FloatCondition::NotLess => [NOT_LESS, NOT_GREATER],
            FloatCondition::LessEqual => [LESS_EQUAL, GREATER_EQUAL],
            FloatCondition::NotLessEqual => [NOT_LESS_EQUAL, NOT_GREATER_EQUAL],
        };
        self.compare_folded(VCMPPS, predicates, a, b)
    }

    pub(super) fn compare_ints(&mut self, condition: IntCondition, a: Reg, b: Reg) -> Value {
        if !self.avx512 {
            return self.compare_ints_avx2(condition, a, b);
        }
        if let IntCondition::Equal | IntCondition::NotEqual = condition
            && self.word(b) == Some(0)
            && let Some(and @ Inst { opcode: VPAND, mask: None, .. }) = self.absorbable(a)
        {
            let opcode = if condition == IntCondition::Equal { VPTESTNMD } else { VPTESTMD };
            return self.mask(Inst { opcode, ..and });
        }
        let (opcode, predicates) = match condition {
            IntCondition::Equal => (VPCMPD, [EQUAL; 2]),
            IntCondition::NotEqual => (VPCMPD, [NOT_EQUAL; 2]),
            IntCondition::LessS => (VPCMPD, [LESS, NOT_LESS_EQUAL]),
            IntCondition::LessEqualS => (VPCMPD, [LESS_EQUAL, NOT_LESS]),
            IntCondition::LessU => (VPCMPUD, [LESS, NOT_LESS_EQUAL]),
            IntCondition::LessEqualU => (VPCMPUD, [LESS_EQUAL, NOT_LESS]),
        };
        self.compare_folded(opcode, predicates, a, b)
    }

    /// AVX2 has only "equal" and the signed "greater".
    fn compare_ints_avx2(&mut self, condition: IntCondition, a: Reg, b: Reg) -> Value {
        let (x, y) = (self.value(a), self.value(b));
        let (opposite, negate) = match condition {
            IntCondition::Equal => (self.folded(VPCMPEQD, a, b), false),
            IntCondition::NotEqual => (self.folded(VPCMPEQD, a, b), true),
            IntCondition::LessS => (self.folded(VPCMPGTD, b, a), false),
            IntCondition::LessEqualS => (self.folded(VPCMPGTD, a, b), true),
            IntCondition::LessEqualU => (self.at_most(x, y), false),
            IntCondition::LessU => match self.word(b).and_then(|word| word.checked_sub(1)) {
                Some(limit) => {
                    let limit = self.code.splat(limit);
                    (self.at_most(x, limit), false)
                }
                None => (self.at_most(y, x), true),
            },
        };
        if negate { self.not(opposite) } else { opposite }
    }

    fn at_most(&mut self, a: Value, b: Value) -> Value {
        let least = self.binary(VPMINUD, a, b);
        self.binary(VPCMPEQD, least, a)
    }

    fn not(&mut self, mask: Value) -> Value {
        match self.negation(mask) {
            Some(opposite) => opposite,
            None if self.avx512 => self.mask(Inst::unary(KNOTW, mask)),
            None => self.with_constant(VPXOR, mask, u32::MAX),
        }
    }

    /// The mask of which this one was just made the opposite.
    fn negation(&self, mask: Value) -> Option<Value> {
        match self.code.repeatable(mask)? {
            Inst { opcode: KNOTW, rm: Rm::Register(opposite), .. } => Some(opposite),
            Inst { opcode: VPXOR, first, rm: Rm::Register(ones), .. } if self.is_full(ones) => {
                first
            }
            _ => None,
        }
    }

    /// The comparison that makes a mask, or its opposite, if it can take a write mask.
    fn maskable_comparison(&self, mask: Reg, negate: bool) -> Option<Inst> {
        let inst = self.absorbable(mask).filter(|inst| self.avx512 && inst.mask.is_none())?;
        match (inst.opcode, inst.immediate) {
            (VCMPPS | VPCMPD | VPCMPUD, Immediate::Byte(predicate)) => {
                Some(inst.byte(if negate { predicate ^ NEGATE } else { predicate }))
            }
            (VPTESTMD | VPTESTNMD, _) if !negate => Some(inst),
            (VPTESTMD, _) => Some(Inst { opcode: VPTESTNMD, ..inst }),
            (VPTESTNMD, _) => Some(Inst { opcode: VPTESTMD, ..inst }),
            _ => None,
        }
    }

    pub(super) fn logic(&mut self, op: IntOp, a: Reg, b: Reg) -> Value {
        let (x, y) = (self.value(a), self.value(b));
        let [and, and_not, or, xor] =
            if self.avx512 { [KANDW, KANDNW, KORW, KXORW] } else { [VPAND, VPANDN, VPOR, VPXOR] };
        let inst = match op {
            IntOp::Xor | IntOp::AndNot if self.is_full(x) => return self.not(y),
            IntOp::Xor if self.is_full(y) => return self.not(x),
            IntOp::Xor => Inst::binary(xor, x, y),
            IntOp::Or => Inst::binary(or, x, y),
            IntOp::AndNot => match (self.maskable_comparison(b, true), self.negation(y)) {
                (Some(comparison), _) => comparison.masked(x),
                (None, Some(opposite)) => Inst::binary(and, x, opposite),
                (None, None) => Inst::binary(and_not, y, x),
            },
            IntOp::And => [(b, x), (a, y)]
                .into_iter()
                .find_map(|(one, other)| {
                    let masked =
                        self.maskable_comparison(one, false).map(|inst| inst.masked(other));
                    let opposite = || self.negation(self.value(one));
                    masked.or_else(|| Some(Inst::binary(and_not, opposite()?, other)))
                })
                .unwrap_or(Inst::binary(and, x, y)),
            _ => unreachable!("{op:?} is not defined on masks"),
        };
        self.mask(inst)
    }

    /// Sets the flags, and returns the condition under which some lane is on.
    pub(super) fn test_any(&mut self, reg: Reg) -> Condition {
        let mask = self.value(reg);
        if let Some(opposite) = self.negation(mask) {
            return self.test_all(opposite).negated();
        }
        let (zero, carry) = (ZERO, BELOW);
        let (inst, none) = match self.absorbable(reg) {
            Some(inst @ Inst { opcode: KORW, .. }) => (Inst { opcode: KORTESTW, ..inst }, zero),
            Some(inst @ Inst { opcode: KANDW, .. }) => (Inst { opcode: KTESTW, ..inst }, zero),
            Some(inst @ Inst { opcode: KANDNW, .. }) => (Inst { opcode: KTESTW, ..inst }, carry),
            Some(inst @ Inst { opcode: VPAND, .. }) => (Inst { opcode: VTESTPS, ..inst }, zero),
            Some(inst @ Inst { opcode: VPANDN, .. }) => (Inst { opcode: VTESTPS, ..inst }, carry),
            _ => (Inst::binary(if self.avx512 { KORTESTW } else { VTESTPS }, mask, mask), zero),
        };
        self.code.effect(Inst { result: None, ..inst });
        none.negated()
    }

    /// Sets the flags, and returns the condition under which every lane is on.
    pub(super) fn test_all(&mut self, mask: Value) -> Condition {
        let inst = match self.avx512 {
            true => Inst::binary(KORTESTW, mask, mask),
            false => Inst::binary(VTESTPS, mask, self.code.splat(u32::MAX)),
        };
        self.code.effect(inst);
        BELOW
    }

    pub(super) fn select(&mut self, mask: Reg, on: Reg, off: Reg) -> Value {
        let (mask, on, off) = match self.negation(self.value(mask)) {
            Some(opposite) => (opposite, off, on),
            None => (self.value(mask), on, off),
        };
        let off = self.value(off);
        if self.avx512
            && let Some(inst) = self.absorbable(on)
            && let Some(masked) = self.under_mask(mask, inst, off)
        {
            return self.code.vector(masked);
        }
        self.blend(mask, self.value(on), off)
    }

    /// An instruction that leaves `off` in the lanes that are off, if AVX-512 has one.
    fn under_mask(&self, mask: Value, inst: Inst, off: Value) -> Option<Inst> {
        // A plain load stays one, for the sake of the prefetcher.
        let is_load =
            inst.opcode == VBROADCASTSS || (inst.opcode == VMOVUPS && inst.mask.is_some());
        if !(inst.opcode.has(WORDWISE) || is_load) || inst.opcode == VBLENDMPS {
            return None;
        }
        let inst = match (inst.mask, inst.tied) {
            (Some(own), None) if own == mask => inst,
            (Some(_), _) => return None,
            (None, _) => inst.masked(mask),
        };
        match inst.tied {
            Some(tied) => (tied == off).then_some(inst),
            None if self.code.word(off) == Some(0) => Some(inst),
            None => Some(inst.tied(off)),
        }
    }

    /// The result of an instruction in the lanes that are on, and `off` in the others.
    pub(super) fn choose(&mut self, mask: Value, inst: Inst, off: Value) -> Value {
        match self.under_mask(mask, inst, off).filter(|_| self.avx512) {
            Some(masked) => self.code.vector(masked),
            None => {
                let on = self.code.vector(inst);
                self.blend(mask, on, off)
            }
        }
    }

    pub(super) fn blend(&mut self, mask: Value, on: Value, off: Value) -> Value {
        let inst = match (self.avx512, self.code.word(on), self.code.word(off)) {
            (true, _, Some(0)) if !self.code.is_constant(on) => {
                Inst::unary(VMOVAPS, on).masked(mask)
            }
            (true, ..) => Inst::binary(VBLENDMPS, off, on).masked(mask),
            (false, _, Some(0)) => Inst::binary(VPAND, mask, on),
            (false, Some(0), _) => Inst::binary(VPANDN, mask, off),
            (false, Some(u32::MAX), _) => Inst::binary(VPOR, mask, off),
            _ if self.sse => return self.sse_blend(mask, on, off),
            (false, ..) => Inst::binary(VBLENDVPS, off, on).masked(mask),
        };
        self.code.vector(inst)
    }
}
