//! What the `cpu` device costs a process, as Linux accounts for it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use groupshared::DeviceKind;

use super::{Options, probe};
use crate::contenders::ours::Ours;
use crate::contenders::{Loaded, output_of};
use crate::table::{figure, line, print_markdown};
use crate::workloads::Scale;

const TINY: &str = "
    RWStructuredBuffer<uint> Squares;
    [numthreads(64, 1, 1)]
    void main(uint i : SV_DispatchThreadID) { Squares[i] = i * i; }";

/// The whole of `groupshared run` on a tiny kernel.
pub fn process(options: &Options, program: Option<&Path>) -> Result<()> {
    let beside = std::env::current_exe()?.with_file_name("groupshared");
    let program = program.unwrap_or(&beside);
    ensure!(program.exists(), "{} is missing: build groupshared-cli first", program.display());
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("tiny.hlsl"), TINY)?;
    let arguments =
        "run tiny.hlsl --device cpu --dispatch 1 --new Squares=64 --out Squares=out.bin";
    let mut command = Command::new(program.canonicalize()?);
    command.args(arguments.split(' ')).current_dir(&folder);

    let race = options.race(Scale::Small);
    let time = |_| {
        let start = Instant::now();
        output_of(&mut command).map(|_| start.elapsed())
    };
    let time = race.summary((0..race.runs).map(time).collect::<Result<_>>()?);
    let squares: Vec<u8> = (0..64u32).flat_map(|i| (i * i).to_le_bytes()).collect();
    ensure!(fs::read(folder.path().join("out.bin"))? == squares, "the result is wrong");
    let peak = peak_of(&mut command)?;

    let log = command.env("LD_DEBUG", "files").output()?.stderr;
    let loads_vulkan = String::from_utf8_lossy(&log).contains("libvulkan").to_string();
    print_markdown(&[
        line("Whole process", ["Time, ms", "Peak memory, MB", "Loads Vulkan"].map(String::from)),
        line(
            "tiny kernel",
            [figure(Some(time.as_secs_f64() * 1e3)), megabytes(peak), loads_vulkan],
        ),
    ]);
    Ok(())
}

/// In bytes. A child starts out charged with the few megabytes of this process, so it is a bound.
/// The total over all children would not do: after `cargo run` it includes the compiler.
fn peak_of(command: &mut Command) -> Result<f64> {
    let (child, mut status) = (command.spawn()?.id() as libc::pid_t, 0);
    // SAFETY: `rusage` is plain integers, and the call writes only to it and to `status`.
    let (ended, usage) = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        (libc::wait4(child, &mut status, 0, &mut usage), usage)
    };
    ensure!(ended == child && status == 0, "{command:?} failed");
    Ok(usage.ru_maxrss as f64 * 1024.0)
}

/// The peak resident memory beyond the resources, at the usual size and at ten times that.
pub fn memory(options: &Options) -> Result<()> {
    let headings = ["Beyond the resources, MB", "At ten times the size"].map(String::from);
    let mut lines = vec![line("Kernel", headings)];
    for workload in options.sets(&["core"])?.concat() {
        let beyond =
            |scale| probe("peak-memory", workload, &["--scale", scale, "cpu"]).map(megabytes);
        lines.push(line(workload.name, [beyond("cpu")?, beyond("tenfold")?]));
    }
    print_markdown(&lines);
    Ok(())
}

/// Prints the bytes by which this whole process exceeds its resources while it compiles and runs.
pub fn peak_memory(options: &Options, device: DeviceKind) -> Result<()> {
    let workload = options.sets(&["core"])?[0][0];
    let job = (workload.job)(options.race(Scale::Cpu).scale);
    let (uploaded, resources) = (Ours::open(device)?.upload(&job)?, job.resource_bytes());
    drop(job);
    // Resets the peak, which so far includes our own copy of the data.
    fs::write("/proc/self/clear_refs", "5").context("cannot reset the peak of resident memory")?;
    let mut ready = uploaded.compile(workload)?;
    ready.wall_time()?;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kilobytes: f64 = peak.context("the kernel reports no peak")?.trim().parse()?;
    println!("{}", kilobytes * 1024.0 - resources as f64);
    Ok(())
}

fn megabytes(bytes: f64) -> String {
    figure(Some(bytes / 1e6))
}
