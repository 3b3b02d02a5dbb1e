//! Compiled shaders.

use std::path::PathBuf;

use groupshared_dxbc::{Bytecode, Failure, is_for_other_stage};
use groupshared_hlsl::Options;
use groupshared_ir::Diagnostic;

use crate::{Diagnostics, Error, Program, Result};

/// A blob does not record the name of its own.
const ENTRY_POINT: &str = "main";

pub(super) struct Blob {
    pub path: PathBuf,
    pub bytes: Box<[u8]>,
    decoded: Result<Bytecode, Diagnostics>,
    is_for_other_stage: bool,
}

impl Blob {
    pub fn new(path: PathBuf, bytes: &[u8]) -> Self {
        let decoded = Bytecode::parse(&path.to_string_lossy(), bytes).map_err(diagnostics_of);
        Self { path, bytes: bytes.into(), decoded, is_for_other_stage: is_for_other_stage(bytes) }
    }

    /// None for a shader of another stage, as in source.
    pub fn entry_points(&self) -> Result<Vec<String>> {
        match self.is_for_other_stage {
            true => Ok(Vec::new()),
            false => self.decoded().map(|_| vec![ENTRY_POINT.to_owned()]),
        }
    }

    pub fn decoded(&self) -> Result<&Bytecode> {
        self.decoded.as_ref().map_err(|failure| Error::Compile(failure.clone()))
    }

    pub fn compile(
        &self,
        entry_point: Option<&str>,
        options: &Options,
        is_debuggable: bool,
    ) -> Result<Program> {
        let (decoded, name) = (self.decoded()?, entry_point.unwrap_or(ENTRY_POINT));
        let error = |failure| Error::Compile(diagnostics_of(failure));
        let module = decoded.compile(name).map_err(error)?;
        let literal = is_debuggable.then(|| decoded.compile_for_debugging(name));
        let literal = literal.transpose().map_err(error)?.map(|it| (it, Options::default()));
        let ignored = options.defines.first().map(|(name, _)| {
            let message = format!("defining `{name}` changes nothing in a compiled shader");
            Diagnostic::warning(module.functions[module.entry].span, message)
                .with_note("compile it again, or run its source")
        });
        Ok(Program::new(module, ignored.into_iter().collect(), literal))
    }
}

fn diagnostics_of(failure: Failure) -> Diagnostics {
    Diagnostics::new(vec![*failure.diagnostic], failure.sources)
}
