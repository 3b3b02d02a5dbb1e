//! A typed way to write naga expressions and statements.

use groupshared_ir::{Bits, Builtin, LoopHint, Scalar, Type};
use groupshared_passes::Interval;
use naga::{BinaryOperator as Op, Expression as E, MathFunction, Span, Statement as S};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowering;
use crate::shader::output::PRECISE_ON_METAL;
use crate::shader::target::Language;

pub(super) type Expr = naga::Handle<naga::Expression>;

/// A naga expression that is a scalar or a vector.
#[derive(Clone, Copy)]
pub(super) struct Val {
    pub expr: Expr,
    pub ty: Type,
}

pub(super) type Vals = SmallVec<[Val; 8]>;

/// A function being written.
#[derive(Default)]
pub(super) struct Draft {
    pub function: naga::Function,
    /// The innermost open block.
    pub block: naga::Block,
    /// One for each loop, in the order of their starts.
    pub loop_hints: Vec<LoopHint>,
    pub loop_depth: u32,
    /// The operand of each bit cast, in HLSL.
    pub bitcasts: FxHashMap<Expr, Val>,
    /// Only the entry point has these at hand.
    pub builtins: FxHashMap<Builtin, Val>,
}

pub(super) fn naga_scalar(scalar: Scalar) -> naga::Scalar {
    let kind = match scalar {
        Scalar::Bool => return naga::Scalar::BOOL,
        _ if scalar.is_float() => naga::ScalarKind::Float,
        _ if scalar.is_signed() => naga::ScalarKind::Sint,
        _ => naga::ScalarKind::Uint,
    };
    naga::Scalar { kind, width: scalar.size() as u8 }
}

pub(super) fn vector_size(components: u8) -> Option<naga::VectorSize> {
    use naga::VectorSize::{Bi, Quad, Tri};
    [None, Some(Bi), Some(Tri), Some(Quad)][usize::from(components) - 1]
}

pub(super) fn integer(size: u32, signed: bool) -> Scalar {
    match (size, signed) {
        (2, true) => Scalar::I16,
        (2, false) => Scalar::U16,
        (8, true) => Scalar::I64,
        (8, false) => Scalar::U64,
        (_, true) => Scalar::I32,
        (_, false) => Scalar::U32,
    }
}

/// `None` for the floats that naga refuses, or that a compiler might flush.
pub(super) fn literal(scalar: Scalar, bits: Bits) -> Option<naga::Literal> {
    use naga::Literal as L;
    let is_plain =
        |class| matches!(class, std::num::FpCategory::Zero | std::num::FpCategory::Normal);
    Some(match scalar {
        Scalar::Bool => L::Bool(bits != 0),
        Scalar::I16 => L::I16(bits as i16),
        Scalar::U16 => L::U16(bits as u16),
        Scalar::I32 => L::I32(bits as i32),
        Scalar::U32 | Scalar::Resource => L::U32(bits as u32),
        Scalar::I64 => L::I64(bits as i64),
        Scalar::U64 => L::U64(bits),
        Scalar::F16 => {
            L::F16(Some(half::f16::from_bits(bits as u16)).filter(|x| is_plain(x.classify()))?)
        }
        Scalar::F32 => {
            L::F32(Some(f32::from_bits(bits as u32)).filter(|x| is_plain(x.classify()))?)
        }
        Scalar::F64 => L::F64(Some(f64::from_bits(bits)).filter(|x| is_plain(x.classify()))?),
    })
}

impl Lowering<'_> {
    pub(super) fn intern(&mut self, inner: naga::TypeInner) -> naga::Handle<naga::Type> {
        self.out.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    pub(super) fn type_of(&mut self, ty: Type) -> naga::Handle<naga::Type> {
        let scalar = naga_scalar(ty.scalar);
        self.intern(match vector_size(ty.components) {
            Some(size) => naga::TypeInner::Vector { size, scalar },
            None => naga::TypeInner::Scalar(scalar),
        })
    }

    /// An array of run-time length if `length` is zero.
    pub(super) fn array_of(&self, base: naga::Handle<naga::Type>, length: u32) -> naga::TypeInner {
        let stride = self.out.types[base].inner.size(self.out.to_ctx()).next_power_of_two();
        let size = length.try_into().map_or(naga::ArraySize::Dynamic, naga::ArraySize::Constant);
        naga::TypeInner::Array { base, size, stride }
    }

    pub(super) fn global(
        &mut self,
        name: &str,
        space: naga::AddressSpace,
        ty: naga::Handle<naga::Type>,
    ) -> naga::Handle<naga::GlobalVariable> {
        let is_numbered = match space {
            // NVIDIA's compiler goes by these names. The writers of text tell them apart anyway.
            naga::AddressSpace::Private | naga::AddressSpace::WorkGroup
                if self.target.is_spirv() =>
            {
                true
            }
            // DXC declares the heaps itself, and naga does not know.
            _ => self.target.language == Language::Hlsl && name.ends_with("DescriptorHeap"),
        };
        let name = match is_numbered {
            true => format!("{}_{}", identifier(name), self.out.global_variables.len()),
            false => name.to_owned(),
        };
        let variable = naga::GlobalVariable {
            name: Some(name),
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        self.out.global_variables.append(variable, Span::UNDEFINED)
    }

    /// A pointer to a new variable, which is zero on entry to the function.
    pub(super) fn local(&mut self, name: &str, ty: naga::Handle<naga::Type>) -> Expr {
        let variable = naga::LocalVariable { name: Some(identifier(name)), ty, init: None };
        let variable = self.draft.function.local_variables.append(variable, Span::UNDEFINED);
        self.expr(E::LocalVariable(variable))
    }

    /// Adds an expression that is not evaluated here: a statement's result, for one.
    pub(super) fn declare(&mut self, expression: E) -> Expr {
        self.draft.function.expressions.append(expression, Span::UNDEFINED)
    }

    pub(super) fn expr(&mut self, expression: E) -> Expr {
        let is_implicit = expression.needs_pre_emit();
        let expr = self.declare(expression);
        if is_implicit {
            return expr;
        }
        if let Some(S::Emit(range)) = self.draft.block.last_mut()
            && let Some((first, last)) = range.first_and_last()
            && last.index() + 1 == expr.index()
        {
            *range = naga::Range::new_from_bounds(first, expr);
        } else {
            self.push(S::Emit(naga::Range::new_from_bounds(expr, expr)));
        }
        expr
    }

    pub(super) fn val(&mut self, ty: Type, expression: E) -> Val {
        let value = Val { expr: self.expr(expression), ty };
        // C++ would leave the result of an operator an `int`, and a variable narrows it again.
        if self.target.language == Language::Metal && matches!(ty.scalar, Scalar::I16 | Scalar::U16)
        {
            self.name(value);
        }
        value
    }

    /// Makes the writers of text evaluate an expression into a variable of its own.
    pub(super) fn name(&mut self, value: Val) {
        let function = &mut self.draft.function;
        if !function.expressions[value.expr].needs_pre_emit() {
            function.named_expressions.insert(value.expr, "v".to_owned());
        }
    }

    pub(super) fn push(&mut self, statement: S) {
        self.draft.block.push(statement, Span::UNDEFINED);
    }

    /// The statements that `write` adds, as a block of their own.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self)) -> naga::Block {
        let outer = std::mem::take(&mut self.draft.block);
        write(self);
        std::mem::replace(&mut self.draft.block, outer)
    }

    /// Runs what `write` adds if there is no condition or it holds.
    pub(super) fn when(&mut self, condition: Option<Val>, write: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return write(self) };
        let accept = self.nested(write);
        self.push(S::If { condition: condition.expr, accept, reject: naga::Block::new() });
    }

    /// Like [`Self::when`] for a value, which is unspecified if the condition fails.
    pub(super) fn value_when(
        &mut self,
        condition: Option<Val>,
        ty: Type,
        write: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        if condition.is_none() {
            return write(self);
        }
        let handle = self.type_of(ty);
        let result = self.local("result", handle);
        self.when(condition, |this| {
            let value = write(this);
            this.store(result, value);
        });
        self.load(ty, result)
    }

    /// Repeats what `write` adds until the bool that it returns is true.
    pub(super) fn repeat_until(&mut self, write: impl FnOnce(&mut Self) -> Val) {
        self.draft.loop_hints.push(LoopHint::None);
        let body = self.nested(|this| {
            let done = write(this);
            this.when(Some(done), |this| this.push(S::Break));
        });
        self.push(S::Loop { body, continuing: naga::Block::new(), break_if: None });
    }

    /// Repeats what `write` adds for 0 and each later multiple of `step` below `end`. Yields the
    /// multiple that it stopped at.
    pub(super) fn count_up(
        &mut self,
        end: Val,
        step: u32,
        write: impl FnOnce(&mut Self, Val),
    ) -> Val {
        let (ty, zero) = (self.type_of(Type::U32), self.uint(0));
        let counter = self.local("i", ty);
        self.store(counter, zero);
        self.repeat_until(|this| {
            let index = this.load(Type::U32, counter);
            write(this, index);
            let next = this.op_with(Op::Add, index, step);
            this.store(counter, next);
            this.op(Op::GreaterEqual, next, end)
        });
        self.load(Type::U32, counter)
    }

    pub(super) fn load(&mut self, ty: Type, pointer: Expr) -> Val {
        self.val(ty, E::Load { pointer })
    }

    pub(super) fn store(&mut self, pointer: Expr, value: Val) {
        self.push(S::Store { pointer, value: value.expr });
    }

    pub(super) fn index(&mut self, base: Expr, index: Val) -> Expr {
        self.expr(match self.as_uint(index) {
            Some(index) => E::AccessIndex { base, index },
            None => E::Access { base, index: index.expr },
        })
    }

    pub(super) fn constant(&mut self, ty: Type, bits: [Bits; 4]) -> Val {
        let bits = &bits[..ty.components.into()];
        let components: Vals = bits.iter().map(|&bits| self.scalar(ty.scalar, bits)).collect();
        self.compose(&components)
    }

    /// A constant with the same bits in every component.
    pub(super) fn filled(&mut self, ty: Type, bits: Bits) -> Val {
        let scalar = self.scalar(ty.scalar, bits);
        self.splat(scalar, ty.components)
    }

    pub(super) fn float(&mut self, ty: Type, value: f64) -> Val {
        let bits = match ty.scalar {
            Scalar::F16 => half::f16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        self.filled(ty, bits)
    }

    pub(super) fn uint(&mut self, value: u32) -> Val {
        self.scalar(Scalar::U32, value.into())
    }

    pub(super) fn scalar(&mut self, scalar: Scalar, bits: Bits) -> Val {
        let ty = Type::new(scalar, 1);
        if let Some(literal) = literal(scalar, bits) {
            return self.val(ty, E::Literal(literal));
        }
        let mut words = [bits as u32, (bits >> 32) as u32].map(|word| self.uint(word));
        if self.target.language == Language::Wgsl {
            // A constant expression may not be infinite there, but a `let` is not constant.
            words[0] =
                self.val(Type::U32, E::As { expr: words[0].expr, target: naga::Scalar::U32 });
            self.name(words[0]);
        }
        let value = self.assemble(ty, &words);
        self.hide_denormals(value, &[Interval::exactly(bits as u32)])
    }

    pub(super) fn as_uint(&self, value: Val) -> Option<u32> {
        match self.draft.function.expressions[value.expr] {
            E::Literal(naga::Literal::U32(value)) => Some(value),
            _ => None,
        }
    }

    pub(super) fn splat(&mut self, scalar: Val, components: u8) -> Val {
        let Some(size) = vector_size(components) else { return scalar };
        self.val(scalar.ty.with_components(components), E::Splat { size, value: scalar.expr })
    }

    /// A vector of these scalars, or the one scalar.
    pub(super) fn compose(&mut self, scalars: &[Val]) -> Val {
        if let [scalar] = *scalars {
            return scalar;
        }
        let ty = scalars[0].ty.with_components(scalars.len() as u8);
        let components = scalars.iter().map(|scalar| scalar.expr).collect();
        let handle = self.type_of(ty);
        self.val(ty, E::Compose { ty: handle, components })
    }

    pub(super) fn component(&mut self, value: Val, index: u8) -> Val {
        let ty = value.ty.with_components(1);
        match self.draft.function.expressions[value.expr] {
            _ if value.ty == ty => value,
            E::Compose { ref components, .. } => Val { expr: components[usize::from(index)], ty },
            E::Splat { value, .. } => Val { expr: value, ty },
            _ => self.val(ty, E::AccessIndex { base: value.expr, index: index.into() }),
        }
    }

    pub(super) fn components(&mut self, value: Val) -> Vals {
        (0..value.ty.components).map(|index| self.component(value, index)).collect()
    }

    pub(super) fn per_component(
        &mut self,
        value: Val,
        mut map: impl FnMut(&mut Self, Val) -> Val,
    ) -> Val {
        let mapped: Vals = self.components(value).into_iter().map(|x| map(self, x)).collect();
        self.compose(&mapped)
    }

    pub(super) fn op(&mut self, op: Op, left: Val, right: Val) -> Val {
        let ty = match op {
            Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::LessEqual
            | Op::Greater
            | Op::GreaterEqual => left.ty.with_scalar(Scalar::Bool),
            _ => left.ty,
        };
        self.val(ty, E::Binary { op, left: left.expr, right: right.expr })
    }

    /// An integer operation with a constant on the right. That of a `uint` is folded if it can be.
    pub(super) fn op_with(&mut self, op: Op, left: Val, right: u32) -> Val {
        let folded = self.as_uint(left).and_then(|left| match op {
            Op::Add => Some(left.wrapping_add(right)),
            Op::Multiply => Some(left.wrapping_mul(right)),
            Op::And => Some(left & right),
            Op::ShiftRight => Some(left >> right),
            _ => None,
        });
        match (op, right, folded) {
            (_, _, Some(folded)) => self.uint(folded),
            (Op::Add | Op::ShiftLeft | Op::ShiftRight, 0, _) => left,
            (Op::Multiply | Op::Divide, 1, _) => left,
            _ => {
                let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
                let ty = if is_shift { left.ty.with_scalar(Scalar::U32) } else { left.ty };
                let right = self.filled(ty, right.into());
                self.op(op, left, right)
            }
        }
    }

    /// The sum of two `uint`s.
    pub(super) fn add(&mut self, a: Val, b: Val) -> Val {
        match (self.as_uint(a), self.as_uint(b)) {
            (_, Some(constant)) => self.op_with(Op::Add, a, constant),
            (Some(constant), _) => self.op_with(Op::Add, b, constant),
            _ => self.op(Op::Add, a, b),
        }
    }

    /// The lesser of a `uint` and a constant.
    pub(super) fn at_most(&mut self, value: Val, limit: u32) -> Val {
        if let Some(value) = self.as_uint(value) {
            return self.uint(value.min(limit));
        }
        let limit = self.filled(value.ty, limit.into());
        self.math(MathFunction::Min, &[value, limit])
    }

    /// A function whose result has the type of its first argument.
    pub(super) fn math(&mut self, fun: MathFunction, arguments: &[Val]) -> Val {
        let scalar = arguments[0].ty.scalar;
        if self.target.language == Language::Metal
            && scalar.is_float()
            && let Some(&(_, precise)) = PRECISE_ON_METAL.iter().find(|pair| pair.0 == fun)
        {
            let singles: Vals = arguments.iter().map(|&it| self.convert(it, Scalar::F32)).collect();
            let result = self.call_math(precise, &singles);
            return self.convert(result, scalar);
        }
        self.call_math(fun, arguments)
    }

    fn call_math(&mut self, fun: MathFunction, arguments: &[Val]) -> Val {
        let [arg1, arg2] = [1, 2].map(|index| arguments.get(index).map(|value| value.expr));
        self.val(arguments[0].ty, E::Math { fun, arg: arguments[0].expr, arg1, arg2, arg3: None })
    }

    pub(super) fn not(&mut self, value: Val) -> Val {
        let op = match value.ty.scalar {
            Scalar::Bool => naga::UnaryOperator::LogicalNot,
            _ => naga::UnaryOperator::BitwiseNot,
        };
        self.val(value.ty, E::Unary { op, expr: value.expr })
    }

    pub(super) fn select(&mut self, condition: Val, accept: Val, reject: Val) -> Val {
        let ty = accept.ty;
        let [condition, accept, reject] = [condition, accept, reject].map(|value| value.expr);
        self.val(ty, E::Select { condition, accept, reject })
    }
}

/// NVIDIA's compiler confuses variables whose names start with a parenthesis.
fn identifier(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}
