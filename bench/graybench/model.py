# SPDX-License-Identifier: LGPL-2.1-or-later
"""NVDEC and the element, while PyTorch keeps its default stream full."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import cuda
from .measure import OURS, Case, Timer
from .native import Chains, Live
from .pipelines import ELEMENT, ON_GPU
from .resize import coded_source, make_clip
from .scene import optional_module
from .sharing import ORDERED, meanwhile

LEVEL = "model"
SIDE = "beside a side stream"
SAMPLE_SECONDS = 0.08
LIVE_STREAMS = 32
LIVE_SECONDS = 1.5
OUTPUTS = {"system memory": ELEMENT, "CUDA memory": f"{ELEMENT} ! {ON_GPU}",
           "CUDA memory, stream-ordered": f"{ORDERED} ! {ON_GPU}"}


class Model:
    """Matrix products that are queued as fast as the driver takes them."""

    def __init__(self) -> None:
        self._torch = optional_module("torch")
        self.default, self.side = self._torch.cuda.default_stream(), self._torch.cuda.Stream()
        self._matrix = self._torch.randn(3072, 3072, device="cuda", dtype=self._torch.bfloat16)
        for stream in (self.default, self.side):
            self._step(stream)
            self._torch.cuda.synchronize()

    def _step(self, stream: Any) -> None:
        with self._torch.cuda.stream(stream):
            for _ in range(10):
                self._matrix @ self._matrix

    @contextlib.contextmanager
    def running_on(self, stream: Any) -> Iterator[None]:
        with meanwhile(lambda: self._step(stream)):
            yield
        stream.synchronize()


def _file(model: Model, source: str, output: str) -> Case:
    chains = Chains(f"{source} ! nvh264dec ! {OUTPUTS[output]}", 1)

    def beside(stream: Any) -> Timer:
        def timer(_frames: int) -> float:
            with model.running_on(stream):
                return 1 / chains.rate(SAMPLE_SECONDS)

        return timer

    case = Case(LEVEL, f"1080p H.264 to {output}").run(
        {OURS: lambda: beside(model.default), SIDE: lambda: beside(model.side)}, 0)
    case.ahead_of(SIDE, 0.9)
    return case


def _live(model: Model, source: str) -> Case:
    case = Case(LEVEL, f"{LIVE_STREAMS} live streams of 1080p H.264 to CUDA memory")
    # Behind a live source, the decoder would choose this delay by itself.
    live = Live([f"{source} ! nvh264dec max-display-delay=0 name=decoder{n} ! "
                 f"{ELEMENT} name=gray{n} ! {ON_GPU}" for n in range(LIVE_STREAMS)])
    # The streams that started first have fallen behind.
    time.sleep(LIVE_SECONDS)
    idle, _ = live.measure(LIVE_SECONDS)
    with model.running_on(model.default):
        latency, cores = live.measure(LIVE_SECONDS)
    case.at_most("latency, ms", latency * 1e3, None)
    case.at_most("over that of an idle GPU", latency / idle, 1.2)
    case.at_most("cores in the elements", cores, 0.5)
    return case


def run(clip: Path | None) -> Iterator[Case]:
    cuda.stream()
    model = Model()
    with tempfile.TemporaryDirectory() as folder:
        source = coded_source(clip or make_clip(Path(folder) / "clip.h264"))
        yield from (_file(model, source, output) for output in OUTPUTS)
        yield _live(model, source)
