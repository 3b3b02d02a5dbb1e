//! Evaluates an expression in every active lane.

use groupshared_backend::Result;
use groupshared_ir::{BinaryOp, Builtin, Expression, Value};

use super::{Machine, Register, lanes};
use crate::checker::Task;
use crate::{lanewise, scalar};

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, value: Value, lanes: &[usize]) -> Result<()> {
        let (expression, out) =
            (&self.frame.function.values[value].expression, self.register(value));
        self.registers.begin(&out);
        if self.registers.has_poison {
            self.spread_poison(expression, out, lanes);
        }
        match *expression {
            // These are in place already.
            Expression::Constant(_)
            | Expression::Binding(_)
            | Expression::Parameter
            | Expression::CallResult
            | Expression::Compose(_)
            | Expression::Swizzle { .. }
            | Expression::Bitcast(_) => {}
            Expression::Element { array, index } => self.element(out, array, index, lanes),
            Expression::Descriptor { table, index } => self.descriptor(out, table, index, lanes)?,
            Expression::Builtin(builtin) => self.builtin(out, builtin, lanes),
            Expression::Unary(op, a) => {
                let (a, ty) = (self.register(a), self.register(a).ty.scalar);
                let (kernel, function) = (lanewise::unary(op, ty), scalar::unary(op, ty));
                self.registers.map(&out, [&a], lanes, kernel, |[a]| function(a));
            }
            Expression::Binary(op, a, b) => {
                self.binary(op, out, [self.register(a), self.register(b)], lanes);
            }
            Expression::MultiplyAdd(a, b, c) => {
                let operands = [a, b, c].map(|operand| self.register(operand));
                let (kernel, function) =
                    (lanewise::multiply_add(out.ty.scalar), scalar::multiply_add(out.ty.scalar));
                self.registers
                    .map(&out, operands.each_ref(), lanes, kernel, |[a, b, c]| function(a, b, c));
            }
            Expression::Dot(a, b) => self.dot(out, self.register(a), self.register(b), lanes),
            Expression::Select { condition, accept, reject } => {
                let operands = [condition, accept, reject].map(|operand| self.register(operand));
                let kernel = (!out.is_wide()).then_some(lanewise::SELECT);
                let function = |[c, a, b]: [_; 3]| if c != 0 { a } else { b };
                self.registers.map(&out, operands.each_ref(), lanes, kernel, function);
            }
            Expression::Convert(a) => {
                let (from, to) = (self.register(a).ty.scalar, out.ty.scalar);
                let (kernel, function) = (lanewise::convert(from, to), scalar::convert(from, to));
                self.registers.map(&out, [&self.register(a)], lanes, kernel, |[a]| function(a));
            }
            Expression::Load(ref place) => self.load(out, place, lanes)?,
            Expression::BufferLoad(_)
            | Expression::Atomic { .. }
            | Expression::Counter { .. }
            | Expression::BufferLength(_)
            | Expression::TexelLoad { .. }
            | Expression::TextureSize { .. }
            | Expression::Sample(_) => self.access(value, lanes)?,
            Expression::Wave(op) => self.wave(out, op, lanes),
        }
        if matches!(self.checker.task(), Task::TraceNonFinite(_)) {
            self.trace_non_finite(expression, out, lanes);
        }
        Ok(())
    }

    fn builtin(&mut self, out: Register, builtin: Builtin, lanes: &[usize]) {
        let (program, group) = (self.program, self.checker.group());
        for (axis, out) in out.scalars().enumerate() {
            let length = self.module.group_size[axis];
            let thread = (length > 1).then_some(&program.thread_ids[axis]);
            let (common, own) = match builtin {
                Builtin::DispatchThreadId => (group[axis].wrapping_mul(length), thread),
                Builtin::GroupThreadId => (0, thread),
                Builtin::GroupId => (group[axis], None),
                Builtin::GroupIndex => (0, Some(&program.thread_indices)),
                Builtin::WaveLaneIndex => (0, Some(&program.wave_lanes)),
                Builtin::WaveLaneCount => (program.wave_size as u32, None),
            };
            match own {
                Some(own) => lanes::zip(self.registers.row_mut(out), own, lanes, |out, own| {
                    *out = common.wrapping_add(own);
                }),
                None => self.registers.fill(out, lanes, common.into()),
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, out: Register, operands: [Register; 2], lanes: &[usize]) {
        let ty = operands[0].ty.scalar;
        let (kernel, function) = (lanewise::binary(op, ty), scalar::binary(op, ty));
        self.registers.map(&out, operands.each_ref(), lanes, kernel, |[a, b]| function(a, b));
    }

    /// Each step is rounded, whatever the type.
    fn dot(&mut self, out: Register, a: Register, b: Register, lanes: &[usize]) {
        let ty = out.ty.scalar;
        let [multiply, add] = [BinaryOp::Multiply, BinaryOp::Add].map(|op| scalar::binary(op, ty));
        let mut sum = None;
        for (index, (x, y)) in a.scalars().zip(b.scalars()).enumerate() {
            let next =
                if index + 1 == a.components() { out } else { Register::spare(index, out.ty) };
            self.registers.let_vary(next);
            match sum.replace(next) {
                None => self.binary(BinaryOp::Multiply, next, [x, y], lanes),
                Some(sum) => {
                    let function = |[x, y, sum]: [_; 3]| add(sum, multiply(x, y));
                    self.registers.map(
                        &next,
                        [&x, &y, &sum],
                        lanes,
                        lanewise::multiply_add(ty),
                        function,
                    );
                }
            }
        }
    }
}
