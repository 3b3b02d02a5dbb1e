//! Operations across the active lanes of each wave.

use groupshared_ir::{BinaryOp, Bits, Scalar, WaveOp, WaveReduction};

use super::registers::Word;
use super::{Machine, Register};
use crate::checker::{Origin, Poison};
use crate::scalar;

impl Machine<'_> {
    pub(super) fn wave(&mut self, out: Register, op: WaveOp, lanes: &[usize]) {
        self.checker.wave_operation(lanes);
        let size = self.program.wave_size;
        for wave in lanes.chunk_by(|a, b| a / size == b / size) {
            for (index, out) in out.scalars().enumerate() {
                self.wave_component(out, index, op, wave);
            }
        }
    }

    fn wave_component(&mut self, out: Register, index: usize, op: WaveOp, wave: &[usize]) {
        let size = self.program.wave_size;
        match op {
            WaveOp::Ballot(value) => {
                let mut ballot = Word::default();
                for &lane in wave.iter().filter(|&lane| lane % size / 32 == index) {
                    let vote = self.registers.word(self.register(value), lane);
                    ballot.bits |= vote.bits << (lane % size % 32);
                    ballot.poison = self.checker.merge(ballot.poison, vote.poison);
                }
                self.broadcast(out, wave, ballot);
            }
            WaveOp::Reduce(reduction, value) => {
                let value = self.register(value).component(index);
                let function = scalar::reduction(reduction, out.ty.scalar);
                let mut total = self.registers.word(value, wave[0]);
                for &lane in &wave[1..] {
                    total = self.combine(function, total, self.registers.word(value, lane));
                }
                self.broadcast(out, wave, total);
            }
            WaveOp::Prefix(reduction, value) => {
                let value = self.register(value).component(index);
                let function = scalar::reduction(reduction, out.ty.scalar);
                let identity = Bits::from(reduction == WaveReduction::Product);
                let bits = scalar::convert(Scalar::U32, out.ty.scalar)(identity);
                let mut total = Word { bits, poison: Poison::NONE };
                for &lane in wave {
                    self.broadcast(out, &[lane], total);
                    total = self.combine(function, total, self.registers.word(value, lane));
                }
            }
            WaveOp::ReadFirst(value) | WaveOp::ReadAny(value) => {
                let value = self.register(value).component(index);
                self.broadcast(out, wave, self.registers.word(value, wave[0]));
            }
            WaveOp::Derivative { value, is_down, is_fine } => {
                let value = self.register(value).component(index);
                wave.chunk_by(|a, b| a / 4 == b / 4)
                    .for_each(|quad| self.derivative(out, value, (is_down, is_fine), quad));
            }
            WaveOp::ReadAt { value, lane: wanted } => {
                let (value, wanted) =
                    (self.register(value).component(index), self.register(wanted));
                for &lane in wave {
                    let wanted = self.registers.word(wanted, lane);
                    let source = (lane - lane % size).saturating_add(wanted.bits as usize);
                    let word = match wave.binary_search(&source) {
                        Ok(_) => self.registers.word(value, source),
                        Err(_) => {
                            let poison =
                                self.checker.poison(Origin::InactiveLane, wanted.bits as u32);
                            Word { bits: 0, poison }
                        }
                    };
                    let poison = self.checker.merge(wanted.poison, word.poison);
                    self.broadcast(out, &[lane], Word { poison, ..word });
                }
            }
        }
    }

    /// `quad` holds the active lanes of one.
    fn derivative(
        &mut self,
        out: Register,
        value: Register,
        (is_down, is_fine): (bool, bool),
        quad: &[usize],
    ) {
        let first = quad[0] / 4 * 4;
        if let Some(absent) = (first..first + 4).find(|lane| !quad.contains(lane)) {
            let poison = self.checker.poison(Origin::PartialQuad, absent as u32);
            return self.broadcast(out, quad, Word { bits: 0, poison });
        }
        let (step, subtract) =
            (if is_down { 2 } else { 1 }, scalar::binary(BinaryOp::Subtract, out.ty.scalar));
        for &lane in quad {
            let from = if is_fine { lane & !step } else { first };
            let [from, to] = [from, from + step].map(|lane| self.registers.word(value, lane));
            let difference = self.combine(subtract, to, from);
            self.broadcast(out, &[lane], difference);
        }
    }

    fn combine(&mut self, function: fn(Bits, Bits) -> Bits, a: Word, b: Word) -> Word {
        Word { bits: function(a.bits, b.bits), poison: self.checker.merge(a.poison, b.poison) }
    }

    fn broadcast(&mut self, out: Register, lanes: &[usize], word: Word) {
        for &lane in lanes {
            self.registers.set(out, lane, word.bits);
            self.add_poison(out, lane, word.poison);
        }
    }
}
