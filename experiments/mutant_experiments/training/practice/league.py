"""The league: an agent trains against itself and against the exploiters of its earlier versions.

In each round two tasks run side by side. The agent trains for a part of its steps, and an exploiter
trains against the agent as it was before that. The exploiter then joins the agent's opponents. At
the end, two exploiters from different starts measure what can still be gained.

This is the main agent with main exploiters of Vinyals et al. (2019), "Grandmaster Level in
StarCraft II Using Multi-Agent Reinforcement Learning".

Each task's result is stored as a checkpoint, and later tasks read only those. So the outcome does
not depend on the number of workers, or on whether the league was stopped and resumed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from mutant_agents.checkpoint import Checkpoint
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.networks.agent import Weights
from mutant_agents.shipped import shipped_exploiters
from mutant_env import InputError
from mutant_env.deals import MAX_SEED
from mutant_experiments.config.configs import Config
from mutant_experiments.config.league import LeagueSettings
from mutant_experiments.runs.folders import package_versions, resumable
from mutant_experiments.runs.progress import Advance, progress_bar
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.learner_choice import ARCHITECTURE_OF_AGENT
from mutant_experiments.training.practice.records import ExploiterRecord, LeagueRecord
from mutant_experiments.training.practice.tasks import ExploiterTask, TrainingTask, run_tasks
from mutant_experiments.training.trainer import Trainer

# Goes up when the method changes so much that its earlier results should not be reused.
METHOD_VERSION = 1
_TARGET = "agent"


class Exploiter(NamedTuple):
    """An exploiter's name and weights. A shipped one has no record."""

    name: str
    weights: Weights
    record: ExploiterRecord | None = None


class LeagueOutcome(NamedTuple):
    """The final agent's weights and record for a checkpoint, and its best exploiter's weights.

    `peers` has, by name, the agent after each earlier round and the final exploiters.
    """

    weights: Weights
    record: dict[str, Any]
    exploiter: Weights
    peers: dict[str, Weights]


@dataclass(frozen=True)
class League:
    """A league that is checked and ready to run.

    Attributes:
        config: Its config, with the `league` section.
        settings: That section.
        trainer: The agent's training, without exploiters among its opponents.
        workers: Where its tasks run.
    """

    config: Config
    settings: LeagueSettings
    trainer: Trainer
    workers: Workers

    @classmethod
    def from_config(cls, config: Config, workers: Workers) -> Self:
        """Load and check all that the config names, without writing anything.

        Raises:
            InputError: If the config cannot be trained.
            MissingExtraError: If the `train` extra is not installed.
        """
        if config.league is None:
            raise InputError("this config has no league section; start from the config practice")
        training = config.model_copy(update={"league": None})
        trainer = Trainer.from_config("train", training, workers=workers)
        return cls(config, config.league, trainer, workers)

    def exploiter_steps(self, is_final: bool) -> int:
        """Return the steps of a round's exploiter, or of one that measures the final agent."""
        settings, ratio = self.settings, self.settings.exploiter_ratio
        if is_final and settings.final_exploiter_ratio:
            ratio = settings.final_exploiter_ratio
        return max(round(ratio * (self.config.training.steps / settings.rounds)), 1)

    def starting_exploiters(self) -> list[Exploiter]:
        """Return the shipped exploiters that suit one of its tables and its network."""
        tables = self.config.named_tables().values() or [self.config.game_rules()]
        convert = self.trainer.learner.architecture.weights_from
        return [
            Exploiter(checkpoint.folder.name, weights)
            for rules in tables
            for checkpoint in shipped_exploiters(rules)
            if (weights := convert(checkpoint.architecture, checkpoint.tensors("weights")))
        ]

    @property
    def seconds_per_task(self) -> float | None:
        """Each task's part of the time limit, in CPU time. The limit is for each of two cores."""
        if not (minutes := self.config.training.max_minutes):
            return None
        return 60 * minutes / (self.settings.rounds + 1)

    def agent_trainer(self, exploiters: Sequence[Exploiter]) -> Trainer:
        """Return the agent's training, with these exploiters among its opponents."""
        training = self.config.training
        added = {exploiter.name: self.settings.exploiter_weight for exploiter in exploiters}
        changes: dict[str, Any] = {"opponents": training.opponents | added}
        # Its default depends on the opponents, and must not change from round to round.
        changes["stall_penalty"] = training.stall_penalty
        if training.opening:
            changes["opening"] = [
                stage.model_dump() | {"opponents": (stage.opponents or training.opponents) | added}
                for stage in training.opening
            ]
        known = {each.name: self._spec(each.name, each.weights) for each in exploiters}
        known |= self.trainer.training_agents
        config = self.trainer.config.changed(training=changes)
        return Trainer.from_config("train", config, known, self.workers)

    def exploiter_trainer(
        self,
        target: Weights,
        start: Exploiter | None,
        number: int,
        is_final: bool,
        seating: str = "alone",
    ) -> Trainer:
        """Return the training of an exploiter.

        Args:
            target: The weights of the agent to exploit.
            start: The exploiter whose weights it starts from. None is the target's own.
            number: Gives it a seed that differs from the other exploiters'.
            is_final: Whether it measures the final agent, and has the steps for that.
            seating: The training key.
        """
        training = self.config.training
        known = {_TARGET: self._spec(_TARGET, target)}
        if start:
            known[start.name] = self._spec(start.name, start.weights)
        keys: dict[str, Any] = {"stall_penalty": 0, "device": training.device}
        keys["tables"] = training.tables
        if "tables" not in self.settings.exploiter:
            keys["table_kind"] = training.table_kind
        keys |= self.settings.exploiter
        keys |= {
            "learner": "self-play",
            "architecture": ARCHITECTURE_OF_AGENT[self.trainer.learner.architecture],
            "start_from": start.name if start else _TARGET,
            "opponents": _TARGET,
            "seating": seating,
            "steps": self.exploiter_steps(is_final),
            "baselines": [],
        }
        seed = int(np.random.default_rng([self.config.seed, number]).integers(MAX_SEED))
        config = Config(game=self.config.game, rules=self.config.rules, seed=seed, training=keys)
        return Trainer.from_config("train", config, known, self.workers)

    def run(self, folder: Path, progress: bool) -> LeagueOutcome:
        """Run the league, going on from any working files that `folder` holds."""
        total = self.config.training.steps + 2 * self.exploiter_steps(is_final=True)
        total += self.settings.rounds * self.exploiter_steps(is_final=False)
        with resumable(), progress_bar("Practising", total, "steps", progress) as advance:
            return _LeagueRun(self, folder, advance).run()

    def _spec(self, name: str, weights: Weights) -> AgentSpec:
        make = partial(self.trainer.learner.architecture, self.config.game_rules(), weights)
        return AgentSpec(name, f"<{name}>", make)


class _LeagueRun:
    """The state of a league while it runs."""

    def __init__(self, league: League, folder: Path, advance: Advance) -> None:
        self._league, self._folder, self._advance = league, folder, advance
        self._config, self._settings = league.trainer.config, league.settings
        self._agent = league.trainer.fresh_state()
        self._exploiters = league.starting_exploiters()
        # The exploiter that goes on learning from round to round.
        self._continued_exploiter = self._exploiters[-1] if self._exploiters else None
        self._peers: dict[str, Weights] = {}
        self._out_of_time = False
        self._finished_steps = 0

    def run(self) -> LeagueOutcome:
        for number in range(1, self._settings.rounds + 1):
            self._play_round(number)
            if self._little_is_gained():
                break
        best = self._train_final_exploiters()
        assert best.record
        assert self._agent.weights
        record = LeagueRecord(
            steps=self._agent.steps,
            planned_steps=self._config.training.steps,
            out_of_time=self._out_of_time,
            exploiters=self._records(),
            best=best.record,
        )
        training = {
            **({"many_tables": True} if self._league.trainer.has_many_tables() else {}),
            "versions": package_versions(),
            "config": self._league.config.resolved(),
            "seed": self._config.seed,
            "steps": self._agent.steps,
            "league": record.model_dump(mode="json"),
        }
        return LeagueOutcome(self._agent.weights, training, best.weights, self._peers)

    def _play_round(self, number: int) -> None:
        """Train the agent further, and an exploiter of the agent as it is now."""
        until = number / self._settings.rounds
        agent_name, exploiter_name = f"agent-{number}", f"exploiter-{number}"
        trainer = self._league.agent_trainer(self._exploiters[-self._settings.pool :])
        seconds = self._league.seconds_per_task
        tasks = {agent_name: TrainingTask(trainer, self._agent, until, seconds)}
        # The continued exploiter finds weaknesses far from the agent's own play, and a start from
        # the agent's weights those near it. A new network has no weights in its first round.
        is_continued = number % 2 == 1
        if self._agent.weights:
            start = self._continued_exploiter if is_continued else None
            tasks[exploiter_name] = self._exploiter_task(start, number, is_final=False)
        results = self._run_tasks(tasks, f"round {number} of {self._settings.rounds}")

        agent = results[agent_name]
        if number > 1 and self._agent.weights:
            self._peers[f"agent-{number - 1}"] = self._agent.weights
        self._agent = InitialState(
            agent.training["steps"], agent.tensors("weights"), agent.tensors("training"), until
        )
        if exploiter_name in results:
            self._exploiters.append(_read_exploiter(results[exploiter_name]))
            if is_continued:
                self._continued_exploiter = self._exploiters[-1]

    def _train_final_exploiters(self) -> Exploiter:
        """Train two exploiters of the final agent, and return the better one on training deals."""
        first_number = self._settings.rounds + 1
        tasks: dict[str, TrainingTask] = {
            f"exploiter-{number}": self._exploiter_task(start, number, is_final=True)
            for number, start in enumerate([self._continued_exploiter, None], start=first_number)
        }
        final = [_read_exploiter(each) for each in self._run_tasks(tasks, "measuring").values()]
        self._exploiters += final
        self._peers |= {each.name: each.weights for each in final}
        return max(final, key=lambda each: each.record.selection.shares[0] if each.record else 0)

    def _records(self) -> list[ExploiterRecord]:
        return [exploiter.record for exploiter in self._exploiters if exploiter.record]

    def _little_is_gained(self) -> bool:
        """Return whether the last two exploiters gained little. One alone proves nothing."""
        margins = [record.selection.shares[0] - 1 for record in self._records()[-2:]]
        limit = self._settings.little_gain
        return limit > 0 and len(margins) == 2 and max(margins) < limit

    def _exploiter_task(
        self, start: Exploiter | None, number: int, is_final: bool
    ) -> ExploiterTask:
        assert self._agent.weights
        trainer = self._league.exploiter_trainer(self._agent.weights, start, number, is_final)
        return ExploiterTask(
            trainer,
            trainer.fresh_state(),
            until=1.0,
            seconds=self._league.seconds_per_task,
            target=self._agent.weights,
            agent_steps=self._agent.steps,
            games=self._settings.games,
            is_final=is_final,
        )

    def _run_tasks(self, tasks: dict[str, TrainingTask], note: str) -> dict[str, Checkpoint]:
        def on_steps(steps: int) -> None:
            self._advance(self._finished_steps + steps, note)

        checkpoints = run_tasks(tasks, self._folder, self._league.workers, on_steps)
        self._finished_steps += sum(task.steps for task in tasks.values())
        self._out_of_time |= any(each.training["out_of_time"] for each in checkpoints.values())
        return checkpoints


def _read_exploiter(checkpoint: Checkpoint) -> Exploiter:
    record = ExploiterRecord.parse(checkpoint.training["exploiter"])
    return Exploiter(checkpoint.folder.name, checkpoint.tensors("weights"), record)
