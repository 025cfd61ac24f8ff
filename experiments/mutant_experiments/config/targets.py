"""A rule file's `targets` and `may_change`: the limits to meet, and the switches to change."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, field_validator, model_serializer

from mutant_env.errors import shorten
from mutant_env.parsing.model import Model, Real, normalize_keys, normalize_word, to_plain_data
from mutant_experiments.config.assignments import as_values

# As a target, this means no limit. As a switch's values, it means those that the game suggests.
ANY = "any"
_NUMBER = r"([0-9]{1,7}(?:\.[0-9]{1,2})?)"
_PERCENT = re.compile(rf"{_NUMBER} ?(?:%|percent)")
_ROUNDS = re.compile(rf"(?:{_NUMBER} ?(?:\.{{2,3}}|…|-|–|—|to) ?)?{_NUMBER}(?: ?rounds)?")
# Words before a limit that only repeat what it means.
_AT_MOST = r"^(at most|up to|within|<=?|≤|±) ?"
_AT_LEAST = r"^(at least|>=?|≥) ?"


def _normalized_text(value: Any) -> str:
    return " ".join(str(value).lower().split())


def _without_unit(points: Any) -> Any:
    if not isinstance(points, str):
        return points
    if _normalized_text(points) == ANY:
        raise ValueError("give percentage points; 25 is the loosest")
    return re.sub(rf"{_AT_MOST}| ?(points?|%)$", "", _normalized_text(points))


def _check_points(points: float) -> float:
    if not 0.05 <= points <= 25:
        raise ValueError(f"give percentage points, from 0.05 to 25, not {points}")
    return points


def _as_percent(value: Any) -> str:
    """Normalize a percentage. It needs its sign, since a bare 1 could be 1% or 100%."""
    if (text := _normalized_text(value)) in (ANY, "0"):
        return ANY if text == ANY else "0%"
    if not (match := _PERCENT.fullmatch(text)):
        raise ValueError(f"give a percentage such as 10%, or {ANY}, not '{shorten(text, 80)}'")
    return f"{match[1]}%"


def _as_share(value: Any) -> str:
    text = _as_percent(re.sub(_AT_MOST, "", _normalized_text(value)))
    if text != ANY and float(text[:-1]) > 100:
        raise ValueError(f"a share is at most 100%, not {text}")
    return text


def _as_skill(value: Any) -> str:
    return _as_percent(re.sub(_AT_LEAST, "", _normalized_text(value)))


def _as_length(value: Any) -> str:
    """Normalize a length target to "LEAST..MOST" rounds, a percentage, or `ANY`."""
    is_pair = isinstance(value, list) and len(value) == 2
    text = re.sub(_AT_MOST, "", _normalized_text("..".join(map(str, value)) if is_pair else value))
    if text == ANY or _PERCENT.fullmatch(text):
        if percent_to_fraction(percent := _as_percent(text)) == 0:
            raise ValueError("no game has 0% of the baseline's length; 100% is just as long")
        return percent
    if not (match := _ROUNDS.fullmatch(text)):
        raise ValueError(
            "give the most rounds (15), a range of rounds (10..15), a percentage of the "
            f"baseline's length (150%) or {ANY}, not '{shorten(text, 80)}'"
        )
    least, most = match[1] or "0", match[2]
    if float(least) > float(most):
        raise ValueError(f"no game has at least {least} rounds and at most {most}")
    return f"{least}..{most}"


def parse_may_change(switches: Any) -> Any:
    """Normalize `may_change` to the values that each switch may take, or to None for all switches.

    It takes names, or names with values. An empty list of values stands for `ANY`.
    """
    if isinstance(switches, str):
        if _normalized_text(switches) in (ANY, "all"):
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
        name: [] if _normalized_text(entry) == ANY else as_values(entry)
        for name, entry in by_switch.items()
    }


Points = Annotated[Real, BeforeValidator(_without_unit), AfterValidator(_check_points)]


class Targets(Model):
    """The limits that balanced rules must meet.

    They are kept as text, so that a run's config.yaml reads back. None is a target that was left
    out.

    Attributes:
        fairness: The most percentage points between a seat's win rate and its fair share.
        length: A range of rounds, or the most as a percentage of the baseline's length.
        shared_wins: The largest percentage of games that may end in a shared win.
        skill: The least percentage of the baseline's reward for skill.
    """

    fairness: Points | None = None
    length: Annotated[str, BeforeValidator(_as_length)] | None = None
    shared_wins: Annotated[str, BeforeValidator(_as_share)] | None = None
    skill: Annotated[str, BeforeValidator(_as_skill)] | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_none(cls, limit: Any) -> Any:
        """Reject None, since "shared_wins: none" would read as a target that is left out."""
        if limit is None:
            raise ValueError("needs a limit; 'none' may mean 0 or no limit")
        return limit

    @model_serializer
    def explicit_limits(self) -> dict[str, Any]:
        """Return the targets that were not left out, by name."""
        return {name: value for name, value in self if value is not None}

    def fill_defaults(self, sides: int) -> Self:
        """Return a copy with the default, for this many sides, of each missing target."""
        defaults = {"fairness": min(sides - 1, 2), "length": "150%", "shared_wins": "10%"}
        return self.parse(defaults | {"skill": "80%"} | self.explicit_limits())

    @property
    def rounds(self) -> tuple[float, float]:
        """The least and the most rounds, which are unbounded unless the length is in rounds."""
        least, separator, most = (self.length or "").partition("..")
        return (float(least), float(most)) if separator else (0.0, math.inf)


def percent_to_fraction(target: str | None) -> float | None:
    """Convert a target such as "80%" to 0.8, or return None if it is no percentage."""
    return float(target[:-1]) / 100 if target and target.endswith("%") else None
