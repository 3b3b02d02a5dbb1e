//! Compares `cpu` and `gpu` with `check` on random HLSL programs.
//!
//! A seed and a set of [`Feature`]s decide a [`Case`]: a program and its inputs. The program is
//! free of races, always ends, and has results that the IR defines to the bit. So any difference
//! between devices is a fault in one, and any error that the checker finds is a false alarm.

#![forbid(unsafe_code)]

mod case;
mod compare;
mod device;
mod feature;
mod generate;
mod marked;
mod run;

pub use case::Case;
pub use compare::{Comparison, Failure};
pub use device::{Device, DeviceName};
pub use feature::{Feature, Features};
pub use generate::generate;
