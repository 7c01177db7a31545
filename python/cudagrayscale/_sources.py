# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds out what kind of source a user has named, and opens local ones."""

import errno
import io
import os
import re
import stat
import threading
import weakref
from collections.abc import Callable
from typing import IO, Any, Literal, NamedTuple
from urllib.parse import unquote_to_bytes

from ._native import VideoError

Source = str | bytes | os.PathLike[Any] | IO[bytes]
# A URI, or else a descriptor or a function that reads at an offset, the size, and the suffix.
Input = str | tuple[int | Callable[[int, int], bytes | None], int, str]

_PASSWORD = re.compile(r"(?<=://)(?:[^/]*|[^/:]*:(?!\d+/)[^@]*)@"
                       r"|(?i:(?<=[?&_])(?:pwd|pass\w*|token)=)[^&\s]*")
# A file object has one position, however often it is a source.
_locks: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
os.register_at_fork(after_in_child=_locks.clear)


class Place(NamedTuple):
    name: str  # for messages
    kind: Literal["file", "pipe", "uri", "camera", "pipeline"]
    target: Any  # an absolute path, a file object, a URI or a description


def hide_passwords(text: str) -> str:
    return _PASSWORD.sub("", text)


def as_list(source: Any) -> list[Source]:
    is_one = (isinstance(source, (str, bytes)) or hasattr(source, "read")
              or not hasattr(source, "__iter__") and not hasattr(source, "__getitem__"))
    return [source] if is_one else list(source)


def _locate_object(file: Any) -> Place:
    if isinstance(file, io.TextIOBase):
        raise TypeError("A file object must be binary. Open it with the mode 'rb'")
    name = getattr(file, "name", None)
    is_seekable = file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")
    return Place(os.fsdecode(name) if isinstance(name, (str, bytes, os.PathLike))
                 else f"The {type(file).__name__}", "file" if is_seekable else "pipe", file)


def locate(source: Source, must_exist: bool = True) -> Place:
    if not isinstance(source, (str, bytes, os.PathLike)):
        if not hasattr(source, "read"):
            raise TypeError("A source must be a path, a URI or a binary file object, not "
                            f"{type(source).__name__}")
        return _locate_object(source)
    if isinstance(source, str) and (local := re.match(r"(?i)file://(?:localhost)?(/.*)", source)):
        source = unquote_to_bytes(local[1])
    if isinstance(source, str) and (uri := re.match(r"(?is)([a-z][a-z0-9+.-]+)(://.*)", source)):
        # GStreamer names RTSP's transport in the scheme.
        scheme = re.sub(r"^(rtsps?)[tu]$", r"\1", uri[1].lower())
        return Place(source, "camera" if scheme == "v4l2" else "uri", scheme + uri[2])
    name = os.fsdecode(source)
    path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
    try:
        mode = os.stat(name).st_mode
        if stat.S_ISDIR(mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
    except OSError:
        if must_exist:
            raise
        mode = stat.S_IFREG
    if stat.S_ISCHR(mode):
        return Place(name, "camera", f"v4l2://{path}")
    return Place(name, "pipe" if stat.S_ISFIFO(mode) else "file", path)


class _View(io.RawIOBase):
    """A position of its own in a user's file object."""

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
        self._owned: IO[bytes] | None = None
        self._failure: BaseException | None = None
        self.suffix = re.sub(r"[^a-z0-9]", "", os.path.splitext(place.name)[1].lower())
        self._file, self._descriptor, self.size = place.target, -1, -1
        self._lock: Any = None
        if place.kind == "pipe":
            return
        if isinstance(self._file, str):
            self._file = self._owned = open(self._file, "rb")
        # Forked processes would share the position of a real file.
        if type(getattr(self._file, "raw", self._file)) is io.FileIO:
            self._file.flush()
            self._descriptor = self._file.fileno()
            self.size = os.fstat(self._descriptor).st_size
        else:
            self._lock = _locks.setdefault(id(self._file), threading.RLock())
            with self._lock:
                self._file.seek(0, os.SEEK_END)
                self.size = self._file.tell()

    def __del__(self) -> None:
        if self._owned:
            self._owned.close()

    def _read_at(self, offset: int, count: int) -> Any:
        if self._descriptor >= 0:
            return os.pread(self._descriptor, count, offset)
        # Opening a named pipe waits for its writer, so that is left to the first read.
        if isinstance(self._file, str):
            self._file = self._owned = open(self._file, "rb", buffering=0)
        if self.size < 0:
            return getattr(self._file, "read1", self._file.read)(count)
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
        """Raises what the user's file object has, if anything."""
        failure, self._failure = self._failure, None
        if isinstance(failure, Exception):
            raise VideoError(f"Reading it raised {failure!r}") from failure
        if failure:
            raise failure

    def as_file(self) -> IO[bytes]:
        return self._owned or io.BufferedReader(_View(self))

    def as_input(self) -> Input:
        return self._descriptor if self._descriptor >= 0 else self.read_at, self.size, self.suffix
