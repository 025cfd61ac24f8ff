"""What a move cost, judged only by what its seat knew when it moved."""

from typing import NamedTuple

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.rollouts import roll_out
from mutant_agents.expert.search import ExpertSearch, canonical_actions
from mutant_env import Context, Game
from mutant_env.arrays import Doubles, Records
from mutant_env.deals import MAX_SEED

# The played move is compared with this many of expert's likeliest, if it plays them this often.
_MOST_RIVALS, _LEAST_CHANCE = 3, 0.05
# A move that expert itself plays this often is sound. Good play mixes its moves, so that it cannot
# be read, and rollouts against a fixed opponent would fault every bluff.
_SOUND = 0.15
# A mistake costs at least this part of a fair share, after two standard errors are taken off.
_LEAST_COST = 0.04
# The rollouts of each move at a first look and at a second, and the rounds that they play.
_FIRST_LOOK, _SECOND_LOOK = (32, 1), (128, 2)
# The second look is repeated while in doubt: up to four times, but less in a long or large game.
_MOST_LOOKS, _BUDGET = 4, 480


class Mistake(NamedTuple):
    better: int
    # How much of the side's chance to win the played move gave away.
    cost: float
    # Whether the better move would have won on the spot.
    missed_win: bool = False


class Judge:
    """It follows one seat through one game, and must be asked about its choices in order."""

    def __init__(self, expert: ExpertAgent, seat: int, choices: int) -> None:
        self._expert, self._seat = expert, seat
        self._search = ExpertSearch(expert, 1)
        self._memory, self._starts = self._search.blank_memory()[None], True
        self._least_cost = _LEAST_COST / expert.rules.side_count
        self._looks = min(1 + _BUDGET // (1 + choices * expert.rules.players), _MOST_LOOKS)
        # Not from the deal, so that games which looked alike to the seat are judged alike.
        self._generator = np.random.default_rng(0)

    def mistake(self, game: Game, played: int) -> Mistake | None:
        """`game` stands at the seat's choice."""
        worlds = self._worlds(game)
        if (win := _winning_move(game, played)) is not None:
            kept = self._worth(worlds, [played], *_SECOND_LOOK).mean()
            return Mistake(win, 1 - float(kept), missed_win=True)
        if not (rivals := self._rivals(game, played)):
            return None
        first = self._worth(worlds, [played, *rivals], *_FIRST_LOOK).mean(axis=0)
        if first[1:].max() - first[0] < self._least_cost / 2:
            return None
        # The best of several looks better than it is, so it is measured again with other luck.
        better = rivals[first[1:].argmax()]
        costs = np.empty(0)
        for _ in range(self._looks):
            second = self._worth(worlds, [better, played], *_SECOND_LOOK)
            costs = np.append(costs, second[:, 0] - second[:, 1])
            excess, error = costs.mean() - self._least_cost, costs.std() / len(costs) ** 0.5
            if not 0 < excess < 4 * error:
                break
        return Mistake(better, float(costs.mean())) if excess > 2 * error else None

    def _worlds(self, game: Game) -> Records:
        events = game.history(self._seat)[-self._search.history :]
        window = np.pad(events, ((self._search.history - len(events), 0), (0, 0)))
        seats, starts = np.array([self._seat]), np.array([self._starts])
        context = Context(np.zeros(1, np.int64), seats, starts, self._memory, window[None])
        self._starts = False
        return self._search.worlds(context, 0, game.observe(self._seat), self._generator)

    def _rivals(self, game: Game, played: int) -> list[int]:
        """None for a sound move. Pushes at walls that look alike count as one move."""
        observation, mask = game.observe(self._seat), game.action_mask()
        policy = self._expert.probabilities(observation[None], mask[None])[0]
        twins = canonical_actions(observation, mask)
        chances = np.bincount(twins, policy, len(policy))
        if chances[twins[played]] >= _SOUND:
            return []
        likeliest = np.argsort(-chances, kind="stable")[:_MOST_RIVALS].tolist()
        least = min(_LEAST_CHANCE, chances.max())
        return [move for move in likeliest if chances[move] >= least and move != twins[played]]

    def _worth(self, worlds: Records, moves: list[int], rollouts: int, rounds: int) -> Doubles:
        """The side's chance to win, for each rollout and move."""
        expert, luck = self._expert, self._generator.integers(MAX_SEED, size=rollouts)
        starts = worlds[self._generator.choice(len(worlds), rollouts, replace=False)]
        chances = roll_out(starts, luck, np.array(moves), expert, expert, expert, rounds)
        return chances[:, :, expert.rules.sides[self._seat]]


def _winning_move(game: Game, played: int) -> int | None:
    """A mutant that wins at once, if the played move does not. No hidden card bears on that."""

    def wins(action: int) -> bool:
        after = game.clone()
        after.play(action)
        return game.to_act in after.winners

    makes = (game.action(move) for move in game.legal_moves() if move.startswith("make"))
    win = next(filter(wins, makes), None)
    return None if win is None or wins(played) else win
