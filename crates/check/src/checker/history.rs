//! Who has accessed each cell of a variable or resource, and whether a new access races with them.
//!
//! A cell keeps a short list, newest first. The threads that made one statement's accesses between
//! two barriers share an entry that holds the lowest and highest of them: if any of them is another
//! thread, or in another wave, so is one of those two. An entry is dropped once a write is ordered after
//! it, or when the list is full. So every race that is reported is real, but one can be missed.

use std::num::NonZeroU32;

use groupshared_backend::Result;
use rustc_hash::FxHashMap;

use super::Subject;
use super::clock::{MemoryKind, Moment, Time};
use super::order::{Edge, Order};
use crate::memory::{reserve, zeros};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    Read,
    Write,
    /// A write of the value that is already there.
    Rewrite,
    Atomic,
}

impl Action {
    pub fn writing(old: &[u8], new: &[u8]) -> Self {
        if old == new { Self::Rewrite } else { Self::Write }
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::Rewrite)
    }
}

/// Numbers a statement that accesses memory, as reached by one path of calls.
pub type Site = NonZeroU32;

/// An access that is being made now.
#[derive(Clone, Copy)]
pub struct Access {
    pub site: Site,
    pub action: Action,
    pub lane: usize,
}

/// An earlier access that the present one races with.
pub struct Race {
    pub cell: usize,
    pub site: Site,
    pub moment: Moment,
    /// The two are ordered, but the resource is not `globallycoherent`.
    pub lacks_coherence: bool,
    pub hidden_by_lockstep: bool,
}

/// A thread of an entry that does not come before an access.
#[derive(Clone, Copy)]
struct Unordered {
    lane: u16,
    lacks_coherence: bool,
}

type Comparison = Result<Edge, Unordered>;

pub struct History {
    subject: Subject,
    kind: MemoryKind,
    is_coherent: bool,
    /// For each cell, a link to its newest entry.
    cells: Heads,
    entries: Vec<Entry>,
    free: Link,
    /// Of the latest write or atomic.
    last_change: Time,
    /// The one group that the entries are about, if no other can race with it.
    group: Option<u32>,
}

enum Heads {
    All(Vec<Link>),
    /// For a resource, of which one group reaches little.
    Reached(FxHashMap<usize, Link>),
}

impl Heads {
    #[inline]
    fn get(&self, cell: usize) -> Link {
        match self {
            Self::All(links) => links[cell],
            Self::Reached(links) => links.get(&cell).copied().unwrap_or(0),
        }
    }

    #[inline]
    fn set(&mut self, cell: usize, link: Link) {
        match self {
            Self::All(links) => links[cell] = link,
            Self::Reached(links) => drop(links.insert(cell, link)),
        }
    }
}

/// An index into the entries plus one, or zero for none.
type Link = u32;

/// Small, since there is one for each word of an output.
#[derive(Clone, Copy)]
struct Entry {
    time: Time,
    group: u32,
    site: Site,
    /// An access by the same threads that this write took the place of. Another thread's write of
    /// the same value does not race with this one, but does with that.
    replaced: Option<Site>,
    next: Link,
    lowest: u16,
    highest: u16,
    action: Action,
    /// Every lane from the lowest to the highest took part.
    is_dense: bool,
    /// These threads wrote the value that the cell holds now.
    is_current: bool,
}

/// Bounds the work of an access. What is forgotten beyond it can only hide a race.
const ENTRIES_PER_CELL: usize = 12;
const LOCKSTEP_WIDTH: usize = 32;

impl History {
    /// One that `is_local` is about one group at a time.
    pub fn new(subject: Subject, is_coherent: bool, cells: usize, is_local: bool) -> Result<Self> {
        let kind = subject.memory_kind();
        let cells = match is_local && kind == MemoryKind::Device {
            true => Heads::Reached(FxHashMap::default()),
            false => Heads::All(zeros(cells, PURPOSE)?),
        };
        Ok(Self {
            subject,
            kind,
            is_coherent,
            cells,
            entries: Vec::new(),
            free: 0,
            last_change: 0,
            group: is_local.then_some(0),
        })
    }

    fn start_group(&mut self, group: u32) {
        match &mut self.cells {
            Heads::All(links) => links.fill(0),
            Heads::Reached(links) => links.clear(),
        }
        self.entries.clear();
        (self.free, self.group) = (0, Some(group));
    }

    pub fn is_touched(&self, cell: usize) -> bool {
        self.cells.get(cell) != 0
    }

    #[inline]
    pub fn record(
        &mut self,
        cell: usize,
        access: Access,
        order: &Order,
        races: &mut Vec<Race>,
    ) -> Result<()> {
        if self.group.is_some_and(|group| group != order.group) {
            self.start_group(order.group);
        }
        let Access { site, action, lane } = access;
        let is_recent = |entry: &Entry| order.is_recent(entry.group, entry.time);
        let mut replaced = None;
        if action != Action::Read {
            self.last_change = order.now;
            replaced = self.judge(cell, access, order, races);
        }
        let may_race = action == Action::Read
            && (self.kind == MemoryKind::Device || !order.is_synced(self.kind, self.last_change));
        let (mut newest, known) = (None, races.len());
        for (link, entry) in self.list(cell) {
            if entry.site == site && newest.is_none() {
                newest = Some((link, entry));
            }
            if !may_race || entry.action == Action::Read {
                continue;
            }
            // A thread that reads back its own write gets that value whoever else writes the same,
            // and whoever writes another races with the write.
            if entry.is_current && entry.includes(lane) && is_recent(entry) {
                races.truncate(known);
                return Ok(());
            }
            if let Err(unordered) = self.compare(cell, entry, access, order) {
                races.push(entry.race(cell, unordered, lane, order));
            }
        }
        if let Some((link, entry)) = newest
            && is_recent(entry)
            && entry.replaced == replaced
        {
            self.entry(link).join(lane, order.now);
            return Ok(());
        }
        self.add(cell, access, replaced, order)
    }

    #[inline(never)]
    fn add(
        &mut self,
        cell: usize,
        access: Access,
        replaced: Option<Site>,
        order: &Order,
    ) -> Result<()> {
        let Access { site, action, lane } = access;
        self.make_room(cell, access, order);
        let (lowest, highest) = (lane as u16, lane as u16);
        let link = self.insert(Entry {
            time: order.now,
            group: order.group,
            next: self.cells.get(cell),
            is_dense: true,
            is_current: action.is_write(),
            site,
            replaced,
            lowest,
            highest,
            action,
        })?;
        self.cells.set(cell, link);
        Ok(())
    }

    /// Finds the entries that a write or an atomic races with. A write drops those that come before it, since
    /// whatever races with them races with it too; this returns one for [`Entry::replaced`].
    #[inline(never)]
    fn judge(
        &mut self,
        cell: usize,
        access: Access,
        order: &Order,
        races: &mut Vec<Race>,
    ) -> Option<Site> {
        let action = access.action;
        // Lockstep does not help lanes that write one cell in one instruction.
        let collides = action.is_write() && self.list(cell).any(|(_, e)| e.time == order.now);
        let (mut replaced, mut next) = (None, self.cells.get(cell));
        while next != 0 {
            let (link, entry) = (next, *self.entry(next));
            next = entry.next;
            self.entry(link).is_current &= action == Action::Rewrite;
            let rival = match (entry.action, action) {
                (Action::Atomic, Action::Atomic) => continue,
                (_, Action::Rewrite) if entry.is_current => entry.replaced,
                _ => Some(entry.site),
            };
            match self.compare(cell, &entry, access, order) {
                Ok(_) if !action.is_write() => {}
                // Other threads may have seen an atomic that no barrier follows.
                Ok(Edge::SameThread) if entry.action == Action::Atomic => {}
                Ok(edge) => {
                    replaced = replaced.or(rival.filter(|_| edge == Edge::SameThread));
                    self.remove(cell, link);
                }
                Err(unordered) => races.extend(rival.map(|site| {
                    let race = entry.race(cell, unordered, access.lane, order);
                    Race { site, hidden_by_lockstep: race.hidden_by_lockstep && !collides, ..race }
                })),
            }
        }
        replaced
    }

    /// Drops an entry, if need be, before one is added. For each statement at most two are kept:
    /// the first and the latest stand for all the groups that ran it.
    fn make_room(&mut self, cell: usize, access: Access, order: &Order) {
        let alike = |index| self.list(cell).filter(|(_, e)| e.site == access.site).nth(index);
        let is_past = |entry: &Entry| {
            let is_before = |moment| order.direct_edge(self.kind, moment, access.lane).is_some();
            [entry.lowest, entry.highest].map(|lane| entry.moment(lane)).into_iter().all(is_before)
        };
        let spare = match alike(0) {
            Some((link, _)) if alike(1).is_some() => Some(link),
            Some((link, entry)) if is_past(entry) => Some(link),
            _ if self.list(cell).count() < ENTRIES_PER_CELL => None,
            _ => {
                let oldest = self.list(cell).min_by_key(|(_, e)| (e.action.is_write(), e.time));
                oldest.map(|(link, _)| link)
            }
        };
        if let Some(link) = spare {
            self.remove(cell, link);
        }
    }

    /// An edge by which the entry's threads come before an access, or else one of them that does not.
    #[inline(always)]
    fn compare(&self, cell: usize, entry: &Entry, access: Access, order: &Order) -> Comparison {
        // The farther lane first: it is the one in another wave, if either is.
        let (far, near) = match shares_wave(entry.lowest, access.lane) {
            true => (entry.highest, entry.lowest),
            false => (entry.lowest, entry.highest),
        };
        let edge = self.edge(cell, entry, far, access, order);
        if far == near { edge } else { edge.and(self.edge(cell, entry, near, access, order)) }
    }

    /// The same for one of its threads.
    #[inline(always)]
    fn edge(
        &self,
        cell: usize,
        entry: &Entry,
        lane: u16,
        access: Access,
        order: &Order,
    ) -> Comparison {
        match order.direct_edge(self.kind, entry.moment(lane), access.lane) {
            Some(edge) => Ok(edge),
            None if entry.action.is_write() && order.knows_nothing(access.lane) => {
                Err(Unordered { lane, lacks_coherence: false })
            }
            None => (self.indirect_edge(cell, entry.action, entry.moment(lane), access, order))
                .map_err(|lacks_coherence| Unordered { lane, lacks_coherence }),
        }
    }

    /// Fails with whether coherence is all that is missing.
    #[inline(never)]
    fn indirect_edge(
        &self,
        cell: usize,
        earlier: Action,
        moment: Moment,
        Access { action, lane, .. }: Access,
        order: &Order,
    ) -> Result<Edge, bool> {
        if earlier == Action::Read && order.has_exchanged(moment, lane) {
            return Ok(Edge::Exchange);
        }
        let is_atomic = earlier == Action::Atomic;
        let may_be_cached =
            !self.is_coherent && (earlier.is_write() || is_atomic && action == Action::Read);
        let is_stale = if order.is_handed_off(self.kind, moment, lane) {
            may_be_cached && moment.group != order.group
        } else if is_atomic && order.has_seen_atomics((self.subject, cell), moment.time, lane) {
            may_be_cached
        } else {
            return Err(false);
        };
        if is_stale { Err(true) } else { Ok(Edge::HandOff) }
    }

    #[inline(always)]
    fn list(&self, cell: usize) -> impl Iterator<Item = (Link, &Entry)> {
        let mut next = self.cells.get(cell);
        std::iter::from_fn(move || {
            let entry = self.entries.get((next as usize).wrapping_sub(1))?;
            Some((std::mem::replace(&mut next, entry.next), entry))
        })
    }

    fn entry(&mut self, link: Link) -> &mut Entry {
        &mut self.entries[link as usize - 1]
    }

    fn insert(&mut self, entry: Entry) -> Result<Link> {
        let link = self.free;
        if link != 0 {
            self.free = std::mem::replace(self.entry(link), entry).next;
            return Ok(link);
        }
        reserve(&mut self.entries, 1, PURPOSE)?;
        self.entries.push(entry);
        Ok(self.entries.len() as Link)
    }

    fn remove(&mut self, cell: usize, link: Link) {
        let next = self.entry(link).next;
        let previous = self.list(cell).find(|(_, entry)| entry.next == link);
        match previous.map(|(previous, _)| previous) {
            Some(previous) => self.entry(previous).next = next,
            None => self.cells.set(cell, next),
        }
        self.entry(link).next = std::mem::replace(&mut self.free, link);
    }
}

pub const PURPOSE: &str = "the record of accesses that finds races";

fn shares_wave(earlier: u16, lane: usize) -> bool {
    usize::from(earlier) / LOCKSTEP_WIDTH == lane / LOCKSTEP_WIDTH
}

impl Entry {
    #[inline]
    fn race(&self, cell: usize, earlier: Unordered, lane: usize, order: &Order) -> Race {
        Race {
            cell,
            site: self.site,
            moment: self.moment(earlier.lane),
            lacks_coherence: earlier.lacks_coherence,
            hidden_by_lockstep: self.group == order.group && shares_wave(earlier.lane, lane),
        }
    }

    fn moment(&self, lane: u16) -> Moment {
        Moment { group: self.group, lane: lane.into(), time: self.time }
    }

    fn includes(&self, lane: usize) -> bool {
        let (lane, lowest, highest) = (lane as u16, self.lowest, self.highest);
        lane == lowest || lane == highest || (self.is_dense && lowest < lane && lane < highest)
    }

    fn join(&mut self, lane: usize, time: Time) {
        let lane = lane as u16;
        self.is_dense &= lane + 1 >= self.lowest && lane <= self.highest + 1;
        (self.lowest, self.highest) = (lane.min(self.lowest), lane.max(self.highest));
        self.time = time;
    }
}
