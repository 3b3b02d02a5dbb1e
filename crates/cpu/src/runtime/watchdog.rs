//! Stops a dispatch that outlasts its time, and says why one stopped.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use groupshared_backend::{Error, Interrupt, Result};

use super::lock;

/// Our bit in the word of an [`Interrupt`].
const TIMED_OUT: u32 = 2;

/// Its thread starts with the first timeout.
#[derive(Default)]
pub(super) struct Watchdog {
    shared: Arc<Shared>,
    /// With the process in which it runs.
    thread: Option<(JoinHandle<()>, u32)>,
}

#[derive(Default)]
struct Shared {
    orders: Mutex<Orders>,
    changed: Condvar,
}

#[derive(Default)]
struct Orders {
    /// The deadline of the running dispatch, and what stops it.
    watched: Option<(Instant, Interrupt)>,
    /// When the thread will look again by itself. A later deadline need not wake it.
    alarm: Option<Instant>,
    closing: bool,
}

impl Watchdog {
    /// Runs `work`, which returns early once the word of `interrupt` is not zero.
    pub fn watch(
        &mut self,
        timeout: Option<Duration>,
        interrupt: &Interrupt,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        if let Some(deadline) = deadline {
            self.arm(deadline, interrupt)?;
        }
        let outcome = work();
        if deadline.is_some() {
            lock(&self.shared.orders).watched = None;
            if interrupt.word().fetch_and(!TIMED_OUT, Ordering::Relaxed) == TIMED_OUT {
                return Err(Error::Timeout(timeout.unwrap_or_default()));
            }
        }
        if interrupt.is_raised() { Err(Error::Interrupted) } else { outcome }
    }

    fn arm(&mut self, deadline: Instant, interrupt: &Interrupt) -> Result<()> {
        let process = std::process::id();
        if self.thread.as_ref().is_none_or(|&(_, home)| home != process) {
            *self = Self::default();
            let shared = Arc::clone(&self.shared);
            let builder = std::thread::Builder::new().name("groupshared-timeout".into());
            let thread = builder.spawn(move || shared.keep_watch()).map_err(|error| {
                Error::Unavailable(format!("no thread could be started for the timeout: {error}"))
            })?;
            self.thread = Some((thread, process));
        }
        let mut orders = lock(&self.shared.orders);
        orders.watched = Some((deadline, interrupt.clone()));
        if orders.alarm.is_none_or(|alarm| alarm > deadline) {
            orders.alarm = Some(deadline);
            self.shared.changed.notify_one();
        }
        Ok(())
    }
}

impl Shared {
    fn keep_watch(&self) {
        let mut orders = lock(&self.orders);
        while !orders.closing {
            let now = Instant::now();
            if let Some((_, late)) = orders.watched.take_if(|(deadline, _)| *deadline <= now) {
                late.word().fetch_or(TIMED_OUT, Ordering::Relaxed);
            }
            let deadline = orders.watched.as_ref().map(|&(deadline, _)| deadline);
            orders.alarm = deadline.or(orders.alarm.filter(|&alarm| alarm > now));
            let sleep = orders.alarm.map_or(Duration::MAX, |alarm| alarm - now);
            (orders, _) =
                self.changed.wait_timeout(orders, sleep).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let Some((thread, home)) = self.thread.take() else { return };
        if home != std::process::id() {
            // After a fork the thread is gone, and may have held the lock.
            return std::mem::forget(thread);
        }
        lock(&self.shared.orders).closing = true;
        self.shared.changed.notify_one();
        _ = thread.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_timeout_fires_after_a_long_one_and_leaves_no_trace() {
        let (mut watchdog, interrupt) = (Watchdog::default(), &Interrupt::of_this_thread());
        let endless = || {
            while interrupt.word().load(Ordering::Relaxed) == 0 {
                std::thread::yield_now();
            }
            Ok(())
        };
        for _ in 0..2 {
            watchdog.watch(Some(Duration::from_secs(3600)), interrupt, || Ok(())).unwrap();
            let outcome = watchdog.watch(Some(Duration::from_millis(1)), interrupt, endless);
            assert!(matches!(outcome, Err(Error::Timeout(_))));
        }
        watchdog.watch(Some(Duration::MAX), interrupt, || Ok(())).unwrap();
    }
}
