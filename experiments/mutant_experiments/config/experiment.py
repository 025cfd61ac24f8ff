"""A config's `experiment` section: the seeds, and the grid of settings."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_env.errors import suggest
from mutant_env.games import GAMES
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.model import Model, normalize_keys
from mutant_env.switches import switches_text
from mutant_experiments.config.training import Count, Seed, Training

MAX_TRAININGS = 1000
UNCHANGED = "as configured"
# By section. Whether a switch is of the config's own game shows when its rules are made.
_KEYS = {
    "training": list(Training.model_fields),
    "rules": list({name: None for rules in GAMES.values() for name in rules.model_fields}),
}


def _as_grid(grid: Any) -> Any:
    """Keys are training keys or switches, and a single value is a list of one."""
    if not isinstance(grid, Mapping):
        return {} if grid is None else grid
    named, mistakes = {}, ErrorCollector()
    for written, values in normalize_keys(grid).items():
        with mistakes.collect():
            if (key := _without_section(written)) in named:
                raise ValueError(f"the key '{key}' appears twice")
            named[key] = values if isinstance(values, list | tuple) else [values]
            for value in named[key][:MAX_TRAININGS]:
                with mistakes.collect():
                    _check_value(key, value)
    mistakes.raise_if_any()
    return named


def _check_value(key: str, value: Any) -> None:
    """Refuse a value that fits no setting. A switch of several games waits for the game."""
    if key in Training.model_fields:
        Training.check_key(key, value)
        return
    owners = [rules for rules in GAMES.values() if key.partition(".")[0] in rules.model_fields]
    mistakes = ErrorCollector()
    for rules in owners:
        with mistakes.collect():
            rules.check_key(key, value)
    if mistakes.lines and mistakes.lines.count(mistakes.lines[0]) == len(owners):
        mistakes.raise_if_any()


def _without_section(written: str) -> str:
    section, _, key = written.partition(".")
    if section in _KEYS and key:
        known, kind = _KEYS[section], "switch" if section == "rules" else "training key"
    else:
        key, known, kind = written, _KEYS["training"] + _KEYS["rules"], "training key or switch"
    # Only a switch has parts, as in mobs.rat.hp.
    name = key.partition(".")[0]
    if name not in known or (name != key and name not in _KEYS["rules"]):
        raise ValueError(f"'{key}' is no {kind}; {suggest(key, known)}")
    return key


def by_section(point: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A point of the grid as its switches and its training keys."""
    training = {key: value for key, value in point.items() if key in Training.model_fields}
    return {key: value for key, value in point.items() if key not in training}, training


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
                f"give a count from 1 to {MAX_TRAININGS}, or a list of seeds, not {value!r:.80}"
            ) from None

    @pydantic.model_validator(mode="after")
    def _check_runs(self) -> Self:
        seeds = self.seeds_from(0)
        for name, values in {"seeds": seeds, **self.grid}.items():
            # As text, since that names the setting, and a hero goes by name there.
            if len({switches_text({name: value}) for value in values}) < len(values):
                raise ValueError(f"{name} holds a value twice, or two of one name")
        if (runs := len(seeds) * math.prod(map(len, self.grid.values()))) > MAX_TRAININGS:
            raise ValueError(f"that is {runs:,} trainings, and the limit is {MAX_TRAININGS:,}")
        return self

    def seeds_from(self, first: int) -> list[int]:
        return self.seeds if isinstance(self.seeds, list) else [*range(first, first + self.seeds)]

    def settings(self) -> dict[str, dict[str, Any]]:
        """Each point of the grid, by a name such as "players=3, entropy=0.01"."""
        points = [
            dict(zip(self.grid, each, strict=True))
            for each in itertools.product(*self.grid.values())
        ]
        return {switches_text(point) or UNCHANGED: point for point in points}
