//! Making a job of a `launch` request, and running it as `run` would.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use dapts::OutputEventCategory::{Console, Stderr, Stdout};
use dapts::{BreakpointEvent, BreakpointEventReason, StoppedEventReason, event};
use groupshared_jobs::{Outputs, Programs, Session};
use serde_json::Value;

use super::wire::Answer;
use super::{Adapter, Target};
use crate::Status;
use crate::args::{Arguments, Command, Run};
use crate::commands::{
    is_fatal, job_to_run, open_device, print_table, run_frames, status, take_printed,
};
use crate::error::{Error, Result, fail};

pub struct Launched {
    flags: Run,
    session: Session,
    outputs: Outputs,
}

/// One of the arguments, if it is there.
fn argument<T: serde::de::DeserializeOwned>(
    arguments: &Value,
    name: &str,
    wanted: &str,
) -> Result<Option<T>> {
    let found = &arguments[name];
    serde_json::from_value(found.clone())
        .map_err(|_| Error::new(format!("`{name}` is {wanted}, not {found}")))
}

fn flags(arguments: &Value) -> Result<Run> {
    let Some(program) = argument::<PathBuf>(arguments, "program", "the path of a job or a shader")?
    else {
        fail!("`launch` needs a `program`: a job or a shader");
    };
    let args: Vec<String> =
        argument(arguments, "args", "a list of the flags of `run`")?.unwrap_or_default();
    let words = ["groupshared".into(), "run".into(), program.into()].into_iter();
    match Arguments::read(words.chain(args.into_iter().map(OsString::from))) {
        Ok(Arguments { command: Command::Run(flags) }) => Ok(flags),
        Ok(_) => unreachable!("the command is `run`"),
        Err(usage) => {
            let text = usage.render().to_string();
            let complaint =
                text.split("\n\nUsage").next().and_then(|it| it.split("\n\nFor more").next());
            fail!("in `args`, {}", complaint.unwrap_or_default().trim_start_matches("error: "))
        }
    }
}

fn thread(arguments: &Value) -> Result<[u32; 3]> {
    const WANTED: &str = "an SV_DispatchThreadID, such as [120, 45, 0]";
    let axes: Vec<u32> = argument(arguments, "thread", WANTED)?.unwrap_or_default();
    if axes.len() > 3 {
        fail!("`thread` is {WANTED}, not {axes:?}");
    }
    Ok([0, 1, 2].map(|axis| axes.get(axis).copied().unwrap_or(0)))
}

impl Adapter {
    pub(super) fn launch(&mut self, arguments: &Value) -> Answer {
        if self.has_launched {
            return Err("a program has been launched already".into());
        }
        let launched = self.prepare(arguments).map_err(|error| {
            // An editor shows a failed request in one line, and the console has room for the rest.
            self.wire.output(Stderr, &error);
            error.message().trim_start_matches("error: ").to_owned()
        })?;
        (self.launched, self.has_launched) = (Some(launched), true);
        Ok(Value::Null)
    }

    fn prepare(&mut self, arguments: &Value) -> Result<Launched> {
        if let Some(folder) = argument::<PathBuf>(arguments, "cwd", "the path of a folder")? {
            let entered = std::env::set_current_dir(&folder);
            entered
                .map_err(|why| Error::new(format!("cannot enter {}: {why}", folder.display())))?;
        }
        let is_set =
            |name| Ok::<_, Error>(argument(arguments, name, "true or false")? == Some(true));
        let (flags, thread, can_stop) =
            (flags(arguments)?, thread(arguments)?, !is_set("noDebug")?);
        let (job, mut sources) = (Arc::new(job_to_run(&flags, Some("debugging"))?), Vec::new());
        let programs = Programs::compile_debuggable(&job, &mut sources)?;
        let outputs = Outputs::new(&job, sources.into_iter().collect())?;
        let warnings = programs.warnings();
        warnings.iter().for_each(|warning| self.wire.output(Stderr, warning));
        if flags.job.shader.deny_warnings && !warnings.is_empty() {
            fail!("--deny-warnings makes the shader's warnings fatal");
        }
        let session = Session::before_setup(
            job.clone(),
            &programs,
            &open_device(&job, &flags.job, &flags.warn)?,
        )?;
        let passes = flags.pass.clone().unwrap_or_default();
        session.require_thread(&passes, thread)?;

        self.pause = is_set("stopOnEntry")?.then_some(StoppedEventReason::Entry);
        self.target = Target { thread, passes, allowed: job.allowed.clone(), can_stop };
        for breakpoint in self.breakpoints.load(&programs) {
            let reason = BreakpointEventReason::Changed;
            self.wire.event::<event::Breakpoint>(BreakpointEvent { breakpoint, reason });
        }
        Ok(Launched { flags, session, outputs })
    }

    /// Gives the status that `run` would.
    pub(super) fn run(&mut self, launched: Launched) -> Status {
        self.run_and_save(launched).unwrap_or_else(|error| {
            if !groupshared::Interrupt::of_this_thread().is_raised() {
                self.wire.output(Stderr, &error);
            }
            Status(error.exit_status())
        })
    }

    fn run_and_save(
        &mut self,
        Launched { flags, mut session, mut outputs }: Launched,
    ) -> Result<Status> {
        let outcome =
            run_frames(&mut session, flags.repeat.unwrap_or(1), &mut outputs, &|_| {}, Some(self));
        let (job, device) = (session.job(), session.device());
        take_printed(device).iter().for_each(|line| self.wire.output(Stdout, line));
        let mut findings = device.take_findings()?;
        job.allowed.sift(&mut findings)?;
        findings.iter().for_each(|finding| self.wire.output(Stderr, finding));
        outcome?;
        if self.target.can_stop && !self.has_followed {
            let [x, y, z] = self.target.thread;
            fail!("thread ({x}, {y}, {z}) was outside every dispatch that could stop it");
        }
        let is_success = !findings.iter().any(|finding| is_fatal(finding, &flags));
        if is_success {
            outputs.commit(&session)?;
            for (name, path) in &job.saves {
                self.wire.output(Console, &format_args!("saved `{name}` to {}", path.display()));
            }
        }
        for name in &job.prints {
            print_table(&name.text, session.read_as_typed(name)?, &mut |line| {
                self.wire.output(Stdout, &line)
            })?;
        }
        Ok(status(is_success))
    }
}
