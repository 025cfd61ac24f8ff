"""A contest: a set of agents, the rules, and the schedule of their games."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mutant_agents.loading.specs import AgentSpec
from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.matches import outcome_dtype, play_games
from mutant_experiments.evaluation.schedule import Schedule, SelfPlaySchedule
from mutant_experiments.runs.global_rngs import borrow_global_rngs, seed_global_rngs
from mutant_experiments.runs.parts import OutcomeStore, PartStore


@dataclass(frozen=True)
class Contest:
    """All that a worker needs to play any part of a schedule.

    Attributes:
        rules: The rules of every game.
        schedule: The deal and the seating of each game.
        entrants: The agents, in the order in which the schedule numbers them.
        refereed: Whether the agents play from processes of their own, and every move is stored.
    """

    rules: GameRules
    schedule: Schedule
    entrants: list[AgentSpec]
    refereed: bool = False

    @property
    def names(self) -> list[str]:
        """The entrants' names."""
        return [entrant.name for entrant in self.entrants]

    @property
    def digest(self) -> str:
        """A short hash of the entrants' code, weights and state."""
        return _digest([entrant.digest + entrant.state for entrant in self.entrants])

    @functools.cached_property
    def parts(self) -> list[range]:
        """The numbers of the games in each part."""
        return split_into_parts(self.schedule, self.refereed)

    @property
    def outcome_dtype(self) -> np.dtype[np.void]:
        """The type of the record that is kept of each game."""
        return outcome_dtype(self.rules, self.schedule)

    def are_valid_outcomes(self, outcomes: Records) -> bool:
        """Return whether outcomes that were read from disk could come from this contest."""
        known_sides = int(outcomes["winners"].max()) < 1 << self.schedule.rotations
        return known_sides and bool(outcomes["rounds"].all())

    def open_store(self, folder: Path) -> PartStore:
        """Return the store, in a run's folder, for the parts that `play` returns."""
        return OutcomeStore(
            folder, self.digest, self.parts, self.outcome_dtype, self.are_valid_outcomes
        )

    def play(self, part: int) -> Any:
        """Play one part, and return a record for each of its games."""
        return self.play_games(self.parts[part], part)

    def play_games(
        self, games: range, part: int, action_log: dict[int, list[int]] | None = None
    ) -> Records:
        """Play some of the games with fresh agents, and return their outcomes.

        The global generators are seeded too, so even an agent that ignores its row seeds plays
        alike on every worker.

        Args:
            games: The numbers of the games.
            part: The number of their part, from which the agents' seeds are derived.
            action_log: If given, each game that is a key here has its actions appended.
        """
        sequence = np.random.SeedSequence([self.schedule.seed, part])
        creation_seed, play_seed, *seeds = sequence.generate_state(len(self.entrants) + 2).tolist()
        with borrow_global_rngs():
            seed_global_rngs(creation_seed)
            agents = [
                entrant.make(seed) for entrant, seed in zip(self.entrants, seeds, strict=True)
            ]
            seed_global_rngs(play_seed)  # Again, as making an agent may have imported torch.
            sources = [entrant.source for entrant in self.entrants]
            return play_games(
                self.rules, self.schedule, agents, self.names, games, action_log, sources
            )


def split_into_parts(schedule: Schedule, refereed: bool) -> list[range]:
    """Split a schedule's games into parts.

    The split depends on the schedule alone, so the number of workers cannot change a game. Parts
    grow with the schedule, since few games may be slow ones, and many are played faster in large
    batches.
    """
    games = schedule.games
    min_size = schedule.min_part_size
    if games > 1000 and isinstance(schedule, SelfPlaySchedule):
        min_size = 1000
    size = min(max(games // 16, min_size), 512 if refereed else 8192)
    return [range(start, min(start + size, games)) for start in range(0, games, size)]


def _digest(digests: list[str]) -> str:
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:8]
