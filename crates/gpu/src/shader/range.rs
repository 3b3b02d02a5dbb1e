//! Intervals of 32-bit integers, and arithmetic on them.

use groupshared_ir::BinaryOp;

const SIGNED_MAX: u32 = i32::MAX as u32;

/// What an integer's bits may be, read as unsigned. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: u32,
    pub max: u32,
    /// How many of the low bits are certainly zero.
    pub zeros: u32,
}

impl Range {
    pub const ANY: Self = Self::up_to(u32::MAX);

    pub const fn up_to(max: u32) -> Self {
        Self { min: 0, max, zeros: 0 }
    }

    pub const fn exactly(value: u32) -> Self {
        Self { min: value, max: value, zeros: value.trailing_zeros() }
    }

    /// The low 32 bits of the numbers from `min` to `max`.
    fn wrapping(min: i128, max: i128, zeros: u32) -> Self {
        let zeros = zeros.min(32);
        match min >> 32 == max >> 32 {
            true => Self { min: min as u32, max: max as u32, zeros },
            false => Self { zeros, ..Self::ANY },
        }
    }

    /// Whether the value is the same read as signed.
    pub fn is_natural(self) -> bool {
        self.max <= SIGNED_MAX
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            zeros: self.zeros.min(other.zeros),
        }
    }

    /// The part from `min` to `max`. If there is none, the code is dead and anything will do.
    pub fn within(self, min: u32, max: u32) -> Self {
        let aligned = u32::MAX.checked_shl(self.zeros).unwrap_or(0);
        let (min, max) = (self.min.max(min), self.max.min(max) & aligned);
        if min <= max { Self { min, max, ..self } } else { self }
    }

    /// Like `join`, but any bound that moves goes far, so that a loop settles in a few rounds.
    pub fn widen(self, other: Self, eagerly: bool) -> Self {
        let Self { min, max, zeros } = self.join(other);
        let max = match max == self.max {
            true => max,
            false if eagerly => fill_low_bits(max.max(SIGNED_MAX)),
            false => fill_low_bits(max),
        };
        Self { min: if min == self.min { min } else { 0 }, max, zeros }
    }

    /// Narrows both sides of a true `a < b`, or `a <= b` unless `strict`.
    pub fn ordered(a: Self, b: Self, strict: bool, signed: bool) -> (Self, Self) {
        if signed && !a.is_natural() {
            return (a, b);
        }
        let gap = u32::from(strict);
        let b = b.within(a.min.saturating_add(gap), if signed { SIGNED_MAX } else { u32::MAX });
        (a.within(0, b.max.saturating_sub(gap)), b)
    }

    pub fn binary(op: BinaryOp, a: Self, b: Self, signed: bool) -> Self {
        let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(i128::from);
        let common_zeros = a.zeros.min(b.zeros);
        let as_unsigned = !signed || (a.is_natural() && b.is_natural());
        let count = if b.max < 32 { b } else { Self::up_to(31) };
        match op {
            BinaryOp::Add => Self::wrapping(a_min + b_min, a_max + b_max, common_zeros),
            BinaryOp::Subtract => Self::wrapping(a_min - b_max, a_max - b_min, common_zeros),
            BinaryOp::Multiply => Self::wrapping(a_min * b_min, a_max * b_max, a.zeros + b.zeros),
            BinaryOp::ShiftLeft => {
                Self::wrapping(a_min << count.min, a_max << count.max, a.zeros + count.min)
            }
            BinaryOp::ShiftRight if !signed || a.is_natural() => Self {
                min: a.min >> count.max,
                max: a.max >> count.min,
                zeros: a.zeros.saturating_sub(count.max),
            },
            BinaryOp::And => Self { min: 0, max: a.max.min(b.max), zeros: a.zeros.max(b.zeros) },
            BinaryOp::Or | BinaryOp::Xor => {
                Self { min: 0, max: fill_low_bits(a.max | b.max), zeros: common_zeros }
            }
            BinaryOp::Divide if as_unsigned && b.min > 0 => {
                Self { min: a.min / b.max, max: a.max / b.min, zeros: 0 }
            }
            BinaryOp::Remainder if as_unsigned && b.min > 0 => {
                Self { min: 0, max: a.max.min(b.max - 1), zeros: common_zeros }
            }
            BinaryOp::Min if as_unsigned => Self { max: a.max.min(b.max), ..a.join(b) },
            BinaryOp::Max if as_unsigned => Self { min: a.min.max(b.min), ..a.join(b) },
            BinaryOp::Max if a.is_natural() || b.is_natural() => a.join(b).within(0, SIGNED_MAX),
            BinaryOp::Min | BinaryOp::Max => a.join(b),
            _ => Self::ANY,
        }
    }
}

/// An operation on two 32-bit integers or bools. `None` for a division by zero.
pub(super) fn evaluate(op: BinaryOp, a: u32, b: u32, signed: bool) -> Option<u32> {
    let extend = |x: u32| if signed { i64::from(x as i32) } else { i64::from(x) };
    let (a, b) = (extend(a), extend(b));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << (b & 31),
        BinaryOp::ShiftRight => a >> (b & 31),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessEqual => (a <= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::GreaterEqual => (a >= b).into(),
        BinaryOp::Pow | BinaryOp::Atan2 => return None,
    };
    Some(result as u32)
}

fn fill_low_bits(value: u32) -> u32 {
    u32::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [u32; 14] =
        [0, 1, 2, 7, 16, 31, 32, 48, 1 << 16, 1 << 30, SIGNED_MAX, 1 << 31, !15, u32::MAX];

    fn contains(range: Range, value: u32) -> bool {
        (range.min..=range.max).contains(&value) && value.trailing_zeros() >= range.zeros
    }

    /// Each edge value, in a range that it shares with each other one.
    fn members() -> impl Iterator<Item = (u32, Range)> + Clone {
        let pair = |a, b| (a, Range::exactly(a).join(Range::exactly(b)));
        EDGES.into_iter().flat_map(move |a| EDGES.map(|b| pair(a, b)))
    }

    #[test]
    fn ranges_hold_every_result() {
        use BinaryOp::*;
        let ops = [Add, Subtract, Multiply, Divide, Remainder, Min, Max, And, Or, Xor];
        for op in ops.into_iter().chain([ShiftLeft, ShiftRight]) {
            for ((a, in_a), (b, in_b)) in members().flat_map(|a| members().map(move |b| (a, b))) {
                for signed in [false, true] {
                    let range = Range::binary(op, in_a, in_b, signed);
                    let holds = evaluate(op, a, b, signed)
                        .map_or(range == Range::ANY, |result| contains(range, result));
                    assert!(holds, "{op:?} of {a} in {in_a:?} and {b} in {in_b:?}: {range:?}");
                }
            }
        }
    }

    #[test]
    fn narrowing_keeps_what_passes_the_test() {
        for ((a, in_a), (b, in_b)) in members().flat_map(|a| members().map(move |b| (a, b))) {
            for (strict, signed) in [(false, false), (false, true), (true, false), (true, true)] {
                let order = if signed { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
                if order.is_lt() || (order.is_eq() && !strict) {
                    let (in_a, in_b) = Range::ordered(in_a, in_b, strict, signed);
                    assert!(contains(in_a, a) && contains(in_b, b), "{a} and {b}");
                }
            }
        }
    }
}
