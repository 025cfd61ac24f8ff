"""KEY=VALUE words from the command line."""

import re
from collections.abc import Sequence
from typing import Any

from mutant_env.errors import InputError
from mutant_env.files import MAX_VALUES, parse_data
from mutant_env.model import plain_data, plain_keys


def read_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Each key with one value. Commas make that value a list."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, text = _split(assignment)
        if "," in text and not text.lstrip().startswith(("[", "{")):
            text = f"[{text}]"
        values |= plain_keys({key: parse_data(text, assignment)})
    return values


def read_choices(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """Each key with the values to try, as in players=2,4 or starting_hand=[0,1],[1,2]."""
    choices: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, text = _split(assignment)
        ((key, values),) = plain_keys({key: parse_data(f"[{text}]", assignment)}).items()
        choices[key] = choices.get(key, []) + as_values(values)
    return choices


def as_values(values: Any) -> list[Any]:
    """A single value is a list of one, and "2..5" or "2-5" stands for 2, 3, 4 and 5."""
    if isinstance(values, str) and "," in values:
        values = parse_data(f"[{values}]", values)
    found: list[Any] = []
    values = plain_data(values)
    for value in values if isinstance(values, list | tuple | range) else [values]:
        span = isinstance(value, str) and re.fullmatch(r"(\d{1,3}) ?(?:\.\.|-) ?(\d{1,3})", value)
        found += range(int(span[1]), int(span[2]) + 1) if span else [value]
        if len(found) > MAX_VALUES:
            raise InputError(f"that is more than the limit of {MAX_VALUES:,} values")
    return found


def _split(assignment: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"expected KEY=VALUE, such as players=4, not '{assignment}'")
    return key, text
