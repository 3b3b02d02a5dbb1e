//! Devices.

use std::sync::Mutex;

use groupshared as gs;
use groupshared_jobs::words;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arguments::{self, Object, each_keyword, entries};
use crate::buffer::Buffer;
use crate::call::{self, OnDevice};
use crate::canvas::{self, Canvas, FramePool};
use crate::error::{Result, refuse};
use crate::kernel::Kernel;
use crate::pending::{Awaited, Pending};
use crate::program::Program;
use crate::shader::Shader;
use crate::table::{Table, numbered};
use crate::texture::{Recipe, Texture};
use crate::{from_package, lock, records};

/// Somewhere to keep resources and run kernels. Commands take effect in the order of the calls.
///
/// `auto` takes a hardware GPU if there is one, and else `cpu`. `check` is an interpreter that
/// finds races. An option that does not concern the device is ignored.
#[pyclass(frozen, module = "groupshared")]
pub struct Device {
    pub inner: OnDevice<gs::Device>,
    /// Kept for its kernels, and absent while it is in use.
    pub mip_generator: OnDevice<Mutex<Option<gs::MipGenerator>>>,
    info: gs::DeviceInfo,
    /// Locked only under the GIL.
    request: Mutex<Request>,
}

/// The arguments that open a device, as plain values.
#[derive(Clone, Default)]
pub struct Request {
    kind: String,
    wave_size: Option<u32>,
    pub timeout: Option<f64>,
    require: Vec<String>,
    require_limits: Vec<(String, u64)>,
    adapter: Option<String>,
    bound_loops: bool,
    isa: Option<String>,
    threads: Option<usize>,
    find_non_finite: bool,
    find_unwritten_outputs: bool,
}

impl Request {
    const KEYWORDS: &[&str] = &[
        "wave_size",
        "timeout",
        "require",
        "require_limits",
        "adapter",
        "bound_loops",
        "isa",
        "threads",
        "find_non_finite",
        "find_unwritten_outputs",
    ];

    pub fn new(kind: &str, keywords: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        let mut request = Self { kind: kind.into(), ..Self::default() };
        each_keyword(keywords, Self::KEYWORDS, |name, value| {
            match name {
                "wave_size" => request.wave_size = value.extract()?,
                "timeout" => request.timeout = value.extract()?,
                "require" => request.require = arguments::list(&value)?,
                "require_limits" => {
                    for (limit, least) in entries(&value)? {
                        request.require_limits.push((limit, least.extract()?));
                    }
                }
                "adapter" => request.adapter = value.extract()?,
                "bound_loops" => request.bound_loops = value.is_truthy()?,
                "isa" => request.isa = value.extract()?,
                "threads" => request.threads = value.extract()?,
                "find_non_finite" => request.find_non_finite = value.is_truthy()?,
                _ => request.find_unwritten_outputs = value.is_truthy()?,
            }
            Ok(())
        })?;
        Ok(request)
    }

    pub fn to_options(&self) -> Result<gs::DeviceOptions> {
        let mut options = gs::DeviceOptions::new(words::device(&self.kind)?)
            .wave_size(self.wave_size)
            .timeout(arguments::timeout(self.timeout)?)
            .bound_loops(self.bound_loops)
            .isa(self.isa.as_deref().map(str::parse).transpose()?)
            .threads(self.threads)
            .find_non_finite(self.find_non_finite)
            .find_unwritten_outputs(self.find_unwritten_outputs);
        for feature in &self.require {
            options = options.require(feature.parse()?);
        }
        for (limit, least) in &self.require_limits {
            options = options.require_limit(limit.parse()?, *least);
        }
        Ok(self.adapter.iter().fold(options, gs::DeviceOptions::adapter))
    }

    /// The keywords' values in their order, all hashable.
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (require, limits) =
            (PyTuple::new(py, &self.require)?, PyTuple::new(py, &self.require_limits)?);
        let Self { wave_size, timeout, adapter, bound_loops, isa, threads, .. } = self;
        let (non_finite, unwritten) = (self.find_non_finite, self.find_unwritten_outputs);
        (
            wave_size,
            timeout,
            require,
            limits,
            adapter,
            bound_loops,
            isa,
            threads,
            non_finite,
            unwritten,
        )
            .into_pyobject(py)
    }
}

/// Describes each GPU adapter, each instruction set of the CPU, and the checker. This loads the GPU drivers.
#[pyfunction]
pub fn devices(py: Python<'_>) -> Result<Vec<Object<'_>>> {
    let list = call::work(py, || Ok(gs::Device::list()))?;
    Ok(list.iter().map(|info| records::device_info(py, info)).collect::<PyResult<_>>()?)
}

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (kind="auto", **options))]
    pub fn new(py: Python<'_>, kind: &str, options: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        let request = Request::new(kind, options)?;
        let options = request.to_options()?;
        let device = call::work(py, || Ok(options.open()?))?;
        let (info, kind) = (device.info().clone(), device.kind());
        let inner = OnDevice::new(device, kind);
        Ok(Self {
            mip_generator: inner.beside(Mutex::default()),
            inner,
            info,
            request: request.into(),
        })
    }

    /// `gpu`, `cpu` or `check`.
    #[getter]
    pub fn kind(&self) -> &'static str {
        self.info.kind().name()
    }

    /// Its name, features and limits.
    #[getter]
    fn info<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        records::device_info(py, &self.info)
    }

    /// The seconds that one dispatch may take, or on a GPU be waited for. It can be assigned.
    #[getter]
    pub fn get_timeout(&self) -> Option<f64> {
        lock(&self.request).timeout
    }

    #[setter]
    fn set_timeout(&self, py: Python<'_>, seconds: Option<f64>) -> Result<()> {
        let timeout = arguments::timeout(seconds)?;
        self.inner.work(py, |device| {
            device.set_timeout(timeout);
            Ok(())
        })?;
        lock(&self.request).timeout = seconds;
        Ok(())
    }

    /// The seconds that it has spent generating code, which a first dispatch may add to.
    #[getter]
    fn compile_time(&self, py: Python<'_>) -> Result<f64> {
        self.inner.work(py, |device| Ok(device.compile_time().as_secs_f64()))
    }

    /// Compiles an entry point for this device, from a file, `source`, `bytecode`, a `Shader` or a `Program`.
    ///
    /// `entry` may be left out if there is only one. The other options are those of `Shader`. What
    /// the compiler warns of is a `CompileWarning`.
    #[pyo3(signature = (shader=None, entry=None, **options))]
    fn kernel<'py>(
        this: &Bound<'py, Self>,
        shader: Option<&Object<'py>>,
        entry: Option<&Object<'py>>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Kernel> {
        let (py, has_options) = (this.py(), options.is_some_and(|options| !options.is_empty()));
        if let Some(program) = shader.and_then(|it| it.cast::<Program>().ok()) {
            if has_options || entry.is_some() {
                refuse!("a `Program` has its entry point and options already");
            }
            return Kernel::load(this, program);
        }
        let shader = match shader.and_then(|it| it.cast::<Shader>().ok()) {
            Some(_) if has_options => refuse!("a `Shader` has its options already"),
            Some(shader) => shader.clone(),
            None => Bound::new(
                py,
                Shader::new(py, shader.map(|it| it.extract()).transpose()?, options)?,
            )?,
        };
        let program = Bound::new(py, Shader::compile(&shader, entry)?)?;
        for warning in program.get().inner.warnings() {
            let category = from_package(py, "_errors", "CompileWarning")?;
            let text = warning.to_string();
            py.import("warnings")?
                .call_method1("warn", (text.trim_start_matches("warning: "), category))?;
        }
        Kernel::load(this, &program)
    }

    /// A buffer with a copy of an array or a file, or with so many elements of zeros.
    ///
    /// It keeps an array's dtype and shape, or converts by value to `dtype`. That must be what the
    /// shader declares, which `Kernel.buffer` sees to.
    #[pyo3(signature = (data, dtype=None, *, layer=None))]
    fn buffer(
        this: &Bound<'_, Self>,
        data: &Object<'_>,
        dtype: Option<&Object<'_>>,
        layer: Option<String>,
    ) -> Result<Buffer> {
        Buffer::from_data(this, data, dtype, layer)
    }

    /// A texture with a copy of an array or a file, or of zeros with a `size`, width first.
    ///
    /// The format defaults to the nearest to the contents, or else `R8G8B8A8_UNORM`. An array is
    /// 2D unless `dimension` says otherwise. Mips that the contents lack are zero. With `samples`, an
    /// array has an axis for them after the width.
    #[pyo3(signature = (data=None, *, size=None, format=None, dimension=None, mips=None, samples=1, layer=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn texture<'py>(
        this: &Bound<'py, Self>,
        data: Option<&Object<'py>>,
        size: Option<&Object<'py>>,
        format: Option<&str>,
        dimension: Option<&str>,
        mips: Option<&Object<'py>>,
        samples: u32,
        layer: Option<String>,
    ) -> Result<Texture> {
        let dimension = dimension.map(|word| words::choose("dimension", word, words::DIMENSIONS));
        Recipe { data, size, format: arguments::format(format)?, mips, samples, layer }.create(
            this,
            None,
            dimension.transpose()?,
        )
    }

    /// A table for unbounded arrays and heaps, with the entries of a list or of a mapping from indices.
    #[pyo3(signature = (entries=None))]
    fn table(this: &Bound<'_, Self>, entries: Option<&Object<'_>>) -> Result<Table> {
        let table = Table::new(this, this.get().inner.get()?.table());
        for (index, entry) in entries.map(numbered).transpose()?.unwrap_or_default() {
            table.set(index, &entry, false)?;
        }
        Ok(table)
    }

    /// A transparent texture of `(width, height)` that the CPU draws into in place.
    #[pyo3(signature = (size, *, color_space="srgb", path="auto"))]
    fn canvas(
        this: &Bound<'_, Self>,
        size: [u32; 2],
        color_space: &str,
        path: &str,
    ) -> Result<Canvas> {
        let desc = canvas::describe(size, color_space, path)?;
        let texture =
            this.get().inner.work(this.py(), |device| Ok(device.shared_texture(&desc)?))?;
        Ok(Canvas::new(this, Box::new(Box::new(texture)), None))
    }

    /// Canvases in rotation, so that the CPU draws one while a GPU reads others.
    #[pyo3(signature = (size, frames=3, *, color_space="srgb", path="auto"))]
    fn frame_pool(
        this: &Bound<'_, Self>,
        size: [u32; 2],
        frames: usize,
        color_space: &str,
        path: &str,
    ) -> Result<FramePool> {
        let desc = canvas::describe(size, color_space, path)?;
        let pool =
            this.get().inner.work(this.py(), |device| Ok(device.frame_pool(&desc, frames)?))?;
        Ok(FramePool::new(this, pool))
    }

    /// Starts the queued commands without waiting for them.
    fn flush(&self, py: Python<'_>) -> Result<()> {
        self.inner.work(py, |device| Ok(device.flush()?))
    }

    /// Waits until every earlier command has finished.
    fn wait(&self, py: Python<'_>) -> Result<()> {
        self.inner.work(py, |device| Ok(device.wait()?))
    }

    /// A marker that is done when every earlier command has finished.
    fn fence(&self, py: Python<'_>) -> Result<Pending> {
        let fence = self.inner.work(py, |device| Ok(device.fence()?))?;
        Ok(Pending::new(&self.inner, Awaited::Fence(fence)))
    }

    /// The device's clock in seconds, from an arbitrary start, when every earlier command had finished.
    fn timestamp(&self, py: Python<'_>) -> Result<Pending> {
        let time = self.inner.work(py, |device| Ok(device.timestamp()?))?;
        Ok(Pending::new(&self.inner, Awaited::Timestamp(time)))
    }

    /// A context manager that times the commands in its block by the device's clock.
    fn timer<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        from_package(this.py(), "_timer", "Timer")?.call1((this,))
    }

    /// The mistakes that dispatches have made since the last call.
    ///
    /// Every device reports a failed `assert`, and only `check` looks for the rest.
    fn take_findings<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        let findings = self.inner.work(py, |device| Ok(device.take_findings()?))?;
        Ok(findings.iter().map(|it| records::finding(py, it)).collect::<PyResult<_>>()?)
    }

    /// What shaders have printed since the last call.
    fn take_output<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(records::output(py, self.inner.work(py, |device| Ok(device.take_output()?))?)?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let request = lock(&self.request).clone();
        let options = PyTuple::new(py, Request::KEYWORDS.iter().zip(request.values(py)?))?;
        (from_package(py, "_pickling", "device")?, (request.kind, options)).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("<groupshared.Device {}>", self.info)
    }
}
