# SPDX-License-Identifier: LGPL-2.1-or-later
from typing import Any, final

VERSION: str


class VideoError(RuntimeError):
    ...


@final
class Frame:
    @classmethod
    def from_sample(cls, sample: Any, /) -> Frame: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def dtype(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def time(self) -> float | None: ...
    @property
    def number(self) -> int: ...
    @property
    def source(self) -> int: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

    def __dlpack__(self, *, stream: Any = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any: ...


@final
class Player:
    def __init__(self, description: str | None, uris: list[str], caps: str, properties: list[str],
                 device: int, every: int, newest: bool, tolerant: bool, /) -> None: ...

    def read(self) -> Frame | bool:
        """Waits briefly for a frame. Without one, it returns whether more may come."""

    def progress(self) -> tuple[int, int]:
        """The index of the source that plays, and the frames that have arrived from all."""

    def close(self) -> None: ...


def convert(rgb: object, out: object, stream: int, waits: bool, values: tuple[object, ...],
            /) -> bool:
    """Each array is a memoryview, a DLPack capsule, or has the exchange table, whose stream is
    then used. It does nothing and returns False if their layout does not suit."""


def register() -> None: ...
def gstreamer_version() -> tuple[int, int, int]: ...
