# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every raw format of the running GStreamer, through the element on one CPU thread."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from . import native
from .measure import OURS, Case
from .native import Picture
from .pipelines import ONE_THREAD, TO_GRAY8, feed

LEVEL = "formats"
# Up to 576 lines, videoconvert copies the luma of planar YUV and leaves its range alone.
# The smallest size shows what a frame costs apart from its pixels.
SURVEY_SIZES = ((160, 120), (640, 384), (1280, 720))
SURVEY_SECONDS = 0.003


def _survey(format_: str, size: tuple[int, int]) -> Case:
    picture = Picture(format_, *size).randomised()
    # videoconvert's levels are not the reference's, so only the size of its frame is checked.
    case = Case(LEVEL, f"{format_} {picture.width}x{picture.height}, the element").run(
        {OURS: feed(f"{ONE_THREAD} ! {TO_GRAY8}", picture),
         "videoconvert": feed(f"videoconvert n-threads=1 ! {TO_GRAY8}", picture, slack=255)},
        SURVEY_SECONDS)
    case.within("videoconvert", 1)
    return case


def _every_format(size: tuple[int, int]) -> Iterator[Case]:
    """Each raw format of the running GStreamer, and then the best and the worst of them."""
    names = itertools.takewhile(bool, map(native.format_name, itertools.count()))
    cases = {name.decode(): _survey(name.decode(), size) for name in names}
    yield from cases.values()

    ratios = sorted((ratio.value, name) for name, case in cases.items() for ratio in case.ratios)
    summary = Case(LEVEL, f"{len(ratios)} formats at {size[0]}x{size[1]}, beside videoconvert")
    for word, (value, name) in zip(("best", "worst"), ratios[:1] + ratios[-1:]):
        summary.at_most(f"{word}, {name}", value, 1)
    yield summary


def run(_baselines: Path | None) -> Iterator[Case]:
    for size in SURVEY_SIZES:
        yield from _every_format(size)
