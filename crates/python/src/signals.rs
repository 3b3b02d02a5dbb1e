//! Stopping a running kernel: by Ctrl-C, or from another thread.
//!
//! Python only notes a signal, and acts on it when the main thread next runs Python code, which a
//! thread inside an endless kernel never does. So for the length of a call a handler of ours stands
//! in, stops the kernel, and has the signal sent again once Python's is back.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use groupshared as gs;
use pyo3::prelude::*;

use crate::error::Result;
use crate::lock;

/// The main thread's, which is never freed.
static TARGET: AtomicPtr<gs::Interrupt> = AtomicPtr::new(std::ptr::null_mut());
static CAUGHT: AtomicBool = AtomicBool::new(false);
/// The handler that ours stands in for. Locked only under the GIL.
static DISPLACED: Mutex<Option<system::Handler>> = Mutex::new(None);

thread_local!(static IS_MAIN: Cell<Option<bool>> = const { Cell::new(None) });

/// Runs `work`, and on the main thread lets Ctrl-C stop its dispatches.
pub fn interruptibly<T>(py: Python<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if !is_main_thread(py)? {
        return work();
    }
    py.check_signals()?;
    let displaced = system::Handler::displace();
    let is_handled = displaced.is_function();
    *lock(&DISPLACED) = Some(displaced);
    if !is_handled {
        // The signal is ignored, or ends the process, and should go on doing so.
        step_aside();
    }
    let outcome = work();
    if step_aside() {
        py.check_signals()?;
    }
    outcome
}

fn is_main_thread(py: Python<'_>) -> PyResult<bool> {
    if let Some(is_main) = IS_MAIN.get() {
        return Ok(is_main);
    }
    let threading = py.import("threading")?;
    let main = threading.call_method0("main_thread")?.getattr("ident")?;
    let is_main = main.eq(threading.call_method0("get_ident")?)?;
    if is_main {
        become_main();
    }
    IS_MAIN.set(Some(is_main));
    Ok(is_main)
}

fn become_main() {
    TARGET.store(Box::leak(Box::new(gs::Interrupt::of_this_thread())), SeqCst);
    IS_MAIN.set(Some(true));
}

/// The thread that forked is the child's main one.
pub fn after_fork() {
    CAUGHT.store(false, SeqCst);
    step_aside();
    become_main();
}

/// Puts the displaced handler back, and says whether there was a signal to pass on to it.
fn step_aside() -> bool {
    let Some(displaced) = lock(&DISPLACED).take() else { return false };
    displaced.restore();
    let is_caught = CAUGHT.swap(false, SeqCst);
    if is_caught {
        gs::Interrupt::of_this_thread().clear();
        // SAFETY: this runs the handler that the signal was meant for.
        unsafe { libc::raise(libc::SIGINT) };
    }
    is_caught
}

extern "C" fn on_signal(_: c_int) {
    // SAFETY: the pointer is null or leaked.
    if let Some(interrupt) = unsafe { TARGET.load(SeqCst).as_ref() } {
        interrupt.raise();
    }
    // If this comes too late for one call, the next ends at once and passes it on.
    CAUGHT.store(true, SeqCst);
}

#[cfg(unix)]
mod system {
    pub struct Handler(libc::sigaction);

    impl Handler {
        pub fn displace() -> Self {
            // SAFETY: zeros are a valid `sigaction`, and `on_signal` only changes atomics.
            unsafe {
                let [mut ours, mut theirs]: [libc::sigaction; 2] = std::mem::zeroed();
                ours.sa_sigaction = super::on_signal as *const () as libc::sighandler_t;
                ours.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK;
                libc::sigaction(libc::SIGINT, &ours, &mut theirs);
                Self(theirs)
            }
        }

        pub fn is_function(&self) -> bool {
            ![libc::SIG_DFL, libc::SIG_IGN].contains(&self.0.sa_sigaction)
        }

        pub fn restore(self) {
            // SAFETY: this is what was there before.
            unsafe { libc::sigaction(libc::SIGINT, &self.0, std::ptr::null_mut()) };
        }
    }
}

/// The C runtime calls a handler once, so a second Ctrl-C within one call ends the process.
#[cfg(windows)]
mod system {
    pub struct Handler(libc::sighandler_t);

    impl Handler {
        pub fn displace() -> Self {
            let ours = super::on_signal as *const () as libc::sighandler_t;
            // SAFETY: `on_signal` only changes atomics.
            Self(unsafe { libc::signal(libc::SIGINT, ours) })
        }

        pub fn is_function(&self) -> bool {
            ![libc::SIG_DFL, libc::SIG_IGN].contains(&self.0)
        }

        pub fn restore(self) {
            // SAFETY: this is what was there before.
            unsafe { libc::signal(libc::SIGINT, self.0) };
        }
    }
}

/// Lets other threads stop the kernels of the thread that makes it, on `cpu` and `check`.
#[pyclass(frozen, module = "groupshared")]
pub struct Interrupt(gs::Interrupt);

#[pymethods]
impl Interrupt {
    #[new]
    fn new() -> Self {
        Self(gs::Interrupt::of_this_thread())
    }

    /// Makes the thread's running dispatch, and each later one, raise `InterruptError`.
    fn set(&self) {
        self.0.raise();
    }

    /// Lets the thread's dispatches run again. Call it between them.
    fn clear(&self) {
        self.0.clear();
    }

    /// Whether it is set.
    fn is_set(&self) -> bool {
        self.0.is_raised()
    }
}
