"""A `View` in an agent's process, which reads its game through the referee."""

import functools
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from mutant_env import IllegalMoveError, Player, View
from mutant_env.arrays import Events, Floats, Masks
from mutant_env.errors import check_integer
from mutant_env.protocol import GameRules, Playable


class Decision(NamedTuple):
    """What the referee sends a `Player` for one decision."""

    seat: int
    seed: int
    decisions: int
    # As bytes, which are pickled faster.
    observation: bytes
    mask: bytes
    legal_moves: list[str]
    # It takes longer than all the rest, so it is sent only to an agent that has read one.
    position: Mapping[str, Any] | None


class RemoteGame:
    """As much of a game as one seat's views read. It asks the referee for what was not sent."""

    def __init__(self, ask_referee: Callable[..., Any]) -> None:
        self.ask_referee = ask_referee
        self.decisions = 0
        self._last_decision: int | None = None
        self._log: list[Any] = []

    def ask(self, player: Player, rules: GameRules, decision: Decision) -> int | str:
        """Show a player its view of a decision, and return its action or move."""
        since = self._last_decision
        self.decisions = self._last_decision = decision.decisions
        self._decision = decision
        view = _RemoteView(rules, cast(Playable, self), decision.seat, decision.seed, since)
        if decision.position is None:
            view._ask_referee = self.ask_referee
            del view.position
        if isinstance(reply := player.choose(view), str):
            reply = "".join(
                view._parse_reply(reply)
            )  # A subclass of str is unknown to the referee.
        else:
            reply = check_integer("an action", reply, 0, rules.action_count - 1, IllegalMoveError)
        view_ref = weakref.ref(view)
        del view
        getattr(view_ref(), "position", None)  # A player that keeps its view may read it later.
        return reply

    def observe(self, seat: int) -> Floats:
        """Return the observation that came with the decision."""
        return np.frombuffer(bytearray(self._decision.observation), np.float32)

    def action_mask(self, seat: int) -> Masks:
        """Return the mask that came with the decision."""
        return np.frombuffer(bytearray(self._decision.mask), np.int8)

    def legal_moves(self) -> list[str]:
        """Return the legal moves that came with the decision."""
        return self._decision.legal_moves

    def position(self, seat: int) -> Mapping[str, Any] | None:
        """Return the position that came with the decision, if one did."""
        return self._decision.position

    def log(self, seat: int) -> list[Any]:
        """Fetch the log's new entries from the referee, and return the whole log."""
        self._log += self.ask_referee("log", len(self._log))
        return self._log

    def history(self, seat: int) -> Events:
        """Fetch the seat's events from the referee."""
        return cast(Events, self.ask_referee("history"))


class _RemoteView(View):
    """A view that fetches its position from the referee when it is first read."""

    _ask_referee: Callable[..., Any]

    @functools.cached_property
    def position(self) -> Mapping[str, Any]:  # type: ignore[override]
        return cast(Mapping[str, Any], self._ask_referee("position"))
