//! The things that can run a [`Job`].

pub mod bytecode;
#[cfg(feature = "gpu")]
pub mod cuda;
pub mod ours;
pub mod released;
#[cfg(feature = "gpu")]
pub mod spirv;
#[cfg(feature = "gpu")]
pub mod vulkan;

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::job::{Job, Output};
use crate::workloads::Workload;

pub trait Contender {
    /// The heading of its column.
    fn name(&self) -> String;

    /// The hardware and driver.
    fn description(&self) -> String;

    /// Compiles the kernel and uploads the job's resources.
    fn load(&self, workload: &Workload, job: &Job) -> Result<Box<dyn Loaded + '_>>;
}

pub trait Loaded {
    /// Sets the counters, and queues the dispatch.
    fn dispatch(&mut self) -> Result<()>;

    /// From submission to completion of one dispatch, by the host's clock.
    fn wall_time(&mut self) -> Result<Duration>;

    /// One dispatch by the GPU's clock. Another goes just before, so that the GPU is still busy
    /// while the host queues the one that counts.
    fn gpu_time(&mut self) -> Result<Duration>;

    /// Many dispatches, each of which waits for the one before, by the host's clock. A peer records
    /// them beforehand.
    fn chain_time(&mut self, length: u32) -> Result<Duration> {
        let start = Instant::now();
        (1..length).try_for_each(|_| self.dispatch())?;
        self.wall_time()?;
        Ok(start.elapsed())
    }

    fn read(&mut self) -> Result<Vec<Output>>;
}

/// Runs a program to its end, and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let [text, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    ensure!(output.status.success(), "{program} failed:\n{text}{errors}");
    Ok(text.into_owned())
}
