//! Accesses in which each lane goes its own way.

use super::Widener;
use crate::lane::{Access, Action, Atomic, Item, Location, Memory, Value};
use crate::passes::Scratch;
use crate::vector::{Class, IntOp, Op, Reg, Regs, Size};

/// A plane of up to this many vectors is read whole and permuted, which is quicker than a gather.
const MOST_PERMUTED: u32 = 4;

impl Widener<'_> {
    /// Gives what a load yields: every register of the first item, then those of the next.
    pub(super) fn move_scattered(&mut self, access: &Access, items: &[Item]) -> Vec<Reg> {
        let location = access.location;
        if let Memory::Shared { length, .. } | Memory::Table { length, .. } = location.memory
            && let Action::Load(_) = access.action
            && location.stride == 4
            && length <= MOST_PERMUTED * self.lanes
        {
            return items
                .iter()
                .flat_map(|item| self.permute_plane(location, length, item))
                .collect();
        }

        let (first, last) = (items[0].guard, items[items.len() - 1].guard);
        let singly =
            |w: &mut Self| items.chunks(1).flat_map(|item| w.move_words(access, item)).collect();
        let together = |w: &mut Self| {
            let is_next =
                |a: &Item, b: &Item| location.size == Size::Word && a.offset + 4 == b.offset;
            let records = items.chunk_by(is_next).flat_map(|record| record.chunks(4));
            records.flat_map(|record| w.move_words(access, record)).collect()
        };
        if first == last {
            return together(self);
        }
        if self.b.is_cold {
            return singly(self);
        }
        let straddling = (0..self.registers).map(|k| {
            let (starts_inside, ends_inside) =
                (self.enabled(access, first, k), self.vector(last, k));
            self.b.int(IntOp::AndNot, starts_inside, ends_inside)
        });
        let straddling: Vec<Reg> = straddling.collect();
        let straddling = self.union_of(&straddling);
        self.choose(straddling, true, together, singly)
    }

    fn permute_plane(&mut self, location: Location, length: u32, item: &Item) -> Vec<Reg> {
        let (base, displacement) = self.base(location.memory);
        let vectors = (0..length).step_by(self.lanes as usize).map(|first| {
            self.load_pieces(
                Size::Word,
                &[(base, displacement + (item.offset + 4 * first) as i32)],
                None,
            )
        });
        let vectors: Vec<Reg> = vectors.collect();
        let registers = 0..self.registers;
        let look_up = |k| {
            let index = self.vector(location.index, k);
            self.b.look_up(&vectors, index)
        };
        registers.map(look_up).collect()
    }

    /// A base pointer and one register of indices, with their displacement and scale.
    fn lane_addresses(&mut self, location: Location, offset: u32, k: u32) -> (Regs, i32, u8) {
        let (base, displacement) = self.base(location.memory);
        let scale = 1 << location.stride.trailing_zeros().min(3);
        let index = self.vector(location.index, k);
        let index = self.b.int_with(IntOp::Mul, index, location.stride / scale);
        ([base, index][..].into(), displacement + offset as i32, scale as u8)
    }

    /// Gathers or scatters consecutive items.
    fn move_words(&mut self, access: &Access, items: &[Item]) -> Vec<Reg> {
        let size = access.location.size;
        let mut gathered = Vec::new();
        for k in 0..self.registers {
            let guard = items[items.len() - 1].guard;
            if self.can_read_first_element(access, guard) {
                gathered.push(self.gather_unmasked(access, items, guard, k));
                continue;
            }
            let (mut operands, displacement, scale) =
                self.lane_addresses(access.location, items[0].offset, k);
            let mut mask = self.enabled(access, guard, k);
            if let Some(refuge) = self.refuge(access, items) {
                let refuge = self.b.constant(Class::Vector, refuge);
                operands[1] = self.b.select(mask, operands[1], refuge);
                mask = self.b.constant_mask(|_| true);
            }
            let (op, results) = if matches!(access.action, Action::Store(_)) {
                operands.extend(items.iter().map(|item| self.vector(item.value, k)));
                (Op::Scatter { displacement, scale, size, items: items.len() as u8 }, 0)
            } else {
                (Op::Gather { displacement, scale, size }, items.len())
            };
            operands.extend(self.b.unless_full(mask));
            gathered.push(self.b.emit(op, &operands, &[Class::Vector; 4][..results]));
        }
        by_result(&gathered)
    }

    /// The index of a word that lanes which are off can store to, as masks are costly without mask
    /// registers.
    fn refuge(&self, access: &Access, items: &[Item]) -> Option<u32> {
        let Scratch { locals, spare, .. } = *self.input.scratch;
        match (access.location.memory, items) {
            _ if self.lanes == 16 || access.location.stride != 4 => None,
            (Memory::Shared { length, .. }, [_]) => Some(length),
            (Memory::Local, [item]) => Some((spare - locals - item.offset) / 4),
            _ => None,
        }
    }

    /// Whether lanes that are off had better read element 0 than be masked, which is costly without
    /// mask registers. A view of less than one element points at zeros.
    fn can_read_first_element(&self, access: &Access, guard: Value) -> bool {
        let is_bytes = access.location.stride == 1;
        let is_safe = self.kernel.constant(guard) == Some(1);
        (is_safe || self.lanes < 16 && !is_bytes) && matches!(access.action, Action::Load(_))
    }

    fn gather_unmasked(&mut self, access: &Access, items: &[Item], guard: Value, k: u32) -> Regs {
        let is_safe = self.kernel.constant(guard) == Some(1);
        let (index, flat) = if is_safe {
            self.varying_term(access.location.index)
        } else {
            (access.location.index, None)
        };
        let location = Location { index, ..access.location };
        let (mut operands, displacement, scale) = self.lane_addresses(location, items[0].offset, k);
        if let Some(flat) = flat {
            let flat = self.scalar(flat, k * self.lanes);
            operands[0] = self.b.offset(operands[0], flat, location.stride);
        }
        let (enabled, zero) = (self.enabled(access, guard, k), self.b.constant(Class::Vector, 0));
        if !is_safe {
            operands[1] = self.b.select(enabled, operands[1], zero);
        }
        let op = Op::Gather { displacement, scale, size: access.location.size };
        let words = self.b.emit(op, &operands, &[Class::Vector; 4][..items.len()]);
        let in_range = self.vector(guard, k);
        words.into_iter().map(|word| self.b.select(in_range, word, zero)).collect()
    }

    pub(super) fn atomic_by_lanes(&mut self, access: &Access, atomic: &Atomic) -> Vec<Reg> {
        let mut prior = Vec::new();
        for k in 0..self.registers {
            let (mut operands, displacement, scale) =
                self.lane_addresses(access.location, atomic.offset, k);
            operands.extend(atomic.operands.iter().map(|&operand| self.vector(operand, k)));
            operands.push(self.enabled(access, atomic.guard, k));
            let shared = access.location.memory.is_global();
            let op = Op::Atomic { op: atomic.op, displacement, scale, wide: atomic.wide, shared };
            prior.push(self.b.emit(op, &operands, &[Class::Vector; 2][..atomic.prior.len()]));
        }
        by_result(&prior)
    }
}

/// Regroups the results of one instruction for each register.
fn by_result(by_register: &[Regs]) -> Vec<Reg> {
    let results = 0..by_register[0].len();
    results.flat_map(|result| by_register.iter().map(move |regs| regs[result])).collect()
}
