# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every raw format of the running GStreamer, through the element on one CPU thread."""

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from . import native
from .measure import OURS, Case, Timer
from .native import Feed, Memory, Picture, Settings
from .pipelines import ONE_THREAD, TO_GRAY8, feed

LEVEL = "formats"
# Up to 576 lines, videoconvert copies the luma of planar YUV and leaves its range alone.
# The smallest size shows what a frame costs apart from its pixels.
SMALLEST = (160, 120)
SURVEY_SIZES = (SMALLEST, (640, 384), (1280, 720))
SURVEY_SECONDS = 0.003
# The target for that cost, which is all that a frame takes if it passes through.
FIXED_COST_LIMIT = 1.25

CROPPED_SIZE = (3840, 256)
CROP_COLUMNS = 8
CROP_LIMIT = 2


def _survey(format_: str, size: tuple[int, int]) -> Case:
    picture = Picture(format_, *size).randomised()
    # videoconvert's levels are not the reference's, so only the size of its frame is checked.
    case = Case(LEVEL, f"{format_} {picture.width}x{picture.height}, the element").run(
        {OURS: feed(f"{ONE_THREAD} ! {TO_GRAY8}", picture),
         "videoconvert": feed(f"videoconvert n-threads=1 ! {TO_GRAY8}", picture, slack=255)},
        SURVEY_SECONDS)
    case.within("videoconvert", FIXED_COST_LIMIT if size == SMALLEST or format_ == "GRAY8" else 1)
    return case


def _cropped(picture: Picture, left: int) -> Callable[[], Timer]:
    # With these weights chroma counts, so every rare format is unpacked.
    settings = Settings("bt2020", crop_left=left, crop_right=picture.width - left - CROP_COLUMNS)

    def make() -> Timer:
        pipeline = Feed(f"{ONE_THREAD} {settings.properties()} ! {TO_GRAY8}", picture,
                        Memory.PAGEABLE, buffers=2, settings=settings)
        return lambda frames: pipeline.push(frames) / frames

    return make


def _narrow_crop(format_: str) -> Case:
    picture = Picture(format_, *CROPPED_SIZE).randomised()
    case = Case(LEVEL, f"{format_}, the last {CROP_COLUMNS} of {picture.width} columns").run(
        {OURS: _cropped(picture, picture.width - CROP_COLUMNS),
         "at the left": _cropped(picture, 0)}, SURVEY_SECONDS)
    case.within("at the left", CROP_LIMIT)
    return case


def _every_format(title: str, measure: Callable[[str], Case]) -> Iterator[Case]:
    """Each raw format of the running GStreamer, and then the best and the worst of them."""
    names = itertools.takewhile(bool, map(native.format_name, itertools.count()))
    cases = {name.decode(): measure(name.decode()) for name in names}
    yield from cases.values()

    ratios = sorted((ratio.value, name, ratio.limit)
                    for name, case in cases.items() for ratio in case.ratios)
    summary = Case(LEVEL, f"{len(ratios)} formats {title}")
    for word, (value, name, limit) in zip(("best", "worst"), ratios[:1] + ratios[-1:]):
        summary.at_most(f"{word}, {name}", value, limit)
    yield summary


def run(_baselines: Path | None) -> Iterator[Case]:
    for size in SURVEY_SIZES:
        yield from _every_format(f"at {size[0]}x{size[1]}, beside videoconvert",
                                 functools.partial(_survey, size=size))
    yield from _every_format("cropped at the right, beside the left", _narrow_crop)
