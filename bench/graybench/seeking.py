# SPDX-License-Identifier: LGPL-2.1-or-later
"""Clips at random places and whole files through Video, beside other readers."""

import concurrent.futures
import ctypes
import itertools
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import cuda
from .measure import OURS, Case, Timer, wall_timer
from .native import BUILD, Absent, WrongOutput
from .reading import MODEL_SIZE, SIZES, count_of, cpu_timer, make_video
from .scene import optional_module

LEVEL = "seeking"
LENGTH, FRAMES, EVERY = 16, 360, 30
FILES, THREADS = 64, 8
# The places of one sample lie evenly over the distance between two key frames.
STARTS = [126, 263, 40, 177, 314, 91, 228]

Read = Callable[[Path, int], Any]


def _from_capture(cv2: Any, capture: Any, start: int) -> list[Any]:
    capture.set(cv2.CAP_PROP_POS_FRAMES, start)
    return [cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY) for _ in range(LENGTH)]


def _opencv() -> Read:
    cv2 = optional_module("cv2")
    return lambda path, start: _from_capture(
        cv2, cv2.VideoCapture(str(path), cv2.CAP_FFMPEG), start)


def _torchcodec() -> Read:
    """It gives RGB, and is not charged for making that gray."""
    decoder = optional_module("torchcodec.decoders").VideoDecoder
    return lambda path, start: decoder(str(path))[start:start + LENGTH]


def _pyav() -> Read:
    av = optional_module("av")

    def read(path: Path, start: int) -> list[Any]:
        found: list[Any] = []
        with av.open(str(path)) as file:
            track = file.streams.video[0]
            first = track.start_time + round(start / track.average_rate / track.time_base)
            file.seek(first, stream=track)
            for frame in file.decode(track):
                if frame.pts >= first:
                    found.append(frame.to_ndarray(format="gray"))
                if len(found) == LENGTH:
                    break
        return found

    return read


def _open_and_read(package: Any, path: Path, size: str) -> Case:
    def timer(make: Callable[[], Read]) -> Callable[[], Timer]:
        def prepare() -> Timer:
            read = make()
            return cpu_timer(lambda: sum(len(read(path, start)) for start in STARTS) // LENGTH,
                             len(STARTS))()
        return prepare

    case = Case(LEVEL, f"open a {size} file and read {LENGTH} frames at some place; CPU time").run({
        OURS: timer(lambda: lambda path, start: package.Video(path)[start:start + LENGTH]),
        "OpenCV": timer(_opencv), "torchcodec": timer(_torchcodec), "PyAV": timer(_pyav)}, 0, 0)
    for peer, limit in ("OpenCV", 0.6), ("torchcodec", 1), ("PyAV", 1):
        case.within(peer, limit)
    return case


def _every_nth(package: Any, path: Path, size: str) -> Case:
    case = Case(LEVEL, f"every {EVERY}th of {FRAMES} {size} frames; CPU time").run({
        OURS: cpu_timer(lambda: count_of(package.frames(path, every=EVERY)) * EVERY // FRAMES, 1),
        "all frames": cpu_timer(lambda: count_of(package.frames(path)) // FRAMES, 1)}, 0, 0)
    case.within("all frames", 0.65)
    return case


def _repeat(path: Path, times: int) -> Path:
    longer = path.with_stem(f"{path.stem}-{times}")
    if ctypes.CDLL(str(BUILD / "libdecode.so")).bench_repeat(bytes(path), bytes(longer), times):
        raise Absent("FFmpeg cannot write a long video")
    return longer


def _long_index(package: Any, path: Path) -> Case:
    shorter, longer = _repeat(path, 60), _repeat(path, 600)
    case = Case(LEVEL, "open a 456x256 file of two hours; CPU time a frame").run({
        OURS: cpu_timer(lambda: len(package.Video(longer)), 600 * FRAMES),
        "a tenth of it": cpu_timer(lambda: len(package.Video(shorter)), 60 * FRAMES)}, 0)
    case.within("a tenth of it", 1.2)
    return case


def _random_clips(package: Any, path: Path, size: str) -> Case:
    """The files are open already, and the clips end up on the GPU in a model's size."""
    torch, count = optional_module("torch"), FILES * (4 if size == "456x256" else 1)
    chance = random.Random(1)

    def timer(read: Callable[[int, int], Any]) -> Timer:
        def job(_: int) -> None:
            with concurrent.futures.ThreadPoolExecutor(THREADS) as pool:
                for _ in range(count // FILES):
                    starts = [chance.randrange(FRAMES - LENGTH) for _ in range(FILES)]
                    if {len(clip) for clip in pool.map(read, range(FILES), starts)} != {LENGTH}:
                        raise WrongOutput("frames are missing")

        return lambda _: wall_timer(job)(1) / count

    def ours() -> Timer:
        videos = [package.Video(path, size=MODEL_SIZE, device="cuda") for _ in range(FILES)]
        return timer(lambda n, start: torch.from_dlpack(videos[n][start:start + LENGTH]))

    def opencv() -> Timer:
        cv2, numpy = optional_module("cv2"), optional_module("numpy")
        cv2.setNumThreads(1)
        captures = [cv2.VideoCapture(str(path), cv2.CAP_FFMPEG) for _ in range(FILES)]
        return timer(lambda n, start: torch.from_numpy(numpy.stack([
            cv2.resize(gray, MODEL_SIZE, interpolation=cv2.INTER_AREA)
            for gray in _from_capture(cv2, captures[n], start)])).cuda())

    case = Case(LEVEL, f"random clips from {FILES} {size} files on {THREADS} threads to the GPU")
    case.run({OURS: ours, "OpenCV": opencv}, 0, 0)
    case.ahead_of("OpenCV", 2)
    return case


def _whole_file(package: Any, path: Path) -> Case:
    video = package.Video(path, size=MODEL_SIZE, device="cuda")
    whole = wall_timer(lambda _: video[:])

    def one_decoder() -> Timer:
        reader = package.frames([path] * 99, size=MODEL_SIZE, device="cuda")
        count_of(itertools.islice(reader, 99))

        def timer(_: int) -> float:
            count_of(itertools.islice(reader, 99))  # It has read these ahead.
            return wall_timer(lambda _: next(reader))(99)

        return timer

    case = Case(LEVEL, f"all {len(video)} frames of a 1080p file to the GPU, a frame").run(
        {OURS: lambda: lambda _: whole(1) / len(video), "one NVDEC decoder": one_decoder}, 0, 0)
    case.ahead_of("one NVDEC decoder", 4)
    return case


def on_cpu(_: Path | None) -> Iterator[Case]:
    package = optional_module("cudagrayscale")
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            path = make_video(Path(name, f"{size}.mp4"), size, FRAMES)
            yield _open_and_read(package, path, size)
            yield _every_nth(package, path, size)
        yield _long_index(package, Path(name, "456x256.mp4"))


def on_gpu(_: Path | None) -> Iterator[Case]:
    cuda.stream()
    package = optional_module("cudagrayscale")
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            path = make_video(Path(name, f"{size}.mp4"), size, FRAMES)
            yield _random_clips(package, path, size)
        yield _whole_file(package, _repeat(path, 15))
