"""The scripted players behind the agent protocol."""

import numpy as np

from mutant_agents.scripted.heuristic import choose_by_value
from mutant_agents.scripted.simple import choose_simply
from mutant_agents.scripted.weights import WEIGHTS, frozen_weights
from mutant_env import CheckedAgent, InputError, Rules, RulesError
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record


class Builder(CheckedAgent):
    """Races, and pushes only for a sure hit or to clear a useless hand."""

    raids = False

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        super().__init__(check_card_rules(rules), seed)
        self._rules = rules_record(rules)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = np.empty(len(masks), np.int64)
        _choose_rows_simply(self._rules, self.raids, observations, masks, seeds, actions)
        return actions


class Raider(Builder):
    """Builds like `Builder`, but pushes whenever the push may succeed."""

    raids = True


class Heuristic(CheckedAgent):
    """Counts cards, remembers walls, bluffs with its mix and helps teammates."""

    def __init__(self, rules: Rules, seed: int = 0, weights: Records | None = None) -> None:
        super().__init__(check_card_rules(rules), seed)
        self._rules = rules_record(rules)
        self._weights = frozen_weights(rules) if weights is None else _checked_weights(weights)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = np.empty(len(masks), np.int64)
        scores = np.empty(masks.shape[1])
        _choose_rows_by_value(
            self._rules, self._weights, observations, masks, seeds, scores, actions
        )
        return actions


def check_card_rules(rules: object) -> Rules:
    """Compiled code would read another game's observations as the card game's."""
    if not isinstance(rules, Rules):
        raise RulesError(f"expected mutant_env.Rules(...), not {rules!r:.80}")
    return rules


def _checked_weights(weights: object) -> Records:
    if not isinstance(weights, np.ndarray) or (weights.dtype, weights.shape) != (WEIGHTS, (1,)):
        raise InputError("weights must be one record, as scripted.weights.as_record makes it")
    record = weights.copy()
    if not np.isfinite(record.view(np.float64)).all():
        raise InputError("weights must be finite")
    return record


@compiled
def _choose_rows_simply(
    rules: Records, raids: bool, observations: Floats, masks: Masks, seeds: Ints, actions: Ints
) -> None:
    for row in range(len(masks)):
        actions[row] = choose_simply(rules[0], observations[row], masks[row], seeds[row], raids)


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
