//! Stopping a dispatch from outside the thread that runs it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// Stops the dispatches that one thread makes on `cpu` and `check`, from another thread or from a
/// signal handler.
///
/// While it is raised, the dispatch that the thread is running, and each that it starts, ends in an
/// error. Resources keep what was written so far, and the device stays usable. A GPU cannot be
/// stopped.
#[derive(Clone, Debug)]
pub struct Interrupt(Arc<AtomicU32>);

thread_local! {
    static OF_THREAD: Interrupt = Interrupt(Arc::default());
}

impl Interrupt {
    const RAISED: u32 = 1;

    /// The one that stops the calling thread's dispatches.
    pub fn of_this_thread() -> Self {
        // A dispatch from a destructor of thread-local data gets one that nobody can raise.
        OF_THREAD.try_with(Self::clone).unwrap_or_else(|_| Self(Arc::default()))
    }

    /// Raises it until [`clear`](Self::clear). This is one atomic operation and never waits.
    pub fn raise(&self) {
        self.0.fetch_or(Self::RAISED, Ordering::Relaxed);
    }

    /// Whether it is raised.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed) & Self::RAISED != 0
    }

    /// Lets dispatches run again, and says whether it was raised. Call it between dispatches: one
    /// that is stopping would otherwise seem to have finished.
    pub fn clear(&self) -> bool {
        self.0.fetch_and(!Self::RAISED, Ordering::Relaxed) & Self::RAISED != 0
    }

    /// For generated code, which stops when this is not zero. The running device may use every bit
    /// but the lowest, and lowers those again.
    #[doc(hidden)]
    pub fn word(&self) -> &AtomicU32 {
        &self.0
    }

    /// Whether there is a handle besides this one and the thread's own.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 2
    }
}
