"""The units of a league's work. A task touches no file, so it can run on any machine."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mutant_agents.cache import intact_checkpoint
from mutant_agents.checkpoint import Checkpoint, open_checkpoint, save_checkpoint
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env.deals import EVALUATION, TRAINING
from mutant_env.protocol import GameRules
from mutant_experiments.config.tables import table_name
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.responses import Response, rewards_by_deal
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.scores import with_draws
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.practice.records import ExploiterRecord, Score
from mutant_experiments.training.trainer import Trainer

# An exploiter's games have about this many decisions for each of its training steps, forced passes
# included. A clock would make the number of games depend on the machine.
_SELECTION_DECISIONS_PER_STEP, _FRESH_DECISIONS_PER_STEP = 0.6, 2.0
# The first deals, from whose length the number of all deals follows.
_TRIAL_DEALS = 32


class TaskResult(NamedTuple):
    """What goes into a task's checkpoint: its tensors by role, and its record."""

    tensors: dict[str, Weights]
    record: dict[str, Any]


@dataclass(frozen=True)
class TrainingTask:
    """A part of a training.

    Attributes:
        trainer: The whole training.
        start: Where the part begins.
        until: The fraction of the training at which it ends.
        seconds: Its limit of CPU time.
    """

    trainer: Trainer
    start: InitialState
    until: float
    seconds: float | None

    @property
    def steps(self) -> int:
        """The steps that it trains for, if it has the time."""
        return max(
            round((self.until - self.start.progress) * self.trainer.config.training.steps), 1
        )

    def run(self, on_steps: Callable[[int], None]) -> TaskResult:
        """Train, and call `on_steps` with the steps so far after each update."""
        learner = self.trainer.train_part(self.start, self.until, self.seconds, on_steps)
        tensors = {"weights": learner.weights(), "training": learner.optimizer_state()}
        out_of_time = learner.steps - self.start.steps < self.steps
        return TaskResult(tensors, {"steps": learner.steps, "out_of_time": out_of_time})


@dataclass(frozen=True)
class ExploiterTask(TrainingTask):
    """Trains an exploiter, and plays it against its target.

    Attributes:
        target: The weights of the agent to exploit, which has the same architecture.
        agent_steps: How long that has practised.
        games: The most games at each table.
        is_final: Whether it also plays evaluation deals.
    """

    target: Weights
    agent_steps: int
    games: int
    is_final: bool

    def run(self, on_steps: Callable[[int], None]) -> TaskResult:
        """Train the exploiter, and record its results at the table where it gains most."""
        trained = super().run(on_steps)
        config, weights = self.trainer.config, trained.tensors["weights"]
        steps = trained.record["steps"]
        tables = list(config.named_tables().values()) or [config.game_rules()]
        budget = _SELECTION_DECISIONS_PER_STEP * steps / len(tables)
        scores = [(self._score(rules, weights, TRAINING, budget), rules) for rules in tables]
        selection, rules = max(scores, key=lambda scored: scored[0].shares[0])
        fresh = None
        if self.is_final:
            fresh = self._score(rules, weights, EVALUATION, _FRESH_DECISIONS_PER_STEP * steps)
        record = ExploiterRecord(
            agent_steps=self.agent_steps,
            start=str(config.training.start_from),
            steps=steps,
            selection=selection,
            fresh=fresh,
        )
        return TaskResult({"weights": weights}, trained.record | {"exploiter": record.model_dump()})

    def _score(self, rules: GameRules, weights: Weights, pool: range, decisions: float) -> Score:
        """Play the exploiter alone against a table of the target, for about so many decisions."""
        architecture = self.trainer.learner.architecture
        exploiter, target = architecture(rules, weights), architecture(rules, self.target)
        most = Schedule.for_games(rules.sides, 2, self.games, self.trainer.config.seed, pool, True)

        def play(agent: NetworkAgent, games: range) -> np.ndarray:
            return play_games(rules, most, [agent, target], ["exploiter", "agent"], games)

        outcomes = play(exploiter, range(min(_TRIAL_DEALS, most.deals) * most.rotations))
        deals = int(decisions / max(outcomes["decisions"].mean(), 1) / most.rotations)
        schedule = dataclasses.replace(most, deals=min(max(deals, _TRIAL_DEALS), most.deals))
        if further_games := range(len(outcomes), schedule.games):
            outcomes = np.concatenate([outcomes, play(exploiter, further_games)])
        # A copy plays the same game in each rotation, so over equal sides its rewards cancel.
        copy_rewards = np.zeros(schedule.deals)
        if np.ptp(np.bincount(rules.sides)):
            copy_rewards = rewards_by_deal(schedule, play(target, range(schedule.games)))
        gain = Response.from_outcomes(schedule, outcomes, copy_rewards).gain
        drawn = Challenge.from_outcomes(schedule, with_draws(outcomes, rules.side_count), ["agent"])
        return Score(
            table=table_name(rules.sides),
            games=schedule.games,
            gain=dataclasses.astuple(gain),
            shares=dataclasses.astuple(drawn.scaled_score),
            unfinished=int(np.count_nonzero(outcomes["winners"] == 0)),
        )


def run_tasks(
    tasks: Mapping[str, TrainingTask],
    folder: Path,
    workers: Workers,
    on_steps: Callable[[int], None],
) -> dict[str, Checkpoint]:
    """Run tasks side by side, and store each result as a checkpoint under its name in `folder`.

    A task whose checkpoint is there already is not run. `on_steps` gets the steps of all so far.
    """
    names = [name for name in tasks if not intact_checkpoint(folder / name)]
    finished_steps = sum(task.steps for name, task in tasks.items() if name not in names)
    pending = [tasks[name] for name in names]
    work = partial(
        _run_task, pending, _LocalCallback(lambda steps: on_steps(finished_steps + steps))
    )
    devices = {index: task.trainer.config.training.device for index, task in enumerate(pending)}
    with contextlib.closing(workers.run(work, list(devices), devices)) as results:
        for index, (tensors, record) in results:
            trainer = pending[index].trainer
            rules, architecture = trainer.config.game_rules(), trainer.learner.architecture
            save_checkpoint(folder / names[index], rules, record, tensors, architecture)
            finished_steps += pending[index].steps
            on_steps(finished_steps)
    return {name: open_checkpoint(folder / name) for name in tasks}


class _LocalCallback:
    """A callback that does nothing once it is pickled, since a worker has no progress bar."""

    def __init__(self, callback: Callable[[int], None] | None = None) -> None:
        self._callback = callback

    def __call__(self, steps: int) -> None:
        if self._callback:
            self._callback(steps)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _LocalCallback, ()


def _run_task(tasks: Sequence[TrainingTask], on_steps: _LocalCallback, index: int) -> TaskResult:
    return tasks[index].run(on_steps)
