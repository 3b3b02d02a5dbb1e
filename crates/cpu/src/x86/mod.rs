//! The code generator for x86-64, with vectors of 128, 256 or 512 bits.
//!
//! Kernels follow the System V convention on every system.

mod assemble;
mod encode;
#[cfg(all(feature = "disassembly", target_arch = "x86_64"))]
mod listing;
mod opcode;
mod registers;
mod select;

use self::assemble::Assembler;
use crate::code::{Details, MachineCode, Settings};
use crate::machine::{self, Value};
use crate::vector;

#[cfg(all(feature = "disassembly", target_arch = "x86_64"))]
pub(crate) use self::listing::disassemble;

type Inst<R = Value> = machine::Inst<opcode::Opcode, R>;
type Function = machine::Function<opcode::Opcode>;

pub(crate) fn generate(
    source: &vector::Function,
    settings: Settings,
    details: Option<&mut Details>,
) -> MachineCode {
    let function = select::select(source, settings);
    machine::assemble(&function, Assembler::new(&function, settings.is_baseline), details)
}
