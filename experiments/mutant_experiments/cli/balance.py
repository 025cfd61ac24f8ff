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
            metavar="AGENT",
            help=f"An agent to play every seat. Repeatable, weakest first. {options.AGENT_HELP}",
            show_default="the game's baselines",
        ),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    sweep: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Rules to compare, such as players=2..8. Repeatable."),
    ] = None,
    games: Annotated[
        int | None,
        Option(help="How many games each agent plays.", show_default="depends on the game"),
    ] = None,
    precision: Annotated[
        float | None,
        Option(help="Play enough games for intervals of ± this many percentage points."),
    ] = None,
    search_games: Annotated[
        int | None, Option(help="Add the slow search agent, with this many games.")
    ] = None,
    practice: options.Practice = None,
    train: Annotated[
        bool,
        Option("--train", help="Train an agent on the rules from 3 seeds, and compare the runs."),
    ] = False,
    train_seeds: Annotated[int | None, Option(help="Like --train, with this many seeds.")] = None,
    settings: options.Settings = None,
    fix: Annotated[
        bool,
        Option(
            "--fix",
            help="Search for rules that make the seats equal, or meet the rule file's targets.",
        ),
    ] = False,
    most_changes: Annotated[
        int | None, Option(help="With --fix: how many rules may change.", show_default="2")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(
            help="With --fix: how far a seat may be from an equal win rate, in percentage points.",
            show_default="1, or 2 with 3+ sides",
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        Option(
            help="With --fix: about how many minutes to search, on two cores.", show_default="11"
        ),
    ] = None,
    seed: options.Seed = 0,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Measure which seat or hero has the advantage, or search for fairer rules.

    One agent plays every seat, so any difference in win rates comes from the
    rules. The study repeats this with agents from weak to strong.

    Examples:
        # Is it an advantage to go first, with four players?
        mutant balance --set players=4
        # Compare three values of one rule.
        mutant balance --sweep mutants_to_win=2,3,4
        # Search for a small change that makes the seats equal.
        mutant balance --fix
    """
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
