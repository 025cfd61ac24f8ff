"""`mutant play`: play against agents in a browser or a terminal."""

import webbrowser
from contextlib import closing, nullcontext, suppress
from typing import Any

from mutant_agents.loading.user_code import describe_error
from mutant_env import InputError, Rules
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.evaluation.entrants import Agents, as_agent_list
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.precompiling import precompile_review
from mutant_experiments.ui.table.host import TableHost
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
    """Play against agents yourself, in a browser or in the terminal.

    In a browser, this serves the table on 127.0.0.1 until it is interrupted.

    Args:
        agents: One agent for all other seats, or one for each; by default `heuristic`. An agent is
            anything that `mutant_agents.load` takes.
        rules: By default the printed card game for two.
        seat: Your seat.
        hint: The agent that gives hints; by default `expert`, and in Wasteland `ppo` or
            `heuristic`.
        seed: The first game's deal. Without it, every deal is random.
        terminal: Whether to play with `print` and `input`, which also works in a notebook.
        port: The server's port; by default any free one.
        browser: Whether to open the table in a browser.

    Returns:
        The last game, or None if it was not finished.

    Raises:
        InputError: If an argument is invalid, the port is taken, or an agent fails. In a browser,
            an agent's failure after the start ends only that game.
        MissingExtraError: If `terminal` is False and the `play` extra is not installed.

    Example:
        >>> game = play("ppo", terminal=True)  # doctest: +SKIP
    """
    rules = Rules() if rules is None else check_rules(rules)
    try:
        # This can already raise AgentFailedError, because agents may move before the person.
        host = TableHost(as_agent_list(agents), rules, seat, hint, seed)
        with precompile_review() if isinstance(rules, Rules) else nullcontext():
            if terminal:
                play_in_terminal(host.current)
            else:
                _serve(host, port, browser)
    except AgentFailedError as error:
        raise InputError(f"{error}: {describe_error(error.__cause__ or error)}") from error
    return host.current.replay() if host.current.over else None


def _serve(host: TableHost, port: int, browser: bool) -> None:
    from mutant_experiments.ui.table.server import Server

    with closing(Server(host, port)) as server, suppress(KeyboardInterrupt):
        print(f"The table is at {server.address} (Ctrl-C closes it)", flush=True)
        if browser:
            webbrowser.open(server.address)
        server.wait()
