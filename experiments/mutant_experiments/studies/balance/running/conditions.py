"""A study's unit: one agent in every seat, under one set of rules."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.deals import MAX_SEED
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.schedule import SelfPlaySchedule
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.fairness import Fairness
from mutant_experiments.studies.balance.metrics.measures import measure
from mutant_experiments.studies.balance.metrics.roles import RoleRates, compare_roles

PARTS = 4


class LargeBatchContest(Contest):
    """For agents that are quick and heed their seeds, so that the cut changes no game.

    A part takes as many steps as its longest game, so there are only a few.
    """

    @functools.cached_property
    def parts(self) -> list[range]:
        games = self.schedule.games
        size = min(max(-(-games // PARTS), 500), 4096)
        return [range(start, min(start + size, games)) for start in range(0, games, size)]


@dataclass(frozen=True)
class Condition:
    variant: Variant
    # The level's name, and its agent for each of the `seatings`.
    level: str
    agents: list[AgentSpec]
    # In each seating.
    games: int
    # If set, it plays as many games as intervals of this margin need,
    precision: float | None = None
    # and no more than take about so long on one core.
    seconds: float | None = None
    # Whether its agent searches, and whether it suits a `LargeBatchContest`.
    uses_search: bool = False
    large_batches: bool = False
    # Whether targets must hold at this level, and whether it was trained for these rules.
    is_target_level: bool = True
    trained: bool = False

    @property
    def played_seatings(self) -> list[tuple[GameRules, list[int]]]:
        return seatings(self.variant.rules)[: len(self.agents)]

    def contests(self, seed: int, pool: range) -> list[Contest]:
        """Seatings get deals of their own, so that their errors are independent."""
        contests, kind = [], LargeBatchContest if self.large_batches else Contest
        for turn, (rules, _) in enumerate(self.played_seatings):
            schedule = SelfPlaySchedule(rules.sides, 1, self.games, (seed + turn) % MAX_SEED, pool)
            contests.append(kind(rules, schedule, [self.agents[turn]]))
        return contests

    def with_games(self, games: int) -> Self:
        return dataclasses.replace(self, games=games, precision=None, seconds=None)

    def without_turn_order(self) -> Self:
        """Drop the further seatings of uneven teams, which only measure the turn order."""
        return dataclasses.replace(self, agents=self.agents[:1])

    def with_limits(self, precision: float | None, seconds: float | None) -> Self:
        return dataclasses.replace(self, precision=precision, seconds=seconds)


@dataclass(frozen=True)
class LevelResult:
    """What a cell's games showed."""

    condition: Condition = field(repr=False)
    fairness: Fairness
    measures: dict[str, Estimate]
    roles: dict[str, RoleRates]
    # In the seating under study.
    outcomes: Records = field(repr=False, compare=False)

    @classmethod
    def of(cls, condition: Condition, outcomes: Sequence[Records]) -> Self:
        orders = [order for _, order in condition.played_seatings]
        fairness = Fairness.of(list(zip(orders, outcomes, strict=True)))
        rules, games = condition.variant.rules, outcomes[0]
        return cls(condition, fairness, measure(rules, games), compare_roles(rules, games), games)

    @property
    def name(self) -> str:
        return self.condition.level

    @property
    def source(self) -> str:
        return self.condition.agents[0].source

    def mean(self, name: str) -> float:
        """Of a measure. A share of something that never happened is 0."""
        return self.measures[name].value if name in self.measures else 0.0


def has_uneven_teams(rules: GameRules) -> bool:
    return len({rules.sides.count(side) for side in rules.sides}) > 1


def only_turn_order_differs(rules: GameRules) -> bool:
    """Say whether the sides start alike, so that any advantage comes from the order of play."""
    if not isinstance(rules, Rules) or has_uneven_teams(rules):
        return False
    return len(set(zip(rules.starting_hands, rules.walls_dealt, strict=True))) == 1


def seatings(rules: GameRules) -> list[tuple[GameRules, list[int]]]:
    """The rules, and for uneven teams the same table with each other seat starting.

    With each comes, for each side of `rules`, its number in that seating.
    """
    sides = list(rules.sides)
    found: list[tuple[GameRules, list[int]]] = []
    turned = [tuple(sides[first:] + sides[:first]) for first in range(len(sides))]
    for teams in dict.fromkeys(turned if has_uneven_teams(rules) else turned[:1]):
        seated = (
            parse_rules(rules.game, changed_switches(rules) | {"teams": teams}) if found else rules
        )
        order = [seated.sides[teams.index(side)] for side in range(rules.side_count)]
        found.append((seated, order))
    return found
