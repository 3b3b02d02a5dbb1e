//! Bytes that cross between Rust and Python without a copy, by the buffer protocol.

use std::any::Any;
use std::ffi::c_int;
use std::ptr::NonNull;

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::arguments::Object;

/// Bytes that Python may read and write. Each array over them refers to this, and this to their owner.
#[pyclass(frozen, module = "groupshared._native")]
pub struct Memory {
    bytes: NonNull<[u8]>,
    _owner: Box<dyn Any + Send + Sync>,
}

// SAFETY: Rust never touches the bytes through this, and their owner belongs to no thread.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    /// # Safety
    ///
    /// The bytes stay in place while `owner` lives, and may be given any values at any time.
    pub unsafe fn new(bytes: NonNull<[u8]>, owner: impl Any + Send + Sync) -> Self {
        Self { bytes, _owner: Box::new(owner) }
    }

    /// An array over the bytes. numpy refuses a shape or strides that reach past them.
    pub fn into_array<'py>(
        self,
        shape: &[u64],
        dtype: &Object<'py>,
        strides: Option<[usize; 3]>,
    ) -> PyResult<Object<'py>> {
        let py = dtype.py();
        ndarray(py)?.call1((PyTuple::new(py, shape)?, dtype, self, 0, strides))
    }
}

impl From<Vec<u8>> for Memory {
    fn from(mut bytes: Vec<u8>) -> Self {
        let start = NonNull::new(bytes.as_mut_ptr()).expect("a vector's pointer is not null");
        // SAFETY: moving a vector leaves its bytes in place, and nothing else uses this one.
        unsafe { Self::new(NonNull::slice_from_raw_parts(start, bytes.len()), bytes) }
    }
}

#[pymethods]
impl Memory {
    unsafe fn __getbuffer__(
        this: Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let bytes = this.get().bytes;
        let (start, length) = (bytes.as_ptr().cast(), bytes.len() as isize);
        // SAFETY: `view` is Python's to be filled, and takes a reference to `this`.
        match unsafe { ffi::PyBuffer_FillInfo(view, this.as_ptr(), start, length, 0, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(this.py())),
        }
    }
}

pub fn ndarray(py: Python<'_>) -> PyResult<&Object<'_>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    CLASS.import(py, "numpy", "ndarray")
}

/// A borrow of a numpy array's memory. Unlike PyO3's, it spares numpy from writing out a format,
/// which is slow for records and fails for some.
pub struct Loan<'py> {
    view: Box<ffi::Py_buffer>,
    _gil: Python<'py>,
}

impl<'py> Loan<'py> {
    /// Refuses anything but an `ndarray` itself, whose answers can be trusted.
    pub fn of(array: &Object<'py>) -> PyResult<Self> {
        let py = array.py();
        if !array.get_type().is(ndarray(py)?) {
            return Err(PyValueError::new_err("numpy did not make an array"));
        }
        let mut view = Box::new(ffi::Py_buffer::new());
        // SAFETY: the GIL is held, and `view` stays in place until it is released.
        match unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), &mut *view, ffi::PyBUF_STRIDES) } {
            0 => Ok(Self { view, _gil: py }),
            _ => Err(PyErr::fetch(py)),
        }
    }

    pub fn shape(&self) -> impl Iterator<Item = u64> {
        // SAFETY: with `PyBUF_STRIDES` there is a length for each axis.
        (0..self.view.ndim as usize).map(|axis| unsafe { *self.view.shape.add(axis) } as u64)
    }

    pub fn size(&self) -> usize {
        self.view.len as usize
    }

    pub fn is_read_only(&self) -> bool {
        self.view.readonly != 0
    }

    /// The items, if they follow each other in C order.
    pub fn bytes(&self) -> Option<Bytes<'_>> {
        // SAFETY: the view is filled.
        let is_contiguous = unsafe { ffi::PyBuffer_IsContiguous(&*self.view, b'C' as _) } != 0;
        let start = NonNull::new(self.view.buf.cast()).unwrap_or(NonNull::dangling());
        is_contiguous.then(|| Bytes {
            bytes: NonNull::slice_from_raw_parts(start, self.size()),
            is_read_only: self.is_read_only(),
            _loan: std::marker::PhantomData,
        })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // SAFETY: the view is filled, and the GIL is held.
        unsafe { ffi::PyBuffer_Release(&mut *self.view) }
    }
}

/// The bytes of a [`Loan`], for use without the GIL. Python code that changes them meanwhile gets
/// mixed values, as it would from numpy's own functions: nothing here relies on what they hold.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    bytes: NonNull<[u8]>,
    is_read_only: bool,
    _loan: std::marker::PhantomData<&'a ()>,
}

// SAFETY: the bytes belong to no thread.
unsafe impl Send for Bytes<'_> {}
// SAFETY: as above.
unsafe impl Sync for Bytes<'_> {}

impl<'a> Bytes<'a> {
    pub fn get(self) -> &'a [u8] {
        // SAFETY: the loan keeps the bytes in place.
        unsafe { self.bytes.as_ref() }
    }

    /// Panics unless they are writable and as many as `source`.
    pub fn overwrite(self, source: &[u8]) {
        assert!(!self.is_read_only && source.len() == self.bytes.len(), "the array suits");
        // SAFETY: the loan keeps the bytes in place, and no slice from `get` is in use.
        unsafe { self.bytes.cast::<u8>().as_ptr().copy_from(source.as_ptr(), source.len()) }
    }
}
