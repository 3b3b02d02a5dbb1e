//! Runs a dispatch as often as it takes to judge it. A clean one without hand-offs runs once.
//!
//! Each run starts from the resources as the dispatch found them, and the results that stay are those
//! of running forwards. The timeout bounds the first run, and that run bounds the others.

use groupshared_backend::{CheckOptions, Dispatch, Error, HostBinding, Interrupt, Result};

use crate::checker::{Causes, ReadTrace, Task, Verdict};
use crate::findings::Findings;
use crate::machine::{Direction, Limit, Machine};
use crate::memory::{Memories, Pages};
use crate::{Memory, Program};

/// What was found stands even if the dispatch fails.
pub fn check(
    program: &Program,
    dispatch: Dispatch<'_, Memory>,
    options: CheckOptions,
    findings: &mut Findings,
) -> Result<()> {
    let Dispatch { groups, timeout, interrupt, bindings, memories } = dispatch;
    let originals = &mut Pages::default();
    let memories = Memories::new(memories, originals);
    let mut runs = Runs { program, groups, bindings, memories, options, interrupt };
    let limit = timeout.map_or(Limit::None, Limit::Time);
    let (first, steps) = runs.run(Direction::Forwards, limit, Task::Judge(options, None))?;
    let steps = match steps {
        Ok(steps) => steps,
        Err(error) => {
            findings.extend(first.findings);
            return Err(error);
        }
    };
    let mut verdict = runs.without_unused_reads(first, Direction::Forwards, Limit::None)?;
    if options.non_finite {
        let task = Task::TraceNonFinite(Causes::default());
        let traced = runs.rerun(Direction::Forwards, Limit::None, task)?;
        verdict.findings.extend_with_plainest(traced.findings);
    }
    if verdict.rests_on_atomics {
        verdict.findings.extend_with_new_races(runs.backwards(steps)?);
    }
    findings.extend(verdict.findings);
    Ok(())
}

struct Runs<'a> {
    program: &'a Program,
    groups: [u32; 3],
    bindings: &'a [HostBinding],
    memories: Memories<'a>,
    options: CheckOptions,
    interrupt: &'a Interrupt,
}

impl Runs<'_> {
    /// Also gives the steps that the run took, or what stopped it.
    fn run(
        &mut self,
        direction: Direction,
        limit: Limit,
        task: Task,
    ) -> Result<(Verdict, Result<u64>)> {
        self.memories.undo();
        let Self { program, groups, bindings, .. } = *self;
        let memories = self.memories.reborrow();
        Ok(Machine::new(program, groups, bindings, memories, direction, task)?
            .run(limit, self.interrupt))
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
        if verdict.contested.is_empty() || !verdict.findings.has_race() {
            return Ok(verdict);
        }
        let trace = ReadTrace::new(std::mem::take(&mut verdict.contested));
        match self.rerun(direction, limit, Task::TraceReads(trace))?.reads {
            None => Ok(verdict),
            reads => self.rerun(direction, limit, Task::Judge(self.options, reads)),
        }
    }

    /// A hand-off can look right just because its reader happens to run late. Of any two threads,
    /// one comes first forwards and the other backwards, and Direct3D allows both. A kernel that
    /// waits for a lower group gets stuck backwards, so there it has twice the steps and no more.
    fn backwards(&mut self, steps: u64) -> Result<Findings> {
        let results = self.memories.changes();
        let (direction, limit) = (Direction::Backwards, Limit::Steps(2 * steps + 1000));
        let verdict = self.rerun(direction, limit, Task::Judge(self.options, None));
        let verdict = verdict.and_then(|first| self.without_unused_reads(first, direction, limit));
        self.memories.undo();
        self.memories.restore(results);
        let mut findings = verdict?.findings;
        for (_, finding) in findings.iter_mut() {
            let note =
                "note: this shows when groups and threads make their atomics in reverse order";
            finding.diagnostic.notes.insert(0, note.into());
        }
        Ok(findings)
    }
}
