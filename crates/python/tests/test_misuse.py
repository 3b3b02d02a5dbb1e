"""Whatever a call is given, it returns or raises an ordinary exception."""

import inspect
import math
import random
from collections.abc import Sequence

import numpy as np
import pytest
from support import kernel, source
from test_jobs import JOB

import groupshared as gs

DECLARATIONS = """
struct S { float2x2 m; bool b; };
RWStructuredBuffer<S> A; Buffer<float2> B; RWByteAddressBuffer C; RWTexture2D<float4> D;
TextureCube E[2]; SamplerState F; cbuffer G { S H[2]; float I; };
"""
BODY = "A[0] = H[1]; C.Store(0, B[0].x); D[id.xy] = I * E[1].SampleLevel(F, 1, 0);"
NAMES = [*"ABCDEFGHI", "E[1]", "H[0].m", "t0", "$Globals", "Values", "Clock"]
KEYWORDS = [
    "source",
    "bytecode",
    "defines",
    "include",
    "require",
    "constants",
    "resources",
    "sizes",
]


class Liar(Sequence):
    def __len__(self):
        return 2**60

    def __getitem__(self, index):
        return (1, 2)[index]


def handles():
    device = gs.Device("check", timeout=0.01)
    run, job = kernel(device, DECLARATIONS, BODY), gs.Job(text=JOB)
    buffer, texture = device.buffer(4, "4f4"), device.texture(size=(4, 4), mips=2)
    cube, canvas = device.texture(size=(1, 1), dimension="cube"), device.canvas((3, 3))
    run = run.bind(A=run.buffer("A", 1), B=buffer, C=bytearray(4), D=canvas, E=[cube] * 2, F=None)
    return [
        *(device, run, run.program, run.program.shader, job, job.start(device)),
        *(buffer, buffer[:0], buffer.with_counter(), texture, cube, canvas, device.fence()),
        *(device.frame_pool((1, 1)), gs.Drawing(), gs.Path().circle((1, 1), 1), gs.Font()),
    ]


def values():
    cycle = {}
    cycle["m"] = cycle
    return [
        *(
            None,
            True,
            0,
            1,
            2,
            -1,
            2**31,
            2**64,
            0.5,
            math.nan,
            math.inf,
            1e30,
            1j,
            object(),
            bytes,
        ),
        *("", "\ud800", "all", "3d", "R8_UNORM", "f4", "O", source("", ""), b"", bytearray(16)),
        *(
            (),
            (1, 1),
            (0, 0),
            (1, 1, 1),
            (0, 0, 1, 1),
            (math.nan,) * 2,
            (2**32 - 1,) * 2,
            [[]],
            cycle,
        ),
        *(range(10**15), Liar(), slice(1, None), slice(3, 1), {"Values": [1]}, {1: 2}, {"I": None}),
        *(
            np.zeros(0),
            np.zeros((0, 4)),
            np.ones((4, 4)),
            np.ones((4, 4, 4), "u1"),
            np.ones((), "f2"),
        ),
        *(np.zeros(1, "f4,O"), np.zeros(1, "V0"), np.broadcast_to(1.0, (2**20, 2**20))),
        *(gs.Sampler(anisotropy=0), gs.RadialGradient((0, 0), math.nan, [(0, (1, 1, 1))] * 2)),
    ]


@pytest.mark.filterwarnings("ignore")
def test_random_calls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dice, objects = random.Random(0), handles()
    pool = [*objects, *values(), *NAMES]
    methods = [
        getattr(it, name)
        for it in objects
        for name in dir(it)
        if callable(getattr(type(it), name)) and name not in dir(object)
    ]
    successes = 0
    for method in [*methods, *[objects[1].run] * 20, gs.Shader, gs.Job, gs.Font] * 40:
        arguments, keywords = [], {}
        for name, part in inspect.signature(method).parameters.items():
            if part.kind == part.VAR_KEYWORD:
                is_kernel = isinstance(getattr(method, "__self__", None), gs.Kernel)
                keywords[dice.choice(NAMES if is_kernel else KEYWORDS)] = dice.choice(pool)
            elif part.default is part.empty:
                arguments.append(dice.choice(pool))
            elif part.kind != part.POSITIONAL_ONLY and dice.random() < 0.3:
                keywords[name] = dice.choice(pool)
        if method == objects[1].run and dice.random() < 0.8:
            keywords.update(groups=1, threads=None, indirect=None)
        try:
            method(*arguments, **keywords)
            successes += 1
        except gs.InternalError:
            raise
        except (gs.Error, TypeError, ValueError, OverflowError, AttributeError, MemoryError):
            pass
    assert successes > 1000
