//! Stands in for the part of the front end that has yet to land.
pub use groupshared_hlsl::{Dialect, Options, Source};
use groupshared_ir as ir;
pub enum Unit {}
pub struct Compiled {
    pub module: ir::Module,
    pub warnings: Vec<ir::Diagnostic>,
}
pub struct Failure {
    pub diagnostics: Vec<ir::Diagnostic>,
    pub sources: std::sync::Arc<ir::SourceMap>,
}
impl Unit {
    pub fn parse(_: &Source, _: &Options) -> Result<Self, Failure> {
        Err(Failure {
            diagnostics: vec![ir::Diagnostic::error(Default::default(), "no front end yet")],
            sources: Default::default(),
        })
    }
    pub fn entry_points(&self) -> Vec<String> {
        match *self {}
    }
    pub fn files(&self) -> Vec<std::path::PathBuf> {
        match *self {}
    }
    pub fn compile(&self, _: Option<&str>) -> Result<Compiled, Failure> {
        match *self {}
    }
}
