"""Drawing editions, and the kinds of effect that are held out."""

import pytest

import mutant_agents
from mutant_env import Batch, Rules, RulesError, draw_rules, is_held_out
from mutant_env.mutants import effect_words
from mutant_env.mutants.variants.held_out import HELD_OUT_EFFECTS


def kinds(rules):
    return {(effect.when, effect.do) for effect in rules.effects}


@pytest.fixture(scope="module")
def training_draws():
    return [draw_rules(seed, editions=True, players=4) for seed in range(250)]


def test_training_meets_every_event_action_and_switch_but_no_held_out_kind(training_draws):
    met = set().union(*map(kinds, training_draws))
    assert met.isdisjoint(HELD_OUT_EFFECTS)
    assert {when for when, _ in met} == set(effect_words.WHEN_NAMES)
    assert {action for _, action in met} == set(effect_words.DO_NAMES)
    assert not any(map(is_held_out, training_draws))
    for name in ("beats", "patchable", "reach"):
        assert any(getattr(rules, name) != getattr(Rules(), name) for rules in training_draws)
    for name in ("hand_limits", "vat_sizes", "goal_shares"):
        assert any(len(set(getattr(rules, name))) > 1 for rules in training_draws)


@pytest.mark.parametrize("options", [{"editions": True}, {"split": "effects"}], ids=str)
def test_a_held_out_edition_has_a_held_out_kind_of_effect(options):
    draws = [draw_rules(seed, held_out=True, players=3, **options) for seed in range(60)]
    assert all(kinds(rules) & HELD_OUT_EFFECTS for rules in draws)
    assert all(is_held_out(rules) and is_held_out(rules, split="effects") for rules in draws)
    assert set().union(*map(kinds, draws)) >= HELD_OUT_EFFECTS


def test_the_effects_split_holds_out_nothing_else():
    assert is_held_out(Rules(deck=55))
    assert not is_held_out(Rules(deck=55), split="effects")


def test_neither_a_name_nor_an_idle_switch_moves_an_edition_across_the_split():
    loot = {"when": "wall_falls", "do": "steal_fev"}
    sides = set()
    for deck in range(40, 90):
        plain = Rules(deck=deck, patching=False, effects=[loot])
        twin = Rules(deck=deck, patching=False, effects=[loot | {"name": "Loot"}], reach=1)
        assert is_held_out(plain) == is_held_out(twin.model_copy(update={"patchable": "G"}))
        sides.add(is_held_out(plain))
    assert sides == {False, True}


def test_pins_hold_in_a_drawn_edition():
    rules = draw_rules(1, editions=True, hand_limit=[2, 3, 4], effects=[])
    assert (rules.hand_limits, rules.effects) == ((2, 3, 4), ())
    with pytest.raises(RulesError, match="editions must be"):
        draw_rules(editions="yes")


def test_drawn_editions_are_nearly_always_played_to_a_win(training_draws):
    won = 0
    for rules in training_draws[:100]:
        batch, agent = Batch(rules, size=1, deals=[0]), mutant_agents.load("heuristic-v1", rules)
        while not batch.done:
            result = batch.step(batch.ask(agent))
        won += result.win_shares.any()
    assert won >= 95


def test_a_pinned_effect_that_is_held_out_is_named():
    effects = [{"name": "Grab", "when": "wall_falls", "do": "steal_card"}]
    with pytest.raises(RulesError, match="Grab"):
        draw_rules(effects=effects)
    assert is_held_out(draw_rules(held_out=True, effects=effects))
