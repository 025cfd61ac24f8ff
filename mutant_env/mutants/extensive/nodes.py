"""A point in the game's tree. It never changes, so any number of states can share it."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Events
from mutant_env.errors import IllegalMoveError
from mutant_env.mutants.extensive import chance, information_states
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.rules import Rules


class Node:
    """Chance acts here if there are `odds`. Until it has, `game` stands as before the move.

    Whether chance acts follows from public facts: it does so even if only one outcome is possible.
    """

    def __init__(self, rules: Rules, parent: "Node | None" = None, action: int = 0) -> None:
        self.rules, self.parent, self.action = rules, parent, action
        self._texts: dict[int, str] = {}
        self._events: Events | None = None
        # None during the deal. Its own `history` and `log` hold only the latest move.
        self.game: Game | None = parent.game if parent else None
        # The latest move, and the outcomes since it or since the start.
        self._trial: chance.Trial | None = parent._trial if parent else None
        self._chosen: tuple[int, ...] = ()
        if parent and parent.chance_probs:
            if action not in parent.chance_probs:
                raise IllegalMoveError(
                    f"chance has the outcomes {[*parent.chance_probs]}, not {action}"
                )
            self._chosen = (*parent._chosen, action)
        elif self.game:
            self._trial = chance.try_move(self.game, action)
        self.chance_probs: chance.Odds = self._settle()

    def _settle(self) -> chance.Odds:
        """The odds of chance's next choice. If it has none left, the game moves on."""
        if self._trial is None:
            if odds := chance.deal_odds(self.rules, self._chosen):
                return odds
            self.game = chance.dealt_game(self.rules, self._chosen)
        elif len(self._chosen) < len(self._trial.outcomes):
            return self._trial.odds()[len(self._chosen)]
        else:
            self._trial = self._trial.steered(self._chosen)
            self.game = self._trial.after
        return {}

    @classmethod
    def after(cls, rules: Rules, actions: Iterable[int]) -> "Node":
        node = Node(rules)
        for action in actions:
            node = node.child(action)
        return node

    def child(self, action: int) -> "Node":
        return Node(self.rules, self, action)

    @property
    def to_act(self) -> int | None:
        """None for chance, and at the end."""
        return None if self.chance_probs or self.game is None else self.game.to_act

    @property
    def over(self) -> bool:
        return not self.chance_probs and self.to_act is None

    def legal_actions(self) -> list[int]:
        if self.chance_probs or self.game is None:
            return list(self.chance_probs)
        actions: list[int] = self.game.action_mask().nonzero()[0].tolist()
        return actions

    def actions(self) -> list[int]:
        """The way here, with chance's outcomes."""
        return [node.action for node in self.path()[1:]]

    def information_state(self, seat: int) -> str:
        node: Node | None = self
        unspelt = []
        while node and seat not in node._texts:
            unspelt.append(node)
            node = node.parent
        text = node._texts[seat] if node else f"seat {seat}"
        self._texts[seat] = text + "".join(each.news(seat) for each in reversed(unspelt))
        return self._texts[seat]

    def news(self, seat: int) -> str:
        """What this node adds to the seat's information state."""
        return (
            ""
            if self.chance_probs
            else information_states.spell(self._new_events(seat), seat, self.rules.players)
        )

    def history(self, seat: int) -> Events:
        """As `Game.history`."""
        return np.concatenate(
            [node._new_events(seat) for node in self.path() if not node.chance_probs]
        )

    def latest_events(self, seat: int, count: int) -> Events:
        """Give the end of `history(seat)`, without reading all of a long game."""
        node: Node | None = self
        parts, found = [], 0
        while node and found < count:
            if not node.chance_probs:
                parts.append(node._new_events(seat))
                found += len(parts[-1])
            node = node.parent
        return np.concatenate(parts[::-1])[-count:]

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """As `Game.log`."""
        steps = (node.game for node in self.path() if node.game and not node.chance_probs)
        return [entry for step in steps for entry in step.log(seat, open_cards=open_cards)]

    def path(self) -> list["Node"]:
        """From the start to here."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]

    def _new_events(self, seat: int) -> Events:
        assert self.game
        if self._trial is None:
            return self.game.history(seat)
        if self._events is None:  # Made on request, so that rollouts pay nothing for them.
            self._events = self._trial.events()
        events: Events = self._events[seat]
        return events

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Node.after, (self.rules, self.actions())
