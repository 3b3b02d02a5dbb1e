//! What each operation yields on scalars, by the rules of the IR. Operands are bits, extended with
//! zeros. `None` means that the operation does not take that type.

use groupshared_ir::{BinaryOp, Bits, Scalar, UnaryOp};
use half::f16;

/// The value of an integer or a bool.
pub fn integer_value(scalar: Scalar, bits: Bits) -> i128 {
    let spare = 64 - 8 * scalar.size();
    match scalar.is_signed() {
        true => ((bits << spare) as i64 >> spare).into(),
        false => bits.into(),
    }
}

pub fn float_value(scalar: Scalar, bits: Bits) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to nearest even.
pub fn float_bits(scalar: Scalar, value: f64) -> Bits {
    match scalar {
        Scalar::F16 => f16::from_f64(value).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

fn flushed(scalar: Scalar, bits: Bits) -> Bits {
    let is_denormal = scalar == Scalar::F32 && f32::from_bits(bits as u32).is_subnormal();
    if is_denormal { bits & 0x8000_0000 } else { bits }
}

fn operand(scalar: Scalar, bits: Bits) -> f64 {
    float_value(scalar, flushed(scalar, bits))
}

fn result(scalar: Scalar, value: f64) -> Bits {
    flushed(scalar, float_bits(scalar, value))
}

pub fn convert(from: Scalar, to: Scalar, bits: Bits) -> Bits {
    if from == to {
        return bits;
    }
    if from.is_float() {
        let value = operand(from, bits);
        return match to {
            Scalar::Bool => (value != 0.0).into(),
            Scalar::I16 => to.wrap(value as i16 as Bits),
            Scalar::U16 => (value as u16).into(),
            Scalar::I32 => to.wrap(value as i32 as Bits),
            Scalar::U32 | Scalar::Resource => (value as u32).into(),
            Scalar::I64 => value as i64 as Bits,
            Scalar::U64 => value as u64,
            // Not flushed, since this is how a denormal literal gets its type.
            Scalar::F16 | Scalar::F32 | Scalar::F64 => float_bits(to, value),
        };
    }
    let value = integer_value(from, bits);
    match to {
        Scalar::Bool => (value != 0).into(),
        Scalar::F32 => (value as f32).to_bits().into(),
        Scalar::F16 | Scalar::F64 => float_bits(to, value as f64),
        _ => to.wrap(value as Bits),
    }
}

pub fn unary(op: UnaryOp, scalar: Scalar, bits: Bits) -> Option<Bits> {
    use UnaryOp::*;
    if !scalar.is_float() {
        let (value, word) = (integer_value(scalar, bits), bits as u32);
        return Some(match op {
            Negate => scalar.wrap(-value as Bits),
            NonUniform => bits,
            Not => scalar.wrap(!bits),
            Abs => scalar.wrap(value.unsigned_abs() as Bits),
            CountBits => word.count_ones().into(),
            ReverseBits => word.reverse_bits().into(),
            FirstBitHigh => word.checked_ilog2().unwrap_or(u32::MAX).into(),
            FirstBitLow => (if word == 0 { u32::MAX } else { word.trailing_zeros() }).into(),
            F16ToF32 => f16::from_bits(word as u16).to_f32().to_bits().into(),
            _ => return None,
        });
    }
    let x = operand(scalar, bits);
    let value = match op {
        // Not flushed, since a negative literal is written this way.
        Negate => return Some(bits ^ (1 << (8 * scalar.size() - 1))),
        F32ToF16 => {
            let nearest = f16::from_f64(x);
            let went_outward = nearest.to_f64().abs() > x.abs();
            return Some(Bits::from(nearest.to_bits()) - Bits::from(went_outward));
        }
        Frac if x.is_finite() => {
            let below_one = float_bits(scalar, 1.0) - 1;
            return Some(result(scalar, x - x.floor()).min(below_one));
        }
        Abs => x.abs(),
        Saturate if x > 0.0 => x.min(1.0),
        Saturate => 0.0,
        Floor => x.floor(),
        Ceil => x.ceil(),
        Trunc => x.trunc(),
        Round => x.round_ties_even(),
        Sqrt => x.sqrt(),
        Rsqrt => x.sqrt().recip(),
        Exp2 => x.exp2(),
        Log2 => x.log2(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        _ => return None,
    };
    Some(result(scalar, value))
}

/// `a * b + c` on 32-bit floats, rounded once.
pub fn fused_multiply_add(operands: [Bits; 3]) -> Bits {
    let [a, b, c] = operands.map(|bits| operand(Scalar::F32, bits) as f32);
    result(Scalar::F32, a.mul_add(b, c).into())
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Option<Bits> {
    let holds = match op {
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Greater => a > b,
        BinaryOp::GreaterEqual => a >= b,
        _ => return None,
    };
    Some(holds.into())
}

pub fn binary(op: BinaryOp, scalar: Scalar, left: Bits, right: Bits) -> Option<Bits> {
    use BinaryOp::*;
    if scalar.is_float() {
        let (a, b) = (operand(scalar, left), operand(scalar, right));
        let value = match op {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            Min => a.min(b),
            Max => a.max(b),
            Pow => (b * a.log2()).exp2(),
            _ => return compare(op, a, b),
        };
        return Some(result(scalar, value));
    }
    let (a, b) = (integer_value(scalar, left), integer_value(scalar, right));
    let shift = right % Bits::from(8 * scalar.size());
    let value = match op {
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide | Remainder if b == 0 => {
            if a < 0 {
                1
            } else {
                -1
            }
        }
        Divide => a / b,
        Remainder => a % b,
        Min => a.min(b),
        Max => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << shift,
        ShiftRight => a >> shift,
        _ => return compare(op, a, b),
    };
    Some(scalar.wrap(value as Bits))
}
