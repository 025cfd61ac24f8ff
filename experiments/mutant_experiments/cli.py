"""The `mutant` command: a thin layer over the functions of this package.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import mutant_experiments
from mutant_experiments import options
from mutant_experiments.output import explaining, reporting

if TYPE_CHECKING:
    from mutant_env.protocol import GameRules
    from mutant_experiments.config import Config

app = typer.Typer(
    help="Train agents for Making Mutants and Wasteland, and measure them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
_CONFIG = "A config file, or a packaged config's name."
_AGENT = "A baseline, checkpoint, SB3 .zip, Python file or module:factory. NAME=... renames it."


@app.command()
def benchmark(
    config: Annotated[str | None, Argument(help=_CONFIG, show_default="benchmark")] = None,
    agents: Annotated[
        list[str] | None, Option("--agent", help=f"Score this on the suite. Repeatable. {_AGENT}")
    ] = None,
    tables: Annotated[
        list[str] | None, Option("--table", help="Only this table: 2p, 3p, 4p or 2v2. Repeatable.")
    ] = None,
    suite: Annotated[str | None, Option(help="The suite's version.", show_default="newest")] = None,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train PPO and play it against the baselines. With --agent, score that on the fixed suite."""
    from mutant_experiments.entrants import from_argument

    run = _run_options(workers, backend, address, out, resume)
    with reporting(as_json) as report:
        if agents:
            fixed = {"a config": config, "--game": game, "--rules": rules, "--set": switches}
            _refuse(fixed | {"--with": settings, "--seed": seed}, "the suite is fixed, so --agent")
            named = [from_argument(agent) for agent in agents]
            report(
                mutant_experiments.suite(named, version=suite, tables=tables, games=games, **run)
            )
        else:
            _refuse({"--table": tables, "--suite": suite}, "without --agent, a benchmark")
            chosen = _config(config, game, rules, switches, settings, seed, games, "benchmark")
            report(mutant_experiments.benchmark(chosen, **run))


@app.command()
def train(
    config: Annotated[str | None, Argument(help=_CONFIG, show_default="ppo-GAME, if any")] = None,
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
    with reporting(as_json) as report:
        chosen = _config(config, game, rules, switches, settings, seed)
        report(mutant_experiments.train(chosen, out=out, resume=resume))


@app.command()
def experiment(
    config: Annotated[str, Argument(help=_CONFIG)],
    seeds: Annotated[int | None, Option(help="How many training seeds.")] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Training settings to compare. Repeatable."),
    ] = None,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train over several seeds and a grid of settings, and compare the settings."""
    from mutant_experiments.assignments import read_choices

    run = _run_options(workers, backend, address, out, resume)
    with reporting(as_json) as report:
        chosen = _config(config, game, rules, switches, settings, seed, games)
        chosen = chosen.changed(experiment={} if seeds is None else {"seeds": seeds})
        chosen = chosen.changed(experiment={"grid": read_choices(grid)} if grid else None)
        report(mutant_experiments.experiment(chosen, **run))


@app.command()
def tournament(
    agents: Annotated[list[str], Argument(help=_AGENT)],
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    games: options.Games = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, rotating them through the seats of each deal."""
    from mutant_experiments.entrants import from_argument

    run = _run_options(workers, backend, address, out, resume, games=games, seed=seed)
    with reporting(as_json) as report:
        named = [from_argument(agent) for agent in agents]
        report(mutant_experiments.tournament(named, _rules(game, rules, switches), **run))


@app.command()
def exploit(
    agent: Annotated[str, Argument(help=_AGENT)],
    exploiters: Annotated[int, Option(help="How many best responses to train.")] = 3,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train best responses to an agent, for a lower bound on how exploitable it is."""
    from mutant_experiments.assignments import read_assignments
    from mutant_experiments.entrants import from_argument

    run = _run_options(workers, backend, address, out, resume, games=games, seed=seed)
    with reporting(as_json) as report:
        run |= {"exploiters": exploiters, "training": read_assignments(settings or [])}
        chosen = _rules(game, rules, switches)
        report(mutant_experiments.exploit(from_argument(agent), chosen, **run))


@app.command()
def balance(
    agents: Annotated[
        list[str] | None,
        Option("--agent", help=f"A skill level. Repeatable. {_AGENT}", show_default="the ladder"),
    ] = None,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    sweep: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Rules to compare, such as players=2..8. Repeatable."),
    ] = None,
    games: Annotated[
        int | None, Option(help="Games at each level.", show_default="by game")
    ] = None,
    precision: Annotated[
        float | None, Option(help="Play enough games for intervals of ± this many points.")
    ] = None,
    search_games: Annotated[
        int | None, Option(help="Add the slow search agent, with this many games.")
    ] = None,
    train: Annotated[bool, Option("--train", help="Add an agent trained for the rules.")] = False,
    train_seeds: Annotated[int | None, Option(help="Add this many trained agents.")] = None,
    settings: options.Settings = None,
    fix: Annotated[bool, Option("--fix", help="Search for rules that even the seats.")] = False,
    most_changes: Annotated[
        int | None, Option(help="With --fix: how many rules may change.", show_default="2")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(
            help="With --fix: the points that count as fair.", show_default="1, or 2 with 3+ sides"
        ),
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Find out which seat or hero has the advantage. With --fix, find a rule that evens seats."""
    from mutant_experiments.assignments import read_assignments, read_choices
    from mutant_experiments.entrants import from_argument
    from mutant_experiments.plans import Plan

    run = _run_options(workers, backend, address, out, resume, games=games, seed=seed)
    run |= {"precision": precision, "search_games": search_games}
    run |= {"fix": fix, "most_changes": most_changes, "tolerance": tolerance}
    run |= {"train": int(train) if train_seeds is None else train_seeds}
    with reporting(as_json) as report:
        plan = Plan.read(rules, game)
        plan = plan.with_more(read_assignments(switches or []), read_choices(sweep or []))
        named = [from_argument(agent) for agent in agents or []]
        training = read_assignments(settings or [])
        report(mutant_experiments.balance(plan, named, training=training, **run))


@app.command()
def play(
    agents: Annotated[
        list[str] | None,
        Argument(
            help=f"One for all other seats, or one for each. {_AGENT}", show_default="heuristic"
        ),
    ] = None,
    seat: Annotated[int, Option(help="Your seat. Seat 0 goes first.")] = 0,
    hint: Annotated[
        str | None, Option(help="The agent that gives hints.", show_default="ppo or heuristic")
    ] = None,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    seed: options.Seed = None,
    terminal: Annotated[bool, Option("--terminal", help="Play here, not in a browser.")] = False,
    port: Annotated[int, Option(help="The port on this machine.", show_default="any free one")] = 0,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Play against agents, at a table in your browser."""
    from mutant_experiments.entrants import from_argument

    with explaining():
        named = [from_argument(agent) for agent in agents or []]
        table: dict[str, Any] = {"seat": seat, "hint": hint, "seed": seed}
        table |= {"terminal": terminal, "port": port, "browser": browser}
        mutant_experiments.play(named, _rules(game, rules, switches), **table)


@app.command()
def replay(
    source: Annotated[Path, Argument(help="A replay's JSON file, or a run's folder.")],
    number: Annotated[
        int | None, Option(help="For a run: which game of its games.csv.", show_default="0")
    ] = None,
    agents: Annotated[
        list[str] | None,
        Option("--agent", metavar="NAME=AGENT", help="Where a run's own agent is. Repeatable."),
    ] = None,
    game: Annotated[str | None, Option(help="Check that it is of this game.")] = None,
    seat: Annotated[int | None, Option(help="Show only what this seat saw.")] = None,
    out: Annotated[
        Path | None, Option(help="A .html, .gif or .json file.", show_default="a page")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that is there.")] = False,
) -> None:
    """Save a game of a run, or turn a saved game into a page or a GIF."""
    from mutant_experiments.entrants import from_argument

    with explaining():
        named = [from_argument(agent) for agent in agents or []]
        saved = mutant_experiments.replay(
            source, number, named, game=game, seat=seat, out=out, force=force
        )
        print(*(f"Wrote {path}" for path in saved), sep="\n")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name may not fit the terminal's encoding.
    # Numba and matplotlib make a great many lasting objects. Walking them again and again, and
    # once more at the exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="mutant")


def _run_options(
    workers: int | None,
    backend: str | None,
    address: str | None,
    out: Path | None,
    resume: bool,
    **more: Any,
) -> dict[str, Any]:
    return {
        "workers": workers,
        "backend": backend,
        "address": address,
        "out": out,
        "resume": resume,
    } | more


def _refuse(flags: dict[str, Any], subject: str) -> None:
    from mutant_env import InputError

    if given := [flag for flag, value in flags.items() if value is not None]:
        raise InputError(f"{subject} does not take {' or '.join(given)}")


def _rules(game: str | None, file: Path | None, switches: list[str] | None) -> "GameRules":
    from mutant_experiments.plans import changed, read_plan

    plan = read_plan(file, switches or [], game)
    return changed(plan.game, plan.rules, {})


def _config(
    source: str | None,
    game: str | None,
    file: Path | None,
    switches: list[str] | None,
    settings: list[str] | None,
    seed: int | None,
    games: int | None = None,
    job: str = "ppo",
) -> "Config":
    from mutant_experiments.assignments import read_assignments
    from mutant_experiments.config import load_config, recipe
    from mutant_experiments.plans import read_plan

    config = load_config(source, game) if source else None
    plan = read_plan(file, switches or [], config.game if config else game)
    return (config or recipe(job, plan.game)).changed(
        rules=plan.rules,
        training=read_assignments(settings or []),
        tournament=None if games is None else {"games": games},
        seed=seed,
    )
