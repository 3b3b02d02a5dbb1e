"""Arrays that are given straight to a kernel."""

import array
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import kernel, scaler

import groupshared as gs

BODY = "struct Body { float3 position; uint id; float2x3 turn; bool alive; float weights[2]; };"


class Tensor:
    """Offers nothing but DLPack."""

    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class RemoteTensor:
    """On another device, from which it makes copies."""

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, *, dl_device=None, **options):
        if dl_device != (1, 0):
            raise BufferError("it is not in host memory")
        return np.arange(4.0).__dlpack__(**options)


def copier(device, element="float"):
    declarations = f"StructuredBuffer<{element}> In; RWStructuredBuffer<{element}> Out;"
    return kernel(device, declarations, "Out[id.x] = In[id.x];")


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "i1", "u2", ">i4", "i8", "u8"])
def test_any_dtype_converts_there_and_back(device, dtype):
    values = np.arange(6).astype(dtype)
    scaler(device).run(threads=6, Values=values, scale=3)
    assert (values.dtype, values.tolist()) == (dtype, [0, 3, 6, 9, 12, 15])


@pytest.mark.parametrize(
    "view", [lambda a: a[:, 1], lambda a: a[::-1, ::2], lambda a: a.T, lambda a: a[2, 1, ...]]
)
def test_any_stride_is_taken_in_c_order_and_updated_in_place(device, view):
    number = kernel(device, "RWStructuredBuffer<int> Values;", "Values[id.x] += 100 * id.x + 100;")
    whole = np.arange(12, dtype="i4").reshape(4, 3)
    expected, part = whole.copy(), view(whole)
    view(expected)[...] += 100 * np.arange(1, part.size + 1, dtype="i4").reshape(part.shape)
    number.run(threads=part.size, Values=part)
    assert_array_equal(whole, expected)


def test_one_kernel_takes_one_kind_of_array_after_another(device):
    double = scaler(device).bind(scale=2)
    for dtype, count in [("f4", 3), ("f4", 3), ("i4", 3), ("f4", 5), ("f4", 0), ("f8", 70_000)]:
        values = np.arange(count, dtype=dtype)
        double.run(threads=min(count, 5), Values=values)
        assert_array_equal(values, [2 * i if i < 5 else i for i in range(count)])


def test_records_pair_with_members_by_name(device):
    body = "Body b = Bodies[id.x]; b.position += mul(float2(1, 10), b.turn); b.alive = !b.alive;"
    move = kernel(device, BODY + "RWStructuredBuffer<Body> Bodies;", body + "Bodies[id.x] = b;")
    fields = [("weights", "f8", 2), ("note", "S5"), ("alive", "?"), ("turn", "i2", (2, 3))]
    table = np.zeros(2, [*fields, ("id", "u1"), ("position", "f4", 3)])
    table["turn"], table["note"], table["id"] = [[1, 2, 3], [4, 5, 6]], b"keep", [7, 8]
    move.run(threads=2, Bodies=table[["weights", "alive", "turn", "id", "position"]])
    assert table["position"].tolist() == [[41, 52, 63]] * 2
    assert (table["alive"].all(), table["id"].tolist()) == (True, [7, 8])
    assert table["note"].tolist() == [b"keep"] * 2


def test_renaming_fields_in_place_is_noticed(device):
    declarations = "struct P { int a, b; }; RWStructuredBuffer<P> Pairs;"
    bump, pairs = kernel(device, declarations, "Pairs[0].a += 1;"), np.zeros(1, "i4,i4")
    for names in [("a", "b"), ("b", "a")]:
        pairs.dtype.names = names
        bump.run(groups=1, Pairs=pairs)
    assert pairs.tolist() == [(1, 1)]


def test_reflection_gives_the_dtype_that_npy_files_have(device, tmp_path):
    copy = kernel(device, "struct P { float3 at; bool on; int n[2]; }; StructuredBuffer<P> P0;", "")
    dtype = copy.resources["P0"].dtype
    assert [dtype[name] for name in dtype.names] == ["3f4", "?", "2i4"]
    records = np.array([((1, 2, 3), True, (4, 5))], dtype)
    copy.buffer("P0", records).save(tmp_path / "p.npy")
    assert_array_equal(np.load(tmp_path / "p.npy"), records)


def test_vectors_matrices_and_complex_numbers_are_trailing_axes(device):
    declarations = "StructuredBuffer<float2x2> M; RWStructuredBuffer<float2> V;"
    turn = kernel(device, declarations, "V[id.x] = mul(M[0], V[id.x]);")
    points = np.array([1 + 2j, 3 + 4j])
    turn.run(threads=2, M=[[[0, -1], [1, 0]]], V=points)
    assert points.tolist() == [-2 + 1j, -4 + 3j]


def test_other_array_types_are_read_and_updated(device):
    out = np.zeros(4, "f4")
    for given in [range(4), (0, 1, 2, 3), Tensor(np.arange(4)), RemoteTensor()]:
        out[:] = 9
        copier(device).run(threads=4, In=given, Out=out)
        assert out.tolist() == [0, 1, 2, 3]
    floats = array.array("d", [1, 2])
    scaler(device).run(threads=2, Values=floats, scale=2)
    scaler(device).run(threads=2, Values=Tensor(out[::2]), scale=5)
    assert (floats.tolist(), out.tolist()) == ([2, 4], [0, 1, 10, 3])


def test_bytes_are_taken_as_they_are(device):
    out = bytearray(8)
    copier(device).run(threads=2, In=np.float32([1.5, -2]).tobytes(), Out=out)
    assert np.frombuffer(out, "f4").tolist() == [1.5, -2]
    words = np.float32([1, 2])
    negate = kernel(device, "RWByteAddressBuffer B;", "B.Store(4, B.Load(4) | 1u << 31);")
    negate.run(groups=1, B=words)
    assert words.tolist() == [1, -2]


def test_one_array_may_be_input_and_output(device):
    values = np.arange(4, dtype="f4")
    declarations = "StructuredBuffer<float> In; RWStructuredBuffer<float> Out;"
    kernel(device, declarations, "Out[id.x] = In[3 - id.x];").run(threads=4, In=values, Out=values)
    assert values.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("f4", 1), ("f8", 1)])
@pytest.mark.parametrize("channels", [3, 4])
def test_pictures_go_to_textures(device, dtype, white, channels):
    invert = kernel(device, "Texture2D In; RWTexture2D<float4> Out;", "Out[id.xy] = 1 - In[id.xy];")
    picture = (np.random.default_rng(0).random((2, 5, channels)) * white).astype(dtype)
    out = np.zeros_like(picture)
    invert.run(threads=(5, 2), In=picture, Out=out)
    assert_allclose(out, white - picture, atol=1e-6)


def test_volumes_typed_buffers_and_pillow_images(device):
    image = pytest.importorskip("PIL.Image").new("RGB", (2, 2), (255, 51, 0))
    declarations = "Texture2D Image; Buffer<uint2> Pairs; RWTexture3D<uint> Out;"
    body = "Out[id] = Pairs[id.z].y + 10 * id.y + id.x + round(Image[uint2(1, 1)].g * 5000);"
    out = np.zeros((2, 3, 4), "i8")
    pairs = [[0, 100], [0, 200]]
    kernel(device, declarations, body).run(threads=(4, 3, 2), Image=image, Pairs=pairs, Out=out)
    assert_array_equal(out, np.fromfunction(lambda z, y, x: 1100 + 100 * z + 10 * y + x, out.shape))


def frozen():
    values = np.zeros(4, "f4")
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("element", "given", "words"),
    [
        ("uint", np.array([1, 2, -3]), r"-3 does not fit in uint \(element \[2\]\)"),
        ("int", np.array([0.5]), "0.5 does not fit in int"),
        ("float", np.array([1e300]), "does not fit in float"),
        ("float", frozen(), "read-only"),
        ("float", b"1234", "read-only"),
        ("float", [1.0], "list cannot be updated in place"),
        ("float", 3, "int cannot be updated in place"),
        ("float", RemoteTensor(), "cannot be updated in place"),
        ("float", "values.npy", "kernel.buffer"),
        ("float", bytearray(6), "6 bytes cannot be split"),
        ("float", np.array([object()]), "dtype `object`"),
        ("float", np.array(["a"]), "dtype `<U1`"),
        ("float", np.zeros(2, "M8[s]"), "datetime64"),
        ("float", np.zeros(2, []), "empty field"),
        ("float3", np.zeros((4, 2)), r"shape is \(4, 2\)"),
    ],
)
def test_an_array_that_does_not_suit_is_refused_by_name(element, given, words):
    with pytest.raises(gs.BindingError, match=f"cannot bind `Values`: .*{words}") as caught:
        scaler(gs.Device("check"), element).run(groups=1, Values=given)
    assert caught.value.variable == "Values"


@pytest.mark.parametrize(
    "given",
    [
        np.broadcast_to(np.float32(1), 2**40),
        [[1], [2, 3]],
        io.BytesIO(),
        np.zeros(1, "(300000,)f4,f4"),
    ],
)
def test_absurd_inputs_are_refused(given):
    with pytest.raises(gs.BindingError, match="cannot bind `In`"):
        copier(gs.Device("check")).run(groups=1, In=given, Out=np.zeros(1))


def test_a_result_that_does_not_fit_leaves_every_array_as_it_was(device):
    halves = kernel(device, "RWStructuredBuffer<float> A, B;", "A[0] = B[0] = 0.5;")
    floats, integers = np.ones(1, "f4"), np.ones(1, "i4")
    with pytest.raises(gs.BindingError, match=r"the array of `B`: 0\.5 does not fit in int"):
        halves.run(groups=1, A=floats, B=integers)
    assert (floats[0], integers[0]) == (1, 1)
    with pytest.raises(gs.BindingError, match="also write this array as `A`"):
        halves.run(groups=1, A=floats, B=floats)
