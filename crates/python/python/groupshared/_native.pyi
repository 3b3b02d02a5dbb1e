import os
import pathlib
from collections.abc import Callable, Mapping, Sequence
from types import GenericAlias
from typing import (
    Any,
    Final,
    Generic,
    Literal,
    NoReturn,
    Protocol,
    Self,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    final,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._records import (
    Color,
    Coverage,
    CpuCode,
    DeviceInfo,
    Diagnostic,
    Dimension,
    Finding,
    LinearGradient,
    LineCost,
    Member,
    Output,
    Point,
    RadialGradient,
    Resource,
    Sampler,
    Trace,
    Triple,
    Variant,
    Verdict,
)
from ._timer import Timer

__all__ = [
    "VERSION",
    "Bench",
    "Buffer",
    "Canvas",
    "Device",
    "Drawing",
    "Font",
    "FramePool",
    "Interrupt",
    "Job",
    "JobTest",
    "Kernel",
    "Path",
    "Pending",
    "Program",
    "Session",
    "Shader",
    "Table",
    "Texture",
    "command",
    "devices",
]

_T_co = TypeVar("_T_co", covariant=True)

class _DLPack(Protocol):
    def __dlpack__(self) -> Any: ...

_File: TypeAlias = str | os.PathLike[str]
_Data: TypeAlias = ArrayLike | _DLPack
_Counts: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]
_Entry: TypeAlias = Buffer | Texture | Sampler | str | None
_Mips: TypeAlias = int | Literal["all"]
_Kind: TypeAlias = Literal["auto", "gpu", "cpu", "check"]
_ColorSpace: TypeAlias = Literal["srgb", "linear_srgb"]
_SharePath: TypeAlias = Literal["auto", "shared", "staged", "upload"]
_Paint: TypeAlias = Color | LinearGradient | RadialGradient
_Value: TypeAlias = (
    _Data | _File | Buffer | Texture | Canvas | Sampler | Mapping[str, Any] | Sequence[Any] | None
)
_Includer: TypeAlias = Callable[[str, pathlib.Path], str | bytes | None]

class _DeviceOptions(TypedDict, total=False):
    wave_size: int | None
    timeout: float | None
    require: Sequence[str]
    require_limits: Mapping[str, int]
    adapter: str | None
    bound_loops: bool
    isa: Literal["avx512", "avx2", "portable"] | None
    threads: int | None
    find_non_finite: bool
    find_unwritten_outputs: bool

class _Language(TypedDict, total=False):
    defines: Mapping[str, object] | None
    hlsl_version: int | str | None
    profile: str | None
    enable_16bit_types: bool
    row_major: bool
    ieee_strict: bool

class _ShaderOptions(_Language, total=False):
    source: str | bytes | None
    bytecode: bytes | bytearray | None
    include: _File | Sequence[_File] | Mapping[str, str | bytes] | _Includer | None
    unity_project: _File | None
    debuggable: bool

class _Changes(_Language, total=False):
    include: _File | Sequence[_File] | None
    constants: Mapping[str, ArrayLike]
    resources: Mapping[str, _Data | _File]
    layers: Mapping[str, str]
    sizes: Mapping[str, _Counts]
    formats: Mapping[str, str]
    counters: Mapping[str, int]
    samplers: Mapping[str, Sampler | str]
    save: Mapping[str, _File]
    entry: str | None
    threads: _Counts | None
    groups: _Counts | None
    frames: int | None

VERSION: Final[str]

def command(arguments: Sequence[str]) -> int:
    """Runs the `groupshared` command, which takes over the process, and returns its exit status."""

def devices() -> list[DeviceInfo]:
    """Describes each GPU adapter, each instruction set of the CPU, and the checker. This loads
    the GPU drivers.
    """

@final
class Device:
    """Somewhere to keep resources and run kernels. Commands take effect in the order of the
    calls.

    `auto` takes a hardware GPU if there is one, and else `cpu`. `check` is an interpreter that
    finds races. An option that does not concern the device is ignored.
    """
    def __new__(cls, kind: _Kind = "auto", **options: Unpack[_DeviceOptions]) -> Self: ...
    @property
    def kind(self) -> Literal["gpu", "cpu", "check"]:
        """`gpu`, `cpu` or `check`."""
    @property
    def info(self) -> DeviceInfo:
        """Its name, features and limits."""
    @property
    def timeout(self) -> float | None:
        """The seconds that one dispatch may take, or on a GPU be waited for. It can be assigned."""
    @timeout.setter
    def timeout(self, seconds: float | None) -> None: ...
    @property
    def compile_time(self) -> float:
        """The seconds that it has spent generating code, which a first dispatch may add to."""
    def kernel(
        self,
        shader: _File | Shader | Program | None = None,
        entry: str | Variant | None = None,
        **options: Unpack[_ShaderOptions],
    ) -> Kernel:
        """Compiles an entry point for this device, from a file, `source`, `bytecode`, a `Shader`
        or a `Program`.

        `entry` may be left out if there is only one. The other options are those of `Shader`.
        What the compiler warns of is a `CompileWarning`.
        """
    def buffer(
        self, data: _Data | _File, dtype: DTypeLike | None = None, *, layer: str | None = None
    ) -> Buffer:
        """A buffer with a copy of an array or a file, or with so many elements of zeros.

        It keeps an array's dtype and shape, or converts by value to `dtype`. That must be what
        the shader declares, which `Kernel.buffer` sees to.
        """
    def texture(
        self,
        data: _Data | _File | None = None,
        *,
        size: _Counts | None = None,
        format: str | None = None,
        dimension: Dimension | None = None,
        mips: _Mips | None = None,
        samples: int = 1,
        layer: str | None = None,
    ) -> Texture:
        """A texture with a copy of an array or a file, or of zeros with a `size`, width first.

        The format defaults to the nearest to the contents, or else `R8G8B8A8_UNORM`. An array is
        2D unless `dimension` says otherwise. Mips that the contents lack are zero. With `samples`,
        an array has an axis for them after the width.
        """
    def table(self, entries: Sequence[_Entry] | Mapping[int, _Entry] | None = None) -> Table:
        """A table for unbounded arrays and heaps, with the entries of a list or of a mapping from
        indices.
        """
    def canvas(
        self, size: Sequence[int], *, color_space: _ColorSpace = "srgb", path: _SharePath = "auto"
    ) -> Canvas:
        """A transparent texture of `(width, height)` that the CPU draws into in place."""
    def frame_pool(
        self,
        size: Sequence[int],
        frames: int = 3,
        *,
        color_space: _ColorSpace = "srgb",
        path: _SharePath = "auto",
    ) -> FramePool:
        """Canvases in rotation, so that the CPU draws one while a GPU reads others."""
    def flush(self) -> None:
        """Starts the queued commands without waiting for them."""
    def wait(self) -> None:
        """Waits until every earlier command has finished."""
    def fence(self) -> Pending[None]:
        """A marker that is done when every earlier command has finished."""
    def timestamp(self) -> Pending[float]:
        """The device's clock in seconds, from an arbitrary start, when every earlier command had
        finished.
        """
    def timer(self) -> Timer:
        """A context manager that times the commands in its block by the device's clock."""
    def take_findings(self) -> list[Finding]:
        """The mistakes that dispatches have made since the last call.

        Every device reports a failed `assert`, and only `check` looks for the rest.
        """
    def take_output(self) -> Output:
        """What shaders have printed since the last call."""

@final
class Shader:
    """An HLSL file with the options to compile it with, or FXC's bytecode. It belongs to no
    device.

    With `source` or `bytecode`, `path` only names it. The file and its includes are read once,
    and a pickle holds them all.
    """
    def __new__(cls, path: _File | None = None, **options: Unpack[_ShaderOptions]) -> Self: ...
    @staticmethod
    def _restore(
        path: str,
        contents: bytes,
        is_bytecode: bool,
        options: dict[str, Any],
        includes: Sequence[Any],
    ) -> Shader: ...
    @property
    def path(self) -> pathlib.Path:
        """The file's path or name."""
    @property
    def is_bytecode(self) -> bool:
        """Whether it is compiled already."""
    @property
    def files(self) -> list[pathlib.Path]:
        """The file and every include that was read from disk: what to watch in order to reload
        it.
        """
    @property
    def entry_points(self) -> list[str]:
        """The names of `#pragma kernel` if there are any, or else of the functions with
        `[numthreads]`.
        """
    def disassemble(self) -> str | None:
        """The listing of bytecode, or `None` for source."""
    def variants(self, coverage: Coverage = "defaults") -> list[Variant]:
        """What Unity's pragmas make of the file. Without any, there is one for each entry point."""
    def compile(self, entry: str | Variant | None = None) -> Program:
        """Compiles an entry point or a variant, without a device. `None` stands for the only
        entry point.
        """

@final
class Program:
    """One entry point of a `Shader`, to inspect, to export, or to load on any number of devices."""
    @property
    def shader(self) -> Shader:
        """The shader that it is from."""
    @property
    def name(self) -> str:
        """The entry point's name."""
    @property
    def group_size(self) -> Triple:
        """The threads in a group along each axis, from `[numthreads]`."""
    @property
    def wave_sizes(self) -> tuple[int, int] | None:
        """The least and greatest wave size that `[WaveSize]` allows, if it is there."""
    @property
    def groupshared_bytes(self) -> int:
        """The bytes of `groupshared` memory that it reaches."""
    @property
    def resources(self) -> dict[str, Resource]:
        """Every resource that the file declares, by name. Loose constants are in `$Globals`."""
    @property
    def constants(self) -> dict[str, Member]:
        """The members of all its constant buffers, by name."""
    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What the compiler warned of."""
    @property
    def includes(self) -> list[pathlib.Path]:
        """The includes that were read from disk."""
    def to_spirv(self) -> bytes:
        """Translates to SPIR-V for Vulkan, as the bytes of a `.spv` file. It needs no GPU."""
    def to_msl(self) -> str:
        """Translates to the Metal Shading Language. It needs no GPU."""
    def to_wgsl(self) -> str:
        """Translates to WGSL. It needs no GPU."""

@final
class Kernel:
    """An entry point compiled for one device, perhaps with some of its variables bound.

    Any number of threads may run it at once.
    """
    @property
    def program(self) -> Program:
        """Its reflection, warnings and exports."""
    @property
    def device(self) -> Device:
        """The device that runs it."""
    @property
    def group_size(self) -> Triple:
        """The threads in a group along each axis, from `[numthreads]`."""
    @property
    def resources(self) -> dict[str, Resource]:
        """Every resource that the file declares, by name. Loose constants are in `$Globals`."""
    def run(
        self,
        bindings: Mapping[str, _Value] | None = None,
        /,
        *,
        threads: _Counts | None = None,
        groups: _Counts | None = None,
        indirect: Buffer | None = None,
        **named: _Value,
    ) -> None:
        """Runs enough groups for so many `threads`, so many `groups`, or as many as an
        `indirect` buffer says.

        Counts start with x. Resources and constants go by keyword, or in `bindings` if Python
        cannot spell their names. An array is converted by value, and updated if the shader can
        write it. With no such array, a GPU is not waited for.
        """
    def trace(
        self,
        thread: _Counts,
        bindings: Mapping[str, _Value] | None = None,
        /,
        *,
        threads: _Counts | None = None,
        groups: _Counts | None = None,
        max_lines: int = 1000,
        **named: _Value,
    ) -> Trace:
        """The lines that the thread with an `SV_DispatchThreadID` would run, with what they
        assign.

        It needs the device `check` and a shader that is `debuggable`. Nothing is changed.
        """
    def line_costs(
        self,
        bindings: Mapping[str, _Value] | None = None,
        /,
        *,
        threads: _Counts | None = None,
        groups: _Counts | None = None,
        **named: _Value,
    ) -> list[LineCost]:
        """What each line would cost a plain GPU, the dearest first. It needs `check`, and
        changes nothing.
        """
    def bind(self, bindings: Mapping[str, _Value] | None = None, /, **named: _Value) -> Kernel:
        """The same kernel with these variables bound for every `run`, which may still replace
        them.

        Constants are taken now. An array is taken, and updated, at each run.
        """
    def buffer(
        self, name: str, data: _Data | _File, *, format: str | None = None, layer: str | None = None
    ) -> Buffer:
        """A buffer laid out for a variable, from an array or a file by value, or of so many zero
        elements.

        It has a counter if the variable needs one, which starts full for a consume buffer.
        """
    def texture(
        self,
        name: str,
        data: _Data | _File | None = None,
        *,
        size: _Counts | None = None,
        format: str | None = None,
        mips: _Mips | None = None,
        samples: int = 1,
        layer: str | None = None,
    ) -> Texture:
        """A texture of a variable's dimension and type, from an array or a file, or of zeros
        with a `size`.
        """
    def cpu_code(self) -> list[CpuCode]:
        """What the `cpu` device made of it: one for each set of formats and samplers that it has
        run with.
        """

@final
class Buffer:
    """Elements that stay on a device, or a view of some of them.

    `buffer[4:8]` is a view. The shader's declaration decides whether a buffer is structured,
    typed, byte-address or constant, and whether it is written.
    """
    @property
    def device(self) -> Device:
        """The device that holds it."""
    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the array that `numpy` returns."""
    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of that array."""
    @property
    def nbytes(self) -> int:
        """Its size on the device."""
    @property
    def format(self) -> str | None:
        """The format in which a typed buffer's texels are read and written, if one was chosen."""
    @property
    def count(self) -> int:
        """The hidden counter's value, after earlier commands. It can be assigned."""
    @count.setter
    def count(self, count: int) -> None: ...
    @property
    def counter(self) -> Buffer:
        """The hidden counter as a buffer of one `uint32`, to copy without waiting."""
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> Buffer: ...
    def cast(self, dtype: DTypeLike) -> Buffer:
        """A view of the same bytes as a row of elements of another dtype. With `bytes` it suits
        any variable.
        """
    def with_format(self, format: str) -> Buffer:
        """A view whose bytes a `Buffer<T>` or `RWBuffer<T>` takes for texels of a DXGI format."""
    def with_counter(self, count: int = 0) -> Buffer:
        """A view with a new hidden counter, for `Append`, `Consume` and `IncrementCounter`."""
    def numpy(self) -> NDArray[Any]:
        """Waits for earlier commands and returns a copy of the elements."""
    def numpy_async(self) -> Pending[NDArray[Any]]:
        """Starts `numpy` without waiting. Later commands do not show in the result."""
    def view(self) -> NDArray[Any]:
        """An array over the very memory that kernels use, on `cpu` and `check`. It keeps that
        memory alive.
        """
    def tobytes(self) -> bytes:
        """Waits for earlier commands and returns the bytes as the device has them."""
    def write(self, data: _Data) -> None:
        """Replaces the leading elements, converting by value. Earlier commands see the old ones."""
    def fill(self, value: ArrayLike) -> None:
        """Sets every element to one value: a number for all its scalars, or one for each."""
    def clear(self) -> None:
        """Sets every byte to zero. The counter stays as it is."""
    def copy_to(self, target: Buffer) -> None:
        """Copies the bytes to the start of another buffer of the device, without waiting."""
    def save(self, path: _File) -> None:
        """Writes a `.npy`, `.npz`, `.csv`, `.tsv` or `.bin` file, whole or not at all."""
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __reduce__(self) -> NoReturn: ...

@final
class Table:
    """Buffers, textures and samplers by index, for an unbounded array or a descriptor heap.

    Fill it once, as `table[3000] = texture`, and bind it to any number of variables. An entry that
    is empty or that does not suit a declaration reads as zeros there.
    """
    @property
    def device(self) -> Device:
        """The device that holds it."""
    def set(self, index: int, resource: _Entry, *, read_only: bool = False) -> None:
        """Puts a buffer, a texture or a sampler at an index, or with `None` leaves it empty.

        No `RW` declaration sees an entry that is `read_only`, which saves a GPU from copying
        textures.
        """
    def starting_at(self, first: int) -> Table:
        """A view of the same entries whose index 0 is this one's `first`."""
    def __setitem__(self, index: int, resource: _Entry, /) -> None: ...
    def __delitem__(self, index: int, /) -> None: ...
    def __reduce__(self) -> NoReturn: ...

@final
class Texture:
    """Texels that stay on a device, or a view of some of their mips and slices.

    Sizes and origins start with x, as in a shader. Arrays are `(height, width, channels)`, with
    depth or slices in front and any samples after the width, and hold the view's first mip.
    """
    @property
    def device(self) -> Device:
        """The device that holds it."""
    @property
    def size(self) -> tuple[int, ...]:
        """The width, height, and depth or slices of the first mip, as far as it has them."""
    @property
    def dimension(self) -> Dimension:
        """Which axes it has."""
    @property
    def format(self) -> str:
        """DXGI's name for its format, such as `R8G8B8A8_UNORM`."""
    @property
    def mip_count(self) -> int:
        """The number of mips."""
    @property
    def samples(self) -> int:
        """The samples in each texel."""
    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the array that `numpy` returns."""
    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of that array."""
    def mip(self, index: int) -> Texture:
        """A view of one mip."""
    def mips(self, start: int, stop: int | None = None) -> Texture:
        """A view of the mips from `start` up to `stop`, or to the last."""
    def slice(self, index: int) -> Texture:
        """A view of one slice of an array, one face of a cube, or one depth slice."""
    def slices(self, start: int, stop: int | None = None) -> Texture:
        """A view of the slices from `start` up to `stop`, or to the last."""
    def with_format(self, format: str) -> Texture:
        """A view of the same bits in another format with texels of the same size."""
    def numpy(self, *, origin: _Counts | None = None, size: _Counts | None = None) -> NDArray[Any]:
        """Waits for earlier commands and returns a copy of the texels, or of a box of them.

        Channels are in the order red, green, blue, alpha. 8-bit UNORM is `uint8`, and other
        normalised or packed formats are `float32`.
        """
    def numpy_async(
        self, *, origin: _Counts | None = None, size: _Counts | None = None
    ) -> Pending[NDArray[Any]]:
        """Starts `numpy` without waiting. Later commands do not show in the result."""
    def tobytes(self) -> bytes:
        """Waits for earlier commands and returns the bits of the texels, tightly packed."""
    def write(self, data: _Data, *, origin: _Counts | None = None) -> None:
        """Replaces all the texels, converting by value. With an `origin`, the array may be
        smaller.
        """
    def fill(
        self, color: ArrayLike, *, origin: _Counts | None = None, size: _Counts | None = None
    ) -> None:
        """Sets every texel of every mip, or a box of the first, as a shader's store of `color`
        would.

        One number stands for all four channels. Otherwise a missing colour is 0 and a missing
        alpha 1.
        """
    def clear(self) -> None:
        """Sets every byte of every mip to zero."""
    def copy_to(
        self,
        target: Texture,
        *,
        origin: _Counts | None = None,
        size: _Counts | None = None,
        at: _Counts | None = None,
    ) -> None:
        """Copies the bits of every mip to a texture of the same shape, or those of a box to
        `at`.
        """
    def generate_mips(self) -> None:
        """Makes each mip from the one before, by linear filtering."""
    def save(self, path: _File) -> None:
        """Writes a picture, or a `.dds`, `.ktx2`, `.npy`, `.npz` or `.bin` file, whole or not at
        all.
        """
    def _repr_png_(self) -> bytes: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __reduce__(self) -> NoReturn: ...

@final
class Canvas:
    """A 2D `R8G8B8A8_UNORM` texture with premultiplied alpha, which the CPU reads and writes in
    place.

    It is bound like any texture.
    """
    @property
    def device(self) -> Device:
        """The device that reads it."""
    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
    @property
    def row_pitch(self) -> int:
        """Bytes from one row to the next, which the device chose."""
    @property
    def color_space(self) -> _ColorSpace:
        """What the colour bytes mean. Nothing converts them."""
    @property
    def path(self) -> _SharePath:
        """How the pixels reach a shader: `shared`, `staged` or `upload`."""
    @property
    def bytes_copied(self) -> int:
        """The bytes of pixels copied so far between the CPU's memory and the shaders', both
        ways.
        """
    @property
    def age(self) -> int | None:
        """For a frame of a pool, how many frames ago its contents were drawn, if they ever were."""
    def view(self) -> NDArray[np.uint8]:
        """A `(height, width, 4)` array over the pixels themselves. It keeps their memory alive.

        While it lives, each dispatch that binds the canvas sees what was drawn there and is
        waited for, so that the array shows what the shader wrote.
        """
    def view_bytes(self) -> memoryview:
        """As `view`, but all `row_pitch * height` bytes, for a library that takes a buffer and a
        stride.
        """
    def numpy(self) -> NDArray[np.uint8]:
        """Waits for earlier commands and returns a copy of the pixels."""
    def draw(self, drawing: Drawing) -> None:
        """Draws over the pixels, and empties the drawing. After a mistake in it, nothing is
        drawn.
        """
    def copy_to(self, target: Texture) -> None:
        """Copies the pixels to a texture of the same size with texels of four bytes."""
    def save_png(self, path: _File) -> None:
        """Writes a PNG file, in which alpha is no longer premultiplied."""
    def _repr_png_(self) -> bytes: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __reduce__(self) -> NoReturn: ...

@final
class FramePool:
    """Canvases in rotation. One goes back to the pool when it and all arrays over it are
    dropped.
    """
    def acquire(self) -> Canvas:
        """The canvas that was dropped longest ago, after waiting for the device to finish with
        it.
        """
    def try_acquire(self) -> Canvas | None:
        """A canvas that the device has finished with, if there is one. This never waits."""

@final
class Drawing:
    """Commands that are recorded, and then given to `Canvas.draw`. Keep one, as it caches
    glyphs.

    Coordinates are pixels from the top left. Colours are three or four numbers from 0 to 1.
    """
    def __new__(cls) -> Self: ...
    def clear(self, color: Color, rect: Sequence[int] | None = None) -> None:
        """Replaces every pixel, or those of `(x, y, width, height)`, whatever the transform and
        clips.
        """
    def fill(self, path: Path, paint: _Paint) -> None:
        """Paints the inside of a path."""
    def stroke(
        self,
        path: Path,
        paint: _Paint,
        width: float = 1.0,
        *,
        cap: Literal["butt", "round", "square"] = "butt",
        join: Literal["miter", "round", "bevel"] = "miter",
        dashes: Sequence[float] | None = None,
        dash_offset: float = 0.0,
    ) -> None:
        """Paints along a path. `dashes` are the lengths of dashes and gaps in turn."""
    def text(
        self,
        text: str,
        at: Point,
        paint: _Paint,
        font: Font,
        size: float,
        *,
        wrap: float | None = None,
    ) -> None:
        """Paints text of `size` pixels to the em, with its top left corner `at` a point and
        lines up to `wrap` wide.
        """
    def image(self, pixels: _Data, rect: Sequence[float], *, premultiplied: bool = False) -> None:
        """Paints a `(height, width, channels)` array, stretched over `(x, y, width, height)`."""
    def clip(self, path: Path) -> None:
        """Keeps later figures inside a path, until the next `restore`."""
    def translate(self, x: float, y: float) -> None:
        """Moves later figures."""
    def scale(self, x: float, y: float) -> None:
        """Scales later figures about the present origin."""
    def rotate(self, radians: float) -> None:
        """Turns later figures clockwise about the present origin."""
    def transform(self, matrix: Sequence[float]) -> None:
        """With `(a, b, c, d, e, f)`, takes each later `(x, y)` to `(ax + cy + e, bx + dy + f)`."""
    def save(self) -> None:
        """Remembers the transform and clips."""
    def restore(self) -> None:
        """Goes back to the transform and clips of the matching `save`."""

@final
class Path:
    """Outlines to fill, stroke or clip with. The methods change it and return it, so they chain."""
    def __new__(cls, *, even_odd: bool = False) -> Self: ...
    def rect(self, x: float, y: float, width: float, height: float, radius: float = 0.0) -> Self:
        """Adds a rectangle, perhaps with round corners."""
    def ellipse(self, x: float, y: float, width: float, height: float) -> Self:
        """Adds the ellipse that fills a rectangle."""
    def circle(self, center: Point, radius: float) -> Self:
        """Adds a circle."""
    def move_to(self, to: Point) -> Self:
        """Starts a new contour."""
    def line_to(self, to: Point) -> Self:
        """Adds a straight line."""
    def quad_to(self, control: Point, to: Point) -> Self:
        """Adds a quadratic curve."""
    def cubic_to(self, first: Point, second: Point, to: Point) -> Self:
        """Adds a cubic curve."""
    def close(self) -> Self:
        """Joins the contour's end to its start."""

@final
class Font:
    """An installed family such as `sans-serif`, a font file's `pathlib.Path`, or its bytes."""
    def __new__(cls, font: _File | bytes | None = None) -> Self: ...
    @property
    def family(self) -> str:
        """The name of its family."""
    def measure(
        self, text: str, size: float, *, wrap: float | None = None
    ) -> tuple[float, float, float]:
        """The width and height of some text, and the distance from its top to its first
        baseline.
        """

@final
class Pending(Generic[_T_co]):
    """A read-back, fence or timestamp that the device has yet to reach."""
    @classmethod
    def __class_getitem__(cls, key: Any) -> GenericAlias: ...
    def done(self) -> bool:
        """Whether `result` would return at once. This starts the work that it depends on."""
    def result(self) -> _T_co:
        """Waits for the result. Later calls return the same."""

@final
class Interrupt:
    """Lets other threads stop the kernels of the thread that makes it, on `cpu` and `check`."""
    def __new__(cls) -> Self: ...
    def set(self) -> None:
        """Makes the thread's running dispatch, and each later one, raise `InterruptError`."""
    def clear(self) -> None:
        """Lets the thread's dispatches run again. Call it between them."""
    def is_set(self) -> bool:
        """Whether it is set."""

@final
class Job:
    """A job file: resources, constants and the passes that use them.

    With `text`, the file need not exist. Paths in the job count from its folder either way.
    """
    def __new__(cls, path: _File | None = None, text: str | None = None) -> Self: ...
    @property
    def path(self) -> pathlib.Path:
        """The job file."""
    def run(self, device: Device | None = None, **changes: Unpack[_Changes]) -> Session:
        """Runs every frame and writes the job's `save` files, which appear together or not at
        all.

        The device defaults to the one that the job asks for. Each change replaces what the job
        says, for this run alone.
        """
    def start(self, device: Device | None = None, **changes: Unpack[_Changes]) -> Session:
        """Makes the resources and runs the setup, for `Session.step` to go on from. Nothing is
        saved.
        """
    def __getnewargs__(self) -> tuple[str, str | None]: ...

@final
class Session:
    """A job's resources on a device, which keep their contents from frame to frame.

    `session[name]` is a copy of one as an array. Of an append buffer, it has what was appended.
    """
    @property
    def device(self) -> Device:
        """Where it runs."""
    @property
    def outputs(self) -> list[str]:
        """The names of the resources that a shader writes."""
    def step(self, *, time: float | None = None, mouse: Sequence[float] | None = None) -> None:
        """Runs the passes once more. `iTime` defaults to 60 frames a second, and `iMouse` to
        zeros.
        """
    def __getitem__(self, name: str, /) -> NDArray[Any]: ...
    def buffer(self, name: str) -> Buffer:
        """The buffer that a name now stands for, with its counter."""
    def texture(self, name: str) -> Texture:
        """The texture that a name now stands for."""
    def take_findings(self) -> list[Finding]:
        """The device's findings, without those that the job allows."""
    def __reduce__(self) -> NoReturn: ...

@final
class JobTest:
    """One test of a job file. It is compiled when it is first run."""
    @staticmethod
    def all_in(path: _File) -> list[JobTest]:
        """The tests of a file. There are none if it expects nothing, or is some other program's
        TOML.
        """
    @property
    def name(self) -> str:
        """The file's path, then `::` and the name of its `[[test]]`, then its case of a matrix."""

@final
class Bench:
    """A kind of device that tests run on, opened once for each wave size that they ask for.

    `wave_sizes` replaces each job's own. `differences` is a folder for pictures of textures that
    differ. The other options are those of `Device`.
    """
    def __new__(
        cls,
        kind: _Kind = "auto",
        *,
        wave_sizes: Sequence[int] | None = None,
        deny_warnings: bool = False,
        differences: _File | None = None,
        **options: Unpack[_DeviceOptions],
    ) -> Self: ...
    def run(self, test: JobTest, *, bless: bool = False) -> list[Verdict]:
        """Runs a test, and gives a verdict for each wave size. There is none if it is for other
        devices.

        With `bless`, results that differ are written to the job or its files as the expected
        ones.
        """
