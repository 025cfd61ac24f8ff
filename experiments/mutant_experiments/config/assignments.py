"""KEY=VALUE words from the command line."""

import re
from collections.abc import Sequence
from typing import Any

from mutant_env.errors import InputError, brief
from mutant_env.input_files import MAX_VALUES, parse_data
from mutant_env.model import plain_data, plain_keys
from mutant_env.slips import character_hint

# Word processors turn three dots into one letter, and a hyphen into a dash.
_RANGE = re.compile(r"(\d{1,18}) ?(?:\.{2,3}|…|-|–|—) ?(\d{1,18})")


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
        more = _spanned(value)
        if len(found) + len(more) > MAX_VALUES:
            raise InputError(f"that is more than the limit of {MAX_VALUES:,} values")
        found += more
    return found


def _spanned(value: Any) -> Sequence[Any]:
    if not (isinstance(value, str) and (span := _RANGE.fullmatch(value))):
        return [value]
    if int(span[1]) > int(span[2]):
        raise InputError(f"the range {value} runs backwards; write {span[2]}..{span[1]}")
    return range(int(span[1]), int(span[2]) + 1)


def _split(assignment: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        fault = f"expected KEY=VALUE, such as players=4, not '{brief(assignment, 80)}'"
        raise InputError("; ".join(filter(None, [fault, character_hint(assignment)])))
    return key, text
