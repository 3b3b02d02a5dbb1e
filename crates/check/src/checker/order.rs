//! Which accesses the shader itself puts in order.
//!
//! An access happens before a later one by another thread in three ways:
//!
//! - **Barrier.** Its thread fences that kind of memory, and then the group syncs.
//! - **Hand-off.** Its thread fences, and then *publishes* with an atomic; or the group syncs and
//!   any thread of it does. Later the other thread *observes* the result of an atomic, or syncs with
//!   a thread that has.
//! - **Exchange.** It is a read, and both threads then take part in a wave operation, which may hand
//!   the value over or discard it.
//!
//! A hand-off does not ask that the two atomics meet at one address. That can miss a race but never
//! invents one, and it takes one clock for a thread in place of a vector of a million.

use std::ops::RangeInclusive;

use groupshared_ir::{Barrier, Span};

/// Counts the statements, and each thread's atomics, of a whole dispatch.
pub type Time = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryKind {
    Group,
    Device,
}

/// One thread at one time.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Groups are numbered in the order that they run.
    pub group: u32,
    pub lane: usize,
    pub time: Time,
}

/// Why an earlier moment happens before the present one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Barrier,
    SameThread,
    HandOff,
    Exchange,
}

#[derive(Clone, Copy)]
pub struct PassedBarrier {
    pub barrier: Barrier,
    pub span: Span,
    time: Time,
}

pub struct Order {
    pub group: u32,
    pub now: Time,
    /// For each lane, the latest atomic whose result it has seen or been told of.
    observed: Vec<Time>,
    /// For each lane, the latest wave operation that it took part in.
    exchanged: Vec<Time>,
    wave_size: usize,
    /// By [`MemoryKind`].
    fences: [Fences; 2],
    last_barrier: Option<PassedBarrier>,
    last_sync: Option<PassedBarrier>,
}

struct Fences {
    lanes: Vec<Progress>,
    /// The latest barrier that both fenced this memory and made the group wait.
    all_synced: Time,
    /// Whether some lane's `synced` may be ahead of its `published`.
    has_news: bool,
    /// In order of time.
    publications: Vec<Publication>,
    made_by_this_group: usize,
}

/// The times before which a lane's accesses are past each step.
#[derive(Clone, Copy, Default)]
struct Progress {
    fenced: Time,
    synced: Time,
    published: Time,
}

struct Publication {
    group: u32,
    lanes: RangeInclusive<usize>,
    covers: Time,
    /// When the first lane's accesses were published.
    at: Time,
    /// How much later each next lane's were: 1 if each made its own atomic, else 0.
    step: Time,
}

impl Publication {
    fn time_of(&self, lane: usize) -> Time {
        self.at + self.step * (lane - self.lanes.start()) as Time
    }
}

/// Past this many, as in a spin lock, all that a group does counts as published.
const PUBLICATIONS_PER_GROUP: usize = 2048;

impl Order {
    pub fn new(threads: usize, wave_size: usize) -> Self {
        let fences = std::array::from_fn(|_| Fences {
            lanes: vec![Progress::default(); threads],
            all_synced: 0,
            has_news: false,
            publications: Vec::new(),
            made_by_this_group: 0,
        });
        Self {
            group: u32::MAX,
            now: 0,
            observed: vec![0; threads],
            exchanged: vec![0; threads],
            wave_size,
            fences,
            last_barrier: None,
            last_sync: None,
        }
    }

    pub fn start_group(&mut self) {
        self.group = self.group.wrapping_add(1);
        self.observed.fill(0);
        (self.last_barrier, self.last_sync) = (None, None);
        for fences in &mut self.fences {
            fences.lanes.fill(Progress::default());
            fences.made_by_this_group = 0;
        }
        self.fences[MemoryKind::Group as usize].publications.clear();
    }

    /// A barrier with sync is taken to be reached by all, so that one fault is reported once.
    pub fn barrier(&mut self, barrier: Barrier, span: Span, lanes: &[usize]) {
        let now = self.now;
        self.last_barrier = Some(PassedBarrier { barrier, span, time: now });
        let kinds = self.fences.iter_mut().zip([barrier.group_memory, barrier.device_memory]);
        for (fences, is_fenced) in kinds {
            if barrier.sync {
                for lane in &mut fences.lanes {
                    lane.fenced = if is_fenced { now } else { lane.fenced };
                    lane.synced = lane.fenced;
                }
                fences.all_synced = if is_fenced { now } else { fences.all_synced };
                fences.has_news = true;
            } else if is_fenced {
                lanes.iter().for_each(|&lane| fences.lanes[lane].fenced = now);
            }
        }
        if barrier.sync {
            self.last_sync = self.last_barrier;
            let latest = self.observed.iter().copied().max().unwrap_or(0);
            self.observed.fill(latest);
        }
    }

    pub fn atomic(&mut self, lane: usize, is_observed: bool) {
        self.now += 1;
        for fences in &mut self.fences {
            if std::mem::take(&mut fences.has_news) {
                for other in 0..fences.lanes.len() {
                    fences.publish(self.group, other, fences.lanes[other].synced, self.now, 0);
                }
            }
            fences.publish(self.group, lane, fences.lanes[lane].fenced, self.now, 1);
        }
        if is_observed {
            self.observed[lane] = self.now;
        }
    }

    pub fn exchange(&mut self, lanes: &[usize]) {
        lanes.iter().for_each(|&lane| self.exchanged[lane] = self.now);
    }

    /// Whether `earlier` and `lane` are of one wave, and have both been in a wave operation since.
    pub fn has_exchanged(&self, earlier: Moment, lane: usize) -> bool {
        earlier.group == self.group
            && earlier.lane / self.wave_size == lane / self.wave_size
            && earlier.time < self.exchanged[earlier.lane].min(self.exchanged[lane])
    }

    /// How `earlier` is ordered before what `lane` does now, if it is.
    pub fn edge(&self, kind: MemoryKind, earlier: Moment, lane: usize) -> Option<Edge> {
        let fences = &self.fences[kind as usize];
        if earlier.group == self.group {
            if earlier.time < fences.lanes[earlier.lane].synced {
                return Some(Edge::Barrier);
            } else if earlier.lane == lane {
                return Some(Edge::SameThread);
            }
        }
        if !self.has_observed(lane, earlier.time) {
            return None;
        }
        let Moment { group, time, .. } = earlier;
        let observed = self.observed[lane];
        // One that began before the access can cover it only if it is a group's last.
        let first = fences.publications.partition_point(|p| p.at <= time).saturating_sub(1);
        fences.publications[first..]
            .iter()
            .take_while(|p| p.group <= group && p.at <= observed)
            .filter(|p| p.group == group && p.lanes.contains(&earlier.lane))
            .any(|p| p.covers > time && p.time_of(earlier.lane) <= observed)
            .then_some(Edge::HandOff)
    }

    /// Whether a barrier has since ordered all that any thread of its group did at a time.
    pub fn is_synced(&self, kind: MemoryKind, time: Time) -> bool {
        time < self.fences[kind as usize].all_synced
    }

    /// Whether a lane has seen the result of an atomic made at or after a time.
    pub fn has_observed(&self, lane: usize, time: Time) -> bool {
        self.observed[lane] >= time
    }

    /// Whether a time is in this group, with no barrier of any kind since.
    pub fn is_recent(&self, group: u32, time: Time) -> bool {
        group == self.group && self.last_barrier.is_none_or(|last| last.time < time)
    }

    /// The barrier since `time` that came nearest to ordering the group.
    pub fn barrier_since(&self, time: Time) -> Option<PassedBarrier> {
        self.last_sync.into_iter().chain(self.last_barrier).find(|passed| passed.time > time)
    }
}

impl Fences {
    /// `step` is as for [`Publication`].
    fn publish(&mut self, group: u32, lane: usize, covers: Time, at: Time, step: Time) {
        let published = &mut self.lanes[lane].published;
        if covers <= *published || self.made_by_this_group == PUBLICATIONS_PER_GROUP {
            return;
        }
        *published = covers;
        if let Some(last) = self.publications.last_mut()
            && (last.covers, last.step) == (covers, step)
            && last.lanes.end() + 1 == lane
            && last.time_of(lane) == at
        {
            last.lanes = *last.lanes.start()..=lane;
            return;
        }
        self.made_by_this_group += 1;
        self.publications.push(match self.made_by_this_group {
            PUBLICATIONS_PER_GROUP => {
                Publication { group, lanes: 0..=usize::MAX, covers: Time::MAX, at, step: 0 }
            }
            _ => Publication { group, lanes: lane..=lane, covers, at, step },
        });
    }
}
