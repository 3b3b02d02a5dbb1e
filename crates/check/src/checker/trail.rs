//! Where a group is in the source, and by which calls and blocks it got there.
//!
//! A path of calls is one number, made when the call is, so that an access pays nothing for it.

use std::iter::successors;

use groupshared_ir::{Block, Function, Handle, Span, Statement, StatementKind};
use rustc_hash::FxHashMap;

use super::clock::Time;
use super::numbering::Numbering;

/// The calls in progress. The default is none: the entry point itself.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Path(u32);

/// A place in the source, as reached by one path.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    pub span: Span,
    pub path: Path,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    pub site: Spot,
    pub callee: Handle<Function>,
}

#[derive(Default)]
pub struct Trail<'a> {
    /// Of the running statement.
    pub here: Spot,
    calls: Numbering<Call>,
    /// Outermost first.
    open: Vec<OpenBlock<'a>>,
    /// The index and starting time of each statement of the open blocks in which lanes can leave.
    forks: Vec<(usize, Time)>,
    /// By the address of a block, its first statement that some group has run without all of its threads.
    partial_from: FxHashMap<usize, usize>,
}

struct OpenBlock<'a> {
    block: &'a Block,
    path: Path,
    entered: Time,
    /// How many of its statements have begun, and when the last of them did.
    begun: usize,
    started: Time,
    first_fork: usize,
    is_partial: bool,
}

/// The stretch of a block that ran between an earlier access and the present one.
///
/// The block is the outermost that has begun a statement since, so it is the deepest that holds both.
pub struct Gap<'a> {
    /// Each open block, down to that one, and the index of its running statement.
    open: Vec<(&'a Block, usize)>,
    /// The first of its statements since the earlier access in which lanes can leave.
    first_fork: usize,
    pub path: Path,
    /// The earlier access was in an earlier round of the loop whose block this is.
    pub is_next_round: bool,
}

/// Where a barrier would close a [`Gap`].
pub enum Placement<'a> {
    Before(&'a Statement),
    /// Nowhere, because this statement lets only part of the group get to the gap.
    PartedBy(&'a Statement),
}

impl<'a> Trail<'a> {
    /// Comes before the callee's body is entered.
    pub fn call(&mut self, callee: Handle<Function>) {
        self.here.path = Path(self.calls.number(Call { site: self.here, callee }).get());
    }

    pub fn enter(&mut self, block: &'a Block, now: Time) {
        self.open.push(OpenBlock {
            block,
            path: self.here.path,
            entered: now,
            begun: 0,
            started: now,
            first_fork: self.forks.len(),
            is_partial: false,
        });
    }

    pub fn leave(&mut self) {
        self.forks.truncate(self.open.pop().map_or(0, |left| left.first_fork));
        self.here.path = self.open.last().map(|open| open.path).unwrap_or_default();
    }

    /// `statement` is the next of the innermost block. `is_whole` says that every thread runs it.
    #[inline]
    pub fn start(&mut self, statement: &Statement, is_whole: bool, now: Time) {
        use StatementKind::{Call, If, Loop, Switch};
        self.here.span = statement.span;
        let Some(open) = self.open.last_mut() else { return };
        if !is_whole && !std::mem::replace(&mut open.is_partial, true) {
            let first = self.partial_from.entry(open.block.as_ptr().addr()).or_insert(open.begun);
            *first = open.begun.min(*first);
        }
        if matches!(statement.kind, Call { .. } | If { .. } | Loop { .. } | Switch { .. }) {
            self.forks.push((open.begun, now));
        }
        (open.begun, open.started) = (open.begun + 1, now);
    }

    /// Innermost first.
    pub fn calls(&self, path: Path) -> impl Iterator<Item = Call> {
        let last = |Path(number)| (number != 0).then(|| self.calls.item(number));
        successors(last(path), move |call| last(call.site.path))
    }

    /// The call, made on `path`, that leads to a spot. Nothing if the spot is itself on that path.
    pub fn call_towards(&self, spot: Spot, path: Path) -> Option<Call> {
        self.calls(spot.path).find(|call| call.site.path == path)
    }

    /// Where two spots are as seen from the deepest call that they share.
    pub fn parting(&self, spots: [Spot; 2]) -> [Span; 2] {
        let [a, b] = spots.map(|spot| {
            let sites = self.calls(spot.path).map(|call| call.site.span);
            [spot.span].into_iter().chain(sites).collect::<Vec<_>>()
        });
        let mut pairs = a.iter().rev().zip(b.iter().rev());
        pairs.find(|(a, b)| a != b).map_or(spots.map(|spot| spot.span), |(&a, &b)| [a, b])
    }

    /// Nothing if the running statement had begun by then.
    pub fn gap_since(&self, time: Time) -> Option<Gap<'a>> {
        let depth = self.open.iter().position(|open| open.started > time)?;
        let shared = &self.open[depth];
        let end = self.open.get(depth + 1).map_or(self.forks.len(), |inner| inner.first_fork);
        let fork = self.forks[shared.first_fork..end].iter().find(|fork| fork.1 > time);
        let open: Vec<_> = self.open[..=depth].iter().map(|o| (o.block, o.begun - 1)).collect();
        let holder = depth.checked_sub(1).map(|outer| &open[outer].0[open[outer].1].kind);
        Some(Gap {
            first_fork: fork.map_or(shared.begun, |fork| fork.0),
            path: shared.path,
            is_next_round: shared.entered >= time
                && matches!(holder, Some(StatementKind::Loop { .. })),
            open,
        })
    }

    /// Learns where the groups of another core have parted.
    pub fn pool(&mut self, other: &Self) {
        for (&block, &first) in &other.partial_from {
            self.partial_from
                .entry(block)
                .and_modify(|own| *own = first.min(*own))
                .or_insert(first);
        }
    }

    /// Best asked after the last group, which is often the only one to part at a range test.
    pub fn place(&self, gap: &Gap<'a>) -> Placement<'a> {
        let mut holder = None;
        for (depth, &(block, running)) in gap.open.iter().enumerate() {
            let partial_from = self.partial_from.get(&block.as_ptr().addr());
            if let Some(&first) = partial_from.filter(|&&first| first <= running) {
                let is_shared = depth + 1 == gap.open.len();
                return match first.checked_sub(1) {
                    Some(fork) if is_shared && fork >= gap.first_fork => {
                        Placement::Before(&block[fork])
                    }
                    Some(fork) => Placement::PartedBy(&block[fork]),
                    None => Placement::PartedBy(holder.unwrap_or(&block[0])),
                };
            }
            holder = Some(&block[running]);
        }
        Placement::Before(holder.expect("a gap has a block"))
    }
}
