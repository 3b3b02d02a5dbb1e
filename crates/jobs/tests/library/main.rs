//! What a program sees and the command hides: results, faults and places as values.

mod mistakes;
mod schema;

use groupshared::{Device, DeviceKind, DeviceOptions, Number};
use groupshared_jobs::{Bench, Difference, Failure, Fault, Job, Test, Verdict};

const JOB: &str = "version = 1
source = '''RWStructuredBuffer<int> Values; int step;
[numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) { Values[i] += step; }'''
threads = 'Values'
frames = 2
constants.step = 1
resources.Values = [1, 2]
expect.Values = [3, 5]
";

fn device() -> Device {
    Device::new(DeviceKind::Check).unwrap()
}

#[test]
fn a_changed_job_runs_and_saves_each_frame() {
    let (folder, mut job) = (tempfile::tempdir().unwrap(), Job::from_text("a.toml", JOB).unwrap());
    job.set_values("Values", [10, 20, 30].map(Number::Integer));
    job.set_constant("step", [Number::Integer(-1)]);
    job.saves.push(("Values".into(), folder.path().join("#.bin")));
    let session = job.run(&device()).unwrap();
    assert_eq!(
        session.buffer("Values").unwrap().cast::<i32>().unwrap().read().unwrap(),
        [8, 18, 28]
    );
    let first = std::fs::read(folder.path().join("0.bin")).unwrap();
    assert_eq!(first, [9, 19, 29].map(i32::to_le_bytes).concat());
    assert!(matches!(session.texture("Values").unwrap_err().fault(), Fault::NotATexture));
}

#[test]
fn a_mistake_has_fields_and_a_place() {
    let job = Job::from_text("a.toml", &JOB.replace("constants.step", "constants.stpe")).unwrap();
    let error = job.run(&device()).err().unwrap();
    let Fault::UnknownConstant { name, choices } = error.fault() else { panic!("{error}") };
    assert_eq!((&**name, choices.nearest.as_deref()), ("stpe", Some("step")));
    let location = error.place().location().unwrap();
    assert_eq!((&*location.to_string(), location.text), ("a.toml:6:11", "stpe"));
}

#[test]
fn a_failed_test_says_what_differs() {
    let (test, mut records) = (Test::new(Job::from_text("a.toml", JOB).unwrap()), Vec::new());
    let mut bench = Bench::open(DeviceOptions::new(DeviceKind::Check)).unwrap();
    bench.run(&test, None, |record| records.push(record));
    let Verdict::Failed(failures) = &records[0].verdict else { panic!("{}", records[0]) };
    let [Failure::Differs { difference: Difference::Values { first, total: 2, .. }, .. }] =
        &failures[..]
    else {
        panic!("{}", records[0])
    };
    assert_eq!([&*first[0].label, &first[0].found, &first[0].expected], ["[1]", "4", "5"]);
}

#[test]
fn jobs_and_their_errors_can_move_between_threads() {
    let job = Job::from_text("a.toml", &JOB.replace("[1, 2]", "[0.5]")).unwrap();
    let error = std::thread::spawn(move || job.run(&device()).err()).join().unwrap().unwrap();
    assert_eq!(error.resource(), Some("Values"));
}

#[test]
fn constants_are_tuned_between_frames() {
    let source =
        "int step; struct S { float2 v[2]; }; S s; float gain = 0.5; int computed; uint iFrame;";
    let more =
        "constants.computed = 'length * 2'\nconstants.length = 2\nresources.Values.size = 'length'";
    let text = JOB.replace("int step;", source).replace("resources.Values = [1, 2]", more);
    let mut session = Job::from_text("a.toml", &text).unwrap().run(&device()).unwrap();
    let listed = session.tunables().into_iter().map(|it| {
        (it.name, it.values.iter().map(|n| n.to_f64()).collect::<Vec<_>>(), it.needs_restart)
    });
    let expected = [
        ("step", vec![1.0], false),
        ("s.v[0]", vec![0.0; 2], false),
        ("s.v[1]", vec![0.0; 2], false),
        ("gain", vec![0.5], false),
        ("length", vec![2.0], true),
    ];
    assert_eq!(listed.collect::<Vec<_>>(), expected.map(|(name, a, b)| (name.to_owned(), a, b)));
    session.tune("step", [Number::Integer(10)]);
    session.run_frame(&groupshared_jobs::Frame::numbered(2), &|_| {}).unwrap();
    assert_eq!(session.buffer("Values").unwrap().cast::<i32>().unwrap().read().unwrap(), [12, 12]);
}
