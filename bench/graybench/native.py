# SPDX-License-Identifier: LGPL-2.1-or-later
"""Bindings for native.h."""

import ctypes
import enum
import os
import time
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["CUDAGRAYSCALE_BUILD"]) / "bench"
_library = ctypes.CDLL(str(BUILD / "libcgsbench.so"))


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


P = c_void_p
_free = _bind("g_free", None, P)
gstreamer_version = _bind("gst_version_string", c_char_p)
_has_element = _bind("bench_has_element", c_int, c_char_p)
_picture_new = _bind("picture_new", P, c_char_p, c_int, c_int, c_char_p)
_picture_free = _bind("picture_free", None, P)
_randomise = _bind("picture_randomise", None, P, c_uint64)
_data = _bind("bench_picture_data", P, P)
_size = _bind("bench_picture_size", c_size_t, P)
_plane = _bind("bench_picture_plane", P, P, c_int, P)
_stack = _bind("bench_picture_stack", P, P, c_int, P)
_unstack = _bind("bench_picture_unstack", None, P)
_bytes_read = _bind("bench_picture_bytes_read", c_size_t, P, c_int, c_int)
format_name = _bind("bench_format_name", c_char_p, c_int)
_compare = _bind("bench_compare", c_char_p, P, P, P, c_double, c_int)
loader_name = _bind("bench_loader_name", c_char_p, c_int)
_work_new = _bind("work_new", P, P, P, P)
_work_free = _bind("work_free", None, P)
_work_loader = _bind("work_loader", c_char_p, P)
_work_set = _bind("work_set", c_char_p, P)
_work_scratch_bytes = _bind("work_scratch_bytes", c_size_t, P)
_work_tables = _bind("work_tables", P, P, P)
_work_plan = _bind("work_plan", P, P, P, P, P)
steps_run = _bind("steps_run", None, P)
steps_launch = _bind("steps_launch", c_int, P, P)
launch_and_wait = _bind("steps_launch_and_wait", c_int, P, c_int, c_int, P)
cpu_floor = _bind("bench_cpu_floor", None, c_int, P, c_size_t, P, c_size_t)
cpu_floor_ways = _bind("bench_cpu_floor_ways", c_int)
_feed_new = _bind("feed_new", P, c_char_p)
_feed_load = _bind("feed_load", c_int, P, P, c_int, c_int)
_feed_stop = _bind("feed_stop", None, P)
_feed_free = _bind("feed_free", None, P)
_feed_push = _bind("feed_push", c_int, P, c_int)
_feed_sample = _bind("feed_sample", P, P)
_chains_new = _bind("chains_new", P, c_char_p, P)
_chains_free = _bind("chains_free", None, P)
_chains_compare = _bind("chains_compare", c_char_p, P, P, c_double, c_double)
_chains_rate = _bind("chains_rate", c_double, P, c_double)
_live_new = _bind("live_new", P, c_char_p, c_int)
_live_free = _bind("live_free", None, P)
_live_measure = _bind("live_measure", c_int, P, c_double, P, P)
_bind("bench_init", None)()


class Absent(Exception):
    """A peer or a device is not on this machine."""


class WrongOutput(Exception):
    """A contender's picture is not the reference's."""


class _Settings(ctypes.Structure):
    _fields_ = [("weights", c_char_p), ("background", c_char_p), ("direction", c_char_p),
                ("add_borders", c_int), ("auto_contrast", c_int), ("crop_left", c_int),
                ("crop_right", c_int)]


@dataclass(frozen=True)
class Settings:
    weights: str = "auto"
    background: str = "white"
    direction: str = "identity"
    add_borders: bool = False
    auto_contrast: bool = False
    crop_left: int = 0
    crop_right: int = 0

    def properties(self) -> str:
        return (f"weights={self.weights} background={self.background} "
                f"video-direction={self.direction} add-borders={self.add_borders} "
                f"auto-contrast={self.auto_contrast} "
                f"crop-left={self.crop_left} crop-right={self.crop_right}")

    def pointer(self) -> Any:
        return ctypes.byref(_Settings(self.weights.encode(), self.background.encode(),
                                      self.direction.encode(), self.add_borders,
                                      self.auto_contrast, self.crop_left, self.crop_right))


class Picture:
    """A frame in host memory, in GStreamer's default layout. `fields` are more caps."""

    def __init__(self, format_: str, width: int, height: int, fields: str = "") -> None:
        self.fields = fields
        self._adopt(_picture_new(format_.encode(), width, height, fields.encode() or None),
                    format_, width, height)

    def _adopt(self, handle: int, format_: str, width: int, height: int) -> None:
        self.handle, self.format, self.width, self.height = handle, format_, width, height
        self.data: int = _data(handle)
        self.size: int = _size(handle)
        self.stride: int = self.plane(0)[1]

    def __del__(self) -> None:
        _picture_free(self.handle)

    def randomised(self) -> "Picture":
        _randomise(self.handle, 1)
        return self

    def plane(self, index: int) -> tuple[int | None, int]:
        """The address of a plane, if there is one, and its stride."""
        stride = c_int()
        return _plane(self.handle, index, ctypes.byref(stride)), stride.value

    def contents(self) -> bytes:
        return ctypes.string_at(self.data, self.size)

    def bytes_read(self, settings: Settings) -> int:
        """What a conversion must read of it. HDR needs its chroma."""
        own_luma = settings.weights == "auto" and "bt2100" not in self.fields
        return int(_bytes_read(self.handle, own_luma, settings.background != "none"))

    def check(self, output: int, settings: Settings = Settings(), slack: float = 0,
              resizes: bool = False) -> None:
        """Compares the picture with handle `output` with the reference for this one."""
        fault = _compare(self.handle, output, settings.pointer(), slack, resizes)
        if fault:
            raise WrongOutput(fault.decode())


class Stack(Picture):
    """Copies of a strip, one below the other, in memory that the caller keeps."""

    def __init__(self, strip: Picture, count: int, address: int) -> None:
        self.fields = strip.fields
        self._adopt(_stack(strip.handle, count, address), strip.format, strip.width,
                    strip.height * count)

    def __del__(self) -> None:
        _unstack(self.handle)


class Work:
    """What the element would do with frames like these two."""

    def __init__(self, source: Picture, result: Picture, settings: Settings) -> None:
        self._pictures = source, result
        self._handle = _work_new(source.handle, result.handle, settings.pointer())
        self.loader: str = _work_loader(self._handle).decode()
        self.instruction_set: str = _work_set(self._handle).decode()
        self.scratch_bytes: int = _work_scratch_bytes(self._handle)
        self._steps: list[int] = []

    def __del__(self) -> None:
        for steps in self._steps:
            _free(steps)
        _work_free(self._handle)

    def plan(self, addresses: list[tuple[int, int]], scratch: int,
             copy: Callable[[int, int, int], object]) -> list[int]:
        """The steps for each pair of frames. `copy` takes the arguments of memmove."""
        size = c_size_t()
        if tables := _work_tables(self._handle, ctypes.byref(size)):
            copy(scratch, tables, size.value)
        steps = [_work_plan(self._handle, *pair, scratch) for pair in addresses]
        self._steps += steps
        return steps


class Memory(enum.IntEnum):
    PAGEABLE = 0
    POOL = 1
    CUDA = 2
    CUDA_OWN_STREAM = 3


def _require_elements(description: str) -> None:
    for part in description.split(" ! "):
        name = part.split()[0]
        if "/" not in name and not _has_element(name.encode()):
            raise Absent(f"GStreamer has no {name}")


class Feed:
    """A pipeline that is pushed copies of a picture, 256 MB of them in turn."""

    def __init__(self, description: str, picture: Picture, memory: Memory,
                 buffers: int = 0, slack: float = 0, resizes: bool = False,
                 settings: Settings = Settings()) -> None:
        self.handle = None
        self._resizes, self._settings = resizes, settings
        _require_elements(description)
        self.handle = _feed_new(description.encode())
        self.load(picture, memory, buffers, slack)

    def load(self, picture: Picture, memory: Memory, buffers: int = 0, slack: float = 0) -> None:
        """Changes to this picture, and checks its first frame."""
        buffers = buffers or max(1, min(64, (256 << 20) // picture.size))
        if not _feed_load(self.handle, picture.handle, memory, buffers):
            raise Absent("this build has no CUDAMemory")
        sample = _feed_sample(self.handle)
        if not sample:
            raise RuntimeError("no frame came out of the pipeline")
        try:
            picture.check(sample, self._settings, slack, self._resizes)
        finally:
            _picture_free(sample)

    def stop(self) -> None:
        _feed_stop(self.handle)

    def __del__(self) -> None:
        if self.handle:
            _feed_free(self.handle)

    def push(self, frames: int) -> float:
        """Returns the seconds that the frames took."""
        start = time.perf_counter()
        if not _feed_push(self.handle, frames):
            raise RuntimeError("the pipeline stopped")
        return time.perf_counter() - start


class Chains:
    """Copies of an endless chain of elements, side by side in one pipeline. They work in the
    CUDA context of `host`, if that is given."""

    def __init__(self, chain: str, count: int, host: Feed | None = None) -> None:
        self.handle = None
        _require_elements(chain)
        self.handle = _chains_new(" ".join(
            f"{chain} ! fakesink name=sink{n} sync=false" for n in range(count)).encode(),
            host.handle if host else None)
        if not self.handle:
            raise RuntimeError(f"this did not start: {chain}")

    def __del__(self) -> None:
        if self.handle:
            _chains_free(self.handle)

    def check(self, output: "Chains", gain: float, offset: float) -> None:
        """Compares the first frame of `output` with the reference for the first of these."""
        fault = _chains_compare(self.handle, output.handle, gain, offset)
        if fault:
            raise WrongOutput(fault.decode())

    def rate(self, seconds: float) -> float:
        """Frames a second, of all the chains together."""
        rate = float(_chains_rate(self.handle, seconds))
        if not rate:
            raise RuntimeError("the pipeline stopped")
        return rate


class Live:
    """Endless chains, at 30 frames a second. native.h says how their elements are named."""

    def __init__(self, chains: list[str]) -> None:
        self.handle = None
        _require_elements(chains[0])
        self.handle = _live_new(
            " ".join(f"{chain} ! fakesink sync=false" for chain in chains).encode(), len(chains))

    def __del__(self) -> None:
        if self.handle:
            _live_free(self.handle)

    def measure(self, seconds: float) -> tuple[float, float]:
        """The latency in seconds, and the cores that the elements take."""
        latency, cores = c_double(), c_double()
        if not _live_measure(self.handle, seconds, ctypes.byref(latency), ctypes.byref(cores)):
            raise RuntimeError("the pipeline stopped")
        return latency.value, cores.value
