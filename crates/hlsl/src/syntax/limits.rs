//! How much source text the front end takes. Each is far above what real shaders need.

/// The depth of the syntax tree: blocks, parentheses, and the links of a chain of operators or of
/// `else if`.
pub const NESTING: u32 = 1024;

/// The main file and its includes together, each counted once.
pub const SOURCE_BYTES: usize = 16 << 20;

pub(crate) fn source_too_large() -> String {
    format!("the source is larger than the limit of {} MiB", SOURCE_BYTES >> 20)
}
