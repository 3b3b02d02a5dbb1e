//! What a module does with its resources and variables.

use groupshared_ir::*;

pub(crate) struct Usage {
    /// The functions that the entry point reaches, each after those it calls.
    pub functions: Vec<Handle<Function>>,
    pub resources: Vec<ResourceUse>,
    pub variables: Vec<VariableUse>,
    /// Each texture with each sampler that reads it.
    pub samplings: Vec<(Handle<Resource>, Handle<Resource>)>,
    pub scalars: Vec<Scalar>,
    pub builtins: Vec<Builtin>,
    pub waves: bool,
    pub wide_atomics: bool,
    /// A wave combines 64-bit values.
    pub wide_waves: bool,
    /// There is a barrier that makes no thread wait.
    pub fences: bool,
    pub loops: bool,
}

#[derive(Clone, Default)]
pub(crate) struct ResourceUse {
    pub loaded: bool,
    pub stored: bool,
    /// Some load is not known to come before every store of its thread.
    pub loaded_late: bool,
    pub counted: bool,
    /// Some byte offset is computed at run time.
    pub indexed: bool,
    pub buffer_stores: Vec<(Handle<Function>, Address, Type)>,
    /// The type of the widest atomic, and of an ordered one (`Min` or `Max`) if there is any.
    pub atomic: Option<Scalar>,
    /// There are atomics of both sizes.
    pub mixed_atomics: bool,
    /// A texture or a sampler, in a sample.
    pub sampled: bool,
    pub gradients: bool,
    /// A texture or a sampler, in a sample that wgpu cannot make: one that compares, reads
    /// integers, or has an offset that is not a small constant.
    pub filtered_in_software: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct VariableUse {
    pub users: Users,
    pub atomic: bool,
    pub component_stores: bool,
    /// A `Declare` comes before any other mention.
    pub declared_first: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Users {
    #[default]
    None,
    One(Handle<Function>),
    Several,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self {
            functions: callees_first(module),
            resources: vec![ResourceUse::default(); module.resources.len()],
            variables: vec![VariableUse::default(); module.variables.len()],
            samplings: Vec::new(),
            scalars: Vec::new(),
            builtins: Vec::new(),
            waves: false,
            wide_atomics: false,
            wide_waves: false,
            fences: false,
            loops: false,
        };
        for handle in usage.functions.clone() {
            let function = &module.functions[handle];
            walk(&function.body, &mut |statement| {
                usage.statement(handle, function, &statement.kind)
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
            StatementKind::Let(value) => self.definition(user, function, &function.values[value]),
            StatementKind::Declare(variable) => {
                let is_first = self.variables[variable.index()].users == Users::None;
                self.variable(user, variable).declared_first |= is_first;
            }
            StatementKind::Store { ref place, .. } => {
                self.variable(user, place.variable).component_stores |= place.component.is_some();
            }
            StatementKind::Copy { from, to } => {
                self.variable(user, from);
                self.variable(user, to);
            }
            StatementKind::BufferStore { address, value } => {
                let used = self.address(&address);
                used.stored = true;
                used.buffer_stores.push((user, address, function.values[value].ty));
            }
            StatementKind::TexelStore { resource, .. } => self.resource(resource).stored = true,
            StatementKind::Loop { .. } => self.loops = true,
            StatementKind::Barrier(barrier) => self.fences |= !barrier.sync,
            _ => {}
        }
    }

    fn definition(&mut self, user: Handle<Function>, function: &Function, defined: &Definition) {
        let scalar = defined.ty.scalar;
        insert(&mut self.scalars, scalar);
        match defined.expression {
            Expression::Builtin(builtin) => {
                self.waves |= matches!(builtin, Builtin::WaveLaneIndex | Builtin::WaveLaneCount);
                insert(&mut self.builtins, builtin);
            }
            Expression::Wave(op) => {
                self.waves = true;
                self.wide_waves |=
                    scalar.size() == 8 && matches!(op, WaveOp::Reduce(..) | WaveOp::Prefix(..));
            }
            Expression::Load(ref place) => _ = self.variable(user, place.variable),
            Expression::BufferLoad(ref address) => {
                self.address(address);
                self.load(user, address.resource);
            }
            Expression::Atomic { op, ref target, .. } => {
                self.wide_atomics |= scalar.size() == 8;
                let used = match *target {
                    AtomicTarget::Variable(ref place) => {
                        self.variable(user, place.variable).atomic = true;
                        return;
                    }
                    AtomicTarget::Buffer(ref address) => self.address(address),
                    AtomicTarget::Texel { resource, .. } => self.resource(resource),
                };
                let is_ordered = matches!(op, AtomicOp::Min | AtomicOp::Max);
                let size = used.atomic.map_or(0, Scalar::size);
                used.mixed_atomics |= size != 0 && size != scalar.size();
                if scalar.size() > size || (scalar.size() == size && is_ordered) {
                    used.atomic = Some(scalar);
                }
            }
            Expression::Counter { resource, .. } => self.resource(resource).counted = true,
            Expression::TexelLoad { resource, .. } => self.load(user, resource),
            Expression::Sample(ref sample) => {
                insert(&mut self.samplings, (sample.texture, sample.sampler));
                let in_software = sample.compare.is_some()
                    || scalar != Scalar::F32
                    || sample.offset.is_some_and(|it| literal_offset(function, it).is_none());
                for resource in [sample.texture, sample.sampler] {
                    let used = self.resource(resource);
                    used.sampled = true;
                    used.gradients |= matches!(sample.mode, SampleMode::Gradient { .. });
                    used.filtered_in_software |= in_software;
                }
            }
            _ => {}
        }
    }

    /// The entry point is visited last, so by then any store that can come before a load of its own
    /// has been seen, unless a loop leads back to the load.
    fn load(&mut self, user: Handle<Function>, resource: Handle<Resource>) {
        let is_in_order = self.functions.last() == Some(&user) && !self.loops;
        let used = self.resource(resource);
        used.loaded = true;
        used.loaded_late |= used.stored || !is_in_order;
    }

    fn resource(&mut self, resource: Handle<Resource>) -> &mut ResourceUse {
        &mut self.resources[resource.index()]
    }

    fn address(&mut self, address: &Address) -> &mut ResourceUse {
        let used = self.resource(address.resource);
        used.indexed |= address.offset.is_some();
        used
    }

    fn variable(&mut self, user: Handle<Function>, variable: Handle<Variable>) -> &mut VariableUse {
        let used = &mut self.variables[variable.index()];
        let is_sole = used.users == Users::None || used.users == Users::One(user);
        used.users = if is_sole { Users::One(user) } else { Users::Several };
        used
    }
}

/// A sample's offset, if it is a constant in the range that every API takes.
pub(crate) fn literal_offset(function: &Function, offset: Value) -> Option<[Bits; 4]> {
    match function.values[offset].expression {
        Expression::Constant(bits) => {
            bits.iter().all(|&axis| (-8..8).contains(&(axis as i32))).then_some(bits)
        }
        _ => None,
    }
}

fn callees_first(module: &Module) -> Vec<Handle<Function>> {
    let mut order = Vec::new();
    let mut seen = vec![false; module.functions.len()];
    let mut stack = vec![(module.entry, false)];
    while let Some((function, callees_done)) = stack.pop() {
        if callees_done {
            order.push(function);
        } else if !std::mem::replace(&mut seen[function.index()], true) {
            stack.push((function, true));
            walk(&module.functions[function].body, &mut |statement| {
                if let StatementKind::Call { function, .. } = statement.kind {
                    stack.push((function, false));
                }
            });
        }
    }
    order
}

fn insert<T: PartialEq>(set: &mut Vec<T>, item: T) {
    if !set.contains(&item) {
        set.push(item);
    }
}
