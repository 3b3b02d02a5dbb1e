//! Follows poisoned values from where they arise to where they matter.
//!
//! Shaders often read what they then throw away: both sides of `?:` are evaluated, a struct is
//! copied with a member unset, a vector is loaded for one component. So such a read only poisons
//! its result, and is reported once that decides a branch or address, or reaches a resource.
//! Poison goes by component, and passes only from the operands that a result depends on.

use std::ops::Range;

use groupshared_backend::Result;
use groupshared_ir::{
    AtomicTarget, BinaryOp, Expression, Handle, Resource, Scalar, StatementKind, Value,
};

use super::registers::Word;
use super::{Machine, Register};
use crate::checker::{Poison, Subject, Task};

impl Machine<'_> {
    /// Reports poison in the operands on which a statement's effect depends.
    #[inline(never)]
    pub(super) fn use_operands_of(&mut self, statement: &StatementKind, lanes: &[usize]) {
        if matches!(self.checker.task(), Task::TraceNonFinite(_)) {
            return self.find_non_finite_outputs(statement, lanes);
        }
        let function = self.frame.function;
        let used = |value| self.use_value(value, lanes);
        match statement {
            StatementKind::Store { place, .. } => place.for_each_operand(used),
            StatementKind::Call { .. } | StatementKind::Return(_) => {}
            &StatementKind::Let(value) => match &function.values[value].expression {
                Expression::Atomic { target: AtomicTarget::Variable(place), .. } => {
                    place.for_each_operand(used);
                }
                atomic @ Expression::Atomic { .. } => atomic.for_each_operand(used),
                _ => {}
            },
            &StatementKind::TexelStore { resource, coordinate, value: _ } => {
                [resource, coordinate].into_iter().for_each(used);
            }
            _ => statement.for_each_operand(used),
        }
    }

    /// The same for a texel that is stored, less the channels that the format lacks.
    pub(super) fn use_channels(
        &mut self,
        resource: Handle<Resource>,
        texel: Value,
        lanes: &[usize],
    ) {
        let Some(image) = self.image(resource) else { return };
        let scalars = self.register(texel).scalars().zip(image.format.channels);
        for (scalar, _) in scalars.filter(|(_, channel)| channel.bits > 0) {
            self.use_register(scalar, lanes);
        }
    }

    fn use_value(&mut self, value: Value, lanes: &[usize]) {
        self.use_register(self.register(value), lanes);
    }

    fn use_register(&mut self, register: Register, lanes: &[usize]) {
        if !self.registers.may_be_poisoned(register) {
            return;
        }
        for &lane in lanes {
            let poison = self.any_poison(register, lane);
            if poison.is_some() {
                self.checker.poison_used(poison, lane);
            }
        }
    }

    fn any_poison(&mut self, register: Register, lane: usize) -> Poison {
        let poisons = register.scalars().map(|scalar| self.registers.poison(scalar, lane));
        poisons.fold(Poison::NONE, |a, b| self.checker.merge(a, b))
    }

    #[inline]
    pub(super) fn add_poison(&mut self, scalar: Register, lane: usize, poison: Poison) {
        if poison.is_some() {
            let merged = self.checker.merge(self.registers.poison(scalar, lane), poison);
            self.registers.set_poison(scalar, lane, merged);
        }
    }

    /// One lane has loaded `out` from some cells, which give it `cell_size` bytes each.
    pub(super) fn note_read(
        &mut self,
        out: Register,
        subject: Subject,
        (cell_size, cells): (usize, Range<usize>),
        lane: usize,
    ) -> Result<()> {
        // Said as a power of two, so that the divisions below are shifts.
        let size = 1 << out.ty.scalar.size().ilog2();
        for (nth, cell) in cells.enumerate() {
            let poison = self.checker.read(subject, cell, lane)?;
            if poison.is_some() {
                let scalars = out.scalars().take(((nth + 1) * cell_size).div_ceil(size));
                scalars.skip(nth * cell_size / size).for_each(|s| self.add_poison(s, lane, poison));
            }
        }
        self.checker.end_load(subject, lane);
        Ok(())
    }

    /// Gives `out` the poison of its operands. Evaluating it may add more.
    #[inline(never)]
    pub(super) fn spread_poison(
        &mut self,
        expression: &Expression,
        out: Register,
        lanes: &[usize],
    ) {
        match *expression {
            // It moves scalars about, and their poison with them.
            Expression::Wave(_) => {}
            Expression::Select { condition, accept, reject } => {
                self.spread_by_component(out, [condition, accept, reject], lanes, |[c, a, b]| {
                    [c.poison, if c.bits != 0 { a.poison } else { b.poison }]
                });
            }
            Expression::Binary(op, a, b) => {
                // A sound operand can settle the result alone, as in `in_range && tile[i] > 0`.
                // A zero that comes from the inputs should not hide a race, though.
                let is_judging = matches!(self.checker.task(), Task::Judge(..));
                let settles = match op {
                    _ if out.ty.scalar != Scalar::Bool && !is_judging => None,
                    BinaryOp::And | BinaryOp::Multiply if !out.ty.scalar.is_float() => Some(0),
                    BinaryOp::Or if out.ty.scalar == Scalar::Bool => Some(1),
                    _ => None,
                };
                self.spread_by_component(out, [a, b], lanes, |[a, b]| {
                    let is_settled = [a, b]
                        .iter()
                        .any(|word| !word.poison.is_some() && Some(word.bits) == settles);
                    if is_settled { [Poison::NONE; 2] } else { [a.poison, b.poison] }
                });
            }
            Expression::Unary(_, a) | Expression::Convert(a) => {
                self.spread_by_component(out, [a], lanes, |[a]| [a.poison]);
            }
            Expression::MultiplyAdd(a, b, c) => {
                self.spread_by_component(out, [a, b, c], lanes, |words| words.map(|w| w.poison));
            }
            _ => expression.for_each_operand(|operand| {
                if !self.registers.may_be_poisoned(self.register(operand)) {
                    return;
                }
                for &lane in lanes {
                    let poison = self.any_poison(self.register(operand), lane);
                    out.scalars().for_each(|out| self.add_poison(out, lane, poison));
                }
            }),
        }
    }

    /// `rule` picks the poison that a component depends on.
    fn spread_by_component<const N: usize, const M: usize>(
        &mut self,
        out: Register,
        operands: [Value; N],
        lanes: &[usize],
        rule: impl Fn([Word; N]) -> [Poison; M],
    ) {
        for (index, out) in out.scalars().enumerate() {
            let operands = operands.map(|operand| self.register(operand).component(index));
            if !operands.iter().any(|&operand| self.registers.may_be_poisoned(operand)) {
                continue;
            }
            for &lane in lanes {
                let picked = rule(operands.map(|operand| self.registers.word(operand, lane)));
                let poison = picked.into_iter().fold(Poison::NONE, |a, b| self.checker.merge(a, b));
                self.registers.set_poison(out, lane, poison);
            }
        }
    }
}
