"""Skill tests, in which a strong agent holds one side and a weaker one holds all other seats.

An agent's *edge* is its win rate minus a fair share. Reports call the mean edge over all opponents
the "reward for skill", which is no reward in the sense of RL.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from mutant_agents.loading.specs import AgentSpec
from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.scores import with_draws
from mutant_experiments.studies.balance.metrics.fairness import is_unfinished
from mutant_experiments.studies.balance.running.conditions import LargeBatchContest
from mutant_experiments.studies.balance.running.runner import StudyRunner

# A verdict comes with a warning unless its agent is shown to beat this scripted one.
REFERENCE_AGENT = "heuristic"
_MIN_SKILL_TEST_GAMES = 100


@dataclass(frozen=True)
class SkillTest:
    """Games to play, in which one agent holds one side against a table of each opponent in turn."""

    rules: GameRules
    agent: AgentSpec
    # By name, strongest first.
    opponents: Mapping[str, str]
    games: int


@dataclass(frozen=True)
class SkillResult:
    """An agent's win rates against tables of others.

    An unfinished game is a draw, or else stalled games would make equals look weaker.
    """

    agent: str
    challenge: Challenge
    unfinished: int = 0

    @classmethod
    def from_outcomes(cls, contest: Contest, outcomes: Records) -> Self:
        """Summarise the games of a contest whose first entrant is the agent under test."""
        drawn = with_draws(outcomes, contest.rules.side_count)
        challenge = Challenge.from_outcomes(contest.schedule, drawn, contest.names[1:])
        return cls(contest.names[0], challenge, int(is_unfinished(outcomes).sum()))

    @property
    def skill_edge(self) -> Estimate:
        """The mean win rate over all opponents, minus a fair share."""
        return self.challenge.mean.estimate.minus(self.challenge.fair_share)

    @property
    def reference_edge(self) -> Estimate | None:
        """The win rate against `REFERENCE_AGENT` minus a fair share, if the two met."""
        rate = self.challenge.rates.get(REFERENCE_AGENT)
        return rate.estimate.minus(self.challenge.fair_share) if rate else None


def skill_test_agents(levels: Mapping[str, str]) -> tuple[tuple[str, str], dict[str, str]]:
    """Choose who is tested for the reward for skill, and against whom.

    Args:
        levels: The game's built-in levels, weakest first, from bare names to versioned ones.

    Returns:
        Both names of the strongest level that plays any rules, and its opponents, strongest first.
    """
    strongest, *weaker = [level for level in levels.items() if level[0] != "ppo"][::-1]
    # Any agent beats `random`, so it is an opponent only where there is no other.
    opponents = [(name, source) for name, source in weaker if name != "random"]
    return strongest, dict(opponents or weaker)


def measure_skill(
    tests: Sequence[SkillTest], runner: StudyRunner, stage: str, pool: range
) -> list[SkillResult]:
    """Play the tests as one stage, on deals from `pool`, and return a result for each."""
    contests = []
    for test in tests:
        entrants = [test.agent, *load_entrants(test.opponents, test.rules)]
        games = max(test.games, _MIN_SKILL_TEST_GAMES)
        schedule = Schedule.for_games(
            test.rules.sides, len(entrants), games, runner.seed, pool, challenge=True
        )
        contests.append(LargeBatchContest(test.rules, schedule, entrants))
    return [
        SkillResult.from_outcomes(contest, outcomes)
        for contest, outcomes in zip(
            contests, runner.play_stage(f"skill-{stage}", contests), strict=True
        )
    ]
