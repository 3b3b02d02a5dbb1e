//! The passes from a module to machine code, in order.

use groupshared_backend::Result;
use groupshared_ir::Module;

#[cfg(all(feature = "disassembly", target_arch = "aarch64"))]
use crate::arm::disassemble;
use crate::build::build;
use crate::code::{Details, MachineCode, Settings};
use crate::options::Options;
use crate::passes::{
    analyse, apply_masks, choose_slice_width, fuse_products, lay_out_scratch, remove_barriers,
    remove_dead_code, schedule, split_at_barriers,
};
use crate::vector::{self, expand_angles, remove_unused};
use crate::verify::Output;
use crate::widen::{Input, widen};
#[cfg(all(feature = "disassembly", target_arch = "x86_64"))]
use crate::x86::disassemble;
use crate::{arm, x86};

/// A kernel in vector IR, with what it needs to run.
pub(crate) struct Program {
    pub function: vector::Function,
    /// The constant arrays that [`Header::tables`](crate::abi::Header::tables) points to.
    pub tables: Vec<u32>,
    /// The bytes of scratch memory in use, the task included. A multiple of 64.
    pub scratch_bytes: u32,
    /// Small groups run several at a time, so a task is best a multiple of this many.
    pub groups_per_step: u32,
    /// Threads that run in lockstep.
    pub slice_width: u32,
    /// Whether the processor must flush denormals. If not, it must keep them.
    pub flush_denormals: bool,
}

/// Compiles a module that the prelude has expanded. `after` is shown what each pass makes.
pub(crate) fn vectorise(
    module: &Module,
    options: &Options<'_>,
    after: &mut dyn FnMut(&str, Output<'_>) -> Result<()>,
) -> Result<Program> {
    let target = options.target;

    let mut built = build(module, options)?;
    after("build", Output::Threads(&mut built.kernel))?;
    remove_dead_code(&mut built.kernel);
    after("dead, after build", Output::Threads(&mut built.kernel))?;
    if target.has_fma && fuse_products(&mut built.kernel) {
        after("fuse", Output::Threads(&mut built.kernel))?;
        remove_dead_code(&mut built.kernel);
        after("dead, after fuse", Output::Threads(&mut built.kernel))?;
    }

    let (width, mut facts) = choose_slice_width(&built, options);
    if built.geometry.threads() <= width && remove_barriers(&mut built.kernel) {
        after("barriers", Output::Threads(&mut built.kernel))?;
        facts = analyse(&built.kernel, width);
    }
    let (mut kernel, slicing) = apply_masks(&built, &facts, width);
    after("mask", Output::Masked(&mut kernel, width))?;
    remove_dead_code(&mut kernel);
    after("dead, after mask", Output::Masked(&mut kernel, width))?;

    // Again, since masks have turned the meeting of lanes into selects.
    let facts = &analyse(&kernel, width);
    schedule(&mut kernel, facts, width / target.lanes);
    after("schedule", Output::Masked(&mut kernel, width))?;
    let cells = &split_at_barriers(&mut kernel, facts, slicing);
    after("split", Output::Split(&mut kernel, facts, cells))?;
    let scratch = &lay_out_scratch(&module.name, &built, slicing, cells)?;

    let (kernel, groups_per_step) = (&kernel, built.geometry.fused);
    let mut function =
        widen(&Input { kernel, facts, slicing, cells, scratch, groups_per_step, target });
    after("widen", Output::Widened(&mut function, target))?;
    remove_unused(&mut function);
    after("unused", Output::Widened(&mut function, target))?;
    expand_angles(&mut function, target);
    after("angles", Output::Final(&mut function, target))?;

    Ok(Program {
        function,
        tables: built.tables,
        scratch_bytes: scratch.end,
        groups_per_step,
        slice_width: width,
        flush_denormals: !built.uses_doubles,
    })
}

pub(crate) fn generate(
    function: &vector::Function,
    settings: Settings,
    mut details: Option<&mut Details>,
) -> MachineCode {
    let generate = if cfg!(target_arch = "aarch64") { arm::generate } else { x86::generate };
    let code = generate(function, settings, details.as_deref_mut());
    if let Some(details) = details {
        details.listing = disassemble(&code);
    }
    code
}

#[cfg(not(all(feature = "disassembly", any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn disassemble(_: &MachineCode) -> String {
    String::new()
}
