"""What a checkpoint records of its training, validated before a run resumes from it."""

import time
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from mutant_agents.checkpoint import INDEX, Checkpoint
from mutant_env import InputError
from mutant_env.deals import MAX_SEED
from mutant_env.parsing.model import Integer, Model, Real
from mutant_experiments.config.training import Training
from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.stats.intervals import Rate

# With many tables, an opponent is logged as "heuristic at 3p".
TABLE_SEPARATOR = " at "
_Count = Annotated[Integer, Field(ge=0, le=MAX_SEED)]
_Seconds = Annotated[Real, Field(ge=0, le=1e10)]
_Share = Annotated[Real, Field(ge=0, le=1)]


def time_progress(seconds: float, limit: float | None) -> float:
    """Return how far a time limit has moved a training on, where 1 is its end.

    Time counts only once half of it is gone, so that a slow start leaves a seed's result alone.
    """
    return 2 * seconds / limit - 1 if limit else 0.0


class Elapsed(NamedTuple):
    """A length of time, by the clock and as this process's CPU time."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0


class Stopwatch:
    """Measures the time since it was made."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._cpu_started = time.process_time()

    def elapsed(self) -> Elapsed:
        """Return the time so far."""
        return Elapsed(time.perf_counter() - self._started, time.process_time() - self._cpu_started)


class CurvePoint(Model):
    """A win rate against one opponent at one evaluation, with its 95% interval."""

    steps: _Count
    seconds: _Seconds
    opponent: str
    win_rate: _Share
    low: _Share
    high: _Share
    games: _Count
    cpu_seconds: _Seconds | None = None


class ExploitabilityPoint(Model):
    """The exploitability at one evaluation. `samples` is 0 unless the policy was sampled."""

    steps: _Count
    seconds: _Seconds
    exploitability: Annotated[Real, Field(ge=-1, le=1)]
    samples: _Count
    cpu_seconds: _Seconds | None = None


class TrainingLog(Model):
    """A training's seed, its steps and seconds so far, and its learning curves."""

    seed: _Count
    steps: _Count = 0
    seconds: _Seconds = 0.0
    # None for a run that began before version 0.3, which did not record it.
    cpu_seconds: _Seconds | None = None
    # The device that it last trained on. Version 0.1 did not record that.
    device: Annotated[str, Field(max_length=40)] | None = None
    curve: Annotated[list[CurvePoint], Field(fail_fast=True)] = Field(default=[])
    # Empty unless the rules are small enough for an exact best response.
    exploitability: Annotated[list[ExploitabilityPoint], Field(fail_fast=True)] = Field(default=[])

    @classmethod
    def at_start(cls, seed: int) -> Self:
        """Return the log of a training that is about to begin."""
        return cls(seed=seed, cpu_seconds=0.0)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        """Read a checkpoint's log, or raise `DamagedRunError` if it is invalid."""
        try:
            record = {"exploitability": [], **checkpoint.training}
            return cls.parse({key: record.get(key) for key in cls.model_fields})
        except InputError as error:
            raise DamagedRunError(f"{checkpoint.folder / INDEX} is damaged: {error}") from None

    def progress(self, settings: Training) -> float:
        """Return the fraction of the run that is done, by steps or by time if that is further."""
        limit = settings.max_minutes and 60 * settings.max_minutes
        return min(max(self.steps / settings.steps, time_progress(self.seconds, limit)), 1.0)

    def advanced_to(self, steps: int, elapsed: Elapsed) -> Self:
        """Return a copy that is at `steps` in all, with `elapsed` added to its times."""
        update = {"steps": steps, "seconds": self.seconds + elapsed.seconds}
        if self.cpu_seconds is not None:
            update["cpu_seconds"] = self.cpu_seconds + elapsed.cpu_seconds
        return self.model_copy(update=update)

    def rounded_times(self) -> dict[str, float | None]:
        """Return `seconds` and `cpu_seconds` as they are stored."""
        cpu_seconds = None if self.cpu_seconds is None else round(self.cpu_seconds, 2)
        return {"seconds": round(self.seconds, 2), "cpu_seconds": cpu_seconds}

    def with_rates(self, rates: dict[str, Rate]) -> Self:
        """Return a copy whose curve has these win rates, by opponent, at the current step."""
        now = {"steps": self.steps, **self.rounded_times()}
        points = [
            CurvePoint.parse(
                now | {"opponent": name} | {k: round(v, 4) for k, v in vars(rate).items()}
            )
            for name, rate in rates.items()
        ]
        return self.model_copy(update={"curve": self.curve + points})

    def with_exploitability(self, exploitability: float, samples: int) -> Self:
        """Return a copy that has this exploitability at the current step."""
        now = {"steps": self.steps, **self.rounded_times()}
        point = ExploitabilityPoint.parse(
            now | {"exploitability": round(exploitability, 6), "samples": samples}
        )
        return self.model_copy(update={"exploitability": [*self.exploitability, point]})
