"""What a checkpoint records of its training, checked before a run goes on from it."""

from typing import Annotated, Self

from pydantic import Field

from mutant_agents.checkpoint import INDEX, Checkpoint
from mutant_env import InputError
from mutant_env.deals import MAX_SEED
from mutant_env.model import Model, Real, Whole
from mutant_experiments.runs import DamagedRunError

_Count = Annotated[Whole, Field(ge=0, le=MAX_SEED)]
_Seconds = Annotated[Real, Field(ge=0, le=1e10)]
_Share = Annotated[Real, Field(ge=0, le=1)]


class _Point(Model):
    steps: _Count
    seconds: _Seconds
    opponent: str
    win_rate: _Share
    low: _Share
    high: _Share
    games: _Count


class History(Model):
    seed: _Count
    steps: _Count
    seconds: _Seconds
    curve: Annotated[list[_Point], Field(fail_fast=True)]

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        try:
            return cls.parse({key: checkpoint.training.get(key) for key in cls.model_fields})
        except InputError as error:
            raise DamagedRunError(f"{checkpoint.folder / INDEX} is damaged: {error}") from None
