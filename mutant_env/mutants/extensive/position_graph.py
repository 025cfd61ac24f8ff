"""A small game as a graph of positions. Many histories lead to each, so the engine runs seldom."""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from mutant_env.errors import InputError, check_integer
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import GameRules, check_rules

# OpenSpiel needs about a GB for this many.
MAX_NODES = 1_000_000
_MAX_POSITIONS, _MAX_DEPTH = 50_000, 100
# A game can stall in forced passes, and then is long without being wide.
_MAX_MOVES = 1000
_PROBES = 100
# The estimate is rough, and counts what the tree leaves out. It is trusted this far past the limit.
_ESTIMATE_MARGIN = 100

# What a seat learns at a node beyond what the rules show. It may depend only on the position.
Peek = Callable[[Node, int], str]


class TooLargeError(InputError):
    """Rules whose tree cannot be written out."""


class TerminalNode(NamedTuple):
    """The game is over, or nothing can change its result."""

    win_shares: tuple[float, ...]


class DecisionNode(NamedTuple):
    """A position with more than one legal action."""

    seat: int
    # For each action, the ways on which chance and forced moves may go on.
    ways: dict[int, list["Edge"]]
    # The nodes of the tree from here on.
    size: int


class Edge(NamedTuple):
    probability: float
    actions: tuple[int, ...]
    # What it adds to each seat's information state.
    seen: tuple[str, ...]
    goal: DecisionNode | TerminalNode


def root_edges(rules: GameRules, limit: int = MAX_NODES, peek: Peek | None = None) -> list[Edge]:
    """The ways from the start, through which the whole graph is reached."""
    rules = check_size(rules, limit)
    return _Graph(rules, limit, peek).ways(Node(rules), (), 0)


class _Graph:
    def __init__(self, rules: Rules, limit: int, peek: Peek | None) -> None:
        self._seats, self._limit, self._peek = range(rules.players), limit, peek
        self._known: dict[str, DecisionNode | TerminalNode] = {}

    def ways(self, start: Node, actions: tuple[int, ...], depth: int) -> list[Edge]:
        # Nobody knows in which order a hand was dealt, so ways that look alike to all are one.
        merged: dict[tuple[str, ...], Edge] = {}
        for probability, path, seen, node in self._follow(start, actions):
            way = merged.get(seen) or Edge(0.0, path, seen, self._at(node, depth))
            merged[seen] = way._replace(probability=way.probability + probability)
        ways = list(merged.values())
        if len({id(way.goal) for way in ways}) == 1 and isinstance(ways[0].goal, TerminalNode):
            return [ways[0]._replace(probability=1.0)]
        if _subtree_size(ways) > self._limit:
            raise _too_large(self._limit)
        return ways

    def _follow(
        self, start: Node, actions: tuple[int, ...]
    ) -> Iterator[tuple[float, tuple[int, ...], tuple[str, ...], Node]]:
        """Through chance and forced moves."""
        waiting = [(1.0, actions, ("",) * len(self._seats), start)]
        while waiting:
            probability, path, seen, node = waiting.pop()
            if not node.chance_probs:
                seen = tuple(seen[seat] + self._news(node, seat) for seat in self._seats)
            _check_length(len(path))
            legal = node.legal_actions()
            if not node.chance_probs and len(legal) != 1:
                yield probability, path, seen, node
                continue
            for action in reversed(legal):
                its = probability * node.chance_probs.get(action, 1.0)
                waiting.append((its, (*path, action), seen, node.child(action)))

    def _news(self, node: Node, seat: int) -> str:
        return node.news(seat) + (self._peek(node, seat) if self._peek else "")

    def _at(self, node: Node, depth: int) -> DecisionNode | TerminalNode:
        assert node.game
        if (seat := node.to_act) is None:
            end = TerminalNode(tuple(node.game.win_shares().tolist()))
            return self._known.setdefault(repr(end), end)
        # What the table remembers is no part of a position, and changes nothing that follows.
        if (key := repr(node.game.position())) not in self._known:
            if depth > _MAX_DEPTH or len(self._known) > _MAX_POSITIONS:
                raise TooLargeError("these rules have too many positions to write out their tree")
            ways = {a: self.ways(node.child(a), (a,), depth + 1) for a in node.legal_actions()}
            first, *rest = (way.goal for each in ways.values() for way in each)
            settled = isinstance(first, TerminalNode) and all(goal is first for goal in rest)
            size = 1 + sum(map(_subtree_size, ways.values()))
            self._known[key] = first if settled else DecisionNode(seat, ways, size)
        return self._known[key]


def _subtree_size(ways: list[Edge]) -> int:
    return (len(ways) > 1) + sum(
        1 if isinstance(w.goal, TerminalNode) else w.goal.size for w in ways
    )


def check_size(rules: GameRules, limit: int = MAX_NODES) -> Rules:
    """Refuses most rules at once, by Knuth's estimate of a tree's size from random paths."""
    if not isinstance(check_rules(rules), Rules):
        raise TooLargeError("only the card game has rules that are small enough")
    rules, limit = cast(Rules, rules), check_integer("limit", limit, 1, 10**9)
    draw, total = random.Random(0), 0.0
    for _ in range(_PROBES):
        node, width, moves = Node(rules), 1.0, itertools.count()
        while actions := node.legal_actions():
            _check_length(next(moves))
            width *= len(actions)
            if len(actions) > 1:
                total += width
            if total > _PROBES * _ESTIMATE_MARGIN * limit:
                raise _too_large(limit)
            node = node.child(draw.choice(actions))
    return rules


def _check_length(moves: int) -> None:
    if moves > _MAX_MOVES:
        raise TooLargeError(f"a game under these rules can take more than {_MAX_MOVES:,} moves")


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"the tree of these rules has more than {limit:,} nodes")
