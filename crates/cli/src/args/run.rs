//! The flags of `run`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use groupshared_jobs::{PassFilter, Tracer};

use super::JobFlags;
use super::values::{at_least_one, named, path, whole};

pub const EXAMPLES: &str = "\
Examples:
  Blur a picture:
    groupshared run blur.hlsl --threads 640,480 --set radius=8 --in Input=photo.png \\
        --new Output=640x480 --out Output=blurred.png
  Look at a buffer, and look for races:
    groupshared run sum.hlsl --dispatch 4 --in Values=values.npy --new Sums=4 --print Sums --device check
  Time a kernel:
    groupshared run sum.hlsl --dispatch 4096 --new Values=4194304 --new Sums=4096 --repeat 20 --json
  Follow the thread of one pixel, line by line:
    groupshared run blur.toml --trace 120,45
  See which pass and which line take the time:
    groupshared run bloom.toml --profile --device check
  Render an animation from a job:
    groupshared run galaxy.toml --frames 120 --out Output=frame###.png";

pub const LAUNCH: &str = "\
Its `launch` request takes:
  program       A job or a shader
  args          The flags of `run`, as a list
  thread        The SV_DispatchThreadID that breakpoints stop, such as [120, 45, 0]
  stopOnEntry   Whether to stop at that thread's first line
  cwd           The folder that relative paths start from";

#[derive(Args)]
// Here `--profile` with a value becomes `-T` before `clap` sees it.
#[command(mut_arg("profile", |flag| flag.long(None)))]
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
    /// Show each line that the thread with this SV_DispatchThreadID runs, on `check`
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = thread, help_heading = "Looking inside")]
    pub trace: Option<[u32; 3]>,
    /// Trace a dispatch by its number or entry point, and a run of it from 1 [default: the last]
    #[arg(long, value_name = "PASS[:RUN]", value_parser = pass, help_heading = "Looking inside")]
    pub pass: Option<PassFilter>,
    /// Cut the trace after so many lines
    #[arg(long, value_name = "N", value_parser = at_least_one, default_value_t = Tracer::LINES as u32, help_heading = "Looking inside")]
    pub trace_lines: u32,
    /// Show the time of each pass and, on `check`, the cost of each line
    #[arg(long = "profile", help_heading = "Looking inside")]
    pub is_profiled: bool,
    /// Save when each pass ran, as JSON that Perfetto opens
    #[arg(long, value_name = "FILE", value_parser = path, help_heading = "Looking inside")]
    pub timeline: Option<PathBuf>,
}

fn thread(text: &str) -> Result<[u32; 3], String> {
    match text.split(',').map(whole).collect::<Result<Vec<_>, _>>()? {
        axes if axes.len() > 3 => Err("expected one to three numbers".into()),
        axes => Ok([0, 1, 2].map(|axis| axes.get(axis).copied().unwrap_or(0))),
    }
}

fn pass(text: &str) -> Result<PassFilter, String> {
    text.parse().map_err(|error: groupshared_jobs::Error| error.fault().to_string())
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
