//! The SIMD just-in-time compiler of groupshared.
//!
//! A module goes through two private representations on its way to machine code. The lane IR
//! describes what one thread does. The vector IR describes what one core does, in registers of the
//! target's width. It goes to our own x86-64 code generator or to Cranelift, and the runtime spreads
//! the groups of a dispatch over the cores.

// The two halves of the compiler land separately.
#![allow(dead_code)]

mod abi;
mod code;
mod isa;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod portable;
mod report;
mod runtime;
mod target;
#[cfg(test)]
mod tests;
mod vector;
mod x86;

use std::num::NonZeroUsize;

use groupshared_backend::{HostBackend, Result};

pub use crate::isa::Isa;
pub use crate::report::{Report, Statistics, inspect};
pub use crate::runtime::{Jit, Memory};

pub type CpuBackend = HostBackend<Jit>;

#[derive(Clone, Copy, Debug, Default)]
pub struct CpuOptions {
    /// The default is the one that `GROUPSHARED_ISA` names, or else the best there is.
    pub isa: Option<Isa>,
    /// How many threads run a dispatch, the caller's included. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// For tests, on Unix: surrounds every allocation with 32 GiB of inaccessible address space.
    /// That starts right after one whose size is a multiple of 64 bytes, and ends right before one
    /// of whole pages.
    pub guard_pages: bool,
}

/// Fails if the processor lacks the instruction set. Threads start when there is work for them.
pub fn device(options: CpuOptions) -> Result<CpuBackend> {
    Ok(HostBackend::with_executor(Jit::new(options)?))
}

mod pipeline {
    use groupshared_backend::Result;
    use groupshared_ir::Module;

    use crate::target::Target;
    use crate::vector;

    /// What a kernel is compiled for.
    pub struct Options<'a> {
        pub target: Target,
        pub wave_size: u32,
        /// For each resource, the bytes in a texel if it is a typed buffer.
        pub texel_sizes: &'a [u32],
    }

    /// A kernel in vector IR, with what it needs to run.
    pub struct Program {
        pub function: vector::Function,
        /// The constant arrays that [`abi::Header::tables`] points to.
        pub tables: Vec<u32>,
        /// The bytes of scratch memory in use, [`abi::Task`] included. A multiple of 64.
        pub scratch_bytes: u32,
        /// Small groups run several at a time, so a task is best a multiple of this many.
        pub groups_per_step: u32,
        /// Threads that run in lockstep.
        pub slice_width: u32,
        /// Whether the processor must flush denormals. If not, it must keep them.
        pub flush_denormals: bool,
        /// The lane IR as text, if asked for.
        pub listing: Option<String>,
    }

    /// Compiles a module whose textures and transcendentals the prelude has expanded.
    pub fn vectorise(_module: &Module, _options: &Options<'_>, _listing: bool) -> Result<Program> {
        Err(groupshared_backend::Error::Unsupported("the vectoriser is not built yet".into()))
    }
}
