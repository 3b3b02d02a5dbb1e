//! Source files and places in them.

/// A stretch of source text, resolved through a [`SourceMap`]. The default is no place at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub origin: u32,
    pub start: u32,
    pub end: u32,
}

/// The text of every file that went into a module.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {}
