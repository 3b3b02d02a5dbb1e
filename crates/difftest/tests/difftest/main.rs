//! The quick run. `cargo run --release -p groupshared-difftest -- --help` describes long ones.

#[cfg(all(feature = "cpu", target_arch = "x86_64"))]
mod coverage;

use std::ops::Range;

use groupshared_difftest::{Comparison, Device, DeviceName, generate};

/// `difftest --statements 80 --seed N` runs the same program.
const STATEMENTS: u32 = 80;

fn compare(devices: Vec<Device>, seeds: Range<u64>) {
    let comparison = Comparison::new(devices);
    for seed in seeds {
        let case = generate(seed, comparison.features(), STATEMENTS..=STATEMENTS);
        if let Err(failure) = comparison.run(&case) {
            let (case, failure) = comparison.minimise(&case, failure);
            panic!("seed {seed} ({}) fails on {failure}\n{}", case.settings(), case.source());
        }
    }
}

#[cfg(feature = "cpu")]
fn cpu_devices() -> Vec<Device> {
    let devices = [DeviceName::Avx512, DeviceName::Avx2, DeviceName::Portable].map(Device::open);
    let devices: Vec<_> = devices.into_iter().flatten().collect();
    assert!(!devices.is_empty(), "the portable path runs anywhere");
    devices
}

#[test]
fn the_checker_raises_no_false_alarm() {
    compare(Vec::new(), 1000..1040);
}

#[cfg(feature = "cpu")]
#[test]
fn cpu_agrees_with_check() {
    compare(cpu_devices(), 0..120);
}

#[cfg(feature = "gpu")]
#[test]
fn gpu_agrees_with_check() {
    match Device::open(DeviceName::Gpu) {
        Ok(device) => compare(vec![device], 200..215),
        Err(reason) => {
            // A real card is left alone, which is no reason to fail.
            let is_required = std::env::var("GROUPSHARED_REQUIRE_GPU").is_ok_and(|on| on == "1");
            assert!(!is_required || !groupshared_gpu::adapters().is_empty(), "{reason}");
            eprintln!("skipped: {reason}");
        }
    }
}
