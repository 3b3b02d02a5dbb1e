//! Long runs of the comparison.

#![forbid(unsafe_code)]

#[cfg(feature = "microsoft")]
mod microsoft;

use std::error::Error;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use groupshared_difftest::{Comparison, Device, DeviceName, Feature, generate};

/// Compares devices with `check` on random programs, and prints each failure, minimised.
///
/// On `cpu`, resources lie between guard pages and the compiler checks what each of its passes
/// makes, in an optimised build too.
#[derive(Parser)]
#[command(after_long_help = LONG_RUNS, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[cfg(feature = "microsoft")]
    #[command(subcommand)]
    command: Option<Command>,
    /// With none, programs are only compiled and checked.
    #[arg(value_delimiter = ',')]
    devices: Vec<DeviceName>,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run.
    #[arg(long, default_value_t = 1)]
    count: u64,
    /// Give every program this many statements, rather than 50 to 300.
    #[arg(long)]
    statements: Option<u32>,
    /// Use these features alone.
    #[arg(long, value_delimiter = ',', num_args = 0..)]
    only: Option<Vec<Feature>>,
    /// Leave these features out.
    #[arg(long, value_delimiter = ',', hide_possible_values = true)]
    without: Vec<Feature>,
    /// Stop after this many failures.
    #[arg(long, default_value_t = 1)]
    failures: u64,
    /// Run this file on the seed's inputs, in place of its program.
    #[arg(long)]
    source: Option<PathBuf>,
    /// Print each seed and program before it runs, which shows the one that crashes.
    #[arg(long)]
    print: bool,
    /// Report a failure without minimising it.
    #[arg(long)]
    no_minimise: bool,
}

#[cfg(feature = "microsoft")]
#[derive(clap::Subcommand)]
enum Command {
    /// Compares our front end with FXC and DXC, which run under Wine.
    Microsoft(microsoft::Arguments),
}

const LONG_RUNS: &str = "\
Long runs:
  Build with --release, and split a run over cores with --seed. A program costs tens of
  milliseconds on each instruction set of cpu, and ten times that or more on gpu.

  GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128 saves a third of lavapipe's time, but hides what
  LLVM's optimiser does. Set MESA_SHADER_CACHE_DISABLE=true to compare the two, or cached code
  may be used. A rare program may differ on lavapipe over a folded denormal: see docs/gpu.md.";

const STATEMENTS: RangeInclusive<u32> = 50..=300;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    #[cfg(feature = "microsoft")]
    if let Some(Command::Microsoft(arguments)) = arguments.command {
        return Ok(ExitCode::from(u8::from(!microsoft::run(arguments)?)));
    }
    let devices = arguments.devices.iter().map(|&name| Device::open(name));
    let comparison = Comparison::new(devices.collect::<Result<_, _>>()?);
    let features = comparison.features().filter(|feature| {
        arguments.only.as_ref().is_none_or(|only| only.contains(&feature))
            && !arguments.without.contains(&feature)
    });
    let statements = arguments.statements.map_or(STATEMENTS, |count| count..=count);

    let (start, mut passed, mut failed) = (Instant::now(), 0, 0);
    for seed in (arguments.seed..).take(arguments.count.try_into()?) {
        let mut case = generate(seed, features, statements.clone());
        if let Some(path) = &arguments.source {
            case = case.with_source(std::fs::read_to_string(path)?);
        }
        if arguments.print {
            println!("// seed {seed}: {}\n{}", case.settings(), case.source());
        }
        let Err(mut failure) = comparison.run(&case) else {
            passed += 1;
            if passed % 500 == 0 {
                eprintln!(
                    "{passed} passed, {failed} failed, at seed {seed}, {:.0?}",
                    start.elapsed()
                );
            }
            continue;
        };
        println!("seed {seed} ({}) fails on {failure}", case.settings());
        if !arguments.no_minimise {
            // Every step of the search may panic again.
            let hook = std::panic::take_hook();
            std::panic::set_hook(Box::new(|_| {}));
            (case, failure) = comparison.minimise(&case, failure);
            std::panic::set_hook(hook);
            println!("{}minimised, it fails on {failure}\n", case.source());
        }
        failed += 1;
        if failed == arguments.failures {
            break;
        }
    }
    println!("{passed} passed, {failed} failed, {:.0?}", start.elapsed());
    Ok(ExitCode::from(u8::from(failed > 0)))
}
