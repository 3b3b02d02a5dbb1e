//! The command line.

mod run;
mod test;
mod values;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use groupshared::{DeviceKind, Dialect, Format, Number, Profile, Sampler};
use groupshared_jobs::words;

pub use run::{Emit, OptionalWarning, Run};
pub use test::{Test, TestDevice};
pub use view::View;

use values::*;

use crate::spelling::{Respelt, respell};
use crate::terminal::{self, printable};

const EXAMPLES: &str = "\
Examples:
  groupshared run double.hlsl --threads 1000 --in Input=in.npy --new Output=1000 --out Output=out.npy
  groupshared run examples/mandelbrot.toml
  groupshared view plasma.hlsl
  groupshared test examples --device all
  groupshared check Shaders/";

/// Runs HLSL compute shaders anywhere, with Direct3D 11's rules.
#[derive(Parser)]
#[command(name = "groupshared", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// The error is wrong usage, or a request for help or the version.
    pub fn read(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let Respelt { arguments, outputs, unknown } = respell(&command, arguments);
        if let Some(flag) = unknown {
            let message = format!("'{}' is neither a known flag nor a file", printable(&flag));
            return Err(command.error(ErrorKind::UnknownArgument, message));
        }
        // The error quotes an argument, and would drop its control characters unseen.
        let shown = || arguments.iter().map(|argument| printable(&argument.to_string_lossy()));
        let parsed = Self::try_parse_from(&arguments)
            .map_err(|error| Self::try_parse_from(shown()).err().unwrap_or(error))?;
        if !outputs.is_empty() {
            terminal::report(&format_args!("note: nothing is written for {}", outputs.join(", ")));
        }
        Ok(parsed)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a shader, or a job of several passes
    #[command(after_help = run::EXAMPLES)]
    Run(Run),
    /// Run jobs and compare their results with the expected ones
    #[command(after_help = test::EXAMPLES)]
    Test(Test),
    /// Show a shader's or a job's output in a window that reloads on save
    #[command(after_help = view::EXAMPLES)]
    View(View),
    /// Step through a shader from an editor, which starts this and speaks the Debug Adapter Protocol
    #[command(after_help = run::LAUNCH)]
    Debug,
    /// Compile only; a folder means every compute entry point under it
    #[command(
        after_help = "Examples:\n  groupshared check Shaders -I Common -D QUALITY=2\n  groupshared check /T cs_5_0 /E main /O3 /Fo blur.cso blur.hlsl\n  groupshared check MyUnityProject"
    )]
    Check(Check),
    /// Show a shader's bindings and layouts
    #[command(after_help = "Example:\n  groupshared reflect particles.hlsl -E Update --json")]
    Reflect(Reflect),
    /// Translate a shader to SPIR-V, Metal or WGSL
    #[command(after_help = "Example:\n  groupshared compile blur.hlsl -o blur.spv")]
    Compile(Compile),
    /// List a compiled shader's instructions, to whose lines messages about it refer
    #[command(after_help = "Example:\n  groupshared disassemble blur.cso")]
    Disassemble {
        /// What FXC wrote for a compute shader
        file: PathBuf,
    },
    /// List the devices and their limits, and test them
    Doctor(Doctor),
    /// Print the JSON Schema of job files, with which editors complete them
    #[command(after_help = "Example:\n  groupshared schema > job.schema.json")]
    Schema,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(groupshared completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Compiling")]
pub struct ShaderFlags {
    /// The entry point, if the file has several
    #[arg(short = 'E', long)]
    pub entry: Option<String>,
    /// Define a macro, as 1 unless a value is given
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", value_parser = define)]
    pub define: Vec<(String, String)>,
    /// Search a folder for includes
    #[arg(short = 'I', long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include: Vec<PathBuf>,
    /// Fail on what FXC or DXC refuses for a profile, from cs_4_0 to cs_6_8
    #[arg(short = 'T', long, value_parser = words::profile)]
    pub profile: Option<Profile>,
    /// Follow DXC's rules for HLSL 2016, 2017, 2018, 2021 or 202x, not FXC's. Also spelled -HV
    #[arg(long, alias = "HV", value_name = "YEAR", value_parser = words::dialect)]
    pub hlsl_version: Option<Dialect>,
    /// Make `half` and the 16-bit types 16 bits wide. Also spelled -enable-16bit-types
    #[arg(long)]
    pub enable_16bit_types: bool,
    /// Store matrices row by row unless they say otherwise. Also spelled -Zpr
    #[arg(long, overrides_with = "column_major")]
    pub row_major: bool,
    /// Store them column by column, whatever a job says. Also spelled -Zpc
    #[arg(long, overrides_with = "row_major")]
    pub column_major: bool,
    /// Treat every value as `precise`. Also spelled -Gis
    #[arg(long)]
    pub ieee_strict: bool,
    /// Fail on a warning. Also spelled -WX
    #[arg(long)]
    pub deny_warnings: bool,
}

type SizeAndFormat = (Vec<u32>, Option<Format>);

/// What `run` and `view` share.
#[derive(Args)]
pub struct JobFlags {
    /// An HLSL file, a compiled shader, or a job that ends in .toml
    pub file: PathBuf,
    /// Run so many groups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = counts, conflicts_with = "threads")]
    pub dispatch: Option<Counts>,
    /// Run so many threads, rounded up to groups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = counts)]
    pub threads: Option<Counts>,
    /// Set a constant, a member or an element; matrices go row by row
    #[arg(long, value_name = "NAME=V[,V...]", value_parser = named(numbers))]
    pub set: Vec<(String, Vec<Number>)>,
    /// Fill a resource from an array, a table, a picture, a .dds, .ktx2 or .bin file
    #[arg(long = "in", value_name = "NAME=FILE", value_parser = named(path))]
    pub input: Vec<(String, PathBuf)>,
    /// Choose the .exr layer, .npz array or table column of an input
    #[arg(long, value_name = "NAME=LAYER", value_parser = named(|text| Ok(text.to_owned())))]
    pub layer: Vec<(String, String)>,
    /// Make a resource of zeros: COUNT elements, or WxH[xD][:FORMAT] texels
    #[arg(long, value_name = "NAME=SIZE", value_parser = named(size))]
    pub new: Vec<(String, SizeAndFormat)>,
    /// Choose the DXGI format of a texture or typed buffer
    #[arg(long, value_name = "NAME=FORMAT", value_parser = named(format))]
    pub format: Vec<(String, Format)>,
    /// Set the hidden counter of a structured buffer
    #[arg(long, value_name = "NAME=N", value_parser = named(whole))]
    pub counter: Vec<(String, u32)>,
    /// Set a sampler: point|linear , clamp|wrap|mirror|border
    #[arg(long, value_name = "NAME=FILTER,ADDRESS", value_parser = named(sampler))]
    pub sampler: Vec<(String, Sampler)>,
    /// Where to run; `auto` is a hardware GPU if there is one, else `cpu`
    #[arg(long, value_parser = device(), ignore_case = true)]
    pub device: Option<DeviceKind>,
    /// Lanes in a wave, from 4 to 128
    #[arg(long, value_name = "N", value_parser = wave_size)]
    pub wave_size: Option<u32>,
    /// Give up on a dispatch after so long
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    pub timeout: Option<Duration>,
    /// On `check`, ignore the findings that this TOML file allows
    #[arg(long, value_name = "FILE")]
    pub allow: Vec<PathBuf>,
    /// On `gpu`, make every loop end, at some cost in speed; for untrusted shaders
    #[arg(long)]
    pub bound_loops: bool,
    #[command(flatten)]
    pub shader: ShaderFlags,
}

#[derive(Args)]
pub struct Check {
    /// Shaders, jobs, and folders of shaders
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// Print one JSON object with every entry point and diagnostic
    #[arg(long)]
    pub json: bool,
    /// Compile every combination of Unity's keywords, not just each keyword once
    #[arg(long)]
    pub all_variants: bool,
    /// Also generate code for these devices
    #[arg(long, value_parser = device(), value_delimiter = ',', ignore_case = true)]
    pub device: Vec<DeviceKind>,
    #[command(flatten)]
    pub shader: ShaderFlags,
}

#[derive(Args)]
pub struct Reflect {
    /// An HLSL file, or a compiled shader
    pub file: PathBuf,
    /// Print one JSON object, not a table
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub shader: ShaderFlags,
}

#[derive(Args)]
pub struct Compile {
    /// An HLSL file, or a compiled shader
    pub file: PathBuf,
    /// The file to write: .spv, .metal or .wgsl
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub shader: ShaderFlags,
}

#[derive(Args)]
pub struct Doctor {
    /// Examine only this device
    #[arg(long, value_parser = device(), ignore_case = true)]
    pub device: Option<DeviceKind>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}
