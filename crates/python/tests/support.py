"""What several test files use."""

import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import groupshared as gs

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
REPOSITORY = EXAMPLES.parents[2]

RACE = """RWStructuredBuffer<uint> Out;
groupshared uint tile[64];
[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {
    tile[i] = i;
    Out[i] = tile[63 - i];
}"""


def source(declarations: str, body: str) -> str:
    """A shader of one thread to a group, in which `id` is `SV_DispatchThreadID`."""
    main = "[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID)"
    return f"{declarations}\n{main} {{ {body} }}"


def kernel(device: gs.Device, declarations: str, body: str, **options: Any) -> gs.Kernel:
    return device.kernel(gs.Shader(source=source(declarations, body), **options).compile())


def scaler(device: gs.Device, element: str = "float") -> gs.Kernel:
    declarations = f"RWStructuredBuffer<{element}> Values; float scale;"
    return kernel(device, declarations, "Values[id.x] *= scale;")


# A shell starts a background job with Ctrl-C ignored, which these interpreters would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def python(*arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs another interpreter, which is killed if it hangs."""
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def script(text: str, *arguments: str, **options: Any) -> str:
    """What a program prints, which must succeed. It may import this module."""
    path = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    done = python("-c", path + textwrap.dedent(text), *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
