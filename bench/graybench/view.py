# SPDX-License-Identifier: LGPL-2.1-or-later
"""Alpha, turns, HDR, contrast and borders at 4K: the kernels, one CPU thread, and ten times the
size."""

import functools
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import cuda, kernels, pipelines
from .kernels import HD, UHD
from .measure import FLOOR, OURS, Case, Timer
from .native import Absent, Chains, Memory, Picture, Settings
from .pipelines import ONE_THREAD, TO_GRAY8, feed
from .scene import Scene

LEVEL = "view"
HLG, PQ = "colorimetry=bt2100-hlg", "colorimetry=bt2100-pq"
PLAIN_RGB, FIXED_CONTRAST = "RGB with nothing set", "without auto-contrast"
SQUARE = "pixel-aspect-ratio=1/1"
TURNED = Settings(direction="90r")
BOXED = Settings(add_borders=True)
STRETCHED = Settings(auto_contrast=True)
COMPOSITOR = ("videotestsrc pattern=ball background-color=0x80402010 num-buffers=1 ! "
              f"video/x-raw,format=RGBA,width={UHD[0]},height={UHD[1]} ! imagefreeze ! "
              f"compositor background=white max-threads=1 ! videoconvert ! {TO_GRAY8}")
TONE_MAPPING = ("setparams=color_trc=arib-std-b67:color_primaries=bt2020:colorspace=bt2020nc,"
                "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=hable,"
                "zscale=t=iec61966-2-1:m=bt709:r=pc,format=gray")


@dataclass
class Job:
    name: str
    format: str
    fields: str = SQUARE
    settings: Settings = Settings()
    size: tuple[int, int] = UHD  # of the output
    source_size: tuple[int, int] = UHD

    def source(self) -> Picture:
        return Picture(self.format, *self.source_size, self.fields).randomised()

    def caps(self) -> str:
        return f"{TO_GRAY8},width={self.size[0]},height={self.size[1]},{SQUARE}"

    def element(self, element: str) -> str:
        return f"{element} resize=area {self.settings.properties()} ! {self.caps()}"


ALPHA = Job("RGBA laid over white", "RGBA")
TURN = Job("NV12, a quarter turn", "NV12", settings=TURNED, size=UHD[::-1])
HDR = Job("P010 from HLG", "P010_10LE", HLG)
LETTERBOX = Job("NV12 into a 640x640 letterbox", "NV12", settings=BOXED, size=(640, 640))
PHONE = Job("P010 from HLG, turned, into a 640x640 letterbox", "P010_10LE", f"{HLG},{SQUARE}",
            Settings(direction="90r", add_borders=True), (640, 640))
A420 = Job("A420 laid over white", "A420")
ENLARGED = Job("NV12 1080p, enlarged", "NV12", source_size=HD)
PQ_SCREEN = Job("RGB10A2_LE from PQ", "RGB10A2_LE", PQ)
OTHERS = [
    Job("RGBA64_LE laid over white", "RGBA64_LE"),
    Job("NV12, a half turn", "NV12", settings=Settings(direction="180")),
    Job("v210 from PQ", "v210", PQ),
]
CONTRASTS = [Job(f"{format_} with auto-contrast", format_, settings=STRETCHED)
             for format_ in ("RGB", "GRAY16_LE", "NV12", "rggb10m")]


def _kernels(job: Job, limit: float | None = None) -> Case:
    scene = Scene(job.source(), "GRAY8", job.settings, size=job.size)
    case = Case(LEVEL, f"{job.name}, the kernels").run(
        {OURS: scene.ours, FLOOR: scene.floor}, kernels.SAMPLE_SECONDS)
    case.within(FLOOR, limit)
    return case


def _contrast_kernels(job: Job) -> Case:
    source = job.source()
    scene, plain = Scene(source, "GRAY8", job.settings), Scene(source, "GRAY8")
    case = Case(LEVEL, f"{job.name}, the kernels").run(
        {OURS: scene.ours, FLOOR: scene.floor, FIXED_CONTRAST: plain.ours}, kernels.SAMPLE_SECONDS)
    case.within(FLOOR)
    case.at_most("added, µs",
                 case.timings[OURS].median_us - case.timings[FIXED_CONTRAST].median_us, 40)
    return case


def _compositor() -> Timer:
    chains = Chains(COMPOSITOR, 1)
    return lambda _: 1 / chains.rate(0.4)


def _ffmpeg(picture: Picture, folder: str) -> Timer:
    """A run of one frame is taken off, which leaves out the start."""
    if not shutil.which("ffmpeg"):
        raise Absent("there is no FFmpeg")
    path = Path(folder) / "frame.raw"
    path.write_bytes(picture.contents())

    def seconds(frames: int) -> float:
        start = time.perf_counter()
        if subprocess.run(
                ["ffmpeg", *"-v error -filter_threads 1 -f rawvideo -pix_fmt p010le -s".split(),
                 f"{picture.width}x{picture.height}", "-i", path,
                 "-vf", f"loop={frames - 1}:1,{TONE_MAPPING}", "-f", "null", "-"],
                stdin=subprocess.DEVNULL, check=False).returncode:
            raise Absent("this FFmpeg has no zscale")
        return time.perf_counter() - start

    first = min(seconds(1), seconds(1))
    return lambda frames: (seconds(3 + frames) - first) / (2 + frames)


def _one_thread(job: Job, peers: dict[str, Callable[[], Timer]], lead: float = 1,
                limit: float | None = None) -> Case:
    """`limit` is the most that it may take, over the plain conversion of RGB."""
    plain = feed(f"{ONE_THREAD} ! {TO_GRAY8}", Picture("RGB", *UHD).randomised())
    ours = feed(job.element(ONE_THREAD), job.source(), settings=job.settings, resizes=True)
    case = Case(LEVEL, f"{job.name}, one CPU thread").run(
        {OURS: ours} | peers | ({PLAIN_RGB: plain} if limit else {}), pipelines.SAMPLE_SECONDS,
        patience=1)
    case.within(PLAIN_RGB, limit)
    for name in peers:
        case.ahead_of(name, lead)
    return case


def _on_cpu() -> Iterator[Case]:
    def stock(job: Job, description: str) -> Callable[[], Timer]:
        """Their levels are not the reference's, so they are not checked."""
        return feed(description, job.source(), slack=255, settings=job.settings, resizes=True)

    yield _one_thread(ALPHA, {"compositor ! videoconvert": _compositor})
    yield _one_thread(TURN, {"videoconvert ! videoflip": stock(
        TURN, f"videoconvert ! videoflip method=clockwise ! {TO_GRAY8}")}, limit=1.3)
    yield _one_thread(LETTERBOX, {"videoscale ! videoconvert": stock(
        LETTERBOX, f"videoscale ! videoconvert ! {LETTERBOX.caps()}")})
    with tempfile.TemporaryDirectory() as folder:
        yield _one_thread(HDR, {"FFmpeg's zscale and tonemap":
                                functools.partial(_ffmpeg, HDR.source(), folder)}, 4, 6)
    yield _one_thread(CONTRASTS[0], {}, limit=3)
    for job in A420, ENLARGED, PQ_SCREEN, PHONE, *OTHERS:
        yield _one_thread(job, {})


def _scaling(element: str, memory: Memory) -> Case:
    return pipelines.scaling(
        Case(LEVEL, f"{PHONE.name}, ten times 4K, {element}"), PHONE.element(element),
        PHONE.source(), memory, PHONE.settings)


def run(_baselines: Path | None) -> Iterator[Case]:
    yield from _on_cpu()
    yield _scaling(ONE_THREAD, Memory.PAGEABLE)
    try:
        is_h200 = "H200" in cuda.device_name()
    except Absent as reason:
        yield Case(LEVEL, "on the GPU", notes=[f"skipped: {reason}"])
        return
    yield _kernels(ALPHA, 1.1)
    yield _kernels(TURN, 2.2)
    yield _kernels(HDR, 3.3 if is_h200 else 3)
    yield _kernels(LETTERBOX, 1.8)
    yield _kernels(A420, 2)
    yield _kernels(ENLARGED, 3)
    yield _kernels(PQ_SCREEN, 4)
    yield _kernels(PHONE, 4.5)
    yield from map(_kernels, OTHERS)
    yield from map(_contrast_kernels, CONTRASTS)
    yield _scaling(pipelines.ELEMENT, Memory.POOL)
