# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads pictures with Pillow. scripts/read-picture uses this file too, so it imports nothing else
of the package."""

import functools
import io
import re
import struct
import sys
from collections.abc import Iterator
from typing import IO, Any

from PIL import Image, UnidentifiedImageError

# What Pillow raises for a file that it cannot read.
FAILURES = (OSError, ValueError, SyntaxError, EOFError, LookupError, ArithmeticError, TypeError,
            RuntimeError, struct.error, Image.DecompressionBombError)
# The turns that make a picture upright, by its EXIF orientation.
DIRECTIONS = {2: "horiz", 3: "180", 4: "vert", 5: "ul-lr", 6: "90r", 7: "ur-ll", 8: "90l"}

# The only plugins of Pillow that are tried. Some others run programs, or take video for a picture.
_COMMON = ["JPEG", "PNG"]
_OTHERS = ("GIF TIFF WEBP BMP DIB PPM JPEG2000 AVIF HEIF QOI PSD DDS BLP FTEX ICO CUR ICNS PCX DCX "
           "SGI SUN XBM XPM MSP PIXAR XVTHUMB GBR FLI MCIDAS TGA").split()
_KNOWN_BY_SUFFIX = {"im": "IM", "imt": "IMT", "pcd": "PCD", "spider": "SPIDER"}
# In these formats, further pictures are previews, depth maps or layers.
_HAVE_ONE_FRAME = ("MPO", "PSD", "HEIF")
# A video may be nothing but such pictures, end to end, unless its name has such a suffix.
_MAY_RUN, _STILL_SUFFIXES = ("JPEG", "PNG", "PPM"), ("jpg", "jpeg", "jpe", "jfif", "mpo")
_JPEG_START, _JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"
_PNG_END = b"IEND\xae\x42\x60\x82"
_TURN_OR_ALPHA = re.compile(b"(?s)pict.*ipco.*(irot|imir|auxC)")
_ORIENTATION, _TIFF_BITS, _TIFF_PHOTOMETRIC, _TIFF_KIND = 274, 258, 262, 339
_PAGE_SECONDS, _USUAL_DELAY_MS = 1 / 25, 100


@functools.cache
def _load_plugins() -> None:
    """Loads them once. Image.open would try again for each format that Pillow lacks."""
    Image.init()


def _formats_for(head: bytes, suffix: str) -> list[str]:
    if head.startswith((_JPEG_START, b"\x89PNG")):
        return _COMMON
    # MPEG's start codes and the boxes of MP4 look like the headers of ICO and TGA.
    if head.startswith(b"\0\0\1") and (head[3:4] != b"\0" or head[5:6] != b"\0"):
        return []
    if head[4:8] == b"ftyp":
        names = ["AVIF", "HEIF"]
    else:
        names = [*_OTHERS, _KNOWN_BY_SUFFIX.get(suffix, "")]
    _load_plugins()
    return [name for name in names if name in Image.OPEN]


def _bytes_after(image: Any, file: IO[bytes]) -> bytes:
    """Some of what follows a JPEG, a PNG or a raw PPM, whose header has just been read."""
    if image.format == "PPM":
        file.seek(image.tile[0][2] + image.width * image.height * (
            2 if image.mode == "I" else len(image.mode)))
        return file.read(1 << 10)
    marker, data = _JPEG_END if image.format == "JPEG" else _PNG_END, b""
    while (end := data.find(marker)) < 0 and (more := file.read(1 << 16)):
        data = data[-len(marker):] + more
    return b"" if end < 0 else (data[end + len(marker):] + file.read(1 << 17)).lstrip(b"\0\r\n")


def _is_run_of_pictures(image: Any, file: IO[bytes], suffix: str) -> bool:
    """Whether another picture of its size follows at once, as in bare MJPEG."""
    if image.format not in _MAY_RUN or suffix in _STILL_SUFFIXES or "mp" in image.info:
        return False
    try:
        following = Image.open(io.BytesIO(_bytes_after(image, file)), formats=[image.format])
    except FAILURES:
        return False
    return bool(following.size == image.size)


def open_image(file: IO[bytes], suffix: str) -> Any:
    """Reads the header. Returns None if the file is no picture, and so may be a video."""
    head = file.read(16)
    try:
        image = Image.open(file, formats=_formats_for(head, suffix))
    except UnidentifiedImageError:
        # FFmpeg would read one page, and take any samples for unsigned integers.
        if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            raise ValueError("It is damaged, or a kind of TIFF that Pillow cannot read") from None
        # FFmpeg would ignore the boxes that give AVIF and HEIF a turn or alpha.
        if head[4:8] == b"ftyp" and _TURN_OR_ALPHA.search(_head(file, 4096)):
            raise ValueError("It is turned or has alpha, and Pillow has no plugin for it") from None
        return None
    return None if _is_run_of_pictures(image, file, suffix) else image


def _head(file: IO[bytes], count: int) -> bytes:
    file.seek(0)
    return file.read(count)


def needs_ffmpeg(image: Any, file: IO[bytes]) -> bool:
    """Whether Pillow would cut a still picture's samples to 8 bits, or lose its transparency."""
    if image.format == "PNG" and image.is_animated:
        return False
    if image.mode[0] in "IF":
        return image.format == "PNG" and "transparency" in image.info
    if image.format == "PPM":
        decoder, *_, arguments = image.tile[0]
        return bool(image.mode == "RGB" and decoder != "raw" and arguments[-1] > 255)
    if image.format == "JPEG2000":
        size_marker = _head(file, 1 << 16).partition(b"\xff\x4f\xff\x51")[2]
        return bool(size_marker[38:39] > b"\x07")
    return bool(image.format == "PNG" and _head(file, 25)[24] == 16
                or image.format == "SGI" and _head(file, 4)[3] == 2)


def seek(image: Any, number: int) -> None:
    if image.format not in _HAVE_ONE_FRAME and image.tell() != number:
        image.seek(number)


def frame_numbers(image: Any) -> Iterator[int]:
    """Takes `image` to each of its frames in turn."""
    # A seek past the end of a whole file and of one that is cut short raise the same error.
    try:
        count = 1 if image.format in _HAVE_ONE_FRAME else getattr(image, "n_frames", 1)
    except FAILURES:
        count = sys.maxsize  # The seek to the damaged frame will raise it again.
    for number in range(count):
        seek(image, number)
        yield number


def seconds_shown(image: Any) -> float:
    """Of the current frame. As in browsers and FFmpeg, a missing or tiny delay means 100 ms."""
    if image.format in ("TIFF", "DCX", "IM", "SPIDER"):
        return _PAGE_SECONDS
    if image.format in ("WEBP", "AVIF"):
        image.load()
    delay = image.info.get("duration") or 0
    return float(delay if delay > (10 if image.format == "GIF" else 0) else _USUAL_DELAY_MS) / 1000


def direction_of(image: Any) -> str:
    """The turn that makes the current frame upright. Pillow turns a TIFF as it loads it."""
    if image.format == "TIFF":
        return "identity"
    try:
        return DIRECTIONS.get(image.getexif().get(_ORIENTATION), "identity")
    except FAILURES:
        return "identity"


def _load_deep_gray(image: Any) -> Any:
    """Scales gray of more than 8 bits to its full range, with black at 0, as Pillow does not."""
    tags = getattr(image, "tag_v2", {})
    bits = tags.get(_TIFF_BITS, (16,))[0]
    is_inverted = tags.get(_TIFF_PHOTOMETRIC) == 0
    if image.mode == "F":
        return image.point(lambda value: value * -1 + 1) if is_inverted else image
    if (bits > 16 or tags.get(_TIFF_KIND, (1,))[0] != 1
            or image.mode == "I" and image.format not in ("PNG", "PPM", "TIFF")):
        raise ValueError("Its samples are signed or have 32 bits, so their white is not known")
    if bits < 16 or is_inverted:
        gain = 65535 / ((1 << bits) - 1) * (-1 if is_inverted else 1)
        image = image.convert("I").point(lambda value: value * gain + (65535 * is_inverted + 0.5))
    return image.convert("I;16") if image.mode == "I" else image


def load(image: Any) -> Any:
    """Returns the current frame in the mode L, LA, RGB, RGBA, F, or one of I;16."""
    image.load()
    if image.mode[0] in "IF":
        return _load_deep_gray(image)
    has_alpha = ("transparency" in image.info or image.mode[-1] in "Aa"
                 or image.mode == "P" and image.palette is not None
                 and image.palette.mode == "RGBA")
    mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * has_alpha
    if image.mode == mode:
        return image
    # Converting changes a palette, which later frames would be drawn with.
    return (image.copy() if image.mode == "P" else image).convert(mode)


def load_deep_tiff(image: Any, file: IO[bytes]) -> bytes | None:
    """Returns a page of 16-bit colour as little-endian samples, or None for any other picture.

    FFmpeg misreads tiles, planes and later pages. Pillow reads only the high bytes, but gives the
    low ones if it is told of the other byte order.
    """
    if image.format != "TIFF" or not image.tile:
        return None
    layout = image.tile[0][3][0]
    if layout in ("R", "C") and 16 in image.tag_v2.get(_TIFF_BITS, ()):
        raise ValueError("Pillow misreads uncompressed planes of 16 bits")
    if not (order := re.fullmatch("(RGB[AX]?;16)([BLN])", layout)):
        return None
    low: Any = Image.open(file, formats=["TIFF"])
    low.seek(image.tell())
    swapped = order[1] + ("L" if order[2] == "B" else "B")
    low.tile = [getattr(tile, "_make", tuple)((*tile[:3], (swapped, *tile[3][1:])))
                for tile in low.tile]
    high = load(image).tobytes()
    samples = bytearray(2 * len(high))
    samples[0::2], samples[1::2] = load(low).tobytes(), high
    return bytes(samples)


def end_jpeg(file: IO[bytes], mode: str) -> tuple[Any, bool]:
    """Loads a JPEG that has no end marker, and says whether it lacks nothing else. That is so
    if bytes that come before the marker make no difference to its picture."""
    data = _head(file, -1).removesuffix(b"\xff")
    images = [Image.open(io.BytesIO(data + filler + _JPEG_END), formats=_COMMON)
              for filler in (b"", b"\xb6" * 64)]
    for image in images:
        image.draft(mode, image.size)
    return images[0], images[0].tobytes() == images[1].tobytes()
