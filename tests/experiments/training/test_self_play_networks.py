"""The self-play learner with flat, recurrent and users' networks, and its regularisation."""

import numpy as np
import pytest
import torch
from torch import nn

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.networks.gru import GruAgent
from mutant_env import Context, InputError, RecurrentAgent, Rules, wasteland
from mutant_experiments import load_config, tournament, train, train_network
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.training import Training
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play.architectures import LEARNERS
from mutant_experiments.training.self_play.batches import LegalActions, Minibatch
from mutant_experiments.training.self_play.losses import LogPolicy, Reference, ppo_loss
from mutant_experiments.training.self_play.networks.central_critic import CentralCritic
from mutant_experiments.training.self_play.networks.recurrent import GruNetwork, RecurrentAdapter
from mutant_experiments.training.self_play.rollouts import RolloutCollector, RolloutTask
from mutant_experiments.training.updates import entropy_coefficient

SHORT = Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=10)
SIZES = {"lanes": 128, "rollout_steps": 8, "minibatch": 256, "device": "cpu"}
SMALL = SIZES | {
    "learner": "self-play",
    "architecture": "flat",
    "network": [16, 8],
    "opponents": "self",
    "steps": 3000,
    "baselines": [],
}


def config(**training):
    return load_config({"rules": SHORT, "training": SMALL | training})


def new_learner(**training):
    settings = config(**training)
    return LEARNERS[settings.training.architecture](settings, {}, InitialState())


def minibatch(adapter, rollout):
    legal = [LegalActions.from_masks(rollout.steps.masks)]
    return Minibatch.from_chunks([rollout], legal, adapter.make_inputs([rollout], legal), "cpu")


def beats_random(agent, folder):
    """Whether it wins clearly more than half of its games, which `random` itself cannot."""
    agents = {"mine": agent, "random": "random"}
    return tournament(agents, SHORT, games=1000, workers=1, out=folder).rates["mine"].low > 0.55


@pytest.fixture(scope="module")
def recurrent():
    """A recurrent network whose memory matters, and a rollout of it with long trajectories."""
    network = GruNetwork(172, [16, 8], 64, torch.Generator().manual_seed(0))
    rng = torch.Generator().manual_seed(1)
    for tensor in network.parameters():
        nn.init.normal_(tensor, std=0.25, generator=rng)
    adapter = RecurrentAdapter(network)
    collector = RolloutCollector(Rules(max_rounds=12), None, None, np.random.default_rng(0), 6, 50)
    collector.collect(RolloutTask(adapter, Training()))
    return adapter, collector.collect(RolloutTask(adapter, Training()))


def test_unrolled_sequences_give_the_probabilities_that_were_played(recurrent):
    adapter, rollout = recurrent
    chunk = rollout.chunk(1, 3)
    assert np.unique(chunk.steps.trajectory_ids, return_counts=True)[1].max() > 8
    batch = minibatch(adapter, chunk)
    assert len(batch.inputs["first_memory"]) < chunk.size / 4
    log_policy = LogPolicy.from_output(batch, adapter.evaluate(batch)).actions.detach()
    taken = log_policy[batch.action_targets > 0].numpy()
    assert taken == pytest.approx(chunk.steps.log_probabilities, abs=1e-4)


def test_the_recurrent_agent_plays_as_it_trains_and_forgets_forced_passes(recurrent):
    adapter, rollout = recurrent
    steps, agent = rollout.steps, GruAgent(rollout.rules, adapter.weights())
    masks = steps.masks.copy()
    masks[0] = np.arange(64) == 0
    context = Context(None, None, None, steps.memory.copy(), None)
    policy = agent.probabilities_in(context, steps.observations, masks)
    taken = policy[np.arange(rollout.size), steps.actions]
    assert np.log(taken[1:]) == pytest.approx(steps.log_probabilities[1:], abs=1e-4)
    assert (context.memory[0] == steps.memory[0]).all()
    # Each step's memory is what the seat's last step left, and each game starts with none.
    goes_on = np.flatnonzero(np.diff(steps.trajectory_ids) == 0)[1:]
    assert context.memory[goes_on] == pytest.approx(steps.memory[goes_on + 1], abs=1e-4)
    assert 0 < (~steps.memory.any(axis=1)).sum() < rollout.size / 4


def test_a_kl_term_is_the_exact_divergence_from_the_policy_to_its_reference(recurrent):
    adapter, rollout = recurrent
    batch = minibatch(adapter, rollout)
    output = adapter.evaluate(batch)
    policy = LogPolicy.from_output(batch, output)
    uniform = LogPolicy.from_output(batch, output._replace(logits=0 * output.logits))
    plain, _ = ppo_loss(batch, policy, 0.2, 0, {})
    loss, metrics = ppo_loss(batch, policy, 0.2, 0, {"kl": Reference(uniform, 3)})
    expected = np.log(rollout.steps.masks.sum(axis=1)).mean() - metrics["entropy"].item()
    assert metrics["kl"].item() == pytest.approx(expected, rel=1e-3)
    assert (loss - plain).item() == pytest.approx(3 * expected, rel=1e-3)


@pytest.mark.parametrize("key", ["kl_to_old", "kl_to_average"])
def test_a_kl_term_holds_the_policy_near_its_reference(key):
    def divergence(coefficient):
        learner = new_learner(**{key: coefficient}, epochs=4, learning_rate=0.01)
        return [learner.improve(0.0)[f"train/{key}"] for _ in range(2)][-1]

    assert 0 < divergence(30) < divergence(1e-6) / 4


def test_an_average_that_moves_all_the_way_is_the_old_policy():
    learner = new_learner(kl_to_old=1, kl_to_average=1, average_rate=1)
    slow = new_learner(kl_to_old=1, kl_to_average=1, average_rate=0.01)
    for _ in range(4):
        metrics, slow_metrics = learner.improve(0.0), slow.improve(0.0)
    assert metrics["train/kl_to_average"] == pytest.approx(metrics["train/kl_to_old"])
    assert slow_metrics["train/kl_to_average"] > 2 * slow_metrics["train/kl_to_old"]


def test_a_window_of_all_steps_saves_the_mean_of_the_weights():
    latest, averaging = new_learner(averaging_window=0), new_learner(averaging_window=1)
    biases = []
    for _ in range(3):
        latest.improve(0.0)
        averaging.improve(0.0)
        biases.append(latest.weights()["policy.bias"])
    assert averaging.weights()["policy.bias"] == pytest.approx(np.mean(biases, axis=0), abs=1e-6)
    assert biases[0] != pytest.approx(biases[-1], abs=1e-4)


def test_a_geometric_decay_passes_through_the_geometric_mean():
    settings = Training(entropy=0.4, final_entropy=0.1, entropy_decay="geometric")
    assert [entropy_coefficient(settings, at) for at in (0, 0.5, 1)] == pytest.approx(
        [0.4, 0.2, 0.1]
    )


@pytest.mark.parametrize(
    ("training", "penalty"),
    [
        ({"opponents": ["self", "past"]}, 0),
        ({"opponents": ["self", "builder"]}, 1),
        ({"opening": {"share": 0.5, "opponents": "builder"}}, 1),
        ({"stall_penalty": 0.5}, 0.5),
        ({"learner": "ppo"}, 1),
    ],
)
def test_pure_self_play_has_no_stall_penalty_unless_it_asks_for_one(training, penalty):
    stages = config().changed(training=training).stages()
    assert {stage.training.stall_penalty for stage in stages} == {penalty}


@pytest.mark.parametrize(
    ("training", "entropy"),
    [
        ({}, 0.1),
        ({"architecture": "recurrent", "opponents": ["self", "past"]}, 0.1),
        ({"entropy": 0.02}, 0.02),
        ({"opponents": ["self", "builder"]}, 0.02),
        ({"architecture": "expert"}, 0.02),
        ({"start_from": "ppo"}, 0.02),
        ({"imitation_steps": 10}, 0.02),
    ],
)
def test_pure_self_play_from_nothing_has_more_entropy(training, entropy):
    assert config(**training).training.entropy == entropy


def test_advantages_come_from_the_central_critic(recurrent):
    collector = RolloutCollector(SHORT, None, None, np.random.default_rng(0), 8, 20)
    critic = CentralCritic(SHORT, torch.Generator().manual_seed(0))
    rollout = collector.collect(RolloutTask(recurrent[0], Training(), central_critic=critic))
    values = critic(torch.from_numpy(rollout.steps.critic_inputs)).detach().numpy()
    errors = rollout.value_targets[:, 1] - values[:, 0]
    assert rollout.advantages == pytest.approx(errors / errors.std(), abs=1e-3)


@pytest.mark.parametrize("architecture", ["flat", "recurrent", "expert"])
def test_a_learner_resumes_with_its_central_critic_and_its_average(architecture):
    training = {"architecture": architecture, "central_critic": True, "kl_to_average": 1}
    training["network"] = [8, 8, 8] if architecture == "expert" else [8, 8]
    learner = new_learner(**training)
    before = learner.optimizer_state()
    learner.improve(0.0)
    state = learner.optimizer_state()
    for prefix in ("central_critic", "kl_average"):
        assert any((state[key] != before[key]).any() for key in before if key.startswith(prefix))
    start = InitialState(learner.steps, learner.weights(), state)
    resumed = type(learner)(config(**training), {}, start).optimizer_state()
    assert resumed.keys() == state.keys()
    assert all((resumed[name] == array).all() for name, array in state.items())
    damaged = state | {"central_critic.layers.0.bias": np.zeros(3, np.float32)}
    with pytest.raises(InputError, match="central_critic"):
        type(learner)(config(**training), {}, start._replace(optimizer_state=damaged))


@pytest.mark.slow
@pytest.mark.parametrize(("architecture", "name"), [("flat", "mlp"), ("recurrent", "gru")])
def test_it_learns_and_its_checkpoint_plays_a_tournament(architecture, name, tmp_path):
    training = {"architecture": architecture, "opponents": {"self": 3, "past": 1}}
    run = train(config(**training, steps=30_000, learning_rate=0.01), out=tmp_path / "run")
    assert open_checkpoint(run.folder).architecture.name == name
    assert beats_random(run.folder, tmp_path / "games")


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["auto", "recurrent"])
def test_it_imitates_and_then_improves_in_wasteland(architecture, tmp_path):
    training = SMALL | {"architecture": architecture, "lanes": 4, "minibatch": 16, "steps": 90}
    training |= {"imitation_steps": 30, "shaping": 1, "central_critic": True}
    rules, figures = wasteland.Rules(max_rounds=1), {}
    run = train(
        {"rules": rules, "training": training},
        out=tmp_path,
        callback=lambda progress: figures.update(progress.figures),
    )
    assert {"train/imitation_loss", "train/approx_kl"} <= figures.keys()
    assert mutant_agents.play_game([run.folder] * 2, rules).over


class Linear(nn.Module):
    def __init__(self, outputs=64):
        super().__init__()
        self.layer = nn.Linear(172, outputs + 1)
        nn.init.zeros_(self.layer.weight)
        nn.init.zeros_(self.layer.bias)

    def forward(self, observations):
        outputs = self.layer(observations)
        return outputs[:, 1:], outputs[:, 0]


class Smoothing(Linear):
    memory_size = 172

    def forward(self, observations, memory):
        memory = observations + memory / 4
        return *super().forward(memory), memory


@pytest.mark.slow
@pytest.mark.parametrize("network", [Linear(), Smoothing()], ids=["flat", "with a memory"])
def test_a_users_network_learns_and_is_left_as_it_was(network, tmp_path):
    reported = []
    settings = SIZES | {"learning_rate": 0.02, "evaluations": 3, "opponents": ["self", "past"]}
    agent = train_network(
        network, SHORT, 0, 20_000, lambda steps, _: reported.append(steps), **settings
    )
    assert len(reported) == 3
    assert reported[-1] >= 20_000
    assert isinstance(agent, RecurrentAgent) == isinstance(network, Smoothing)
    assert beats_random(agent, tmp_path)
    assert not network.layer.weight.any()


@pytest.mark.parametrize(
    ("network", "settings", "cause"),
    [
        (Linear, {}, "torch module"),
        (nn.Linear(172, 64), {}, "logits, values"),
        (Linear(10), {}, r"\(2, 64\).*\(2, 10\)"),
        (Linear(), {"start_from": "ppo"}, "start_from"),
        (Linear(), {"tables": "3p"}, "tables"),
        (Linear(), {"entropi": 0.1}, "entropy"),
    ],
)
def test_a_users_mistake_is_named(network, settings, cause):
    with pytest.raises(InputError, match=cause):
        train_network(network, SHORT, 0, 1000, **settings)


@pytest.mark.parametrize(
    ("training", "cause"),
    [
        ({"learner": "auto"}, "self-play has architecture"),
        ({"learner": "ppo", "architecture": "auto", "kl_to_old": 1}, "kl_to_old"),
        ({"learner": "shared"}, "flat"),
        ({"architecture": "recurrent", "network": [8]}, "memory"),
        ({"architecture": "expert", "tables": "2p", "central_critic": True}, "central_critic"),
        ({"short_games": 0.5}, "short_games"),
        ({"stall_penalty": 2}, "stall_penalty"),
        ({"average_rate": 0.5}, "kl_to_average"),
        ({"entropy_decay": "geometric"}, "final_entropy"),
    ],
)
def test_what_would_have_no_effect_is_refused(training, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train({"training": SMALL | training}, out=tmp_path / "run")


def test_the_config_miniature_has_the_rules_of_the_miniature():
    rule_file = packaged_configs()["miniature"].parent / "rules/miniature.yaml"
    (variant,), _ = RuleFile.read(rule_file).expand()
    assert load_config("miniature").game_rules() == variant.rules
