//! Accesses whose lanes lie side by side in memory, or probably do.

use super::{Widener, transpose};
use crate::lane::{Access, Action, Item, Location, Memory, PADDING};
use crate::vector::{Class, IntOp, Op, Reg, Regs, Size};

/// The most items from one lane's record to the next at which whole vectors are worth moving, and
/// the same for records that are largely wanted.
const MOST_SPARSE: u32 = 8;
const MOST_DENSE: u32 = 32;

/// How an access lies in memory.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// How many lanes of a register lie together.
    lanes: u32,
    /// How many items' worth of memory each lane steps over.
    step: u32,
    is_reversed: bool,
}

impl Run {
    pub fn of(widener: &Widener<'_>, access: &Access, items: &[Item]) -> Option<Self> {
        let Location { memory, index, stride, size } = access.location;
        let progression = widener.facts[index];
        let lanes = progression.run.min(widener.lanes);
        let bytes = progression.stride.unsigned_abs().checked_mul(stride)?;
        let step = bytes / size as u32;
        let fits = lanes >= 4 && (size == Size::Word || lanes == widener.lanes);
        let is_aligned =
            items.iter().all(|item| (item.offset - items[0].offset).is_multiple_of(size as u32));
        // Reading a wide texel, or a part of a record, lane by lane costs little more than testing
        // a guess. These have no bounds to check.
        let is_unchecked = memory.is_global() && widener.is_always_in_range(&items[0]);
        if is_unchecked && !progression.is_exact && (items.len() > 2 || (items.len() as u32) < step)
        {
            return None;
        }
        let is_dense = 2 * items.len() as u32 >= step;
        let most = if is_dense { MOST_DENSE } else { MOST_SPARSE };
        (fits && is_aligned && bytes.is_multiple_of(size as u32) && (1..=most).contains(&step))
            .then_some(Self { lanes, step, is_reversed: progression.stride < 0 })
    }

    /// Where a lane of one of the vectors of memory is among the words of its run.
    fn place(self, span: u32, number: u32, lane: u32) -> u32 {
        lane % self.lanes / span * span * self.step + number * span + lane % span
    }
}

/// For each run of a register, where its lowest lane's element is.
type Starts = Vec<(Reg, i32)>;

impl Widener<'_> {
    /// Gives what a load yields: every register of the first item, then those of the next.
    pub(super) fn move_runs(&mut self, access: &Access, items: &[Item], run: Run) -> Vec<Reg> {
        let location = access.location;
        let is_exact = self.facts[location.index].is_exact;
        let is_store = matches!(access.action, Action::Store(_));
        let is_consecutive = run.step == 1 && !run.is_reversed;
        let last = items[items.len() - 1].guard;

        let obstacles = (0..self.registers).map(|k| {
            let strays = self.strays(location, run.lanes, k);
            let active = self.vector(access.mask, k);
            if is_consecutive {
                return self.b.int(IntOp::And, strays, active);
            }
            // Records are moved whole, so every lane must allow it.
            let allows =
                if is_store { self.enabled(access, last, k) } else { self.vector(last, k) };
            let forbids = self.b.int_with(IntOp::Xor, allows, u32::MAX);
            self.b.int(IntOp::Or, strays, forbids)
        });
        let obstacles: Vec<Reg> = obstacles.collect();
        let obstacles = self.union_of(&obstacles);
        let fast = |w: &mut Self| match is_consecutive {
            true => items.iter().flat_map(|item| w.move_consecutive(access, item, run)).collect(),
            false => w.move_records(access, items, run),
        };
        self.choose(obstacles, is_exact && !is_store, fast, |w| w.move_scattered(access, items))
    }

    fn starts(&mut self, location: Location, run: Run, k: u32) -> Starts {
        let lowest = if run.is_reversed { run.lanes - 1 } else { 0 };
        let runs = (k * self.lanes..(k + 1) * self.lanes).step_by(run.lanes as usize);
        runs.map(|first| self.address(location, first + lowest)).collect()
    }

    /// The starts of runs in a plane, moved into its padding if no lane of theirs is in range.
    fn clamped_starts(&mut self, location: Location, length: u32, run: Run, k: u32) -> Starts {
        let (base, displacement) = self.base(location.memory);
        let reach = self.facts[location.index].run.min(PADDING / 4);
        let runs = (k * self.lanes..(k + 1) * self.lanes).step_by(run.lanes as usize);
        let start = |lane: u32| {
            let first = self.scalar(location.index, lane - lane % reach);
            let raised = self.b.int_with(IntOp::Add, first, reach);
            let clamped = self.b.int_with(IntOp::MinU, raised, length + reach);
            (
                self.b.offset(base, clamped, 4),
                displacement + 4 * ((lane % reach) as i32 - reach as i32),
            )
        };
        runs.map(start).collect()
    }

    fn move_consecutive(&mut self, access: &Access, item: &Item, run: Run) -> Vec<Reg> {
        let location = access.location;
        let is_exact = self.facts[location.index].is_exact;
        let is_store = matches!(access.action, Action::Store(_));
        let plane = match location.memory {
            Memory::Shared { length, .. } | Memory::Table { length, .. } => Some(length),
            _ => None,
        };
        // Whether even lanes that are off, or out of range, may touch what lies at their address.
        let is_padded = is_exact && (plane.is_some() || location.memory == Memory::Local);
        let mut loaded = Vec::new();
        for k in 0..self.registers {
            let starts = match plane {
                Some(length) if is_exact && !self.is_always_in_range(item) => {
                    self.clamped_starts(location, length, run, k)
                }
                _ => self.starts(location, run, k),
            };
            let mask = match (is_padded, is_store) {
                (true, true) => self.vector(access.mask, k),
                (true, false) => self.b.constant_mask(|_| true),
                (false, false) if is_exact => self.vector(item.guard, k),
                (false, _) => self.enabled(access, item.guard, k),
            };
            let pieces: Starts =
                starts.iter().map(|&(pointer, at)| (pointer, at + item.offset as i32)).collect();
            self.prefetch(access, &pieces);
            if !is_store {
                loaded.push(self.load_pieces(location.size, &pieces, self.b.unless_full(mask)));
                continue;
            }
            let (mut word, mut mask) = (self.vector(item.value, k), self.b.unless_full(mask));
            // A masked store is slow to make, or else to read back.
            if is_padded
                && pieces.len() == 1
                && let Some(mask) = mask.take()
            {
                let old = self.load_pieces(location.size, &pieces, None);
                word = self.b.select(mask, word, old);
            }
            self.store_pieces(location.size, &pieces, word, mask);
        }
        loaded
    }

    fn move_records(&mut self, access: &Access, items: &[Item], run: Run) -> Vec<Reg> {
        let size = access.location.size;
        // Only AVX-512 moves lanes between quads as quickly as within them.
        let span =
            if self.lanes == 8 && size == Size::Word && run.step > 1 { 4 } else { run.lanes };
        let mut loaded = vec![Reg(0); access.results().len() * self.registers as usize];
        for k in 0..self.registers {
            let starts = self.starts(access.location, run, k);
            let mut done = 0;
            while let Some(first) = items.get(done) {
                let word_of = |item: &Item| (item.offset - first.offset) / size as u32;
                let count =
                    items[done..].iter().take_while(|item| word_of(item) < run.step).count();
                let record = &items[done..done + count];
                let pieces =
                    |w: &Self, number| w.pieces(&starts, run, span, size, first.offset, number);
                (0..run.step).for_each(|number| self.prefetch(access, &pieces(self, number)));
                let place = |number: u32, lane: u32| run.place(span, number, lane);

                if matches!(access.action, Action::Store(_)) {
                    let item_at = |word| record.iter().find(|item| word_of(item) == word);
                    let fields = (0..run.step).map(|word| {
                        let field = self.vector(item_at(word).unwrap_or(first).value, k);
                        self.in_memory_order(field, run)
                    });
                    let fields: Vec<Reg> = fields.collect();
                    for (number, vector) in
                        (0..).zip(transpose::records(&mut self.b, span, &fields))
                    {
                        let mask = self.b.constant_mask(|lane| {
                            item_at(place(number, lane) % run.step).is_some()
                        });
                        self.store_pieces(
                            size,
                            &pieces(self, number),
                            vector,
                            self.b.unless_full(mask),
                        );
                    }
                } else {
                    // Memory may end with the last wanted word of a run.
                    let end = (run.lanes - 1) * run.step + word_of(&record[count - 1]);
                    let memory = (0..run.step).map(|number| {
                        let mask = self.b.constant_mask(|lane| place(number, lane) <= end);
                        self.load_pieces(size, &pieces(self, number), self.b.unless_full(mask))
                    });
                    let memory: Vec<Reg> = memory.collect();
                    for (number, item) in (done..).zip(record) {
                        let field = transpose::field(&mut self.b, span, &memory, word_of(item));
                        loaded[number * self.registers as usize + k as usize] =
                            self.in_memory_order(field, run);
                    }
                }
                done += count;
            }
        }
        loaded
    }

    fn in_memory_order(&mut self, vector: Reg, run: Run) -> Reg {
        self.b.shuffle(
            vector,
            vector,
            |lane| if run.is_reversed { lane ^ (run.lanes - 1) } else { lane },
        )
    }

    /// Where the spans of one vector of memory are.
    fn pieces(
        &self,
        starts: &Starts,
        run: Run,
        span: u32,
        size: Size,
        offset: u32,
        number: u32,
    ) -> Starts {
        let address = |lane: u32| {
            let (pointer, displacement) = starts[(lane / run.lanes) as usize];
            (pointer, displacement + (offset + run.place(span, number, lane) * size as u32) as i32)
        };
        (0..self.lanes).step_by(span as usize).map(address).collect()
    }

    fn piece_pointers(&mut self, pieces: &[(Reg, i32)]) -> (Regs, i32) {
        let displacement = pieces[0].1;
        (
            pieces
                .iter()
                .map(|&(pointer, at)| self.b.offset_by(pointer, at - displacement))
                .collect(),
            displacement,
        )
    }

    pub(super) fn load_pieces(
        &mut self,
        size: Size,
        pieces: &[(Reg, i32)],
        mask: Option<Reg>,
    ) -> Reg {
        let (mut operands, displacement) = self.piece_pointers(pieces);
        operands.extend(mask);
        self.b.load(
            Op::Load { displacement, size, pointers: pieces.len() as u8 },
            &operands,
            Class::Vector,
        )
    }

    fn store_pieces(&mut self, size: Size, pieces: &[(Reg, i32)], vector: Reg, mask: Option<Reg>) {
        if mask.is_some_and(|mask| self.b.known(mask) == Some(0)) {
            return;
        }
        let (mut operands, displacement) = self.piece_pointers(pieces);
        operands.push(vector);
        operands.extend(mask);
        self.b.emit(Op::Store { displacement, size, pointers: pieces.len() as u8 }, &operands, &[]);
    }
}
