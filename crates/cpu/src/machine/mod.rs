//! What the code generators share: all but choosing instructions and encoding them.
//!
//! Kernels call nothing and keep their frame below the scratch memory, so they need no stack probes.

mod allocate;
mod builder;
mod emit;
mod mir;
mod moves;
mod pool;

use self::allocate::Flow;
pub(crate) use self::builder::{Builder, Label};
pub(crate) use self::emit::Assembler;
pub(crate) use self::mir::*;
pub(crate) use self::moves::{Place, Transfer};
pub(crate) use self::pool::Pool;
use crate::code::{Details, MachineCode};

/// Allocates registers, and writes the code.
pub(crate) fn assemble<O: Opcode>(
    function: &Function<O>,
    assembler: impl Assembler<O>,
    details: Option<&mut Details>,
) -> MachineCode {
    let flow = Flow::new(function);
    let allocation = allocate::allocate(function, &flow);
    let code = emit::emit(function, &flow, &allocation, assembler);
    if let Some(details) = details {
        details.live_vectors = allocate::live_vectors(function, &flow);
        details.spilled_values = allocation.homes.spilled_values;
        details.spill_bytes = code.frame_bytes - frame::LOWEST.unsigned_abs();
    }
    code
}
