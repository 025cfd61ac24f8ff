"""A small game as a graph of positions. Many histories lead to each, so the engine runs seldom."""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from mutant_env.errors import InputError, check_integer
from mutant_env.mutants.extensive.chance import why_no_tree
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import GameRules, check_rules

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
    """A node at which the game is over, or nothing can change its result."""

    win_shares: tuple[float, ...]


class DecisionNode(NamedTuple):
    """A position with more than one legal action."""

    seat: int
    # For each action, an edge for each way in which chance and forced moves can continue.
    edges: dict[int, list["Edge"]]
    # The number of nodes in the subtree.
    size: int


class Edge(NamedTuple):
    """A path through chance and forced moves, which ends at a decision or a terminal node."""

    probability: float
    actions: tuple[int, ...]
    # The text that it adds to each seat's information state.
    new_information: tuple[str, ...]
    target: DecisionNode | TerminalNode


def root_edges(rules: GameRules, limit: int = MAX_NODES, peek: Peek | None = None) -> list[Edge]:
    """Build the graph, and return the edges from the root, through which all of it is reached."""
    rules = check_size(rules, limit)
    return _Graph(rules, limit, peek).edges(Node(rules), (), 0)


class _Graph:
    def __init__(self, rules: Rules, limit: int, peek: Peek | None) -> None:
        self._seats, self._limit, self._peek = range(rules.players), limit, peek
        self._nodes: dict[str, DecisionNode | TerminalNode] = {}

    def edges(self, start: Node, actions: tuple[int, ...], depth: int) -> list[Edge]:
        # Nobody knows in which order a hand was dealt, so paths that look alike are merged.
        merged: dict[tuple[str, ...], Edge] = {}
        for probability, path, new_information, node in self._expand(start, actions):
            edge = merged.get(new_information) or Edge(
                0.0, path, new_information, self._graph_node(node, depth)
            )
            merged[new_information] = edge._replace(probability=edge.probability + probability)
        edges = list(merged.values())
        one_target = len({id(edge.target) for edge in edges}) == 1
        if one_target and isinstance(edges[0].target, TerminalNode):
            return [edges[0]._replace(probability=1.0)]
        if _subtree_size(edges) > self._limit:
            raise _too_large(self._limit)
        return edges

    def _expand(
        self, start: Node, actions: tuple[int, ...]
    ) -> Iterator[tuple[float, tuple[int, ...], tuple[str, ...], Node]]:
        """Yield the probability, actions, new information and last node of each path from `start`.

        A path runs through chance and forced moves, up to the next real decision or the end.
        """
        stack = [(1.0, actions, ("",) * len(self._seats), start)]
        while stack:
            probability, path, new_information, node = stack.pop()
            if not node.chance_probs:
                new_information = tuple(
                    new_information[seat] + self._new_information(node, seat)
                    for seat in self._seats
                )
            _check_length(len(path))
            legal = node.legal_actions()
            if not node.chance_probs and len(legal) != 1:
                yield probability, path, new_information, node
                continue
            for action in reversed(legal):
                child_probability = probability * node.chance_probs.get(action, 1.0)
                stack.append(
                    (child_probability, (*path, action), new_information, node.child(action))
                )

    def _new_information(self, node: Node, seat: int) -> str:
        return node.new_information(seat) + (self._peek(node, seat) if self._peek else "")

    def _graph_node(self, node: Node, depth: int) -> DecisionNode | TerminalNode:
        assert node.game
        seat = node.to_act
        if seat is None:
            terminal = TerminalNode(tuple(node.game.win_shares().tolist()))
            return self._nodes.setdefault(repr(terminal), terminal)
        # What the table remembers is no part of a position, and changes nothing that follows.
        key = repr(node.game.position())
        if key not in self._nodes:
            if depth > _MAX_DEPTH or len(self._nodes) > _MAX_POSITIONS:
                raise TooLargeError("these rules have too many positions to write out their tree")
            edges = {
                action: self.edges(node.child(action), (action,), depth + 1)
                for action in node.legal_actions()
            }
            first, *rest = (edge.target for action_edges in edges.values() for edge in action_edges)
            decided = isinstance(first, TerminalNode) and all(target is first for target in rest)
            size = 1 + sum(map(_subtree_size, edges.values()))
            self._nodes[key] = first if decided else DecisionNode(seat, edges, size)
        return self._nodes[key]


def _subtree_size(edges: list[Edge]) -> int:
    chance_nodes = 1 if len(edges) > 1 else 0
    return chance_nodes + sum(
        1 if isinstance(edge.target, TerminalNode) else edge.target.size for edge in edges
    )


def check_size(rules: GameRules, limit: int = MAX_NODES, margin: int = _ESTIMATE_MARGIN) -> Rules:
    """Refuse rules whose tree is clearly too large, without building it.

    The size is estimated from random paths, as in Knuth (1975), "Estimating the efficiency of
    backtrack programs".

    Returns:
        The same rules, typed as the card game's.

    Raises:
        TooLargeError: If the estimate is beyond `margin` times `limit`, a game can be very long,
            or the rules have effects or are not the card game's.
    """
    if not isinstance(check_rules(rules), Rules):
        raise TooLargeError("only the card game has rules that are small enough")
    rules = cast(Rules, rules)
    if reason := why_no_tree(rules):
        raise TooLargeError(reason)
    limit = check_integer("limit", limit, 1, 10**9)
    rng = random.Random(0)
    total = 0.0
    for _ in range(_PROBES):
        node = Node(rules)
        width = 1.0
        moves = itertools.count()
        while actions := node.legal_actions():
            _check_length(next(moves))
            width *= len(actions)
            if len(actions) > 1:
                total += width
            if total > _PROBES * margin * limit:
                raise _too_large(limit)
            node = node.child(rng.choice(actions))
    return rules


def _check_length(moves: int) -> None:
    if moves > _MAX_MOVES:
        raise TooLargeError(f"a game under these rules can take more than {_MAX_MOVES:,} moves")


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"the tree of these rules has more than {limit:,} nodes")
