//! The flags of `test`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use groupshared::Number;

use super::values::{Counts, named, numbers, timeout, wave_sizes};
use super::{OptionalWarning, ShaderFlags};

pub const EXAMPLES: &str = "\
Examples:
  groupshared test tests/ --device all --junit report.xml
  groupshared test blur.toml --bless
  groupshared test tests/ --device cpu --filter scan --wave-size all
  groupshared test tests/ --warn nan --deny-warnings --set radius=0";

#[derive(Args)]
pub struct Test {
    /// Jobs, and folders of them
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Where to run [default: auto, or check with --warn]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub device: Vec<TestDevice>,
    /// Run only the tests whose name contains this
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Set a constant in every test that has it
    #[arg(long, value_name = "NAME=V[,V...]", value_parser = named(numbers))]
    pub set: Vec<(String, Vec<Number>)>,
    /// On `check`, also warn about these, and show the checker's warnings
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub warn: Vec<OptionalWarning>,
    /// On `check`, ignore the findings that this TOML file allows
    #[arg(long, value_name = "FILE")]
    pub allow: Vec<PathBuf>,
    /// Rewrite expected results that are missing or differ
    #[arg(long)]
    pub bless: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Run each test at each of these wave sizes
    #[arg(long, value_name = "N[,N...]|all", value_parser = wave_sizes)]
    pub wave_size: Option<Counts>,
    /// Write difference pictures here, not beside the job
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub differences: Option<PathBuf>,
    /// Give up on a dispatch after so long [default: the job's, else 60]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub shader: ShaderFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TestDevice {
    /// A hardware GPU if there is one, else `cpu`
    Auto,
    Gpu,
    Cpu,
    Check,
    /// `check`, `cpu` and, if there is one, `gpu`
    All,
    /// `cpu` with AVX-512
    Avx512,
    /// `cpu` with AVX2
    Avx2,
    /// `cpu` with 128-bit vectors
    Portable,
}
