//! Results that a device has yet to deliver.

use std::fmt;

use groupshared_backend as backend;

use crate::{Error, Result};

/// A read-back, fence or timestamp that the device has yet to reach.
#[must_use = "the result arrives only through `wait`"]
pub struct Pending<T>(Box<dyn backend::Pending<T>>);

impl<T: 'static> Pending<T> {
    /// Whether [`wait`](Self::wait) would return at once. This starts the work that it depends on.
    pub fn is_ready(&self) -> Result<bool> {
        self.0.is_ready().map_err(Error::from_backend)
    }

    /// Blocks until the result is there.
    pub fn wait(self) -> Result<T> {
        self.0.wait().map_err(Error::from_backend)
    }

    pub(crate) fn new(started: backend::Result<Box<dyn backend::Pending<T>>>) -> Result<Self> {
        started.map(Self).map_err(Error::from_backend)
    }

    pub(crate) fn map<U>(self, convert: fn(T) -> U) -> Pending<U>
    where
        U: 'static,
    {
        Pending(Box::new(Mapped { inner: self.0, convert }))
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

struct Mapped<T, U> {
    inner: Box<dyn backend::Pending<T>>,
    convert: fn(T) -> U,
}

impl<T, U> backend::Pending<U> for Mapped<T, U> {
    fn is_ready(&self) -> backend::Result<bool> {
        self.inner.is_ready()
    }

    fn wait(self: Box<Self>) -> backend::Result<U> {
        self.inner.wait().map(self.convert)
    }
}
