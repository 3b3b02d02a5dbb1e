//! Reads a record once if all lanes turn out to want the same one, as neighbouring threads often do
//! of a material, a light, a node or a mip.

use super::Widener;
use crate::lane::{Access, Action, Item};
use crate::vector::{Class, IntCondition, IntOp, Op, Reg, Size};

impl Widener<'_> {
    /// Gives what a load yields: every register of the first item, then those of the next.
    pub(super) fn move_any(&mut self, access: &Access, items: &[Item]) -> Vec<Reg> {
        let (location, guard) = (access.location, items[0].guard);
        let is_record = location.stride >= 16
            && location.size == Size::Word
            && items.iter().all(|item| item.guard == guard && item.offset < location.stride);
        let is_worth_a_test = matches!(access.action, Action::Load(_))
            && !location.memory.is_writable()
            && items.len() > 1
            && !self.facts[location.index].is_linear()
            && !self.b.is_cold;
        if !(is_record && is_worth_a_test) {
            return self.move_scattered(access, items);
        }

        let common = self.greatest_enabled_index(access, items);
        let strays = (0..self.registers).map(|k| {
            let (index, in_range) = (self.vector(location.index, k), self.vector(guard, k));
            let agrees = self.b.compare(IntCondition::Equal, index, common);
            let agrees = self.b.int(IntOp::And, agrees, in_range);
            let active = self.vector(access.mask, k);
            self.b.int(IntOp::AndNot, active, agrees)
        });
        let strays: Vec<Reg> = strays.collect();
        let strays = self.union_of(&strays);
        let once = |w: &mut Self| {
            let ((base, start), index) = (w.base(location.memory), w.b.extract(common, 0));
            let record = w.b.offset(base, index, location.stride);
            let words = items.iter().flat_map(|item| {
                let op = Op::LoadSplat { displacement: start + item.offset as i32 };
                std::iter::repeat_n(w.b.pure(op, &[record], Class::Vector), w.registers as usize)
            });
            words.collect()
        };
        self.choose(strays, false, once, |w| w.move_scattered(access, items))
    }

    /// In every lane. With no lane enabled it is 0, and element 0 can always be read.
    fn greatest_enabled_index(&mut self, access: &Access, items: &[Item]) -> Reg {
        let zero = self.b.constant(Class::Vector, 0);
        let mut greatest = zero;
        for k in 0..self.registers {
            let (enabled, index) =
                (self.enabled(access, items[0].guard, k), self.vector(access.location.index, k));
            let index = self.b.select(enabled, index, zero);
            greatest = if k == 0 { index } else { self.b.int(IntOp::MaxU, greatest, index) };
        }
        for bit in 0..self.lanes.ilog2() {
            let other = self.b.shuffle(greatest, greatest, |lane| lane ^ 1 << bit);
            greatest = self.b.int(IntOp::MaxU, greatest, other);
        }
        greatest
    }
}
