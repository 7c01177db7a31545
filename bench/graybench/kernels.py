# SPDX-License-Identifier: LGPL-2.1-or-later
"""The shipped kernels, beside the floor, NPP and the KernelBot kernels."""

from collections.abc import Iterator
from pathlib import Path

from . import cuda
from .measure import FLOOR, OURS, Case
from .native import Picture, Settings
from .scene import Scene

SAMPLE_SECONDS = 0.003
HD, UHD = (1920, 1080), (3840, 2160)

# Input, output and weights, at 4K. Alpha is ignored here, and timed in view.py.
FAMILIES = [
    ("GBR", "GRAY8", "auto"),
    ("RGB", "GRAY_F32LE", "auto"),
    ("RGBA64_LE", "GRAY16_LE", "auto"),
    ("RGB10A2_LE", "GRAY16_LE", "auto"),
    ("NV12", "GRAY8", "auto"),
    ("NV12", "GRAY8", "ntsc"),
    ("I420", "GRAY8", "ntsc"),
    ("YUY2", "GRAY8", "auto"),
    ("YUY2", "GRAY8", "ntsc"),
    ("P010_10LE", "GRAY16_LE", "auto"),
    ("P010_10LE", "GRAY16_LE", "ntsc"),
    ("Y444_16LE", "GRAY16_LE", "ntsc"),
    ("RGB_F32LE", "GRAY8", "auto"),
    ("RGBA_F32LE", "GRAY_F32LE", "auto"),
    ("RGBP_F32LE", "GRAY_F32LE", "auto"),
    ("GRAY16_BE", "GRAY8", "auto"),
    ("GRAY_F32LE", "GRAY8", "auto"),
    ("rggb", "GRAY8", "auto"),
    ("rggb12le", "GRAY16_LE", "auto"),
    ("rggb12le", "GRAY8", "auto"),
    ("rggb12be", "GRAY16_LE", "auto"),
    ("GBR_10LE", "GRAY16_LE", "auto"),
    ("GBRA_12LE", "GRAY8", "auto"),
    ("BGRA64_LE", "GRAY16_LE", "auto"),
    ("ARGB64_BE", "GRAY8", "auto"),
    ("I422_10LE", "GRAY16_LE", "auto"),
    ("I422_10LE", "GRAY16_LE", "ntsc"),
    ("I420_12LE", "GRAY8", "ntsc"),
    ("A444_10LE", "GRAY16_LE", "ntsc"),
    ("A420", "GRAY8", "ntsc"),
    ("NV16", "GRAY8", "ntsc"),
    ("NV24", "GRAY8", "ntsc"),
    ("VYUY", "GRAY8", "ntsc"),
    ("VUYA", "GRAY8", "auto"),
    ("AYUV", "GRAY8", "ntsc"),
    ("Y210", "GRAY16_LE", "auto"),
    ("Y210", "GRAY16_LE", "ntsc"),
    ("v210", "GRAY8", "auto"),
    ("v210", "GRAY16_LE", "auto"),
    ("v210", "GRAY16_LE", "ntsc"),
    ("GRAY10m", "GRAY8", "auto"),
    ("GRAY10sp", "GRAY8", "auto"),
    ("GRAY12m", "GRAY16_LE", "auto"),
    ("GRAY12sp", "GRAY16_LE", "auto"),
    ("GRAY12p", "GRAY8", "auto"),
    ("RGB_F16LE", "GRAY_F16LE", "auto"),
    ("RGBA_F16LE", "GRAY_F16LE", "auto"),
    ("RGBP_F16LE", "GRAY8", "auto"),
    ("GRAY_F16LE", "GRAY_F32LE", "auto"),
    ("RGB", "GRAY_F16LE", "auto"),
    ("NV12", "GRAY_F16LE", "auto"),
    ("RGB", "BGRx", "auto"),
    ("NV12", "BGRx", "auto"),
]

# Input and output at 4K: MIPI, PFNC and GigE Vision packing, under tcamsrc's names.
PACKED_BAYER = [
    ("rggb10m", "GRAY8"),
    ("rggb10sp", "GRAY8"),
    ("rggb12m", "GRAY16_LE"),
    ("rggb12sp", "GRAY16_LE"),
    ("rggb12p", "GRAY8"),
]


def _float_rgb(size: tuple[int, int], baselines: Path | None) -> Case:
    scene = Scene(Picture("RGB_F32LE", *size).randomised(), "GRAY_F32LE")
    case = Case("kernels", f"RGB_F32LE {size[0]}x{size[1]}").run(
        {OURS: scene.ours, FLOOR: scene.floor, "NPP": scene.npp, **scene.kernelbot(baselines)},
        SAMPLE_SECONDS)
    case.within(FLOOR)
    case.within("KernelBot", 1.05 if size[0] == 512 else 1.01)
    return case


def _against_floor(name: str, scene: Scene, limit: float, with_npp: bool = False) -> Case:
    makers = {OURS: scene.ours, FLOOR: scene.floor} | ({"NPP": scene.npp} if with_npp else {})
    case = Case("kernels", name).run(makers, SAMPLE_SECONDS)
    case.within(FLOOR, limit)
    case.ahead_of("NPP", 1.25)
    return case


def run(baselines: Path | None) -> Iterator[Case]:
    cuda.stream()
    for size in [(512, 512), (1024, 1024), HD, (2048, 2048), UHD, (4096, 4096), (8192, 8192),
                 (16384, 16384)]:
        yield _float_rgb(size, baselines)

    for format_ in ("RGB", "BGRx"):
        for size in (HD, UHD, (7680, 4320)):
            scene = Scene(Picture(format_, *size).randomised(), "GRAY8")
            yield _against_floor(f"{format_} {size[0]}x{size[1]}", scene, 1.05, format_ == "RGB")

    for name, width, skew in (("RGB 3838x2160", 3838, 0), ("RGB 3840x2160, off by 1", 3840, 1)):
        scene = Scene(Picture("RGB", width, 2160).randomised(), "GRAY8", skew=skew)
        yield _against_floor(name, scene, 1.25)

    for format_, out, weights in FAMILIES:
        scene = Scene(Picture(format_, *UHD).randomised(), out, Settings(weights, "none"))
        name = f"{format_} to {out} 4K" + ("" if weights == "auto" else f", weights={weights}")
        yield _against_floor(name, scene, 1.2)

    for format_, out in PACKED_BAYER:
        scene = Scene(Picture(format_, *UHD).randomised(), out)
        yield _against_floor(f"{format_} to {out} 4K", scene, 1.6)
