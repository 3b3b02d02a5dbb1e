//! What a word can be, as far as its definition shows. This proves range checks away.

use super::{IntCondition, IntOp, Op};

/// An unsigned interval, and a number of low bits that are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub least: u32,
    pub most: u32,
    pub low_zeros: u32,
}

impl Bounds {
    pub const ANY: Self = Self::up_to(u32::MAX);

    pub const fn up_to(most: u32) -> Self {
        Self { least: 0, most, low_zeros: 0 }
    }

    pub fn exactly(value: u32) -> Self {
        Self { least: value, most: value, low_zeros: value.trailing_zeros() }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            low_zeros: self.low_zeros.min(other.low_zeros),
        }
    }

    /// Whether the value is the same read as signed or unsigned.
    pub fn is_non_negative(self) -> bool {
        self.most <= i32::MAX as u32
    }

    /// The bits that may be set.
    pub fn possible_bits(self) -> u32 {
        u32::MAX.unbounded_shr(self.most.leading_zeros()) & u32::MAX.unbounded_shl(self.low_zeros)
    }

    /// An interval of exact results, if both ends wrap the same number of times.
    fn wrapped(least: i128, most: i128, low_zeros: u32) -> Self {
        let low_zeros = low_zeros.min(32);
        if least >> 32 == most >> 32 {
            Self { least: least as u32, most: most as u32, low_zeros }
        } else {
            Self { low_zeros, ..Self::ANY }
        }
    }

    pub fn of(op: Op, operand: impl Fn(usize) -> Self) -> Self {
        match op {
            Op::Constant(value) => Self::exactly(value),
            Op::Int(op) => Self::of_int(op, operand(0), operand(1)),
            Op::DivideBy(divisor) => Self::up_to(operand(0).most / divisor),
            Op::RemainderBy(divisor) => Self::up_to(divisor - 1),
            Op::CountBits | Op::LeadingZeros => Self::up_to(32),
            Op::Length(_) => Self::up_to(i32::MAX as u32),
            Op::Select => operand(1).union(operand(2)),
            Op::SameIn(_) | Op::LikelyConsecutive => operand(0),
            _ => Self::ANY,
        }
    }

    fn of_int(op: IntOp, a: Self, b: Self) -> Self {
        let [a0, a1, b0, b1] = [a.least, a.most, b.least, b.most].map(i128::from);
        let low_zeros = a.low_zeros.min(b.low_zeros);
        let both_non_negative = a.is_non_negative() && b.is_non_negative();
        match op {
            IntOp::Add => Self::wrapped(a0 + b0, a1 + b1, low_zeros),
            IntOp::Sub => Self::wrapped(a0 - b1, a1 - b0, low_zeros),
            IntOp::Mul => Self::wrapped(a0 * b0, a1 * b1, a.low_zeros + b.low_zeros),
            IntOp::And => Self::wrapped(0, a1.min(b1), a.low_zeros.max(b.low_zeros)),
            IntOp::AndNot => Self { least: 0, ..a },
            IntOp::Or | IntOp::Xor => {
                Self::wrapped(0, (a.possible_bits() | b.possible_bits()).into(), low_zeros)
            }
            IntOp::ShrU => Self::up_to(a.most >> b.least.min(31)),
            IntOp::MinU => Self::wrapped(a0.min(b0), a1.min(b1), low_zeros),
            IntOp::MaxU => Self::wrapped(a0.max(b0), a1.max(b1), low_zeros),
            IntOp::MinS if both_non_negative => Self::of_int(IntOp::MinU, a, b),
            IntOp::MaxS if both_non_negative => Self::of_int(IntOp::MaxU, a, b),
            IntOp::MaxS if a.is_non_negative() || b.is_non_negative() => {
                Self::up_to(i32::MAX as u32)
            }
            _ => Self::ANY,
        }
    }

    /// The outcome of a comparison, if the bounds settle it.
    pub fn compare(self, condition: IntCondition, other: Self) -> Option<bool> {
        use IntCondition::*;
        let signed = matches!(condition, LessS | LessEqualS);
        if signed && !(self.is_non_negative() && other.is_non_negative()) {
            return None;
        }
        let (a, b) = (self, other);
        match condition {
            Equal | NotEqual if a.most < b.least || b.most < a.least => Some(condition == NotEqual),
            LessS | LessU if a.most < b.least => Some(true),
            LessS | LessU if a.least >= b.most => Some(false),
            LessEqualS | LessEqualU if a.most <= b.least => Some(true),
            LessEqualS | LessEqualU if a.least > b.most => Some(false),
            _ => None,
        }
    }
}
