//! Listings and figures that show what became of a kernel.

use std::fmt;

use groupshared_backend::{Error, Kernel, Result};

use crate::code::Details;
use crate::runtime;
use crate::vector::Op;

/// One compilation of a kernel.
#[derive(Clone, Debug)]
pub struct Report {
    pub lane_ir: String,
    pub vector_ir: String,
    /// Empty without the `disassembly` feature.
    pub machine_code: String,
    pub statistics: Statistics,
}

/// Operations are counted where they stand in the code, however often they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The threads that run in lockstep.
    pub slice_width: u32,
    /// The vector registers that the processor has.
    pub registers: u32,
    /// The most vectors that are live at once.
    pub live_registers: u32,
    /// The values that did not stay in registers.
    pub spilled_values: u32,
    pub spill_bytes: u32,
    pub groupshared_bytes: u32,
    /// What each core needs for groupshared memory, local arrays and values that cross a barrier.
    pub scratch_bytes: u32,
    pub gathers: u32,
    pub scatters: u32,
    pub atomics: u32,
    pub code_bytes: u32,
}

/// Compiles a kernel of a `cpu` device again, once for each of its specialisations so far.
///
/// A kernel with textures, typed buffers or samplers has none until it is dispatched.
pub fn inspect(kernel: &Kernel) -> Result<Vec<Report>> {
    let foreign = || Error::Unsupported("only a kernel of the cpu device has machine code".into());
    let kernel: &runtime::Kernel = kernel.downcast_ref().ok_or_else(foreign)?;
    let report = |key| {
        let mut details = Details::default();
        let (program, code) = kernel.compile(key, Some(&mut details))?;
        let count = |is_counted: fn(&Op) -> bool| {
            let blocks = program.function.blocks.iter().filter(|block| !block.cold);
            blocks.flat_map(|block| &block.instructions).filter(|it| is_counted(&it.op)).count()
                as u32
        };
        let statistics = Statistics {
            slice_width: program.slice_width,
            registers: kernel.isa.target().registers,
            live_registers: details.live_vectors,
            spilled_values: details.spilled_values,
            spill_bytes: details.spill_bytes,
            groupshared_bytes: kernel.module.groupshared_bytes() as u32,
            scratch_bytes: program.scratch_bytes,
            gathers: count(|op| matches!(op, Op::Gather { .. })),
            scatters: count(|op| matches!(op, Op::Scatter { .. })),
            atomics: count(|op| matches!(op, Op::Atomic { .. } | Op::AtomicScalar { .. })),
            code_bytes: code.bytes.len() as u32,
        };
        Ok(Report {
            vector_ir: program.function.to_string(),
            lane_ir: details.lane_ir,
            machine_code: details.listing,
            statistics,
        })
    };
    kernel.keys().iter().map(report).collect()
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = [
            ("threads in lockstep", self.slice_width),
            ("vector registers", self.registers),
            ("live at once", self.live_registers),
            ("spilled values", self.spilled_values),
            ("spill bytes", self.spill_bytes),
            ("groupshared bytes", self.groupshared_bytes),
            ("scratch bytes", self.scratch_bytes),
            ("gathers", self.gathers),
            ("scatters", self.scatters),
            ("atomics", self.atomics),
            ("code bytes", self.code_bytes),
        ];
        rows.into_iter().try_for_each(|(name, figure)| writeln!(f, "{name:<20}{figure:>8}"))
    }
}
