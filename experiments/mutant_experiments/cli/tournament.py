"""The `mutant tournament` command."""

from typing import Annotated, Any

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def tournament(
    agents: Annotated[
        list[str], Argument(help=f"{options.AGENT_HELP} A folder enters all its agents.")
    ],
    *,
    rule_flags: options.RuleFlags,
    games: options.Games = None,
    seed: options.Seed = 0,
    mixed_teams: Annotated[
        bool,
        Option(
            "--mixed-teams", help="Make teams of different agents, and report each pair's win rate."
        ),
    ] = False,
    on_error: Annotated[
        str,
        Option(
            metavar="stop|forfeit",
            help="When an agent fails, stop the run or make it lose that game.",
        ),
    ] = "stop",
    move_time: Annotated[
        float | None,
        Option(
            metavar="SECONDS", help="The time limit for a move.", show_default="10 with forfeit"
        ),
    ] = None,
    secret_deals: Annotated[
        bool | None,
        Option(
            "--secret-deals/--no-secret-deals",
            help="Deal so that no agent can work out the cards. Each run then has other deals.",
            show_default="on with a folder, forfeits or a move time",
        ),
    ] = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, and rank them with confidence intervals.

    Each shuffle of the cards is played several times, so that every agent gets
    every seat.

    Examples:
        # Rank three baselines.
        mutant tournament heuristic builder raider --games 3000
        # Rank every agent in the folder class, even if some crash.
        mutant tournament class --on-error forfeit --move-time 1
    """
    from mutant_experiments.cli import arguments

    with reporting(as_json) as show:
        agent_args = arguments.parse_agents(agents)
        rules = arguments.load_rules(rule_flags)
        keywords: dict[str, Any] = {"games": games, "seed": seed or 0, "on_error": on_error}
        keywords |= {"move_time": move_time, "secret_deals": secret_deals}
        keywords |= {"mixed_teams": mixed_teams}
        show(mutant_experiments.tournament(agent_args, rules, **keywords, **vars(run)))
