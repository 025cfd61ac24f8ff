"""Equilibria and best responses of small games, computed on their sequence form."""

from typing import NamedTuple

import numpy as np

from mutant_env.arrays import Doubles
from mutant_env.errors import InputError, check_integer
from mutant_env.mutants.extensive.sequence_form import SequenceForm, Strategy, sequence_form
from mutant_env.mutants.extensive.tree import Tree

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
    form = sequence_form(tree)
    regrets, plan_sum = np.zeros(form.size), np.zeros(form.size)
    policy = form.normalized(regrets)
    for iteration in range(1, check_integer("iterations", iterations, 1, 10**9) + 1):
        for seat in (0, 1):
            _update_regrets(form, seat, policy, regrets)
            policy = form.normalized(regrets)
        plan_sum += iteration * form.plan(policy)
        if iteration % _ITERATIONS_PER_CHECK == 0 or iteration == iterations:
            average = form.normalized(plan_sum)
            exploitability = float(np.mean(form.best_payoffs(average, form.rewards)))
            if exploitability < target:
                break
    value = form.expected_rewards(average, average)[0]
    return Solution(form.strategy(average), exploitability, value, iteration)


def _update_regrets(form: SequenceForm, seat: int, policy: Doubles, regrets: Doubles) -> None:
    """Add the seat's counterfactual regrets under the policy to `regrets`, and clip them at 0."""
    values = form.leaf_values(seat, form.plan(policy), form.rewards)
    for level in reversed(form.levels[seat]):
        action_values = values[level.sequences]
        state_values = np.add.reduceat(action_values * policy[level.sequences], level.starts)
        regrets[level.sequences] += action_values - np.repeat(state_values, level.widths)
        np.add.at(values, level.parents, state_values)
    np.maximum(regrets, 0, out=regrets)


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
    form = _form_without_teams(tree)
    return form.best_payoffs(form.policy(strategy), form.rewards)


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
    form = _form_without_teams(tree)
    return form.best_payoffs(form.policy(strategy), form.win_shares)


def _form_without_teams(tree: Tree) -> SequenceForm:
    if tree.rules.side_count < tree.rules.players:
        raise InputError("a best response is that of one seat, so it takes rules without teams")
    return sequence_form(tree)
