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
    """An information set at which the seat has more than one legal action.

    `text` is the seat's information state there.
    """

    seat: int
    text: str
    actions: list[int]
    # The actions that lead to the first of the histories that the seat cannot tell apart.
    example: tuple[int, ...]


class ChanceNode(NamedTuple):
    """A chance node, with the probability of each of its children."""

    probabilities: tuple[float, ...]


# Trees are compared by identity, so that what is computed from one can be cached.
@dataclass(eq=False)
class Tree:
    """A game tree, without forced moves and without all that follows once the result is fixed.

    Attributes:
        rules: The game's rules.
        nodes: The nodes in depth-first order. A decision is its index in `info_sets`.
        info_sets: The information sets, in the order in which they are first met.
    """

    rules: Rules
    nodes: list[int | ChanceNode | TerminalNode] = field(default_factory=list)
    info_sets: list[InfoSet] = field(default_factory=list)

    def examples(self) -> Iterator[Node]:
        """Yield a node of each information set. A path that neighbours share is played once."""
        path = [Node(self.rules)]
        for info_set in self.info_sets:
            for depth, action in enumerate(info_set.example, 1):
                if depth == len(path) or path[depth].action != action:
                    path[depth:] = [path[depth - 1].child(action)]
            yield path[len(info_set.example)]


def whole_tree(rules: GameRules, limit: int = MAX_NODES, peek: Peek | None = None) -> Tree:
    """Write out the whole tree of a small game, for exact solvers.

    Args:
        rules: Rules of the card game that are small enough, such as the miniature's.
        limit: The most nodes that the tree may have.
        peek: A function of a node and a seat, which returns text for what that seat learns there
            beyond what the rules show. It may depend only on the position.

    Returns:
        The tree, which `solve` and `best_rewards` take.

    Raises:
        InputError: If the tree would have more than `limit` nodes, or the rules are another game's.
    """
    start = root_edges(rules, limit, peek)
    tree = Tree(cast(Rules, rules))
    index_by_text: dict[str, int] = {}

    def append_subtree(
        edges: list[Edge], information_states: list[str], path: tuple[int, ...]
    ) -> None:
        if len(edges) > 1:
            tree.nodes.append(ChanceNode(tuple(edge.probability for edge in edges)))
        for _, actions, new_information, target in edges:
            if isinstance(target, TerminalNode):
                tree.nodes.append(target)
                continue
            texts = [
                old + new for old, new in zip(information_states, new_information, strict=True)
            ]
            target_path = path + actions
            text = texts[target.seat]
            if text not in index_by_text:
                index_by_text[text] = len(tree.info_sets)
                tree.info_sets.append(InfoSet(target.seat, text, list(target.edges), target_path))
            tree.nodes.append(index_by_text[text])
            for action_edges in target.edges.values():
                append_subtree(action_edges, texts, target_path)

    root = Node(tree.rules)
    append_subtree(start, [root.information_state(seat) for seat in range(rules.players)], ())
    return tree
