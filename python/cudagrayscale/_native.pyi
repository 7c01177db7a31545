# SPDX-License-Identifier: LGPL-2.1-or-later
from collections.abc import Callable
from typing import Any, TypeVar, final

from ._local import Input
from ._output import Output
from ._shapes import Request

_Frame = TypeVar("_Frame", bound=Pixels)
VERSION: str
FFMPEG_VERSION: str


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
class Feed:
    """media/feed.h describes its calls."""

    def read(self, kind: type[_Frame], /) -> tuple[_Frame, int, int] | str | bytes | bool:
        """Gives a frame with its time and number, a warning, or a copy of the source. It is True if
        nothing has come yet, and False at the end."""

    def progress(self) -> int: ...
    def stop(self) -> None: ...


def play_video(source: Input, output: Output, every: int, newest: bool, tolerant: bool,
               after: Feed | None, /) -> Feed: ...


def play_pipeline(description: str | None, camera: str | None, output: Output, every: int,
                  newest: bool, /) -> Feed: ...


def render_picture(kind: type[_Frame], pixels: bytes, format: str, size: tuple[int, int],
                   output: Output, /) -> _Frame:
    """The format is one of FFmpeg's, and the size is (width, height)."""


def check_picture_size(width: int, height: int, /) -> None: ...


def open_output(output: Output, /) -> None:
    """Checks the output and opens its device."""


def begin_reading() -> None:
    """Until end_reading, dropping a frame never waits for the GPU. Its memory is released later, by
    Feed.read or `collect`."""


def end_reading() -> None: ...
def collect() -> None: ...


def note_exit() -> None:
    """For the exit handler: the threads of feeds run no more Python."""


def new_cursor(source: Input, /) -> object: ...
def rest(cursor: object, /) -> None: ...


def make_index(cursor: object, n_threads: int, check: Callable[[], None],
               /) -> tuple[object, bytes, bytes, float, int, int]:
    """Returns the index, the times as doubles, the first frame of each key as 32 bits, the rate
    that the track names, the pixels of a frame, and a checksum of all packets. `check` is called
    now and then, and may raise."""


def fetch(cursor: object, index: object, output: Output, canvas: object, numbers: bytes,
          slots: bytes, n_decoded: int, n_threads: int, goes_on: bool, check: Callable[[], None],
          /) -> None:
    """Draws frames into slots of the canvas. `numbers` and `slots` are arrays of 32-bit integers.
    CgsRequest in media/ffmpeg/cursor.h describes the rest."""


def new_canvas(is_clip: bool, count: int, /) -> object: ...
def paste(canvas: object, slot: int, frame: Pixels, /) -> None: ...


def finish(canvas: object, kind: type[_Frame], output: Output, /) -> _Frame:
    """Makes a frame or a clip of the canvas. An empty one gets the size of `output`."""


def force_nvdec(forces: bool, /) -> int:
    """For tests: uses NVDEC for the shortest file too. Returns how many decoders have started."""


def convert(rgb: object, out: object, stream: int, waits: bool, request: Request,
            /) -> tuple[tuple[int, ...], ...] | None:
    """Each array is a memoryview, a DLPack capsule, or has the exchange table, whose stream is
    then used. If they do not suit, it only returns their shapes and the strides of `out`."""


def check_options(options: dict[str, Any], /) -> None: ...
def list_options() -> dict[str, str]: ...
def register() -> None: ...
def gstreamer_version() -> tuple[int, int, int]: ...
