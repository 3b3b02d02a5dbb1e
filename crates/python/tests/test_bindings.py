"""Names, constants, samplers and the size of a dispatch."""

import struct

import numpy as np
import pytest
from support import kernel, scaler

import groupshared as gs

PARAMS = """
struct Light { float3 colour; uint kind; };
cbuffer Params { Light lights[2]; float2x3 turn; float taps[3]; bool on; int lambda; float t0; };
RWStructuredBuffer<float> Out; float fallback = 7;
"""


def value_of(device, expression, *mapping, **named):
    out = np.zeros(1, "f4")
    kernel(device, PARAMS, f"Out[0] = {expression};").run(*mapping, groups=1, Out=out, **named)
    return out[0]


LIGHTS = np.array([(5, (1, 2, 3)), (6, (4, 5, 6))], [("kind", "i8"), ("colour", "3f8")])


@pytest.mark.parametrize(
    ("expression", "constants", "expected"),
    [
        ("fallback", {}, 7),
        ("lambda + on", {"lambda": np.int8(-3), "on": np.True_}, -2),
        ("t0", {"t0": np.float32(1.5)}, 1.5),
        ("turn[1][0]", {"turn": np.arange(6).reshape(3, 2).T}, 1),
        ("turn[1][2]", {"turn": [[1, 2, 3], (4, 5, 6.5)]}, 6.5),
        ("taps[1] + taps[2]", {"taps": [1, 2]}, 2),
        ("lights[1].colour.y", {"lights[1].colour.y": 4}, 4),
        ("lights[1].kind", {"lights": [{"kind": 1}, {"kind": 2, "colour": (0, 0, 0)}]}, 2),
        ("lights[1].colour.z * lights[0].kind", {"lights": LIGHTS}, 30),
        ("lights[0].kind", {"lights[0]": LIGHTS[1]}, 6),
        ("lambda * taps[0]", {"Params": {"lambda": 2, "taps": [4]}}, 8),
        ("lambda", {"Params.lambda": 9}, 9),
    ],
)
def test_constants(device, expression, constants, expected):
    assert value_of(device, expression, constants) == expected


def endless_list():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("constants", "words"),
    [
        ({"lambda": 1.5}, "cannot set `lambda`: 1.5 does not fit in int"),
        ({"lambda": 10**50}, "cannot set `lambda`: .* 128 bits"),
        ({"lights": [{"kind": -1}]}, r"`lights\[0\].kind`: -1 does not fit in uint"),
        ({"lights": [{"knid": 1}]}, r"did you mean `lights\[0\].kind`"),
        ({"turn": [1, 2]}, "takes 6 values, not 2"),
        ({"t0": "1"}, "cannot set `t0`: it takes numbers, not a str"),
        ({"t0": None}, "cannot set `t0`: it takes numbers"),
        ({"taps": endless_list()}, "nested too deeply"),
        ({"taps": np.broadcast_to(1, 2**40)}, "too large"),
        ({"lamda": 1}, "no resource or constant named `lamda`; did you mean `lambda`"),
    ],
)
def test_a_wrong_constant_is_refused_by_name(constants, words):
    with pytest.raises(gs.BindingError, match=words):
        value_of(gs.Device("check"), "lambda", constants)


def test_a_constant_buffer_takes_bytes_a_buffer_or_a_record(device):
    declarations = "cbuffer P { float a; uint b; }; RWStructuredBuffer<float> Out;"
    out, block = np.zeros(1), bytearray(struct.pack("<fI8x", 1.5, 2))
    product = kernel(device, declarations, "Out[0] = a * b;").bind(Out=out, P=block)
    record = np.array((0.5, 3), product.resources["P"].dtype)
    results = []
    for changes in [{}, {"P": product.buffer("P", record)}, {"P": None}, {}]:
        product.run(changes, groups=1)
        results.append(out[0])
        block[4] += 1
    kernel(device, declarations, "Out[0] = a * b;").run(groups=1, Out=out, P=record[None])
    assert [*results, out[0]] == [3, 1.5, 0, 7.5, 1.5]


def test_registers_arrays_of_resources_and_none(device):
    declarations = "Buffer<int> In[2]; Buffer<int> Spare; RWBuffer<int> threads : register(u3);"
    add = kernel(device, declarations, "threads[0] = In[0][0] + In[1][0];")
    out = np.zeros(1, "i4")
    add.run({"threads": out}, threads=1, In=[[3], [4]], Spare=object())
    assert out[0] == 7
    add.run({"In[0]": [5], "In[1]": None}, threads=1, u3=out)
    assert out[0] == 5
    device.take_findings()
    with pytest.raises(gs.BindingError, match=r"nothing is bound to `In\[1\]`"):
        add.run(threads=1, In=[[3]], u3=out)


def test_binding_makes_a_new_kernel_that_a_run_can_override(device):
    values, other = np.ones(2, "f4"), device.buffer(np.ones(2, "f4"))
    plain = scaler(device)
    triple = plain.bind(Values=values, scale=3)
    triple.run(threads=2)
    triple.run(threads=1, scale=2)
    triple.run(threads=2, Values=other)
    assert (values.tolist(), other.numpy().tolist()) == ([6, 3], [3, 3])
    with pytest.raises(gs.BindingError, match="nothing is bound"):
        plain.run(threads=2)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        (gs.Sampler(), 4),
        (gs.Sampler("point", "wrap"), 2),
        (gs.Sampler("point", ("border", "clamp", "clamp"), border=(9, 0, 0, 0)), 9),
        ("point,mirror", 4),
        ("sampler_point_repeat", 2),
    ],
)
def test_samplers(device, sampler, expected):
    declarations = "Texture2D<float> In; SamplerState S; RWBuffer<float> Out;"
    out = np.zeros(1)
    sample = kernel(device, declarations, "Out[0] = In.SampleLevel(S, float2(1.25, 0.5), 0);")
    sample.run(groups=1, In=[[2, 4]], S=sampler, Out=out)
    assert out[0] == expected


def test_comparison_samplers(device):
    declarations = "Texture2D<float> In; SamplerComparisonState S; RWBuffer<float> Out;"
    out = np.zeros(1)
    test = kernel(device, declarations, "Out[0] = In.SampleCmpLevelZero(S, 0.5, 0.25);")
    test = test.bind(In=[[0.5]], Out=out)
    test.run(groups=1, S=gs.Sampler(compare="less"))
    assert out[0] == 1
    for sampler, words in [(gs.Sampler(), "`compare`"), (gs.Sampler("cubic"), "cubic"), (1, "int")]:
        with pytest.raises(gs.BindingError, match=f"cannot bind `S`: .*{words}"):
            test.run(groups=1, S=sampler)


def test_threads_round_up_to_groups(device):
    text = "RWBuffer<uint> N; [numthreads(4, 2, 1)] void main() { InterlockedAdd(N[0], 1); }"
    count = device.kernel(source=text)
    for grid, expected in [
        ({"threads": 5}, 16),
        ({"threads": np.array([4, 3, 2])}, 32),
        ({"groups": [np.int64(3), 2]}, 48),
        ({"groups": 0}, 0),
        ({"indirect": device.buffer([2, 1, 5], "u4")}, 80),
    ]:
        total = np.zeros(1, "u4")
        count.run(N=total, **grid)
        assert total[0] == expected
    for grid in [{}, {"threads": 1, "groups": 1}, {"indirect": device.buffer([1, 1, 1])}]:
        with pytest.raises(gs.InvalidError):
            count.run(N=total, **grid)
    for threads in [-1, 2**32, 1.5, (), (1, 1, 1, 1), "1", range(10**12)]:
        with pytest.raises(gs.InvalidError, match="one to three integers"):
            count.run(N=total, threads=threads)
