"""The shared network for Wasteland, and its learner."""

import numpy as np
import pytest
import torch

import mutant_agents
from mutant_agents.wasteland import features
from mutant_agents.wasteland.imitation_targets import imitation_targets
from mutant_agents.wasteland.network_agent import INVERSE_TEMPERATURE, SharedAgent
from mutant_env import InputError
from mutant_env.wasteland import Game, RulesV1, layout
from mutant_env.wasteland.moves import ACTIONS
from mutant_experiments import load_config, train
from mutant_experiments.config.training import Training
from mutant_experiments.training.self_play.architectures import SharedLearner
from mutant_experiments.training.self_play.networks.wasteland import SharedAdapter, SharedNetwork
from mutant_experiments.training.self_play.rollouts import RolloutCollector, RolloutTask

RULES = RulesV1(players=3)
PLACES = layout.FIGURES + layout.PLACES
SMALL = {
    "steps": 1500,
    "imitation_steps": 900,
    "opponents": ["random", "self"],
    "lanes": 9,
    "rollout_steps": 64,
    "minibatch": 64,
    "network": [8, 16],
    "baselines": ["random"],
    "evaluation_games": 2,
    "device": "cpu",
}


@pytest.fixture(scope="module")
def decisions():
    game = Game(RULES, 0)
    agent = mutant_agents.load("heuristic", RULES)
    inputs = []
    while len(inputs) < 120:
        inputs.append((game.observe(game.to_act), game.action_mask()))
        game.play(agent.act(inputs[-1][0][None], inputs[-1][1][None])[0])
    return tuple(map(np.stack, zip(*inputs, strict=True)))


@pytest.fixture(scope="module")
def network():
    network = SharedNetwork(RULES, [8, 16], torch.Generator().manual_seed(0)).requires_grad_(False)
    for name, weights in network.named_parameters():
        weights *= 10 if "_out" in name else 1
    return network


def noise_forcing(place):
    return 1e4 * torch.eye(len(PLACES))[PLACES.index(place)]


def test_it_plays_as_it_trains_and_whatever_the_batch(network, decisions):
    observations, masks = decisions
    agent = SharedAgent(RULES, {name: w.numpy() for name, w in network.state_dict().items()})
    logits = network(torch.tensor(observations), 0).logits
    logits = logits.masked_fill(torch.tensor(masks) == 0, -np.inf)
    played = agent.probabilities(observations, masks)
    assert played == pytest.approx((INVERSE_TEMPERATURE * logits).softmax(1).numpy(), abs=1e-4)
    alone = [agent.probabilities(observations[[n]], masks[[n]])[0] for n in range(0, 120, 7)]
    assert (np.stack(alone) == played[::7]).all()


def test_gumbel_noise_changes_the_goal_and_the_moves_but_not_the_value(network, decisions):
    observations = torch.tensor(decisions[0][-20:])
    home = network(observations, noise_forcing("home"))
    boss = network(observations, noise_forcing("horrigan"))
    assert set(home.goal.argmax(1).tolist()) == {PLACES.index("home")}
    assert (home.logits != boss.logits).any()
    assert (home.value == boss.value).all()


def test_two_targets_that_change_places_swap_their_logits(network, decisions):
    observation = decisions[0][-1]
    swapped = observation.copy()
    for block in ("sightings", "bearings", "tracks"):
        one = layout.ROWS[block]["target_1"]
        two = layout.ROWS[block]["target_2"]
        swapped[one], swapped[two] = observation[two], observation[one]
    weights = {name: w.clone() for name, w in network.state_dict().items()}
    # Only this bias tells one target from another.
    weights["place_bias"][:] = 0
    inputs = torch.tensor(np.stack([observation, swapped])), noise_forcing("home")
    logits = torch.func.functional_call(network, weights, inputs).logits
    attacks = logits[:, [ACTIONS["attack 1"], ACTIONS["attack 2"]]].tolist()
    assert attacks[0] == pytest.approx(attacks[1][::-1], abs=1e-5)
    assert attacks[0] != pytest.approx(attacks[1], abs=1e-3)


def test_each_way_sees_the_squares_ahead_of_it_alike():
    observations = np.zeros((4, layout.SIZES[1]), np.float32)
    # Two ahead and one to the right, for north, east, south and west.
    for row, (east, south) in enumerate([(1, -2), (2, 1), (-1, 2), (-2, -1)]):
        at = (layout.WINDOW_RADIUS + south) * layout.WINDOW_SIZE + layout.WINDOW_RADIUS + east
        observations[row, layout.ROWS["window"]["terrain"].start + at] = 1
    squares = features.extract_features(np, features.constants(RULES), observations).squares
    assert squares[0, 0].sum() == 1
    assert all((squares[way, way] == squares[0, 0]).all() for way in range(4))


def test_the_imitation_target_for_the_likeliest_goal_is_the_heuristics_own_move(decisions):
    teacher = mutant_agents.load("heuristic", RULES)
    home = np.full(120, PLACES.index("home"))
    goal_probabilities, homewards = imitation_targets(teacher, *decisions, home)
    _, actions = imitation_targets(teacher, *decisions, goal_probabilities.argmax(1))
    assert (actions == teacher.act(*decisions)).all()
    assert (actions != homewards).mean() > 0.3
    # A choice of loot or the like has no goal.
    assert set(goal_probabilities.sum(1).round(4)) == {0, 1}


@pytest.mark.parametrize("shaping", [0, 1])
def test_each_decision_is_trained_on_once_however_the_rollouts_are_cut(network, shaping):
    settings = Training(gamma=0.5, gae_lambda=0, shaping=shaping)
    task = RolloutTask(SharedAdapter(network), settings)

    def targets(moves):
        rng = np.random.default_rng(0)
        collector = RolloutCollector(RulesV1(max_rounds=1), None, None, rng, 1, moves)
        # The goals' noise gets a generator of its own, which the shuffling does not draw on.
        noise = np.random.default_rng(1)
        task.adapter.make_actor = lambda rules, _: SharedAdapter.make_actor(
            task.adapter, rules, noise
        )
        rollouts = [collector.collect(task) for _ in range(80 // moves)]
        return np.concatenate([each.value_targets[:, 0] for each in rollouts if each])

    whole = targets(80)
    assert 78 <= len(whole) <= 80
    assert sorted(targets(4)) == pytest.approx(sorted(whole), abs=1e-6)
    assert (whole >= 0.5).any()


@pytest.mark.slow
def test_a_run_that_an_earlier_method_began_is_refused_and_left_alone(tmp_path, monkeypatch):
    training = SMALL | {"steps": 40, "imitation_steps": 0, "rollout_steps": 4, "minibatch": 36}
    training |= {"baselines": [], "opponents": ["self", "past"]}
    config = load_config("ppo-wasteland-v1").changed(training=training)
    with monkeypatch.context() as patch:
        patch.setattr(SharedLearner, "method_version", 1)
        train(config, out=tmp_path, callback=lambda progress: False)

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(InputError, match="start_from"):
        train(config, out=tmp_path, resume=True)
    assert files() == before
    assert train(
        config.changed(training={"start_from": str(tmp_path)}), out=tmp_path / "b"
    ).finished


@pytest.mark.slow
def test_the_recipe_imitates_runs_ppo_resumes_and_plays_other_tables(tmp_path):
    config = load_config("ppo-wasteland-v1").changed(rules={"max_rounds": 4}, training=SMALL)
    figures = []

    def watch(progress):
        figures.append(progress.figures)
        return len(figures) != 1

    train(config, out=tmp_path, progress=False, callback=watch)
    trained = train(config, out=tmp_path, progress=False, callback=watch, resume=True)
    losses = [each["train/imitation_loss"] for each in figures if "train/imitation_loss" in each]
    assert losses[-1] < 0.8 * losses[0]
    assert all("train/goal_entropy" in each for each in figures[len(losses) :])
    assert 1 < len(losses) < len(figures)
    assert mutant_agents.play_game([trained.folder] * 3, RulesV1(players=3, max_rounds=1)).over


@pytest.mark.parametrize(
    ("game", "training", "cause"),
    [
        ("wasteland", {}, "wasteland-v1"),
        ("wasteland-v1", {"network": [8]}, "32, 128"),
        ("wasteland-v1", {"teacher": "random", "imitation_steps": 9}, "teacher.*heuristic"),
        ("wasteland-v1", {"tables": "varied"}, "varied.*2p"),
        ("wasteland-v1", {"tables": "2v2"}, "teams"),
    ],
)
def test_the_learner_refuses_what_it_cannot_train(game, training, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train({"game": game, "training": {"learner": "shared"} | training}, out=tmp_path / "run")
