"""One training, from its config to its checkpoint."""

import contextlib
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from mutant_agents import baselines
from mutant_agents.checkpoint import INDEX, open_checkpoint, save_checkpoint
from mutant_agents.loading.user_code import describe_error, is_from_user_code
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent, InputError
from mutant_env.deals import TRAINING
from mutant_env.errors import advice, needs_extra
from mutant_experiments.config.commands import config_command
from mutant_experiments.config.configs import Config
from mutant_experiments.config.rule_files import check_winnable
from mutant_experiments.config.tables import table_name
from mutant_experiments.config.training import Training
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.folders import (
    DamagedRunError,
    is_disk_full,
    package_versions,
    resumable,
)
from mutant_experiments.runs.global_rngs import GlobalRngStates
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.intervals import Rate
from mutant_experiments.training.callbacks import Callback, Progress
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.learner_choice import refuse_unused_settings, select_learner
from mutant_experiments.training.training_agents import (
    TrainingAgents,
    agent_for_rules,
    can_teach,
    load_training_agents,
)
from mutant_experiments.training.training_log import AT, TrainingLog

_SECONDS_BETWEEN_SAVES = 30
# Makes the context in which a training's other agents are made and called.
_AgentContext = Callable[[], contextlib.AbstractContextManager[None]]


@dataclass(frozen=True)
class Trainer:
    """It holds all that its training needs, so that any machine can run it."""

    config: Config
    command: str
    training_agents: TrainingAgents
    learner: type[Learner]

    @classmethod
    def from_config(
        cls,
        command: str,
        config: Config,
        known: TrainingAgents | None = None,
        workers: Workers | None = None,
    ) -> Self:
        """Checks all that the config names, and writes nothing. Without `workers`, it runs here."""
        if config.experiment:
            runner = advice(command="mutant experiment", python="experiment()")
            raise InputError(f"this config has an experiment section; run it with {runner}")
        check_winnable(config.game_rules())
        cast = load_training_agents(config, known)
        with needs_extra("train"):
            from mutant_experiments.training import curves, devices  # noqa: F401

        devices.check_device(config.training.device, bool(workers and workers.backend == "ray"))
        trainer = cls(config, config_command(command, config), cast, select_learner(config, cast))
        refuse_unused_settings(config, cast)
        trainer._first_start()
        return trainer

    def run(
        self,
        folder: Path,
        progress: bool,
        callback: Callback | None = None,
        rollout_workers: Workers | None = None,
    ) -> None:
        """Train, going on from the folder's checkpoint if it has one."""
        from mutant_experiments.training import curves, devices  # They need the train extra.

        with devices.torch_threads(self.config.training.threads):
            start, log = self._start(folder / "checkpoint")
            device = devices.find_device(self.config.training.device)
            log = log.model_copy(update={"device": device})
            agent_context = self._agent_context(start.steps)
            with agent_context(), _blaming_agents():
                agents = {name: entrant.make(0) for name, entrant in self.training_agents.items()}
                learner = self.learner(self.config, agents, start)
            learner.rollout_workers = rollout_workers
            checkpoint = folder / "checkpoint"
            with curves.curve_writer(folder / "tensorboard", log.steps) as write, resumable():
                self._learn(
                    learner, log, agents, agent_context, checkpoint, write, progress, callback
                )

    def _agent_context(self, steps: int) -> _AgentContext:
        """Give users' agents seeded global generators that no other run disturbs.

        Such trainings take turns. Baselines draw on none, so trainings against them need not.
        """
        if all(
            baselines.versioned_name(each.source, self.config.game)
            for each in self.training_agents.values()
        ):
            return contextlib.nullcontext
        seed = np.random.default_rng([self.config.seed, steps]).integers(2**32)
        return GlobalRngStates(int(seed)).swapped_in

    def _learn(
        self,
        learner: Learner,
        log: TrainingLog,
        agents: dict[str, Agent],
        agent_context: _AgentContext,
        checkpoint: Path,
        write_figures: Callable[[dict[str, float], int], None],
        progress: bool,
        callback: Callback | None,
    ) -> None:
        settings, note, saved_at = self.config.training, "", log.seconds
        with progress_bar("Training", settings.steps, "steps", progress, log.steps) as advance:
            while (before := self._progress(log)) < 1:
                with agent_context(), _blaming_agents():
                    started = time.perf_counter()
                    figures = learner.improve(before)
                    elapsed = time.perf_counter() - started
                speed = figures["time/steps_per_second"] = (learner.steps - log.steps) / elapsed
                log = log.after(learner.steps, elapsed)
                evaluations = settings.evaluations
                if due := int(self._progress(log) * evaluations) > int(before * evaluations):
                    with agent_context():
                        rates = self._evaluate(learner, agents)
                    log = log.with_rates(rates)
                    figures |= {f"win_rate/{name}": rate.win_rate for name, rate in rates.items()}
                    note = "  ".join(f"{name} {rate.win_rate:.0%}" for name, rate in rates.items())
                write_figures(figures, log.steps)
                if due or log.seconds - saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save_or_warn(learner, log, checkpoint)
                    saved_at = log.seconds
                advance(min(log.steps, settings.steps), f"{speed:,.0f}/s  {note}")
                if callback and not self._goes_on(callback, learner, log, figures, checkpoint):
                    return

    def _goes_on(
        self,
        callback: Callback,
        learner: Learner,
        log: TrainingLog,
        figures: dict[str, float],
        checkpoint: Path,
    ) -> bool:
        """If the callback stops the run, or raises, the run is saved as it stands."""
        agent, goes_on = learner.architecture(self.config.game_rules(), learner.weights()), False
        progress = Progress(log.steps, log.seconds, self._progress(log), figures, agent)
        try:
            answer = callback(progress)
            goes_on = answer is None or bool(answer)
        finally:
            if not goes_on:
                self._save(learner, log, checkpoint)
        return goes_on

    def _progress(self, log: TrainingLog) -> float:
        """The share of the run that is done, by steps or by time, whichever is further.

        Time counts only once half of it is gone, so that a slow start leaves a seed's result alone.
        """
        by_steps, minutes = log.steps / self.config.training.steps, self.config.training.max_minutes
        return min(max(by_steps, 2 * log.seconds / 60 / minutes - 1 if minutes else 0), 1.0)

    def _evaluate(self, learner: Learner, agents: dict[str, Agent]) -> dict[str, Rate]:
        """Win rates under the true reward, sampling from the policy, on training deals."""
        config = self.config
        rates: dict[str, Rate] = {}
        for table, rules in (config.named_tables() or {"": config.game_rules()}).items():
            found = {
                name: agent_for_rules(config, agents, name, rules)
                for name in config.training.baselines
            }
            if others := {name: agent for name, agent in found.items() if agent}:
                at_table = self._rates(learner.architecture(rules, learner.weights()), others)
                suffix = AT + table if table else ""
                rates |= {name + suffix: rate for name, rate in at_table.items()}
        return rates

    def _rates(self, agent: NetworkAgent, others: dict[str, Agent]) -> dict[str, Rate]:
        rules, names, line_up = agent.rules, list(others), [agent, *others.values()]
        games = len(names) * max(self.config.training.evaluation_games, rules.players)
        schedule = Schedule.for_games(
            rules.sides, len(line_up), games, self.config.seed, TRAINING, True
        )
        outcomes = play_games(rules, schedule, line_up, ["learner", *names], range(schedule.games))
        return Challenge.from_outcomes(schedule, outcomes, names).rates

    def _save_or_warn(self, learner: Learner, log: TrainingLog, checkpoint: Path) -> None:
        """The last save has no next, and on a full disk the next would fail too."""
        try:
            self._save(learner, log, checkpoint)
        except OSError as error:
            if self._progress(log) >= 1 or is_disk_full(error):
                raise
            message = f"cannot save at step {log.steps:,} ({error}); the next save tries again"
            warnings.warn(message, stacklevel=2)

    def _save(self, learner: Learner, log: TrainingLog, checkpoint: Path) -> None:
        record = {
            "command": self.command,
            "finished": self._progress(log) >= 1,
            **({"many_tables": True} if self._has_many_tables() else {}),
            "versions": package_versions(),
            "config": self.config.resolved(),
            **log.model_dump(),
            "seconds": round(log.seconds, 2),
        }
        tensors = {"weights": learner.weights(), "training": learner.optimizer_state()}
        save_checkpoint(checkpoint, self.config.game_rules(), record, tensors, learner.architecture)

    def _has_many_tables(self) -> bool:
        """Whether it trains at another table than that of the config's own rules."""
        tables = {name for stage in self.config.stages() for name in stage.training.tables or ()}
        return bool(tables - {table_name(self.config.game_rules().sides)})

    def _start(self, checkpoint: Path) -> tuple[InitialState, TrainingLog]:
        if not (checkpoint / INDEX).exists():
            return self._first_start(), TrainingLog(seed=self.config.seed)
        try:
            saved = open_checkpoint(checkpoint)
            agent = saved.agent_factory(self.config.game_rules())(0)
            weights, memory = self._weights_of(agent, checkpoint), saved.tensors("training")
        except InputError as error:
            raise DamagedRunError(str(error)) from None
        log = TrainingLog.from_checkpoint(saved)
        return InitialState(log.steps, weights, memory, self._progress(log)), log

    def _first_start(self) -> InitialState:
        if (name := self.config.training.start_from) is None:
            return InitialState()
        if not isinstance(agent := self.training_agents[name].make(0), NetworkAgent):
            cure = (
                "; to learn from it, make it the teacher"
                if can_teach(self.training_agents[name])
                else ""
            )
            raise InputError(f"start_from needs a checkpoint, and '{name}' is none{cure}")
        return InitialState(weights=self._weights_of(agent, name))

    def _weights_of(self, agent: NetworkAgent, name: str | Path) -> Weights:
        kind, sizes = self.learner.architecture.name, self.config.training.network
        if agent.name != kind:
            raise InputError(f"'{name}' has the architecture {agent.name}, and this trains {kind}")
        left_alone = sizes == Training().network and not self.learner.requires_network_sizes
        if agent.sizes != sizes and not left_alone:
            raise InputError(
                f"'{name}' has the network {agent.sizes}, but training.network is {sizes}"
            )
        return agent.weights


@contextlib.contextmanager
def _blaming_agents() -> Iterator[None]:
    """A user's agent that fails as an opponent or a teacher is bad input, as in a tournament."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) or not is_from_user_code(error):
            raise
        raise InputError(f"an agent raised in training: {describe_error(error)}") from error
