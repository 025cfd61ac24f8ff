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
        if eager and view.random.random() < {zeal}:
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
    """30 entries: six never finish a game, and five fail once in a few thousand moves."""
    files = {"helpers": HELPER, "typo": "class Mine(Player)\n    pass\n"}
    for name, mistake in MISTAKES.items():
        files[name] = PLAYER.format(mistake=mistake, verbs=VERBS[0], zeal=1)
        seldom = f"if view.seed % 3000 == 0:\n            {mistake}"
        files[f"seldom {name}"] = PLAYER.format(mistake=seldom, verbs=VERBS[0], zeal=1)
    for name in ("heuristic", "builder", "raider", "ppo"):
        files[f"like-{name}"] = BASELINE.format(name)
    for number, name in enumerate(["Ana Díaz", "王芳", *(f"student-{n}" for n in range(13))]):
        files[name] = PLAYER.format(mistake="", verbs=VERBS[number % 3], zeal=1 - number / 50)
    folder.mkdir()
    for name, code in files.items():
        (folder / f"{name}.py").write_text(code, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=Path)
    options, flags = parser.parse_known_args()
    if options.write:
        write_class(options.write)
        return
    with tempfile.TemporaryDirectory() as place:
        write_class(Path(place, "class"))
        command = [sys.executable, "-m", "mutant_experiments", "tournament", "class", "--json"]
        command += ["--on-error", "forfeit", "--move-time", "1", *flags]
        start = time.monotonic()
        found = json.loads(subprocess.check_output(command, cwd=place))
        seconds = time.monotonic() - start
    forfeits = sum(agent["forfeits"] for agent in found["agents"])
    print(
        f"{len(found['agents'])} entries ranked and {len(found['excluded'])} left out, after "
        f"{found['games']:,} games with {forfeits} forfeits, in {seconds:.0f} seconds"
    )


if __name__ == "__main__":
    main()
