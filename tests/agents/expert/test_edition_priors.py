"""The fixed terms that `expert-v2` adds to its logits under an edition."""

import math

import numpy as np
import pytest

import mutant_agents
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.expert.logits import PASS_OF_COSTLY_MIX
from mutant_env import Game, Rules

RIVAL = {"hand": "G", "walls": "GGGG"}
MIXING = {"phase": "mix", "seats": [{"hand": "H", "walls": "HGHF"}, RIVAL]}
PUSHING = {"phase": "push", "seats": [{"hand": "HF"}, RIVAL]}
# A logit that is larger than the prior against a mix that costs one card.
STRONG_PREFERENCE = 32.0


def policy(agent, position):
    """The chance of each legal move."""
    game = Game.from_position(agent.rules, position)
    chances = agent.probabilities(game.observe(game.to_act)[None], game.action_mask()[None])[0]
    return {move: float(chances[game.action(move)]) for move in game.legal_moves()}


def blank_network(rules, biases=None):
    """A network whose outputs are zero but for some of its `own` layer, so only priors count."""
    weights = mutant_agents.load("expert-v2", rules).weights
    blank = {name: np.zeros_like(array) for name, array in weights.items()}
    for output, bias in (biases or {}).items():
        blank["own.bias"][output] = bias
    return HistoryExpertAgent(rules, blank)


def prior(move, position, **switches):
    """What the edition adds to the log-odds of a move against a pass."""
    printed, edition = (
        policy(blank_network(rules), position) for rules in (Rules(), Rules(**switches))
    )
    return math.log(edition[move] / edition["pass"]) - math.log(printed[move] / printed["pass"])


@pytest.mark.parametrize(
    ("effect", "mixes"),
    [({"do": "discard"}, False), ({"do": "discard", "seats": [1]}, True), ({"do": "draw"}, True)],
)
def test_it_mixes_unless_an_effect_makes_it_pay_for_that(effect, mixes):
    expert = mutant_agents.load("expert-v2", Rules(effects=[{"when": "mix"} | effect]))
    position = {"phase": "mix", "seats": [{"hand": "H", "walls": "HHHH"}, RIVAL]}
    assert (policy(expert, position)["pass"] < 0.5) == mixes


def test_a_costly_mix_is_judged_against_keeping_the_same_cards():
    rules = Rules(effects=[{"when": "mix", "do": "discard"}])
    action = Game.from_position(rules, MIXING).action
    hopeless_pass = {action("pass"): -60.0}
    keeps, swaps = (
        policy(blank_network(rules, hopeless_pass | {action(mix): STRONG_PREFERENCE}), MIXING)
        for mix in ("mix HHGF", "mix HHHG")
    )
    assert keeps["pass"] > 0.99
    assert swaps["mix HHHG"] > 0.99


def test_the_network_can_learn_to_shuffle_although_that_is_costly():
    rules = Rules(effects=[{"when": "mix", "do": "discard"}])
    same_cards = Game.from_position(rules, MIXING).action("mix HHGF")
    network = blank_network(
        rules, {same_cards: STRONG_PREFERENCE, PASS_OF_COSTLY_MIX: -STRONG_PREFERENCE}
    )
    assert policy(network, MIXING)["mix HHGF"] > 0.99


@pytest.mark.parametrize(("hand", "fev", "odds"), [("HF", 1, 0), ("HF", 0, 1), ("GF", 1, 1)])
def test_it_does_not_skip_a_mutant_that_it_could_make(hand, fev, odds):
    rules = Rules(effects=[{"when": "load", "do": "skip", "phase": "make"}])
    position = {"phase": "place", "seats": [{"hand": hand, "walls": "GGGG", "fev": fev}, RIVAL]}
    chances = policy(blank_network(rules), position)
    assert chances["load 0"] / chances["pass"] == pytest.approx(odds, abs=1e-9)


def test_a_load_that_scores_may_skip_a_mutant():
    effects = [{"when": "load", "do": "skip", "phase": "make"}, {"when": "load", "do": "score"}]
    position = {"phase": "place", "seats": [{"hand": "HF", "walls": "GGGG", "fev": 1}, RIVAL]}
    assert prior("load 0", position, effects=effects) == pytest.approx(0)


@pytest.mark.parametrize(
    ("effect", "move", "sign"),
    [
        ({"when": "wall_falls", "do": "score"}, "push H 1 n", 1),
        ({"when": "wall_holds", "do": "lose_mutant"}, "push H 1 n", -1),
        ({"when": "wall_holds", "do": "lose_mutant", "seats": [1]}, "push H 1 n", 0),
        # Only FEV fells the Human walls that can be patched.
        ({"when": "patch", "do": "score"}, "push F 1 n", -1),
        ({"when": "patch", "do": "score"}, "push H 1 n", 0),
    ],
)
def test_a_push_follows_the_worth_of_what_it_may_set_off(effect, move, sign):
    assert np.sign(round(prior(move, PUSHING, effects=[effect]), 3)) == sign


@pytest.mark.parametrize(
    ("move", "position", "beats", "sign"),
    [
        ("push H 1 n", PUSHING, {"H": "GF"}, 1),
        ("push H 1 n", PUSHING, {"H": "none"}, -1),
        ("push F 1 n", PUSHING, {"H": "none"}, 0),
        ("wall H 0", PUSHING | {"phase": "place"}, {"F": "none"}, 1),
        ("wall F 0", PUSHING | {"phase": "place"}, {"H": "GF"}, -1),
        ("mix HHHG", MIXING, {"F": "none"}, 1),
        ("mix HHGF", MIXING, {"F": "none"}, 0),
    ],
)
def test_pushes_and_walls_follow_which_card_beats_which(move, position, beats, sign):
    assert np.sign(round(prior(move, position, beats=beats), 3)) == sign
