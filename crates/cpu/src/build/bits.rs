//! Bit counting and halves, by hand where the processor has no instruction for them.

use super::arithmetic::Arithmetic;
use crate::lane::{FloatOp, FloatUnaryOp, IntCondition, IntOp, Kind, Op, Rounding, SIGN, Value};

/// How much larger a float's exponent bias is than a half's, in the float's place.
const BIAS_DIFFERENCE: u32 = (127 - 15) << 23;
/// The smallest denormal half.
const HALF_UNIT: f32 = 1.0 / (1 << 24) as f32;

impl Arithmetic<'_> {
    /// `(a >> shift) & mask`
    fn field(&mut self, a: Value, shift: u32, mask: u32) -> Value {
        let lowered = self.b.int_with(IntOp::ShrU, a, shift);
        self.b.int_with(IntOp::And, lowered, mask)
    }

    pub fn count_bits(&mut self, mut a: Value) -> Value {
        if self.target.has_count_bits && self.b.kernel.constant(a).is_none() {
            return self.b.intern(Op::CountBits, &[a], Kind::Int);
        }
        for (width, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0F0F_0F0F)] {
            let [low, high] = [0, width].map(|shift| self.field(a, shift, mask));
            a = self.b.add(low, high);
        }
        let sums = self.b.int_with(IntOp::Mul, a, 0x0101_0101);
        self.b.int_with(IntOp::ShrU, sums, 24)
    }

    pub fn reverse_bits(&mut self, mut a: Value) -> Value {
        let steps = [0x5555_5555, 0x3333_3333, 0x0F0F_0F0F, 0x00FF_00FF, 0x0000_FFFF];
        for (step, mask) in steps.into_iter().enumerate() {
            let [low, high] = [0, 1 << step].map(|shift| self.field(a, shift, mask));
            let raised = self.b.int_with(IntOp::Shl, low, 1 << step);
            a = self.b.or(raised, high);
        }
        a
    }

    /// The index of the highest set bit, or all ones.
    pub fn highest_bit(&mut self, a: Value) -> Value {
        if self.target.has_leading_zeros && self.b.kernel.constant(a).is_none() {
            let zeros = self.b.intern(Op::LeadingZeros, &[a], Kind::Int);
            return self.b.subtract_from(31, zeros);
        }
        // With the next bit clear, converting cannot round up to the next power of two.
        let next = self.b.int_with(IntOp::ShrU, a, 1);
        let sparse = self.b.int(IntOp::AndNot, a, next);
        let float = self.b.float_unary(FloatUnaryOp::FromUint, sparse);
        let exponent = self.b.int_with(IntOp::ShrU, float, 23);
        let index = self.b.int_with(IntOp::Sub, exponent, 127);
        self.b.int_with(IntOp::MaxS, index, u32::MAX)
    }

    /// Of the low 16 bits.
    pub fn half_to_float(&mut self, half: Value) -> Value {
        if self.target.has_half_conversions || self.b.kernel.constant(half).is_some() {
            return self.b.float_unary(FloatUnaryOp::HalfToFloat, half);
        }
        let magnitude = self.b.int_with(IntOp::And, half, 0x7FFF);
        let raised = self.b.int_with(IntOp::Shl, magnitude, 13);
        let normal = self.b.int_with(IntOp::Add, raised, BIAS_DIFFERENCE);
        let special = self.b.int_with(IntOp::Add, raised, 2 * BIAS_DIFFERENCE);
        let units = self.b.float_unary(FloatUnaryOp::FromInt, magnitude);
        let denormal = self.b.float_with(FloatOp::Mul, units, HALF_UNIT);

        let is_finite = self.b.compare_with(IntCondition::LessS, magnitude, 0x7C00);
        let is_denormal = self.b.compare_with(IntCondition::LessS, magnitude, 0x0400);
        let large = self.b.select(is_finite, normal, special);
        let magnitude = self.b.select(is_denormal, denormal, large);
        let sign = self.b.int_with(IntOp::And, half, 0x8000);
        let sign = self.b.int_with(IntOp::Shl, sign, 16);
        self.b.or(magnitude, sign)
    }

    /// Rounds to nearest even, or else toward zero.
    pub fn float_to_half(&mut self, x: Value, to_nearest: bool) -> Value {
        if self.target.has_half_conversions || self.b.kernel.constant(x).is_some() {
            use FloatUnaryOp::{FloatToHalf, FloatToHalfTowardZero};
            return self
                .b
                .float_unary(if to_nearest { FloatToHalf } else { FloatToHalfTowardZero }, x);
        }
        let magnitude = self.b.int_with(IntOp::And, x, !SIGN);
        let mut units = self.b.float_with(FloatOp::Mul, magnitude, HALF_UNIT.recip());
        let mut rebiased = self.b.int_with(IntOp::Sub, magnitude, BIAS_DIFFERENCE);
        if to_nearest {
            units = self.b.float_unary(FloatUnaryOp::Round(Rounding::NearestEven), units);
            let is_odd = self.field(magnitude, 13, 1);
            let half_way = self.b.int_with(IntOp::Add, is_odd, 0xFFF);
            rebiased = self.b.add(rebiased, half_way);
        }
        let denormal = self.b.float_unary(FloatUnaryOp::ToInt, units);
        let normal = self.b.int_with(IntOp::ShrU, rebiased, 13);
        let normal = self.b.int_with(IntOp::MinU, normal, if to_nearest { 0x7C00 } else { 0x7BFF });

        let infinity = f32::INFINITY.to_bits();
        let mut half = self.b.constant(0x7E00);
        let steps = [
            (infinity + 1, self.b.constant(0x7C00)),
            (infinity, normal),
            ((1024.0 * HALF_UNIT).to_bits(), denormal),
        ];
        for (limit, below) in steps {
            let is_below = self.b.compare_with(IntCondition::LessS, magnitude, limit);
            half = self.b.select(is_below, below, half);
        }
        let sign = self.field(x, 16, 0x8000);
        self.b.or(half, sign)
    }
}
