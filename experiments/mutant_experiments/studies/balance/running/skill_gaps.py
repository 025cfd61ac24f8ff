"""The reward for skill: what a strong agent wins against tables of weaker ones."""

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
from mutant_experiments.studies.balance.running.conditions import LargeBatchContest
from mutant_experiments.studies.balance.running.runner import StudyRunner

REFERENCE_AGENT = "heuristic"
_FEWEST_GAMES = 100


@dataclass(frozen=True)
class SkillTest:
    """One agent is to hold one side, against a table of each opponent in turn."""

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
    def of(cls, contest: Contest, outcomes: Records) -> Self:
        drawn = with_draws(outcomes, contest.rules.side_count)
        challenge = Challenge.from_outcomes(contest.schedule, drawn, contest.names[1:])
        return cls(contest.names[0], challenge, int((outcomes["winners"] == 0).sum()))

    @property
    def reward(self) -> Estimate:
        """Above a fair share, over all opponents."""
        return self.challenge.mean.estimate.minus(self.challenge.fair_share)

    @property
    def edge(self) -> Estimate | None:
        """Above a fair share, against the yardstick."""
        rate = self.challenge.rates.get(REFERENCE_AGENT)
        return rate.estimate.minus(self.challenge.fair_share) if rate else None


def skill_test_agents(levels: Mapping[str, str]) -> tuple[tuple[str, str], dict[str, str]]:
    """Of a game's own levels: the strongest that plays any rules, and those that it meets."""
    strongest, *weaker = [each for each in levels.items() if each[0] != "ppo"][::-1]
    return strongest, dict(weaker[:-1] or weaker)  # Any agent beats `random`.


def measure_skill(
    trials: Sequence[SkillTest], runner: StudyRunner, stage: str, pool: range
) -> list[SkillResult]:
    contests = []
    for trial in trials:
        entrants = [trial.agent, *load_entrants(trial.opponents, trial.rules)]
        games = max(trial.games, _FEWEST_GAMES)
        schedule = Schedule.for_games(
            trial.rules.sides, len(entrants), games, runner.seed, pool, True
        )
        contests.append(LargeBatchContest(trial.rules, schedule, entrants))
    return [
        SkillResult.of(contest, outcomes)
        for contest, outcomes in zip(contests, runner.run(f"skill-{stage}", contests), strict=True)
    ]
