"""Rules as input."""

import numpy as np
import pytest

from mutant_env import Rules
from mutant_env.mutants import constants, rule_features
from mutant_env.mutants.state import rules_record
from support import random_rules


def test_every_switch_is_in_them():
    switches = {name.split()[0] for name in rule_features.features_by_switch(Rules())}
    assert switches == set(Rules.model_fields)


def test_they_are_equal_just_when_the_engine_gets_the_same_rules():
    all_rules = [random_rules(seed, players=2 + seed % 15) for seed in range(200)]
    all_rules += [Rules(teams=[0, 1]), Rules(teams=[7, 3]), Rules(starting_hand=[1, 1]), Rules()]
    pairs = {(rules.features().tobytes(), rules_record(rules).tobytes()) for rules in all_rules}
    assert len(pairs) == len(dict(pairs)) == len({record for _, record in pairs}) == 201
    arrays = np.stack([rules.features() for rules in all_rules])
    assert (arrays.dtype, arrays.min(), arrays.max()) == (np.float32, 0, 1)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("max_rounds", constants.MAX_ROUNDS),
        ("hand_limit", constants.MAX_COUNT),
        ("deck", constants.MAX_CARDS),
    ],
)
def test_the_largest_counts_still_differ_in_32_bits(name, most):
    arrays = {Rules(**{name: count}).features().tobytes() for count in range(most - 40, most + 1)}
    assert len(arrays) == 41


def test_no_limit_on_pushes_is_not_a_limit_of_none():
    assert (Rules(max_pushes=0).features() != Rules().features()).any()
