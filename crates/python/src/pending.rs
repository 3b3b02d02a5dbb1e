//! Results that a device has yet to deliver.

use std::sync::{Arc, Mutex};

use groupshared as gs;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::array::{Reader, Shape};
use crate::call::{OnDevice, claim};
use crate::error::{Error, Result};

pub enum Awaited {
    Fence(gs::Pending<()>),
    Timestamp(gs::Pending<std::time::Duration>),
    Array(gs::Pending<Vec<u8>>, Arc<Reader>, Shape),
}

/// A read-back, fence or timestamp that the device has yet to reach.
#[pyclass(frozen, generic, module = "groupshared")]
pub struct Pending {
    /// Absent once it has been waited for.
    awaited: OnDevice<Mutex<Option<Awaited>>>,
    outcome: Mutex<Option<PyResult<Py<PyAny>>>>,
}

impl Pending {
    pub fn new<T>(neighbour: &OnDevice<T>, awaited: Awaited) -> Self {
        Self { awaited: neighbour.beside(Mutex::new(Some(awaited))), outcome: Mutex::default() }
    }

    fn wait(&self, py: Python<'_>, awaited: Awaited) -> Result<Py<PyAny>> {
        Ok(match awaited {
            Awaited::Fence(fence) => {
                self.awaited.work(py, |_| Ok(fence.wait()?))?;
                py.None()
            }
            Awaited::Timestamp(time) => {
                self.awaited.work(py, |_| Ok(time.wait()?.as_secs_f64()))?.into_py_any(py)?
            }
            Awaited::Array(bytes, reader, shape) => {
                let bytes = self.awaited.work(py, |_| reader.convert(bytes.wait()?))?;
                reader.to_array(py, bytes, &shape)?.unbind()
            }
        })
    }
}

#[pymethods]
impl Pending {
    /// Whether `result` would return at once. This starts the work that it depends on.
    fn done(&self, py: Python<'_>) -> Result<bool> {
        self.awaited.work(py, |awaited| {
            Ok(match claim(awaited, "result").as_deref() {
                Err(_) => false,
                Ok(None) => true,
                Ok(Some(Awaited::Fence(fence))) => fence.is_ready()?,
                Ok(Some(Awaited::Timestamp(time))) => time.is_ready()?,
                Ok(Some(Awaited::Array(bytes, ..))) => bytes.is_ready()?,
            })
        })
    }

    /// Waits for the result. Later calls return the same.
    pub fn result(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        let mut awaited = claim(self.awaited.get()?, "result")?;
        let outcome = &mut *claim(&self.outcome, "result")?;
        if let Some(awaited) = awaited.take() {
            *outcome = Some(self.wait(py, awaited).map_err(PyErr::from));
        }
        match outcome {
            Some(Ok(value)) => Ok(value.clone_ref(py)),
            Some(Err(error)) => Err(error.clone_ref(py).into()),
            None => Err(Error::new("InternalError", "internal error: the result was lost")),
        }
    }
}
