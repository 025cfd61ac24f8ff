"""The shared network for Wasteland, and its learner."""

import numpy as np
import pytest
import torch

import mutant_agents
from mutant_agents.shared import SharedAgent
from mutant_agents.wasteland import features
from mutant_env import InputError
from mutant_env.wasteland import Game, RulesV1, layout
from mutant_env.wasteland.moves import ACTIONS
from mutant_experiments import load_config, train
from mutant_experiments.training.shared import SharedNetwork

RULES = RulesV1(players=3)
SMALL = {
    "steps": 768,
    "imitation_steps": 512,
    "opponents": ["random", "self"],
    "lanes": 16,
    "rollout_steps": 8,
    "minibatch": 32,
    "network": [8, 16],
    "baselines": ["random"],
    "evaluation_games": 2,
    "device": "cpu",
}


@pytest.fixture(scope="module")
def decisions():
    game, agent, seen = Game(RULES, 0), mutant_agents.load("heuristic", RULES), []
    while len(seen) < 120:
        seen.append((game.observe(game.to_act), game.action_mask()))
        game.play(agent.act(seen[-1][0][None], seen[-1][1][None])[0])
    return tuple(map(np.stack, zip(*seen, strict=True)))


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    network = SharedNetwork(RULES, [8, 16])
    for name, weights in network.named_parameters():
        weights.data *= 10 if "_out" in name else 1
    return network


def agent_of(network):
    return SharedAgent(RULES, {name: w.numpy() for name, w in network.state_dict().items()})


def test_it_plays_as_it_trains_and_whatever_the_batch(network, decisions):
    (observations, masks), agent = decisions, agent_of(network)
    logits, _ = network(torch.tensor(observations))
    trained = logits.masked_fill(torch.tensor(masks == 0), -np.inf).softmax(1).detach().numpy()
    played = agent.probabilities(observations, masks)
    assert played == pytest.approx(trained, abs=1e-5)
    alone = [agent.probabilities(observations[[n]], masks[[n]])[0] for n in range(0, 120, 7)]
    assert (np.stack(alone) == played[::7]).all()


def test_two_targets_that_change_places_swap_their_logits(network, decisions):
    observation = decisions[0][-1]
    swapped = observation.copy()
    for block in ("sightings", "bearings", "tracks"):
        one, two = layout.ROWS[block]["target_1"], layout.ROWS[block]["target_2"]
        swapped[one], swapped[two] = observation[two], observation[one]
    weights = {name: w.clone() for name, w in network.state_dict().items()}
    # Only the biases tell one place from another.
    weights["place_bias"][:], weights["wish_out"][:], weights["wish_out_bias"][:] = 0, 0, 0
    logits, _ = torch.func.functional_call(
        network, weights, torch.tensor(np.stack([observation, swapped]))
    )
    attacks = logits[:, [ACTIONS["attack 1"], ACTIONS["attack 2"]]].tolist()
    assert attacks[0] == pytest.approx(attacks[1][::-1], abs=1e-5)
    assert attacks[0] != pytest.approx(attacks[1], abs=1e-3)


def test_each_way_sees_the_squares_ahead_of_it_alike():
    observations = np.zeros((4, layout.SIZES[1]), np.float32)
    # Two ahead and one to the right, for north, east, south and west.
    for row, (east, south) in enumerate([(1, -2), (2, 1), (-1, 2), (-2, -1)]):
        at = (layout.REACH + south) * layout.WINDOW + layout.REACH + east
        observations[row, layout.ROWS["window"]["terrain"].start + at] = 1
    squares = features.read(np, features.constants(RULES), observations).squares
    assert squares[0, 0].sum() == 1
    assert all((squares[way, way] == squares[0, 0]).all() for way in range(4))


@pytest.mark.slow
def test_the_recipe_imitates_reinforces_resumes_and_plays_other_tables(tmp_path):
    config = load_config("ppo-wasteland-v1").changed(rules={"max_rounds": 6}, training=SMALL)
    figures = []

    def watch(progress):
        figures.append(progress.figures)
        return len(figures) != 3

    train(config, out=tmp_path, progress=False, callback=watch)
    trained = train(config, out=tmp_path, progress=False, callback=watch, resume=True)
    losses = [each["train/imitation_loss"] for each in figures[:4]]
    assert losses[-1] < 0.8 * losses[0]
    assert ["train/entropy" in each for each in figures] == [False] * 4 + [True] * 2
    with pytest.warns(mutant_agents.OtherRulesWarning):
        game = mutant_agents.play_game([trained.folder] * 4, RulesV1(players=4, max_rounds=1))
    assert game.over


@pytest.mark.parametrize(
    ("config", "fault"),
    [
        ({"game": "wasteland", "training": {"learner": "shared"}}, "is for wasteland-v1"),
        ({"game": "wasteland-v1", "training": {"learner": "shared", "network": [8]}}, "32, 96"),
    ],
)
def test_the_learner_refuses_what_it_cannot_train(config, fault, tmp_path):
    with pytest.raises(InputError, match=fault):
        train(config, out=tmp_path / "run")
