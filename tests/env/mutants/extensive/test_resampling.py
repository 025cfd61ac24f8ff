import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from mutant_env import Game, InputError, Rules
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.resampling import Resampler, resampler_at
from support import random_move, random_rules


def samples(node, seat, count):
    rng = np.random.default_rng(0)
    return [resampler_at(node, seat).sample(rng) for _ in range(count)]


@pytest.mark.slow
def test_a_sample_has_the_same_information_state_and_observation():
    phases, differed, ran_dry = set(), 0, 0
    for seed in range(40):
        rules = random_rules(seed, players=2 + seed % 4, max_rounds=10)
        game, rng, visits = Game(rules, seed), random.Random(seed), Counter()
        while True:
            phase = game.position()["phase"]
            visits[phase] += 1
            if visits[phase] == (1 if phase == "patch" else 3) or game.over:
                seat = rng.randrange(rules.players)
                resampler = Resampler(rules, seat, game.history(seat), game.observe(seat))
                sample = resampler.sample(np.random.default_rng(seed))
                assert sample.history(seat).tolist() == game.history(seat).tolist()
                assert (sample.game.observe(seat) == game.observe(seat)).all()
                assert sample.to_act == game.to_act
                phases.add(phase)
                differed += sample.game.position() != game.position()
                ran_dry += int(game._states["tally"]["ran_dry"][0])
            if game.over:
                break
            game.play(random_move(game, rng))
    assert len(phases) == 8
    assert min(differed, ran_dry) > 20


def test_a_sample_does_not_depend_on_the_secrets():
    rules = Rules(starting_walls=[0, 2])
    one, other = (Node.from_actions(rules, [0, 1, *secret]) for secret in ([0, 0, 0], [2, 1, 2]))
    drawn = [[sample.actions() for sample in samples(node, 0, 10)] for node in (one, other)]
    assert drawn[0] == drawn[1]
    assert len({*map(tuple, drawn[0])}) > 3


@pytest.mark.slow
def test_hidden_cards_have_the_distribution_of_the_unseen_ones():
    node = Node.from_actions(
        Rules(deck=[3, 3, 6], starting_hand=[1, 0], starting_walls=[0, 1]), [0, 0, 1]
    )
    walls = Counter(
        sample.game.position()["seats"][1]["walls"][0] for sample in samples(node, 0, 300)
    )
    assert chisquare([walls[card] for card in "HGF"], [30, 90, 180]).pvalue > 1e-4


def test_a_sample_heeds_what_the_observation_has_forgotten():
    """The shown Human is then in the hand or the newest wall, and cannot be the older one."""
    rules = Rules(deck=[1, 5, 5], starting_walls=1, mixing=False)
    node = Node.from_actions(rules, [0, 2, 2, 2, 1])
    for move in ["pass", "push H 1 n", "wall F 0"]:
        node = node.child(node.game.action(move))
    while node.chance_probs:
        node = node.child(2)
    seats = [sample.game.position()["seats"][0] for sample in samples(node, 1, 30)]
    assert {(seat["hand"] + seat["walls"]).index("H") for seat in seats} == {0, 2}


def test_a_chance_node_and_an_impossible_history_are_refused():
    with pytest.raises(InputError, match="chance node"):
        resampler_at(Node(Rules()), 0)
    game = Node.from_actions(Rules(), [1, 1, 0]).game
    resampler = Resampler(Rules(deck=[9, 1, 9]), 0, game.history(0), game.observe(0))
    with pytest.raises(InputError, match=r"rules.*history"):
        resampler.sample(np.random.default_rng(0))
