"""Win rates by what the deal gave a seat, such as its hero."""

from dataclasses import dataclass

import numpy as np

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.stats.intervals import Estimate, Rate
from mutant_experiments.stats.scores import side_shares
from mutant_experiments.studies.balance.metrics.fairness import (
    bonferroni_alpha,
    is_unfinished,
    max_distance,
)
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate


@dataclass(frozen=True)
class RoleRates:
    """The win rates of one role's values, such as the heroes.

    Attributes:
        rates: Each value's win rate, over the finished games in which it took part.
        fair_share: What each would win if the role made no difference.
    """

    rates: dict[str, Rate]
    fair_share: float

    @property
    def distances(self) -> dict[str, Estimate]:
        """How far above a fair share each value wins."""
        return {value: rate.estimate.minus(self.fair_share) for value, rate in self.rates.items()}

    @property
    def max_distance(self) -> Estimate:
        """The largest distance of a value from a fair share."""
        return max_distance(list(self.distances.values()))

    @property
    def uneven(self) -> bool:
        """Whether any value's interval excludes the fair share."""
        return any(not rate.low <= self.fair_share <= rate.high for rate in self.rates.values())

    @property
    def ranked(self) -> list[str]:
        """The values, from the highest win rate down."""
        return sorted(self.rates, key=lambda value: -self.rates[value].win_rate)


def compare_roles(rules: GameRules, outcomes: Records) -> dict[str, RoleRates]:
    """Estimate the win rates for each role, by its name, unless all seats have the same value.

    The intervals of one role hold together.
    """
    finished = outcomes[~is_unfinished(outcomes)]
    sides = rules.side_count
    by_role = {}
    shares = side_shares(finished["winners"], sides)[:, list(rules.sides)]
    for role in rules.roles():
        dealt = np.stack([finished[f"{role.name}_{seat}"] for seat in range(rules.players)], 1)
        # A value that stands for a seat must get that seat's very interval.
        count = sides if role.tied_to_seats else len(role.values)
        alpha = bonferroni_alpha(count)
        rates = {}
        for number, value in enumerate(role.values):
            seats = dealt == number
            if seats.any():
                rate = ratio_estimate(
                    (shares * seats).sum(1), seats.sum(1, np.float64), True, alpha
                )
                rates[value] = Rate(rate.value, rate.low, rate.high, int(seats.any(1).sum()))
        if len(rates) > 1:
            by_role[role.name] = RoleRates(rates, 1 / sides)
    return by_role
