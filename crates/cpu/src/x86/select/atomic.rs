//! Atomic operations, which run lane after lane on general registers.

use super::Selector;
use super::gather::{Places, Words, stage};
use crate::machine::{Address, Bank, Value, frame};
use crate::vector::{AtomicOp, IntOp, Reg, Size};
use crate::x86::Inst;
use crate::x86::opcode::*;
use crate::x86::registers::*;

#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub op: AtomicOp,
    pub wide: bool,
    pub shared: bool,
    pub has_result: bool,
}

impl Atomic {
    fn words(self) -> usize {
        1 + usize::from(self.wide)
    }

    fn sized(self, opcode: Opcode) -> Opcode {
        opcode.with_if(self.wide, WIDE)
    }
}

impl Selector<'_> {
    /// `data` is the value and then any comparand. The indices are staged in the first row and the
    /// data in the next ones, where the results replace the value.
    pub(super) fn atomic_lanes(&mut self, atomic: Atomic, places: Places, data: &[Reg]) -> Words {
        let data: Words = data.iter().map(|&reg| self.value(reg)).collect();
        self.stage_row(0, places.indices);
        for (row, &vector) in data.iter().enumerate() {
            if self.code.word(vector).is_none() {
                self.stage_row(row + 1, vector);
            }
        }
        let run = |this: &mut Self, is_full| {
            if is_full {
                for lane in 0..this.lanes as i32 {
                    this.atomic_lane(atomic, places, &data, stage(0).plus(lane * 4));
                }
            } else {
                this.for_each_lane(places.mask, |this, lane| {
                    this.atomic_lane(atomic, places, &data, stage(0).indexed(lane, 4));
                });
            }
            None
        };
        // Next to a locked instruction, a loop costs nothing.
        _ = match places.mask {
            _ if atomic.shared || self.prefers_compact() => run(self, false),
            Some(mask) => self.on_full_mask(mask, run),
            None => run(self, true),
        };
        let results = if atomic.has_result { atomic.words() } else { 0 };
        (1..=results).map(|row| self.unary(VMOVUPS, stage(row))).collect()
    }

    /// Generates a loop over the numbers of the lanes that are on.
    fn for_each_lane(&mut self, mask: Option<Value>, body: impl FnOnce(&mut Self, Value)) {
        let bits = match mask {
            Some(mask) => self.mask_bits(mask),
            None => self.code.constant(Bank::General, self.all_lanes()),
        };
        let (head, done, cold) = (self.code.label(), self.code.label(), self.code.is_cold());
        let any = ZERO.negated();
        self.code.effect(Inst::binary(TEST, bits, bits));
        let none = self.code.begin_if(any);
        self.code.jump(head, [bits]);
        self.code.begin(head, cold);
        let bits = self.code.parameter(Bank::General);
        let lane = self.code.general(Inst::unary(if self.sse { BSF } else { TZCNT }, bits));
        body(self, lane);
        let rest = if self.sse {
            let less = self.code.general(Inst::new(SUB_IMMEDIATE).tied(bits).word(1));
            self.code.general(Inst::unary(AND, bits).tied(less))
        } else {
            self.code.general(Inst::unary(BLSR, bits))
        };
        let finished = self.code.begin_if(any);
        self.code.jump(head, [rest]);
        self.code.meet([finished, none], done, cold);
    }

    /// `lane` is the address of one lane in the first row of the stage.
    fn atomic_lane(&mut self, atomic: Atomic, places: Places, data: &[Value], lane: Address) {
        let row = |row: usize| lane.plus(-(row as i32) * frame::ROW);
        let index = self.load_scalar(lane, Size::Word, false);
        let mut words = Words::new();
        for (position, &vector) in data.iter().enumerate() {
            words.push(match self.code.word(vector) {
                Some(word) => self.code.constant(Bank::General, word),
                None => self.load_scalar(row(position + 1), Size::Word, false),
            });
        }
        let mut operands = Words::new();
        for words in words.chunks(atomic.words()) {
            operands.push(match *words {
                [low, high] => {
                    let high = self.code.general(Inst::new(SHL.with(WIDE)).tied(high).byte(32));
                    self.code.general(Inst::unary(OR.with(WIDE), low).tied(high))
                }
                _ => words[0],
            });
        }
        let prior = self.atomic(atomic, places.at(index), operands[0], operands.get(1).copied());
        if let Some(prior) = prior.filter(|_| atomic.has_result) {
            self.store_scalar(row(1), Size::Word, prior);
            if atomic.wide {
                let high = self.code.general(Inst::new(SHR.with(WIDE)).tied(prior).byte(32));
                self.store_scalar(row(2), Size::Word, high);
            }
        }
    }

    /// Returns what the memory held before, at least if the operation has a result.
    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        address: Address,
        value: Value,
        comparand: Option<Value>,
    ) -> Option<Value> {
        let in_place = match atomic.op {
            AtomicOp::Add => Some((ADD_STORE, ADD_IMMEDIATE)),
            AtomicOp::And => Some((AND_STORE, AND_IMMEDIATE)),
            AtomicOp::Or => Some((OR_STORE, OR_IMMEDIATE)),
            AtomicOp::Xor => Some((XOR_STORE, XOR_IMMEDIATE)),
            _ => None,
        };
        if let Some((register, immediate)) = in_place.filter(|_| !atomic.has_result) {
            let form = |opcode| atomic.sized(opcode).with_if(atomic.shared, LOCK);
            self.code.effect(match self.code.word(value) {
                Some(word) => Inst::unary(form(immediate), address).word(word),
                None => Inst::binary(form(register), value, address),
            });
            return None;
        }
        if !atomic.shared {
            let prior = self.load_scalar(address, Size::Word, atomic.wide);
            let new = self.combine(atomic, prior, value, comparand);
            self.code.effect(Inst::binary(atomic.sized(MOV_STORE), new, address));
            return Some(prior);
        }
        let exchange = |opcode| Inst::unary(atomic.sized(opcode), address).tied(value);
        Some(match (atomic.op, comparand) {
            (_, Some(comparand)) => self.compare_exchange(atomic, address, comparand, value),
            (AtomicOp::Add, _) => self.code.general(exchange(XADD)),
            (AtomicOp::Exchange, _) => self.code.general(exchange(XCHG)),
            _ => self.retry_loop(atomic, address, value),
        })
    }

    fn combine(
        &mut self,
        atomic: Atomic,
        prior: Value,
        value: Value,
        test: Option<Value>,
    ) -> Value {
        let opcode = match atomic.op {
            AtomicOp::Add => ADD,
            AtomicOp::And => AND,
            AtomicOp::Or => OR,
            AtomicOp::Xor => XOR,
            AtomicOp::MinS => return self.scalar_extreme(IntOp::MinS, prior, value, atomic.wide),
            AtomicOp::MinU => return self.scalar_extreme(IntOp::MinU, prior, value, atomic.wide),
            AtomicOp::MaxS => return self.scalar_extreme(IntOp::MaxS, prior, value, atomic.wide),
            AtomicOp::MaxU => return self.scalar_extreme(IntOp::MaxU, prior, value, atomic.wide),
            AtomicOp::Exchange | AtomicOp::CompareExchange => {
                let Some(comparand) = test else { return value };
                self.code.effect(Inst::binary(atomic.sized(CMP), prior, comparand));
                return self.conditional_move(ZERO, value, prior);
            }
        };
        self.code.general(Inst::unary(atomic.sized(opcode), prior).tied(value))
    }

    /// Also sets the zero flag if the exchange took place.
    fn compare_exchange(&mut self, atomic: Atomic, at: Address, old: Value, new: Value) -> Value {
        let copy = atomic.sized(MOV);
        self.code.effect(Inst::unary(copy, old).result(Value::ACCUMULATOR));
        self.code.effect(Inst::binary(atomic.sized(CMPXCHG), new, at));
        self.code.general(Inst::unary(copy, Value::ACCUMULATOR))
    }

    /// For operations that x86 lacks. Writes only if that changes the memory, so that a minimum
    /// which many threads seek stays in every core's cache.
    fn retry_loop(&mut self, atomic: Atomic, address: Address, value: Value) -> Value {
        let (head, done, cold) = (self.code.label(), self.code.label(), self.code.is_cold());
        let differs = ZERO.negated();
        let first = self.load_scalar(address, Size::Word, atomic.wide);
        self.code.jump(head, [first]);
        self.code.begin(head, cold);
        let prior = self.code.parameter(Bank::General);
        let new = self.combine(atomic, prior, value, None);
        self.code.effect(Inst::binary(atomic.sized(CMP), new, prior));
        let unchanged = self.code.begin_if(differs);
        let seen = self.compare_exchange(atomic, address, prior, new);
        let written = self.code.begin_if(differs);
        self.code.jump(head, [seen]);
        self.code.meet([written, unchanged], done, cold);
        prior
    }
}
