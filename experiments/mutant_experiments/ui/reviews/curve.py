"""Join the estimates at a seat's choices into its chance to win after every move.

A move changes the chance in two steps: by what the choice cost, and then by any news that it
brought, such as the face of a wall. The mistakes that a review names are such costs, so the curve
falls at each of them by the amount that its note states.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mutant_experiments.ui.reviews.move_evaluation import Evaluation

# Odds are taken of chances that are at least this far from 0 and 1.
_MARGIN = 1e-3


class GameTrace(NamedTuple):
    """What the curve needs to know of a game, as one seat saw it.

    Attributes:
        network_chances: The network's estimate before each move, and after the last.
        own: For each move, whether the seat made it.
        news: For each move, whether it showed the seat something that it could not foresee.
        over: Whether the game has ended, so that the last estimate is the result.
    """

    network_chances: Sequence[float]
    own: Sequence[bool]
    news: Sequence[bool]
    over: bool


class Curve(NamedTuple):
    """A side's chance to win through a game.

    Attributes:
        chances: Before each move, and after the last.
        after_choice: By the number of each evaluated move, the chance once it was chosen and
            before any news that it brought.
    """

    chances: list[float]
    after_choice: dict[int, float]


def win_curve(trace: GameTrace, evaluations: Mapping[int, Evaluation]) -> Curve:
    """Return the curve of a game, given the evaluations of the seat's choices by their numbers.

    Between two choices there are no rollouts. There the curve changes only with news, by the
    factor by which the network's odds have changed.
    """
    before_choice: dict[int, float] = {}
    after_choice: dict[int, float] = {}
    for run in _runs_without_news(trace, sorted(evaluations)):
        levels = _pooled_chances([evaluations[number] for number in run])
        before_choice.update(zip(run, levels[:-1], strict=True))
        after_choice.update(zip(run, levels[1:], strict=True))

    network = trace.network_chances
    chances = [before_choice.get(0, network[0])]
    for number, is_news in enumerate(trace.news):
        if number + 1 in before_choice:
            chance = before_choice[number + 1]
        elif is_news:
            chance = _shift(chances[number], network[number], network[number + 1])
        elif not before_choice or number < min(before_choice):
            chance = network[number + 1]
        else:
            chance = after_choice.get(number, chances[number])
        chances.append(chance)
    if trace.over:
        chances[-1] = network[-1]
    return Curve(chances, after_choice)


def _runs_without_news(trace: GameTrace, choices: Sequence[int]) -> list[list[int]]:
    """Group the choices between which only the seat itself moved, and learnt nothing."""
    runs: list[list[int]] = []
    for number in choices:
        if runs and all(trace.own[n] and not trace.news[n] for n in range(runs[-1][-1], number)):
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _pooled_chances(run: Sequence[Evaluation]) -> list[float]:
    """Return the chance before each choice of a run, and after the last.

    Within a run, only the choices' costs change the chance. So each choice gives an estimate of the
    chance at the run's start, and the mean of those has less noise than any one of them.
    """
    costs = np.array([0, *(each.cost for each in run)])
    if certain := [index for index, each in enumerate(run) if each.can_win]:
        costs[: certain[0] + 1] = 0  # The win was still at hand after those moves.
        start = 1.0
    else:
        starts = np.array([each.chance for each in run]) + costs.cumsum()[:-1]
        start = float(np.average(starts, weights=[each.rollouts for each in run]))
    start = min(max(start, costs.sum()), 1)
    return [max(start - spent, 0) for spent in costs.cumsum().tolist()]


def _shift(chance: float, old: float, new: float) -> float:
    """Change the odds of `chance` by the factor between those of `old` and `new`."""
    clipped = np.clip([chance, old, new], _MARGIN, 1 - _MARGIN)
    odds, old_odds, new_odds = (clipped / (1 - clipped)).tolist()
    odds *= new_odds / old_odds
    return float(odds / (1 + odds))
