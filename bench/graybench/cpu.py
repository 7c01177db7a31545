# SPDX-License-Identifier: LGPL-2.1-or-later
"""The CPU rows on one thread, beside the floor, libyuv, OpenCV and videoconvert."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from ctypes import c_void_p
from pathlib import Path
from typing import Any

from . import native
from .kernels import HD, UHD
from .measure import FLOOR, OURS, Case, Timer, wall_timer
from .native import Picture
from .pipelines import TO_GRAY8, feed
from .scene import optional_library, optional_module

SAMPLE_SECONDS = 0.03
ROTATION_BYTES = 256 << 20


class _Frames:
    """Enough frames that each comes from memory, not from the cache."""

    def __init__(self, format_: str, out: str, size: tuple[int, int]) -> None:
        self.inputs: list[Picture] = []
        self.outputs: list[Picture] = []
        while sum(picture.size for picture in self.inputs + self.outputs) < ROTATION_BYTES:
            self.inputs.append(Picture(format_, *size).randomised())
            self.outputs.append(Picture(out, *size))
        # Shared, so that no contender finds frames that the last one left in the cache.
        self._turns = itertools.cycle(zip(self.inputs, self.outputs))

    def _timer(self, convert: Callable[[Picture, Picture], object]) -> Timer:
        return wall_timer(lambda _: convert(*next(self._turns)))

    def _checked(self, convert: Callable[[Picture, Picture], object], slack: float) -> Timer:
        source, result = self.inputs[0], self.outputs[0]
        ctypes.memset(result.data, 0xA5, result.size)
        convert(source, result)
        source.check(result.handle, slack=slack)
        return self._timer(convert)

    def ours(self) -> Timer:
        jobs = {source: native.job_new(source.handle, source.data, result.handle, result.data, True)
                for source, result in zip(self.inputs, self.outputs)}
        return self._checked(lambda source, _: native.job_run(jobs[source]), 0)

    def floor(self) -> Timer:
        return self._timer(lambda source, result: native.cpu_floor(
            source.data, source.bytes_read(True), result.data, result.size))

    def libyuv(self) -> Timer:
        name = "RAWToJ400" if self.inputs[0].format == "RGB" else "ARGBToJ400"
        convert = optional_library("libyuv.so.0")[name]
        return self._checked(lambda source, result: convert(
            c_void_p(source.data), source.stride, c_void_p(result.data), result.stride,
            source.width, source.height), 1)

    def opencv(self) -> Timer:
        cv2, numpy = optional_module("cv2"), optional_module("numpy")
        cv2.setNumThreads(1)
        code = cv2.COLOR_RGB2GRAY if self.inputs[0].format == "RGB" else cv2.COLOR_BGRA2GRAY

        def array(picture: Picture) -> Any:
            data = (ctypes.c_uint8 * picture.size).from_address(picture.data)
            return numpy.frombuffer(data, "u1").reshape(picture.height, picture.width, -1)

        return self._checked(
            lambda source, result: cv2.cvtColor(array(source), code, array(result)), 0.1)


def _measure(format_: str, out: str, size: tuple[int, int]) -> Case:
    frames = _Frames(format_, out, size)
    makers: dict[str, Callable[[], Timer]] = {OURS: frames.ours, FLOOR: frames.floor}
    rgb = format_ in ("RGB", "BGRx")
    if rgb:
        makers["libyuv"] = frames.libyuv
        makers["OpenCV"] = frames.opencv
        makers["videoconvert"] = feed(f"videoconvert ! {TO_GRAY8}", frames.inputs[0], slack=2)
    elif format_ == "rggb":
        # bayer2rgb interpolates differently at the right edge, so it is checked on a flat frame.
        flat = Picture(format_, *size)
        makers["bayer2rgb"] = feed(f"bayer2rgb ! videoconvert ! {TO_GRAY8}", flat, slack=2)
    case = Case("cpu", f"{format_} {size[0]}x{size[1]}").run(makers, SAMPLE_SECONDS)
    case.within(FLOOR, None if rgb else 2)
    case.within("libyuv", 0.85)
    case.ahead_of("bayer2rgb", 5)
    return case


def run(_baselines: Path | None) -> Iterator[Case]:
    for format_ in ("RGB", "BGRx", "NV12", "YUY2", "rggb", "RGB_F32LE"):
        for size in (HD, UHD):
            yield _measure(format_, "GRAY_F32LE" if "F32" in format_ else "GRAY8", size)
