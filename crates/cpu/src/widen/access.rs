//! Chooses how to carry out an access, by the progression of its index.

use std::mem::offset_of;

use groupshared_prelude::Directory;

use super::run::Run;
use super::{Condition, Widener};
use crate::abi;
use crate::lane::{
    Access, Action, Atomic, Binding, Item, Kind, Location, Memory, Op as LaneOp, Value,
};
use crate::vector::{Class, IntCondition, IntOp, Op, Reg, Size, Test};

impl Widener<'_> {
    pub(super) fn access(&mut self, access: &Access) {
        match &access.action {
            Action::Load(items) if self.facts.of_load(access).is_flat() => {
                self.load_flat(access, items)
            }
            Action::Store(items)
                if self.facts.is_uniform(access.location.index)
                    && items.iter().all(|item| self.facts.is_uniform(item.guard)) =>
            {
                items.iter().for_each(|item| self.store_once(access, item));
            }
            Action::Load(items) | Action::Store(items) => {
                let loaded = match Run::of(self, access, items) {
                    Some(run) => self.move_runs(access, items, run),
                    None => self.move_any(access, items),
                };
                self.bind(access, &loaded);
            }
            Action::Atomic(atomic) if atomic.once => self.atomic_once(access, atomic),
            Action::Atomic(atomic) => {
                let prior = self.atomic_by_lanes(access, atomic);
                self.bind(access, &prior);
            }
        }
        access.results().iter().for_each(|&value| self.save(value));
    }

    /// `regs` has every register of the first result, then those of the next.
    fn bind(&mut self, access: &Access, regs: &[Reg]) {
        for (value, regs) in access.results().into_iter().zip(regs.chunks(self.registers as usize))
        {
            self.vectors.extend((0..).zip(regs).map(|(k, &reg)| ((value, k), reg)));
        }
    }

    /// A pointer and a displacement that together give the start of a memory.
    pub(super) fn base(&mut self, memory: Memory) -> (Reg, i32) {
        match memory {
            Memory::Buffer { resource, .. } => {
                (self.binding_field(resource, offset_of!(abi::Argument, data), Class::Pointer), 0)
            }
            Memory::Counter(resource) => (
                self.binding_field(resource, offset_of!(abi::Argument, counter), Class::Pointer),
                0,
            ),
            Memory::Lengths => (
                self.arguments,
                (size_of::<abi::Header>() + offset_of!(abi::Argument, length)) as i32,
            ),
            Memory::Shared { start, .. } => (self.scratch, start as i32),
            Memory::Table { start, .. } => (
                self.field(self.arguments, offset_of!(abi::Header, tables), Class::Pointer),
                start as i32,
            ),
            Memory::Local => (self.scratch, self.input.scratch.locals as i32),
        }
    }

    fn binding_field(&mut self, binding: Binding, offset: usize, class: Class) -> Reg {
        match binding {
            Binding::Fixed(resource) => self.argument_field(resource, offset, class),
            Binding::Picked(position) => {
                let position = self.scalar(position, 0);
                let moved =
                    self.b.offset(self.arguments, position, size_of::<abi::Argument>() as u32);
                self.field(moved, size_of::<abi::Header>() + offset, class)
            }
            Binding::Listed { directory, record } => {
                let data = offset_of!(abi::Argument, data);
                let (start, record) =
                    (self.argument_field(directory, data, Class::Pointer), self.scalar(record, 0));
                let record = self.b.offset(start, record, 1);
                self.field(record, Directory::OWN as usize + offset, class)
            }
        }
    }

    pub(super) fn is_always_in_range(&self, item: &Item) -> bool {
        self.kernel.constant(item.guard) == Some(1)
    }

    /// Where one lane's element is, unchecked. A small constant in the index becomes displacement,
    /// which is the same address for every index that is in range.
    pub(super) fn address(&mut self, location: Location, lane: u32) -> (Reg, i32) {
        let (base, displacement) = self.base(location.memory);
        let progression = self.facts[location.index];
        let (mut index, mut constant) = (location.index, 0);
        let (inner, outer) = self.kernel.split_constant(index);
        if (-128..1 << 16).contains(&(outer as i32)) && self.input.cells.of(index).is_none() {
            (index, constant) = (inner, outer as i32);
        }
        let mut lane = lane;
        if progression.is_linear() && (0..=64).contains(&progression.stride) {
            constant += progression.stride * (lane % progression.run) as i32;
            lane -= lane % progression.run;
        }
        let index = self.scalar(index, lane);
        (
            self.b.offset(base, index, location.stride),
            displacement + constant * location.stride as i32,
        )
    }

    /// Where one lane can safely read an item.
    fn readable_address(&mut self, location: Location, item: &Item, lane: u32) -> (Reg, i32) {
        let offset = item.offset as i32;
        if self.is_always_in_range(item) {
            let (pointer, displacement) = self.address(location, lane);
            return (pointer, displacement + offset);
        }
        let (base, displacement) = self.base(location.memory);
        let index = self.scalar(location.index, lane);
        if let Memory::Shared { length, .. } | Memory::Table { length, .. } = location.memory {
            let index = self.b.int_with(IntOp::MinU, index, length - 1);
            return (self.b.offset(base, index, location.stride), displacement + offset);
        }
        let far = if item.offset as usize + 4 > abi::ZERO_BYTES { offset } else { 0 };
        let element = self.b.offset(base, index, location.stride);
        let element = self.b.offset_by(element, far);
        let zeros = self.field(self.arguments, offset_of!(abi::Header, zeros), Class::Pointer);
        let (condition, compared) = self.comparison(item.guard, lane, 0);
        (self.b.select_scalar(condition, compared, element, zeros), offset - far)
    }

    /// A load whose index is the same throughout each run of lanes.
    fn load_flat(&mut self, access: &Access, items: &[Item]) {
        let Location { memory, size, .. } = access.location;
        let (run, lanes) = (self.facts.of_load(access).run, self.lanes);
        // Another core may write between two reads, and a value's forms must agree.
        let is_stable = !(memory.is_global() && memory.is_writable());
        for item in items {
            let read = |w: &mut Self, lane: u32, class: Class| {
                let (pointer, displacement) = w.readable_address(access.location, item, lane);
                let (op, loaded) = match (class, size) {
                    (Class::Vector, Size::Word) => (Op::LoadSplat { displacement }, class),
                    _ => (Op::LoadScalar { displacement, size }, Class::Scalar),
                };
                let reg = match memory.is_writable() {
                    true => w.b.load(op, &[pointer], loaded),
                    false => w.b.pure(op, &[pointer], loaded),
                };
                if loaded == class { reg } else { w.b.splat(reg) }
            };
            if self.facts.is_uniform(item.value) && self.kernel[item.value].kind != Kind::Float {
                let scalar = read(self, 0, Class::Scalar);
                self.scalars.insert((item.value, 0), scalar);
                if !is_stable {
                    continue;
                }
            }
            for k in self.registers_of(item.value) {
                let first = k * lanes;
                let mut vector = read(self, first - first % run, Class::Vector);
                for start in (run..lanes).step_by(run as usize) {
                    let next = read(self, first + start, Class::Vector);
                    vector = self.b.shuffle(vector, next, |lane| {
                        if lane < start { lane } else { lanes + lane }
                    });
                }
                self.vectors.insert((item.value, k), vector);
            }
        }
    }

    /// Runs `body` if any lane is active and a uniform guard holds. Gives its result, or else zero.
    fn once(
        &mut self,
        access: &Access,
        guard: Value,
        body: impl FnOnce(&mut Self, Reg) -> Option<Reg>,
    ) -> Reg {
        let (active, zero) = (self.union(access.mask), self.b.scalar(0));
        let end = self.b.block(&[Class::Scalar]);
        let scope = self.b.open_scope();
        if self.b.unless_full(active).is_some() {
            self.when(Condition { test: Test::Any(active), holds: false }, |w| {
                w.b.jump(end, vec![zero])
            });
        }
        if self.kernel.constant(guard) != Some(1) {
            let in_range = self.condition(guard);
            self.when(Condition { holds: !in_range.holds, ..in_range }, |w| {
                w.b.jump(end, vec![zero])
            });
        }
        let result = body(self, active);
        self.b.jump(end, vec![result.unwrap_or(zero)]);
        self.b.close_scope(scope);
        self.b.start(end)[0]
    }

    /// A store to one place for the whole slice. Any active lane may be the one that wins.
    fn store_once(&mut self, access: &Access, item: &Item) {
        self.once(access, item.guard, |w, active| {
            let word = if w.facts.is_uniform(item.value) {
                w.scalar(item.value, 0)
            } else {
                let words = (1..w.registers).fold(w.vector(item.value, 0), |earlier, k| {
                    let (mask, word) = (w.vector(access.mask, k), w.vector(item.value, k));
                    w.b.select(mask, word, earlier)
                });
                let bits = w.b.mask_bits(active);
                let zeros = w.b.pure(Op::LeadingZeros, &[bits], Class::Scalar);
                let last = w.b.int_with(IntOp::Xor, zeros, 31);
                let last = w.b.splat(last);
                let words = w.b.look_up(&[words], last);
                w.b.extract(words, 0)
            };
            let (pointer, displacement) = w.address(access.location, 0);
            let displacement = displacement + item.offset as i32;
            w.b.emit(
                Op::StoreScalar { displacement, size: access.location.size },
                &[pointer, word],
                &[],
            );
            None
        });
    }

    fn atomic_once(&mut self, access: &Access, atomic: &Atomic) {
        let prior = self.once(access, atomic.guard, |w, _| {
            let operand = w.scalar(atomic.operands[0], 0);
            let (pointer, displacement) = w.address(access.location, 0);
            let displacement = displacement + atomic.offset as i32;
            let op = Op::AtomicScalar {
                op: atomic.op,
                displacement,
                shared: access.location.memory.is_global(),
            };
            Some(w.b.emit(op, &[pointer, operand], &[Class::Scalar])[0])
        });
        self.scalars.extend(atomic.prior.iter().map(|&value| ((value, 0), prior)));
    }

    /// The lanes of one register that are active and in range.
    pub(super) fn enabled(&mut self, access: &Access, guard: Value, k: u32) -> Reg {
        let (active, in_range) = (self.vector(access.mask, k), self.vector(guard, k));
        self.b.int(IntOp::And, active, in_range)
    }

    /// An index as a term that varies and, if there is one, a term that is the same in a register.
    /// Neither is negative. Accesses that differ in only the second can share work.
    pub(super) fn varying_term(&self, index: Value) -> (Value, Option<Value>) {
        let definition = &self.kernel[index];
        let is_flat =
            |term: Value| self.facts[term].is_flat() && self.facts[term].run >= self.lanes;
        // After a barrier, the terms of a saved index are gone.
        let can_split = definition.op == LaneOp::Int(IntOp::Add)
            && self.input.cells.of(index).is_none()
            && definition.operands.iter().all(|&term| self.kernel[term].bounds.is_natural());
        match definition.operands[..] {
            [a, b] | [b, a] if can_split && is_flat(b) => (a, Some(b)),
            _ => (index, None),
        }
    }

    /// The lanes of one register whose index does not follow from the first of their run.
    pub(super) fn strays(&mut self, location: Location, run: u32, k: u32) -> Reg {
        let progression = self.facts[location.index];
        if progression.is_exact {
            return self.b.constant(Class::Mask, 0);
        }
        let index = self.vector(self.varying_term(location.index).0, k);
        let first = self.b.shuffle(index, index, |lane| lane - lane % run);
        let steps =
            self.b.constant_vector(|lane| (progression.stride as u32).wrapping_mul(lane % run));
        let expected = self.b.int(IntOp::Add, first, steps);
        self.b.compare(IntCondition::NotEqual, index, expected)
    }
}
