//! Which accesses the shader itself puts in order.
//!
//! An access happens before a later one by another thread in three ways:
//!
//! - **Barrier.** Its thread fences that kind of memory, and then the group syncs.
//! - **Hand-off.** Its thread fences, and the other thread comes to know of that fence. An atomic
//!   that changes a cell leaves there all that its thread knows, and one whose result is used learns
//!   all that was left there. A sync or a wave operation pools what its threads know.
//! - **Exchange.** It is a read, and both threads then take part in a wave operation, which may hand
//!   the value over or discard it.
//!
//! The reader of a hand-off needs no fence of its own: it goes by the atomic's result, and a
//! `globallycoherent` load passes every cache.

use std::cell::Cell;

use groupshared_ir::{Barrier, Span};
use rustc_hash::FxHashMap;

use super::clock::{MemoryKind, Moment, Time};
use super::knowledge::{Fence, Graph, Knowledge, NODES_KEPT};
use super::{Manner, Subject};

/// Why an earlier moment happens before the present one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Barrier,
    SameThread,
    HandOff,
    Exchange,
}

/// The part that one atomic plays in a hand-off.
#[derive(Clone, Copy)]
pub struct Signal {
    /// Its result is used.
    pub is_heeded: bool,
    /// If it does not, as with a poll, nobody can tell that it happened.
    pub changes: bool,
    /// The new value says nothing of the old one, nor of those who made that.
    pub overwrites: bool,
    pub manner: Manner,
}

#[derive(Clone, Copy)]
pub struct PassedBarrier {
    pub barrier: Barrier,
    pub span: Span,
    /// Every thread of the group passed it together.
    pub is_whole: bool,
    time: Time,
}

pub struct Order {
    pub group: u32,
    pub now: Time,
    lanes: Vec<Lane>,
    wave_size: usize,
    /// By [`MemoryKind`], the latest barrier that both fenced it and made the group wait.
    all_synced: [Time; 2],
    /// The device fences that syncs have made known in the group. Absent until it is needed.
    synced_fences: Option<Knowledge>,
    last_barrier: Option<PassedBarrier>,
    last_sync: Option<PassedBarrier>,
    graph: Graph,
    /// By [`MemoryKind`].
    mailboxes: [FxHashMap<(Subject, usize), Mailbox>; 2],
    has_handed_off: Cell<bool>,
}

#[derive(Clone, Copy, Default)]
struct Lane {
    /// By [`MemoryKind`], its latest fence.
    fenced: [Time; 2],
    /// By [`MemoryKind`], its latest fence that a sync has followed.
    synced: [Time; 2],
    knows: Knowledge,
    /// `knows` lacks its own latest fence.
    has_new_fence: bool,
    /// `knows` includes [`Order::synced_fences`].
    knows_synced: bool,
    /// The latest atomic whose result it has seen or been told of.
    heeded: Time,
    /// The latest wave operation that it took part in.
    exchanged: Time,
}

/// What atomics have left at one cell.
#[derive(Default)]
struct Mailbox {
    knowledge: Knowledge,
    last_heeded: Option<Moment>,
}

impl Order {
    pub fn new(threads: usize, wave_size: usize) -> Self {
        Self {
            group: 0,
            now: 0,
            lanes: vec![Lane::default(); threads],
            wave_size,
            all_synced: [0; 2],
            synced_fences: None,
            last_barrier: None,
            last_sync: None,
            graph: Graph::new(NODES_KEPT),
            mailboxes: Default::default(),
            has_handed_off: Cell::new(false),
        }
    }

    pub fn start_group(&mut self) {
        self.lanes.fill(Lane::default());
        self.synced_fences = Some(Knowledge::default());
        (self.last_barrier, self.last_sync) = (None, None);
        self.mailboxes[MemoryKind::Group as usize].clear();
    }

    /// For a group that hears from no other, so that it fares the same on any core.
    pub fn forget_other_groups(&mut self) {
        self.graph = Graph::new(NODES_KEPT);
        self.mailboxes[MemoryKind::Device as usize].clear();
    }

    /// A barrier with sync is taken to be reached by all, so that one fault is reported once.
    pub fn barrier(&mut self, barrier: Barrier, span: Span, lanes: &[usize]) {
        let (now, is_whole) = (self.now, lanes.len() == self.lanes.len());
        self.last_barrier = Some(PassedBarrier { barrier, span, is_whole, time: now });
        let is_fenced = [barrier.group_memory, barrier.device_memory];
        let fenced = |times: [Time; 2]| [0, 1].map(|i| if is_fenced[i] { now } else { times[i] });
        if !barrier.sync {
            for &lane in lanes {
                let lane = &mut self.lanes[lane];
                (lane.fenced, lane.has_new_fence) = (fenced(lane.fenced), true);
            }
            return;
        }
        self.last_sync = self.last_barrier;
        self.all_synced = fenced(self.all_synced);
        self.pool(0..self.lanes.len());
        let device = MemoryKind::Device as usize;
        let is_news = |lane: &Lane| lane.fenced[device] > lane.synced[device];
        if barrier.device_memory || self.lanes.iter().any(is_news) {
            self.synced_fences = None;
        }
        for lane in &mut self.lanes {
            lane.fenced = fenced(lane.fenced);
            (lane.synced, lane.has_new_fence) = (lane.fenced, false);
            lane.knows_synced &= self.synced_fences.is_some();
        }
    }

    pub fn wave_operation(&mut self, lanes: &[usize]) {
        let size = self.wave_size;
        for wave in lanes.chunk_by(|a, b| a / size == b / size) {
            for &lane in wave {
                self.lanes[lane].exchanged = self.now;
                self.learn_own_fence(lane);
            }
            self.pool(wave.iter().copied());
        }
    }

    /// Follows the access that an atomic makes. `is_also_plain` says that the kernel has loads or
    /// stores of the subject too.
    pub fn signal(
        &mut self,
        at: (Subject, usize),
        signal: Signal,
        is_also_plain: bool,
        lane: usize,
    ) {
        let told = if signal.changes { self.all_known_to(lane) } else { Knowledge::default() };
        let mailboxes = &mut self.mailboxes[at.0.memory_kind() as usize];
        if signal.is_heeded {
            self.lanes[lane].heeded = self.now;
        }
        if !(told.is_some() || signal.is_heeded && is_also_plain || mailboxes.contains_key(&at)) {
            return;
        }
        let mailbox = mailboxes.entry(at).or_default();
        if signal.is_heeded {
            mailbox.last_heeded = Some(Moment { group: self.group, lane, time: self.now });
            let knows = &mut self.lanes[lane].knows;
            *knows = self.graph.union(*knows, mailbox.knowledge);
            mailbox.knowledge = if signal.changes { *knows } else { mailbox.knowledge };
        } else if signal.changes && signal.overwrites {
            mailbox.knowledge = told;
        } else {
            mailbox.knowledge = self.graph.union(mailbox.knowledge, told);
        }
    }

    fn pool(&mut self, lanes: impl Iterator<Item = usize> + Clone) {
        let (mut knows, mut heeded) = (Knowledge::default(), 0);
        for lane in lanes.clone() {
            knows = self.graph.union(knows, self.lanes[lane].knows);
            heeded = heeded.max(self.lanes[lane].heeded);
        }
        lanes.for_each(|lane| (self.lanes[lane].knows, self.lanes[lane].heeded) = (knows, heeded));
    }

    fn learn_own_fence(&mut self, index: usize) {
        let lane = &mut self.lanes[index];
        if std::mem::take(&mut lane.has_new_fence) {
            let fence = Fence { group: self.group, lane: Some(index as u16), before: lane.fenced };
            let fence = self.graph.fence(fence);
            lane.knows = self.graph.union(lane.knows, fence);
        }
    }

    fn all_known_to(&mut self, lane: usize) -> Knowledge {
        self.learn_own_fence(lane);
        if !std::mem::replace(&mut self.lanes[lane].knows_synced, true) {
            let synced = self.synced_fences.unwrap_or_else(|| self.gather_synced_fences());
            self.lanes[lane].knows = self.graph.union(self.lanes[lane].knows, synced);
        }
        self.lanes[lane].knows
    }

    /// One fence for the whole group, and one for each lane that has got further. Groupshared
    /// memory needs none, since within the group the sync is itself an edge.
    fn gather_synced_fences(&mut self) -> Knowledge {
        let times = self.lanes.iter().map(|lane| lane.synced[MemoryKind::Device as usize]);
        let least = times.clone().min().unwrap_or(0);
        let further = (0..).map(Some).zip(times).filter(|&(_, time)| time > least);
        let mut all = Knowledge::default();
        for (lane, time) in further.chain((least > 0).then_some((None, least))) {
            let fence = self.graph.fence(Fence { group: self.group, lane, before: [0, time] });
            all = self.graph.union(all, fence);
        }
        *self.synced_fences.insert(all)
    }

    /// How `earlier` is ordered before what `lane` does now without a hand-off, if it is.
    pub fn direct_edge(&self, kind: MemoryKind, earlier: Moment, lane: usize) -> Option<Edge> {
        if earlier.group != self.group {
            None
        } else if earlier.time < self.lanes[earlier.lane].synced[kind as usize] {
            Some(Edge::Barrier)
        } else {
            (earlier.lane == lane).then_some(Edge::SameThread)
        }
    }

    pub fn knows_nothing(&self, lane: usize) -> bool {
        !self.lanes[lane].knows.is_some()
    }

    /// Whether `lane` knows of a fence that follows `earlier`.
    pub fn is_handed_off(&self, kind: MemoryKind, earlier: Moment, lane: usize) -> bool {
        self.rely_if(self.graph.covers(self.lanes[lane].knows, kind, earlier))
    }

    /// Whether the atomics on a cell up to a time are over, as far as `lane` can tell. They are in
    /// order without any fence, and one that has given its result is over. So the group that sees
    /// that it came last may reset a counter.
    pub fn has_seen_atomics(&self, at: (Subject, usize), time: Time, lane: usize) -> bool {
        let kind = at.0.memory_kind();
        let last = self.mailboxes[kind as usize].get(&at).and_then(|mailbox| mailbox.last_heeded);
        self.rely_if(last.filter(|last| last.time >= time).is_some_and(|last| {
            let has_met = last.lane == lane
                || self.last_sync.is_some_and(|sync| sync.time > last.time)
                || self.has_exchanged(last, lane);
            (last.group == self.group && has_met) || self.is_handed_off(kind, last, lane)
        }))
    }

    fn rely_if(&self, is_handed_off: bool) -> bool {
        self.has_handed_off.set(self.has_handed_off.get() || is_handed_off);
        is_handed_off
    }

    /// Whether any access has been excused by a hand-off.
    pub fn has_handed_off(&self) -> bool {
        self.has_handed_off.get()
    }

    /// Whether `earlier` and `lane` are of one wave, and have both been in a wave operation since.
    pub fn has_exchanged(&self, earlier: Moment, lane: usize) -> bool {
        earlier.group == self.group
            && earlier.lane / self.wave_size == lane / self.wave_size
            && earlier.time < self.lanes[earlier.lane].exchanged.min(self.lanes[lane].exchanged)
    }

    /// Whether a barrier has since ordered all that any thread of its group did at a time.
    pub fn is_synced(&self, kind: MemoryKind, time: Time) -> bool {
        time < self.all_synced[kind as usize]
    }

    /// Whether a lane has seen the result of any atomic made at or after a time.
    pub fn has_heeded_since(&self, lane: usize, time: Time) -> bool {
        self.lanes[lane].heeded >= time
    }

    /// Whether a fence and then an atomic followed an access, whoever may have heard of it.
    pub fn is_released(&self, kind: MemoryKind, access: Moment) -> bool {
        self.graph.has_fence_after(kind, access)
    }

    /// Whether any thread has fenced and then changed a resource with an atomic.
    pub fn has_releases(&self) -> bool {
        let mut mailboxes = self.mailboxes[MemoryKind::Device as usize].values();
        mailboxes.any(|mailbox| mailbox.knowledge.is_some())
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
