//! The scalars of variables, in row-major order.
//!
//! They start as zeros, and of a thread's own only what was written is reset. So a large array costs
//! time and memory by the part that is used.

use bytemuck::Zeroable;
use groupshared_backend::Result;
use groupshared_ir::{Bits, Space, Variable};

use super::lanes::{self, Column, Places};
use super::registers::Word;
use crate::checker::Poison;
use crate::habits::Habit;
use crate::memory::zeros;

const PURPOSE: &str = "the variables of a group";

pub enum Storage {
    Own(Own),
    Common(Common),
}

impl Storage {
    pub fn new(variable: &Variable, habit: Habit, threads: usize) -> Result<Self> {
        let count = variable.element_count() as usize * usize::from(variable.ty.components);
        let is_wide = variable.ty.scalar.size() == 8;
        let common = || Scalars::new(count, is_wide);
        Ok(match &variable.space {
            Space::GroupShared => Self::Common(Common { scalars: common()?, unsound: count }),
            Space::Constant(table) => {
                let mut scalars = common()?;
                for (position, &bits) in table.iter().enumerate() {
                    scalars.set(position, Word { bits, poison: Poison::NONE });
                }
                Self::Common(Common { scalars, unsound: 0 })
            }
            Space::Local | Space::Static => Self::Own(Own {
                scalars: Scalars::new(count * threads, is_wide)?,
                rows: zeros(count, PURPOSE)?,
                threads,
                initial: if variable.space == Space::Local { Mark::Unwritten } else { Mark::Sound },
                written: Vec::new(),
                is_confined: habit.is_confined,
                owners: threads,
            }),
        })
    }

    pub fn reset(&mut self) {
        match self {
            Self::Own(own) => own.reset(),
            Self::Common(Common { scalars, unsound }) => {
                *unsound = scalars.marks.len();
                scalars.low.fill(0);
                scalars.high.fill(0);
                scalars.marks.fill(Mark::Unwritten);
            }
        }
    }

    #[inline]
    pub fn get(&self, scalar: usize, lane: usize) -> Word {
        match self {
            Self::Own(own) => own.get(scalar, lane),
            Self::Common(Common { scalars, .. }) => scalars.get(scalar),
        }
    }

    #[inline]
    pub fn set(&mut self, scalar: usize, lane: usize, word: Word) {
        match self {
            Self::Own(own) => own.set(scalar, lane, word),
            Self::Common(common) => common.set(scalar, word),
        }
    }

    /// Nothing unless the column tells all there is to know of these lanes.
    #[inline(always)]
    pub fn plain_column(&self, scalar: usize, lanes: &[usize]) -> Option<Column<'_>> {
        match self {
            Self::Own(own) => own.plain_column(scalar, lanes),
            Self::Common(Common { scalars, .. }) => {
                let word = scalars.get(scalar);
                (!word.poison.is_some()).then_some(Column::Alike(word.bits))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
#[repr(u8)]
enum Mark {
    Unwritten = 0,
    Sound = 1,
    Poisoned = 2,
}

struct Scalars {
    low: Vec<u32>,
    /// Empty unless they have 64 bits.
    high: Vec<u32>,
    marks: Vec<Mark>,
    /// Of those that are marked as poisoned.
    poison: Vec<Poison>,
}

impl Scalars {
    fn new(count: usize, is_wide: bool) -> Result<Self> {
        Ok(Self {
            low: zeros(count, PURPOSE)?,
            high: zeros(if is_wide { count } else { 0 }, PURPOSE)?,
            marks: zeros(count, PURPOSE)?,
            poison: zeros(count, PURPOSE)?,
        })
    }

    fn is_wide(&self) -> bool {
        !self.high.is_empty()
    }

    #[inline]
    fn bits(&self, position: usize) -> Bits {
        let high = self.high.get(position).copied().unwrap_or(0);
        Bits::from(high) << 32 | Bits::from(self.low[position])
    }

    #[inline]
    fn get(&self, position: usize) -> Word {
        let poison = match self.marks[position] {
            Mark::Sound => Poison::NONE,
            Mark::Unwritten => Poison::UNWRITTEN,
            Mark::Poisoned => self.poison[position],
        };
        Word { bits: self.bits(position), poison }
    }

    #[inline]
    fn set(&mut self, position: usize, Word { bits, poison }: Word) {
        self.low[position] = bits as u32;
        if let Some(high) = self.high.get_mut(position) {
            *high = (bits >> 32) as u32;
        }
        self.marks[position] = if poison.is_some() { Mark::Poisoned } else { Mark::Sound };
        if poison.is_some() {
            self.poison[position] = poison;
        }
    }
}

/// Groupshared memory or a constant table: one for all the threads.
pub struct Common {
    scalars: Scalars,
    /// How many are unwritten or poisoned.
    unsound: usize,
}

impl Common {
    #[inline]
    fn set(&mut self, scalar: usize, word: Word) {
        self.unsound += usize::from(word.poison.is_some());
        self.unsound -= usize::from(self.scalars.marks[scalar] != Mark::Sound);
        self.scalars.set(scalar, word);
    }

    /// Reads the scalar at `start` from each offset, and says whether that told all there is to know.
    pub fn gather(&self, out: &mut [u32], start: usize, offsets: &[u32], lanes: &[usize]) -> bool {
        let (words, marks) = (&self.scalars.low[start..], &self.scalars.marks[start..]);
        lanes::zip(out, offsets, lanes, |out, offset| *out = words[offset as usize]);
        let is_sound = |offset| marks[offset as usize] == Mark::Sound;
        !self.scalars.is_wide() && (self.unsound == 0 || lanes::all(offsets, lanes, is_sound))
    }

    /// Writes the scalar that is `after` each lane's place.
    pub fn scatter(&mut self, places: &Places, after: usize, column: Column, lanes: &[usize]) {
        for &lane in lanes {
            let bits = match column {
                Column::Alike(bits) => bits,
                Column::Varying(words) => words[lane].into(),
            };
            self.set(places.of(lane) + after, Word { bits, poison: Poison::NONE });
        }
    }
}

/// A local or a static: each scalar is a row, with a place for each thread.
pub struct Own {
    scalars: Scalars,
    rows: Vec<Row>,
    threads: usize,
    initial: Mark,
    /// The rows that are not [`Form::Initial`].
    written: Vec<usize>,
    is_confined: bool,
    /// How many lanes have a use for it. Any that are running are among them.
    owners: usize,
}

#[derive(Clone, Copy, Zeroable)]
struct Row {
    form: Form,
    alike: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
#[repr(u8)]
enum Form {
    Initial = 0,
    /// The same and sound in every lane.
    Alike = 1,
    /// Sound in every lane, whatever the marks say.
    Sound = 2,
    Marked = 3,
}

impl Own {
    fn reset(&mut self) {
        self.written.drain(..).for_each(|scalar| self.rows[scalar] = Row::zeroed());
    }

    /// Makes a local zero and unwritten again in some lanes.
    pub fn declare(&mut self, lanes: &[usize]) {
        if self.is_confined || lanes.len() == self.threads {
            self.owners = lanes.len();
            return self.reset();
        }
        for index in 0..self.written.len() {
            let unwritten = Word { bits: 0, poison: Poison::UNWRITTEN };
            lanes.iter().for_each(|&lane| self.set(self.written[index], lane, unwritten));
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn get(&self, scalar: usize, lane: usize) -> Word {
        let (row, position) = (self.rows[scalar], scalar * self.threads + lane);
        let sound = |bits| Word { bits, poison: Poison::NONE };
        match row.form {
            Form::Initial if self.initial == Mark::Sound => sound(0),
            Form::Initial => Word { bits: 0, poison: Poison::UNWRITTEN },
            Form::Alike => sound(row.alike),
            Form::Sound => sound(self.scalars.bits(position)),
            Form::Marked => self.scalars.get(position),
        }
    }

    #[inline]
    pub fn set(&mut self, scalar: usize, lane: usize, word: Word) {
        match self.rows[scalar].form {
            Form::Marked => {}
            Form::Sound if !word.poison.is_some() => {}
            _ => self.spell_out(scalar, word.poison.is_some()),
        }
        self.scalars.set(scalar * self.threads + lane, word);
    }

    #[inline(always)]
    fn plain_column(&self, scalar: usize, lanes: &[usize]) -> Option<Column<'_>> {
        let (row, start) = (self.rows[scalar], scalar * self.threads);
        let is_plain = match row.form {
            Form::Initial => return (self.initial == Mark::Sound).then_some(Column::Alike(0)),
            Form::Alike => return Some(Column::Alike(row.alike)),
            Form::Sound => true,
            Form::Marked => self.is_sound(start, lanes),
        };
        (is_plain && !self.scalars.is_wide())
            .then(|| Column::Varying(&self.scalars.low[start..][..self.threads]))
    }

    fn is_sound(&self, start: usize, lanes: &[usize]) -> bool {
        lanes::all(&self.scalars.marks[start..], lanes, |mark| mark == Mark::Sound)
    }

    #[inline(always)]
    pub fn assign(&mut self, scalar: usize, column: Column, lanes: &[usize]) {
        let start = scalar * self.threads;
        match column {
            Column::Alike(alike) if lanes.len() == self.owners => {
                self.reshape(scalar, Row { form: Form::Alike, alike });
            }
            Column::Varying(words) if lanes.len() == self.owners => {
                self.reshape(scalar, Row { form: Form::Sound, alike: 0 });
                let stretch = lanes::stretch(lanes);
                self.scalars.low[start..][stretch.clone()].copy_from_slice(&words[stretch]);
            }
            _ => self.assign_some(scalar, column, lanes),
        }
    }

    fn assign_some(&mut self, scalar: usize, column: Column, lanes: &[usize]) {
        if matches!(self.rows[scalar].form, Form::Initial | Form::Alike) {
            self.spell_out(scalar, false);
        }
        let (Scalars { low, high, marks, .. }, start) = (&mut self.scalars, scalar * self.threads);
        match column {
            Column::Varying(words) => {
                lanes::zip(&mut low[start..], words, lanes, |to, it| *to = it)
            }
            Column::Alike(bits) => {
                lanes::fill(&mut low[start..], lanes, bits as u32);
                if !high.is_empty() {
                    lanes::fill(&mut high[start..], lanes, (bits >> 32) as u32);
                }
            }
        }
        if self.rows[scalar].form == Form::Marked {
            lanes::fill(&mut marks[start..], lanes, Mark::Sound);
        }
    }

    /// Lets the lanes of a row differ.
    fn spell_out(&mut self, scalar: usize, needs_marks: bool) {
        let (Row { form, alike }, all) = (self.rows[scalar], scalar * self.threads..);
        if form != Form::Sound {
            self.scalars.low[all.clone()][..self.threads].fill(alike as u32);
            if self.scalars.is_wide() {
                self.scalars.high[all.clone()][..self.threads].fill((alike >> 32) as u32);
            }
        }
        let mark = if form == Form::Initial { self.initial } else { Mark::Sound };
        let form = if needs_marks || mark != Mark::Sound { Form::Marked } else { Form::Sound };
        if form == Form::Marked {
            self.scalars.marks[all][..self.threads].fill(mark);
        }
        self.reshape(scalar, Row { form, alike: 0 });
    }

    #[inline]
    fn reshape(&mut self, scalar: usize, row: Row) {
        if std::mem::replace(&mut self.rows[scalar], row).form == Form::Initial {
            self.written.push(scalar);
        }
    }
}
