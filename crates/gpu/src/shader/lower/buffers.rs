//! Loads, stores and atomics on buffers, each as wide as its alignment allows.

use std::collections::BTreeMap;

use groupshared_ir::{AtomicOp, CounterStep, Handle, Resource, Scalar, Type, Value};
use naga::BinaryOperator as Op;

use super::address::{Base, Reach};
use super::atomics::Cell;
use super::bindings::Lens;
use super::builder::{Expr, Val, Vals, integer};
use super::{Address, Lowering};
use crate::shader::interface::{Content, Route};

/// Stores that are held back, so that the members of a struct can go out together.
pub(super) struct HeldStores {
    address: Address,
    /// That of a member.
    record: Option<Expr>,
    base: Base,
    /// By constant offset.
    words: BTreeMap<u32, Val>,
}

impl Lowering<'_> {
    pub(super) fn load_buffer(&mut self, address: &Address, ty: Type) -> Val {
        let Some(base) = self.base(address) else { return self.filled(ty, 0) };
        let words = match ty.scalar.size() {
            2 => (0..u32::from(ty.components))
                .map(|index| self.load_bytes(&base, address.constant + 2 * index, 2))
                .collect(),
            _ => self.load_words(&base, address.constant, ty.size() / 4),
        };
        self.assemble(ty, &words)
    }

    pub(super) fn store_buffer(&mut self, address: &Address, value: Val) {
        let Some(base) = self.base(address) else { return };
        let words = self.disassemble(value);
        if value.ty.scalar.size() > 2 {
            return self.hold(address, &base, address.constant, &words);
        }
        let components = self.components(value);
        let mut index = 0;
        while index < words.len() {
            let constant = address.constant + 2 * index as u32;
            if base.alignment >= 4 && constant.is_multiple_of(4) && index + 1 < words.len() {
                let high = self.op_with(Op::ShiftLeft, words[index + 1], 16);
                let word = self.op(Op::InclusiveOr, words[index], high);
                self.hold(address, &base, constant, &[word]);
                index += 2;
                continue;
            }
            self.release_stores();
            match self.sole_lens(base.resource) {
                None => self.store_element(
                    &base,
                    constant,
                    Lens::Plain(components[index].ty),
                    components[index],
                ),
                Some(_) => self.store_bytes(&base, constant, 2, words[index]),
            }
            index += 1;
        }
    }

    /// The raw bits of a texel, in the first components of a `uint4`.
    pub(super) fn load_raw_texel(&mut self, resource: Handle<Resource>, index: Value) -> Val {
        let mut words = Vals::new();
        if let Some(base) = self.base(&Self::texel_address(resource, index)) {
            match self.stride(resource).unwrap_or(4) {
                bytes @ ..4 => words.push(self.load_bytes(&base, 0, bytes)),
                bytes => words = self.load_words(&base, 0, bytes / 4),
            }
        }
        words.resize(4, self.uint(0));
        self.compose(&words)
    }

    pub(super) fn store_raw_texel(&mut self, resource: Handle<Resource>, index: Value, value: Val) {
        let address = Self::texel_address(resource, index);
        let Some(base) = self.base(&address) else { return };
        let words = self.disassemble(value);
        match self.stride(resource).unwrap_or(4) {
            bytes @ ..4 => self.store_bytes(&base, 0, bytes, words[0]),
            bytes => self.hold(&address, &base, 0, &words[..bytes as usize / 4]),
        }
        self.release_stores();
    }

    pub(super) fn buffer_atomic(&mut self, address: &Address, op: AtomicOp, value: Val) -> Val {
        let Some(base) = self.base(address) else { return self.filled(value.ty, 0) };
        let scalar = value.ty.scalar;
        let own_lens = Lens::Atomic(integer(scalar.size(), scalar.is_signed()));
        let lens = self.sole_lens(base.resource).unwrap_or(own_lens);
        let Reach { pointer, inside, .. } = self.reach(&base, address.constant, lens);
        let cell = Cell { pointer, scalar: lens.ty().scalar };
        self.value_when(inside, value.ty, |this| this.atomic(cell, op, value))
    }

    pub(super) fn step_counter(&mut self, resource: Handle<Resource>, step: CounterStep) -> Val {
        let zero = self.uint(0);
        if self.route(resource) == Route::Null {
            return zero;
        }
        let (counter, place) = (Content::Counter(resource.index()), self.own_word(resource, 3));
        let array = self.buffer_at(counter, place, Lens::Atomic(Scalar::U32));
        let cell = Cell { pointer: self.index(array, zero), scalar: Scalar::U32 };
        let amount = self.uint(if step == CounterStep::Increment { 1 } else { u32::MAX });
        let before = self.atomic(cell, AtomicOp::Add, amount);
        if step == CounterStep::Increment { before } else { self.add(before, amount) }
    }

    /// Loads whole elements even for a part of one. Drivers drop what goes unused, and merge the
    /// loads of a struct's members.
    fn load_words(&mut self, base: &Base, constant: u32, count: u32) -> Vals {
        let widest = Lens::words((base.alignment / 4).max(1) as u8);
        let lens = self.sole_lens(base.resource).unwrap_or(widest);
        let unit = lens.ty().size();
        let mut words = Vals::new();
        let mut element = Vals::new();
        for offset in (constant..).step_by(4).take(count as usize) {
            if base.alignment < unit && unit > 4 {
                words.push(self.load_unplaced_word(base, offset, lens));
                continue;
            }
            if element.is_empty() || offset % unit < 4 {
                let Reach { pointer, inside, .. } = self.reach_to_load(base, offset, lens);
                let loaded = self.load(lens.ty(), pointer);
                let loaded = self.zero_unless(inside, loaded);
                element = self.disassemble(loaded);
            }
            words.push(element[(offset % unit / 4) as usize]);
        }
        words
    }

    /// A word whose place in its element is only known at run time.
    fn load_unplaced_word(&mut self, base: &Base, constant: u32, lens: Lens) -> Val {
        let Reach { pointer, remainder, inside } = self.reach_to_load(base, constant, lens);
        let place = self.op_with(Op::ShiftRight, remainder, 2);
        let word = if let Lens::Atomic(_) = lens {
            let wide = self.load(lens.ty(), pointer);
            let halves = self.disassemble(wide);
            let is_low = self.op_with(Op::Equal, place, 0);
            self.select(is_low, halves[0], halves[1])
        } else {
            let pointer = self.index(pointer, place);
            self.load(Type::U32, pointer)
        };
        self.zero_unless(inside, word)
    }

    /// One or two bytes, extended with zeros.
    fn load_bytes(&mut self, base: &Base, constant: u32, count: u32) -> Val {
        let word = self.load_words(base, constant, 1)[0];
        let shift = self.bit_in_word(base, constant);
        let shifted = self.op(Op::ShiftRight, word, shift);
        self.op_with(Op::And, shifted, (1 << (8 * count)) - 1)
    }

    /// Changes one or two bytes with atomics, since other threads may own the rest of the word.
    fn store_bytes(&mut self, base: &Base, constant: u32, count: u32, bits: Val) {
        let lens = self.sole_lens(base.resource).unwrap_or(Lens::Atomic(Scalar::U32));
        let mask = self.uint((1 << (8 * count)) - 1);
        self.store_bits(base, constant, lens, mask, bits);
    }

    fn store_bits(&mut self, base: &Base, constant: u32, lens: Lens, mask: Val, bits: Val) {
        let Reach { pointer, remainder, inside } = self.reach(base, constant, lens);
        let cell = Cell { pointer, scalar: lens.ty().scalar };
        let shift = self.op_with(Op::Multiply, remainder, 8);
        let [mask, bits] = [mask, bits].map(|part| {
            let part = self.convert(part, integer(cell.scalar.size(), false));
            self.op(Op::ShiftLeft, part, shift)
        });
        let others = self.not(mask);
        let kept = self.op(Op::InclusiveOr, others, bits);
        self.when(inside, |this| {
            this.atomic(cell, AtomicOp::And, kept);
            this.atomic(cell, AtomicOp::Or, bits);
        });
    }

    pub(super) fn zero_unless(&mut self, condition: Option<Val>, value: Val) -> Val {
        let Some(condition) = condition else { return value };
        let zero = self.filled(value.ty, 0);
        self.select(condition, value, zero)
    }

    fn hold(&mut self, address: &Address, base: &Base, constant: u32, words: &[Val]) {
        let address = Address { constant: 0, ..*address };
        let record = self.records.get(&address.resource).map(|record| record.expr);
        if self.held.as_ref().is_some_and(|held| (held.address, held.record) != (address, record)) {
            self.release_stores();
        }
        let fresh = || HeldStores { address, record, base: base.clone(), words: BTreeMap::new() };
        let held = self.held.get_or_insert_with(fresh);
        held.words.extend((constant..).step_by(4).zip(words.iter().copied()));
    }

    /// Writes out the stores that were held back.
    pub(super) fn release_stores(&mut self) {
        let Some(HeldStores { base, mut words, .. }) = self.held.take() else { return };
        let sole = self.sole_lens(base.resource);
        while let Some(&constant) = words.keys().next() {
            let offsets = |lens: Lens| (constant..constant + lens.ty().size()).step_by(4);
            let is_covered = |lens: &Lens| {
                let unit = lens.ty().size();
                let is_aligned = base.alignment >= unit && constant.is_multiple_of(unit);
                is_aligned && offsets(*lens).all(|offset| words.contains_key(&offset))
            };
            let widest = [Lens::ROW, Lens::words(2)].into_iter().find(is_covered);
            let lens = sole.or(widest).unwrap_or(Lens::WORD);
            if lens.ty().size() == 4 || is_covered(&lens) {
                let run: Vals = offsets(lens).filter_map(|offset| words.remove(&offset)).collect();
                let element = self.assemble(lens.ty(), &run);
                self.store_element(&base, constant, lens, element);
            } else if let Some(word) = words.remove(&constant) {
                // Half of a 64-bit atomic.
                let mask = self.uint(u32::MAX);
                self.store_bits(&base, constant, lens, mask, word);
            }
        }
    }

    fn store_element(&mut self, base: &Base, constant: u32, lens: Lens, element: Val) {
        let Reach { pointer, inside, .. } = self.reach(base, constant, lens);
        self.when(inside, |this| this.store(pointer, element));
    }
}
