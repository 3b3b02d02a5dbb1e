"""Buffers, and arrays over their memory."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import kernel, scaler

import groupshared as gs

on_host = pytest.mark.groupshared(devices="cpu check")


def test_a_buffer_keeps_its_dtype_and_shape(device):
    values = np.arange(24, dtype=">i2").reshape(3, 4, 2)[::-1]
    buffer = device.buffer(values)
    assert (buffer.dtype, buffer.shape, len(buffer), buffer.nbytes) == ("i2", (3, 4, 2), 3, 48)
    assert_array_equal(buffer.numpy(), values)
    assert_array_equal(np.asarray(buffer[-2:]), values[-2:])
    assert buffer[5:].numpy().shape == (0, 4, 2)
    assert device.buffer(2, "3f4").numpy().tolist() == [[0, 0, 0]] * 2
    assert device.buffer([[1, 2]], "f4").tobytes() == np.float32([1, 2]).tobytes()
    assert device.buffer(np.float32([1])).cast("u4").numpy().tolist() == [0x3F800000]


def test_commands_reach_only_a_view(device):
    buffer = device.buffer(8, "f4")
    buffer.fill(1)
    buffer[1:4].write([2, 3])
    earlier = buffer.numpy_async()
    scaler(device).run(threads=2, Values=buffer[2:4], scale=10)
    buffer[:3].copy_to(buffer[5:])
    buffer[4:5].clear()
    assert buffer.numpy().tolist() == [1, 2, 30, 10, 0, 1, 2, 30]
    assert earlier.result().tolist() == [1, 2, 3, 1, 1, 1, 1, 1]
    assert earlier.done()
    assert earlier.result() is earlier.result()
    triples = device.buffer(2, "3u4")
    triples.fill((1, 2, 3))
    assert triples.numpy().tolist() == [[1, 2, 3]] * 2


def test_a_kernel_lays_a_buffer_out_for_its_variable(device):
    declarations = "struct S { float2x3 m; bool b; }; RWStructuredBuffer<S> Items;"
    mark = kernel(device, declarations, "Items[0].m[0][2] = -1; Items[0].b = true;")
    records = np.array([([[1, 2, 3], [4, 5, 6]], False)], mark.resources["Items"].dtype)
    with pytest.raises(gs.BindingError, match=r'`kernel\.buffer\("Items", data\)` converts'):
        mark.run(groups=1, Items=device.buffer(records))
    items = mark.buffer("Items", records)
    assert np.frombuffer(items.tobytes(), "f4")[:6].tolist() == [1, 4, 2, 5, 3, 6]
    mark.run(groups=1, Items=items)
    assert items.numpy()["m"].tolist() == [[[1, 2, -1], [4, 5, 6]]]
    assert items.numpy()["b"].tolist() == [True]
    with pytest.raises(gs.UnsupportedError):
        items.view()


@pytest.mark.parametrize(
    ("element", "values", "suits"),
    [
        ("float", np.ones(4, "f8"), False),
        ("float", np.ones(4, "u4"), False),
        ("uint", np.ones(4, "u1"), False),
        ("float2x2", np.ones((1, 2, 2), "f4"), False),
        ("float4", np.ones(4, "f4"), True),
        ("bool", np.ones(4, "u4"), True),
        ("P", np.ones(2, [("b", "f4"), ("a", "f4")]), False),
        ("P", np.ones(2, [("a", "f4"), ("b", "f4")]), True),
        ("P", np.ones((2, 2), "f4"), True),
    ],
)
def test_a_buffer_is_never_taken_for_another_type_unasked(element, values, suits):
    device = gs.Device("check")
    declarations = f"struct P {{ float a, b; }}; RWStructuredBuffer<{element}> B;"
    touch, buffer = kernel(device, declarations, "B[0] = B[0];"), device.buffer(values)
    touch.run(groups=1, B=buffer.cast(bytes))
    if suits:
        touch.run(groups=1, B=buffer)
    else:
        with pytest.raises(gs.BindingError, match="cannot bind `B`"):
            touch.run(groups=1, B=buffer)


def test_typed_buffers_take_a_format(device):
    declarations = "Buffer<float> In; RWBuffer<float> Out;"
    copy, out = kernel(device, declarations, "Out[id.x] = In[id.x];"), device.buffer(2, "f4")
    for given in [
        device.buffer(np.float32([1, 0])),
        device.buffer(np.uint16([65535, 0])).with_format("r16_unorm"),
        copy.buffer("In", [1, 0], format="R16_FLOAT"),
    ]:
        out.fill(7)
        copy.run(threads=2, In=given, Out=out)
        assert out.numpy().tolist() == [1, 0]


def test_a_counter_drives_an_indirect_dispatch(device):
    pick = kernel(device, "AppendStructuredBuffer<float> Odd;", "if (id.x % 2) Odd.Append(id.x);")
    odd, counts = pick.buffer("Odd", 8), device.buffer([0, 1, 1], "u4")
    pick.run(threads=8, Odd=odd)
    odd.counter.copy_to(counts)
    scaler(device).run(indirect=counts, Values=odd, scale=2)
    assert sorted(odd[: odd.count].numpy()) == [2, 6, 10, 14]

    declarations = "ConsumeStructuredBuffer<float> In; RWBuffer<float> Out;"
    take, out = kernel(device, declarations, "Out[0] = In.Consume();"), np.zeros(1)
    stack = take.buffer("In", [5, 6, 7])
    take.run(groups=1, In=stack, Out=out)
    assert (out[0], stack.count) == (7, 2)
    stack.count = 1
    take.run(groups=1, In=stack, Out=out)
    assert out[0] == 5
    with pytest.raises(gs.BindingError, match="it has a counter"):
        take.run(groups=1, In=[1], Out=out)


@on_host
def test_a_view_is_the_memory_that_kernels_use(device):
    buffer = device.buffer(4, "f4")
    view = buffer.view()
    view[:] = 1, 2, 3, 4
    scaler(device).run(threads=4, Values=buffer, scale=2)
    assert view.tolist() == [2, 4, 6, 8]
    for shared in [buffer[1:].view(), np.from_dlpack(buffer), np.asarray(buffer, copy=False)]:
        assert np.shares_memory(shared, view)
    assert not np.shares_memory(np.asarray(buffer), view)
    buffer[1:].write(view[:3])
    assert view.tolist() == [2, 2, 4, 6]


@pytest.mark.parametrize("kind", ["cpu", "check"])
def test_a_view_keeps_its_memory_alive(kind):
    # So large that freeing it would unmap it.
    view = gs.Device(kind).buffer(np.arange(1 << 24, dtype="u4"))[1:].view()[::-1]
    gc.collect()
    view[1] = 5
    assert view[:3].tolist() == [(1 << 24) - 1, 5, (1 << 24) - 3]


@pytest.mark.groupshared(devices="gpu")
def test_a_gpu_buffer_has_no_view(device):
    with pytest.raises(gs.UnsupportedError, match=r"`numpy\(\)` makes a copy"):
        device.buffer(1, "f4").view()


def test_files(device, tmp_path):
    device.buffer(np.float32([[1, 2], [3, 4]]), "2f4").save(tmp_path / "pairs.csv")
    assert device.buffer(tmp_path / "pairs.csv", "2i4").numpy().tolist() == [[1, 2], [3, 4]]
    np.savez(tmp_path / "both.npz", a=[1], Values=[2])
    assert scaler(device).buffer("Values", tmp_path / "both.npz").numpy().tolist() == [2]
    assert device.buffer(tmp_path / "both.npz", "u1", layer="a").numpy().tolist() == [1]
    with pytest.raises(gs.FileError, match=r"absent\.npy"):
        device.buffer(tmp_path / "absent.npy", "f4")


@pytest.mark.parametrize(
    ("misuse", "error", "words"),
    [
        (lambda d: d.buffer(4), gs.InvalidError, "needs a `dtype`"),
        (lambda d: d.buffer(-1, "f4"), gs.InvalidError, "-1 elements"),
        (lambda d: d.buffer(2**62, "f8"), gs.UnsupportedError, "buffer_bytes"),
        (lambda d: d.buffer(1, object), gs.InvalidError, "dtype `object`"),
        (lambda d: d.buffer(2, "f8").cast("f4,O"), gs.InvalidError, "dtype `object`"),
        (lambda d: d.buffer(3, "u1").cast("u2"), gs.InvalidError, "whole number"),
        (lambda d: d.buffer(2, "u1").write([1, 2, 3]), gs.InvalidError, "3 elements"),
        (lambda d: d.buffer(2, "u1").fill(256), gs.InvalidError, "256 does not fit"),
        (lambda d: d.buffer(2, "u1")[0], gs.InvalidError, "slice"),
        (lambda d: d.buffer(2, "u1")[::-1], gs.InvalidError, "slice"),
        (lambda d: d.buffer(2, "u1").count, gs.InvalidError, "with_counter"),
        (lambda d: kernel(d, "cbuffer P {};", "").buffer("P", 1), gs.BindingError, "no members"),
        (lambda d: scaler(d).buffer("scale", 1), gs.BindingError, "`scale`"),
        (
            lambda d: scaler(d).run(groups=1, Values=gs.Device("check").buffer(1, "f4")),
            gs.BindingError,
            "another device",
        ),
    ],
)
def test_misuse(misuse, error, words):
    with pytest.raises(error, match=words):
        misuse(gs.Device("check"))
