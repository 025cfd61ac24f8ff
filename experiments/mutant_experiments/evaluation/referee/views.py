"""A `View` in an agent's process, where there is no game behind it, but only the referee."""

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
    seat: int
    seed: int
    decisions: int
    # As bytes, which are pickled faster.
    observation: bytes
    mask: bytes
    legal_moves: list[str]
    # It takes longer than all the rest, so it is sent only to an agent that has read one.
    position: Mapping[str, Any] | None


class SeatsGame:
    """As much of a game as one seat's views read. `question` puts a question to the referee."""

    def __init__(self, question: Callable[..., Any]) -> None:
        self.question, self.decisions = question, 0
        self._log: list[Any] = []

    def ask(self, player: Player, rules: GameRules, decision: Decision) -> int | str:
        since, self.decisions, self._decision = self.decisions, decision.decisions, decision
        view = _View(rules, cast(Playable, self), decision.seat, decision.seed, since)
        if decision.position is None:
            view._question = self.question
            del view.position
        if isinstance(reply := player.choose(view), str):
            reply = "".join(
                view._parse_reply(reply)
            )  # A subclass of str is unknown to the referee.
        else:
            reply = check_integer("an action", reply, 0, rules.action_count - 1, IllegalMoveError)
        kept = weakref.ref(view)
        del view
        getattr(kept(), "position", None)  # A player that keeps its view may read it later.
        return reply

    def observe(self, seat: int) -> Floats:
        return np.frombuffer(bytearray(self._decision.observation), np.float32)

    def action_mask(self, seat: int) -> Masks:
        return np.frombuffer(bytearray(self._decision.mask), np.int8)

    def legal_moves(self) -> list[str]:
        return self._decision.legal_moves

    def position(self, seat: int) -> Mapping[str, Any] | None:
        return self._decision.position

    def log(self, seat: int) -> list[Any]:
        self._log += self.question("log", len(self._log))
        return self._log

    def history(self, seat: int) -> Events:
        return cast(Events, self.question("history"))


class _View(View):
    _question: Callable[..., Any]

    @functools.cached_property
    def position(self) -> Mapping[str, Any]:  # type: ignore[override]
        return cast(Mapping[str, Any], self._question("position"))
