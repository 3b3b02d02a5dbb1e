//! Lays out a worker's scratch memory: the task, groupshared memory, cells, and local arrays.

use std::ops::Range;

use groupshared_backend::{Error, Result};

use super::mask::Slicing;
use super::split::Cells;
use crate::build::Built;

/// The scratch memory that one worker may need.
const MAX_SCRATCH_BYTES: u64 = 1 << 29;

/// Where things lie, in bytes.
pub(crate) struct Scratch {
    pub shared: Range<u32>,
    pub cells: u32,
    pub locals: u32,
    /// A word after the local arrays that nothing reads.
    pub spare: u32,
    /// A multiple of 64.
    pub end: u32,
}

pub(crate) fn lay_out_scratch(
    name: &str,
    built: &Built,
    slicing: Slicing,
    cells: &Cells,
) -> Result<Scratch> {
    let slices = if slicing.has_barriers { slicing.count } else { 1 };
    let bytes_of = |words: u32| 4 * u64::from(slicing.width * slices) * u64::from(words);
    let shared = built.shared.clone();
    let locals = u64::from(shared.end) + bytes_of(cells.count);
    let spare = locals + bytes_of(built.local_words);
    let end = (spare + 4).next_multiple_of(64);
    if end > MAX_SCRATCH_BYTES {
        return Err(Error::Unsupported(format!(
            "a group of `{name}` needs {end} bytes for its variables; the limit is {MAX_SCRATCH_BYTES}"
        )));
    }
    Ok(Scratch {
        cells: shared.end,
        shared,
        locals: locals as u32,
        spare: spare as u32,
        end: end as u32,
    })
}
