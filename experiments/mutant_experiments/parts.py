"""Schedules cut into parts: the units that workers play, and that an interrupted run keeps."""

import contextlib
import hashlib
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mutant_agents.loading import Prepared
from mutant_env import InputError
from mutant_env.arrays import Bools, Records
from mutant_env.files import write_file
from mutant_env.protocol import GameRules
from mutant_experiments.contests import write_contests
from mutant_experiments.generators import borrowed_generators, seed_generators
from mutant_experiments.matches import outcome_type, play_games
from mutant_experiments.progress import progress_bar
from mutant_experiments.runs import resumable
from mutant_experiments.schedule import Schedule, SelfPlay
from mutant_experiments.tables import write_games
from mutant_experiments.workers import Workers


@dataclass(frozen=True)
class Parts:
    """The cut depends on the schedule alone, so the number of workers cannot change a game."""

    rules: GameRules
    schedule: Schedule
    entrants: list[Prepared]

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def size(self) -> int:
        """Few games may be slow ones, and many are played faster in large batches."""
        games = self.schedule.games
        smallest = 1000 if games > 1000 and isinstance(self.schedule, SelfPlay) else 8
        return min(max(games // 16, smallest), 8192)

    def __len__(self) -> int:
        return -(-self.schedule.games // self.size)

    def games(self, part: int) -> range:
        return range(part * self.size, min((part + 1) * self.size, self.schedule.games))

    def play(self, part: int) -> Records:
        return self.play_games(self.games(part), part)

    def play_games(
        self, games: range, part: int, kept: dict[int, list[int]] | None = None
    ) -> Records:
        """With fresh agents and seeded generators, even an agent that ignores its row seeds plays
        alike on every worker."""
        sequence = np.random.SeedSequence([self.schedule.seed, part])
        making, playing, *seeds = sequence.generate_state(len(self.entrants) + 2).tolist()
        with borrowed_generators():
            seed_generators(making)
            agents = [each.make(seed) for each, seed in zip(self.entrants, seeds, strict=True)]
            seed_generators(playing)  # Again, as making an agent may have imported torch.
            return play_games(self.rules, self.schedule, agents, self.names, games, kept)


def play_all(
    contests: dict[Path, Parts], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Records]:
    """Play what each folder still lacks, and return its outcomes. `rows` writes its games.csv."""
    stores = [_Store(folder, parts) for folder, parts in contests.items()]
    tasks = [(number, part) for number, store in enumerate(stores) for part in store.missing]
    work = partial(_play_task, list(contests.values()), np.array(tasks))
    total = sum(len(store.outcomes) for store in stores)
    done = sum(int(store.played.sum()) for store in stores)
    try:
        with (
            resumable(),
            progress_bar("Playing", total, "games", progress, done) as report,
            contextlib.closing(workers.run(work, range(len(tasks)))) as answers,
        ):
            for task, outcomes in answers:
                number, part = tasks[task]
                stores[number].add(part, outcomes)
                done += len(outcomes)
                report(done, "")
    except InputError as error:
        for store in stores if rows else ():
            store.write_games()
        error.add_note(f"{done:,} finished games are kept.")
        raise
    for store in stores if rows else ():
        store.write_games()
    return {store.folder: store.outcomes for store in stores}


def _play_task(contests: Sequence[Parts], tasks: np.ndarray, task: int) -> Records:
    number, part = map(int, tasks[task])
    return contests[number].play(part)


def _as_npy(outcomes: Records) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, outcomes, allow_pickle=False)
    return buffer.getvalue()


class _Store:
    """Parts lie under the digest of the agents' code and weights, so a changed agent's old games
    are neither mixed with its new ones nor lost."""

    def __init__(self, folder: Path, parts: Parts) -> None:
        self.folder, self._parts = folder, parts
        digests = " ".join(entrant.digest for entrant in parts.entrants)
        self._kept = folder / "parts" / hashlib.sha256(digests.encode()).hexdigest()[:8]
        if not self._kept.exists() and any(folder.glob("parts/*/*.npy")):
            message = f"an agent has changed, so the games in {folder} are played again"
            warnings.warn(message, stacklevel=2)
        self.outcomes = np.zeros(parts.schedule.games, outcome_type(parts.rules, parts.schedule))
        self.played: Bools = np.zeros(parts.schedule.games, np.bool_)
        self.missing = [part for part in range(len(parts)) if not self._read(part)]

    def add(self, part: int, outcomes: Records) -> None:
        write_file(self._path(part), _as_npy(outcomes))
        self._fill(part, outcomes)

    def write_games(self) -> None:
        if self.played.any():
            path, parts = self.folder / "games.csv", self._parts
            write_contests(self.folder, [parts])
            write_games(path, parts.schedule, parts.names, self.outcomes, self.played)

    def _read(self, part: int) -> bool:
        """A damaged part counts as missing: playing it again gives the same games."""
        blank = np.zeros(len(self._parts.games(part)), self.outcomes.dtype)
        # The header is compared, never parsed, so it cannot ask for more memory than a part has.
        model = _as_npy(blank)
        header = model[: -blank.nbytes]
        try:
            with self._path(part).open("rb") as file:
                content = file.read(len(model) + 1)
        except OSError:
            return False
        if len(content) != len(model) or not content.startswith(header):
            return False
        kept = np.frombuffer(content, blank.dtype, offset=len(header))
        if int(kept["winners"].max()) >> self._parts.schedule.rotations or not kept["rounds"].all():
            return False
        self._fill(part, kept)
        return True

    def _fill(self, part: int, outcomes: Records) -> None:
        games = self._parts.games(part)
        self.outcomes[games.start : games.stop] = outcomes
        self.played[games.start : games.stop] = True

    def _path(self, part: int) -> Path:
        return self._kept / f"{part:06}.npy"
