"""Textures and their views."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import kernel

import groupshared as gs


@pytest.mark.parametrize(
    ("dtype", "shape", "dimension", "format", "size"),
    [
        ("u1", (2, 3, 4), None, "R8G8B8A8_UNORM", (3, 2)),
        ("f2", (2, 3, 2), None, "R16G16_FLOAT", (3, 2)),
        ("i4", (5,), "1d", "R32_SINT", (5,)),
        ("u2", (2, 5), "1d_array", "R16_UINT", (5, 2)),
        ("f4", (4, 2, 3), "3d", "R32_FLOAT", (3, 2, 4)),
        ("f4", (6, 2, 2, 4), "cube", "R32G32B32A32_FLOAT", (2, 2, 6)),
    ],
)
def test_an_array_comes_back_as_it_went(device, dtype, shape, dimension, format, size):
    texels = np.arange(np.prod(shape)).astype(dtype).reshape(shape)
    texture = device.texture(texels, dimension=dimension)
    assert (texture.format, texture.size) == (format, size)
    assert (texture.dtype, texture.shape) == (dtype, shape)
    assert_array_equal(texture.numpy(), texels, strict=True)


def test_formats_convert_by_value(device):
    blue_first = device.texture(np.uint8([[[1, 2, 3]]]), format="B8G8R8A8_UNORM")
    assert blue_first.tobytes() == bytes([3, 2, 1, 255])
    assert blue_first.numpy().tolist() == [[[1, 2, 3, 255]]]
    assert blue_first.with_format("R32_UINT").numpy().tolist() == [[0xFF010203]]
    packed = device.texture(bytes([0xFF, 3, 0, 0x40]), size=(1, 1), format="R10G10B10A2_UNORM")
    assert_allclose(packed.numpy(), [[[1, 0, 0, 1 / 3]]])


def test_boxes(device):
    texture = device.texture(size=(4, 3), format="R32_UINT")
    texture.fill(1)
    texture.write([[2, 3]], origin=(1, 1))
    texture.fill(4, origin=(3, 0), size=(1, 2))
    texture.copy_to(texture, origin=(2, 1), size=(2, 1), at=(0, 2))
    assert texture.numpy().tolist() == [[1, 1, 1, 4], [1, 2, 3, 4], [3, 4, 1, 1]]
    assert texture.numpy(origin=(2, 1)).tolist() == [[3, 4], [1, 1]]
    texture.clear()
    assert not texture.numpy_async().result().any()


def test_mips_and_slices(device):
    layers = np.float32([[[1, 2], [3, 6]], [[0, 0], [0, 4]]])
    texture = device.texture(layers, dimension="2d_array", mips="all")
    texture.generate_mips()
    assert (texture.mip_count, texture.mips(1).numpy().tolist()) == (2, [[[3]], [[1]]])
    copy = kernel(device, "Texture2D<float> In; RWTexture2D<float> Out;", "Out[id.xy] = In[id.xy];")
    copy.run(groups=1, In=texture.slice(0).mip(1), Out=texture.slice(1).mip(0))
    assert texture.slices(1).numpy().tolist() == [[[3, 0], [0, 4]]]
    with pytest.raises(gs.BindingError, match="`Out` is writable and shares"):
        copy.run(groups=1, In=texture.slice(0), Out=texture.slice(0))


def test_a_kernel_makes_a_texture_for_its_variable(device):
    fill = kernel(device, "RWTexture2DArray<unorm float2> Out;", "Out[id] = float2(id.z, 0.2);")
    out = fill.texture("Out", size=(3, 1, 2))
    fill.run(threads=out.size, Out=out)
    assert (out.format, out.dimension) == ("R8G8_UNORM", "2d_array")
    assert out.numpy()[:, 0, 2].tolist() == [[0, 51], [255, 51]]


def test_pictures_load_save_and_show(device, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 5, 4), "u1")
    Image.fromarray(pixels).save(tmp_path / "in.png")
    copy = kernel(device, "Texture2D In; RWTexture2D<float4> Out;", "Out[id.xy] = In[id.xy];")
    out = device.texture(size=(5, 3))
    copy.run(threads=out.size, In=tmp_path / "in.png", Out=out)
    out.save(tmp_path / "out.png")
    for file in [tmp_path / "out.png", io.BytesIO(out._repr_png_())]:
        with Image.open(file) as picture:
            assert_array_equal(picture, pixels)
    volume = device.texture(np.float32([[[0.2, 7]], [[1, 1]]]), dimension="3d", mips=2)
    shown = np.asarray(Image.open(io.BytesIO(volume._repr_png_())))
    assert shown.tolist() == [[[51, 51, 51, 255], [255] * 4]]
    volume.save(tmp_path / "volume.dds")
    loaded = device.texture(tmp_path / "volume.dds")
    assert (loaded.dimension, loaded.mip_count) == ("3d", 2)
    assert_array_equal(loaded, volume)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda d: d.texture(), "contents or a `size`"),
        (lambda d: d.texture(size=(0, 1)), "size of zero"),
        (lambda d: d.texture(size=(99999, 1)), "texture_side"),
        (lambda d: d.texture(size=4, mips=40), "1 to 3 mips"),
        (lambda d: d.texture(size=4, format="R32_FLAOT"), "did you mean `R32_FLOAT`"),
        (lambda d: d.texture(np.zeros((2, 2, 5))), "up to 4 channels"),
        (lambda d: d.texture(np.zeros((2, 3)), size=(2, 3)), "the size is 2x3"),
        (lambda d: d.texture([[2.0]], format="R8_UNORM"), "does not fit"),
        (lambda d: d.texture(b"1234"), "needs a `format`"),
        (lambda d: d.texture(size=(2, 2)).write([[1.0]]), "give an `origin`"),
        (lambda d: d.texture(size=(2, 2)).numpy(origin=(3, 0)), "does not fit"),
        (lambda d: d.texture(size=(2, 2)).numpy(size=(1, 1, 0)), "more axes"),
        (lambda d: d.texture(size=(2, 2)).mip(1), "out of range"),
    ],
)
def test_misuse(misuse, words):
    with pytest.raises(gs.Error, match=words):
        misuse(gs.Device("check"))


def test_samples_have_an_axis_after_the_width(device):
    samples = np.arange(48, dtype="f4").reshape(2, 3, 4, 2)
    loader = kernel(
        device,
        "Texture2DMS<float2> T; RWStructuredBuffer<float2> Out;",
        "Out[0] = T.Load(int2(2, 1), 1);",
    )
    texture, out = loader.texture("T", samples, samples=4), np.zeros((1, 2), "f4")
    assert (texture.size, texture.samples, texture.shape) == ((3, 2), 4, samples.shape)
    assert_array_equal(texture.numpy(), samples)
    assert_array_equal(texture.numpy(origin=(1, 1), size=(1, 1)), samples[1:, 1:2])
    texture.write(-samples[:1, :1], origin=(2, 1))
    loader.run(threads=1, T=texture, Out=out)
    assert_array_equal(out[0], -samples[0, 0, 1])
    with pytest.raises(gs.Error, match="no axis of 2 samples"):
        device.texture(samples, samples=2)
