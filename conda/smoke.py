# SPDX-License-Identifier: LGPL-2.1-or-later
"""Converts with the installed package, through each library that it depends on."""

import sys

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import cudagrayscale

# The test files show bars of red, green, blue, white, black and gray, each 32 pixels wide.
BARS = [76, 150, 29, 255, 0, 128]


def bars(frame):
    return numpy.asarray(frame)[0, 16::32]


assert cudagrayscale.__version__ == sys.argv[1], cudagrayscale.__version__
red = numpy.full((2, 4, 3), (255, 0, 0), "uint8")
assert_array_equal(cudagrayscale.convert(red), BARS[0])
# Pillow, FFmpeg and GStreamer read one each.
assert_array_equal(bars(next(cudagrayscale.frames("tests/media/rgb.png"))), BARS)
assert_allclose(bars(cudagrayscale.Video("tests/media/h264.mp4")[4]), BARS, atol=1)
[frame] = cudagrayscale.frames(
    pipeline="videotestsrc pattern=red num-buffers=1 ! video/x-raw,format=RGB")
assert_array_equal(numpy.asarray(frame), BARS[0])
