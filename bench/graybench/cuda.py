# SPDX-License-Identifier: LGPL-2.1-or-later
"""The few driver calls that the benchmark makes by itself."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

from .measure import Timer
from .native import Absent


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Absent("there is no NVIDIA driver") from error


def call(name: str, *arguments: object) -> None:
    """Integers are passed as 64 bits, which suits narrower parameters too."""
    result = _driver()[name](*(c_size_t(a) if isinstance(a, int) else a for a in arguments))
    if result:
        raise RuntimeError(f"{name} failed with error {result}")


def create(name: str, *arguments: object) -> int:
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle.value or 0


@functools.cache
def _primary_context() -> int:
    if _driver().cuInit(0):
        raise Absent("the NVIDIA driver has no device")
    return create("cuDevicePrimaryCtxRetain", 0)


def enter_context() -> None:
    """Makes the first device's primary context current on this thread."""
    call("cuCtxSetCurrent", _primary_context())


@functools.cache
def stream() -> int:
    """The first call also enters the context."""
    enter_context()
    return create("cuStreamCreate", 1)


def device_name() -> str:
    stream()
    name = ctypes.create_string_buffer(128)
    call("cuDeviceGetName", name, len(name), 0)
    return name.value.decode()


def version() -> str:
    """Of the driver."""
    number = c_int()
    call("cuDriverGetVersion", byref(number))
    return f"{number.value // 1000}.{number.value % 1000 // 10}"


def attribute(number: int) -> int:
    value = c_int()
    call("cuDeviceGetAttribute", byref(value), number, 0)
    return value.value


def used_memory() -> int:
    free, total = c_size_t(), c_size_t()
    call("cuMemGetInfo_v2", byref(free), byref(total))
    return total.value - free.value


def copy(target: int, source: int, size: int) -> None:
    call("cuMemcpyAsync", target, source, size, stream())


def wait() -> None:
    call("cuStreamSynchronize", stream())


class Chunk:
    """Device memory, or pinned host memory."""

    def __init__(self, size: int, pinned: bool = False) -> None:
        stream()
        self._free = "cuMemFreeHost" if pinned else "cuMemFree_v2"
        self.address = create("cuMemAllocHost_v2" if pinned else "cuMemAlloc_v2", size)

    def __del__(self) -> None:
        call(self._free, self.address)


def graph_timer(launch: Callable[[int], object], count: int) -> Timer:
    """Times launches 0 to `count` as one graph, so that the host is not timed."""
    call("cuStreamBeginCapture_v2", stream(), 2)
    for index in range(count):
        launch(index)
    graph = c_void_p()
    call("cuStreamEndCapture", stream(), byref(graph))
    runnable = create("cuGraphInstantiateWithFlags", graph, 0)
    start, end = create("cuEventCreate", 0), create("cuEventCreate", 0)

    def timer(frames: int) -> float:
        replays = -(-frames // count)
        call("cuGraphLaunch", runnable, stream())
        call("cuEventRecord", start, stream())
        for _ in range(replays):
            call("cuGraphLaunch", runnable, stream())
        call("cuEventRecord", end, stream())
        wait()
        milliseconds = c_float()
        call("cuEventElapsedTime", byref(milliseconds), start, end)
        return milliseconds.value / 1e3 / (replays * count)

    return timer
