//! How the time and memory of the `check` device grow with the threads and with the source.

use std::time::Instant;

use anyhow::{Result, ensure};
use groupshared::{Device, DeviceKind, Shader};

use super::{Options, probe};
use crate::contenders::ours::Ours;
use crate::contenders::{Contender, Loaded};
use crate::table::{figure, line, print_markdown};
use crate::verify::Verifier;
use crate::workloads::{Scale, Workload};

const STATEMENTS: u32 = 2000;
const SOURCE_THREADS: u32 = 1024;

pub fn growth(options: &Options) -> Result<()> {
    let headings = ["Size", "Time, s", "Growth at ten times the size", "Memory / resources"];
    let mut lines = vec![line("Kernel", headings.map(String::from))];
    for workload in options.sets(&["blur", "reduce"])?.concat() {
        let time = |scale| time_workload(workload, scale);
        let (Timing { size: threads, seconds }, growth) =
            time_growth(time, Scale::Check, Scale::CheckTenfold)?;
        let resources = (workload.job)(Scale::Check).resource_bytes() as f64;
        let beyond = probe("peak-memory", workload, &["--scale", "check", "check"])?;
        let figures = [seconds, growth, 1.0 + beyond / resources].map(Some).map(figure);
        lines.push(line(workload.name, [format!("{threads} threads")].into_iter().chain(figures)));
    }
    let (short, growth) = time_growth(time_source, STATEMENTS, 10 * STATEMENTS)?;
    let [time, growth] = [short.seconds, growth].map(Some).map(figure);
    lines.push(line("long source", [format!("{STATEMENTS} lines"), time, growth, String::new()]));
    print_markdown(&lines);
    Ok(())
}

struct Timing {
    /// Threads or lines.
    size: f64,
    seconds: f64,
}

/// The mean of the small case, and how much longer ten times its size takes. The small case runs
/// five times before the large one and five times after, so that drift falls on both alike.
fn time_growth<T: Copy>(
    time: impl Fn(T) -> Result<Timing>,
    small: T,
    large: T,
) -> Result<(Timing, f64)> {
    let turns = (0..11).map(|turn| time(if turn == 5 { large } else { small }));
    let mut smalls = turns.collect::<Result<Vec<_>>>()?;
    let large = smalls.remove(5);
    let (size, seconds) =
        (smalls[0].size, smalls.iter().map(|run| run.seconds).sum::<f64>() / 10.0);
    Ok((Timing { size, seconds }, 10.0 * (large.seconds / large.size) / (seconds / size)))
}

fn time_workload(workload: &Workload, scale: Scale) -> Result<Timing> {
    let (check, job) = (Ours::open(DeviceKind::Check)?, (workload.job)(scale));
    let mut loaded: Box<dyn Loaded> = check.load(workload, &job)?;
    let seconds = loaded.wall_time()?.as_secs_f64();
    (job.check)(&Verifier { outputs: &loaded.read()?, budget: 400_000_000 })?;
    ensure!(check.device.take_findings()?.is_empty(), "{} is not clean", workload.name);
    let group = check.device.kernel(&workload.shader(), "main")?.program().group_size();
    Ok(Timing { size: group.into_iter().chain(job.groups).map(f64::from).product(), seconds })
}

/// Compiles and runs so many lines, each of which reads and writes watched memory.
fn time_source(lines: u32) -> Result<Timing> {
    let body: String = (0..lines).map(|i| format!("own[i] = own[i] * 3 + {i};\n")).collect();
    let source = format!(
        "RWStructuredBuffer<uint> Out; groupshared uint own[64];
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID, uint i : SV_GroupIndex)
        {{ own[i] = id; {body} Out[id] = own[i]; }}"
    );
    let device = Device::new(DeviceKind::Check)?;
    let out = device.buffer(&[0u32; SOURCE_THREADS as usize])?;
    let start = Instant::now();
    let kernel = device.kernel(&Shader::from_source("long.hlsl", source), "main")?;
    kernel.bind("Out", &out).dispatch_threads([SOURCE_THREADS, 1, 1])?;
    let results = out.read()?;
    let seconds = start.elapsed().as_secs_f64();
    let reference = |id| (0..lines).fold(id, |own: u32, i| own.wrapping_mul(3).wrapping_add(i));
    ensure!(results.into_iter().eq((0..SOURCE_THREADS).map(reference)), "the result is wrong");
    Ok(Timing { size: lines.into(), seconds })
}
