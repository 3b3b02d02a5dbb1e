//! The measures, one for each subcommand.

pub mod bytecode;
#[cfg(feature = "gpu")]
pub mod canvas;
#[cfg(target_os = "linux")]
pub mod checker;
#[cfg(target_os = "linux")]
pub mod checker_growth;
pub mod compile;
pub mod cpu;
#[cfg(target_os = "linux")]
pub mod footprint;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
pub mod tables;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::contenders::{Contender, output_of};
use crate::race::{Race, Timing};
use crate::table::Table;
use crate::workloads::{self, SETS, Scale, Workload};

#[derive(clap::Args)]
pub struct Options {
    /// Kernels by name, or the sets `core`, `extra` and `frame`
    #[arg(long, short, global = true, value_delimiter = ',')]
    pub kernels: Vec<String>,
    /// Timed runs of each kernel on each contender
    #[arg(long, global = true, default_value = "15")]
    pub runs: NonZeroUsize,
    /// Report the fastest run instead of the median, which helps on a busy machine
    #[arg(long, global = true)]
    pub fastest: bool,
    /// Leave out lavapipe and Slang, and check fewer results
    #[arg(long, short, global = true)]
    pub quick: bool,
    /// Check every element of every result, however long the references take
    #[arg(long, global = true, conflicts_with = "quick")]
    pub check_all: bool,
    /// Problem sizes [default: those of the measure]
    #[arg(long, global = true)]
    pub scale: Option<Scale>,
    /// Take the baseline's SPIR-V from a folder that the `spirv` command filled
    #[arg(long, global = true, value_name = "FOLDER")]
    pub spirv: Option<PathBuf>,
}

impl Options {
    fn race(&self, scale: Scale) -> Race {
        let budget = match (self.quick, self.check_all) {
            (true, _) => 20_000_000,
            (_, true) => u64::MAX,
            _ => 400_000_000,
        };
        Race {
            scale: self.scale.unwrap_or(scale),
            runs: self.runs.get(),
            budget,
            timing: Timing::HostClock,
            fastest: self.fastest,
        }
    }

    /// The chosen kernels of each set, leaving out a set with none.
    fn sets(&self, default: &[&str]) -> Result<Vec<Vec<&'static Workload>>> {
        let given: Vec<&str> = self.kernels.iter().map(String::as_str).collect();
        let names = if given.is_empty() { default } else { &given };
        let known: Vec<_> =
            SETS.iter().map(|set| set.0).chain(workloads::all().map(|w| w.name)).collect();
        for name in names {
            ensure!(known.contains(name), "no kernel is named {name}; try {}", known.join(", "));
        }
        let chosen = SETS.map(|(set, members)| {
            let is_chosen = |w: &&Workload| names.contains(&set) || names.contains(&w.name);
            members.iter().filter(is_chosen).collect::<Vec<_>>()
        });
        Ok(chosen.into_iter().filter(|set| !set.is_empty()).collect())
    }
}

fn introduce(contenders: &[&dyn Contender]) {
    for contender in contenders {
        println!("- {}: {}", contender.name(), contender.description());
    }
    println!();
}

fn require_complete(tables: &[Table]) -> Result<()> {
    ensure!(tables.iter().all(Table::is_complete), "some kernels failed");
    Ok(())
}

/// The number that a hidden subcommand prints about a workload, in a fresh process.
fn probe(subcommand: &str, workload: &Workload, options: &[&str]) -> Result<f64> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([subcommand, "--kernels", workload.name]).args(options);
    Ok(output_of(&mut command)?.trim().parse()?)
}
