//! What a word can be, as far as its definition shows. This proves range checks away.

use groupshared_ir::BinaryOp;
use groupshared_passes::Interval;

use super::{IntCondition, IntOp, Kernel, Op, Value};

impl Op {
    pub fn bounds(self, operand: impl Fn(usize) -> Interval) -> Interval {
        let by = |op, constant| Interval::binary(op, operand(0), constant, false);
        match self {
            Self::Constant(value) => Interval::exactly(value),
            Self::Int(IntOp::AndNot) => by(BinaryOp::And, Interval::ANY),
            Self::Int(op) => op.meaning().map_or(Interval::ANY, |(op, scalar)| {
                Interval::binary(op, operand(0), operand(1), scalar.is_signed())
            }),
            Self::DivideBy(divisor) => by(BinaryOp::Divide, Interval::exactly(divisor)),
            Self::RemainderBy(divisor) => by(BinaryOp::Remainder, Interval::exactly(divisor)),
            Self::CountBits | Self::LeadingZeros => Interval::up_to(32),
            Self::Length(_) => Interval::up_to(i32::MAX as u32),
            Self::Select => operand(1).join(operand(2)),
            Self::SameIn(_) | Self::LikelyConsecutive => operand(0),
            _ => Interval::ANY,
        }
    }
}

impl IntCondition {
    /// The outcome, if the bounds settle it.
    pub fn outcome(self, a: Interval, b: Interval) -> Option<bool> {
        let (op, scalar) = self.meaning();
        Interval::compare(op, a, b, scalar.is_signed())
    }
}

impl Kernel {
    /// How many indices from one that was clamped are sure to be below a length, or else zero.
    pub fn room_below(&self, length: Value, index: Value) -> u32 {
        match (self[index].op, &self[index].operands[..]) {
            (Op::Int(IntOp::Add), &[a, b]) if self.constant(b).is_none() => {
                self.room_after(length, a, Some(b), 2).max(self.room_after(length, b, Some(a), 2))
            }
            _ => self.room_after(length, index, None, 2),
        }
    }

    /// The same for `index + step`, looking through so many minima.
    fn room_after(&self, length: Value, index: Value, step: Option<Value>, depth: u32) -> u32 {
        let (limit, less) = self.split_constant(index);
        let count = less.wrapping_neg();
        let is_room = match (self[limit].op, &self[limit].operands[..]) {
            _ if limit == length => step.is_none() && count <= self[length].bounds.min,
            (Op::Int(IntOp::MinU), &[a, b]) if count == 0 && depth > 0 => {
                return [a, b]
                    .map(|it| self.room_after(length, it, step, depth - 1))
                    .into_iter()
                    .fold(0, u32::max);
            }
            // With that much room after the step, `length - step - count` cannot wrap.
            (Op::Int(IntOp::Sub), &[whole, taken]) if whole == length => {
                step.is_none_or(|step| step == taken)
                    && count <= self.room_after(length, taken, None, 1)
            }
            _ => false,
        };
        if is_room { count } else { 0 }
    }
}
