"""Many decisions in the card game, as arrays with a row for each."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from mutant_env import Rules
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
    """A batch of decisions, with what the player saw and did.

    Attributes:
        rules: The rules of the games.
        rounds: The round of each decision.
        observations: What the player saw, of shape (decisions, observation size).
        masks: The legal actions, of shape (decisions, actions).
        probabilities: The policy's probability of each action, of the same shape.
        actions: The action that was played.
    """

    rules: GameRules
    rounds: Ints
    observations: Floats
    masks: Masks
    probabilities: Floats
    actions: Ints

    @classmethod
    def empty(cls, rules: GameRules) -> Self:
        """Make a batch of no decisions, with the right shapes and types."""
        return cls(
            rules,
            rounds=np.zeros(0, np.int64),
            observations=np.zeros((0, observation_size(rules.players)), np.float32),
            masks=np.zeros((0, rules.action_count), np.int8),
            probabilities=np.zeros((0, rules.action_count), np.float32),
            actions=np.zeros(0, np.int64),
        )

    @functools.cached_property
    def fields(self) -> dict[str, Floats]:
        """The observations' fields by name. Along an axis of seats, the player comes first."""
        return observation_fields(self.observations)

    @property
    def kinds(self) -> Ints:
        """The kind of each move that was played, such as a push or a mix."""
        return np.asarray(moves.KIND_OF[self.actions])

    @property
    def own_turn(self) -> Bools:
        """Whether the player decided in their own turn, and not in answer to another's move."""
        return self.fields["turn"][:, 0] > 0

    @functools.cached_property
    def turns(self) -> Ints:
        """A number that rises with each turn of a game."""
        players = self.rules.players
        place = (self.fields["turn"].argmax(axis=1) - self.fields["first"].argmax(axis=1)) % players
        return np.asarray(self.rounds * players + place)

    @functools.cached_property
    def seats(self) -> Ints:
        """The seat at each place of the fields' axis of seats, of shape (decisions, players)."""
        assert isinstance(self.rules, Rules)
        first_seat = (self.rounds - 1) if self.rules.rotate_start else 0
        player = first_seat - self.fields["first"].argmax(axis=1)
        return np.asarray((player[:, None] + np.arange(self.rules.players)) % self.rules.players)

    @functools.cached_property
    def walls(self) -> Ints:
        """How many walls of each kind of card the player has, of shape (decisions, kinds)."""
        return np.asarray(self.fields["face"][:, 0].sum(axis=1), np.int64)

    @property
    def shuffle_actions(self) -> Ints:
        """The mix that would keep the same walls."""
        return np.asarray(_MIX_ACTIONS[tuple(self.walls.T)])

    @property
    def exposed(self) -> Bools:
        """Whether everyone knows one of the player's walls."""
        return np.asarray(self.fields["shown"][:, 0].any(axis=1))

    @property
    def plays_card(self) -> Bools:
        """Whether the move was neither a pass nor a mix."""
        return np.asarray((self.kinds != PASS_KIND) & (self.kinds != MIX))

    @property
    def has_real_choice(self) -> Bools:
        """Whether no move was obvious.

        Moves that differ only in which of a seat's walls they name count as one, and a shuffle of
        walls that nobody has seen counts as a pass.
        """
        probabilities = self.probabilities.copy()
        rows = np.flatnonzero(~self.exposed & (self.shuffle_actions != PASS))
        probabilities[rows, PASS] += probabilities[rows, self.shuffle_actions[rows]]
        starts_group = moves.SLOT_OF[: probabilities.shape[1]] <= 0
        return np.asarray(
            np.add.reduceat(probabilities, np.flatnonzero(starts_group), axis=1).max(axis=1)
            < OBVIOUS_PROBABILITY
        )
