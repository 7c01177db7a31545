# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds out what kind of source a user has named."""

import errno
import io
import os
import re
import stat
from typing import IO, Any, Literal, NamedTuple
from urllib.parse import unquote_to_bytes

Source = str | bytes | os.PathLike[Any] | IO[bytes]

# Matches a URI's user and password, and parameters such as token=. A password may have any
# character, so it would rather match too much.
_PASSWORD = re.compile(r"(?<=://)(?:[^?]*:[^?]*|[^/?]*|[^/:?]*:(?!\d+[/?])[^@]*)@"
                       r"|(?i:[^\W_]*(?:pw|pas|token|key|secret|auth)\w*=)[^&;\s]*")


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
    try:
        is_seekable = file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")
    except (AttributeError, ValueError):  # A member of a stream of tar, or a closed file.
        is_seekable = False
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
    except (OSError, ValueError):
        if must_exist:
            raise
        mode = stat.S_IFREG
    if stat.S_ISCHR(mode):
        return Place(name, "camera", f"v4l2://{path}")
    return Place(name, "pipe" if stat.S_ISFIFO(mode) else "file", path)
