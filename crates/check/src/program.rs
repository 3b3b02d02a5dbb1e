//! What is worked out about a module before it runs. The IR itself is left as it is.

use groupshared_backend::{KernelOptions, Result};
use groupshared_ir::{
    Address, AtomicTarget, Definition, Expression, Handle, Module, Resource, ResourceKind, Space,
    StatementKind, Type, ValidModule, walk,
};

use crate::cases::CaseTables;
use crate::habits::{Habit, habits};
use crate::homes::Homes;
use crate::machine::Shortcut;
use crate::marks::marked_values;

pub struct Program {
    pub(crate) module: ValidModule,
    pub(crate) wave_size: usize,
    pub(crate) homes: Homes,
    /// By function, and then by value.
    pub(crate) shortcuts: Vec<Vec<Shortcut>>,
    /// One for each variable.
    pub(crate) habits: Vec<Habit>,
    /// For each lane, its `SV_GroupIndex`, each axis of its `SV_GroupThreadID`, and its place in a wave.
    pub(crate) thread_indices: Vec<u32>,
    pub(crate) thread_ids: [Vec<u32>; 3],
    pub(crate) wave_lanes: Vec<u32>,
    pub(crate) cases: CaseTables,
    /// By function, and then by value: whether the shader says that it may differ within a wave.
    pub(crate) marks: Vec<Vec<bool>>,
    /// One for each resource.
    pub(crate) footprints: Vec<Footprint>,
}

impl Program {
    pub(crate) fn new(module: ValidModule, options: &KernelOptions) -> Result<Self> {
        let (wave_size, lanes) = (options.wave_size_for(&module)?, 0..module.threads_per_group());
        let indices: Vec<_> = lanes.clone().map(|lane| module.thread_in_lane(lane)).collect();
        let thread_ids = std::array::from_fn(|axis| {
            let step: u32 = module.group_size[..axis].iter().product();
            indices.iter().map(|index| index / step % module.group_size[axis]).collect()
        });
        let homes = Homes::of(&module);
        let functions = module.functions.as_slice().iter().zip(&homes.of_functions);
        Ok(Self {
            shortcuts: functions.map(|(it, homes)| Shortcut::all(&module, it, homes)).collect(),
            wave_size: wave_size as usize,
            homes,
            habits: habits(&module),
            thread_indices: indices,
            thread_ids,
            wave_lanes: lanes.map(|lane| lane % wave_size).collect(),
            cases: CaseTables::of(&module),
            marks: marked_values(&module),
            footprints: footprints(&module),
            module,
        })
    }

    /// One whose variables stay exact in threads that are not running, for a debugger to show.
    pub fn for_stepping(module: ValidModule, options: &KernelOptions) -> Result<Self> {
        let mut program = Self::new(module, options)?;
        program.habits.iter_mut().for_each(|habit| habit.is_confined = false);
        Ok(program)
    }

    /// The `globallycoherent` resources that the kernel loads from, as it does in a hand-off.
    pub(crate) fn coherent_loads(&self) -> impl Iterator<Item = Handle<Resource>> {
        let resources = self.module.resources.iter().zip(&self.footprints);
        resources.filter(|((_, it), footprint)| it.coherent && footprint.loads).map(|(it, _)| it.0)
    }

    /// About the most that the values and variables of one group take.
    pub(crate) fn bytes_for_group(&self) -> u64 {
        let variables = self.module.variables.as_slice().iter();
        let own = variables.filter(|it| matches!(it.space, Space::Local | Space::Static));
        let words = own.map(|it| it.size() / 4).sum::<u64>() + self.homes.rows as u64;
        8 * words * u64::from(self.module.threads_per_group())
    }
}

/// What a kernel may do to a resource.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    pub loads: bool,
    pub stores: bool,
    pub atomics: bool,
    pub counts: bool,
    /// The most bytes of a raw or structured buffer that are always accessed together.
    pub grain: u32,
    /// The front end added it for its own use, as it does for `printf`.
    pub is_hidden: bool,
}

impl Footprint {
    pub fn changes(self) -> bool {
        self.stores || self.atomics
    }
}

fn footprints(module: &Module) -> Vec<Footprint> {
    let untouched = |resource: &Resource| Footprint {
        is_hidden: resource.is_writable() && resource.name.starts_with('$'),
        ..Footprint::default()
    };
    let mut footprints: Vec<_> = module.resources.as_slice().iter().map(untouched).collect();
    let note_address = |footprint: &mut Footprint, address: Address<Handle<Resource>>, ty: Type| {
        let steps = match &module.resources[address.resource].kind {
            ResourceKind::Structured { element, .. } => {
                [element.size, address.constant, address.offset.map_or(0, |_| address.alignment)]
            }
            _ => [ty.scalar.size().min(4), 0, 0],
        };
        footprint.grain = steps.into_iter().fold(gcd(footprint.grain, ty.size()), gcd);
    };
    for function in module.functions.as_slice() {
        let choices = |resource| module.choices(function, resource).iter().copied();
        walk(&function.body, &mut |statement| match statement.kind {
            StatementKind::Let(value) => {
                let Definition { ty, ref expression, .. } = function.values[value];
                expression.for_each_resource(|operand| {
                    for resource in choices(operand) {
                        let footprint = &mut footprints[resource.index()];
                        footprint.loads |= matches!(
                            expression,
                            Expression::BufferLoad(_) | Expression::TexelLoad { .. }
                        );
                        footprint.atomics |= matches!(expression, Expression::Atomic { .. });
                        footprint.counts |= matches!(expression, Expression::Counter { .. });
                        if let Expression::BufferLoad(address)
                        | Expression::Atomic {
                            target: AtomicTarget::Buffer(address), ..
                        } = expression
                        {
                            note_address(footprint, address.on(resource), ty);
                        }
                    }
                });
            }
            ref kind => kind.for_each_resource(|operand| {
                for resource in choices(operand) {
                    let footprint = &mut footprints[resource.index()];
                    footprint.stores = true;
                    if let StatementKind::BufferStore { address, value } = *kind {
                        note_address(footprint, address.on(resource), function.values[value].ty);
                    }
                }
            }),
        });
    }
    footprints
}

pub(crate) fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
