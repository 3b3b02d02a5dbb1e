//! Locals, statics, constant tables and groupshared memory.

use groupshared_backend::Result;
use groupshared_ir::{Bits, Handle, Place, Space, Value, Variable};
use smallvec::SmallVec;

use super::registers::{Registers, Word};
use super::{Machine, Register};
use crate::checker::{Action, Origin, Poison, Subject};
use crate::memory::zeros;

/// The scalars of one variable, in row-major order.
pub struct Storage {
    words: Vec<Word>,
    /// One for each thread, side by side, or a single one for the whole group.
    copies: usize,
    /// What every scalar starts as, unless the variable is a table.
    initial: Option<Word>,
}

impl Storage {
    pub fn new(variable: &Variable, threads: usize) -> Result<Self> {
        let unwritten = Word { bits: 0, poison: Poison::UNWRITTEN };
        let (copies, initial) = match variable.space {
            Space::Local => (threads, Some(unwritten)),
            Space::Static => (threads, Some(Word::default())),
            Space::GroupShared => (1, Some(unwritten)),
            Space::Constant(_) => (1, None),
        };
        let scalars = variable.element_count() as usize * usize::from(variable.ty.components);
        let mut words: Vec<Word> = zeros(scalars * copies, "the variables of a group")?;
        if let Space::Constant(table) = &variable.space {
            words.iter_mut().zip(table.iter()).for_each(|(word, &bits)| word.bits = bits);
        }
        Ok(Self { words, copies, initial })
    }

    pub fn reset(&mut self) {
        if let Some(initial) = self.initial {
            self.words.fill(initial);
        }
    }

    /// Makes a local zero and unwritten again in some lanes.
    pub fn forget(&mut self, lanes: &[usize]) {
        let initial = self.initial.unwrap_or_default();
        for copies in self.words.chunks_mut(self.copies) {
            lanes.iter().for_each(|&lane| copies[lane] = initial);
        }
    }

    fn word(&mut self, scalar: usize, lane: usize) -> &mut Word {
        &mut self.words[scalar * self.copies + if self.copies > 1 { lane } else { 0 }]
    }
}

/// A place with its indices looked up, ready to be located in each lane.
pub struct Target {
    variable: Handle<Variable>,
    is_shared: bool,
    /// Each index and its bound, the component last.
    axes: SmallVec<[(Register, u32); 4]>,
    /// The scalars that one step of the last index covers.
    scalars: usize,
}

impl Target {
    /// The first scalar, or else the axis and index that are out of range.
    fn locate(&self, registers: &Registers, lane: usize) -> Result<usize, (Origin, u32)> {
        let mut flat = 0;
        for (axis, &(index, length)) in self.axes.iter().enumerate() {
            let index = registers.get(index, lane) as u32;
            if index >= length {
                return Err((Origin::BadIndex { variable: self.variable, axis }, index));
            }
            flat = flat * length as usize + index as usize;
        }
        Ok(flat * self.scalars)
    }
}

impl Machine<'_> {
    pub(super) fn target(&self, place: &Place) -> Target {
        let Variable { ty, dimensions, space, .. } = &self.module.variables[place.variable];
        let indices = place.indices.iter().copied().zip(dimensions.iter().copied());
        let component = place.component.map(|component| (component, ty.components.into()));
        Target {
            variable: place.variable,
            is_shared: *space == Space::GroupShared,
            axes: indices.chain(component).map(|(i, length)| (self.register(i), length)).collect(),
            scalars: if component.is_some() { 1 } else { ty.components.into() },
        }
    }

    pub(super) fn load(&mut self, out: Register, place: &Place, lanes: &[usize]) -> Result<()> {
        let target = self.target(place);
        for &lane in lanes {
            match target.locate(&self.registers, lane) {
                Ok(first) => {
                    for (index, out) in out.scalars().enumerate() {
                        let word = self.read(target.variable, first + index, lane);
                        self.registers.set(out, lane, word.bits);
                        self.registers.add_poison(out, lane, word.poison);
                    }
                    if target.is_shared {
                        let scalars = (first..first + target.scalars).map(|at| (at, Action::Read));
                        self.checker.access(Subject::Variable(target.variable), scalars, lane)?;
                    }
                }
                Err((origin, index)) => self.undefined(out, origin, index, lane),
            }
        }
        Ok(())
    }

    /// Gives one lane a zero that is reported if it is used.
    pub(super) fn undefined(&mut self, out: Register, origin: Origin, detail: u32, lane: usize) {
        let poison = self.checker.poison(origin, detail);
        for out in out.scalars() {
            self.registers.set(out, lane, 0);
            self.registers.add_poison(out, lane, poison);
        }
    }

    fn read(&mut self, variable: Handle<Variable>, scalar: usize, lane: usize) -> Word {
        let mut word = *self.variables[variable.index()].word(scalar, lane);
        if word.poison == Poison::UNWRITTEN {
            word.poison = self.checker.poison(Origin::Unwritten(variable), scalar as u32);
        }
        word
    }

    pub(super) fn store(&mut self, place: &Place, value: Value, lanes: &[usize]) -> Result<()> {
        let (target, value) = (self.target(place), self.register(value));
        for &lane in lanes {
            let Some(first) = self.locate_for_writing(&target, lane) else { continue };
            let storage = &mut self.variables[target.variable.index()];
            let mut actions = [Action::Rewrite; 4];
            for (index, scalar) in value.scalars().enumerate() {
                let new = self.registers.word(scalar, lane);
                if std::mem::replace(storage.word(first + index, lane), new).bits != new.bits {
                    actions[index] = Action::Write;
                }
            }
            if target.is_shared {
                let scalars = (first..first + target.scalars).zip(actions);
                self.checker.access(Subject::Variable(target.variable), scalars, lane)?;
            }
        }
        Ok(())
    }

    fn locate_for_writing(&mut self, target: &Target, lane: usize) -> Option<usize> {
        let located = target.locate(&self.registers, lane);
        located.map_err(|(origin, index)| self.checker.bad_write(origin, index, lane)).ok()
    }

    pub(super) fn copy(&mut self, from: Handle<Variable>, to: Handle<Variable>, lanes: &[usize]) {
        let Ok([from, to]) = self.variables.get_disjoint_mut([from.index(), to.index()]) else {
            return;
        };
        for scalar in 0..to.words.len() / to.copies {
            lanes.iter().for_each(|&lane| *to.word(scalar, lane) = *from.word(scalar, lane));
        }
    }

    /// One lane's atomic on groupshared memory. `out` comes with the poison of the operands.
    pub(super) fn update_variable(
        &mut self,
        out: Register,
        target: &Target,
        update: impl Fn(Bits) -> Bits,
        overwrites: bool,
        lane: usize,
    ) -> Result<()> {
        let Some(scalar) = self.locate_for_writing(target, lane) else {
            self.registers.set(out, lane, 0);
            return Ok(());
        };
        let prior = self.read(target.variable, scalar, lane);
        let operands = self.registers.poison(out, lane);
        let poison = if overwrites { operands } else { prior.poison.or(operands) };
        *self.variables[target.variable.index()].word(scalar, lane) =
            Word { bits: update(prior.bits), poison };
        self.registers.set(out, lane, prior.bits);
        self.registers.set_poison(out, lane, prior.poison);
        self.checker.access(Subject::Variable(target.variable), [(scalar, Action::Atomic)], lane)
    }
}
