//! Calls into the libraries, with the GIL released.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, TryLockError, TryLockResult};

use groupshared::DeviceKind;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::{fork, signals};

/// Runs `work` while other Python threads go on. A panic becomes an `InternalError`.
pub fn work<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let busy = fork::Busy::enter()?;
    py.detach(move || {
        let _busy = busy;
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(Error::new("InternalError", format!("internal error: {text}")))
        })
    })
}

/// Something that lives on a device. Where a fork has made it unusable, it can neither be reached
/// nor dropped, since either may wait for a thread that is gone.
pub struct OnDevice<T> {
    value: ManuallyDrop<T>,
    is_gpu: bool,
}

impl<T> OnDevice<T> {
    pub fn new(value: T, kind: DeviceKind) -> Self {
        let is_gpu = kind == DeviceKind::Gpu;
        if is_gpu {
            fork::note_gpu();
        }
        Self { value: ManuallyDrop::new(value), is_gpu }
    }

    /// Something else on the same device.
    pub fn beside<U>(&self, value: U) -> OnDevice<U> {
        OnDevice { value: ManuallyDrop::new(value), is_gpu: self.is_gpu }
    }

    /// For calls that never wait.
    pub fn get(&self) -> Result<&T> {
        fork::check(self.is_gpu).map(|()| &*self.value)
    }

    /// [`work`] that Ctrl-C stops, if the device can be stopped.
    pub fn work<R: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&T) -> Result<R> + Send,
    ) -> Result<R>
    where
        T: Sync,
    {
        let value = self.get()?;
        let run = || work(py, || task(value));
        if self.is_gpu { run() } else { signals::interruptibly(py, run) }
    }
}

impl<T> Drop for OnDevice<T> {
    fn drop(&mut self) {
        if fork::check(self.is_gpu).is_ok() {
            // SAFETY: this is the value's last use.
            unsafe { ManuallyDrop::drop(&mut self.value) }
        }
    }
}

/// Borrows what only one thread can use at a time. Waiting might never end, and could not be stopped.
pub fn claim<'a, T>(mutex: &'a Mutex<T>, what: &str) -> Result<MutexGuard<'a, T>> {
    unless_in_use(mutex.try_lock(), what)
}

pub fn unless_in_use<G>(attempt: TryLockResult<G>, what: &str) -> Result<G> {
    match attempt {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(guard)) => Ok(guard.into_inner()),
        Err(TryLockError::WouldBlock) => {
            Err(Error::invalid(format!("another thread is using the {what}")))
        }
    }
}
