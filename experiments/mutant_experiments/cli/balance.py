"""`mutant balance`."""

from typing import Annotated, Any

from typer import Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def balance(
    agents: Annotated[
        list[str] | None,
        Option(
            "--agent", help=f"A skill level. Repeatable. {options.AGENT}", show_default="the ladder"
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
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Find out which seat or hero has the advantage. With --fix, find a rule that evens seats."""
    from mutant_experiments.cli import reading
    from mutant_experiments.config.assignments import read_assignments, read_choices
    from mutant_experiments.config.plans import Plan

    study: dict[str, Any] = {"games": games, "seed": seed, "precision": precision}
    study |= {"fix": fix, "most_changes": most_changes, "tolerance": tolerance}
    study |= {"train": int(train) if train_seeds is None else train_seeds}
    study |= {"search_games": search_games}
    with reporting(as_json) as show:
        plan = Plan.read(rule_flags.rules, rule_flags.game)
        switches = read_assignments(rule_flags.switches or [])
        plan = plan.with_more(switches, read_choices(sweep or []))
        named = reading.agents(agents)
        training = read_assignments(settings or [])
        show(mutant_experiments.balance(plan, named, training=training, **study, **vars(run)))
