"""The whole tree of a small game, written out once so that solvers need not run the engine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.position_graph import (
    MAX_NODES,
    Edge,
    Peek,
    TerminalNode,
    root_edges,
)
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import GameRules


class InfoSet(NamedTuple):
    """An information state with more than one legal action."""

    seat: int
    text: str
    actions: list[int]
    # The way to the first of the histories that the seat cannot tell apart.
    example: tuple[int, ...]


class ChanceNode(NamedTuple):
    probabilities: tuple[float, ...]


@dataclass
class Tree:
    """It leaves out forced moves, and all that follows once the result cannot change."""

    rules: Rules
    # Depth first. A number stands for that one of the `choices`.
    nodes: list[int | ChanceNode | TerminalNode] = field(default_factory=list)
    info_sets: list[InfoSet] = field(default_factory=list)

    def examples(self) -> Iterator[Node]:
        """A node for each choice. Neighbours share most of their way, which is played once."""
        path = [Node(self.rules)]
        for choice in self.info_sets:
            for depth, action in enumerate(choice.example, 1):
                if depth == len(path) or path[depth].action != action:
                    path[depth:] = [path[depth - 1].child(action)]
            yield path[len(choice.example)]


def whole_tree(rules: GameRules, limit: int = MAX_NODES, peek: Peek | None = None) -> Tree:
    """Raises `TooLargeError` if it would have more than `limit` nodes."""
    start = root_edges(rules, limit, peek)
    tree = Tree(cast(Rules, rules))
    numbers: dict[str, int] = {}

    def write(ways: list[Edge], before: list[str], path: tuple[int, ...]) -> None:
        if len(ways) > 1:
            tree.nodes.append(ChanceNode(tuple(way.probability for way in ways)))
        for _, actions, seen, goal in ways:
            if isinstance(goal, TerminalNode):
                tree.nodes.append(goal)
                continue
            texts = [old + new for old, new in zip(before, seen, strict=True)]
            here, text = path + actions, texts[goal.seat]
            if text not in numbers:
                numbers[text] = len(tree.info_sets)
                tree.info_sets.append(InfoSet(goal.seat, text, list(goal.ways), here))
            tree.nodes.append(numbers[text])
            for onward in goal.ways.values():
                write(onward, texts, here)

    write(start, [Node(tree.rules).information_state(seat) for seat in range(rules.players)], ())
    return tree
