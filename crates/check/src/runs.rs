//! Runs a dispatch as often as it takes to judge it. A clean one without hand-offs runs once.
//!
//! Each run starts from the resources as the dispatch found them, and the results that stay are those
//! of running forwards. The timeout bounds the first run, and that run bounds the others.

use std::ops::Range;

use groupshared_backend::{CheckOptions, Error, Result};

use crate::Options;
use crate::checker::{Causes, Checker, Claims, ReadTrace, Task, Verdict};
use crate::crew::{Limit, Outcome, Run};
use crate::findings::Findings;
use crate::machine::Direction;
use crate::plan::Plan;
use crate::stage::Stage;

const RACES_COUNTED_EXACTLY: u64 = 1 << 16;

pub struct Runs<'a> {
    stage: &'a Stage<'a>,
    /// The numbers of the groups that run.
    pub groups: Range<u64>,
    options: CheckOptions,
    cores: usize,
    plan: Plan,
}

impl<'a> Runs<'a> {
    pub fn new(stage: &'a Stage<'a>, device: Options, options: CheckOptions) -> Self {
        let cores = device.threads.get();
        let plan = Plan::new(stage, cores, !device.screens);
        Self { stage, groups: 0..stage.group_count(), options, cores, plan }
    }

    /// What was found stands even if the dispatch fails.
    pub fn check(&mut self, limit: Limit, findings: &mut Findings) -> Result<()> {
        let (first, steps) =
            self.run(Direction::Forwards, limit, Task::Judge(self.options, None))?;
        let steps = match steps {
            Ok(steps) => steps,
            Err(error) => {
                findings.extend(first.findings);
                return Err(error);
            }
        };
        let mut verdict = self.without_unused_reads(first, Direction::Forwards, Limit::None)?;
        if self.options.non_finite {
            let task = Task::TraceNonFinite(Causes::default());
            let traced = self.rerun(Direction::Forwards, Limit::None, task)?;
            verdict.findings.extend_with_plainest(traced.findings);
        }
        if verdict.rests_on_atomics {
            verdict.findings.extend_with_new_races(self.backwards(steps)?);
        }
        findings.extend(verdict.findings);
        Ok(())
    }

    /// Runs the groups without judging them, and gives the task as each core leaves it.
    pub fn execute(&mut self, limit: Limit, task: &Task) -> Result<Vec<Task>> {
        self.until_sure(Direction::Forwards, limit, task, |(checkers, steps)| {
            steps.map(|_| checkers.into_iter().map(Checker::into_task).collect())
        })?
    }

    /// Also gives the steps that the run took, or what stopped it.
    fn run(
        &mut self,
        direction: Direction,
        limit: Limit,
        task: Task,
    ) -> Result<(Verdict, Result<u64>)> {
        self.until_sure(direction, limit, &task, |(checkers, steps)| {
            (Verdict::of(checkers, steps.is_ok()), steps)
        })
    }

    /// Revises the plan until a run raises no doubt.
    fn until_sure<T>(
        &mut self,
        direction: Direction,
        limit: Limit,
        task: &Task,
        conclude: impl FnOnce(Outcome) -> T,
    ) -> Result<T> {
        loop {
            let (stage, plan, groups) = (self.stage, &self.plan, self.groups.clone());
            stage.memories.undo();
            let claims = &Claims::new(stage, plan, task)?;
            let run = Run { stage, plan, claims, task, direction, limit, groups };
            let (checkers, steps) = run.on(self.cores)?;
            let doubts: Vec<_> = checkers.iter().filter_map(Checker::doubt).collect();
            let aliases = plan.new_aliases(stage);
            if doubts.is_empty() && aliases.is_none() || steps.is_err() {
                return Ok(conclude((checkers, steps)));
            }
            drop(checkers);
            self.plan.revise(&doubts, aliases);
        }
    }

    /// Reaching the limit is no error.
    fn rerun(&mut self, direction: Direction, limit: Limit, task: Task) -> Result<Verdict> {
        match self.run(direction, limit, task)? {
            (verdict, Ok(_) | Err(Error::Timeout(_))) => Ok(verdict),
            (_, Err(error)) => Err(error),
        }
    }

    /// Judges a run again if some read that was part of a race turns out never to be used.
    fn without_unused_reads(
        &mut self,
        mut verdict: Verdict,
        direction: Direction,
        limit: Limit,
    ) -> Result<Verdict> {
        if verdict.contested.is_empty() || verdict.findings.race_count() == 0 {
            return Ok(verdict);
        }
        let trace = ReadTrace::new(std::mem::take(&mut verdict.contested));
        if direction == Direction::Forwards && self.first_groups_confirm(&mut verdict, &trace)? {
            return Ok(verdict);
        }
        Ok(self.judge_used_reads(trace, direction, limit)?.unwrap_or(verdict))
    }

    /// Nothing if every read is used.
    fn judge_used_reads(
        &mut self,
        trace: ReadTrace,
        direction: Direction,
        limit: Limit,
    ) -> Result<Option<Verdict>> {
        let reads = self.rerun(direction, limit, Task::TraceReads(trace))?.reads;
        let judge = |reads| self.rerun(direction, limit, Task::Judge(self.options, Some(reads)));
        reads.map(judge).transpose()
    }

    /// Races that are everywhere need not be followed everywhere: the groups that show them can
    /// tell that they are real, and all that the rest could change is the counts.
    fn first_groups_confirm(&mut self, verdict: &mut Verdict, trace: &ReadTrace) -> Result<bool> {
        let (all, end) = (self.groups.clone(), verdict.findings.groups_that_show_races());
        if verdict.findings.race_count() < RACES_COUNTED_EXACTLY || end > all.end / 4 {
            return Ok(false);
        }
        let results = self.stage.memories.changes();
        self.groups.end = end;
        let first = self.judge_used_reads(trace.clone(), Direction::Forwards, Limit::None);
        self.groups = all;
        self.stage.memories.restore(&results);
        Ok(first?.is_none_or(|first| verdict.findings.adopt_races(&first.findings)))
    }

    /// A hand-off can look right just because its reader happens to run late. Of any two threads,
    /// one comes first forwards and the other backwards, and Direct3D allows both. A kernel that
    /// waits for a lower group gets stuck backwards, so there it has twice the steps and no more.
    fn backwards(&mut self, steps: u64) -> Result<Findings> {
        let results = self.stage.memories.changes();
        let (direction, limit) = (Direction::Backwards, Limit::Steps(2 * steps + 1000));
        self.plan.is_serial = true;
        let verdict = self.rerun(direction, limit, Task::Judge(self.options, None));
        let verdict = verdict.and_then(|first| self.without_unused_reads(first, direction, limit));
        self.stage.memories.undo();
        self.stage.memories.restore(&results);
        let mut findings = verdict?.findings;
        for (_, finding) in findings.iter_mut() {
            let note =
                "note: this shows when groups and threads make their atomics in reverse order";
            finding.diagnostic.notes.insert(0, note.into());
        }
        Ok(findings)
    }
}
