# SPDX-License-Identifier: LGPL-2.1-or-later
"""aravissrc's Fake camera, which lives in the process and touches no network or device."""

import functools
import random
import re
import subprocess
import sys
from pathlib import Path

from common import decode, main, manual_blocks, need_elements, run

WIDTH, HEIGHT, FRAMES = 64, 48, 3
CAMERA = [sys.executable, Path(__file__).with_name("fake_camera.py")]


def from_mono16(raw, x, y):
    at = 2 * (y * WIDTH + x)
    return int.from_bytes(raw[at:at + 2], "little") / 257


def weigh(red, green, blue):
    return 0.2989 * red + 0.5870 * green + 0.1140 * blue


def from_rgb(raw, x, y):
    at = 3 * (y * WIDTH + x)
    return weigh(*raw[at:at + 3])


def from_rggb(raw, x, y):
    """Each colour is the mean of its nearest sites, with the borders mirrored."""
    def mirror(i, count):
        return abs(i) if i < count else 2 * count - 2 - i

    sites = {"r": [], "g": [], "b": []}
    for v in (mirror(j, HEIGHT) for j in (y - 1, y, y + 1)):
        for u in (mirror(i, WIDTH) for i in (x - 1, x, x + 1)):
            sites["rggb"[v % 2 * 2 + u % 2]].append(raw[v * WIDTH + u])
    sites["rggb"[y % 2 * 2 + x % 2]] = [raw[y * WIDTH + x]]
    return weigh(*(sum(values) / len(values) for values in sites.values()))


# The bytes of a pixel, and its gray.
MODES = {
    "video/x-raw,format=GRAY8": (1, lambda raw, x, y: raw[y * WIDTH + x]),
    "video/x-raw,format=GRAY16_LE": (2, from_mono16),
    "video/x-raw,format=RGB": (3, from_rgb),
    "video/x-bayer,format=rggb": (1, from_rggb),
}


def expect_gray(raw, gray, gray_of):
    assert len(set(gray)) > 10, "the camera's picture is flat"
    for i in range(WIDTH * HEIGHT):
        expected = gray_of(raw, i % WIDTH, i // WIDTH)
        assert abs(gray[i] - expected) <= 0.55, (i, gray[i], expected)


# The PixelFormat of each mode.
FEATURES = dict(zip(("Mono8", "Mono16", "RGB8", "BayerRG8"), MODES))
SIZE = f"width={WIDTH},height={HEIGHT},framerate=25/1"


def converts(caps, source=None):
    """The camera must send what `caps` name."""
    need_elements("aravissrc")
    depth, gray_of = MODES[caps]
    run(*CAMERA,
        f"aravissrc num-buffers={FRAMES} {source or f'! {caps},{SIZE}'} ! tee name=t "
        "t. ! queue ! filesink location=in.raw "
        "t. ! queue ! cudagrayscale ! video/x-raw,format=GRAY8 ! filesink location=out.raw",
        WIDTH, HEIGHT)
    raw, gray = Path("in.raw").read_bytes(), Path("out.raw").read_bytes()
    pixels = WIDTH * HEIGHT
    assert (len(raw), len(gray)) == (FRAMES * pixels * depth, FRAMES * pixels)
    for frame in range(FRAMES):
        expect_gray(raw[frame * pixels * depth:], gray[frame * pixels:], gray_of)


def follows_the_feature(name):
    converts(FEATURES[name], f"features=PixelFormat={name}")
    for caps in MODES:
        converts(FEATURES[name], f"features=\"PixelFormat=Mono16 PixelFormat='{name}' GainRaw=0\" "
                                 f"! {caps},{SIZE}")


def names_the_features_as_a_cause(width):
    need_elements("aravissrc")
    said = subprocess.run(
        [*CAMERA, f"aravissrc features=Width={width} ! video/x-raw,format=RGB,{SIZE} ! "
         "cudagrayscale ! fakesink"], capture_output=True, text=True, timeout=120).stderr
    assert re.search("aravissrc's features .* name those in caps", said), said


def pack_mono12(a, b):
    return bytes([a >> 4, b << 4 & 0xf0 | a & 0x0f, b >> 4])


def twelve_bit_recipe(pipeline, output):
    need_elements("aravissrc", "pngenc")
    # The Fake camera reports a size of 0 for a frame that we supply. aravissrc ignores that
    # size when it has to pad the rows to four bytes, which it does at these widths.
    width = 66 if "Packed" in pipeline else 65
    samples = random.Random(1).sample(range(4096), width * HEIGHT)
    Path("frame.raw").write_bytes(b"".join(
        map(pack_mono12, samples[::2], samples[1::2]) if "Packed" in pipeline
        else (sample.to_bytes(2, "little") for sample in samples)))
    pipeline = pipeline.replace("input-packing", "input-stride=100 input-packing")
    run(*CAMERA, pipeline, width, HEIGHT, "frame.raw")
    gray = memoryview(decode(output, width, HEIGHT, "GRAY16_LE")).cast("H")
    for i, sample in enumerate(samples):
        found = gray[i // width * 66 + i % width]
        assert abs(found - sample * 65535 / 4095) <= 0.55, (i, found, sample)


def recipe(script):
    need_elements("aravissrc", "pngenc")
    pipeline, output = re.fullmatch(r"gst-launch-1.0 (.* location=(\S+))\n", script).groups()
    if "depth=12" in pipeline:
        twelve_bit_recipe(pipeline, output)
        return
    run(*CAMERA, pipeline.replace(" ! cudagrayscale", " ! tee name=t ! queue ! filesink "
                                  "location=in.raw t. ! queue ! cudagrayscale"), WIDTH, HEIGHT)
    expect_gray(Path("in.raw").read_bytes(), decode(output, WIDTH, HEIGHT), from_rggb)


main({caps: functools.partial(converts, caps) for caps in MODES}
     | {f"PixelFormat={name}": functools.partial(follows_the_feature, name) for name in FEATURES}
     | {"features give the depth": functools.partial(
         twelve_bit_recipe, "aravissrc num-buffers=1 features=PixelFormat=Mono12 ! "
         "video/x-raw,format=GRAY8 ! cudagrayscale ! "
         "video/x-raw,format=GRAY16_BE ! pngenc ! filesink location=out.png", "out.png")}
     | {f"Width={width}": functools.partial(names_the_features_as_a_cause, width)
        for width in (WIDTH // 2, WIDTH * 2)}
     | {place: functools.partial(recipe, text) for place, _, text in manual_blocks()
        if "aravissrc" in text})
