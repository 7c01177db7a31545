# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds a source's URI, and what is wrong with a file before it is played."""

import os
import re
import stat
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

from . import _headers
from ._native import VideoError

Source = str | bytes | os.PathLike[Any]


class Place(NamedTuple):
    name: str
    uri: str  # empty for a pipeline
    is_photo: bool = False  # only its first frame counts


def locate(source: Source, tolerant: bool) -> Place:
    if isinstance(source, str) and (local := re.match(r"(?i)file://(?:localhost)?(/.*)", source)):
        source = unquote_to_bytes(local[1])
    if isinstance(source, str) and re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", source):
        return Place(source, source)
    name = os.fsdecode(source)
    path, mode = Path(name).absolute(), os.stat(name).st_mode
    if stat.S_ISCHR(mode):
        return Place(name, f"v4l2://{path}")
    if stat.S_ISFIFO(mode):
        raise ValueError(f'{name} is a pipe. Open it, and give pipeline="fdsrc fd=N ! decodebin"')
    with open(name, "rb") as file:
        tags = _headers.tiff_tags(file)
        if not tolerant and (missing := _headers.missing_bytes(file, tags)):
            raise VideoError(f"{name}: It is cut short by {missing} bytes. With tolerant=True it "
                             "gives the frames that it has")
        if how := _headers.odd_tiff(tags):
            raise VideoError(f"{name}: GStreamer cannot read a TIFF that is stored {how}")
        return Place(name, path.as_uri(), _headers.is_photo_with_extras(file))
