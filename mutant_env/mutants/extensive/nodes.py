"""A node of the game tree. Nodes never change, so any number of OpenSpiel states can share one."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Events
from mutant_env.errors import IllegalMoveError, RulesError
from mutant_env.mutants.extensive import chance, information_states
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.rules import Rules


class Node:
    """A chance node, a decision or the end of a game, reached from `parent` by `action`.

    Whether chance acts follows from public facts: it does so even if only one outcome is possible.

    Attributes:
        chance_probs: The probability of each outcome at a chance node, and empty at any other.
        game: The game at this node, or None during the deal. Until chance has finished acting on a
            move, it stands as before that move.
    """

    def __init__(self, rules: Rules, parent: "Node | None" = None, action: int = 0) -> None:
        if parent is None and (reason := chance.why_no_tree(rules)):
            raise RulesError(reason)
        self.rules, self.parent, self.action = rules, parent, action
        self._information_states: dict[int, str] = {}
        self._events: Events | None = None
        # The game's own `history` and `log` hold only the latest move.
        self.game: Game | None = parent.game if parent else None
        # The latest move, and the outcomes since it or since the start.
        self._trial: chance.Trial | None = parent._trial if parent else None
        self._outcomes: tuple[int, ...] = ()
        if parent and parent.chance_probs:
            if action not in parent.chance_probs:
                raise IllegalMoveError(
                    f"chance has the outcomes {[*parent.chance_probs]}, not {action}"
                )
            self._outcomes = (*parent._outcomes, action)
        elif self.game:
            self._trial = chance.try_move(self.game, action)
        self.chance_probs: chance.Distribution = self._advance()

    def _advance(self) -> chance.Distribution:
        """Return the distribution of chance's next outcome. With none left, move the game on."""
        if self._trial is None:
            distribution = chance.deal_distribution(self.rules, self._outcomes)
            if distribution:
                return distribution
            self.game = chance.dealt_game(self.rules, self._outcomes)
        elif len(self._outcomes) < len(self._trial.outcomes):
            return self._trial.distributions()[len(self._outcomes)]
        else:
            self._trial = self._trial.with_outcomes(self._outcomes)
            self.game = self._trial.after
        return {}

    @classmethod
    def from_actions(cls, rules: Rules, actions: Iterable[int]) -> "Node":
        """Return the node that these actions, chance's among them, reach from the root."""
        node = Node(rules)
        for action in actions:
            node = node.child(action)
        return node

    def child(self, action: int) -> "Node":
        """Return the node after an action, or after an outcome at a chance node."""
        return Node(self.rules, self, action)

    @property
    def to_act(self) -> int | None:
        """The seat that decides here. It is None at a chance node and at the end."""
        return None if self.chance_probs or self.game is None else self.game.to_act

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return not self.chance_probs and self.to_act is None

    def legal_actions(self) -> list[int]:
        """List the legal actions, or the possible outcomes at a chance node."""
        if self.chance_probs or self.game is None:
            return list(self.chance_probs)
        actions: list[int] = self.game.action_mask().nonzero()[0].tolist()
        return actions

    def actions(self) -> list[int]:
        """List the actions from the root to here, with chance's outcomes."""
        return [node.action for node in self.path()[1:]]

    def information_state(self, seat: int) -> str:
        """Return all that the seat has seen up to here, as text."""
        node: Node | None = self
        uncached = []
        while node and seat not in node._information_states:
            uncached.append(node)
            node = node.parent
        text = node._information_states[seat] if node else f"seat {seat}"
        self._information_states[seat] = text + "".join(
            ancestor.new_information(seat) for ancestor in reversed(uncached)
        )
        return self._information_states[seat]

    def new_information(self, seat: int) -> str:
        """Return the text that this node adds to the seat's information state."""
        if self.chance_probs:
            return ""
        return information_states.events_text(self._new_events(seat), seat, self.rules.players)

    def history(self, seat: int) -> Events:
        """Return the seat's events from the root to here, like `Game.history`."""
        return np.concatenate(
            [node._new_events(seat) for node in self.path() if not node.chance_probs]
        )

    def latest_events(self, seat: int, count: int) -> Events:
        """Return the last `count` rows of `history(seat)`, without reading all of a long game."""
        node: Node | None = self
        chunks = []
        event_count = 0
        while node and event_count < count:
            if not node.chance_probs:
                chunks.append(node._new_events(seat))
                event_count += len(chunks[-1])
            node = node.parent
        return np.concatenate(chunks[::-1])[-count:]

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """Return the moves from the root to here, like `Game.log`."""
        steps = (node.game for node in self.path() if node.game and not node.chance_probs)
        return [entry for step in steps for entry in step.log(seat, open_cards=open_cards)]

    def path(self) -> list["Node"]:
        """List the nodes from the root to here."""
        path = [self]
        while path[-1].parent is not None:
            path.append(path[-1].parent)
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
        return Node.from_actions, (self.rules, self.actions())


class NodeGame(Game):
    """The game at a node of the tree, whose history and log reach back to the deal."""

    node: Node

    @classmethod
    def from_node(cls, node: Node) -> Self:
        """Return a copy of the game at a node that is past the deal."""
        assert node.game
        game = cls._from_states(node.rules, node.game._states.copy())
        game.node = node
        return game

    @property
    def decisions(self) -> int:
        """The number of moves since the deal."""
        return int(self._states["decisions"][0])

    def history(self, seat: int) -> Events:
        """Return every event that a seat has seen since the deal."""
        return self.node.history(seat)

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """Return the moves since the deal."""
        return self.node.log(seat, open_cards=open_cards)
