# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads a file or a camera into numpy, with a crop and a window that change while it plays.

    PYTHONPATH=build/python python3 examples/numpy_gray.py FILE | /dev/video0

It runs a pipeline of its own, which `cudagrayscale.frames` would not let it change.
It needs PyGObject and numpy: python3-gst-1.0 and python3-numpy on Debian.
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import cudagrayscale
import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def use_frame(sink: Gst.Element, gray: Gst.Element, numbers: Iterator[int]) -> Gst.FlowReturn:
    """This runs on the streaming thread, so what it sets holds from the very next frame."""
    frame = np.asarray(cudagrayscale.Frame.from_sample(sink.emit("pull-sample")))
    height, width = frame.shape
    number = next(numbers)
    print(f"frame {number}: {width}x{height}, mean {frame.mean():.2f}")

    # A third of the picture pans to the right, while the window of grays narrows.
    whole = width + gray.props.crop_left + gray.props.crop_right
    spare = whole - whole // 3
    left = 7 * number % (spare + 1)
    low = number % 20 / 50
    high = 1 - low
    # No frame falls between properties that are set in one call.
    gray.set_properties(crop_left=left, crop_right=spare - left,
                        gain=1 / (high - low), offset=-low / (high - low))
    return Gst.FlowReturn.OK


def main(path: Path) -> None:
    Gst.init(None)
    cudagrayscale.register()
    pipeline = Gst.parse_launch(
        "uridecodebin name=source ! cudagrayscale name=gray ! video/x-raw,format=GRAY8 ! "
        "appsink name=sink emit-signals=true sync=false")
    uri = f"v4l2://{path}" if path.is_char_device() else path.as_uri()
    pipeline.get_by_name("source").set_property("uri", uri)
    pipeline.get_by_name("sink").connect(
        "new-sample", use_frame, pipeline.get_by_name("gray"), itertools.count())

    pipeline.set_state(Gst.State.PLAYING)
    try:
        # Short waits let Python see Ctrl-C.
        while not (message := pipeline.get_bus().timed_pop_filtered(
                Gst.SECOND // 10, Gst.MessageType.EOS | Gst.MessageType.ERROR)):
            pass
    except KeyboardInterrupt:
        return
    finally:
        pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        error, detail = message.parse_error()
        sys.exit(f"{path}: {error.message}\n{detail}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
