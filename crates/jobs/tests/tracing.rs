//! Tracing the thread behind a texel.

use groupshared::{Device, DeviceKind};
use groupshared_jobs::{Frame, Job, PassTrace};

const JOB: &str = "
version = 1
source = '''
RWTexture2D<float> Front, Back;
[numthreads(4, 4, 1)] void Mirror(uint2 id : SV_DispatchThreadID) {
    Back[uint2(15 - id.x, id.y)] = Front[id] + id.x;
}
[numthreads(4, 1, 1)] void Mark(uint id : SV_DispatchThreadID) {
    if (id < 6) Back[id.xx] = -1;
}'''
resources.Front = { size = [16, 8] }
resources.Back = { size = [16, 8] }
resources.Kept = { size = [16, 8] }

[[pass]]
entry = 'Mirror'
threads = [12, 8]
[[pass]]
entry = 'Mark'
threads = 8
[[pass]]
swap = ['Front', 'Back']
[[pass]]
copy = 'Front'
to = 'Kept'
";

#[test]
fn a_texel_leads_to_its_last_writer_through_swaps_and_copies() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("job.toml"), JOB).unwrap();
    let job = Job::from_file(folder.path().join("job.toml")).unwrap();
    let session = job.run(&Device::new(DeviceKind::Check).unwrap()).unwrap();
    let front = || session.texture("Front").unwrap().read::<f32>().unwrap();
    let (before, frame) = (front(), &Frame::numbered(1));
    let author = |name, [x, y]: [u32; 2]| {
        let PassTrace { pass, trace, .. } =
            session.trace_texel(frame, name, 0, [x, y, 0]).unwrap()?;
        Some((pass.name, trace.thread, trace.lines.last()?.assignments[0].to_string()))
    };
    // The first frame left 5 in `Front[10, 2]`.
    let mirrored = Some(("Mirror".into(), [10, 2, 0], "Back[5, 2] = 15".into()));
    assert_eq!(author("Front", [5, 2]), mirrored);
    assert_eq!(author("Kept", [5, 2]), mirrored);
    assert_eq!(author("Front", [5, 5]), Some(("Mark".into(), [5, 0, 0], "Back[5, 5] = -1".into())));
    assert_eq!(author("Front", [1, 2]), None);
    assert_eq!(author("Back", [5, 2]), None);
    assert!(session.trace_texel(frame, "Front", 0, [16, 0, 0]).is_err());

    let traced = session.trace_thread(frame, [9, 1, 0], Default::default()).unwrap();
    assert!(
        traced.to_string().starts_with("thread (9, 1, 0) of `Mirror`, in pass 1\njob.toml:5 "),
        "{traced}"
    );
    assert_eq!(front(), before);
}
