"""Parse the KEY=VALUE arguments of flags such as `--set`, `--with` and `--sweep`."""

import re
from collections.abc import Sequence
from typing import Any

from mutant_env.errors import InputError, character_hint, shorten
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.input_files import MAX_VALUES, parse_data
from mutant_env.parsing.model import normalize_word, to_plain_data

# Word processors turn three dots into one letter, and a hyphen into a dash.
_RANGE = re.compile(r"(\d{1,18}) ?(?:\.{2,3}|…|-|–|—) ?(\d{1,18})")
_SEVERAL_MAPPINGS = re.compile(r"\s*\{[^{}]*\}(\s*,\s*\{[^{}]*\})+\s*")


def read_assignments(assignments: Sequence[str]) -> dict[str, Any]:
    """Parse arguments such as players=4 into one value for each key. Commas make a list.

    Raises:
        InputError: With a line for each argument that cannot be parsed.
    """
    values: dict[str, Any] = {}
    errors = ErrorCollector()
    for assignment in assignments:
        with errors.collect():
            key, text = _split_assignment(assignment)
            if _takes_mapping(key) and ":" in text and not _is_bracketed(text):
                text = f"{{{text}}}"
            elif ("," in text and not _is_bracketed(text)) or _SEVERAL_MAPPINGS.fullmatch(text):
                text = f"[{text}]"
            value = parse_data(text, assignment)
            if key == "effects" and values.get(key) and value:
                value = [*_as_list(values[key]), *_as_list(value)]  # Each flag adds its own.
            values[key] = value
    errors.raise_if_any()
    return values


def read_choices(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """Parse arguments such as players=2,4 or starting_hand=[0,1],[1,2] into values to try.

    Raises:
        InputError: With a line for each argument that cannot be parsed.
    """
    choices: dict[str, list[Any]] = {}
    errors = ErrorCollector()
    for assignment in assignments:
        with errors.collect():
            key, text = _split_assignment(assignment)
            choices[key] = choices.get(key, []) + as_values(parse_data(f"[{text}]", assignment))
    errors.raise_if_any()
    return choices


def as_values(values: Any) -> list[Any]:
    """List the values to try. A single one is a list of one, and "2..5" or "2-5" is a range."""
    if isinstance(values, str) and "," in values:
        values = parse_data(f"[{values}]", values)
    expanded: list[Any] = []
    values = to_plain_data(values)
    for value in values if isinstance(values, list | tuple | range) else [values]:
        new_values = _expand_range(value)
        if len(expanded) + len(new_values) > MAX_VALUES:
            raise InputError(f"that is more than the limit of {MAX_VALUES:,} values")
        expanded += new_values
    return expanded


def _expand_range(value: Any) -> Sequence[Any]:
    if not (isinstance(value, str) and (match := _RANGE.fullmatch(value))):
        return [value]
    if int(match[1]) > int(match[2]):
        raise InputError(f"the range {value} runs backwards; write {match[2]}..{match[1]}")
    return range(int(match[1]), int(match[2]) + 1)


def _split_assignment(assignment: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        message = f"expected KEY=VALUE, such as players=4, not '{shorten(assignment, 80)}'"
        raise InputError("; ".join(filter(None, [message, character_hint(assignment)])))
    key = normalize_word(key)
    # YAML needs a space after a colon, which a shell would need quotes for.
    return key, re.sub(r"(?<=\w):(?=\S)", ": ", text) if _takes_mapping(key) else text


def _takes_mapping(key: str) -> bool:
    """Say whether the key is for `beats`, for `effects`, or for the whole of one effect."""
    return bool(re.fullmatch(r"beats|effects(\.[^.]+)?", key))


def _is_bracketed(text: str) -> bool:
    return text.lstrip().startswith(("[", "{"))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
