//! Control flow. The lanes of a group part at a branch, and rejoin at the end of its statement.
//!
//! Nothing ever waits, so a barrier that only some lanes reach cannot hang. What is left to do is
//! kept on a stack of our own, so no depth of nesting or calls can overflow the real one.

use std::mem::{replace, take};

use groupshared_backend::Result;
use groupshared_ir::{Address, Barrier, Block, Case, Statement, StatementKind, Value};

use super::lanes::{self, Column};
use super::{Frame, Machine};
use crate::checker::{Departure, Spot};
use crate::crew::Pace;

/// In ascending order.
type Lanes = Vec<usize>;

/// What to do once the tasks above it on the stack are done.
enum Task<'a> {
    Run(std::slice::Iter<'a, Statement>),
    /// Sets the active lanes aside, and runs the other side of an `If` with these.
    Else {
        block: &'a Block,
        waiting: Lanes,
        at: Spot,
    },
    /// With the `If` at which they parted from the active lanes.
    Rejoin(Lanes, Spot),
    /// Runs the next case that has lanes of its own, or that the active lanes fall into.
    Switch {
        cases: &'a [Case],
        /// The index of each waiting lane's case, and the lane, in descending order.
        waiting: Vec<(usize, usize)>,
        falls_into: Option<usize>,
        left: Lanes,
        at: Spot,
    },
    /// Runs `next`, which is the body and `continuing` by turns, until no lane is left.
    Loop {
        next: &'a Block,
        after: &'a Block,
        continued: Lanes,
        left: Lanes,
    },
    Return {
        caller: Frame<'a>,
        results: &'a [Value],
        returned: Lanes,
    },
}

pub struct Flow<'a> {
    tasks: Vec<Task<'a>>,
    pub active: Lanes,
    threads: usize,
    /// Whether to run one statement at a time.
    pub is_stepped: bool,
}

pub enum Progress<'a> {
    Ended,
    /// There is a doubt, here or on another core.
    Halted,
    Stepped(&'a Statement),
}

impl Flow<'_> {
    /// The lanes may come in any order.
    #[inline]
    fn rejoin(&mut self, lanes: Lanes) {
        if !lanes.is_empty() {
            self.rejoin_some(lanes);
        }
    }

    fn rejoin_some(&mut self, mut lanes: Lanes) {
        if self.active.len() + lanes.len() == self.threads {
            if lanes.capacity() > self.active.capacity() {
                self.active = lanes;
            }
            self.active.clear();
            return self.active.extend(0..self.threads);
        }
        if lanes.len() > self.active.len() {
            std::mem::swap(&mut lanes, &mut self.active);
        }
        self.active.extend(lanes);
        self.active.sort();
    }

    /// Leaves active the lanes in which a condition is true, and gives the others.
    fn part(&mut self, condition: &[u32]) -> Lanes {
        let (mut waiting, mut counts) = (vec![0; self.active.len()], [0, 0]);
        for index in 0..self.active.len() {
            let lane = self.active[index];
            (waiting[counts[0]], self.active[counts[1]]) = (lane, lane);
            let is_true = usize::from(condition[lane] != 0);
            counts = [counts[0] + 1 - is_true, counts[1] + is_true];
        }
        waiting.truncate(counts[0]);
        self.active.truncate(counts[1]);
        waiting
    }

    /// The calls in progress, other than that of the entry point.
    pub fn depth(&self) -> usize {
        self.tasks.iter().skip(1).filter(|task| matches!(task, Task::Return { .. })).count()
    }

    /// The `If` at which a lane waits for the active ones, if it does.
    fn branch_of(&self, lane: usize) -> Option<Spot> {
        self.tasks.iter().find_map(|task| match task {
            Task::Else { waiting, at, .. } | Task::Rejoin(waiting, at) => {
                waiting.binary_search(&lane).ok().map(|_| *at)
            }
            _ => None,
        })
    }
}

impl<'a> Machine<'a> {
    pub(super) fn start_entry(&mut self) -> Flow<'a> {
        let threads = self.module.threads_per_group() as usize;
        let mut flow = Flow {
            tasks: vec![Task::Return { caller: self.frame, results: &[], returned: Vec::new() }],
            active: (0..threads).collect(),
            threads,
            is_stepped: false,
        };
        self.enter(&self.frame.function.body, &mut flow);
        flow
    }

    #[inline(never)]
    pub(super) fn run(&mut self, flow: &mut Flow<'a>, pace: &mut Pace) -> Result<Progress<'a>> {
        let is_followed = flow.is_stepped || self.is_observed;
        while self.checker.doubt().is_none() && pace.step()? {
            if let Some(Task::Run(statements)) = flow.tasks.last_mut()
                && let Some(statement) = statements.next().filter(|_| !flow.active.is_empty())
            {
                self.statement(statement, flow)?;
                match is_followed {
                    true if flow.is_stepped => return Ok(Progress::Stepped(statement)),
                    true => self.observe(statement, flow),
                    false => {}
                }
            } else if let Some(task) = flow.tasks.pop() {
                self.resume(task, flow);
            } else {
                return Ok(Progress::Ended);
            }
        }
        Ok(Progress::Halted)
    }

    /// Where and how a lane that is not active parted from those that are.
    pub(super) fn departure(&self, lane: usize, flow: &Flow) -> (Spot, Departure) {
        flow.branch_of(lane).map_or(self.departures[lane], |at| (at, Departure::Branch))
    }

    fn depart(&mut self, lanes: &[usize], at: Spot, departure: Departure) {
        lanes.iter().for_each(|&lane| self.departures[lane] = (at, departure));
    }

    fn enter(&mut self, block: &'a Block, flow: &mut Flow<'a>) {
        self.checker.enter(block);
        flow.tasks.push(Task::Run(block.iter()));
    }

    fn resume(&mut self, task: Task<'a>, flow: &mut Flow<'a>) {
        match task {
            Task::Run(_) => self.checker.leave(),
            Task::Else { block, waiting, at } => {
                let done = replace(&mut flow.active, waiting);
                flow.tasks.push(Task::Rejoin(done, at));
                self.enter(block, flow);
            }
            Task::Rejoin(lanes, _) => flow.rejoin(lanes),
            Task::Switch { cases, mut waiting, falls_into, mut left, at } => {
                let falls_into = falls_into.filter(|_| !flow.active.is_empty());
                if falls_into.is_none() {
                    let done = take(&mut flow.active);
                    self.depart(&done, at, Departure::Branch);
                    left.extend(done);
                }
                let next = falls_into.or(waiting.last().map(|&(index, _)| index));
                let Some(index) = next else { return flow.rejoin(left) };
                let later = waiting.partition_point(|&(other, _)| other > index);
                flow.rejoin(waiting.drain(later..).rev().map(|(_, lane)| lane).collect());
                let falls_into =
                    (cases[index].falls_through && index + 1 < cases.len()).then_some(index + 1);
                flow.tasks.push(Task::Switch { cases, waiting, falls_into, left, at });
                self.enter(&cases[index].body, flow);
            }
            Task::Loop { next, after, continued, left } => {
                flow.rejoin(continued);
                if flow.active.is_empty() {
                    return flow.rejoin(left);
                }
                flow.tasks.push(Task::Loop { next: after, after: next, continued: vec![], left });
                self.enter(next, flow);
            }
            Task::Return { caller, results, returned } => {
                self.frame = caller;
                for &result in results.iter().filter(|_| !flow.active.is_empty()) {
                    self.registers.extend(self.register(result), None, &flow.active);
                }
                flow.rejoin(returned);
            }
        }
    }

    #[inline(always)]
    fn statement(&mut self, statement: &'a Statement, flow: &mut Flow<'a>) -> Result<()> {
        let lanes = &flow.active[..];
        self.checker.start_statement(statement, lanes.len() == flow.threads);
        if self.registers.has_poison {
            self.use_operands_of(&statement.kind, lanes);
        }
        match statement.kind {
            StatementKind::Let(value) if self.evaluate_quickly(value, lanes) => {}
            StatementKind::Let(value) => self.evaluate(value, lanes)?,
            StatementKind::Declare(variable) => self.declare(variable, lanes),
            StatementKind::Store { ref place, value }
                if self.store_quickly(place, value, lanes) => {}
            StatementKind::Store { ref place, value } => self.store(place, value, lanes)?,
            StatementKind::Copy { from, to } => self.copy(from, to, lanes),
            StatementKind::BufferStore { address: Address { resource, .. }, .. }
            | StatementKind::TexelStore { resource, .. } => {
                self.store_to(resource, &statement.kind, lanes)?
            }
            StatementKind::Barrier(barrier) => self.barrier(barrier, flow),
            StatementKind::Call { function, ref arguments, ref results } => {
                let callee = Frame::new(self.program, function);
                for (&parameter, &argument) in callee.function.parameters.iter().zip(arguments) {
                    self.registers.copy(callee.register(parameter), self.register(argument), lanes);
                }
                results.iter().for_each(|&result| self.registers.begin(&self.register(result)));
                let caller = replace(&mut self.frame, callee);
                flow.tasks.push(Task::Return { caller, results, returned: Vec::new() });
                self.checker.call(statement, function);
                self.enter(&callee.function.body, flow);
            }
            StatementKind::If { condition, ref accept, ref reject } => {
                self.branch(condition, [accept, reject], flow);
            }
            StatementKind::Switch { selector, ref cases } => self.switch(selector, cases, flow),
            StatementKind::Loop { ref body, ref continuing, hint: _ } => {
                let (continued, left) = Default::default();
                flow.tasks.push(Task::Loop { next: body, after: continuing, continued, left });
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Return(_) => {
                self.jump(statement, flow);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn branch(&mut self, condition: Value, [accept, reject]: [&'a Block; 2], flow: &mut Flow<'a>) {
        let lanes = &flow.active;
        let taken = match self.registers.column(self.register(condition)) {
            Column::Alike(0) => reject,
            Column::Alike(_) => accept,
            Column::Varying(all) if lanes::all(all, lanes, |it| it == 0) => reject,
            Column::Varying(all) if lanes::all(all, lanes, |it| it != 0) => accept,
            Column::Varying(all) => {
                let (waiting, at) = (flow.part(all), self.checker.here());
                flow.tasks.push(match reject.is_empty() {
                    true => Task::Rejoin(waiting, at),
                    false => Task::Else { block: reject, waiting, at },
                });
                accept
            }
        };
        if !taken.is_empty() {
            self.enter(taken, flow);
        }
    }

    #[inline(never)]
    fn barrier(&mut self, barrier: Barrier, flow: &Flow<'a>) {
        let lanes = &flow.active;
        self.checker.barrier(barrier, lanes);
        if barrier.sync && lanes.len() < flow.threads {
            let absent = lanes.iter().enumerate().take_while(|(at, lane)| at == *lane).count();
            self.checker.divergent_barrier(lanes, absent, self.departure(absent, flow));
        }
    }

    #[inline(never)]
    fn switch(&mut self, selector: Value, cases: &'a [Case], flow: &mut Flow<'a>) {
        let at = self.checker.here();
        let (lanes, mut waiting, mut left) = (take(&mut flow.active), Vec::new(), Lanes::new());
        self.depart(&lanes, at, Departure::Branch);
        for lane in lanes {
            let selector = self.registers.get(self.register(selector), lane);
            match self.program.cases.find(cases, selector) {
                Some(index) => waiting.push((index, lane)),
                None => left.push(lane),
            }
        }
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        flow.tasks.push(Task::Switch { cases, waiting, falls_into: None, left, at });
    }

    /// Hands the active lanes to the innermost task that the jump leads to.
    #[inline(never)]
    fn jump(&mut self, statement: &Statement, flow: &mut Flow<'a>) {
        let lanes = take(&mut flow.active);
        let target = flow.tasks.iter_mut().rev().find_map(|task| match (&statement.kind, task) {
            (StatementKind::Break, Task::Loop { left, .. }) => Some((left, Departure::LoopExit)),
            (StatementKind::Break, Task::Switch { left, .. }) => {
                Some((left, Departure::SwitchExit))
            }
            (StatementKind::Continue, Task::Loop { continued, .. }) => {
                Some((continued, Departure::Continue))
            }
            (StatementKind::Return(values), Task::Return { caller, results, returned }) => {
                for (&result, &value) in results.iter().zip(values) {
                    let (result, value) = (caller.register(result), self.register(value));
                    match returned.is_empty() {
                        true => self.registers.copy(result, value, &lanes),
                        false => self.registers.extend(result, Some(value), &lanes),
                    }
                }
                Some((returned, Departure::Return))
            }
            _ => None,
        });
        let (parked, departure) = target.expect("the validator refuses a jump to nowhere");
        // If they are all there is, nobody is left to miss them.
        if lanes.len() < flow.threads {
            self.depart(&lanes, self.checker.here(), departure);
        }
        if parked.is_empty() { *parked = lanes } else { parked.extend(lanes) }
    }
}
