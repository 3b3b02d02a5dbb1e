//! Buffers, which know the dtype and shape of what they hold.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use groupshared as gs;
use groupshared_files as files;
use groupshared_files::data::{ArrayFit, Contents, Declared, Element, Kind, Target};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PySlice, PyTuple};

use crate::arguments::{self, Object, as_path};
use crate::array::{Array, Reader, Shape};
use crate::call::OnDevice;
use crate::device::Device;
use crate::error::{Error, Result, refuse};
use crate::memory::Memory;
use crate::pending::{Awaited, Pending};
use crate::{dtype, from_package};

/// Elements that stay on a device, or a view of some of them.
///
/// `buffer[4:8]` is a view. The shader's declaration decides whether a buffer is structured, typed,
/// byte-address or constant, and whether it is written.
#[pyclass(frozen, module = "groupshared")]
pub struct Buffer {
    pub inner: OnDevice<gs::Buffer>,
    pub holds: Arc<Holds>,
    /// Counts elements, and has an axis at least.
    shape: Shape,
    pub format: Option<gs::Format>,
    /// The device that holds it.
    #[pyo3(get)]
    device: Py<Device>,
}

/// What a buffer's elements are.
pub struct Holds {
    pub element: Element,
    /// Plain bytes suit any variable.
    pub is_raw: bool,
    pub reader: Arc<Reader>,
}

impl Holds {
    /// Elements as a shader has them.
    pub fn declared(py: Python<'_>, element: Element) -> Result<Self> {
        Ok(Self { reader: Reader::of(py, &element)?.into(), element, is_raw: false })
    }

    /// Elements as numpy has them, or plain bytes for the type `bytes`.
    pub fn described(description: &Object<'_>) -> Result<Self> {
        let py = description.py();
        if description.is(py.get_type::<PyBytes>()) {
            return Self::bytes(py);
        }
        let dtype = dtype::new(description)?;
        let element = dtype::to_element(&dtype)?;
        Ok(Self { reader: Reader::exact(&dtype, &element)?.into(), element, is_raw: false })
    }

    pub fn bytes(py: Python<'_>) -> Result<Self> {
        Ok(Self { is_raw: true, ..Self::declared(py, Element::vector(Kind::Uint(1), 1))? })
    }

    fn target(&self) -> Target {
        Target::new(Declared::Elements(self.element.clone()))
    }
}

/// What a new buffer is filled with.
pub enum Filling<'py> {
    Zeros(usize),
    File(PathBuf),
    Array(Array<'py>),
}

impl<'py> Filling<'py> {
    pub fn of(data: &Object<'py>) -> Result<Self> {
        let integer = data.py().import("numbers")?.getattr("Integral")?;
        if data.is_instance_of::<PyInt>() || data.is_instance(&integer)? {
            let refuse = |_| Error::invalid(format!("a buffer cannot have {data} elements"));
            return data.extract().map(Self::Zeros).map_err(refuse);
        }
        as_path(data)?
            .map_or_else(|| Array::new(data).map(Self::Array), |path| Ok(Self::File(path)))
    }

    /// Returns the buffer with what it holds.
    pub fn create(
        self,
        device: &Bound<'_, Device>,
        target: &Target,
    ) -> Result<(gs::Buffer, Element)> {
        let (py, device) = (device.py(), &device.get().inner);
        match self {
            Self::Zeros(count) => device.work(py, |device| {
                let element = target.element();
                Ok((device.zeroed_buffer(count.saturating_mul(element.size))?, element))
            }),
            Self::File(path) => device.work(py, |device| {
                let contents = files::read(&path, target)?;
                let (buffer, element) =
                    (device.zeroed_buffer(contents.byte_count())?, contents.element.clone());
                contents.write_to_buffer(&buffer)?;
                Ok((buffer, element))
            }),
            Self::Array(mut array) => {
                let fit = array.fit(target)?;
                let size = fit.extent.count() * fit.element().size;
                let buffer = device.work(py, |device| Ok(device.zeroed_buffer(size)?))?;
                array.gather()?;
                let items = array.items();
                device.work(py, |_| write(&buffer, &fit, items.get()))?;
                Ok((buffer, fit.element().clone()))
            }
        }
    }
}

/// `items` may be a view of the buffer itself.
pub fn write(buffer: &gs::Buffer, fit: &ArrayFit, items: &[u8]) -> Result<()> {
    let mut stored = fit.forwards.convert(items)?;
    let (given, own) = (stored.as_ptr_range(), buffer.host_bytes());
    if own.is_some_and(|own| {
        given.start.addr() < own.addr().get() + own.len() && own.addr().get() < given.end.addr()
    }) {
        stored = Cow::Owned(stored.into_owned());
    }
    Ok(buffer.write(&stored)?)
}

impl Buffer {
    /// A buffer with one axis.
    pub fn new(device: &Bound<'_, Device>, inner: gs::Buffer, holds: Holds) -> Self {
        let format = holds.element.format;
        Self {
            shape: [(inner.len() / holds.element.size) as u64].into_iter().collect(),
            inner: device
                .get()
                .inner
                .beside(format.map_or(inner.clone(), |it| inner.with_format(it))),
            holds: holds.into(),
            format,
            device: device.clone().unbind(),
        }
    }

    /// For `Device.buffer`.
    pub fn from_data(
        device: &Bound<'_, Device>,
        data: &Object<'_>,
        dtype: Option<&Object<'_>>,
        layer: Option<String>,
    ) -> Result<Self> {
        let filling = Filling::of(data)?;
        let (holds, shape) = match (&filling, dtype) {
            (Filling::Array(array), Some(dtype)) => (Holds::described(dtype)?, array.shape.clone()),
            (Filling::Array(array), None) if array.is_raw => {
                (Holds::bytes(data.py())?, Shape::new())
            }
            (Filling::Array(array), None) => (Holds::described(&array.dtype)?, array.shape.clone()),
            (_, Some(dtype)) => (Holds::described(dtype)?, Shape::new()),
            (_, None) => refuse!("a buffer from a count or a file needs a `dtype`"),
        };
        let (inner, _) = filling.create(device, &Target { layer, ..holds.target() })?;
        let mut buffer = Self::new(device, inner, holds);
        if !shape.is_empty() && shape.iter().product::<u64>() == buffer.shape[0] {
            buffer.shape = shape;
        }
        Ok(buffer)
    }

    /// Refuses what would not be read as the counts of an indirect dispatch.
    pub fn as_counts(&self, py: Python<'_>) -> Result<&gs::Buffer> {
        let Holds { element, is_raw, .. } = &*self.holds;
        if !is_raw
            && !element
                .components
                .iter()
                .take(3)
                .all(|it| matches!(it.kind, Kind::UINT | Kind::Int(4)))
        {
            refuse!("`indirect` takes a buffer of uint32, not of {}", self.dtype(py)?);
        }
        self.inner.get()
    }

    fn with(&self, py: Python<'_>, inner: gs::Buffer) -> Self {
        Self {
            inner: self.inner.beside(inner),
            holds: self.holds.clone(),
            shape: self.shape.clone(),
            format: self.format,
            device: self.device.clone_ref(py),
        }
    }
}

#[pymethods]
impl Buffer {
    /// The dtype of the array that `numpy` returns.
    #[getter]
    pub fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.holds.reader.dtype.bind(py).getattr("base")
    }

    /// The shape of that array.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        PyTuple::new(py, &self.shape)?.add(self.holds.reader.dtype.bind(py).getattr("shape")?)
    }

    /// Its size on the device.
    #[getter]
    fn nbytes(&self) -> Result<usize> {
        Ok(self.inner.get()?.len())
    }

    /// The format in which a typed buffer's texels are read and written, if one was chosen.
    #[getter]
    fn format(&self) -> Option<&'static str> {
        self.format.map(gs::Format::name)
    }

    fn __len__(&self) -> usize {
        self.shape[0] as usize
    }

    fn __getitem__(&self, rows: &Object<'_>) -> Result<Self> {
        let indices = rows.cast::<PySlice>().ok().map(|it| it.indices(self.shape[0] as isize));
        let Some(indices) = indices.transpose()?.filter(|it| it.step == 1) else {
            refuse!(
                "a buffer takes a slice without a step; index its `numpy()` or `view()` instead"
            );
        };
        let row = self.shape[1..].iter().product::<u64>() as usize * self.holds.element.size;
        let (start, length) = (indices.start as usize, indices.slicelength);
        let mut view =
            self.with(rows.py(), self.inner.get()?.slice(start * row..(start + length) * row)?);
        view.shape[0] = length as u64;
        Ok(view)
    }

    /// A view of the same bytes as a row of elements of another dtype. With `bytes` it suits any variable.
    fn cast(&self, dtype: &Object<'_>) -> Result<Self> {
        let (holds, inner) = (Holds::described(dtype)?, self.inner.get()?);
        let (bytes, size) = (inner.len(), holds.element.size);
        if !bytes.is_multiple_of(size) {
            refuse!("{bytes} bytes are not a whole number of elements of {size}");
        }
        Ok(Self {
            format: self.format,
            ..Self::new(self.device.bind(dtype.py()), inner.clone(), holds)
        })
    }

    /// A view whose bytes a `Buffer<T>` or `RWBuffer<T>` takes for texels of a DXGI format.
    fn with_format(&self, py: Python<'_>, format: &str) -> Result<Self> {
        let format = groupshared_jobs::words::format(format)?;
        Ok(Self { format: Some(format), ..self.with(py, self.inner.get()?.with_format(format)) })
    }

    /// A view with a new hidden counter, for `Append`, `Consume` and `IncrementCounter`.
    #[pyo3(signature = (count=0))]
    pub fn with_counter(&self, py: Python<'_>, count: u32) -> Result<Self> {
        let counted = self.inner.work(py, |buffer| {
            let counted = buffer.with_counter()?;
            counted.set_count(count)?;
            Ok(counted)
        })?;
        Ok(self.with(py, counted))
    }

    /// The hidden counter's value, after earlier commands. It can be assigned.
    #[getter]
    fn get_count(&self, py: Python<'_>) -> Result<u32> {
        self.inner.work(py, |buffer| Ok(buffer.count()?))
    }

    #[setter]
    fn set_count(&self, py: Python<'_>, count: u32) -> Result<()> {
        self.inner.work(py, |buffer| Ok(buffer.set_count(count)?))
    }

    /// The hidden counter as a buffer of one `uint32`, to copy without waiting.
    #[getter]
    fn counter(&self, py: Python<'_>) -> Result<Self> {
        let holds = Holds::declared(py, Element::vector(Kind::UINT, 1))?;
        Ok(Self::new(self.device.bind(py), self.inner.get()?.counter()?.cast()?, holds))
    }

    /// Waits for earlier commands and returns a copy of the elements.
    fn numpy<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let reader = &self.holds.reader;
        let bytes = self.inner.work(py, |buffer| reader.convert(buffer.read()?))?;
        reader.to_array(py, bytes, &self.shape)
    }

    /// Starts `numpy` without waiting. Later commands do not show in the result.
    fn numpy_async(&self, py: Python<'_>) -> Result<Pending> {
        let bytes = self.inner.work(py, |buffer| Ok(buffer.read_async()?))?;
        Ok(Pending::new(
            &self.inner,
            Awaited::Array(bytes, self.holds.reader.clone(), self.shape.clone()),
        ))
    }

    /// An array over the very memory that kernels use, on `cpu` and `check`. It keeps that memory alive.
    fn view<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let buffer = self.inner.get()?;
        let unsupported =
            |why| Error::new("UnsupportedError", format!("{why}; `numpy()` makes a copy"));
        let bytes = buffer.host_bytes().ok_or_else(|| unsupported("a GPU's buffer has no view"))?;
        if !self.holds.reader.is_exact() {
            return Err(unsupported("no dtype is laid out as these elements are"));
        }
        // SAFETY: a clone of the buffer keeps the bytes in place, and kernels are safe with any values.
        let memory = unsafe { Memory::new(bytes, self.inner.beside(buffer.clone())) };
        Ok(memory.into_array(&self.shape, self.holds.reader.dtype.bind(py), None)?)
    }

    /// Waits for earlier commands and returns the bytes as the device has them.
    fn tobytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.inner.work(py, |buffer| Ok(buffer.read()?))
    }

    /// Replaces the leading elements, converting by value. Earlier commands see the old ones.
    fn write(&self, data: &Object<'_>) -> Result<()> {
        let mut array = Array::new(data)?;
        let fit = array.fit(&self.holds.target())?;
        let (given, room) = (fit.extent.count(), self.nbytes()? / self.holds.element.size);
        if given > room {
            refuse!("cannot write {given} elements to a buffer of {room}");
        }
        array.gather()?;
        let items = array.items();
        self.inner.work(data.py(), |buffer| write(buffer, &fit, items.get()))
    }

    /// Sets every element to one value: a number for all its scalars, or one for each.
    fn fill(&self, value: &Object<'_>) -> Result<()> {
        let element = self.holds.element.encode(&crate::constants::numbers(value)?)?;
        self.inner.work(value.py(), |buffer| Ok(buffer.fill_bytes(&element)?))
    }

    /// Sets every byte to zero. The counter stays as it is.
    fn clear(&self, py: Python<'_>) -> Result<()> {
        self.inner.work(py, |buffer| Ok(buffer.clear()?))
    }

    /// Copies the bytes to the start of another buffer of the device, without waiting.
    fn copy_to(&self, py: Python<'_>, target: &Self) -> Result<()> {
        let target = target.inner.get()?;
        self.inner.work(py, |buffer| Ok(buffer.copy_to(target)?))
    }

    /// Writes a `.npy`, `.npz`, `.csv`, `.tsv` or `.bin` file, whole or not at all.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.inner.work(py, |buffer| {
            Ok(files::save(
                Contents::of_buffer(buffer.clone(), self.holds.element.clone())?,
                &path,
            )?)
        })
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        this: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        from_package(this.py(), "_arrays", "array_of")?.call1((this, dtype, copy))
    }

    #[pyo3(signature = (**options))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        Ok(self.view(py)?.call_method("__dlpack__", (), options)?)
    }

    fn __dlpack_device__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.view(py)?.call_method0("__dlpack_device__")?)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(arguments::stays_here("buffer"))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (shape, dtype, kind) = (self.shape(py)?, self.dtype(py)?, self.device.get().kind());
        Ok(format!("<groupshared.Buffer {shape} of {dtype} on {kind}>"))
    }
}
