//! Running jobs as tests.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use groupshared_jobs as jobs;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, List, Object};
use crate::call::{self, OnDevice, claim};
use crate::device::Request;
use crate::error::Result;
use crate::records;

/// One test of a job file. It is compiled when it is first run.
#[pyclass(frozen, module = "groupshared")]
pub struct JobTest {
    job: jobs::Job,
    compiled: OnceLock<jobs::Test>,
}

#[pymethods]
impl JobTest {
    /// The tests of a file. There are none if it expects nothing, or is some other program's TOML.
    #[staticmethod]
    fn all_in(py: Python<'_>, path: PathBuf) -> Result<Vec<Self>> {
        let jobs = call::work(py, || Ok(jobs::Job::tests_in(path)?))?;
        let tests = jobs.into_iter().filter(|job| jobs::Settings::default().is_test(job));
        Ok(tests.map(|job| Self { job, compiled: OnceLock::new() }).collect())
    }

    /// The file's path, then `::` and the name of its `[[test]]`, then its case of a matrix.
    #[getter]
    fn name(&self) -> String {
        self.job.name()
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.JobTest {}>", self.name())
    }
}

/// A kind of device that tests run on, opened once for each wave size that they ask for.
///
/// `wave_sizes` replaces each job's own. `differences` is a folder for pictures of textures that
/// differ. The other options are those of `Device`.
#[pyclass(frozen, module = "groupshared")]
pub struct Bench(OnDevice<Mutex<jobs::Bench>>);

#[pymethods]
impl Bench {
    #[new]
    #[pyo3(signature = (kind="auto", *, wave_sizes=None, deny_warnings=false, differences=None, **options))]
    fn new(
        py: Python<'_>,
        kind: &str,
        wave_sizes: Option<List<u32>>,
        deny_warnings: bool,
        differences: Option<PathBuf>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Self> {
        let request = Request::new(kind, options)?;
        let options = request.to_options()?;
        let mut bench = call::work(py, || Ok(jobs::Bench::open(options)?))?;
        let (kind, settings) = (bench.label.parse()?, &mut bench.settings);
        (settings.wave_sizes, settings.timeout) =
            (wave_sizes.map(|sizes| sizes.0), arguments::timeout(request.timeout)?);
        (settings.deny_warnings, settings.differences) = (deny_warnings, differences);
        Ok(Self(OnDevice::new(Mutex::new(bench), kind)))
    }

    /// Runs a test, and gives a verdict for each wave size. There is none if it is for other devices.
    ///
    /// With `bless`, results that differ are written to the job or its files as the expected ones.
    #[pyo3(signature = (test, *, bless=false))]
    fn run<'py>(&self, py: Python<'py>, test: &JobTest, bless: bool) -> Result<Vec<Object<'py>>> {
        let list = self.0.work(py, |bench| {
            let (mut bench, mut list) = (claim(bench, "bench")?, Vec::new());
            let mut blessings = bless.then(jobs::Blessings::default);
            if bench.suits(&test.job) {
                let compiled = test.compiled.get_or_init(|| jobs::Test::new(test.job.clone()));
                bench.run(compiled, blessings.as_mut(), |record| list.push(record));
            }
            let faults = blessings.map(|blessings| blessings.save(&[])).unwrap_or_default();
            faults.into_iter().next().map_or(Ok(list), |(_, fault)| Err(fault.into()))
        })?;
        Ok(list.iter().map(|it| records::verdict(py, it)).collect::<PyResult<_>>()?)
    }
}
