//! Integer and floating-point arithmetic on vectors.

use super::Selector;
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::machine::Value;
use crate::vector::{DoubleOp, FloatOp, FloatUnaryOp, IntOp, Rounding};

fn round(rounding: Rounding) -> Opcode {
    match rounding {
        Rounding::NearestEven => FRINTN,
        Rounding::Down => FRINTM,
        Rounding::Up => FRINTP,
        Rounding::TowardZero => FRINTZ,
    }
}

const fn shift_right(opcode: Opcode, count: u32) -> Opcode {
    opcode.with(64 - count, 16)
}

impl Selector<'_> {
    pub(super) fn vector_int(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let opcode = match (op, self.code.word(b)) {
            (IntOp::Shl | IntOp::ShrU | IntOp::ShrS, Some(0)) => return a,
            (IntOp::Shl, Some(count)) => return self.unary(SHL.with(32 + count, 16), a),
            (IntOp::ShrU, Some(count)) => return self.unary(shift_right(USHR, count), a),
            (IntOp::ShrS, Some(count)) => return self.unary(shift_right(SSHR, count), a),
            (IntOp::Shl, None) => USHL,
            (IntOp::ShrU | IntOp::ShrS, None) => {
                let leftwards = self.unary(NEG, b);
                return self.binary(if op == IntOp::ShrU { USHL } else { SSHL }, a, leftwards);
            }
            (IntOp::MulHigh, _) => {
                let [low, high] = [UMULL, UMULL2].map(|opcode| self.binary(opcode, a, b));
                return self.binary(UZP2, low, high);
            }
            (IntOp::And | IntOp::AndNot | IntOp::Or | IntOp::Xor, _) => {
                return self.logic(op, a, b);
            }
            (IntOp::Add, _) => ADD,
            (IntOp::Sub, _) => SUB,
            (IntOp::Mul, _) => MUL,
            (IntOp::MinS, _) => SMIN,
            (IntOp::MinU, _) => UMIN,
            (IntOp::MaxS, _) => SMAX,
            (IntOp::MaxU, _) => UMAX,
        };
        self.binary(opcode, a, b)
    }

    pub(super) fn count_bits(&mut self, a: Value) -> Value {
        [CNT, UADDLP_BYTES, UADDLP_HALVES].into_iter().fold(a, |a, opcode| self.unary(opcode, a))
    }

    pub(super) fn float(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        let is_number = self.code.word(b).is_some_and(|word| !f32::from_bits(word).is_nan());
        let opcode = match op {
            FloatOp::Add => FADD,
            FloatOp::Sub => FSUB,
            FloatOp::Mul => FMUL,
            FloatOp::Div => FDIV,
            FloatOp::MinOrSecond | FloatOp::MaxOrSecond if !(is_number && self.is_quiet(a)) => {
                let (greater, less) = if op == FloatOp::MinOrSecond { (b, a) } else { (a, b) };
                let takes_first = self.binary(FCMGT, greater, less);
                return self.select(takes_first, a, b);
            }
            FloatOp::Min | FloatOp::MinOrSecond => return self.extreme(FMINNM, a, b),
            FloatOp::Max | FloatOp::MaxOrSecond => return self.extreme(FMAXNM, a, b),
        };
        self.binary(opcode, a, b)
    }

    /// The instructions pass over only a quiet NaN.
    fn extreme(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|x| if self.is_quiet(x) { x } else { self.binary(opcode, x, x) });
        self.binary(opcode, a, b)
    }

    /// Whether a value is sure to be no signalling NaN.
    fn is_quiet(&self, value: Value) -> bool {
        const ARITHMETIC: [Opcode; 12] =
            [FADD, FSUB, FMUL, FDIV, FMLA, FMLS, FMINNM, FMAXNM, FSQRT, FRINTM, FCVTL, SCVTF];
        self.code.word(value).is_some_and(|word| !f32::from_bits(word).is_nan())
            || self.origin(value).is_some_and(|(opcode, _)| ARITHMETIC.contains(&opcode))
    }

    pub(super) fn float_unary(&mut self, op: FloatUnaryOp, x: Value) -> Value {
        let opcode = match op {
            FloatUnaryOp::Sqrt => FSQRT,
            FloatUnaryOp::Rsqrt => {
                let (root, one) = (self.unary(FSQRT, x), self.code.splat(1f32.to_bits()));
                return self.binary(FDIV, one, root);
            }
            FloatUnaryOp::Round(rounding) => round(rounding),
            FloatUnaryOp::ToInt | FloatUnaryOp::ToSmallInt => FCVTZS,
            FloatUnaryOp::ToUint => FCVTZU,
            FloatUnaryOp::FromInt => SCVTF,
            FloatUnaryOp::FromUint => UCVTF,
            FloatUnaryOp::HalfToFloat => {
                let halves = match self.origin(x) {
                    Some((opcode, words)) if opcode == shift_right(USHR, 16) => {
                        self.unary(SHRN_16, words)
                    }
                    _ => self.unary(XTN_TO_HALVES, x),
                };
                return self.unary(FCVTL, halves);
            }
            FloatUnaryOp::FloatToHalf | FloatUnaryOp::FloatToHalfTowardZero => {
                let halves = self.unary(FCVTN, x);
                let nearest = self.unary(UXTL_HALVES, halves);
                if op == FloatUnaryOp::FloatToHalf {
                    return nearest;
                }
                // Where rounding went away from zero, a mask of ones steps back.
                let rounded = self.unary(FCVTL, halves);
                let has_grown = self.binary(FACGT, rounded, x);
                return self.binary(ADD, nearest, has_grown);
            }
        };
        self.unary(opcode, x)
    }

    pub(super) fn double(&mut self, op: DoubleOp, x: &[Value]) -> Value {
        let inst = match op {
            DoubleOp::Add => Inst::binary(FADD, x[0], x[1]),
            DoubleOp::Sub => Inst::binary(FSUB, x[0], x[1]),
            DoubleOp::Mul => Inst::binary(FMUL, x[0], x[1]),
            DoubleOp::Div => Inst::binary(FDIV, x[0], x[1]),
            DoubleOp::Fma => Inst::binary(FMLA, x[0], x[1]).tied(x[2]),
            DoubleOp::Round(rounding) => Inst::new(round(rounding)).first(x[0]),
            DoubleOp::FromFloat => Inst::new(FCVTL).first(x[0]),
            DoubleOp::ToFloat => Inst::new(FCVTN).first(x[0]),
        };
        self.code.vector(Inst { opcode: inst.opcode.on_pairs(), ..inst })
    }
}
