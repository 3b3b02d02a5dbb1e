"""Opening devices, and what they report."""

import pickle

import numpy as np
import pytest
from support import EXAMPLES, RACE, kernel, scaler

import groupshared as gs


def test_info(device):
    assert device.info in gs.devices()
    assert device.info.limits["texture_side"] >= 2048
    assert gs.Device().kind in ("cpu", "gpu")


@pytest.mark.parametrize(
    ("kind", "options", "error", "words"),
    [
        ("cuda", {}, gs.InvalidError, "cuda"),
        ("cpu", {"threads": 0}, gs.InvalidError, "threads"),
        ("cpu", {"timeout": -1}, gs.InvalidError, "seconds"),
        ("cpu", {"require": ["magic"]}, gs.InvalidError, "doubles"),
        ("cpu", {"require_limits": {"texture_side": 10**6}}, gs.UnavailableError, "texture_side"),
        ("gpu", {"adapter": "no such adapter"}, gs.UnavailableError, "."),
        ("cpu", {"wavesize": 8}, TypeError, "did you mean `wave_size`"),
    ],
)
def test_wrong_options(kind, options, error, words):
    with pytest.raises(error, match=words):
        gs.Device(kind, **options)


def test_a_race_is_a_finding():
    device = gs.Device("check")
    device.kernel("race.hlsl", source=RACE).run(groups=1, Out=np.zeros(64))
    (race,) = device.take_findings()
    assert (race.kind, race.severity, race.file) == ("race", "error", "race.hlsl")
    assert (race.line, {label.line for label in race.labels}) == (5, {4, 5})
    assert sum(it.thread[0] for it in race.threads) == 63
    assert race.message in str(race)
    assert "tile[i] = i;" in str(race)
    assert device.take_findings() == []


def test_printf_and_assert(device):
    talk = kernel(device, "", 'printf("twice is %u", 2 * id.x); assert(id.x == 0);')
    talk.run(threads=2)
    assert str(device.take_output()) == "[0, 0, 0] twice is 0\n[1, 0, 0] twice is 2"
    (failure,) = device.take_findings()
    assert (failure.kind, failure.threads[0].group) == ("assert-failed", (1, 0, 0))


@pytest.mark.groupshared(devices="check", find_non_finite=True)
def test_findings_on_request(device):
    scaler(device).run(groups=1, Values=np.float32([1e30]), scale=1e30)
    assert [it.kind for it in device.take_findings()] == ["non-finite"]


def test_a_trace_and_the_costs_of_lines_change_nothing():
    device, values = gs.Device("check"), np.arange(128) + 0.1
    scale = device.kernel(EXAMPLES / "scale.hlsl", debuggable=True)
    trace = pickle.loads(pickle.dumps(scale)).trace(70, threads=100, Values=values // 1, scale=2)
    assert trace.lines[-1].assignments == (("Values[70]", "140", False),)
    assert "Values[id] *= scale;" in str(trace)
    assert scale.trace(0, groups=1, max_lines=1, Values=values).is_cut
    dearest = scale.line_costs(threads=100, Values=values)[0]
    assert (dearest.line, dearest.bytes) == (7, 128 * (4 + 4))
    assert (values == np.arange(128) + 0.1).all()
    with pytest.raises(gs.InvalidError, match="debuggable"):
        scaler(device).trace(0, groups=1, Values=values)
    with pytest.raises(gs.UnsupportedError, match="`check`"):
        scaler(gs.Device("cpu")).line_costs(groups=1, Values=values)


def test_timing(device):
    if "timestamps" not in device.info.features:
        pytest.skip("the device has no clock")
    scale, values = scaler(device), device.buffer(256, "f4")
    before = device.timestamp()
    with device.timer() as timer:
        scale.run(threads=256, Values=values)
    after, fence = device.timestamp(), device.fence()
    device.flush()
    assert fence.result() is None
    assert 0 <= timer.seconds <= after.result() - before.result()
