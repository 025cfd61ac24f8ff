"""Playing contests on the workers, and storing their games so that a run can be resumed."""

import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env import InputError
from mutant_env.arrays import Records
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.games_csv import PlayedContest, write_games
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.parts import warn_if_agents_changed
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers


def play_contests(
    contests: dict[Path, Contest], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Records]:
    """Play the parts of each contest that are not yet stored in its folder.

    Args:
        contests: Each contest, by the folder for its games.
        workers: The pool that plays the parts.
        progress: Whether to show progress on standard error.
        rows: Whether to write each folder's games.csv.

    Returns:
        By folder, an outcome record for each game.

    Raises:
        InputError: An agent or a worker failed. The finished games are kept.
    """
    stores, tasks = [], []
    for contest_index, (folder, contest) in enumerate(contests.items()):
        warn_if_agents_changed(folder, contest.digest)
        store = contest.open_store(folder)
        missing = (part for part in range(len(contest.parts)) if not store.read(part))
        tasks += [(contest_index, part) for part in missing]
        stores.append(store)

    def write_rows() -> None:
        for (folder, contest), store in zip(contests.items(), stores, strict=True):
            if rows and store.filled.any():
                write_games(folder, [PlayedContest(contest, store.records, store.filled)])

    work = partial(_play_task, list(contests.values()), np.array(tasks))
    total = sum(len(store.records) for store in stores)
    done = sum(int(store.filled.sum()) for store in stores)
    try:
        with (
            resumable(),
            progress_bar("Playing", total, "games", progress, done) as advance,
            contextlib.closing(workers.run(work, range(len(tasks)))) as results,
        ):
            for task, result in results:
                contest_index, part = tasks[task]
                stores[contest_index].add(part, result)
                done += len(result)
                advance(done, "")
    except InputError as error:
        write_rows()
        error.add_note(f"{done:,} finished games are kept.")
        raise
    write_rows()
    return {folder: store.records for folder, store in zip(contests, stores, strict=True)}


def _play_task(contests: Sequence[Contest], tasks: np.ndarray, task: int) -> Any:
    """Play one task. Each row of `tasks` holds a contest's index and one of its parts."""
    contest_index, part = map(int, tasks[task])
    return contests[contest_index].play(part)
