//! Every workload at its small size, on every device.

use groupshared::DeviceKind;
use groupshared_bench::contenders::ours::Ours;
use groupshared_bench::job::Output;
use groupshared_bench::race::load_checked;
use groupshared_bench::verify::Verifier;
use groupshared_bench::workloads::{self, Scale};

fn assert_all_pass(ours: &Ours) {
    let failures = workloads::all().filter_map(|workload| {
        let job = (workload.job)(Scale::Small);
        let error = load_checked(ours, workload, &job, u64::MAX).err()?;
        Some(format!("{} on {}: {error:#}\n", workload.name, ours.name))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn pass_on_check_with_no_findings() {
    let check = Ours::open(DeviceKind::Check).unwrap();
    assert_all_pass(&check);
    let findings = check.device.take_findings().unwrap();
    assert!(findings.is_empty(), "{findings:#?}");
}

#[test]
fn pass_on_cpu_with_each_instruction_set() {
    let devices = Ours::each_isa();
    assert!(!devices.is_empty());
    devices.iter().for_each(assert_all_pass);
}

#[cfg(feature = "gpu")]
#[test]
fn pass_on_gpu() {
    use std::io::Write;

    match Ours::open(DeviceKind::Gpu) {
        Ok(gpu) => assert_all_pass(&gpu),
        Err(error) if std::env::var("GROUPSHARED_REQUIRE_GPU").is_ok_and(|v| v == "1") => {
            panic!("{error}")
        }
        // The test harness would swallow `eprintln!`.
        Err(error) => writeln!(std::io::stderr(), "skipped the GPU workloads: {error}").unwrap(),
    }
}

#[test]
fn checks_fail_if_nothing_ran() {
    for workload in workloads::all() {
        let job = (workload.job)(Scale::Small);
        let untouched =
            job.outputs.iter().map(|o| Output { words: o.words.clone(), counter: None });
        let verifier = Verifier { outputs: &untouched.collect::<Vec<_>>(), budget: u64::MAX };
        assert!((job.check)(&verifier).is_err(), "{}", workload.name);
    }
}
