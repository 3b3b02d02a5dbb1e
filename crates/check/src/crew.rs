//! Shares the groups of one run among cores.
//!
//! The calling thread starts alone, and is joined by others if the run lasts. None outlives the run.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};
use std::{panic, thread};

use groupshared_backend::{Error, Interrupt, Result};

use crate::checker::{Checker, Claims, Task};
use crate::machine::{Direction, Machine};
use crate::plan::Plan;
use crate::stage::Stage;

/// When a run is stopped, with [`Error::Timeout`].
#[derive(Clone, Copy)]
pub enum Limit {
    None,
    Time {
        start: Instant,
        most: Duration,
    },
    /// Only for a serial run.
    Steps(u64),
}

impl Limit {
    pub fn after(timeout: Option<Duration>) -> Self {
        timeout.map_or(Self::None, |most| Self::Time { start: Instant::now(), most })
    }
}

pub struct Run<'a> {
    pub stage: &'a Stage<'a>,
    pub plan: &'a Plan,
    pub claims: &'a Claims,
    pub task: &'a Task,
    pub direction: Direction,
    pub limit: Limit,
    /// The numbers of the groups.
    pub groups: Range<u64>,
}

/// What each core has seen, and the steps that they took or what stopped them.
pub type Outcome<'a> = (Vec<Checker<'a>>, Result<u64>);

/// About what it takes to start a few threads.
const TIME_ALONE: Duration = Duration::from_micros(150);
/// Fewer cores are used if their groups would take more than this together.
const BYTES_FOR_GROUPS: u64 = 1 << 30;

impl<'a> Run<'a> {
    pub fn on(&self, cores: usize) -> Result<Outcome<'a>> {
        let count = self.groups.end - self.groups.start;
        let affordable = BYTES_FOR_GROUPS / self.stage.program.bytes_for_group();
        let cores = if self.plan.is_serial { 1 } else { count.min(affordable).min(cores as u64) };
        let queue = &Queue {
            next: AtomicU64::new(0),
            count,
            // Neighbours share cache lines, but the last batches should end together.
            batch: (count / (32 * cores.max(1))).clamp(1, 64),
            is_halted: AtomicBool::new(false),
        };
        let shares: Vec<_> = thread::scope(|scope| {
            let helpers = RefCell::new(Vec::new());
            let recruit = || {
                let builders = (1..cores).map(|_| thread::Builder::new().name("checker".into()));
                let started = builders.map(|it| it.spawn_scoped(scope, || self.work(queue, None)));
                // If the system has no more threads, those that there are do the work.
                helpers.replace(started.map_while(Result::ok).collect());
            };
            let own = self.work(queue, (cores > 1).then_some(&recruit));
            let helpers = helpers.take().into_iter();
            let others = helpers.map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            [own].into_iter().chain(others).collect()
        });
        let (checkers, steps): (Vec<_>, Vec<_>) = shares.into_iter().collect::<Result<_>>()?;
        Ok((checkers, steps.into_iter().sum()))
    }

    fn work(
        &self,
        queue: &Queue,
        recruit: Option<&dyn Fn()>,
    ) -> Result<(Checker<'a>, Result<u64>)> {
        let halt = || queue.is_halted.store(true, Relaxed);
        let mut machine = self.machine().inspect_err(|_| halt())?;
        let mut pace = Pace::new(self.limit, self.stage.interrupt, &queue.is_halted, recruit);
        let mut result = Ok(true);
        for turn in queue.turns() {
            let number = match self.direction {
                Direction::Forwards => self.groups.start + turn,
                Direction::Backwards => self.groups.end - 1 - turn,
            };
            result = machine.run_group(number, &mut pace);
            if !matches!(result, Ok(true)) {
                halt();
                break;
            }
        }
        Ok((machine.into_checker(), result.map(|_| pace.steps)))
    }

    fn machine(&self) -> Result<Machine<'a>> {
        let checker = Checker::new(self.stage, self.plan, self.claims, self.task.clone())?;
        Machine::new(self.stage, self.direction, checker)
    }
}

struct Queue {
    next: AtomicU64,
    count: u64,
    batch: u64,
    is_halted: AtomicBool,
}

impl Queue {
    /// Those of one core, in ascending order.
    fn turns(&self) -> impl Iterator<Item = u64> {
        let starts = std::iter::repeat_with(|| self.next.fetch_add(self.batch, Relaxed));
        let starts = starts.take_while(|&start| start < self.count);
        starts.flat_map(|start| start..self.count.min(start + self.batch))
    }
}

/// Counts the steps of one core, and now and then looks up from the work.
pub struct Pace<'a> {
    limit: Limit,
    interrupt: &'a Interrupt,
    is_halted: &'a AtomicBool,
    recruit: Option<&'a dyn Fn()>,
    start: Instant,
    steps: u64,
}

impl<'a> Pace<'a> {
    pub fn new(
        limit: Limit,
        interrupt: &'a Interrupt,
        is_halted: &'a AtomicBool,
        recruit: Option<&'a dyn Fn()>,
    ) -> Self {
        Self { limit, interrupt, is_halted, recruit, start: Instant::now(), steps: 0 }
    }

    /// Whether to go on. Another core may have found that there is no point.
    #[inline]
    pub fn step(&mut self) -> Result<bool> {
        self.steps += 1;
        if self.steps % 32 == 1 { self.look_up() } else { Ok(true) }
    }

    fn look_up(&mut self) -> Result<bool> {
        if let Some(recruit) = self.recruit.take_if(|_| self.start.elapsed() > TIME_ALONE) {
            recruit();
        }
        match self.limit {
            _ if self.interrupt.is_raised() => Err(Error::Interrupted),
            Limit::Time { start, most } if self.steps > 1 && start.elapsed() > most => {
                Err(Error::Timeout(most))
            }
            Limit::Steps(most) if self.steps > most => Err(Error::Timeout(self.start.elapsed())),
            _ => Ok(!self.is_halted.load(Relaxed)),
        }
    }
}
