# SPDX-License-Identifier: LGPL-2.1-or-later
from typing import Any, TypeVar, final

from ._shapes import Request

_Frame = TypeVar("_Frame", bound=Pixels)
VERSION: str


class VideoError(RuntimeError):
    ...


class Pixels:
    """A time is in nanoseconds, and negative if there is none."""

    @classmethod
    def _of_sample(cls: type[_Frame], sample: Any, /) -> tuple[_Frame, int]: ...
    def _describe(self) -> tuple[tuple[int, int], str, int]: ...
    def _export(self, versioned: bool, copy: bool, device: int, /) -> Any: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...


@final
class Player:
    """media/player.h describes its calls."""

    def __init__(self, description: str | None, uris: list[str], caps: str, properties: list[str],
                 device: int, to_bfloat: bool, every: int, newest: bool, tolerant: bool,
                 /) -> None: ...

    def read(self, kind: type[_Frame], /) -> tuple[_Frame, int, int, int] | bool: ...
    def progress(self) -> tuple[int, int]: ...
    def stop(self) -> None: ...


def convert(rgb: object, out: object, stream: int, waits: bool, request: Request,
            /) -> tuple[tuple[int, ...], ...] | None:
    """Each array is a memoryview, a DLPack capsule, or has the exchange table, whose stream is
    then used. If they do not suit, it only returns their shapes and the strides of `out`."""


def check_options(options: dict[str, Any], /) -> None: ...
def list_options() -> dict[str, str]: ...
def register() -> None: ...
def gstreamer_version() -> tuple[int, int, int]: ...
