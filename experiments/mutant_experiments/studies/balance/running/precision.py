"""Sample sizes: how many games a precision needs and how long they take, from a short trial."""

import math
import time
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from mutant_env.arrays import Records
from mutant_env.deals import TRAINING
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.stats.intervals import Estimate, share_interval
from mutant_experiments.studies.balance.metrics.fairness import (
    MAX_UNFINISHED_SHARE,
    bonferroni_alpha,
    finished_shares,
)
from mutant_experiments.studies.balance.running.conditions import Condition

TRIAL_GAMES = 500
_SLOW_TRIAL_GAMES = 4
# A trial that only measures speed has this many times fewer games than a default tournament.
_TIMING_TRIAL_DIVISOR = 40
# The trial is small, so its figures are taken this many standard errors to the safe side.
_SAFETY_STANDARD_ERRORS = 3.0


def estimate_games_and_seconds(condition: Condition, seed: int) -> tuple[int, float]:
    """Play a trial, and return the games that the condition needs and their seconds on one core.

    The trial plays other deals, so the number of games cannot depend on the games that count.
    """
    precision = condition.precision
    if precision is not None:
        trial_games = TRIAL_GAMES
    elif condition.uses_search:
        trial_games = min(_SLOW_TRIAL_GAMES, condition.games)
    else:
        default_games = condition.variant.rules.metadata.default_games
        trial_games = min(default_games // _TIMING_TRIAL_DIVISOR, condition.games)
    contests = condition.with_games(trial_games).contests(seed, TRAINING)
    schedule = contests[0].schedule
    contests[0].play_games(range(1), 0)  # Compiling and loading must not be timed.
    (single_game,), single_seconds = _play_timed(contests[:1], 1)
    trials, seconds = _play_timed(contests, schedule.games)
    if precision is not None:
        condition = condition.with_games(games_needed(trials, schedule.rotations, precision))
    # A batch takes as many steps as its longest game, and each step has a cost of its own. That
    # is most of a small trial's time, and little of a study's.
    steps = sum(int(trial["decisions"].max()) for trial in trials)
    batch_overhead = min(single_seconds * steps / int(single_game["decisions"][0]), 0.8 * seconds)
    batches = len(condition.contests(seed, TRAINING)[0].parts)
    game_seconds = (seconds - batch_overhead) * condition.games / len(trials[0])
    return condition.games, batch_overhead * batches + game_seconds


def _play_timed(contests: Sequence[Contest], games: int) -> tuple[list[Records], float]:
    started = time.perf_counter()
    return [
        contest.play_games(range(games), 0) for contest in contests
    ], time.perf_counter() - started


def games_needed(trials: Sequence[Records], sides: int, precision: float) -> int:
    """Compute the games in each seating for which every side's margin is within `precision`.

    A level that clearly gets no verdict plays only as many as its trial.

    Args:
        trials: The outcomes of the trial in each seating.
        sides: The number of sides.
        precision: The margin, as a share.
    """
    needed = TRIAL_GAMES
    z = float(ndtri(1 - bonferroni_alpha(sides) / 2))
    for seating, trial in enumerate(trials):
        shares, counts = finished_shares(trial, sides)
        finished = _finished_share(float(counts.sum()), len(trial))
        if 1 - finished.high > MAX_UNFINISHED_SHARE:
            if seating == 0:
                return TRIAL_GAMES
            continue  # Only the effect of turn order is lost.
        squares = (shares - counts @ shares / counts.sum()) ** 2
        variances = counts @ squares / counts.sum()
        standard_errors = np.sqrt(counts @ (squares - variances) ** 2) / counts.sum()
        variance = min(
            float((variances + _SAFETY_STANDARD_ERRORS * standard_errors).max()) + 2 / len(trial),
            0.25,
        )
        # The second term pays for the interval's lopsidedness, and for its room for rare results.
        games = z**2 * (variance / precision**2 + 1 / precision)
        needed = max(needed, math.ceil(games / finished.low))
    return needed


def games_at_most(sides: int, precision: float) -> int:
    """Compute, with no trial, enough games for a fair table whose games all end."""
    z, share = float(ndtri(1 - bonferroni_alpha(sides) / 2)), 1 / sides + precision
    return math.ceil(z**2 * (share * (1 - share) / precision**2 + 1 / precision))


def _finished_share(finished: float, games: int) -> Estimate:
    share = finished / games
    return share_interval(
        share, share * (1 - share) / games, games, 2 * float(ndtr(-_SAFETY_STANDARD_ERRORS))
    )
