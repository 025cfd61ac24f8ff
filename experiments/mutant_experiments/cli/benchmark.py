"""The `mutant benchmark` command."""

from typing import Annotated, Any

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def benchmark(
    config: Annotated[
        str | None, Argument(help=options.CONFIG_HELP, show_default="benchmark")
    ] = None,
    agents: Annotated[
        list[str] | None,
        Option(
            "--agent",
            metavar="AGENT",
            help=f"An agent to score on the suite. Repeatable. {options.AGENT_HELP}",
        ),
    ] = None,
    tables: Annotated[
        list[str] | None,
        Option(
            "--table",
            metavar="NAME",
            help="Play only this table of the suite, such as 2p or 2v2, or this track. Repeatable.",
        ),
    ] = None,
    suite: Annotated[
        str | None, Option(help="The suite: suite-v1 or suite-v2.", show_default="suite-v1")
    ] = None,
    exploit: Annotated[
        bool, Option("--exploit", help="In suite-v2, also train best responses to each agent.")
    ] = False,
    *,
    rule_flags: options.RuleFlags,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: options.Seed = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Train PPO and rank it among the baselines, or score your agent on a suite.

    With --agent, nothing is trained. The agent plays a suite, which is a fixed
    set of games whose scores can be compared and cited.

    Examples:
        # Train PPO from scratch, and print a leaderboard.
        mutant benchmark
        # Score an agent on the two-player part of the suite.
        mutant benchmark --agent heuristic --table 2p
    """
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments

    with reporting(as_json) as show:
        if agents:
            fixed_flags: dict[str, object] = {"a config": config, "--game": rule_flags.game}
            fixed_flags |= {"--rules": rule_flags.rules, "--set": rule_flags.switches}
            fixed_flags |= {"--variant": rule_flags.variant}
            fixed_flags |= {"--with": None if exploit else settings, "--seed": seed}
            arguments.reject_flags(fixed_flags, "the suite is fixed, so --agent")
            agent_args = arguments.parse_agents(agents)
            keywords: dict[str, Any] = {"version": suite, "tables": tables, "games": games}
            keywords |= {"exploit": exploit, "training": read_assignments(settings or [])}
            show(mutant_experiments.suite(agent_args, **keywords, **vars(run)))
        else:
            suite_flags = {"--table": tables, "--suite": suite, "--exploit": exploit or None}
            arguments.reject_flags(suite_flags, "without --agent, a benchmark")
            run_config = arguments.build_config(
                config, rule_flags, settings, seed, games, "benchmark"
            )
            show(mutant_experiments.benchmark(run_config, **vars(run)))
