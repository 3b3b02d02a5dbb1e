"""Writes the expected results of the examples without groupshared.

Slang compiles the shaders and Vulkan runs them; the passes of each job are spelled out again here.
The bloom, the blur, the particles and the transparency are computed with NumPy alone, in double
precision.

    pip install numpy pillow slangpy
    python examples/expected/generate.py
"""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import slangpy as spy
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent
DEVICE = spy.Device(type=spy.DeviceType.vulkan, compiler_options={"include_paths": [EXAMPLES]})

Floats = NDArray[np.float64]


class Shader:
    """The entry points of one file, which share their variables."""

    def __init__(self, name: str, size: tuple[int, int], **variables: Any) -> None:
        text = (EXAMPLES / f"{name}.hlsl").read_text()
        self.module = DEVICE.load_module_from_source(name, text)
        self.kernels: dict[str, Any] = {}
        self.size = size
        self.output = texture(size, spy.Format.rgba8_unorm)
        self.variables = {"Output": self.output, "iResolution": spy.float2(*size), **variables}

    def run(self, entry: str, *threads: int, **variables: Any) -> None:
        if entry not in self.kernels:
            program = DEVICE.link_program([self.module], [self.module.entry_point(entry)])
            self.kernels[entry] = DEVICE.create_compute_kernel(program)
        counts = [*(threads or self.size), 1, 1][:3]
        self.kernels[entry].dispatch(thread_count=counts, vars=self.variables | variables)

    def save(self, name: str) -> None:
        save(name, self.output.to_numpy())


def texture(size: tuple[int, int], format: Any, data: Any = None) -> Any:
    usage = spy.TextureUsage.unordered_access | spy.TextureUsage.shader_resource
    return DEVICE.create_texture(
        format=format, width=size[0], height=size[1], usage=usage, data=data
    )


def buffer(data: NDArray[Any]) -> Any:
    usage = spy.BufferUsage.unordered_access | spy.BufferUsage.shader_resource
    return DEVICE.create_buffer(usage=usage, data=data.view(np.uint8))


def save(name: str, pixels: NDArray[np.uint8]) -> None:
    Image.fromarray(pixels[..., :3]).save(HERE / f"{name}.png", optimize=True)


def to_bytes(values: Floats) -> NDArray[np.uint8]:
    return (values * 255 + 0.5).astype(np.uint8)


def mandelbrot() -> None:
    defaults = {"centre": spy.float2(-0.65, 0), "height": 2.4, "maxIterations": 400}
    for name, size, pan, zoom in [
        ("mandelbrot", (160, 120), (0.0, 0.0), 0.0),
        ("mandelbrot-zoomed", (96, 72), (0.2, -0.37), 3.0),
    ]:
        shader = Shader("mandelbrot", size, iPan=spy.float2(*pan), iZoom=zoom, **defaults)
        shader.run("main")
        shader.save(name)


def julia() -> None:
    for name, size, drag, zoom in [
        ("julia", (160, 120), (0.0, 0.0), 0.0),
        ("julia-orbited", (96, 72), (0.4, -0.1), 0.5),
    ]:
        shader = Shader("julia", size, c=spy.float4(-0.29, 0.55, 0.32, -0.28))
        shader.run("main", iDrag=spy.float2(*drag), iZoom=zoom)
        shader.save(name)


def galaxy() -> None:
    star = np.dtype([("position", "f4", 3), ("mass", "f4"), ("velocity", "f4", 3), ("heat", "f4")])
    count = 384
    now, after = buffer(np.zeros(count, star)), buffer(np.zeros(count, star))
    light = buffer(np.zeros(160 * 120 * 4, np.uint32))
    shader = Shader("galaxy", (160, 120), Light=light, starCount=count, timeStep=0.004)
    shader.run("Create", count, NextStars=now)
    for _ in range(8):
        shader.run("Move", count, Stars=now, NextStars=after)
        now, after = after, now
        shader.run("Draw", count, Stars=now)
        shader.run("Develop")
    shader.save("galaxy")
    np.save(HERE / "galaxy.npy", now.to_numpy().view(star))


def pathtracer() -> None:
    listed = tomllib.loads((EXAMPLES / "pathtracer.toml").read_text())["resources"]["Spheres"]
    sphere = np.dtype(
        [("centre", "f4", 3), ("radius", "f4"), ("colour", "f4", 3), ("material", "u4")]
    )
    spheres = buffer(np.array([tuple(fields.values()) for fields in listed], sphere))
    total = texture((96, 72), spy.Format.rgba32_float)
    shader = Shader("pathtracer", (96, 72), Sum=total, Spheres=spheres, sphereCount=len(listed))
    for frame in range(4):
        shader.run("main", iFrame=frame, iStill=frame)
    shader.save("pathtracer")


def blur() -> None:
    picture = np.asarray(Image.open(EXAMPLES / "input/spheres.png").convert("RGB")) / 255
    offsets = np.arange(-6, 7)
    weights = np.exp(-0.5 * (offsets / (6 / 2.5)) ** 2)
    for axis in (1, 0):
        places = np.arange(picture.shape[axis])
        taps = [picture.take(places + offset, axis, mode="clip") for offset in offsets]
        picture = np.average(taps, axis=0, weights=weights)
    save("blur", to_bytes(picture))


def orbit(pitch: float, radius: float) -> tuple[Floats, Floats]:
    """The position of a camera without yaw, and its right, up and forward as rows."""
    up, forward = [0, np.cos(pitch), np.sin(pitch)], [0, -np.sin(pitch), np.cos(pitch)]
    return -radius * np.array(forward), np.array([[1, 0, 0], up, forward])


def to_screen(light: Floats) -> NDArray[np.uint8]:
    return to_bytes((1 - np.exp(-light)) ** (1 / 2.2))


def bloom() -> None:
    """Keeps the mips in a list, and filters one axis at a time."""

    def tent(source: Floats, shape: tuple[int, ...]) -> Floats:
        for axis in (0, 1):
            old, new = source.shape[axis], shape[axis]
            centres = (np.arange(new) + 0.5) * old / new - 0.5
            taps = (centres[:, None] + [-1, 0, 1]).clip(0, old - 1)
            weights = (1 - abs(taps[:, None] - np.arange(old)[:, None])).clip(0) @ [0.25, 0.5, 0.25]
            source = np.moveaxis(np.tensordot(weights, source, (1, axis)), 0, axis)
        return source

    width, height = 120, 75
    y, x = np.mgrid[:height, :width] + 0.5
    scene = np.full((height, width, 3), 0.002)
    for lamp, turn in enumerate(2 * np.pi * np.arange(9) / 9):
        across, down = 0.32 * height * np.array([np.cos(turn), np.sin(turn)])
        edge = 0.035 * height - np.hypot(x - width / 2 - across, y - height / 2 - down)
        tint = (0.55 + 0.45 * np.cos(turn + np.array([0, 2.1, 4.2]))) ** 2
        scene += edge.clip(0, 1)[..., None] * tint * 40 * 0.5 ** (lamp / 2)
    mips = [scene]
    while max(mips[-1].shape[:2]) > 1:
        mips.append(tent(mips[-1], tuple(max(side // 2, 1) for side in mips[-1].shape)))
    glow = mips.pop()
    for finer in reversed(mips):
        glow = 0.25 * finer + 0.75 * tent(glow, finer.shape)
    for strength in (0.25, 0):
        save(f"bloom-{strength}", to_screen(scene + strength * (glow - scene)))


def transparency() -> None:
    """Sorts every surface of every pixel, with no lists."""
    width, height, count = 160, 120, 9
    eye, axes = orbit(0.7, 4.8)
    y, x = np.mgrid[:height, :width]
    rays = (
        np.stack([x + 0.5 - width / 2, height / 2 - y - 0.5, np.full(x.shape, 1.5 * height)], -1)
        @ axes
    )
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    lamp = np.array([-0.5, 0.8, -0.4]) / np.linalg.norm([-0.5, 0.8, -0.4])
    depths, colours = [], []
    for turn in 2 * np.pi * np.arange(count) / count:
        centre = np.array([np.cos(turn), 0.3 * np.sin(2 * turn), np.sin(turn)])
        tint = (0.52 + 0.5 * np.cos(turn + np.array([0, 2.1, 4.2]))) ** 2
        middle = rays @ (centre - eye)
        chord = middle**2 - np.sum((centre - eye) ** 2) + 0.55**2
        for side in (-1, 1):
            depth = middle + side * np.sqrt(chord.clip(0))
            normal = -side * (eye + depth[..., None] * rays - centre) / 0.55
            facing = np.sum(normal * rays, -1, keepdims=True)
            rim = (1 + facing).clip(0, 1) ** 3
            gloss = ((rays - 2 * facing * normal) @ lamp).clip(0, 1)[..., None] ** 60
            alpha = 0.12 + 0.73 * rim
            colour = alpha * tint * (0.9 + 0.7 * (normal @ lamp)[..., None] + rim) + 2 * gloss
            depths.append(depth)
            colours.append(np.concatenate([colour, alpha], -1) * (chord > 0)[..., None])
    light = np.where((x // 10 ^ y // 10) & 1, 0.004, 0.05)[..., None]
    for layer in np.take_along_axis(np.array(colours), np.argsort(depths, 0)[::-1, ..., None], 0):
        light = layer[..., :3] + (1 - layer[..., 3:]) * light
    save("transparency", to_screen(light))


def mix(x: int) -> int:
    x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
    x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
    return x ^ x >> 16


def particles() -> None:
    """Keeps the sparks in a list, with no counters."""
    width, height, per_frame, step, floor = 64, 48, 2, 1 / 60, -0.8
    spark = np.dtype([("id", "u4"), ("position", "f8", 3), ("velocity", "f8", 3), ("life", "f8")])
    sparks = np.zeros(0, spark)
    eye, axes = orbit(0.25, 3.6)
    y, x = np.mgrid[:height, :width] + 0.5
    light = np.zeros((height, width, 3))
    for frame in range(120):
        light = np.floor(light * 3 / 4)
        sparks["velocity"][:, 1] -= 4 * step
        sparks["position"] += sparks["velocity"] * step
        below = sparks["position"][:, 1] < floor
        sparks["position"][below, 1] = 2 * floor - sparks["position"][below, 1]
        sparks["velocity"][below, 1] *= -0.4
        sparks["life"] -= step
        sparks = sparks[sparks["life"] > 0]
        for position, life in zip(sparks["position"], sparks["life"], strict=True):
            right, up, depth = axes @ (position - eye)
            across, down = (
                width / 2 + 1.5 * height * right / depth,
                height / 2 - 1.5 * height * up / depth,
            )
            falloff = (1 - np.hypot(x - across, y - down) / 2.5).clip(0, 1)
            colour = 0.9 * (life / 2.5) ** np.array([0.7, 2, 4]) * [1, 0.7, 0.5]
            light += np.floor(falloff[..., None] ** 3 * colour * 4096)
        for index in range(per_frame):
            number = frame * per_frame + index
            r = [(mix((mix(number) + n * 0x9E3779B9) % 2**32) >> 8) / 2**24 for n in range(1, 6)]
            angle = 2 * np.pi * (index % 5) / 5 + 1.5 * step * frame + 0.35 * r[0]
            spread = 0.45 + 0.25 * r[1]
            velocity = np.array([spread * np.cos(angle), 3.2 + 0.5 * r[2], spread * np.sin(angle)])
            new = (number, [0, floor, 0] + step * r[3] * velocity, velocity, 2.5 * r[4] ** 0.25)
            sparks = np.append(sparks, np.array([new], spark))
    save("particles", to_screen(np.array([0.0005, 0.0007, 0.002]) + light / 4096))
    np.save(HERE / "particles.npy", sparks)


if __name__ == "__main__":
    for example in (mandelbrot, julia, galaxy, pathtracer, blur, bloom, transparency, particles):
        example()
