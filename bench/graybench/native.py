# SPDX-License-Identifier: LGPL-2.1-or-later
"""Bindings for native.h."""

import ctypes
import enum
import os
import time
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["CUDAGRAYSCALE_BUILD"]) / "bench"
_library = ctypes.CDLL(str(BUILD / "libcgsbench.so"))


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


P = c_void_p
free = _bind("g_free", None, P)
gstreamer_version = _bind("gst_version_string", c_char_p)
_has_element = _bind("bench_has_element", c_int, c_char_p)
_picture_new = _bind("picture_new", P, c_char_p, c_int, c_int, P)
_picture_free = _bind("picture_free", None, P)
_randomise = _bind("picture_randomise", None, P, c_uint64)
_data = _bind("bench_picture_data", P, P)
_size = _bind("bench_picture_size", c_size_t, P)
_stride = _bind("bench_picture_stride", c_int, P)
_compare = _bind("bench_compare", c_char_p, P, P, c_char_p, c_double)
job_new = _bind("bench_job_new", P, P, P, P, P, c_int)
job_run = _bind("bench_job_run", None, P)
job_launch = _bind("bench_job_launch", c_int, P, P)
launch_and_wait = _bind("bench_launch_and_wait", c_int, P, c_int, c_int, P)
cpu_floor = _bind("bench_cpu_floor", None, P, c_size_t, P, c_size_t)
_feed_new = _bind("feed_new", P, c_char_p, P, c_int, c_int)
_feed_free = _bind("feed_free", None, P)
_feed_push = _bind("feed_push", c_int, P, c_int)
_feed_sample = _bind("feed_sample", P, P)
_bind("bench_init", None)()


class Absent(Exception):
    """A peer or a device is not on this machine."""


class WrongOutput(Exception):
    """A contender's picture is not the reference's."""


class Picture:
    """A frame in host memory, in GStreamer's default layout."""

    def __init__(self, format_: str, width: int, height: int) -> None:
        self.format, self.width, self.height = format_, width, height
        self.handle: int = _picture_new(format_.encode(), width, height, None)
        self.data: int = _data(self.handle)
        self.size: int = _size(self.handle)
        self.stride: int = _stride(self.handle)

    def __del__(self) -> None:
        _picture_free(self.handle)

    def randomised(self) -> "Picture":
        _randomise(self.handle, 1)
        return self

    def bytes_read(self, own_luma: bool) -> int:
        """What a conversion must read of it."""
        luma_plane = self.format.startswith(("NV", "I420", "P01", "Y444"))
        return self.stride * self.height if own_luma and luma_plane else self.size

    def check(self, output: int, weights: str = "auto", slack: float = 0) -> None:
        """Compares the picture with handle `output` with the reference for this one."""
        fault = _compare(self.handle, output, weights.encode(), slack)
        if fault:
            raise WrongOutput(fault.decode())


class Memory(enum.IntEnum):
    PAGEABLE = 0
    POOL = 1
    CUDA = 2


class Feed:
    """A pipeline that is pushed copies of a picture, 256 MB of them in turn."""

    def __init__(self, description: str, picture: Picture, memory: Memory,
                 buffers: int = 0, slack: float = 0) -> None:
        self.handle = None
        for part in description.split(" ! "):
            name = part.split()[0]
            if "/" not in name and not _has_element(name.encode()):
                raise Absent(f"GStreamer has no {name}")
        buffers = buffers or max(1, min(64, (256 << 20) // picture.size))
        self.handle = _feed_new(description.encode(), picture.handle, memory, buffers)
        if not self.handle:
            raise Absent("this build has no CUDAMemory")
        sample = _feed_sample(self.handle)
        if not sample:
            raise RuntimeError(f"no frame came out of {description}")
        try:
            picture.check(sample, slack=slack)
        finally:
            _picture_free(sample)

    def __del__(self) -> None:
        if self.handle:
            _feed_free(self.handle)

    def push(self, frames: int) -> float:
        """Returns the seconds that the frames took."""
        start = time.perf_counter()
        if not _feed_push(self.handle, frames):
            raise RuntimeError("the pipeline stopped")
        return time.perf_counter() - start
