# SPDX-License-Identifier: LGPL-2.1-or-later
"""Opens the sources of a list in turn, and local files ahead of their turn."""

import collections
import io
import os
import queue
from collections.abc import Callable, Iterator
from typing import NoReturn

from . import _native
from ._frame import Frame
from ._local import Local
from ._sources import Place
from ._streams import FeedStream, Settings, Stream, play_pipeline, play_video
from ._threads import Pool

_MOST_THREADS = 8


class _FailedStream:
    """A source that could not be opened. It raises the error when its turn comes."""

    def __init__(self, error: BaseException) -> None:
        # `read` pops it. Its traceback would otherwise make a cycle that keeps the reader open.
        self._errors = [error.with_traceback(None)]

    def read(self) -> NoReturn:
        raise self._errors.pop()

    def stop(self) -> None:
        pass


class _PictureStream:
    """The frames of a picture. A thread of the pool may make the first one ahead of its turn."""

    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames, self._is_interrupted = frames, False
        self._first: queue.SimpleQueue[Frame | _FailedStream | None] | None = None

    def as_task(self) -> Callable[[], None]:
        first = self._first = queue.SimpleQueue()

        def make_first() -> None:
            try:
                first.put(next(self._frames, None))
            except BaseException as error:
                first.put(_FailedStream(error))

        return make_first

    def read(self) -> Frame | None:
        _native.collect()
        if self._is_interrupted:
            raise _native.VideoError("Its reading was interrupted, and cannot go on")
        if not self._first:
            # An exception such as Ctrl-C ends a generator, which must not pass for the last frame.
            self._is_interrupted = True
            frame = next(self._frames, None)
            self._is_interrupted = False
            return frame
        first, self._first = self._first.get(), None
        return first.read() if isinstance(first, _FailedStream) else first

    def stop(self) -> None:
        self._frames = iter(())
        if first := self._first:
            first.put(None)


class Playlist:
    """One thread at a time may use it, but any may stop it, and so may the garbage collector.

    index: that of the current source.
    """

    def __init__(self, places: list[Place], settings: Settings) -> None:
        self.index, self._places, self._settings = 0, places, settings
        self._opened: collections.deque[Stream] = collections.deque()
        self._is_stopped = False
        self._pool = Pool(min(settings.output.options.get("n_threads") or _MOST_THREADS,
                              len(os.sched_getaffinity(0))))

    def _open_file(self, place: Place, is_next: bool) -> Stream:
        from ._pictures import Picture  # Importing Pillow takes longer than all the rest.
        local = Local(place)
        if not (picture := Picture.open(local)):
            before = [each for each in list(self._opened) if isinstance(each, FeedStream)]
            return play_video(local.as_input(), self._settings, local,
                              before[-1] if before and not is_next else None)
        stream = _PictureStream(picture.frames(self._settings))
        if len(self._places) > 1:
            self._pool.submit(stream.as_task())
        return stream

    def _open(self, place: Place, is_next: bool = False) -> Stream:
        if place.kind == "pipeline":
            return play_pipeline(place.target, None, self._settings)
        try:
            if place.kind == "camera":
                return play_pipeline(None, place.target, self._settings)
            if place.kind == "uri":
                return play_video(place.target, self._settings)
            if place.kind == "pipe":
                return play_video((local := Local(place)).as_input(), self._settings, local)
            return self._open_file(place, is_next)
        except (OSError, ValueError, _native.VideoError, Warning) as error:
            return _FailedStream(error)

    def _has_room_for(self, place: Place) -> bool:
        """Whether `place` may be opened now. Only files are opened early, since a live source would
        fall behind. At most two videos are open at a time."""
        return not self._opened or (
            place.kind == "file" and len(self._opened) < 2 * self._pool.size
            and sum(isinstance(each, FeedStream) for each in list(self._opened)) < 2)

    def open_ahead(self) -> None:
        while (not self._is_stopped and (n := self.index + len(self._opened)) < len(self._places)
               and self._has_room_for(self._places[n])):
            self._opened.append(self._open(self._places[n]))
        if self._is_stopped:
            self.stop()

    def read(self) -> Frame | str | None:
        """Returns a frame or a warning of the current source, or None at its end."""
        item = self._opened[0].read()
        if not isinstance(item, bytes):
            return item
        # The source has been copied into memory, and is read from there.
        self._opened[0] = self._open(
            Place(self._places[self.index].name, "file", io.BytesIO(item)), is_next=True)
        return None if self._is_stopped else self.read()

    def has_more(self) -> bool:
        if not self._opened:
            self.open_ahead()
        return bool(self._opened) and not self._is_stopped

    def go_on(self) -> None:
        self._opened.popleft().stop()
        self.index += 1
        self.open_ahead()

    def stop(self) -> None:
        self._is_stopped = True
        for stream in reversed(list(self._opened)):
            stream.stop()
        self._pool.stop()
