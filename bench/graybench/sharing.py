# SPDX-License-Identifier: LGPL-2.1-or-later
"""The element beside a model on the same GPU, and with stream-ordered=true."""

import contextlib
import functools
import itertools
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import addressof, c_uint64, c_void_p
from pathlib import Path

from . import cuda, native
from .kernels import HD, UHD
from .measure import OURS, Case, announce
from .native import Absent, Feed, Memory, Picture
from .pipelines import ELEMENT, ON_GPU, SAMPLE_SECONDS, feed
from .scene import Scene, optional_module

LEVEL = "sharing"
ORDERED = f"{ELEMENT} stream-ordered=true"
MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR = 16, 39  # device attributes


@functools.cache
def _busy_kernel() -> int:
    module = cuda.create("cuModuleLoad", bytes(native.BUILD / "busy.fatbin"))
    return cuda.create("cuModuleGetFunction", module, b"busy")


def occupy(blocks: int, seconds: float) -> None:
    """Queues blocks of 256 threads that each take so long."""
    nanoseconds = c_uint64(round(seconds * 1e9))
    cuda.call("cuLaunchKernel", _busy_kernel(), blocks, 1, 1, 256, 1, 1, 0, cuda.stream(),
              (c_void_p * 1)(addressof(nanoseconds)), None)


@contextlib.contextmanager
def meanwhile(step: Callable[[], object]) -> Iterator[None]:
    """Repeats `step` on another thread, and passes on what it raises."""
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            step()

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(repeat)
        try:
            yield
        finally:
            done.set()
            result.result()


def _stream_ordered(picture: Picture) -> Case:
    scene = Scene(picture, "GRAY8")
    case = Case(LEVEL, "RGB 3840x2160, GPU to GPU, stream-ordered").run({
        OURS: feed(f"{ORDERED} ! {ON_GPU}", picture, Memory.CUDA),
        "ours by default": feed(f"{ELEMENT} ! {ON_GPU}", picture, Memory.CUDA),
        "kernel alone": scene.ours,
    }, SAMPLE_SECONDS)
    case.within("kernel alone", 1.15)
    return case


def _frame_times(pipeline: Feed) -> list[float]:
    """Of frames that come now and then for 0.2 s, from push to completion, in ms. The thread
    spins between them, since a core that has slept is slow for longer than a frame takes."""
    start, times = time.perf_counter(), []
    for number in range(60):
        while time.perf_counter() < start + number * 0.0033:
            pass
        times.append(pipeline.push(1) * 1e3)
    return times


def _latency(name: str, picture: Picture, start: Callable[[], None], wait: Callable[[], None],
             limit_ms: float) -> Case:
    """`start` queues work that outlasts the frames."""
    case = Case(LEVEL, f"RGB 3840x2160, GPU to GPU, beside {name}")
    for label, element in (("", ELEMENT), ("stream-ordered ", ORDERED)):
        pipeline = Feed(f"{element} ! {ON_GPU}", picture, Memory.CUDA)
        alone = _frame_times(pipeline)
        start()
        times = _frame_times(pipeline)
        wait()
        case.at_most(f"{label}median frame, ms", statistics.median(times), limit_ms)
        case.at_most("longest", max(times), None)
        case.at_most("on an idle GPU", statistics.median(alone), None)
    return case


def _beside_short_blocks(picture: Picture) -> Case:
    full = cuda.attribute(MULTIPROCESSORS) * cuda.attribute(THREADS_PER_MULTIPROCESSOR) // 256

    def start() -> None:
        for _ in range(120):
            occupy(130 * full, 20e-6)

    return _latency("a full GPU of 20 µs blocks", picture, start, cuda.wait, 0.1)


class _Product:
    """Matrix products on a side stream."""

    def __init__(self, dtype: str, count: int) -> None:
        self._torch, self._count = optional_module("torch"), count
        self._stream = self._torch.cuda.Stream()
        self._matrix = self._torch.randn(8192, 8192, device="cuda",
                                         dtype=getattr(self._torch, dtype))
        self._torch.cuda.synchronize()
        self.seconds()

    def start(self) -> None:
        with self._torch.cuda.stream(self._stream):
            for _ in range(self._count):
                self._matrix @ self._matrix

    def wait(self) -> None:
        self._stream.synchronize()

    def seconds(self) -> float:
        return _seconds(self.start) + _seconds(self.wait)


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _beside_product(picture: Picture) -> Case:
    product = _Product("float32", 15)
    return _latency("an fp32 matrix product", picture, product.start, product.wait, 1.5)


def _slowdown(picture: Picture, dtype: str, count: int) -> Case:
    case = Case(LEVEL, f"a {dtype} matrix product beside RGB 4K at 60 fps, our pool")
    product, pipeline = _Product(dtype, count), Feed(ELEMENT, picture, Memory.POOL)
    latencies = []

    def play() -> None:
        latencies.append(pipeline.push(1))
        time.sleep(max(0, 1 / 60 - latencies[-1]))

    def beside_stream() -> float:
        with meanwhile(play):
            return product.seconds()

    # The clock drifts under this load, so each sample lies between two without us.
    alone, ratios = [product.seconds()], []
    for _ in range(9):
        beside = beside_stream()
        alone.append(product.seconds())
        ratios.append(beside / statistics.mean(alone[-2:]))
    case.at_most("product beside / alone", statistics.median(ratios), 1.02)
    case.at_most("our frame meanwhile, ms", statistics.median(latencies) * 1e3, None)
    return case


def beside_long_kernel(level: str, origin: str, chain: str, source: Memory, on_gpu: bool) -> Case:
    """`chain` ends in the element. The times include making the input and checking the output."""
    case = Case(level, f"{origin} to {'GPU' if on_gpu else 'host'} memory, beside a 500 ms kernel")
    small, large = Picture("RGB", 1280, 720).randomised(), Picture("RGB", *HD).randomised()
    other = Feed(ELEMENT, Picture("BGRx", 640, 360).randomised(), Memory.POOL, buffers=1)
    description = f"{chain} ! {ON_GPU}" if on_gpu else chain
    feeds: list[Feed] = []
    frames = []

    def play() -> None:
        frames.append(other.push(1))
        time.sleep(0.001)

    steps: dict[str, Callable[[], object]] = {
        "start and first frame": lambda: feeds.append(Feed(description, small, source, buffers=1)),
        "change of size": lambda: feeds[0].load(large, source, buffers=1),
        "stop": lambda: feeds[0].stop()}
    times = {}
    with meanwhile(play):
        for name, step in steps.items():
            announce(level, f"{case.name}: {name}")
            occupy(1, 0.5)
            times[name] = _seconds(step)
            cuda.wait()
    for name, seconds in (times | {"another's longest frame": max(frames)}).items():
        case.at_most(f"{name}, ms", seconds * 1e3, 50)
    return case


def _lives() -> Iterator[object]:
    """Elements start, change size and stop, a step at a time. Every load checks a frame."""
    pictures = [Picture("RGB", *size).randomised() for size in ((320, 240), (641, 361))]
    chain = f"{ELEMENT} ! {ON_GPU},format=GRAY_F32LE ! {ORDERED} ! {ON_GPU},format=GRAY8"
    for description, memory in itertools.cycle(
            itertools.product((ELEMENT, chain), (Memory.PAGEABLE, Memory.POOL))):
        pipeline = Feed(description, pictures[0], memory, buffers=2, slack=0.001)
        yield pipeline.push(3)
        pipeline.load(pictures[1], memory, buffers=2, slack=0.001)
        yield pipeline.push(3)
        del pipeline
        yield None


def _captures() -> Case:
    torch = optional_module("torch")
    case = Case(LEVEL, "torch.cuda.graph, while elements start, change size and stop")
    lives, stepped = _lives(), threading.Event()
    value, right = torch.zeros(1024, device="cuda"), 0

    def step() -> None:
        next(lives)
        stepped.set()

    with meanwhile(step):
        for number in range(100):
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                doubled = value * 2
                # The second wait spans a whole step.
                for _ in range(2):
                    stepped.clear()
                    if not stepped.wait(5):
                        raise RuntimeError("the elements stopped")
                result = doubled + 1
            value.fill_(number)
            graph.replay()
            right += bool((result == 2 * number + 1).all())
    case.at_least("graphs of 100 that replay right", right, 100)
    return case


def run(baselines: Path | None) -> Iterator[Case]:
    cuda.stream()
    picture = Picture("RGB", *UHD).randomised()
    yield _stream_ordered(picture)
    yield _beside_short_blocks(picture)
    sources = (Memory.PAGEABLE, Memory.CUDA_OWN_STREAM, Memory.CUDA)
    for source, on_gpu in itertools.product(sources, (False, True)):
        yield beside_long_kernel(LEVEL, source.name.lower(), ELEMENT, source, on_gpu)
    try:
        optional_module("torch")
    except Absent as reason:
        yield Case(LEVEL, "beside PyTorch", notes=[f"skipped: {reason}"])
        return
    yield _beside_product(picture)
    yield _slowdown(picture, "float32", 6)
    yield _slowdown(picture, "bfloat16", 80)
    yield _captures()
