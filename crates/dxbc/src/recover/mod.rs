//! Turns the literal translation into the IR that source would have given, which is what the
//! devices' analyses are tuned for. No step changes what the code computes.
//!
//! Arithmetic stays scalar, as every device makes it in the end. Vectors are kept where they make a
//! difference: in loads, stores, coordinates and dot products.

mod arrays;
mod atomics;
mod bits;
mod floats;
mod idioms;
mod masks;
mod rebuild;
mod sets;
mod webs;

use groupshared_ir::{Module, Space};
use groupshared_passes::prune;

pub use arrays::{Memories, Memory};

/// `None` if that would take too long.
pub fn recover(module: &mut Module, memories: &Memories) -> Option<()> {
    // First, since `prune` would spread `precise` to every use of a register.
    webs::split_registers(module)?;
    tidy(module);
    masks::make_bools(module);
    tidy(module);
    // Once the offsets are as simple as they get.
    arrays::place_memories(module, memories);
    tidy(module);
    for reach in [floats::Reach::Scalars, floats::Reach::Vectors] {
        floats::make_floats(module, reach);
        tidy(module);
    }
    Some(())
}

/// No more than makes the code valid, so that every instruction and register stays.
pub fn keep_literal(module: &mut Module, memories: &Memories) {
    arrays::place_memories(module, memories);
    prune(module, &mut [], &module.variables.handles().collect::<Vec<_>>());
}

/// Groupshared stores that are never read stay, for the checker to see.
fn tidy(module: &mut Module) {
    let shared = module.variables.iter().filter(|(_, it)| it.space == Space::GroupShared);
    let observed: Vec<_> = shared.map(|(handle, _)| handle).collect();
    prune(module, &mut [], &observed);
}
