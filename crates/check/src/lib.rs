//! The `check` device: a reference interpreter that reports races and other mistakes.
//!
//! It runs the IR as the front end wrote it, with plain arithmetic and its own texture code, so
//! that it can be the oracle for the other devices. The groups of a dispatch behave as if they ran one
//! after another, however many cores `plan` lets run them, and the threads of a group take each
//! statement together. What it finds does not rest on that schedule: `checker` judges two accesses by
//! whether the shader itself orders them, and `runs` tries the opposite order wherever atomics decide
//! that.

#![forbid(unsafe_code)]

mod aliases;
mod cases;
mod checker;
mod crew;
mod findings;
mod growing;
mod habits;
mod homes;
mod lanewise;
mod machine;
mod marks;
mod memory;
mod plan;
mod probe;
mod program;
mod runs;
mod scalar;
mod stage;
mod supply;
mod texture;
mod view;

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use groupshared_backend::{
    CheckOptions, DeviceInfo, Dispatch, Executor, Features, Finding, HostBackend, KernelOptions,
    Limits, Result,
};
use groupshared_ir::ValidModule;

use crate::crew::Limit;
use crate::findings::{Example, Findings};
pub use crate::machine::{Access, Cost, Stepper};
pub use crate::memory::Memory;
pub use crate::probe::{Bound, Probe};
pub use crate::program::Program;
use crate::runs::Runs;
use crate::stage::Stage;
use crate::supply::Borrowed;

pub type CheckBackend = HostBackend<Interpreter>;

/// How the device goes about its work. Neither findings nor results depend on it.
#[derive(Clone, Copy)]
pub struct Options {
    /// The most that run groups at once.
    pub threads: NonZeroUsize,
    /// Without them every access goes to an exact history, which is how they are tested.
    pub screens: bool,
}

impl Options {
    const ONE_THREAD: Self = Self { threads: NonZeroUsize::MIN, screens: true };
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self { threads, screens: true }
    }
}

pub fn device() -> CheckBackend {
    device_with(Options::default())
}

pub fn device_with(options: Options) -> CheckBackend {
    let plural = if options.threads.get() == 1 { "" } else { "s" };
    let info = DeviceInfo {
        name: "reference interpreter".into(),
        driver: format!("{} thread{plural}", options.threads),
        is_software: false,
        limits: Limits::DIRECT3D,
        features: Features::ALL,
    };
    HostBackend::with_executor(Interpreter { info, options, state: Mutex::default() })
}

pub struct Interpreter {
    info: DeviceInfo,
    options: Options,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    options: CheckOptions,
    findings: Findings,
    compile_time: Duration,
}

impl Interpreter {
    /// Opens a dispatch to be looked into. Its bindings are those of whatever programs the probe gets.
    pub fn probe<'a>(&self, dispatch: Dispatch<'a, Self>) -> Probe<'a> {
        Probe::new(dispatch, self.options, self.state().options)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Executor for Interpreter {
    type Memory = Memory;
    type Kernel = Program;
    type Table = ();

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, size: usize) -> Result<Memory> {
        Memory::new(size, "a resource")
    }

    fn compile(&self, module: ValidModule, options: &KernelOptions) -> Result<Program> {
        let start = Instant::now();
        let program = Program::new(module, options);
        self.state().compile_time += start.elapsed();
        program
    }

    fn dispatch(&self, program: &Program, dispatch: Dispatch<'_, Self>) -> Result<()> {
        let Dispatch { groups, timeout, interrupt, bindings, memories, tables, lender } = dispatch;
        let supply = Borrowed::new(memories, tables, Some(lender));
        let stage = Stage::new(program, groups, bindings, &supply, interrupt);
        let (options, mut found) = (self.state().options, Findings::default());
        let result =
            Runs::new(&stage, self.options, options).check(Limit::after(timeout), &mut found);
        self.state().findings.extend(found);
        result
    }

    fn drop_dispatch(&self, program: &Program, groups: [u32; 3]) {
        if let Some(finding) = checker::dropped_dispatch(program, groups) {
            self.state().findings.add_whole(finding, Example::Plain);
        }
    }

    fn compile_time(&self) -> Duration {
        self.state().compile_time
    }

    fn set_check_options(&self, options: CheckOptions) {
        self.state().options = options;
    }

    fn take_findings(&self) -> Vec<Finding> {
        std::mem::take(&mut self.state().findings).finish()
    }
}

/// Ignores poison: nothing here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
