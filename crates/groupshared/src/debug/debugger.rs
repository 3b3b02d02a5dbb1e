//! Runs a group up to a line, and knows where each of its threads is.
//!
//! The threads of a group take each statement together, so the others are at the same line as the one
//! that is followed, or wait where they parted from it.

use std::rc::Rc;
use std::time::Duration;

use groupshared_check::Stepper;
use groupshared_hlsl as hlsl;
use groupshared_ir::{Function, Handle, Span, Statement, StatementKind, Symbol};

use super::variables::Contents;
use super::{Position, Symbols};
use crate::{Error, Finding, Result, ThreadId};

/// One group of a dispatch, stopped between two statements. [`Pass::debug`](crate::Pass::debug) lends it.
///
/// Threads are named by their `SV_DispatchThreadID`, and frames by their position in a [stack](Self::stack).
pub struct Debugger<'a> {
    pub(super) contents: Contents<'a>,
    pub(super) language: &'a hlsl::Options,
    pub(super) timeout: Option<Duration>,
    /// The lane that breakpoints stop.
    pub(super) followed: usize,
    /// For each lane.
    pub(super) places: Vec<Rc<Place>>,
    /// Where each call in progress has got to, the module's entry first.
    calls: Vec<Rc<Place>>,
    call_count: u64,
    /// The lane that is stepped, and the deepest call in which it is to stop.
    aim: Option<(usize, usize)>,
}

/// Where a thread is in one call.
#[derive(Clone)]
pub(super) struct Place {
    pub caller: Option<Rc<Place>>,
    pub function: Handle<Function>,
    /// Tells the calls of a function apart.
    pub call: u64,
    /// Absent before the first.
    pub step: Option<Handle<Symbol>>,
    /// The step with which this visit to the line began.
    first_step: Option<Handle<Symbol>>,
    pub span: Span,
}

/// How far a thread is to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// To its next line, in whatever function.
    In,
    /// To its next line in this call, or else in one that led to it.
    Over,
    /// To its next line in a call that led to this one.
    Out,
    /// As far as breakpoints and findings let it.
    Continue,
}

/// Why [`Debugger::run`] has returned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// It has worked for a moment and is not there yet. Call it again, or leave it at that to pause.
    Running,
    /// The thread that was [aimed](Debugger::aim) is about to run a line.
    Step,
    /// The thread that is followed is about to run a line with a breakpoint.
    Breakpoint,
    /// The first of the finding's threads has just made the mistake.
    Finding(Box<Finding>),
    /// The group has finished.
    End,
}

/// A call in progress.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StackFrame<'a> {
    /// The function's name.
    pub function: &'a str,
    /// The statement that is about to run, or the call that is being made.
    pub position: Position<'a>,
}

impl Place {
    /// Itself, and then the calls that led to it.
    pub fn stack(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.caller.as_deref())
    }
}

impl<'a> Debugger<'a> {
    pub(crate) fn new(
        symbols: &'a Symbols<'a>,
        stepper: Stepper<'a>,
        language: &'a hlsl::Options,
        followed: ThreadId,
        timeout: Option<Duration>,
    ) -> Self {
        let module = symbols.module;
        let (function, span) = (module.entry, module.functions[module.entry].span);
        let start =
            Rc::new(Place { caller: None, function, call: 0, step: None, first_step: None, span });
        let threads = module.threads_per_group() as usize;
        Self {
            followed: (0..threads).position(|lane| stepper.thread(lane) == followed).unwrap_or(0),
            contents: Contents { symbols, stepper },
            places: vec![start.clone(); threads],
            calls: vec![start],
            call_count: 0,
            aim: None,
            language,
            timeout,
        }
    }

    /// The one that breakpoints stop.
    pub fn thread(&self) -> [u32; 3] {
        self.thread_in(self.followed)
    }

    /// All those of the group.
    pub fn threads(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.places.len()).map(|lane| self.thread_in(lane))
    }

    fn thread_in(&self, lane: usize) -> [u32; 3] {
        self.contents.stepper.thread(lane).in_dispatch(self.contents.symbols.module.group_size)
    }

    pub(super) fn lane_of(&self, thread: [u32; 3]) -> Result<usize> {
        let lane = (self.thread() == thread).then_some(self.followed);
        lane.or_else(|| self.threads().position(|other| other == thread)).ok_or_else(|| {
            let [x, y, z] = thread;
            Error::Invalid(format!("thread ({x}, {y}, {z}) is not in the group that is stopped"))
        })
    }

    /// The calls that a thread is in, innermost first.
    pub fn stack(&self, thread: [u32; 3]) -> Result<Vec<StackFrame<'a>>> {
        let module = self.contents.symbols.module;
        let frame = |place: &Place| StackFrame {
            function: &module.functions[place.function].name,
            position: Position::of(place.span, &module.sources),
        };
        Ok(self.places[self.lane_of(thread)?].stack().map(frame).collect())
    }

    /// Has [`run`](Self::run) stop when a thread has made a step, unless a breakpoint comes first.
    pub fn aim(&mut self, thread: [u32; 3], step: Step) -> Result<()> {
        let lane = self.lane_of(thread)?;
        let depth = self.places[lane].stack().count();
        self.aim = match step {
            Step::In => Some((lane, usize::MAX)),
            Step::Over => Some((lane, depth)),
            Step::Out => Some((lane, depth - 1)),
            Step::Continue => None,
        };
        Ok(())
    }

    /// Goes on until there is a reason to stop. Each time the thread that is followed comes to a line,
    /// `is_breakpoint` says whether that is one. A loop on one line comes to it in each round.
    pub fn run(
        &mut self,
        mut is_breakpoint: impl FnMut(&Self, Position<'a>) -> bool,
    ) -> Result<Stop> {
        let stop = self.run_until(&mut is_breakpoint)?;
        self.aim = self.aim.filter(|_| matches!(stop, Stop::Running | Stop::Finding(_)));
        Ok(stop)
    }

    fn run_until(
        &mut self,
        is_breakpoint: &mut dyn FnMut(&Self, Position<'a>) -> bool,
    ) -> Result<Stop> {
        const STATEMENTS_AT_A_TIME: usize = 2000;
        for _ in 0..STATEMENTS_AT_A_TIME {
            if let Some(finding) = self.contents.stepper.take_finding() {
                return Ok(Stop::Finding(Box::new(Finding::new(finding))));
            }
            let aimed = self.aim.map_or(self.followed, |(lane, _)| lane);
            let Some((statement, [is_followed, is_aimed])) =
                self.advance([self.followed, aimed])?
            else {
                let left = self.contents.stepper.take_finding();
                return Ok(left.map_or(Stop::End, |it| Stop::Finding(Box::new(Finding::new(it)))));
            };
            let sources = &self.contents.symbols.module.sources;
            if is_followed && is_breakpoint(self, Position::of(statement.span, sources)) {
                return Ok(Stop::Breakpoint);
            }
            if is_aimed
                && self
                    .aim
                    .is_some_and(|(_, deepest)| self.places[aimed].stack().count() <= deepest)
            {
                return Ok(Stop::Step);
            }
        }
        Ok(Stop::Running)
    }

    /// Runs one statement of the IR, and says for each of some lanes whether that begins a line.
    pub(super) fn advance<const N: usize>(
        &mut self,
        lanes: [usize; N],
    ) -> Result<Option<(&'a Statement, [bool; N])>> {
        let Some(statement) = self.contents.stepper.step().map_err(Error::from_backend)? else {
            return Ok(None);
        };
        let is_call = matches!(statement.kind, StatementKind::Call { .. });
        let open = self.contents.stepper.depth() + 1 - usize::from(is_call);
        let has_returned = open < self.calls.len();
        self.calls.truncate(open);
        let last = Rc::clone(&self.calls[open - 1]);
        // Once the call that was stepped in is over, another as deep is one to step over.
        if let Some((_, deepest)) =
            self.aim.as_mut().filter(|aim| has_returned && aim.1 != usize::MAX)
        {
            *deepest = last.stack().count().min(*deepest);
        }
        let step = match statement.kind {
            StatementKind::Declare(variable) => self.contents.symbols.step_of(variable),
            _ => None,
        };
        let leaves = |place: &Place| self.leaves_line(place, step, statement.span);
        let begins = lanes.map(|lane| {
            let place = self.places[lane].stack().find(|place| place.call == last.call);
            step.is_some() && self.is_running(lane) && place.is_none_or(leaves)
        });
        let first_step = step.filter(|_| leaves(&last)).or(last.first_step);
        let here = || {
            Rc::new(Place {
                step: step.or(last.step),
                first_step,
                span: statement.span,
                ..(*last).clone()
            })
        };
        match statement.kind {
            StatementKind::Call { function, .. } => {
                // The module's entry only passes the system values on.
                let (caller, span) =
                    ((open > 1).then(here), self.contents.symbols.module.functions[function].span);
                self.call_count += 1;
                self.calls.push(Rc::new(Place {
                    caller,
                    function,
                    call: self.call_count,
                    step: None,
                    first_step: None,
                    span,
                }));
                self.move_to(Rc::clone(&self.calls[open]));
            }
            _ if step.is_some() => {
                self.calls[open - 1] = here();
                self.move_to(Rc::clone(&self.calls[open - 1]));
            }
            _ if self.contents.stepper.has_finding() => self.move_to(here()),
            _ if has_returned && open > 1 => self.move_to(last),
            _ => {}
        }
        Ok(Some((statement, begins)))
    }

    fn move_to(&mut self, place: Rc<Place>) {
        self.contents
            .stepper
            .lanes()
            .iter()
            .for_each(|&lane| self.places[lane] = Rc::clone(&place));
    }

    /// The statements of a line count as one, until a loop comes back to one that it has run.
    fn leaves_line(&self, place: &Place, step: Option<Handle<Symbol>>, span: Span) -> bool {
        let line = |span| self.contents.symbols.module.sources.file_and_line(span);
        place.step.is_none()
            || (place.first_step..=place.step).contains(&step)
            || line(place.span) != line(span)
    }

    pub(super) fn is_running(&self, lane: usize) -> bool {
        self.contents.stepper.lanes().binary_search(&lane).is_ok()
    }
}
