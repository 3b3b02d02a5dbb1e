//! The HLSL front end of groupshared.

#![forbid(unsafe_code)]

mod options;
mod source;
pub mod syntax;

pub use options::{Dialect, IncludeHandler, Options};
pub use source::Source;
