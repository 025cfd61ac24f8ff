"""A game tree in sequence form: flat arrays over which a best response takes milliseconds.

A *sequence* is the list of one seat's own choices so far. With perfect recall its last choice
identifies it, so each legal action of each information set is one sequence. See von Stengel (1996),
"Efficient computation of behavior strategies".
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Doubles, Ints
from mutant_env.errors import InputError
from mutant_env.mutants.extensive.position_graph import TerminalNode
from mutant_env.mutants.extensive.tree import ChanceNode, Tree
from mutant_env.step_result import rewards_from_win_shares

# For each of a tree's information states, the probability of each of its actions.
Strategy = Sequence[Sequence[float]]
# The sequence of a seat that has not chosen yet.
EMPTY = 0


class Level(NamedTuple):
    """The information sets at which one seat has made the same number of choices.

    Attributes:
        info_sets: Their indices in the tree.
        parents: For each, the sequence that leads to it.
        widths: For each, the number of its legal actions.
        sequences: The sequences that end in those actions, one information set after another.
        starts: Where each information set begins in `sequences`.
    """

    info_sets: Ints
    parents: Ints
    widths: Ints
    sequences: Ints
    starts: Ints


class SequenceForm:
    """The sequences and the leaves of a tree, as arrays. Get one with `sequence_form`.

    A *policy* is an array with an entry for each sequence: the probability of its last action. The
    entry of `EMPTY` is 1. A *plan*, or realisation plan, holds the product along each sequence.

    Attributes:
        size: The number of sequences of all seats, with `EMPTY`, which they share.
        starts: The first sequence of each information set. The others follow in order.
        widths: The number of legal actions in each information set.
        parents: The sequence that leads to each information set.
        actions: The last action of each sequence.
        levels: For each seat, its information sets by depth, from the first choice on.
        leaf_sequences: Each seat's sequence at each leaf, with shape (players, leaves).
        win_shares: Each seat's share of the win at each leaf, times the probability that chance
            gives the leaf, with shape (players, leaves).
        rewards: The same for rewards.
    """

    def __init__(self, tree: Tree) -> None:
        legal = [info_set.actions for info_set in tree.info_sets]
        self.widths: Ints = np.array([len(actions) for actions in legal], np.int64)
        self.starts: Ints = 1 + np.cumsum(self.widths) - self.widths
        self.actions: Ints = np.array([0, *itertools.chain.from_iterable(legal)], np.int64)
        self.size = len(self.actions)
        self.parents, depths, self.leaf_sequences, self.win_shares = self._walk(tree)
        self.rewards: Doubles = np.ascontiguousarray(rewards_from_win_shares(self.win_shares.T).T)
        seats = np.array([info_set.seat for info_set in tree.info_sets], np.int64)
        self.levels = [
            [
                self._level(np.flatnonzero((seats == seat) & (depths == depth)))
                for depth in np.unique(depths[seats == seat])
            ]
            for seat in range(tree.rules.players)
        ]

    def _walk(self, tree: Tree) -> tuple[Ints, Ints, Ints, Doubles]:
        """Find the information sets' parents and depths, and the leaves' sequences and shares."""
        starts = self.starts.tolist()
        parents, depths = [EMPTY] * len(starts), [0] * len(starts)
        lengths = [0] * self.size
        leaf_sequences, leaf_chances, leaf_shares = [], [], []
        stack = [(1.0, (EMPTY,) * tree.rules.players)]
        for node in tree.nodes:
            chance, latest = stack.pop()
            if isinstance(node, TerminalNode):
                if any(node.win_shares):  # An unfinished game pays nothing.
                    leaf_sequences.append(latest)
                    leaf_chances.append(chance)
                    leaf_shares.append(node.win_shares)
            elif isinstance(node, ChanceNode):
                stack += [(chance * share, latest) for share in reversed(node.probabilities)]
            else:
                seat, _, actions, _ = tree.info_sets[node]
                parents[node], depths[node] = latest[seat], lengths[latest[seat]]
                for sequence in reversed(range(starts[node], starts[node] + len(actions))):
                    lengths[sequence] = depths[node] + 1
                    stack.append((chance, (*latest[:seat], sequence, *latest[seat + 1 :])))
        shape = (len(leaf_chances), tree.rules.players)
        return (
            np.array(parents, np.int64),
            np.array(depths, np.int64),
            np.array(leaf_sequences, np.int64).reshape(shape).T.copy(),
            np.array(leaf_shares).reshape(shape).T.copy() * leaf_chances,
        )

    def _level(self, info_sets: Ints) -> Level:
        widths = self.widths[info_sets]
        starts = np.cumsum(widths) - widths
        sequences = np.repeat(self.starts[info_sets] - starts, widths) + np.arange(widths.sum())
        return Level(info_sets, self.parents[info_sets], widths, sequences, starts)

    def policy(self, strategy: Strategy) -> Doubles:
        """Flatten a strategy into a policy, or raise `InputError` if it does not fit the tree."""
        if [len(row) for row in strategy] != self.widths.tolist():
            raise InputError("a strategy has a row for each choice, with a number for each action")
        policy = np.array([1.0, *itertools.chain.from_iterable(strategy)])
        if not (np.all(policy >= 0) and np.all(np.abs(self._totals(policy) - 1) < 1e-6)):
            raise InputError("the probabilities in each row of a strategy must add up to 1")
        return policy

    def strategy(self, policy: Doubles) -> list[list[float]]:
        """Cut a policy into a row for each information set."""
        values = policy.tolist()
        bounds = zip(self.starts.tolist(), self.widths.tolist(), strict=True)
        return [values[start : start + width] for start, width in bounds]

    def normalized(self, weights: Doubles) -> Doubles:
        """Return the policy that is proportional to `weights`, and uniform where all are 0."""
        totals = self._totals(weights)
        policy = np.append(1.0, np.repeat(1 / self.widths, self.widths))
        np.divide(weights, totals, out=policy, where=totals > 0)
        return policy

    def _totals(self, weights: Doubles) -> Doubles:
        """Return, for each sequence, the sum of the weights in its information set."""
        totals = np.add.reduceat(weights, np.append(EMPTY, self.starts))
        return np.repeat(totals, np.append(1, self.widths))

    def plan(self, policy: Doubles) -> Doubles:
        """Return the probability that each sequence is played, if the others and chance allow."""
        plan = policy.copy()
        for level in itertools.chain.from_iterable(self.levels):
            plan[level.sequences] *= np.repeat(plan[level.parents], level.widths)
        return plan

    def leaf_values(self, seat: int, plan: Doubles, payoffs: Doubles) -> Doubles:
        """Return what each of the seat's sequences earns at the leaves that it reaches directly.

        Args:
            seat: The seat whose sequences are valued.
            plan: The plan that all the other seats follow.
            payoffs: `rewards` or `win_shares`.
        """
        weights = payoffs[seat]
        for other, sequences in enumerate(self.leaf_sequences):
            if other != seat:
                weights = weights * plan[sequences]
        return np.bincount(self.leaf_sequences[seat], weights, self.size).astype(np.float64)

    def best_response_values(self, seat: int, plan: Doubles, payoffs: Doubles) -> Doubles:
        """Return the counterfactual value of each of the seat's sequences, with best play after it.

        The arguments are those of `leaf_values`. The entry of `EMPTY` is the best response's value.
        """
        values = self.leaf_values(seat, plan, payoffs)
        for level in reversed(self.levels[seat]):
            best = np.maximum.reduceat(values[level.sequences], level.starts)
            np.add.at(values, level.parents, best)
        return values

    def best_payoffs(self, policy: Doubles, payoffs: Doubles) -> list[float]:
        """Return the value of each seat's best response, when all the others play the policy."""
        plan = self.plan(policy)
        seats = range(len(payoffs))
        return [float(self.best_response_values(seat, plan, payoffs)[EMPTY]) for seat in seats]

    def best_responses(self, policy: Doubles) -> Doubles:
        """Return the policy in which each seat plays its best response to the given one."""
        plan = self.plan(policy)
        is_best = np.zeros(self.size)
        for seat, levels in enumerate(self.levels):
            values = self.best_response_values(seat, plan, self.rewards)
            for level in levels:
                best = np.maximum.reduceat(values[level.sequences], level.starts)
                is_best[level.sequences] = values[level.sequences] == np.repeat(best, level.widths)
        return self.normalized(is_best)

    def expected_rewards(self, policy: Doubles, others: Doubles) -> list[float]:
        """Return each seat's reward if it alone plays `policy`, and the rest play `others`."""
        own_plan, other_plan = self.plan(policy), self.plan(others)
        seats = range(len(self.levels))
        return [
            float(self.leaf_values(seat, other_plan, self.rewards) @ own_plan) for seat in seats
        ]


@functools.lru_cache(maxsize=4)
def sequence_form(tree: Tree) -> SequenceForm:
    """Return a tree's sequence form, which is made only once."""
    return SequenceForm(tree)
