"""How long training takes to beat `builder`: `mutant train` beside stock MaskablePPO.

Both start from nothing, play only against `builder`, and use one thread. To beat it, the lower end
of the interval over 10,000 games must pass 50%. Evaluation and compiling are not timed.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO

import mutant_agents
from mutant_env import Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.deals import TRAINING
from mutant_experiments import train
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.scores import Scores

RULES, GAMES = Rules(), 10_000
Curve = list[dict[str, Any]]


class StockAgent:
    """An agent that plays a stock MaskablePPO model."""

    def __init__(self, model: MaskablePPO) -> None:
        self._model = model

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        """Sample actions from the model, which ignores the seeds."""
        actions, _ = self._model.predict(observations, action_masks=masks, deterministic=False)
        return np.asarray(actions)


def mutant_train_curve(seed: int) -> Curve:
    """Train with `mutant train`, and return the learning curve."""
    training = {"steps": 6_000_000, "opponents": "builder", "baselines": "builder", "device": "cpu"}
    training |= {"evaluations": 24, "evaluation_games": GAMES}
    with tempfile.TemporaryDirectory() as folder:
        return train({"seed": seed, "training": training}, out=Path(folder), progress=False).curve


def stock_curve(seed: int, minutes: float) -> Curve:
    """Train stock MaskablePPO until it beats `builder` or time is up, and return the curve."""
    torch.set_num_threads(1)
    builder = mutant_agents.load("builder", RULES)
    env = gymnasium.make("mutant_env/Mutants-v0", opponents=builder)
    env.reset()
    env.step(0)
    model = MaskablePPO("MlpPolicy", env, seed=seed, device="cpu")
    schedule = Schedule.for_games(RULES.sides, 2, GAMES, seed, TRAINING, challenge=True)
    curve: Curve = []
    seconds = 0.0
    while seconds < 60 * minutes and not first_winning_row(curve):
        start = time.perf_counter()
        model.learn(25 * model.n_steps, reset_num_timesteps=False)
        seconds += time.perf_counter() - start
        outcomes = play_games(
            RULES, schedule, [StockAgent(model), builder], ["stock", "builder"], range(GAMES)
        )
        rate = Scores.from_outcomes(schedule, outcomes).rate(0)
        curve.append({"steps": model.num_timesteps, "seconds": seconds, **vars(rate)})
    return curve


def first_winning_row(curve: Curve) -> dict[str, Any] | None:
    """Return the first evaluation whose interval lies above 50%, if there is one."""
    return next((row for row in curve if row["low"] > 0.5), None)


def main() -> None:
    """Run both trainings, and print how long each took."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=30, help="when to give up on the stock run"
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name, curve in (
        ("mutant train", mutant_train_curve(args.seed)),
        ("stock", stock_curve(args.seed, args.minutes)),
    ):
        row = first_winning_row(curve) or curve[-1]
        print(
            f"{name}: {'beats' if first_winning_row(curve) else 'has not beaten'} builder after "
            f"{row['seconds']:.0f} s and {row['steps']:,} steps "
            f"({row['steps'] / row['seconds']:,.0f} a second), at {row['win_rate']:.1%} "
            f"({row['low']:.1%} to {row['high']:.1%})"
        )


if __name__ == "__main__":
    main()
