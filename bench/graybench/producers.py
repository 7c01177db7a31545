# SPDX-License-Identifier: LGPL-2.1-or-later
"""How soon GStreamer's CUDA producers start ahead of the element, beside long kernels."""

import contextlib
import faulthandler
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from . import cuda
from .measure import OURS, Case, Timer, announce
from .native import Absent, Chains, Feed, Memory, Picture
from .pipelines import ELEMENT, ON_GPU
from .resize import coded_source, make_clip
from .sharing import beside_long_kernel, meanwhile, occupy

LEVEL = "producers"
ALONE = "the producer alone"
UPLOAD = f"cudaupload ! {ON_GPU}"
KERNEL_SECONDS = 0.05
PATIENCE_SECONDS = 60


@contextlib.contextmanager
def _beside_kernels() -> Iterator[None]:
    """One kernel follows another, as a model's steps do. The first has just begun on entry."""
    launched = threading.Event()

    def step() -> None:
        cuda.enter_context()
        occupy(1, KERNEL_SECONDS)
        launched.set()
        cuda.wait()

    with meanwhile(step):
        launched.wait(1)
        yield


def _first_frame(chain: str, host: Feed, busy: bool) -> float:
    """The seconds to it, in the CUDA context of `host`. Stopping is not timed."""
    with _beside_kernels() if busy else contextlib.nullcontext():
        start = time.perf_counter()
        chains = Chains(chain, 1, host)
        seconds = time.perf_counter() - start
    del chains
    return seconds


def _start(name: str, producer: str, host: Feed) -> Case:
    chains = {OURS: f"{producer} ! {ELEMENT} ! {ON_GPU}", ALONE: producer}

    def timer(contender: str) -> Timer:
        def sample(_frames: int) -> float:
            announce(LEVEL, f"{name}, {contender}")
            return _first_frame(chains[contender], host, busy=True)

        return sample

    Chains(chains[ALONE], 1, host).check(Chains(chains[OURS], 1, host), 1, 0)
    case = Case(LEVEL, f"the first frame of {name}, beside kernels of 50 ms").run(
        {OURS: lambda: timer(OURS), ALONE: lambda: timer(ALONE)}, 0)
    case.within(ALONE, 1)
    for contender, chain in chains.items():
        announce(LEVEL, f"{name}, {contender} on an idle GPU")
        idle = statistics.median(_first_frame(chain, host, busy=False) for _ in range(3))
        case.at_most(f"{contender} on an idle GPU, ms", idle * 1e3, None)
    return case


def _cases(clip: Path | None) -> Iterator[Case]:
    # This loads nvcodec and the kernels, which would wait. Its frames are too small to leave
    # the cases any memory that they could use.
    host = Feed(f"{UPLOAD} ! {ELEMENT}", Picture("RGB", 16, 16).randomised(), Memory.PAGEABLE,
                buffers=1)
    for on_gpu in (False, True):
        yield beside_long_kernel(LEVEL, "cudaupload", f"{UPLOAD} ! {ELEMENT}", Memory.PAGEABLE,
                                 on_gpu)
    yield _start("cudaupload",
                 f"videotestsrc ! video/x-raw,format=NV12,width=640,height=360 ! {UPLOAD}", host)
    with tempfile.TemporaryDirectory() as folder:
        try:
            source = coded_source(clip or make_clip(Path(folder) / "clip.h264"))
            yield _start("nvh264dec", f"{source} ! nvh264dec ! {ON_GPU}", host)
        except Absent as reason:
            yield Case(LEVEL, "nvh264dec", notes=[f"skipped: {reason}"])


def run(clip: Path | None) -> Iterator[Case]:
    cuda.stream()
    # A call that waits for ever cannot be interrupted, so this ends the process.
    faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True)
    try:
        yield from _cases(clip)
    finally:
        faulthandler.cancel_dump_traceback_later()
