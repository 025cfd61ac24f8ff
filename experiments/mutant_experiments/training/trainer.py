"""The training loop that all learners share: updates, evaluations, logging and checkpoints."""

import contextlib
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np

from mutant_agents import baselines
from mutant_agents.checkpoint import INDEX, open_checkpoint, save_checkpoint
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent, InputError
from mutant_env.errors import advice, needs_extra
from mutant_env.user_code import describe_error, is_from_user_code
from mutant_experiments.config.commands import config_command
from mutant_experiments.config.configs import Config
from mutant_experiments.config.tables import table_name
from mutant_experiments.config.training import Training, is_learner_file
from mutant_experiments.config.variants import check_winnable
from mutant_experiments.runs.folders import (
    DamagedRunError,
    is_disk_full,
    package_versions,
    resumable,
)
from mutant_experiments.runs.global_rngs import GlobalRngStates
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.callbacks import Callback, Progress
from mutant_experiments.training.evaluation import evaluate
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.learner_choice import refuse_unused_settings, select_learner
from mutant_experiments.training.training_agents import (
    TrainingAgents,
    can_teach,
    load_training_agents,
    starting_agent,
)
from mutant_experiments.training.training_log import Stopwatch, TrainingLog, time_progress

_SECONDS_BETWEEN_SAVES = 30
# Makes the context in which a training's other agents are made and called.
_AgentContext = Callable[[], contextlib.AbstractContextManager[None]]


@dataclass(frozen=True)
class Trainer:
    """Runs one training. It holds all that the training needs, so that any machine can run it.

    Attributes:
        config: The training's config.
        subcommand: The subcommand of `mutant` that asks for the training, such as "train".
        training_agents: The agents that the config names.
        learner: The class of the training algorithm.
    """

    config: Config
    subcommand: str
    training_agents: TrainingAgents
    learner: type[Learner]

    @classmethod
    def from_config(
        cls,
        subcommand: str,
        config: Config,
        known: TrainingAgents | None = None,
        workers: Workers | None = None,
    ) -> Self:
        """Load and check all that the config names, without writing anything.

        Args:
            subcommand: The subcommand of `mutant` that asks for the training, such as "train".
            config: The training's config.
            known: Agents that are already loaded, and need not be read again.
            workers: Where the training will run. None means in this process.

        Raises:
            InputError: If the config cannot be trained.
        """
        if is_learner_file(config.training.learner):
            runners = advice(
                command="mutant train, benchmark and experiment",
                python="train(), benchmark() and experiment()",
            )
            raise InputError(f"only {runners} take a learner of your own")
        if config.training.settings:
            raise InputError(
                f"settings are for a learner of your own, not for {config.training.learner}; "
                "drop them, or make learner a .py file"
            )
        training_agents = prepare_training(config, known, workers)
        trainer = cls(config, subcommand, training_agents, select_learner(config, training_agents))
        refuse_unused_settings(config, training_agents)
        trainer.fresh_state()
        return trainer

    @cached_property
    def command(self) -> str:
        """The command line that repeats the training, which its checkpoint records."""
        return config_command(self.subcommand, self.config)

    @property
    def supports_rollout_workers(self) -> bool:
        """Whether the learner can have its games played by other workers."""
        return self.learner.supports_rollout_workers

    def run(
        self,
        folder: Path,
        progress: bool,
        callback: Callback | None = None,
        rollout_workers: Workers | None = None,
    ) -> None:
        """Train in `folder`, resuming from its checkpoint if it has one.

        Args:
            folder: The run's folder.
            progress: Whether to show a progress bar.
            callback: Called after each update. If it returns False, the training stops.
            rollout_workers: Workers that play the learner's games, if it supports that.
        """
        from mutant_experiments.training import curves, devices  # They need the train extra.

        with devices.torch_threads(self.config.training.threads):
            start, log = self._load_state(folder / "checkpoint")
            device = devices.find_device(self.config.training.device)
            log = log.model_copy(update={"device": device})
            agent_context = self._agent_context(start.steps)
            with agent_context(), _user_errors_as_input_errors():
                agents = {name: spec.make(0) for name, spec in self.training_agents.items()}
                learner = self.learner(self.config, agents, start)
            learner.rollout_workers = rollout_workers
            checkpoint = folder / "checkpoint"
            with curves.curve_writer(folder / "tensorboard", log.steps) as write, resumable():
                self._learn(
                    learner, log, agents, agent_context, checkpoint, write, progress, callback
                )

    def train_part(
        self,
        start: InitialState,
        until: float,
        seconds: float | None,
        on_steps: Callable[[int], None],
    ) -> Learner:
        """Run a part of the training in memory, without evaluations, and return the learner.

        Args:
            start: Where the part begins.
            until: The fraction of the training's steps at which it ends.
            seconds: The part's time limit. It changes nothing unless the steps take longer. It
                counts this thread's CPU time, so that a busy machine does not cut the part short.
            on_steps: Gets the part's steps so far, after each update.
        """
        from mutant_experiments.training import devices  # It needs the train extra.

        span = until - start.progress
        steps = max(round(span * self.config.training.steps), 1)
        with (
            devices.torch_threads(self.config.training.threads),
            self._agent_context(start.steps)(),
            _user_errors_as_input_errors(),
        ):
            agents = {name: spec.make(0) for name, spec in self.training_agents.items()}
            learner = self.learner(self.config, agents, start)
            # The clock starts after the first update, which may have had to compile.
            learner.improve(start.progress)
            started = time.thread_time()
            while True:
                on_steps(min(learner.steps - start.steps, steps))
                by_time = time_progress(time.thread_time() - started, seconds)
                if (done := max((learner.steps - start.steps) / steps, by_time)) >= 1:
                    return learner
                learner.improve(start.progress + done * span)

    def _agent_context(self, steps: int) -> _AgentContext:
        """Give users' agents seeded global generators that no other run disturbs.

        Such trainings take turns. Baselines draw on none, so trainings against them need not.
        """
        if all(
            baselines.versioned_name(spec.source, self.config.game)
            for spec in self.training_agents.values()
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
        write_metrics: Callable[[dict[str, float], int], None],
        progress: bool,
        callback: Callback | None,
    ) -> None:
        """Update the learner until the run is done, evaluating and saving along the way."""
        settings = self.config.training
        status = ""
        saved_at = log.seconds
        with progress_bar("Training", settings.steps, "steps", progress, log.steps) as advance:
            while (progress_before := self._progress(log)) < 1:
                with agent_context(), _user_errors_as_input_errors():
                    stopwatch = Stopwatch()
                    metrics = learner.improve(progress_before)
                    elapsed = stopwatch.elapsed()
                speed = (learner.steps - log.steps) / elapsed.seconds
                metrics["time/steps_per_second"] = speed
                log = log.advanced_to(learner.steps, elapsed)
                evaluations_due = int(self._progress(log) * settings.evaluations)
                should_evaluate = evaluations_due > int(progress_before * settings.evaluations)
                if should_evaluate:
                    make_agent = partial(learner.architecture, weights=learner.weights())
                    with agent_context():
                        log, scores, status = evaluate(self.config, log, make_agent, agents)
                    metrics |= scores
                write_metrics(metrics, log.steps)
                if should_evaluate or log.seconds - saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save_or_warn(learner, log, checkpoint)
                    saved_at = log.seconds
                advance(min(log.steps, settings.steps), f"{speed:,.0f}/s  {status}")
                if callback and not self._run_callback(callback, learner, log, metrics, checkpoint):
                    return

    def _run_callback(
        self,
        callback: Callback,
        learner: Learner,
        log: TrainingLog,
        metrics: dict[str, float],
        checkpoint: Path,
    ) -> bool:
        """Call the callback, and return whether to keep training.

        If the callback stops the run or raises, the run is saved as it stands.
        """
        agent = learner.architecture(self.config.game_rules(), learner.weights())
        keep_training = False
        progress = Progress(log.steps, log.seconds, self._progress(log), metrics, agent)
        try:
            answer = callback(progress)
            keep_training = answer is None or bool(answer)
        finally:
            if not keep_training:
                self._save(learner, log, checkpoint)
        return keep_training

    def _progress(self, log: TrainingLog) -> float:
        return log.progress(self.config.training)

    def _save_or_warn(self, learner: Learner, log: TrainingLog, checkpoint: Path) -> None:
        """Save a checkpoint, and only warn of a failure if a later save may succeed.

        The last save has no later one, and on a full disk the later one would fail too.
        """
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
            **({"many_tables": True} if self.has_many_tables() else {}),
            "versions": package_versions(),
            "method_version": learner.method_version,
            "config": self.config.resolved(),
            **log.model_dump(),
            **log.rounded_times(),
        }
        tensors = {"weights": learner.weights(), "training": learner.optimizer_state()}
        save_checkpoint(checkpoint, self.config.game_rules(), record, tensors, learner.architecture)

    def has_many_tables(self) -> bool:
        """Whether it trains at another table than that of the config's own rules."""
        tables = self.config.tables_of_all_stages()
        return bool(tables - {table_name(self.config.game_rules().sides)})

    def _load_state(self, checkpoint: Path) -> tuple[InitialState, TrainingLog]:
        """Return the state and log in the checkpoint, or those of a new run if there is none."""
        if not (checkpoint / INDEX).exists():
            return self.fresh_state(), TrainingLog.at_start(self.config.seed)
        try:
            saved = open_checkpoint(checkpoint)
            agent = saved.agent_factory(self.config.game_rules())(0)
            weights = self._checked_weights(agent, checkpoint)
            optimizer_state = saved.tensors("training")
        except InputError as error:
            raise DamagedRunError(str(error)) from None
        log = TrainingLog.from_checkpoint(saved)
        is_same_method = saved.training.get("method_version", 1) == self.learner.method_version
        if self._progress(log) < 1 and not is_same_method:
            raise InputError(
                f"cannot resume {checkpoint.parent}: another release began it, and its learner has "
                "changed since; to go on from its weights, start a new run with that folder as "
                "start_from"
            )
        return InitialState(log.steps, weights, optimizer_state, self._progress(log)), log

    def fresh_state(self) -> InitialState:
        """Return a new run's state, with the weights of `start_from` if that is set."""
        name = self.config.training.start_from
        if name is None:
            return InitialState()
        agent = starting_agent(self.config, self.training_agents, name)
        if not isinstance(agent, NetworkAgent):
            hint = (
                "; to learn from it, make it the teacher"
                if can_teach(self.training_agents[name])
                else ""
            )
            raise InputError(f"start_from needs a checkpoint, and '{name}' is none{hint}")
        return InitialState(weights=self._checked_weights(agent, name))

    def _checked_weights(self, agent: NetworkAgent, name: str | Path) -> Weights:
        """Return an agent's weights, if they have this training's architecture and sizes."""
        architecture = self.learner.architecture.name
        sizes = self.config.training.network
        weights = self.learner.architecture.weights_from(type(agent), agent.weights)
        if weights is None:
            raise InputError(
                f"'{name}' has the architecture {agent.name}, and this trains {architecture}"
            )
        uses_default_sizes = sizes == Training().network and not self.learner.requires_network_sizes
        if agent.sizes != sizes and not uses_default_sizes:
            raise InputError(
                f"'{name}' has the network {agent.sizes}, but training.network is {sizes}"
            )
        return weights


def prepare_training(
    config: Config, known: TrainingAgents | None, workers: Workers | None
) -> TrainingAgents:
    """Make the checks that hold for every learner, and load the agents that the config names.

    The arguments are those of `Trainer.from_config`.
    """
    if config.experiment:
        runner = advice(command="mutant experiment", python="experiment()")
        raise InputError(f"this config has an experiment section; run it with {runner}")
    if config.league:
        runner = advice(command="mutant practise", python="practise(config=...)")
        raise InputError(f"this config has a league section; run it with {runner}")
    check_winnable(config.game_rules())
    training_agents = load_training_agents(config, known)
    with needs_extra("train"):
        from mutant_experiments.training import curves, devices  # noqa: F401

    devices.check_device(config.training.device, bool(workers and workers.backend == "ray"))
    return training_agents


@contextlib.contextmanager
def _user_errors_as_input_errors() -> Iterator[None]:
    """Report an exception in a user's opponent or teacher as bad input, as a tournament does."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) or not is_from_user_code(error):
            raise
        raise InputError(f"an agent raised in training: {describe_error(error)}") from error
