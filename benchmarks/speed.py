"""Steps a second, beside PettingZoo, OpenSpiel and Pgx in one run. `make speed` runs this.

Every loop plays uniformly random legal moves. A forced pass costs time but is not a step. The
loops take turns over several rounds, so that a busy moment on the machine slows all alike.
Start-up is timed in new processes, from their launch to their exit.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import metadata
from typing import Any

import numpy as np
import pettingzoo
from rich import box
from rich.console import Console
from rich.table import Table

import mutant_env
from mutant_env import (
    Batch,
    CheckedAgent,
    Context,
    Floats,
    Game,
    Ints,
    Masks,
    RandomAgent,
    RecurrentAgent,
    Rules,
    wasteland,
)
from mutant_env.protocol import GameRules

# A loop plays a little, and returns the steps made and the seconds that they took.
Loop = Callable[[], tuple[int, float]]
# The rows of a batch, for each thread.
BATCH_SIZE = 4096
HIDDEN_SIZE = 64
HISTORY_LENGTH = 32
# An edition's effects. The first is looked at in every turn.
FOUR_EFFECTS = [
    {"when": "turn_starts", "if": "behind", "do": "draw"},
    {"when": "load", "do": "skip", "phase": "make"},
    {"when": "wall_falls", "do": "steal_fev"},
    {"when": "patch", "do": "draw"},
]

MUTANT = ["-m", "mutant_experiments"]
FIRST_STEP = ["-c", "import mutant_env; e = mutant_env.env(); e.reset(); e.last(); e.step(0)"]
BASELINES = ["ppo", "search", "heuristic", "builder", "raider", "random"]


def aec_loop(env: Any) -> Loop:
    """Make a loop that plays one game of a PettingZoo environment."""

    def play_game() -> tuple[int, float]:
        steps, start = 0, time.perf_counter()
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0].tolist()
                steps += len(legal) > 1
                env.step(legal[int(random.random() * len(legal))])
        return steps, time.perf_counter() - start

    env.reset(seed=0)
    return play_game


def game_loop(rules: Rules) -> Loop:
    """Make a loop that plays one `Game`, and observes at each decision."""

    def play_game() -> tuple[int, float]:
        steps, start = 0, time.perf_counter()
        game = Game(rules, random.getrandbits(32))
        while (seat := game.to_act) is not None:
            game.observe(seat)
            legal = game.action_mask().nonzero()[0].tolist()
            steps += len(legal) > 1
            game.play(legal[int(random.random() * len(legal))])
        return steps, time.perf_counter() - start

    return play_game


def batch_loop(rules: Rules, threads: int = 1, history: int = 0) -> Loop:
    """Make a loop that times a `Batch`'s step, with its observations and restarts, as for Pgx.

    With `history`, each step also reads every game's state and that many of its events.
    """
    batch = Batch(rules, BATCH_SIZE * threads, threads=threads, skip_forced=True, history=history)
    agent = RandomAgent(rules)

    def step() -> tuple[int, float]:
        actions = agent.act(batch.observations, batch.masks)
        start = time.perf_counter()
        batch.step(actions)
        if history:
            batch.states(), batch.history()
        return batch.size, time.perf_counter() - start

    return step


def clearing_loop(rules: Rules) -> Loop:
    """Make a loop that only zeroes a batch's observations and masks: the limit that memory sets."""
    batch = Batch(rules, BATCH_SIZE)
    buffers = [array.copy().view(np.uint8) for array in (batch.observations, batch.masks)]

    def clear() -> tuple[int, float]:
        start = time.perf_counter()
        for buffer in buffers:
            buffer.fill(0)
        return batch.size, time.perf_counter() - start

    return clear


class FeedForwardAgent(CheckedAgent):
    """A network of one layer, whose hidden state is zero before each move."""

    def __init__(self, rules: GameRules) -> None:
        super().__init__(rules)
        normal, inputs = np.random.default_rng(0).standard_normal, rules.observation_space().shape
        self.input_weights = normal((*inputs, HIDDEN_SIZE), np.float32)
        self.recurrent_weights = normal((HIDDEN_SIZE, HIDDEN_SIZE), np.float32) / HIDDEN_SIZE
        self.output_weights = normal((HIDDEN_SIZE, rules.action_count), np.float32)

    def forward(self, hidden: Floats, observations: Floats, masks: Masks) -> Ints:
        """Update the hidden state in place, and return the legal action with the highest logit."""
        hidden[:] = np.tanh(observations @ self.input_weights + hidden @ self.recurrent_weights)
        return np.asarray(np.where(masks, hidden @ self.output_weights, -np.inf).argmax(axis=1))

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Choose from a hidden state of zeros."""
        return self.forward(np.zeros((len(masks), HIDDEN_SIZE), np.float32), observations, masks)


class MemoryAgent(RecurrentAgent, FeedForwardAgent):
    """The same network, with its hidden state kept for each seat."""

    def blank_memory(self) -> Floats:
        """Start each seat with a hidden state of zeros."""
        return np.zeros(HIDDEN_SIZE, np.float32)

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Choose from the seat's hidden state, and update it."""
        return self.forward(context.memory, observations, masks)


def agent_loop(agent: CheckedAgent) -> Loop:
    """Make a loop that times the agent and the step together, as a tournament runs them."""
    batch = Batch(agent.rules, BATCH_SIZE, skip_forced=True)

    def step() -> tuple[int, float]:
        start = time.perf_counter()
        batch.step(batch.ask(agent))
        return batch.size, time.perf_counter() - start

    return step


def openspiel_loop() -> Loop:
    """Make a loop that plays one game of OpenSpiel's Leduc poker."""
    import pyspiel

    leduc = pyspiel.load_game("leduc_poker")

    def play_game() -> tuple[int, float]:
        steps, start = 0, time.perf_counter()
        state = leduc.new_initial_state()
        while not state.is_terminal():
            legal = state.legal_actions()
            if not state.is_chance_node():
                state.observation_tensor()
                steps += 1
            state.apply_action(legal[int(random.random() * len(legal))])
        return steps, time.perf_counter() - start

    return play_game


def pgx_loop() -> Loop:
    """Make a loop that times one batched step of Pgx's Leduc poker."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env, key = pgx.make("leduc_holdem"), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH_SIZE))
    step_envs = jax.jit(jax.vmap(auto_reset(env.step, env.init)))

    def sample_actions(key: Any, masks: Any) -> Any:
        key, choice, deals = jax.random.split(key, 3)
        actions = jax.random.categorical(choice, jax.numpy.where(masks, 0.0, -np.inf))
        return key, actions, jax.random.split(deals, BATCH_SIZE)

    choose = jax.jit(sample_actions)

    def step() -> tuple[int, float]:
        nonlocal key, state
        key, actions, keys = jax.block_until_ready(choose(key, state.legal_action_mask))
        start = time.perf_counter()
        state = jax.block_until_ready(step_envs(state, actions, keys))
        return BATCH_SIZE, time.perf_counter() - start

    return step


def steps_per_second(loop: Loop, seconds: float) -> float:
    """Repeat a loop for this many seconds, and return its speed."""
    steps, total_seconds, stop = 0, 0.0, time.perf_counter() + seconds
    while time.perf_counter() < stop:
        loop_steps, loop_seconds = loop()
        steps += loop_steps
        total_seconds += loop_seconds
    return steps / total_seconds


def compare(peer: str, loops: dict[str, Loop], rounds: int, seconds: float, table: Table) -> None:
    """Time the loops in turn, and add their speeds to the table.

    Each is compared with `peer`, and one named "A: B" also with the loop "A".
    """
    for loop in loops.values():
        loop()  # Compile.
        steps_per_second(loop, seconds)
    rates = [
        {name: steps_per_second(loop, seconds) for name, loop in loops.items()}
        for _ in range(rounds)
    ]
    for name in loops:
        speed = statistics.median(round_rates[name] for round_rates in rates)
        ratios = [
            ""
            if other == name
            else median_and_range(
                [round_rates[name] / round_rates[other] for round_rates in rates], "×"
            )
            for other in (peer, name.partition(": ")[0])
        ]
        table.add_row(name, f"{speed:,.0f}", *ratios)
    table.add_section()


def median_and_range(values: list[float], unit: str) -> str:
    """Format the median of some values, with their range if there are several."""
    median = statistics.median(values)
    digits = 2 if median < 2 else 1
    span = f" ({min(values):.{digits}f} to {max(values):.{digits}f})" if len(values) > 1 else ""
    return f"{median:.{digits}f}{unit}{span}"


def time_start_up(rounds: int) -> Table:
    """Time imports, compiling and the command in new processes, and return the table."""
    table = Table("Start-up", "Time: median (range)", box=box.SIMPLE)

    def add(name: str, arguments: list[str], cache: str, times: int) -> None:
        command, variables = [sys.executable, *arguments], os.environ | {"NUMBA_CACHE_DIR": cache}
        seconds = []
        for _ in range(times):
            start = time.perf_counter()
            process = subprocess.run(command, env=variables, capture_output=True, text=True)
            seconds.append(time.perf_counter() - start)
            if process.returncode:
                sys.exit(process.stderr)
        table.add_row(name, median_and_range(seconds, " s"))

    with tempfile.TemporaryDirectory() as folder:
        add("First step, compiling", FIRST_STEP, f"{folder}/step", 1)
        add("First step, warm", FIRST_STEP, f"{folder}/step", rounds)
        add("mutant --help", [*MUTANT, "--help"], f"{folder}/step", rounds)
        tournament = [*MUTANT, "tournament", *BASELINES, "--games", "30", "--workers", "1"]
        for state in ("compiling", "warm"):
            name = f"A short tournament of all baselines, {state}"
            add(name, [*tournament, "--out", f"{folder}/{state}"], f"{folder}/tournament", 1)
    return table


def main() -> None:
    """Run all the comparisons, and print their tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each loop in each round")
    parser.add_argument("--no-start-up", action="store_true", help="skip it, and its compiling")
    args = parser.parse_args()
    tables = {f"{players} players": Rules(players=players) for players in (2, 4, 8)}
    wastelands = [wasteland.RulesV1(players=players) for players in (2, 3, 4)]
    groups = [
        {"PettingZoo Leduc": aec_loop(pettingzoo.make("aec", "classic/leduc_holdem-v4"))}
        | {f"AEC, {name}": aec_loop(mutant_env.env(rules)) for name, rules in tables.items()}
        | {
            f"AEC, Wasteland, {players} players": aec_loop(mutant_env.env(rules))
            for players, rules in enumerate(wastelands, start=2)
        },
        {"OpenSpiel Leduc": openspiel_loop()}
        | {f"Game, {name}": game_loop(rules) for name, rules in tables.items()},
        {"Pgx Leduc": pgx_loop()}
        | {f"Batch, {name}": batch_loop(rules) for name, rules in tables.items()}
        | {f"Batch, {name}: 2 threads": batch_loop(rules, 2) for name, rules in tables.items()}
        | {
            f"Batch, {name}: states, histories": batch_loop(rules, history=HISTORY_LENGTH)
            for name, rules in tables.items()
        }
        | {
            f"Batch, {name}: four effects": batch_loop(
                Rules(players=rules.players, effects=FOUR_EFFECTS)
            )
            for name, rules in tables.items()
        }
        | {f"Batch, {name}: only clearing": clearing_loop(rules) for name, rules in tables.items()},
        {
            "An agent without memory": agent_loop(FeedForwardAgent(Rules())),
            "The same with memory": agent_loop(MemoryAgent(Rules())),
        },
    ]
    table = Table(
        "Loop", "Steps a second", "Against the peer", "Against plain Batch", box=box.SIMPLE
    )
    for loops in groups:
        compare(next(iter(loops)), loops, args.rounds, args.seconds, table)
    console = Console(width=110)
    console.print(table)
    if not args.no_start_up:
        console.print(time_start_up(args.rounds))
    print("Ratios are medians over the rounds, with their ranges.")
    packages = ("pettingzoo", "open_spiel", "pgx", "jax", "numba")
    print(
        f"{os.cpu_count()} cores;",
        ", ".join(f"{package} {metadata.version(package)}" for package in packages),
    )
    print("The peers play Leduc poker, which is another and smaller game.")


if __name__ == "__main__":
    main()
