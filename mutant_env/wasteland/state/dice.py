"""Dice and shuffles."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """A seeded source of rolls, picks and shuffles.

    It uses `random()` alone, the one method whose results Python keeps the same in every version.
    """

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def roll(self, sides: int) -> int:
        """Return a number from 1 to `sides`."""
        return int(self._rng.random() * sides) + 1

    def pick(self, options: Sequence[T]) -> T:
        """Return one of the options at random. A single option takes no roll."""
        return options[self.roll(len(options)) - 1] if len(options) > 1 else options[0]

    def shuffled(self, cards: Iterable[T]) -> list[T]:
        """Return the cards as a new list in random order."""
        return sorted(cards, key=lambda _: self._rng.random())
