"""Compile the review's Numba code during the game, so that the review starts at once."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from mutant_agents import play_game
from mutant_env import Rules
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.review import Review


@contextlib.contextmanager
def precompile_review() -> Iterator[None]:
    """Fill Numba's cache in another process, since a thread would hold the table up."""
    devnull = subprocess.DEVNULL
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, stdin=devnull, stdout=devnull, stderr=devnull) as process:
        try:
            yield
        finally:
            process.kill()


if __name__ == "__main__":
    names = ["random", "random"]
    list(Review(Replay(play_game(names, Rules(max_rounds=2)), 0, names), 0).run())
