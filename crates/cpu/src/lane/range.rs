//! What a float can be, as far as its definition shows. This saves the work for NaN and overflow.

use super::{FloatOp, FloatUnaryOp, IntOp, Kernel, Op, Rounding, SIGN, Value};

/// How many definitions back to look.
const DEPTH: u32 = 6;

/// The ends are floats themselves, or infinite, so rounding a result between them keeps it there.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub low: f32,
    pub high: f32,
    pub may_be_nan: bool,
}

impl Range {
    const ANY: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY, may_be_nan: true };

    fn between(low: f32, high: f32) -> Self {
        Self { low, high, may_be_nan: false }
    }

    pub fn is_within(self, low: f32, high: f32) -> bool {
        !self.may_be_nan && low <= self.low && self.high <= high
    }

    fn join(self, other: Self) -> Self {
        let may_be_nan = self.may_be_nan || other.may_be_nan;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), may_be_nan }
    }

    fn negated_if(self, negates: bool) -> Self {
        if negates { Self { low: -self.high, high: -self.low, ..self } } else { self }
    }

    /// Of an operation that rises or falls with each operand. One step more on either side allows
    /// for fusing, and zero for flushing.
    fn combine(self, other: Self, op: fn(f32, f32) -> f32) -> Self {
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| op(a, b)));
        let corners = corners.as_flattened().iter().copied();
        if !corners.clone().all(f32::is_finite) {
            return Self::ANY;
        }
        let (low, high) = (corners.clone().fold(0.0, f32::min), corners.fold(0.0, f32::max));
        let (low, high) = (if low < 0.0 { low.next_down() } else { 0.0 }, high.next_up());
        Self { low, high, may_be_nan: self.may_be_nan || other.may_be_nan }
    }

    fn plus(self, other: Self) -> Self {
        self.combine(other, |a, b| a + b)
    }

    fn times(self, other: Self) -> Self {
        self.combine(other, |a, b| a * b)
    }

    /// The lesser, or `other` if either is NaN.
    fn min_or_second(self, other: Self) -> Self {
        let high = if self.may_be_nan { other.high } else { self.high.min(other.high) };
        Self { low: self.low.min(other.low), high, ..other }
    }
}

impl Kernel {
    pub(super) fn range(&self, value: Value) -> Range {
        self.range_within(value, DEPTH)
    }

    fn range_within(&self, value: Value, depth: u32) -> Range {
        let definition = &self[value];
        let operands = &definition.operands;
        let operand = |i: usize| match depth {
            0 => Range::ANY,
            _ => self.range_within(operands[i], depth - 1),
        };
        match definition.op {
            Op::Constant(bits) if f32::from_bits(bits).is_normal() || bits << 1 == 0 => {
                Range::between(f32::from_bits(bits), f32::from_bits(bits))
            }
            Op::FloatUnary(FloatUnaryOp::FromInt) if !self[operands[0]].bounds.is_natural() => {
                Range::between(i32::MIN as f32, i32::MAX as f32)
            }
            Op::FloatUnary(FloatUnaryOp::FromInt | FloatUnaryOp::FromUint) => {
                let bounds = self[operands[0]].bounds;
                Range::between(bounds.min as f32, bounds.max as f32)
            }
            Op::FloatUnary(FloatUnaryOp::Round(_)) => {
                let range = operand(0);
                Range { low: range.low.floor(), high: range.high.ceil(), ..range }
            }
            Op::Float(op) | Op::Precise(op) => match op {
                FloatOp::Sub if self.is_floor_of(operands[1], operands[0]) => {
                    Range { may_be_nan: true, ..Range::between(0.0, 1.0) }
                }
                FloatOp::Add | FloatOp::Sub => {
                    operand(0).plus(operand(1).negated_if(op == FloatOp::Sub))
                }
                FloatOp::Mul => operand(0).times(operand(1)),
                FloatOp::MinOrSecond => operand(0).min_or_second(operand(1)),
                FloatOp::MaxOrSecond => operand(0)
                    .negated_if(true)
                    .min_or_second(operand(1).negated_if(true))
                    .negated_if(true),
                FloatOp::Div | FloatOp::Min | FloatOp::Max => Range::ANY,
            },
            Op::Fma { negate_product, negate_addend } => {
                let product = operand(0).times(operand(1)).negated_if(negate_product);
                product.plus(operand(2).negated_if(negate_addend))
            }
            Op::Int(IntOp::And) if self.constant(operands[1]) == Some(!SIGN) => {
                let range = operand(0);
                Range { low: 0.0, high: range.high.max(-range.low), ..range }
            }
            Op::Select => operand(1).join(operand(2)),
            _ => Range::ANY,
        }
    }

    fn is_floor_of(&self, floor: Value, value: Value) -> bool {
        self[floor].op == Op::FloatUnary(FloatUnaryOp::Round(Rounding::Down))
            && self[floor].operands[0] == value
    }
}
