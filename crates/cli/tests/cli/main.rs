//! Tests of the built command, as one binary because linking is slow.

mod arrays;
mod blessing;
mod bytecode;
#[cfg(all(feature = "window", feature = "cpu", target_os = "linux"))]
mod controls;
mod data;
mod debugging;
mod editor;
mod formats;
mod inspect;
mod jobs;
#[cfg(target_os = "linux")]
mod limits;
mod matrices;
mod outputs;
mod paths;
mod pictures;
mod profiling;
mod run;
mod shipping;
mod support;
mod testing;
mod tracing;
mod unity;
#[cfg(all(feature = "window", feature = "cpu", target_os = "linux"))]
mod view;
mod vscode;
#[cfg(all(feature = "window", feature = "cpu", target_os = "linux"))]
mod xvfb;
