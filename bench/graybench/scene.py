# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames on the GPU, and the kernels that compete on them."""

import ctypes
import functools
import importlib
import sys
import time
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint, c_void_p
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from . import cuda, native
from .measure import Timer
from .native import Absent, Picture, Settings, Work

ROTATION_BYTES = 512 << 20
NPP_SUPER_SAMPLING = 8


@functools.cache
def _floor_module() -> int:
    return cuda.create("cuModuleLoad", bytes(native.BUILD / "floor.fatbin"))


class _NppSize(ctypes.Structure):
    _fields_ = [("width", c_int), ("height", c_int)]


class _NppContext(ctypes.Structure):
    _fields_ = [("stream", c_void_p), ("device", c_int), ("multiprocessors", c_int),
                ("threads_per_multiprocessor", c_int), ("threads_per_block", c_int),
                ("shared_memory", c_size_t), ("major", c_int), ("minor", c_int),
                ("stream_flags", c_uint), ("reserved", c_int)]


class _NppRectangle(ctypes.Structure):
    _fields_ = [("x", c_int), ("y", c_int), ("size", _NppSize)]


def _npp_context() -> _NppContext:
    return _NppContext(cuda.stream(), 0, *map(cuda.attribute, (16, 39, 1, 8, 75, 76)), 1)


def optional_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Absent(f"Python has no {error.name}") from error


def optional_library(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        raise Absent(f"there is no {name}") from error


def npp_version() -> str:
    try:
        version = optional_library("libnppc.so").nppGetLibVersion
    except Absent:
        return "absent"
    version.restype = ctypes.POINTER(c_int * 3)
    return ".".join(map(str, version().contents))


def launch_floor(source: int, in_bytes: int, result: int, out_bytes: int, shrinks: bool) -> None:
    loads, stores = in_bytes // 16, out_bytes // 16
    ratio = Fraction(4) if shrinks else Fraction(loads, stores).limit_denominator(4)
    name = "floor_resize" if shrinks else f"floor_{ratio.numerator}_{ratio.denominator}"
    kernel = cuda.create("cuModuleGetFunction", _floor_module(), name.encode())
    blocks = max(-(-loads // (256 * ratio.numerator)), -(-stores // (256 * ratio.denominator)))
    values = [c_size_t(value) for value in (source, loads, result, stores)]
    arguments = (c_void_p * 4)(*map(ctypes.addressof, values))
    cuda.call("cuLaunchKernel", kernel, blocks, 1, 1, 256, 1, 1, 0, cuda.stream(), arguments, None)


class Scene:
    """Enough copies of a random frame that none stays in the cache."""

    def __init__(self, source: Picture, out_format: str, settings: Settings = Settings(),
                 skew: int = 0, size: tuple[int, int] | None = None) -> None:
        self.source, self._settings = source, settings
        self.result = Picture(out_format, *(size or (source.width, source.height)),
                              "pixel-aspect-ratio=1/1")
        self._resizes = size is not None
        self.count = max(2, min(128, -(-ROTATION_BYTES // (source.size + self.result.size))))
        self._in = [cuda.Chunk(source.size + skew) for _ in range(self.count)]
        self._out = [cuda.Chunk(self.result.size) for _ in range(self.count)]
        self.inputs = [chunk.address + skew for chunk in self._in]
        self.outputs = [chunk.address for chunk in self._out]
        cuda.copy(self.inputs[0], source.data, source.size)
        for address in self.inputs[1:]:
            cuda.copy(address, self.inputs[0], source.size)
        self._work = Work(source, self.result, settings)
        self._scratch = cuda.Chunk(self._work.scratch_bytes)
        self._steps = self._work.plan(list(zip(self.inputs, self.outputs)), self._scratch.address,
                                      cuda.copy)

    def _checked(self, launch: Callable[[int], object], slack: float = 0) -> Timer:
        cuda.call("cuMemsetD8Async", self.outputs[0], 0xA5, self.result.size, cuda.stream())
        launch(0)
        cuda.copy(self.result.data, self.outputs[0], self.result.size)
        cuda.wait()
        self.source.check(self.result.handle, self._settings, slack, self._resizes)
        return cuda.graph_timer(launch, self.count)

    def launch(self, index: int) -> None:
        if not native.steps_launch(self._steps[index], cuda.stream()):
            raise RuntimeError("the kernel did not launch")

    def ours(self) -> Timer:
        return self._checked(self.launch)

    def launch_and_wait(self) -> Timer:
        """The least that any element which waits for its frame could take."""
        steps = (c_void_p * self.count)(*(
            self._work.plan([(address, self.outputs[0]) for address in self.inputs],
                            self._scratch.address, cuda.copy)))

        def timer(frames: int) -> float:
            start = time.perf_counter()
            if not native.launch_and_wait(steps, self.count, frames, cuda.stream()):
                raise RuntimeError("the kernel did not launch")
            return (time.perf_counter() - start) / frames

        return timer

    def floor(self) -> Timer:
        in_bytes = self.source.bytes_read(self._settings)
        shrinks = self.result.width * self.result.height < self.source.width * self.source.height

        def launch(index: int) -> None:
            launch_floor(self._in[index].address, in_bytes, self.outputs[index], self.result.size,
                         shrinks)

        launch(0)
        return cuda.graph_timer(launch, self.count)

    def npp(self) -> Timer:
        """NPP's weights are fixed at BT.601's, which are 0.0001 from ours."""
        is_float = self.source.format == "RGB_F32LE"
        convert = optional_library("libnppicc.so")[
            f"nppiRGBToGray_{'32f' if is_float else '8u'}_C3C1R_Ctx"]
        context = _npp_context()
        size = _NppSize(self.source.width, self.source.height)
        return self._checked(
            lambda i: convert(c_void_p(self.inputs[i]), self.source.stride,
                              c_void_p(self.outputs[i]), self.result.stride, size, context),
            2e-4 if is_float else 1)

    def npp_resize(self) -> Timer:
        """The full-size gray always goes to the same chunk, so it may stay in the cache."""
        convert = optional_library("libnppicc.so")["nppiRGBToGray_8u_C3C1R_Ctx"]
        resize = optional_library("libnppig.so")["nppiResize_8u_C1R_Ctx"]
        context = _npp_context()
        large, small = (_NppSize(p.width, p.height) for p in (self.source, self.result))
        self._between = cuda.Chunk(large.width * large.height)
        gray = c_void_p(self._between.address)

        def launch(index: int) -> None:
            convert(c_void_p(self.inputs[index]), self.source.stride, gray, large.width, large,
                    context)
            resize(gray, large.width, large, _NppRectangle(0, 0, large),
                   c_void_p(self.outputs[index]), self.result.stride, small,
                   _NppRectangle(0, 0, small), NPP_SUPER_SAMPLING, context)

        return self._checked(launch, 2)

    def kernelbot(self, folder: Path | None) -> dict[str, Callable[[], Timer]]:
        """`folder` has kernelbot.py, whose BASELINES maps names to run(rgb, gray)."""
        def absent(reason: str) -> Timer:
            raise Absent(reason)

        if not folder:
            return {"KernelBot": lambda: absent("no --baselines folder was given")}
        sys.path.append(str(folder))
        try:
            baselines = optional_module("kernelbot").BASELINES
        except Absent as reason:
            return {"KernelBot": functools.partial(absent, str(reason))}
        return {f"KernelBot {name}": functools.partial(self._torch_peer, run)
                for name, run in baselines.items()}

    def _torch_peer(self, run: Callable[[Any, Any], None]) -> Timer:
        torch = optional_module("torch")
        shape = (self.source.height, self.source.width)

        def view(address: int, *more: int) -> Any:
            return torch.as_tensor(SimpleNamespace(__cuda_array_interface__={
                "shape": shape + more, "typestr": "<f4", "data": (address, False), "version": 2}))

        pairs = [(view(rgb, 3), view(gray)) for rgb, gray in zip(self.inputs, self.outputs)]
        with torch.cuda.stream(torch.cuda.ExternalStream(cuda.stream())):
            return self._checked(lambda index: run(*pairs[index]))
