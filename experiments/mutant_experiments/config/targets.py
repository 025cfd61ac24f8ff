"""A rule file's `targets` and `may_change`: the limits to meet, and the switches to change."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_serializer

from mutant_env.errors import InputError
from mutant_env.games import GAMES, rules_class
from mutant_env.parsing.model import Model, Real, normalize_keys, normalize_word, to_plain_data
from mutant_env.parsing.typo_hints import unknown_key_message
from mutant_experiments.config.assignments import as_values
from mutant_experiments.config.figures import (
    COMMON_MEASURES,
    EFFECT_PREFIX,
    FAIRNESS,
    SKILL,
    Figure,
    Source,
    Unit,
    all_figures,
    effect_figure,
    game_figures,
)
from mutant_experiments.config.limits import ANY, Bound, Limit

# A target has its figure's key, except for this one.
TARGET_ALIASES = {"rounds": "length"}
_FIGURES = {TARGET_ALIASES.get(key, key): figure for key, figure in all_figures().items()}
# For these, everyone wants the figure to go the same way, so a number needs no words.
_BARE_BOUNDS: dict[str, Bound] = {
    "fairness": "most",
    "length": "most",
    "shared_wins": "most",
    "unfinished": "most",
    "skill": "least",
}
_USUAL_LIMITS = {"length": "150%", "shared_wins": "10%", "skill": "80%"}
# A fix has these targets unless the rule file says otherwise.
USUAL_TARGETS = ("fairness", *_USUAL_LIMITS)


@dataclass(frozen=True)
class Target:
    """One figure, and the limit that it must keep.

    Attributes:
        key: Its key in the rule file.
        figure: What is measured.
        limit: The bounds on it.
    """

    key: str
    figure: Figure
    limit: Limit


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _check_points(points: float) -> float:
    if not 0.05 <= points <= 25:
        raise ValueError(f"give percentage points, from 0.05 to 25, not {points:g}")
    return points


def _without_unit(points: Any) -> Any:
    if not isinstance(points, str):
        return points
    limit = _parse_limit("fairness", points)
    if limit.most is None or limit.relative:
        raise ValueError("give percentage points; 25 is the loosest")
    return round(100 * limit.most, 6)


Points = Annotated[Real, BeforeValidator(_without_unit), AfterValidator(_check_points)]


def _parse_limit(key: str, value: Any) -> Limit:
    """Read the limit of the target with this key, and refuse one that makes no sense for it."""
    limit = Limit.parse(
        value, _FIGURES[key].unit, _BARE_BOUNDS.get(key), percent_is_points=key == "fairness"
    )
    if key == "fairness" and limit.least:
        raise ValueError("give the most points that a seat may be from its fair share")
    if key == "fairness" and limit.most is not None and not limit.relative:
        _check_points(round(100 * limit.most, 6))
    if key == "length" and limit.relative and limit.most == 0:
        raise ValueError("no game has 0% of the baseline's length; 100% is just as long")
    return limit


def _limit_text(key: str, value: Any) -> str:
    return str(_parse_limit(key, value))


def _effect_limit_text(value: Any) -> str:
    return str(Limit.parse(value, Unit.COUNT))


def _limit_field(key: str) -> Any:
    """Make the type and the default of a target's field. An editor may offer numbers or text."""
    figure = _FIGURES[key]
    validator = BeforeValidator(functools.partial(_limit_text, key), json_schema_input_type=Any)
    unit = "" if figure.unit == Unit.COUNT else f", in {figure.unit.value}"
    return Annotated[str, validator] | None, Field(None, description=f"{figure.description}{unit}.")


if TYPE_CHECKING:
    _FigureLimits = Model
else:
    _FigureLimits = pydantic.create_model(
        "FigureLimits", __base__=Model, **{key: _limit_field(key) for key in _FIGURES}
    )


class Targets(_FigureLimits):
    """What a designer wants of the game, as limits on the figures of a study.

    There is a key for each figure. Limits are kept as text, so that a run's config.yaml reads back.
    None is a target that was left out.
    """

    effects: (
        dict[str, Annotated[str, BeforeValidator(_effect_limit_text, json_schema_input_type=Any)]]
        | None
    ) = Field(None, description="By an effect's name, how often it does something in a game.")

    if TYPE_CHECKING:

        def __init__(self, /, **limits: Any) -> None: ...

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Read `rounds` as `length`, and `effects.NAME` as an entry of `effects`."""
        resolved = {key: limit for key, limit in data.items() if not key.startswith(EFFECT_PREFIX)}
        for alias, key in TARGET_ALIASES.items():
            if alias in resolved and key in resolved:
                raise ValueError(f"{alias} and {key} are the same target; give one of them")
            if alias in resolved:
                resolved[key] = resolved.pop(alias)
        for key, limit in data.items():
            if key.startswith(EFFECT_PREFIX) and isinstance(resolved.get("effects", {}), Mapping):
                name = key.removeprefix(EFFECT_PREFIX)
                resolved["effects"] = {**resolved.get("effects", {}), name: limit}
        return resolved

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_none(cls, limit: Any) -> Any:
        """Reject None, since "shared_wins: none" would read as a target that is left out."""
        if limit is None:
            raise ValueError("needs a limit; 'none' may mean 0 or no limit")
        return limit

    @model_serializer
    def explicit_limits(self) -> dict[str, Any]:
        """Return the targets that were not left out, by key."""
        return {key: limit for key, limit in self if limit is not None}

    def with_limits(self, **limits: Any) -> Self:
        """Return a copy in which these limits are added or replaced."""
        return self.parse(self.explicit_limits() | limits)

    def fill_defaults(self, sides: int) -> Self:
        """Return a copy with the usual limits, for this many sides, where those are left out."""
        return self.parse({"fairness": min(sides - 1, 2)} | _USUAL_LIMITS | self.explicit_limits())

    def limit(self, key: str) -> Limit:
        """Return the limit on one figure, which has no bounds if it was left out."""
        return _parse_limit(key, getattr(self, key) or ANY)

    def stated(self) -> list[Target]:
        """List the targets that have a bound, in the order of the table of figures."""
        targets = [
            Target(key, _FIGURES[key], self.limit(key))
            for key in self.explicit_limits()
            if key in _FIGURES
        ]
        for name, text in (self.effects or {}).items():
            figure = effect_figure(name)
            targets.append(Target(figure.key, figure, Limit.parse(text, figure.unit)))
        return [target for target in targets if not target.limit.is_any]

    def figures_from(self, *sources: Source) -> list[Figure]:
        """List the figures that have a target and are estimated from any of these sources."""
        return [target.figure for target in self.stated() if target.figure.source in sources]

    @property
    def any_relative(self) -> bool:
        """Whether some target is relative to the baseline."""
        return any(target.limit.relative for target in self.stated())


def refuse_unknown_target(game: str, key: str) -> None:
    """Refuse a target on a figure that the game does not have.

    Raises:
        InputError: With the nearest of the game's own figures, or the game that has this one.
    """
    key = normalize_word(key)
    known = [*(TARGET_ALIASES.get(name, name) for name in game_figures(game)), *TARGET_ALIASES]
    if game not in GAMES:
        common = {figure.key for figure in (FAIRNESS, SKILL)} | {m.name for m in COMMON_MEASURES}
        if key in game_figures(game).keys() - common:
            raise InputError(
                f"{key}: an outside game's own measures take no target; compare them in a sweep"
            )
    elif "effects" in rules_class(game).model_fields:
        known.append("effects")
    if key.partition(".")[0] in known:
        return
    if others := [other for other in GAMES if key in game_figures(other)]:
        raise InputError(f"{key}: that is a figure of the game {others[0]}, and not of {game}")
    raise InputError(unknown_key_message(key, known))


def parse_may_change(switches: Any) -> Any:
    """Normalize `may_change` to the values that each switch may take, or to None for all switches.

    It takes names, or names with values. An empty list of values stands for `ANY`.
    """
    if isinstance(switches, str):
        if _word(switches) in (ANY, "all"):
            return None
        switches = switches.split(",")
    if isinstance(switches, list):
        by_switch: dict[Any, Any] = {}
        for entry in switches:
            by_switch |= entry if isinstance(entry, Mapping) else {normalize_word(str(entry)): ANY}
        switches = by_switch
    if not isinstance(switches, Mapping):
        return switches
    by_switch = normalize_keys(to_plain_data(switches))
    for name, values in by_switch.items():
        if values is None:
            raise ValueError(f"{name} has no values; write '{ANY}', or [none] to try that value")
    return {
        name: [] if _word(entry) == ANY else as_values(entry) for name, entry in by_switch.items()
    }
