//! Arithmetic for the builder: each operation is simplified as it is made.

use super::*;
use crate::vector::fold_fma;

pub(crate) const SIGN: u32 = 1 << 31;

impl Builder {
    pub fn constant(&mut self, bits: u32) -> Value {
        self.intern(Op::Constant(bits), &[], Kind::Int)
    }

    pub fn float_constant(&mut self, value: f32) -> Value {
        self.constant(value.to_bits())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.intern(Op::Constant(value.into()), &[], Kind::Bool)
    }

    pub fn zero(&mut self, kind: Kind) -> Value {
        self.constant_of(kind, 0)
    }

    pub fn constant_of(&mut self, kind: Kind, bits: u32) -> Value {
        if kind == Kind::Bool { self.bool(bits != 0) } else { self.constant(bits) }
    }

    /// Any operation, through whichever method simplifies it.
    pub fn apply(&mut self, op: Op, operands: &[Value], kind: Kind) -> Value {
        match (op, operands) {
            (Op::Int(op), &[a, b]) => self.int(op, a, b),
            (Op::DivideBy(divisor), &[a]) => self.divide_by(a, divisor),
            (Op::RemainderBy(divisor), &[a]) => self.remainder_by(a, divisor),
            (Op::CompareInt(condition), &[a, b]) => self.compare(condition, a, b),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::Any | Op::AnyInGroup, &[a]) if self.kernel.constant(a).is_some() => a,
            _ => self.intern(op, operands, kind),
        }
    }

    fn operands_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let definition = &self.kernel[value];
        (definition.op == op).then(|| definition.operands[..].try_into().ok())?
    }

    /// The `x` of `x op constant`, with the constant.
    fn with_constant(&self, value: Value, op: IntOp) -> Option<(Value, u32)> {
        let [x, constant] = self.operands_of(value, Op::Int(op))?;
        Some((x, self.kernel.constant(constant)?))
    }

    pub fn int_with(&mut self, op: IntOp, a: Value, constant: u32) -> Value {
        let b = self.constant(constant);
        self.int(op, a, b)
    }

    pub fn int(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let order = |v: Value| (self.kernel.constant(v).is_some(), v);
        let (a, b) = if op.commutes() && order(a) > order(b) { (b, a) } else { (a, b) };
        let kinds = [self.kernel[a].kind, self.kernel[b].kind];
        let is_bitwise = matches!(op, IntOp::And | IntOp::AndNot | IntOp::Or | IntOp::Xor);
        let kind = match kinds {
            [Kind::Bool, _] => Kind::Bool,
            _ if is_bitwise && kinds.contains(&Kind::Float) => Kind::Float,
            _ => Kind::Int,
        };
        let ones = if kind == Kind::Bool { 1 } else { u32::MAX };
        match (self.kernel.constant(a), self.kernel.constant(b)) {
            (Some(a), Some(b)) => return self.constant_of(kind, op.apply(a, b) & ones),
            (_, known @ Some(_)) if known == op.identity(ones) => return a,
            (_, known @ Some(_)) if known == op.absorber(ones) => return b,
            (Some(0), _) if !op.commutes() && op != IntOp::Sub => return a,
            _ if a == b && op.is_idempotent() => return a,
            _ if a == b && matches!(op, IntOp::Sub | IntOp::Xor | IntOp::AndNot) => {
                return self.zero(kind);
            }
            _ => {}
        }
        let simpler = match kind {
            Kind::Bool => self.simplify_logic(op, a, b),
            _ => self.simplify_int(op, a, b),
        };
        simpler.unwrap_or_else(|| self.intern(Op::Int(op), &[a, b], kind))
    }

    fn simplify_logic(&mut self, op: IntOp, a: Value, b: Value) -> Option<Value> {
        let negated = |value| self.with_constant(value, IntOp::Xor).map(|(x, _)| x);
        let is_true = |value| self.kernel.constant(value) == Some(1);
        Some(match (op, negated(a), negated(b)) {
            (IntOp::And, _, Some(b)) => self.int(IntOp::AndNot, a, b),
            (IntOp::And, Some(a), _) => self.int(IntOp::AndNot, b, a),
            (IntOp::AndNot, _, Some(b)) => self.and(a, b),
            (IntOp::AndNot, ..) if is_true(a) => self.not(b),
            (IntOp::AndNot, ..) if is_true(b) => self.bool(false),
            (IntOp::Xor, Some(a), _) if is_true(b) => a,
            (IntOp::Xor, ..) if is_true(b) => {
                let &[x, y] = &self.kernel[a].operands[..] else { return None };
                match self.kernel[a].op {
                    Op::CompareInt(condition) => {
                        self.compare(condition.negated_and_swapped(), y, x)
                    }
                    Op::CompareFloat(condition) => self.compare_float(condition.negated(), x, y),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn simplify_int(&mut self, op: IntOp, a: Value, b: Value) -> Option<Value> {
        let (bounds_a, bounds_b) = (self.kernel[a].bounds, self.kernel[b].bounds);
        let (base_a, offset_a) = self.kernel.split_constant(a);
        let (base_b, offset_b) = self.kernel.split_constant(b);
        let result = Op::Int(op).bounds(|i| [bounds_a, bounds_b][i]);
        if let Some(known) = result.exact() {
            return Some(self.constant(known));
        }
        let both_natural = bounds_a.is_natural() && bounds_b.is_natural();
        Some(match (op, self.kernel.constant(b)) {
            (IntOp::Sub, Some(c)) => self.int_with(IntOp::Add, a, c.wrapping_neg()),
            (IntOp::Shl, Some(c)) => self.int_with(IntOp::Mul, a, 1u32.wrapping_shl(c)),
            (IntOp::AndNot, Some(c)) => self.int_with(IntOp::And, a, !c),
            (IntOp::And, Some(c)) if bounds_a.possible_bits() & !c == 0 => a,
            (IntOp::And, Some(c)) if bounds_a.possible_bits() & c == 0 => self.constant(0),
            (IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor, Some(c))
                if self.with_constant(a, op).is_some() =>
            {
                let (x, inner) = self.with_constant(a, op)?;
                self.int_with(op, x, op.apply(inner, c))
            }
            // Constants move outwards, where they become the displacements of addresses.
            (IntOp::Mul, Some(c)) if offset_a != 0 => {
                let product = self.int(op, base_a, b);
                self.int_with(IntOp::Add, product, offset_a.wrapping_mul(c))
            }
            (IntOp::Add | IntOp::Sub, None) if offset_a != 0 || offset_b != 0 => {
                let sum = self.int(op, base_a, base_b);
                self.int_with(IntOp::Add, sum, op.apply(offset_a, offset_b))
            }
            // A sum keeps a stride where an `Or` would hide it.
            (IntOp::Or, _) if bounds_a.possible_bits() & bounds_b.possible_bits() == 0 => {
                (self.kernel[a].kind == Kind::Int).then(|| self.int(IntOp::Add, a, b))?
            }
            (IntOp::ShrS, _) if bounds_a.is_natural() => self.int(IntOp::ShrU, a, b),
            (IntOp::MinS, _) if both_natural => self.int(IntOp::MinU, a, b),
            (IntOp::MaxS, _) if both_natural => self.int(IntOp::MaxU, a, b),
            (IntOp::MinU | IntOp::MaxU, _) => {
                let a_is_less = IntCondition::LessEqualU.outcome(bounds_a, bounds_b)?;
                if a_is_less == (op == IntOp::MinU) { a } else { b }
            }
            _ => return None,
        })
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.int(IntOp::And, a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.int(IntOp::Or, a, b)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.int(IntOp::Add, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        let ones = self.constant_of(self.kernel[a].kind, u32::MAX);
        self.int(IntOp::Xor, a, ones)
    }

    /// `constant - a`
    pub fn subtract_from(&mut self, constant: u32, a: Value) -> Value {
        let constant = self.constant(constant);
        self.int(IntOp::Sub, constant, a)
    }

    /// Unsigned, by a divisor that is not zero.
    pub fn divide_by(&mut self, a: Value, divisor: u32) -> Value {
        if divisor.is_power_of_two() {
            self.int_with(IntOp::ShrU, a, divisor.ilog2())
        } else if let Some(quotient) = self.known_quotient(a, divisor) {
            self.constant(quotient)
        } else {
            self.intern(Op::DivideBy(divisor), &[a], Kind::Int)
        }
    }

    /// Unsigned, by a divisor that is not zero.
    pub fn remainder_by(&mut self, a: Value, divisor: u32) -> Value {
        if divisor.is_power_of_two() {
            self.int_with(IntOp::And, a, divisor - 1)
        } else if let Some(quotient) = self.known_quotient(a, divisor) {
            self.int_with(IntOp::Sub, a, quotient * divisor)
        } else {
            self.intern(Op::RemainderBy(divisor), &[a], Kind::Int)
        }
    }

    fn known_quotient(&self, a: Value, divisor: u32) -> Option<u32> {
        Op::DivideBy(divisor).bounds(|_| self.kernel[a].bounds).exact()
    }

    pub fn compare_with(&mut self, condition: IntCondition, a: Value, constant: u32) -> Value {
        let b = self.constant(constant);
        self.compare(condition, a, b)
    }

    pub fn compare(&mut self, condition: IntCondition, a: Value, b: Value) -> Value {
        let known = match (self.kernel.constant(a), self.kernel.constant(b)) {
            (Some(a), Some(b)) => Some(condition.holds(a, b)),
            _ if a == b => Some(condition.holds(0, 0)),
            _ => condition.outcome(self.kernel[a].bounds, self.kernel[b].bounds),
        };
        if let Some(known) = known {
            return self.bool(known);
        }
        // A bool that was turned into a number, and is now turned back.
        if let Some([inner, x, y]) = self.operands_of(a, Op::Select)
            && let [Some(x), Some(y), Some(b)] = [x, y, b].map(|v| self.kernel.constant(v))
        {
            let [x, y] = [x, y].map(|arm| self.bool(condition.holds(arm, b)));
            return self.select(inner, x, y);
        }
        self.intern(Op::CompareInt(condition), &[a, b], Kind::Bool)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        if let Some(known) = self.kernel.constant(condition) {
            return if known != 0 { a } else { b };
        }
        if a == b {
            return a;
        }
        if let Some((condition, _)) = self.with_constant(condition, IntOp::Xor) {
            return self.select(condition, b, a);
        }
        // Masking nests one choice in another, with the same way out.
        if let Some([inner, x, y]) = self.operands_of(a, Op::Select)
            && (x == b || y == b)
        {
            let both = self.int(if y == b { IntOp::And } else { IntOp::AndNot }, condition, inner);
            return self.select(both, if y == b { x } else { y }, b);
        }
        // The processor's minimum and maximum are just this, but they would flush a denormal.
        if let Some(compared) = self.operands_of(condition, Op::CompareFloat(FloatCondition::Less))
            && (compared == [a, b] || compared == [b, a])
            && compared.iter().all(|&value| self.is_flushed(value))
        {
            let op = if compared[0] == a { FloatOp::MinOrSecond } else { FloatOp::MaxOrSecond };
            return self.float(op, a, b);
        }
        let kinds = [self.kernel[a].kind, self.kernel[b].kind];
        if kinds[0] == Kind::Bool {
            if self.kernel.constant(a) == Some(1) {
                return self.or(condition, b);
            }
            let a = self.and(a, condition);
            let b = self.int(IntOp::AndNot, b, condition);
            return self.or(a, b);
        }
        let is_float = kinds.contains(&Kind::Float);
        self.intern(Op::Select, &[condition, a, b], if is_float { Kind::Float } else { Kind::Int })
    }

    /// Whether a value is sure not to be a denormal that arithmetic would change.
    fn is_flushed(&self, value: Value) -> bool {
        match self.kernel[value].op {
            Op::Constant(bits) => !f32::from_bits(bits).is_subnormal(),
            Op::Float(_) | Op::Precise(_) | Op::Fma { .. } => true,
            Op::FloatUnary(FloatUnaryOp::FromInt | FloatUnaryOp::FromUint) => true,
            _ => {
                let bounds = self.kernel[value].bounds;
                bounds.is_natural() && bounds.min >= f32::MIN_POSITIVE.to_bits()
            }
        }
    }

    /// `accept` where the condition holds, else zero.
    pub fn select_or_zero(&mut self, condition: Value, accept: u32) -> Value {
        let [accept, zero] = [accept, 0].map(|bits| self.constant(bits));
        self.select(condition, accept, zero)
    }

    pub fn float_with(&mut self, op: FloatOp, a: Value, constant: f32) -> Value {
        let b = self.float_constant(constant);
        self.precise_float(op, a, b)
    }

    pub fn precise_float(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        match (self.kernel.constant(a), self.kernel.constant(b), op) {
            (None, _, FloatOp::Add | FloatOp::Sub | FloatOp::Mul)
            | (_, None, FloatOp::Add | FloatOp::Sub | FloatOp::Mul) => {
                self.intern(Op::Precise(op), &[a, b], Kind::Float)
            }
            _ => self.float(op, a, b),
        }
    }

    pub fn float(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        let commutes = matches!(op, FloatOp::Add | FloatOp::Mul | FloatOp::Min | FloatOp::Max);
        let order = |v: Value| (self.kernel.constant(v).is_some(), v);
        let (a, b) = if commutes && order(a) > order(b) { (b, a) } else { (a, b) };
        let known = self.kernel.constant(b).map(f32::from_bits);
        if let (Some(a), Some(b)) = (self.kernel.constant(a), known) {
            return self.constant(op.fold(a, b.to_bits()));
        }
        let is_number = |value| !self.kernel.range(value).may_be_nan;
        let (op, a, b) = match (op, known) {
            (FloatOp::Min | FloatOp::Max, _) => {
                let cheaper =
                    if op == FloatOp::Min { FloatOp::MinOrSecond } else { FloatOp::MaxOrSecond };
                let mut orders = [(cheaper, a, b), (cheaper, b, a)].into_iter();
                orders.find(|order| is_number(order.2)).unwrap_or((op, a, b))
            }
            (FloatOp::Div, Some(divisor)) if has_exact_reciprocal(divisor) => {
                return self.float_with(FloatOp::Mul, a, divisor.recip());
            }
            _ => (op, a, b),
        };
        self.intern(Op::Float(op), &[a, b], Kind::Float)
    }

    /// `a * b + c`, fused always or never.
    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        if !self.fuses {
            let product = self.precise_float(FloatOp::Mul, a, b);
            return self.precise_float(FloatOp::Add, product, c);
        }
        if let [Some(a), Some(b), Some(c)] = [a, b, c].map(|v| self.kernel.constant(v)) {
            return self.constant(fold_fma(a, b, c));
        }
        let [(a, negate_a), (b, negate_b), (c, negate_addend)] =
            [a, b, c].map(|value| self.kernel.split_negation(value));
        let op = Op::Fma { negate_product: negate_a != negate_b, negate_addend };
        self.intern(op, &[a, b, c], Kind::Float)
    }

    pub fn float_unary(&mut self, op: FloatUnaryOp, a: Value) -> Value {
        use FloatUnaryOp::*;
        if let Some(bits) = self.kernel.constant(a) {
            return self.constant(op.fold(bits));
        }
        let fits_from = |least| self.kernel.range(a).is_within(least, 2e9);
        let op = match op {
            FromUint if self.kernel[a].bounds.is_natural() => FromInt,
            ToUint if fits_from(0.0) => ToSmallInt,
            ToInt if fits_from(-2e9) => ToSmallInt,
            _ => op,
        };
        let is_int =
            matches!(op, ToInt | ToUint | ToSmallInt | FloatToHalf | FloatToHalfTowardZero);
        self.intern(Op::FloatUnary(op), &[a], if is_int { Kind::Int } else { Kind::Float })
    }

    pub fn compare_float(&mut self, condition: FloatCondition, a: Value, b: Value) -> Value {
        match (self.kernel.constant(a), self.kernel.constant(b)) {
            (Some(a), Some(b)) => self.bool(condition.fold(a, b)),
            _ => self.intern(Op::CompareFloat(condition), &[a, b], Kind::Bool),
        }
    }
}

fn has_exact_reciprocal(value: f32) -> bool {
    value.to_bits() << 9 == 0 && value.is_normal() && value.recip().is_normal()
}
