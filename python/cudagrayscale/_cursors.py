# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fetches frames of an indexed video. A cursor is an open file with its decoder, and the whole
process keeps only a few idle ones."""

import array
import bisect
import functools
import itertools
import os
from collections.abc import Callable, Sequence

from . import _native
from ._idle import Idle
from ._local import Local
from ._output import ON_HOST, Output
from ._threads import run_at_once

# An idle cursor has an open file. Only the last few that read in order have a decoder too.
_resting: Idle[object] = Idle(128)
_running: Idle[object] = Idle(8)
# A request that starts within so many frames after the last one is taken for reading in order.
_NEAR_FRAMES = 32
# A request is split into parts that run at once, if each has so many pixels to decode.
_LEAST_PIXELS_A_PART = 150_000_000
_MOST_PARTS_ON_GPU = 8


def _give_back(cursor: object, owner: object, has_decoder: bool) -> None:
    for old, its_owner in _running.put(cursor, owner) if has_decoder else [(cursor, owner)]:
        _native.rest(old)
        _resting.put(old, its_owner)


def _check_signals() -> None:
    """Calling any Python function from C runs the handlers of signals, such as Ctrl-C."""


class IndexedVideo:
    """The frames of a video for a Video.

    times: the seconds at which each frame is shown.
    last_seconds: how long the last frame is shown.
    rate: the frames a second that the file names, or 0.
    signature: is the same whenever this file is indexed, unless it has changed.
    """

    def __init__(self, open_local: Callable[[], Local], output: Output) -> None:
        self._open_local, self._owner = open_local, object()
        self._n_threads: int = output.options.get("n_threads", 0)
        self._last_number = 0  # Opening reads frame 0, which says nothing of what follows.
        cursor = self._new_cursor()
        self._index, times, starts, self.rate, self._pixels, self.signature = _native.make_index(
            cursor, self._n_threads, _check_signals)
        self.times: Sequence[float] = array.array("d", times)
        self._starts = array.array("I", starts)  # the first frame that each key gives
        self.last_seconds = (self.times[-1] - self.times[-2] if len(self.times) > 1
                             else 1 / (self.rate or 1))
        _give_back(cursor, self._owner, False)

    def _new_cursor(self) -> object:
        local = self._open_local()  # It keeps the descriptor open during the call.
        return _native.new_cursor(local.as_input())

    def _fetch_part(self, wanted: Sequence[tuple[int, int]], output: Output, canvas: object,
                    n_decoded: int, n_threads: int, goes_on: bool,
                    check: Callable[[], None]) -> None:
        cursor = _running.take(self._owner) or _resting.take(self._owner) or self._new_cursor()
        numbers, slots = (array.array("I", each).tobytes() for each in zip(*wanted))
        _native.fetch(cursor, self._index, output, canvas, numbers, slots, n_decoded, n_threads,
                      goes_on, check)
        _give_back(cursor, self._owner, goes_on)

    def _costs(self, wanted: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """For each key that is needed: the end of its frames in `wanted`, and how many frames have
        been decoded by then."""
        costs, end, total = [], 0, 0
        while end < len(wanted):
            following = bisect.bisect(self._starts, wanted[end][0])
            end = (bisect.bisect(wanted, (self._starts[following],))
                   if following < len(self._starts) else len(wanted))
            total += wanted[end - 1][0] + 1 - self._starts[following - 1]
            costs.append((end, total))
        return costs

    def fetch(self, wanted: Sequence[tuple[int, int]], output: Output, canvas: object) -> None:
        """Draws frames on `canvas`. `wanted` has the number and the slot of each, sorted."""
        last, self._last_number = self._last_number, wanted[-1][0]
        costs, cores = self._costs(wanted), self._n_threads or len(os.sched_getaffinity(0))
        total = costs[-1][1]
        count = min(total * self._pixels // _LEAST_PIXELS_A_PART, len(costs),
                    cores if output.device == ON_HOST else _MOST_PARTS_ON_GPU)
        if count <= 1:
            goes_on = 0 < last < wanted[0][0] <= last + _NEAR_FRAMES
            n_decoded = len(self.times) - wanted[0][0] if goes_on else total
            self._fetch_part(wanted, output, canvas, n_decoded, self._n_threads, goes_on,
                             _check_signals)
            return
        # The parts get equal shares of the decoding, and are cut only at keys.
        ends = {(decoded - 1) * count // total: end for end, decoded in costs}
        run_at_once([functools.partial(self._fetch_part, wanted[start:end], output, canvas, total,
                                       max(cores // len(ends), 1), False)
                     for start, end in itertools.pairwise([0, *ends.values()])])

    def close(self) -> None:
        _running.drop(self._owner)
        _resting.drop(self._owner)
