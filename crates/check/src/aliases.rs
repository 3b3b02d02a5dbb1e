//! Finds the views through which a kernel may change bytes that it also reaches through another.
//!
//! All the views of such a memory share one history, whose cells are counted from its start.

use groupshared_ir::{Handle, Resource};
use rustc_hash::FxHashMap;

use crate::program::gcd;
use crate::stage::Stage;

#[derive(Clone, Copy, PartialEq)]
pub struct Alias {
    /// The first view of the memory, which has the history.
    pub owner: Handle<Resource>,
    /// The bytes of a cell, and how many there are.
    pub unit: usize,
    pub cells: usize,
    /// Every view that changes it is `globallycoherent`.
    pub is_coherent: bool,
}

pub type Aliases = FxHashMap<Handle<Resource>, Alias>;

/// Among the views that there are so far.
pub fn aliases(stage: &Stage) -> Aliases {
    let extents = stage.views.iter().enumerate().filter_map(|(position, view)| {
        let (memory, bytes) = view.extent().filter(|_| view.grain() > 0)?;
        Some((memory, bytes.start, bytes.end, Handle::<Resource>::new(position)))
    });
    let mut extents: Vec<_> = extents.collect();
    extents.sort_unstable();
    let mut aliases = Aliases::default();
    for sharing in extents.chunk_by(|a, b| a.0 == b.0) {
        let (mut reached, mut changed, mut overlaps) = (0, 0, false);
        let (mut unit, mut is_coherent, mut owner) = (0, true, sharing[0].3);
        for &(_, start, end, resource) in sharing {
            let changes = stage.view(resource).footprint.changes();
            overlaps |= start < if changes { reached } else { changed };
            (reached, changed) =
                (reached.max(end), if changes { changed.max(end) } else { changed });
            unit = gcd(gcd(unit, stage.view(resource).grain()), start as u32);
            is_coherent &= !changes || stage.declared(resource).coherent;
            owner = owner.min(resource);
        }
        let (unit, cells) = (unit as usize, reached.div_ceil(unit as usize));
        let alias = Alias { owner, unit, cells, is_coherent };
        aliases.extend(sharing.iter().filter(|_| overlaps).map(|it| (it.3, alias)));
    }
    aliases
}
