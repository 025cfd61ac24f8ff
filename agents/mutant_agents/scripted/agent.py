"""The scripted players behind the agent protocol."""

import numpy as np

from mutant_agents.scripted.heuristic import choose_by_value
from mutant_agents.scripted.simple import choose_by_rule
from mutant_agents.scripted.weights import WEIGHTS, frozen_weights
from mutant_env import CheckedAgent, InputError, Rules, RulesError
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record


class Builder(CheckedAgent):
    """A rule-based agent that builds, and pushes only for a sure hit or to clear a useless hand."""

    raids = False

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        super().__init__(check_card_rules(rules), seed)
        self._rules = rules_record(rules)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return the best legal action for each row, with ties broken by the row's seed."""
        actions = np.empty(len(masks), np.int64)
        _choose_rows_by_rule(self._rules, self.raids, observations, masks, seeds, actions)
        return actions


class Raider(Builder):
    """A rule-based agent that builds like `Builder`, but pushes whenever the push may succeed."""

    raids = True


class Heuristic(CheckedAgent):
    """An agent that counts cards, remembers walls, bluffs with its mix and helps teammates.

    Args:
        rules: Rules of the card game.
        seed: Seeds the choices of rows that come without seeds of their own.
        weights: One record, as `weights_record` makes it. The default is the set in `heuristic-v1`
            for this kind of table.
    """

    def __init__(self, rules: Rules, seed: int = 0, weights: Records | None = None) -> None:
        super().__init__(check_card_rules(rules), seed)
        self._rules = rules_record(rules)
        self._weights = frozen_weights(rules) if weights is None else _checked_weights(weights)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return the legal action with the highest estimated value for each row."""
        actions = np.empty(len(masks), np.int64)
        scores = np.empty(masks.shape[1])
        _choose_rows_by_value(
            self._rules, self._weights, observations, masks, seeds, scores, actions
        )
        return actions


def check_card_rules(rules: object) -> Rules:
    """Return `rules` if they are the card game's, and else raise `RulesError`.

    Compiled code would read another game's observations as the card game's.
    """
    if not isinstance(rules, Rules):
        raise RulesError(f"expected mutant_env.Rules(...), not {rules!r:.80}")
    return rules


def _checked_weights(weights: object) -> Records:
    if not isinstance(weights, np.ndarray) or (weights.dtype, weights.shape) != (WEIGHTS, (1,)):
        raise InputError("weights must be one record, as scripted.weights.weights_record makes it")
    record = weights.copy()
    if not np.isfinite(record.view(np.float64)).all():
        raise InputError("weights must be finite")
    return record


@compiled
def _choose_rows_by_rule(
    rules: Records, raids: bool, observations: Floats, masks: Masks, seeds: Ints, actions: Ints
) -> None:
    for row in range(len(masks)):
        actions[row] = choose_by_rule(rules[0], observations[row], masks[row], seeds[row], raids)


@compiled
def _choose_rows_by_value(
    rules: Records,
    weights: Records,
    observations: Floats,
    masks: Masks,
    seeds: Ints,
    scores: Doubles,
    actions: Ints,
) -> None:
    for row in range(len(masks)):
        actions[row] = choose_by_value(
            rules[0], weights[0], observations[row], masks[row], seeds[row], scores
        )
