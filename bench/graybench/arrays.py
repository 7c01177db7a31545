# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python package's convert, beside the KernelBot kernels, torchvision and OpenCV."""

import functools
import itertools
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import cuda
from .measure import OURS, Case, Timer, wall_timer
from .native import Absent, WrongOutput
from .scene import optional_module

LEVEL = "arrays"
UHD = (2160, 3840)
WEIGHTS = (0.2989, 0.5870, 0.1140)
# These are more than any cache holds.
PICTURES, FLUSHED_BYTES = 12, 256 << 20
CALLS = 9
BOUNDS = {"torch.uint8": 0.6, "torch.uint16": 0.6, "torch.float16": 5e-4, "torch.float32": 1e-6}


def _call_timer(torch: Any, call: Callable[[Any, Any], object], rgb: Any, gray: Any) -> Timer:
    """Times one call between two events. The GPU is idle before it, so the host's time counts."""
    gray.zero_()
    call(rgb, gray)
    for rows in slice(8), slice(-8, None):
        exact = rgb[rows].double() @ torch.tensor(WEIGHTS, dtype=torch.double, device="cuda")
        if not (gray[rows].double() - exact).abs().max() <= BOUNDS[str(gray.dtype)]:
            raise WrongOutput("its picture is wrong")
    ballast = torch.empty(FLUSHED_BYTES, dtype=torch.uint8, device="cuda")
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))

    def once() -> float:
        ballast.zero_()
        torch.cuda.synchronize()
        start.record()
        call(rgb, gray)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3

    return lambda _: statistics.median(once() for _ in range(CALLS))


def _on_gpu(convert: Any, folder: Path | None) -> Iterator[Case]:
    cuda.stream()
    torch = optional_module("torch")
    sys.path += [str(folder)] if folder else []
    peers = optional_module("kernelbot").BASELINES if folder else {}

    def measure(name: str, rgb: Any, calls: dict[str, Any]) -> Case:
        gray = rgb.new_empty(rgb.shape[:2])
        return Case(LEVEL, f"{name}, a PyTorch tensor on the GPU").run(
            {who: functools.partial(_call_timer, torch, call, rgb, gray)
             for who, call in ({OURS: convert} | calls).items()}, 0)

    for side in 512, 2048, 16384:
        case = measure(f"float32 {side}x{side}", torch.rand(side, side, 3, device="cuda"),
                       {f"KernelBot {name}": run for name, run in peers.items()})
        case.within("KernelBot", 1.02 if side == 16384 else None)
        if side == 512 and (best := case.best("KernelBot")):
            case.at_most("µs more", case.timings[OURS].median_us - best, 15)
        yield case
    convert = functools.partial(convert, weights="ntsc")
    for name, white in ("uint8", 255), ("uint16", 65535), ("float16", 1):
        rgb = (torch.rand(*UHD, 3, device="cuda") * white).to(getattr(torch, name))
        yield measure(f"{name} 3840x2160", rgb, {})


def _on_cpu(convert: Any, threads: int) -> Case:
    numpy = optional_module("numpy")
    pictures = numpy.random.default_rng(1).integers(0, 256, (PICTURES, *UHD, 3), numpy.uint8)
    grays = numpy.zeros((PICTURES, *UHD), numpy.uint8)

    def timer(call: Callable[[Any, Any], object]) -> Timer:
        call(pictures[0], grays[0])
        if not abs(grays[0, ::99] - pictures[0, ::99] @ WEIGHTS).max() < 0.6:
            raise WrongOutput("its picture is wrong")
        return wall_timer(lambda turn: call(pictures[turn % PICTURES], grays[turn % PICTURES]))

    def opencv() -> Timer:
        cv2 = optional_module("cv2")
        cv2.setNumThreads(threads)
        return timer(lambda rgb, gray: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, gray))

    def torchvision() -> Timer:
        """It gets planes, makes its own output, and rounds down."""
        torch = optional_module("torch")
        to_gray = optional_module("torchvision.transforms.v2.functional").rgb_to_grayscale
        torch.set_num_threads(threads)
        planes = torch.from_numpy(pictures).permute(0, 3, 1, 2).contiguous()
        if not abs(to_gray(planes[0])[0, ::99].numpy() - pictures[0, ::99] @ WEIGHTS).max() < 1.1:
            raise WrongOutput("its picture is wrong")
        return wall_timer(lambda turn: to_gray(planes[turn % PICTURES]))

    case = Case(LEVEL, f"uint8 3840x2160, a numpy array, on {threads} thread(s)").run(
        {OURS: lambda: timer(functools.partial(convert, n_threads=threads)), "OpenCV": opencv,
         "torchvision": torchvision}, 0.05)
    case.within("OpenCV", 1)
    return case


def run(baselines: Path | None) -> Iterator[Case]:
    convert = optional_module("cudagrayscale").convert
    yield from map(_on_cpu, itertools.repeat(convert), (1, 8))
    try:
        yield from _on_gpu(convert, baselines)
    except Absent as reason:
        yield Case(LEVEL, "on the GPU", notes=[f"skipped: {reason}"])
