//! Expressions, component by component.

use groupshared_ir::{self as ir, AtomicTarget, BinaryOp, CounterStep, Expression, Scalar};
use smallvec::smallvec;

use super::arithmetic::{Number, kind_of};
use super::resource::View;
use super::{Numbers, Walker};
use crate::lane::{
    Access, Action, Atomic, AtomicOp, Builder, IntOp, Kind, Location, Memory, Node, Size, Value,
    Values,
};

/// The target of an atomic: a location, an offset from it, and whether that is in range.
pub(super) type Cell = (Location, u32, Value);

impl Walker<'_> {
    pub(super) fn expression(&mut self, value: ir::Value) -> Numbers {
        let ir::Definition { ty, ref expression, precise } = self.frame.function.values[value];
        let (scalar, components) = (ty.scalar, 0..usize::from(ty.components));
        match *expression {
            Expression::Constant(bits) => {
                components.map(|i| self.arithmetic(precise).constant(scalar, bits[i])).collect()
            }
            Expression::Builtin(builtin) => {
                let words = self.geometry.builtin(&mut self.b, builtin, self.options.wave_size);
                words.into_iter().map(|word| smallvec![word]).collect()
            }
            Expression::Compose(ref parts) => parts.iter().flat_map(|&p| self.numbers(p)).collect(),
            Expression::Swizzle { value, pattern } => {
                let source = &self.frame.values[value.index()];
                components.map(|i| source[usize::from(pattern[i])].clone()).collect()
            }
            Expression::Unary(ir::UnaryOp::NonUniform, a) => self.numbers(a),
            Expression::Unary(op, a) => {
                let (from, a) = (self.type_of(a).scalar, self.numbers(a));
                a.iter().map(|a| self.arithmetic(precise).unary(op, from, a)).collect()
            }
            Expression::Binary(op, a, b) => {
                let (from, a, b) = (self.type_of(a).scalar, self.numbers(a), self.numbers(b));
                components
                    .map(|i| self.arithmetic(precise).binary(op, from, &a[i], &b[i]))
                    .collect()
            }
            Expression::MultiplyAdd(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|operand| self.numbers(operand));
                let mut arithmetic = self.arithmetic(precise);
                components.map(|i| arithmetic.multiply_add(scalar, &a[i], &b[i], &c[i])).collect()
            }
            Expression::Dot(a, b) => {
                let (a, b) = (self.numbers(a), self.numbers(b));
                let mut arithmetic = self.arithmetic(precise);
                let mut sum = arithmetic.binary(BinaryOp::Multiply, scalar, &a[0], &b[0]);
                for (a, b) in a.iter().zip(&b).skip(1) {
                    let product = arithmetic.binary(BinaryOp::Multiply, scalar, a, b);
                    sum = arithmetic.binary(BinaryOp::Add, scalar, &sum, &product);
                }
                smallvec![sum]
            }
            Expression::Select { condition, accept, reject } => {
                let [condition, a, b] = [condition, accept, reject].map(|v| self.numbers(v));
                let mut arithmetic = self.arithmetic(precise);
                components.map(|i| arithmetic.select(condition[i][0], &a[i], &b[i])).collect()
            }
            Expression::Convert(a) => {
                let (from, a) = (self.type_of(a).scalar, self.numbers(a));
                a.iter().map(|a| self.arithmetic(precise).convert(from, scalar, a)).collect()
            }
            Expression::Bitcast(a) => {
                let a = self.numbers(a);
                a.iter().map(|a| self.arithmetic(precise).normalise(scalar, a)).collect()
            }
            Expression::Load(ref place) => self.load(place),
            Expression::Binding(_) | Expression::Element { .. } | Expression::Descriptor { .. } => {
                Numbers::new()
            }
            Expression::BufferLoad(address) => {
                self.with_resource(address.resource, Some(ty), |w, view| {
                    w.buffer_load(&address.on(view), ty)
                })
            }
            Expression::Atomic { op, ref target, value } => self.atomic(op, target, ty, value),
            Expression::Counter { resource, step } => {
                self.with_resource(resource, Some(ty), |w, view| {
                    smallvec![smallvec![w.step_counter(view, step)]]
                })
            }
            Expression::BufferLength(resource) => {
                self.with_resource(resource, Some(ty), |w, view| {
                    smallvec![smallvec![w.length(view)]]
                })
            }
            Expression::TexelLoad { resource, coordinate, .. } => {
                self.with_resource(resource, Some(ty), |w, view| w.texel_load(view, coordinate))
            }
            Expression::Wave(op) => self.wave(op, ty),
            Expression::TextureSize { .. } | Expression::Sample(_) => {
                unreachable!("the prelude expands textures")
            }
            Expression::Parameter | Expression::CallResult => unreachable!("set by a call"),
        }
    }

    fn atomic(
        &mut self,
        op: ir::AtomicOp,
        target: &AtomicTarget,
        ty: ir::Type,
        value: ir::Value,
    ) -> Numbers {
        let scalar = ty.scalar;
        let mut operands = Values::from_slice(&self.numbers(value)[0]);
        let op = match op {
            ir::AtomicOp::Add => AtomicOp::Add,
            ir::AtomicOp::And => AtomicOp::And,
            ir::AtomicOp::Or => AtomicOp::Or,
            ir::AtomicOp::Xor => AtomicOp::Xor,
            ir::AtomicOp::Min if scalar.is_signed() => AtomicOp::MinS,
            ir::AtomicOp::Min => AtomicOp::MinU,
            ir::AtomicOp::Max if scalar.is_signed() => AtomicOp::MaxS,
            ir::AtomicOp::Max => AtomicOp::MaxU,
            ir::AtomicOp::Exchange => AtomicOp::Exchange,
            ir::AtomicOp::CompareExchange(comparand) => {
                operands.extend_from_slice(&self.numbers(comparand)[0]);
                AtomicOp::CompareExchange
            }
        };
        let run = |w: &mut Self, cell| smallvec![emit_atomic(&mut w.b, op, cell, operands, scalar)];
        match *target {
            AtomicTarget::Variable(ref place) => {
                let cell = self.variable_cell(place);
                run(self, cell)
            }
            AtomicTarget::Buffer(address) => {
                self.with_resource(address.resource, Some(ty), |w, view| {
                    let cell = w.buffer_cell(&address.on(view), scalar);
                    run(w, cell)
                })
            }
            AtomicTarget::Texel { resource, coordinate } => {
                self.with_resource(resource, Some(ty), |w, view| {
                    let (location, guard) = w.texel(view, coordinate);
                    // The API refuses a narrower format, whose last texel this would overrun.
                    let fits = w.b.bool(scalar.size() <= location.stride);
                    let guard = w.b.and(guard, fits);
                    run(w, (location, 0, guard))
                })
            }
        }
    }

    fn step_counter(&mut self, view: View, step: CounterStep) -> Value {
        let index = self.b.constant(0);
        let location =
            Location { memory: Memory::Counter(view.binding), index, stride: 4, size: Size::Word };
        let decrements = step == CounterStep::Decrement;
        let operands = smallvec![self.b.constant(if decrements { u32::MAX } else { 1 })];
        let cell = (location, 0, self.b.bool(true));
        let prior = emit_atomic(&mut self.b, AtomicOp::Add, cell, operands, Scalar::U32)[0];
        self.b.int_with(IntOp::Sub, prior, decrements.into())
    }
}

fn emit_atomic(
    b: &mut Builder,
    op: AtomicOp,
    cell: Cell,
    operands: Values,
    scalar: Scalar,
) -> Number {
    let (location, offset, guard) = cell;
    let wide = scalar.size() == 8;
    let kind = if wide { Kind::Int } else { kind_of(scalar) };
    let prior: Values = (0..=u8::from(wide)).map(|_| b.loaded(kind, Size::Word)).collect();
    let result = Number::from_slice(&prior);
    let action = Action::Atomic(Atomic { op, offset, guard, wide, operands, prior, once: false });
    let mask = b.bool(true);
    b.push(Node::Access(Box::new(Access { location, mask, action })));
    result
}
