//! The values of every thread of a group.

use bytemuck::Zeroable;
use groupshared_backend::Result;
use groupshared_ir::{Bits, Type};

use crate::checker::Poison;
use crate::memory::zeros;

/// A scalar, and whether Direct3D would leave it undefined.
#[derive(Clone, Copy, Default, Zeroable)]
pub struct Word {
    pub bits: Bits,
    pub poison: Poison,
}

/// Where a value is kept: a row of threads for each component.
#[derive(Clone, Copy)]
pub struct Register {
    start: usize,
    threads: usize,
    pub ty: Type,
}

impl Register {
    pub fn components(self) -> usize {
        self.ty.components.into()
    }

    /// One component, as a scalar.
    pub fn component(self, index: usize) -> Self {
        Self { start: self.start + index * self.threads, ty: self.ty.with_components(1), ..self }
    }

    pub fn scalars(self) -> impl Iterator<Item = Self> {
        (0..self.components()).map(move |index| self.component(index))
    }
}

/// The accessors take scalars: of a vector they reach the first component.
pub struct Registers {
    threads: usize,
    bits: Vec<Bits>,
    poison: Vec<Poison>,
    /// Until this is set, nothing needs to follow poison from operands to results.
    pub has_poison: bool,
}

impl Registers {
    pub fn new(threads: usize, slots: usize) -> Result<Self> {
        let (length, purpose) = (slots * 4 * threads, "the values of a group");
        let (bits, poison) = (zeros(length, purpose)?, zeros(length, purpose)?);
        Ok(Self { threads, bits, poison, has_poison: false })
    }

    pub fn slot(&self, slot: usize, ty: Type) -> Register {
        Register { start: slot * 4 * self.threads, threads: self.threads, ty }
    }

    pub fn get(&self, register: Register, lane: usize) -> Bits {
        self.bits[register.start + lane]
    }

    /// The components of a 32-bit vector, padded with zeros.
    pub fn vector<const N: usize>(&self, register: Register, lane: usize) -> [u32; N] {
        std::array::from_fn(|index| match index < register.components() {
            true => self.get(register.component(index), lane) as u32,
            false => 0,
        })
    }

    pub fn set(&mut self, register: Register, lane: usize, bits: Bits) {
        self.bits[register.start + lane] = bits;
    }

    pub fn set_vector(&mut self, register: Register, lane: usize, vector: &[u32]) {
        for (scalar, &bits) in register.scalars().zip(vector) {
            self.set(scalar, lane, bits.into());
        }
    }

    pub fn poison(&self, register: Register, lane: usize) -> Poison {
        if self.has_poison { self.poison[register.start + lane] } else { Poison::NONE }
    }

    pub fn set_poison(&mut self, register: Register, lane: usize, poison: Poison) {
        self.has_poison |= poison.is_some();
        self.poison[register.start + lane] = poison;
    }

    /// Poisons a scalar unless it already is.
    pub fn add_poison(&mut self, register: Register, lane: usize, poison: Poison) {
        if poison.is_some() {
            self.set_poison(register, lane, self.poison(register, lane).or(poison));
        }
    }

    pub fn word(&self, register: Register, lane: usize) -> Word {
        Word { bits: self.get(register, lane), poison: self.poison(register, lane) }
    }

    /// Computes each component of `out` from the same component of each operand.
    pub fn map<const N: usize>(
        &mut self,
        out: Register,
        operands: [Register; N],
        lanes: &[usize],
        function: impl Fn([Bits; N]) -> Bits,
    ) {
        let bits = &mut self.bits[..];
        for row in (0..out.components()).map(|component| component * self.threads) {
            let (out, operands) = (out.start + row, operands.map(|operand| operand.start + row));
            for &lane in lanes {
                bits[out + lane] = function(operands.map(|operand| bits[operand + lane]));
            }
        }
    }

    /// Moves a whole value, poison and all.
    pub fn copy(&mut self, out: Register, from: Register, lanes: &[usize]) {
        self.map(out, [from], lanes, |[bits]| bits);
        if self.has_poison {
            for (out, from) in out.scalars().zip(from.scalars()) {
                lanes.iter().for_each(|&lane| self.set_poison(out, lane, self.poison(from, lane)));
            }
        }
    }

    /// Makes a whole value zero, and not poisoned.
    pub fn clear(&mut self, out: Register, lanes: &[usize]) {
        self.map(out, [], lanes, |[]| 0);
        self.clear_poison(out, lanes);
    }

    pub fn clear_poison(&mut self, out: Register, lanes: &[usize]) {
        for scalar in out.scalars() {
            lanes.iter().for_each(|&lane| self.set_poison(scalar, lane, Poison::NONE));
        }
    }
}
