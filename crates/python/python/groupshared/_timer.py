"""Timing by a device's clock."""

from typing import Self

from ._errors import InvalidError
from ._native import Device, Pending


class Timer:
    """Times the commands in a `with` block, without waiting for them. `Device.timer` makes one."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._marks: list[Pending[float]] = []

    def __enter__(self) -> Self:
        self._marks = [self._device.timestamp()]
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._marks.append(self._device.timestamp())

    @property
    def seconds(self) -> float:
        """Waits for the block's commands, and gives the time that they took."""
        if len(self._marks) != 2:
            raise InvalidError("the timer's block has not run to its end")
        start, end = self._marks
        return end.result() - start.result()
