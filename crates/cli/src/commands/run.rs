//! `groupshared run`

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::{Duration, Instant};

use groupshared::{CpuCode, Device, DeviceKind, DeviceOptions, Finding, Severity};
use groupshared_files as files;
use groupshared_jobs::{Frame, Inspector, Job, Outputs, Profiler, Programs, Session, Tracer, Turn};
use serde_json::{Value, json};

use super::json::milliseconds;
use super::table::print_table;
use super::{json, profile, report_warnings, status};
use crate::Status;
use crate::args::{Emit, JobFlags, OptionalWarning, Run};
use crate::error::{Error, Result};
use crate::terminal::{self, Listing, Progress, say};

pub fn run(flags: &Run) -> Result<Status> {
    if flags.pass.is_some() && flags.trace.is_none() {
        return Err(Error::WrongFlags("--pass picks the pass for `--trace X[,Y[,Z]]`".into()));
    }
    let (job, mut sources) =
        (Arc::new(job_to_run(flags, flags.trace.map(|_| "--trace"))?), Vec::new());
    let compile =
        if flags.trace.is_some() { Programs::compile_debuggable } else { Programs::compile };
    let programs = compile(&job, &mut sources)?;
    let mut outputs = Outputs::new(&job, sources.into_iter().collect())?;
    flags.timeline.iter().try_for_each(|path| outputs.claim_other("--timeline", path))?;
    report_warnings(programs.warnings(), &flags.job.shader)?;
    let device = open_device(&job, &flags.job, &flags.warn)?;
    if flags.inspects_code() && device.kind() != DeviceKind::Cpu {
        return Err(Error::WrongFlags("--emit and --stats need `--device cpu`".into()));
    }
    let progress = Progress::start("running");
    let (filter, mut inspectors) = (flags.pass.clone().unwrap_or_default(), Inspectors::new(flags));
    let outcome = Session::before_setup(job.clone(), &programs, &device).and_then(|mut session| {
        flags.trace.iter().try_for_each(|&thread| session.require_thread(&filter, thread))?;
        let (repeat, part) = (flags.repeat.unwrap_or(1), |part| progress.set(part));
        let times = run_frames(&mut session, repeat, &mut outputs, &part, inspectors.any())?;
        inspectors.profiler.iter_mut().try_for_each(Profiler::finish)?;
        Ok((session, times))
    });
    drop(progress);

    // What the shader said or did wrong may explain a timeout, so it comes first.
    let (printed, mut findings) =
        (super::take_printed(&device), device.take_findings().unwrap_or_default());
    let allowed = job.allowed.sift(&mut findings)?;
    let trace = inspectors.tracer.map(Tracer::finish);
    if !flags.json {
        trace.iter().flatten().for_each(|trace| say!("{trace}"));
        printed.iter().for_each(|line| say!("{line}"));
    }
    findings.iter().for_each(|finding| terminal::report(finding));
    let ((session, times), trace) = (outcome?, trace.transpose()?);
    let is_success = !findings.iter().any(|finding| is_fatal(finding, flags));
    if let Some((path, profiler)) = flags.timeline.as_ref().zip(inspectors.profiler.as_ref()) {
        files::write_file(path, profile::timeline(profiler, &device).to_string().as_bytes())?;
    }
    let profiler = inspectors.profiler.filter(|_| flags.is_profiled);
    if is_success {
        let _progress = Progress::start("saving");
        outputs.commit(&session)?;
    }
    if flags.json {
        show_results(&session, flags)?;
        let counters =
            session.counters()?.into_iter().map(|(name, count)| (name.text, count.into()));
        let mut report = json!({
            "device": device.kind().name(),
            "adapter": device.info().name(),
            "compile_ms": milliseconds(programs.time() + device.compile_time()),
            "dispatch_ms": summary(times),
            "counters": Value::Object(counters.collect()),
            "warnings": programs.warnings().into_iter().map(json::diagnostic).collect::<Value>(),
            "findings": findings.iter().map(json::finding).collect::<Value>(),
            "allowed": allowed.iter().map(json::finding).collect::<Value>(),
            "printed": printed,
        });
        if flags.stats {
            report["statistics"] = listings(&session, flags)?.into_iter().map(statistics).collect();
        }
        trace.iter().for_each(|trace| report["trace"] = json::trace(trace));
        profiler.iter().for_each(|profiler| report["profile"] = profile::json(profiler));
        say!("{report}");
    } else {
        show_results(&session, flags)?;
        profiler.iter().for_each(|profiler| profile::print(profiler, &device));
        if is_success && io::stdout().is_terminal() {
            // A person wants to know that something happened; a script has the exit status.
            job.saves.iter().for_each(|(name, path)| say!("saved `{name}` to {}", path.display()));
            if device.kind() == DeviceKind::Check && findings.is_empty() {
                let but = if allowed.is_empty() { "" } else { " that is not allowed" };
                say!("the checker found nothing{but}");
            }
        }
        if let Some(count) = flags.repeat {
            let times = summary(times);
            let [min, median] =
                ["min", "median"].map(|key| times[key].as_f64().unwrap_or_default());
            say!("{count} runs on {}: min {min:.3} ms, median {median:.3} ms", device.info());
        }
    }
    Ok(status(is_success))
}

/// Those that the flags ask for.
struct Inspectors {
    tracer: Option<Tracer>,
    profiler: Option<Profiler>,
}

impl Inspectors {
    fn new(flags: &Run) -> Self {
        let (filter, lines) = (flags.pass.clone().unwrap_or_default(), flags.trace_lines as usize);
        Self {
            tracer: flags.trace.map(|thread| Tracer::new(thread, filter, lines)),
            profiler: (flags.is_profiled || flags.timeline.is_some()).then(Profiler::default),
        }
    }

    fn any(&mut self) -> Option<&mut dyn Inspector> {
        if self.tracer.is_some() || self.profiler.is_some() { Some(self) } else { None }
    }
}

impl Inspector for Inspectors {
    fn before(&mut self, turn: &Turn) -> groupshared_jobs::Result<()> {
        self.tracer.iter_mut().try_for_each(|tracer| tracer.before(turn))?;
        self.profiler.iter_mut().try_for_each(|profiler| profiler.before(turn))
    }

    fn after(&mut self, turn: &Turn) -> groupshared_jobs::Result<()> {
        self.profiler.iter_mut().try_for_each(|profiler| profiler.after(turn))
    }
}

pub fn is_fatal(finding: &Finding, flags: &Run) -> bool {
    flags.job.shader.deny_warnings || finding.diagnostic.severity() == Severity::Error
}

/// `needs_check` names what can only be done on `check`, whatever device the job asks for.
pub fn job_to_run(flags: &Run, needs_check: Option<&str>) -> Result<Job> {
    let mut job = flags.job.job()?;
    if let Some(what) = needs_check {
        if flags
            .job
            .device
            .is_some_and(|kind| !matches!(kind, DeviceKind::Check | DeviceKind::Auto))
        {
            return Err(Error::WrongFlags(format!("{what} needs `--device check`")));
        }
        job.device = Some(DeviceKind::Check);
    }
    if !job.has_passes() {
        return Err(match files::extension(&job.path).as_str() {
            "toml" => Error::new(format!(
                "{} has nothing to run; add `dispatch`, `threads` or a `[[pass]]`",
                job.path.display()
            )),
            _ => Error::WrongFlags(
                "say how much to run, with `--dispatch X[,Y[,Z]]` or `--threads X[,Y[,Z]]`".into(),
            ),
        });
    }
    job.frames = flags.frames.or(job.frames);
    job.has_frame_constants |= flags.frames.is_some();
    job.saves.retain(|(name, _)| flags.out.iter().all(|(other, _)| *other != name.text));
    job.saves.extend(flags.out.iter().map(|(name, path)| (name.as_str().into(), path.clone())));
    job.prints.retain(|name| !flags.print.contains(&name.text));
    job.prints.extend(flags.print.iter().map(|name| name.as_str().into()));
    if flags.inspects_code() {
        job.device = job.device.filter(|&kind| kind != DeviceKind::Auto).or(Some(DeviceKind::Cpu));
    }
    Ok(job)
}

pub fn open_device(job: &Job, flags: &JobFlags, warn: &[OptionalWarning]) -> Result<Device> {
    let kind =
        job.device.unwrap_or(if warn.is_empty() { DeviceKind::Auto } else { DeviceKind::Check });
    if !warn.is_empty() && kind != DeviceKind::Check {
        return Err(Error::WrongFlags("--warn needs `--device check`".into()));
    }
    let options = DeviceOptions::new(kind)
        .wave_size(job.wave_sizes.first().copied())
        .timeout(job.timeout)
        .bound_loops(flags.bound_loops)
        .find_non_finite(warn.contains(&OptionalWarning::Nan))
        .find_unwritten_outputs(warn.contains(&OptionalWarning::Unwritten));
    Ok(options.open()?)
}

/// Runs the setup first. Returns how long each run of the passes took, without any time spent
/// generating code.
pub fn run_frames(
    session: &mut Session,
    repeat: u32,
    outputs: &mut Outputs,
    progress: &dyn Fn(f64),
    mut inspector: Option<&mut dyn Inspector>,
) -> groupshared_jobs::Result<Vec<Duration>> {
    let (job, device) = (session.job().clone(), session.device().clone());
    session.run_setup(inspector.as_deref_mut().map(|it| it as _))?;
    session.check_results()?;
    if !job.has_frame_constants && session.wants("iResolution") {
        terminal::warn(
            "`iResolution` is not set, so it is zero; `--frames 1` sets it as `view` does",
        );
    }
    let (frames, mut times) = (job.frames.unwrap_or(1), Vec::new());
    let total = f64::from(frames) * f64::from(repeat);
    for number in 0..frames {
        // Otherwise a second run of a lone dispatch would find nothing left to consume.
        let is_lone = repeat > 1 && job.pass_count() == 1;
        let counters = if is_lone { session.counters()? } else { Vec::new() };
        for _ in 0..repeat {
            for (name, count) in &counters {
                session.buffer(name)?.set_count(*count)?;
            }
            device.wait()?;
            let (done, compiling, start) =
                (times.len() as f64, device.compile_time(), Instant::now());
            let (frame, inspector) =
                (&Frame::numbered(number), inspector.as_deref_mut().map(|it| it as _));
            session.inspect_frame(frame, &|part| progress((done + part) / total), inspector)?;
            device.wait()?;
            times.push(start.elapsed().saturating_sub(device.compile_time() - compiling));
        }
        outputs.add_frame(session, number)?;
    }
    Ok(times)
}

/// With `--json`, standard output is taken.
fn show_results(session: &Session, flags: &Run) -> Result<()> {
    let mut out = Listing::new(flags.json);
    for name in &session.job().prints {
        print_table(&name.text, session.read_as_typed(name)?, &mut |line| out.line(line))?;
    }
    for (kernel, code) in listings(session, flags)? {
        for emit in &flags.emit {
            let (what, text) = match emit {
                Emit::Ir => ("lane IR", &code.lane_ir),
                Emit::Vector => ("vector IR", &code.vector_ir),
                Emit::Asm => ("machine code", &code.machine_code),
            };
            out.line(format_args!("; {what} of `{kernel}`\n{}\n", text.trim_end()));
        }
        if flags.stats && !flags.json {
            out.line(format_args!("`{kernel}` on {}", session.device().info()));
            for (name, count) in &code.statistics {
                out.line(format_args!("  {:20}{count:8}", name.replace('_', " ")));
            }
        }
    }
    Ok(())
}

/// Each compilation of each kernel, with the kernel's name, if the flags ask about them.
fn listings<'a>(session: &'a Session, flags: &Run) -> Result<Vec<(&'a str, CpuCode)>> {
    let mut all = Vec::new();
    for kernel in session.kernels().iter().filter(|_| flags.inspects_code()) {
        all.extend(kernel.cpu_code()?.into_iter().map(|code| (kernel.program().name(), code)));
    }
    Ok(all)
}

fn statistics((kernel, code): (&str, CpuCode)) -> Value {
    let mut value = json!({ "kernel": kernel });
    code.statistics.into_iter().for_each(|(name, count)| value[name] = count.into());
    value
}

fn summary(mut times: Vec<Duration>) -> Value {
    times.sort_unstable();
    let at = |index: usize| times.get(index).copied().map_or(0.0, milliseconds);
    let last = times.len().saturating_sub(1);
    let median = (at(last / 2) + at(last.div_ceil(2))) / 2.0;
    json!({ "min": at(0), "median": median, "max": at(last), "runs": times.len() })
}
