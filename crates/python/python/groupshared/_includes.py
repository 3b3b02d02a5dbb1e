"""Includes that come from Python."""

from collections.abc import Callable, Mapping
from pathlib import Path


def lookup_in(texts: Mapping[str, str | bytes]) -> Callable[[str, Path], str | bytes | None]:
    """An include callback that answers from a copy of `texts`."""
    copy = dict(texts)
    return lambda name, _includer: copy.get(name)
