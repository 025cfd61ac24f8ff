"""The `mutant balance` command."""

from typing import Annotated, Any

from typer import Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def balance(
    agents: Annotated[
        list[str] | None,
        Option(
            "--agent",
            help=f"A skill level. Repeatable. {options.AGENT_HELP}",
            show_default="the ladder",
        ),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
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
    practice: options.Practice = None,
    train: Annotated[
        bool, Option("--train", help="Practise the rules from 3 seeds, and compare the runs.")
    ] = False,
    train_seeds: Annotated[int | None, Option(help="Practise from this many seeds.")] = None,
    settings: options.Settings = None,
    fix: Annotated[bool, Option("--fix", help="Search for rules that meet targets.")] = False,
    most_changes: Annotated[
        int | None, Option(help="With --fix: how many rules may change.", show_default="2")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(
            help="With --fix: the points that count as fair.", show_default="1, or 2 with 3+ sides"
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        Option(help="With --fix: how long to search, on two cores.", show_default="11"),
    ] = None,
    seed: options.Seed = 0,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Find out which seat or hero has the advantage. With --fix, find a rule that evens seats."""
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments, read_choices
    from mutant_experiments.config.rule_files import RuleFile

    keywords: dict[str, Any] = {"games": games, "seed": seed, "precision": precision}
    keywords |= {"fix": fix, "most_changes": most_changes, "tolerance": tolerance}
    keywords |= {"practice": practice, "train": train if train_seeds is None else train_seeds}
    keywords |= {"search_games": search_games, "minutes": minutes}
    with reporting(as_json) as show:
        rule_file = RuleFile.read(rule_flags.rules, rule_flags.game).with_variant(
            rule_flags.variant
        )
        switches = read_assignments(rule_flags.switches or [])
        rule_file = rule_file.with_overrides(switches, read_choices(sweep or []))
        agent_args = arguments.parse_agents(agents)
        training = read_assignments(settings or [])
        show(
            mutant_experiments.balance(
                rule_file, agent_args, training=training, **keywords, **vars(run)
            )
        )
