"""Playing contests on the workers, and keeping their games."""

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
from mutant_experiments.runs.parts import warn_of_others
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers


def play_contests(
    contests: dict[Path, Contest], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Records]:
    """Play what each folder still lacks, and return its outcomes. `rows` writes its games.csv."""
    stores, tasks = [], []
    for number, (folder, each) in enumerate(contests.items()):
        warn_of_others(folder, each.digest)
        store = each.open_store(folder)
        missing = (n for n in range(len(each.parts)) if not store.read(n))
        tasks += [(number, part) for part in missing]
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
            contextlib.closing(workers.run(work, range(len(tasks)))) as answers,
        ):
            for task, played in answers:
                number, part = tasks[task]
                stores[number].add(part, played)
                done += len(played)
                advance(done, "")
    except InputError as error:
        write_rows()
        error.add_note(f"{done:,} finished games are kept.")
        raise
    write_rows()
    return {folder: store.records for folder, store in zip(contests, stores, strict=True)}


def _play_task(contests: Sequence[Contest], tasks: np.ndarray, task: int) -> Any:
    number, part = map(int, tasks[task])
    return contests[number].play(part)
