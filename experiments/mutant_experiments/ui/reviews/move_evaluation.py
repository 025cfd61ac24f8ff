"""Estimate what a move cost by Monte Carlo rollouts, using only what its seat knew."""

from typing import NamedTuple

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.rollouts import roll_out
from mutant_agents.expert.search import ExpertSearch, canonical_actions
from mutant_env import Context, Game
from mutant_env.arrays import Doubles, Records
from mutant_env.deals import MAX_SEED

# The played move is compared with at most this many of expert's likeliest moves.
_MAX_ALTERNATIVES = 3
# An alternative needs at least this probability under expert's policy.
_MIN_ALTERNATIVE_PROBABILITY = 0.05
# A move that expert itself plays this often is sound. Good play mixes its moves, so that it cannot
# be read, and rollouts against a fixed opponent would fault every bluff.
_SOUND_PROBABILITY = 0.15
# A mistake costs at least this part of a fair share, after two standard errors are taken off.
_MIN_COST = 0.04
# The (rollouts for each move, rounds in each rollout) of the two stages of a comparison.
_SCREENING = (32, 1)
_CONFIRMATION = (128, 2)
# The confirmation is repeated while the result is in doubt, up to this many times.
_MAX_CONFIRMATIONS = 4
# Each repeat costs choices × players of this, so a long or large game gets fewer.
_REPEAT_BUDGET = 480


class Mistake(NamedTuple):
    """A move that is clearly worse than another.

    Attributes:
        better: The better move's action.
        cost: How much of the side's chance to win the played move gave away.
        missed_win: Whether the better move would have won on the spot.
    """

    better: int
    cost: float
    missed_win: bool = False


class MoveEvaluator:
    """Finds the mistakes of one seat in one game.

    It tracks a belief over the hidden cards, so it must be asked about the seat's choices in order.

    Args:
        expert: The policy and value network for the rollouts.
        seat: The seat under review.
        choices: How many choices will be evaluated, which sets the effort for each.
    """

    def __init__(self, expert: ExpertAgent, seat: int, choices: int) -> None:
        self._expert, self._seat = expert, seat
        self._search = ExpertSearch(expert, 1)
        self._memory = self._search.blank_memory()[None]
        self._starts = True
        self._min_cost = _MIN_COST / expert.rules.side_count
        self._confirmations = min(
            1 + _REPEAT_BUDGET // (1 + choices * expert.rules.players), _MAX_CONFIRMATIONS
        )
        # The seed is not the deal, so that games which looked alike to the seat are judged alike.
        self._rng = np.random.default_rng(0)

    def find_mistake(self, game: Game, played: int) -> Mistake | None:
        """Evaluate the action `played` in `game`, where the seat is to act. None means sound."""
        worlds = self._sample_worlds(game)
        if (winning_action := _winning_move(game, played)) is not None:
            win_chance = self._rollout_values(worlds, [played], *_CONFIRMATION).mean()
            return Mistake(winning_action, 1 - float(win_chance), missed_win=True)
        if not (alternatives := self._alternatives(game, played)):
            return None
        screened = self._rollout_values(worlds, [played, *alternatives], *_SCREENING).mean(axis=0)
        if screened[1:].max() - screened[0] < self._min_cost / 2:
            return None
        # The best of several estimates is biased upward, so measure it again in new rollouts.
        better = alternatives[screened[1:].argmax()]
        costs = np.empty(0)
        for _ in range(self._confirmations):
            confirmed = self._rollout_values(worlds, [better, played], *_CONFIRMATION)
            costs = np.append(costs, confirmed[:, 0] - confirmed[:, 1])
            excess = costs.mean() - self._min_cost
            standard_error = costs.std() / len(costs) ** 0.5
            if not 0 < excess < 4 * standard_error:
                break
        return Mistake(better, float(costs.mean())) if excess > 2 * standard_error else None

    def _sample_worlds(self, game: Game) -> Records:
        """Update the belief with the seat's latest events, and return its sampled worlds."""
        events = game.history(self._seat)[-self._search.history :]
        window = np.pad(events, ((self._search.history - len(events), 0), (0, 0)))
        seats, starts = np.array([self._seat]), np.array([self._starts])
        context = Context(np.zeros(1, np.int64), seats, starts, self._memory, window[None])
        self._starts = False
        return self._search.worlds(context, 0, game.observe(self._seat), self._rng)

    def _alternatives(self, game: Game, played: int) -> list[int]:
        """Return the actions to compare with `played`, or none if expert plays it often itself.

        Pushes at walls that look alike count as one action.
        """
        observation, mask = game.observe(self._seat), game.action_mask()
        policy = self._expert.probabilities(observation[None], mask[None])[0]
        canonical = canonical_actions(observation, mask)
        probabilities = np.bincount(canonical, policy, len(policy))
        if probabilities[canonical[played]] >= _SOUND_PROBABILITY:
            return []
        likeliest = np.argsort(-probabilities, kind="stable")[:_MAX_ALTERNATIVES].tolist()
        threshold = min(_MIN_ALTERNATIVE_PROBABILITY, probabilities.max())
        return [
            move
            for move in likeliest
            if probabilities[move] >= threshold and move != canonical[played]
        ]

    def _rollout_values(
        self, worlds: Records, moves: list[int], rollouts: int, rounds: int
    ) -> Doubles:
        """Return the side's chance to win after each move, with shape (rollouts, moves)."""
        expert = self._expert
        seeds = self._rng.integers(MAX_SEED, size=rollouts)
        starts = worlds[self._rng.choice(len(worlds), rollouts, replace=False)]
        chances = roll_out(starts, seeds, np.array(moves), expert, expert, expert, rounds)
        return chances[:, :, expert.rules.sides[self._seat]]


def _winning_move(game: Game, played: int) -> int | None:
    """Return an action that makes the winning mutant, if there is one and `played` is not.

    No hidden card bears on that.
    """

    def wins(action: int) -> bool:
        after = game.clone()
        after.play(action)
        return game.to_act in after.winners

    makes = (game.action(move) for move in game.legal_moves() if move.startswith("make"))
    win = next(filter(wins, makes), None)
    return None if win is None or wins(played) else win
