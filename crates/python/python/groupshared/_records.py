"""Plain values. The compiled module fills their fields by position."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np

Triple: TypeAlias = tuple[int, int, int]
Point: TypeAlias = Sequence[float]
Color: TypeAlias = Sequence[float]
Filter: TypeAlias = Literal["point", "linear"]
AddressMode: TypeAlias = Literal["clamp", "wrap", "mirror", "mirror_once", "border"]
Comparison: TypeAlias = Literal[
    "never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"
]
Coverage: TypeAlias = Literal["defaults", "each_keyword", "all_combinations"]
Dimension: TypeAlias = Literal["1d", "1d_array", "2d", "2d_array", "3d", "cube", "cube_array"]


@dataclass(frozen=True)
class Sampler:
    """How a shader filters a texture and what it reads outside it. It belongs to no device."""

    filter: Filter | tuple[Filter, Filter, Filter] = "linear"
    """One for all, or one each for minifying, for magnifying and between mips."""
    address: AddressMode | tuple[AddressMode, AddressMode, AddressMode] = "clamp"
    """One for all, or one each for u, v and w."""
    _: KW_ONLY
    border: tuple[float, float, float, float] = (0, 0, 0, 0)
    lod_bias: float = 0
    min_lod: float = -math.inf
    max_lod: float = math.inf
    anisotropy: int = 1
    """The most taps, from 1 to 16. Above 1, every filter is linear."""
    compare: Comparison | None = None
    """The test that a `SamplerComparisonState` needs."""


class LinearGradient(NamedTuple):
    """Colours that change along a line. Each stop is a position from 0 to 1 and a colour."""

    start: Point
    end: Point
    stops: Sequence[tuple[float, Color]]


class RadialGradient(NamedTuple):
    """Colours that change from a centre out to a circle, with stops as for `LinearGradient`."""

    center: Point
    radius: float
    stops: Sequence[tuple[float, Color]]


class DeviceInfo(NamedTuple):
    """What a device is and what it can do."""

    kind: Literal["gpu", "cpu", "check"]
    name: str
    """The adapter, or the instruction set."""
    driver: str
    """The graphics API and driver, or the thread count."""
    is_software: bool
    """Whether a graphics driver emulates this GPU on the CPU."""
    features: frozenset[str]
    """Such as `doubles` and `waves`."""
    limits: Mapping[str, int]
    """Such as `buffer_bytes` and `texture_side`."""
    wave_sizes: tuple[int, int]
    """The least and the greatest."""


class Label(NamedTuple):
    """A place that a diagnostic points at. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    caption: str


@dataclass(frozen=True, repr=False)
class Diagnostic:
    """An error or warning about a shader. It prints with its source lines."""

    severity: Literal["error", "warning"]
    message: str
    """The headline."""
    labels: tuple[Label, ...]
    """The place at fault, if there is one, and then any related places."""
    notes: tuple[str, ...]
    text: str
    """All of it, as a compiler shows it."""

    @property
    def file(self) -> str | None:
        """The file of the place at fault."""
        return self.labels[0].file if self.labels else None

    @property
    def line(self) -> int | None:
        """Its line, from 1."""
        return self.labels[0].line if self.labels else None

    @property
    def column(self) -> int | None:
        """Its column, from 1."""
        return self.labels[0].column if self.labels else None

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        place = f" at {self.file}:{self.line}" if self.labels else ""
        return f"<groupshared.{type(self).__name__}{place}: {self.message}>"


class ThreadId(NamedTuple):
    """One thread of a dispatch."""

    group: Triple
    """`SV_GroupID`"""
    thread: Triple
    """`SV_GroupThreadID`"""


class Call(NamedTuple):
    """A call that led to a finding: the function that is called, and where."""

    function: str
    file: str
    line: int
    column: int


@dataclass(frozen=True, repr=False)
class Finding(Diagnostic):
    """A mistake that a kernel made while it ran. One stands for all at the same lines."""

    kind: str
    """Such as `race`, `uninitialized` or `assert-failed`."""
    kernel: str
    """The entry point's name."""
    element: str | None
    """The variable and its element, such as `tile[3][5]`, at the first occurrence."""
    threads: tuple[ThreadId, ...]
    """Those of the first occurrence, in the order of the labels."""
    calls: tuple[tuple[Call, ...], ...]
    """The calls that led to each of the first labels, innermost first."""
    hidden_by_lockstep: bool
    """Whether every occurrence of this race was within one wave of 32 lanes."""
    count: int
    """How often it happened."""


class OutputLine(NamedTuple):
    """One call of `printf`."""

    thread: Triple
    """`SV_DispatchThreadID`"""
    text: str

    def __str__(self) -> str:
        return f"{list(self.thread)} {self.text}"


@dataclass(frozen=True)
class Output:
    """The lines that shaders have printed: by dispatch, then by thread, then in order."""

    lines: tuple[OutputLine, ...]
    dropped: int
    """How many more there were than there was room for."""

    def __iter__(self) -> Iterator[OutputLine]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        rest = [f"and {self.dropped} more"] if self.dropped else []
        return "\n".join([*map(str, self.lines), *rest])


class Layout(NamedTuple):
    """Where the parts of a type lie in a buffer."""

    type: str
    """As HLSL spells it."""
    size: int
    dtype: np.dtype[Any]
    """Holds its values, with matrices row by row. Its offsets need not be the shader's."""
    members: tuple[Member, ...]
    """Those of a struct or a constant buffer."""
    element: Layout | None
    """That of an array."""
    stride: int | None
    """Bytes between the elements of an array, or the stored rows or columns of a matrix."""
    row_major: bool
    """Whether it is a matrix that is stored row by row."""


class Member(NamedTuple):
    """A member of a struct or a constant buffer."""

    name: str
    offset: int
    layout: Layout

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of its layout."""
        return self.layout.dtype


@dataclass(frozen=True)
class Resource:
    """A resource that a shader declares."""

    name: str
    """Each element of an array of up to 1,024 resources is one of its own, such as `maps[2]`."""
    type: str
    """As HLSL spells it, such as `RWTexture2D<unorm float4>`."""
    kind: Literal["constants", "structured", "byte_address", "typed", "texture", "sampler"]
    register: str
    """Such as `t0` or `u1, space2`."""
    used: bool
    """Whether the entry point reaches it. If not, it need not be bound."""
    writable: bool
    has_counter: bool
    dtype: np.dtype[Any] | None
    """Holds one element or texel, so `np.zeros(n, dtype)` suits it. A sampler has none."""
    dimension: Dimension | None
    """That of a texture."""
    format: str | None
    """The format that holds the declared type of a texture or a typed buffer."""
    layout: Layout | None = field(repr=False)
    """That of a structured buffer's element, or of a constant buffer."""
    defaults: bytes | None = field(repr=False)
    """What a constant buffer holds before anything is set."""
    table: str | None
    """For what takes a `Table`, its dimensions as declared, such as `[]`."""


class Variant(NamedTuple):
    """An entry point with the macros that Unity's pragmas define for it."""

    entry: str
    defines: tuple[tuple[str, str], ...]
    coverage: Coverage
    """The list that it is from."""


class CpuCode(NamedTuple):
    """One compilation of a kernel for `cpu`, for people to read. It may change in any version."""

    lane_ir: str
    vector_ir: str
    machine_code: str
    statistics: Mapping[str, int]


class Assignment(NamedTuple):
    """What a line stored, such as `tile[3][5]` and `0.25`. A function's result is `return`."""

    name: str
    value: str
    is_dropped: bool
    """Whether the index was out of range, so that nothing was written."""


class TraceLine(NamedTuple):
    """One run of one line."""

    file: str
    line: int
    text: str
    function: str
    depth: int
    """The calls between the entry point and here."""
    assignments: tuple[Assignment, ...]


@dataclass(frozen=True, repr=False)
class Trace:
    """What one thread did. It prints with a line for each line."""

    thread: Triple
    lines: tuple[TraceLine, ...]
    is_cut: bool
    """Whether the thread ran more lines than these."""
    text: str

    def __repr__(self) -> str:
        return self.text


class LineCost(NamedTuple):
    """What one line would cost a plain GPU over a whole dispatch, by a model without caches."""

    file: str
    line: int
    text: str
    cost: int
    """All that follows in one figure, whose unit is one operation by one thread."""
    operations: int
    idle_lanes: int
    """The operations that threads sat out because this line parted them from their wave."""
    bytes: int
    """To and from buffers and textures."""
    bank_conflicts: int
    uncoalesced: int
    """The sectors fetched beyond those that neighbouring addresses would take."""


class Verdict(NamedTuple):
    """What came of one run of a job's test."""

    name: str
    device: str
    """The kind of device, and the wave size if one was chosen."""
    seconds: float
    outcome: Literal["passed", "blessed", "skipped", "failed"]
    reasons: tuple[str, ...]
    """Why it failed or was skipped."""
    warnings: tuple[Finding, ...]
    """The checker's warnings that were neither expected, allowed nor denied."""

    def __str__(self) -> str:
        return "\n".join([f"{self.name} [{self.device}] {self.outcome}", *self.reasons])
