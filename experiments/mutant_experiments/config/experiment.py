"""A config's `experiment` section: the seeds, and the grid of settings."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_env.errors import suggest
from mutant_env.games import switches_text
from mutant_env.model import Model, plain_keys
from mutant_experiments.config.training import Count, Seed, Training

MAX_TRAININGS = 1000


def _as_grid(grid: Any) -> Any:
    """Keys are those of `training`, and a single value is a list of one."""
    if not isinstance(grid, Mapping):
        return {} if grid is None else grid
    named = plain_keys({str(key).lower().removeprefix("training."): v for key, v in grid.items()})
    for key in named:
        if key not in Training.model_fields:
            raise ValueError(f"'{key}' is no training key; {suggest(key, Training.model_fields)}")
    return {
        key: value if isinstance(value, list | tuple) else [value] for key, value in named.items()
    }


class Experiment(Model):
    # How many, counted up from the config's `seed`, or which.
    seeds: (
        Annotated[Count, Field(le=MAX_TRAININGS)] | Annotated[list[Seed], Field(min_length=1)]
    ) = 5
    grid: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_grid)
    ] = Field(default={})

    @pydantic.field_validator("seeds", mode="wrap")
    @classmethod
    def _explain_seeds(cls, value: Any, check: pydantic.ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except pydantic.ValidationError:
            raise ValueError(
                f"give a count from 1 to {MAX_TRAININGS}, or a list of seeds, not {value!r}"
            ) from None

    @pydantic.model_validator(mode="after")
    def _check_runs(self) -> Self:
        seeds = self.seeds_from(0)
        for name, values in {"seeds": seeds, **self.grid}.items():
            if len(set(map(repr, values))) < len(values):
                raise ValueError(f"{name} holds a value twice")
        if (runs := len(seeds) * math.prod(map(len, self.grid.values()))) > MAX_TRAININGS:
            raise ValueError(f"that is {runs:,} trainings, and the limit is {MAX_TRAININGS:,}")
        return self

    def seeds_from(self, first: int) -> list[int]:
        return self.seeds if isinstance(self.seeds, list) else [*range(first, first + self.seeds)]

    def settings(self) -> dict[str, dict[str, Any]]:
        """Each point of the grid, by a name such as "entropy=0.01, epochs=2"."""
        points = [
            dict(zip(self.grid, each, strict=True))
            for each in itertools.product(*self.grid.values())
        ]
        return {switches_text(point) or "as configured": point for point in points}
