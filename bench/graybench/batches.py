# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files to gray frames on the GPU, beside OpenCV, the decoder alone and a model."""

import concurrent.futures
import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import cuda
from .measure import OURS, Case, Timer, wall_timer
from .model import Model
from .native import Chains, WrongOutput
from .pipelines import ON_GPU
from .reading import count_of, make_video
from .resize import coded_source, make_clip
from .scene import optional_module

LEVEL = "batches"
FILES, BATCH, SIZE = 8, 32, (224, 224)
CLIPS, CLIP_FRAMES, THREADS = 64, 60, 8
MEAN, STD = 0.449, 0.226
SAMPLE_SECONDS = 0.12
MODEL_FRAMES = 100
# The readers queue fewer batches than this while another contender has its turn.
QUEUED_BATCHES = 18
# A file of this many bytes lasts for some thousands of frames, and so for the whole run.
FILE_BYTES = 256 << 20


def _long_files(torch: Any, example: Any, clip: Path, folder: Path) -> Case:
    # Raw H.264 files can be joined end to end.
    coded, path = clip.read_bytes(), folder / "long.h264"
    path.write_bytes(coded * -(-FILE_BYTES // len(coded)))
    alone = Chains(f"{coded_source(clip)} ! nvh264dec ! {ON_GPU}", FILES)

    def take(count: int) -> None:
        if sum(1 for _ in itertools.islice(batches, count)) < count:
            raise RuntimeError("the files ended before the measurement did")

    def ours(frames: int) -> float:
        count = max(-(-frames // BATCH), QUEUED_BATCHES)
        take(QUEUED_BATCHES)
        start = time.perf_counter()
        take(count)
        seconds = time.perf_counter() - start
        # The decoders fill their queues, and then leave the GPU to the other contender.
        time.sleep(SAMPLE_SECONDS)
        return seconds / (count * BATCH)

    case = Case(LEVEL, f"{FILES} long files of 1080p H.264 to 224x224 half floats, a frame")
    with example.gray_batches([path] * FILES, SIZE, dtype=torch.float16, batch_size=BATCH,
                              decoders=FILES) as batches:
        case.run({OURS: lambda: ours,
                  "decoder alone": lambda: lambda _: 1 / alone.rate(SAMPLE_SECONDS)}, 0)
    case.ahead_of("decoder alone", 0.95)
    return case


def _read_with_opencv(torch: Any, clips: list[Path]) -> Iterator[Any]:
    cv2, numpy = optional_module("cv2"), optional_module("numpy")
    cv2.setNumThreads(1)

    def read(path: Path) -> Any:
        capture, frames = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG), []
        while (frame := capture.read()[1]) is not None:
            frames.append(cv2.resize(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), SIZE,
                                     interpolation=cv2.INTER_AREA))
        return numpy.stack(frames)

    with concurrent.futures.ThreadPoolExecutor(THREADS) as pool:
        for frames in pool.map(read, clips):
            yield (torch.from_numpy(frames).cuda().unsqueeze(1) / 255 - MEAN) / STD


def _short_clips(torch: Any, example: Any, clips: list[Path]) -> Case:
    """A sample is the whole job, with the start and the end of every decoder."""
    def ours(paths: list[Path]) -> Iterator[Any]:
        with example.gray_batches(paths, SIZE, mean=MEAN, std=STD, batch_size=BATCH) as batches:
            yield from (batch.frames for batch in batches)

    def theirs(paths: list[Path]) -> Iterator[Any]:
        return _read_with_opencv(torch, paths)

    def timer(read: Any) -> Timer:
        first, expected = (torch.cat(list(each(clips[:1]))) for each in (read, ours))
        # Below its bars the pattern has colours that OpenCV clips on the way through RGB.
        if not (first - expected)[:, :, :SIZE[0] // 2].abs().mean().item() * STD * 255 < 4:
            raise WrongOutput("the two routes give different pictures")

        def job(_: int) -> None:
            if sum(map(len, read(clips))) != CLIPS * CLIP_FRAMES:
                raise WrongOutput("frames are missing")
            torch.cuda.synchronize()

        return lambda _: wall_timer(job)(1) / (CLIPS * CLIP_FRAMES)

    peer = f"OpenCV on {THREADS} threads"
    case = Case(LEVEL, f"{CLIPS} clips of {CLIP_FRAMES} 456x256 frames to 224x224 floats, a frame")
    case.run({OURS: lambda: timer(ours), peer: lambda: timer(theirs)}, 0)
    case.ahead_of(peer, 2)
    return case


def _beside_a_model(package: Any, path: Path) -> Case:
    model = Model()

    def timer(_: int) -> float:
        with package.frames(path, size=SIZE, device="cuda") as reader:
            count_of(itertools.islice(reader, MODEL_FRAMES))
            return wall_timer(lambda _: next(reader))(MODEL_FRAMES)

    def beside(_: int) -> float:
        with model.running_on(model.default):
            return timer(1)

    case = Case(LEVEL, "a 1080p file beside a model on the default stream, a frame")
    case.run({OURS: lambda: beside, "idle": lambda: timer}, 0)
    case.ahead_of("idle", 0.9)
    return case


def _calls_of_their_own(package: Any, clip: Path) -> Case:
    """A sample is the slowest of several calls."""
    def timer(_: int) -> float:
        call = wall_timer(lambda _: count_of(package.frames(clip, device="cuda")))
        return max(call(1) for _ in range(25))

    case = Case(LEVEL, "a clip of 16 456x256 frames, opened by its own call; the slowest of 25")
    case.run({OURS: lambda: timer}, 0)
    case.at_most("ms", case.timings[OURS].median_us / 1000, 30)
    return case


def run(clip: Path | None) -> Iterator[Case]:
    cuda.stream()
    sys.path.append(str(Path(__file__).parents[2] / "examples"))
    torch, example = optional_module("torch"), optional_module("torch_batches")
    package = optional_module("cudagrayscale")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clips = [make_video(folder / f"{speed}.mp4", "456x256", CLIP_FRAMES, speed)
                 for speed in range(8)]
        yield _calls_of_their_own(package, make_video(folder / "brief.mp4", "456x256", 16))
        yield _short_clips(torch, example, clips * (CLIPS // len(clips)))
        yield _long_files(torch, example, clip or make_clip(folder / "clip.h264"), folder)
        yield _beside_a_model(package, folder / "long.h264")
