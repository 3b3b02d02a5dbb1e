"""Job files."""

import pickle

import numpy as np
import pytest
from support import RACE

import groupshared as gs

JOB = """version = 1
source = '''RWStructuredBuffer<int> Values; RWTexture2D<float> Clock; int step; float iTime;
[numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    Values[i] += step * SIGN;
    if (i == 0) Clock[uint2(0, 0)] = iTime;
}'''
threads = "Values"
frames = 2
defines.SIGN = 1
constants.step = 1
resources.Values = [1, 2]
resources.Clock = { size = [2, 1] }
expect.Values = [3, 4]
"""


def test_a_job_runs_with_changes(device, tmp_path):
    job = pickle.loads(pickle.dumps(gs.Job(text=JOB)))
    session = job.run(
        device,
        resources={"Values": np.arange(6.0)[::2]},
        constants={"step": 10},
        defines={"SIGN": -1},
        frames=3,
        save={"Values": tmp_path / "values.npy"},
    )
    assert (
        session["Values"].tolist() == np.load(tmp_path / "values.npy").tolist() == [-30, -28, -26]
    )
    assert job.run(device)["Values"].tolist() == [3, 4]


def test_a_session_goes_frame_by_frame(device):
    session = gs.Job(text=JOB).start(device, sizes={"Clock": (3, 2)})
    session.buffer("Values").write([10])
    session.step(time=1.5)
    assert session["Values"].tolist() == [11, 3]
    assert session.texture("Clock").numpy().tolist() == [[1.5, 0, 0], [0, 0, 0]]
    assert sorted(session.outputs) == ["Clock", "Values"]


def test_a_job_chooses_its_device_and_leaves_the_timeout_of_a_given_one():
    text = f"version = 1\ndevice = 'check'\ntimeout = 1e-9\nsource = '''{RACE}'''\ndispatch = 1\n"
    job = gs.Job(text=text.replace("1e-9", "60") + "resources.Out = { size = 64 }")
    assert [finding.kind for finding in job.run().take_findings()] == ["race"]
    device = gs.Device("check")
    with pytest.raises(gs.DeviceTimeoutError):
        gs.Job(text=text).run(device, sizes={"Out": 6400}, groups=10**4)
    device.kernel(source=RACE).run(groups=100, Out=np.zeros(64))


def test_a_mistake_has_its_place():
    with pytest.raises(gs.JobError, match="did you mean `step`") as caught:
        gs.Job("a.toml", JOB.replace("constants.step", "constants.stpe")).run(gs.Device("check"))
    assert (caught.value.file, caught.value.line) == ("a.toml", 10)
    with pytest.raises(gs.JobError, match=r"`Values`.*0\.5 does not fit"):
        gs.Job(text=JOB).run(gs.Device("check"), resources={"Values": [0.5]})


def test_testing_and_blessing(device, tmp_path):
    path, bench = tmp_path / "job.toml", gs.Bench(device.kind)
    path.write_text(JOB.replace("[3, 4]", "[3, 5]"))
    (test,) = gs.JobTest.all_in(path)
    (verdict,) = bench.run(test)
    assert verdict.outcome == "failed"
    assert "[1] is 4, expected 5" in str(verdict)
    assert bench.run(test, bless=True)[0].outcome == "blessed"
    assert bench.run(gs.JobTest.all_in(path)[0])[0].outcome == "passed"
