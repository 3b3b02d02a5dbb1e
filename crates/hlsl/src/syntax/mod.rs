//! From source files to a syntax tree.

pub mod ast;
pub mod limits;
mod symbol;

use groupshared_ir::{Diagnostic, SourceMap, Span};
pub use symbol::{Names, Symbol};

pub struct Parsed {
    /// After an error this lacks what could not be read, and is not worth checking.
    pub items: Vec<ast::Item>,
    pub names: Names,
    pub sources: SourceMap,
    /// What each `#pragma kernel` names, in order.
    pub kernels: Vec<Kernel>,
    /// A pragma asks for DXC: `use_dxc`, or `require` of a feature that only it has.
    pub wants_dxc: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// A `#pragma kernel`.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// Defined for the whole file when this kernel is the entry point.
    pub defines: Vec<(String, String)>,
    pub span: Span,
}
