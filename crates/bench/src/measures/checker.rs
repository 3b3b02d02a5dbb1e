//! The whole of `groupshared run --device check` at 1080p, by cores and beside another command.

mod breakpoint;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Options;
use crate::table::{figure, line, print_markdown};

const SIZE: [usize; 2] = [1920, 1080];
const SOURCE: &str = include_str!("checker.hlsl");

#[derive(clap::Args)]
pub struct Commands {
    /// The groupshared command [default: the one beside this program]
    program: Option<PathBuf>,
    /// Another build of the command, which runs once, on the most cores
    #[arg(long, value_name = "COMMAND")]
    against: Option<PathBuf>,
    /// How many cores to allow [default: 1, 2, 4 and so on up to all]
    #[arg(long, value_delimiter = ',')]
    cores: Vec<usize>,
}

struct Case {
    entry: &'static str,
    flags: &'static [&'static str],
    has_race: bool,
    /// One channel of a pixel, from 0 to 255.
    reference: fn([usize; 2], usize) -> f64,
}

const CASES: [Case; 4] = [
    Case { entry: "tiled_blur", flags: &[], has_race: false, reference: mean::<9> },
    Case { entry: "racy_blur", flags: &[], has_race: true, reference: mean::<9> },
    Case {
        entry: "sampled_blur",
        flags: &["--sampler", "Linear=linear,clamp"],
        has_race: false,
        reference: mean::<6>,
    },
    Case { entry: "divergent_loop", flags: &[], has_race: false, reference: collatz },
];

fn input([x, y]: [usize; 2], channel: usize) -> u8 {
    let mixed = ((y * SIZE[0] + x) as u32 * 4 + channel as u32).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 24) as u8
}

fn mean<const SIDE: usize>(pixel: [usize; 2], channel: usize) -> f64 {
    let near = |axis: usize, step: usize| {
        (pixel[axis] + step).saturating_sub(SIDE / 2).min(SIZE[axis] - 1)
    };
    let taps =
        (0..SIDE * SIDE).map(|tap| input([near(0, tap % SIDE), near(1, tap / SIDE)], channel));
    taps.map(f64::from).sum::<f64>() / (SIDE * SIDE) as f64
}

fn collatz(pixel: [usize; 2], _channel: usize) -> f64 {
    let next = |&n: &u32| (n != 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    std::iter::successors(Some(u32::from(input(pixel, 0)) + 1), next).count() as f64 - 1.0
}

/// Each byte of a picture, as a pixel and a channel.
fn place(byte: usize) -> ([usize; 2], usize) {
    ([byte / 4 % SIZE[0], byte / 4 / SIZE[0]], byte % 4)
}

pub fn speed(options: &Options, commands: &Commands) -> Result<()> {
    let beside = std::env::current_exe()?.with_file_name("groupshared");
    let program = commands.program.as_ref().unwrap_or(&beside);
    ensure!(program.exists(), "{} is missing: build groupshared-cli first", program.display());
    let all = std::thread::available_parallelism()?.get();
    let doubling = (0..).map(|power| 1 << power).take_while(|&cores| cores < all).chain([all]);
    let cores = if commands.cores.is_empty() { doubling.collect() } else { commands.cores.clone() };
    ensure!(cores.iter().all(|it| (1..=all).contains(it)), "there are 1 to {all} cores to run on");
    for name in &options.kernels {
        let known = CASES.map(|case| case.entry);
        ensure!(known.contains(&&**name), "no kernel is named {name}; try {}", known.join(", "));
    }

    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("checker.hlsl"), SOURCE)?;
    let bytes = (0..4 * SIZE[0] * SIZE[1]).map(place).map(|(pixel, channel)| input(pixel, channel));
    fs::write(folder.path().join("in.npy"), npy(bytes))?;

    let mut headings: Vec<_> = cores.iter().map(|cores| format!("On {cores}, s")).collect();
    headings.extend(["Peak memory, MB", "To a breakpoint in the last group, s"].map(String::from));
    let others = ["Other command, s", "Its peak memory, MB", "Speed-up"].map(String::from);
    headings.extend(commands.against.iter().flat_map(|_| others.clone()));
    let mut lines = vec![line("Kernel, by cores", headings)];
    let is_chosen = |case: &&Case| {
        options.kernels.is_empty() || options.kernels.iter().any(|it| it == case.entry)
    };
    for case in CASES.iter().filter(is_chosen) {
        let mut runs = Vec::new();
        for &cores in &cores {
            let turns =
                (0..options.runs.get().min(3)).map(|_| case.run(program, cores, folder.path()));
            let mut turns = turns.collect::<Result<Vec<_>>>()?;
            turns.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            runs.push(turns.swap_remove(if options.fastest { 0 } else { turns.len() / 2 }));
        }
        let last = &runs[runs.len() - 1];
        ensure!(
            runs.iter().all(|it| it.findings == last.findings),
            "the findings depend on the cores"
        );
        let most_cores = cores[cores.len() - 1];
        let to_breakpoint = case.seconds_to_last_group(program, most_cores, folder.path())?;
        let mut figures: Vec<_> =
            runs.iter().map(|run| run.seconds).chain([last.megabytes, to_breakpoint]).collect();
        if let Some(other) = &commands.against {
            let other = case.run(other, most_cores, folder.path())?;
            figures.extend([other.seconds, other.megabytes, other.seconds / last.seconds]);
        }
        lines.push(line(case.entry, figures.into_iter().map(Some).map(figure)));
    }
    print_markdown(&lines);
    Ok(())
}

/// A picture of bytes, as NumPy saves it.
fn npy(bytes: impl Iterator<Item = u8>) -> Vec<u8> {
    let [width, height] = SIZE;
    let header =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({height}, {width}, 4)}}");
    let header = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes()].concat();
    header.into_iter().chain(bytes).collect()
}

struct Run {
    seconds: f64,
    megabytes: f64,
    findings: Value,
}

impl Case {
    fn all_flags(&self) -> Vec<String> {
        let [width, height] = SIZE;
        let flags = format!(
            "-E {} --threads {width},{height} --in Input=in.npy --format Input=R8G8B8A8_UNORM \
             --new Output={width}x{height}:R8G8B8A8_UNORM",
            self.entry
        );
        flags.split(' ').chain(self.flags.iter().copied()).map(String::from).collect()
    }

    /// From the start of `groupshared debug` until the last pixel's thread is about to write it.
    fn seconds_to_last_group(&self, program: &Path, cores: usize, folder: &Path) -> Result<f64> {
        let writes = (1..).zip(SOURCE.lines()).filter(|(_, text)| text.contains("Output["));
        let lines: Vec<_> = writes.map(|(line, _)| line).collect();
        let launch = json!({
            "program": folder.join("checker.hlsl"),
            "args": self.all_flags(),
            "thread": SIZE.map(|size| size - 1),
        });
        let mut command = Command::new(program.canonicalize()?);
        command.arg("debug").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let start = Instant::now();
        let mut adapter = spawn_on_cores(&mut command, cores)?;
        let reached = breakpoint::reach(&mut adapter, launch, &lines);
        let seconds = start.elapsed().as_secs_f64();
        adapter.kill()?;
        adapter.wait()?;
        reached.map(|()| seconds)
    }

    fn run(&self, program: &Path, cores: usize, folder: &Path) -> Result<Run> {
        let ([width, height], [picture, report]) =
            (SIZE, ["out.bin", "out.json"].map(|it| folder.join(it)));
        let mut command = Command::new(program.canonicalize()?);
        command.args("run checker.hlsl --device check --json --out Output=out.bin".split(' '));
        command.args(self.all_flags()).current_dir(folder);
        command.stdout(File::create(&report)?).stderr(File::create(folder.join("errors"))?);
        let start = Instant::now();
        let (status, peak) = wait(spawn_on_cores(&mut command, cores)?)?;
        let seconds = start.elapsed().as_secs_f64();

        let errors = fs::read_to_string(folder.join("errors"))?;
        ensure!(status == i32::from(self.has_race), "{command:?} ended with {status}:\n{errors}");
        let findings = serde_json::from_slice::<Value>(&fs::read(report)?)?["findings"].take();
        let kinds: Vec<_> =
            findings.as_array().into_iter().flatten().map(|it| &it["kind"]).collect();
        ensure!(
            kinds == ["race"][..self.has_race.into()],
            "{} has the findings {kinds:?}",
            self.entry
        );
        // A race leaves the result open.
        if !self.has_race {
            let results = fs::read(&picture).context("the command wrote no result")?;
            ensure!(results.len() == 4 * width * height, "the result has the wrong size");
            // The step shares no factor with the size, so it reaches every row, column and channel.
            for (byte, &result) in results.iter().enumerate().step_by(97) {
                let (pixel, channel) = place(byte);
                let error = f64::from(result) - (self.reference)(pixel, channel);
                ensure!(error.abs() < 0.6, "{} is wrong at {pixel:?}, by {error}", self.entry);
            }
            fs::remove_file(picture)?;
        }
        Ok(Run { seconds, megabytes: peak / 1e6, findings })
    }
}

/// Starts a command on the first of our cores.
fn spawn_on_cores(command: &mut Command, cores: usize) -> Result<Child> {
    const SET_SIZE: usize = size_of::<libc::cpu_set_t>();
    // SAFETY: the sets are plain integers, each call gets their true size, and every
    // core's number is within a set. The child inherits the cores of this thread.
    unsafe {
        let (mut ours, mut chosen) = (std::mem::zeroed(), std::mem::zeroed());
        ensure!(libc::sched_getaffinity(0, SET_SIZE, &mut ours) == 0, "cannot list the cores");
        let numbers = (0..8 * SET_SIZE).filter(|&core| libc::CPU_ISSET(core, &ours));
        numbers.take(cores).for_each(|core| libc::CPU_SET(core, &mut chosen));
        ensure!(libc::sched_setaffinity(0, SET_SIZE, &chosen) == 0, "cannot choose the cores");
        let child = command.spawn();
        libc::sched_setaffinity(0, SET_SIZE, &ours);
        Ok(child?)
    }
}

/// Gives the exit status, and the peak memory in bytes.
fn wait(child: Child) -> Result<(i32, f64)> {
    let (child, mut status) = (child.id() as libc::pid_t, 0);
    // SAFETY: `rusage` is plain integers, and both pointers are to locals.
    unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        let has_exited =
            libc::wait4(child, &mut status, 0, &mut usage) == child && libc::WIFEXITED(status);
        ensure!(has_exited, "the command was killed");
        Ok((libc::WEXITSTATUS(status), usage.ru_maxrss as f64 * 1024.0))
    }
}
