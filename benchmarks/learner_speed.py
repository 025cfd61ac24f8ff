"""The learner's decisions per CPU second, by phase, beside stock MaskablePPO and the limit.

`make speed` runs this after `speed.py`, whose environment has no torch. Each learner trains on one
thread with the same lanes, rollouts and minibatches. They take turns over several rounds.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from rich import box
from rich.console import Console
from rich.table import Table
from sb3_contrib import MaskablePPO

import mutant_agents
from mutant_agents.expert.forward import layer_sizes
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import RandomAgent, Rules
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments import Config
from mutant_experiments.training.devices import torch_threads
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play.architectures import LEARNERS
from mutant_experiments.training.self_play.networks.operations import has_bfloat16

# Runs one iteration, and returns its decisions and the CPU seconds of the phases that it knows.
Iteration = Callable[[], tuple[int, dict[str, float]]]
# The learner's methods, by the phase that each is.
PHASES = {"Rollouts": "_collect_rollouts", "Minibatches": "_make_minibatches", "Update": "_train"}
LANES, ROLLOUT_STEPS, MINIBATCH = 2048, 16, 1024
NETWORKS = {"expert": [64, 192, 128], "flat": [128, 128], "recurrent": [128, 64]}
# About this fraction of its decisions is kept for the update of `expert`'s network.
KEPT_FRACTION = 0.45


def training_keys(architecture: str) -> dict[str, Any]:
    """Return the settings of pure self-play with a network."""
    return {
        "learner": "self-play",
        "opponents": "self",
        "network": NETWORKS[architecture],
        "lanes": LANES,
        "rollout_steps": ROLLOUT_STEPS,
        "minibatch": MINIBATCH,
        "learning_rate": 0.0005,
        "device": "cpu",
    }


def self_play(architecture: str, rules: Rules, precision: str = "auto") -> Iteration:
    """Make an iteration of pure self-play. `expert`'s network starts from the shipped weights."""
    training = training_keys(architecture) | {"precision": precision}
    start = InitialState()
    if architecture == "expert":
        expert = mutant_agents.load("expert-v2", rules)
        assert isinstance(expert, NetworkAgent)
        start = InitialState(weights=expert.weights)
    learner = LEARNERS[architecture](Config(rules=rules, training=training), {}, start)
    seconds: dict[str, float] = {}

    def timed(phase: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started = time.process_time()
            result = method(*arguments)
            seconds[phase] = time.process_time() - started
            return result

        return call

    for phase, name in PHASES.items():
        setattr(learner, name, timed(phase, getattr(learner, name)))

    def iterate() -> tuple[int, dict[str, float]]:
        steps_before = learner.steps
        learner.improve(0.0)
        return learner.steps - steps_before, seconds

    return iterate


def stock_maskable_ppo(rules: Rules) -> Iteration:
    """Make an iteration of MaskablePPO with the flat network's widths, against random players."""
    env = LearnerVecEnv(rules, LANES, opponents=[RandomAgent(rules)])
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=ROLLOUT_STEPS,
        batch_size=MINIBATCH,
        n_epochs=1,
        policy_kwargs={"net_arch": NETWORKS["flat"], "activation_fn": torch.nn.ReLU},
        device="cpu",
    )

    def iterate() -> tuple[int, dict[str, float]]:
        model.learn(LANES * ROLLOUT_STEPS, reset_num_timesteps=False)
        return LANES * ROLLOUT_STEPS, {}

    return iterate


def matrix_products(rules: Rules) -> Iteration:
    """Make an iteration of only the dense float32 products of `expert`'s whole layers."""
    products, input_sizes = [], HistoryExpertAgent.input_sizes
    for name, (inputs, outputs) in layer_sizes(NETWORKS["expert"], input_sizes).items():
        rows = MINIBATCH * (rules.players - 1 if name == "encoder" else 1)
        shapes = (rows, inputs), (inputs, outputs), (rows, outputs)
        products.append([torch.rand(shape) for shape in shapes])
    minibatches = LANES * ROLLOUT_STEPS // MINIBATCH

    def run(count: int, with_gradients: bool) -> float:
        started = time.process_time()
        for features, weights, gradients in products * count:
            torch.mm(features, weights)
            if with_gradients:
                torch.mm(features.T, gradients)
                torch.mm(gradients, weights.T)
        return time.process_time() - started

    def iterate() -> tuple[int, dict[str, float]]:
        update = run(round(KEPT_FRACTION * minibatches), with_gradients=True)
        return minibatches * MINIBATCH, {"Rollouts": run(minibatches, False), "Update": update}

    return iterate


def take_turns(iterations: dict[str, Iteration], rounds: int) -> dict[str, list[dict[str, float]]]:
    """Return each learner's CPU microseconds a decision in each round, in all and by phase."""
    costs: dict[str, list[dict[str, float]]] = {name: [] for name in iterations}
    with torch_threads(1):
        for _ in range(rounds + 1):
            for name, iterate in iterations.items():
                started = time.process_time()
                decisions, seconds = iterate()
                seconds = {"All": time.process_time() - started} | seconds
                costs[name].append({key: 1e6 * seconds[key] / decisions for key in seconds})
    return {name: warm for name, (_, *warm) in costs.items()}  # The first round compiles.


def new_table() -> Table:
    """Make a table with the columns that `median_cells` fills."""
    phase_columns = [f"{phase}, µs" for phase in ("All", *PHASES)]
    return Table("Learner", "Decisions a CPU second", *phase_columns, box=box.SIMPLE)


def median_cells(costs: list[dict[str, float]]) -> list[str]:
    """Return a learner's speed and the time of each phase, as medians over the rounds."""
    medians = {key: statistics.median(cost[key] for cost in costs) for key in costs[0]}
    cells = [f"{medians[key]:.1f}" if key in medians else "" for key in ("All", *PHASES)]
    return [f"{1e6 / medians['All']:,.0f}", *cells]


def time_learners(rounds: int) -> Table:
    """Time every learner with two players and with four, and return the table of medians."""
    table = new_table()
    for players in (2, 4):
        rules = Rules(players=players)
        iterations = {f"self-play, {name}": self_play(name, rules) for name in NETWORKS}
        iterations["Stock MaskablePPO, flat"] = stock_maskable_ppo(rules)
        iterations["Only expert's dense products"] = matrix_products(rules)
        if has_bfloat16("cpu"):
            iterations["self-play, expert in bfloat16"] = self_play("expert", rules, "bfloat16")
        for name, costs in take_turns(iterations, rounds).items():
            table.add_row(f"{name}, {players} players", *median_cells(costs))
        table.add_section()
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    Console(width=140).print(time_learners(arguments.rounds))
