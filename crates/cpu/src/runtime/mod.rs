//! Runs kernels: the executor behind the `cpu` device.

mod arguments;
mod bindings;
mod denormals;
mod executable;
mod kernel;
mod key;
mod memory;
mod pool;
mod schedule;
mod table;
mod watchdog;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use groupshared_backend::{
    Descriptor, DeviceInfo, Dispatch, Executor, Features, KernelOptions, Limits, Result,
};
use groupshared_ir::ValidModule;
use smallvec::SmallVec;

use self::arguments::Arguments;
use self::bindings::check_bindings;
#[cfg(test)]
pub(crate) use self::denormals::FloatMode;
#[cfg(test)]
pub(crate) use self::executable::Executable;
pub use self::kernel::Kernel;
use self::kernel::Specialisation;
use self::key::Key;
pub use self::memory::Memory;
use self::memory::Scratch;
use self::pool::Pool;
use self::table::Table;
use self::watchdog::Watchdog;
use crate::isa::Isa;

#[derive(Clone, Copy, Debug, Default)]
pub struct CpuOptions {
    /// The default is the one that `GROUPSHARED_ISA` names, or else the best there is.
    pub isa: Option<Isa>,
    /// How many threads run a dispatch, the caller's included. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// For tests, on Unix: surrounds every allocation with 32 GiB of inaccessible address space.
    /// That starts right after one whose size is a multiple of 64 bytes, and ends right before one
    /// of whole pages.
    pub guard_pages: bool,
    /// Checks what each pass of the compiler makes, and fails with an internal error naming the
    /// first that is at fault. A build with debug assertions always does.
    pub verify: bool,
}

/// The executor of a [`CpuBackend`](crate::CpuBackend).
pub struct Jit {
    info: DeviceInfo,
    isa: Isa,
    guard_pages: bool,
    verifies: bool,
    compile_nanoseconds: AtomicU64,
    workspace: Mutex<Workspace>,
}

/// What is kept from one dispatch to the next, so that none allocates.
struct Workspace {
    arguments: Arguments,
    /// That of the thread that dispatches.
    scratch: Scratch,
    /// For what has no table bound.
    empty_table: Table,
    pool: Pool<Scratch>,
    watchdog: Watchdog,
}

impl Jit {
    pub(crate) fn new(options: CpuOptions) -> Result<Self> {
        let isa = Isa::choose(options.isa)?;
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZeroUsize::get);
        let info = DeviceInfo {
            name: isa.to_string(),
            driver: format!("{threads} thread{}", if threads == 1 { "" } else { "s" }),
            is_software: false,
            limits: Limits::DIRECT3D,
            features: Features::ALL,
        };
        let workspace = Mutex::new(Workspace {
            arguments: Arguments::default(),
            scratch: Scratch::default(),
            empty_table: Table::default(),
            pool: Pool::new(threads - 1),
            watchdog: Watchdog::default(),
        });
        let (guard_pages, compile_nanoseconds) = (options.guard_pages, AtomicU64::new(0));
        let verifies = options.verify || cfg!(debug_assertions);
        Ok(Self { info, isa, guard_pages, verifies, compile_nanoseconds, workspace })
    }

    pub fn isa(&self) -> Isa {
        self.isa
    }

    fn specialise(&self, kernel: &Kernel, key: &Key) -> Result<Arc<Specialisation>> {
        kernel.cached(key).map(Ok).unwrap_or_else(|| {
            let start = Instant::now();
            let compiled = kernel.specialise(key);
            let elapsed = start.elapsed().as_nanos() as u64;
            self.compile_nanoseconds.fetch_add(elapsed, Ordering::Relaxed);
            compiled
        })
    }
}

impl Executor for Jit {
    type Memory = Memory;
    type Kernel = Kernel;
    type Table = Table;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, size: usize) -> Result<Memory> {
        Memory::zeroed(size, self.guard_pages)
    }

    fn allocate_texture(&self, size: usize, row: usize) -> Result<Memory> {
        Memory::padded(size, row, self.guard_pages)
    }

    fn compile(&self, module: ValidModule, options: &KernelOptions) -> Result<Kernel> {
        let kernel = Kernel::new(options.wave_size_for(&module)?, module, self.isa, self.verifies);
        if let Some(key) = kernel.only_key() {
            self.specialise(&kernel, key)?;
        }
        Ok(kernel)
    }

    fn write_table(
        table: &mut Table,
        index: u32,
        change: [Option<&Descriptor>; 2],
        memories: &[&Memory],
    ) {
        table.write(index, change, memories);
    }

    fn dispatch(&self, kernel: &Kernel, dispatch: Dispatch<'_, Self>) -> Result<()> {
        check_bindings(&kernel.module, dispatch.bindings)?;
        let code = match kernel.only_key() {
            Some(key) => self.specialise(kernel, key)?,
            None => self.specialise(kernel, &Key::of(&kernel.module, &dispatch))?,
        };
        let Dispatch { groups, timeout, interrupt, bindings, memories, tables, .. } = dispatch;
        let Workspace { arguments, scratch, empty_table, pool, watchdog } =
            &mut *lock(&self.workspace);
        let tables = tables.iter().map(|table| &table.own).chain([&*empty_table]);
        let tables: SmallVec<[_; 4]> = tables.collect();
        // SAFETY: the bindings have been checked against the module that the code is from, and its
        // key is theirs. What the tables hold is alive, and only commands touch it, one at a time.
        let filled =
            unsafe { arguments.fill(&code, bindings, memories, &tables, interrupt.word()) };
        let job = schedule::Job::new(filled, groups, interrupt.word(), self.guard_pages);
        watchdog.watch(timeout, interrupt, || job.run(pool, scratch))
    }

    fn compile_time(&self) -> Duration {
        Duration::from_nanos(self.compile_nanoseconds.load(Ordering::Relaxed))
    }
}

/// Ignores poison: nothing here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
