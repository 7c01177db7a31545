# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every loader on one CPU thread at 4K, beside the floor and the peers that do its job."""

import ctypes
import functools
import itertools
import math
import mmap
from collections.abc import Callable, Iterator
from pathlib import Path

from . import native, peers
from .kernels import UHD
from .measure import FLOOR, OURS, Case, Timer, wall_timer
from .native import Absent, Picture, Settings, Stack, Work
from .peers import Convert, Peer
from .pipelines import TO_GRAY8, feed

LEVEL = "cpu"
SAMPLE_SECONDS = 0.03
PATIENCE_SECONDS = 0.05
ROTATION_BYTES = 256 << 20
# Room for one more pair of frames, the largest of which are 4K RGBA floats and their gray.
ARENA_BYTES = ROTATION_BYTES + (168 << 20)
# Frames start where malloc puts a large allocation.
MISALIGNMENT = 16
STRIP_ROWS = 16
KEPT_FLOORS = 2
WHITES = {"GRAY8": 255, "GRAY16_LE": 65535, "GRAY_F16LE": 1, "GRAY_F32LE": 1}

# By their default output: inputs with the default weights, YUV with weights=ntsc, and inputs
# whose alpha counts.
OWN = Settings(background="none")
SETTINGS = (OWN, Settings("ntsc", "none"), Settings())
INPUTS = {
    "GRAY8": ("RGB BGRx GBR NV12 YUY2 AYUV rggb", "NV12 NV24 I420 YUY2 AYUV", "RGBA"),
    "GRAY16_LE": ("RGBA64_LE BGR10A2_LE GBR_12LE P010_10LE Y210 v210 AYUV64 GRAY10m GRAY12m "
                  "rggb16le rggb10m rggb12m", "P010_10LE I420_10LE Y210 v210 AYUV64",
                  "RGBA64_LE"),
    "GRAY_F16LE": ("GRAY_F16LE RGB_F16LE RGBA_F16LE RGBP_F16LE", "", "RGBA_F16LE"),
    "GRAY_F32LE": ("GRAY_F32LE RGB_F32LE RGBA_F32LE RGBP_F32LE", "", "RGBA_F32LE"),
}
PIPELINES = {"RGB": "videoconvert", "BGRx": "videoconvert", "rggb": "bayer2rgb ! videoconvert"}


def new_arena() -> mmap.mmap:
    return mmap.mmap(-1, ARENA_BYTES, flags=mmap.MAP_PRIVATE)


class Frames:
    """Enough frames that each comes from memory, not from the cache.

    Frames that share an arena save its page faults, and only the newest may be used.
    """

    def __init__(self, format_: str, out: str, size: tuple[int, int],
                 smaller: tuple[int, int] | None = None, settings: Settings = Settings(),
                 arena: mmap.mmap | None = None) -> None:
        self._arena, self._used = arena or new_arena(), 0
        self._settings, self._resizes = settings, smaller is not None
        pairs: list[tuple[Picture, Picture]] = []
        while self._used < ROTATION_BYTES:
            pairs.append((self._place(format_, *size), self._place(out, *(smaller or size))))
        self.source, self.result = pairs[0]
        self.work = Work(self.source, self.result, settings)
        self._scratch = ctypes.create_string_buffer(self.work.scratch_bytes)
        self._steps = dict(zip((source for source, _ in pairs), self.work.plan(
            [(source.data, result.data) for source, result in pairs],
            ctypes.addressof(self._scratch), ctypes.memmove)))
        # Shared, so that no contender finds frames that the last one left in the cache.
        self._turns = itertools.cycle(pairs)

    def _place(self, format_: str, width: int, height: int) -> Picture:
        strip = Picture(format_, width, math.gcd(height, STRIP_ROWS)).randomised()
        count = height // strip.height
        room = (ctypes.c_uint8 * (strip.size * count)).from_buffer(
            self._arena, self._used + MISALIGNMENT)
        self._used += (len(room) // mmap.PAGESIZE + 2) * mmap.PAGESIZE
        return Stack(strip, count, ctypes.addressof(room))

    def _timer(self, convert: Convert) -> Timer:
        return wall_timer(lambda _: convert(*next(self._turns)))

    def _check(self, convert: Convert, source: Picture, result: Picture, slack: float) -> None:
        ctypes.memset(result.data, 0, result.size)
        convert(source, result)
        source.check(result.handle, self._settings, slack * WHITES[result.format] / 255,
                     self._resizes)

    def ours(self) -> Timer:
        def convert(source: Picture, _result: Picture) -> None:
            native.steps_run(self._steps[source])

        self._check(convert, *next(self._turns), 0)
        return self._timer(convert)

    def floor(self) -> Timer:
        """Each sample is the best of the ways that were fastest in a trial."""
        read = self.source.bytes_read(self._settings)

        def move(way: int, source: Picture, result: Picture) -> None:
            native.cpu_floor(way, source.data, read, result.data, result.size)

        ways = [self._timer(functools.partial(move, way)) for way in range(native.cpu_floor_ways())]
        kept = sorted(ways, key=lambda way: min(way(1), way(1)))[:KEPT_FLOORS]
        return lambda frames: min(way(frames) for way in kept)

    def peer(self, peer: Peer) -> Timer:
        source, result = next(self._turns)
        if self.work.loader.startswith("BAYER"):
            # Each peer has its own way with the edges, so it is checked on a flat frame.
            source = Picture(source.format, source.width, source.height)
        self._check(peer.convert, source, result, peer.slack)
        return self._timer(peer.convert)

    def opencv(self) -> Timer:
        return self.peer(peers.opencv(self.source, self.result))


def _measure(frames: Frames, settings: Settings) -> Case:
    source, result = frames.source, frames.result
    case = Case(LEVEL, f"{source.format} to {result.format}"
                + ("" if settings.weights == "auto" else f", weights={settings.weights}")
                + ("" if settings.background == "none" else ", laid over white")
                + f" ({frames.work.loader}, {frames.work.instruction_set})")
    makers: dict[str, Callable[[], Timer]] = {OURS: frames.ours, FLOOR: frames.floor}
    for library, (inputs, find) in peers.LIBRARIES.items():
        if source.format in inputs and settings == OWN:
            try:
                peer = find(source, result)
                makers[peer.name] = functools.partial(frames.peer, peer)
            except Absent as reason:
                case.notes.append(f"{library} skipped: {reason}")
    if elements := PIPELINES.get(source.format):
        # bayer2rgb interpolates differently at the right edge, so it gets a flat frame.
        picture = Picture(source.format, *UHD) if "bayer" in elements else source
        version = native.gstreamer_version().decode()
        makers[f"{elements} ({version})"] = feed(f"{elements} ! {TO_GRAY8}", picture, slack=2)

    case.run(makers, 0, PATIENCE_SECONDS)
    case.within(FLOOR, 3 if frames.work.loader.startswith("BAYER")
                or frames.work.loader.endswith(("PAIRS", "QUADS")) else 2)
    for library in peers.LIBRARIES:
        case.within(library, 1)
    case.ahead_of(PIPELINES["rggb"], 5)
    return case


def _floor_holds(cases: list[Case]) -> Case:
    value, name = min((timing.median_us / case.timings[FLOOR].median_us, f"{name}, {case.name}")
                      for case in cases for name, timing in case.timings.items() if name != FLOOR)
    summary = Case(LEVEL, "nothing beats the floor")
    summary.at_least(f"nearest to it: {name},", value, 1)
    return summary


def run(_baselines: Path | None) -> Iterator[Case]:
    arena, cases = new_arena(), []
    names = itertools.takewhile(bool, map(native.loader_name, itertools.count()))
    # No video format has these loaders, so they are left to the levels with arrays.
    missing = {name.decode() for name in names if b"BF16" not in name} - {"PACKED3_U16"}
    for out, lists in INPUTS.items():
        for settings, formats in zip(SETTINGS, lists):
            for format_ in formats.split():
                frames = Frames(format_, out, UHD, settings=settings, arena=arena)
                missing.discard(frames.work.loader)
                cases.append(_measure(frames, settings))
    if missing:
        raise RuntimeError(f"no case has these loaders: {', '.join(sorted(missing))}")
    yield from cases
    yield _floor_holds(cases)
