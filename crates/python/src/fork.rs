//! What a forked child may still use.
//!
//! A child has only the thread that forked. `cpu` and `check` start new threads there, but a GPU
//! driver does not, and any lock that another thread held in our libraries stays held.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::error::{Error, Result};
use crate::signals;

/// How long a fork waits for the calls of other threads to end.
const PATIENCE: Duration = Duration::from_millis(500);

/// The calls in progress. It rises only under the GIL, which the thread that forks holds.
static CALLS: AtomicUsize = AtomicUsize::new(0);
static HAS_GPU: AtomicBool = AtomicBool::new(false);
static GPU_IS_LOST: AtomicBool = AtomicBool::new(false);
static ALL_IS_LOST: AtomicBool = AtomicBool::new(false);

pub fn watch(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [
            ("before", wrap_pyfunction!(before, module)?),
            ("after_in_child", wrap_pyfunction!(after_in_child, module)?),
        ];
        register.call((), Some(&hooks.into_py_dict(py)?))?;
    }
    Ok(())
}

#[pyfunction]
fn before() {
    let start = Instant::now();
    while CALLS.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[pyfunction]
fn after_in_child() {
    ALL_IS_LOST.fetch_or(CALLS.swap(0, SeqCst) > 0, SeqCst);
    GPU_IS_LOST.store(HAS_GPU.load(SeqCst), SeqCst);
    signals::after_fork();
    if GPU_IS_LOST.load(SeqCst) {
        skip_inherited_exit_handlers();
    }
}

/// Mesa's joins threads that stayed in the parent, and crashes. Handlers run last to first, and
/// only after Python has shut down.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn skip_inherited_exit_handlers() {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
    }
    extern "C" fn leave(status: c_int, _: *mut c_void) {
        // SAFETY: a null stream stands for all, and the process is ending anyway.
        unsafe {
            libc::fflush(null_mut());
            libc::_exit(status);
        }
    }
    // SAFETY: Python never unloads the module that has the handler.
    unsafe { on_exit(leave, null_mut()) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn skip_inherited_exit_handlers() {}

pub fn note_gpu() {
    HAS_GPU.store(true, SeqCst);
}

pub fn check(needs_gpu: bool) -> Result<()> {
    let cause = if ALL_IS_LOST.load(SeqCst) {
        "this process was forked while another thread was inside groupshared"
    } else if needs_gpu && GPU_IS_LOST.load(SeqCst) {
        "a GPU does not survive a fork"
    } else {
        return Ok(());
    };
    let advice = "start processes with multiprocessing's `spawn` or `forkserver` method";
    Err(Error::new("UnavailableError", format!("{cause}; {advice}")))
}

/// Marks a call in progress.
pub struct Busy(());

impl Busy {
    pub fn enter() -> Result<Self> {
        check(false)?;
        CALLS.fetch_add(1, SeqCst);
        Ok(Self(()))
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}
