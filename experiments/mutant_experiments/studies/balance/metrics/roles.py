"""Win rates by what the deal gave a seat, such as its hero."""

from dataclasses import dataclass

import numpy as np

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.stats.intervals import Estimate, Rate
from mutant_experiments.stats.scores import side_shares
from mutant_experiments.studies.balance.metrics.fairness import bonferroni_alpha, largest_distance
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate


@dataclass(frozen=True)
class RoleRates:
    """One role's values, over the finished games in which each took part."""

    rates: dict[str, Rate]
    fair_share: float

    @property
    def distances(self) -> dict[str, Estimate]:
        """How far above a fair share each value wins."""
        return {value: rate.estimate.minus(self.fair_share) for value, rate in self.rates.items()}

    @property
    def gap(self) -> Estimate:
        """The largest distance of a value from a fair share."""
        return largest_distance(list(self.distances.values()))

    @property
    def uneven(self) -> bool:
        return any(not rate.low <= self.fair_share <= rate.high for rate in self.rates.values())

    @property
    def ranked(self) -> list[str]:
        return sorted(self.rates, key=lambda value: -self.rates[value].win_rate)


def compare_roles(rules: GameRules, outcomes: Records) -> dict[str, RoleRates]:
    """By the role's name, unless all seats have the same. A role's intervals hold together."""
    finished, sides, found = outcomes[outcomes["winners"] > 0], rules.side_count, {}
    shares = side_shares(finished["winners"], sides)[:, list(rules.sides)]
    for role in rules.roles():
        given = np.stack([finished[f"{role.name}_{seat}"] for seat in range(rules.players)], 1)
        # A value that stands for a seat must get that seat's very interval.
        count = sides if role.tied_to_seats else len(role.values)
        error, rates = bonferroni_alpha(count), {}
        for number, value in enumerate(role.values):
            if (seats := given == number).any():
                rate = ratio_estimate(
                    (shares * seats).sum(1), seats.sum(1, np.float64), True, error
                )
                rates[value] = Rate(rate.value, rate.low, rate.high, int(seats.any(1).sum()))
        if len(rates) > 1:
            found[role.name] = RoleRates(rates, 1 / sides)
    return found
