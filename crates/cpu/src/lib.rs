//! The SIMD just-in-time compiler of groupshared.
//!
//! A module goes through two private representations on its way to machine code. The lane IR
//! describes what one thread does. The vector IR describes what one core does, in registers of the
//! target's width. It goes to the code generator for x86-64 or aarch64, and the runtime spreads
//! the groups of a dispatch over the cores.
//!
//! The modules form layers, each importing only from those below it:
//!
//! | Layer | Modules |
//! |---|---|
//! | Running | `report`, over `runtime` |
//! | The order of the passes | `pipeline`, over `verify` |
//! | Passes | `widen`, over `passes`, over `build`; `x86` and `arm`, over `machine` |
//! | Representations | `lane`, over `vector`; `code` |
//! | The machine | `isa`, `options`, `target`, `abi` |

mod abi;
mod arm;
mod build;
mod code;
mod isa;
mod lane;
mod machine;
mod options;
mod passes;
mod pipeline;
mod report;
mod runtime;
mod target;
#[cfg(test)]
mod tests;
mod vector;
mod verify;
mod widen;
mod x86;

use groupshared_backend::{HostBackend, Result};

pub use crate::isa::Isa;
pub use crate::report::{Report, Statistics, inspect};
pub use crate::runtime::{CpuOptions, Jit, Memory};

pub type CpuBackend = HostBackend<Jit>;

/// Fails if the processor lacks the instruction set. Threads start when there is work for them.
pub fn device(options: CpuOptions) -> Result<CpuBackend> {
    Ok(HostBackend::with_executor(Jit::new(options)?))
}
