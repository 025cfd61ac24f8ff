"""The figures that take games of their own: the pace, a mechanic's worth, and luck."""

import dataclasses
from collections.abc import Sequence

from mutant_env import Rules
from mutant_experiments.config.figures import Figure, Source
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.game_traces import traced_contest
from mutant_experiments.studies.balance.running.mechanics import (
    MECHANICS,
    restricted_contest,
    win_rate_loss,
)
from mutant_experiments.studies.balance.running.replayed_deals import luck_share, replay_contest
from mutant_experiments.studies.balance.running.runner import StudyRunner

FURTHER_SOURCES = (Source.TRACES, Source.ABLATION, Source.REPLAY)
# A trace is slower than a game. So one in this many of a level's games is traced: to report the
# pace, and to judge a target on it.
_REPORT_DIVISOR, _TARGET_DIVISOR = 20, 3
_MIN_TRACED_GAMES = 100


def relative_cost(figures: Sequence[Figure]) -> int:
    """Estimate the time of a level with targets on these figures, as a multiple of its games'."""
    traced = any(figure.source == Source.TRACES for figure in figures)
    return 1 + traced + sum(figure.source != Source.TRACES for figure in figures)


def with_pace(
    levels: Sequence[LevelResult], for_target: bool, runner: StudyRunner, stage: str, pool: range
) -> list[LevelResult]:
    """Trace the first of each level's games, as one stage, and add their pace to the levels."""
    divisor = _TARGET_DIVISOR if for_target else _REPORT_DIVISOR
    contests = []
    for condition in (level.condition for level in levels):
        games = min(condition.games, max(condition.games // divisor, _MIN_TRACED_GAMES))
        contests.append(traced_contest(condition.with_games(games), runner.seed, pool))
    return [
        dataclasses.replace(level, pace=Pace(level.name, records))
        for level, records in zip(levels, runner.play_stage(stage, contests), strict=True)
    ]


def with_worth(
    levels: Sequence[LevelResult], figure: Figure, runner: StudyRunner, stage: str, pool: range
) -> list[LevelResult]:
    """Play each level with one side denied the figure's mechanic, and add what that side loses."""
    (mechanic,) = (mechanic for mechanic in MECHANICS if mechanic.name == figure.total)
    contests = {}
    for number, condition in enumerate(level.condition for level in levels):
        rules = condition.variant.rules
        assert isinstance(rules, Rules)
        if not mechanic.why_absent(rules):
            contests[number] = restricted_contest(
                mechanic, rules, condition.agent, condition.games, runner.seed, pool
            )
    outcomes = runner.play_stage(stage, list(contests.values()))
    worths = {
        number: win_rate_loss(games, contest.rules.side_count)
        for (number, contest), games in zip(contests.items(), outcomes, strict=True)
    }
    return [
        _with_figure(level, figure, worths.get(number, Estimate(0.0, 0.0, 0.0)))
        for number, level in enumerate(levels)
    ]


def with_luck(
    levels: Sequence[LevelResult], figure: Figure, runner: StudyRunner, stage: str, pool: range
) -> list[LevelResult]:
    """Play each level's deals again, and add the share of who wins that the deal decides."""
    contests = [replay_contest(level.condition, runner.seed, pool) for level in levels]
    outcomes = runner.play_stage(stage, contests)
    return [
        _with_figure(level, figure, luck_share(level.outcomes, games, contest.rules.side_count))
        for level, contest, games in zip(levels, contests, outcomes, strict=True)
    ]


def _with_figure(level: LevelResult, figure: Figure, estimate: Estimate | None) -> LevelResult:
    if estimate is None:
        return level
    return dataclasses.replace(level, further=level.further | {figure.key: estimate})
