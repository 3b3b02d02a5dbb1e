//! A decoded blob, and the way to compile it.

use std::fmt;
use std::sync::Arc;

use groupshared_ir::{Diagnostic, SourceMap, Span, ValidModule, on_deep_stack};

use crate::fault::Fault;
use crate::link::link;
use crate::listing::Listing;
use crate::program::Program;
use crate::read::{Reflection, read};

/// A compiled compute shader, decoded.
pub struct Bytecode {
    program: Program,
    reflection: Reflection,
    listing: Listing,
}

/// Why a blob is refused. It displays as a compiler's error does.
#[derive(Clone)]
pub struct Failure {
    pub diagnostic: Box<Diagnostic>,
    pub sources: Arc<SourceMap>,
}

impl Bytecode {
    /// `name` is what messages call the blob, and so the file name of its listing.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Failure> {
        let (program, reflection) = read(bytes).map_err(|Fault { offset, message }| {
            let message = format!("{name}, at byte {offset}: {message}");
            Failure::new(Diagnostic::error(Span::default(), message), Arc::default())
        })?;
        let listing = Listing::new(name, &program, &reflection);
        Ok(Self { program, reflection, listing })
    }

    /// The disassembly, to whose lines all spans refer.
    pub fn listing(&self) -> &str {
        &self.listing.text
    }

    /// A blob does not record the name of its entry point, so the module takes `name`.
    pub fn compile(&self, name: &str) -> Result<ValidModule, Failure> {
        self.link(name, false)
    }

    /// Keeps each instruction as a step and each register as a variable.
    pub fn compile_for_debugging(&self, name: &str) -> Result<ValidModule, Failure> {
        self.link(name, true)
    }

    fn link(&self, name: &str, is_for_debugging: bool) -> Result<ValidModule, Failure> {
        let compile = || {
            let module =
                link(name, &self.program, &self.reflection, &self.listing, is_for_debugging)
                    .map_err(|Fault { offset, message }| {
                        Diagnostic::error(self.listing.span_at(offset), message)
                            .with_note(format!("this is at byte {offset} of the blob"))
                    })?;
            ValidModule::new(module)
                .map_err(|error| Diagnostic::error(error.span, format!("internal error: {error}")))
        };
        on_deep_stack(compile)
            .map_err(|cause| Diagnostic::error(Span::default(), format!("cannot compile: {cause}")))
            .flatten()
            .map_err(|diagnostic| Failure::new(diagnostic, self.listing.sources.clone()))
    }
}

impl Failure {
    fn new(diagnostic: Diagnostic, sources: Arc<SourceMap>) -> Self {
        Self { diagnostic: diagnostic.into(), sources }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.diagnostic.render(&self.sources).trim_end())
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
