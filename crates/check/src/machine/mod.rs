//! Runs a dispatch. A lane is a thread of the current group, numbered by its `SV_GroupIndex`.

mod choices;
mod control;
mod expression;
mod non_finite;
mod poison;
mod registers;
mod resources;
mod variables;
mod wave;

use std::time::{Duration, Instant};

use groupshared_backend::{Error, HostBinding, Interrupt, Result};
use groupshared_ir::{Function, Handle, Module, ResourceKind, Value, Variable};

use self::registers::{Register, Registers};
use self::variables::Storage;
use crate::Program;
use crate::checker::{Checker, Task, Verdict};
use crate::homes::{Home, Homes};
use crate::memory::Memories;
use crate::texture::Image;

/// The order in which groups run, and in which the lanes of a statement make their atomics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    /// Which of `count` things has the `turn`th turn.
    fn pick(self, turn: usize, count: usize) -> usize {
        if self == Self::Forwards { turn } else { count - 1 - turn }
    }

    fn lanes(self, lanes: &[usize]) -> impl Iterator<Item = usize> {
        (0..lanes.len()).map(move |turn| lanes[self.pick(turn, lanes.len())])
    }
}

/// When a run is stopped, with [`Error::Timeout`].
#[derive(Clone, Copy)]
pub enum Limit {
    None,
    Time(Duration),
    Steps(u64),
}

pub struct Machine<'a> {
    program: &'a Program,
    module: &'a Module,
    groups: [u32; 3],
    bindings: &'a [HostBinding],
    memories: Memories<'a>,
    direction: Direction,
    /// For each resource that has texels and is bound.
    images: Vec<Option<Image>>,
    variables: Vec<Storage>,
    /// The variables that this group has written.
    written: Vec<Handle<Variable>>,
    registers: Registers,
    frame: Frame<'a>,
    checker: Checker<'a>,
}

/// A call in progress.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    homes: &'a Homes,
    first_register: usize,
}

impl<'a> Frame<'a> {
    fn new(program: &'a Program, function: Handle<Function>, first_register: usize) -> Self {
        let homes = &program.homes[function.index()];
        Self { function: &program.module.functions[function], homes, first_register }
    }

    fn end(self) -> usize {
        self.first_register + self.homes.registers
    }
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        groups: [u32; 3],
        bindings: &'a [HostBinding],
        memories: Memories<'a>,
        direction: Direction,
        task: Task,
    ) -> Result<Self> {
        let module = &*program.module;
        let threads = module.threads_per_group() as usize;
        let images = module.resources.as_slice().iter().zip(bindings);
        let images: Vec<_> = images
            .map(|(resource, binding)| match resource.kind {
                ResourceKind::Texels { dimension, .. } => Image::new(binding, dimension),
                _ => None,
            })
            .collect();
        let variables = module.variables.as_slice().iter().map(|v| Storage::new(v, threads));
        Ok(Self {
            checker: Checker::new(program, groups, bindings, &images, task)?,
            variables: variables.collect::<Result<_>>()?,
            registers: Registers::new(threads, &program.constants, program.register_count)?,
            frame: Frame::new(program, module.entry, 0),
            direction,
            written: Vec::new(),
            program,
            module,
            groups,
            bindings,
            memories,
            images,
        })
    }

    /// Also gives the steps that the run took, or what stopped it.
    pub fn run(mut self, limit: Limit, interrupt: &Interrupt) -> (Verdict, Result<u64>) {
        let interrupt = interrupt.clone();
        let mut deadline = Deadline { limit, interrupt, start: Instant::now(), steps: 0 };
        let result = self.run_groups(&mut deadline);
        (self.checker.finish(result.is_ok()), result.map(|()| deadline.steps))
    }

    fn run_groups(&mut self, deadline: &mut Deadline) -> Result<()> {
        let direction = self.direction;
        let along = |count: u32| {
            (0..count as usize).map(move |turn| direction.pick(turn, count as usize) as u32)
        };
        let [columns, rows, layers] = self.groups;
        for z in along(layers) {
            for y in along(rows) {
                let row = z.wrapping_mul(rows).wrapping_add(y);
                for x in along(columns) {
                    self.reset_variables();
                    self.checker.start_group(row.wrapping_mul(columns).wrapping_add(x), [x, y, z]);
                    self.run_group(deadline)?;
                }
            }
        }
        Ok(())
    }

    fn register(&self, value: Value) -> Register {
        self.register_in(self.frame, value)
    }

    fn register_in(&self, frame: Frame<'_>, value: Value) -> Register {
        let ty = frame.function.values[value].ty;
        match frame.homes.of_value[value.index()] {
            Home::Register(at) => self.registers.numbered(frame.first_register + at as usize, ty),
            Home::Constant(start) => Registers::constant(start as usize, ty),
        }
    }
}

struct Deadline {
    limit: Limit,
    interrupt: Interrupt,
    start: Instant,
    steps: u64,
}

impl Deadline {
    /// Looks at the clock now and then.
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        match self.limit {
            _ if self.interrupt.is_raised() => Err(Error::Interrupted),
            Limit::Time(most) if self.steps.is_multiple_of(32) && self.start.elapsed() > most => {
                Err(Error::Timeout(most))
            }
            Limit::Steps(most) if self.steps > most => Err(Error::Timeout(self.start.elapsed())),
            _ => Ok(()),
        }
    }
}
