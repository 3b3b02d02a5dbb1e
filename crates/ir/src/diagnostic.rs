//! Messages about source text.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
}

/// An error or warning at one place, with any number of related places.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is the place at fault.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
}
