"""Pace and drama: how often players have a choice, and how the lead moves."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mutant_env.arrays import Records
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.measures import (
    length_quantiles,
    ratio_estimate,
)


@dataclass(frozen=True)
class Pace:
    """The pace of some games that were traced move by move.

    Attributes:
        agent: The name of the level that played every seat.
        records: A record for each game, from `trace_games`.
    """

    agent: str
    records: Records = field(repr=False)

    @functools.cached_property
    def figures(self) -> dict[str, Estimate]:
        """The estimates by name. A share of something that never happened is left out."""
        column = {
            name: self.records[name].astype(np.float64) for name in self.records.dtype.names or ()
        }
        games, turns = np.ones(len(self.records)), column["turns"]
        known = (column["known_in"] > 0).astype(np.float64)
        # Each game weighs the same, or the few that drag on would stand for all.
        shares: dict[str, tuple[Any, Any]] = {
            "turns_without_choice": (1 - column["turns_with_choice"] / turns, games),
            "turns_without_card": (1 - column["turns_with_card"] / turns, games),
            "games_with_lead_change": ((column["lead_changes"] > 0).astype(np.float64), games),
            "known_early": (known, games),
            "known_rightly": (column["known_rightly"], known),
        }
        estimates = {
            name: ratio_estimate(*pair, share=True)
            for name, pair in shares.items()
            if pair[1].any()
        }
        return estimates | {
            "lead_changes": ratio_estimate(column["lead_changes"], games, share=False)
        }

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
