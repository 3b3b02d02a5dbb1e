//! Small arguments: sizes, words, paths and samplers.

use std::path::PathBuf;
use std::time::Duration;

use groupshared as gs;
use groupshared_jobs::words;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyMapping, PyString};
use smallvec::SmallVec;

use crate::error::{Error, Result, refuse};
use crate::from_package;

pub type Object<'py> = Bound<'py, PyAny>;

/// A sequence. Unlike `Vec`, it does not allocate whatever length the object claims.
pub struct List<T>(pub Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for List<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        const MOST_ITEMS: usize = 1 << 20;
        if value.is_instance_of::<PyString>() || value.len()? > MOST_ITEMS {
            return Err(PyTypeError::new_err(format!(
                "expected a list, not this {}",
                type_name(&value)
            )));
        }
        let items = value.try_iter()?.take(MOST_ITEMS);
        items.map(|item| item?.extract().map_err(Into::into)).collect::<PyResult<_>>().map(Self)
    }
}

pub fn list<'py, T: FromPyObjectOwned<'py>>(value: &Object<'py>) -> PyResult<Vec<T>> {
    Ok(value.extract::<List<T>>()?.0)
}

/// One count, or one for each of up to three axes.
pub fn counts(value: &Object<'_>, what: &str) -> Result<SmallVec<[u32; 3]>> {
    let counts = match !value.is_instance_of::<PyInt>() && value.len().is_ok() {
        true => (value.try_iter()?.take(4)).map(|count| count?.extract()).collect(),
        false => value.extract().map(|count| [count].into_iter().collect()),
    };
    match counts.ok().filter(|counts: &SmallVec<_>| (1..=3).contains(&counts.len())) {
        Some(counts) => Ok(counts),
        None => refuse!("`{what}` is one to three integers from 0 to 2**32 - 1, not {value:?}"),
    }
}

/// [`counts`], with `rest` for the axes that are left out.
pub fn axes(value: &Object<'_>, what: &str, rest: u32) -> Result<[u32; 3]> {
    let counts = counts(value, what)?;
    Ok([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(rest)))
}

pub fn timeout(seconds: Option<f64>) -> Result<Option<Duration>> {
    Ok(seconds.map(words::timeout).transpose()?)
}

pub fn format(name: Option<&str>) -> Result<Option<gs::Format>> {
    Ok(name.map(words::format).transpose()?)
}

/// The path that a `str` or an `os.PathLike` is.
pub fn as_path(value: &Object<'_>) -> PyResult<Option<PathBuf>> {
    let is_path = value.is_instance_of::<PyString>()
        || value.get_type().hasattr(intern!(value.py(), "__fspath__"))?;
    is_path.then(|| value.extract()).transpose()
}

/// A copy of a mapping's entries, which other code may change meanwhile.
pub fn entries<'py>(mapping: &Object<'py>) -> PyResult<Vec<(String, Object<'py>)>> {
    mapping.cast::<PyMapping>()?.items()?.extract()
}

/// Gives `take` each keyword argument that is not `None`.
pub fn each_keyword<'py>(
    keywords: Option<&Bound<'py, PyDict>>,
    known: &[&str],
    mut take: impl FnMut(&str, Object<'py>) -> Result<()>,
) -> Result<()> {
    for (name, value) in keywords.map(|it| entries(it)).transpose()?.unwrap_or_default() {
        if !known.contains(&&*name) {
            let message = format!("unexpected keyword `{name}`{}", did_you_mean(&name, known));
            return Err(PyTypeError::new_err(message).into());
        }
        if !value.is_none() {
            take(&name, value)?;
        }
    }
    Ok(())
}

pub fn did_you_mean(name: &str, known: &[&str]) -> String {
    let closest = gs::closest_name(name, known.iter().copied());
    closest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

pub fn type_name(value: &Object<'_>) -> String {
    value.get_type().name().map_or_else(|_| "object".into(), |name| name.to_string())
}

/// From a `Sampler`, from words such as `linear,clamp`, or from a name as Unity reads them.
pub fn sampler(value: &Object<'_>) -> Result<gs::Sampler> {
    if let Ok(text) = value.extract::<&str>() {
        let named = gs::Sampler::from_name(text).filter(|_| !text.contains(','));
        return Ok(named.map_or_else(|| words::sampler(text), Ok)?);
    }
    if !value.is_instance(&from_package(value.py(), "_records", "Sampler")?)? {
        refuse!("it takes a `Sampler` or words such as 'linear,clamp', not a {}", type_name(value));
    }
    let float = |name| value.getattr(name)?.extract::<f32>();
    let [min, mag, mip] = thrice(&value.getattr("filter")?, "filter", words::FILTERS)?;
    let sampler = gs::Sampler::default()
        .with_filters(min, mag, mip)
        .with_address_modes(thrice(
            &value.getattr("address")?,
            "address mode",
            words::ADDRESS_MODES,
        )?)
        .with_border(value.getattr("border")?.extract()?)
        .with_lod_bias(float("lod_bias")?)
        .with_lod_range(float("min_lod")?.max(f32::MIN), float("max_lod")?.min(f32::MAX))
        .with_anisotropy(value.getattr("anisotropy")?.extract()?);
    Ok(match value.getattr("compare")?.extract::<Option<String>>()? {
        Some(word) => {
            sampler.with_comparison(words::choose("comparison", &word, words::COMPARISONS)?)
        }
        None => sampler,
    })
}

/// One word that stands for three, or three.
fn thrice<T: Copy>(
    value: &Object<'_>,
    what: &'static str,
    choices: &[(&str, T)],
) -> Result<[T; 3]> {
    let given: [String; 3] = match value.extract::<String>() {
        Ok(word) => [word.clone(), word.clone(), word],
        Err(_) => {
            value.extract().map_err(|_| Error::invalid(format!("give one {what} or three")))?
        }
    };
    let [a, b, c] = given.map(|word| words::choose(what, &word, choices));
    Ok([a?, b?, c?])
}

/// Why a resource does not pickle.
pub fn stays_here(what: &str) -> PyErr {
    PyTypeError::new_err(format!("a {what} stays on its device; pickle its `numpy()` instead"))
}
