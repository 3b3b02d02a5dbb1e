//! Arithmetic on the bits of one scalar.
//!
//! Floats are worked on as `f64` and then rounded, which gives the correctly rounded result for
//! the basic operations on the narrower types. Integers are worked on as `i128` and then cut.

use groupshared_ir::{AtomicOp, BinaryOp, Bits, Scalar, UnaryOp, WaveReduction, f16_toward_zero};
use half::f16;

/// Picks the instance of a generic function for a scalar type.
macro_rules! by_type {
    ($scalar:expr, $integer:ident, $float:ident $(, $argument:expr)?) => {
        match $scalar {
            Scalar::Bool => $integer::<1, false>($($argument)?),
            Scalar::I16 => $integer::<16, true>($($argument)?),
            Scalar::U16 => $integer::<16, false>($($argument)?),
            Scalar::I32 => $integer::<32, true>($($argument)?),
            Scalar::U32 | Scalar::Resource => $integer::<32, false>($($argument)?),
            Scalar::I64 => $integer::<64, true>($($argument)?),
            Scalar::U64 => $integer::<64, false>($($argument)?),
            Scalar::F16 => $float::<16>($($argument)?),
            Scalar::F32 => $float::<32>($($argument)?),
            Scalar::F64 => $float::<64>($($argument)?),
        }
    };
}

pub fn unary(op: UnaryOp, scalar: Scalar) -> fn(Bits) -> Bits {
    by_type!(scalar, integer_unary, float_unary, op)
}

pub fn binary(op: BinaryOp, scalar: Scalar) -> fn(Bits, Bits) -> Bits {
    by_type!(scalar, integer_binary, float_binary, op)
}

pub fn multiply_add(scalar: Scalar) -> impl Fn(Bits, Bits, Bits) -> Bits {
    let (multiply, add) = (binary(BinaryOp::Multiply, scalar), binary(BinaryOp::Add, scalar));
    move |a, b, c| match scalar {
        Scalar::F64 => f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c)).to_bits(),
        _ => add(multiply(a, b), c),
    }
}

pub fn reduction(reduction: WaveReduction, scalar: Scalar) -> fn(Bits, Bits) -> Bits {
    let op = match reduction {
        WaveReduction::Sum => BinaryOp::Add,
        WaveReduction::Product => BinaryOp::Multiply,
        WaveReduction::Min => BinaryOp::Min,
        WaveReduction::Max => BinaryOp::Max,
        WaveReduction::And => BinaryOp::And,
        WaveReduction::Or => BinaryOp::Or,
        WaveReduction::Xor => BinaryOp::Xor,
    };
    binary(op, scalar)
}

/// What an atomic stores, given what it found and its operand. Comparing is left to the caller.
pub fn atomic(op: AtomicOp, scalar: Scalar) -> fn(Bits, Bits) -> Bits {
    let op = match op {
        AtomicOp::Add => BinaryOp::Add,
        AtomicOp::And => BinaryOp::And,
        AtomicOp::Or => BinaryOp::Or,
        AtomicOp::Xor => BinaryOp::Xor,
        AtomicOp::Min => BinaryOp::Min,
        AtomicOp::Max => BinaryOp::Max,
        AtomicOp::Exchange | AtomicOp::CompareExchange(_) => return |_, operand| operand,
    };
    binary(op, scalar)
}

pub fn convert(from: Scalar, to: Scalar) -> impl Fn(Bits) -> Bits {
    let (read, write) =
        (by_type!(from, read_integer, read_float), by_type!(to, to_integer, to_float));
    move |bits| if from == to { bits } else { write(read(bits)) }
}

pub fn is_finite(scalar: Scalar, bits: Bits) -> bool {
    !scalar.is_float() || to_f64(scalar, bits).is_finite()
}

pub fn to_f64(scalar: Scalar, bits: Bits) -> f64 {
    f64::from_bits(convert(scalar, Scalar::F64)(bits))
}

fn integer<const WIDTH: u32, const SIGNED: bool>(bits: Bits) -> i128 {
    let spare = 64 - WIDTH;
    if SIGNED { ((bits << spare) as i64 >> spare).into() } else { bits.into() }
}

fn cut<const WIDTH: u32>(value: i128) -> Bits {
    value as Bits & (Bits::MAX >> (64 - WIDTH))
}

fn float<const WIDTH: u32>(bits: Bits) -> f64 {
    match WIDTH {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(flush(bits as u32)).into(),
        _ => f64::from_bits(bits),
    }
}

fn round<const WIDTH: u32>(value: f64) -> Bits {
    match WIDTH {
        16 => nearest_f16(value).into(),
        32 => flush((value as f32).to_bits()).into(),
        _ => value.to_bits(),
    }
}

/// Makes a denormal `float` zero.
#[inline]
pub fn flush(bits: u32) -> u32 {
    if bits & 0x7f80_0000 == 0 { bits & 0x8000_0000 } else { bits }
}

/// `f16::from_f64` may round twice, by way of `f32`.
fn nearest_f16(value: f64) -> u16 {
    let below = f16_toward_zero(value);
    if !value.is_finite() {
        return below;
    }
    let magnitude = |bits: u16| f16::from_bits(bits).to_f64().abs().min(65536.0);
    let middle = magnitude(below).midpoint(magnitude(below + 1));
    below + u16::from(value.abs() > middle || (value.abs() == middle && below % 2 == 1))
}

fn integer_unary<const W: u32, const S: bool>(op: UnaryOp) -> fn(Bits) -> Bits {
    match op {
        UnaryOp::Negate => |a| cut::<W>(-integer::<W, S>(a)),
        UnaryOp::NonUniform => |a| a,
        UnaryOp::Not => |a| cut::<W>(!integer::<W, S>(a)),
        UnaryOp::Abs => |a| cut::<W>(integer::<W, S>(a).abs()),
        UnaryOp::CountBits => |a| a.count_ones().into(),
        UnaryOp::ReverseBits => |a| (a as u32).reverse_bits().into(),
        UnaryOp::FirstBitHigh => |a| a.checked_ilog2().unwrap_or(u32::MAX).into(),
        UnaryOp::FirstBitLow => |a| if a == 0 { u32::MAX } else { a.trailing_zeros() }.into(),
        UnaryOp::F16ToF32 => |a| round::<32>(float::<16>(a)),
        _ => unreachable!("the validator refuses {op:?} of an integer"),
    }
}

fn float_unary<const W: u32>(op: UnaryOp) -> fn(Bits) -> Bits {
    macro_rules! apply {
        ($function:expr) => {
            |a| round::<W>($function(float::<W>(a)))
        };
    }
    match op {
        UnaryOp::Negate => |a| a ^ 1 << (W - 1),
        UnaryOp::Abs => |a| a & !(1 << (W - 1)),
        UnaryOp::Saturate => apply!(|x: f64| if x > 0.0 { x.min(1.0) } else { 0.0 }),
        UnaryOp::Floor => apply!(f64::floor),
        UnaryOp::Ceil => apply!(f64::ceil),
        UnaryOp::Trunc => apply!(f64::trunc),
        UnaryOp::Round => apply!(f64::round_ties_even),
        UnaryOp::Frac => |a| {
            let fraction = round::<W>(float::<W>(a) - float::<W>(a).floor());
            fraction - Bits::from(fraction == round::<W>(1.0))
        },
        UnaryOp::Sqrt => apply!(f64::sqrt),
        UnaryOp::Rsqrt => apply!(|x: f64| x.sqrt().recip()),
        UnaryOp::Exp2 => apply!(f64::exp2),
        UnaryOp::Log2 => apply!(f64::log2),
        UnaryOp::Sin => apply!(f64::sin),
        UnaryOp::Cos => apply!(f64::cos),
        UnaryOp::Tan => apply!(f64::tan),
        UnaryOp::Asin => apply!(f64::asin),
        UnaryOp::Acos => apply!(f64::acos),
        UnaryOp::Atan => apply!(f64::atan),
        UnaryOp::Sinh => apply!(f64::sinh),
        UnaryOp::Cosh => apply!(f64::cosh),
        UnaryOp::Tanh => apply!(f64::tanh),
        UnaryOp::F32ToF16 => |a| f16_toward_zero(float::<W>(a)).into(),
        _ => unreachable!("the validator refuses {op:?} of a float"),
    }
}

/// The comparisons, given how to read an operand.
macro_rules! compare {
    ($op:expr, $read:expr) => {
        match $op {
            BinaryOp::Equal => |a, b| Bits::from($read(a) == $read(b)),
            BinaryOp::NotEqual => |a, b| Bits::from($read(a) != $read(b)),
            BinaryOp::Less => |a, b| Bits::from($read(a) < $read(b)),
            BinaryOp::LessEqual => |a, b| Bits::from($read(a) <= $read(b)),
            BinaryOp::Greater => |a, b| Bits::from($read(a) > $read(b)),
            BinaryOp::GreaterEqual => |a, b| Bits::from($read(a) >= $read(b)),
            op => unreachable!("the validator refuses {op:?} of this type"),
        }
    };
}

fn integer_binary<const W: u32, const S: bool>(op: BinaryOp) -> fn(Bits, Bits) -> Bits {
    macro_rules! apply {
        ($function:expr) => {
            |a, b| cut::<W>($function(integer::<W, S>(a), integer::<W, S>(b)))
        };
    }
    match op {
        BinaryOp::Add => apply!(i128::wrapping_add),
        BinaryOp::Subtract => apply!(i128::wrapping_sub),
        BinaryOp::Multiply => apply!(i128::wrapping_mul),
        BinaryOp::Divide => apply!(|a: i128, b| a.checked_div(b).unwrap_or(by_zero(a))),
        BinaryOp::Remainder => apply!(|a: i128, b| a.checked_rem(b).unwrap_or(by_zero(a))),
        BinaryOp::Min => apply!(i128::min),
        BinaryOp::Max => apply!(i128::max),
        BinaryOp::And => |a, b| a & b,
        BinaryOp::Or => |a, b| a | b,
        BinaryOp::Xor => |a, b| a ^ b,
        BinaryOp::ShiftLeft => apply!(|a, b| a << (b as u32 % W)),
        BinaryOp::ShiftRight => apply!(|a, b| a >> (b as u32 % W)),
        _ => compare!(op, integer::<W, S>),
    }
}

/// All ones, negated for a negative dividend.
fn by_zero(dividend: i128) -> i128 {
    if dividend < 0 { 1 } else { -1 }
}

fn float_binary<const W: u32>(op: BinaryOp) -> fn(Bits, Bits) -> Bits {
    macro_rules! apply {
        ($function:expr) => {
            |a, b| round::<W>($function(float::<W>(a), float::<W>(b)))
        };
    }
    match op {
        BinaryOp::Add => apply!(|a, b| a + b),
        BinaryOp::Subtract => apply!(|a, b| a - b),
        BinaryOp::Multiply => apply!(|a, b| a * b),
        BinaryOp::Divide => apply!(|a, b| a / b),
        BinaryOp::Min => apply!(f64::min),
        BinaryOp::Max => apply!(f64::max),
        BinaryOp::Pow => apply!(|a: f64, b: f64| (b * a.log2()).exp2()),
        _ => compare!(op, float::<W>),
    }
}

/// The exact value of any scalar.
enum Exact {
    Integer(i128),
    Float(f64),
}

fn read_integer<const W: u32, const S: bool>() -> fn(Bits) -> Exact {
    |bits| Exact::Integer(integer::<W, S>(bits))
}

fn read_float<const W: u32>() -> fn(Bits) -> Exact {
    |bits| Exact::Float(float::<W>(bits))
}

fn to_integer<const W: u32, const S: bool>() -> fn(Exact) -> Bits {
    |number| match number {
        Exact::Integer(value) if W == 1 => (value != 0).into(),
        Exact::Float(value) if W == 1 => (value != 0.0).into(),
        Exact::Integer(value) => cut::<W>(value),
        Exact::Float(value) => {
            let least = if S { -1 << (W - 1) } else { 0 };
            cut::<W>((value as i128).clamp(least, least + (1 << W) - 1))
        }
    }
}

fn to_float<const W: u32>() -> fn(Exact) -> Bits {
    |number| match number {
        // By way of `f64`, a 64-bit integer would be rounded twice.
        Exact::Integer(value) if W == 32 => (value as f32).to_bits().into(),
        Exact::Integer(value) => round::<W>(value as f64),
        Exact::Float(value) => round::<W>(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn f(value: f32) -> Bits {
        value.to_bits().into()
    }

    fn i(value: i32) -> Bits {
        (value as u32).into()
    }

    #[test]
    fn integer_edge_cases() {
        use BinaryOp::*;
        for (op, scalar, a, b, expected) in [
            (Divide, Scalar::U32, 7, 0, -1),
            (Remainder, Scalar::U32, 7, 0, -1),
            (Divide, Scalar::I32, -7, 0, 1),
            (Divide, Scalar::I32, i32::MIN, -1, i32::MIN),
            (Remainder, Scalar::I32, -7, 2, -1),
            (ShiftRight, Scalar::I32, -8, 33, -4),
            (ShiftLeft, Scalar::U16, 0x8001, 17, 2),
            (Min, Scalar::I16, 0x8000, 1, 0x8000),
        ] {
            assert_eq!(binary(op, scalar)(i(a), i(b)), i(expected), "{op:?} {a} {b}");
        }
    }

    #[test]
    fn float_edge_cases() {
        use UnaryOp::*;
        for (op, a, expected) in [
            (Round, 2.5, 2.0),
            (Saturate, f32::NAN, 0.0),
            (Frac, -0.25, 0.75),
            (Frac, -1e-10, 1f32.next_down()),
            (Ceil, 1e-40, 0.0),
        ] {
            assert_eq!(unary(op, Scalar::F32)(f(a)), f(expected), "{op:?} {a}");
        }
        assert_eq!(binary(BinaryOp::Multiply, Scalar::F32)(f(-1e-20), f(1e-20)), f(-0.0));
        assert_eq!(binary(BinaryOp::Max, Scalar::F32)(f(f32::NAN), f(-3.0)), f(-3.0));
    }

    #[test]
    fn conversions_saturate_and_round_once() {
        use Scalar::*;
        for (from, to, bits, expected) in [
            (F32, I32, f(-3e10), i(i32::MIN)),
            (F32, U32, f(-1.5), 0),
            (F32, U16, f(1e9), 0xffff),
            (F32, I64, f(f32::NAN), 0),
            (I16, U64, 0xffff, u64::MAX),
            (U64, F32, (1 << 60) + (1 << 36) + 1, f(2f32.powi(60).next_up())),
            (F32, F16, f(65520.0), 0x7c00),
            (F32, F16, f(-65519.0), 0xfbff),
            (F64, F16, (1.0 + 2f64.powi(-11)).to_bits(), 0x3c00),
            (F64, F16, (1.0 + 2f64.powi(-11)).next_up().to_bits(), 0x3c01),
        ] {
            assert_eq!(convert(from, to)(bits), expected, "{bits:#x} from {from:?} to {to:?}");
        }
    }
}
