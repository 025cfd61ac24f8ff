"""What a designer wants of a game, and which switches may move to get it."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, field_validator, model_serializer

from mutant_env.errors import shorten
from mutant_env.parsing.model import Model, Real, normalize_keys, normalize_word, to_plain_data
from mutant_experiments.config.assignments import as_values

# In place of a target, none. In place of a switch's values, those that the game suggests.
ANY = "any"
_NUMBER = r"([0-9]{1,7}(?:\.[0-9]{1,2})?)"
_PERCENT = re.compile(rf"{_NUMBER} ?(?:%|percent)")
_ROUNDS = re.compile(rf"(?:{_NUMBER} ?(?:\.{{2,3}}|…|-|–|—|to) ?)?{_NUMBER}(?: ?rounds)?")
# Words before a limit that only repeat what it means.
_AT_MOST, _AT_LEAST = r"^(at most|up to|within|<=?|≤|±) ?", r"^(at least|>=?|≥) ?"


def _text(value: Any) -> str:
    return " ".join(str(value).lower().split())


def _without_unit(points: Any) -> Any:
    if not isinstance(points, str):
        return points
    if _text(points) == ANY:
        raise ValueError("give percentage points; 25 is the loosest")
    return re.sub(rf"{_AT_MOST}| ?(points?|%)$", "", _text(points))


def _check_points(points: float) -> float:
    if not 0.05 <= points <= 25:
        raise ValueError(f"give percentage points, from 0.05 to 25, not {points}")
    return points


def _as_percent(value: Any) -> str:
    """A bare 1 could be one percent or all, so the sign is needed."""
    if (text := _text(value)) in (ANY, "0"):
        return ANY if text == ANY else "0%"
    if not (found := _PERCENT.fullmatch(text)):
        raise ValueError(f"give a percentage such as 10%, or {ANY}, not '{shorten(text, 80)}'")
    return f"{found[1]}%"


def _as_share(value: Any) -> str:
    text = _as_percent(re.sub(_AT_MOST, "", _text(value)))
    if text != ANY and float(text[:-1]) > 100:
        raise ValueError(f"a share is at most 100%, not {text}")
    return text


def _as_skill(value: Any) -> str:
    return _as_percent(re.sub(_AT_LEAST, "", _text(value)))


def _as_length(value: Any) -> str:
    pair = isinstance(value, list) and len(value) == 2
    text = re.sub(_AT_MOST, "", _text("..".join(map(str, value)) if pair else value))
    if text == ANY or _PERCENT.fullmatch(text):
        if percent_to_fraction(percent := _as_percent(text)) == 0:
            raise ValueError("no game has 0% of the baseline's length; 100% is just as long")
        return percent
    if not (found := _ROUNDS.fullmatch(text)):
        raise ValueError(
            "give the most rounds (15), a range of rounds (10..15), a percentage of the "
            f"baseline's length (150%) or {ANY}, not '{shorten(text, 80)}'"
        )
    least, most = found[1] or "0", found[2]
    if float(least) > float(most):
        raise ValueError(f"no game has at least {least} rounds and at most {most}")
    return f"{least}..{most}"


def as_movable(switches: Any) -> Any:
    """From names, or from names with values, to the values of each. Empty stands for `ANY`."""
    if isinstance(switches, str):
        if _text(switches) in (ANY, "all"):
            return None
        switches = switches.split(",")
    if isinstance(switches, list):
        named: dict[Any, Any] = {}
        for each in switches:
            named |= each if isinstance(each, Mapping) else {normalize_word(str(each)): ANY}
        switches = named
    if not isinstance(switches, Mapping):
        return switches
    named = normalize_keys(to_plain_data(switches))
    for name, values in named.items():
        if values is None:
            raise ValueError(f"{name} has no values; write '{ANY}', or [none] to try that value")
    return {name: [] if _text(each) == ANY else as_values(each) for name, each in named.items()}


Points = Annotated[Real, BeforeValidator(_without_unit), AfterValidator(_check_points)]


class Targets(Model):
    """They are kept as written, so that a run's config.yaml reads back. None is one left out."""

    # The most points between a seat and its fair share.
    fairness: Points | None = None
    length: Annotated[str, BeforeValidator(_as_length)] | None = None
    # At most.
    shared_wins: Annotated[str, BeforeValidator(_as_share)] | None = None
    # At least, of the baseline's reward for skill.
    skill: Annotated[str, BeforeValidator(_as_skill)] | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_none(cls, limit: Any) -> Any:
        """In a file, "shared_wins: none" would read as a target that is left out."""
        if limit is None:
            raise ValueError("needs a limit; 'none' may mean 0 or no limit")
        return limit

    @model_serializer
    def explicit_limits(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    def fill_defaults(self, sides: int) -> Self:
        """With the usual targets in the place of those that were left out."""
        usual = {"fairness": min(sides - 1, 2), "length": "150%", "shared_wins": "10%"}
        return self.parse(usual | {"skill": "80%"} | self.explicit_limits())

    @property
    def rounds(self) -> tuple[float, float]:
        """The least and the most, where the length is given in rounds."""
        least, dots, most = (self.length or "").partition("..")
        return (float(least), float(most)) if dots else (0.0, math.inf)


def percent_to_fraction(target: str | None) -> float | None:
    """If it is a percentage."""
    return float(target[:-1]) / 100 if target and target.endswith("%") else None
