"""Measures whether memory helps in the printed game for two, for docs/training.md.

The flat and the recurrent network each train by plain PPO for about --seconds of CPU time. The flat
one also trains for only as many steps as the recurrent one. An interrupted run goes on where it
stopped.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import sem, t

import mutant_agents
from mutant_env import Batch, Rules
from mutant_env.atomic_files import write_json
from mutant_env.parsing.input_files import read_json
from mutant_experiments import Config, Trained, load_config, tournament, train
from mutant_experiments.runs.folders import run_exists

OPPONENTS = ["builder-v1", "heuristic-v1", "expert-v1"]
# Longer rollouts than the config's, so that the recurrent network has sequences to learn from.
SHARED_KEYS: dict[str, float] = {"lanes": 512, "rollout_steps": 16, "evaluations": 1}
SHARED_KEYS |= {"entropy": 0.15, "final_entropy": 0.015}


def config_for(architecture: str, steps: int, seed: int) -> Config:
    """Return the config of one training."""
    keys = SHARED_KEYS | {"architecture": architecture, "steps": steps}
    return load_config("baselines-printed").changed(seed=seed, training=keys)


def steps_in(seconds: float, out: Path) -> dict[str, int]:
    """Return how many steps each architecture trains in that CPU time, from a short run of each."""
    file = out / "steps.json"
    if not file.exists():
        steps = {}
        for architecture in ("flat", "recurrent"):
            config = config_for(architecture, 400_000, 0).changed(training={"evaluations": 4})
            trained = train_once(config, out / f"timing-{architecture}")
            # The time up to the first evaluation includes starting up.
            first, last = trained.curve[0], trained.curve[-1]
            speed = (last["steps"] - first["steps"]) / (last["cpu_seconds"] - first["cpu_seconds"])
            steps[architecture] = round(speed * seconds, -4)
        write_json(file, steps)
    return {architecture: int(steps) for architecture, steps in read_json(file).items()}


def train_once(config: Config, folder: Path) -> Trained:
    """Train, or go on with the training that the folder holds."""
    return train(config, out=folder, resume=run_exists(folder), progress=False)


def win_rate(agent: Trained, opponent: Any, games: int, folder: Path) -> float:
    """Play a tournament of two, and return the first agent's win rate."""
    entrants = {"agent": agent.checkpoint, "opponent": opponent}
    options: dict[str, Any] = {"out": folder, "resume": run_exists(folder), "progress": False}
    standings = tournament(entrants, Rules(), games=games, workers=1, **options)
    return float(standings.rates["agent"].win_rate)


def over_seeds(rates: list[float]) -> str:
    """Write the mean of the seeds' win rates with Student's 95% interval, and then each of them."""
    low, high = t.interval(0.95, len(rates) - 1, np.mean(rates), sem(rates))
    each = ", ".join(f"{rate:.1%}" for rate in rates)
    return f"{np.mean(rates):.1%} ({low:.1%} to {high:.1%}); by seed {each}"


def microseconds_per_decision(trained: Trained) -> float:
    """Time an agent in all seats of a `Batch`, which asks it as a tournament does."""
    agent, batch = mutant_agents.load(trained.checkpoint, Rules()), Batch(Rules(), 1024, seed=0)
    batch.step(batch.ask(agent))
    started, steps = time.process_time(), 300
    for _ in range(steps):
        batch.step(batch.ask(agent))
    return 1e6 * (time.process_time() - started) / steps / batch.size


def main() -> None:
    """Train, play and print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/memory"))
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--games", type=int, default=2000)
    args = parser.parse_args()
    steps = steps_in(args.seconds, args.out)
    arms = {
        "recurrent": ("recurrent", steps["recurrent"]),
        "flat-equal-time": ("flat", steps["flat"]),
        "flat-equal-steps": ("flat", steps["recurrent"]),
    }
    runs: dict[str, list[Trained]] = {arm: [] for arm in arms}
    # Seed by seed, so that a change in the machine's load falls on every arm alike.
    for seed in range(args.seeds):
        for arm, (architecture, length) in arms.items():
            config = config_for(architecture, length, seed)
            runs[arm].append(train_once(config, args.out / f"{arm}-{seed}"))
    for arm, seeds in runs.items():
        print(f"{arm}: {seeds[0].steps:,} steps, CPU seconds {[run.cpu_seconds for run in seeds]}")
        print(f"  {microseconds_per_decision(seeds[0]):.1f} µs a decision")
        opponents: dict[str, list[Any]] = {name: [name] * args.seeds for name in OPPONENTS}
        if arm != "recurrent":
            opponents["recurrent"] = [run.checkpoint for run in runs["recurrent"]]
        for name, by_seed in opponents.items():
            rates = [
                win_rate(run, opponent, args.games, args.out / f"{run.folder.name}-against-{name}")
                for run, opponent in zip(seeds, by_seed, strict=True)
            ]
            print(f"  against {name}: {over_seeds(rates)}", flush=True)


if __name__ == "__main__":
    main()
