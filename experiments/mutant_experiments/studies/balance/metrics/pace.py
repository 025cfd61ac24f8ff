"""Pace and drama, from games that were watched."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mutant_env.arrays import Records
from mutant_experiments.reports import Histogram, Intervals, Plot, Section
from mutant_experiments.reports.formatting import estimate_phrase
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.decisions import OBVIOUS_PROBABILITY
from mutant_experiments.studies.balance.metrics.drama import CLEAR_LEAD, DECIDED_PROBABILITY, STAGES
from mutant_experiments.studies.balance.metrics.measures import (
    length_quantiles,
    mean_text,
    ratio_estimate,
)

_STAGE_NAMES = ("first fifth", "second fifth", "middle", "fourth fifth", "last fifth")
assert len(_STAGE_NAMES) == STAGES
# A length that one game in ten, or in a hundred, reaches needs about five such games to show.
_GAMES_FOR_TENTHS, _GAMES_FOR_HUNDREDTHS = 50, 500


@dataclass(frozen=True)
class Pace:
    agent: str
    records: Records = field(repr=False)

    @functools.cached_property
    def figures(self) -> dict[str, Estimate]:
        """A share of something that never happened is left out."""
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
        found = {
            name: ratio_estimate(*pair, share=True)
            for name, pair in shares.items()
            if pair[1].any()
        }
        return found | {"lead_changes": ratio_estimate(column["lead_changes"], games, share=False)}

    @property
    def known_by(self) -> int:
        """The median of the first round that begins all but decided, or else the last round."""
        known = self.records["known_in"]
        rounds = np.where(known > 0, known, self.records["rounds"])
        return int(np.quantile(rounds, 0.5, method="inverted_cdf"))

    def to_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "games": len(self.records),
            "rounds": length_quantiles(self.records),
            "known_by_round": self.known_by,
        } | {name: vars(figure) for name, figure in self.figures.items()}

    def section(self, outcomes: Records, sides: int) -> Section:
        """`outcomes` are all of the level's games, of which the first were watched."""
        return Section(
            "Pace and drama",
            findings=[length_text(outcomes), *self._sentences()],
            plots=[_histogram(outcomes), *self._favourites(sides)],
            method=f"With {self.agent} in every seat; all but the lengths are from "
            f"{len(self.records):,} games. A turn has no real choice if, at each of its decisions, "
            f"{self.agent} would make one move at least {OBVIOUS_PROBABILITY:.0%} of the time; "
            "which of a "
            "rival's walls to push does not count. As each round begins, every seat says what "
            "chance each side has, and we take the mean. A side takes the lead when its chance is "
            f"{100 * CLEAR_LEAD:.0f} points above all others, or when it wins. The dashed line is "
            "how often a blind guess names the winner.",
        )

    def _sentences(self) -> list[str]:
        found = self.figures
        known = (
            f"In none of {len(self.records):,} games did a round begin with one side's chance "
            f"at {DECIDED_PROBABILITY:.0%} or more."
        )
        if rightly := found.get("known_rightly"):
            known = (
                f"In half of {len(self.records):,} games, the winner was all but known or the game "
                f"over by round {self.known_by}. "
                f"Some round begins with one side's chance at {DECIDED_PROBABILITY:.0%} "
                f"or more in {estimate_phrase(found['known_early'])} of games, and that side then wins "
                f"{estimate_phrase(rightly)}."
            )
        return [
            f"A player has no real choice in {estimate_phrase(found['turns_without_choice'])} of a game's "
            f"turns, and plays no card in {estimate_phrase(found['turns_without_card'])}.",
            f"The lead changes hands {mean_text(found['lead_changes'], ' times a game')}, and at "
            f"least once in {estimate_phrase(found['games_with_lead_change'])} of games.",
            known,
        ]

    def _favourites(self, sides: int) -> list[Plot]:
        """Each game weighs the same, however long."""
        won, estimates = self.records[self.records["winners"] > 0], {}
        for name, looks, called in zip(_STAGE_NAMES, won["looks"].T, won["called"].T, strict=True):
            if looks.any():
                shares, seen = called / np.maximum(looks, 1), (looks > 0).astype(np.float64)
                estimates[f"In a game's {name}"] = ratio_estimate(shares, seen, share=True)
        measure = "How often the favourite goes on to win"
        return [Intervals("favourite", measure, 1 / sides, estimates)] if estimates else []


def length_text(outcomes: Records) -> str:
    """Describe the lengths of the games, with the quantiles that there are games enough for."""
    found, games = length_quantiles(outcomes), len(outcomes)
    if games < _GAMES_FOR_TENTHS:
        text = (
            f"These {games} games took {outcomes['rounds'].min()} to {outcomes['rounds'].max()} "
            "rounds. They are too few to say what is typical."
        )
    else:
        text = (
            f"A typical game takes {found['median']} rounds. Eight in ten take {found['short']} to "
            f"{found['long']}"
        )
        if games >= _GAMES_FOR_HUNDREDTHS:
            text += f", and one in a hundred takes {found['longest']} or more"
        text += "."
    if (unfinished := float((outcomes["winners"] == 0).mean())) >= 0.0005:
        text += f" {unfinished:.1%} of them reached the round limit with no winner."
    return text


def _histogram(outcomes: Records) -> Histogram:
    last = length_quantiles(outcomes)["longest"]
    rounds, counts = np.unique(np.minimum(outcomes["rounds"], last), return_counts=True)
    shares = dict(zip(rounds.tolist(), (counts / counts.sum()).tolist(), strict=True))
    return Histogram("lengths", f"Rounds; the last bar is {last} or more", None, shares)
