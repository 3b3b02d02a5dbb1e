//! Source text or bytecode, with its options.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use groupshared as gs;
use groupshared_jobs::{Language, words};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyDict, PyMapping, PyTuple};

use crate::arguments::{List, Object, as_path, each_keyword, entries, list};
use crate::error::{Error, Result, refuse};
use crate::program::Program;
use crate::{call, from_package, lock, records};

const COVERAGES: &[(&str, gs::Coverage)] = &[
    ("defaults", gs::Coverage::Defaults),
    ("each_keyword", gs::Coverage::EachKeyword),
    ("all_combinations", gs::Coverage::AllCombinations),
];

/// The keywords that [`set_language`] takes.
pub const LANGUAGE: &[&str] = &[
    "defines",
    "include",
    "hlsl_version",
    "profile",
    "enable_16bit_types",
    "row_major",
    "ieee_strict",
];

thread_local!(static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) });

/// An HLSL file with the options to compile it with, or FXC's bytecode. It belongs to no device.
///
/// With `source` or `bytecode`, `path` only names it. The file and its includes are read once, and
/// a pickle holds them all.
#[pyclass(frozen, module = "groupshared")]
pub struct Shader {
    inner: gs::Shader,
    includes: gs::IncludeLog,
    /// Whether the log has the includes of Unity's variants too.
    is_log_whole: AtomicBool,
    language: Language,
    is_debuggable: bool,
    /// What an include callback raised, until the call that it was for reports it.
    raised: Arc<Mutex<Option<PyErr>>>,
}

/// An entry of an include log, as a pickle has it.
type Logged = (PathBuf, String, Option<(PathBuf, String, bool)>);

pub fn set_language(language: &mut Language, keyword: &str, value: &Object<'_>) -> Result<()> {
    match keyword {
        "defines" => {
            for (name, value) in entries(value)? {
                match value.cast::<PyBool>().map(|flag| flag.is_true()) {
                    Ok(false) => {}
                    Ok(true) => language.defines.push((name, "1".into())),
                    Err(_) if value.is_none() => {}
                    Err(_) => language.defines.push((name, value.str()?.extract()?)),
                }
            }
        }
        "include" => match as_path(value)? {
            Some(folder) => language.include_dirs.push(folder),
            None => language.include_dirs.extend(list::<PathBuf>(value)?),
        },
        "hlsl_version" => language.dialect = words::dialect(value.str()?.to_str()?)?,
        "profile" => language.profile = Some(words::profile(value.extract()?)?),
        "enable_16bit_types" => language.enable_16bit_types = value.is_truthy()?,
        "row_major" => language.row_major = value.is_truthy()?,
        _ => language.ieee_strict = value.is_truthy()?,
    }
    Ok(())
}

/// A `str`, or `bytes` in UTF-8 or UTF-16.
fn text_of(value: &Object<'_>) -> PyResult<Vec<u8>> {
    match value.extract::<PyBackedBytes>() {
        Ok(bytes) => Ok(bytes.to_vec()),
        Err(_) => Ok(value.extract::<&str>()?.into()),
    }
}

impl Shader {
    fn configure(
        base: gs::Shader,
        language: Language,
        is_debuggable: bool,
        includes: gs::IncludeLog,
    ) -> Self {
        let inner = language.configure(base).debuggable(is_debuggable).include_log(&includes);
        Self {
            inner,
            includes,
            is_log_whole: false.into(),
            language,
            is_debuggable,
            raised: Arc::default(),
        }
    }

    /// The compiler calls it on a thread of its own, while the caller waits without the GIL.
    fn with_callback(mut self, callback: Py<PyAny>) -> Self {
        let raised = self.raised.clone();
        self.inner = self.inner.include_with(move |name: &str, includer: &Path| {
            let answer = Python::attach(|py| {
                IS_IN_CALLBACK.set(true);
                let answer = callback.bind(py).call1((name, includer));
                IS_IN_CALLBACK.set(false);
                answer.and_then(|text| (!text.is_none()).then(|| text_of(&text)).transpose())
            });
            answer.unwrap_or_else(|error| {
                lock(&raised).get_or_insert(error);
                None
            })
        });
        self
    }

    fn work<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&gs::Shader) -> gs::Result<T> + Send,
    ) -> Result<T> {
        if IS_IN_CALLBACK.get() {
            refuse!("an include callback cannot compile shaders");
        }
        let outcome = call::work(py, || Ok(task(&self.inner)?));
        let raised = lock(&self.raised).take();
        raised.map_or(outcome, |error| Err(error.into()))
    }

    /// Compiles the variant that a `Variant` record stands for.
    fn compile_variant(&self, variant: &Object<'_>) -> Result<gs::Program> {
        let coverage =
            words::choose("coverage", variant.getattr("coverage")?.extract()?, COVERAGES)?;
        let entry: String = variant.getattr("entry")?.extract()?;
        let defines: Vec<(String, String)> = list(&variant.getattr("defines")?)?;
        let program = self.work(variant.py(), |shader| {
            let (mut variants, mut program) = (shader.variants(coverage)?, None);
            variants.retain(|it| it.entry_point() == entry && it.defines() == defines);
            variants.truncate(1);
            shader.compile_each(&variants, |_, compiled| program = Some(compiled))?;
            program.transpose()
        })?;
        program.ok_or_else(|| Error::invalid(format!("the shader has no {variant:?}")))
    }

    /// As `Shader` takes them, all hashable.
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Language {
            defines, dialect, profile, enable_16bit_types, row_major, ieee_strict, ..
        } = &self.language;
        let years = ["2016", "2017", "2018", "2021", "202x"];
        (
            ("defines", PyTuple::new(py, defines)?),
            (
                "hlsl_version",
                years.into_iter().find(|year| words::dialect(year).is_ok_and(|it| it == *dialect)),
            ),
            ("profile", profile.map(|profile| profile.to_string())),
            ("enable_16bit_types", enable_16bit_types),
            ("row_major", row_major),
            ("ieee_strict", ieee_strict),
            ("debuggable", self.is_debuggable),
        )
            .into_pyobject(py)
    }
}

#[pymethods]
impl Shader {
    #[new]
    #[pyo3(signature = (path=None, **options))]
    pub fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Self> {
        let (mut language, mut base, mut callback, mut project) =
            (Language::default(), None, None, None);
        let mut is_debuggable = false;
        let name = |default: &str| path.clone().unwrap_or_else(|| default.into());
        let keywords = [LANGUAGE, &["source", "bytecode", "unity_project", "debuggable"]].concat();
        each_keyword(options, &keywords, |keyword, value| {
            match keyword {
                "source" | "bytecode" if base.is_some() => {
                    refuse!("give `source` or `bytecode`, not both")
                }
                "source" => {
                    base =
                        Some(gs::Shader::from_source_bytes(name("source.hlsl"), text_of(&value)?))
                }
                "bytecode" => {
                    let bytes: PyBackedBytes = value.extract().map_err(PyErr::from)?;
                    base = Some(call::work(py, || {
                        Ok(gs::Shader::from_bytecode(name("bytecode.cso"), bytes))
                    })?);
                }
                "debuggable" => is_debuggable = value.is_truthy()?,
                "unity_project" => {
                    let folder: PathBuf = value.extract()?;
                    let missing =
                        || Error::invalid(format!("{} is no Unity project", folder.display()));
                    project = Some(gs::UnityProject::at(&folder).ok_or_else(missing)?);
                }
                "include" if value.is_callable() => callback = Some(value.unbind()),
                "include" if value.cast::<PyMapping>().is_ok() => {
                    let lookup = from_package(py, "_includes", "lookup_in")?;
                    callback = Some(lookup.call1((value,))?.unbind());
                }
                _ => set_language(&mut language, keyword, &value)?,
            }
            Ok(())
        })?;
        let base = match (base, path) {
            (Some(base), _) => base,
            (None, Some(path)) if path.to_string_lossy().contains("numthreads(") => {
                refuse!("this looks like HLSL rather than a path; pass it as `source=`")
            }
            (None, Some(path)) => call::work(py, || Ok(gs::Shader::from_file(path)?))?,
            (None, None) => refuse!("a shader needs a path, `source` or `bytecode`"),
        };
        let base = project.iter().fold(base, gs::Shader::unity_project);
        let shader = callback.into_iter().fold(
            Self::configure(base, language, is_debuggable, Default::default()),
            Self::with_callback,
        );
        // This reads the includes. A fault among them is for `compile` to report.
        shader.work(py, |shader| Ok(shader.files()))?;
        Ok(shader)
    }

    #[staticmethod]
    fn _restore(
        py: Python<'_>,
        path: PathBuf,
        contents: &[u8],
        is_bytecode: bool,
        options: &Bound<'_, PyDict>,
        includes: List<Logged>,
    ) -> Result<Self> {
        let (mut language, mut is_debuggable) = (Language::default(), false);
        each_keyword(Some(options), &[LANGUAGE, &["debuggable"]].concat(), |keyword, value| {
            match keyword {
                "debuggable" => is_debuggable = value.is_truthy()?,
                _ => set_language(&mut language, keyword, &value)?,
            }
            Ok(())
        })?;
        let includes = includes.0.into_iter().map(|(includer, header, file)| {
            let file = file.map(|(path, text, is_on_disk)| gs::IncludedFile {
                path,
                text: text.into(),
                is_on_disk,
            });
            gs::Include { includer, header, file }
        });
        call::work(py, || {
            let base = match is_bytecode {
                true => gs::Shader::from_bytecode(path, contents),
                false => gs::Shader::from_source_bytes(path, contents),
            };
            Ok(Self::configure(base, language, is_debuggable, includes.collect()))
        })
    }

    /// The file's path or name.
    #[getter]
    fn path(&self) -> &Path {
        self.inner.path()
    }

    /// Whether it is compiled already.
    #[getter]
    fn is_bytecode(&self) -> bool {
        self.inner.is_bytecode()
    }

    /// The file and every include that was read from disk: what to watch in order to reload it.
    #[getter]
    fn files(&self, py: Python<'_>) -> Result<Vec<PathBuf>> {
        self.work(py, |shader| Ok(shader.files()))
    }

    /// The names of `#pragma kernel` if there are any, or else of the functions with `[numthreads]`.
    #[getter]
    fn entry_points(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.work(py, gs::Shader::entry_points)
    }

    /// The listing of bytecode, or `None` for source.
    fn disassemble(&self, py: Python<'_>) -> Result<Option<String>> {
        self.work(py, |shader| Ok(shader.disassemble()?.map(String::from)))
    }

    /// What Unity's pragmas make of the file. Without any, there is one for each entry point.
    #[pyo3(signature = (coverage="defaults"))]
    fn variants<'py>(&self, py: Python<'py>, coverage: &str) -> Result<Vec<Object<'py>>> {
        let chosen = words::choose("coverage", coverage, COVERAGES)?;
        let variants = self.work(py, |shader| shader.variants(chosen))?;
        Ok(variants.iter().map(|it| records::variant(py, it, coverage)).collect::<PyResult<_>>()?)
    }

    /// Compiles an entry point or a variant, without a device. `None` stands for the only entry point.
    #[pyo3(signature = (entry=None))]
    pub fn compile(this: &Bound<'_, Self>, entry: Option<&Object<'_>>) -> Result<Program> {
        let (py, shader) = (this.py(), this.get());
        let inner = match entry {
            Some(variant) if variant.hasattr("coverage")? => shader.compile_variant(variant)?,
            _ => {
                let name: Option<&str> = entry.map(|name| name.extract()).transpose()?;
                shader.work(py, |shader| shader.compile(name))?
            }
        };
        let entry = entry.map(|entry| entry.clone().unbind());
        Ok(Program { inner, shader: this.clone().unbind(), entry })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyTuple>> {
        let includes = self.work(py, |shader| {
            if !self.is_log_whole.load(Ordering::Acquire) {
                let mut variants = shader.variants(gs::Coverage::EachKeyword).unwrap_or_default();
                variants.retain(|variant| !variant.defines().is_empty());
                _ = shader.compile_each(&variants, |_, _| {});
                self.is_log_whole.store(true, Ordering::Release);
            }
            Ok(self.includes.to_vec())
        })?;
        // Text, since a `pathlib.Path` of one system does not load on another.
        let includes = includes.iter().map(|gs::Include { includer, header, file }| {
            let file = file.as_ref().map(|it| (it.path.as_os_str(), &*it.text, it.is_on_disk));
            (includer.as_os_str(), header, file)
        });
        let (shader, includes) = (&self.inner, PyTuple::new(py, includes)?);
        let state = (
            shader.path().as_os_str(),
            shader.contents(),
            shader.is_bytecode(),
            self.options(py)?,
            includes,
        );
        Ok((from_package(py, "_pickling", "shader")?, state).into_pyobject(py)?)
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.Shader {}>", self.inner.path().display())
    }
}
