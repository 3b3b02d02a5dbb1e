//! The contents of resources on the host, and their conversion by value.
//!
//! [`Contents`] are [`Element`]s arranged in an [`Extent`]. A [`Target`] says what they must become
//! in order to fill a shader's variable.

mod array;
mod contents;
mod conversion;
mod element;
mod extent;
mod formats;
mod scalar;
mod target;
mod transfer;

pub use array::ArrayFit;
pub use contents::Contents;
pub use conversion::Conversion;
pub use element::{Component, Element, Structure};
pub use extent::{Dimension, Extent};
pub(crate) use formats::{format_of, is_integer_format, without_srgb};
pub use scalar::Kind;
pub use target::{Declared, Target, Texels};
