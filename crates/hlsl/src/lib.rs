//! The HLSL front end of groupshared.
//!
//! Source text is preprocessed and parsed ([`syntax`]), checked and lowered (`lower`), and then
//! linked into an [`ir::ValidModule`] of one entry point (`link`).

#![forbid(unsafe_code)]

mod includes;
mod intrinsics;
mod limits;
mod link;
mod lower;
mod options;
mod profile;
mod shipping;
mod source;
pub mod syntax;
mod term;
mod types;
mod unit;
pub mod unity;

use groupshared_ir as ir;
pub use includes::{Include, IncludeLog, IncludedFile};
pub use options::{Dialect, IncludeHandler, Options};
pub use profile::Profile;
pub use source::Source;
pub use unit::{Compiled, Failure, Library, Unit};

/// Compiles one entry point, or the only one.
pub fn compile(
    source: &Source,
    options: &Options,
    entry: Option<&str>,
) -> Result<Compiled, Failure> {
    unit::on_deep_stack(|| Unit::parse(source, options)?.compile(entry))?
}

/// Compiles the only entry point of a text, with default options.
pub fn compile_text(text: &str) -> Result<ir::ValidModule, Failure> {
    let source = Source::from_text("shader.hlsl", text);
    compile(&source, &Options::default(), None).map(|compiled| compiled.module)
}
