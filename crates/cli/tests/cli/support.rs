//! Running the command.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

pub fn groupshared() -> Command {
    Command::new(env!("CARGO_BIN_EXE_groupshared"))
}

/// Says that a test cannot run here, which is a failure where everything must.
pub fn skip(what: &str, why: impl std::fmt::Display) {
    let is_required = std::env::var("GROUPSHARED_REQUIRE_GPU").is_ok_and(|value| value == "1");
    assert!(!is_required, "{what} cannot run: {why}");
    // The test harness would swallow `eprintln!`.
    writeln!(std::io::stderr(), "skipped {what}: {why}").unwrap();
}

#[cfg(feature = "gpu")]
pub fn has_gpu(what: &str) -> bool {
    let device = groupshared::Device::new(groupshared::DeviceKind::Gpu);
    device.inspect_err(|error| skip(what, error)).is_ok()
}
