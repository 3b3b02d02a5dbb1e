//! Source text or bytecode, and what the compiler makes of it.

mod bytecode;
pub(crate) mod describe;
mod diagnostic;
mod directory;
mod program;
mod project;
pub mod reflect;
mod variant;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use groupshared_dxbc as dxbc;
use groupshared_hlsl as hlsl;

use bytecode::Blob;
pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity};
pub use hlsl::{Include, IncludeLog, IncludedFile, Profile};
pub use program::Program;
pub use project::UnityProject;
pub use variant::{Coverage, Variant};

use crate::{Error, Result};

/// Whose rules apply where HLSL compilers disagree. Later syntax that conflicts with nothing is
/// accepted in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// FXC's, for which Direct3D 11 shaders were written.
    #[default]
    Fxc,
    /// DXC's with `-HV 2016`.
    Hlsl2016,
    /// DXC's with `-HV 2017`.
    Hlsl2017,
    /// DXC's with `-HV 2018`.
    Hlsl2018,
    /// DXC's with `-HV 2021`.
    Hlsl2021,
    /// DXC's with `-HV 202x`, in which literals have types as in C.
    Hlsl202x,
}

/// An HLSL file with the options to compile it with, or a compiled shader. It belongs to no device.
///
/// It is parsed, and its includes are read, once: when that is first needed.
#[derive(Clone)]
pub struct Shader {
    form: Form,
    options: hlsl::Options,
    is_debuggable: bool,
    parsed: Arc<OnceLock<Result<hlsl::Unit, Diagnostics>>>,
}

#[derive(Clone)]
enum Form {
    Source(hlsl::Source),
    Bytecode(Arc<Blob>),
}

impl Shader {
    /// Reads HLSL in UTF-8 or UTF-16, whose includes are looked for beside it first, or
    /// [bytecode](Self::from_bytecode). The contents tell which, whatever the file's name.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(path)
            .map_err(|cause| Error::Io { path: path.to_owned(), cause: Arc::new(cause) })
    }

    fn read(path: &Path) -> io::Result<Self> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(dxbc::HEADER_BYTES as u64).read_to_end(&mut bytes)?;
        if dxbc::is_bytecode(&bytes) {
            file.take(dxbc::BLOB_BYTES as u64).read_to_end(&mut bytes)?;
            return Ok(Self::from_bytecode(path, bytes));
        }
        let source = hlsl::Source::from_reader(path, bytes.as_slice().chain(file))?;
        Ok(Self::new(Form::Source(source)))
    }

    /// Takes what FXC makes for `cs_4_0` to `cs_5_1`, as `CreateComputeShader` does. Messages call it
    /// `name`, and point at lines of its [disassembly](Self::disassemble). If it is no such shader,
    /// compiling it says why.
    ///
    /// It has one entry point, which answers to any name. Options for source change nothing.
    pub fn from_bytecode(name: impl Into<PathBuf>, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(Form::Bytecode(Arc::new(Blob::new(name.into(), bytes.as_ref()))))
    }

    /// Takes text as if it had been read from the file `name`, which need not exist.
    pub fn from_source(name: impl Into<PathBuf>, text: impl AsRef<str>) -> Self {
        Self::new(Form::Source(hlsl::Source::from_text(name, text)))
    }

    /// [`from_source`](Self::from_source) for text that is still encoded, in UTF-8 or UTF-16.
    pub fn from_source_bytes(name: impl Into<PathBuf>, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(Form::Source(hlsl::Source::from_bytes(name, bytes.as_ref())))
    }

    fn new(form: Form) -> Self {
        Self {
            form,
            options: hlsl::Options::default(),
            is_debuggable: false,
            parsed: Arc::default(),
        }
    }

    /// Defines a macro, as `-D name=value` does.
    #[must_use]
    pub fn define(self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.configure(|options| options.defines.push((name.into(), value.to_string())))
    }

    /// Adds a folder to look for includes in, as `-I` does.
    #[must_use]
    pub fn include_dir(self, folder: impl Into<PathBuf>) -> Self {
        self.configure(|options| options.include_dirs.push(folder.into()))
    }

    /// Asks `callback` for each include before the file system. It gets the name as written and the
    /// path of the including file, and returns the contents or `None`.
    #[must_use]
    pub fn include_with(
        self,
        callback: impl Fn(&str, &Path) -> Option<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        self.configure(|options| options.include_handler = Some(Arc::new(callback)))
    }

    /// Takes includes from `log` first, and adds the others to it. That, the
    /// [contents](Self::contents) and the options are all that another machine needs.
    #[must_use]
    pub fn include_log(self, log: &IncludeLog) -> Self {
        self.configure(|options| options.include_log = Some(log.clone()))
    }

    /// Takes `Packages/` and `Assets/` includes from a project that the file does not lie in.
    #[must_use]
    pub fn unity_project(self, project: &UnityProject) -> Self {
        self.configure(|options| options.unity_project = Some(project.root().to_owned()))
    }

    /// Chooses the dialect, as `-HV` does.
    #[must_use]
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.configure(|options| {
            options.dialect = match dialect {
                Dialect::Fxc => hlsl::Dialect::Fxc,
                Dialect::Hlsl2016 => hlsl::Dialect::Hlsl2016,
                Dialect::Hlsl2017 => hlsl::Dialect::Hlsl2017,
                Dialect::Hlsl2018 => hlsl::Dialect::Hlsl2018,
                Dialect::Hlsl2021 => hlsl::Dialect::Hlsl2021,
                Dialect::Hlsl202x => hlsl::Dialect::Hlsl202x,
            }
        })
    }

    /// Makes `half` and the `min16` types 16 bits wide and allows `float16_t`, `int16_t` and
    /// `uint16_t`, as `-enable-16bit-types` does.
    #[must_use]
    pub fn enable_16bit_types(self, enable: bool) -> Self {
        self.configure(|options| options.enable_16bit_types = enable)
    }

    /// Stores matrices row by row unless they say otherwise, as `-Zpr` and
    /// `D3DCOMPILE_PACK_MATRIX_ROW_MAJOR` do.
    #[must_use]
    pub fn row_major(self, row_major: bool) -> Self {
        self.configure(|options| options.row_major = row_major)
    }

    /// Makes an error of what FXC or DXC refuses for a profile, as `-T` does. With none, that is a
    /// warning. A profile of shader model 6 implies [`Dialect::Hlsl2021`], unless another of DXC's
    /// is chosen.
    #[must_use]
    pub fn profile(self, profile: impl Into<Option<Profile>>) -> Self {
        self.configure(|options| options.profile = profile.into())
    }

    /// Treats every value as `precise`, as `-Gis` and `D3DCOMPILE_IEEE_STRICTNESS` do.
    #[must_use]
    pub fn ieee_strict(self, is_strict: bool) -> Self {
        self.configure(|options| options.ieee_strict = is_strict)
    }

    /// Has [`compile`](Self::compile) also keep what it takes to [trace and step](crate::debug). That
    /// doubles its time, and changes neither bindings, results nor findings.
    #[must_use]
    pub fn debuggable(self, is_debuggable: bool) -> Self {
        Self { is_debuggable, ..self }
    }

    fn configure(mut self, change: impl FnOnce(&mut hlsl::Options)) -> Self {
        change(&mut self.options);
        Self { parsed: Arc::default(), ..self }
    }

    /// The file's path or name.
    pub fn path(&self) -> &Path {
        match &self.form {
            Form::Source(source) => source.path(),
            Form::Bytecode(blob) => &blob.path,
        }
    }

    /// Its text in UTF-8, or its bytecode.
    pub fn contents(&self) -> &[u8] {
        match &self.form {
            Form::Source(source) => source.text().as_bytes(),
            Form::Bytecode(blob) => &blob.bytes,
        }
    }

    /// Whether it is compiled already.
    pub fn is_bytecode(&self) -> bool {
        matches!(self.form, Form::Bytecode(_))
    }

    /// The listing of a compiled shader. It is `None` for source.
    pub fn disassemble(&self) -> Result<Option<&str>> {
        let Form::Bytecode(blob) = &self.form else { return Ok(None) };
        Ok(Some(blob.decoded()?.listing()))
    }

    /// The file and every include read from disk, even if it does not compile: what to watch in
    /// order to reload it.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.path().to_owned()];
        let Form::Source(source) = &self.form else { return files };
        match self.parse(source) {
            Ok(unit) => return unit.files(),
            Err(failure) => files.extend(failure.includes().filter(|file| file != self.path())),
        }
        files
    }

    /// The names of the compute entry points: those of `#pragma kernel` if there are any, or else
    /// the functions with `[numthreads]`.
    pub fn entry_points(&self) -> Result<Vec<String>> {
        match &self.form {
            Form::Source(source) => Ok(self.unit(source)?.entry_points()),
            Form::Bytecode(blob) => blob.entry_points(),
        }
    }

    /// Compiles one entry point, without a device. `None` stands for the only one.
    pub fn compile<'a>(&self, entry_point: impl Into<Option<&'a str>>) -> Result<Program> {
        let entry_point = entry_point.into();
        match &self.form {
            Form::Source(source) => on_one_thread(|| {
                let unit = self.unit(source)?;
                let hlsl::Compiled { module, warnings } =
                    unit.compile(entry_point).map_err(error_of)?;
                let unpruned = self.is_debuggable.then(|| unit.compile_for_debugging(entry_point));
                let unpruned = unpruned.transpose().map_err(error_of)?;
                Ok(Program::new(module, warnings, unpruned.map(|it| (it, self.options.clone()))))
            }),
            Form::Bytecode(blob) => blob.compile(entry_point, &self.options, self.is_debuggable),
        }
    }

    /// What Unity's pragmas make of the file. Without any, there is one for each entry point.
    ///
    /// A set of keywords is left out if one of them is [defined](Self::define).
    pub fn variants(&self, coverage: Coverage) -> Result<Vec<Variant>> {
        let variants = match &self.form {
            Form::Source(source) => {
                self.unit(source)?.variants(coverage.to_hlsl()).map_err(error_of)?
            }
            Form::Bytecode(blob) => {
                blob.entry_points()?.into_iter().map(hlsl::unity::Variant::plain).collect()
            }
        };
        Ok(variants.into_iter().map(Variant).collect())
    }

    /// Compiles some of this shader's [variants](Self::variants), and gives `each` the position and
    /// outcome of every one, in no fixed order. Those with the same macros share the work on the
    /// rest of the file, which [`compile`](Self::compile) does anew each time.
    pub fn compile_each(
        &self,
        variants: &[Variant],
        mut each: impl FnMut(usize, Result<Program>) + Send,
    ) -> Result<()> {
        let Form::Source(source) = &self.form else {
            (0..variants.len()).for_each(|position| each(position, self.compile(None)));
            return Ok(());
        };
        let variants: Vec<_> = variants.iter().map(|variant| &variant.0).collect();
        let each = |position, compiled| each(position, program_of(compiled));
        self.unit(source)?.compile_each(&variants, each).map_err(error_of)
    }

    fn parse(&self, source: &hlsl::Source) -> &Result<hlsl::Unit, Diagnostics> {
        self.parsed.get_or_init(|| hlsl::Unit::parse(source, &self.options).map_err(diagnostics_of))
    }

    fn unit(&self, source: &hlsl::Source) -> Result<&hlsl::Unit> {
        self.parse(source).as_ref().map_err(|failure| Error::Compile(failure.clone()))
    }
}

/// Each stage of compiling would otherwise start a thread of its own, for the stack that it needs.
pub(crate) fn on_one_thread<T: Send>(stages: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    groupshared_backend::run_compiler(|| Ok(stages())).map_err(Error::from_backend)?
}

fn program_of(compiled: Result<hlsl::Compiled, hlsl::Failure>) -> Result<Program> {
    compiled
        .map(|compiled| Program::new(compiled.module, compiled.warnings, None))
        .map_err(error_of)
}

fn error_of(failure: hlsl::Failure) -> Error {
    Error::Compile(diagnostics_of(failure))
}

fn diagnostics_of(failure: hlsl::Failure) -> Diagnostics {
    Diagnostics::new(failure.diagnostics, failure.sources)
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shader").field(&self.path()).finish()
    }
}
