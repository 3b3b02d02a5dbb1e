//! Keeps poison on just those values that hold a NaN or an infinity which the kernel made.

use groupshared_ir::{
    AtomicTarget, Bits, Encoding, Expression, Handle, Resource, Scalar, StatementKind, UnaryOp,
    WaveOp, WaveReduction,
};
use smallvec::SmallVec;

use super::lanes::{self, Column};
use super::{Machine, Register};
use crate::checker::{Operation, Poison};
use crate::scalar;

impl Machine<'_> {
    /// Follows the evaluation of an expression, which has given `out` the poison of its operands.
    pub(super) fn trace_non_finite(
        &mut self,
        expression: &Expression,
        out: Register,
        lanes: &[usize],
    ) {
        let operation = match *expression {
            Expression::Unary(UnaryOp::F16ToF32, _) | Expression::Sample(_) => None,
            Expression::Unary(op, _) => Some(Operation::Unary(op)),
            Expression::Binary(op, ..) => Some(Operation::Binary(op)),
            Expression::MultiplyAdd(..) => Some(Operation::Named("mad")),
            Expression::Dot(..) => Some(Operation::Named("dot")),
            Expression::Convert(_) => Some(Operation::Named(out.ty.scalar.name())),
            Expression::Wave(WaveOp::Reduce(reduction, _) | WaveOp::Prefix(reduction, _)) => {
                match reduction {
                    WaveReduction::Sum => Some(Operation::Named("sum")),
                    WaveReduction::Product => Some(Operation::Named("product")),
                    _ => None,
                }
            }
            _ => return,
        };
        for (index, out) in out.scalars().enumerate() {
            if self.is_plainly_finite(out, lanes) {
                continue;
            }
            for &lane in lanes {
                let bits = self.registers.get(out, lane);
                let is_finite = match out.ty.scalar.is_float() {
                    true => scalar::is_finite(out.ty.scalar, bits),
                    false => self.converts_float(expression) || !may_hold_non_finite(bits),
                };
                if is_finite {
                    self.registers.set_poison(out, lane, Poison::NONE);
                } else if let Some(operation) = operation.filter(|_| out.ty.scalar.is_float()) {
                    let operands = self.feeding(expression, index, lane, lanes);
                    let result = scalar::to_f64(out.ty.scalar, bits);
                    let poison = self.checker.non_finite(result, operation, &operands, lane);
                    self.registers.set_poison(out, lane, poison);
                }
            }
        }
    }

    /// Whether a scalar has no poison to lose, and none to gain.
    fn is_plainly_finite(&self, scalar: Register, lanes: &[usize]) -> bool {
        match (self.registers.plain_column(scalar), scalar.ty.scalar) {
            (Some(Column::Varying(words)), Scalar::F32) => {
                lanes::all(words, lanes, |word| f32::from_bits(word).is_finite())
            }
            (Some(Column::Alike(bits)), ty) => scalar::is_finite(ty, bits),
            (column, ty) => column.is_some() && !ty.is_float(),
        }
    }

    fn converts_float(&self, expression: &Expression) -> bool {
        matches!(*expression, Expression::Convert(from) if self.register(from).ty.scalar.is_float())
    }

    /// The scalars, with their poison, that one component of a result is computed from.
    fn feeding(
        &self,
        expression: &Expression,
        index: usize,
        lane: usize,
        lanes: &[usize],
    ) -> SmallVec<[(f64, Poison); 8]> {
        let size = self.program.wave_size;
        let before = |end| lanes.partition_point(|&other| other < end);
        let first = lane - lane % size;
        let sources = match expression {
            Expression::Wave(WaveOp::Prefix(..)) => &lanes[before(first)..before(lane)],
            Expression::Wave(_) => &lanes[before(first)..before(first + size)],
            _ => &[lane],
        };
        let mut operands = SmallVec::<[(f64, Poison); 8]>::new();
        expression.for_each_operand(|operand| {
            let scalars = self.register(operand).scalars().enumerate();
            let is_feeding = |at: usize| at == index || matches!(expression, Expression::Dot(..));
            for (_, operand) in scalars.filter(|(at, _)| is_feeding(*at)) {
                let words = sources.iter().map(|&lane| self.registers.word(operand, lane));
                operands
                    .extend(words.map(|w| (scalar::to_f64(operand.ty.scalar, w.bits), w.poison)));
            }
        });
        if matches!(expression, Expression::Wave(_)) {
            // Only the first few are shown.
            operands.sort_by_key(|operand| operand.0.is_finite());
        }
        operands
    }

    /// Reports the poison in what a statement is about to write to a resource.
    pub(super) fn find_non_finite_outputs(&mut self, statement: &StatementKind, lanes: &[usize]) {
        let (resource, value) = match *statement {
            StatementKind::BufferStore { address, value } => (address.resource, value),
            StatementKind::TexelStore { resource, value, .. } => (resource, value),
            StatementKind::Let(value) => match self.frame.function.values[value].expression {
                Expression::Atomic { target: AtomicTarget::Buffer(address), value, .. } => {
                    (address.resource, value)
                }
                Expression::Atomic {
                    target: AtomicTarget::Texel { resource, .. }, value, ..
                } => (resource, value),
                _ => return,
            },
            _ => return,
        };
        for &lane in lanes {
            let number = self.registers.get(self.register(resource), lane);
            if let Some(resource) = Resource::numbered(number) {
                self.find_non_finite_output(resource, self.register(value), lane);
            }
        }
    }

    fn find_non_finite_output(&mut self, resource: Handle<Resource>, value: Register, lane: usize) {
        use Encoding::{Snorm, Srgb, Unorm};
        let format = self.image(resource).map(|image| image.format);
        let clamps = format.is_some_and(|format| matches!(format.encoding, Unorm | Snorm | Srgb));
        for (index, scalar) in value.scalars().enumerate() {
            let poison = self.registers.poison(scalar, lane);
            if poison.is_some() && format.is_none_or(|format| format.channels[index].bits > 0) {
                self.checker.non_finite_output(poison, resource, clamps);
            }
        }
    }
}

/// An integer that packs a NaN or an infinity has its exponent: at least five ones in a row.
fn may_hold_non_finite(bits: Bits) -> bool {
    (1..5).fold(bits, |ones, shift| ones & bits >> shift) != 0
}
