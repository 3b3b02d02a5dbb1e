//! The contents of resources on the host, and their conversion by value.

mod contents;
mod element;
mod extent;
mod formats;
mod scalar;
mod table;
mod target;

pub use contents::{Contents, Rechunker};
pub use element::{Conversion, Element, Shape, Slot};
pub use extent::{Dimension, Extent};
pub use formats::{format_of, is_integer_format, parse_format, without_srgb};
pub use scalar::{Kind, Number};
pub use table::print_table;
pub use target::{Declared, Target, Texels};
