//! Atomic operations, which run lane after lane on general registers.

use super::memory::Places;
use super::{Selector, Words};
use crate::arm::Inst;
use crate::arm::opcode::*;
use crate::arm::registers::{EQUAL, NOT_EQUAL};
use crate::machine::{Address, Bank, Value, frame};
use crate::vector::{AtomicOp, IntCondition};

#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub op: AtomicOp,
    pub wide: bool,
    pub shared: bool,
}

impl Atomic {
    fn bytes(self) -> u8 {
        4 << u8::from(self.wide)
    }
}

impl Selector<'_> {
    /// `data` is the value and then any comparand. The results collect in the stage, a word a row.
    pub(super) fn atomic_lanes(
        &mut self,
        atomic: Atomic,
        places: Places,
        data: &[Value],
        results: usize,
    ) -> Words {
        let row = |row: usize| Address::new(Value::SCRATCH, frame::STAGE - row as i32 * frame::ROW);
        for lane in 0..4 {
            let skip = places.mask.map(|mask| {
                let (is_on, zero) =
                    (self.extract(mask, lane), self.code.constant(Bank::General, 0));
                let is_on = self.compare_scalars(IntCondition::NotEqual, is_on, zero);
                self.code.begin_if(is_on)
            });
            let operands = data.chunks(1 + usize::from(atomic.wide));
            let operands: Words = operands.map(|words| self.integer_in(words, lane)).collect();
            let index = self.extract(places.indices, lane);
            let pointer =
                self.pointer_to(Address::new(places.start, 0).indexed(index, places.scale));
            let prior = self.atomic(atomic, pointer, operands[0], operands.get(1).copied());
            for word in 0..results {
                let value = if word == 0 { prior } else { self.high_word(prior) };
                self.store_scalar(row(word).plus(4 * lane as i32), 4, value);
            }
            if let Some(skip) = skip {
                let (done, cold) = (self.code.label(), self.code.is_cold());
                self.code.jump(done, []);
                self.code.meet([skip], done, cold);
            }
        }
        (0..results).map(|word| self.load_bytes(row(word), 16)).collect()
    }

    /// One lane of an integer of one or two words.
    fn integer_in(&mut self, words: &[Value], lane: u32) -> Value {
        let low = self.extract(words[0], lane);
        let Some(&high) = words.get(1) else { return low };
        let high = self.extract(high, lane);
        self.code.general(Inst::binary(X_ORR_SHIFTED.with(32, 10), low, high))
    }

    /// Returns what the memory held before.
    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        pointer: Value,
        value: Value,
        comparand: Option<Value>,
    ) -> Value {
        let address = Address::new(pointer, 0);
        match comparand {
            _ if !atomic.shared => {
                let prior = self.load_scalar(address, atomic.bytes());
                let new = self.outcome(atomic, prior, value, comparand);
                self.store_scalar(address, atomic.bytes(), new);
                prior
            }
            Some(comparand) => self.compare_and_swap(atomic, address, comparand, value),
            None if atomic.op == AtomicOp::Add && self.has_atomics => {
                self.code.general(Inst::binary(W_LDADDAL.wide_if(atomic.wide), value, address))
            }
            None => self.retry_loop(atomic, address, value),
        }
    }

    fn outcome(
        &mut self,
        atomic: Atomic,
        prior: Value,
        value: Value,
        comparand: Option<Value>,
    ) -> Value {
        match (atomic.op.arithmetic(), comparand) {
            (Some(op), _) => self.combine(op, prior, value, atomic.wide),
            (None, Some(comparand)) => {
                self.code.effect(Inst::binary(W_CMP.wide_if(atomic.wide), prior, comparand));
                self.select_scalar(EQUAL, value, prior)
            }
            (None, None) => value,
        }
    }

    fn compare_and_swap(&mut self, atomic: Atomic, at: Address, old: Value, new: Value) -> Value {
        let opcode = if self.has_atomics { W_CASAL } else { W_CAS_LOOP };
        self.code.general(Inst::binary(opcode.wide_if(atomic.wide), new, at).tied(old))
    }

    /// Writes only if that changes the memory, so that a minimum which many threads seek stays in
    /// every core's cache.
    fn retry_loop(&mut self, atomic: Atomic, address: Address, value: Value) -> Value {
        let (head, done, cold) = (self.code.label(), self.code.label(), self.code.is_cold());
        let compare = W_CMP.wide_if(atomic.wide);
        let first = self.load_scalar(address, atomic.bytes());
        self.code.jump(head, [first]);
        self.code.begin(head, cold);
        let prior = self.code.parameter(Bank::General);
        let new = self.outcome(atomic, prior, value, None);
        self.code.effect(Inst::binary(compare, new, prior));
        let unchanged = self.code.begin_if(NOT_EQUAL);
        let seen = self.compare_and_swap(atomic, address, prior, new);
        self.code.effect(Inst::binary(compare, seen, prior));
        let written = self.code.begin_if(NOT_EQUAL);
        self.code.jump(head, [seen]);
        self.code.meet([written, unchanged], done, cold);
        prior
    }
}
