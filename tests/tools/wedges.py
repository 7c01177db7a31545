# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plays frames of gray bars through the element and its neighbours, and reads their levels."""

import re
import struct
import subprocess
from pathlib import Path

from common import BACKEND, BUILD, need_elements, negotiated, run

MOCKS = BUILD / "tests/tools/mocks"
WIDTH, HEIGHT = 320, 192
WEDGE = [0, 16, 128, 240, 255]
# A camera's levels, and what they become when they are taken for limited range.
LEVELS = [8, 16, 64, 235, 250]
STRETCHED = [0, 0, 56, 255, 255]
V4L2 = "v4l2src device=device io-mode=rw num-buffers=1"
TO_FILE = "video/x-raw,format=GRAY8 ! filesink location=out.raw"


def nvidia(*names):
    return names if BACKEND == "cuda" else ()


def elements_of(pipeline):
    return re.findall(r"(?:^|! )\s*(\w+)(?= |$)", pipeline)


def play(pipeline, *settings):
    """Each of the settings is a variable for the environment."""
    need_elements(*(name for name in elements_of(pipeline) if name != "cudagrayscale"))
    run("env", *settings, "gst-launch-1.0", *pipeline.split())


def preferring(name):
    need_elements(name)
    return f"GST_PLUGIN_FEATURE_RANK={name}:MAX"


def row_of(levels, width=WIDTH):
    return [level for level in levels for _ in range(width // len(levels))]


def frame_of(format_, levels=LEVELS, width=WIDTH, height=HEIGHT):
    pack = {"GRAY8": lambda level: bytes([level]),
            "GRAY16_LE": lambda level: struct.pack("<H", 257 * level),
            "BGRx": lambda level: bytes([level, level, level, 0]),
            "UYVY": lambda level: bytes([128, level]),
            "YUY2": lambda level: bytes([level, 128])}[format_]
    return b"".join(map(pack, row_of(levels, width))) * height


def expect(levels, tolerance=0, width=WIDTH):
    """Reads the middle of each bar, in the first row of out.raw."""
    bar = width // len(levels)
    found = list(Path("out.raw").read_bytes()[bar // 2:bar * len(levels):bar])
    print(f"# {found}")
    assert len(found) == len(levels), found
    assert all(abs(a - b) <= tolerance for a, b in zip(found, levels)), (found, levels)


def expect_output(format_, name=r"\w+"):
    found = re.search(r"format=\(string\)(\w+)", negotiated(name)[1])[1]
    print(f"# {found}")
    assert found == format_, found


def mock_v4l2(fourccs, frame):
    """Makes the file "device" look like a camera. Returns the settings for play ()."""
    depth = {"GREY": 1, "XR24": 4, "AR24": 4}.get(fourccs[-4:], 2)
    Path("device").write_bytes(frame.ljust(WIDTH * HEIGHT * depth, b"\0"))
    return (f"LD_PRELOAD={MOCKS / 'libmock-v4l2.so'}",
            f"MOCK_V4L2={fourccs},{WIDTH},{HEIGHT},device")


def play_v4l2(fourccs, frame, chain):
    play(f"{V4L2} ! {chain} ! {TO_FILE}", *mock_v4l2(fourccs, frame))


def write_wedge(width=WIDTH):
    """Writes two frames, and returns the start of a pipeline that reads them."""
    row = bytes(row_of(WEDGE)).ljust(width, b"\xff").ljust(width + -width % 4, b"\0")
    Path("wedge.raw").write_bytes(row * HEIGHT * 2)
    return f"filesrc location=wedge.raw ! rawvideoparse format=gray8 width={width} height={HEIGHT}"


def encode(chain, *settings, width=WIDTH):
    play(f"{write_wedge(width)} ! cudagrayscale ! {chain} ! filesink location=coded", *settings)


def decode(chain):
    """Decodes without the element. Returns all the caps."""
    need_elements(*elements_of(chain))
    pipeline = f"filesrc location=coded ! {chain} ! filesink location=out.raw"
    return subprocess.check_output(["gst-launch-1.0", "-v", *pipeline.split()], text=True,
                                   timeout=60)
