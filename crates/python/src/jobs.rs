//! Job files, and jobs on a device.

use std::path::PathBuf;
use std::sync::Mutex;

use groupshared_jobs as jobs;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use tempfile::TempDir;

use crate::arguments::{self, Object, as_path, counts, each_keyword, entries};
use crate::array::Snapshot;
use crate::buffer::{Buffer, Holds};
use crate::call::{self, OnDevice, claim};
use crate::device::Device;
use crate::error::{Result, refuse};
use crate::shader::{LANGUAGE, set_language};
use crate::texture::Texture;
use crate::{constants, from_package, records};

/// In the order in which they apply: contents come before their size and layer.
const CHANGES: &[&str] = &[
    "constants",
    "resources",
    "layers",
    "sizes",
    "formats",
    "counters",
    "samplers",
    "save",
    "entry",
    "threads",
    "groups",
    "frames",
];

/// A job file: resources, constants and the passes that use them.
///
/// With `text`, the file need not exist. Paths in the job count from its folder either way.
#[pyclass(frozen, module = "groupshared")]
pub struct Job {
    inner: jobs::Job,
    text: Option<String>,
}

/// A job with a call's changes.
struct Changed {
    job: jobs::Job,
    /// Arrays reach a job as `.npy` files, which must last until its resources are made.
    arrays: Option<TempDir>,
}

impl Changed {
    fn new(job: &jobs::Job, keywords: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        let (mut changed, mut changes) = (Self { job: job.clone(), arrays: None }, Vec::new());
        each_keyword(keywords, &[CHANGES, LANGUAGE].concat(), |keyword, value| {
            match CHANGES.iter().position(|&change| change == keyword) {
                Some(position) => changes.push((position, value)),
                None => set_language(&mut changed.job.language, keyword, &value)?,
            }
            Ok(())
        })?;
        changes.sort_by_key(|&(position, _)| position);
        for (position, value) in changes {
            match CHANGES[position] {
                "entry" => changed.job.set_entry(value.extract()?),
                "threads" => changed.job.set_threads(&counts(&value, "threads")?)?,
                "groups" => changed.job.set_groups(&counts(&value, "groups")?)?,
                "frames" => changed.job.frames = Some(value.extract()?),
                keyword => {
                    if keyword == "save" {
                        changed.job.saves.clear();
                    }
                    for (name, value) in entries(&value)? {
                        changed
                            .set(keyword, &name, &value)
                            .map_err(|error| error.during("set", &name))?;
                    }
                }
            }
        }
        Ok(changed)
    }

    fn set(&mut self, keyword: &str, name: &str, value: &Object<'_>) -> Result<()> {
        match keyword {
            "constants" => self.job.set_constant(name, constants::numbers(value)?),
            "resources" => {
                let path = as_path(value)?.map_or_else(|| self.spill(name, value), Ok)?;
                self.job.set_file(name, path);
            }
            "layers" => self.job.set_layer(name, value.extract()?)?,
            "sizes" => self.job.set_size(name, &counts(value, "sizes")?),
            "formats" => self.job.set_format(name, jobs::words::format(value.extract()?)?),
            "counters" => self.job.set_counter(name, value.extract()?),
            "samplers" => self.job.set_sampler(name, arguments::sampler(value)?),
            _ => self.job.saves.push((name.into(), value.extract()?)),
        }
        Ok(())
    }

    fn spill(&mut self, name: &str, array: &Object<'_>) -> Result<PathBuf> {
        let folder = self.arrays.take().map_or_else(tempfile::tempdir, Ok).map_err(PyErr::from)?;
        let spill = from_package(array.py(), "_arrays", "spill")?;
        let array = crate::array::Array::new(array)?;
        array.item()?;
        Ok(spill
            .call1((array.as_object(), array.is_raw, self.arrays.insert(folder).path(), name))?
            .extract()?)
    }

    /// The device that was given, or else the one that the job asks for.
    fn device<'py>(
        &self,
        py: Python<'py>,
        given: Option<Bound<'py, Device>>,
    ) -> Result<Bound<'py, Device>> {
        if let Some(device) = given {
            return Ok(device);
        }
        let options = [("wave_size", self.job.wave_sizes.first())].into_py_dict(py)?;
        options.set_item("timeout", self.job.timeout.map(|timeout| timeout.as_secs_f64()))?;
        let kind = self.job.device.map_or("auto", |kind| kind.name());
        Ok(Bound::new(py, Device::new(py, kind, Some(&options))?)?)
    }
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (path=None, text=None))]
    fn new(py: Python<'_>, path: Option<PathBuf>, text: Option<String>) -> Result<Self> {
        let inner = call::work(py, || match (path, &text) {
            (path, Some(text)) => {
                Ok(jobs::Job::from_text(path.unwrap_or("job.toml".into()), text)?)
            }
            (Some(path), None) => Ok(jobs::Job::from_file(path)?),
            (None, None) => refuse!("a job needs a path or `text`"),
        })?;
        Ok(Self { inner, text })
    }

    /// The job file.
    #[getter]
    fn path(&self) -> &PathBuf {
        &self.inner.path
    }

    /// Runs every frame and writes the job's `save` files, which appear together or not at all.
    ///
    /// The device defaults to the one that the job asks for. Each change replaces what the job
    /// says, for this run alone.
    #[pyo3(signature = (device=None, **changes))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        device: Option<Bound<'py, Device>>,
        changes: Option<&Bound<'py, PyDict>>,
    ) -> Result<Session> {
        let changed = Changed::new(&self.inner, changes)?;
        let device = changed.device(py, device)?;
        let timeout = arguments::timeout(device.get().get_timeout())?;
        let session = device.get().inner.work(py, |device| {
            let session = changed.job.run(device);
            device.set_timeout(timeout);
            Ok(session?)
        })?;
        Ok(Session::new(device, session, changed.job.frames.unwrap_or(1)))
    }

    /// Makes the resources and runs the setup, for `Session.step` to go on from. Nothing is saved.
    #[pyo3(signature = (device=None, **changes))]
    fn start<'py>(
        &self,
        py: Python<'py>,
        device: Option<Bound<'py, Device>>,
        changes: Option<&Bound<'py, PyDict>>,
    ) -> Result<Session> {
        let changed = Changed::new(&self.inner, changes)?;
        let device = changed.device(py, device)?;
        let session = device.get().inner.work(py, |device| {
            let programs = jobs::Programs::compile(&changed.job, &mut Vec::new())?;
            Ok(jobs::Session::new(changed.job.clone(), &programs, device)?)
        })?;
        Ok(Session::new(device, session, 0))
    }

    fn __getnewargs__(&self) -> (&std::ffi::OsStr, &Option<String>) {
        (self.inner.path.as_os_str(), &self.text)
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.Job {}>", self.inner.name())
    }
}

/// A job's resources on a device, which keep their contents from frame to frame.
///
/// `session[name]` is a copy of one as an array. Of an append buffer, it has what was appended.
#[pyclass(frozen, module = "groupshared")]
pub struct Session {
    /// With the number of its next frame.
    inner: OnDevice<Mutex<(jobs::Session, u32)>>,
    /// Where it runs.
    #[pyo3(get)]
    device: Py<Device>,
}

impl Session {
    fn new(device: Bound<'_, Device>, session: jobs::Session, frames: u32) -> Self {
        Self {
            inner: device.get().inner.beside(Mutex::new((session, frames))),
            device: device.unbind(),
        }
    }

    fn work<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&jobs::Session) -> Result<T> + Send,
    ) -> Result<T> {
        self.inner.work(py, |inner| task(&claim(inner, "session")?.0))
    }
}

#[pymethods]
impl Session {
    /// The names of the resources that a shader writes.
    #[getter]
    fn outputs(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.work(py, |session| Ok(session.outputs().map(|name| name.text.clone()).collect()))
    }

    /// Runs the passes once more. `iTime` defaults to 60 frames a second, and `iMouse` to zeros.
    #[pyo3(signature = (*, time=None, mouse=None))]
    fn step(&self, py: Python<'_>, time: Option<f64>, mouse: Option<[f64; 4]>) -> Result<()> {
        self.inner.work(py, |inner| {
            let (session, number) = &mut *claim(inner, "session")?;
            let plain = jobs::Frame::numbered(*number);
            let frame = jobs::Frame {
                time: time.unwrap_or(plain.time),
                mouse: mouse.unwrap_or_default(),
                ..plain
            };
            session.run_frame(&frame, &|_| {})?;
            *number = number.wrapping_add(1);
            Ok(())
        })
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> Result<Object<'py>> {
        self.work(py, |session| Snapshot::of(session.read_as_typed(name)?))?.into_array(py)
    }

    /// The buffer that a name now stands for, with its counter.
    fn buffer(&self, py: Python<'_>, name: &str) -> Result<Buffer> {
        let (buffer, element) =
            self.work(py, |it| Ok((it.buffer(name)?.clone(), it.read(name)?.element)))?;
        Ok(Buffer::new(self.device.bind(py), buffer, Holds::declared(py, element)?))
    }

    /// The texture that a name now stands for.
    fn texture(&self, py: Python<'_>, name: &str) -> Result<Texture> {
        let (texture, extent) =
            self.work(py, |it| Ok((it.texture(name)?.clone(), it.read(name)?.extent)))?;
        Ok(Texture::new(self.device.bind(py), texture, extent.dimension))
    }

    /// The device's findings, without those that the job allows.
    fn take_findings<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        let findings = self.work(py, |session| {
            let mut findings = session.device().take_findings()?;
            session.job().allowed.sift(&mut findings)?;
            Ok(findings)
        })?;
        Ok(findings.iter().map(|it| records::finding(py, it)).collect::<PyResult<_>>()?)
    }

    fn __reduce__<'py>(&self) -> PyResult<Bound<'py, PyTuple>> {
        Err(pyo3::exceptions::PyTypeError::new_err(
            "a session stays on its device; pickle its arrays instead",
        ))
    }
}
