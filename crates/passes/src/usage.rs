//! What a module does with its resources and variables, in the functions that its entry point
//! reaches. An access through an array counts for each of its elements.

use std::collections::BTreeSet;

use groupshared_ir::*;

pub struct Usage {
    /// The functions that the entry point reaches, each after those it calls.
    pub functions: Vec<Handle<Function>>,
    pub resources: Vec<ResourceUse>,
    pub variables: Vec<VariableUse>,
    /// Each texture with each sampler that reads it.
    pub samplings: BTreeSet<(Handle<Resource>, Handle<Resource>)>,
    pub scalars: Vec<Scalar>,
    pub builtins: Vec<Builtin>,
    pub waves: bool,
    pub wide_atomics: bool,
    /// A wave combines 64-bit values.
    pub wide_waves: bool,
    /// There is an exchange, with or without a comparison, as locks have.
    pub exchanges: bool,
    /// There is an operation across a whole wave, or one that asks for a lane's index.
    pub tells_lanes_apart: bool,
    pub derivatives: bool,
    /// There is a barrier of any kind.
    pub barriers: bool,
    /// There is one that makes no thread wait.
    pub fences: bool,
    pub loops: bool,
}

#[derive(Clone, Default)]
pub struct ResourceUse {
    pub loaded: bool,
    pub stored: bool,
    /// Some load is not known to come before every store of its thread.
    pub loaded_late: bool,
    /// Where the hidden counter is first stepped each way.
    pub incremented_at: Option<Span>,
    pub decremented_at: Option<Span>,
    /// Some byte offset is computed at run time.
    pub indexed: bool,
    pub buffer_stores: Vec<(Handle<Function>, Address<Handle<Resource>>, Type)>,
    /// The type of the widest atomic, and of an ordered one (`Min` or `Max`) if there is any.
    pub atomic: Option<Scalar>,
    /// There are atomics of both sizes.
    pub mixed_atomics: bool,
    /// A texture or a sampler, in a sample.
    pub sampled: bool,
    pub gradients: bool,
    /// A texture or a sampler, in a sample that compares, reads integers, or has an offset that is
    /// not immediate.
    pub sampled_unusually: bool,
    /// A texture or a sampler, in a sample that biases, clamps or asks for the level of detail.
    pub has_own_detail: bool,
}

impl ResourceUse {
    pub fn is_counted(&self) -> bool {
        self.incremented_at.or(self.decremented_at).is_some()
    }

    /// Whether the kernel may change the resource or its counter.
    pub fn changes(&self) -> bool {
        self.stored || self.atomic.is_some() || self.is_counted()
    }

    fn add_atomic(&mut self, op: AtomicOp, scalar: Scalar) {
        let is_ordered = matches!(op, AtomicOp::Min | AtomicOp::Max);
        let size = self.atomic.map_or(0, Scalar::size);
        self.mixed_atomics |= size != 0 && size != scalar.size();
        if scalar.size() > size || (scalar.size() == size && is_ordered) {
            self.atomic = Some(scalar);
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct VariableUse {
    pub users: Users,
    pub atomic: bool,
    pub component_stores: bool,
    /// It is the source or the target of a `Copy`.
    pub copied: bool,
    pub declared: bool,
    /// A `Declare` comes before any other mention.
    pub declared_first: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Users {
    #[default]
    None,
    One(Handle<Function>),
    Several,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self {
            functions: module.reached_from(&[module.entry]),
            resources: vec![ResourceUse::default(); module.resources.len()],
            variables: vec![VariableUse::default(); module.variables.len()],
            samplings: BTreeSet::new(),
            scalars: Vec::new(),
            builtins: Vec::new(),
            waves: false,
            wide_atomics: false,
            wide_waves: false,
            exchanges: false,
            tells_lanes_apart: false,
            derivatives: false,
            barriers: false,
            fences: false,
            loops: false,
        };
        for handle in usage.functions.clone() {
            let function = &module.functions[handle];
            walk(&function.body, &mut |statement| {
                usage.statement(handle, function, &statement.kind);
                usage.access(module, handle, statement);
            });
        }
        for (variable, used) in module.variables.as_slice().iter().zip(&usage.variables) {
            if used.users != Users::None {
                insert(&mut usage.scalars, variable.ty.scalar);
            }
        }
        usage
    }

    /// Whether a variable can live in the frame of one function.
    pub fn is_local(&self, module: &Module, variable: Handle<Variable>) -> bool {
        match (&module.variables[variable].space, self.variables[variable.index()].users) {
            (Space::Local, Users::One(_)) => true,
            (Space::Static, Users::One(function)) => function == module.entry,
            _ => false,
        }
    }

    fn statement(&mut self, user: Handle<Function>, function: &Function, kind: &StatementKind) {
        match *kind {
            StatementKind::Let(value) => self.definition(user, &function.values[value]),
            StatementKind::Declare(variable) => {
                let is_first = self.variables[variable.index()].users == Users::None;
                let used = self.variable(user, variable);
                used.declared = true;
                used.declared_first |= is_first;
            }
            StatementKind::Store { ref place, .. } => {
                self.variable(user, place.variable).component_stores |= place.component.is_some();
            }
            StatementKind::Copy { from, to } => {
                self.variable(user, from).copied = true;
                self.variable(user, to).copied = true;
            }
            StatementKind::Loop { .. } => self.loops = true,
            StatementKind::Barrier(barrier) => {
                self.barriers = true;
                self.fences |= !barrier.sync;
            }
            _ => {}
        }
    }

    fn definition(&mut self, user: Handle<Function>, defined: &Definition) {
        let scalar = defined.ty.scalar;
        insert(&mut self.scalars, scalar);
        match defined.expression {
            Expression::Builtin(builtin) => {
                self.waves |= matches!(builtin, Builtin::WaveLaneIndex | Builtin::WaveLaneCount);
                self.tells_lanes_apart |= builtin == Builtin::WaveLaneIndex;
                insert(&mut self.builtins, builtin);
            }
            Expression::Wave(WaveOp::ReadAny(_)) => {}
            Expression::Wave(WaveOp::Derivative { .. }) => {
                (self.waves, self.derivatives) = (true, true);
                insert(&mut self.builtins, Builtin::WaveLaneIndex);
            }
            Expression::Wave(op) => {
                (self.waves, self.tells_lanes_apart) = (true, true);
                self.wide_waves |=
                    scalar.size() == 8 && matches!(op, WaveOp::Reduce(..) | WaveOp::Prefix(..));
            }
            Expression::Load(ref place) => _ = self.variable(user, place.variable),
            Expression::Atomic { op, ref target, .. } => {
                self.wide_atomics |= scalar.size() == 8;
                self.exchanges |= matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange(_));
                if let AtomicTarget::Variable(place) = target {
                    self.variable(user, place.variable).atomic = true;
                }
            }
            _ => {}
        }
    }

    /// Notes what a statement does to resources.
    fn access(&mut self, module: &Module, user: Handle<Function>, statement: &Statement) {
        let function = &module.functions[user];
        let choices = |value| module.choices(function, value).iter().copied();
        let store = |resource| {
            for resource in choices(resource) {
                let used = &mut self.resources[resource.index()];
                used.stored = true;
                if let StatementKind::BufferStore { address, value } = statement.kind {
                    used.indexed |= address.offset.is_some();
                    used.buffer_stores.push((
                        user,
                        address.on(resource),
                        function.values[value].ty,
                    ));
                }
            }
        };
        let StatementKind::Let(value) = statement.kind else {
            return statement.kind.for_each_resource(store);
        };
        // The entry point is visited last, so by then any store that can come before a load of its
        // own has been seen, unless a loop leads back to the load.
        let is_in_order = user == module.entry && !self.loops;
        let defined = &function.values[value];
        defined.expression.for_each_resource(|resource| {
            for resource in choices(resource) {
                let used = &mut self.resources[resource.index()];
                note_access(used, function, defined, statement.span, is_in_order);
            }
        });
        if let Expression::Sample(sample) = &defined.expression {
            for texture in choices(sample.texture) {
                self.samplings.extend(choices(sample.sampler).map(|sampler| (texture, sampler)));
            }
        }
    }

    fn variable(&mut self, user: Handle<Function>, variable: Handle<Variable>) -> &mut VariableUse {
        let used = &mut self.variables[variable.index()];
        let is_sole = used.users == Users::None || used.users == Users::One(user);
        used.users = if is_sole { Users::One(user) } else { Users::Several };
        used
    }
}

fn note_access(
    used: &mut ResourceUse,
    function: &Function,
    defined: &Definition,
    span: Span,
    is_in_order: bool,
) {
    if let Expression::BufferLoad(address)
    | Expression::Atomic { target: AtomicTarget::Buffer(address), .. } = &defined.expression
    {
        used.indexed |= address.offset.is_some();
    }
    match defined.expression {
        Expression::BufferLoad(_) | Expression::TexelLoad { .. } => {
            used.loaded = true;
            used.loaded_late |= used.stored || !is_in_order;
        }
        Expression::Atomic { op, .. } => used.add_atomic(op, defined.ty.scalar),
        Expression::Counter { step: CounterStep::Increment, .. } => {
            used.incremented_at.get_or_insert(span);
        }
        Expression::Counter { step: CounterStep::Decrement, .. } => {
            used.decremented_at.get_or_insert(span);
        }
        Expression::Sample(ref sample) => {
            used.sampled = true;
            used.gradients |= matches!(sample.mode, SampleMode::Gradient { .. });
            used.has_own_detail |= match sample.mode {
                SampleMode::Gradient { bias, least, .. } => bias.or(least).is_some(),
                mode => matches!(mode, SampleMode::Detail { .. }),
            };
            used.sampled_unusually |= sample.compare.is_some()
                || defined.ty.scalar != Scalar::F32
                || sample.offset.is_some() && sample.immediate_offset(function).is_none();
        }
        _ => {}
    }
}

fn insert<T: PartialEq>(set: &mut Vec<T>, item: T) {
    if !set.contains(&item) {
        set.push(item);
    }
}
