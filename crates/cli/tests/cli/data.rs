//! The jobs under `tests/` and `examples/`, on every device.

use crate::support::{Folder, Outcome, groupshared, repository};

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
            crate::support::say_skipped(isa.name(), why);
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

#[test]
#[cfg(feature = "cpu")]
fn gallery_on_cpu() {
    passes("examples", "cpu");
}

#[test]
#[cfg(feature = "gpu")]
fn gallery_on_gpu() {
    if crate::support::has_gpu("the gallery on `gpu`") {
        passes("examples", "gpu");
    }
}

/// At sizes that the interpreter of a debug build gets through.
#[test]
fn gallery_is_clean_under_check() {
    let folder = Folder::with(&[]);
    image::RgbImage::new(67, 5).save(folder.path("photo.png")).unwrap();
    let small = "--new Output=21x13 --frames 2";
    for (name, flags) in [
        ("bloom", small),
        ("blur", "--in Photo=photo.png"),
        ("galaxy", &format!("{small} --set starCount=256")),
        ("julia", "--new Output=13x9"),
        ("mandelbrot", small),
        ("particles", small),
        ("pathtracer", small),
        ("transparency", small),
    ] {
        let arguments = format!("run --device check --deny-warnings --out Output=out.png {flags}");
        let job = repository().join(format!("examples/{name}.toml"));
        Outcome::of(folder.command(&arguments).arg(job)).succeeds();
    }
}
