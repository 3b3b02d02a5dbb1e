//! What operations yield for constants, so that folding them changes no result.

use half::f16;

use super::{FloatCondition, FloatOp, FloatUnaryOp, IntCondition, IntOp, Rounding};

impl IntOp {
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::ShrU => a.wrapping_shr(b),
            Self::ShrS => (a as i32).wrapping_shr(b) as u32,
            Self::MinS => (a as i32).min(b as i32) as u32,
            Self::MinU => a.min(b),
            Self::MaxS => (a as i32).max(b as i32) as u32,
            Self::MaxU => a.max(b),
        }
    }

    pub fn commutes(self) -> bool {
        !matches!(self, Self::Sub | Self::AndNot | Self::Shl | Self::ShrU | Self::ShrS)
    }

    /// The second operand that leaves the first unchanged. `ones` is all ones for the type.
    pub fn identity(self, ones: u32) -> Option<u32> {
        match self {
            Self::Mul => Some(1),
            Self::MulHigh => None,
            Self::And | Self::MinU => Some(ones),
            Self::MinS => Some(i32::MAX as u32),
            Self::MaxS => Some(i32::MIN as u32),
            _ => Some(0),
        }
    }

    /// The second operand that is also the result, whatever the first.
    pub fn absorber(self, ones: u32) -> Option<u32> {
        match self {
            Self::Mul | Self::MulHigh | Self::And | Self::MinU => Some(0),
            Self::Or | Self::MaxU => Some(ones),
            _ => None,
        }
    }

    /// Whether two equal operands give that operand.
    pub fn is_idempotent(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::MinS | Self::MinU | Self::MaxS | Self::MaxU)
    }
}

impl IntCondition {
    pub fn holds(self, a: u32, b: u32) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::LessS => (a as i32) < b as i32,
            Self::LessEqualS => a as i32 <= b as i32,
            Self::LessU => a < b,
            Self::LessEqualU => a <= b,
        }
    }

    /// The opposite condition, once the operands are swapped.
    pub fn negated_and_swapped(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::LessS => Self::LessEqualS,
            Self::LessEqualS => Self::LessS,
            Self::LessU => Self::LessEqualU,
            Self::LessEqualU => Self::LessU,
        }
    }
}

/// The float that arithmetic sees in these bits.
fn flushed(bits: u32) -> f32 {
    let value = f32::from_bits(bits);
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

fn result(value: f32) -> u32 {
    flushed(value.to_bits()).to_bits()
}

impl FloatOp {
    pub fn fold(self, a: u32, b: u32) -> u32 {
        let (a, b) = (flushed(a), flushed(b));
        result(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min | Self::Max if b.is_nan() => a,
            Self::Min | Self::MinOrSecond if a < b => a,
            Self::Max | Self::MaxOrSecond if a > b => a,
            _ => b,
        })
    }
}

pub(crate) fn fold_fma(a: u32, b: u32, c: u32) -> u32 {
    result(flushed(a).mul_add(flushed(b), flushed(c)))
}

impl FloatUnaryOp {
    pub fn fold(self, bits: u32) -> u32 {
        let x = flushed(bits);
        match self {
            Self::Sqrt => result(x.sqrt()),
            Self::Rsqrt => result((1.0 / f64::from(x).sqrt()) as f32),
            Self::Round(Rounding::NearestEven) => result(x.round_ties_even()),
            Self::Round(Rounding::Down) => result(x.floor()),
            Self::Round(Rounding::Up) => result(x.ceil()),
            Self::Round(Rounding::TowardZero) => result(x.trunc()),
            Self::ToInt => x as i32 as u32,
            Self::ToUint => x as u32,
            Self::FromInt => result(bits as i32 as f32),
            Self::FromUint => result(bits as f32),
            Self::HalfToFloat => result(f16::from_bits(bits as u16).to_f32()),
            Self::FloatToHalf => f16::from_f32(x).to_bits().into(),
            Self::FloatToHalfTowardZero => {
                let nearest = f16::from_f32(x);
                u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > x.abs())
            }
        }
    }
}

impl FloatCondition {
    pub fn fold(self, a: u32, b: u32) -> bool {
        let (a, b) = (flushed(a), flushed(b));
        match self {
            Self::Equal => a == b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            _ => !self.negated().fold(a.to_bits(), b.to_bits()),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::NotLess,
            Self::NotLess => Self::Less,
            Self::LessEqual => Self::NotLessEqual,
            Self::NotLessEqual => Self::LessEqual,
        }
    }
}
