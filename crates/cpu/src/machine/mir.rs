//! Machine instructions in SSA form, between selection and register allocation.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

/// What the passes that all processors share need to know of an instruction.
pub(crate) trait Opcode: Copy + Eq {
    /// Whether `rm` may change places with the first operand or, if there is none, the tied one.
    fn commutes(self) -> bool;

    /// Whether any of the three operands may be the tied one, by [`Self::with_tied_from`].
    fn rotates(self) -> bool;

    /// The form for when the tied operand has changed places with the first, at 1, or `rm`, at 2.
    fn with_tied_from(self, place: usize) -> Self;

    /// Whether `rm` may be a value's home. If it rotates, the first operand may then be in `rm`.
    fn reads_homes(self) -> bool;

    /// Whether, without a mask, it only copies `rm`.
    fn is_copy(self) -> bool;

    /// Whether it writes memory although it has a result.
    fn exchanges(self) -> bool;

    /// Whether it leaves memory alone although it has no result.
    fn is_hint(self) -> bool;
}

/// A virtual register. Apart from constants, they are numbered in the order of their definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(NonZeroU32);

impl Value {
    /// The scratch memory, which never leaves its register. The frame lies just below it.
    pub const SCRATCH: Self = Self::new(0);
    /// A general register that is never allocated, and holds nothing from one block to the next.
    pub const ACCUMULATOR: Self = Self::new(1);
    pub const ARGUMENTS: Self = Self::new(2);

    pub const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub fn is_pinned(self) -> bool {
        self <= Self::ACCUMULATOR
    }
}

impl<T> Index<Value> for Vec<T> {
    type Output = T;

    fn index(&self, value: Value) -> &T {
        &self[value.index()]
    }
}

impl<T> IndexMut<Value> for Vec<T> {
    fn index_mut(&mut self, value: Value) -> &mut T {
        &mut self[value.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bank {
    /// A 32-bit value in one of these always has zeros above it.
    General,
    Mask,
    Vector,
}

impl Bank {
    pub const ALL: [Self; 3] = [Self::General, Self::Mask, Self::Vector];
}

/// A real register. Vectors are numbered from 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register(pub u8);

impl Register {
    pub const FIRST_VECTOR: Self = Self(32);

    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// The members of a set, lowest first.
    pub fn each(mut set: u64) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let lowest = (set != 0).then(|| Self(set.trailing_zeros() as u8));
            set &= set.wrapping_sub(1);
            lowest
        })
    }
}

/// A value that no instruction defines. It can be read from memory or made again at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    /// In every lane, for a vector.
    Word(u32),
    /// One of [`Function::patterns`].
    Lanes(u32),
}

/// How a processor's registers are used.
#[derive(Clone, Copy)]
pub(crate) struct Registers {
    pub vector_bytes: u8,
    /// Those that values may have, for each bank.
    pub allocatable: [u64; 3],
    pub scratch: Register,
    pub accumulator: Register,
    pub arguments: Register,
}

pub(crate) struct Function<O> {
    pub registers: Registers,
    pub banks: Vec<Bank>,
    pub constants: Vec<Option<Constant>>,
    pub patterns: Vec<Box<[u32]>>,
    pub instructions: Vec<Inst<O>>,
    /// Ordered as those of the vector IR, and with the same rules for edges.
    pub blocks: Vec<Block>,
}

pub(crate) struct Block {
    pub parameters: Vec<Value>,
    pub instructions: Range<usize>,
    pub end: End,
    pub cold: bool,
}

pub(crate) enum End {
    Jump {
        target: usize,
        arguments: Vec<Value>,
    },
    /// Tests the flags. Nothing that the register allocator adds changes them.
    Branch {
        condition: Condition,
        taken: usize,
        otherwise: usize,
    },
    Return,
}

impl End {
    pub fn successors(&self) -> impl Iterator<Item = usize> {
        let targets = match *self {
            Self::Jump { target, .. } => [Some(target), None],
            Self::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Self::Return => [None; 2],
        };
        targets.into_iter().flatten()
    }

    pub fn arguments(&self) -> &[Value] {
        match self {
            Self::Jump { arguments, .. } => arguments,
            _ => &[],
        }
    }
}

/// A condition code, as the processor's branches encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(pub u8);

impl Condition {
    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// One instruction, on [`Value`]s or on [`Register`]s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst<O, R = Value> {
    pub opcode: O,
    /// The vector length in bytes. Zero stands for the function's.
    pub length: u8,
    pub result: Option<R>,
    /// What the result's register holds beforehand.
    pub tied: Option<R>,
    pub first: Option<R>,
    pub rm: Rm<R>,
    /// Under EVEX the write mask, which clears lanes unless there is a tied operand. Otherwise one
    /// more operand, such as the vector that controls a blend.
    pub mask: Option<R>,
    pub immediate: Immediate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rm<R = Value> {
    /// The field holds the result.
    None,
    Register(R),
    Memory(Address<R>),
    /// One word for every lane.
    Broadcast(Address<R>),
    /// The spill home or constant of a value, once registers are allocated.
    Home(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address<R = Value> {
    pub base: R,
    pub index: Option<R>,
    pub scale: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Immediate {
    None,
    Byte(u8),
    Word(u32),
}

impl<R> Address<R> {
    pub fn new(base: R, displacement: i32) -> Self {
        Self { base, index: None, scale: 1, displacement }
    }

    pub fn indexed(self, index: R, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { displacement: self.displacement + bytes, ..self }
    }
}

impl<R> From<R> for Rm<R> {
    fn from(register: R) -> Self {
        Self::Register(register)
    }
}

impl<R> From<Address<R>> for Rm<R> {
    fn from(address: Address<R>) -> Self {
        Self::Memory(address)
    }
}

impl<O, R: Copy> Inst<O, R> {
    pub fn new(opcode: O) -> Self {
        Self {
            opcode,
            length: 0,
            result: None,
            tied: None,
            first: None,
            rm: Rm::None,
            mask: None,
            immediate: Immediate::None,
        }
    }

    pub fn unary(opcode: O, rm: impl Into<Rm<R>>) -> Self {
        Self { rm: rm.into(), ..Self::new(opcode) }
    }

    pub fn binary(opcode: O, first: R, rm: impl Into<Rm<R>>) -> Self {
        Self::unary(opcode, rm).first(first)
    }

    pub fn result(self, result: R) -> Self {
        Self { result: Some(result), ..self }
    }

    pub fn tied(self, tied: R) -> Self {
        Self { tied: Some(tied), ..self }
    }

    pub fn first(self, first: R) -> Self {
        Self { first: Some(first), ..self }
    }

    pub fn masked(self, mask: impl Into<Option<R>>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    pub fn length(self, length: u8) -> Self {
        Self { length, ..self }
    }

    pub fn byte(self, immediate: u8) -> Self {
        Self { immediate: Immediate::Byte(immediate), ..self }
    }

    pub fn word(self, immediate: u32) -> Self {
        Self { immediate: Immediate::Word(immediate), ..self }
    }

    pub fn touches_memory(&self) -> bool {
        matches!(self.rm, Rm::Memory(_) | Rm::Broadcast(_))
    }

    #[inline]
    pub fn for_each_use(&self, mut visit: impl FnMut(R)) {
        let (rm, index) = match self.rm {
            Rm::None | Rm::Home(_) => (None, None),
            Rm::Register(register) => (Some(register), None),
            Rm::Memory(address) | Rm::Broadcast(address) => (Some(address.base), address.index),
        };
        for register in [self.tied, self.first, self.mask, rm, index].into_iter().flatten() {
            visit(register);
        }
    }
}

impl<O: Opcode> Inst<O> {
    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        self.result.is_none_or(Value::is_pinned) || self.opcode.exchanges()
    }
}

/// The fixed part of the frame, as displacements from the scratch pointer. Spill homes lie below.
pub(crate) mod frame {
    /// The size of the largest vector.
    pub const ROW: i32 = 64;
    /// The first of five rows, going down, through which lanes pass between vectors and general
    /// registers. Its displacement is the shortest, as it is used most.
    pub const STAGE: i32 = -ROW;
    /// Zeros, for lanes that are off to read.
    pub const ZEROS: i32 = -6 * ROW;
    /// For lanes that are off to write.
    pub const DUMP: i32 = -7 * ROW;
    /// Breaks a cycle of moves.
    pub const CYCLE: i32 = -8 * ROW;
    /// Holds a vector register that is borrowed for a copy.
    pub const BORROWED: i32 = -9 * ROW;
    pub const LOWEST: i32 = BORROWED;
}
