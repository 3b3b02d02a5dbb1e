//! Stopping a dispatch from outside the thread that runs it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use crate::{Error, Result};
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
    fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 2
    }
}

/// Waits for a lock that a dispatch holds, which may never end, unless this thread is interrupted.
/// It ignores poison.
pub fn lock_unless_interrupted<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    let mut pause = Duration::from_micros(1);
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(guard)) => return Ok(guard.into_inner()),
            Err(TryLockError::WouldBlock) => {}
        }
        match Interrupt::of_this_thread() {
            interrupt if interrupt.is_raised() => return Err(Error::Interrupted),
            interrupt if interrupt.is_shared() => std::thread::sleep(pause),
            _ => return Ok(mutex.lock().unwrap_or_else(PoisonError::into_inner)),
        }
        pause = (2 * pause).min(Duration::from_micros(200));
    }
}
