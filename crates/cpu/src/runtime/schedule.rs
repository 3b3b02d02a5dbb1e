//! Hands the groups of a dispatch to workers.
//!
//! Groups go out in rising order and each worker runs its own in order. A group that waits for an
//! earlier one therefore always gets its answer, however few workers there are.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::Instant;

use groupshared_backend::Result;

use super::arguments::Filled;
use super::denormals::FloatMode;
use super::kernel::Specialisation;
use super::memory::{Reserved, Scratch};
use super::pool::Pool;
use crate::abi::Task;

/// Less work than this is over before a helper would arrive.
const WORTH_SHARING_NANOSECONDS: u64 = 30_000;
/// A share should take long enough to hide the cost of claiming it.
const LEAST_SHARE_NANOSECONDS: u64 = 2_000;
/// Each worker gets at least this many shares, in case some parts of the grid are much slower.
const SHARES_PER_WORKER: u64 = 32;
/// Interval the time between two looks at the cancel flag, for kernels without loops.
const MOST_STEPS_PER_TASK: u64 = 4096;

pub(super) struct Job<'a> {
    code: &'a Specialisation,
    arguments: Filled<'a>,
    grid: Grid,
    cancel: &'a AtomicU32,
    guard_pages: bool,
    /// The first step that nobody has claimed.
    next: AtomicU64,
}

/// The groups of a dispatch as a sequence of steps, each a few neighbours along X.
#[derive(Clone, Copy)]
struct Grid {
    groups: [u32; 3],
    groups_per_step: u64,
    steps_per_row: u64,
    steps: u64,
}

impl Grid {
    fn new(groups: [u32; 3], groups_per_step: u32) -> Self {
        let steps_per_row = u64::from(groups[0].div_ceil(groups_per_step));
        let rows = u64::from(groups[1]) * u64::from(groups[2]);
        // More than this would take centuries, and claims must not overflow.
        let steps = steps_per_row.saturating_mul(rows).min(1 << 62);
        Self { groups, groups_per_step: groups_per_step.into(), steps_per_row, steps }
    }

    fn tasks(self, mut steps: Range<u64>) -> impl Iterator<Item = Task> {
        let [width, height, _] = self.groups.map(u64::from);
        std::iter::from_fn(move || {
            let (row, column) =
                (steps.start / self.steps_per_row, steps.start % self.steps_per_row);
            let count = (steps.end - steps.start).min(self.steps_per_row - column);
            let count = count.min(MOST_STEPS_PER_TASK);
            steps.start += count;
            let first = [column * self.groups_per_step, row % height, row / height];
            let end_x = width.min((column + count) * self.groups_per_step) as u32;
            (count > 0).then_some(Task { first_group: first.map(|axis| axis as u32), end_x })
        })
    }
}

impl<'a> Job<'a> {
    pub fn new(
        arguments: Filled<'a>,
        groups: [u32; 3],
        cancel: &'a AtomicU32,
        guard_pages: bool,
    ) -> Self {
        let code = arguments.code();
        let grid = Grid::new(groups, code.groups_per_step);
        Self { code, arguments, grid, cancel, guard_pages, next: AtomicU64::new(0) }
    }

    /// Works on this thread, and calls for help if that is worth it.
    pub fn run(&self, pool: &mut Pool<Scratch>, scratch: &mut Scratch) -> Result<()> {
        let (scratch, steps) = (&mut self.reserve(scratch)?, self.grid.steps);
        if steps == 1 || pool.limit() == 0 {
            self.work(scratch, |remaining| remaining);
            return Ok(());
        }
        let (start, estimate) =
            (Instant::now(), self.code.step_nanoseconds.load(Ordering::Relaxed));
        let elapsed = || start.elapsed().as_nanos() as u64;
        let mut own_steps = 0;
        if !self.code.groups_may_wait
            && (1..WORTH_SHARING_NANOSECONDS).contains(&estimate.saturating_mul(steps))
        {
            // The estimate may be out of date, so look at the clock now and then.
            let share =
                |_| if elapsed() < WORTH_SHARING_NANOSECONDS { steps.div_ceil(4) } else { 0 };
            own_steps = self.work(scratch, share);
        }
        let mut own_time = elapsed();
        if own_steps < steps {
            let workers = (steps - own_steps).min(pool.limit() as u64 + 1);
            let (least, most) = match estimate {
                // With larger shares, each worker would wait for the whole share before its own.
                _ if self.code.groups_may_wait => (1, 1),
                0 => (1, steps / (workers * SHARES_PER_WORKER)),
                _ => (LEAST_SHARE_NANOSECONDS / estimate, steps / (workers * SHARES_PER_WORKER)),
            };
            let least = least.clamp(1, steps.div_ceil(4 * workers));
            let share = |remaining: u64| (remaining / (4 * workers)).min(most).max(least);
            let help = |scratch: &mut Scratch| {
                // A helper without memory leaves the work to the others.
                if let Ok(mut scratch) = self.reserve(scratch) {
                    self.work(&mut scratch, share);
                }
            };
            pool.share(workers as usize - 1, &help, || {
                let before = elapsed();
                own_steps += self.work(scratch, share);
                own_time += elapsed() - before;
            });
        }
        if let Some(each) = own_time.checked_div(own_steps) {
            self.code.step_nanoseconds.store(each.max(1), Ordering::Relaxed);
        }
        Ok(())
    }

    fn reserve<'s>(&self, scratch: &'s mut Scratch) -> Result<Reserved<'s>> {
        scratch.reserve(self.code.frame_bytes, self.code.scratch_bytes, self.guard_pages)
    }

    /// Claims and runs steps until none is left or `share`, given how many are, asks for none.
    /// Returns how many it ran.
    fn work(&self, scratch: &mut Reserved<'_>, share: impl Fn(u64) -> u64) -> u64 {
        let scratch = scratch.pointer(self.code.frame_bytes, self.code.scratch_bytes);
        // SAFETY: nothing below computes with floats, nor does any `share` of `run`.
        let _mode = unsafe { FloatMode::set(self.code.flush_denormals) };
        let (steps, mut done) = (self.grid.steps, 0);
        loop {
            let remaining = steps.saturating_sub(self.next.load(Ordering::Relaxed));
            let size = if remaining == 0 { 0 } else { share(remaining) };
            if size == 0 {
                return done;
            }
            let start = self.next.fetch_add(size, Ordering::Relaxed).min(steps);
            let end = steps.min(start + size);
            for task in self.grid.tasks(start..end) {
                if self.cancel.load(Ordering::Relaxed) != 0 {
                    return done;
                }
                // SAFETY: the scratch memory is this worker's alone and as large as the code needs,
                // the arguments were filled for this code, and the code is for this processor.
                unsafe {
                    scratch.cast::<Task>().write(task);
                    self.code.executable().call(self.arguments.header(), scratch);
                }
            }
            done += end - start;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_cover_every_group_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for groups in [[1, 1, 1], [7, 3, 2], [64, 1, 5], [1, 9, 1], [20_000, 2, 1]] {
            for groups_per_step in [1, 4, 16] {
                let (grid, mut next) = (Grid::new(groups, groups_per_step), 0);
                let mut start = 0;
                while start < grid.steps {
                    let end = random.u64(start + 1..=grid.steps);
                    for Task { first_group: [x, y, z], end_x } in grid.tasks(start..end) {
                        assert!(x < end_x && end_x <= groups[0] && x % groups_per_step == 0);
                        assert_eq!((z * groups[1] + y) * groups[0] + x, next);
                        next += end_x - x;
                    }
                    start = end;
                }
                assert_eq!(next, groups.iter().product::<u32>());
            }
        }
    }
}
