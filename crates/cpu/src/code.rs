//! What the code generators produce.

use groupshared_backend::Result;

use crate::{Isa, vector};

/// A kernel that may be placed at any multiple of 64 bytes.
pub(crate) struct MachineCode {
    /// The instructions, starting with the entry point, and then their constants.
    pub bytes: Vec<u8>,
    pub instruction_bytes: usize,
    /// How much memory the kernel uses below its scratch pointer. A multiple of 64.
    pub frame_bytes: u32,
}

/// What a code generator works out only when asked.
#[derive(Default)]
pub(crate) struct Details {
    pub listing: String,
    pub live_vectors: Option<u32>,
    pub spilled_values: Option<u32>,
    pub spill_bytes: u32,
}

/// `flushes` says whether the code will run with denormals flushed.
pub(crate) fn generate(
    function: &vector::Function,
    isa: Isa,
    flushes: bool,
    details: Option<&mut Details>,
) -> Result<MachineCode> {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if isa == Isa::Portable {
        return crate::portable::generate(function, details);
    }
    Ok(crate::x86::generate(function, isa.target().lanes, flushes, details))
}
