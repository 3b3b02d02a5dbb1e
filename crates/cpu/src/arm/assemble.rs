//! Writes a kernel's instructions, moves and jumps.

use super::opcode::*;
use super::registers::*;
use super::{Function, Inst};
use crate::machine::{
    self, Address, Bank, Condition, Constant, Place, Pool, Register, Rm, Transfer,
};

/// The pairs that a function preserves: `x19` to `x28`, and the low halves of `v8` to `v15`.
const CALLEE_SAVED: [u8; 9] = [19, 21, 23, 25, 27, 40, 42, 44, 46];
const SAVED_BYTES: i32 = 16 * CALLEE_SAVED.len() as i32;
/// A conditional branch reaches so many instructions either way.
const BRANCH_REACH: usize = 1 << 18;
/// More than any step of the allocator, or the end of any block, comes to.
const LONGEST_STEP: usize = 12;
const ZERO: Register = STACK;

pub(super) struct Assembler<'a> {
    words: Vec<u32>,
    pool: Pool<'a>,
    frame_bytes: i32,
    /// Whether a conditional branch might not reach.
    is_large: bool,
    /// Of the `adr` that the pool's address is counted from.
    anchor: usize,
}

impl<'a> Assembler<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            words: Vec::new(),
            pool: Pool::of(function),
            frame_bytes: 0,
            is_large: false,
            anchor: 0,
        }
    }

    /// `registers` go in `Rd`, `Rn`, `Rm` and `Ra`.
    fn put(&mut self, opcode: Opcode, registers: &[Register]) {
        let fields = registers.iter().zip([0, 5, 16, 10]);
        self.words.push(fields.fold(opcode.bits, |bits, (&it, at)| bits | number(it) << at));
    }

    fn constant(&mut self, to: Register, word: u32) {
        let (low, high) = (word & 0xffff, word >> 16);
        match (low, high) {
            (_, 0) => self.put(W_MOVZ.with(low, 5), &[to]),
            (_, 0xffff) => self.put(W_MOVN.with(!low & 0xffff, 5), &[to]),
            (0, _) => self.put(W_MOVZ.with(high, 5).with(1, 21), &[to]),
            _ => {
                self.put(W_MOVZ.with(low, 5), &[to]);
                self.put(W_MOVK.with(high, 5).with(1, 21), &[to]);
            }
        }
    }

    /// Only `to` may be the temporary.
    fn add(&mut self, to: Register, mut from: Register, bytes: i32) {
        let size = bytes.unsigned_abs();
        if size >= 1 << 24 {
            self.constant(TEMPORARY, bytes as u32);
            return self.put(X_ADD_SXTW, &[to, from, TEMPORARY]);
        }
        let opcode = if bytes < 0 { W_SUB_IMMEDIATE } else { W_ADD_IMMEDIATE }.wide_if(true);
        if size >= 1 << 12 {
            self.put(opcode.with(size >> 12, 10).with(1, 22), &[to, from]);
            from = to;
        }
        if size & 0xfff != 0 || from != to {
            self.put(opcode.with(size & 0xfff, 10), &[to, from]);
        }
    }

    /// A register that holds an address which has no index.
    fn based(&mut self, address: Address<Register>) -> Register {
        if address.displacement == 0 {
            return address.base;
        }
        self.add(TEMPORARY, address.base, address.displacement);
        TEMPORARY
    }

    /// An index comes with no displacement, and is scaled by one or by the size.
    fn access(&mut self, opcode: Opcode, size: u8, data: Register, address: Address<Register>) {
        const UNSCALED: u32 = 0x3800_0000;
        const SCALED: u32 = 0x3900_0000;
        const INDEXED_BY_WORD: u32 = 0x3820_4800;
        let Address { mut base, index, scale, mut displacement } = address;
        if let Some(index) = index {
            let opcode = opcode.with(INDEXED_BY_WORD, 0).with(u32::from(scale > 1), 12);
            return self.put(opcode, &[data, base, index]);
        }
        if base == SCRATCH && displacement < 0 {
            (base, displacement) = (FRAME, displacement + self.frame_bytes);
        }
        let is_aligned = displacement & ((1 << size) - 1) == 0;
        let fits_scaled = is_aligned && (0..4096).contains(&(displacement >> size));
        if !fits_scaled && !(-256..256).contains(&displacement) {
            let rest = if is_aligned { displacement & 0xfff } else { 0 };
            self.add(TEMPORARY, base, displacement - rest);
            (base, displacement) = (TEMPORARY, rest);
        }
        let opcode = match is_aligned && displacement >= 0 {
            true => opcode.with(SCALED, 0).with(displacement as u32 >> size, 10),
            false => opcode.with(UNSCALED, 0).with(displacement as u32 & 0x1ff, 12),
        };
        self.put(opcode, &[data, base]);
    }

    /// Leaves what the address held in `expected`.
    fn exclusive_loop(&mut self, wide: bool, expected: Register, new: Register, at: Register) {
        self.put(W_LDAXR.with(wide.into(), 30), &[ACCUMULATOR, at]);
        self.put(W_CMP.wide_if(wide), &[Register(0), ACCUMULATOR, expected]);
        self.put(B_IF.with(3, 5).with(NOT_EQUAL.0.into(), 0), &[]);
        self.put(W_STLXR.with(wide.into(), 30), &[new, at, TEMPORARY]);
        self.put(W_CBNZ.with(-4i32 as u32 & 0x7_ffff, 5), &[TEMPORARY]);
        self.put(X_ORR_SHIFTED, &[expected, ZERO, ACCUMULATOR]);
    }

    fn move_saved(&mut self, general: Opcode, vector: Opcode) {
        for (first, place) in CALLEE_SAVED.into_iter().zip(0..) {
            let opcode = if first < Register::FIRST_VECTOR.0 { general } else { vector };
            self.put(
                opcode.with(2 * place, 15),
                &[Register(first), STACK, Register(0), Register(first + 1)],
            );
        }
    }
}

impl machine::Assembler<Opcode> for Assembler<'_> {
    fn enter(&mut self, frame_bytes: u32, steps: usize) {
        self.words.reserve(2 * steps);
        (self.frame_bytes, self.is_large) =
            (frame_bytes as i32, steps * LONGEST_STEP >= BRANCH_REACH);
        self.add(STACK, STACK, -SAVED_BYTES);
        self.move_saved(X_STP, STP_LOW);
        self.add(FRAME, SCRATCH, -self.frame_bytes);
        self.anchor = self.words.len();
        self.put(X_ADR, &[POOL]);
        self.put(W_MOVZ, &[TEMPORARY]);
        self.put(W_MOVK.with(1, 21), &[TEMPORARY]);
        self.put(X_ADD_UXTW, &[POOL, POOL, TEMPORARY]);
    }

    fn instruction(&mut self, inst: Inst<Register>, _home: Option<Place>) {
        // A field that is left out adds no bits.
        let [result, first, mask] =
            [inst.result, inst.first, inst.mask].map(|it| it.unwrap_or(Register(0)));
        let opcode = inst.opcode;
        match (opcode.form, inst.rm) {
            (_, Rm::Register(second)) => self.put(opcode, &[result, first, second, mask]),
            (Form::Move(size), Rm::Memory(address)) => {
                self.access(opcode, size, inst.result.unwrap_or(first), address);
            }
            (Form::Address, Rm::Memory(address)) => {
                self.add(result, address.base, address.displacement)
            }
            (Form::ExclusiveLoop, Rm::Memory(address)) => {
                self.exclusive_loop(opcode != W_CAS_LOOP, result, first, address.base);
            }
            (form, Rm::Memory(address)) => {
                let at = self.based(address);
                match form {
                    Form::CompareAndSwap => self.put(opcode, &[first, at, result]),
                    _ => self.put(opcode, &[result, at, first]),
                }
            }
            _ => self.put(opcode, &[result, first]),
        }
    }

    fn transfer(&mut self, Transfer { bank, from, to }: Transfer) {
        let is_vector = bank == Bank::Vector;
        let size = 3 + u8::from(is_vector);
        let (loads, register, address) = match (from, to) {
            (Place::Register(from), Place::Register(to)) if is_vector => {
                return self.put(ORR, &[to, from, from]);
            }
            (Place::Register(from), Place::Register(to)) => {
                return self.put(X_ORR_SHIFTED, &[to, ZERO, from]);
            }
            (Place::Constant(Constant::Word(word)), Place::Register(to)) if !is_vector => {
                return self.constant(to, word);
            }
            (Place::Constant(Constant::Word(0)), Place::Register(to)) => {
                return self.put(MOVI_ZERO, &[to]);
            }
            (Place::Constant(constant), Place::Register(to)) => {
                (true, to, Address::new(POOL, self.pool.offset(constant, true)))
            }
            (Place::Frame(at), Place::Register(to)) => (true, to, Address::new(SCRATCH, at)),
            (Place::Register(from), Place::Frame(at)) => (false, from, Address::new(SCRATCH, at)),
            _ => unreachable!("a move has a register at one end"),
        };
        self.access(access(size, is_vector, loads), size, register, address);
    }

    fn jump(&mut self, condition: Option<Condition>, _target: Option<usize>) -> Option<usize> {
        match condition {
            Some(condition) if self.is_large => {
                self.put(B_IF.with(2, 5).with(condition.negated().0.into(), 0), &[]);
                self.put(B, &[]);
            }
            Some(condition) => self.put(B_IF.with(condition.0.into(), 0), &[]),
            None => self.put(B, &[]),
        }
        Some(self.words.len() - 1)
    }

    fn link(&mut self, jump: usize, target: usize) {
        let (bits, position) = if self.words[jump] == B.bits { (26, 0) } else { (19, 5) };
        let distance = (target / 4) as i64 - jump as i64;
        assert!(distance.unsigned_abs() < 1 << (bits - 1), "a jump reaches its target");
        self.words[jump] |= (distance as u32 & ((1 << bits) - 1)) << position;
    }

    fn align_loop(&mut self) {
        self.words.resize(self.words.len().next_multiple_of(4), NOP.bits);
    }

    fn leave(&mut self) {
        self.move_saved(X_LDP, LDP_LOW);
        self.add(STACK, STACK, SAVED_BYTES);
        self.put(RET, &[]);
    }

    fn position(&self) -> usize {
        4 * self.words.len()
    }

    fn finish(mut self) -> Vec<u8> {
        self.align_loop();
        let distance = 4 * (self.words.len() - self.anchor) as u32;
        self.words[self.anchor + 1] |= (distance & 0xffff) << 5;
        self.words[self.anchor + 2] |= (distance >> 16) << 5;
        self.words.iter().flat_map(|word| word.to_le_bytes()).chain(self.pool.bytes()).collect()
    }
}
