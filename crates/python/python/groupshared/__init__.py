"""Run HLSL compute shaders on numpy arrays, with Direct3D 11's rules.

    device = groupshared.Device("cpu")
    kernel = device.kernel("scale.hlsl")
    kernel.run(threads=len(values), Values=values, scale=3)

A `Shader` is source text with its options. One of its entry points compiles to a `Program`, which a
`Device` turns into a `Kernel`. A `Buffer`, `Texture` or `Canvas` stays on the device between runs.
"""

from typing import TYPE_CHECKING

from ._errors import (
    BindingError,
    CheckWarning,
    CompileError,
    CompileWarning,
    DeviceLostError,
    DeviceTimeoutError,
    Error,
    FileError,
    InternalError,
    InterruptError,
    InvalidError,
    JobError,
    OutOfMemoryError,
    UnavailableError,
    UnsupportedError,
)
from ._native import (
    VERSION,
    Bench,
    Buffer,
    Canvas,
    Device,
    Drawing,
    Font,
    FramePool,
    Interrupt,
    Job,
    JobTest,
    Kernel,
    Path,
    Pending,
    Program,
    Session,
    Shader,
    Table,
    Texture,
    devices,
)
from ._timer import Timer

if TYPE_CHECKING:
    from ._records import (
        Assignment,
        Call,
        CpuCode,
        DeviceInfo,
        Diagnostic,
        Finding,
        Label,
        Layout,
        LinearGradient,
        LineCost,
        Member,
        Output,
        OutputLine,
        RadialGradient,
        Resource,
        Sampler,
        ThreadId,
        Trace,
        TraceLine,
        Variant,
        Verdict,
    )
else:
    # Making these classes would take most of the time of an import.
    def __getattr__(name: str) -> type:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _records

        return getattr(_records, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = VERSION

__all__ = [
    "Assignment",
    "Bench",
    "BindingError",
    "Buffer",
    "Call",
    "Canvas",
    "CheckWarning",
    "CompileError",
    "CompileWarning",
    "CpuCode",
    "Device",
    "DeviceInfo",
    "DeviceLostError",
    "DeviceTimeoutError",
    "Diagnostic",
    "Drawing",
    "Error",
    "FileError",
    "Finding",
    "Font",
    "FramePool",
    "InternalError",
    "Interrupt",
    "InterruptError",
    "InvalidError",
    "Job",
    "JobError",
    "JobTest",
    "Kernel",
    "Label",
    "Layout",
    "LineCost",
    "LinearGradient",
    "Member",
    "OutOfMemoryError",
    "Output",
    "OutputLine",
    "Path",
    "Pending",
    "Program",
    "RadialGradient",
    "Resource",
    "Sampler",
    "Session",
    "Shader",
    "Table",
    "Texture",
    "ThreadId",
    "Timer",
    "Trace",
    "TraceLine",
    "UnavailableError",
    "UnsupportedError",
    "Variant",
    "Verdict",
    "devices",
]
