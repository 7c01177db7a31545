# SPDX-License-Identifier: LGPL-2.1-or-later
"""Things that are open and idle, of which the whole process keeps only a few."""

import os
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


class Idle(Generic[Thing]):
    """Keeps the last `most` things, each for its owner. The child of a fork starts with none.

    It has no lock, which the garbage collector or a fork could find taken. dict.pop is atomic, so
    only one thread gets each thing.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._owners: dict[Thing, object] = {}  # the oldest first
        os.register_at_fork(after_in_child=self._owners.clear)

    def take(self, owner: object) -> Thing | None:
        for thing, its_owner in reversed(self._owners.copy().items()):
            if its_owner is owner and self._owners.pop(thing, None):
                return thing
        return None

    def put(self, thing: Thing, owner: object) -> list[tuple[Thing, object]]:
        """Returns those that no longer fit, with their owners."""
        self._owners[thing] = owner
        return [(old, its_owner) for old in list(self._owners)[:-self._most]
                if (its_owner := self._owners.pop(old, None))]

    def drop(self, owner: object) -> None:
        while self.take(owner):
            continue
