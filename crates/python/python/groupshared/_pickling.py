"""What pickles call. A process keeps its last results, so a stream of tasks compiles once."""

import os
from functools import lru_cache
from typing import Any

from ._native import Device, Kernel, Program, Shader
from ._records import Variant

Pairs = tuple[tuple[str, Any], ...]


def _keywords(options: Pairs) -> dict[str, Any]:
    """Mappings travel as pairs, which can be hashed."""
    mappings = ("defines", "require_limits")
    return {name: dict(value) if name in mappings else value for name, value in options}


@lru_cache(maxsize=16)
def device(kind: Any, options: Pairs) -> Device:
    return Device(kind, **_keywords(options))


@lru_cache(maxsize=128)
def shader(
    path: str, contents: bytes, is_bytecode: bool, options: Pairs, includes: tuple[Any, ...]
) -> Shader:
    return Shader._restore(path, contents, is_bytecode, _keywords(options), includes)


@lru_cache(maxsize=128)
def program(shader: Shader, entry: str | Variant | None) -> Program:
    return shader.compile(entry)


@lru_cache(maxsize=128)
def _loaded(device: Device, program: Program) -> Kernel:
    return device.kernel(program)


def kernel(device: Device, program: Program, bindings: Pairs) -> Kernel:
    return _loaded(device, program).bind(dict(bindings))


def _forget_devices() -> None:
    """A forked child opens its own, since its parent's may be on a GPU."""
    device.cache_clear()
    _loaded.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_devices)
