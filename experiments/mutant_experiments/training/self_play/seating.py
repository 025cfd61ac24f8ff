"""Which seats the learner holds against an opponent, for each value of the key `seating`."""

import numpy as np

from mutant_env.arrays import Bools, Doubles, Floats, Ints
from mutant_env.mutants.layout import observation_fields
from mutant_env.protocol import GameRules


def draw_learner_seats(
    rules: GameRules, seating: str, games: int, rng: np.random.Generator
) -> Bools:
    """Draw which seats the learner holds in new games, with shape (games, players).

    With "alone" it gets one side, as in a tournament, and with "pair" two. With "mixed" it is alone
    in half of the games. In the rest, the learner and the opponent each get one side, and a coin
    flip assigns each of the others.
    """
    sides = rules.side_count
    rows = np.arange(games)
    is_learner = np.zeros((games, sides), np.bool_)
    if seating == "mixed":
        coin_flips = rng.random((games, sides)) < 0.5
        is_learner = coin_flips & (rng.random((games, 1)) < 0.5)
    learner_side = rng.integers(sides, size=games)
    other_side = (learner_side + rng.integers(1, sides, size=games)) % sides
    is_learner[rows, learner_side] = True
    is_learner[rows, other_side] = seating == "pair"
    return np.asarray(is_learner[:, rules.sides])


def mark_partners(observations: Floats, seats: Ints, in_pair: Bools) -> None:
    """Flag both sides of a pair as allies, in place, in observations of the card game.

    That tells a seat whom it plays for. It sees no card that the rules hide from it.

    Args:
        observations: (N, observation_size).
        seats: (N,). The observers, each of which is in its pair.
        in_pair: (N, players). The seats of the pair.
    """
    players = in_pair.shape[1]
    seats_from_observer = (seats[:, None] + np.arange(players)) % players
    allies = np.take_along_axis(in_pair, seats_from_observer, axis=1)
    observation_fields(observations)["ally"][:] = allies


def pool_win_shares(rules: GameRules, win_shares: Doubles, in_pair: Bools) -> Doubles:
    """Give each seat of a pair the sum of its two sides' win shares. All are (games, players)."""
    team_sizes = np.bincount(rules.sides)[list(rules.sides)]
    pooled = (win_shares * in_pair / team_sizes).sum(axis=1, keepdims=True)
    return np.asarray(np.where(in_pair, pooled, win_shares), win_shares.dtype)
