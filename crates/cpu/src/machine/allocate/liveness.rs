//! Where each value is live, and how soon it is next used.

use std::ops::Range;

use super::flow::{Flow, Position};
use crate::machine::mir::{Function, Opcode, Value};

pub(super) struct Liveness {
    /// Zero for values that exist on entry.
    pub definitions: Vec<Position>,
    /// Each value's uses in order, from `use_starts[value]`.
    uses: Vec<Use>,
    use_starts: Vec<u32>,
    /// The positions after which each value is live, in order, from `range_starts[value]`.
    ranges: Vec<Range<Position>>,
    range_starts: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Use {
    position: Position,
    block: u32,
    cold: bool,
}

/// What leaving a loop adds to the distance to a use: more than any stretch of code.
const LOOP_EXIT: u64 = 1 << 32;
/// A value whose last use is more blocks away than this counts as live in all of them, since searching
/// them for every such value would take too long. Tests need it low to get there.
const FAR: usize = if cfg!(test) { 24 } else { 1024 };

impl Liveness {
    pub fn new(function: &Function<impl Opcode>, flow: &Flow) -> Self {
        let count = function.banks.len();
        let (mut definitions, mut defining_blocks) = (vec![0; count], vec![0; count]);
        let mut all_uses = Vec::with_capacity(2 * function.instructions.len());
        let mut use_starts = vec![0u32; count + 2];
        for (index, block) in function.blocks.iter().enumerate() {
            let mut define = |value: Value, position| {
                if !value.is_pinned() {
                    (definitions[value], defining_blocks[value]) = (position, index);
                }
            };
            let mut record = |value: Value, position| {
                use_starts[value.index() + 2] += 1;
                all_uses.push((value, Use { position, block: index as u32, cold: block.cold }));
            };
            let mut position = flow.starts[index];
            block.parameters.iter().for_each(|&parameter| define(parameter, position));
            for inst in &function.instructions[block.instructions.clone()] {
                position += 1;
                inst.for_each_use(|value| record(value, position));
                inst.result.into_iter().for_each(|result| define(result, position));
            }
            block.end.arguments().iter().for_each(|&argument| record(argument, position + 1));
        }
        // A counting sort by value, which leaves each start one place further down.
        for index in 1..use_starts.len() {
            use_starts[index] += use_starts[index - 1];
        }
        let mut uses = vec![Use::default(); all_uses.len()];
        for (value, found) in all_uses {
            let next = &mut use_starts[value.index() + 1];
            uses[*next as usize] = found;
            *next += 1;
        }
        let (ranges, range_starts) = (Vec::with_capacity(count), vec![0]);
        let mut liveness = Self { definitions, uses, use_starts, ranges, range_starts };
        let mut search = Search {
            flow,
            visited: vec![None; function.blocks.len()],
            pending: Vec::new(),
            found: Vec::new(),
        };
        for value in (0..count).map(Value::new) {
            let (start, block) = (liveness.definitions[value], defining_blocks[value]);
            match liveness.uses(value).last() {
                _ if value.is_pinned() || function.constants[value].is_some() => {
                    liveness.ranges.push(0..Position::MAX);
                }
                None => {}
                Some(last) if last.block as usize == block => {
                    liveness.ranges.push(start..last.position);
                }
                Some(last)
                    if (block + FAR..flow.bypassed_at[block]).contains(&(last.block as usize)) =>
                {
                    let entered = flow.outermost_loop_entered(last.block as usize, start);
                    liveness
                        .ranges
                        .push(start..entered.map_or(last.position, |it| it.positions.end));
                }
                Some(_) => {
                    search.run(value, block, start, liveness.uses(value));
                    liveness.ranges.append(&mut search.found);
                }
            }
            liveness.range_starts.push(liveness.ranges.len() as u32);
        }
        liveness
    }

    fn uses(&self, value: Value) -> &[Use] {
        &self.uses[self.use_starts[value] as usize..self.use_starts[value.index() + 1] as usize]
    }

    pub fn ranges(&self, value: Value) -> &[Range<Position>] {
        let (start, end) = (self.range_starts[value], self.range_starts[value.index() + 1]);
        &self.ranges[start as usize..end as usize]
    }

    /// A position after which a value is never live.
    pub fn end(&self, value: Value) -> Position {
        self.ranges(value).last().map_or(self.definitions[value], |range| range.end)
    }

    #[inline]
    pub fn is_live_after(&self, value: Value, position: Position) -> bool {
        match self.ranges(value) {
            [only] => only.contains(&position),
            ranges => {
                let next = ranges.partition_point(|range| range.end <= position);
                ranges.get(next).is_some_and(|range| range.start <= position)
            }
        }
    }

    /// Whether the code uses a value in the stretch after a position.
    pub fn is_used_within(&self, value: Value, position: Position, stretch: Position) -> bool {
        let uses = self.uses(value);
        let next = uses.partition_point(|found| found.position <= position);
        uses.get(next).is_some_and(|found| found.position - position <= stretch)
    }

    /// When a value is next used, as a position that goes on rising round loops and leaps on
    /// leaving one. Uses in cold blocks count only if `cold`.
    pub fn next_use(&self, flow: &Flow, value: Value, at: (usize, Position), cold: bool) -> u64 {
        let (block, position) = at;
        let uses = self.uses(value);
        let first_after = |position| {
            const PATIENCE: usize = 16;
            let later = &uses[uses.partition_point(|found| found.position <= position)..];
            let found = later.iter().take(PATIENCE).find(|found| cold || !found.cold);
            found.map(|found| found.position)
        };
        let (ahead, mut exits) = (first_after(position), 0);
        for around in flow.loops_around(block) {
            let Range { start, end } = around.positions;
            if ahead.is_some_and(|ahead| ahead < end) {
                break;
            } else if self.definitions[value] < start
                && let Some(first) = first_after(start).filter(|&first| first < end)
            {
                return exits + u64::from(end + (first - start));
            }
            exits += LOOP_EXIT;
        }
        ahead.map_or(u64::MAX / 4, |ahead| exits + u64::from(ahead))
    }
}

/// Walks back from the uses of a value to its definition.
struct Search<'a> {
    flow: &'a Flow,
    /// For each block, the last value that was found to be live on entry.
    visited: Vec<Option<Value>>,
    /// Blocks, each with a position up to which the value is live in it.
    pending: Vec<(usize, Position)>,
    found: Vec<Range<Position>>,
}

impl Search<'_> {
    fn run(&mut self, value: Value, defining_block: usize, definition: Position, uses: &[Use]) {
        let flow = self.flow;
        self.pending.extend(uses.iter().map(|found| (found.block as usize, found.position)));
        while let Some((mut block, mut end)) = self.pending.pop() {
            if block == defining_block {
                self.found.push(definition..end);
                continue;
            }
            // A value that enters a loop is live throughout it.
            if let Some(outermost) = flow.outermost_loop_entered(block, definition) {
                (block, end) = (*outermost.blocks.start(), outermost.positions.end);
            }
            self.found.push(flow.starts[block]..end);
            if self.visited[block].replace(value) != Some(value) {
                let sources = flow.forward_predecessors(block);
                self.pending.extend(sources.map(|source| (source, flow.starts[source + 1])));
            }
        }
        self.found.sort_unstable_by_key(|range| range.start);
        self.found.dedup_by(|next, merged| {
            let touches = next.start <= merged.end;
            if touches {
                merged.end = merged.end.max(next.end);
            }
            touches
        });
    }
}
