//! The flags of `run`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::JobFlags;
use super::values::{at_least_one, named, path};

pub const EXAMPLES: &str = "\
Examples:
  Blur a picture:
    groupshared run blur.hlsl --threads 640,480 --set radius=8 --in Input=photo.png \\
        --new Output=640x480 --out Output=blurred.png
  Look at a buffer, and look for races:
    groupshared run sum.hlsl --dispatch 4 --in Values=values.npy --new Sums=4 --print Sums --device check
  Time a kernel:
    groupshared run sum.hlsl --dispatch 4096 --new Values=4194304 --new Sums=4096 --repeat 20 --json
  Render an animation from a job:
    groupshared run galaxy.toml --frames 120 --out Output=frame###.png";

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub job: JobFlags,
    /// Save a resource after the run, in the format that the extension names
    #[arg(long, value_name = "NAME=FILE", value_parser = named(path), help_heading = "Results")]
    pub out: Vec<(String, PathBuf)>,
    /// Show a resource as a table after the run
    #[arg(long, value_name = "NAME", help_heading = "Results")]
    pub print: Vec<String>,
    /// Run N frames; ### in an output's name stands for the frame number
    #[arg(long, value_name = "N", value_parser = at_least_one, help_heading = "Results")]
    pub frames: Option<u32>,
    /// Run the dispatch N times, and time each
    #[arg(long, value_name = "N", value_parser = at_least_one, help_heading = "Results")]
    pub repeat: Option<u32>,
    /// Print one JSON object with the device, timings and findings
    #[arg(long, help_heading = "Results")]
    pub json: bool,
    /// On `check`, also warn about these
    #[arg(long, value_name = "WHAT", value_delimiter = ',', help_heading = "Results")]
    pub warn: Vec<OptionalWarning>,
    /// On `cpu`, show the generated code
    #[arg(long, value_name = "WHAT", value_delimiter = ',', help_heading = "Results")]
    pub emit: Vec<Emit>,
    /// On `cpu`, show live registers, spills, groupshared bytes and gathers
    #[arg(long, help_heading = "Results")]
    pub stats: bool,
}

impl Run {
    pub fn inspects_code(&self) -> bool {
        self.stats || !self.emit.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OptionalWarning {
    /// The operation that makes a NaN or an infinity which reaches an output
    Nan,
    /// Elements of outputs that were never written
    Unwritten,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// The optimised lane IR
    Ir,
    /// The same in vector registers
    Vector,
    /// The machine code
    Asm,
}
