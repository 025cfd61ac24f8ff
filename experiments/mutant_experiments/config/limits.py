"""A target's limit, as people write it: "at least 2", "10..15", "at most 120% of baseline"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from mutant_env.errors import character_hint, shorten
from mutant_env.parsing.model import normalize_keys
from mutant_experiments.config.figures import Unit

# As a target, this means no limit. As a switch's values, it means those that the game suggests.
ANY = "any"
# The bound that a number stands for when it comes without words.
Bound = Literal["least", "most"]

_AMOUNT = r"([0-9]{1,7}(?:\.[0-9]{1,4})?|\.[0-9]{1,4}) ?(%|percent|points?|rounds?|times|x|×)?"
_AT_LEAST = r"at least|no (?:less|fewer) than|more than|over|above|min(?:imum)?|>=?|≥"
_AT_MOST = r"at most|no more than|(?:less|fewer) than|under|below|up to|within|max(?:imum)?|<=?|≤|±"
_LEAST = re.compile(rf"(?:{_AT_LEAST}) ?{_AMOUNT}|{_AMOUNT} ?(?:or more|\+)")
_MOST = re.compile(rf"(?:{_AT_MOST}) ?{_AMOUNT}|{_AMOUNT} or (?:less|fewer)")
_RANGE = re.compile(
    rf"(?:between |from |at least )?{_AMOUNT} ?(?:\.{{2,3}}|…|-|–|—|to|and(?: at most)?) ?{_AMOUNT}"
)
_OF_BASELINE = re.compile(r" (?:of )?(?:the )?baseline(?:['\u2019]s)?$")
_PER_GAME = re.compile(r" (?:times )?(?:a|per) game$")
_BOUND_KEYS = {"min": "at least", "at_least": "at least", "max": "at most", "at_most": "at most"}
_EXAMPLES = {
    Unit.COUNT: "'at least 2', 'at most 15', a range such as 10..15",
    Unit.SHARE: "a percentage such as 10% after 'at least' or 'at most', a range such as 10%..20%",
    Unit.POINTS: "'at least 3 points', 'at most 3 points', a range such as 3..6 points",
}


@dataclass(frozen=True)
class Limit:
    """The bounds within which a figure must lie.

    Attributes:
        unit: The figure's unit.
        least: The lower bound, or None. Shares and points are fractions of 1.
        most: The upper bound, or None.
        relative: Whether the bounds are multiples of the same figure under the baseline rules.
    """

    unit: Unit
    least: float | None = None
    most: float | None = None
    relative: bool = False

    @classmethod
    def parse(
        cls, value: Any, unit: Unit, bare: Bound | None = None, percent_is_points: bool = False
    ) -> Self:
        """Read a limit. A percentage is relative to the baseline unless the figure is a share.

        Args:
            value: Text, a number, a pair of numbers, or a mapping with `min` and `max`.
            unit: The figure's unit.
            bare: The bound that a number without words stands for. With None it is refused.
            percent_is_points: Whether "2%" means 2 points, unless "of baseline" follows.

        Raises:
            ValueError: If the value is no limit for such a figure.
        """
        typed = _as_text(value)
        if typed == ANY:
            return cls(unit)
        text, of_baseline = _OF_BASELINE.subn("", _PER_GAME.sub("", typed))
        if not (bounds := _split_bounds(text, bare)):
            forms = f"{_EXAMPLES[unit]}, 'at least 120% of baseline' or {ANY}"
            hint = character_hint(typed)
            raise ValueError(
                f"give {forms}, not '{shorten(typed, 80)}'" + (f"; {hint}" if hint else "")
            )
        numbers, suffix = bounds
        is_percent, is_multiple = suffix in ("%", "percent"), suffix in ("times", "x", "×")
        relative = bool(of_baseline) or (
            is_percent and unit != Unit.SHARE and not percent_is_points
        )
        if relative:
            fits = is_percent or is_multiple
        elif unit == Unit.SHARE:
            # A bare 1 could be 1% or 100%.
            fits = is_percent or not any(numbers.values())
        elif unit == Unit.POINTS:
            fits = suffix in ("", "%", "percent", "point", "points")
        else:
            fits = suffix in ("", "round", "rounds", "times")
        if not fits:
            forms = "a share of the baseline's such as '120% of baseline'"
            raise ValueError(
                f"give {forms if relative else _EXAMPLES[unit]}, not '{shorten(typed, 80)}'"
            )
        scale = 1 if is_multiple or (unit == Unit.COUNT and not relative) else 100
        least, most = (
            numbers[bound] / scale if bound in numbers else None for bound in ("least", "most")
        )
        limit = cls(unit, least, most, relative)
        limit._check()
        return limit

    def _check(self) -> None:
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError(
                f"nothing is at least {self.amount_text(self.least)} and at most "
                f"{self.amount_text(self.most)}"
            )
        highest = max(self.least or 0, self.most or 0)
        if self.unit != Unit.COUNT and not self.relative and highest > 1:
            raise ValueError(
                f"it is at most {self.amount_text(1)}, not {self.amount_text(highest)}"
            )

    @property
    def is_any(self) -> bool:
        """Whether every value meets it."""
        return not self.least and self.most is None

    def amount_text(self, bound: float) -> str:
        """Write one of the bounds with its unit."""
        if self.relative or self.unit == Unit.SHARE:
            return f"{100 * bound:.12g}%"
        if self.unit == Unit.POINTS:
            return "1 point" if bound == 0.01 else f"{100 * bound:.12g} points"
        return f"{bound:.12g}"

    def __str__(self) -> str:
        """Write the limit in one way, which `parse` reads back."""
        if self.least and self.most is not None:
            text = f"{self.amount_text(self.least)} to {self.amount_text(self.most)}"
        elif self.most is not None:
            text = f"at most {self.amount_text(self.most)}"
        elif self.least:
            text = f"at least {self.amount_text(self.least)}"
        else:
            return ANY
        return f"{text} of baseline" if self.relative else text


def _as_text(value: Any) -> str:
    """Turn each way to write a limit into text in lower case."""
    if isinstance(value, list | tuple) and len(value) == 2:
        value = f"{value[0]} to {value[1]}"
    elif isinstance(value, Mapping) and (bounds := normalize_keys(value)).keys() <= set(
        _BOUND_KEYS
    ):
        # Sorted, "at least" comes before "at most".
        value = " and ".join(sorted(f"{_BOUND_KEYS[key]} {bound}" for key, bound in bounds.items()))
    return " ".join(str(value).lower().split())


def _split_bounds(text: str, bare: Bound | None) -> tuple[dict[str, float], str] | None:
    """Find the number of each bound and the unit that follows them, or return None."""
    if match := _RANGE.fullmatch(text):
        least, first_suffix, most, suffix = match.groups("")
        if first_suffix and suffix and first_suffix.rstrip("s") != suffix.rstrip("s"):
            return None
        return {"least": float(least), "most": float(most)}, suffix or first_suffix
    for bound, pattern in {"least": _LEAST, "most": _MOST}.items():
        if match := pattern.fullmatch(text):
            return {bound: float(match[1] or match[3])}, match[2] or match[4] or ""
    if not (match := re.fullmatch(_AMOUNT, text)):
        return None
    if float(match[1]) == 0:
        return {bare or "most": 0.0}, match[2] or ""
    if bare is None:
        raise ValueError(f"write 'at least {text}' or 'at most {text}', or give a range")
    return {bare: float(match[1])}, match[2] or ""
