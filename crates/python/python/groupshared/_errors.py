"""Exceptions and warnings."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._records import Diagnostic


class Error(Exception):
    """The base of all groupshared's exceptions."""


class CompileError(Error):
    """A shader does not compile. The message shows the source lines."""

    diagnostics: "tuple[Diagnostic, ...]" = ()
    """The errors, with any warnings."""


class InvalidError(Error, ValueError):
    """A size, range, value or option makes no sense."""


class BindingError(InvalidError):
    """A variable is unknown or unbound, or what it was given does not suit it."""

    variable: str = ""
    """The name of the resource or constant."""


class FileError(Error, OSError):
    """A file cannot be read or written, or what it holds does not suit."""


class JobError(Error):
    """A job has a mistake. The message shows its line."""

    file: str | None = None
    line: int | None = None


class UnavailableError(Error):
    """There is no such device, none meets the requirements, or it did not survive a fork."""


class UnsupportedError(Error):
    """The device lacks the feature that the message names, or a limit was passed."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has no room."""


class DeviceTimeoutError(Error, TimeoutError):
    """A dispatch outlasted the device's `timeout`."""


class InterruptError(Error):
    """An `Interrupt` stopped a dispatch, or Ctrl-C did and its handler raised nothing."""


class DeviceLostError(Error):
    """The device stopped working, and must be opened anew."""


class InternalError(Error):
    """A fault in groupshared. Please report it."""


class CompileWarning(UserWarning):
    """The compiler warned of something in a shader."""


class CheckWarning(UserWarning):
    """In a test, the checker found something that has a defined result but may be a mistake."""


# Tracebacks then show the names that programs use.
for _class in list(globals().values()):
    if isinstance(_class, type) and issubclass(_class, Exception):
        _class.__module__ = "groupshared"
