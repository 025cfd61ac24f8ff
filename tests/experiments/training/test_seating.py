"""The key `seating` says which sides the self-play learner holds, and whose wins it is paid."""

import numpy as np
import pytest

import mutant_agents
from mutant_env import Batch, InputError, Rules
from mutant_env.mutants.layout import observation_fields
from mutant_experiments import Config, train
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play.architectures import LEARNERS
from mutant_experiments.training.self_play.seating import (
    draw_learner_seats,
    mark_partners,
    pool_win_shares,
)


@pytest.mark.parametrize(
    ("seating", "seat_counts"), [("alone", {2}), ("pair", {4}), ("mixed", {2, 4})]
)
def test_the_learner_holds_whole_sides(seating, seat_counts):
    rules = Rules(teams="2v2v2")
    is_learner = draw_learner_seats(rules, seating, 500, np.random.default_rng(0))
    assert set(is_learner.sum(axis=1)) == seat_counts
    assert np.ptp(is_learner.mean(axis=0)) < 0.1
    assert all(len(set(zip(rules.sides, row, strict=True))) == 3 for row in is_learner)


def test_a_partner_is_flagged_as_an_ally_and_nothing_else_is_shown():
    before = Batch(Rules(players=4), 1, seed=0).observe(3).copy()
    after = before.copy()
    mark_partners(after, np.array([3]), np.array([[False, True, False, True]]))
    assert observation_fields(after)["ally"].tolist() == [[1, 0, 1, 0]]
    assert np.count_nonzero(after != before) == 1


def test_a_pair_is_paid_what_either_side_wins():
    wins = np.array([[1, 0, 0], [0, 0, 1], [0.5, 0, 0.5]])
    pooled = pool_win_shares(Rules(players=3), wins, np.array([[True, True, False]] * 3))
    assert pooled.tolist() == [[1, 1, 0], [0, 0, 1], [0.5, 0.5, 0.5]]


def test_a_pairs_critic_learns_the_chance_of_two_sides():
    rules = Rules(players=3, walls_per_vat=1, mutants_to_win=1)
    keys = {"learner": "self-play", "architecture": "flat", "opponents": "random", "network": [8]}
    keys |= {"lanes": 64, "rollout_steps": 32, "minibatch": 64, "learning_rate": 0.01}
    values = {}
    for seating in ("alone", "pair"):
        config = Config(rules=rules, training=keys | {"seating": seating, "gae_lambda": 1})
        agents = {"random": mutant_agents.load("random", rules)}
        learner = LEARNERS["flat"](config, agents, InitialState())
        for _ in range(4):
            learner.improve(0.0)
        weights, seen = learner.weights(), Batch(rules, 64, seed=1).observations.copy()
        mark_partners(
            seen, np.zeros(64, np.int64), np.tile([True, seating == "pair", False], (64, 1))
        )
        (layer,) = (name.removesuffix(".bias") for name, w in weights.items() if w.shape == (8,))
        hidden = np.maximum(seen @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
        values[seating] = (hidden @ weights["value.weight"].T + weights["value.bias"]).mean()
    assert values["pair"] > values["alone"] + 0.15


@pytest.mark.parametrize(
    ("rules", "opponents", "cause"), [({}, "random", "three"), ({"players": 3}, "self", "self")]
)
def test_a_pair_needs_others_to_play_against(rules, opponents, cause, tmp_path):
    training = {"start_from": "expert", "seating": "pair", "opponents": opponents}
    with pytest.raises(InputError, match=cause):
        train({"rules": rules, "training": training}, out=tmp_path / "run")
