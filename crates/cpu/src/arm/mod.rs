//! The code generator for aarch64, with NEON's vectors of 128 bits.
//!
//! Kernels follow the standard calling convention, and leave `x18`, which Apple and Windows reserve,
//! alone.

mod assemble;
#[cfg(all(feature = "disassembly", target_arch = "aarch64"))]
mod listing;
mod opcode;
mod registers;
mod select;

use self::assemble::Assembler;
#[cfg(all(feature = "disassembly", target_arch = "aarch64"))]
pub(crate) use self::listing::disassemble;
use crate::code::{Details, MachineCode, Settings};
use crate::machine::{self, Value};
use crate::vector;

type Inst<R = Value> = machine::Inst<opcode::Opcode, R>;
type Function = machine::Function<opcode::Opcode>;

pub(crate) fn generate(
    source: &vector::Function,
    settings: Settings,
    details: Option<&mut Details>,
) -> MachineCode {
    let function = select::select(source, settings);
    machine::assemble(&function, Assembler::new(&function), details)
}
