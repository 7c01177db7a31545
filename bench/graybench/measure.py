# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times contenders in turn, and holds their ratios to targets."""

import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .native import Absent, WrongOutput

OURS = "ours"
FLOOR = "floor"
ROUNDS = 11
MIN_ROUNDS = 3

# Converts at least so many frames, and returns the seconds that one took.
Timer = Callable[[int], float]


def announce(level: str, step: str) -> None:
    print(f"{level}: {step}", file=sys.stderr, flush=True)


@dataclass
class Timing:
    median_us: float
    spread: float  # the interquartile range, over the median
    cpu_us: float  # of all threads


@dataclass
class Ratio:
    name: str
    value: float
    limit: float | None = None
    met: bool | None = None


@dataclass
class Case:
    level: str
    name: str
    timings: dict[str, Timing] = field(default_factory=dict)
    ratios: list[Ratio] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self, makers: dict[str, Callable[[], Timer]], seconds: float,
            patience: float = math.inf) -> "Case":
        """Each maker checks its output. A sample takes about `seconds`, or with 0 one frame.

        A peer whose samples have taken `patience` seconds may sit out the later rounds.
        """
        announce(self.level, self.name)
        timers = {}
        for name, make in makers.items():
            try:
                timers[name] = make()
            except (Absent, WrongOutput) as reason:
                if isinstance(reason, WrongOutput) and name.startswith(OURS):
                    raise
                self.notes.append(f"{name} skipped: {reason}")

        frames = {name: max(1, round(seconds / min(timer(1), timer(2)))) if seconds else 1
                  for name, timer in timers.items()}
        walls: dict[str, list[float]] = {name: [] for name in timers}
        loads: dict[str, list[float]] = {name: [] for name in timers}
        for turn in range(ROUNDS):
            for name, timer in timers.items():
                if (turn >= MIN_ROUNDS and name not in (OURS, FLOOR)
                        and sum(walls[name]) * frames[name] > patience * 1e6):
                    continue
                cpu, wall = time.process_time(), time.perf_counter()
                walls[name].append(timer(frames[name]) * 1e6)
                loads[name].append((time.process_time() - cpu) / (time.perf_counter() - wall))
        for name, samples in walls.items():
            low, median, high = statistics.quantiles(samples, n=4)
            self.timings[name] = Timing(
                median, (high - low) / median, median * statistics.mean(loads[name]))
        return self

    def best(self, prefix: str) -> float | None:
        """The fastest of the contenders whose names start so."""
        return min((timing.median_us for name, timing in self.timings.items()
                    if name.startswith(prefix)), default=None)

    def at_most(self, name: str, value: float, limit: float | None) -> None:
        self.ratios.append(Ratio(name, value, limit, None if limit is None else value <= limit))

    def at_least(self, name: str, value: float, limit: float) -> None:
        self.ratios.append(Ratio(name, value, limit, value >= limit))

    def within(self, peer: str, limit: float | None = None) -> None:
        theirs = self.best(peer)
        if theirs and OURS in self.timings:
            self.at_most(f"ours / {peer}", self.timings[OURS].median_us / theirs, limit)

    def ahead_of(self, peer: str, limit: float) -> None:
        theirs = self.best(peer)
        if theirs and OURS in self.timings:
            self.at_least(f"{peer} / ours", theirs / self.timings[OURS].median_us, limit)


def wall_timer(convert: Callable[[int], object]) -> Timer:
    """Times calls of `convert`, which is given a running frame number."""
    turn = 0

    def timer(frames: int) -> float:
        nonlocal turn
        start = time.perf_counter()
        for turn in range(turn + 1, turn + 1 + frames):
            convert(turn)
        return (time.perf_counter() - start) / frames

    return timer
