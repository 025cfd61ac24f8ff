"""Sample sizes: how many games a precision needs and how long they take, from a short trial."""

import math
import time
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from mutant_env.arrays import Doubles, Records
from mutant_env.deals import TRAINING
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.stats.intervals import Estimate, share_interval
from mutant_experiments.studies.balance.metrics.fairness import (
    MAX_UNFINISHED_SHARE,
    bonferroni_alpha,
    finished_shares,
)
from mutant_experiments.studies.balance.running.conditions import Condition

PRECISION_TRIAL_GAMES = 500
_SLOW_TRIAL_GAMES = 4
# A trial that only measures speed has this many times fewer games than a default tournament.
_TIMING_TRIAL_DIVISOR = 40
# The trial is small, so its figures are taken this many standard errors to the safe side.
_SAFETY_STANDARD_ERRORS = 3.0
# A trial may miss a rare result, and then its variance and that variance's standard error are both
# too low. So the variance is raised by this number over the trial's games. It is a chosen margin.
_RARE_RESULT_ALLOWANCE = 2
# No share between 0 and 1 varies more than a fair coin does.
_MAX_VARIANCE = 0.25
# The most of a trial's time that is put down to its batches' overhead. It is a chosen limit.
_MAX_OVERHEAD_SHARE = 0.8


def estimate_games_and_seconds(condition: Condition, seed: int) -> tuple[int, float]:
    """Play a trial, and return the games that the condition needs and their seconds on one core.

    The trial plays other deals, so the number of games cannot depend on the games that count.
    """
    contests = condition.with_games(_trial_games(condition)).contests(seed, TRAINING)
    contests[0].play_games(range(1), 0)  # Compiling and loading must not be timed.
    (single_game,), single_seconds = _play_timed(contests[:1], 1)
    step_seconds = single_seconds / max(int(single_game["decisions"][0]), 1)
    trials, trial_seconds = _play_timed(contests, contests[0].schedule.games)
    if condition.precision is not None:
        sides = condition.variant.rules.side_count
        condition = condition.with_games(games_for_precision(trials, sides, condition.precision))
    batches = len(condition.contests(seed, TRAINING)[0].parts)
    seconds = _estimate_seconds(trials, trial_seconds, step_seconds, condition.games, batches)
    return condition.games, seconds


def _trial_games(condition: Condition) -> int:
    """Return the size of the trial, which is smaller if it only has to measure speed."""
    if condition.precision is not None:
        return PRECISION_TRIAL_GAMES
    if condition.uses_search:
        return min(_SLOW_TRIAL_GAMES, condition.games)
    default_games = condition.variant.rules.metadata.default_games
    return min(default_games // _TIMING_TRIAL_DIVISOR, condition.games)


def _estimate_seconds(
    trials: Sequence[Records], trial_seconds: float, step_seconds: float, games: int, batches: int
) -> float:
    """Scale a trial's time up to so many games in so many batches, for each rotation.

    A batch takes as many steps as its longest game, and each step has an overhead of about
    `step_seconds`. That is most of a small trial's time, and little of a study's.
    """
    steps = sum(int(trial["decisions"].max()) for trial in trials)
    batch_overhead = min(step_seconds * steps, _MAX_OVERHEAD_SHARE * trial_seconds)
    game_seconds = (trial_seconds - batch_overhead) * games / len(trials[0])
    return batch_overhead * batches + game_seconds


def _play_timed(contests: Sequence[Contest], games: int) -> tuple[list[Records], float]:
    started = time.perf_counter()
    return [
        contest.play_games(range(games), 0) for contest in contests
    ], time.perf_counter() - started


def games_for_precision(trials: Sequence[Records], sides: int, precision: float) -> int:
    """Compute the games in each rotation for which every side's margin is within `precision`.

    For a margin m, the finished games are n = z² (variance / m² + 1 / m). The first term is the
    usual normal sample size. The second allows for Wilson's interval, which is asymmetric and does
    not shrink to nothing where the variance is 0. The variance is the trial's, taken to the safe
    side, and n is divided by a lower bound on the share of games that finish.

    A level that clearly gets no verdict plays only as many as its trial.

    Args:
        trials: The outcomes of the trial in each rotation.
        sides: The number of sides.
        precision: The margin, as a share.
    """
    needed = PRECISION_TRIAL_GAMES
    z = float(ndtri(1 - bonferroni_alpha(sides) / 2))
    for rotation, trial in enumerate(trials):
        shares, counts = finished_shares(trial, sides)
        finished = _finished_share(float(counts.sum()), len(trial))
        if 1 - finished.high > MAX_UNFINISHED_SHARE:
            if rotation == 0:
                return PRECISION_TRIAL_GAMES
            continue  # Only the effect of turn order is lost.
        variance = _variance_bound(shares, counts, len(trial))
        games = z**2 * (variance / precision**2 + 1 / precision)
        needed = max(needed, math.ceil(games / finished.low))
    return needed


def _variance_bound(shares: Doubles, counts: Doubles, trial_games: int) -> float:
    """Return an upper bound on the variance of any side's win share in one game.

    Args:
        shares: The win shares of each distinct finished result, with shape (results, sides).
        counts: How often each of those results came up.
        trial_games: The trial's games, finished or not.
    """
    squares = (shares - counts @ shares / counts.sum()) ** 2
    variances = counts @ squares / counts.sum()
    variance_standard_errors = np.sqrt(counts @ (squares - variances) ** 2) / counts.sum()
    largest = float((variances + _SAFETY_STANDARD_ERRORS * variance_standard_errors).max())
    return min(largest + _RARE_RESULT_ALLOWANCE / trial_games, _MAX_VARIANCE)


def games_at_most(sides: int, precision: float) -> int:
    """Compute, with no trial, enough games for a fair table whose games all end."""
    z, share = float(ndtri(1 - bonferroni_alpha(sides) / 2)), 1 / sides + precision
    return math.ceil(z**2 * (share * (1 - share) / precision**2 + 1 / precision))


def _finished_share(finished: float, games: int) -> Estimate:
    share = finished / games
    return share_interval(
        share, share * (1 - share) / games, games, 2 * float(ndtr(-_SAFETY_STANDARD_ERRORS))
    )
