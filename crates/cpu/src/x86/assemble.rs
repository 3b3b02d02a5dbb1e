//! Writes a kernel's instructions, moves and jumps.

use super::encode::Encoder;
use super::opcode::*;
use super::registers::{POOL, RSI};
use super::{Function, Inst};
use crate::machine::{
    self, Address, Bank, Condition, Constant, Place, Pool, Register, Rm, Transfer,
};

/// The registers that the System V convention has a function preserve.
const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];
const LOOP_ALIGNMENT: usize = 32;

pub(super) struct Assembler<'a> {
    encoder: Encoder,
    pool: Pool<'a>,
    vector_bytes: u8,
}

impl<'a> Assembler<'a> {
    pub fn new(function: &'a Function, is_sse: bool) -> Self {
        let (encoder, pool) = (Encoder { is_sse, ..Encoder::default() }, Pool::of(function));
        Self { encoder, pool, vector_bytes: function.registers.vector_bytes }
    }

    /// A push or a pop.
    fn stack_operation(&mut self, opcode: u8, register: u8) {
        self.encoder.bytes.extend((register >= 8).then_some(0x41));
        self.encoder.bytes.push(opcode | register & 7);
    }

    fn operand(&mut self, place: Place, opcode: Opcode) -> Rm<Register> {
        let mut pooled = |constant, whole| Address::new(POOL, self.pool.offset(constant, whole));
        match place {
            Place::Register(register) => Rm::Register(register),
            Place::Frame(displacement) => Rm::Memory(Address::new(RSI, displacement)),
            Place::Constant(word @ Constant::Word(_))
                if self.vector_bytes == 64 && opcode.has(WORDWISE) =>
            {
                Rm::Broadcast(pooled(word, false))
            }
            Place::Constant(constant) => {
                Rm::Memory(pooled(constant, opcode != KMOVW && opcode != VBROADCASTSS))
            }
        }
    }
}

impl machine::Assembler<Opcode> for Assembler<'_> {
    fn enter(&mut self, _frame_bytes: u32, steps: usize) {
        self.encoder.bytes.reserve(8 * steps);
        for register in CALLEE_SAVED {
            self.stack_operation(0x50, register);
        }
    }

    fn instruction(&mut self, mut inst: Inst<Register>, home: Option<Place>) {
        if let Some(home) = home {
            inst.rm = self.operand(home, inst.opcode);
        }
        self.encoder.encode(&inst);
    }

    fn transfer(&mut self, Transfer { bank, from, to }: Transfer) {
        let (load, store) = match bank {
            Bank::General => (MOV.with(WIDE), MOV_STORE.with(WIDE)),
            Bank::Mask => (KMOVW, KMOVW_STORE),
            Bank::Vector => (VMOVAPS, VMOVUPS_STORE),
        };
        let mut length = self.vector_bytes;
        let inst = match (bank, from, to) {
            (Bank::General, Place::Constant(Constant::Word(word)), Place::Register(to)) => {
                Inst::new(MOV_IMMEDIATE).word(word).result(to)
            }
            (Bank::Vector, Place::Constant(Constant::Word(0)), Place::Register(to)) => {
                length = 16;
                Inst::binary(VPXOR, to, to).result(to)
            }
            (Bank::Vector, Place::Constant(Constant::Word(_)), Place::Register(to))
                if length > 16 =>
            {
                Inst::unary(VBROADCASTSS, self.operand(from, VBROADCASTSS)).result(to)
            }
            (_, _, Place::Register(to)) => Inst::unary(load, self.operand(from, load)).result(to),
            (_, Place::Register(from), _) => Inst::binary(store, from, self.operand(to, store)),
            _ => unreachable!("a move has a register at one end"),
        };
        self.encoder.encode(&inst.length(length));
    }

    fn jump(&mut self, condition: Option<Condition>, target: Option<usize>) -> Option<usize> {
        let bytes = &mut self.encoder.bytes;
        let short = target.map(|offset| offset as isize - (bytes.len() as isize + 2));
        if let Some(Ok(short)) = short.map(i8::try_from) {
            bytes.extend([condition.map_or(0xeb, |code| 0x70 | code.0), short as u8]);
            return None;
        }
        match condition {
            Some(code) => bytes.extend([0x0f, 0x80 | code.0]),
            None => bytes.push(0xe9),
        }
        let displacement = bytes.len();
        bytes.extend((-(displacement as i32 + 4)).to_le_bytes());
        Some(displacement)
    }

    fn link(&mut self, jump: usize, target: usize) {
        self.encoder.relocate(jump, target);
    }

    fn align_loop(&mut self) {
        self.encoder.align(LOOP_ALIGNMENT);
    }

    fn leave(&mut self) {
        const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
        const RET: u8 = 0xc3;
        for register in CALLEE_SAVED.into_iter().rev() {
            self.stack_operation(0x58, register);
        }
        if self.vector_bytes > 16 {
            self.encoder.bytes.extend(VZEROUPPER);
        }
        self.encoder.bytes.push(RET);
    }

    fn position(&self) -> usize {
        self.encoder.bytes.len()
    }

    fn finish(self) -> Vec<u8> {
        let Self { mut encoder, pool, .. } = self;
        encoder.align(64);
        for position in std::mem::take(&mut encoder.pool_references) {
            encoder.relocate(position, encoder.bytes.len());
        }
        encoder.bytes.extend(pool.bytes());
        encoder.bytes
    }
}
