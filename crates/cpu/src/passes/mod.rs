//! Analyses and transformations of the lane IR. [`crate::pipeline`] has their order.

mod barriers;
mod dead;
mod divergence;
mod fuse;
mod mask;
mod progression;
mod schedule;
mod scratch;
mod split;
mod width;

pub(crate) use self::barriers::remove_barriers;
pub(crate) use self::dead::remove_dead_code;
pub(crate) use self::divergence::{Facts, analyse};
pub(crate) use self::fuse::fuse_products;
pub(crate) use self::mask::{Slicing, apply_masks};
pub(crate) use self::schedule::schedule;
pub(crate) use self::scratch::{Scratch, lay_out_scratch};
pub(crate) use self::split::{Cells, split_at_barriers};
pub(crate) use self::width::choose_slice_width;
