//! Tracing a thread of a job.

use std::collections::HashMap;
use std::fmt;

use groupshared::debug::Trace;
use groupshared::{DeviceKind, DeviceOptions};

use super::memory::Object;
use super::wiring::Role;
use super::{Frame, Inspector, Launch, PassFilter, PassName, Programs, Session, Turn};
use crate::job::{Action, Name, Pass, Reference};
use crate::{Error, Result};

/// What a thread did in one run of a pass. It displays as the trace, with the pass in its heading.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassTrace {
    /// The dispatch.
    pub pass: PassName,
    /// Which of that pass's runs, from 1.
    pub run: u64,
    /// Its lines.
    pub trace: Trace,
}

/// Traces a thread in the last of the runs that a filter picks and that have the thread.
///
/// It needs a session on `check`, with [debuggable](Programs::compile_debuggable) programs.
pub struct Tracer {
    thread: [u32; 3],
    filter: PassFilter,
    most_lines: usize,
    runs: Runs,
    outcome: Option<Result<PassTrace>>,
}

/// How often each dispatch has run, by its number.
#[derive(Default)]
struct Runs(HashMap<Option<usize>, u64>);

impl Runs {
    fn count(&mut self, pass: &PassName) -> u64 {
        *self.0.entry(pass.number).and_modify(|runs| *runs += 1).or_insert(1)
    }
}

impl Tracer {
    /// How many lines a trace usually keeps.
    pub const LINES: usize = 2000;

    /// `thread` is an `SV_DispatchThreadID`.
    pub fn new(thread: [u32; 3], filter: PassFilter, most_lines: usize) -> Self {
        Self { thread, filter, most_lines, runs: Runs::default(), outcome: None }
    }

    /// The error says why no run was traced.
    pub fn finish(self) -> Result<PassTrace> {
        self.outcome.unwrap_or_else(|| Err(self.filter.none_ran()))
    }
}

impl Inspector for Tracer {
    fn before(&mut self, turn: &Turn) -> Result<()> {
        let name = turn.name();
        let run = self.runs.count(&name);
        let Some(Launch { pass, groups }) =
            self.filter.admits(&name).then(|| turn.launch()).transpose()?.flatten()
        else {
            return Ok(());
        };
        match pass.kernel().program().require_thread(groups, self.thread) {
            Ok(()) => {
                let trace = pass.trace(groups, self.thread, self.most_lines)?;
                self.outcome = Some(Ok(PassTrace { pass: name, run, trace }));
            }
            Err(outside) => _ = self.outcome.get_or_insert(Err(Error::from(outside))),
        }
        Ok(())
    }
}

impl Session {
    /// Traces a thread, by its `SV_DispatchThreadID`, as it would run if `frame` came next.
    ///
    /// This runs the frame on `check`, on a copy of the resources, and compiles the shaders again for
    /// that. So the session may be on any device, and stays as it is.
    pub fn trace_thread(
        &self,
        frame: &Frame,
        thread: [u32; 3],
        filter: PassFilter,
    ) -> Result<PassTrace> {
        self.require_thread(&filter, thread)?;
        let mut tracer = Tracer::new(thread, filter, Tracer::LINES);
        self.copy_on_check()?.inspect_frame(frame, &|_| {}, Some(&mut tracer))?;
        tracer.finish()
    }

    /// The same for the thread, of whichever pass, whose value a texel would hold after the frame. It
    /// follows swaps and copies. `None` if no thread of this frame wrote it.
    ///
    /// The last coordinate is the slice or the depth.
    pub fn trace_texel(
        &self,
        frame: &Frame,
        texture: impl Into<Name>,
        mip: u32,
        texel: [u32; 3],
    ) -> Result<Option<PassTrace>> {
        let name = texture.into();
        self.texture(&name)?.mip(mip)?.region(texel, [1; 3])?;
        let position = self.position(&name)?;
        let mut authors = Authors {
            mip,
            texel,
            is_followed: self.linked_to(position)?,
            traces: vec![None; self.memories.len()],
            runs: Runs::default(),
        };
        self.copy_on_check()?.inspect_frame(frame, &|_| {}, Some(&mut authors))?;
        Ok(authors.traces.swap_remove(position))
    }

    /// The job on a new `check` device, with the resources as they are now. Another thread can trace
    /// it while this session goes on.
    pub fn copy_on_check(&self) -> Result<Self> {
        let options = DeviceOptions::new(DeviceKind::Check).timeout(self.job.timeout);
        let device = options.wave_size(self.job.wave_sizes.first().copied()).open()?;
        let programs = Programs::compile_debuggable(&self.job, &mut Vec::new())?;
        let copy = Self::before_setup(self.job.clone(), &programs, &device)?;
        for (own, copy) in self.memories.iter().zip(&copy.memories) {
            let (Some(own), Some(copy)) = (own, copy) else { continue };
            copy.write(own.read(&Role::default())?)?;
            if let (Object::Buffer(own), Object::Buffer(copy)) = (&own.object, &copy.object) {
                own.count().ok().map(|count| copy.set_count(count)).transpose()?;
            }
        }
        Ok(copy)
    }

    /// For each resource, whether swaps and copies can bring its contents to the one at a position.
    fn linked_to(&self, position: usize) -> Result<Vec<bool>> {
        let mut links = Vec::new();
        for pass in Pass::flatten(&self.job.passes) {
            match &pass.action {
                Action::Copy { from, to } => {
                    links.push([self.position(&from.name)?, self.position(&to.name)?])
                }
                Action::Swap(a, b) => {
                    let [a, b] = [self.position(a)?, self.position(b)?];
                    links.extend([[a, b], [b, a]]);
                }
                _ => {}
            }
        }
        let mut is_linked: Vec<_> = (0..self.memories.len()).map(|it| it == position).collect();
        while let Some([from, _]) =
            links.iter().find(|&&[from, to]| is_linked[to] && !is_linked[from])
        {
            is_linked[*from] = true;
        }
        Ok(is_linked)
    }
}

/// Keeps for each resource the trace of the thread whose value one texel holds.
struct Authors {
    mip: u32,
    texel: [u32; 3],
    is_followed: Vec<bool>,
    traces: Vec<Option<PassTrace>>,
    runs: Runs,
}

impl Authors {
    fn dispatch(&mut self, turn: &Turn, Launch { pass, groups }: Launch) -> Result<()> {
        let name = turn.name();
        let run = self.runs.count(&name);
        for (position, memory) in
            turn.session.memories.iter().enumerate().filter(|it| self.is_followed[it.0])
        {
            let Some(Object::Texture(texture)) = memory.as_ref().map(|it| &it.object) else {
                continue;
            };
            let level =
                texture.mip(self.mip).ok().filter(|it| it.region(self.texel, [1; 3]).is_ok());
            if let Some(thread) =
                level.map(|it| pass.writer_of(groups, &it, self.texel)).transpose()?.flatten()
            {
                let trace = pass.trace(groups, thread, Tracer::LINES)?;
                self.traces[position] = Some(PassTrace { pass: name.clone(), run, trace });
            }
        }
        Ok(())
    }
}

impl Inspector for Authors {
    fn before(&mut self, turn: &Turn) -> Result<()> {
        let session = turn.session;
        let has_mip = |reference: &Reference| -> Result<bool> {
            let level = reference.mip.as_ref().map(|it| it.count(&|name| turn.scope.lookup(name)));
            Ok(level.transpose()?.is_none_or(|level| level == self.mip))
        };
        match &turn.pass.action {
            Action::Swap(a, b) => self.traces.swap(session.position(a)?, session.position(b)?),
            Action::Clear { resource, .. } if has_mip(resource)? => {
                self.traces[session.position(&resource.name)?] = None;
            }
            Action::Copy { from, to } if has_mip(to)? => {
                let author = self.traces[session.position(&from.name)?].clone();
                self.traces[session.position(&to.name)?] =
                    author.filter(|_| has_mip(from).unwrap_or(false));
            }
            _ => turn.launch()?.map_or(Ok(()), |launch| self.dispatch(turn, launch))?,
        }
        Ok(())
    }
}

impl fmt::Display for PassTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, number) = (self.trace.to_string(), self.pass.number.unwrap_or(1));
        let (heading, lines) = text.split_at(text.find('\n').unwrap_or(text.len()));
        match self.run {
            1 => write!(f, "{heading}, in pass {number}{lines}"),
            run => write!(f, "{heading}, in pass {number}, run {run}{lines}"),
        }
    }
}
