"""The slow ways into numpy, for whatever is not a plain array already."""

import os
import re
import tempfile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import UnsupportedError
from ._native import Buffer, Canvas, Texture

_DLPACK_CPU = 1


def as_array(value: Any) -> NDArray[Any]:
    """Sees a value as an array, with a copy only if there is no other way."""
    if isinstance(value, Buffer | Canvas | Texture):
        return value.numpy()
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        is_here = value.__dlpack_device__()[0] == _DLPACK_CPU
        return _real(np.from_dlpack(value) if is_here else np.from_dlpack(value, device="cpu"))
    return _real(np.asarray(memoryview(value) if isinstance(value, bytes) else value))


def as_shared_array(value: Any) -> NDArray[Any]:
    """Sees a value as an array over its own memory."""
    if isinstance(value, np.ndarray):
        return _real(np.asarray(value))
    if hasattr(value, "__dlpack__") and value.__dlpack_device__()[0] == _DLPACK_CPU:
        return _real(np.from_dlpack(value))
    try:
        return _real(np.asarray(memoryview(value)))
    except TypeError:
        raise TypeError(
            f"the shader can write it, but this {type(value).__name__} cannot be updated in place; "
            "give a numpy array, a buffer or a texture"
        ) from None


def _real(array: NDArray[Any]) -> NDArray[Any]:
    """A complex number is a pair of floats."""
    return array[..., np.newaxis].view(array.real.dtype) if array.dtype.kind == "c" else array


def array_of(
    resource: Buffer | Canvas | Texture, dtype: DTypeLike | None, copy: bool | None
) -> NDArray[Any]:
    """`__array__`. Only `copy=False` shares memory, so that programs act alike on all devices."""
    if copy is None or copy:
        return np.asarray(resource.numpy(), dtype)
    if isinstance(resource, Texture):
        raise ValueError("a texture can only be copied")
    try:
        return np.asarray(resource.view(), dtype, copy=False)
    except UnsupportedError as error:
        raise ValueError(str(error)) from None


def spill(array: NDArray[Any], is_raw: bool, folder: str, name: str) -> str:
    """Saves an array for a job to read, in a file that is named after its resource."""
    stem = re.sub(r"\W", "_", name)[:64]
    path = os.path.join(tempfile.mkdtemp(dir=folder), stem + (".bin" if is_raw else ".npy"))
    if is_raw:
        array.tofile(path)
    else:
        np.save(path, array, allow_pickle=False)
    return path
