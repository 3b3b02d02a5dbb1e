//! Running jobs as tests.

mod bench;
mod bless;
mod compare;
mod trial;
mod verdict;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use bench::Bench;
pub use bless::Blessings;
pub use verdict::{Difference, Failure, MessageKind, Mismatch, Record, Skip, Verdict};

use groupshared::{Number, Shader};

use crate::session::knows_constant;
use crate::{EntryPoint, Fault, Job, Programs, Result};

/// A job with its shaders compiled, to be run on any number of [benches](Bench).
pub struct Test {
    job: Arc<Job>,
    /// A test may expect this to be an error.
    programs: Result<Programs>,
    source_files: Vec<PathBuf>,
}

/// How tests are run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Replaces each job's own. A job that expects nothing must then write the same at every size.
    pub wave_sizes: Option<Vec<u32>>,
    /// For one dispatch. The default is the job's, else 60 seconds.
    pub timeout: Option<Duration>,
    /// Whether a warning that a test does not expect fails it.
    pub deny_warnings: bool,
    /// The folder for pictures of the 2D textures that differ. The default is beside the job.
    pub differences: Option<PathBuf>,
}

impl Test {
    /// Compiles the job's shaders. A failure to do so is for the test to expect or not.
    pub fn new(job: Job) -> Self {
        Self::with_substitutes(job, |_| None)
    }

    /// Holds other shaders to what the job expects, such as the bytecode that FXC makes of its
    /// own. `substitute` sees each entry point that compiles, and `None` keeps it.
    pub fn with_substitutes(
        job: Job,
        substitute: impl FnMut(EntryPoint) -> Option<Shader>,
    ) -> Self {
        let mut source_files = Vec::new();
        let compile = || Programs::with_substitutes(&job, &mut source_files, substitute);
        let programs = catching(compile).flatten();
        Self { job: Arc::new(job), programs, source_files }
    }

    /// [Sets a constant](Job::set_constant) if a shader declares it or an expression uses it, and
    /// says whether that is so.
    pub fn set_constant(&mut self, name: &str, scalars: impl IntoIterator<Item = Number>) -> bool {
        let is_known = self.programs.as_ref().is_ok_and(|it| knows_constant(&self.job, it, name));
        if is_known {
            Arc::make_mut(&mut self.job).set_constant(name, scalars);
        }
        is_known
    }

    /// What it runs.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// The job file, its shaders and their includes.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.source_files
    }
}

/// A fault of ours in one test must not cost the report of all the others.
fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Fault::Internal { message: text.unwrap_or("a panic").into() }.into()
    })
}
