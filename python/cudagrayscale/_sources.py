# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds a source's URI, and what is wrong with a file before it is played."""

import os
import re
import stat
from pathlib import Path
from typing import Any, BinaryIO

from ._native import VideoError

Source = str | bytes | os.PathLike[Any]


def _mp4_end(file: BinaryIO, size: int) -> int:
    """A box starts with its length, where 1 means that a long one follows, and 0 the rest."""
    end = 0
    while end + 16 <= size:
        file.seek(end)
        head = file.read(16)
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4], "big")
        # Cameras append data of their own, which is no box.
        if length < 8 or (end + length > size and head[4:8] not in (b"mdat", b"moov", b"moof")):
            break
        end += length
    return end


def _matroska_end(head: bytes) -> int:
    """The leading zeros of a segment's length count its bytes. All ones mean it is unknown."""
    start = head.find(b"\x18\x53\x80\x67") + 4
    if not 4 <= start < len(head) - 8:
        return 0
    count = 9 - head[start].bit_length()
    unknown = (1 << 7 * count) - 1
    length = int.from_bytes(head[start:start + count], "big") & unknown
    return 0 if length == unknown else start + count + length


def _missing_bytes(file: BinaryIO) -> int:
    """By the container's own account. GStreamer takes the end of such a file for that of the
    video."""
    size, head = os.fstat(file.fileno()).st_size, file.read(128)
    end = 0
    if head[4:8] == b"ftyp":
        end = _mp4_end(file, size)
    elif head.startswith(b"\x1a\x45\xdf\xa3"):
        end = _matroska_end(head)
    elif head.startswith(b"RIFF") and head[8:12] == b"AVI " and head[4:8] != b"\xff" * 4:
        end = 8 + int.from_bytes(head[4:8], "little")
    return max(end - size, 0)


def locate(source: Source, tolerant: bool) -> tuple[str, str]:
    """Returns the name to show, which has no password, and the URI."""
    if isinstance(source, str) and re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", source):
        return re.sub(r"(?<=://)[^/]*@", "", source, count=1), source
    name = os.fsdecode(source)
    path, mode = Path(name).absolute(), os.stat(name).st_mode
    if stat.S_ISCHR(mode):
        return name, f"v4l2://{path}"
    if stat.S_ISFIFO(mode):
        raise ValueError(f'{name} is a pipe. Open it, and give pipeline="fdsrc fd=N ! decodebin"')
    with open(name, "rb") as file:
        if not tolerant and (missing := _missing_bytes(file)):
            raise VideoError(f"{name}: It is cut short by {missing} bytes. With tolerant=True it "
                             "gives the frames that it has")
    return name, path.as_uri()
