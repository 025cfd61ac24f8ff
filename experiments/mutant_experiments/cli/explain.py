"""The `mutant explain` command."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def explain(
    played: Annotated[
        Path | None,
        Argument(metavar="[FOLDER]", help="Games from mutant play, to compare with an agent's."),
    ] = None,
    *,
    agent: Annotated[
        str | None,
        Option(
            help="The agent in every seat: expert, or a run of mutant practise.",
            show_default="expert",
        ),
    ] = None,
    rule_flags: options.RuleFlags,
    games: Annotated[
        int | None,
        Option(
            help="How many games to play for each mechanic.", show_default="fewer if games are long"
        ),
    ] = None,
    practice: options.Practice = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Measure what each mechanic of the card game is worth, and its luck and pace.

    Given a folder of games that people played, the command instead compares
    their wins, game lengths and habits with those of an agent.

    Examples:
        # Study the printed rules for two teams of two.
        mutant explain --set teams=2v2
        # Compare the games saved by mutant play with an agent's.
        mutant explain runs/friday
    """
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments

    with reporting(as_json) as show:
        source = _folder(played, rule_flags) if played else arguments.load_rule_file(rule_flags)
        agent_arg = None if agent is None else arguments.parse_agents([agent])[0]
        show(
            mutant_experiments.explain(
                source,
                agent_arg,
                games=games,
                practice=practice,
                training=read_assignments(settings or []),
                seed=seed or 0,
                **vars(run),
            )
        )


def _folder(played: Path, rule_flags: options.RuleFlags) -> Path:
    """Check that the argument is a folder, and that no flag names other rules than its games'."""
    from mutant_env import InputError

    if os.path.isfile(played):  # noqa: PTH113
        raise InputError(
            f"{played} is a file; name the folder that holds the played games, or give a rule "
            "file as --rules FILE"
        )
    if not os.path.isdir(played):  # noqa: PTH112
        raise InputError(f"there is no folder {played}")
    if any(vars(rule_flags).values()):
        raise InputError(
            "played games bring their rules; leave out --game, --rules, --variant and --set. "
            "They must be of the card game or of Wasteland"
        )
    return played
