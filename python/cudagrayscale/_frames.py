# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files and live sources to gray frames."""

import atexit
import operator
import os
import threading
import warnings
import weakref
from collections.abc import Iterable

from . import _native, _threads
from ._frame import Frame
from ._output import make_output
from ._playlist import Playlist
from ._sources import Place, Source, as_list, hide_passwords, locate
from ._streams import Settings

# What one source can fail with.
_FAILURES = (_native.VideoError, OSError, ValueError)

_open_readers: dict[int, "weakref.ref[Reader]"] = {}


@atexit.register
def _end_program() -> None:
    """The package's threads must not outlive Python or the driver."""
    _threads.stop_starting()
    for reference in list(_open_readers.values()):
        if reader := reference():
            reader.close()
    _native.note_exit()


def _strand_readers() -> None:
    """Marks the open readers as unusable in the child of a fork, which lacks their threads."""
    for reference in list(_open_readers.values()):
        if reader := reference():
            reader._is_stranded, reader._lock = True, threading.RLock()


os.register_at_fork(after_in_child=_strand_readers)


class Reader:
    """An iterator of frames, as `frames` returns it.

    It stops at the last frame, on a failure, and when it is closed or dropped.
    """

    def __init__(self, places: list[Place], settings: Settings) -> None:
        _native.open_output(settings.output)
        _native.begin_reading()
        self._places, self._is_tolerant = places, settings.tolerant
        self._playlist = Playlist(places, settings)
        self._lock, self._is_stranded = threading.RLock(), False
        _open_readers[id(self)] = weakref.ref(self)
        # If _end_program has run, nothing would close this reader.
        _threads.end_daemon_with_program()
        self._playlist.open_ahead()

    def __iter__(self) -> "Reader":
        return self

    def __next__(self) -> Frame:
        if self._is_stranded:
            raise RuntimeError("A reader does not survive a fork. Open another, or start workers "
                               "with multiprocessing's spawn or forkserver")
        playlist = self._playlist
        with self._lock:
            while playlist.has_more():
                try:
                    item = playlist.read()
                except (RuntimeError, *_FAILURES) as error:
                    self._fail(error)
                    continue
                if isinstance(item, Frame):
                    item.source = playlist.index
                    return item
                if item is None:
                    playlist.go_on()
                else:
                    warnings.warn(self._with_source_name(item), RuntimeWarning, 2)
        self.close()
        # A reader that _end_program has closed must not pass for a source that has ended.
        _threads.end_daemon_with_program()
        raise StopIteration

    def _with_source_name(self, text: object) -> str:
        name = self._places[self._playlist.index].name
        return f"{hide_passwords(name)}: {hide_passwords(str(text))}"

    def _fail(self, error: Exception) -> None:
        message = self._with_source_name(error)
        if self._is_tolerant and isinstance(error, _FAILURES):
            self._playlist.go_on()
            warnings.warn(message, RuntimeWarning, 3)
            return
        self.close()
        if isinstance(error, UnicodeError):  # It cannot be made of a message alone.
            raise ValueError(message) from None
        raise type(error)(message) from error.__cause__

    def close(self) -> None:
        """Stops the reading. Frames that have been read stay valid."""
        if _open_readers.pop(id(self), None):
            self._playlist.stop()
            _native.end_reading()

    __del__ = close

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def frames(source: Source | Iterable[Source] | None = None, *, pipeline: str | None = None,
           size: tuple[int, int] | None = None, dtype: object = "uint8", device: object = "cpu",
           add_borders: bool = False, every: int = 1, newest: bool = False, tolerant: bool = False,
           timeout: float | None = 30, **properties: object) -> Reader:
    """Starts to read gray frames, upright and as a viewer would show them.

    source: a path, a binary file object, a URI or a camera's device, or a list of those.
    pipeline: for any other source, a gst-launch-1.0 description that ends in raw video.
    size: (height, width). The picture is stretched to it, or with `add_borders` keeps its shape.
    dtype: uint8, uint16, float16, bfloat16 or float32.
    device: cpu, cuda or cuda:N.
    every: takes the first frame of each source, and then each Nth.
    newest: for a live source, drops the frames that a newer one has overtaken.
    tolerant: gives what can be decoded of a source that fails, warns, and goes on with the list.
    timeout: the seconds without a frame after which reading fails, or None to wait for ever.

    Other keywords are the element's properties, with underscores for hyphens. Files and URIs take
    those that `convert` does.
    """
    if (source is None) == (pipeline is None):
        raise TypeError("frames needs either a source or a pipeline")
    if not 0 < operator.index(every) < 1 << 31:
        raise ValueError(f"every must be 1 or more, not {every}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be positive or None, not {timeout}")
    output = make_output(size, dtype, device, properties | {"add_borders": add_borders})
    if source is None:
        places = [Place("The pipeline", "pipeline", pipeline)]
    else:
        places = [locate(each, not tolerant) for each in as_list(source)]
    if not any(place.kind in ("pipeline", "camera") for place in places):
        output.check_for_files()
    return Reader(places, Settings(output, every, newest, tolerant, timeout))
