"""The unit of a study, a `Condition`, and what its games showed, a `LevelResult`."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from mutant_agents.loading.specs import AgentSpec
from mutant_env.arrays import Records
from mutant_env.deals import MAX_SEED
from mutant_env.protocol import GameRules
from mutant_experiments.config.figures import FAIRNESS
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.schedule import SelfPlaySchedule
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.fairness import Fairness, max_distance
from mutant_experiments.studies.balance.metrics.measures import estimate_measures
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.metrics.roles import RoleRates, compare_roles
from mutant_experiments.studies.balance.running.symmetry import start_rotations
from mutant_experiments.training.practice.records import PractisedAgent

PARTS = 4


class LargeBatchContest(Contest):
    """A contest in a few large batches, since each batch lasts as long as its longest game.

    It is only for agents that are fast and take all their randomness from the seeds that they are
    given, so that the size of the batches changes no game.
    """

    @functools.cached_property
    def parts(self) -> list[range]:
        """The games of each batch."""
        games = self.schedule.games
        size = min(max(-(-games // PARTS), 500), 4096)
        return [range(start, min(start + size, games)) for start in range(0, games, size)]


@dataclass(frozen=True)
class Condition:
    """One experimental condition: one agent in every seat, under one set of rules.

    Attributes:
        variant: The rules, with their name.
        level: The skill level's name.
        agent_per_rotation: The level's one agent, loaded for each of the `start_rotations`.
        games: The number of games in each rotation. It is final only if `precision` and `seconds`
            are None. `StudyRunner.with_sample_sizes` says how those two set it.
        precision: The margin that the intervals should have, as a share.
        seconds: The time budget on one core.
        uses_search: Whether this is the `search` agent, which is slow.
        is_fast_builtin: Whether this is a built-in card-game agent other than `search`, or one
            trained from those. Its speed is known, so it can be given a time budget, and it suits
            a `LargeBatchContest`.
        must_meet_targets: Whether the designer's targets must hold at this level.
        trained: Whether the study trained the agent for these rules.
        practice: How that training went.
    """

    variant: Variant
    level: str
    agent_per_rotation: list[AgentSpec]
    games: int
    precision: float | None = None
    seconds: float | None = None
    uses_search: bool = False
    is_fast_builtin: bool = False
    must_meet_targets: bool = True
    trained: bool = False
    practice: PractisedAgent | None = None

    @property
    def agent(self) -> AgentSpec:
        """The level's agent, as loaded for the rules under study."""
        return self.agent_per_rotation[0]

    @property
    def rotation_count(self) -> int:
        """How many rotations are played. Only uneven teams have more than one."""
        return len(self.agent_per_rotation)

    @property
    def played_rotations(self) -> list[tuple[GameRules, list[int]]]:
        """Those of the `start_rotations` that this condition has agents for."""
        return start_rotations(self.variant.rules)[: self.rotation_count]

    def contests(self, seed: int, pool: range) -> list[Contest]:
        """Make a self-play contest for each rotation, on deals from `pool`.

        Rotations get deals of their own, so that their errors are independent.
        """
        contest_type = LargeBatchContest if self.is_fast_builtin else Contest
        contests = []
        for rotation, (rules, _) in enumerate(self.played_rotations):
            schedule = SelfPlaySchedule(
                rules.sides, 1, self.games, (seed + rotation) % MAX_SEED, pool
            )
            contests.append(contest_type(rules, schedule, [self.agent_per_rotation[rotation]]))
        return contests

    def with_games(self, games: int) -> Self:
        """Return a copy that plays exactly so many games."""
        return dataclasses.replace(self, games=games, precision=None, seconds=None)

    def first_rotation_only(self) -> Self:
        """Drop the further rotations of uneven teams, which only measure the turn order."""
        return dataclasses.replace(self, agent_per_rotation=[self.agent])

    def with_limits(self, precision: float | None, seconds: float | None) -> Self:
        """Return a copy whose games are to be set by a precision, a time budget, or both."""
        return dataclasses.replace(self, precision=precision, seconds=seconds)


@dataclass(frozen=True)
class LevelResult:
    """What one condition's games showed.

    Attributes:
        condition: What was played.
        fairness: The sides' win rates.
        measures: The games' length and other counts, by name.
        roles: The win rates by role, such as "hero".
        outcomes: A record for each game in the rotation under study.
        pace: How some of those games unfolded, if they were traced.
        further: By key, the figures that took games of their own, such as a mechanic's worth.
    """

    condition: Condition = field(repr=False)
    fairness: Fairness
    measures: dict[str, Estimate]
    roles: dict[str, RoleRates]
    outcomes: Records = field(repr=False, compare=False)
    pace: Pace | None = field(default=None, compare=False)
    further: dict[str, Estimate] = field(default_factory=dict)

    @classmethod
    def from_outcomes(cls, condition: Condition, outcomes: Sequence[Records]) -> Self:
        """Compute the metrics from the games of each rotation."""
        orders = [order for _, order in condition.played_rotations]
        fairness = Fairness.from_outcomes(list(zip(orders, outcomes, strict=True)))
        rules, games = condition.variant.rules, outcomes[0]
        return cls(
            condition, fairness, estimate_measures(rules, games), compare_roles(rules, games), games
        )

    @property
    def name(self) -> str:
        """The skill level's name, as reports give it."""
        return self.condition.level

    @property
    def source(self) -> str:
        """Where the agent came from, such as `heuristic-v1` or a run's folder."""
        return self.condition.agent.source

    @property
    def figures(self) -> dict[str, Estimate]:
        """Every figure that was estimated at this level, by key."""
        figures = self.measures | (self.pace.figures if self.pace else {}) | self.further
        if self.fairness.no_verdict_reason:
            return figures
        return {FAIRNESS.key: max_distance(self.fairness.distances)} | figures

    def mean(self, name: str) -> float:
        """Return a measure's point estimate. A share of something that never happened is 0."""
        return self.measures[name].value if name in self.measures else 0.0
