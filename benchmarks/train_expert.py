"""Trains `expert-v2` from `expert-v1`, with the recipes for each kind of table.

    python benchmarks/train_expert.py [KIND ...]

A kind has the recipe `expert-v2-KIND`, and perhaps `expert-v2-KIND-2` and so on, each of which
starts from the result of the one before. Each recipe is a run in --out, and an interrupted one goes
on. The folder `weights` there is laid out like the package's `mutant_agents/weights/expert-v2`.
"""

import argparse
from pathlib import Path
from typing import get_args

from mutant_agents.checkpoint import copy_checkpoint, open_checkpoint
from mutant_agents.expert.table_kinds import TableKind
from mutant_experiments import practise
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.runs.folders import run_exists

KINDS = get_args(TableKind)
_PREFIX = "expert-v2-"


def recipe_names(kind: str) -> list[str]:
    """Return the names of a kind's recipes in their order, without the prefix that all have."""
    prefix = f"{_PREFIX}{kind}"
    return sorted(
        name.removeprefix(_PREFIX) for name in packaged_configs() if name.startswith(prefix)
    )


def run_recipe(name: str, start: Path | None, options: argparse.Namespace) -> Path:
    """Run a recipe from a checkpoint, or else from its own start, and return the new checkpoint."""
    out = options.out / name
    practice = practise(
        config=_PREFIX + name,
        training={"start_from": str(start)} if start else None,
        workers=options.workers,
        out=out,
        resume=run_exists(out),
    )
    return practice.agent.checkpoint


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
        first, *later = recipe_names(kind)
        checkpoint = run_recipe(first, None, options)
        for name in later:
            checkpoint = run_recipe(name, checkpoint, options)
        weights = options.out / "weights" / kind
        copy_checkpoint(open_checkpoint(checkpoint), weights)
        print(f"The weights for {kind} are in {weights}.")


if __name__ == "__main__":
    main()
