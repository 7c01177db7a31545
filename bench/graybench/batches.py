# SPDX-License-Identifier: LGPL-2.1-or-later
"""examples/torch_batches.py, beside full-size gray that PyTorch shrinks and normalises."""

import contextlib
import itertools
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import cuda, native
from .measure import OURS, Case, Timer
from .native import Absent, WrongOutput
from .resize import make_clip
from .scene import optional_module

LEVEL = "batches"
PEER = "full-size gray, then torch"
FILES, BATCH, SIZE = 8, 32, (224, 224)
MEAN, STD = 0.449, 0.226
SAMPLE_SECONDS = 0.12
# A file of this many bytes lasts for some thousands of frames, and so for the whole run.
FILE_BYTES = 256 << 20


def _shrink(torch: Any, frames: list[Any]) -> Any:
    full = torch.stack(frames).unsqueeze(1).float()
    small = torch.nn.functional.interpolate(full, SIZE, mode="bilinear", antialias=True)
    return ((small - 255 * MEAN) / (255 * STD)).half()


def _peer_batches(torch: Any, videos: list[Any], gpu_ms: list[float]) -> Iterator[Any]:
    """PyTorch works on one batch while the next is decoded. Its GPU time goes to `gpu_ms`."""
    turns = itertools.cycle(videos)
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    frames = [next(turns).read() for _ in range(BATCH)]
    while frames[-1] is not None:
        start.record()
        batch = _shrink(torch, frames)
        end.record()
        following = [next(turns).read() for _ in range(BATCH)]
        end.synchronize()
        gpu_ms.append(start.elapsed_time(end))
        frames = following
        yield batch


def _timer(batches: Iterator[Any]) -> Callable[[], Timer]:
    def take(count: int) -> None:
        if sum(1 for _ in itertools.islice(batches, count)) < count:
            raise RuntimeError("the files ended before the measurement did")

    def timer(frames: int) -> float:
        count = -(-frames // BATCH)
        # The frames that were decoded during the pause do not count.
        take(2)
        start = time.perf_counter()
        take(count)
        return (time.perf_counter() - start) / (count * BATCH)

    return lambda: timer


def _compare(torch: Any, example: Any, path: Path) -> Case:
    case = Case(LEVEL, f"{FILES} files of H.264 to batches of {BATCH} 224x224 half floats, a frame")
    gpu_ms: list[float] = []
    with contextlib.ExitStack() as stack:
        ours = (batch.frames for batch in stack.enter_context(example.gray_batches(
            [path] * FILES, SIZE, mean=MEAN, std=STD, dtype=torch.float16, batch_size=BATCH,
            decoders=FILES)))
        videos = [stack.enter_context(contextlib.closing(example.Video(path)))
                  for _ in range(FILES)]
        theirs = _peer_batches(torch, videos, gpu_ms)
        # PyTorch's filter is a triangle and ours is a box, so they differ at edges.
        levels = (next(ours) - next(theirs)).float().abs().mean().item() * STD * 255
        if not levels < 8:
            raise WrongOutput(f"the two routes are {levels:.1f} levels apart on average")
        case.run({OURS: _timer(ours), PEER: _timer(theirs)}, SAMPLE_SECONDS)
    case.within(PEER)
    case.at_most("torch's step on the GPU, µs", min(gpu_ms) * 1e3 / BATCH, None)
    case.at_most("mean difference, levels", levels, None)
    return case


def run(clip: Path | None) -> Iterator[Case]:
    cuda.stream()
    torch = optional_module("torch")
    if not (native.BUILD.parent / "examples/libtorch-videos.so").exists():
        raise Absent("this build has no examples, or no CUDA memory")
    sys.path.append(str(Path(__file__).parents[2] / "examples"))
    with tempfile.TemporaryDirectory() as folder:
        # Raw H.264 files can be joined end to end.
        coded = (clip or make_clip(Path(folder, "clip.h264"))).read_bytes()
        path = Path(folder, "long.h264")
        path.write_bytes(coded * -(-FILE_BYTES // len(coded)))
        yield _compare(torch, optional_module("torch_batches"), path)
