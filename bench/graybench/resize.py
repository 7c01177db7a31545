# SPDX-License-Identifier: LGPL-2.1-or-later
"""resize=area: the kernels, the element, one CPU thread, and behind a decoder."""

import mmap
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import cpu, cuda, kernels, peers, pipelines
from .kernels import HD, UHD
from .measure import FLOOR, OURS, Case, Timer
from .native import Absent, Chains, Memory, Picture
from .pipelines import ELEMENT, ON_GPU, feed
from .scene import Scene

LEVEL = "resize"
SIZES = [(1920, 1080), (1280, 720), (640, 360), (224, 224), (84, 84)]
CPU_SIZES = [(3839, 2159), (2560, 1440), (1921, 1081), HD, (1919, 1079), (1280, 720), (640, 360),
             (224, 224), (8, 8), (1, 1)]
TINY_SIZES = [(8, 8), (2, 2), (1, 1)]
CHAINS = 16
CHAIN_SECONDS = 0.2
GAIN, OFFSET = 4.4, -2.0


def _kernel(picture: Picture, size: tuple[int, int]) -> Case:
    scene = Scene(picture, "GRAY8", size=size)
    others = {"NPP gray, then resize": scene.npp_resize} if picture.format == "RGB" else {}
    case = Case(LEVEL, f"{picture.format} 4K to {size[0]}x{size[1]}, the kernel").run(
        {OURS: scene.ours, FLOOR: scene.floor} | others, kernels.SAMPLE_SECONDS)
    case.within(FLOOR, 1.3)
    case.within("NPP", 0.5)
    return case


def _element(picture: Picture, size: tuple[int, int]) -> Case:
    small = f"{ON_GPU},width={size[0]},height={size[1]}"
    # cudascale aliases, so its pixels are not checked.
    case = Case(LEVEL, f"RGB 4K to {size[0]}x{size[1]}, GPU to GPU").run({
        OURS: feed(f"{ELEMENT} resize=area ! {small}", picture, Memory.CUDA, resizes=True),
        "cudascale ! cudagrayscale": feed(f"cudascale ! {small} ! {ELEMENT} ! {ON_GPU}", picture,
                                          Memory.CUDA, slack=255, resizes=True),
    }, pipelines.SAMPLE_SECONDS)
    case.within("cudascale")
    return case


def _tiny(picture: Picture, size: tuple[int, int]) -> Case:
    def to(width: int, height: int) -> Callable[[], Timer]:
        return feed(f"{ELEMENT} resize=area ! {ON_GPU},width={width},height={height}", picture,
                    Memory.CUDA, resizes=True)

    case = Case(LEVEL, f"{picture.format} 4K to {size[0]}x{size[1]}, GPU to GPU").run(
        {OURS: to(*size), "to 224x224": to(224, 224)}, kernels.SAMPLE_SECONDS)
    case.within("to 224x224", 2)
    return case


def _on_cpu(format_: str, size: tuple[int, int], plain: dict[str, cpu.Frames],
            arena: mmap.mmap) -> Case:
    frames = cpu.Frames(format_, "GRAY8", UHD, size, arena=arena)
    halves = size == HD
    basis = format_ if halves else "RGB"
    makers = {OURS: frames.ours, "OpenCV": frames.opencv}
    if format_ == "GRAY8":
        makers["libyuv"] = lambda: frames.peer(peers.libyuv_box())
    else:
        makers[f"{basis} without resizing"] = plain[basis].ours
    case = Case(LEVEL, f"{format_} 4K to {size[0]}x{size[1]}, one CPU thread").run(
        makers, cpu.SAMPLE_SECONDS / 2, cpu.PATIENCE_SECONDS)
    case.within(f"{basis} without resizing", 1.2 if halves else 2 if size[0] < HD[0] else 5)
    case.within("libyuv", 1.2)
    case.within("OpenCV", 1)
    return case


def on_cpu() -> Iterator[Case]:
    plain = {format_: cpu.Frames(format_, "GRAY8", UHD) for format_ in ("RGB", "NV12")}
    arena = cpu.new_arena()
    yield from (_on_cpu(format_, size, plain, arena) for format_ in plain for size in CPU_SIZES)
    yield _on_cpu("GRAY8", HD, plain, arena)


def make_clip(path: Path) -> Path:
    if not shutil.which("ffmpeg") or subprocess.run(
            "ffmpeg -v error -f lavfi -i testsrc2=size=1920x1080:rate=30 -frames:v 30 "
            "-pix_fmt yuv420p -c:v libx264 -preset veryfast -bf 0 -b:v 5M".split() + [str(path)],
            check=False).returncode:
        raise Absent("no --clip was given, and there is no FFmpeg with x264 to make one")
    return path


def coded_source(clip: Path) -> str:
    """Repeats the clip without end."""
    pattern = re.sub(r'["\\]', r"\\\g<0>", str(clip).replace("%", "%%"))
    return f'multifilesrc location="{pattern}" loop=true ! h264parse'


def _behind_decoder(clip: Path) -> Case:
    decode = f"{coded_source(clip)} ! nvh264dec ! {ON_GPU}"
    alone = Chains(decode, CHAINS)

    def timer(chains: Chains) -> Timer:
        return lambda _: 1 / chains.rate(CHAIN_SECONDS)

    def ours() -> Timer:
        chains = Chains(f"{decode} ! {ELEMENT} resize=area gain={GAIN} offset={OFFSET} ! "
                        f"{ON_GPU},format=GRAY_F16LE,width=224,height=224", CHAINS)
        alone.check(chains, GAIN, OFFSET)
        return timer(chains)

    case = Case(LEVEL, f"{CHAINS} streams of H.264 to 224x224 half floats").run(
        {OURS: ours, "decoder alone": lambda: timer(alone)}, CHAIN_SECONDS)
    case.within("decoder alone", 1.05)
    return case


def _on_gpu() -> Iterator[Case]:
    cuda.stream()
    rgb, nv12 = (Picture(format_, *UHD).randomised() for format_ in ("RGB", "NV12"))
    yield from (_kernel(picture, size) for picture in (rgb, nv12) for size in SIZES)
    yield from (_element(rgb, size) for size in SIZES[2:4])
    yield from (_tiny(picture, size) for size in TINY_SIZES
                for picture in (rgb, Picture("GRAY_F32LE", *UHD).randomised()))


def _decoding(clip: Path | None) -> Iterator[Case]:
    cuda.stream()
    with tempfile.TemporaryDirectory() as folder:
        yield _behind_decoder(clip or make_clip(Path(folder) / "clip.h264"))


def run(clip: Path | None) -> Iterator[Case]:
    yield from on_cpu()
    parts: dict[str, Callable[[], Iterator[Case]]] = {
        "on the GPU": _on_gpu, "behind a decoder": lambda: _decoding(clip)}
    for name, part in parts.items():
        try:
            yield from part()
        except Absent as reason:
            yield Case(LEVEL, name, notes=[f"skipped: {reason}"])
