"""λ-returns along each seat's own steps, whoever moved between them.

A seat's reward can come on another's turn, and a seat can act twice running. So nothing here
assumes that seats alternate: each trajectory is followed on its own.
"""

from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Bools, Doubles, Floats, Ints
from mutant_env.jit.compiling import compiled
from mutant_env.protocol import GameRules
from mutant_experiments.config.training import Training
from mutant_experiments.training.self_play.batches import Steps

# The λ of the outcome head. It bootstraps less than the critic does, to stay calibrated.
_OUTCOME_LAMBDA = 0.95
_NO_STEP = -1


class EndedGames(NamedTuple):
    """The G games that ended in a rollout.

    Attributes:
        games: (G,). Their numbers.
        win_shares: (G, players). How they ended.
        potentials: (G, players). Each seat's last potential for shaping, or 0 without shaping.
    """

    games: Ints
    win_shares: Doubles
    potentials: Floats


class Returns(NamedTuple):
    """The targets for N steps.

    Attributes:
        outcomes: The λ-returns for `Steps.outcomes`.
        values: The λ-returns for `Steps.values`. A return less its value is the advantage of
            Schulman et al. (2016), "High-Dimensional Continuous Control Using Generalized
            Advantage Estimation".
        is_pending: (N,). Whether the step is its seat's latest in a game that goes on. Such a step
            has no target yet, and its estimates bootstrap the steps before it.
    """

    outcomes: Floats
    values: Floats
    is_pending: Bools


def compute_returns(
    rules: GameRules, steps: Steps, ended: EndedGames, settings: Training
) -> Returns:
    """Compute the λ-returns of steps that are in the order in which they were played.

    A seat's reward is its share of the win. An unfinished game pays `1 - stall_penalty` times a
    fair share, so a penalty of 0 keeps the game constant-sum, and one of 1 makes it a loss for all.
    """
    order = np.argsort(steps.trajectory_ids, kind="stable")
    has_next = np.diff(steps.trajectory_ids[order]) == 0
    next_steps = np.full(len(order), _NO_STEP)
    next_steps[order[:-1][has_next]] = order[1:][has_next]

    is_pending = next_steps == _NO_STEP
    last_steps = np.flatnonzero(is_pending)
    terminal = last_steps[np.isin(steps.trajectory_ids[last_steps] // rules.players, ended.games)]
    is_pending[terminal] = False
    games, seats = np.divmod(steps.trajectory_ids[terminal], rules.players)
    by_number = np.argsort(ended.games)
    results = by_number[np.searchsorted(ended.games, games, sorter=by_number)]
    win_shares = ended.win_shares[results]

    rewards = np.zeros(len(order), np.float32)
    unfinished_reward = (1 - settings.stall_penalty) / rules.side_count
    own_shares = ended.win_shares[results, seats]
    rewards[terminal] = np.where(win_shares.any(axis=1), own_shares, unfinished_reward)
    if settings.shaping:
        potentials = steps.potentials[:, 0]
        next_potentials = potentials[next_steps]
        next_potentials[terminal] = ended.potentials[results, seats]
        rewards += settings.shaping * (next_potentials - potentials)
    discounts = np.full(len(order), settings.gamma, np.float32)
    # A value-only step lies between two decisions, which must be discounted only once.
    discounts[~steps.masks.any(axis=1)] = 1
    if steps.clocks.shape[1]:
        discounts **= (steps.clocks[next_steps, 0] - steps.clocks[:, 0]).clip(min=0)

    values = steps.values.copy()
    values[terminal] = rewards[terminal, None]
    _lambda_returns(next_steps, steps.values, rewards, discounts, settings.gae_lambda, values)
    outcomes = steps.outcomes.copy()
    if outcomes.shape[1]:
        outcomes[terminal] = _final_outcomes(rules, win_shares, seats)
        no_rewards, no_discounts = np.zeros_like(rewards), np.ones_like(discounts)
        _lambda_returns(
            next_steps, steps.outcomes, no_rewards, no_discounts, _OUTCOME_LAMBDA, outcomes
        )
    return Returns(outcomes, values, is_pending)


def _final_outcomes(rules: GameRules, win_shares: Doubles, observers: Ints) -> Doubles:
    """Turn games' results (G, players) into the outcome head's targets (G, players + 1)."""
    side_of_seat = np.array(rules.sides)
    # Column k is the seat that sits k places after the observer.
    seats = (observers[:, None] + np.arange(rules.players)) % rules.players
    sides = side_of_seat[seats]
    shares = np.take_along_axis(win_shares, seats, axis=1)
    is_rival = sides != sides[:, :1]
    # A rival team's win is split evenly among its seats, so that the outcomes sum to 1.
    rival_wins = np.where(is_rival, shares / np.bincount(side_of_seat)[sides], 0)
    return np.column_stack([shares[:, 0], rival_wins[:, 1:], ~shares.any(axis=1)])


@compiled
def _lambda_returns(
    next_steps: Ints,
    values: Floats,
    rewards: Floats,
    discounts: Floats,
    lambda_: float,
    returns: Floats,
) -> None:
    """Fill in G[t] = r[t] + discount[t] * (λ * G[t+1] + (1 - λ) * V[t+1]), from the last step back.

    The returns of the steps that have no next one are already set.
    """
    for step in range(len(next_steps) - 1, -1, -1):
        next_step = next_steps[step]
        if next_step != _NO_STEP:
            for column in range(values.shape[1]):
                future = lambda_ * returns[next_step, column]
                future += (1 - lambda_) * values[next_step, column]
                returns[step, column] = rewards[step] + discounts[step] * future
