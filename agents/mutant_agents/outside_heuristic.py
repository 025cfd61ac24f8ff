"""The scripted agent that an outside game brings along."""

import random

import numpy as np

from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.outside.rules import OutsideRules


class OutsideHeuristic(CheckedAgent):
    """Asks the `heuristic` of a game's class for each row, with a generator from the row's seed."""

    rules: OutsideRules

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Choose an action for each row.

        Raises:
            InputError: If the heuristic gives a move that is not legal.
        """
        heuristic, layout = self.rules.definition.heuristic, self.rules.layout
        assert heuristic
        actions = np.empty(len(masks), np.int64)
        for row, seed in enumerate(seeds.tolist()):
            legal = [layout.moves[action] for action in masks[row].nonzero()[0].tolist()]
            move = heuristic(observations[row].tolist(), legal.copy(), random.Random(seed))
            if move not in legal:
                raise InputError(f"heuristic chose {move!r:.80}, where {legal!r:.200} were legal")
            actions[row] = layout.action_of_move[move]
        return actions
