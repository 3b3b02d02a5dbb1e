"""Unbounded arrays and descriptor heaps."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import kernel

import groupshared as gs

READER = (
    "Texture2D<float> maps[]; RWStructuredBuffer<float> Out;",
    "Out[id.x] = maps[id.x][uint2(0, 0)];",
)


@pytest.fixture(autouse=True)
def needs_tables(device):
    if "buffer_tables" not in device.info.features:
        pytest.skip("the driver lacks descriptor indexing")


def texel(value):
    return np.full((1, 1), value, "f4")


def test_a_table_is_filled_once_and_changed_in_place(device):
    table = device.table({2: device.texture(texel(5))})
    reader, out = kernel(device, *READER).bind(maps=table), np.ones(3, "f4")
    table[0] = device.texture(texel(4))
    reader.run(threads=3, Out=out)
    assert_array_equal(out, [4, 0, 5])
    del table[0]
    reader.run(threads=3, Out=out, maps=table.starting_at(1))
    assert_array_equal(out, [0, 5, 0])
    device.take_findings()


def test_elements_take_a_list_a_mapping_or_a_name(device):
    reader, out = kernel(device, *READER), np.zeros(3, "f4")
    reader.run({"maps[2]": texel(3)}, threads=3, Out=out, maps=[texel(1), device.texture(texel(2))])
    assert_array_equal(out, [1, 2, 3])
    reader.run(threads=1, Out=out, maps={0: texel(9)})
    assert out[0] == 9
    assert reader.resources["maps"].table == "[]"


def test_heaps_hold_anything(device):
    body = """Texture2D<float> map = ResourceDescriptorHeap[0];
        SamplerState filter = SamplerDescriptorHeap[0];
        RWStructuredBuffer<float> list = ResourceDescriptorHeap[1];
        list[0] = map.SampleLevel(filter, 1.25, 0);"""
    sampler, out = kernel(device, "", body), device.buffer(np.zeros(1, "f4"))
    heap = [device.texture(np.array([[1, 2]], "f4")), out]
    sampler.run(threads=1, ResourceDescriptorHeap=heap, SamplerDescriptorHeap=["point,wrap"])
    assert_array_equal(out.numpy(), [1])
    with pytest.raises(gs.Error, match=r"ResourceDescriptorHeap\[0\].*device.texture"):
        sampler.run(threads=1, ResourceDescriptorHeap=[texel(1)])
