"""The `mutant` command: a thin layer over the functions of this package.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import contextlib
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import mutant_experiments
from mutant_experiments import options

if TYPE_CHECKING:
    from mutant_env.protocol import GameRules
    from mutant_experiments.config import Config

app = typer.Typer(
    help="Train agents for Making Mutants, and measure them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
ConfigName = Annotated[str, typer.Argument(help="A config file, or a packaged config's name.")]


@app.command()
def benchmark(
    config: ConfigName = "benchmark",
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train a PPO agent, then play it against the baselines."""
    with _reporting(as_json) as report:
        chosen = _config(config, game, rules, switches, settings, seed)
        chosen = chosen.changed(tournament=None if games is None else {"games": games})
        report(mutant_experiments.benchmark(chosen, workers=workers, out=out, resume=resume))


@app.command()
def train(
    config: ConfigName,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    seed: options.Seed = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train a PPO agent, and write its checkpoint and TensorBoard curves."""
    with _reporting(as_json) as report:
        chosen = _config(config, game, rules, switches, settings, seed)
        report(mutant_experiments.train(chosen, out=out, resume=resume))


@app.command()
def tournament(
    agents: Annotated[list[str], typer.Argument(help="Names, checkpoints or module:factory.")],
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, rotating them through the seats of each deal."""
    with _reporting(as_json) as report:
        chosen = _rules(game, rules, switches)
        report(
            mutant_experiments.tournament(
                agents,
                chosen,
                games=games or 0,
                seed=seed or 0,
                workers=workers,
                out=out,
                resume=resume,
            )
        )


@app.command()
def exploit(
    agent: Annotated[str, typer.Argument(help="A name, a checkpoint or module:factory.")],
    exploiters: Annotated[int, typer.Option(help="How many best responses to train.")] = 3,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train best responses to an agent, for a lower bound on how exploitable it is."""
    from mutant_experiments.config import read_assignments

    with _reporting(as_json) as report:
        report(
            mutant_experiments.exploit(
                agent,
                _rules(game, rules, switches),
                exploiters=exploiters,
                training=read_assignments(settings or []),
                games=games or 0,
                seed=seed or 0,
                workers=workers,
                out=out,
                resume=resume,
            )
        )


def main() -> None:
    app(prog_name="mutant")


def _rules(game: str | None, file: Path | None, switches: list[str] | None) -> "GameRules":
    from mutant_experiments.config import Config, read_switches

    return Config().changed(game=game, rules=read_switches(file, switches or [])).game_rules()


def _config(
    source: str,
    game: str | None,
    file: Path | None,
    switches: list[str] | None,
    settings: list[str] | None,
    seed: int | None,
) -> "Config":
    from mutant_experiments.config import load_config, read_assignments, read_switches

    return load_config(source).changed(
        game=game,
        rules=read_switches(file, switches or []),
        training=read_assignments(settings or []),
        seed=seed,
    )


@contextlib.contextmanager
def _reporting(as_json: bool) -> Iterator[Callable[[Any], None]]:
    """Yields `report(result)`, and turns a user's mistake into a message and status 2."""
    from mutant_env.errors import InputError, MissingExtraError
    from mutant_experiments.display import show

    results: list[Any] = []
    try:
        with _output_to_stderr(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
            yield results.append
    except (InputError, MissingExtraError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", *getattr(interrupt, "__notes__", []), file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(results[0].to_dict()))
    else:
        show(results[0])


@contextlib.contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Whatever a user's agent prints, in any process, must stay out of the results."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(real, 1)
        os.close(real)
