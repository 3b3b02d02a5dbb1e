//! Runs groups. A lane is a thread of the current group, numbered by its `SV_GroupIndex`.

mod atomics;
mod buffers;
mod choices;
mod control;
mod costs;
mod expression;
mod lanes;
mod non_finite;
mod observer;
mod poison;
mod registers;
mod shortcuts;
mod stepper;
mod storage;
mod textures;
mod variables;
mod wave;

use groupshared_backend::Result;
use groupshared_ir::{Function, Handle, Module, Resource, Value, Variable};
use rustc_hash::FxHashMap;

use self::control::{Flow, Progress};
pub use self::costs::{Cost, Costs};
pub use self::lanes::Places;
pub use self::observer::{Observer, Writer};
use self::registers::Registers;
pub use self::shortcuts::Shortcut;
pub use self::stepper::{Access, Stepper};
use self::storage::Storage;
use crate::Program;
use crate::checker::{Checker, Departure, Spot, Task};
use crate::crew::Pace;
use crate::homes::{Home, Register};
use crate::stage::Stage;

/// The order in which groups run, and in which the lanes of a statement make their atomics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    fn lanes(self, lanes: &[usize]) -> impl Iterator<Item = usize> {
        let last = lanes.len() - 1;
        (0..=last).map(move |turn| lanes[if self == Self::Forwards { turn } else { last - turn }])
    }
}

pub struct Machine<'a> {
    stage: &'a Stage<'a>,
    program: &'a Program,
    module: &'a Module,
    direction: Direction,
    variables: Vec<Storage>,
    /// The variables that this group has written, as a list and as a flag for each.
    written: Vec<Handle<Variable>>,
    is_written: Vec<bool>,
    registers: Registers,
    /// Of the running access.
    places: Places,
    /// For each lane, what the running access has read of a texture.
    texels: Vec<[u32; 4]>,
    /// For each lane that has jumped, where and how.
    departures: Vec<(Spot, Departure)>,
    frame: Frame<'a>,
    /// The handle of each descriptor that this core has picked, by table and index.
    picked: FxHashMap<(Handle<Resource>, u32), Handle<Resource>>,
    is_observed: bool,
    checker: Checker<'a>,
}

/// A call in progress.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    homes: &'a [Home],
    shortcuts: &'a [Shortcut],
    marks: &'a [bool],
}

impl<'a> Frame<'a> {
    fn new(program: &'a Program, function: Handle<Function>) -> Self {
        let homes = &program.homes.of_functions[function.index()];
        Self {
            function: &program.module.functions[function],
            homes,
            shortcuts: &program.shortcuts[function.index()],
            marks: &program.marks[function.index()],
        }
    }

    #[inline]
    fn register(self, value: Value) -> Register {
        self.homes[value.index()].register
    }
}

impl<'a> Machine<'a> {
    pub fn new(stage: &'a Stage<'a>, direction: Direction, checker: Checker<'a>) -> Result<Self> {
        let (program, module) = (stage.program, &*stage.program.module);
        let threads = module.threads_per_group() as usize;
        let variables = (module.variables.as_slice().iter().zip(&program.habits))
            .map(|(variable, &habit)| Storage::new(variable, habit, threads));
        Ok(Self {
            variables: variables.collect::<Result<_>>()?,
            written: Vec::new(),
            is_written: vec![false; module.variables.len()],
            registers: Registers::new(threads, &program.homes)?,
            places: Places::new(threads),
            texels: vec![[0; 4]; threads],
            departures: vec![(Spot::default(), Departure::Branch); threads],
            frame: Frame::new(program, module.entry),
            picked: FxHashMap::default(),
            is_observed: matches!(checker.task(), Task::Execute(Some(_))),
            stage,
            program,
            module,
            direction,
            checker,
        })
    }

    /// Whether it ran to its end and left no doubt.
    pub fn run_group(&mut self, number: u64, pace: &mut Pace) -> Result<bool> {
        let mut flow = self.start_group(number);
        Ok(matches!(self.run(&mut flow, pace)?, Progress::Ended))
    }

    fn start_group(&mut self, number: u64) -> Flow<'a> {
        self.reset_variables();
        self.registers.has_poison = matches!(self.checker.task(), Task::TraceNonFinite(_));
        self.checker.start_group(number, self.stage.group(number));
        self.start_entry()
    }

    pub fn into_checker(self) -> Checker<'a> {
        self.checker
    }

    #[inline]
    fn register(&self, value: Value) -> Register {
        self.frame.register(value)
    }
}
