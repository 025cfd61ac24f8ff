"""A contest: some agents, their rules and their schedule."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mutant_agents.loading.specs import AgentSpec
from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.matches import outcome_type, play_games
from mutant_experiments.evaluation.schedule import Schedule, SelfPlaySchedule
from mutant_experiments.runs.global_rngs import borrow_global_rngs, seed_global_rngs
from mutant_experiments.runs.parts import OutcomeStore, PartStore


@dataclass(frozen=True)
class Contest:
    rules: GameRules
    schedule: Schedule
    entrants: list[AgentSpec]
    # Whether `referee/` plays it, and keeps its moves.
    refereed: bool = False

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def digest(self) -> str:
        return _digest([entrant.digest + entrant.state for entrant in self.entrants])

    @functools.cached_property
    def parts(self) -> list[range]:
        return split_into_parts(self.schedule, self.refereed)

    @property
    def outcome_type(self) -> np.dtype[np.void]:
        return outcome_type(self.rules, self.schedule)

    def is_possible(self, outcomes: Records) -> bool:
        known_sides = int(outcomes["winners"].max()) < 1 << self.schedule.rotations
        return known_sides and bool(outcomes["rounds"].all())

    def open_store(self, folder: Path) -> PartStore:
        """The store for what `play` gives."""
        return OutcomeStore(folder, self.digest, self.parts, self.outcome_type, self.is_possible)

    def play(self, part: int) -> Any:
        """Play one part, and return a record for each of its games."""
        return self.play_games(self.parts[part], part)

    def play_games(
        self, games: range, part: int, kept: dict[int, list[int]] | None = None
    ) -> Records:
        """With fresh agents and seeded generators, even an agent that ignores its row seeds plays
        alike on every worker."""
        sequence = np.random.SeedSequence([self.schedule.seed, part])
        making, playing, *seeds = sequence.generate_state(len(self.entrants) + 2).tolist()
        with borrow_global_rngs():
            seed_global_rngs(making)
            agents = [each.make(seed) for each, seed in zip(self.entrants, seeds, strict=True)]
            seed_global_rngs(playing)  # Again, as making an agent may have imported torch.
            sources = [each.source for each in self.entrants]
            return play_games(self.rules, self.schedule, agents, self.names, games, kept, sources)


def split_into_parts(schedule: Schedule, refereed: bool) -> list[range]:
    """The cut depends on the schedule alone, so the number of workers cannot change a game.

    Few games may be slow ones, and many are played faster in large batches.
    """
    games = schedule.games
    smallest = (
        1000 if games > 1000 and isinstance(schedule, SelfPlaySchedule) else schedule.least_part
    )
    size = min(max(games // 16, smallest), 512 if refereed else 8192)
    return [range(start, min(start + size, games)) for start in range(0, games, size)]


def _digest(digests: list[str]) -> str:
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:8]
