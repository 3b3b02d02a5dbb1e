//! Runs contenders side by side on one job.

use std::time::Duration;

use anyhow::Result;

use crate::contenders::{Contender, Loaded};
use crate::job::Job;
use crate::table::{Row, Table};
use crate::verify::Verifier;
use crate::workloads::{Scale, Workload};

#[derive(Clone, Copy)]
pub struct Race {
    pub scale: Scale,
    pub runs: usize,
    /// See [`Verifier::budget`].
    pub budget: u64,
    pub timing: Timing,
    /// Whether the fastest run counts instead of the median.
    pub fastest: bool,
}

#[derive(Clone, Copy)]
pub enum Timing {
    HostClock,
    GpuClock,
    /// Each dispatch's share of a chain of this many.
    Chain(u32),
}

impl Race {
    /// One row for each workload. A contender that fails says why and has no time.
    pub fn run(&self, workloads: &[&Workload], contenders: &[&dyn Contender]) -> Table {
        let rows = workloads.iter().map(|workload| Row {
            name: workload.name.into(),
            times: self.times(workload, contenders),
        });
        Table { columns: contenders.iter().map(|c| c.name()).collect(), rows: rows.collect() }
    }

    fn times(&self, workload: &Workload, contenders: &[&dyn Contender]) -> Vec<Option<Duration>> {
        let job = (workload.job)(self.scale);
        let mut entrants: Vec<_> = (contenders.iter())
            .map(|&contender| Ok((load_checked(contender, workload, &job, self.budget)?, vec![])))
            .collect();
        // Taking turns spreads any drift in the machine's speed over all of them.
        for _ in 0..self.runs {
            for entrant in &mut entrants {
                let Ok((loaded, times)) = entrant else { continue };
                let time = match self.timing {
                    Timing::HostClock => loaded.wall_time(),
                    Timing::GpuClock => loaded.gpu_time(),
                    Timing::Chain(length) => loaded.chain_time(length).map(|time| time / length),
                };
                match time {
                    Ok(time) => times.push(time),
                    Err(error) => *entrant = Err(error),
                }
            }
        }
        let outcomes = entrants.into_iter().zip(contenders).map(|(entrant, contender)| {
            let report =
                |error: &_| eprintln!("{} on {}: {error:#}", workload.name, contender.name());
            let (_, times) = entrant.inspect_err(report).ok()?;
            Some(self.summary(times))
        });
        outcomes.collect()
    }

    /// The time that stands for several runs.
    pub fn summary(&self, mut times: Vec<Duration>) -> Duration {
        times.sort();
        times[if self.fastest { 0 } else { times.len() / 2 }]
    }
}

/// Loads a job, runs it once and checks its results.
pub fn load_checked<'c>(
    contender: &'c dyn Contender,
    workload: &Workload,
    job: &Job,
    budget: u64,
) -> Result<Box<dyn Loaded + 'c>> {
    let mut loaded = contender.load(workload, job)?;
    loaded.dispatch()?;
    (job.check)(&Verifier { outputs: &loaded.read()?, budget })?;
    Ok(loaded)
}
