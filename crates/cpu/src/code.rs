//! What the code generators produce.

use crate::isa::Isa;

/// A kernel that may be placed at any multiple of 64 bytes.
pub(crate) struct MachineCode {
    /// The instructions, starting with the entry point, and then their constants.
    pub bytes: Vec<u8>,
    #[cfg_attr(not(feature = "disassembly"), allow(dead_code))]
    pub instruction_bytes: usize,
    /// How much memory the kernel uses below its scratch pointer. A multiple of 64.
    pub frame_bytes: u32,
}

/// What is worked out only when asked.
#[derive(Default)]
pub(crate) struct Details {
    pub lane_ir: String,
    pub listing: String,
    pub live_vectors: u32,
    pub spilled_values: u32,
    pub spill_bytes: u32,
}

/// What a code generator needs to know besides the code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub isa: Isa,
    /// Whether the code will run with denormals flushed.
    pub flushes: bool,
    /// Whether the instructions that gather, scatter and store under a vector mask are about as
    /// quick as plain moves lane by lane.
    pub has_quick_gathers: bool,
    /// Whether to use no more than the least that we run on: SSE4.2, or Armv8.0.
    pub is_baseline: bool,
}

impl Settings {
    pub fn for_host(isa: Isa, flushes: bool) -> Self {
        Self {
            isa,
            flushes,
            has_quick_gathers: crate::isa::has_quick_gathers(),
            is_baseline: crate::isa::is_baseline(),
        }
    }
}
