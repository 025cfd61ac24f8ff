"""A study's unit: one agent in every seat, under one set of rules."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mutant_agents.loading import Prepared
from mutant_env.arrays import Records
from mutant_env.deals import MAX_SEED
from mutant_env.games import changes, rules_for
from mutant_env.protocol import GameRules
from mutant_experiments.config.plans import Variant
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.schedule import SelfPlay
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.lab.fairness import Fairness
from mutant_experiments.studies.lab.measures import measure
from mutant_experiments.studies.lab.roles import RoleRates, compare_roles


@dataclass(frozen=True)
class Cell:
    variant: Variant
    # The level's name, and its agent for each of the `seatings`.
    level: str
    agents: list[Prepared]
    # In each seating.
    games: int
    # Whether the number of games was set for this level alone, so that no precision changes it.
    fixed: bool = False

    def contests(self, seed: int, pool: range) -> list[Contest]:
        """Seatings get deals of their own, so that their errors are independent."""
        contests = []
        for turn, (rules, _) in enumerate(seatings(self.variant.rules)):
            schedule = SelfPlay(rules.sides, 1, self.games, (seed + turn) % MAX_SEED, pool)
            contests.append(Contest(rules, schedule, [self.agents[turn]]))
        return contests

    def with_games(self, games: int) -> Self:
        return dataclasses.replace(self, games=games)


@dataclass(frozen=True)
class Level:
    """What a cell's games showed."""

    name: str
    source: str
    fairness: Fairness
    measures: dict[str, Estimate]
    roles: dict[str, RoleRates]

    @classmethod
    def of(cls, cell: Cell, outcomes: Sequence[Records], levels: int) -> Self:
        orders = [order for _, order in seatings(cell.variant.rules)]
        fairness = Fairness.of(list(zip(orders, outcomes, strict=True)), levels)
        rules, games = cell.variant.rules, outcomes[0]
        found = measure(rules, games), compare_roles(rules, games)
        return cls(cell.level, cell.agents[0].source, fairness, *found)


def has_uneven_teams(rules: GameRules) -> bool:
    return len({rules.sides.count(side) for side in rules.sides}) > 1


def seatings(rules: GameRules) -> list[tuple[GameRules, list[int]]]:
    """The rules, and for uneven teams the same table with each other seat starting.

    With each comes, for each side of `rules`, its number in that seating.
    """
    sides = list(rules.sides)
    found: list[tuple[GameRules, list[int]]] = []
    turned = [tuple(sides[first:] + sides[:first]) for first in range(len(sides))]
    for teams in dict.fromkeys(turned if has_uneven_teams(rules) else turned[:1]):
        seated = rules_for(rules.game, changes(rules) | {"teams": teams}) if found else rules
        order = [seated.sides[teams.index(side)] for side in range(rules.side_count)]
        found.append((seated, order))
    return found
