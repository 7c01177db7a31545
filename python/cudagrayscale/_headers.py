# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a file's own headers say, and GStreamer does not tell."""

import os
import struct
from typing import BinaryIO

TiffTags = dict[int, tuple[int, ...]]

_TIFF_BITS, _TIFF_ORIENTATION, _TIFF_KIND = 258, 274, 339
# The tags of the offsets and the lengths, for strips and for tiles.
_TIFF_PARTS = (273, 279), (324, 325)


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


def tiff_tags(file: BinaryIO) -> TiffTags:
    """The whole numbers in the first directory, as far as it is there. Other files have none."""
    file.seek(0)
    if not (order := {b"II*\0": "<", b"MM\0*": ">"}.get(file.read(4))):
        return {}
    tags = {}

    def read(offset: int, count: int, letter: str) -> tuple[int, ...]:
        file.seek(offset)
        layout = f"{order}{min(count, 1 << 20)}{letter}"
        return struct.unpack(layout, file.read(struct.calcsize(layout)))

    try:
        start = read(4, 1, "I")[0]
        for place in range(start + 2, start + 2 + 12 * read(start, 1, "H")[0], 12):
            (tag, kind), (count, offset) = read(place, 2, "H"), read(place + 4, 2, "I")
            if letter := {3: "H", 4: "I"}.get(kind):
                inline = count * struct.calcsize(letter) <= 4
                tags[tag] = read(place + 8 if inline else offset, count, letter)
    except struct.error:
        pass  # The decoder will say what is wrong.
    return tags


def missing_bytes(file: BinaryIO, tags: TiffTags) -> int:
    """GStreamer takes the end of a file that is cut short for that of the video or the picture."""
    file.seek(0)
    size, head = os.fstat(file.fileno()).st_size, file.read(128)
    if head[4:8] == b"ftyp":
        end = _mp4_end(file, size)
    elif head.startswith(b"\x1a\x45\xdf\xa3"):
        end = _matroska_end(head)
    elif head.startswith(b"RIFF") and head[8:12] == b"AVI " and head[4:8] != b"\xff" * 4:
        end = 8 + int.from_bytes(head[4:8], "little")
    elif head.startswith(b"BM") and not any(head[6:10]):
        end = int.from_bytes(head[2:6], "little")
    else:
        end = max((offset + length for offsets, lengths in _TIFF_PARTS
                   for offset, length in zip(tags.get(offsets, ()), tags.get(lengths, ()))),
                  default=0)
    return max(end - size, 0)


def odd_tiff(tags: TiffTags) -> str | None:
    """Says how a TIFF is stored, if its decoder would then give a wrong picture."""
    if not set(tags.get(_TIFF_ORIENTATION, ())).isdisjoint((5, 6, 7, 8)):
        return "on its side"
    if set(tags.get(_TIFF_BITS, ())) - {1, 2, 4, 8, 16} or {2, 3} & {*tags.get(_TIFF_KIND, ())}:
        return "with signed or float samples, or with 10, 12, 14 or 32 bits"
    return None


def is_photo_with_extras(file: BinaryIO) -> bool:
    """Whether it is a JPEG with an index of further pictures, such as a preview or a gain map."""
    file.seek(0)
    place = 2 if file.read(2) == b"\xff\xd8" else 0
    while place and (head := file.read(8)).startswith(b"\xff") and head[1:2] != b"\xda":
        if head[1:2] == b"\xe2" and head[4:] == b"MPF\0":
            return True
        place = file.seek(place + 2 + int.from_bytes(head[2:4], "big"))
    return False
