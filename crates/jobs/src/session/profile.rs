//! Where the time of a job goes.

use std::time::{Duration, Instant};

use groupshared::debug::LineCost;
use groupshared::{Device, DeviceKind, Feature, Pending};

use super::{Inspector, Launch, PassName, Turn};
use crate::Result;
use crate::job::{Action, Pass};

/// Times each pass by the device's clock. On `check` it also counts what each line costs.
pub struct Profiler {
    passes: Vec<PassProfile>,
    /// The address in the job of each of those.
    identities: Vec<usize>,
    timeline: Vec<Stretch>,
    /// The runs whose times have yet to come: a pass, its start and its end.
    pending: Vec<(usize, Stamp, Stamp)>,
    start: Option<Stamp>,
    /// Of the first run, and of the host's clock.
    origin: Option<Duration>,
    created: Instant,
}

/// All the runs of one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassProfile {
    /// Which it is.
    pub pass: PassName,
    /// How often it ran.
    pub runs: u64,
    /// Of all those, without generating code.
    pub time: Duration,
    /// On `check`, the dearest first.
    pub lines: Vec<LineCost>,
}

/// One run of a pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stretch {
    /// A position among [`Profiler::passes`].
    pub pass: usize,
    /// From the start of the first run.
    pub start: Duration,
    /// How long it took.
    pub time: Duration,
}

enum Stamp {
    Gpu(Pending<Duration>),
    Host(Duration),
}

impl Default for Profiler {
    fn default() -> Self {
        let (passes, identities, timeline, pending) = Default::default();
        Self {
            passes,
            identities,
            timeline,
            pending,
            start: None,
            origin: None,
            created: Instant::now(),
        }
    }
}

impl Profiler {
    /// The runs that the timeline keeps.
    pub const STRETCHES: usize = 100_000;
    const MOST_PENDING: usize = 1024;

    /// Waits for the device, so that the figures are complete.
    pub fn finish(&mut self) -> Result<()> {
        for (pass, start, end) in self.pending.drain(..) {
            let (start, end) = (start.wait()?, end.wait()?);
            let (time, origin) = (end.saturating_sub(start), *self.origin.get_or_insert(start));
            self.passes[pass].runs += 1;
            self.passes[pass].time += time;
            if self.timeline.len() < Self::STRETCHES {
                self.timeline.push(Stretch { pass, start: start.saturating_sub(origin), time });
            }
        }
        Ok(())
    }

    /// In the order of their first runs.
    pub fn passes(&self) -> &[PassProfile] {
        &self.passes
    }

    /// The first [`Self::STRETCHES`] runs.
    pub fn timeline(&self) -> &[Stretch] {
        &self.timeline
    }

    fn position(&mut self, turn: &Turn) -> usize {
        let identity = std::ptr::from_ref::<Pass>(turn.pass).addr();
        self.identities.iter().position(|&known| known == identity).unwrap_or_else(|| {
            self.identities.push(identity);
            self.passes.push(PassProfile {
                pass: turn.name(),
                runs: 0,
                time: Duration::ZERO,
                lines: Vec::new(),
            });
            self.passes.len() - 1
        })
    }

    fn stamp(&self, device: &Device) -> Result<Stamp> {
        if device.kind() == DeviceKind::Gpu && device.info().supports(Feature::Timestamps) {
            return Ok(Stamp::Gpu(device.timestamp()?));
        }
        device.wait()?;
        Ok(Stamp::Host(self.created.elapsed().saturating_sub(device.compile_time())))
    }
}

impl Stamp {
    fn wait(self) -> Result<Duration> {
        match self {
            Self::Gpu(pending) => Ok(pending.wait()?),
            Self::Host(time) => Ok(time),
        }
    }
}

impl Inspector for Profiler {
    fn before(&mut self, turn: &Turn) -> Result<()> {
        // A swap only changes names.
        if matches!(turn.pass.action, Action::Swap(..)) {
            return Ok(());
        }
        let (device, position) = (turn.session.device(), self.position(turn));
        if device.kind() == DeviceKind::Check
            && let Some(Launch { pass, groups }) = turn.launch()?
        {
            let (lines, counting) = (&mut self.passes[position].lines, Instant::now());
            *lines = LineCost::totals(lines.drain(..).chain(pass.line_costs(groups)?));
            self.created += counting.elapsed();
        }
        self.start = Some(self.stamp(device)?);
        Ok(())
    }

    fn after(&mut self, turn: &Turn) -> Result<()> {
        let Some(start) = self.start.take() else { return Ok(()) };
        let (position, end) = (self.position(turn), self.stamp(turn.session.device())?);
        self.pending.push((position, start, end));
        if self.pending.len() < Self::MOST_PENDING { Ok(()) } else { self.finish() }
    }
}
