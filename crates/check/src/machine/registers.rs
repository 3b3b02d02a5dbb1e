//! The values of every thread of a group.
//!
//! Only the lanes that have made a value ever use it, so making one may spoil the others of its row.

use bytemuck::Zeroable;
use groupshared_backend::Result;
use groupshared_ir::Bits;

use super::lanes::{self, Column};
use crate::checker::Poison;
use crate::homes::{Homes, Register};
use crate::lanewise::Kernel;
use crate::memory::zeros;

/// A scalar, and any poison on it.
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub bits: Bits,
    pub poison: Poison,
}

#[derive(Clone, Copy, Zeroable)]
struct Row {
    /// What every lane holds, unless they vary.
    alike: Bits,
    is_varying: bool,
    /// Some lane may have poison.
    is_poisoned: bool,
}

/// The accessors take scalars: of a vector they reach the first component.
pub struct Registers {
    threads: usize,
    rows: Vec<Row>,
    low: Vec<u32>,
    /// The upper halves of 64-bit scalars.
    high: Vec<u32>,
    poison: Vec<Poison>,
    /// Operands that are alike in every lane, spelt out for a kernel.
    spelt_out: [Vec<u32>; 3],
    /// Until this is set, there is no poison to follow from operands to results, nor any to make.
    pub has_poison: bool,
    /// A value is being made by one stretch of lanes after another.
    pub is_in_parts: bool,
}

/// A kernel is worth its idle lanes as long as one in so many runs.
const SPARSEST: usize = 12;

impl Registers {
    pub fn new(threads: usize, homes: &Homes) -> Result<Self> {
        const PURPOSE: &str = "the values of a group";
        let constant = |&alike| Row { alike, ..Row::zeroed() };
        let rows = (0..homes.rows).map(|_| Row::zeroed());
        Ok(Self {
            threads,
            rows: rows.chain(homes.constants.iter().map(constant)).collect(),
            low: zeros(homes.rows * threads, PURPOSE)?,
            high: zeros(homes.rows * threads, PURPOSE)?,
            poison: zeros(homes.rows * threads, PURPOSE)?,
            spelt_out: std::array::from_fn(|_| vec![0; threads]),
            has_poison: false,
            is_in_parts: false,
        })
    }

    /// Comes before a value is set lane by lane. It starts without poison.
    #[inline]
    pub fn begin(&mut self, out: &Register) {
        for index in 0..out.components() {
            self.rows[out.row_of(index)] = Row { alike: 0, is_varying: true, is_poisoned: false };
        }
    }

    /// The same, but its poison stays.
    pub fn let_vary(&mut self, out: Register) {
        out.scalars().for_each(|scalar| self.rows[scalar.row()].is_varying = true);
    }

    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> Bits {
        let (row, position) = (self.rows[register.row()], self.position(register, lane));
        match row.is_varying {
            false => row.alike,
            true if !register.is_wide() => self.low[position].into(),
            true => Bits::from(self.high[position]) << 32 | Bits::from(self.low[position]),
        }
    }

    /// The components of a 32-bit vector, padded with zeros.
    pub fn vector<const N: usize>(&self, register: Register, lane: usize) -> [u32; N] {
        std::array::from_fn(|index| match index < register.components() {
            true => self.get(register.component(index), lane) as u32,
            false => 0,
        })
    }

    /// Of a 64-bit scalar that varies, only the lower halves.
    #[inline]
    pub fn column(&self, register: Register) -> Column<'_> {
        match self.rows[register.row()] {
            Row { is_varying: false, alike, .. } => Column::Alike(alike),
            _ => Column::Varying(&self.low[self.position(register, 0)..][..self.threads]),
        }
    }

    /// The components of a 32-bit vector, padded with zeros.
    pub fn columns<const N: usize>(&self, register: Option<Register>) -> [Column<'_>; N] {
        std::array::from_fn(|index| match register.filter(|it| index < it.components()) {
            Some(register) => self.column(register.component(index)),
            None => Column::Alike(0),
        })
    }

    /// Nothing unless the column tells all there is to know.
    #[inline]
    pub fn plain_column(&self, register: Register) -> Option<Column<'_>> {
        let row = self.rows[register.row()];
        (!(row.is_poisoned || row.is_varying && register.is_wide())).then(|| self.column(register))
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, bits: Bits) {
        debug_assert!(self.rows[register.row()].is_varying);
        let position = self.position(register, lane);
        self.low[position] = bits as u32;
        if register.is_wide() {
            self.high[position] = (bits >> 32) as u32;
        }
    }

    /// For setting a 32-bit scalar.
    #[inline]
    pub fn row_mut(&mut self, register: Register) -> &mut [u32] {
        let start = self.position(register, 0);
        &mut self.low[start..][..self.threads]
    }

    /// Gives the lanes one scalar. Its poison stays.
    #[inline]
    pub fn fill(&mut self, out: Register, lanes: &[usize], bits: Bits) {
        if self.is_in_parts {
            return lanes.iter().for_each(|&lane| self.set(out, lane, bits));
        }
        let row = &mut self.rows[out.row()];
        (row.alike, row.is_varying) = (bits, false);
    }

    #[inline]
    pub fn assign(&mut self, out: Register, column: Column, lanes: &[usize]) {
        match column {
            Column::Alike(bits) => self.fill(out, lanes, bits),
            Column::Varying(words) => {
                let stretch = lanes::stretch(lanes);
                self.row_mut(out)[stretch.clone()].copy_from_slice(&words[stretch]);
            }
        }
    }

    #[inline]
    pub fn may_be_poisoned(&self, register: Register) -> bool {
        register.scalars().any(|scalar| self.rows[scalar.row()].is_poisoned)
    }

    #[inline]
    pub fn poison(&self, register: Register, lane: usize) -> Poison {
        match self.rows[register.row()].is_poisoned {
            true => self.poison[self.position(register, lane)],
            false => Poison::NONE,
        }
    }

    #[inline]
    pub fn set_poison(&mut self, register: Register, lane: usize, poison: Poison) {
        let start = self.position(register, 0);
        let row = &mut self.rows[register.row()];
        if !row.is_poisoned {
            if !poison.is_some() {
                return;
            }
            (row.is_poisoned, self.has_poison) = (true, true);
            self.poison[start..][..self.threads].fill(Poison::NONE);
        }
        self.poison[start + lane] = poison;
    }

    #[inline]
    pub fn word(&self, register: Register, lane: usize) -> Word {
        Word { bits: self.get(register, lane), poison: self.poison(register, lane) }
    }

    /// Computes each component of `out` from the same component of each operand. A kernel does
    /// what the function does.
    #[inline(always)]
    pub fn map<const N: usize>(
        &mut self,
        out: &Register,
        operands: [&Register; N],
        lanes: &[usize],
        kernel: Option<Kernel<N>>,
        function: impl Fn([Bits; N]) -> Bits,
    ) {
        let kernel = kernel.filter(|_| lanes::stretch(lanes).len() <= SPARSEST * lanes.len());
        for index in 0..out.components() {
            let (own, rows) = (out.row_of(index), operands.map(|operand| operand.row_of(index)));
            if rows.iter().all(|&row| !self.rows[row].is_varying) {
                self.rows[own].alike = function(rows.map(|row| self.rows[row].alike));
                self.rows[own].is_varying = false;
            } else if let Some(kernel) = kernel {
                self.run(kernel, own, rows, lanes);
            } else {
                self.map_each(
                    out.component(index),
                    operands.map(|it| it.component(index)),
                    lanes,
                    &function,
                );
            }
        }
    }

    #[inline(never)]
    fn map_each<const N: usize>(
        &mut self,
        out: Register,
        operands: [Register; N],
        lanes: &[usize],
        function: &impl Fn([Bits; N]) -> Bits,
    ) {
        for &lane in lanes {
            self.set(out, lane, function(operands.map(|operand| self.get(operand, lane))));
        }
    }

    /// Takes the numbers of rows.
    #[inline(always)]
    fn run<const N: usize>(
        &mut self,
        kernel: Kernel<N>,
        out: usize,
        operands: [usize; N],
        lanes: &[usize],
    ) {
        let Self { threads, rows, low, spelt_out, .. } = self;
        let stretch = lanes::stretch(lanes);
        for (operand, spelt_out) in operands.iter().zip(spelt_out.iter_mut()) {
            if let Row { is_varying: false, alike, .. } = rows[*operand] {
                spelt_out[..stretch.len()].fill(alike as u32);
            }
        }
        let (before, rest) = low.split_at_mut(out * *threads);
        let (own, after) = rest.split_at_mut(*threads);
        let mut stretches = [&[][..]; N];
        for index in 0..N {
            stretches[index] = match operands[index] {
                row if !rows[row].is_varying => &spelt_out[index][..],
                row if row < out => &before[row * *threads + stretch.start..],
                row => &after[(row - out - 1) * *threads + stretch.start..],
            };
        }
        kernel(&mut own[stretch], stretches);
    }

    /// Makes `out` another value, poison and all.
    pub fn copy(&mut self, out: Register, from: Register, lanes: &[usize]) {
        let stretch = lanes::stretch(lanes);
        for (out, from) in out.scalars().zip(from.scalars()) {
            let row = self.rows[from.row()];
            self.rows[out.row()] = row;
            let source = self.position(from, stretch.start)..self.position(from, stretch.end);
            let target = self.position(out, stretch.start);
            if row.is_varying {
                self.low.copy_within(source.clone(), target);
            }
            if row.is_varying && out.is_wide() {
                self.high.copy_within(source.clone(), target);
            }
            if row.is_poisoned {
                self.poison.copy_within(source, target);
            }
        }
    }

    /// The same for more lanes of a value that some have made already. Nothing stands for zeros.
    pub fn extend(&mut self, out: Register, from: Option<Register>, lanes: &[usize]) {
        for (index, out) in out.scalars().enumerate() {
            let row = &mut self.rows[out.row()];
            if !std::mem::replace(&mut row.is_varying, true) {
                let bits = row.alike;
                (0..self.threads).for_each(|lane| self.set(out, lane, bits));
            }
            for &lane in lanes {
                let word = from.map(|it| self.word(it.component(index), lane)).unwrap_or_default();
                self.set(out, lane, word.bits);
                self.set_poison(out, lane, word.poison);
            }
        }
    }

    /// Makes a value zero. Its poison stays.
    pub fn zero(&mut self, out: Register, lanes: &[usize]) {
        out.scalars().for_each(|scalar| self.fill(scalar, lanes, 0));
    }

    /// Makes a value zero, and not poisoned.
    pub fn clear(&mut self, out: Register, lanes: &[usize]) {
        self.zero(out, lanes);
        for scalar in out.scalars() {
            lanes.iter().for_each(|&lane| self.set_poison(scalar, lane, Poison::NONE));
        }
    }

    #[inline]
    fn position(&self, register: Register, lane: usize) -> usize {
        register.row() * self.threads + lane
    }
}
