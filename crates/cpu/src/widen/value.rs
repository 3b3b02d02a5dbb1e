//! The forms of a value: vectors or masks, and single lanes as scalars.
//!
//! Each value is computed in its natural form where it is defined. Any other form is made when it
//! is first wanted. So an index is usually computed twice, in vectors for its range check and in a
//! scalar for its address, and what turns out not to be needed is removed at the end.

use std::mem::offset_of;
use std::ops::Range;

use super::{Condition, Widener};
use crate::abi;
use crate::lane::{Kind, Op as LaneOp, Value};
use crate::vector::{Class, DoubleOp, FloatOp, IntCondition, IntOp, Op, Reg, Regs, Size, Test};

/// How far back a lane of an index is computed in scalars, before it is taken out of a vector.
const SCALAR_DEPTH: u32 = 12;

impl Widener<'_> {
    /// The registers that a value takes as vectors.
    pub(super) fn registers_of(&self, value: Value) -> Range<u32> {
        0..if self.facts.is_uniform(value) { 1 } else { self.registers }
    }

    pub(super) fn define(&mut self, value: Value) {
        self.set_up(value);
        self.save(value);
    }

    fn set_up(&mut self, value: Value) {
        if self.facts.is_uniform(value) && self.suits_scalars(value) {
            let reg = self.compute_scalar(value, 0, 0);
            self.scalars.insert((value, 0), reg);
        } else {
            for k in self.registers_of(value) {
                let reg = self.compute_vector(value, k);
                self.vectors.insert((value, k), reg);
            }
        }
    }

    fn suits_scalars(&self, value: Value) -> bool {
        use LaneOp::*;
        let definition = &self.kernel[value];
        definition.op.is_ambient()
            || definition.kind != Kind::Float
                && matches!(
                    definition.op,
                    Int(_)
                        | DivideBy(_)
                        | RemainderBy(_)
                        | CountBits
                        | LeadingZeros
                        | CompareInt(_)
                        | Select
                        | Any
                        | Ballot { .. }
                )
    }

    fn cached(&self, reg: Option<&Reg>) -> Option<Reg> {
        reg.copied().filter(|&reg| self.b.is_available(reg))
    }

    /// The `k`th register of a value: a mask for a bool, else a vector.
    pub(super) fn vector(&mut self, value: Value, k: u32) -> Reg {
        let k = k % self.registers_of(value).end;
        if let Some(reg) = self.cached(self.vectors.get(&(value, k))) {
            return reg;
        }
        let definition = &self.kernel[value];
        let scalar =
            self.cached(self.scalars.get(&(value, 0))).filter(|_| self.facts.is_uniform(value));
        let reg = match (scalar, definition.op) {
            (_, LaneOp::Constant(_) | LaneOp::Uniform { .. }) => self.compute_vector(value, k),
            (Some(scalar), _) => self.broadcast(scalar, definition.kind),
            _ if self.input.cells.of(value).is_some() => self.restore(value, k),
            _ if self.facts.is_uniform(value) && self.suits_scalars(value) => {
                let scalar = self.scalar(value, 0);
                self.broadcast(scalar, definition.kind)
            }
            _ => self.compute_vector(value, k),
        };
        self.vectors.insert((value, k), reg);
        reg
    }

    fn broadcast(&mut self, scalar: Reg, kind: Kind) -> Reg {
        let vector = self.b.splat(scalar);
        if kind == Kind::Bool {
            self.b.compare_with(IntCondition::NotEqual, vector, 0)
        } else {
            vector
        }
    }

    /// A value in one lane of the slice. A bool is 0 or 1.
    pub(super) fn scalar(&mut self, value: Value, lane: u32) -> Reg {
        self.scalar_within(value, lane, 0)
    }

    fn scalar_within(&mut self, value: Value, lane: u32, depth: u32) -> Reg {
        let progression = self.facts[value];
        if progression.is_linear() && !lane.is_multiple_of(progression.run) {
            let first = self.scalar_within(value, lane - lane % progression.run, depth);
            return self.b.int_with(
                IntOp::Add,
                first,
                (progression.stride as u32).wrapping_mul(lane % progression.run),
            );
        }
        if let Some(reg) = self.cached(self.scalars.get(&(value, lane))) {
            return reg;
        }
        let is_computable = self.suits_scalars(value) && self.input.cells.of(value).is_none();
        let is_worth_it =
            self.facts.is_uniform(value) || progression.is_linear() && depth < SCALAR_DEPTH;
        let reg = if self.starts_runs_at_zero(value) {
            self.b.scalar(0)
        } else if is_computable && is_worth_it {
            self.compute_scalar(value, lane, depth + 1)
        } else {
            let vector = self.vector(value, lane / self.lanes);
            if self.kernel[value].kind == Kind::Bool {
                let bits = self.b.mask_bits(vector);
                let lowered = self.b.int_with(IntOp::ShrU, bits, lane % self.lanes);
                self.b.int_with(IntOp::And, lowered, 1)
            } else {
                self.b.extract(vector, lane % self.lanes)
            }
        };
        self.scalars.insert((value, lane), reg);
        reg
    }

    /// Whether the first lane of every run is a multiple of more than the value can be.
    fn starts_runs_at_zero(&self, value: Value) -> bool {
        let progression = self.facts[value];
        progression.is_linear()
            && self.kernel[value].bounds.max.unbounded_shr(progression.low_zeros) == 0
    }

    fn compute_scalar(&mut self, value: Value, lane: u32, depth: u32) -> Reg {
        let definition = &self.kernel[value];
        let mut operand = |i: usize| self.scalar_within(definition.operands[i], lane, depth);
        match definition.op {
            LaneOp::Constant(bits) => self.b.scalar(bits),
            LaneOp::ThreadIndex => self.first_thread,
            LaneOp::GroupId(0) => self.group_x,
            LaneOp::GroupId(axis) => {
                let offset = offset_of!(abi::Task, first_group) + 4 * usize::from(axis);
                self.field(self.scratch, offset, Class::Scalar)
            }
            LaneOp::GroupEnd => {
                self.field(self.scratch, offset_of!(abi::Task, end_x), Class::Scalar)
            }
            LaneOp::Length(resource) => {
                self.argument_field(resource, offset_of!(abi::Argument, length), Class::Scalar)
            }
            LaneOp::Uniform { resource, offset } => {
                let data =
                    self.argument_field(resource, offset_of!(abi::Argument, data), Class::Pointer);
                self.field(data, offset as usize, Class::Scalar)
            }
            LaneOp::CompareInt(condition) => {
                let compared = [operand(0), operand(1)];
                let [one, zero] = [1, 0].map(|bit| self.b.scalar(bit));
                self.b.select_scalar(condition, compared, one, zero)
            }
            LaneOp::Select => {
                let [a, b] = [operand(1), operand(2)];
                let (condition, compared) = self.comparison(definition.operands[0], lane, depth);
                self.b.select_scalar(condition, compared, a, b)
            }
            LaneOp::Any => {
                let any = self.union(definition.operands[0]);
                self.any_as_scalar(any)
            }
            LaneOp::Ballot { word } => {
                let registers =
                    32 * word / self.lanes..(32 * (word + 1) / self.lanes).min(self.registers);
                registers.fold(self.b.scalar(0), |so_far, k| {
                    let mask = self.vector(definition.operands[0], k);
                    let bits = self.b.mask_bits(mask);
                    let raised = self.b.int_with(IntOp::Shl, bits, k * self.lanes % 32);
                    self.b.int(IntOp::Or, so_far, raised)
                })
            }
            _ => {
                let operands: Regs = (0..definition.operands.len()).map(operand).collect();
                self.integer(value, &operands)
            }
        }
    }

    /// A bool in one lane, as a comparison of scalars.
    pub(super) fn comparison(
        &mut self,
        value: Value,
        lane: u32,
        depth: u32,
    ) -> (IntCondition, [Reg; 2]) {
        let definition = &self.kernel[value];
        match definition.op {
            LaneOp::CompareInt(condition) if self.input.cells.of(value).is_none() => {
                (condition, [0, 1].map(|i| self.scalar_within(definition.operands[i], lane, depth)))
            }
            _ => {
                (IntCondition::NotEqual, [self.scalar_within(value, lane, depth), self.b.scalar(0)])
            }
        }
    }

    /// A uniform bool, as something to branch on.
    pub(super) fn condition(&mut self, value: Value) -> Condition {
        let definition = &self.kernel[value];
        let test = match (definition.op, &definition.operands[..]) {
            (LaneOp::CompareFloat(_), _) => Test::Any(self.vector(value, 0)),
            _ if self.input.cells.of(value).is_some() => Test::Any(self.vector(value, 0)),
            (LaneOp::Any, &[mask]) => Test::Any(self.union(mask)),
            (LaneOp::Int(IntOp::Xor), &[inner, one]) if self.kernel.constant(one) == Some(1) => {
                let inner = self.condition(inner);
                return Condition { holds: !inner.holds, ..inner };
            }
            _ => {
                let (condition, [a, b]) = self.comparison(value, 0, 0);
                Test::Compare(condition, a, b)
            }
        };
        Condition { test, holds: true }
    }

    /// One mask with a lane on if any register of a bool has it on.
    pub(super) fn union(&mut self, value: Value) -> Reg {
        let masks: Vec<Reg> = self.registers_of(value).map(|k| self.vector(value, k)).collect();
        self.union_of(&masks)
    }

    pub(super) fn union_of(&mut self, masks: &[Reg]) -> Reg {
        if let [only] = *masks {
            return only;
        }
        let (low, high) = masks.split_at(masks.len() / 2);
        let [low, high] = [low, high].map(|half| self.union_of(half));
        self.b.int(IntOp::Or, low, high)
    }

    pub(super) fn any_as_scalar(&mut self, mask: Reg) -> Reg {
        let bits = self.b.mask_bits(mask);
        self.b.int_with(IntOp::MinU, bits, 1)
    }

    /// The operations that scalars and vectors share.
    fn integer(&mut self, value: Value, operands: &[Reg]) -> Reg {
        let definition = &self.kernel[value];
        let class = self.b.class(operands[0]);
        let most = self.kernel[definition.operands[0]].bounds.max;
        match definition.op {
            LaneOp::Int(op) => self.b.int(op, operands[0], operands[1]),
            LaneOp::DivideBy(divisor) => self.b.divide_by(operands[0], most, divisor),
            LaneOp::RemainderBy(divisor) => {
                let quotient = self.b.divide_by(operands[0], most, divisor);
                let product = self.b.int_with(IntOp::Mul, quotient, divisor);
                self.b.int(IntOp::Sub, operands[0], product)
            }
            LaneOp::CountBits => self.b.pure(Op::CountBits, operands, class),
            LaneOp::LeadingZeros => self.b.pure(Op::LeadingZeros, operands, class),
            op => unreachable!("{op:?} has no form here"),
        }
    }

    fn compute_vector(&mut self, value: Value, k: u32) -> Reg {
        let (definition, progression, lanes) = (&self.kernel[value], self.facts[value], self.lanes);
        if self.starts_runs_at_zero(value) && definition.kind != Kind::Bool {
            return self.b.constant_vector(|lane| {
                (progression.stride as u32).wrapping_mul((k * lanes + lane) % progression.run)
            });
        }
        let operands: Regs =
            definition.operands.iter().map(|&operand| self.vector(operand, k)).collect();
        let op = match definition.op {
            LaneOp::Constant(bit) if definition.kind == Kind::Bool => {
                return self.b.constant_mask(|_| bit == 1);
            }
            LaneOp::Constant(bits) => return self.b.constant(Class::Vector, bits),
            LaneOp::ThreadIndex => {
                let first = self.b.splat(self.first_thread);
                let steps = self.b.constant_vector(|lane| k * lanes + lane);
                return self.b.int(IntOp::Add, first, steps);
            }
            LaneOp::Uniform { resource, offset } => {
                let data =
                    self.argument_field(resource, offset_of!(abi::Argument, data), Class::Pointer);
                return self.b.pure(
                    Op::LoadSplat { displacement: offset as i32 },
                    &[data],
                    Class::Vector,
                );
            }
            LaneOp::CompareInt(condition) => {
                // Before AVX-512, x86 compares only signed integers.
                let is_natural = |operand: &Value| self.kernel[*operand].bounds.is_natural();
                let condition = match (condition, definition.operands.iter().all(is_natural)) {
                    (IntCondition::LessU, true) => IntCondition::LessS,
                    (IntCondition::LessEqualU, true) => IntCondition::LessEqualS,
                    _ => condition,
                };
                return self.b.compare(condition, operands[0], operands[1]);
            }
            LaneOp::CompareFloat(condition) => {
                return self.b.pure(Op::CompareFloat(condition), &operands, Class::Mask);
            }
            LaneOp::Select => return self.b.select(operands[0], operands[1], operands[2]),
            LaneOp::Double { op, high } => return self.double(op, &operands, high),
            LaneOp::SameIn(_) | LaneOp::LikelyConsecutive => return operands[0],
            LaneOp::LaneXor(bit) if bit >= lanes => {
                return self.vector(definition.operands[0], k ^ (bit / lanes));
            }
            LaneOp::LaneXor(bit) => {
                return self.b.shuffle(operands[0], operands[0], |lane| lane ^ bit);
            }
            LaneOp::LaneBelow(distance) => {
                let below =
                    self.vector(definition.operands[0], k.saturating_sub(distance.div_ceil(lanes)));
                return self
                    .b
                    .shuffle(below, operands[0], |lane| lanes + lane - distance.min(lanes));
            }
            LaneOp::ReadLane => {
                let source = definition.operands[0];
                let vectors: Vec<Reg> =
                    self.registers_of(source).map(|k| self.vector(source, k)).collect();
                return self.b.look_up(&vectors, operands[1]);
            }
            LaneOp::Float(op) | LaneOp::Precise(op) => {
                // In one order, the two sides of a butterfly are one instruction.
                let swaps = matches!(op, FloatOp::Add | FloatOp::Mul) && operands[0] > operands[1];
                let operands = [operands[usize::from(swaps)], operands[usize::from(!swaps)]];
                return self.b.pure(Op::Float(op), &operands, Class::Vector);
            }
            LaneOp::FloatUnary(op) => Op::FloatUnary(op),
            LaneOp::WrapAngle => Op::WrapAngle,
            LaneOp::Fma { negate_product, negate_addend } => {
                Op::Fma { negate_product, negate_addend }
            }
            _ => return self.integer(value, &operands),
        };
        self.b.pure(op, &operands, Class::Vector)
    }

    /// Pairs words into two vectors of doubles, and back, without leaving any four lanes.
    fn double(&mut self, op: DoubleOp, words: &[Reg], high: bool) -> Reg {
        let lanes = self.lanes;
        // The lane whose number stands at some place among one half's doubles.
        let lane_of = |half: u32, place: u32| place / 2 * 4 + 2 * half + place % 2;
        let [first, second] = [0, 1].map(|half| {
            let operands: Regs = if op == DoubleOp::FromFloat {
                let spread = |lane| lane_of(half, lane % (lanes / 2));
                [self.b.shuffle(words[0], words[0], spread)][..].into()
            } else {
                let pair = |lane| lane_of(half, lane / 2) + lane % 2 * lanes;
                words.chunks(2).map(|double| self.b.shuffle(double[0], double[1], pair)).collect()
            };
            self.b.pure(Op::Double(op), &operands, Class::Vector)
        });
        self.b.shuffle(first, second, |lane| {
            let place = lane / 4 * 2 + lane % 2;
            let word = if op == DoubleOp::ToFloat { place } else { 2 * place + u32::from(high) };
            lane % 4 / 2 * lanes + word
        })
    }

    /// A pointer to this slice's cells, and where one register of a value's cell is from it.
    fn cell(&mut self, value: Value, k: u32) -> (Reg, i32) {
        let cells = self.input.cells;
        let pointer = self.b.offset(self.scratch, self.first_thread, 4 * cells.count);
        let register = cells.of(value).expect("a value with a cell") * self.registers + k;
        (pointer, (self.input.scratch.cells + 4 * self.lanes * register) as i32)
    }

    pub(super) fn save(&mut self, value: Value) {
        if self.input.cells.of(value).is_some() {
            let words = self.cell_contents(value, value);
            self.fill_cell(value, &words);
        }
    }

    /// What the cell of `owner` holds when it stands for `value`.
    pub(super) fn cell_contents(&mut self, owner: Value, value: Value) -> Vec<Reg> {
        // All registers, since a uniform value may share its cell with one that is not.
        let registers = 0..self.registers;
        let contents = |k| {
            let reg = self.vector(value, k);
            if self.kernel[owner].kind != Kind::Bool {
                return reg;
            }
            let [on, off] = [u32::MAX, 0].map(|word| self.b.constant(Class::Vector, word));
            self.b.select(reg, on, off)
        };
        registers.map(contents).collect()
    }

    pub(super) fn fill_cell(&mut self, owner: Value, words: &[Reg]) {
        for (k, &word) in (0..).zip(words) {
            let (pointer, displacement) = self.cell(owner, k);
            self.b.emit(
                Op::Store { displacement, size: Size::Word, pointers: 1 },
                &[pointer, word],
                &[],
            );
        }
    }

    fn restore(&mut self, value: Value, k: u32) -> Reg {
        let (pointer, displacement) = self.cell(value, k);
        let op = Op::Load { displacement, size: Size::Word, pointers: 1 };
        let word = self.b.load(op, &[pointer], Class::Vector);
        if self.kernel[value].kind == Kind::Bool {
            self.b.compare_with(IntCondition::LessS, word, 0)
        } else {
            word
        }
    }
}
