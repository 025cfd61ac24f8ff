"""Trains `expert-v2` from `expert-v1`, with one recipe for each kind of table.

    python benchmarks/train_expert.py [KIND ...]

Each recipe is a run in --out, and an interrupted one goes on. The folder `weights` there is laid
out like the package's `mutant_agents/weights/expert-v2`.
"""

import argparse
from pathlib import Path
from typing import get_args

from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.expert.table_kinds import TableKind
from mutant_experiments import practise
from mutant_experiments.runs.folders import run_exists
from mutant_experiments.training.practice.keeping import copy_checkpoint

KINDS = get_args(TableKind)


def main() -> None:
    """Run the recipes that the command line names, or else all of them."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kinds", nargs="*", help=f"{', '.join(KINDS)}; default: all")
    parser.add_argument("--workers", type=int, help="two are used; the weights do not depend on it")
    parser.add_argument("--out", type=Path, default=Path("runs/expert-v2"))
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"there is no kind '{min(unknown)}'; choose from {', '.join(KINDS)}")
    for kind in options.kinds or KINDS:
        out = options.out / kind
        practice = practise(
            config=f"expert-v2-{kind}", workers=options.workers, out=out, resume=run_exists(out)
        )
        weights = options.out / "weights" / kind
        copy_checkpoint(open_checkpoint(practice.agent.checkpoint), weights)
        print(f"The weights for {kind} are in {weights}.")


if __name__ == "__main__":
    main()
