"""A config's `experiment` section: the seeds, and the grid of settings."""

import itertools
import math
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_env.errors import suggest
from mutant_env.games import known_rules_classes
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.model import Model, normalize_keys
from mutant_env.switches import switches_text
from mutant_experiments.config.learner_files import short_learner_names
from mutant_experiments.config.training import (
    SETTING_PREFIX,
    Count,
    Seed,
    Training,
    is_learner_file,
    takes_key,
)

MAX_TRAININGS = 1000
UNCHANGED = "as configured"


def _section_keys() -> dict[str, list[str]]:
    """List the keys by section. Building the rules checks that a switch is of the config's game."""
    switches = {name: None for rules in known_rules_classes() for name in rules.model_fields}
    return {"training": list(Training.model_fields), "rules": list(switches)}


def _as_grid(grid: Any) -> Any:
    """Normalize a grid, whose keys are training keys or switches, into lists of values."""
    if not isinstance(grid, Mapping):
        return {} if grid is None else grid
    axes = {}
    errors = ErrorCollector()
    for raw_key, values in _with_dotted_settings(normalize_keys(grid)):
        with errors.collect():
            if (key := _without_section(raw_key)) in axes:
                raise ValueError(f"the key '{key}' appears twice")
            values_to_try = values if isinstance(values, list | tuple) else [values]
            axes[key] = [str(v) if isinstance(v, PurePath) else v for v in values_to_try]
            for value in axes[key][:MAX_TRAININGS]:
                with errors.collect():
                    _check_value(key, value)
    errors.raise_if_any()
    return axes


def _with_dotted_settings(grid: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield a grid's keys and values, reading `settings: {eta: [1, 2]}` as `settings.eta`."""
    for key, values in grid.items():
        if key.removeprefix("training.") == "settings" and isinstance(values, Mapping):
            yield from ((SETTING_PREFIX + k, v) for k, v in normalize_keys(values).items())
        else:
            yield key, values


def _is_training_key(key: str) -> bool:
    return key in Training.model_fields or key.startswith(SETTING_PREFIX)


def _check_value(key: str, value: Any) -> None:
    """Reject an invalid value. For a switch of several games, all must reject it alike."""
    if _is_training_key(key):
        Training.check_key(key, value)
        return
    rules_classes = [
        rules for rules in known_rules_classes() if key.partition(".")[0] in rules.model_fields
    ]
    errors = ErrorCollector()
    for rules in rules_classes:
        with errors.collect():
            rules.check_key(key, value)
    if errors.lines and errors.lines.count(errors.lines[0]) == len(rules_classes):
        errors.raise_if_any()


def _without_section(raw_key: str) -> str:
    """Check a grid key, and strip its optional prefix, "rules." or "training."."""
    section, _, key = raw_key.partition(".")
    section_keys = _section_keys()
    if section in section_keys and key:
        known = section_keys[section]
        kind = "switch" if section == "rules" else "training key"
    else:
        key = raw_key
        known = section_keys["training"] + section_keys["rules"]
        kind = "training key or switch"
    if key.startswith(SETTING_PREFIX) and section != "rules":
        return key
    # Otherwise only a switch has parts, as in mobs.rat.hp.
    name = key.partition(".")[0]
    if name not in known or (name != key and name not in section_keys["rules"]):
        raise ValueError(f"'{key}' is no {kind}; {suggest(key, known)}")
    return key


def split_by_section(point: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split a point of the grid into its switches and its training keys."""
    training = {key: value for key, value in point.items() if _is_training_key(key)}
    switches = {key: value for key, value in point.items() if key not in training}
    return switches, training


class Experiment(Model):
    """A config's `experiment` section.

    Attributes:
        seeds: A list of seeds, or how many to count up from the config's `seed`.
        grid: The values to try for each training key, switch or `settings.KEY`. Every combination
            is trained.
    """

    seeds: (
        Annotated[Count, Field(le=MAX_TRAININGS)] | Annotated[list[Seed], Field(min_length=1)]
    ) = 5
    grid: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_grid)
    ] = Field(default={})

    @pydantic.field_validator("seeds", mode="wrap")
    @classmethod
    def _check_seeds(cls, value: Any, check: pydantic.ValidatorFunctionWrapHandler) -> Any:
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
            # Values are compared as text, which names the setting. A hero is only a name there.
            if len({switches_text({name: value}) for value in values}) < len(values):
                raise ValueError(f"{name} holds a value twice, or two of one name")
        if (runs := len(seeds) * math.prod(map(len, self.grid.values()))) > MAX_TRAININGS:
            raise ValueError(f"that is {runs:,} trainings, and the limit is {MAX_TRAININGS:,}")
        return self

    def seeds_from(self, first: int) -> list[int]:
        """Return the training seeds, counting up from `first` unless they are listed."""
        return self.seeds if isinstance(self.seeds, list) else [*range(first, first + self.seeds)]

    def settings(self) -> dict[str, dict[str, Any]]:
        """Return each point of the grid, by a name such as "players=3, entropy=0.01".

        Where the grid has both our learners and a user's, each gets only the keys that it takes.
        """
        points = [
            dict(zip(self.grid, values, strict=True))
            for values in itertools.product(*self.grid.values())
        ]
        learners = self.grid.get("learner", [])
        if len({is_learner_file(learner) for learner in learners}) > 1:
            points = [_keys_for_its_learner(point) for point in points]
        names = short_learner_names(learners)
        return {_point_name(point, names): point for point in points}


def _keys_for_its_learner(point: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in point.items()
        if not _is_training_key(key) or takes_key(point["learner"], key)
    }


def _point_name(point: dict[str, Any], learner_names: dict[str, str]) -> str:
    if "learner" in point:
        point = point | {"learner": learner_names[point["learner"]]}
    return switches_text(point) or UNCHANGED
