# SPDX-License-Identifier: LGPL-2.1-or-later
"""The libraries that make gray on the CPU, each on one thread.

They are found as any shared library or Python module is, so LD_LIBRARY_PATH and
PYTHONPATH can add them.
"""

import contextlib
import ctypes
import re
import weakref
from collections.abc import Callable
from ctypes import c_int, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .native import Absent, Picture
from .scene import optional_library, optional_module

Convert = Callable[[Picture, Picture], object]

# For each input that a library makes the same gray of, its own name for the job. None has a
# call that weights YUV, and only swscale takes luma from limited range to full.
LIBYUV = {"RGB": "RAWToJ400", "BGRx": "ARGBToJ400"}
LIBYUV_BOX = 3
OPENCV = {"RGB": "RGB2GRAY", "BGRx": "BGRA2GRAY", "RGBA64_LE": "RGBA2GRAY",
          "RGB_F32LE": "RGB2GRAY", "RGBA_F32LE": "RGBA2GRAY",
          "rggb": "BayerBG2GRAY", "rggb16le": "BayerBG2GRAY"}
SWSCALE = {"RGB": "rgb24", "BGRx": "bgr0", "GBR": "gbrp", "RGBA64_LE": "rgba64le",
           "BGR10A2_LE": "x2rgb10le", "GBR_12LE": "gbrp12le", "NV12": "nv12", "YUY2": "yuyv422",
           "P010_10LE": "p010le", "Y210": "y210le", "AYUV64": "ayuv64le",
           "rggb": "bayer_rggb8", "rggb16le": "bayer_rggb16le"}
SWSCALE_GRAYS = {"GRAY8": "gray", "GRAY16_LE": "gray16le"}
# From FFmpeg 8 on, swscale has a second and faster converter, which takes whole frames.
SWSCALE_MAJORS, NEW_SWSCALE_MAJORS = range(8, 4, -1), range(12, 8, -1)
SWS_POINT = 0x10
PLANES = 4


@dataclass
class Peer:
    name: str  # with its version
    convert: Convert
    slack: float  # how far it may be from the reference, in 255ths of white


def libyuv(source: Picture, _result: Picture) -> Peer:
    function = optional_library("libyuv.so.0")[LIBYUV[source.format]]
    # Only the name of its file has its version.
    version = re.search(r"libyuv\.so\.0\.0\.(\d+)", Path("/proc/self/maps").read_text())
    return Peer(f"libyuv {version[1] if version else 'of unknown version'} {LIBYUV[source.format]}",
                lambda source, result: function(
                    c_void_p(source.data), source.stride, c_void_p(result.data), result.stride,
                    source.width, source.height), 1)


def libyuv_box() -> Peer:
    function = optional_library("libyuv.so.0").ScalePlane
    return Peer("libyuv ScalePlane with its box filter", lambda source, result: function(
        c_void_p(source.data), source.stride, source.width, source.height, c_void_p(result.data),
        result.stride, result.width, result.height, LIBYUV_BOX), 1)


def opencv(source: Picture, result: Picture) -> Peer:
    cv2, numpy = optional_module("cv2"), optional_module("numpy")
    cv2.setNumThreads(1)
    sample = {"GRAY8": "u1", "GRAY16_LE": "u2", "GRAY_F32LE": "f4"}[result.format]

    def array(picture: Picture) -> Any:
        """The pixels of the first plane."""
        data = (ctypes.c_uint8 * (picture.stride * picture.height)).from_address(picture.data)
        rows = numpy.frombuffer(data, sample).reshape(picture.height, -1)
        return rows[:, :picture.width] if picture.format.startswith("GRAY") else rows.reshape(
            picture.height, picture.width, -1)

    def shrink(gray: Any, result: Picture) -> Any:
        return cv2.resize(gray, (result.width, result.height), array(result),
                          interpolation=cv2.INTER_AREA)

    if source.format == "GRAY8":
        return Peer(f"OpenCV {cv2.__version__} resize",
                    lambda source, result: shrink(array(source), result), 0.5)
    if source.format == "NV12":
        stretch = (numpy.clip(numpy.arange(256) - 16, 0, 219) * 255 / 219 + 0.5).astype("u1")
        return Peer(f"OpenCV {cv2.__version__} resize, then LUT", lambda source, result: cv2.LUT(
            shrink(array(source), result), stretch, array(result)), 1.2)
    code = getattr(cv2, f"COLOR_{OPENCV[source.format]}")
    if (result.width, result.height) == (source.width, source.height):
        # Its Bayer code rounds down.
        return Peer(f"OpenCV {cv2.__version__} cvtColor",
                    lambda source, result: cv2.cvtColor(array(source), code, array(result)),
                    1 if source.format == "rggb" else 0.1)
    gray = cv2.cvtColor(array(source), code)
    return Peer(f"OpenCV {cv2.__version__} cvtColor, then resize",
                lambda source, result: shrink(cv2.cvtColor(array(source), code, gray), result), 0.5)


class _AVFrame(ctypes.Structure):
    """Only its first fields, which no version moves."""
    _fields_ = [("data", c_void_p * 8), ("linesize", c_int * 8), ("extended_data", c_void_p),
                ("width", c_int), ("height", c_int), ("nb_samples", c_int), ("format", c_int)]


def _swscale_library(majors: range) -> ctypes.CDLL:
    for major in majors:
        with contextlib.suppress(Absent):
            return optional_library(f"libswscale.so.{major}")
    raise Absent(f"there is no libswscale from version {majors[-1]} to {majors[0]}")


def _swscale_version(library: ctypes.CDLL) -> str:
    return ".".join(map(str, library.swscale_version().to_bytes(3, "big")))


def _planes(picture: Picture) -> tuple[Any, Any]:
    addresses, strides = zip(*map(picture.plane, range(PLANES)))
    return (c_void_p * PLANES)(*addresses), (c_int * PLANES)(*strides)


def swscale(source: Picture, result: Picture) -> Peer:
    library = _swscale_library(SWSCALE_MAJORS)
    library.av_log_set_level(0)
    library.sws_getContext.restype = c_void_p
    formats = [library.av_get_pix_fmt(name.encode())
               for name in (SWSCALE[source.format], SWSCALE_GRAYS[result.format])]
    context = c_void_p(None if min(formats) < 0 else library.sws_getContext(
        source.width, source.height, formats[0], result.width, result.height, formats[1],
        SWS_POINT, None, None, None))
    if not context:
        raise Absent(f"this swscale cannot read {SWSCALE[source.format]}")

    def convert(source: Picture, result: Picture) -> None:
        library.sws_scale(context, *_planes(source), 0, source.height, *_planes(result))

    weakref.finalize(convert, library.sws_freeContext, context)
    return Peer(f"swscale {_swscale_version(library)}", convert, 2)


def new_swscale(source: Picture, result: Picture) -> Peer:
    library = _swscale_library(NEW_SWSCALE_MAJORS)
    library.av_log_set_level(0)
    library.sws_alloc_context.restype = c_void_p
    library.av_frame_alloc.restype = ctypes.POINTER(_AVFrame)
    context = c_void_p(library.sws_alloc_context())
    library.av_opt_set(context, b"sws_flags", b"point+unstable", 0)
    frames = [library.av_frame_alloc() for _ in range(2)]
    names = SWSCALE[source.format], SWSCALE_GRAYS[result.format]

    def convert(*pictures: Picture) -> None:
        for pointer, picture, name in zip(frames, pictures, names):
            frame = pointer.contents
            frame.data[:PLANES], frame.linesize[:PLANES] = _planes(picture)
            frame.width, frame.height = picture.width, picture.height
            frame.format = library.av_get_pix_fmt(name.encode())
        if library.sws_scale_frame(context, frames[1], frames[0]) < 0:
            raise Absent(f"it cannot read {names[0]}")

    weakref.finalize(convert, library.sws_freeContext, context)
    return Peer(f"new swscale {_swscale_version(library)}", convert, 2)


# Each library, the inputs that it takes, and what makes its peer for frames like two given.
LIBRARIES: dict[str, tuple[dict[str, str], Callable[[Picture, Picture], Peer]]] = {
    "libyuv": (LIBYUV, libyuv), "OpenCV": (OPENCV, opencv), "swscale": (SWSCALE, swscale),
    "new swscale": (SWSCALE, new_swscale)}
