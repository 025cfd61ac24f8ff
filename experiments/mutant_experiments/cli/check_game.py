"""The `mutant check-game` command."""

import contextlib
import dataclasses
import json
import sys
from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import exit_on_error, print_text


def check_game(
    source: Annotated[
        str | None, Argument(metavar="[GAME]", help="The game to check, named as for --game.")
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    games: Annotated[int, Option(help="How many random games to play.")] = 100,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Test a game of your own, or one of PettingZoo or OpenSpiel, for mistakes.

    The check plays random games, and reports the first mistake that it finds.
    Run it before you train agents on the game or measure it.

    Examples:
        # Check a game that is written as a Python file.
        mutant check-game examples/mutants_with_thieves.py
        # Check one of PettingZoo's games.
        mutant check-game pettingzoo:tictactoe_v3
    """
    from mutant_experiments.cli import arguments

    with exit_on_error():
        # Whatever the game prints must stay out of the results.
        with contextlib.redirect_stdout(sys.stderr):
            if source is not None:
                arguments.reject_flags({"--game": rule_flags.game}, "a check of a named game")
                rule_flags = dataclasses.replace(rule_flags, game=source)
            rules = arguments.load_rules(rule_flags)
            check = mutant_experiments.check_game(rules, games=games, seed=seed or 0)
        if as_json:
            print(json.dumps(check.to_dict()))
        else:
            print_text(str(check), sys.stdout)
