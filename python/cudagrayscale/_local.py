# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the bytes of a local source for Pillow and FFmpeg: a path, a file object or a pipe."""

import contextlib
import io
import os
import re
import select
import threading
import weakref
from collections.abc import Callable
from typing import IO, Any

from ._native import VideoError
from ._sources import Place

# What _native takes for a source: a URI, or a tuple. That has a descriptor or a function that reads
# at an offset, then the size or -1, and then the suffix of the name.
Input = str | tuple[int | Callable[[int, int], bytes | None], int, str]

_POLL_MS = 50
# A lock for each file object, since all the sources that name it share its position.
_locks: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
os.register_at_fork(after_in_child=lambda: [lock._at_fork_reinit() for lock in _locks.values()])


def state_of(file: str | int) -> tuple[int, int]:
    """Its size and the time of its last change."""
    status = os.stat(file)
    return status.st_size, status.st_mtime_ns


class _View(io.RawIOBase):
    """Reads a user's file object with a position of its own."""

    def __init__(self, local: "Local") -> None:
        self._local, self._offset = local, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = offset + (0, self._offset, self._local.size)[whence]
        return self._offset

    def readinto(self, to: Any) -> int:
        if (data := self._local.read_at(self._offset, len(to))) is None:
            raise OSError("It could not be read")
        to[:len(data)] = data
        self._offset += len(data)
        return len(data)


class Local:
    """The bytes of a file or a pipe, which any thread may read. A file is read from its start."""

    def __init__(self, place: Place) -> None:
        self._owned: IO[bytes] | None = None  # our own descriptor, since users close theirs
        self._failure: BaseException | None = None
        self._file, self._lock, self.size = place.target, contextlib.nullcontext(), -1
        self.suffix = re.sub(r"[^a-z0-9]", "", os.path.splitext(place.name)[1].lower())
        self.is_stopped = self._may_have_buffered = False
        is_pipe = place.kind == "pipe"
        if isinstance(self._file, str):
            # Opening a named pipe would otherwise wait for its writer.
            self._owned = open(self._file, "rb", opener=lambda path, flags: os.open(
                path, flags | os.O_NONBLOCK * is_pipe))
        elif type(getattr(self._file, "raw", self._file)) is io.FileIO:
            self._file.flush()
            self._owned = open(os.dup(self._file.fileno()), "rb")
            self._may_have_buffered = is_pipe and hasattr(self._file, "raw")
        elif not is_pipe:
            self._lock = _locks.setdefault(id(self._file), threading.RLock())
        if not is_pipe:
            self.size = self.state()[0]

    def __del__(self) -> None:
        if self._owned:
            self._owned.close()

    def state(self) -> tuple[int, int]:
        """The size, and any time of the last change."""
        if self._owned:
            return state_of(self._owned.fileno())
        with self._lock:
            self._file.seek(0, os.SEEK_END)
            return self._file.tell(), 0

    def _read_pipe(self, count: int) -> Any:
        """Once the file's buffer is empty, it reads the descriptor. A thread that waited inside a
        buffered file would hold its lock, and Python would abort at its end."""
        if self._may_have_buffered or not self._owned:
            data = getattr(self._file, "read1", self._file.read)(count)
            self._may_have_buffered = len(data) == count
            return data
        waiting = select.poll()
        waiting.register(self._owned, select.POLLIN)
        while not waiting.poll(_POLL_MS):
            if self.is_stopped:
                return b""
        return os.read(self._owned.fileno(), count)

    def _read_at(self, offset: int, count: int) -> Any:
        if self.size < 0:
            return self._read_pipe(count)
        # Forked processes share the position of a real file.
        if self._owned:
            return os.pread(self._owned.fileno(), count, offset)
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)

    def read_at(self, offset: int, count: int) -> bytes | None:
        """Returns None for a failure, since it is called from C too."""
        try:
            return bytes(self._read_at(offset, count))
        except BaseException as error:
            self._failure = self._failure or error.with_traceback(None)
            return None

    def raise_failure(self) -> None:
        """Raises what `read_at` has caught, if anything."""
        failure, self._failure = self._failure, None
        if isinstance(failure, Exception):
            raise VideoError(f"Reading it raised {failure!r}") from failure
        if failure:
            raise failure

    def as_file(self) -> IO[bytes]:
        is_path = isinstance(self._file, str)
        return self._owned if self._owned and is_path else io.BufferedReader(_View(self))

    def as_input(self) -> Input:
        is_real_file = self.size >= 0
        return (self._owned.fileno() if self._owned and is_real_file else self.read_at, self.size,
                self.suffix)
