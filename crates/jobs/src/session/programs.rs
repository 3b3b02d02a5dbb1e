//! Compiling the shaders of a job, which needs no device.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use groupshared::{Diagnostic, Program, Shader};

use crate::error::{Context, fail};
use crate::job::{Code, Job, Language, ShaderText};
use crate::{Place, Result};

/// The entry points that a job runs, compiled as far as no device is needed.
pub struct Programs {
    compiled: Vec<(Code, Program)>,
    time: Duration,
    /// Bytecode does not name the resources that its entry point leaves unused.
    pub(super) has_bytecode: bool,
}

/// An entry point that a job runs, for another compiler to take. The job's
/// [`language`](Job::language) has the other options.
pub struct EntryPoint<'a> {
    /// The shader's file, or the job's.
    pub path: &'a Path,
    /// The source, if it is inside the job.
    pub text: Option<&'a str>,
    /// The function.
    pub name: &'a str,
    /// The macros, each once.
    pub defines: Vec<(String, String)>,
}

impl Programs {
    /// Adds the job file, its shaders and their includes to `files`, even if it fails.
    pub fn compile(job: &Job, files: &mut Vec<PathBuf>) -> Result<Self> {
        Self::with_substitutes(job, files, |_| None)
    }

    /// The same, and [debuggable](Shader::debuggable).
    pub fn compile_debuggable(job: &Job, files: &mut Vec<PathBuf>) -> Result<Self> {
        Self::compile_as(job, files, true, |_| None)
    }

    pub(crate) fn with_substitutes(
        job: &Job,
        files: &mut Vec<PathBuf>,
        substitute: impl FnMut(EntryPoint) -> Option<Shader>,
    ) -> Result<Self> {
        Self::compile_as(job, files, false, substitute)
    }

    fn compile_as(
        job: &Job,
        files: &mut Vec<PathBuf>,
        is_debuggable: bool,
        mut substitute: impl FnMut(EntryPoint) -> Option<Shader>,
    ) -> Result<Self> {
        let start = Instant::now();
        files.extend(job.shader_files().chain([job.path.clone()]));
        let dispatches = job.dispatches().map(|(at, pass)| (pass.code.or(&job.code), at.clone()));
        let mut wanted: Vec<_> = dispatches.collect();
        if wanted.is_empty() && job.code.shader.is_some() {
            wanted.push((job.code.clone(), Place::default()));
        }
        let (mut shaders, mut compiled) = (Vec::<(Code, Shader)>::new(), Vec::new());
        let mut has_bytecode = false;
        for (code, place) in wanted {
            if compiled.iter().any(|(other, _)| *other == code) {
                continue;
            }
            // Entry points of one file share its parse.
            let unit = Code { entry: None, ..code.clone() };
            let shader = match shaders.iter().find(|(other, _)| *other == unit) {
                Some((_, shader)) => shader.clone(),
                None => open_shader(&unit, &job.language).at(&place)?.debuggable(is_debuggable),
            };
            files.extend(shader.files());
            let program = shader.compile(code.entry.as_deref()).inspect_err(|error| {
                if let groupshared::Error::Compile(diagnostics) = error {
                    files.extend(diagnostics.includes());
                }
            })?;
            files.extend(program.includes());
            let text = match &code.shader {
                Some(ShaderText::Inline(_, text)) => Some(text.as_str()),
                _ => None,
            };
            let (path, name) = (shader.path(), program.name());
            let defines = job.language.defines_over(&code.defines);
            let other = substitute(EntryPoint { path, text, name, defines });
            has_bytecode |= other.as_ref().unwrap_or(&shader).is_bytecode();
            let program = other.map(|it| it.compile(name)).transpose()?.unwrap_or(program);
            shaders.push((unit, shader));
            compiled.push((code, program));
        }
        Ok(Self { compiled, time: start.elapsed(), has_bytecode })
    }

    /// How long compiling took.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// In the order of their first dispatches.
    pub fn iter(&self) -> impl Iterator<Item = &Program> {
        self.compiled.iter().map(|(_, program)| program)
    }

    pub(super) fn get(&self, position: usize) -> &Program {
        &self.compiled[position].1
    }

    /// The position in [`Self::iter`] of what a dispatch of the job runs.
    pub(super) fn position(&self, code: &Code) -> usize {
        self.compiled.iter().position(|(other, _)| other == code).expect("every pass was compiled")
    }

    /// Each once, though several entry points may reach its line.
    pub fn warnings(&self) -> Vec<&Diagnostic> {
        let mut seen = std::collections::HashSet::new();
        let all = self.iter().flat_map(Program::warnings);
        all.filter(|warning| seen.insert(warning.to_string())).collect()
    }
}

fn open_shader(code: &Code, language: &Language) -> Result<Shader> {
    let shader = match &code.shader {
        Some(ShaderText::File(path)) => Shader::from_file(path)?,
        Some(ShaderText::Inline(path, text)) => Shader::from_source(path, text),
        None => fail!(NoShader),
    };
    Ok(language.configure_over(shader, &code.defines))
}
