"""One training, from its config to its checkpoint."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from mutant_agents.checkpoint import INDEX, open_checkpoint, save_checkpoint
from mutant_agents.network import NetworkAgent, Weights, hidden_sizes
from mutant_env import Agent, InputError
from mutant_env.deals import TRAINING
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments.casts import Cast
from mutant_experiments.config import Config
from mutant_experiments.generators import borrowed_generators
from mutant_experiments.history import History
from mutant_experiments.intervals import Scores
from mutant_experiments.matches import play_games
from mutant_experiments.progress import progress_bar
from mutant_experiments.runs import DamagedRunError, resumable, versions
from mutant_experiments.schedule import Schedule
from mutant_experiments.training import saving
from mutant_experiments.training.curves import CurveWriter
from mutant_experiments.training.league import League
from mutant_experiments.training.ppo import Learner

_SECONDS_BETWEEN_SAVES = 30


class Trainer:
    """Building one checks all that the config names, and writes nothing."""

    def __init__(self, config: Config, command: str, cast: Cast) -> None:
        self._config, self._settings, self._command = config, config.training, command
        self._rules = rules = config.game_rules()
        settings = config.training
        if settings.device == "cuda" and not torch.cuda.is_available():
            raise InputError("training.device is cuda, but torch finds no GPU; use auto")
        agents = {name: entrant.make(0) for name, entrant in cast.items()}
        self._league = League(rules, settings, agents)
        self._baselines = [agents[name] for name in settings.baselines]
        self._teacher = agents[settings.teacher] if settings.imitation_steps else None
        self._first_weights = self._weights_to_start_from(agents)
        self._steps, self._seconds = 0, 0.0
        # One row for each evaluation and baseline.
        self._curve: list[dict[str, Any]] = []

    def run(self, folder: Path, progress: bool) -> None:
        """Train, going on from the folder's checkpoint if it has one."""
        with borrowed_generators(), _torch_threads(self._settings.threads):
            learner = self._learner(folder / "checkpoint")
            learner.set_logger(Logger(None, [CurveWriter(folder / "tensorboard")]))
            with resumable():
                self._learn(learner, folder / "checkpoint", progress)

    def _learner(self, checkpoint: Path) -> Learner:
        weights, moments = self._first_weights, None
        if (checkpoint / INDEX).exists():
            weights, moments = self._restore(checkpoint)
        # A resumed run deals new games, rather than the first ones again.
        self._generator = np.random.default_rng([self._config.seed, self._steps])
        league = self._league
        env = LearnerVecEnv(
            self._rules,
            self._settings.lanes,
            league.opponents(),
            partners=league.partners(),
            on_illegal="raise",
        )
        learner = Learner(env, self._settings, self._teacher, int(self._generator.integers(2**32)))
        learner.num_timesteps = self._steps
        if weights:
            learner.policy.set_weights(weights)
        if weights and moments is not None:
            league.snapshots = saving.unpack(moments, learner.policy.optimizer, weights)
        return learner

    def _restore(self, checkpoint: Path) -> tuple[Weights, Weights]:
        """Take up its count of steps and its curve, and return its weights and training tensors."""
        try:
            saved = open_checkpoint(checkpoint)
            weights, moments = saved.weights_for(self._rules), saved.tensors("training")
        except InputError as error:
            raise DamagedRunError(str(error)) from None
        if (sizes := hidden_sizes(weights)) != self._settings.network:
            raise DamagedRunError(f"{checkpoint} has the network {sizes}, which is not this run's")
        history = History.of(saved)
        self._steps, self._seconds = history.steps, history.seconds
        self._curve = history.model_dump()["curve"]
        return weights, moments

    def _learn(self, learner: Learner, checkpoint: Path, progress: bool) -> None:
        settings, note, saved_at = self._settings, "", self._seconds
        with progress_bar("Training", settings.steps, "steps", progress, self._steps) as report:
            while (before := self._progress()) < 1:
                started, learner.progress = time.perf_counter(), before
                self._league.refresh(learner.policy.get_weights(), before, self._generator)
                figures = learner.improve()
                elapsed = time.perf_counter() - started
                speed = (learner.num_timesteps - self._steps) / elapsed
                self._steps, self._seconds = learner.num_timesteps, self._seconds + elapsed
                figures["time/steps_per_second"] = speed
                due = int(self._progress() * settings.evaluations) > int(
                    before * settings.evaluations
                )
                if due:
                    rates = self._evaluate(learner.policy.get_weights())
                    figures |= {f"win_rate/{name}": rate for name, rate in rates.items()}
                    note = "  ".join(f"{name} {rate:.0%}" for name, rate in rates.items())
                for name, value in figures.items():
                    learner.logger.record(name, value)
                learner.logger.dump(self._steps)
                if due or self._seconds - saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save(learner, checkpoint)
                    saved_at = self._seconds
                report(min(self._steps, settings.steps), f"{speed / 1000:.0f}k/s  {note}")

    def _progress(self) -> float:
        """The share of the run that is done, by steps or by time, whichever is further.

        Time counts only once half of it is gone, so that a slow start leaves a seed's result alone.
        """
        by_steps = self._steps / self._settings.steps
        minutes = self._settings.max_minutes
        return min(max(by_steps, 2 * self._seconds / 60 / minutes - 1 if minutes else 0), 1.0)

    def _evaluate(self, weights: Weights) -> dict[str, float]:
        """Win rates under the true reward, sampling from the policy, on training deals."""
        names = self._settings.baselines
        if not names:
            return {}
        agents = [NetworkAgent(self._rules, weights), *self._baselines]
        games = self._settings.evaluation_games * len(names)
        games = max(games, len(names) * self._rules.players)
        schedule = Schedule.of_games(
            self._rules.sides, len(agents), games, self._config.seed, TRAINING, True
        )
        outcomes = play_games(
            self._rules, schedule, agents, ["learner", *names], range(schedule.games)
        )
        scores, rates = Scores.of(schedule, outcomes), {}
        for number, name in enumerate(names, start=1):
            if rate := scores.rate(0, against=number):
                rates[name] = rate.win_rate
                row = {"steps": self._steps, "seconds": round(self._seconds, 2), "opponent": name}
                self._curve.append(
                    row | {key: round(value, 4) for key, value in vars(rate).items()}
                )
        return rates

    def _save(self, learner: Learner, checkpoint: Path) -> None:
        training = saving.pack(learner.policy.optimizer, self._league.snapshots)
        tensors = {"weights": learner.policy.get_weights(), "training": training}
        save_checkpoint(checkpoint, self._rules, self._record(), tensors)

    def _record(self) -> dict[str, Any]:
        return {
            "command": self._command,
            "seed": self._config.seed,
            "steps": self._steps,
            "seconds": round(self._seconds, 2),
            "finished": self._progress() >= 1,
            "versions": versions(),
            "config": self._config.resolved(),
            "curve": self._curve,
        }

    def _weights_to_start_from(self, agents: dict[str, Agent]) -> Weights | None:
        name, network = self._settings.start_from, self._settings.network
        if name is None:
            return None
        agent = agents[name]
        if not isinstance(agent, NetworkAgent):
            raise InputError(
                f"start_from needs a checkpoint; to learn from '{name}', make it the teacher"
            )
        if (sizes := hidden_sizes(agent.weights)) != network:
            raise InputError(f"'{name}' has the network {sizes}, but training.network is {network}")
        return agent.weights


@contextlib.contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
