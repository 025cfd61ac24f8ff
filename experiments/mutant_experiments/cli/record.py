"""The `mutant record` command."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import exit_on_error


def record(
    agents: Annotated[list[str], Argument(help=options.AGENT_HELP)],
    *,
    out: Annotated[Path, Option(help="A new folder, such as datasets/duels-v0.")],
    rule_flags: options.RuleFlags,
    games: options.Games = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Record agents' games as a Minari dataset, for imitation and offline learning.

    This needs the extra called data.

    Examples:
        # Record 2,000 games in which expert plays every seat.
        mutant record expert --games 2000 --out datasets/expert-v0
    """
    from mutant_experiments.cli import arguments

    stdout = sys.stdout
    # Whatever a user's agent prints must stay out of the results.
    with exit_on_error(), contextlib.redirect_stdout(sys.stderr):
        agent_args = arguments.parse_agents(agents)
        rules = arguments.load_rules(rule_flags)
        dataset = mutant_experiments.record(
            agent_args, rules, out=out, games=games, seed=seed or 0, workers=workers
        )
        counts = {
            "games": dataset.storage.metadata["games"],
            "episodes": dataset.total_episodes,
            "steps": dataset.total_steps,
        }
        if as_json:
            text = json.dumps({"folder": str(out), **counts})
        else:
            text = (
                f"Wrote {', '.join(f'{count:,} {name}' for name, count in counts.items())}.\n"
                f"To read them: minari.MinariDataset({(out / 'data').as_posix()!r})"
            )
        print(text, file=stdout, flush=True)
