//! The control flow of a function: positions, predecessors and loops.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

use crate::machine::mir::{Function, Opcode};

/// A point in the order of the code. A block has one for its parameters, one for each instruction
/// and one for its end.
pub(super) type Position = u32;

pub(in crate::machine) struct Flow {
    /// Where each block starts, and then where the last one stops.
    pub(super) starts: Vec<Position>,
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    pub loops: Vec<Loop>,
    /// For each block, the innermost loop around it.
    pub innermost: Vec<Option<usize>>,
    /// For each block, the first later one that can be reached without it.
    pub(super) bypassed_at: Vec<usize>,
}

pub(in crate::machine) struct Loop {
    /// From the header to the last block that jumps back to it or to an inner loop.
    pub blocks: RangeInclusive<usize>,
    pub(super) positions: Range<Position>,
    parent: Option<usize>,
    pub has_inner_loops: bool,
}

impl Flow {
    pub fn new(function: &Function<impl Opcode>) -> Self {
        let count = function.blocks.len();
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); count];
        let mut starts = vec![0];
        for (index, block) in function.blocks.iter().enumerate() {
            block.end.successors().for_each(|successor| predecessors[successor].push(index));
            starts.push(starts[index] + block.instructions.len() as Position + 2);
        }
        let ends = loop_ends(&predecessors);
        let (mut loops, mut innermost) = (Vec::<Loop>::new(), Vec::with_capacity(count));
        let mut current: Option<usize> = None;
        for block in 0..count {
            while let Some(left) = current.filter(|&open| !loops[open].blocks.contains(&block)) {
                current = loops[left].parent;
            }
            if let Some(last) = ends[block] {
                if let Some(parent) = current {
                    loops[parent].has_inner_loops = true;
                }
                let (blocks, positions) = (block..=last, starts[block]..starts[last + 1]);
                loops.push(Loop { blocks, positions, parent: current, has_inner_loops: false });
                current = Some(loops.len() - 1);
            } else if let Some(open) = current {
                let is_inside = |block| loops[open].blocks.contains(block);
                assert!(predecessors[block].iter().all(is_inside), "a loop has one way in");
            }
            innermost.push(current);
        }
        Self { starts, bypassed_at: bypasses(&predecessors), predecessors, loops, innermost }
    }

    /// The loops around a block, innermost first.
    pub(super) fn loops_around(&self, block: usize) -> impl Iterator<Item = &Loop> {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent)
            .map(|index| &self.loops[index])
    }

    /// Of the loops round a block, the outermost that starts after a position.
    pub(super) fn outermost_loop_entered(&self, block: usize, from: Position) -> Option<&Loop> {
        self.loops_around(block).take_while(|it| from < it.positions.start).last()
    }

    pub fn loop_headed_by(&self, block: usize) -> Option<&Loop> {
        self.loops_around(block).next().filter(|found| *found.blocks.start() == block)
    }

    pub(super) fn forward_predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.predecessors[block].iter().copied().filter(move |&from| from < block)
    }
}

/// For each block that heads a loop, the last block of that loop.
fn loop_ends(predecessors: &[SmallVec<[usize; 2]>]) -> Vec<Option<usize>> {
    let mut ends = vec![None; predecessors.len()];
    // The later loops that no other one contains yet, the earliest on top.
    let mut later: Vec<(usize, usize)> = Vec::new();
    for (header, sources) in predecessors.iter().enumerate().rev() {
        if let Some(mut last) = sources.last().copied().filter(|&last| last >= header) {
            while let Some((_, inner_last)) = later.pop_if(|(inner, _)| *inner <= last) {
                last = last.max(inner_last);
            }
            later.push((header, last));
            ends[header] = Some(last);
        }
    }
    ends
}

/// For each block, the first later one that a block before it leads to, or else the count.
fn bypasses(predecessors: &[SmallVec<[usize; 2]>]) -> Vec<usize> {
    let mut bypassed_at = vec![predecessors.len(); predecessors.len()];
    let mut open = Vec::new();
    for (block, sources) in predecessors.iter().enumerate() {
        while let Some(passed) = open.pop_if(|it| sources.first().is_some_and(|first| first < it)) {
            bypassed_at[passed] = block;
        }
        open.push(block);
    }
    bypassed_at
}
