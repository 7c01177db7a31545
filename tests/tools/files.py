# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files from other tools in, encoders out, and OpenCV as a witness."""

import functools
import shutil
from pathlib import Path

from common import (BACKEND, H264_DECODER, MEDIA, Skip, gstreamer_version, launch, main,
                    need_elements, need_module, run)

WIDTH, HEIGHT = 192, 96
BARS = [76, 150, 29, 255, 0, 128]

# The decoder that a file needs, its frames, and how far its codec may stray.
FILES = {
    "rgb.png": ("pngdec", 1, 0),
    "alpha.png": ("pngdec", 1, 0),
    "palette.png": ("pngdec", 1, 0),
    "rgb16.png": ("pngdec", 1, 0),
    "gray16.png": ("pngdec", 1, 0),
    "colour.jpg": ("jpegdec", 1, 1),
    "gray.jpg": ("jpegdec", 1, 1),
    "vp8.webm": ("vp8dec", 5, 1),
    "h264.mp4": (H264_DECODER, 5, 1),
}


def expect_bars(path, frames, tolerance):
    data = Path(path).read_bytes()
    assert len(data) == frames * WIDTH * HEIGHT, len(data)
    for row in range(0, len(data), WIDTH):
        found = list(data[row + 16:row + WIDTH:32])
        assert all(abs(a - b) <= tolerance for a, b in zip(found, BARS)), found


def to_gray(name):
    launch(f"filesrc location={name} ! decodebin ! cudagrayscale ! video/x-raw,format=GRAY8 ! "
           "filesink location=out.raw")


def decodes(name):
    decoder, frames, tolerance = FILES[name]
    need_elements(decoder)
    if name == "rgb16.png" and gstreamer_version() < (1, 28):
        raise Skip("pngdec 1.22 and 1.24 misplace the channels of 16-bit RGB")
    shutil.copy(MEDIA / name, ".")
    to_gray(name)
    expect_bars("out.raw", frames, tolerance)


def encodes(encoder):
    need_elements(encoder, "pngdec", "matroskamux")
    shutil.copy(MEDIA / "rgb.png", ".")
    launch("filesrc location=rgb.png ! pngdec ! imagefreeze num-buffers=3 ! cudagrayscale ! "
           f"{encoder} ! matroskamux ! filesink location=gray.mkv")
    to_gray("gray.mkv")
    expect_bars("out.raw", 3, 2)


def sources_take_the_pool():
    for chain in ("video/x-raw,format=NV16 ! videoconvert", "jpegenc ! jpegdec",
                  "pngenc ! pngdec", "vp8enc ! vp8dec"):
        need_elements(chain.split()[-1])
        launch(f"videotestsrc num-buffers=3 ! {chain} ! cudagrayscale ! fakesink")
        assert run.staged == 0, chain


def equals_opencv():
    cv2, numpy = need_module("cv2"), need_module("numpy")
    colours = numpy.arange(1 << 24, dtype="<u4").view("u1").reshape(4096, 4096, 4)[..., :3].copy()
    colours.tofile("all.rgb")
    launch(f"filesrc location=all.rgb blocksize={colours.size} ! "
           "video/x-raw,format=RGB,width=4096,height=4096 ! cudagrayscale weights=opencv ! "
           "filesink location=out.raw")
    assert Path("out.raw").read_bytes() == cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).tobytes()


main({name: functools.partial(decodes, name) for name in FILES}
     | {name: functools.partial(encodes, name) for name in ("vp8enc", "x264enc")}
     | {"weights=opencv equals cvtColor": equals_opencv}
     | ({"sources take the pool": sources_take_the_pool} if BACKEND == "cuda" else {}))
