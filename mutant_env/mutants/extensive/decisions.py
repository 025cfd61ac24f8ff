"""All that an agent is given at the decisions of a tree, as arrays that are made only once."""

import functools
from collections.abc import Iterator

import numpy as np

from mutant_env.arrays import Bools, Events, Floats, Ints, Masks
from mutant_env.mutants.constants import NONE
from mutant_env.mutants.events import EVENT_FIELDS
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.tree import Tree
from mutant_env.mutants.layout import observation_size
from mutant_env.protocol import PASS


class Decisions:
    """The observation, mask and history of each decision. Get one with `decisions_of`.

    The decisions include forced discards, which the tree leaves out. An agent is asked for them,
    so they can change its memory.

    Attributes:
        observations: The distinct observations, of which there are far fewer than decisions.
        masks: The action mask that goes with each.
        rows: For each decision, its row in `observations` and `masks`.
        by_info_set: For each information set, the forced decisions since the seat's last choice,
            and then the choice itself. Each row is padded in front with `NONE`.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        row_by_observation: dict[bytes, int] = {}
        masks: list[Masks] = []
        rows, counts = [], []
        for nodes in decision_nodes(tree):
            counts.append(len(nodes))
            for node in nodes:
                assert node.game
                observation = node.game.observe(node.to_act or 0).tobytes()
                if observation not in row_by_observation:
                    row_by_observation[observation] = len(masks)
                    masks.append(node.game.action_mask())
                rows.append(row_by_observation[observation])
        observations = np.frombuffer(b"".join(row_by_observation), np.float32)
        self.observations: Floats = observations.reshape(-1, observation_size(tree.rules.players))
        self.masks: Masks = np.array(masks, np.int8).reshape(-1, tree.rules.action_count)
        self.rows: Ints = np.array(rows, np.int64)
        is_decision = _last_places(counts, at_least=1)
        self.by_info_set: Ints = np.full(is_decision.shape, NONE)
        self.by_info_set[is_decision] = np.arange(len(rows))

    def latest_events(self, decisions: Ints, count: int) -> Events:
        """Return the last `count` events before each decision, as `Batch.history` does."""
        events = self._histories[decisions, -count:]
        return np.pad(events, ((0, 0), (count - events.shape[1], 0), (0, 0)))

    @functools.cached_property
    def _histories(self) -> Events:
        """Each decision's whole history, padded in front. Few agents read it, so it waits."""
        histories = [
            node.history(node.to_act or 0) for nodes in decision_nodes(self._tree) for node in nodes
        ]
        is_event = _last_places([len(history) for history in histories], at_least=0)
        padded = np.zeros((*is_event.shape, len(EVENT_FIELDS)), np.int8)
        padded[is_event] = np.concatenate(histories)
        return padded


@functools.lru_cache(maxsize=4)
def decisions_of(tree: Tree) -> Decisions:
    """Return a tree's decisions, which are made only once."""
    return Decisions(tree)


def decision_nodes(tree: Tree) -> Iterator[list[Node]]:
    """Yield, for each information set, the nodes at which its seat is asked since its last choice.

    Those are its forced discards, and last a node of the set itself. Nobody is asked for a forced
    pass.
    """
    for example in tree.examples():
        nodes = [example]
        ancestor = example.parent
        while ancestor:
            if ancestor.to_act == example.to_act:
                legal = ancestor.legal_actions()
                if len(legal) > 1:
                    break
                if legal != [PASS]:
                    nodes.append(ancestor)
            ancestor = ancestor.parent
        yield nodes[::-1]


def _last_places(counts: list[int], at_least: int) -> Bools:
    """Return a matrix whose rows end in these numbers of True, with at least this many columns."""
    width = max([at_least, *counts])
    return np.arange(width) >= width - np.array(counts, np.int64)[:, None]
