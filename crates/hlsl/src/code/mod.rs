//! Builds IR, folding constants on the way.
//!
//! Until it is linked, code differs from the IR's rules in three ways. A constant has no `Let`, so
//! it can be used anywhere in its function. A resource is a value of type [`HANDLE`]. And where an
//! operation names a resource, it names such a value: see [`resource_of`].

mod fold;

use std::mem;

pub use fold::{float_bits, float_value, integer_value, wrap};
use groupshared_ir::{
    Arena, BinaryOp, Bits, Block, Definition, Expression, Handle, Place, Resource, Scalar, Space,
    Span, Statement, StatementKind, Type, UnaryOp, Value, Variable,
};
use rustc_hash::FxHashMap;

/// The type of a resource as a value: its position among the declared ones plus one, or zero for
/// none. No HLSL value has this type.
pub const HANDLE: Type = Type::new(Scalar::U32, 0);

/// Stands for whichever resource `handle` holds, until linking finds that out.
pub fn resource_of(handle: Value) -> Handle<Resource> {
    Handle::new(handle.index())
}

/// The inverse of [`resource_of`].
pub fn handle_of(resource: Handle<Resource>) -> Value {
    Handle::new(resource.index())
}

/// The function under construction.
#[derive(Default)]
pub struct Draft {
    pub values: Arena<Definition>,
    pub block: Block,
    constants: FxHashMap<(Type, [Bits; 4]), Value>,
}

#[derive(Default)]
pub struct Builder {
    pub variables: Arena<Variable>,
    pub draft: Draft,
    /// Given to each new statement.
    pub span: Span,
    /// The steps taken so far, to be held against [`limits::WORK`](crate::limits::WORK).
    pub work: u64,
}

impl Builder {
    pub fn type_of(&self, value: Value) -> Type {
        self.draft.values[value].ty
    }

    pub fn expression_of(&self, value: Value) -> &Expression {
        &self.draft.values[value].expression
    }

    pub fn constant_of(&self, value: Value) -> Option<[Bits; 4]> {
        match *self.expression_of(value) {
            Expression::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether the current block has ended with a jump, so that new statements are dropped.
    pub fn has_jumped(&self) -> bool {
        use StatementKind::{Break, Continue, Return};
        self.draft
            .block
            .last()
            .is_some_and(|last| matches!(last.kind, Break | Continue | Return(_)))
    }

    pub fn push(&mut self, kind: StatementKind) {
        self.work += 1;
        if !self.has_jumped() {
            self.draft.block.push(Statement { kind, span: self.span });
        }
    }

    /// Starts a nested block, and returns the enclosing one for [`Self::close`].
    pub fn open(&mut self) -> Block {
        mem::take(&mut self.draft.block)
    }

    pub fn close(&mut self, enclosing: Block) -> Block {
        mem::replace(&mut self.draft.block, enclosing)
    }

    /// Adds finished statements to the current block.
    pub fn append(&mut self, block: Block) {
        if !self.has_jumped() {
            self.draft.block.extend(block);
        }
    }

    /// A value that no `Let` defines: a parameter, or the result of a call.
    pub fn define(&mut self, ty: Type, expression: Expression) -> Value {
        self.work += 1;
        self.draft.values.push(Definition { ty, expression, precise: false })
    }

    pub fn emit(&mut self, ty: Type, mut expression: Expression) -> Value {
        if let Expression::Swizzle { value, pattern } = &mut expression {
            let count = usize::from(ty.components);
            (*value, *pattern) = self.origin_of(*value, *pattern, count);
            pattern[count..].fill(0);
        }
        if let Some(bits) = fold::evaluate(self, ty, &expression) {
            return self.constant(ty, bits);
        }
        if let Some(simpler) = self.simplify(ty, &expression) {
            return simpler;
        }
        let value = self.draft.values.push(Definition { ty, expression, precise: false });
        self.push(StatementKind::Let(value));
        value
    }

    /// The operand that an expression merely passes on.
    fn simplify(&self, ty: Type, expression: &Expression) -> Option<Value> {
        let count = usize::from(ty.components);
        match *expression {
            Expression::Convert(value) | Expression::Bitcast(value) => {
                (self.type_of(value) == ty).then_some(value)
            }
            Expression::Select { condition, accept, reject } => {
                let chosen = &self.constant_of(condition)?[..count.max(1)];
                let is_unanimous = chosen.iter().all(|&bit| bit == chosen[0]);
                is_unanimous.then_some(if chosen[0] != 0 { accept } else { reject })
            }
            Expression::Compose(ref parts) if parts.len() == 1 => Some(parts[0]),
            Expression::Swizzle { value, pattern } => (self.type_of(value) == ty
                && pattern[..count] == [0, 1, 2, 3][..count])
                .then_some(value),
            _ => None,
        }
    }

    /// The same components as they lie in an earlier value, looking back a few steps.
    fn origin_of(&self, value: Value, pattern: [u8; 4], count: usize) -> (Value, [u8; 4]) {
        let earlier = |&(value, pattern): &(Value, [u8; 4])| match self.expression_of(value) {
            _ if usize::from(self.type_of(value).components) == count
                && pattern[..count] == [0, 1, 2, 3][..count] =>
            {
                None
            }
            Expression::Swizzle { value, pattern: inner } => {
                Some((*value, pattern.map(|component| inner[usize::from(component)])))
            }
            Expression::Compose(parts) => self.part_holding(parts, pattern, count),
            _ => None,
        };
        std::iter::successors(Some((value, pattern)), earlier)
            .take(8)
            .last()
            .unwrap_or((value, pattern))
    }

    fn part_holding(
        &self,
        parts: &[Value],
        pattern: [u8; 4],
        count: usize,
    ) -> Option<(Value, [u8; 4])> {
        let mut end = 0;
        parts.iter().find_map(|&part| {
            let start = end;
            end += self.type_of(part).components;
            let holds_all =
                pattern[..count].iter().all(|component| (start..end).contains(component));
            holds_all.then(|| (part, pattern.map(|component| component.saturating_sub(start))))
        })
    }

    pub fn constant(&mut self, ty: Type, bits: [Bits; 4]) -> Value {
        self.work += 1;
        let Draft { values, constants, .. } = &mut self.draft;
        *constants.entry((ty, bits)).or_insert_with(|| {
            values.push(Definition { ty, expression: Expression::Constant(bits), precise: false })
        })
    }

    /// A constant with these bits, cut to size, in every component.
    pub fn uniform_bits(&mut self, ty: Type, bits: Bits) -> Value {
        let bits = fold::wrap(ty.scalar, bits);
        let count = usize::from(ty.components.max(1));
        self.constant(ty, std::array::from_fn(|i| if i < count { bits } else { 0 }))
    }

    /// A constant of any type with this value in every component.
    pub fn number(&mut self, ty: Type, value: f64) -> Value {
        self.uniform_bits(ty, fold::convert(Scalar::F64, ty.scalar, value.to_bits()))
    }

    pub fn uint(&mut self, value: u32) -> Value {
        self.uniform_bits(Type::U32, value.into())
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        let ty = self.type_of(value);
        let ty = match op {
            UnaryOp::F32ToF16 => ty.with_scalar(Scalar::U32),
            UnaryOp::F16ToF32 => ty.with_scalar(Scalar::F32),
            _ => ty,
        };
        self.emit(ty, Expression::Unary(op, value))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let ty = if op.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty };
        self.emit(ty, Expression::Binary(op, left, right))
    }

    /// `left op bits`, for an integer `left`.
    pub fn binary_bits(&mut self, op: BinaryOp, left: Value, bits: Bits) -> Value {
        let right = self.uniform_bits(self.type_of(left), bits);
        self.binary(op, left, right)
    }

    /// A scalar condition is spread over the components.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        let ty = self.type_of(accept);
        let condition = self.spread(condition, ty.components.max(1));
        self.emit(ty, Expression::Select { condition, accept, reject })
    }

    pub fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        self.emit(self.type_of(value).with_scalar(scalar), Expression::Convert(value))
    }

    pub fn bitcast(&mut self, value: Value, scalar: Scalar) -> Value {
        self.emit(self.type_of(value).with_scalar(scalar), Expression::Bitcast(value))
    }

    pub fn swizzle(&mut self, value: Value, components: &[u8]) -> Value {
        let pattern = std::array::from_fn(|i| components.get(i).copied().unwrap_or(0));
        let ty = self.type_of(value).with_components(components.len() as u8);
        self.emit(ty, Expression::Swizzle { value, pattern })
    }

    pub fn extract(&mut self, value: Value, component: u8) -> Value {
        self.swizzle(value, &[component])
    }

    /// `count` components from `first` on.
    pub fn slice(&mut self, value: Value, first: u8, count: u8) -> Value {
        self.swizzle(value, &[0, 1, 2, 3][first.into()..(first + count).into()])
    }

    /// Repeats a scalar. A vector is left as it is.
    pub fn spread(&mut self, value: Value, components: u8) -> Value {
        match self.type_of(value).components {
            1 => self.swizzle(value, &[0; 4][..components.into()]),
            _ => value,
        }
    }

    pub fn compose(&mut self, parts: &[Value]) -> Value {
        let components = parts.iter().map(|&part| self.type_of(part).components).sum();
        let ty = self.type_of(parts[0]).with_components(components);
        self.emit(ty, Expression::Compose(parts.to_vec()))
    }

    /// The choice that a `uint` names, or the first if it names none.
    pub fn choose(&mut self, index: Value, choices: &[Value]) -> Value {
        (1..choices.len()).fold(choices[0], |chosen, position| {
            let is_named = self.binary_bits(BinaryOp::Equal, index, position as Bits);
            self.select(is_named, choices[position], chosen)
        })
    }

    /// The component of a vector that a `uint` names.
    pub fn extract_at(&mut self, value: Value, index: Value) -> Value {
        let count = self.type_of(value).components;
        if let Some([component, ..]) = self.constant_of(index) {
            return self.extract(value, if component < count.into() { component as u8 } else { 0 });
        }
        let choices: Vec<_> = (0..count).map(|component| self.extract(value, component)).collect();
        self.choose(index, &choices)
    }

    /// A nameless local, to carry a value out of a block.
    pub fn temporary(&mut self, ty: Type) -> Place {
        let (name, dimensions, span) = (String::new(), Vec::new(), self.span);
        let variable =
            self.variables.push(Variable { name, ty, dimensions, space: Space::Local, span });
        self.push(StatementKind::Declare(variable));
        Place { variable, indices: Vec::new(), component: None }
    }

    pub fn load(&mut self, place: Place) -> Value {
        let ty = self.variables[place.variable].ty;
        let ty = if place.component.is_some() { ty.with_components(1) } else { ty };
        self.emit(ty, Expression::Load(place))
    }

    pub fn store(&mut self, place: Place, value: Value) {
        self.push(StatementKind::Store { place, value });
    }

    /// `if (condition) break;`
    pub fn break_if(&mut self, condition: Value) {
        let accept = vec![Statement { kind: StatementKind::Break, span: self.span }];
        self.push(StatementKind::If { condition, accept, reject: Block::new() });
    }
}
