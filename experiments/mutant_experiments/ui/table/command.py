"""`mutant play`."""

import webbrowser
from contextlib import closing, nullcontext, suppress
from typing import Any

from mutant_agents.loading.user_code import describe_error
from mutant_env import InputError, Rules
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.evaluation.entrants import Agents, as_agent_list
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.precompiling import warming_up
from mutant_experiments.ui.table.host import Host
from mutant_experiments.ui.table.hosted_game import AgentFailedError
from mutant_experiments.ui.table.terminal import play_in_terminal


def play(
    agents: Agents | Any = (),
    rules: GameRules | None = None,
    *,
    seat: int = 0,
    hint: Any = None,
    seed: int | None = None,
    terminal: bool = False,
    port: int = 0,
    browser: bool = True,
) -> Replay | None:
    """Take a seat against one agent for all other seats, or one for each.

    This serves the table until it is interrupted. It returns the last game, if that was finished.
    """
    rules = Rules() if rules is None else check_rules(rules)
    try:
        host = Host(as_agent_list(agents), rules, seat, hint, seed)  # Others may move first.
        with warming_up() if isinstance(rules, Rules) else nullcontext():
            if terminal:
                play_in_terminal(host.current)
            else:
                _serve(host, port, browser)
    except AgentFailedError as error:
        raise InputError(f"{error}: {describe_error(error.__cause__ or error)}") from error
    return host.current.replay() if host.current.over else None


def _serve(host: Host, port: int, browser: bool) -> None:
    from mutant_experiments.ui.table.server import Server

    with closing(Server(host, port)) as server, suppress(KeyboardInterrupt):
        print(f"The table is at {server.address} (Ctrl-C closes it)", flush=True)
        if browser:
            webbrowser.open(server.address)
        server.wait()
