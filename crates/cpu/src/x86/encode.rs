//! Turns instructions on real registers into bytes.

use super::Inst;
use super::opcode::*;
use super::registers::{POOL, number};
use crate::machine::{Address, Immediate, Register, Rm};

#[derive(Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    /// Whether vector instructions take their forms from before AVX, which have no `vvvv`.
    pub is_sse: bool,
    /// Where the displacements are that still lack the position of the constant pool.
    pub pool_references: Vec<usize>,
}

/// The register numbers of an instruction, by the field that holds them.
struct Fields {
    reg: u8,
    vvvv: u8,
    /// The register in `rm`, or the base of its address.
    base: u8,
    index: u8,
    address: Option<Address<Register>>,
    broadcast: bool,
}

impl Fields {
    fn of(inst: &Inst<Register>) -> Self {
        let field = |register: Option<Register>| register.map_or(0, number);
        let (result, first) = (field(inst.result), field(inst.first));
        let Opcode { layout, scheme, .. } = inst.opcode;
        let (reg, vvvv) = match layout {
            Layout::ToReg if inst.result.is_some() => (result, first),
            Layout::ToRm if scheme == Scheme::Vex => (first, field(inst.mask)),
            Layout::ToReg | Layout::ToRm => (first, 0),
            Layout::Digit(digit) => (digit, result),
        };
        let (base, address) = match inst.rm {
            Rm::None => (result, None),
            Rm::Register(register) => (number(register), None),
            Rm::Memory(address) | Rm::Broadcast(address) => {
                let is_pool = address.base == POOL;
                (if is_pool { 0 } else { number(address.base) }, Some(address))
            }
            Rm::Home(_) => unreachable!("homes are resolved before encoding"),
        };
        let index = field(address.and_then(|address| address.index));
        Self { reg, vvvv, base, index, address, broadcast: matches!(inst.rm, Rm::Broadcast(_)) }
    }

    /// The fourth bits of the three fields that REX extends, in its order.
    fn extension(&self) -> u8 {
        bit(self.reg, 3) << 2 | bit(self.index, 3) << 1 | bit(self.base, 3)
    }
}

fn bit(number: u8, position: u8) -> u8 {
    number >> position & 1
}

impl Encoder {
    pub fn encode(&mut self, inst: &Inst<Register>) {
        let (opcode, fields) = (inst.opcode, Fields::of(inst));
        let (mut byte, mut immediate) = (opcode.byte, inst.immediate);
        if let Immediate::Word(word) = immediate
            && opcode.has(SHORT_FORM)
            && let Ok(short) = i8::try_from(word as i32)
        {
            (byte, immediate) = (byte | 2, Immediate::Byte(short as u8));
        }
        let needs_evex = inst.length == 64
            || inst.mask.is_some()
            || fields.broadcast
            || (fields.reg | fields.vvvv | fields.base | fields.index) >= 16;
        let mut displacement_unit = 1;
        match opcode.scheme {
            Scheme::Legacy => self.legacy_prefix(opcode, &fields),
            _ if self.is_sse => self.legacy_prefix(opcode, &fields),
            Scheme::Fixed { long } => self.vex_prefix(opcode, &fields, long),
            Scheme::Avx if !needs_evex => self.vex_prefix(opcode, &fields, inst.length == 32),
            Scheme::Vex => {
                self.vex_prefix(opcode, &fields, inst.length == 32);
                if let (Layout::ToReg, Some(mask)) = (opcode.layout, inst.mask) {
                    immediate = Immediate::Byte(number(mask) << 4);
                }
            }
            Scheme::Avx | Scheme::Evex => {
                self.evex_prefix(inst, &fields);
                displacement_unit = match opcode.tuple {
                    _ if fields.broadcast => 4,
                    Tuple::Part(divisor) => inst.length / divisor,
                    Tuple::Bytes(bytes) => bytes,
                };
            }
        }
        self.bytes.push(byte);
        let word;
        let immediate: &[u8] = match &immediate {
            Immediate::None => &[],
            Immediate::Byte(byte) => std::slice::from_ref(byte),
            Immediate::Word(value) => {
                word = value.to_le_bytes();
                &word
            }
        };
        self.operands(&fields, displacement_unit.into(), immediate.len() as i32);
        self.bytes.extend_from_slice(immediate);
    }

    fn legacy_prefix(&mut self, opcode: Opcode, fields: &Fields) {
        if opcode.has(LOCK) {
            self.bytes.push(0xf0);
        }
        if opcode.prefix != Prefix::Np {
            self.bytes.push([0, 0x66, 0xf3, 0xf2][opcode.prefix as usize]);
        }
        let rex = u8::from(opcode.has(WIDE)) << 3 | fields.extension();
        if rex != 0 || opcode.has(BYTE_REGISTER) {
            self.bytes.push(0x40 | rex);
        }
        self.bytes.extend_from_slice(match opcode.map {
            Map::One => &[],
            Map::M0f => &[0x0f],
            Map::M38 => &[0x0f, 0x38],
            Map::M3a => &[0x0f, 0x3a],
        });
    }

    fn vex_prefix(&mut self, opcode: Opcode, fields: &Fields, long: bool) {
        let (extension, wide) = (fields.extension(), opcode.has(WIDE));
        let last = (!fields.vvvv & 15) << 3 | u8::from(long) << 2 | opcode.prefix as u8;
        if extension & 3 == 0 && !wide && opcode.map == Map::M0f {
            self.bytes.extend_from_slice(&[0xc5, (!extension & 4) << 5 | last]);
        } else {
            let middle = !extension << 5 | opcode.map as u8;
            self.bytes.extend_from_slice(&[0xc4, middle, u8::from(wide) << 7 | last]);
        }
    }

    fn evex_prefix(&mut self, inst: &Inst<Register>, fields: &Fields) {
        let opcode = inst.opcode;
        // The fifth bit of a register in `rm` takes the place of the index's fourth, and that of a
        // vector index the place of the fifth of `vvvv`.
        let extension = fields.extension() | bit(fields.base, 4) << 1;
        let high_vvvv = bit(fields.vvvv | fields.index, 4);
        let writes_vector = inst.result.is_some_and(|result| result.0 >= Register::FIRST_VECTOR.0);
        let clears = inst.mask.is_some() && inst.tied.is_none() && writes_vector;
        self.bytes.extend_from_slice(&[
            0x62,
            !extension << 5 | (bit(fields.reg, 4) ^ 1) << 4 | opcode.map as u8,
            u8::from(opcode.has(WIDE | EVEX_WIDE)) << 7
                | (!fields.vvvv & 15) << 3
                | 4
                | opcode.prefix as u8,
            u8::from(clears && opcode != VBLENDMPS) << 7
                | (inst.length / 32) << 5
                | u8::from(fields.broadcast) << 4
                | (high_vvvv ^ 1) << 3
                | inst.mask.map_or(0, number),
        ]);
    }

    /// The ModRM byte, and the SIB byte and displacement that it calls for.
    fn operands(&mut self, fields: &Fields, unit: i32, immediate_size: i32) {
        const HAS_SIB: u8 = 4;
        const NO_BASE: u8 = 5;
        let (reg, base) = ((fields.reg & 7) << 3, fields.base & 7);
        let Some(Address { index, scale, displacement, .. }) = fields.address else {
            return self.bytes.push(0xc0 | reg | base);
        };
        if fields.address.is_some_and(|address| address.base == POOL) {
            self.bytes.push(reg | NO_BASE);
            self.pool_references.push(self.bytes.len());
            let end = self.bytes.len() as i32 + 4 + immediate_size;
            return self.bytes.extend_from_slice(&(displacement - end).to_le_bytes());
        }
        let short = i8::try_from(displacement >> unit.ilog2()).ok();
        let short = short.filter(|_| displacement & (unit - 1) == 0);
        let mode = match short {
            Some(0) if base != NO_BASE => 0,
            Some(_) => 0x40,
            None => 0x80,
        };
        if index.is_some() || base == HAS_SIB {
            let index = if index.is_some() { fields.index & 7 } else { HAS_SIB };
            let sib = (scale.ilog2() as u8) << 6 | index << 3 | base;
            self.bytes.extend_from_slice(&[mode | reg | HAS_SIB, sib]);
        } else {
            self.bytes.push(mode | reg | base);
        }
        match short {
            _ if mode == 0 => {}
            Some(short) => self.bytes.push(short as u8),
            None => self.bytes.extend_from_slice(&displacement.to_le_bytes()),
        }
    }

    /// Pads with as few instructions as possible.
    pub fn align(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0x00],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        let end = self.bytes.len().next_multiple_of(alignment);
        while self.bytes.len() < end {
            self.bytes.extend_from_slice(NOPS[(end - self.bytes.len()).min(NOPS.len()) - 1]);
        }
    }

    /// Adds to the 32-bit displacement at a position.
    pub fn relocate(&mut self, position: usize, amount: usize) {
        let field = self.bytes[position..].first_chunk_mut().expect("a displacement is there");
        *field = i32::from_le_bytes(*field).wrapping_add(amount as i32).to_le_bytes();
    }
}

#[cfg(test)]
mod tests;
