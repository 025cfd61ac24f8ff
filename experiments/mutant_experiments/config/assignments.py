"""KEY=VALUE words from the command line."""

import re
from collections.abc import Sequence
from typing import Any

from mutant_env.errors import InputError, character_hint, shorten
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.input_files import MAX_VALUES, parse_data
from mutant_env.parsing.model import normalize_word, to_plain_data

# Word processors turn three dots into one letter, and a hyphen into a dash.
_RANGE = re.compile(r"(\d{1,18}) ?(?:\.{2,3}|…|-|–|—) ?(\d{1,18})")


def read_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Read words such as players=4 as one value for each key. Commas make that value a list.

    Raises:
        InputError: With a line for each word that cannot be read.
    """
    values: dict[str, Any] = {}
    mistakes = ErrorCollector()
    for assignment in assignments:
        with mistakes.collect():
            key, text = _split(assignment)
            if "," in text and not text.lstrip().startswith(("[", "{")):
                text = f"[{text}]"
            values[key] = parse_data(text, assignment)
    mistakes.raise_if_any()
    return values


def read_choices(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """Read words such as players=2,4 or starting_hand=[0,1],[1,2] as each key's values to try.

    Raises:
        InputError: With a line for each word that cannot be read.
    """
    choices: dict[str, list[Any]] = {}
    mistakes = ErrorCollector()
    for assignment in assignments:
        with mistakes.collect():
            key, text = _split(assignment)
            choices[key] = choices.get(key, []) + as_values(parse_data(f"[{text}]", assignment))
    mistakes.raise_if_any()
    return choices


def as_values(values: Any) -> list[Any]:
    """List the values to try. A single one is a list of one, and "2..5" or "2-5" is a range."""
    if isinstance(values, str) and "," in values:
        values = parse_data(f"[{values}]", values)
    found: list[Any] = []
    values = to_plain_data(values)
    for value in values if isinstance(values, list | tuple | range) else [values]:
        more = _expand_range(value)
        if len(found) + len(more) > MAX_VALUES:
            raise InputError(f"that is more than the limit of {MAX_VALUES:,} values")
        found += more
    return found


def _expand_range(value: Any) -> Sequence[Any]:
    if not (isinstance(value, str) and (span := _RANGE.fullmatch(value))):
        return [value]
    if int(span[1]) > int(span[2]):
        raise InputError(f"the range {value} runs backwards; write {span[2]}..{span[1]}")
    return range(int(span[1]), int(span[2]) + 1)


def _split(assignment: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        fault = f"expected KEY=VALUE, such as players=4, not '{shorten(assignment, 80)}'"
        raise InputError("; ".join(filter(None, [fault, character_hint(assignment)])))
    return normalize_word(key), text
