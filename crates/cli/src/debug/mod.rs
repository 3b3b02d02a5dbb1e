//! `groupshared debug`: the Debug Adapter Protocol on standard input and output.
//!
//! One thread reads requests. The other runs the job, and answers them between passes, between
//! stretches of the group that it steps, and for as long as that is stopped.

mod breakpoints;
mod launch;
mod stopped;
mod wire;

use std::collections::HashSet;

use dapts::{
    IRequest, OutputEventCategory, Request, StoppedEvent, StoppedEventReason, event, request,
};
use groupshared::debug::{Debugger, Step, Stop};
use groupshared::{Finding, FindingKind, Interrupt};
use groupshared_jobs::{Allowed, Inspector, Launch, PassFilter, Turn};
use serde_json::Value;

use self::breakpoints::Breakpoints;
use self::launch::Launched;
use self::stopped::Stopped;
use self::wire::{Answer, End, Wire, answer};
use crate::Status;
use crate::commands::take_printed;
use crate::error::{Error, Result};

const FINDINGS: &str = "findings";

pub fn serve() -> Result<Status> {
    let mut adapter = Adapter {
        wire: Wire::open()?,
        breakpoints: Breakpoints::default(),
        launched: None,
        has_launched: false,
        is_configured: false,
        target: Target::default(),
        stops_at_findings: true,
        seen: HashSet::new(),
        has_followed: false,
        pause: None,
        has_finished: false,
    };
    let Err(end) = adapter.converse();
    match end {
        End::Disconnected => Ok(Status::SUCCESS),
        End::Gone if adapter.has_finished => Ok(Status::SUCCESS),
        End::Gone => Err(Error::new("the editor went away without a `disconnect` request")),
        End::Broken(why) => {
            adapter.wire.output(OutputEventCategory::Stderr, &format_args!("error: {why}"));
            Err(Error::new(why))
        }
    }
}

/// What a launch is to stop.
#[derive(Default)]
struct Target {
    thread: [u32; 3],
    passes: PassFilter,
    allowed: Allowed,
    /// False for a run without debugging.
    can_stop: bool,
}

struct Adapter {
    wire: Wire,
    breakpoints: Breakpoints,
    /// Until it starts to run.
    launched: Option<Launched>,
    has_launched: bool,
    is_configured: bool,
    target: Target,
    stops_at_findings: bool,
    /// The findings that have had their stop, by kind and lines.
    seen: HashSet<(FindingKind, Vec<(String, u32)>)>,
    has_followed: bool,
    /// Why to stop at the next chance.
    pause: Option<StoppedEventReason>,
    has_finished: bool,
}

impl Adapter {
    fn converse(&mut self) -> Result<std::convert::Infallible, End> {
        loop {
            let request = self.wire.next()?;
            self.handle(&request)?;
            if let Some(launched) = self.launched.take_if(|_| self.is_configured) {
                let exit_code = self.run(launched).0.into();
                self.has_finished = !Interrupt::of_this_thread().is_raised();
                self.wire.event::<event::Exited>(dapts::ExitedEvent { exit_code });
                self.wire.event::<event::Terminated>(Default::default());
            }
        }
    }

    /// Answers a request that needs no stopped group.
    fn handle(&mut self, request: &Request) -> Result<(), End> {
        let outcome = match request.command.as_str() {
            request::Initialize::COMMAND => self.initialize(request),
            request::Launch::COMMAND => self.launch(&request.arguments),
            request::ConfigurationDone::COMMAND => {
                self.is_configured = true;
                Ok(Value::Null)
            }
            request::SetBreakpoints::COMMAND => {
                answer::<request::SetBreakpoints>(request, |it| self.breakpoints.set(it))
            }
            request::SetExceptionBreakpoints::COMMAND => {
                answer::<request::SetExceptionBreakpoints>(request, |arguments| {
                    self.stops_at_findings = arguments.filters.iter().any(|it| it == FINDINGS);
                    Ok(Default::default())
                })
            }
            request::Source::COMMAND => {
                answer::<request::Source>(request, |it| self.breakpoints.listing(it))
            }
            request::Threads::COMMAND => Ok(stopped::only_thread(self.target.thread)),
            request::Pause::COMMAND => {
                self.pause = Some(StoppedEventReason::Pause);
                Ok(Value::Null)
            }
            request::Disconnect::COMMAND => {
                self.wire.respond(request, Ok(Value::Null));
                return Err(self.wire.end(End::Disconnected));
            }
            command if stopped::COMMANDS.contains(&command) => {
                Err("the shader is not stopped".into())
            }
            command => Err(format!("`{command}` is not supported")),
        };
        let is_ready = outcome.is_ok() && request.command == request::Initialize::COMMAND;
        self.wire.respond(request, outcome);
        if is_ready {
            self.wire.event::<event::Initialized>(None);
        }
        Ok(())
    }

    fn initialize(&mut self, request: &Request) -> Answer {
        let counts_from = |key| u32::from(request.arguments[key] != false);
        self.breakpoints.origin = [counts_from("linesStartAt1"), counts_from("columnsStartAt1")];
        let findings = dapts::ExceptionBreakpointsFilter {
            filter: FINDINGS.into(),
            label: "Findings".into(),
            description: Some("Races and the other mistakes that the checker finds".into()),
            default: Some(true),
            condition_description: None,
            supports_condition: None,
        };
        let capabilities = dapts::Capabilities {
            supports_configuration_done_request: Some(true),
            supports_conditional_breakpoints: Some(true),
            supports_evaluate_for_hovers: Some(true),
            supports_exception_info_request: Some(true),
            exception_breakpoint_filters: Some(vec![findings]),
            ..Default::default()
        };
        Ok(wire::value(&capabilities))
    }

    /// Answers those that have come while the job ran.
    fn catch_up(&mut self) -> Result<(), End> {
        while let Some(request) = self.wire.waiting()? {
            self.handle(&request)?;
        }
        Ok(())
    }

    /// Runs a group to its end or, if it is there for a finding, until the user is done with that.
    fn follow(
        &mut self,
        debugger: &mut Debugger,
        launch: &Launch,
        is_for_finding: bool,
    ) -> Result<(), Halt> {
        // The thread that is making a step, and what to call the stop that ends it.
        let mut stepped =
            self.pause.take_if(|_| !is_for_finding).map(|reason| (debugger.thread(), reason));
        if stepped.is_some() {
            debugger.aim(debugger.thread(), Step::In)?;
        }
        loop {
            let mut hit = Vec::new();
            let stop = debugger.run(|debugger, at| {
                if !is_for_finding {
                    hit = self.breakpoints.hit(debugger, at, &mut self.wire);
                }
                !hit.is_empty()
            })?;
            let (reason, thread, finding) = match (stop, &stepped) {
                (Stop::Breakpoint, _) => (StoppedEventReason::Breakpoint, debugger.thread(), None),
                (Stop::Step, Some((thread, reason))) => (reason.clone(), *thread, None),
                (Stop::Finding(finding), _) if is_for_finding || self.wants(&finding) => {
                    let size = launch.pass.kernel().program().group_size();
                    (
                        StoppedEventReason::Exception,
                        finding.threads[0].in_dispatch(size),
                        Some(finding),
                    )
                }
                (Stop::End, _) => {
                    // A step past the thread's last line goes on in the next pass.
                    self.pause = stepped.map(|(_, reason)| reason).or(self.pause.take());
                    return Ok(());
                }
                _ => {
                    self.catch_up()?;
                    let Some(reason) = self.pause.take_if(|_| !is_for_finding) else { continue };
                    (reason, debugger.thread(), None)
                }
            };
            let mut stopped =
                Stopped::new(debugger, self.target.thread, finding.as_deref(), launch);
            self.wire.event::<event::Stopped>(StoppedEvent {
                reason,
                thread_id: Some(stopped.id_of(thread)),
                all_threads_stopped: Some(true),
                hit_breakpoint_ids: (!hit.is_empty()).then_some(hit),
                description: finding.as_ref().map(|it| it.diagnostic.message().into()),
                text: finding.as_ref().map(ToString::to_string),
                preserve_focus_hint: None,
            });
            let (thread, step) = self.serve_stop(&mut stopped)?;
            if is_for_finding && step == Step::Continue {
                return Ok(());
            }
            debugger.aim(thread, step)?;
            stepped = (step != Step::Continue).then_some((thread, StoppedEventReason::Step));
        }
    }

    /// Until a request says how to go on.
    fn serve_stop(&mut self, stopped: &mut Stopped) -> Result<([u32; 3], Step), End> {
        loop {
            let request = self.wire.next()?;
            match stopped.handle(&request, &self.breakpoints) {
                Some(outcome) => self.wire.respond(&request, outcome),
                None => self.handle(&request)?,
            }
            if let Some(resumption) = stopped.resumption {
                self.pause = None;
                return Ok(resumption);
            }
        }
    }

    /// Each finding has one stop, however many groups and passes repeat it.
    fn wants(&mut self, finding: &Finding) -> bool {
        let mut lines: Vec<_> = finding
            .diagnostic
            .labels()
            .take(finding.threads.len())
            .map(|at| (at.file.into(), at.line))
            .collect();
        lines.sort();
        self.stops_at_findings
            && !finding.threads.is_empty()
            && !self.target.allowed.allows(finding)
            && self.seen.insert((finding.kind, lines))
    }

    fn inspect(&mut self, turn: &Turn) -> Result<(), Halt> {
        self.catch_up()?;
        let is_picked = self.target.can_stop && self.target.passes.admits(&turn.name());
        let Some(launch) = is_picked.then(|| turn.launch()).transpose()?.flatten() else {
            return Ok(());
        };
        let (pass, groups, thread) = (launch.pass, launch.groups, self.target.thread);
        if pass.kernel().program().require_thread(groups, thread).is_ok() {
            self.has_followed = true;
            pass.debug(groups, thread, |debugger| self.follow(debugger, &launch, false))??;
        }
        let findings =
            if self.stops_at_findings { pass.foresee_findings(groups)? } else { Vec::new() };
        for finding in &findings {
            if self.wants(finding) {
                pass.debug_finding(groups, finding, |debugger| {
                    self.follow(debugger, &launch, true)
                })??;
            }
        }
        Ok(())
    }
}

impl Inspector for Adapter {
    fn before(&mut self, turn: &Turn) -> groupshared_jobs::Result<()> {
        self.inspect(turn).map_err(|Halt(error)| error)
    }

    fn after(&mut self, turn: &Turn) -> groupshared_jobs::Result<()> {
        let lines = take_printed(turn.session().device());
        if !lines.is_empty() {
            self.wire.output(OutputEventCategory::Stdout, &lines.join("\n"));
        }
        Ok(())
    }
}

/// Ends the job. If that is because the conversation is over, the wire remembers why.
struct Halt(groupshared_jobs::Error);

impl From<End> for Halt {
    fn from(_: End) -> Self {
        groupshared::Error::Interrupted.into()
    }
}

impl From<groupshared::Error> for Halt {
    fn from(error: groupshared::Error) -> Self {
        Self(error.into())
    }
}

impl From<groupshared_jobs::Error> for Halt {
    fn from(error: groupshared_jobs::Error) -> Self {
        Self(error)
    }
}
