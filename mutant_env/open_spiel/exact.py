"""Equilibria and best responses of small games, by OpenSpiel's compiled solvers.

They get a copy of the tree in Gambit's format, which is far faster than calling back into Python.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from mutant_env.errors import InputError, check_integer
from mutant_env.mutants.extensive.position_graph import TerminalNode
from mutant_env.mutants.extensive.tree import ChanceNode, Tree
from mutant_env.step_result import rewards_from_win_shares

# For each of a tree's choices, the probability of each of its actions.
Strategy = Sequence[Sequence[float]]
_Payoffs = Callable[[tuple[float, ...]], Sequence[float]]
_CHECK_EVERY = 25


class Solution(NamedTuple):
    strategy: Strategy
    exploitability: float
    # Seat 0's expected reward when both seats play it.
    value: float
    iterations: int


def solve(tree: Tree, target: float = 0.001, iterations: int = 10_000) -> Solution:
    """Run CFR+ until the exploitability is under `target`, or for that many iterations."""
    if tree.rules.players != 2:
        raise InputError(f"only two players have one answer, not {tree.rules.players}")
    if not isinstance(target, int | float) or not target > 0:
        raise InputError(f"target must be a number above 0, not {target!r:.80}")
    game = _as_game(tree, _rewards)
    solver = pyspiel.CFRPlusSolver(game)
    for done in range(1, check_integer("iterations", iterations, 1, 10**9) + 1):
        solver.evaluate_and_update_policy()
        if done % _CHECK_EVERY == 0 or done == iterations:
            policy = solver.tabular_average_policy()
            if (gap := pyspiel.exploitability(game, policy)) < target:
                break
    table = policy.policy_table()
    strategy = [[share for _, share in sorted(table[key])] for key in _keys(tree)]
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    return Solution(strategy, gap, value, done)


def best_rewards(tree: Tree, strategy: Strategy) -> list[float]:
    """For each seat, the most that it can expect if all the others play the strategy."""
    return _best(tree, strategy, _rewards)


def best_win_rates(tree: Tree, strategy: Strategy) -> list[float]:
    """The same for a seat that cares only for winning, and not whether it loses."""
    return _best(tree, strategy, lambda win_shares: win_shares)


def _best(tree: Tree, strategy: Strategy, payoffs: _Payoffs) -> list[float]:
    if tree.rules.side_count < tree.rules.players:
        raise InputError("a best response is that of one seat, so it takes rules without teams")
    if [len(row) for row in strategy] != [len(choice.actions) for choice in tree.info_sets]:
        raise InputError("a strategy has a row for each choice, with a number for each action")
    if not all(min(row) >= 0 and abs(sum(row) - 1) < 1e-6 for row in strategy):
        raise InputError("the probabilities in each row of a strategy must add up to 1")
    game = _as_game(tree, payoffs)
    table = {key: list(enumerate(row)) for key, row in zip(_keys(tree), strategy, strict=True)}
    return [
        pyspiel.TabularBestResponse(game, seat, table).value_from_state(game.new_initial_state())
        for seat in range(tree.rules.players)
    ]


def _rewards(win_shares: tuple[float, ...]) -> list[float]:
    return list(map(float, rewards_from_win_shares(np.array(win_shares))))


def _keys(tree: Tree) -> list[str]:
    """What OpenSpiel calls each choice of the copy."""
    numbered = zip(tree.info_sets, _numbers(tree), strict=True)
    return [f"{each.seat}-{each.seat}-{number}-" for each, number in numbered]


def _numbers(tree: Tree) -> list[int]:
    """The format counts each seat's choices apart."""
    counters = [itertools.count(1) for _ in range(tree.rules.players)]
    return [next(counters[choice.seat]) for choice in tree.info_sets]


def _as_game(tree: Tree, payoffs: _Payoffs) -> Any:
    numbers = _numbers(tree)

    # OpenSpiel numbers actions by name, and expects them in that order. So a name is a place.
    @functools.lru_cache(maxsize=None, typed=True)
    def line(node: int | ChanceNode | TerminalNode) -> str:
        if isinstance(node, TerminalNode):
            return f't "" 1 "" {{ {" ".join(map(repr, payoffs(node.win_shares)))} }}'
        if isinstance(node, ChanceNode):
            odds = " ".join(f'"{at}" {each!r}' for at, each in enumerate(node.probabilities))
            return f'c "" 1 "" {{ {odds} }} 0'
        choice = tree.info_sets[node]
        actions = " ".join(f'"{at}"' for at in range(len(choice.actions)))
        return f'p "" {choice.seat + 1} {numbers[node]} "" {{ {actions} }} 0'

    seats = " ".join(f'"{seat}"' for seat in range(tree.rules.players))
    lines = [f'EFG 2 R "mutants" {{ {seats} }}', *map(line, tree.nodes)]
    return pyspiel.load_efg_game("\n".join(lines) + "\n")
