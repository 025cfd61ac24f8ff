"""Rules as input."""

import random

import numpy as np
import pytest

from mutant_env import Effect, Rules
from mutant_env.mutants import constants, rule_features
from mutant_env.mutants.state import rules_record
from support import SECOND_EDITION, random_edition, random_effect, random_rules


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


def test_editions_add_entries_at_the_end_that_are_zero_for_other_rules():
    assert not any(random_rules(seed).features()[87:].any() for seed in range(50))
    edition = Rules(**SECOND_EDITION | {"mutants_to_win": 3, "beats": {"H": ""}, "reach": 1})
    assert (edition.features()[:87] == Rules(teams="2v1").features()[:87]).all()


def test_they_tell_editions_apart():
    rng = random.Random(0)
    effects = {random_effect(rng, range(4)).model_copy(update={"name": None}) for _ in range(300)}
    first, second = Effect(when="mix", do="draw"), Effect(when="mix", do="discard")
    lists = [*([effect] for effect in effects), [first, second], [second, first], [first] * 16]
    editions = {Rules(players=4, effects=effects) for effects in lists}
    editions |= {random_edition(seed, effects=[]) for seed in range(100)}
    editions |= {Rules(hand_limit=limits) for limits in ([1, 3], [3, 1], 2)}
    arrays = np.stack([rules.features() for rules in editions])
    assert len(np.unique(arrays, axis=0)) == len(editions)
    assert (arrays.min(), arrays.max()) == (0, 1)


def test_an_effect_has_the_same_entries_wherever_it_stands_and_whatever_its_name():
    def blocks(*effects):
        features = rule_features.features_by_switch(Rules(effects=effects))
        return np.reshape(features["effects"], (16, -1)), features["effects in sum"]

    loot, reward = Effect(when="wall_falls", do="steal_fev"), Effect(when="patch", do="draw")
    (one, one_sum), (other, other_sum) = (
        blocks(loot, reward),
        blocks(reward, loot.model_copy(update={"name": "Loot"})),
    )
    assert (one[:2] == other[1::-1]).all()
    assert one_sum == other_sum
