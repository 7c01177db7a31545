# SPDX-License-Identifier: LGPL-2.1-or-later
"""The frames of a source that a thread in C reads: a video, a camera or a pipeline."""

import time
from typing import NamedTuple, Protocol

from . import _native
from ._frame import Frame
from ._local import Input, Local
from ._output import Output


class Settings(NamedTuple):
    output: Output
    every: int = 1
    newest: bool = False
    tolerant: bool = False
    timeout: float | None = None


class Stream(Protocol):
    def read(self) -> Frame | str | bytes | None:
        """Returns a frame, a warning, a copy of the source to read instead, or None at the end."""

    def stop(self) -> None:
        """Any thread may call it, and it ends a read."""


class FeedStream:
    """The Stream of a native feed, which fails once that has been silent for `timeout`."""

    def __init__(self, feed: _native.Feed, timeout: float | None, local: Local | None = None):
        self.feed, self._timeout, self._local = feed, timeout, local

    def _read(self) -> Frame | str | bytes | None:
        """Each read of the feed is brief, so that Python sees Ctrl-C."""
        seen, since = None, 0.0
        while (item := self.feed.read(Frame)) is True:
            if (progress := self.feed.progress()) != seen:
                seen, since = progress, time.monotonic()
            elif self._timeout is not None and time.monotonic() - since > self._timeout:
                raise TimeoutError(f"No frame has come for {self._timeout:g} seconds")
        if isinstance(item, tuple):
            return Frame._place(*item)
        return None if isinstance(item, bool) else item

    def read(self) -> Frame | str | bytes | None:
        try:
            return self._read()
        except _native.VideoError:
            if local := self._local:
                local.raise_failure()
            raise

    def stop(self) -> None:
        if local := self._local:
            local.is_stopped, self._local = True, None
        self.feed.stop()


def play_video(source: Input, settings: Settings, local: Local | None = None,
               after: FeedStream | None = None) -> FeedStream:
    """Its decoder starts once that of `after` has ended."""
    output, every, newest, tolerant, timeout = settings
    feed = _native.play_video(source, output, every, newest, tolerant,
                              after.feed if after else None)
    return FeedStream(feed, timeout, local)


def play_pipeline(description: str | None, camera: str | None, settings: Settings) -> FeedStream:
    output, every, newest, _, timeout = settings
    feed = _native.play_pipeline(description, camera, output.for_element(), every, newest)
    return FeedStream(feed, timeout)
