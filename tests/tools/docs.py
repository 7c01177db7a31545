# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual against the element: its names, and every pipeline that it shows."""

import functools
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import common
from common import (BACKEND, BARS, H264_DECODER, MEDIA, SOURCE, Skip, decode, need_elements,
                    need_module, run)

INSPECTION = subprocess.check_output(["gst-inspect-1.0", "cudagrayscale"], text=True)
REFERENCE = "\n".join((SOURCE / f"docs/{page}.md").read_text() for page in ("element", "formats"))


def table(first_heading):
    """The rows of the reference's table that starts with this heading."""
    text = re.search(rf"^\| {first_heading} \|.*\n\|-.*\n((?:\|.*\n)+)", REFERENCE, re.M)[1]
    return [line.strip("|").split("|") for line in text.splitlines()]


def names(text):
    return set(re.findall(r"`([\w-]+)`", text))


def formats_of(element, pad):
    text = subprocess.check_output(["gst-inspect-1.0", element], text=True)
    template = re.search(rf"{pad} template.*?\n *\n", text, re.S)[0]
    return set(re.findall(r"\(string\)(\w+)", template))


def test_inputs():
    documented = formats_of("videoconvert", "SINK") - {"DMA_DRM"}
    for family, formats in table("family"):
        documented |= names(formats)
        if "bayer" in family:
            suffixes = ["", *re.findall(r"\b\d\d[a-z]*", formats)]
            documented |= {cell + suffix for cell in ("bggr", "gbrg", "grbg", "rggb")
                           for suffix in suffixes}
    assert documented == formats_of("cudagrayscale", "SINK")


def test_outputs():
    documented = set().union(*(names(row[1]) for row in table("kind")))
    assert documented == formats_of("cudagrayscale", "SRC")


def test_properties():
    listed = INSPECTION.split("Element Properties")[1]
    own = set(re.findall(r"^  ([a-z-]+) *:", listed, re.M)) - {"name", "parent", "qos"}
    assert set().union(*(names(row[0]) for row in table("property"))) == own


def test_presets():
    listed = re.findall(r"\(\d\): (\w+) ", INSPECTION.split("  weights  ")[1])
    assert set().union(*(names(row[0]) for row in table("`weights`"))) == set(listed)


def expect_bars(data, frames, expected=BARS, tolerance=1, step=1):
    """@data holds frames of 192x96 pixels, of @step bytes each."""
    assert len(data) == frames * 192 * 96 * step, len(data)
    for byte in range(min(step, 3)):
        found = list(data[16 * step + byte:192 * step:32 * step])
        assert all(abs(a - b) <= tolerance for a, b in zip(found, expected)), found


def expect_region(path):
    """The region starts in the second of videotestsrc's seven bars, and ends in the sixth."""
    row = decode(path, 320, 240)[:320]
    assert list(row[10::75]) == [226, 179, 150, 105, 76], list(row)


def expect_small_floats(path):
    values = memoryview(Path(path).read_bytes()).cast("f")
    assert len(values) == 5 * 64 * 32, len(values)
    assert all(abs(255 * a - b) <= 1 for a, b in zip(values[5:64:11], BARS)), list(values[:64])


def expect_letterbox(path):
    values = [255 * (0.226 * value + 0.449)
              for value in struct.unpack(f"<{5 * 64 * 64}e", Path(path).read_bytes())]
    assert all(abs(a - b) <= 1.5 for a, b in zip(values[16 * 64 + 5:17 * 64:11], BARS)), values
    assert all(abs(value) < 0.1 for value in values[:16 * 64] + values[48 * 64:64 * 64])


def expect_profile(path, profile):
    assert Path(path).read_bytes().split(b"avcC")[1][1] == profile


def expect_upright(path):
    expect_profile(path, 100)
    common.expect_bars_from_the_top(path)


def write_gray_card(path):
    """It reflects 18%, and the sensor has the recipe's black level and white balance."""
    red, green, blue = (round(256 + 0.18 * (4095 - 256) / gain) for gain in (2, 1, 1.5))
    rows = struct.pack("<2H", red, green) * 320 + struct.pack("<2H", green, blue) * 320
    Path(path).write_bytes(rows * 240)


def expect_mid_gray(path):
    assert set(decode(path, 640, 480)) == {118}


# What a recipe must have written, by the name of its output.
CHECKS = {
    "region.png": expect_region,
    "record.webm": lambda path: expect_bars(decode(path, 192, 96), 5, tolerance=3),
    "small.f32": expect_small_floats,
    "input.f16": expect_letterbox,
    "upright.mp4": expect_upright,
    "deep.mp4": lambda path: expect_profile(path, 110),
    "preview.png": expect_mid_gray,
    "gray.raw": lambda path: expect_bars(Path(path).read_bytes(), 5),
    "gray.bgrx": lambda path: expect_bars(Path(path).read_bytes(), 1, tolerance=0, step=4),
    "luma.raw": lambda path: expect_bars(Path(path).read_bytes(), 5, [81, 145, 41, 235, 16, 126]),
}


def test_every_check_has_a_recipe():
    manual = "".join(text for _, _, text in common.manual_blocks())
    assert all(f"location={name}" in manual for name in CHECKS)


def test_links_lead_somewhere():
    for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))
                              for heading in headings], (page, name, anchor)


def shell_recipe(script):
    if "v4l2src" in script:
        raise Skip("it needs a camera")
    if BACKEND != "cuda" and "CUDAMemory" in script:
        raise Skip("it needs a GPU")
    script = script.replace("autovideosink", "fakesink")
    need_elements(*set(re.findall(r"(?:!|gst-launch-1.0(?: -\w)*)[\s\\]+([a-z]\w+)\s", script)))
    if ".mp4 ! decodebin" in script:
        need_elements(H264_DECODER)
    if ".png" in script:
        need_elements("pngdec")
    shutil.copy(MEDIA / "rgb.png", "photo.png")
    shutil.copy(MEDIA / "phone.mp4", ".")
    write_gray_card("sensor.raw")
    shutil.copy(MEDIA / "h264.mp4", "video.mp4")
    Path("frames.rgbf32").write_bytes(bytes(2 * 640 * 480 * 12))
    run("sh", "-ec", script)
    for name, check in CHECKS.items():
        if f"location={name}" in script:
            check(name)


def python_recipe(script):
    if not re.search(r"GStreamer: +YES", need_module("cv2").getBuildInformation()):
        raise Skip("this OpenCV has no GStreamer")
    assert run(sys.executable, "-c", script).endswith("(480, 640) uint8\n")


def recipes():
    for place, language, text in common.manual_blocks():
        # aravis.py runs aravissrc's, since it would search the network from here.
        if re.search(r"![\s\\]+cudagrayscale", text) and "aravissrc" not in text:
            recipe = shell_recipe if language == "sh" else python_recipe
            yield place, functools.partial(recipe, text)


common.main(common.tests_in(globals()) | dict(recipes()))
