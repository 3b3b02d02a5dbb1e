//! Threads that help the caller with one job at a time.
//!
//! A general pool would make the caller sleep while others work, and wake a thread for every job.
//! Here the caller works too, and calls for help only once it knows that there is enough to do.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::lock;

/// How long a thread polls before it sleeps: about what waking it would take.
const POLLING: Duration = Duration::from_micros(60);

type Work<'a, S> = &'a (dyn Fn(&mut S) + Sync);

/// Each helper keeps an `S` from one job to the next.
pub(super) struct Pool<S: 'static> {
    shared: Arc<Shared<S>>,
    helpers: Vec<JoinHandle<()>>,
    limit: usize,
    /// The process in which the helpers run.
    process: u32,
}

struct Shared<S: 'static> {
    board: Mutex<Board<S>>,
    /// Counts the jobs. Like `working`, it changes only under the lock, but is polled without it.
    posted: AtomicUsize,
    working: AtomicUsize,
    has_work: Condvar,
    all_left: Condvar,
}

struct Board<S: 'static> {
    work: Option<Work<'static, S>>,
    /// How many more helpers may join.
    seats: usize,
    sleepers: usize,
    caller_sleeps: bool,
    closing: bool,
}

impl<S: Default> Pool<S> {
    pub fn new(limit: usize) -> Self {
        let board =
            Board { work: None, seats: 0, sleepers: 0, caller_sleeps: false, closing: false };
        let shared = Shared {
            board: Mutex::new(board),
            posted: AtomicUsize::new(0),
            working: AtomicUsize::new(0),
            has_work: Condvar::new(),
            all_left: Condvar::new(),
        };
        Self { shared: Arc::new(shared), helpers: Vec::new(), limit, process: std::process::id() }
    }

    /// The most helpers that there can be.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Offers `work` to some helpers while the caller does its `own`, and waits for those that
    /// took it up.
    pub fn share<T>(&mut self, helpers: usize, work: Work<'_, S>, own: impl FnOnce() -> T) -> T {
        if self.process != std::process::id() {
            *self = Self::new(self.limit);
        }
        let seats = helpers.min(self.limit);
        // SAFETY: only the lifetime changes. `Withdraw` takes the work off the board and waits for
        // every helper that has it, even if `own` panics.
        let work = unsafe { std::mem::transmute::<Work<'_, S>, Work<'static, S>>(work) };
        let shared = &self.shared;
        let _withdraw = Withdraw(shared);
        let mut board = lock(&shared.board);
        (board.work, board.seats) = (Some(work), seats);
        shared.posted.fetch_add(1, Ordering::Relaxed);
        let sleepers = board.sleepers;
        drop(board);
        match seats.saturating_sub(self.helpers.len() - sleepers) {
            0 => {}
            wanted if wanted >= sleepers => shared.has_work.notify_all(),
            wanted => (0..wanted).for_each(|_| shared.has_work.notify_one()),
        }
        while self.helpers.len() < seats {
            let (shared, name) =
                (Arc::clone(shared), format!("groupshared-{}", self.helpers.len() + 1));
            let builder = std::thread::Builder::new().name(name);
            let Ok(helper) = builder.spawn(move || shared.help()) else {
                // The threads that there are can do it all.
                self.limit = self.helpers.len();
                break;
            };
            self.helpers.push(helper);
        }
        own()
    }
}

impl<S: Default> Shared<S> {
    fn help(&self) {
        let (mut state, mut done) = (S::default(), 0);
        loop {
            poll(|| self.posted.load(Ordering::Relaxed) != done);
            let mut board = lock(&self.board);
            while self.posted.load(Ordering::Relaxed) == done && !board.closing {
                board.sleepers += 1;
                board = wait(&self.has_work, board);
                board.sleepers -= 1;
            }
            if board.closing {
                return;
            }
            done = self.posted.load(Ordering::Relaxed);
            let Some(work) = board.work.filter(|_| board.seats > 0) else { continue };
            board.seats -= 1;
            self.working.fetch_add(1, Ordering::Relaxed);
            drop(board);
            let _leave = Leave(self);
            work(&mut state);
        }
    }
}

struct Leave<'a, S: 'static>(&'a Shared<S>);

impl<S> Drop for Leave<'_, S> {
    fn drop(&mut self) {
        let board = lock(&self.0.board);
        if self.0.working.fetch_sub(1, Ordering::Release) == 1 && board.caller_sleeps {
            self.0.all_left.notify_one();
        }
    }
}

struct Withdraw<'a, S: 'static>(&'a Shared<S>);

impl<S> Drop for Withdraw<'_, S> {
    fn drop(&mut self) {
        let all_left = || self.0.working.load(Ordering::Acquire) == 0;
        lock(&self.0.board).work = None;
        if !poll(all_left) {
            let mut board = lock(&self.0.board);
            board.caller_sleeps = true;
            while !all_left() {
                board = wait(&self.0.all_left, board);
            }
            board.caller_sleeps = false;
        }
    }
}

impl<S> Drop for Pool<S> {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // After a fork the helpers are gone, and one may have held the lock.
            return std::mem::forget(std::mem::take(&mut self.helpers));
        }
        lock(&self.shared.board).closing = true;
        self.shared.has_work.notify_all();
        for helper in self.helpers.drain(..) {
            _ = helper.join();
        }
    }
}

/// Whether a condition came true in a short while.
fn poll(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > POLLING {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}

fn wait<'a, T>(condition: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
    condition.wait(guard).unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn starts_only_the_helpers_that_are_asked_for() {
        let mut pool = Pool::<()>::new(3);
        assert!(pool.helpers.is_empty());
        for (asked, expected) in [(1, 1), (8, 3), (2, 2), (3, 3)] {
            let (meeting, finished) = (Barrier::new(expected + 1), AtomicUsize::new(0));
            let work = |_: &mut ()| {
                meeting.wait();
                std::thread::sleep(2 * POLLING);
                finished.fetch_add(1, Ordering::Relaxed);
            };
            pool.share(asked, &work, || meeting.wait());
            assert_eq!(finished.into_inner(), expected);
            std::thread::sleep(4 * POLLING);
        }
        assert_eq!(pool.helpers.len(), 3);
    }

    #[test]
    fn no_helper_is_at_work_after_a_job() {
        let (mut pool, inside) = (Pool::<()>::new(2), AtomicUsize::new(0));
        let work = |_: &mut ()| {
            inside.fetch_add(1, Ordering::Relaxed);
            std::thread::yield_now();
            inside.fetch_sub(1, Ordering::Relaxed);
        };
        for _ in 0..200 {
            pool.share(2, &work, std::thread::yield_now);
            assert_eq!(inside.load(Ordering::Relaxed), 0);
        }
    }
}
