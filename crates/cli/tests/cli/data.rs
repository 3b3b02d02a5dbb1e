//! The jobs under `tests/` and `examples/`, on every device.

use crate::support::{groupshared, repository};

fn passes(folder: &str, device: &str) {
    let output = groupshared()
        .current_dir(repository())
        .args(["test", folder, "--device", device, "--differences", env!("CARGO_TARGET_TMPDIR")])
        .output()
        .unwrap();
    let (report, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let last = report.lines().last().unwrap_or_default();
    let notable: Vec<_> = report.lines().filter(|line| !line.starts_with("ok ")).collect();
    assert!(
        output.status.success(),
        "{}\n{errors}\n{} after: {last}",
        notable.join("\n"),
        output.status
    );
}

#[cfg(feature = "cpu")]
fn passes_with(isa: groupshared::Isa) {
    match groupshared::DeviceOptions::new(groupshared::DeviceKind::Cpu).isa(isa).open() {
        Err(groupshared::Error::Unavailable(why)) if isa != groupshared::Isa::Portable => {
            eprintln!("skipped {isa}: {why}")
        }
        _ => passes("tests", isa.name()),
    }
}

#[test]
fn check() {
    passes("tests", "check");
}

#[test]
#[cfg(feature = "cpu")]
fn avx512() {
    passes_with(groupshared::Isa::Avx512);
}

#[test]
#[cfg(feature = "cpu")]
fn avx2() {
    passes_with(groupshared::Isa::Avx2);
}

#[test]
#[cfg(feature = "cpu")]
fn portable() {
    passes_with(groupshared::Isa::Portable);
}

#[test]
#[cfg(feature = "gpu")]
fn gpu() {
    if crate::support::has_gpu("the data tests on `gpu`") {
        passes("tests", "gpu");
    }
}
