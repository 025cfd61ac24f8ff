"""A schedule cut into parts: the units that workers play, and that an interrupted run keeps."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mutant_env.arrays import Records
from mutant_env.files import write_file
from mutant_env.protocol import GameRules
from mutant_experiments.entrants import Entrant
from mutant_experiments.matches import OUTCOME, play_games
from mutant_experiments.progress import progress_bar
from mutant_experiments.schedule import Schedule
from mutant_experiments.workers import run_locally, worker_count


@dataclass(frozen=True)
class Parts:
    """The cut depends on the schedule alone, so the number of workers cannot change a game."""

    rules: GameRules
    schedule: Schedule
    entrants: list[Entrant]

    @property
    def size(self) -> int:
        return min(max(self.schedule.games // 16, 8), 8192)

    def __len__(self) -> int:
        return -(-self.schedule.games // self.size)

    def games(self, part: int) -> range:
        return range(part * self.size, min((part + 1) * self.size, self.schedule.games))

    def play(self, part: int) -> Records:
        # Fresh agents, so that even one that ignores its row seeds plays alike on every worker.
        seeds = np.random.SeedSequence([self.schedule.seed, part]).generate_state(
            len(self.entrants)
        )
        agents = [each.make(int(seed)) for each, seed in zip(self.entrants, seeds, strict=True)]
        names = [entrant.name for entrant in self.entrants]
        return play_games(self.rules, self.schedule, agents, names, self.games(part))

    def play_all(self, store: Path | None, workers: int | None, progress: bool) -> Records:
        """Every game's outcome. Parts found in `store` are not played again; new ones are added."""
        outcomes = np.zeros(self.schedule.games, OUTCOME)
        missing, done = [], 0
        for part in range(len(self)):
            if (kept := self._stored(store, part)) is None:
                missing.append(part)
            else:
                outcomes[part * self.size :][: len(kept)] = kept
                done += len(kept)
        with progress_bar("Playing", len(outcomes), "games", progress, done) as report:
            for part, played in run_locally(self.play, missing, worker_count(workers)):
                if store:
                    buffer = io.BytesIO()
                    np.save(buffer, played, allow_pickle=False)
                    write_file(_path(store, part), buffer.getvalue())
                outcomes[part * self.size :][: len(played)] = played
                done += len(played)
                report(done, "")
        return outcomes

    def _stored(self, store: Path | None, part: int) -> Records | None:
        """None if the part is missing or damaged: playing it again gives the same games."""
        if store is None:
            return None
        try:
            kept: Records = np.load(_path(store, part), allow_pickle=False)
        except (OSError, ValueError, EOFError):
            return None
        return kept if kept.dtype == OUTCOME and kept.shape == (len(self.games(part)),) else None


def _path(store: Path, part: int) -> Path:
    return store / f"{part:06}.npy"
