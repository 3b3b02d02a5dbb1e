//! The analyses and rewrites of the IR that front ends and devices share.
//!
//! Nothing here knows a language or a device. Each pass is one file with one entry function, and
//! its header says what holds before and after it.
//!
//! | Arithmetic | |
//! |---|---|
//! | [`scalar`] | What each operation yields, bit for bit |
//! | [`Interval`] | What it may yield, given what its operands may be |
//!
//! | Analysis | |
//! |---|---|
//! | [`Usage::of`] | What a module does with its resources and variables |
//! | [`Ranges::of`] | The intervals of indices, divisors and conditions |
//! | [`barrier_uniformity`] | Whether the threads of a group reach each barrier together |
//!
//! | Rewrite | |
//! |---|---|
//! | [`fold`] | Simplifies each expression as it is built |
//! | [`Specializer`] | Copies functions for what is known of their arguments, and resolves resources |
//! | [`prune`] | Drops what no effect depends on |
//! | [`decide_branches`] | Drops the code that ranges show cannot run |
//! | [`compact_bindings`] | Numbers the resources that are still in use |
//! | [`split_choices`] | Turns a choice of resource into a switch over kinds of them |

#![forbid(unsafe_code)]

mod compact_bindings;
mod decide_branches;
mod fold;
mod graph;
mod interval;
mod prune;
mod ranges;
pub mod scalar;
mod specialize;
mod split_choices;
mod uniformity;
mod usage;

pub use compact_bindings::compact_bindings;
pub use decide_branches::decide_branches;
pub use fold::fold;
pub use graph::Graph;
pub use interval::Interval;
pub use prune::prune;
pub use ranges::{Intervals, Ranges};
pub use specialize::{
    Argument, Call, Instance, MOST_TABLES, Progress, Source, Specializer, Storage,
};
pub use split_choices::{TooManyChoices, split_choices};
pub use uniformity::{BarrierUniformity, barrier_uniformity};
pub use usage::{ResourceUse, Usage, Users, VariableUse};
