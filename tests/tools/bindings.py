# SPDX-License-Identifier: LGPL-2.1-or-later
"""The element through PyGObject: numbers with types of their own, and the numpy example."""

import functools
import re
import shutil
import subprocess
import sys
from pathlib import Path

from common import (AWKWARD, H264_DECODER, MEDIA, SOURCE, launch, main, need_bindings,
                    need_elements, need_module, run, tests_in)

EXAMPLE = [sys.executable, SOURCE / "examples/numpy_gray.py"]

# It runs in a process of its own, where any GLib warning is fatal.
PROGRAM = """
import ast, os, sys
os.environ["G_DEBUG"] = "fatal-warnings"
import gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst

Gst.init(None)
pipeline = Gst.parse_launch(
    "filesrc location=in.rgb ! video/x-raw,format=RGB,width=4,height=1 ! "
    "cudagrayscale name=gray weights=custom ! filesink location=out.raw")
weights = Gst.ValueArray(ast.literal_eval(sys.argv[1]))
pipeline.get_by_name("gray").set_property("custom-weights", weights)
pipeline.set_state(Gst.State.PLAYING)
message = pipeline.get_bus().timed_pop_filtered(
    60 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
pipeline.set_state(Gst.State.NULL)
assert message.type == Gst.MessageType.EOS, message.get_structure().to_string()
"""


def custom_weights(weights, expected):
    """@expected is the gray of red, green, blue and white."""
    need_bindings()
    Path("in.rgb").write_bytes(bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255]))
    run(sys.executable, "-c", PROGRAM, weights)
    found = list(Path("out.raw").read_bytes())
    assert found == expected, found


def test_the_numpy_example_follows_its_crop_and_window():
    need_bindings()
    need_elements(H264_DECODER)
    need_module("cudagrayscale")
    numpy = need_module("numpy")
    shutil.copy(MEDIA / "moving.mp4", "in.mp4")
    shutil.copy("in.mp4", f"./{AWKWARD}")
    launch("filesrc location=in.mp4 ! decodebin ! cudagrayscale ! "
           "video/x-raw,format=GRAY_F32LE ! filesink location=out.raw")
    frames = numpy.fromfile("out.raw", numpy.float32).reshape(23, 180, 320)
    lines = re.findall(r"frame \d+: (\d+)x180, mean (.*)", run(*EXAMPLE, AWKWARD))
    assert [int(width) for width, _ in lines] == [320] + [106] * 22, lines
    for step, (frame, (_, mean)) in enumerate(zip(frames[1:], lines[1:])):
        low = step % 20 / 50
        levels = ((frame[:, 7 * step:][:, :106] - low) / (1 - 2 * low)).clip(0, 1) * 255
        assert abs(levels.round().mean() - float(mean)) < 0.05, (step, levels.mean(), mean)


def test_the_numpy_example_names_a_missing_file():
    need_bindings()
    need_module("numpy")
    need_module("cudagrayscale")
    result = subprocess.run([*EXAMPLE, "gone.mp4"], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "gone.mp4: Resource not found" in result.stderr, result


main({f"custom-weights={weights}": functools.partial(custom_weights, weights, expected)
      for weights, expected in (([1, 0, 0], [255, 0, 0, 255]),
                                ([-1, 1, 1], [0, 255, 255, 255]),
                                ([0.0, 0.2, 0.8], [0, 51, 204, 255]))} | tests_in(globals()))
