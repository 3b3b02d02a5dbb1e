//! Compiling the shaders of a job, which needs no device.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use groupshared::{Diagnostic, Program, Shader};

use crate::error::{Context, Place, Result, fail};
use crate::job::{Code, Job, Language, ShaderText};

pub struct Programs {
    compiled: Vec<(Code, Program)>,
    pub time: Duration,
}

impl Programs {
    /// Adds every file that it reads to `files`, even if it fails.
    pub fn compile(job: &Job, files: &mut Vec<PathBuf>) -> Result<Self> {
        let start = Instant::now();
        let dispatches = job.dispatches().map(|(at, pass)| (pass.code.or(&job.code), at.clone()));
        let mut wanted: Vec<_> = dispatches.collect();
        if wanted.is_empty() && job.code.shader.is_some() {
            wanted.push((job.code.clone(), Place::default()));
        }
        let (mut shaders, mut compiled) = (Vec::<(Code, Shader)>::new(), Vec::new());
        for (code, place) in wanted {
            if compiled.iter().any(|(other, _)| *other == code) {
                continue;
            }
            // Entry points of one file share its parse.
            let unit = Code { entry: None, ..code.clone() };
            let shader = match shaders.iter().find(|(other, _)| *other == unit) {
                Some((_, shader)) => shader.clone(),
                None => open_shader(&unit, &job.language).at(&place)?,
            };
            files.extend(shader.files());
            let program = shader.compile(code.entry.as_deref())?;
            shaders.push((unit, shader));
            compiled.push((code, program));
        }
        Ok(Self { compiled, time: start.elapsed() })
    }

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

pub fn open_shader(code: &Code, language: &Language) -> Result<Shader> {
    let mut shader = match &code.shader {
        Some(ShaderText::File(path)) => Shader::from_file(path)?,
        Some(ShaderText::Inline(path, text)) => Shader::from_source(path, text),
        None => fail!("this dispatch has no shader; add `shader = \"FILE\"`"),
    };
    let defines = [&code.defines[..], &language.defines[..]].concat();
    for (index, (name, value)) in defines.iter().enumerate() {
        let is_last = defines[index + 1..].iter().all(|(later, _)| later != name);
        if let Some(value) = value.as_ref().filter(|_| is_last) {
            shader = shader.define(name, value);
        }
    }
    let shader = language.include_dirs.iter().fold(shader, Shader::include_dir);
    let Language { dialect, enable_16bit_types, row_major, .. } = *language;
    Ok(shader.dialect(dialect).enable_16bit_types(enable_16bit_types).row_major(row_major))
}
