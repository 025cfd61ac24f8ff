"""Which of several estimates are shown to be lower than others."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from scipy.special import ndtri

from mutant_experiments.stats.intervals import ALPHA, Estimate, difference


def bonferroni_widening(comparisons: int) -> float:
    """Return the factor that makes so many normal 95% intervals hold together."""
    return float(ndtri(ALPHA / 2 / max(comparisons, 1)) / ndtri(ALPHA / 2))


@dataclass(frozen=True)
class Ranking:
    """Compares named estimates that have 95% intervals.

    The lowest and the highest of many equal figures often look different. So each comparison is
    widened by Bonferroni's rule, to hold for all pairs together.
    """

    estimates: Mapping[str, Estimate]

    @functools.cached_property
    def _widening(self) -> float:
        """The factor by which Bonferroni's correction widens a normal interval."""
        return bonferroni_widening(math.comb(len(self.estimates), 2))

    def is_lower(self, one: str, other: str) -> bool:
        """Say whether `one` is shown to be lower than `other`."""
        gap = difference(self.estimates[other], self.estimates[one])
        return gap.value > self._widening * (gap.value - gap.low)

    @property
    def order(self) -> list[str]:
        """All names, from the lowest figure up. The order may be chance."""
        return sorted(self.estimates, key=lambda name: self.estimates[name].value)

    @property
    def lowest(self) -> list[str]:
        """The names that may be the lowest, since no other is shown to be lower."""
        order = self.order
        return [name for name in order if not any(self.is_lower(other, name) for other in order)]

    @property
    def highest(self) -> list[str]:
        """The names that may be the highest, from the highest figure down."""
        order = self.order[::-1]
        return [name for name in order if not any(self.is_lower(name, other) for other in order)]
