//! Who has accessed each cell of a variable or resource, and whether a new access races with them.
//!
//! A cell keeps a short list, newest first. The threads that made one statement's accesses between
//! two barriers share an entry that holds the lowest and highest of them: if any of them is another
//! thread, or in another wave, so is one of those two.

use groupshared_backend::Result;

use super::order::{Edge, MemoryKind, Moment, Order, Time};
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

/// An access that is being made now.
#[derive(Clone, Copy)]
pub struct Access {
    /// Numbers the statement.
    pub site: u32,
    pub action: Action,
    pub lane: usize,
}

/// An earlier access that the present one races with.
pub struct Race {
    pub cell: usize,
    pub site: u32,
    pub action: Action,
    pub moment: Moment,
    /// The two are ordered, but the resource is not `globallycoherent`.
    pub lacks_coherence: bool,
    pub hidden_by_lockstep: bool,
}

pub struct History {
    kind: MemoryKind,
    is_coherent: bool,
    /// For each cell, a link to its newest entry.
    cells: Vec<Link>,
    entries: Vec<Entry>,
    free: Link,
}

/// An index into the entries plus one, or zero for none.
type Link = u32;

/// Packed, since there is one for each word of an output.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry {
    time: Time,
    group: u32,
    site: u32,
    next: Link,
    lowest: u16,
    highest: u16,
    action: Action,
    /// Every lane from the lowest to the highest took part.
    is_dense: bool,
    /// All that these threads did was to write the value that the cell holds now.
    is_current: bool,
}

/// Bounds the work of an access. What is forgotten beyond it can only hide a race.
const ENTRIES_PER_CELL: usize = 12;
const LOCKSTEP_WIDTH: usize = 32;

impl History {
    pub fn new(kind: MemoryKind, is_coherent: bool, cells: usize) -> Result<Self> {
        Ok(Self { kind, is_coherent, cells: zeros(cells, PURPOSE)?, entries: Vec::new(), free: 0 })
    }

    pub fn start_group(&mut self) {
        if self.kind == MemoryKind::Group && !self.entries.is_empty() {
            self.cells.fill(0);
            self.entries.clear();
            self.free = 0;
        }
    }

    /// Whether each cell has been accessed.
    pub fn touched(&self) -> impl ExactSizeIterator<Item = bool> {
        self.cells.iter().map(|&link| link != 0)
    }

    pub fn record(
        &mut self,
        cell: usize,
        access: Access,
        order: &Order,
        races: &mut Vec<Race>,
    ) -> Result<()> {
        let Access { site, action, lane } = access;
        // A thread that reads back its own write gets that value whoever else writes the same, and
        // whoever writes another races with the write.
        let vouches = |entry: &Entry| {
            entry.is_current && entry.includes(lane) && order.is_recent(entry.group, entry.time)
        };
        if action == Action::Read && self.list(cell).any(vouches) {
            return Ok(());
        }
        // Lockstep does not help lanes that write one cell in one instruction.
        let collides = action.is_write() && self.list(cell).any(|entry| entry.time == order.now);

        let mut is_current = action.is_write();
        let (mut sibling, mut same_site, mut oldest, mut length) = (0, 0, 0, 0);
        let (mut previous, mut link) = (0, self.cells[cell]);
        while link != 0 {
            let entry = *self.entry(link);
            let conflicts = match (entry.action, action) {
                (Action::Read, Action::Read) | (Action::Atomic, Action::Atomic) => false,
                (_, Action::Rewrite) => !entry.is_current,
                _ => true,
            };
            let is_sibling = entry.site == site && order.is_recent(entry.group, entry.time);
            let may_replace = !is_sibling && (action.is_write() || entry.site == site);
            let mut is_replaced = false;
            if conflicts || may_replace {
                match self.compare(&entry, access, order) {
                    Ok(edge) => {
                        is_replaced = may_replace;
                        is_current &= !conflicts || edge == Edge::Barrier;
                    }
                    Err((moment, lacks_coherence)) if conflicts => {
                        let shares_wave = moment.group == order.group
                            && moment.lane / LOCKSTEP_WIDTH == lane / LOCKSTEP_WIDTH;
                        let hidden_by_lockstep = shares_wave && !collides;
                        let Entry { site, action, .. } = entry;
                        races.push(Race {
                            cell,
                            site,
                            action,
                            moment,
                            lacks_coherence,
                            hidden_by_lockstep,
                        });
                    }
                    Err(_) => {}
                }
            }
            if is_replaced {
                self.unlink(cell, previous, link);
            } else {
                self.entry(link).is_current &= matches!(action, Action::Read | Action::Rewrite);
                if entry.site == site {
                    same_site += 1;
                    sibling = if sibling == 0 { link } else { sibling };
                }
                oldest = if entry.action.is_write() && oldest != 0 { oldest } else { link };
                length += 1;
                previous = link;
            }
            link = entry.next;
        }

        if sibling != 0 {
            let entry = self.entry(sibling);
            if order.is_recent(entry.group, entry.time) {
                entry.join(lane, order.now);
                return Ok(());
            }
        }
        // The first and the latest stand for all the groups that ran one statement.
        if same_site >= 2 || length >= ENTRIES_PER_CELL {
            self.remove(cell, if same_site >= 2 { sibling } else { oldest });
        }
        let (time, group, next, lane) = (order.now, order.group, self.cells[cell], lane as u16);
        let (lowest, highest, is_dense) = (lane, lane, true);
        self.cells[cell] = self.insert(Entry {
            time,
            group,
            site,
            next,
            lowest,
            highest,
            action,
            is_dense,
            is_current,
        })?;
        Ok(())
    }

    /// An edge by which the entry's threads come before an access. Or else one of them that does
    /// not, and whether coherence is all that is missing.
    fn compare(
        &self,
        entry: &Entry,
        access: Access,
        order: &Order,
    ) -> Result<Edge, (Moment, bool)> {
        let ends = [entry.lowest, entry.highest].map(usize::from);
        // The farther lane first: it is the one in another wave, if either is.
        let wave = |lane: usize| lane / LOCKSTEP_WIDTH;
        let [far, near] =
            if wave(ends[0]) == wave(access.lane) { [ends[1], ends[0]] } else { ends };
        let edge = |lane| {
            let moment = Moment { group: entry.group, lane, time: entry.time };
            match order.edge(self.kind, moment, access.lane) {
                Some(Edge::HandOff) if !self.is_coherent && entry.group != order.group => {
                    let is_cached = entry.action.is_write()
                        || (entry.action == Action::Atomic && access.action == Action::Read);
                    if is_cached { Err((moment, true)) } else { Ok(Edge::HandOff) }
                }
                Some(edge) => Ok(edge),
                // Atomics on one cell are in order without a fence, so the thread that sees that
                // it came last may reset a counter.
                None if entry.action == Action::Atomic
                    && access.action.is_write()
                    && order.has_observed(access.lane, entry.time) =>
                {
                    Ok(Edge::HandOff)
                }
                None => Err((moment, false)),
            }
        };
        if far == near { edge(far) } else { edge(far).and(edge(near)) }
    }

    fn list(&self, cell: usize) -> impl Iterator<Item = &Entry> {
        let follow = |link: Link| self.entries.get((link as usize).wrapping_sub(1));
        std::iter::successors(follow(self.cells[cell]), move |entry| follow(entry.next))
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
        let (mut previous, mut at) = (0, self.cells[cell]);
        while at != link {
            (previous, at) = (at, self.entry(at).next);
        }
        self.unlink(cell, previous, link);
    }

    fn unlink(&mut self, cell: usize, previous: Link, link: Link) {
        let next = self.entry(link).next;
        match previous {
            0 => self.cells[cell] = next,
            _ => self.entry(previous).next = next,
        }
        self.entry(link).next = std::mem::replace(&mut self.free, link);
    }
}

const PURPOSE: &str = "the record of accesses that finds races";

impl Entry {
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
