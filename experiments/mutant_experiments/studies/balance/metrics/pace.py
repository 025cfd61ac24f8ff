"""Pace and drama: how often players have a choice, and how the lead moves."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mutant_env.arrays import Records
from mutant_experiments.config.figures import PACE_FIGURES
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.measures import (
    estimate_ratios,
    length_quantiles,
)


@dataclass(frozen=True)
class Pace:
    """The pace of some games that were traced move by move.

    Attributes:
        agent: The name of the level that played every seat.
        records: A record for each game, from `traced_contest`.
    """

    agent: str
    records: Records = field(repr=False)

    @functools.cached_property
    def figures(self) -> dict[str, Estimate]:
        """The estimates by name. A share of something that never happened is left out."""
        return estimate_ratios(PACE_FIGURES, self.records)

    @property
    def known_by(self) -> int:
        """The median of the first round that begins all but decided, or else the last round."""
        known = self.records["known_in"]
        rounds = np.where(known > 0, known, self.records["rounds"])
        return int(np.quantile(rounds, 0.5, method="inverted_cdf"))

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as `--json` gives them."""
        return {
            "agent": self.agent,
            "games": len(self.records),
            "rounds": length_quantiles(self.records),
            "known_by_round": self.known_by,
        } | {name: vars(figure) for name, figure in self.figures.items()}
