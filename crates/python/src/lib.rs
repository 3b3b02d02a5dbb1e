//! `groupshared._native`, the compiled part of the Python package.
//!
//! The handles are classes here. Exceptions and plain records are in `python/groupshared`, beside
//! the stubs, whose docstrings repeat those of this crate. Whatever may wait or take a lock goes
//! through [`call`], which is where the GIL, Ctrl-C, forks and panics are dealt with.

mod arguments;
mod array;
mod bindings;
mod buffer;
mod call;
mod canvas;
mod constants;
mod device;
mod drawing;
mod dtype;
mod error;
mod fork;
mod jobs;
mod kernel;
mod memory;
mod pending;
mod program;
mod records;
mod shader;
mod signals;
mod table;
mod testing;
mod texture;
mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

#[pymodule(name = "_native", gil_used = true)]
mod module {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        buffer::Buffer,
        canvas::{Canvas, FramePool},
        device::{Device, devices},
        drawing::{Drawing, Font, Path},
        jobs::{Job, Session},
        kernel::Kernel,
        pending::Pending,
        program::Program,
        shader::Shader,
        signals::Interrupt,
        table::Table,
        testing::{Bench, JobTest},
        texture::Texture,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `groupshared` command, which takes over the process, and returns its exit status.
    #[pyfunction]
    fn command(
        py: Python<'_>,
        arguments: crate::arguments::List<OsString>,
    ) -> crate::error::Result<u8> {
        crate::call::work(py, || Ok(groupshared_cli::main(arguments.0).0))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::fork::watch(module)
    }
}

/// An object of the package's Python part.
fn from_package<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(format!("groupshared.{module}"))?.getattr(name)
}

/// Ignores poison: no state here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
