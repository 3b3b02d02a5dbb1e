//! Run and test the job files of [`groupshared`].
//!
//! A [`Job`] describes resources, constants and passes. Running it gives a [`Session`], which holds
//! the results:
//!
//! ```
//! use groupshared::{Device, DeviceKind, DeviceOptions};
//! use groupshared_jobs::{Bench, Job};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! std::fs::write("scale.toml", "
//!     version = 1
//!     source = '''
//!         RWStructuredBuffer<uint> Values;
//!         uint factor;
//!         [numthreads(1, 1, 1)]
//!         void main(uint i : SV_DispatchThreadID) { Values[i] *= factor; }'''
//!     threads = 'Values'
//!     constants.factor = 2
//!     resources.Values = [1, 2, 3]
//!     expect.Values = [2, 4, 6]
//! ")?;
//!
//! let mut job = Job::from_file("scale.toml")?;
//! job.set_constant("factor", [groupshared::Number::Integer(10)]);
//! let session = job.run(&Device::new(DeviceKind::Check)?)?;
//! assert_eq!(session.buffer("Values")?.cast::<u32>()?.read()?, [10, 20, 30]);
//!
//! // A job that expects results is a test.
//! let mut bench = Bench::open(DeviceOptions::new(DeviceKind::Check))?;
//! for record in bench.test_file("scale.toml")? {
//!     assert!(record.verdict.is_pass(), "{record}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An [`Error`] has a [`Fault`] to match on and the [`Place`] in the job file. It displays with the
//! job's line, as a compiler would show it. Texts from jobs and shaders are passed on as they are,
//! control characters included.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod fault;
mod job;
mod outputs;
mod place;
mod session;
mod testing;

pub use error::{Error, Result};
pub use fault::{Choices, Fault, counted};
pub use job::{Allowed, Job, Language, Name, Pinned, words};
pub use outputs::{Outputs, Sources};
pub use place::{Location, Place};
pub use session::{
    Camera, EntryPoint, Frame, Inspector, Launch, PassFilter, PassName, PassProfile, PassTrace,
    Profiler, Programs, Session, Stretch, Tracer, Tunable, Turn,
};
pub use testing::{
    Bench, Blessings, Difference, Failure, MessageKind, Mismatch, Record, Settings, Skip, Test,
    Verdict,
};

/// A JSON Schema for job files, with which editors complete and check them.
pub const SCHEMA: &str = include_str!("../job.schema.json");
