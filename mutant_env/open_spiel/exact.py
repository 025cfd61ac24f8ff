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

# For each of a tree's information states, the probability of each of its actions.
Strategy = Sequence[Sequence[float]]
_Payoffs = Callable[[tuple[float, ...]], Sequence[float]]
_ITERATIONS_PER_CHECK = 25


class Solution(NamedTuple):
    """An approximate Nash equilibrium, as `solve` returns it.

    Attributes:
        strategy: For each of the tree's information states, the probability of each legal action.
        exploitability: The best response's expected reward, averaged over the seats. It is 0 at an
            equilibrium.
        value: Seat 0's expected reward when both seats play the strategy.
        iterations: How many iterations were run.
    """

    strategy: Strategy
    exploitability: float
    value: float
    iterations: int


def solve(tree: Tree, target: float = 0.001, iterations: int = 10_000) -> Solution:
    """Approximate a Nash equilibrium of a small two-player game with CFR+.

    See Tammelin (2014), "Solving large imperfect information games using CFR+".

    Args:
        tree: The game, from `whole_tree`.
        target: Stop once the exploitability is below this.
        iterations: Stop after this many iterations, whatever the exploitability is.

    Returns:
        The average strategy, with its exploitability and its value.

    Raises:
        InputError: If the rules are not for two players, or an argument is out of range.

    Example:
        >>> from mutant_env import Rules
        >>> from mutant_env.open_spiel import solve, whole_tree
        >>> vat = {"walls_per_vat": 1, "starting_walls": 1, "starting_hand": 0}
        >>> rules = Rules(**vat, deck=[2, 1, 2], mutants_to_win=1, max_rounds=1, mixing=False)
        >>> solve(whole_tree(rules), target=0.01).exploitability < 0.01
        True
    """
    if tree.rules.players != 2:
        raise InputError(f"only two players have one answer, not {tree.rules.players}")
    if not isinstance(target, int | float) or not target > 0:
        raise InputError(f"target must be a number above 0, not {target!r:.80}")
    game = _to_efg_game(tree, _rewards)
    solver = pyspiel.CFRPlusSolver(game)
    for iteration in range(1, check_integer("iterations", iterations, 1, 10**9) + 1):
        solver.evaluate_and_update_policy()
        if iteration % _ITERATIONS_PER_CHECK == 0 or iteration == iterations:
            policy = solver.tabular_average_policy()
            exploitability = pyspiel.exploitability(game, policy)
            if exploitability < target:
                break
    table = policy.policy_table()
    strategy = [
        [probability for _, probability in sorted(table[key])] for key in _info_set_keys(tree)
    ]
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    return Solution(strategy, exploitability, value, iteration)


def best_rewards(tree: Tree, strategy: Strategy) -> list[float]:
    """Compute the value of each seat's exact best response to a strategy.

    Args:
        tree: The game, from `whole_tree`. Its rules must have no teams.
        strategy: For each of the tree's information states, the probability of each legal action.

    Returns:
        For each seat, the highest reward that it can expect if all the others play the strategy.

    Raises:
        InputError: If the rules have teams, or the strategy does not fit the tree.
    """
    return _best_response_values(tree, strategy, _rewards)


def best_win_rates(tree: Tree, strategy: Strategy) -> list[float]:
    """Compute each seat's best response to a strategy, if only its wins count and not its losses.

    Args:
        tree: The game, from `whole_tree`. Its rules must have no teams.
        strategy: For each of the tree's information states, the probability of each legal action.

    Returns:
        For each seat, the highest win share that it can expect if the others play the strategy.

    Raises:
        InputError: If the rules have teams, or the strategy does not fit the tree.
    """
    return _best_response_values(tree, strategy, lambda win_shares: win_shares)


def _best_response_values(tree: Tree, strategy: Strategy, payoffs: _Payoffs) -> list[float]:
    if tree.rules.side_count < tree.rules.players:
        raise InputError("a best response is that of one seat, so it takes rules without teams")
    if [len(row) for row in strategy] != [len(info_set.actions) for info_set in tree.info_sets]:
        raise InputError("a strategy has a row for each choice, with a number for each action")
    if not all(min(row) >= 0 and abs(sum(row) - 1) < 1e-6 for row in strategy):
        raise InputError("the probabilities in each row of a strategy must add up to 1")
    game = _to_efg_game(tree, payoffs)
    table = {
        key: list(enumerate(row)) for key, row in zip(_info_set_keys(tree), strategy, strict=True)
    }
    return [
        pyspiel.TabularBestResponse(game, seat, table).value_from_state(game.new_initial_state())
        for seat in range(tree.rules.players)
    ]


def _rewards(win_shares: tuple[float, ...]) -> list[float]:
    return list(map(float, rewards_from_win_shares(np.array(win_shares))))


def _info_set_keys(tree: Tree) -> list[str]:
    """List the names that OpenSpiel gives the tree's information states in the EFG game."""
    numbered = zip(tree.info_sets, _info_set_numbers(tree), strict=True)
    return [f"{info_set.seat}-{info_set.seat}-{number}-" for info_set, number in numbered]


def _info_set_numbers(tree: Tree) -> list[int]:
    """Number the information states from 1 for each seat, as the EFG format does."""
    counters = [itertools.count(1) for _ in range(tree.rules.players)]
    return [next(counters[info_set.seat]) for info_set in tree.info_sets]


def _to_efg_game(tree: Tree, payoffs: _Payoffs) -> Any:
    """Write the tree in Gambit's extensive-form format (EFG), and load it as an OpenSpiel game."""
    numbers = _info_set_numbers(tree)

    # OpenSpiel numbers actions by name, and expects them in that order. So each is named
    # after its index.
    @functools.lru_cache(maxsize=None, typed=True)
    def line(node: int | ChanceNode | TerminalNode) -> str:
        if isinstance(node, TerminalNode):
            return f't "" 1 "" {{ {" ".join(map(repr, payoffs(node.win_shares)))} }}'
        if isinstance(node, ChanceNode):
            outcomes = " ".join(
                f'"{index}" {probability!r}' for index, probability in enumerate(node.probabilities)
            )
            return f'c "" 1 "" {{ {outcomes} }} 0'
        info_set = tree.info_sets[node]
        actions = " ".join(f'"{index}"' for index in range(len(info_set.actions)))
        return f'p "" {info_set.seat + 1} {numbers[node]} "" {{ {actions} }} 0'

    seats = " ".join(f'"{seat}"' for seat in range(tree.rules.players))
    lines = [f'EFG 2 R "mutants" {{ {seats} }}', *map(line, tree.nodes)]
    return pyspiel.load_efg_game("\n".join(lines) + "\n")
