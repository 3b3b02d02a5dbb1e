//! What operations yield for constants, by way of the operations of the IR that they stand for.

use groupshared_ir::{BinaryOp, Scalar, UnaryOp};
use groupshared_passes::scalar;

use super::{FloatCondition, FloatOp, FloatUnaryOp, IntCondition, IntOp, Rounding};

fn binary(op: BinaryOp, scalar: Scalar, a: u32, b: u32) -> u64 {
    scalar::binary(op, scalar, a.into(), b.into()).expect("an operation on that type")
}

impl IntOp {
    /// The same operation in the IR, if it has one.
    pub fn meaning(self) -> Option<(BinaryOp, Scalar)> {
        let op = match self {
            Self::Add => BinaryOp::Add,
            Self::Sub => BinaryOp::Subtract,
            Self::Mul => BinaryOp::Multiply,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            Self::Xor => BinaryOp::Xor,
            Self::Shl => BinaryOp::ShiftLeft,
            Self::ShrU | Self::ShrS => BinaryOp::ShiftRight,
            Self::MinS | Self::MinU => BinaryOp::Min,
            Self::MaxS | Self::MaxU => BinaryOp::Max,
            Self::MulHigh | Self::AndNot => return None,
        };
        let is_signed = matches!(self, Self::ShrS | Self::MinS | Self::MaxS);
        Some((op, if is_signed { Scalar::I32 } else { Scalar::U32 }))
    }

    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self.meaning() {
            Some((op, scalar)) => binary(op, scalar, a, b) as u32,
            None if self == Self::AndNot => Self::And.apply(a, !b),
            None => (binary(BinaryOp::Multiply, Scalar::U64, a, b) >> 32) as u32,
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
    /// The same comparison in the IR.
    pub fn meaning(self) -> (BinaryOp, Scalar) {
        match self {
            Self::Equal => (BinaryOp::Equal, Scalar::U32),
            Self::NotEqual => (BinaryOp::NotEqual, Scalar::U32),
            Self::LessS => (BinaryOp::Less, Scalar::I32),
            Self::LessEqualS => (BinaryOp::LessEqual, Scalar::I32),
            Self::LessU => (BinaryOp::Less, Scalar::U32),
            Self::LessEqualU => (BinaryOp::LessEqual, Scalar::U32),
        }
    }

    pub fn holds(self, a: u32, b: u32) -> bool {
        let (op, scalar) = self.meaning();
        binary(op, scalar, a, b) != 0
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

impl FloatOp {
    pub fn fold(self, a: u32, b: u32) -> u32 {
        let op = match self {
            Self::Add => BinaryOp::Add,
            Self::Sub => BinaryOp::Subtract,
            Self::Mul => BinaryOp::Multiply,
            Self::Div => BinaryOp::Divide,
            Self::Min => BinaryOp::Min,
            Self::Max => BinaryOp::Max,
            Self::MinOrSecond if FloatCondition::Less.fold(a, b) => BinaryOp::Min,
            Self::MaxOrSecond if FloatCondition::Less.fold(b, a) => BinaryOp::Max,
            // The second, flushed.
            Self::MinOrSecond | Self::MaxOrSecond => return Self::Min.fold(b, b),
        };
        binary(op, Scalar::F32, a, b) as u32
    }
}

pub(crate) fn fold_fma(a: u32, b: u32, c: u32) -> u32 {
    scalar::fused_multiply_add([a, b, c].map(u64::from)) as u32
}

impl FloatUnaryOp {
    pub fn fold(self, bits: u32) -> u32 {
        use Scalar::{F16, F32, I32, U32};
        let unary = |op, from| scalar::unary(op, from, bits.into()).expect("one of that type");
        let convert = |from, to| scalar::convert(from, to, bits.into());
        let result = match self {
            Self::Sqrt => unary(UnaryOp::Sqrt, F32),
            Self::Rsqrt => unary(UnaryOp::Rsqrt, F32),
            Self::Round(Rounding::NearestEven) => unary(UnaryOp::Round, F32),
            Self::Round(Rounding::Down) => unary(UnaryOp::Floor, F32),
            Self::Round(Rounding::Up) => unary(UnaryOp::Ceil, F32),
            Self::Round(Rounding::TowardZero) => unary(UnaryOp::Trunc, F32),
            Self::ToInt | Self::ToSmallInt => convert(F32, I32),
            Self::ToUint => convert(F32, U32),
            Self::FromInt => convert(I32, F32),
            Self::FromUint => convert(U32, F32),
            Self::HalfToFloat => unary(UnaryOp::F16ToF32, U32),
            Self::FloatToHalf => convert(F32, F16),
            Self::FloatToHalfTowardZero => unary(UnaryOp::F32ToF16, F32),
        };
        result as u32
    }
}

impl FloatCondition {
    pub fn fold(self, a: u32, b: u32) -> bool {
        let op = match self {
            Self::Equal => BinaryOp::Equal,
            Self::Less => BinaryOp::Less,
            Self::LessEqual => BinaryOp::LessEqual,
            _ => return !self.negated().fold(a, b),
        };
        binary(op, Scalar::F32, a, b) != 0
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
