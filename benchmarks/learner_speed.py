"""The learner's decisions per CPU second, by phase, beside stock MaskablePPO and the limit.

`make speed` runs this after `speed.py`, whose environment has no torch. Each learner trains on one
thread with the same lanes, rollouts and minibatches. They take turns over several rounds.

`--against FOLDER` instead compares `expert`'s network with the learner of the commit 92494b2, of
which the folder is a checkout. The two take turns as well, so a busy machine slows both alike.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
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


@contextlib.contextmanager
def older_self_play(checkout: Path, rules: Rules) -> Iterator[Iteration]:
    """Make an iteration of an older checkout's learner, which reports its own CPU time."""
    config = json.dumps({"rules": {"players": rules.players}, "training": training_keys("expert")})
    packages = os.pathsep.join(str(checkout / folder) for folder in ("", "agents", "experiments"))
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("older_learner.py"), config],
        env=os.environ | {"PYTHONPATH": packages},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def iterate() -> tuple[int, dict[str, float]]:
            assert process.stdout
            print(file=process.stdin, flush=True)
            if not (answer := process.stdout.readline().split()):
                sys.exit(f"the learner in {checkout} failed; is that a checkout of 92494b2?")
            return int(answer[0]), {"All": float(answer[1])}

        yield iterate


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


def new_table(*more_columns: str) -> Table:
    """Make a table with the columns that `median_cells` fills."""
    phase_columns = [f"{phase}, µs" for phase in ("All", *PHASES)]
    return Table("Learner", "Decisions a CPU second", *phase_columns, *more_columns, box=box.SIMPLE)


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
        for name, costs in take_turns(iterations, rounds).items():
            table.add_row(f"{name}, {players} players", *median_cells(costs))
        table.add_section()
    return table


def compare_with(checkout: Path, rounds: int) -> Table:
    """Time `expert`'s network beside the older learner, and give the ratios of the rounds."""
    table = new_table("Times the older (range)")
    for players in (2, 4):
        rules = Rules(players=players)
        with older_self_play(checkout, rules) as older:
            iterations = {"Older": older, "Default": self_play("expert", rules)}
            if has_bfloat16("cpu"):
                iterations["bfloat16"] = self_play("expert", rules, "bfloat16")
            results = take_turns(iterations, rounds)
        for name, costs in results.items():
            pairs = zip(results["Older"], costs, strict=True)
            ratios = [older_cost["All"] / cost["All"] for older_cost, cost in pairs]
            ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            table.add_row(f"{name}, {players} players", *median_cells(costs), ratio)
        table.add_section()
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.against:
        Console(width=140).print(compare_with(arguments.against, arguments.rounds))
    else:
        Console(width=140).print(time_learners(arguments.rounds))
