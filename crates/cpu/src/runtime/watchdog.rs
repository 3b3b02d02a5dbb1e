//! Raises the cancel flag when a dispatch outlasts its time.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use groupshared_backend::{Error, Result};

use super::lock;

/// Its thread starts with the first timeout.
#[derive(Default)]
pub(super) struct Watchdog {
    shared: Arc<Shared>,
    thread: OnceLock<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    flag: AtomicU32,
    orders: Mutex<Orders>,
    changed: Condvar,
}

#[derive(Default)]
struct Orders {
    deadline: Option<Instant>,
    /// When the thread will look again by itself. A later deadline need not wake it.
    alarm: Option<Instant>,
    closing: bool,
}

impl Watchdog {
    pub fn flag(&self) -> &AtomicU32 {
        &self.shared.flag
    }

    /// The result of `work`, unless the flag was raised meanwhile. It is low again afterwards.
    pub fn watch<T>(&self, timeout: Duration, work: impl FnOnce() -> T) -> Result<Option<T>> {
        let Some(deadline) = Instant::now().checked_add(timeout) else { return Ok(Some(work())) };
        if self.thread.get().is_none() {
            let shared = Arc::clone(&self.shared);
            let builder = std::thread::Builder::new().name("groupshared-timeout".into());
            let thread = builder.spawn(move || shared.keep_watch()).map_err(|error| {
                Error::Unavailable(format!("no thread could be started for the timeout: {error}"))
            })?;
            _ = self.thread.set(thread);
        }
        let mut orders = lock(&self.shared.orders);
        orders.deadline = Some(deadline);
        if orders.alarm.is_none_or(|alarm| alarm > deadline) {
            orders.alarm = Some(deadline);
            self.shared.changed.notify_one();
        }
        drop(orders);
        let result = work();
        lock(&self.shared.orders).deadline = None;
        Ok((self.shared.flag.swap(0, Ordering::Relaxed) == 0).then_some(result))
    }
}

impl Shared {
    fn keep_watch(&self) {
        let mut orders = lock(&self.orders);
        while !orders.closing {
            let now = Instant::now();
            if orders.deadline.take_if(|deadline| *deadline <= now).is_some() {
                self.flag.store(1, Ordering::Relaxed);
            }
            orders.alarm = orders.deadline.or(orders.alarm.filter(|&alarm| alarm > now));
            let sleep = orders.alarm.map_or(Duration::MAX, |alarm| alarm - now);
            (orders, _) =
                self.changed.wait_timeout(orders, sleep).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            lock(&self.shared.orders).closing = true;
            self.shared.changed.notify_one();
            _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_timeout_fires_after_a_long_one_and_leaves_no_trace() {
        let (watchdog, hour) = (Watchdog::default(), Duration::from_secs(3600));
        for _ in 0..2 {
            assert_eq!(watchdog.watch(hour, || 7).unwrap(), Some(7));
            let endless = || {
                while watchdog.flag().load(Ordering::Relaxed) == 0 {
                    std::thread::yield_now();
                }
            };
            assert_eq!(watchdog.watch(Duration::from_millis(1), endless).unwrap(), None);
        }
        assert_eq!(watchdog.watch(Duration::MAX, || 8).unwrap(), Some(8));
    }
}
