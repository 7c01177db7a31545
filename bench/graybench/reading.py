# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files to gray frames on the CPU, in CPU time, beside the decoder alone and other readers."""

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .measure import OURS, Case, Timer
from .native import BUILD, Absent, WrongOutput
from .scene import optional_module

LEVEL = "reading"
SIZES = {"456x256": (456, 256, 500), "1080p": (1920, 1080, 5000)}  # with kbit/s
FRAMES, PHOTOS, MODEL_SIZE = 240, 300, (224, 224)


def make_video(path: Path, size: str, frames: int, speed: int = 3) -> Path:
    """H.264 of bars that move, with a patch of noise. It has three B-frames in four, which x264
    would not choose for such a picture, and a key frame every 120."""
    width, height, rate = SIZES[size]
    with open(path, "wb") as file:
        if subprocess.run(
                f"gst-launch-1.0 -q videotestsrc num-buffers={frames} horizontal-speed={speed} ! "
                f"video/x-raw,format=I420,width={width},height={height} ! x264enc bitrate={rate} "
                "speed-preset=veryfast bframes=3 b-adapt=false b-pyramid=true key-int-max=120 "
                "option-string=scenecut=0 ! mp4mux ! fdsink".split(),
                stdout=file, check=False).returncode:
            raise Absent("GStreamer has no x264enc to make videos with")
    return path


def cpu_timer(job: Callable[[], int], count: int) -> Callable[[], Timer]:
    """The job must give `count` things, and the time is that of one, on all threads together."""
    def timer(_: int) -> float:
        start = time.process_time()
        if job() != count:
            raise WrongOutput("frames are missing")
        return (time.process_time() - start) / count

    return lambda: timer


def count_of(frames: Iterator[object]) -> int:
    return sum(1 for _ in frames)


def _whole_video(package: Any, path: Path, size: str, threads: int) -> Case:
    """With 0 threads, ours has nothing set, and the decoder as many as that then takes."""
    decode = ctypes.CDLL(str(BUILD / "libdecode.so")).bench_decode
    theirs = threads or min(len(os.sched_getaffinity(0)), 8)
    case = Case(LEVEL, f"a whole {size} video on {theirs} thread(s), a frame").run({
        OURS: cpu_timer(lambda: count_of(package.frames(path, n_threads=threads)), FRAMES),
        "FFmpeg's decoder alone": cpu_timer(lambda: int(decode(bytes(path), theirs)), FRAMES)}, 0)
    case.within("FFmpeg's decoder alone", 1.15)
    return case


def _for_a_model(package: Any, path: Path, size: str) -> Case:
    """The peers convert on one thread, which costs least. torchvision finishes torchcodec's RGB."""
    def opencv() -> Timer:
        cv2 = optional_module("cv2")

        def read() -> Iterator[object]:
            capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
            while (bgr := capture.read()[1]) is not None:
                yield cv2.resize(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), MODEL_SIZE,
                                 interpolation=cv2.INTER_AREA)

        cv2.setNumThreads(1)
        return cpu_timer(lambda: count_of(read()), FRAMES)()

    def torchcodec() -> Timer:
        decoder = optional_module("torchcodec.decoders").VideoDecoder
        functional = optional_module("torchvision.transforms.v2.functional")
        optional_module("torch").set_num_threads(1)
        return cpu_timer(lambda: count_of(
            functional.rgb_to_grayscale(functional.resize(rgb, MODEL_SIZE))
            for rgb in decoder(str(path))), FRAMES)()

    case = Case(LEVEL, f"a whole {size} video to 224x224, a frame").run({
        OURS: cpu_timer(lambda: count_of(package.frames(path, size=MODEL_SIZE)), FRAMES),
        "OpenCV": opencv, "torchcodec": torchcodec}, 0, 0)
    case.within("OpenCV", 1)
    case.within("torchcodec", 1)
    return case


def _photos(package: Any, video: Path, folder: Path) -> Case:
    cv2, numpy = optional_module("cv2"), optional_module("numpy")
    cv2.setNumThreads(1)
    picture = cv2.resize(cv2.VideoCapture(str(video)).read()[1], (640, 480))
    paths = [str(folder / f"{number}.jpg") for number in range(PHOTOS)]
    for number, path in enumerate(paths):
        grain = numpy.random.default_rng(number).normal(0, 8, (480, 640, 1))
        cv2.imwrite(path, (picture * 0.8 + 25 + grain).clip(0, 255), [cv2.IMWRITE_JPEG_QUALITY, 90])
    if (numpy.asarray(next(package.frames(paths))) != cv2.imread(paths[0], 0)).any():
        raise WrongOutput("its picture is not OpenCV's")
    case = Case(LEVEL, f"a list of 640x480 JPEGs of {os.path.getsize(paths[0]) >> 10} KiB, each")
    case.run({OURS: cpu_timer(lambda: count_of(package.frames(paths)), PHOTOS),
              "OpenCV's imread to gray": cpu_timer(
                  lambda: count_of(cv2.imread(path, 0) for path in paths), PHOTOS)}, 0)
    case.within("OpenCV's imread", 1.25)
    return case


def run(_: Path | None) -> Iterator[Case]:
    package = optional_module("cudagrayscale")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in SIZES:
            video = make_video(folder / "video.mp4", size, FRAMES)
            yield from (_whole_video(package, video, size, threads) for threads in (1, 0))
        yield _for_a_model(package, video, size)
        yield _photos(package, video, folder)
