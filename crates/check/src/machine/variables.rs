//! Accesses to locals, statics, constant tables and groupshared memory.
//!
//! Each is first tried for all its lanes at once, and made lane by lane if any has something to report.

use groupshared_backend::Result;
use groupshared_ir::{Bits, Handle, Place, Space, Value, Variable};

use super::registers::Word;
use super::storage::Storage;
use super::{Machine, Register};
use crate::checker::{Action, Origin, Poison, Signal, Subject};

/// A place whose lanes are in [`Machine::places`], unless one of them is out of range.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    place: &'a Place,
    is_shared: bool,
    is_in_range: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn reset_variables(&mut self) {
        for variable in self.written.drain(..) {
            self.variables[variable.index()].reset();
            self.is_written[variable.index()] = false;
        }
    }

    #[inline]
    pub(super) fn will_write(&mut self, variable: Handle<Variable>) {
        if !std::mem::replace(&mut self.is_written[variable.index()], true) {
            self.written.push(variable);
        }
    }

    pub(super) fn declare(&mut self, variable: Handle<Variable>, lanes: &[usize]) {
        if let Storage::Own(own) = &mut self.variables[variable.index()] {
            own.declare(lanes);
        }
    }

    /// Each index and its bound, the component last.
    pub(super) fn axes(
        &self,
        place: &'a Place,
    ) -> impl DoubleEndedIterator<Item = (Value, u32)> + use<'a> {
        let Variable { ty, dimensions, .. } = &self.module.variables[place.variable];
        let indices = place.indices.iter().copied().zip(dimensions.iter().copied());
        indices.chain(place.component.map(|component| (component, ty.components.into())))
    }

    /// The scalars that one step of the last index covers.
    fn width(&self, place: &Place) -> u32 {
        let whole = self.module.variables[place.variable].ty.components;
        if place.component.is_some() { 1 } else { whole.into() }
    }

    #[inline]
    pub(super) fn target(&mut self, place: &'a Place, lanes: &[usize]) -> Target<'a> {
        let (mut step, mut is_in_range) = (self.width(place), true);
        self.places.start(0);
        for (index, length) in self.axes(place).rev() {
            let index = self.registers.column(self.register(index));
            is_in_range &= self.places.add(index, step, length, lanes);
            step *= length;
        }
        let is_shared = matches!(self.module.variables[place.variable].space, Space::GroupShared);
        Target { place, is_shared, is_in_range }
    }

    /// The first scalar, or else the axis and index that are out of range.
    #[inline]
    fn locate(&self, target: Target<'a>, lane: usize) -> Result<usize, (Origin, u32)> {
        if target.is_in_range {
            Ok(self.places.of(lane))
        } else {
            self.scalar_at(target.place, lane)
        }
    }

    pub(super) fn scalar_at(&self, place: &'a Place, lane: usize) -> Result<usize, (Origin, u32)> {
        let mut flat = 0;
        for (axis, (index, length)) in self.axes(place).enumerate() {
            let index = self.registers.get(self.register(index), lane) as u32;
            if index >= length {
                return Err((Origin::BadIndex { variable: place.variable, axis }, index));
            }
            flat = flat * length as usize + index as usize;
        }
        Ok(flat * self.width(place) as usize)
    }

    pub(super) fn load(&mut self, out: Register, place: &'a Place, lanes: &[usize]) -> Result<()> {
        let (target, subject) = (self.target(place, lanes), Subject::Variable(place.variable));
        let is_loaded = target.is_in_range && self.load_at_once(out, place.variable, lanes);
        if is_loaded && !target.is_shared {
            return Ok(());
        }
        if is_loaded && !self.checker.watches(subject) {
            let Self { checker, places, .. } = self;
            checker.screen_variable(place.variable, Action::Read, places, out.components(), lanes);
            return Ok(());
        }
        if !is_loaded {
            self.registers.let_vary(out);
        }
        for &lane in lanes {
            match self.locate(target, lane) {
                Ok(first) => {
                    for (index, out) in out.scalars().enumerate().filter(|_| !is_loaded) {
                        let word = self.read(place.variable, first + index, lane);
                        self.registers.set(out, lane, word.bits);
                        self.add_poison(out, lane, word.poison);
                    }
                    if target.is_shared {
                        let cells =
                            (out.ty.scalar.size() as usize, first..first + out.components());
                        self.note_read(out, subject, cells, lane)?;
                    }
                }
                Err((origin, index)) => self.undefined(out, origin, index, lane),
            }
        }
        Ok(())
    }

    #[inline]
    fn load_at_once(&mut self, out: Register, variable: Handle<Variable>, lanes: &[usize]) -> bool {
        let Self { variables, registers, places, .. } = self;
        let storage = &variables[variable.index()];
        out.scalars().zip(places.base()..).all(|(out, scalar)| match (places.offsets(), storage) {
            (None, _) => {
                let column = storage.plain_column(scalar, lanes);
                column.map(|column| registers.assign(out, column, lanes)).is_some()
            }
            (Some(offsets), Storage::Common(common)) => {
                common.gather(registers.row_mut(out), scalar, offsets, lanes)
            }
            (Some(_), Storage::Own(_)) => false,
        })
    }

    /// Gives one lane a zero that is reported if it is used.
    pub(super) fn undefined(&mut self, out: Register, origin: Origin, detail: u32, lane: usize) {
        let poison = self.checker.poison(origin, detail);
        for out in out.scalars() {
            self.registers.set(out, lane, 0);
            self.add_poison(out, lane, poison);
        }
    }

    #[inline]
    fn read(&mut self, variable: Handle<Variable>, scalar: usize, lane: usize) -> Word {
        let mut word = self.variables[variable.index()].get(scalar, lane);
        if word.poison == Poison::UNWRITTEN {
            word.poison = self.checker.poison(Origin::Unwritten(variable), scalar as u32);
        }
        word
    }

    /// Follows [`Self::store_quickly`].
    #[inline(never)]
    pub(super) fn store(&mut self, place: &'a Place, value: Value, lanes: &[usize]) -> Result<()> {
        let (target, value) = (self.target(place, lanes), self.register(value));
        if target.is_in_range && self.store_at_once(place.variable, value, lanes) {
            return Ok(());
        }
        for &lane in lanes {
            let Some(first) = self.locate_for_writing(target, lane) else { continue };
            let storage = &mut self.variables[place.variable.index()];
            let mut actions = [Action::Rewrite; 4];
            for (index, scalar) in value.scalars().enumerate() {
                let new = self.registers.word(scalar, lane);
                if target.is_shared {
                    self.checker.poison_shared(new.poison);
                    if storage.get(first + index, lane).bits != new.bits {
                        actions[index] = Action::Write;
                    }
                }
                storage.set(first + index, lane, new);
            }
            if target.is_shared {
                let scalars = (first..first + value.components()).zip(actions);
                self.checker.write(Subject::Variable(place.variable), scalars, lane)?;
            }
        }
        Ok(())
    }

    /// If it cannot, it may have stored part of a thread's own variable.
    #[inline]
    fn store_at_once(
        &mut self,
        variable: Handle<Variable>,
        value: Register,
        lanes: &[usize],
    ) -> bool {
        let Self { variables, registers, places, checker, .. } = self;
        let mut columns = value.scalars().map(|scalar| registers.plain_column(scalar)).enumerate();
        match &mut variables[variable.index()] {
            Storage::Own(own) if places.offsets().is_none() => columns.all(|(index, column)| {
                column.map(|column| own.assign(places.base() + index, column, lanes)).is_some()
            }),
            Storage::Common(common) if !checker.watches(Subject::Variable(variable)) => {
                checker.screen_variable(variable, Action::Write, places, value.components(), lanes);
                columns.all(|(index, column)| {
                    column.map(|column| common.scatter(places, index, column, lanes)).is_some()
                })
            }
            _ => false,
        }
    }

    #[inline]
    fn locate_for_writing(&mut self, target: Target<'a>, lane: usize) -> Option<usize> {
        let located = self.locate(target, lane);
        located.map_err(|(origin, index)| self.checker.bad_write(origin, index, lane)).ok()
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, from: Handle<Variable>, to: Handle<Variable>, lanes: &[usize]) {
        self.will_write(to);
        let Ok([from, to]) = self.variables.get_disjoint_mut([from.index(), to.index()]) else {
            return;
        };
        let Storage::Own(own) = to else { return };
        for scalar in 0..own.len() {
            match from.plain_column(scalar, lanes) {
                Some(column) => own.assign(scalar, column, lanes),
                None => {
                    lanes.iter().for_each(|&lane| own.set(scalar, lane, from.get(scalar, lane)))
                }
            }
        }
    }

    /// One lane's atomic on groupshared memory. `out` comes with the poison of the operands.
    pub(super) fn update_variable(
        &mut self,
        out: Register,
        target: Target<'a>,
        update: impl Fn(Bits) -> Bits,
        signal: impl Fn(Bits) -> Signal,
        lane: usize,
    ) -> Result<()> {
        let Some(scalar) = self.locate_for_writing(target, lane) else {
            self.registers.set(out, lane, 0);
            return Ok(());
        };
        let variable = target.place.variable;
        let prior = self.read(variable, scalar, lane);
        let operands = self.registers.poison(out, lane);
        self.checker.poison_shared(operands);
        let signal = signal(prior.bits);
        let kept = if signal.overwrites { Poison::NONE } else { prior.poison };
        let word = Word { bits: update(prior.bits), poison: self.checker.merge(kept, operands) };
        self.will_write(variable);
        self.variables[variable.index()].set(scalar, lane, word);
        self.registers.set(out, lane, prior.bits);
        self.registers.set_poison(out, lane, prior.poison);
        self.checker.atomic(Subject::Variable(variable), scalar..scalar + 1, signal, lane)
    }
}
