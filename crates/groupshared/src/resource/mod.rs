//! Buffers, textures, samplers and tables of them.

mod buffer;
mod constant_buffer;
mod region;
mod sampler;
mod table;
mod texture;

use std::ops::{Bound, Range, RangeBounds};

pub use buffer::Buffer;
pub(crate) use buffer::BufferView;
pub use constant_buffer::ConstantBuffer;
pub(crate) use constant_buffer::ConstantView;
pub use region::TextureRegion;
pub use sampler::Sampler;
pub use table::Table;
pub use texture::{Texture, TextureDesc, TextureKind};

use crate::Result;
use crate::error::ensure;

/// Resolves `range` against `count` things that `what` names.
fn subrange<N: Copy + TryInto<u64>>(
    range: impl RangeBounds<N>,
    count: u64,
    what: &str,
) -> Result<Range<u64>> {
    let widen = |index: &N| (*index).try_into().unwrap_or(u64::MAX);
    let start = match range.start_bound().map(widen) {
        Bound::Included(start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound().map(widen) {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(end) => end,
        Bound::Unbounded => count,
    };
    ensure!(
        start <= end && end <= count,
        "{what} {start}..{end} are out of range: there are {count}"
    );
    Ok(start..end)
}

/// The size of `T`, which an element type must have.
fn element_size<T>() -> u64 {
    const { assert!(size_of::<T>() > 0, "an element type must have a size") };
    size_of::<T>() as u64
}

pub(crate) fn overlap<N: Ord>(a: &Range<N>, b: &Range<N>) -> bool {
    a.start < b.end && b.start < a.end
}
