//! Benchmarks of groupshared against lavapipe, Slang and CUDA. `docs/performance.md` has the method.
//!
//! A [`Workload`](workloads::Workload) builds a [`Job`](job::Job): plain inputs and a reference to
//! check outputs with. Every [`Contender`](contenders::Contender) runs that same job.

pub mod chart;
pub mod contenders;
pub mod job;
pub mod materials;
pub mod measures;
pub mod race;
pub mod table;
pub mod verify;
pub mod workloads;
