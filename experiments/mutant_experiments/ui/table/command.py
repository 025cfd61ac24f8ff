"""`mutant play`: play against people and agents, in a browser or a terminal."""

import shlex
import webbrowser
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mutant_env import InputError, Rules
from mutant_env.errors import advice, option, printable
from mutant_env.games import GAMES
from mutant_env.protocol import GameRules, check_rules
from mutant_env.user_code import describe_error
from mutant_experiments.evaluation.entrants import Agents, as_agent_list, labelled_agents
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.ui.reviews.precompiling import precompile_review
from mutant_experiments.ui.table import storage
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.hosted_game import AgentFailedError
from mutant_experiments.ui.table.links import Links
from mutant_experiments.ui.table.narrators import narrator_class
from mutant_experiments.ui.table.seating import seats_named
from mutant_experiments.ui.table.terminal import play_in_terminal

if TYPE_CHECKING:
    from mutant_experiments.ui.table.server import Server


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
    host: bool = False,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    number: int | None = None,
) -> Replay | None:
    """Play against people and agents, in a browser or in the terminal.

    In a browser, this serves the table until it is interrupted. Every game is saved as it goes.

    Args:
        agents: Your opponents: one agent for all other seats, or one for each; by default
            `heuristic`. An agent is anything that `mutant_agents.load` takes. With "human" in it,
            the list names the seats in order, and `("ana", "human")` gives a person a name.
        rules: By default the printed card game, for two or for the seats that are named.
        seat: Your seat, if `agents` has no "human".
        hint: The agent that gives hints; by default `expert`, and in Wasteland `ppo` or
            `heuristic`.
        seed: The first game's deal. Without it, every deal is random.
        terminal: Whether to play with `print` and `input`, which also works in a notebook.
        port: The server's port; by default any free one.
        browser: Whether to open the table in a browser.
        host: Whether each person joins from their own device, by a secret link. This is plain
            HTTP, for a network that you trust. Otherwise the server listens on 127.0.0.1 only.
        address: With `host`, the address for the links; by default a private one of this machine.
        out: A new folder for the games; by default one under `runs/`.
        resume: Whether to go on with a game in `out`. Its rules and players are stored there, and
            `agents` need only name those that are Python code or that have moved.
        number: With `resume`, the number of that game; by default the last.

    Returns:
        The last game, or None if it was not finished.

    Raises:
        InputError: If an argument is invalid, the port is taken, the folder cannot be used, or an
            agent fails. In a browser, an agent's failure after the start stops only that game.
        MissingExtraError: If `terminal` is False and the `play` extra is not installed.

    Example:
        >>> game = play("ppo", terminal=True)  # doctest: +SKIP
        >>> play(["human", "human", "expert"], host=True)  # doctest: +SKIP
    """
    _check_options(terminal, host, address, resume, number)
    agents = as_agent_list(agents)
    rules = None if rules is None else check_rules(rules)
    try:
        with ExitStack() as stack:
            # Making the table can already raise AgentFailedError, since agents may move first.
            if resume:
                folder, settings = stack.enter_context(storage.reopened_run(out, rules, seed))
                stored = storage.read_table(folder, number)
                _check_has_page(settings.game_rules(), terminal)
                table = TableHost(agents, settings.game_rules(), seat, hint, settings.seed, stored)
                if terminal and table.current.over:
                    table.play_again()
                links = Links.restore(folder, address) if host else None
            else:
                rules = rules or Rules(players=max(seats_named(agents), 2))
                _check_has_page(rules, terminal)
                table = TableHost(agents, rules, seat, hint, seed)
                links = Links(address) if host else None
            server = None if terminal else stack.enter_context(closing(_serve(table, port, links)))
            if not resume:
                # Only now, so that a mistake in the arguments leaves no folder behind.
                run = storage.new_run(out, table.current.rules, seed, _arguments(agents, seat))
                folder = stack.enter_context(run)
            table.save_to(folder)
            if links:
                links.save_to(folder)
            if isinstance(table.current.rules, Rules):
                stack.enter_context(precompile_review())
            if server:
                _wait_for_players(table, server, links, browser)
            else:
                with resumable():
                    play_in_terminal(table.current, lambda: table.save_error)
    except AgentFailedError as error:
        failure = InputError(f"{error}: {describe_error(error.__cause__ or error)}")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from error
    _print_where_saved(table, host, terminal)
    return table.current.replay() if table.current.over else None


def _check_options(
    terminal: bool, host: bool, address: str | None, resume: bool, number: int | None
) -> None:
    if host and terminal:
        raise InputError(f"{option('host')} serves browsers; leave out {option('terminal')}")
    if address is not None and not host:
        raise InputError(f"{option('address', None)} is for the links of {option('host')}")
    if number is not None and not resume:
        raise InputError(f"{option('number', None)} picks the game for {option('resume')}")


def _check_has_page(rules: GameRules, terminal: bool) -> None:
    if not (terminal or narrator_class(rules).page):
        raise InputError(
            f"the table in the browser shows only our own games; add {option('terminal')}"
        )


def _serve(table: TableHost, port: int, links: Links | None) -> "Server":
    from mutant_experiments.ui.table.server import Server  # It needs the `play` extra.

    return Server(table, port, links)


def _wait_for_players(
    table: TableHost, server: "Server", links: Links | None, browser: bool
) -> None:
    from mutant_experiments.ui.table.invitations import print_invitations

    url = links.url(server.address, None) if links else server.address
    with suppress(KeyboardInterrupt):
        print(f"The table is at {url} (Ctrl-C closes it)", flush=True)
        if links:
            print_invitations(table.current, links, server)
        print(printable(f"Every move is saved in {table.folder}"), flush=True)
        if browser:
            webbrowser.open(url)
        server.wait()


def _arguments(agents: Agents, seat: int) -> list[str]:
    """Write the players as the command takes them, for the run's record."""
    arguments = []
    for label, spec in labelled_agents(agents):
        is_text = isinstance(spec, str | Path)
        source = str(spec) if is_text else f"<{getattr(spec, '__name__', type(spec).__name__)}>"
        arguments.append(f"{label}={source}" if label else source)
    return [*arguments, "--seat", str(seat)] if seat else arguments


def _print_where_saved(table: TableHost, host: bool, terminal: bool) -> None:
    """Say where the games are, and how to go on with one that is not over."""
    game, folder = table.current, str(table.folder)
    if table.save_error:
        print(printable(f"\nThe last moves could not be saved in {folder}: {table.save_error}"))
        return
    print(printable(f"\nThe games are saved in {folder}"))
    if game.rules.game in GAMES:
        comparing = advice(
            command=shlex.join(["mutant", "explain", folder]), python=f"explain({folder!r})"
        )
        print(printable(f"To compare your play with the agents': {comparing}"))
    if game.over:
        return
    switches = [name for name, is_on in (("host", host), ("terminal", terminal)) if is_on]
    print(printable(f"To go on: {table.resume_command(switches)}"))
