"""`mutant benchmark`."""

from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def benchmark(
    config: Annotated[str | None, Argument(help=options.CONFIG, show_default="benchmark")] = None,
    agents: Annotated[
        list[str] | None,
        Option("--agent", help=f"Score this on the suite. Repeatable. {options.AGENT}"),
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
    from mutant_experiments.cli import reading

    run = options.for_run(workers, backend, address, out, resume)
    with reporting(as_json) as show:
        if agents:
            fixed = {"a config": config, "--game": game, "--rules": rules, "--set": switches}
            reading.refuse(
                fixed | {"--with": settings, "--seed": seed}, "the suite is fixed, so --agent"
            )
            named = reading.agents(agents)
            show(mutant_experiments.suite(named, version=suite, tables=tables, games=games, **run))
        else:
            reading.refuse({"--table": tables, "--suite": suite}, "without --agent, a benchmark")
            chosen = reading.config(
                config, game, rules, switches, settings, seed, games, "benchmark"
            )
            show(mutant_experiments.benchmark(chosen, **run))
