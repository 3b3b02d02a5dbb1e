"""Drawing in place."""

import gc
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw
from support import kernel

import groupshared as gs

RED, BLUE, CLEAR = [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


@pytest.fixture(params=["shared", "staged", "upload"])
def canvas(request, device):
    try:
        return device.canvas((37, 9), path=request.param)
    except gs.UnsupportedError as error:
        pytest.skip(str(error))


def seen_by_shader(canvas):
    out = np.zeros((*canvas.size[::-1], 4), "u1")
    declarations = "Texture2D In; RWTexture2D<unorm float4> Out;"
    copy = kernel(canvas.device, declarations, "Out[id.xy] = In[id.xy];")
    copy.run(threads=canvas.size, In=canvas, Out=out)
    return out


def test_a_view_stays_in_step_with_shaders(canvas):
    declarations = "RWTexture2D<unorm float4> Image;"
    swap = kernel(canvas.device, declarations, "Image[id.xy] = Image[id.xy].bgra;")
    pixels, expected = canvas.view(), np.zeros((9, 37, 4), "u1")
    assert pixels.strides == (canvas.row_pitch, 4, 1)
    for row in range(3):
        pixels[row] = expected[row] = np.random.default_rng(row).integers(0, 256, (37, 4))
        swap.run(threads=canvas.size, Image=canvas)
        expected = expected[..., [2, 1, 0, 3]]
        assert_array_equal(pixels, expected)
    pixels[8, 36] = expected[8, 36] = RED
    del pixels
    assert_array_equal(seen_by_shader(canvas), expected)
    assert (canvas.bytes_copied == 0) == (canvas.path == "shared")


def test_pillow_draws_straight_into_it(canvas):
    image = Image.frombuffer(
        "RGBA", canvas.size, canvas.view_bytes(), "raw", "RGBA", canvas.row_pitch, 1
    )
    image.readonly = False
    ImageDraw.Draw(image).rectangle((30, 2, 36, 7), fill="red")
    expected = np.zeros((9, 37, 4), "u1")
    expected[2:8, 30:] = RED
    assert_array_equal(seen_by_shader(canvas), expected)
    assert_array_equal(Image.open(io.BytesIO(canvas._repr_png_())), expected)


def test_a_view_keeps_its_memory_alive(device):
    pixels = gs.Device(device.kind).canvas((2048, 2048)).view()[-1]
    gc.collect()
    pixels[-1] = RED
    assert pixels[-2:].tolist() == [CLEAR, RED]


def test_drawing(device, tmp_path):
    canvas, drawing = device.canvas((64, 32)), gs.Drawing()
    drawing.clear((1, 0, 0), (0, 0, 64, 16))
    drawing.fill(gs.Path(even_odd=True).rect(0, 0, 12, 12).circle((6, 6), 3), (0, 0, 1))
    drawing.save()
    drawing.clip(gs.Path().rect(16, 0, 4, 32))
    drawing.translate(0, 20)
    drawing.stroke(gs.Path().move_to((0, 1)).line_to((64, 1)), (0, 0, 1), 2)
    drawing.restore()
    fade = gs.LinearGradient((32, 0), (40, 0), [(0, (1, 0, 0)), (1, (0, 0, 1))])
    drawing.fill(gs.Path().rect(24, 24, 24, 4), fade)
    drawing.image(np.uint8([[BLUE[:3]]]), (56, 0, 8, 8))
    canvas.draw(drawing)
    pixels = seen_by_shader(canvas)
    places = [(1, 1), (6, 6), (20, 17), (20, 21), (25, 25), (25, 46), (3, 60)]
    assert [pixels[at].tolist() for at in places] == [BLUE, RED, BLUE, CLEAR, RED, BLUE, BLUE]
    copy = device.texture(size=canvas.size)
    canvas.copy_to(copy)
    canvas.save_png(tmp_path / "canvas.png")
    assert_array_equal(copy, device.texture(tmp_path / "canvas.png"))

    drawing.fill(gs.Path().circle((np.nan, 0), 1), (0, 0, 0))
    with pytest.raises(gs.InvalidError, match="NaN"):
        canvas.draw(drawing)
    with pytest.raises(gs.InvalidError, match="from 0 to 1"):
        drawing.clear((255, 0, 0))


def test_text_keeps_to_its_box():
    canvas, drawing, font = gs.Device("cpu").canvas((96, 48)), gs.Drawing(), gs.Font()
    width, height, baseline = font.measure("HH", 20)
    drawing.text("HH", (10, 5), (1, 1, 1), font, 20)
    canvas.draw(drawing)
    rows, columns = canvas.numpy()[..., 3].nonzero()
    assert 10 <= columns.min() < 10 + width / 2 < columns.max() <= 10 + width
    assert abs(rows.max() + 1 - (5 + baseline)) <= 1 < height


def test_a_frame_stays_out_of_its_pool_while_an_array_is_over_it(device):
    pool = device.frame_pool((4, 4), 2)
    pixels, second = pool.acquire().view(), pool.acquire()
    pixels[0, 0] = RED
    assert (second.age, pool.try_acquire()) == (None, None)
    with pytest.raises(gs.InvalidError, match="every frame"):
        pool.acquire()
    del pixels
    again = pool.acquire()
    assert (again.age, seen_by_shader(again)[0, 0].tolist()) == (2, RED)
