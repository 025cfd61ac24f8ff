"""`train_network`: the self-play learner, for a user's own torch network."""

from collections.abc import Callable
from typing import Any

from mutant_env import Agent, InputError
from mutant_env.errors import needs_extra
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import SELF
from mutant_experiments.config.variants import check_winnable
from mutant_experiments.training.learner_choice import refuse_unused_settings, select_learner
from mutant_experiments.training.training_agents import load_training_agents

# The training keys that the network itself decides, or that belong to a run with a folder.
_UNUSED_KEYS = {
    "architecture", "baselines", "evaluation_games", "learner", "max_minutes", "network",
    "settings", "start_from",
}  # fmt: skip


def train_network(
    network: Any,
    rules: GameRules,
    seed: int,
    steps: int,
    report: Callable[[int, Agent], object] | None = None,
    **settings: Any,
) -> Agent:
    """Train a torch network with the self-play learner, and return an agent that plays it.

    After `network`, the arguments are those of a learner of your own. So such a learner can pass
    them on, and gets curves, grids and saved runs for its network.

    Args:
        network: A `torch.nn.Module`, which is copied and left as it is. Its `forward` takes
            observations of shape (rows, observation size). It returns the logits of all actions,
            (rows, actions), and the values, (rows,). If it has an attribute `memory_size`, it also
            takes and returns each seat's memory, (rows, memory_size), which starts as zeros.
        rules: The rules of either game.
        seed: The seed of the deals and of the learner's own choices.
        steps: The number of decisions to train on.
        report: A function that gets the steps so far and the agent, `evaluations` times in all.
        **settings: Training keys, such as `entropy` or `kl_to_average`. `opponents` defaults to
            `self`.

    Returns:
        An agent, whose attribute `network` is the trained copy.

    Raises:
        InputError: If the network's outputs have other shapes, or a setting is invalid or has no
            effect here.
        MissingExtraError: If the `train` extra is not installed.

    Example:
        >>> from mutant_env import Rules
        >>> agent = train_network(MyNetwork(), Rules(), seed=0, steps=10**6)  # doctest: +SKIP
    """
    with needs_extra("train"):
        from mutant_experiments.training.devices import torch_threads
        from mutant_experiments.training.self_play.user_network import UserNetworkLearner

    if unused := sorted(settings.keys() & _UNUSED_KEYS):
        raise InputError(f"train_network has no use for {', '.join(unused)}")
    # Any module takes the same keys as the flat network does.
    fixed = {"learner": "self-play", "architecture": "flat", "steps": steps, "baselines": []}
    training = {"opponents": SELF} | settings | fixed
    config = Config(rules=check_rules(rules), seed=seed, training=training)
    check_winnable(rules)
    training_agents = load_training_agents(config)
    select_learner(config, training_agents)
    refuse_unused_settings(config, training_agents)

    steps, evaluations = config.training.steps, config.training.evaluations
    with torch_threads(config.training.threads):
        agents = {name: spec.make(0) for name, spec in training_agents.items()}
        learner = UserNetworkLearner(config, agents, network)
        while (progress := learner.steps / steps) < 1:
            learner.improve(progress)
            if report and int(learner.steps / steps * evaluations) > int(progress * evaluations):
                report(learner.steps, learner.make_agent(rules, learner.weights()))
    return learner.make_agent(rules, learner.weights())
