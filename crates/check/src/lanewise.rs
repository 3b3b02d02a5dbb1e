//! The common operations on 32-bit scalars and bools, for a stretch of threads at once.
//!
//! They are written so that the compiler uses vector instructions, and tested against
//! [`scalar`](crate::scalar), which does all the rest. They must bear any bits, since a stretch
//! takes in threads that are not running.

use groupshared_ir::{BinaryOp, Scalar, UnaryOp};

use crate::scalar::flush;

/// Fills a stretch from those of its operands.
pub type Kernel<const N: usize> = fn(&mut [u32], [&[u32]; N]);

/// Makes a kernel from an expression on words.
macro_rules! kernel {
    (|$($operand:ident),+| $result:expr) => {
        |out, [$($operand),+]| {
            $(let $operand = &$operand[..out.len()];)+
            for (lane, out) in out.iter_mut().enumerate() {
                $(let $operand = $operand[lane];)+
                *out = $result;
            }
        }
    };
}

const SIGN: u32 = 1 << 31;

fn float(bits: u32) -> f32 {
    f32::from_bits(flush(bits))
}

fn bits(value: f32) -> u32 {
    flush(value.to_bits())
}

/// The standard ones are calls, on processors that may lack the instructions.
fn round(x: f32) -> f32 {
    const WHOLE: f32 = (1 << 23) as f32;
    let bias = if x.abs() < WHOLE { WHOLE } else { 0.0 };
    (x.abs() + bias - bias).copysign(x)
}

fn floor(x: f32) -> f32 {
    round(x) - if round(x) > x { 1.0 } else { 0.0 }
}

pub const SELECT: Kernel<3> = kernel!(|c, a, b| if c != 0 { a } else { b });

pub fn unary(op: UnaryOp, scalar: Scalar) -> Option<Kernel<1>> {
    use Scalar::{Bool, F32, I32, U32};
    Some(match (op, scalar) {
        (UnaryOp::Not, Bool) => kernel!(|a| a ^ 1),
        (UnaryOp::Not, I32 | U32) => kernel!(|a| !a),
        (UnaryOp::Negate, I32 | U32) => kernel!(|a| a.wrapping_neg()),
        (UnaryOp::Abs, I32) => kernel!(|a| (a as i32).unsigned_abs()),
        (UnaryOp::CountBits, U32) => kernel!(|a| a.count_ones()),
        (UnaryOp::Negate, F32) => kernel!(|a| a ^ SIGN),
        (UnaryOp::Abs, F32) => kernel!(|a| a & !SIGN),
        (UnaryOp::Saturate, F32) => {
            kernel!(|a| if float(a) > 0.0 { a.min(1f32.to_bits()) } else { 0 })
        }
        (UnaryOp::Round, F32) => kernel!(|a| round(float(a)).to_bits()),
        (UnaryOp::Floor, F32) => kernel!(|a| floor(float(a)).to_bits()),
        (UnaryOp::Ceil, F32) => kernel!(|a| floor(float(a ^ SIGN)).to_bits() ^ SIGN),
        (UnaryOp::Trunc, F32) => kernel!(|a| floor(float(a & !SIGN)).to_bits() | a & SIGN),
        (UnaryOp::Frac, F32) => kernel!(|a| {
            let fraction = bits(float(a) - floor(float(a)));
            fraction - u32::from(fraction == 1f32.to_bits())
        }),
        (UnaryOp::Sqrt, F32) => kernel!(|a| float(a).sqrt().to_bits()),
        (UnaryOp::Rsqrt, F32) => kernel!(|a| (f64::from(float(a)).sqrt().recip() as f32).to_bits()),
        _ => return None,
    })
}

/// The comparisons, given how to read an operand.
macro_rules! compare {
    ($op:expr, $read:expr) => {
        match $op {
            BinaryOp::Equal => kernel!(|a, b| ($read(a) == $read(b)).into()),
            BinaryOp::NotEqual => kernel!(|a, b| ($read(a) != $read(b)).into()),
            BinaryOp::Less => kernel!(|a, b| ($read(a) < $read(b)).into()),
            BinaryOp::LessEqual => kernel!(|a, b| ($read(a) <= $read(b)).into()),
            BinaryOp::Greater => kernel!(|a, b| ($read(a) > $read(b)).into()),
            BinaryOp::GreaterEqual => kernel!(|a, b| ($read(a) >= $read(b)).into()),
            _ => return None,
        }
    };
}

pub fn binary(op: BinaryOp, scalar: Scalar) -> Option<Kernel<2>> {
    use Scalar::{Bool, F32, I32, U32};
    fn by_zero(dividend: u32) -> u32 {
        if dividend.cast_signed() < 0 { 1 } else { u32::MAX }
    }
    Some(match (op, scalar) {
        (BinaryOp::And, Bool | I32 | U32) => kernel!(|a, b| a & b),
        (BinaryOp::Or, Bool | I32 | U32) => kernel!(|a, b| a | b),
        (BinaryOp::Xor, Bool | I32 | U32) => kernel!(|a, b| a ^ b),
        (BinaryOp::Add, I32 | U32) => kernel!(|a, b| a.wrapping_add(b)),
        (BinaryOp::Subtract, I32 | U32) => kernel!(|a, b| a.wrapping_sub(b)),
        (BinaryOp::Multiply, I32 | U32) => kernel!(|a, b| a.wrapping_mul(b)),
        (BinaryOp::ShiftLeft, I32 | U32) => kernel!(|a, b| a.wrapping_shl(b)),
        (BinaryOp::ShiftRight, U32) => kernel!(|a, b| a.wrapping_shr(b)),
        (BinaryOp::Divide, U32) => kernel!(|a, b| a.checked_div(b).unwrap_or(u32::MAX)),
        (BinaryOp::Remainder, U32) => kernel!(|a, b| a.checked_rem(b).unwrap_or(u32::MAX)),
        (BinaryOp::Min, U32) => kernel!(|a, b| a.min(b)),
        (BinaryOp::Max, U32) => kernel!(|a, b| a.max(b)),
        (_, Bool | U32) => compare!(op, std::convert::identity),
        (BinaryOp::ShiftRight, I32) => kernel!(|a, b| (a as i32).wrapping_shr(b) as u32),
        (BinaryOp::Divide, I32) => {
            kernel!(|a, b| if b == 0 {
                by_zero(a)
            } else {
                (a as i32).wrapping_div(b as i32) as u32
            })
        }
        (BinaryOp::Remainder, I32) => {
            kernel!(|a, b| if b == 0 {
                by_zero(a)
            } else {
                (a as i32).wrapping_rem(b as i32) as u32
            })
        }
        (BinaryOp::Min, I32) => kernel!(|a, b| (a as i32).min(b as i32) as u32),
        (BinaryOp::Max, I32) => kernel!(|a, b| (a as i32).max(b as i32) as u32),
        (_, I32) => compare!(op, u32::cast_signed),
        (BinaryOp::Add, F32) => kernel!(|a, b| bits(float(a) + float(b))),
        (BinaryOp::Subtract, F32) => kernel!(|a, b| bits(float(a) - float(b))),
        (BinaryOp::Multiply, F32) => kernel!(|a, b| bits(float(a) * float(b))),
        (BinaryOp::Divide, F32) => kernel!(|a, b| bits(float(a) / float(b))),
        (BinaryOp::Min, F32) => kernel!(|a, b| float(a).min(float(b)).to_bits()),
        (BinaryOp::Max, F32) => kernel!(|a, b| float(a).max(float(b)).to_bits()),
        (_, F32) => compare!(op, float),
        _ => return None,
    })
}

pub fn multiply_add(scalar: Scalar) -> Option<Kernel<3>> {
    let kernel: Kernel<3> =
        kernel!(|a, b, c| bits(float((float(a) * float(b)).to_bits()) + float(c)));
    (scalar == Scalar::F32).then_some(kernel)
}

pub fn convert(from: Scalar, to: Scalar) -> Option<Kernel<1>> {
    use Scalar::{Bool, F32, I32, U32};
    Some(match (from, to) {
        (Bool | I32 | U32, I32 | U32) => kernel!(|a| a),
        (I32 | U32, Bool) => kernel!(|a| (a != 0).into()),
        (Bool | I32, F32) => kernel!(|a| (a as i32 as f32).to_bits()),
        (U32, F32) => kernel!(|a| (a as f32).to_bits()),
        (F32, Bool) => kernel!(|a| (float(a) != 0.0).into()),
        (F32, I32) => kernel!(|a| f32::from_bits(a) as i32 as u32),
        (F32, U32) => kernel!(|a| f32::from_bits(a) as u32),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use groupshared_ir::Bits;

    use super::*;
    use crate::scalar;

    const SCALARS: [Scalar; 4] = [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32];

    /// The edges of every type, with their neighbours and negations, and then anything.
    fn operands(scalar: Scalar, random: &mut fastrand::Rng) -> Vec<u32> {
        let floats = [0.5, 1.0, 1.5, 2.5, 1e-19, 8388608.0, 2147483648.0, 4294967296.0, f32::MAX];
        let edges =
            floats.map(f32::to_bits).into_iter().chain([0, 1, 32, 0x0080_0000, 0x7f80_0000]);
        let edges: Vec<_> = edges.flat_map(|it| [it.wrapping_sub(1), it, it + 1]).collect();
        let mut draw = || match random.u8(..4) {
            0 => random.u32(..),
            1 => (random.f32() * 20.0 - 10.0).to_bits(),
            _ => edges[random.usize(..edges.len())] ^ random.u32(..2) << 31,
        };
        (0..20_001).map(|_| scalar.wrap(draw().into()) as u32).collect()
    }

    fn compare<const N: usize>(
        what: String,
        kernel: Option<Kernel<N>>,
        [from, to]: [Scalar; 2],
        plain: impl Fn([Bits; N]) -> Bits,
    ) {
        let Some(kernel) = kernel else { return };
        let mut random = fastrand::Rng::with_seed(1);
        let operands: [_; N] = std::array::from_fn(|_| operands(from, &mut random));
        let mut results = vec![0; operands[0].len()];
        kernel(&mut results, operands.each_ref().map(Vec::as_slice));
        for (lane, result) in results.into_iter().enumerate() {
            let given = operands.each_ref().map(|operand| operand[lane].into());
            let expected = plain(given) as u32;
            let is_nan = |bits| to == Scalar::F32 && f32::from_bits(bits).is_nan();
            assert!(
                result == expected || is_nan(result) && is_nan(expected),
                "{what} of {from:?} {given:x?} gives {result:x}, not {expected:x}"
            );
        }
    }

    #[test]
    fn kernels_agree_with_plain_arithmetic() {
        use {BinaryOp::*, UnaryOp::*};
        for from in SCALARS {
            for op in [Negate, Not, Abs, Saturate, Floor, Ceil, Trunc, Round, Frac, Sqrt, Rsqrt] {
                let plain = |[a]: [Bits; 1]| scalar::unary(op, from)(a);
                compare(format!("{op:?}"), unary(op, from), [from; 2], plain);
            }
            let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Min, Max];
            let logic = [And, Or, Xor, ShiftLeft, ShiftRight];
            let comparisons = [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual];
            for op in arithmetic.into_iter().chain(logic).chain(comparisons) {
                let plain = |[a, b]: [Bits; 2]| scalar::binary(op, from)(a, b);
                let to = if op.is_comparison() { Scalar::Bool } else { from };
                compare(format!("{op:?}"), binary(op, from), [from, to], plain);
            }
            let plain = |[a, b, c]: [Bits; 3]| scalar::multiply_add(from)(a, b, c);
            compare("mad".into(), multiply_add(from), [from; 2], plain);
            for to in SCALARS {
                let plain = |[a]: [Bits; 1]| scalar::convert(from, to)(a);
                compare(format!("{to:?}"), convert(from, to), [from, to], plain);
            }
        }
    }
}
