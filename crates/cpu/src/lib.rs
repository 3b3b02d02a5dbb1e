//! The SIMD just-in-time compiler of groupshared.
//!
//! A module goes through two private representations on its way to machine code. The lane IR
//! describes what one thread does. The [`vector`] IR describes what one core does, in registers of
//! the target's width.

// The two halves of the compiler land separately.
#![allow(dead_code)]

mod abi;
mod target;
mod vector;

use groupshared_backend::Result;
use groupshared_ir::Module;

use crate::target::Target;

/// What a kernel is compiled for.
struct Options<'a> {
    target: Target,
    wave_size: u32,
    /// For each resource, the bytes in a texel if it is a typed buffer.
    texel_sizes: &'a [u32],
}

/// A kernel in vector IR, with what it needs to run.
struct Program {
    function: vector::Function,
    /// The constant arrays that [`abi::Header::tables`] points to.
    tables: Vec<u32>,
    /// The bytes of scratch memory in use, [`abi::Task`] included. A multiple of 64.
    scratch_bytes: u32,
    /// Small groups run several at a time, so a task is best a multiple of this many.
    groups_per_step: u32,
    /// Threads that run in lockstep.
    slice_width: u32,
    /// Whether the processor must flush denormals. If not, it must keep them.
    flush_denormals: bool,
    /// The lane IR as text, if asked for.
    listing: Option<String>,
}

/// Compiles a module whose textures and transcendentals the prelude has expanded.
fn vectorise(_module: &Module, _options: &Options<'_>, _listing: bool) -> Result<Program> {
    todo!()
}
