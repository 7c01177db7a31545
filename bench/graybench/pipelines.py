# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whole pipelines through the real element, one frame at a time."""

import contextlib
import ctypes
import functools
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import cuda
from .kernels import HD, UHD
from .measure import FLOOR, OURS, Case, Timer, wall_timer
from .native import Absent, Feed, Memory, Picture, Settings
from .scene import Scene

SAMPLE_SECONDS = 0.03
ELEMENT = "cudagrayscale backend=cuda"
ONE_THREAD = "cudagrayscale backend=cpu n-threads=1"
ON_GPU = "video/x-raw(memory:CUDAMemory)"
BOTH_WAYS, BOTH_WAYS_LIMIT = "upload beside download", 1.08
TO_GRAY8 = "video/x-raw,format=GRAY8"
# Work that grows with the pixels has a ratio of 1, and memory and the caches add up to this much.
SCALING_LIMIT = 1.1
# The driver and malloc take memory in pieces, so a pipeline's share is known only to this much.
MEMORY_NOISE = 8 << 20


def feed(description: str, picture: Picture, memory: Memory = Memory.PAGEABLE,
         slack: float = 0, resizes: bool = False,
         settings: Settings = Settings()) -> Callable[[], Timer]:
    def make() -> Timer:
        pipeline = Feed(description, picture, memory, 0, slack, resizes, settings)
        return lambda frames: pipeline.push(frames) / frames

    return make


def _pinned_upload(size: int, queued: int = 1, downloads: bool = False) -> Timer:
    """Waits after every `queued` frames. With `downloads`, as many bytes as their gray takes
    go the other way meanwhile, which on some hosts slows the upload."""
    sources = [cuda.Chunk(size, pinned=True) for _ in range(4)]
    target, gray, result = cuda.Chunk(size), cuda.Chunk(size // 3), cuda.Chunk(size // 3, True)
    back = cuda.create("cuStreamCreate", 1)

    def upload(turn: int) -> None:
        for index in range(turn, turn + queued):
            cuda.copy(target.address, sources[index % len(sources)].address, size)
            if downloads:
                cuda.call("cuMemcpyAsync", result.address, gray.address, size // 3, back)
        cuda.wait()
        if downloads:
            cuda.call("cuStreamSynchronize", back)

    timer = wall_timer(upload)
    return lambda frames: timer(-(-frames // queued)) / queued


def _plain_pageable(picture: Picture) -> Timer:
    scene = Scene(picture, "GRAY8")
    sources = [Picture("RGB", picture.width, picture.height).randomised()
               for _ in range((256 << 20) // picture.size)]

    def convert(turn: int) -> None:
        cuda.copy(scene.inputs[0], sources[turn % len(sources)].data, picture.size)
        scene.launch(0)
        cuda.copy(scene.result.data, scene.outputs[0], scene.result.size)
        cuda.wait()

    convert(0)
    picture.check(scene.result.handle)
    return wall_timer(convert)


def _from_pool(picture: Picture, limit: float | None = None) -> Case:
    case = Case("pipelines", f"RGB {picture.width}x{picture.height}, host to host, our pool").run(
        {OURS: feed(ELEMENT, picture, Memory.POOL), FLOOR: lambda: _pinned_upload(picture.size),
         BOTH_WAYS: lambda: _pinned_upload(picture.size, downloads=True)}, SAMPLE_SECONDS)
    case.within(FLOOR, limit)
    case.within(BOTH_WAYS, None if limit else BOTH_WAYS_LIMIT)
    return case


def _from_recycled(picture: Picture) -> Case:
    def pinning() -> Timer:
        pipeline = Feed(f"{ELEMENT} pin-input=true", picture, Memory.PAGEABLE, buffers=8)
        pipeline.push(16)
        return lambda frames: pipeline.push(frames) / frames

    case = Case("pipelines", "RGB 3840x2160, host to host, pageable with pin-input").run(
        {OURS: pinning, FLOOR: lambda: _pinned_upload(picture.size),
         BOTH_WAYS: lambda: _pinned_upload(picture.size, downloads=True)}, SAMPLE_SECONDS)
    case.within(FLOOR)
    case.within(BOTH_WAYS, BOTH_WAYS_LIMIT)
    case.at_most("CPU, µs", case.timings[OURS].cpu_us, 600)
    return case


def _from_pageable(picture: Picture) -> Case:
    case = Case("pipelines", f"RGB {picture.width}x{picture.height}, host to host, pageable").run({
        OURS: feed(ELEMENT, picture),
        "ours on the CPU": feed("cudagrayscale backend=cpu", picture),
        "ours on one CPU thread": feed(ONE_THREAD, picture),
        "plain copies": lambda: _plain_pageable(picture),
        "videoconvert, one thread": feed(f"videoconvert ! {TO_GRAY8}", picture, slack=2),
        "videoconvert, all threads":
            feed(f"videoconvert n-threads=0 ! {TO_GRAY8}", picture, slack=2),
    }, SAMPLE_SECONDS)
    case.within("plain copies", 0.5)
    return case


def _on_gpu(picture: Picture) -> Case:
    scene = Scene(picture, "GRAY8")
    case = Case("pipelines", "RGB 3840x2160, GPU to GPU").run({
        OURS: feed(f"{ELEMENT} ! {ON_GPU}", picture, Memory.CUDA),
        "ours behind a producer that keeps its stream":
            feed(f"{ELEMENT} ! {ON_GPU}", picture, Memory.CUDA_OWN_STREAM),
        "kernel alone": scene.ours,
        "bare launch and wait": scene.launch_and_wait,
        "cudaconvert to NV12": feed(f"cudaconvert ! {ON_GPU},format=NV12,colorimetry=bt601",
                                    picture, Memory.CUDA, slack=2),
    }, SAMPLE_SECONDS)
    case.within("bare launch and wait", 1.12)
    case.ahead_of("cudaconvert", 3.5)
    return case


def _largest_float(baselines: Path | None) -> Case:
    picture = Picture("RGB_F32LE", 16384, 16384).randomised()
    scene = Scene(picture, "GRAY_F32LE")
    case = Case("pipelines", "RGB_F32LE 16384x16384, GPU to GPU").run(
        {OURS: feed(f"{ELEMENT} ! {ON_GPU}", picture, Memory.CUDA),
         "bare launch and wait": scene.launch_and_wait, **scene.kernelbot(baselines)},
        SAMPLE_SECONDS / 3)
    case.within("KernelBot", 1.02)
    return case


def _many_chains(picture: Picture, count: int = 16) -> Case:
    def ours() -> Timer:
        feeds = [Feed(ELEMENT, picture, Memory.POOL, buffers=2) for _ in range(count)]

        def timer(frames: int) -> float:
            each = max(frames // count, 8)
            start = time.perf_counter()
            list(threads.map(Feed.push, feeds, [each] * count))
            return (time.perf_counter() - start) / (each * count)

        return timer

    with ThreadPoolExecutor(count) as threads:
        case = Case("pipelines", f"{count} streams of RGB 1920x1080, our pool").run(
            {OURS: ours, FLOOR: lambda: _pinned_upload(picture.size, count),
             BOTH_WAYS: lambda: _pinned_upload(picture.size, count, downloads=True)},
            3 * SAMPLE_SECONDS)
    case.within(FLOOR)
    case.within(BOTH_WAYS, BOTH_WAYS_LIMIT)
    return case


def _used_memory() -> dict[str, int]:
    # Memory that malloc has kept would hide what the next pipeline takes.
    ctypes.CDLL(None).malloc_trim(0)
    used = {"host": int(Path("/proc/self/statm").read_text().split()[1]) * 4096}
    with contextlib.suppress(Absent):
        used["GPU"] = cuda.used_memory()
    return used


def scaling(case: Case, description: str, small: Picture, memory: Memory,
            settings: Settings = Settings()) -> Case:
    """Compares a 4K frame with one of ten times its pixels. The limits grow with the noise."""
    large = Picture(small.format, 12160, 6840, small.fields).randomised()
    growth = large.size / small.size
    used = []

    def ours(picture: Picture) -> Timer:
        before = _used_memory()
        pipeline = Feed(description, picture, memory, 2, resizes=True, settings=settings)
        used.append({kind: size - before[kind] for kind, size in _used_memory().items()})
        return lambda frames: pipeline.push(frames) / frames

    case.run({OURS: functools.partial(ours, large), "ours at 4K": functools.partial(ours, small)},
             SAMPLE_SECONDS)
    larger, smaller = case.timings.values()
    case.at_most("time a pixel / 4K's", larger.median_us / smaller.median_us / growth,
                 round(SCALING_LIMIT + (larger.spread + smaller.spread) / 2, 2))
    for kind, size in used[1].items():
        if size > MEMORY_NOISE:
            case.at_most(f"{kind} memory a pixel / 4K's", used[0][kind] / size / growth,
                         round(SCALING_LIMIT + MEMORY_NOISE / size, 2))
        else:
            case.at_most(f"{kind} memory, MiB", used[0][kind] / (1 << 20),
                         round(growth * MEMORY_NOISE / (1 << 20)))
    return case


def _start_in_new_process(backend: str) -> tuple[float, int]:
    """The seconds to the first frame, and the GPU memory that the process then has."""
    before = cuda.used_memory()
    with subprocess.Popen([sys.executable, "-m", "graybench.start", backend],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout
        return float(child.stdout.readline()), cuda.used_memory() - before


def _first_start(picture: Picture) -> Case:
    """A count of frames is infinite where CUDA never pays its start back."""
    case = Case("pipelines", "the first start in a process, and RGB 4K from our pool").run({
        OURS: feed(ELEMENT, picture, Memory.POOL),
        "ours on the CPU": feed("cudagrayscale backend=cpu", picture, Memory.POOL),
        "ours on one CPU thread": feed(ONE_THREAD, picture, Memory.POOL),
    }, SAMPLE_SECONDS)
    seconds, memory = sorted(_start_in_new_process("cuda") for _ in range(3))[1]
    cost_us = (seconds - _start_in_new_process("cpu")[0]) * 1e6
    case.at_most("CUDA's start, s", cost_us / 1e6, None)
    case.at_most("GPU memory, MiB", memory / (1 << 20), None)
    ours = case.timings[OURS]
    for name in ("ours on the CPU", "ours on one CPU thread"):
        theirs = case.timings[name]
        for kind, saved in (("time", theirs.median_us - ours.median_us),
                            ("CPU time", theirs.cpu_us - ours.cpu_us)):
            case.at_most(f"frames to pay back in {kind}, against {name}",
                         cost_us / saved if saved > 0 else math.inf, None)
    return case


def run(baselines: Path | None) -> Iterator[Case]:
    cuda.stream()
    small, large = Picture("RGB", *HD).randomised(), Picture("RGB", *UHD).randomised()
    yield _from_pool(small, 1.35)
    yield _from_pool(large)
    yield _from_recycled(large)
    yield _from_pageable(small)
    yield _from_pageable(large)
    yield _on_gpu(large)
    yield _largest_float(baselines)
    yield _many_chains(small)
    yield scaling(Case("pipelines", "RGB of ten times 4K, our pool"), ELEMENT, large, Memory.POOL)
    yield _first_start(large)
