"""The `report` function that a user's learner calls, which evaluates, logs and saves."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mutant_agents.loading.factories import agent_factory, check_accepts_rules, sb3_policy
from mutant_env import Agent, InputError, Player
from mutant_env.deals import MAX_SEED
from mutant_env.errors import check_integer
from mutant_experiments.config.configs import Config
from mutant_experiments.runs.global_rngs import GlobalRngStates
from mutant_experiments.runs.progress import Advance
from mutant_experiments.training.callbacks import Callback, Progress
from mutant_experiments.training.evaluation import evaluate
from mutant_experiments.training.training_log import Elapsed, Stopwatch, TrainingLog


class StopLearner(BaseException):
    """Raised through the learner's function to end it.

    Like `KeyboardInterrupt`, it passes through an `except Exception` there.

    Attributes:
        error: What went wrong in `report`, or None if the training was only asked to stop.
    """

    def __init__(self, error: Exception | None = None) -> None:
        super().__init__()
        self.error = error


@dataclass
class Reporter:
    """Takes a learner's reports, and evaluates its agent as often as the config asks.

    Attributes:
        config: The training's config.
        name: What error messages call the learner.
        baselines: The agents that the config names, by name.
        write_metrics: Writes TensorBoard's curves.
        advance: Moves the progress bar.
        save: Saves an agent with its log, and with whether the training is finished.
        callback: The callback of `train`, if any.
        log: The steps, the time and the curve so far.
        reported: Whether the learner has reported at all.
    """

    config: Config
    name: str
    baselines: dict[str, Agent]
    write_metrics: Callable[[dict[str, float], int], None]
    advance: Advance
    save: Callable[[Any, TrainingLog, bool], None]
    callback: Callback | None
    log: TrainingLog
    reported: bool = False
    _evaluations: int = 0
    _status: str = ""
    _stopwatch: Stopwatch = field(default_factory=Stopwatch)

    def report(self, steps_so_far: int, agent: Any, **figures: float) -> None:
        """Log the learner's progress, and evaluate and save its agent if an evaluation is due.

        Args:
            steps_so_far: The steps that it has trained for since it started.
            agent: An agent that plays its current policy.
            **figures: Numbers for TensorBoard, where `loss=0.3` goes on the curve `train/loss`.
        """
        try:
            with self._outside_training():
                keep_training = self._take_report(steps_so_far, agent, figures)
        except Exception as error:
            raise StopLearner(error) from None
        if not keep_training:
            raise StopLearner

    def finish(self, agent: Any) -> None:
        """Evaluate and save the agent that the learner returned, which had all the steps."""
        with self._outside_training():
            self._check_agent(agent, "returned")
            if not self.reported:
                raise InputError(
                    f"{self.name} never called report(steps_so_far, agent), so it has no "
                    "learning curve; call that as it trains"
                )
            steps = max(self.log.steps, self.config.training.steps)
            self.log = self.log.advanced_to(steps, Elapsed())
            self.write_metrics(self._evaluate(agent), self.log.steps)
            self.save(agent, self.log, True)

    @contextlib.contextmanager
    def _outside_training(self) -> Iterator[None]:
        """Stop the learner's clock, and keep the block off the learner's random generators."""
        self.log = self.log.advanced_to(self.log.steps, self._stopwatch.elapsed())
        with GlobalRngStates(self.config.seed % 2**32).swapped_in():
            yield
        self._stopwatch = Stopwatch()

    def _take_report(self, steps_so_far: int, agent: Any, figures: dict[str, float]) -> bool:
        """Handle one report, and return whether the training goes on."""
        settings = self.config.training
        self._check_agent(agent, "reported")
        self.log = self.log.advanced_to(self._checked_steps(steps_so_far), Elapsed())
        metrics = self._checked_figures(figures)
        speed = metrics["time/steps_per_second"] = self.log.steps / max(self.log.seconds, 1e-9)
        progress = self.log.progress(settings)
        out_of_time = self.log.seconds >= 60 * (settings.max_minutes or float("inf"))
        # The small term keeps 0.29 * 100 from rounding down to 28.
        evaluations_due = int(progress * settings.evaluations + 1e-9)
        # The first report is evaluated, so that a faulty agent shows at once. The last evaluation
        # is left for the agent that the learner returns.
        is_due = (evaluations_due > self._evaluations or not self.reported) and progress < 1
        if is_due or out_of_time:
            metrics |= self._evaluate(agent)
            self._evaluations = evaluations_due
            self.save(agent, self.log, out_of_time)
        self.reported = True
        self.write_metrics(metrics, self.log.steps)
        self.advance(min(self.log.steps, settings.steps), f"{speed:,.0f}/s  {self._status}")
        return not out_of_time and self._run_callback(agent, progress, metrics)

    def _evaluate(self, agent: Any) -> dict[str, float]:
        """Add an evaluation of a copy of the agent to the log, and return its metrics."""
        copy = self._playable_copy(agent)
        self.log, metrics, self._status = evaluate(
            self.config, self.log, lambda rules: copy, self.baselines
        )
        return metrics

    def _run_callback(self, agent: Any, progress: float, metrics: dict[str, float]) -> bool:
        """Return whether to keep training. If the callback stops it or raises, the run is saved."""
        if self.callback is None:
            return True
        copy, log = self._playable_copy(agent), self.log
        keep_training = False
        try:
            answer = self.callback(Progress(log.steps, log.seconds, progress, metrics, copy))
            keep_training = answer is None or bool(answer)
        finally:
            if not keep_training:
                self.save(agent, log, False)
        return keep_training

    def _playable_copy(self, agent: Any) -> Agent:
        rules, name = self.config.game_rules(), f"the agent of {self.name}"
        copy = agent_factory(agent, name, rules)(0)
        check_accepts_rules(copy, name, rules)
        return copy

    def _check_agent(self, agent: Any, verb: str) -> None:
        is_agent = isinstance(agent, Agent | Player) and not isinstance(agent, type)
        if not is_agent and sb3_policy(agent) is None:
            found = "None" if agent is None else f"a {type(agent).__name__}"
            raise InputError(
                f"{self.name} {verb} {found}, which is no agent; give an object with "
                "act(observations, masks, seeds), a Player, or "
                "mutant_agents.mlp_agent(rules, network)"
            )

    def _checked_steps(self, steps_so_far: Any) -> int:
        if isinstance(steps_so_far, float) and steps_so_far.is_integer():
            steps_so_far = int(steps_so_far)
        steps = check_integer(f"the steps that {self.name} reports", steps_so_far, 0, MAX_SEED)
        if steps < self.log.steps:
            raise InputError(
                f"{self.name} reported {steps:,} steps after {self.log.steps:,}; "
                "report all the steps since the start"
            )
        return steps

    def _checked_figures(self, figures: dict[str, Any]) -> dict[str, float]:
        metrics = {}
        for name, value in figures.items():
            try:
                # torch warns if `float` is given a tensor that has a gradient, as a loss does.
                metrics[f"train/{name}"] = float(value.item() if hasattr(value, "item") else value)
            except (TypeError, ValueError, RuntimeError):
                raise InputError(
                    f"{self.name} reported {name}={value!r:.80}, which is not one number"
                ) from None
        return metrics
