//! Cheap proofs that memory has no race, and that groups do not affect each other.
//!
//! A cell has one word, which says who has accessed it since the last barrier and in what manner.
//! All is well if that is one thread, or if they all read, or if they all make atomics. Anything else
//! may still be in order, by a hand-off or a write of the same value, but it takes a history to tell.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use groupshared_backend::Result;
use groupshared_ir::{AtomicOp, Handle, Resource, Scalar};

use super::history::PURPOSE;
use super::{Action, Subject, Task};
use crate::growing::Growing;
use crate::memory::zeros;
use crate::plan::Plan;
use crate::stage::Stage;

/// In the place of a lane, stands for several.
const SEVERAL: u32 = 1 << 10;
const LANE: u32 = 2 * SEVERAL - 1;

/// For the groupshared memory of one core. From the top, a word has the number of a stretch between
/// barriers, whether there were atomics and whether there were reads (a write is both), and a lane.
pub struct Screen {
    cells: Vec<u32>,
    stretch: u32,
}

impl Screen {
    const READ: u32 = LANE + 1;
    const ATOMIC: u32 = 2 * Self::READ;
    const WRITE: u32 = Self::READ | Self::ATOMIC;
    const STRETCH: u32 = 2 * Self::ATOMIC;
    const CLASH: u32 = Self::WRITE | SEVERAL;

    pub fn new(cells: usize) -> Self {
        Self { cells: vec![0; cells], stretch: 0 }
    }

    /// Everything so far comes before everything from now on.
    pub fn sync(&mut self) {
        self.stretch = self.stretch.checked_add(Self::STRETCH).unwrap_or_else(|| {
            self.cells.fill(0);
            Self::STRETCH
        });
    }

    #[inline]
    pub fn admits(&mut self, action: Action, cell: usize, lane: usize) -> bool {
        let access = self.access(action) | lane as u32;
        Self::note(&mut self.cells[cell], access)
    }

    /// The lanes go to their offsets from `start`, or else all to that.
    pub fn admits_all(
        &mut self,
        action: Action,
        start: usize,
        offsets: Option<&[u32]>,
        lanes: &[usize],
    ) -> bool {
        let (access, cells) = (self.access(action), &mut self.cells[start..]);
        match (offsets, lanes) {
            (None, &[lane]) => Self::note(&mut cells[0], access | lane as u32),
            (None, _) => Self::note(&mut cells[0], access | SEVERAL),
            (Some(offsets), _) => lanes.iter().all(|&lane| {
                let cell = &mut cells[offsets[lane] as usize];
                // One more among several that do the same changes nothing.
                *cell | LANE >> 1 == access | LANE || Self::note(cell, access | lane as u32)
            }),
        }
    }

    fn access(&self, action: Action) -> u32 {
        self.stretch
            | match action {
                Action::Read => Self::READ,
                Action::Atomic => Self::ATOMIC,
                Action::Write | Action::Rewrite => Self::WRITE,
            }
    }

    #[inline]
    fn note(cell: &mut u32, access: u32) -> bool {
        let difference = *cell ^ access;
        let joined = *cell | access | if difference & LANE != 0 { SEVERAL } else { 0 };
        *cell = if difference >= Self::STRETCH { access } else { joined };
        *cell & Self::CLASH != Self::CLASH
    }
}

/// How a cell of a resource is accessed. Two manners together are a third.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Manner(u8);

impl Manner {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    /// Atomics whose order matters. Each later number is for one operation whose order does not.
    pub const ATOMIC: Self = Self(3);
    const ADD: Self = Self(4);
    const XOR: Self = Self(5);

    pub fn of_atomic(op: AtomicOp, scalar: Scalar, is_heeded: bool) -> Self {
        match op {
            _ if is_heeded || scalar.size() != 4 => Self::ATOMIC,
            AtomicOp::Exchange | AtomicOp::CompareExchange(_) => Self::ATOMIC,
            AtomicOp::Add => Self::ADD,
            AtomicOp::Xor => Self::XOR,
            AtomicOp::And => Self(6),
            AtomicOp::Or => Self(7),
            AtomicOp::Min => Self(8 + u8::from(scalar.is_signed())),
            AtomicOp::Max => Self(10 + u8::from(scalar.is_signed())),
        }
    }

    /// For when it matters which atomics change the cell. Only for a sum is that the same in any order.
    pub fn if_changes_matter(self) -> Self {
        if self.0 > Self::XOR.0 { Self::ATOMIC } else { self }
    }

    fn and(self, other: Self) -> Self {
        match self.0.min(other.0) >= Self::ATOMIC.0 {
            _ if self == other => self,
            true => Self::ATOMIC,
            false => Self::WRITE,
        }
    }
}

impl From<Action> for Manner {
    fn from(action: Action) -> Self {
        match action {
            Action::Read => Self::READ,
            Action::Write | Action::Rewrite => Self::WRITE,
            Action::Atomic => Self::ATOMIC,
        }
    }
}

/// The running group, and how many barriers it has passed that order resources.
#[derive(Clone, Copy, Default)]
pub struct Claimant(u64);

impl Claimant {
    pub fn of_group(number: u32) -> Self {
        Self(u64::from(number) << Claim::GROUP)
    }

    /// Once the count is full, later barriers go unseen, which can only raise a doubt.
    pub fn sync(&mut self) {
        if self.0 as u32 >> Claim::STRETCH != u32::MAX >> Claim::STRETCH {
            self.0 += 1 << Claim::STRETCH;
        }
    }

    #[inline]
    pub fn making(self, Manner(manner): Manner, lane: usize) -> Claim {
        let manner = u64::from(manner);
        Claim(self.0 | manner << Claim::EVER | manner << Claim::LATELY | lane as u64)
    }
}

/// An access to a cell of a resource, or all that there have been. Zero is none.
///
/// From the top it has a group, that group's stretch between barriers, whether other groups came too,
/// the manner of every access, the manner of those in the stretch, and a lane.
#[derive(Clone, Copy)]
pub struct Claim(u64);

/// What two accesses to a cell may do to each other.
pub enum Clash {
    /// Race, within a group.
    Threads,
    /// Race, between groups.
    Groups,
    /// Give other results if their groups change places.
    Order,
}

impl Claim {
    const LATELY: u32 = 11;
    const EVER: u32 = 15;
    const OTHER_GROUPS: u64 = 1 << 19;
    const STRETCH: u32 = 20;
    const GROUP: u32 = 32;

    fn manner(self, at: u32) -> Manner {
        Manner((self.0 >> at) as u8 & 15)
    }

    fn and(self, new: Self) -> (Self, Result<(), Clash>) {
        let both = |at| self.manner(at).and(new.manner(at));
        let (ever, lately, difference) = (both(Self::EVER), both(Self::LATELY), self.0 ^ new.0);
        let ever_bits = u64::from(ever.0) << Self::EVER;
        if difference >> Self::GROUP != 0 || self.0 & Self::OTHER_GROUPS != 0 {
            let verdict = match ever {
                Manner::WRITE => Err(Clash::Groups),
                Manner::ATOMIC => Err(Clash::Order),
                _ => Ok(()),
            };
            return (Self(Self::OTHER_GROUPS | ever_bits), verdict);
        }
        if difference >> Self::STRETCH != 0 {
            return (Self(new.0 & !(15 << Self::EVER) | ever_bits), Ok(()));
        }
        let lane = if difference as u32 & LANE == 0 { new.0 as u32 & LANE } else { SEVERAL };
        let (stretch, lately_bits) =
            (new.0 >> Self::STRETCH << Self::STRETCH, u64::from(lately.0) << Self::LATELY);
        let is_race = lane == SEVERAL && lately == Manner::WRITE;
        let joined = Self(stretch | ever_bits | lately_bits | u64::from(lane));
        (joined, if is_race { Err(Clash::Threads) } else { Ok(()) })
    }
}

/// The screen of the resources, which every core shares.
///
/// Both parties to a clash make a claim, so the second learns of it whichever that is. A run without
/// one has therefore gone just as it would have on one core.
pub struct Claims(Growing<Option<Cells>>);

struct Cells {
    claims: Vec<AtomicU64>,
    /// The kernel only stores, so a cell is likely to be new to each access.
    is_output: bool,
}

impl Cells {
    /// If the resource at a position needs claims.
    fn of(stage: &Stage, plan: &Plan, task: &Task, position: usize) -> Result<Option<Self>> {
        let (view, subject) = (&stage.views[position], Subject::Resource(Handle::new(position)));
        let cells = view.cells.filter(|_| match task {
            Task::Judge(..) => !(plan.is_serial && plan.watches(stage, subject)),
            Task::Execute(_) => !plan.is_serial,
            // These follow a run that judges, and go the same way.
            Task::TraceReads(_) | Task::TraceNonFinite(_) => false,
        });
        let Some(cells) = cells else { return Ok(None) };
        // This is done in place, and touches no page.
        let claims = zeros(cells, PURPOSE)?.into_iter().map(AtomicU64::new).collect();
        Ok(Some(Self { claims, is_output: !(view.footprint.loads || view.footprint.atomics) }))
    }
}

impl Claims {
    pub fn new(stage: &Stage, plan: &Plan, task: &Task) -> Result<Self> {
        let cells = (0..stage.views.first().len()).map(|it| Cells::of(stage, plan, task, it));
        Ok(Self(Growing::new(cells.collect::<Result<_>>()?)))
    }

    /// Comes before the first claim on a descriptor.
    pub fn admit(
        &self,
        stage: &Stage,
        plan: &Plan,
        task: &Task,
        resource: Handle<Resource>,
    ) -> Result<()> {
        self.0.reach(resource.index(), |position| Cells::of(stage, plan, task, position))
    }

    #[inline]
    pub fn covers(&self, resource: Handle<Resource>) -> bool {
        self.0[resource.index()].is_some()
    }

    pub fn is_claimed(&self, resource: Handle<Resource>, cell: usize) -> bool {
        self.0[resource.index()].as_ref().is_some_and(|it| it.claims[cell].load(Relaxed) != 0)
    }

    #[inline]
    pub fn claim(&self, resource: Handle<Resource>, cell: usize, new: Claim) -> Result<(), Clash> {
        let Some(Cells { claims, is_output }) = &self.0[resource.index()] else { return Ok(()) };
        let mut old = if *is_output { 0 } else { claims[cell].load(Relaxed) };
        loop {
            let (joined, verdict) = if old == 0 { (new, Ok(())) } else { Claim(old).and(new) };
            if joined.0 == old {
                return verdict;
            }
            match claims[cell].compare_exchange_weak(old, joined.0, Relaxed, Relaxed) {
                Ok(_) => return verdict,
                Err(found) => old = found,
            }
        }
    }
}
