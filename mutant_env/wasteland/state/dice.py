"""Dice and shuffles."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

Thing = TypeVar("Thing")


class Dice:
    """Built on `random()` alone, the one method that Python keeps the same in every version."""

    def __init__(self, seed: int) -> None:
        self._generator = random.Random(seed)

    def roll(self, sides: int) -> int:
        return int(self._generator.random() * sides) + 1

    def pick(self, things: Sequence[Thing]) -> Thing:
        return things[self.roll(len(things)) - 1] if len(things) > 1 else things[0]

    def shuffled(self, things: Iterable[Thing]) -> list[Thing]:
        return sorted(things, key=lambda _: self._generator.random())
