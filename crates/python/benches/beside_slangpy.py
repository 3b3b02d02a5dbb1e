"""Times groupshared beside slangpy on lavapipe, and checks every result.

    pip install slangpy
    VK_DRIVER_FILES=/path/to/lvp_icd.x86_64.json python beside_slangpy.py

Each sample is a new process, with numpy imported already, and the contenders take turns. The table
has medians. Drivers keep their caches on disk, as they would for a user.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

SHADER = Path(__file__).resolve().parent.parent / "examples" / "scale.hlsl"
COUNT = 128
Values = NDArray[np.float32]

MEASURES = {
    "first": ("From `import` to a first result", 1e3, "ms"),
    "queued": ("A dispatch, of 101 before a wait", 1e6, "µs"),
    "waited": ("A dispatch and a wait", 1e6, "µs"),
    "array": ("An array there and back", 1e6, "µs"),
}


class Contender(Protocol):
    def dispatch(self, scale: float) -> None: ...
    def wait(self) -> None: ...
    def read(self) -> Values: ...
    def round_trip(self, values: Values, scale: float) -> None: ...


class Ours:
    def __init__(self, kind: Any, values: Values) -> None:
        import groupshared as gs

        self.device = gs.Device(kind, adapter="llvmpipe")
        self.kernel = self.device.kernel(SHADER)
        self.buffer = self.device.buffer(values)

    def dispatch(self, scale: float) -> None:
        self.kernel.run(threads=COUNT, Values=self.buffer, scale=scale)

    def wait(self) -> None:
        self.device.wait()

    def read(self) -> Values:
        return self.buffer.numpy()

    def round_trip(self, values: Values, scale: float) -> None:
        self.kernel.run(threads=COUNT, Values=values, scale=scale)


class Slang:
    """Through `ComputeKernel`, with validation and hot reloading off."""

    def __init__(self, values: Values) -> None:
        import slangpy as spy

        self.device = spy.Device(
            type=spy.DeviceType.vulkan, enable_rhi_validation=False, enable_hot_reload=False
        )
        if "llvmpipe" not in self.device.info.adapter_name:
            sys.exit("Vulkan's first adapter is not llvmpipe; see VK_DRIVER_FILES")
        source = SHADER.read_text().replace("float scale", "uniform float scale")
        module = self.device.load_module_from_source("scale", source)
        program = self.device.link_program([module], [module.entry_point("main")])
        self.kernel = self.device.create_compute_kernel(program)
        self.buffer = self.device.create_buffer(usage=spy.BufferUsage.unordered_access, data=values)

    def dispatch(self, scale: float) -> None:
        self.kernel.dispatch([COUNT, 1, 1], vars={"Values": self.buffer, "scale": scale})

    def wait(self) -> None:
        self.device.wait()

    def read(self) -> Values:
        return np.asarray(self.buffer.to_numpy().view(np.float32))

    def round_trip(self, values: Values, scale: float) -> None:
        self.buffer.copy_from_numpy(values)
        self.dispatch(scale)
        values[:] = self.read()


def seconds_each(step: Callable[[], None], read: Callable[[], Values], negations: int) -> float:
    """Each step negates the values so many times, which must come to an odd number in all."""
    before, times = read().copy(), []
    for _ in range(21 if negations > 1 else 501):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    np.testing.assert_array_equal(read(), -before)
    return statistics.median(times) / negations


def sample(name: str) -> dict[str, float]:
    values = np.arange(1, COUNT + 1, dtype=np.float32)
    start = time.perf_counter()
    it: Contender = Slang(values) if name == "slangpy" else Ours(name, values)
    it.dispatch(3.0)
    result = it.read()
    first = time.perf_counter() - start
    np.testing.assert_array_equal(result, 3 * values)

    def queued() -> None:
        for _ in range(101):
            it.dispatch(-1.0)
        it.wait()

    def waited() -> None:
        it.dispatch(-1.0)
        it.wait()

    return {
        "first": first,
        "queued": seconds_each(queued, it.read, 101),
        "waited": seconds_each(waited, it.read, 1),
        "array": seconds_each(lambda: it.round_trip(values, -1.0), lambda: values, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--sample", help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.sample:
        print(json.dumps(sample(flags.sample)))
        return

    samples: dict[str, list[dict[str, float]]] = {"slangpy": [], "cpu": [], "gpu": []}
    # The first round only warms the caches.
    for _ in range(flags.runs + 1):
        for name, taken in samples.items():
            text = subprocess.check_output([sys.executable, __file__, "--sample", name], text=True)
            taken.append(json.loads(text.splitlines()[-1]))

    print("| | slangpy on lavapipe | `cpu` | `gpu` on lavapipe |\n|---|---|---|---|")
    for key, (title, scale, unit) in MEASURES.items():
        theirs, *ours = (statistics.median(it[key] for it in own[1:]) for own in samples.values())
        cells = [f"{own * scale:.1f} {unit} ({theirs / own:.1f}x)" for own in ours]
        print(f"| {title} | {theirs * scale:.1f} {unit} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
