"""A tour of the package that checks its own results: `python tour.py [auto|gpu|cpu|check]`.

It needs only numpy.
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import groupshared as gs


def arrays(device: gs.Device) -> None:
    kernel = device.kernel(Path(__file__).with_name("scale.hlsl"))
    values = np.arange(128, dtype="f4")
    kernel.run(threads=128, Values=values, scale=3)
    assert_array_equal(values, 3 * np.arange(128))

    # Any dtype and stride. This is one column of a table of 64-bit integers.
    table = np.ones((64, 3), dtype="i8")
    kernel.run(threads=64, Values=table[:, 1], scale=7)
    assert_array_equal(table, np.tile([1, 7, 1], (64, 1)))

    # A buffer stays on the device, and a GPU is not waited for until it is read.
    kept = device.buffer(values)
    with device.timer() as timer:
        for _ in range(10):
            kernel.run(threads=len(kept), Values=kept, scale=2)
    assert_array_equal(kept.numpy(), 1024 * values)
    assert timer.seconds >= 0

    # A pickle holds the source, and opens a device of the same kind.
    negate = pickle.loads(pickle.dumps(kernel.bind(scale=-1)))
    negate.run(threads=128, Values=values)
    assert_array_equal(values, -3 * np.arange(128))


def structs_and_counters(device: gs.Device) -> None:
    kernel = device.kernel(
        source="""
        struct Particle { float3 position; uint id; };
        StructuredBuffer<Particle> All;
        AppendStructuredBuffer<Particle> Near;
        float3 centre;
        [numthreads(64, 1, 1)]
        void main(uint i : SV_DispatchThreadID) {
            if (distance(All[i].position, centre) < 10.5) Near.Append(All[i]);
        }"""
    )
    particles = np.zeros(256, kernel.resources["All"].dtype)
    particles["id"] = particles["position"][:, 0] = np.arange(256)
    near = kernel.buffer("Near", 256)
    kernel.run(threads=256, All=particles, Near=near, centre=(100, 0, 0))
    assert sorted(near[: near.count].numpy()["id"]) == list(range(90, 111))


def textures(device: gs.Device) -> None:
    kernel = device.kernel(
        source="""
        Texture2D<float4> Input;
        RWTexture2D<float4> Half;
        SamplerState Linear;
        float2 size;
        [numthreads(8, 8, 1)]
        void main(uint2 at : SV_DispatchThreadID) {
            Half[at] = Input.SampleLevel(Linear, (at + 0.5) / size, 0);
        }"""
    )
    picture = np.random.default_rng(1).random((48, 64, 4))
    half = kernel.texture("Half", size=(32, 24))
    kernel.run(threads=half.size, Input=picture, Half=half, Linear=gs.Sampler(), size=half.size)
    assert_allclose(half.numpy(), picture.reshape(24, 2, 32, 2, 4).mean(axis=(1, 3)), atol=0.01)


def canvases(device: gs.Device) -> None:
    kernel = device.kernel(
        source="""
        RWTexture2D<unorm float4> Image;
        [numthreads(8, 8, 1)]
        void main(uint2 at : SV_DispatchThreadID) { Image[at] = Image[at].bgra; }"""
    )
    canvas = device.canvas((264, 40))
    pixels = canvas.view()  # No copy: these are the bytes that the shader reads, or their stage.
    for row in range(3):
        pixels[row] = (255, 0, 0, 255)
        kernel.run(threads=canvas.size, Image=canvas)
    assert pixels[:4, 256].tolist() == [
        [0, 0, 255, 255],
        [255, 0, 0, 255],
        [0, 0, 255, 255],
        [0] * 4,
    ]


def main(kind: Any = "auto") -> None:
    device = gs.Device(kind)
    for part in (arrays, structs_and_counters, textures, canvases):
        part(device)
        assert not device.take_findings()
        print(f"{part.__name__}: right on {device.info.name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
