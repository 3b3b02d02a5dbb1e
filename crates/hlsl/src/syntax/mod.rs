//! From source files to a syntax tree.

pub mod ast;
mod lex;
pub mod limits;
mod literal;
mod parse;
mod preprocess;
mod report;
mod symbol;
#[cfg(test)]
mod tests;
mod token;

use groupshared_ir::{Diagnostic, SourceMap, Span};
pub use symbol::{Names, Symbol};

use crate::{Options, Source};

/// Preprocesses and parses, with the macros of the `#pragma kernel` that names `kernel`, if any.
///
/// This recurses as deep as [`limits::NESTING`], and so does dropping the result.
pub fn parse(source: &Source, options: &Options, kernel: Option<&str>) -> Parsed {
    read(source, options, kernel, parse::parse)
}

/// Does all that [`parse`](fn@parse) does but read the tokens, so the result has no items.
pub fn preprocess(source: &Source, options: &Options, kernel: Option<&str>) -> Parsed {
    read(source, options, kernel, |_, _, _| Vec::new())
}

fn read(
    source: &Source,
    options: &Options,
    kernel: Option<&str>,
    parse: fn(preprocess::Tokens, &mut Names, &mut report::Report) -> Vec<ast::Item>,
) -> Parsed {
    let preprocess::Output { tokens, mut names, sources, kernels, wants_dxc, mut report } =
        preprocess::run(source, options, kernel);
    let items =
        if report.has_errors() { Vec::new() } else { parse(tokens, &mut names, &mut report) };
    Parsed { items, names, sources, kernels, wants_dxc, diagnostics: report.into_diagnostics() }
}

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
