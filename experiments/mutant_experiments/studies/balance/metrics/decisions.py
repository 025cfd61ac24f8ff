"""Many decisions in the card game, as arrays with a row for each."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from mutant_env.arrays import Bools, Floats, Ints, Masks
from mutant_env.mutants import moves
from mutant_env.mutants.constants import KINDS, MIX, PASS_KIND, SLOTS
from mutant_env.mutants.layout import observation_fields, observation_size
from mutant_env.protocol import PASS, GameRules

# A decision is obvious if the player makes one move at least this often.
OBVIOUS_PROBABILITY = 0.9
# For each count of Humans, Ghouls and FEV, the mix that names those. No walls give the pass.
_MIX_ACTIONS = np.full((SLOTS + 1,) * KINDS, PASS)
_MIX_ACTIONS[tuple(moves.MIX_OF[moves.KIND_OF == MIX].T)] = np.flatnonzero(moves.KIND_OF == MIX)


@dataclass(frozen=True)
class Decisions:
    rules: GameRules
    rounds: Ints
    observations: Floats
    masks: Masks
    # The probability of each action, and the one that was played.
    probabilities: Floats
    actions: Ints

    @classmethod
    def none(cls, rules: GameRules) -> Self:
        numbers, by_action = np.zeros(0, np.int64), (0, rules.action_count)
        seen = np.zeros((0, observation_size(rules.players)), np.float32)
        masks, probabilities = np.zeros(by_action, np.int8), np.zeros(by_action, np.float32)
        return cls(rules, numbers, seen, masks, probabilities, numbers)

    @functools.cached_property
    def seen(self) -> dict[str, Floats]:
        return observation_fields(self.observations)

    @property
    def kinds(self) -> Ints:
        return np.asarray(moves.KIND_OF[self.actions])

    @property
    def own_turn(self) -> Bools:
        return self.seen["turn"][:, 0] > 0

    @functools.cached_property
    def turns(self) -> Ints:
        """A number that rises with each turn of a game."""
        players = self.rules.players
        place = (self.seen["turn"].argmax(axis=1) - self.seen["first"].argmax(axis=1)) % players
        return np.asarray(self.rounds * players + place)

    @functools.cached_property
    def walls(self) -> Ints:
        """The player's own, by kind."""
        return np.asarray(self.seen["face"][:, 0].sum(axis=1), np.int64)

    @property
    def shuffles(self) -> Ints:
        """The mix that would keep the same walls."""
        return np.asarray(_MIX_ACTIONS[tuple(self.walls.T)])

    @property
    def exposed(self) -> Bools:
        """Whether everyone knows one of the player's walls."""
        return np.asarray(self.seen["shown"][:, 0].any(axis=1))

    @property
    def plays_card(self) -> Bools:
        return np.asarray((self.kinds != PASS_KIND) & (self.kinds != MIX))

    @property
    def open(self) -> Bools:
        """Whether it is not obvious. A seat's walls count as one, and an idle shuffle as a pass."""
        probabilities, rows = (
            self.probabilities.copy(),
            np.flatnonzero(~self.exposed & (self.shuffles != PASS)),
        )
        probabilities[rows, PASS] += probabilities[rows, self.shuffles[rows]]
        alike = moves.SLOT_OF[: probabilities.shape[1]] <= 0
        return np.asarray(
            np.add.reduceat(probabilities, np.flatnonzero(alike), axis=1).max(axis=1)
            < OBVIOUS_PROBABILITY
        )
