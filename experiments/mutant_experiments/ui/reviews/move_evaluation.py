"""Estimate by rollouts the chance to win at a choice and its cost, from what its seat knew."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.rollouts import roll_out
from mutant_agents.expert.search import ExpertSearch, canonical_actions
from mutant_env import Context, Game
from mutant_env.arrays import Doubles, Records
from mutant_env.deals import MAX_SEED
from mutant_env.mutants.constants import CARD_LETTERS, SLOT_LETTERS
from mutant_env.mutants.vat import unpack_walls

# The played move is compared with at most this many of expert's likeliest moves.
_MAX_ALTERNATIVES = 3
# An alternative needs at least this probability under expert's policy.
_MIN_ALTERNATIVE_PROBABILITY = 0.05
# A move that expert itself plays this often is sound. Good play mixes its moves, so that it cannot
# be read, and rollouts against a fixed opponent would fault every bluff.
_SOUND_PROBABILITY = 0.15
# A mistake costs at least this part of a fair share, after two standard errors are taken off.
_MIN_COST = 0.04
# Passing up a win is a mistake from this cost up, which is the least that the curve can show.
_MIN_VISIBLE_COST = 0.002
# The (rollouts for each move, rounds in each rollout) of the two stages of a comparison.
_SCREENING = (32, 1)
_CONFIRMATION = (128, 2)
# Those for a sound move, of which only the chance is needed. They look equally far ahead.
_SOUND_MOVE = (48, _CONFIRMATION[1])
# The confirmation is repeated while the result is in doubt, up to this many times.
_MAX_CONFIRMATIONS = 4
# Each repeat costs choices × players of this, so a long or large game gets fewer.
_REPEAT_BUDGET = 480


class Mistake(NamedTuple):
    """A move that is clearly worse than another.

    Attributes:
        better: The better move's action.
        missed_win: Whether the better move would have won on the spot.
        push_chances: For each of the two actions that is a push, its chance to fell the wall.
    """

    better: int
    missed_win: bool
    push_chances: Mapping[int, float]


class Evaluation(NamedTuple):
    """The estimate at one choice.

    Attributes:
        chance: The side's chance to win with the best move that was found.
        rollouts: The number of rollouts behind that chance.
        cost: How much of that chance the played move gave away.
        mistake: What was better, if the cost is too large to be noise.
        can_win: Whether a move wins on the spot, so that the chance is exactly 1.
    """

    chance: float
    rollouts: int
    cost: float = 0
    mistake: Mistake | None = None
    can_win: bool = False


class MoveEvaluator:
    """Evaluates the choices of one seat in one game.

    It tracks a belief over the hidden cards, so it must be asked about the seat's choices in order.

    Args:
        expert: The policy and value network for the rollouts.
        seat: The seat under review.
        choices: How many choices will be evaluated, which sets the effort for each.
        seed: Seeds the rollouts. It is not the deal, so that games which looked alike to the seat
            are judged alike.
    """

    def __init__(self, expert: ExpertAgent, seat: int, choices: int, seed: int = 0) -> None:
        self._expert, self._seat = expert, seat
        self._search = ExpertSearch(expert, 1)
        self._memory = self._search.blank_memory()[None]
        self._starts = True
        self._min_cost = _MIN_COST / expert.rules.side_count
        self._confirmations = min(
            1 + _REPEAT_BUDGET // (1 + choices * expert.rules.players), _MAX_CONFIRMATIONS
        )
        self._rng = np.random.default_rng(seed)

    def evaluate(self, game: Game, played: int) -> Evaluation:
        """Evaluate the action `played` in `game`, where the seat is to act."""
        worlds = self.sample_worlds(game)
        if (winning := _winning_move(game, played)) is not None:
            cost = 1 - float(self._rollout_values(worlds, [played], *_CONFIRMATION).mean())
            # With no cost, the win was only put off.
            mistake = Mistake(winning, True, {}) if cost > _MIN_VISIBLE_COST else None
            return Evaluation(1, _CONFIRMATION[0], cost, mistake, can_win=True)
        if alternatives := self._alternatives(game, played):
            moves = [played, *alternatives]
            screened = self._rollout_values(worlds, moves, *_SCREENING).mean(axis=0)
            if screened[1:].max() - screened[0] >= self._min_cost / 2:
                return self.compare(game, worlds, alternatives[screened[1:].argmax()], played)
        chances = self._rollout_values(worlds, [played], *_SOUND_MOVE)
        return Evaluation(float(chances.mean()), len(chances))

    def compare(self, game: Game, worlds: Records, better: int, played: int) -> Evaluation:
        """Measure two moves in new rollouts, since the best of several estimates is too high."""
        chances = np.empty((0, 2))
        for _ in range(self._confirmations):
            confirmed = self._rollout_values(worlds, [better, played], *_CONFIRMATION)
            chances = np.concatenate([chances, confirmed])
            costs = chances[:, 0] - chances[:, 1]
            excess = costs.mean() - self._min_cost
            standard_error = costs.std() / len(costs) ** 0.5
            if not 0 < excess < 4 * standard_error:
                break
        mistake = None
        if excess > 2 * standard_error:
            pushes = [action for action in (better, played) if game.move(action).startswith("push")]
            push_chances = {push: _push_chance(game, worlds, push) for push in pushes}
            mistake = Mistake(better, False, push_chances)
        best = float(chances.mean(axis=0).max())
        return Evaluation(best, len(chances), max(float(costs.mean()), 0), mistake)

    def sample_worlds(self, game: Game) -> Records:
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
        history = game.history(self._seat)
        policy = self._expert.probabilities(observation[None], mask[None], history[None])[0]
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


def _push_chance(game: Game, worlds: Records, push: int) -> float:
    """Return the share of the worlds in which a push's own card fells the wall."""
    _, card, seat, slot = game.move(push).split()
    packed = worlds["seats"]["walls"][:, int(seat)]
    faces = (CARD_LETTERS[unpack_walls(walls)[SLOT_LETTERS.index(slot)]] for walls in packed)
    return float(np.mean([face in game.rules.beats[card] for face in faces]))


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
