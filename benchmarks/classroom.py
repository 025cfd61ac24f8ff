"""How long a class's folder takes to rank, with every kind of broken entry in it.

python benchmarks/classroom.py                    # Any further flags go to mutant tournament.
python benchmarks/classroom.py --write class      # Only write the folder.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HELPER = """
def first_of(moves, verbs):
    return next((move for verb in verbs for move in moves if move.startswith(verb)), None)
"""
PLAYER = """
import os
from mutant_env import Player
from helpers import first_of

class Mine(Player):
    def choose(self, view):
        {mistake}
        eager = first_of(view.legal_moves, {verbs})
        if eager and view.random.random() < {eagerness}:
            return eager
        return view.random.choice(view.legal_moves)
"""
BASELINE = """
import mutant_agents

def make_agent(rules, seed):
    return mutant_agents.load("{}", rules, seed)
"""
MISTAKES = {
    "raises": "1 / 0",
    "loops": "while True: pass",
    "asks": "input('Your move? ')",
    "exits": "os._exit(0)",
    "cheats": "return 'win'",
}
VERBS = (
    ("make", "load", "wall"),
    ("make", "load", "patch", "wall"),
    ("make", "load", "push", "wall"),
)


def write_class(folder: Path) -> None:
    """Write 30 entries: six never finish a game, and five fail once in a few thousand moves."""
    files = {"helpers": HELPER, "typo": "class Mine(Player)\n    pass\n"}
    for name, mistake in MISTAKES.items():
        files[name] = PLAYER.format(mistake=mistake, verbs=VERBS[0], eagerness=1)
        rare_mistake = f"if view.seed % 3000 == 0:\n            {mistake}"
        files[f"seldom {name}"] = PLAYER.format(mistake=rare_mistake, verbs=VERBS[0], eagerness=1)
    for name in ("heuristic", "builder", "raider", "ppo"):
        files[f"like-{name}"] = BASELINE.format(name)
    for number, name in enumerate(["Ana Díaz", "王芳", *(f"student-{n}" for n in range(13))]):
        files[name] = PLAYER.format(mistake="", verbs=VERBS[number % 3], eagerness=1 - number / 50)
    folder.mkdir()
    for name, code in files.items():
        (folder / f"{name}.py").write_text(code, encoding="utf-8")


def main() -> None:
    """Write the folder, and time a tournament of it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=Path)
    options, flags = parser.parse_known_args()
    if options.write:
        write_class(options.write)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_class(Path(folder, "class"))
        command = [sys.executable, "-m", "mutant_experiments", "tournament", "class", "--json"]
        command += ["--on-error", "forfeit", "--move-time", "1", *flags]
        start = time.monotonic()
        results = json.loads(subprocess.check_output(command, cwd=folder))
        seconds = time.monotonic() - start
    forfeits = sum(agent["forfeits"] for agent in results["agents"])
    print(
        f"{len(results['agents'])} entries ranked and {len(results['excluded'])} left out, after "
        f"{results['games']:,} games with {forfeits} forfeits, in {seconds:.0f} seconds"
    )


if __name__ == "__main__":
    main()
