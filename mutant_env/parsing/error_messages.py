"""Reporting all the mistakes in an input at once, one a line, in the user's terms."""

import contextlib
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import ErrorDetails

from mutant_env.errors import InputError, character_hint, shorten
from mutant_env.parsing.typo_hints import line_hint, number_hint

MAX_MISTAKES = 20
# What was expected, by the prefix of pydantic's error type. Its own messages name Python's types.
_EXPECTED = {
    "int_": "a whole number",
    "float_": "a number",
    "finite_number": "a number",
    "bool_": "true or false",
    "string_type": "text",
    "string_unicode": "text",
    "list_type": "a list in square brackets",
    "tuple_type": "a list in square brackets",
    "dict_type": "keys with values",
    "model_": "keys with values",
    "invalid-json-value": "a number, text or a list",
}


@dataclass(frozen=True)
class UnknownKey:
    """Stands in for the value of an unknown key, so that pydantic's error carries the advice."""

    message: str


class ErrorCollector:
    """Collects the mistakes of several checks, to raise them as one error."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, message: str, place: str = "") -> None:
        """Add each line of a message, as a mistake at `place`."""
        self.lines += with_location(place, message).splitlines()

    @contextlib.contextmanager
    def collect(self, place: str = "") -> Iterator[None]:
        """Catch a block's `ValueError`, such as an `InputError`, and add it."""
        try:
            yield
        except ValueError as error:
            self.add(str(error), place)

    def raise_if_any(self, error: type[InputError] = InputError) -> None:
        """Raise `error` with every mistake so far, unless there is none."""
        if self.lines:
            raise error(_join_lines(self.lines))


def with_location(place: str, message: str) -> str:
    """Start each line of a message with the file or the key that it is about."""
    if not place:
        return message
    return "\n".join(f"{place}: {line}" for line in message.splitlines())


def format_validation_errors(details: Sequence[ErrorDetails]) -> str:
    """Put pydantic's errors into the user's terms, one a line."""
    # A default that depends on other keys is reported as missing if one of those is wrong.
    mistakes = [detail for detail in details if detail["type"] != "default_factory_not_called"]
    return _join_lines(line for detail in mistakes for line in _format_error(detail).splitlines())


def _join_lines(mistakes: Iterable[str]) -> str:
    """Join mistakes into one message, without repeats and with a limit on their number."""
    lines = list(dict.fromkeys(mistakes))
    if len(lines) > MAX_MISTAKES + 1:
        lines[MAX_MISTAKES:] = ["and more mistakes"]
    return "\n".join(lines)


def _format_error(detail: ErrorDetails) -> str:
    """Format one of pydantic's errors, with its place and any hint about a typing mistake."""
    value, location = detail["input"], detail["loc"]
    if isinstance(value, UnknownKey):
        return with_location(format_location(location[:-1]), value.message)
    if location[-1:] == ("[key]",):
        location = location[:-2]
    place, problem = format_location(location), _describe_problem(detail)
    if (hint := _typo_hint(detail)) and hint not in problem:
        problem += f"; {hint}"
    # A validator may already name a place within its own key, as in mobs.rat.hp.
    has_location = problem.startswith((f"{place}.", f"{place}:"))
    return problem if has_location else with_location(place, problem)


def format_location(location: Sequence[int | str]) -> str:
    """Write ("heroes", 1, "tags") as "heroes (2nd entry).tags"."""
    place = ""
    for part in location:
        if isinstance(part, int):
            place += f" ({_ordinal(part + 1)} entry)"
        else:
            place += f".{shorten(part, 80)}"
    return place.removeprefix(".").strip()


def _ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _describe_problem(detail: ErrorDetails) -> str:
    """Say what was expected, without the names of Python's types."""
    kind, context, value = detail["type"], detail.get("ctx", {}), detail["input"]
    if kind == "value_error":
        return "\n".join(shorten(line, 600) for line in str(context["error"]).splitlines())
    if kind == "missing":
        return "is missing"
    if kind in ("too_short", "string_too_short") and context["min_length"] == 1:
        return f"needs at least 1 {'value' if kind == 'too_short' else 'character'}"
    if kind == "too_short":
        return f"needs at least {context['min_length']} values"
    if kind in ("too_long", "string_too_long"):
        unit = "values" if kind == "too_long" else "characters"
        return f"takes at most {context['max_length']} {unit}"
    expected = next(
        (description for prefix, description in _EXPECTED.items() if kind.startswith(prefix)), None
    )
    if kind == "int_parsing_size":
        problem = "expected a smaller number"
    elif expected:
        problem = f"expected {expected}"
    else:
        message = detail["msg"].removeprefix("Input ")
        problem = message[0].lower() + message[1:]
    return (
        f"{problem}, but it has no value"
        if value is None
        else f"{problem}, not {quote_value(value)}"
    )


def quote_value(value: Any) -> str:
    """Show a value briefly in a message, with truth values as a file has them."""
    return str(value).lower() if isinstance(value, bool) else reprlib.repr(value)


def _typo_hint(detail: ErrorDetails) -> str | None:
    kind, value = detail["type"], detail["input"]
    if kind == "int_from_float" and value > 1:
        return number_hint(f"{value:.3f}")  # 2.500 has lost its zeros by now.
    if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
        # In a flag, 0,5 has become a list.
        text = str(value)
    elif isinstance(value, str):
        text = value
    else:
        return None
    if kind.startswith(("int_", "float_")):
        return number_hint(text)
    return line_hint(text) if kind in ("model_type", "dict_type") else character_hint(text)
