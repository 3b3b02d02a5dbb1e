//! Runs a dispatch, or part of it, only to look at it. The resources are left as they were.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use groupshared_backend::{
    CheckOptions, Dispatch, Error, Finding, HostBinding, Interrupt, Result, ThreadId,
};
use groupshared_ir::{Dimension, Span};

use crate::checker::{Checker, Claims, Scene, Task};
use crate::crew::{Limit, Pace};
use crate::findings::Findings;
use crate::machine::{Cost, Costs, Direction, Machine, Observer, Stepper, Writer};
use crate::plan::Plan;
use crate::runs::Runs;
use crate::stage::Stage;
use crate::supply::Borrowed;
use crate::texture::Image;
use crate::{Interpreter, Options, Program};

/// A program, and the position of its first binding among those of the dispatch.
pub type Bound<'a> = (&'a Program, usize);

pub struct Probe<'a> {
    groups: [u32; 3],
    timeout: Option<Duration>,
    interrupt: &'a Interrupt,
    bindings: &'a [HostBinding],
    supply: Borrowed<'a>,
    device: Options,
    options: CheckOptions,
}

/// Checking a group ahead of stepping it is given up after so many steps: it may never end.
const STEPS_CHECKED_AHEAD: u64 = 300_000;

impl<'a> Probe<'a> {
    pub(crate) fn new(
        dispatch: Dispatch<'a, Interpreter>,
        device: Options,
        options: CheckOptions,
    ) -> Self {
        let Dispatch { groups, timeout, interrupt, bindings, memories, tables, lender } = dispatch;
        let supply = Borrowed::new(memories, tables, Some(lender));
        Self { groups, timeout, interrupt, bindings, supply, device, options }
    }

    /// For one group of a program that has no resources.
    pub fn without_resources(interrupt: &'a Interrupt) -> Self {
        let (groups, timeout, device) = ([1; 3], None, Options::ONE_THREAD);
        let (supply, options) = (Borrowed::new(&mut [], &[], None), CheckOptions::default());
        Self { groups, timeout, interrupt, bindings: &[], supply, device, options }
    }

    /// Whatever `work` does to the stage is undone.
    fn staged<T>(
        &self,
        (program, first): Bound,
        work: impl FnOnce(&Stage) -> Result<T>,
    ) -> Result<T> {
        let bindings = &self.bindings[first..][..program.module.resources.len()];
        let stage = Stage::new(program, self.groups, bindings, &self.supply, self.interrupt);
        let outcome = work(&stage);
        stage.memories.undo();
        outcome
    }

    /// Gives what each core has observed.
    fn observe(&self, program: Bound, observer: Observer) -> Result<Vec<Observer>> {
        let (limit, task) = (Limit::after(self.timeout), Task::Execute(Some(observer)));
        let tasks = self
            .staged(program, |it| Runs::new(it, self.device, self.options).execute(limit, &task))?;
        Ok(tasks
            .into_iter()
            .filter_map(|it| if let Task::Execute(it) = it { it } else { None })
            .collect())
    }

    /// What a dispatch would find.
    pub fn findings(&self, program: Bound) -> Result<Vec<Finding>> {
        let (limit, mut found) = (Limit::after(self.timeout), Findings::default());
        self.staged(program, |it| {
            Runs::new(it, self.device, self.options).check(limit, &mut found)
        })?;
        Ok(found.finish())
    }

    /// A place may come several times.
    pub fn costs(&self, program: Bound) -> Result<Vec<(Span, Cost)>> {
        let cores = self.observe(program, Observer::Costs(Costs::default()))?.into_iter();
        let costs =
            cores.filter_map(|it| if let Observer::Costs(it) = it { Some(it) } else { None });
        Ok(costs.flat_map(|costs| costs.by_place).collect())
    }

    /// The last thread to write a texel of the first mip of the binding at a position.
    pub fn writer(
        &self,
        program: Bound,
        texture: usize,
        texel: [u32; 3],
    ) -> Result<Option<ThreadId>> {
        let Some(image) = Image::new(&self.bindings[texture], Dimension::D3) else {
            return Ok(None);
        };
        let Some(bytes) = image.bytes(texel, 0) else { return Ok(None) };
        let is_written = self.staged(program, |stage| {
            Ok(stage.views.iter().filter(|view| view.footprint.changes()).any(|view| {
                let holds_it = |(memory, extent): (_, Range<_>)| {
                    memory == image.memory && extent.contains(&bytes.start)
                };
                view.extent().is_some_and(holds_it) || matches!(view.binding, HostBinding::Table(_))
            }))
        })?;
        if !is_written {
            return Ok(None);
        }
        let writer = Writer { memory: image.memory, byte: bytes.start, last: None };
        let cores = self.observe(program, Observer::Writer(writer))?.into_iter();
        let writers =
            cores.filter_map(|it| if let Observer::Writer(it) = it { it.last } else { None });
        let last = writers.max_by_key(|&([x, y, z], _)| [z, y, x]);
        let scene = Scene::new(program.0, self.groups);
        Ok(last.map(|(group, lane)| ThreadId { group, ..scene.thread(lane) }))
    }

    /// Steps through a group of `stepped`, which is `plain` compiled for debugging. The groups before
    /// it run first if they can matter to it.
    ///
    /// The stepper meets the `awaited` findings or, given none, those of the group by itself.
    pub fn step_through<T>(
        &self,
        [plain, stepped]: [Bound; 2],
        group: [u32; 3],
        awaited: Option<Vec<Finding>>,
        work: impl FnOnce(Stepper) -> T,
    ) -> Result<T> {
        let along = group.into_iter().zip(self.groups).rev();
        let number = along
            .fold(0u64, |number, (at, count)| number.saturating_mul(count.into()) + u64::from(at));
        let needs_earlier = self.staged(stepped, |stage| Ok(stage.may_carry_between_groups()))?;
        self.staged(plain, |stage| {
            if needs_earlier && number > 0 {
                let mut runs = Runs::new(stage, self.device, self.options);
                runs.groups.end = number;
                runs.execute(Limit::after(self.timeout), &Task::Execute(None))?;
            }
            let awaited = awaited.map_or_else(|| self.findings_of_group(plain, number), Ok)?;
            self.staged(stepped, |stage| self.step(stage, number, awaited, work))
        })
    }

    fn findings_of_group(&self, program: Bound, number: u64) -> Result<Vec<Finding>> {
        let (options, mut found) =
            (CheckOptions { unwritten_outputs: false, ..self.options }, Findings::default());
        let outcome = self.staged(program, |stage| {
            let mut runs = Runs::new(stage, Options::ONE_THREAD, options);
            runs.groups = number..number + 1;
            runs.check(Limit::Steps(STEPS_CHECKED_AHEAD), &mut found)
        });
        match outcome {
            Ok(()) => Ok(found.finish().into_iter().filter(|it| !it.threads.is_empty()).collect()),
            Err(Error::Timeout(_)) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    fn step<T>(
        &self,
        stage: &Stage,
        group: u64,
        awaited: Vec<Finding>,
        work: impl FnOnce(Stepper) -> T,
    ) -> Result<T> {
        // Which descriptors are aliases only shows once they have been picked.
        if !awaited.is_empty() && stage.has_tables() {
            let mut runs = Runs::new(stage, Options::ONE_THREAD, self.options);
            runs.groups = group..group + 1;
            match runs.execute(Limit::Steps(STEPS_CHECKED_AHEAD), &Task::Execute(None)) {
                Ok(_) | Err(Error::Timeout(_)) => stage.memories.undo(),
                Err(error) => return Err(error),
            }
        }
        let task =
            if awaited.is_empty() { Task::Execute(None) } else { Task::Judge(self.options, None) };
        let (plan, is_halted) = (Plan::serial(stage, !awaited.is_empty()), AtomicBool::new(false));
        let claims = Claims::new(stage, &plan, &task)?;
        let machine =
            Machine::new(stage, Direction::Forwards, Checker::new(stage, &plan, &claims, task)?)?;
        let pace = Pace::new(Limit::None, self.interrupt, &is_halted, None);
        Ok(work(Stepper::new(machine, group, pace, awaited)))
    }

    /// Of the device. Whoever steps has to keep to it, if anyone should.
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout
    }
}
