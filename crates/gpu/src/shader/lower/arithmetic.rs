//! Operators and mathematical functions, with Direct3D's results where naga's differ.

use groupshared_ir::{BinaryOp, Scalar, UnaryOp};
use groupshared_passes::Interval;
use naga::{BinaryOperator as Op, Expression as E, MathFunction as Math};

use super::Lowering;
use super::builder::{Val, integer};
use crate::quirks::Quirk;
use crate::shader::output::NO_CONTRACTION;
use crate::shader::target::Language;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, value: Val) -> Val {
        let fun = match op {
            UnaryOp::NonUniform => return value,
            UnaryOp::Negate => return self.negate(value),
            UnaryOp::Not => return self.not(value),
            UnaryOp::Saturate => return self.saturate(value),
            UnaryOp::Frac => return self.frac(value),
            UnaryOp::Tanh => return self.tanh(value),
            UnaryOp::F32ToF16 => return self.f32_to_f16(value),
            UnaryOp::F16ToF32 => return self.f16_to_f32(value),
            UnaryOp::Abs => Math::Abs,
            UnaryOp::Floor => Math::Floor,
            UnaryOp::Ceil => Math::Ceil,
            UnaryOp::Trunc => Math::Trunc,
            UnaryOp::Round => Math::Round,
            UnaryOp::Sqrt => Math::Sqrt,
            UnaryOp::Rsqrt => Math::InverseSqrt,
            UnaryOp::Exp2 => Math::Exp2,
            UnaryOp::Log2 => Math::Log2,
            UnaryOp::Sin => Math::Sin,
            UnaryOp::Cos => Math::Cos,
            UnaryOp::Tan => Math::Tan,
            UnaryOp::Asin => Math::Asin,
            UnaryOp::Acos => Math::Acos,
            UnaryOp::Atan => Math::Atan,
            UnaryOp::Sinh => Math::Sinh,
            UnaryOp::Cosh => Math::Cosh,
            UnaryOp::CountBits => Math::CountOneBits,
            UnaryOp::ReverseBits => Math::ReverseBits,
            UnaryOp::FirstBitHigh => Math::FirstLeadingBit,
            UnaryOp::FirstBitLow => Math::FirstTrailingBit,
        };
        self.math(fun, &[value])
    }

    /// `right` holds what is known of `b`, for each component.
    pub(super) fn binary(&mut self, op: BinaryOp, a: Val, b: Val, right: &[Interval]) -> Val {
        let scalar = a.ty.scalar;
        let op = match op {
            BinaryOp::Divide if scalar.is_integer() => return self.divide(false, a, b, right),
            BinaryOp::Remainder => return self.divide(true, a, b, right),
            BinaryOp::Add => return self.arithmetic(Op::Add, a, b),
            BinaryOp::Subtract => return self.arithmetic(Op::Subtract, a, b),
            BinaryOp::Multiply => return self.arithmetic(Op::Multiply, a, b),
            BinaryOp::Divide => return self.arithmetic(Op::Divide, a, b),
            BinaryOp::Min => return self.extreme(Math::Min, a, b),
            BinaryOp::Max => return self.extreme(Math::Max, a, b),
            BinaryOp::Pow => {
                let logarithm = self.math(Math::Log2, &[a]);
                self.precise |= self.target.has(Quirk::MultipliesOutPowers);
                let exponent = self.arithmetic(Op::Multiply, b, logarithm);
                return self.math(Math::Exp2, &[exponent]);
            }
            BinaryOp::ShiftLeft => return self.shift(Op::ShiftLeft, a, b, right),
            BinaryOp::ShiftRight => return self.shift(Op::ShiftRight, a, b, right),
            // naga's `!=` is false of NaN in SPIR-V.
            BinaryOp::NotEqual if scalar.is_float() => {
                let equal = self.equal(a, b);
                return self.not(equal);
            }
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::InclusiveOr,
            BinaryOp::Xor if scalar == Scalar::Bool => Op::NotEqual,
            BinaryOp::Xor => Op::ExclusiveOr,
            BinaryOp::Equal => return self.equal(a, b),
            BinaryOp::NotEqual => Op::NotEqual,
            BinaryOp::Less => Op::Less,
            BinaryOp::LessEqual => Op::LessEqual,
            BinaryOp::Greater => Op::Greater,
            BinaryOp::GreaterEqual => Op::GreaterEqual,
        };
        self.op(op, a, b)
    }

    fn equal(&mut self, a: Val, b: Val) -> Val {
        // The driver may work out that either one is zero.
        let hides = self.target.has(Quirk::TestsZeroByBits) && a.ty.scalar == Scalar::F32;
        let [a, b] = [a, b].map(|operand| if hides { self.obscure(operand) } else { operand });
        self.op(Op::Equal, a, b)
    }

    pub(super) fn multiply_add(&mut self, operands: [Val; 3]) -> Val {
        // A driver may split an unmarked `fma`.
        let must_fuse = operands[0].ty.scalar == Scalar::F64 && self.target.is_spirv();
        match self.precise || must_fuse {
            true => self.precisely(operands, |this, operands| this.math(Math::Fma, &operands)),
            false => self.math(Math::Fma, &operands),
        }
    }

    pub(super) fn dot(&mut self, a: Val, b: Val) -> Val {
        if !self.precise && a.ty.components > 1 {
            return Val { ty: a.ty.with_components(1), ..self.math(Math::Dot, &[a, b]) };
        }
        let products = self.arithmetic(Op::Multiply, a, b);
        let products = self.components(products);
        products[1..].iter().fold(products[0], |sum, &next| self.arithmetic(Op::Add, sum, next))
    }

    fn arithmetic(&mut self, op: Op, a: Val, b: Val) -> Val {
        match self.precise && a.ty.scalar.is_float() {
            true => self.precisely([a, b], |this, [a, b]| this.op(op, a, b)),
            false => self.op(op, a, b),
        }
    }

    /// An operation that the driver can neither fuse nor reassociate with its neighbours.
    fn precisely<const N: usize>(
        &mut self,
        operands: [Val; N],
        operation: impl FnOnce(&mut Self, [Val; N]) -> Val,
    ) -> Val {
        let operands =
            operands.map(|it| if self.target.is_spirv() { it } else { self.obscure(it) });
        let result = operation(self, operands);
        self.rounded(result)
    }

    /// The result of one float operation, which no later one can be fused with.
    pub(super) fn rounded(&mut self, result: Val) -> Val {
        if self.target.is_spirv() {
            self.math(NO_CONTRACTION, &[result])
        } else {
            self.obscure(result)
        }
    }

    /// No compiler sees through adding a zero that it reads from memory. An `or` would show it the
    /// bits that are set, and two `xor`s would cancel.
    pub(super) fn obscure(&mut self, value: Val) -> Val {
        let row = self.parameter_row(0);
        let zero = self.component(row, 3);
        let mut words = self.disassemble(value);
        words.iter_mut().for_each(|word| *word = self.op(Op::Add, *word, zero));
        self.assemble(value.ty, &words)
    }

    /// Leaves arithmetic on a known denormal to run time, where all its operands are flushed.
    /// `bits` holds what is known of each component.
    pub(super) fn hide_denormals(&mut self, value: Val, bits: &[Interval]) -> Val {
        let is_denormal = |&Interval { min, max, .. }: &Interval| {
            f32::from_bits(max).is_subnormal() && min >> 31 == max >> 31
        };
        let hides = self.target.has(Quirk::FoldsDenormals) && value.ty.scalar == Scalar::F32;
        if hides && bits.iter().any(is_denormal) { self.obscure(value) } else { value }
    }

    fn negate(&mut self, value: Val) -> Val {
        if value.ty.scalar.is_unsigned() {
            let zero = self.filled(value.ty, 0);
            return self.op(Op::Subtract, zero, value);
        }
        self.val(value.ty, E::Unary { op: naga::UnaryOperator::Negate, expr: value.expr })
    }

    /// `min` or `max`. Only WGSL leaves open what these make of NaN.
    fn extreme(&mut self, fun: Math, a: Val, b: Val) -> Val {
        let mut result = self.math(fun, &[a, b]);
        if a.ty.scalar.is_float() && self.target.language == Language::Wgsl {
            for (operand, other) in [(a, b), (b, a)] {
                let is_nan = self.is_nan(operand);
                result = self.select(is_nan, other, result);
            }
        }
        result
    }

    fn saturate(&mut self, value: Val) -> Val {
        let result = self.math(Math::Saturate, &[value]);
        if self.target.language != Language::Wgsl {
            return result;
        }
        let (is_nan, zero) = (self.is_nan(value), self.filled(value.ty, 0));
        self.select(is_nan, zero, result)
    }

    fn frac(&mut self, value: Val) -> Val {
        let below_one = match value.ty.scalar {
            Scalar::F16 => 0x3bff,
            Scalar::F32 => 0x3f7f_ffff,
            _ => 0x3fef_ffff_ffff_ffff,
        };
        let fraction = if self.target.has(Quirk::MakesNoNans) {
            let whole = self.math(Math::Floor, &[value]);
            self.op(Op::Subtract, value, whole)
        } else {
            self.math(Math::Fract, &[value])
        };
        let (below_one, mut one) = (self.filled(value.ty, below_one), self.float(value.ty, 1.0));
        if self.target.has(Quirk::BoundsFractions) {
            one = self.obscure(one);
        }
        let reached_one = self.op(Op::Equal, fraction, one);
        self.select(reached_one, below_one, fraction)
    }

    /// Drivers divide two exponentials, which overflow long after the result has reached 1.
    fn tanh(&mut self, value: Val) -> Val {
        let limit = if value.ty.scalar == Scalar::F16 { 5.0 } else { 10.0 };
        let mut result = self.math(Math::Tanh, &[value]);
        for (beyond, sign) in [(Op::Greater, 1.0), (Op::Less, -1.0)] {
            let [limit, one] = [limit * sign, sign].map(|x| self.float(value.ty, x));
            let is_beyond = self.op(beyond, value, limit);
            result = self.select(is_beyond, one, result);
        }
        result
    }

    fn shift(&mut self, op: Op, value: Val, count: Val, known: &[Interval]) -> Val {
        let last_bit = value.ty.scalar.size() * 8 - 1;
        let mut count = self.convert(count, Scalar::U32);
        if known.iter().any(|range| range.max > last_bit) {
            count = self.op_with(Op::And, count, last_bit);
        }
        self.op(op, value, count)
    }

    fn divide(&mut self, remainder: bool, a: Val, b: Val, divisor: &[Interval]) -> Val {
        let op = if remainder { Op::Modulo } else { Op::Divide };
        let scalar = a.ty.scalar;
        if divisor.iter().all(|range| range.min > 0 && (scalar.is_unsigned() || range.is_natural()))
        {
            return self.op(op, a, b);
        }
        if scalar.is_unsigned() {
            return self.divide_unsigned(op, a, b);
        }
        let [dividend, divisor] = [a, b].map(|value| {
            let magnitude = self.math(Math::Abs, &[value]);
            self.bitcast(magnitude, integer(scalar.size(), false))
        });
        let magnitude = self.divide_unsigned(op, dividend, divisor);
        let negated = self.negate(magnitude);
        let sign = if remainder { a } else { self.op(Op::ExclusiveOr, a, b) };
        let is_negative = self.op_with(Op::Less, sign, 0);
        let result = self.select(is_negative, negated, magnitude);
        self.bitcast(result, scalar)
    }

    fn divide_unsigned(&mut self, op: Op, a: Val, b: Val) -> Val {
        let [one, all_ones] = [1, u64::MAX].map(|bits| self.filled(a.ty, bits));
        let divisor = self.math(Math::Max, &[b, one]);
        let result = self.op(op, a, divisor);
        let by_zero = self.op_with(Op::Equal, b, 0);
        self.select(by_zero, all_ones, result)
    }
}
