//! Builds the code of functions.
//!
//! While a function is a [`Draft`] its constants have no `Let`, so that each can be used anywhere in
//! it. [`Draft::finish`] defines them at its top.

use std::mem;

use rustc_hash::FxHashMap;

use crate::{
    Arena, BinaryOp, Bits, Block, Definition, Expression, Function, Handle, Place, Resource,
    ResourceArray, SAMPLE_POSITIONS, Scalar, Space, Span, Statement, StatementKind, Type, UnaryOp,
    Value, Variable,
};

/// Looks at an expression before it is emitted. It may change it, or give a value that equals it.
pub type Fold = fn(&mut Builder, Type, &mut Expression) -> Option<Value>;

/// The function under construction.
#[derive(Default)]
pub struct Draft {
    pub values: Arena<Definition>,
    pub block: Block,
    constants: FxHashMap<(Type, [Bits; 4]), Value>,
}

impl Draft {
    /// Becomes the values and the body of `function`.
    pub fn finish(self, function: &mut Function) {
        let mut constants: Vec<_> = self.constants.into_values().collect();
        constants.sort_unstable();
        let define = |value| Statement { kind: StatementKind::Let(value), span: function.span };
        function.body = self.block;
        function.body.splice(..0, constants.into_iter().map(define));
        function.values = self.values;
    }
}

pub struct Builder {
    pub variables: Arena<Variable>,
    pub resource_arrays: Arena<ResourceArray>,
    pub draft: Draft,
    /// Given to each new statement.
    pub span: Span,
    /// The steps taken so far, for a front end to hold against a limit.
    pub work: u64,
    fold: Fold,
}

/// One that emits every expression as it is given.
impl Default for Builder {
    fn default() -> Self {
        Self::new(|_, _, _| None)
    }
}

impl AsMut<Self> for Builder {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// Hands each statement of a function to `replace`, nested ones first, which pushes whatever takes
/// its place. It may also change the definition of a value.
pub fn rewrite<C: AsMut<Builder>>(
    context: &mut C,
    function: &mut Function,
    mut replace: impl FnMut(&mut C, StatementKind),
) {
    fn visit<C: AsMut<Builder>>(
        context: &mut C,
        block: &mut Block,
        replace: &mut impl FnMut(&mut C, StatementKind),
    ) {
        let enclosing =
            mem::replace(&mut context.as_mut().draft.block, Block::with_capacity(block.len()));
        for Statement { mut kind, span } in block.drain(..) {
            kind.blocks_mut().for_each(|nested| visit(context, nested, replace));
            context.as_mut().span = span;
            replace(context, kind);
        }
        *block = context.as_mut().close(enclosing);
    }
    let draft = Draft { values: mem::take(&mut function.values), ..Draft::default() };
    let outer = (mem::replace(&mut context.as_mut().draft, draft), context.as_mut().span);
    visit(context, &mut function.body, &mut replace);
    context.as_mut().span = outer.1;
    let draft = mem::replace(&mut context.as_mut().draft, outer.0);
    Draft { block: mem::take(&mut function.body), ..draft }.finish(function);
}

impl Builder {
    pub fn new(fold: Fold) -> Self {
        let (variables, resource_arrays, draft, span) = Default::default();
        Self { variables, resource_arrays, draft, span, work: 0, fold }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.draft.values[value].ty
    }

    pub fn expression_of(&self, value: Value) -> &Expression {
        &self.draft.values[value].expression
    }

    pub fn constant_of(&self, value: Value) -> Option<[Bits; 4]> {
        self.expression_of(value).constant()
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
        if let Some(bits) = expression.constant() {
            return self.constant(ty, bits);
        }
        if let Some(simpler) = (self.fold)(self, ty, &mut expression) {
            return simpler;
        }
        let value = self.draft.values.push(Definition { ty, expression, precise: false });
        self.push(StatementKind::Let(value));
        value
    }

    pub fn constant(&mut self, ty: Type, bits: [Bits; 4]) -> Value {
        self.work += 1;
        let Draft { values, constants, .. } = &mut self.draft;
        *constants.entry((ty, bits)).or_insert_with(|| {
            let binding = Resource::numbered(bits[0]).filter(|_| ty == Type::RESOURCE);
            let expression = binding.map_or(Expression::Constant(bits), Expression::Binding);
            values.push(Definition { ty, expression, precise: false })
        })
    }

    pub fn binding(&mut self, resource: Handle<Resource>) -> Value {
        self.uniform_bits(Type::RESOURCE, Resource::number(resource))
    }

    /// A constant with these bits, cut to size, in every component.
    pub fn uniform_bits(&mut self, ty: Type, bits: Bits) -> Value {
        let bits = ty.scalar.wrap(bits);
        let count = usize::from(ty.components);
        self.constant(ty, std::array::from_fn(|i| if i < count { bits } else { 0 }))
    }

    /// A constant of any type with this value in every component.
    pub fn number(&mut self, ty: Type, value: f64) -> Value {
        let double = self.uniform_bits(ty.with_scalar(Scalar::F64), value.to_bits());
        self.convert(double, ty.scalar)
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
        let condition = self.spread(condition, ty.components);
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
        let variable =
            self.variables.push(Variable::temporary(ty, vec![], Space::Local, self.span));
        self.push(StatementKind::Declare(variable));
        variable.into()
    }

    /// The entry of a constant table that a `uint` names.
    pub fn look_up(&mut self, table: Handle<Variable>, index: Value) -> Value {
        self.load(Place { variable: table, indices: vec![index], component: None })
    }

    pub fn load(&mut self, place: Place) -> Value {
        let ty = self.variables[place.variable].ty;
        let ty = if place.component.is_some() { ty.with_components(1) } else { ty };
        self.emit(ty, Expression::Load(place))
    }

    pub fn store(&mut self, place: Place, value: Value) {
        self.push(StatementKind::Store { place, value });
    }

    /// `GetSamplePosition`, which gives zeros for a sample that the texture lacks.
    pub fn sample_position(&mut self, resource: Value, sample: Value) -> Value {
        let size = Expression::TextureSize { resource, mip: None };
        let size = self.emit(Type::U32.with_components(4), size);
        let count = self.extract(size, 3);
        let first = self.binary_bits(BinaryOp::Subtract, count, 1);
        let (place, none) = (self.binary(BinaryOp::Add, first, sample), self.uint(0));
        let is_there = self.binary(BinaryOp::Less, sample, count);
        let place = self.select(is_there, place, none);
        // Four bits for each coordinate, and so eight places in a word.
        let (word, nibble) = (
            self.binary_bits(BinaryOp::ShiftRight, place, 3),
            self.binary_bits(BinaryOp::And, place, 7),
        );
        let (shift, sixteenth) =
            (self.binary_bits(BinaryOp::Multiply, nibble, 4), self.number(Type::F32, 0.0625));
        let coordinates = [0, 1].map(|axis| {
            let pack = |word, at: &[i8; 2]| word << 4 | (at[axis] + 8) as u32;
            let words =
                SAMPLE_POSITIONS.chunks(8).map(|eight| self.uint(eight.iter().rev().fold(0, pack)));
            let words: Vec<_> = words.collect();
            let packed = self.choose(word, &words);
            let shifted = self.binary(BinaryOp::ShiftRight, packed, shift);
            let biased = self.binary_bits(BinaryOp::And, shifted, 15);
            let (biased, eight) = (self.convert(biased, Scalar::F32), self.number(Type::F32, 8.0));
            let steps = self.binary(BinaryOp::Subtract, biased, eight);
            self.binary(BinaryOp::Multiply, steps, sixteenth)
        });
        self.compose(&coordinates)
    }

    /// `if (condition) break;`
    pub fn break_if(&mut self, condition: Value) {
        let accept = vec![Statement { kind: StatementKind::Break, span: self.span }];
        self.push(StatementKind::If { condition, accept, reject: Block::new() });
    }
}
