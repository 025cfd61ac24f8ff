"""`mutant play`."""

import contextlib
import webbrowser
from collections.abc import Mapping
from typing import Any

from mutant_env import InputError, Rules
from mutant_env.protocol import GameRules
from mutant_experiments.entrants import Agents
from mutant_experiments.replays.files import Replay
from mutant_experiments.table.host import Host
from mutant_experiments.table.pages import has_table
from mutant_experiments.table.terminal import play_in_terminal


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
    rules = Rules() if rules is None else rules
    if not has_table(rules):
        raise InputError(
            f"only Making Mutants has a table to play at, not {getattr(rules, 'game', rules)}; "
            "play it move by move from Python, or watch a game with mutant replay"
        )
    agents = agents if isinstance(agents, list | tuple | Mapping) else [agents]
    host = Host(agents, rules, seat, hint, seed)
    if terminal:
        play_in_terminal(host.match)
    else:
        from mutant_experiments.table.server import Table

        with contextlib.closing(Table(host, port)) as table, contextlib.suppress(KeyboardInterrupt):
            print(f"The table is at {table.address} (Ctrl-C closes it)", flush=True)
            if browser:
                webbrowser.open(table.address)
            table.wait()
    return host.match.replay() if host.match.over else None
