# SPDX-License-Identifier: LGPL-2.1-or-later
"""convert on batches of small pictures, beside the floor, torchvision, torch.compile and OpenCV."""

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import cuda
from .arrays import WEIGHTS
from .measure import FLOOR, OURS, Case, Timer, wall_timer
from .native import Absent, WrongOutput
from .scene import launch_floor, optional_module

LEVEL = "tensors"
ATARI, SHRUNK, ROWS = (210, 160, 3), (84, 84), slice(34, 194)
# The batches of a case take turns, and are more than any cache holds.
ROTATED_BYTES = 400 << 20


@dataclass
class Kind:
    name: str
    picture: tuple[int, int, int]
    dtype: str
    count: int  # of the pictures that are held to the floor
    limit: float | None
    rows: slice = field(default_factory=lambda: slice(None))
    size: tuple[int, int] | None = None

    @property
    def is_planar(self) -> bool:
        return self.picture[0] == 3


KINDS = [Kind("3x32x32 uint8", (3, 32, 32), "uint8", 16384, 1.15),
         Kind("3x224x224 float32", (3, 224, 224), "float32", 256, 1.15),
         Kind("3x224x224 bfloat16", (3, 224, 224), "bfloat16", 256, 1.15),
         Kind("Atari, cropped to 160 rows", ATARI, "uint8", 4096, 1.15, rows=ROWS),
         Kind("Atari to 84x84", ATARI, "uint8", 4096, 2, size=SHRUNK),
         Kind("Atari with channels first, to 84x84", (3, 210, 160), "uint8", 4096, None,
              size=SHRUNK)]


def _make_batch(torch: Any, kind: Kind, count: int) -> Any:
    """Its channels come first, wherever they lie in memory."""
    shape, dtype = (count, *kind.picture), getattr(torch, kind.dtype)
    batch = (torch.randint(256, shape, dtype=dtype, device="cuda") if kind.dtype == "uint8"
             else torch.rand(shape, dtype=dtype, device="cuda"))
    return batch if kind.is_planar else batch[:, kind.rows].permute(0, 3, 1, 2)


def _formula(torch: Any, size: tuple[int, int] | None, rgb: Any) -> Any:
    gray = sum(weight * rgb[:, i:i + 1].float() for i, weight in enumerate(WEIGHTS))
    if size:
        gray = torch.nn.functional.interpolate(gray, size, mode="area")
    return (gray if rgb.is_floating_point() else gray + 0.5).to(rgb.dtype)


def _check(torch: Any, kind: Kind, rgb: Any, gray: Any, is_ours: bool) -> None:
    """The peers truncate, and shrink with other filters, so only their mean counts."""
    exact = torch.einsum("nchw,c->nhw", rgb[-1:].double(), rgb.new_tensor(WEIGHTS, dtype=float))
    if kind.size:
        fine = exact.repeat_interleave(kind.size[0], 1).repeat_interleave(kind.size[1], 2)
        exact = torch.nn.functional.avg_pool2d(fine, exact.shape[1:])
    error = gray[-1].double() - exact
    bound = {"uint8": 0.6, "bfloat16": 2**-8, "float32": 1e-6}[kind.dtype]
    if not (error.abs().max() <= bound if is_ours else error.mean().abs() <= 2 * bound):
        raise WrongOutput("its picture is wrong")


def _against_floor(torch: Any, convert: Any, kind: Kind) -> Case:
    """These are timed as a graph, so the host is left out."""
    batches = [_make_batch(torch, kind, kind.count)]
    in_bytes = batches[0].numel() * batches[0].element_size()
    batches += [_make_batch(torch, kind, kind.count) for _ in range(ROTATED_BYTES // in_bytes + 1)]
    grays = [convert(batch) for batch in batches]
    _check(torch, kind, batches[0], grays[0], True)
    torch.cuda.synchronize()

    def ours() -> Timer:
        with torch.cuda.stream(torch.cuda.ExternalStream(cuda.stream())):
            return cuda.graph_timer(lambda i: convert(batches[i], grays[i]), len(batches))

    def floor(i: int) -> None:
        launch_floor(batches[i].untyped_storage().data_ptr(), in_bytes, grays[i].data_ptr(),
                     grays[i].nbytes, kind.size is not None)

    floor(0)
    case = Case(LEVEL, f"{kind.count} of {kind.name}, the kernel").run(
        {OURS: ours, FLOOR: lambda: cuda.graph_timer(floor, len(batches))}, 0.003)
    case.within(FLOOR, kind.limit)
    return case


def _against_peers(torch: Any, convert: Any, kind: Kind, count: int) -> Case:
    """Each call makes its output, and calls follow each other with no wait."""
    rgb = _make_batch(torch, kind, count)

    def timer(call: Callable[[Any], Any]) -> Timer:
        _check(torch, kind, rgb, call(rgb), call is convert)

        def run(calls: int) -> float:
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                call(rgb)
            torch.cuda.synchronize()
            return (time.perf_counter() - start) / calls

        return run

    def torchvision() -> Timer:
        functional = optional_module("torchvision.transforms.v2.functional")
        to_gray = functional.rgb_to_grayscale
        return timer((lambda a: functional.resize(to_gray(a), kind.size)) if kind.size else to_gray)

    def compiled() -> Timer:
        torch.compiler.reset()
        return timer(torch.compile(lambda a: _formula(torch, kind.size, a), dynamic=False))

    case = Case(LEVEL, f"{count} of {kind.name}, with the host").run(
        {OURS: lambda: timer(convert), "torchvision": torchvision, "torch.compile": compiled},
        0.005)
    case.ahead_of("torchvision", 1)
    case.ahead_of("torch.compile", 1)
    return case


def _on_gpu(convert: Any) -> Iterator[Case]:
    cuda.stream()
    torch = optional_module("torch")
    for kind in KINDS:
        ours = functools.partial(convert, channel_axis=-3, keepdims=True, size=kind.size)
        yield _against_floor(torch, ours, kind)
        yield from (_against_peers(torch, ours, kind, count) for count in (1, 64, 4096))


def _cropped_on_cpu(numpy: Any, convert: Any) -> Case:
    batches = numpy.random.default_rng(1).integers(0, 256, (32, 4096, 32, 32, 3), numpy.uint8)

    def timer(part: slice) -> Timer:
        views, gray = batches[:, :, part, part], convert(batches[0, :, part, part])
        if not abs(gray[::99] - views[0, ::99] @ WEIGHTS).max() < 0.6:
            raise WrongOutput("its picture is wrong")
        return wall_timer(lambda turn: convert(views[turn % len(views)], gray))

    case = Case(LEVEL, "4096 of 32x32 uint8, cropped to 28x28, on one thread").run(
        {OURS: lambda: timer(slice(2, 30)), "uncropped": lambda: timer(slice(None))}, 0.05)
    case.within("uncropped", 1.5)
    return case


def _atari_on_cpu(numpy: Any, convert: Any) -> Case:
    batch = numpy.random.default_rng(1).integers(0, 256, (4096, *ATARI), numpy.uint8)
    grays = convert(batch, size=SHRUNK)

    def opencv() -> Timer:
        cv2 = optional_module("cv2")
        cv2.setNumThreads(1)
        full, own = numpy.empty(ATARI[:2], numpy.uint8), numpy.empty_like(grays)

        def loop(turn: int) -> None:
            for rgb, gray in zip(batch, own):
                cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, full)
                cv2.resize(full, SHRUNK, gray, interpolation=cv2.INTER_AREA)

        loop(0)
        if abs(own[::99].astype(int) - grays[::99]).max() > 1:
            raise WrongOutput("its picture is not ours")
        return wall_timer(loop)

    case = Case(LEVEL, "4096 of Atari to 84x84, on one thread").run(
        {OURS: lambda: wall_timer(lambda turn: convert(batch, grays, size=SHRUNK)),
         "OpenCV": opencv}, 0)
    case.ahead_of("OpenCV", 1.5)
    return case


def run(_baselines: Path | None) -> Iterator[Case]:
    numpy, convert = optional_module("numpy"), optional_module("cudagrayscale").convert
    for measure in _cropped_on_cpu, _atari_on_cpu:
        yield measure(numpy, functools.partial(convert, n_threads=1))
    try:
        yield from _on_gpu(convert)
    except Absent as reason:
        yield Case(LEVEL, "on the GPU", notes=[f"skipped: {reason}"])
