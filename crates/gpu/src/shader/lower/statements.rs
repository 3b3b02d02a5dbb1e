//! Statements and control flow.

use groupshared_ir::{
    AtomicTarget, Barrier, BinaryOp, Builtin, Case, Definition, Expression, Scalar, Space,
    StatementKind, Type, UnaryOp, Value,
};
use naga::{BinaryOperator as Op, Expression as E, Statement as S, SwitchValue};

use super::Lowering;
use super::builder::{Val, Vals, vector_size};
use crate::quirks::Quirk;
use crate::shader::interface::Route;

impl Lowering<'_> {
    pub(super) fn statements(&mut self, block: &[groupshared_ir::Statement]) {
        for statement in block {
            if !self.commutes_with_stores(&statement.kind) {
                self.release_stores();
            }
            if self.target.has(Quirk::SuspectsRaces) && self.is_shared_store(&statement.kind) {
                let thread = self.builtin(Builtin::GroupIndex);
                let thread = self.obscure(thread);
                let always = self.op_with(Op::NotEqual, thread, u32::MAX);
                self.when(Some(always), |this| {
                    this.statement(&statement.kind);
                    this.release_stores();
                });
            } else {
                self.statement(&statement.kind);
            }
        }
        self.release_stores();
    }

    fn is_shared_store(&self, kind: &StatementKind) -> bool {
        match kind {
            StatementKind::Store { place, .. } => {
                self.module.variables[place.variable].space == Space::GroupShared
            }
            _ => {
                matches!(kind, StatementKind::BufferStore { .. } | StatementKind::TexelStore { .. })
            }
        }
    }

    /// Whether earlier buffer stores may wait until after this statement.
    fn commutes_with_stores(&self, kind: &StatementKind) -> bool {
        match *kind {
            StatementKind::Let(value) => match self.definition(value).expression {
                Expression::BufferLoad(address) => {
                    !self.module.resources[self.binding(address.resource)].is_writable()
                }
                Expression::Atomic { .. }
                | Expression::Counter { .. }
                | Expression::TexelLoad { .. }
                | Expression::Wave(_) => false,
                _ => true,
            },
            StatementKind::Declare(_)
            | StatementKind::Store { .. }
            | StatementKind::BufferStore { .. } => true,
            _ => false,
        }
    }

    fn statement(&mut self, kind: &StatementKind) {
        self.note_records(kind);
        match *kind {
            StatementKind::Let(value) if self.definition(value).ty == Type::RESOURCE => {}
            StatementKind::Let(value) => {
                let definition = self.definition(value);
                let mut result = self.evaluate(definition);
                if !definition.precise && self.shared_products.contains(&(self.current, value)) {
                    result = self.rounded(result);
                }
                // Otherwise the writers of text nest a long chain, and recurse as deep.
                if !self.target.is_spirv() {
                    self.name(result);
                }
                self.values[value.index()] = Some(result);
            }
            StatementKind::Declare(variable) => self.declare_variable(variable),
            StatementKind::Store { ref place, value } => {
                self.store_variable(place, self.get(value))
            }
            StatementKind::Copy { from, to } => self.copy_variable(from, to),
            StatementKind::BufferStore { address, value } => {
                self.store_buffer(&self.address(address), self.get(value));
            }
            StatementKind::TexelStore { resource, coordinate, value } => {
                self.store_texel(self.binding(resource), coordinate, self.get(value));
            }
            StatementKind::Call { function, ref arguments, ref results } => {
                self.call(function, arguments, results);
            }
            StatementKind::Barrier(barrier) => self.barrier(barrier),
            StatementKind::If { .. } if self.is_long_ladder(kind) => self.flatten_ladder(kind),
            StatementKind::If { condition, ref accept, ref reject } => {
                let [accept, reject] = [accept, reject].map(|block| self.block(block));
                self.push(S::If { condition: self.get(condition).expr, accept, reject });
            }
            StatementKind::Switch { selector, ref cases } => self.switch(self.get(selector), cases),
            StatementKind::Loop { ref body, ref continuing, .. } => self.repeat(body, continuing),
            StatementKind::Break => self.push(S::Break),
            StatementKind::Continue => self.push(S::Continue),
            StatementKind::Return(ref values) => {
                let values: Vals = values.iter().map(|&value| self.get(value)).collect();
                self.return_values(&values);
            }
        }
    }

    fn evaluate(&mut self, definition: &Definition) -> Val {
        let Definition { ty, ref expression, precise } = *definition;
        self.precise = precise;
        match *expression {
            Expression::Constant(bits) => self.constant(ty, bits),
            Expression::Parameter | Expression::CallResult => {
                unreachable!("parameters and the results of calls have no `Let`")
            }
            Expression::Binding(_) | Expression::Element { .. } | Expression::Descriptor { .. } => {
                unreachable!("accesses look at their resources")
            }
            Expression::Builtin(builtin) => self.builtin(builtin),
            Expression::Compose(ref parts) => {
                let scalars: Vals =
                    parts.iter().flat_map(|&part| self.components(self.get(part))).collect();
                self.compose(&scalars)
            }
            Expression::Swizzle { value, pattern } => self.swizzle(self.get(value), pattern, ty),
            Expression::Unary(UnaryOp::Not, value)
                if self.target.has(Quirk::InvertsComparisons) && self.orders_floats(value) =>
            {
                let comparison = self.obscure(self.get(value));
                self.not(comparison)
            }
            Expression::Unary(op, value) => self.unary(op, self.get(value)),
            Expression::Binary(op, a, b) => {
                let known = self.ranges.get(self.current, b);
                self.binary(op, self.get(a), self.get(b), &known[..ty.components.into()])
            }
            Expression::MultiplyAdd(a, b, c) => self.multiply_add([a, b, c].map(|x| self.get(x))),
            Expression::Dot(a, b) => self.dot(self.get(a), self.get(b)),
            Expression::Select { condition, accept, reject } => {
                self.select(self.get(condition), self.get(accept), self.get(reject))
            }
            Expression::Convert(value) => self.convert(self.get(value), ty.scalar),
            Expression::Bitcast(value) => {
                let cast = self.bitcast(self.get(value), ty.scalar);
                let known = self.ranges.get(self.current, value);
                self.hide_denormals(cast, &known[..ty.components.into()])
            }
            Expression::Load(ref place) => self.load_variable(place, ty),
            Expression::BufferLoad(address) => self.load_buffer(&self.address(address), ty),
            Expression::Atomic { op, ref target, value } => {
                let value = self.get(value);
                match target.resolved(|resource| self.binding(resource)) {
                    AtomicTarget::Variable(ref place) => self.variable_atomic(place, op, value),
                    AtomicTarget::Buffer(ref address) => self.buffer_atomic(address, op, value),
                    AtomicTarget::Texel { resource, coordinate } => {
                        self.buffer_atomic(&Self::texel_address(resource, coordinate), op, value)
                    }
                }
            }
            Expression::Counter { resource, step } => {
                self.step_counter(self.binding(resource), step)
            }
            Expression::BufferLength(resource) => self.buffer_length(self.binding(resource)),
            Expression::TexelLoad { resource, coordinate, level } => {
                self.load_texel(self.binding(resource), coordinate, level)
            }
            Expression::TextureSize { resource, mip } => {
                self.texture_size(self.binding(resource), mip)
            }
            Expression::Sample(ref sample) => {
                self.sample(&sample.resolved(|resource| self.binding(resource)), ty)
            }
            Expression::Wave(op) => self.wave(op),
        }
    }

    fn orders_floats(&self, value: Value) -> bool {
        use BinaryOp::{Greater, GreaterEqual, Less, LessEqual};
        match self.definition(value).expression {
            Expression::Binary(Less | LessEqual | Greater | GreaterEqual, operand, _) => {
                self.definition(operand).ty.scalar.is_float()
            }
            _ => false,
        }
    }

    fn swizzle(&mut self, value: Val, pattern: [u8; 4], ty: Type) -> Val {
        use naga::SwizzleComponent::{W, X, Y, Z};
        match vector_size(ty.components) {
            None => self.component(value, pattern[0]),
            Some(_) if value.ty.components == 1 => self.splat(value, ty.components),
            Some(size) => {
                let pattern = pattern.map(|component| [X, Y, Z, W][usize::from(component) % 4]);
                self.val(ty, E::Swizzle { size, vector: value.expr, pattern })
            }
        }
    }

    fn block(&mut self, block: &[groupshared_ir::Statement]) -> naga::Block {
        self.nested(|this| this.statements(block))
    }

    fn barrier(&mut self, barrier: Barrier) {
        let is_image = |route: &Route| matches!(route, Route::StorageImage(_));
        let has_images = barrier.device_memory && self.variant.routes.iter().any(is_image);
        let mut memory = naga::Barrier::empty();
        memory.set(naga::Barrier::WORK_GROUP, barrier.group_memory);
        memory.set(naga::Barrier::STORAGE, barrier.device_memory);
        memory.set(naga::Barrier::TEXTURE, has_images);
        self.push_barrier(if barrier.sync {
            S::ControlBarrier(memory)
        } else {
            S::MemoryBarrier(memory)
        });
    }

    pub(super) fn push_barrier(&mut self, barrier: S) {
        let always = self.target.has(Quirk::DropsBarriers).then(|| {
            let yes = self.filled(Type::BOOL, 1);
            self.obscure(yes)
        });
        self.when(always, |this| this.push(barrier));
    }

    fn switch(&mut self, selector: Val, cases: &[Case]) {
        if cases.iter().any(|case| case.falls_through) {
            return self.switch_falling_through(selector, cases);
        }
        let mut arms = Vec::new();
        for case in cases.iter().filter(|case| case.is_default || !case.values.is_empty()) {
            // The default case covers its own values too.
            let values =
                case.values.iter().filter(|_| !case.is_default).map(|&bits| {
                    match selector.ty.scalar {
                        Scalar::I32 => SwitchValue::I32(bits as i32),
                        _ => SwitchValue::U32(bits as u32),
                    }
                });
            let labels = values.chain(case.is_default.then_some(SwitchValue::Default));
            arms.extend(labels.map(|value| arm(value, naga::Block::new(), true)));
            if let Some(last) = arms.last_mut() {
                *last = arm(last.value, self.block(&case.body), false);
            }
        }
        if !cases.iter().any(|case| case.is_default) {
            arms.push(arm(SwitchValue::Default, naga::Block::new(), false));
        }
        self.push(S::Switch { selector: selector.expr, cases: arms });
    }

    /// WGSL cannot fall through and Vulkan does not rejoin lanes that do, so each case becomes a
    /// test of where control entered, inside a switch that is only there to be left.
    fn switch_falling_through(&mut self, selector: Val, cases: &[Case]) {
        let default = cases.iter().position(|case| case.is_default).unwrap_or(cases.len());
        let mut entered = self.uint(default as u32);
        for (index, case) in cases.iter().enumerate() {
            for &bits in &case.values {
                let matches = self.op_with(Op::Equal, selector, bits as u32);
                let index = self.uint(index as u32);
                entered = self.select(matches, index, entered);
                self.name(entered);
            }
        }
        let body = self.nested(|this| {
            for (index, case) in cases.iter().enumerate() {
                let reached = this.op_with(Op::LessEqual, entered, index as u32);
                this.when(Some(reached), |this| {
                    this.statements(&case.body);
                    if !case.falls_through && !this.has_jumped() {
                        this.push(S::Break);
                    }
                });
            }
        });
        let selector = self.uint(0).expr;
        self.push(S::Switch { selector, cases: vec![arm(SwitchValue::Default, body, false)] });
    }

    pub(super) fn has_jumped(&self) -> bool {
        matches!(self.draft.block.last(), Some(S::Break | S::Continue | S::Return { .. }))
    }
}

fn arm(value: SwitchValue, body: naga::Block, fall_through: bool) -> naga::SwitchCase {
    naga::SwitchCase { value, body, fall_through }
}
