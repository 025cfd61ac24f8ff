"""Hints for common typing mistakes. They explain text that was refused, and never change it."""

import re
from collections.abc import Iterable

from mutant_env.errors import character_hint, shorten, suggest

SEPARATORS_HINT = "write a number without separators, as in 10000, and a fraction as in 0.02"
# As a count, 10.000 is ten thousand in much of Europe.
AMBIGUOUS_NUMBER = re.compile(r"([-+]?[1-9][0-9]{0,2})\.000")
# Enough to find a mistake in, and short enough to search quickly.
_MAX_SEARCHED_LENGTH = 200

_LINE_HINTS = {
    r"\t": "found a tab; use spaces",
    r"^\s*`": "found a backtick; remove any ``` lines that came with a pasted sample",
    r"^\s*\w[\w -]*=": "write a colon and a space after a key, not =",
    r"^\s*\w[\w -]*:[^\s/\\]": "put a space after the colon",
    r"^[^:\[{]*: +[^\s\"'\[{][^:]*: ": "give each key a line, and quote a text that holds a colon",
}
_NUMBER_HINTS = {
    r"^\d+ ?(\.{2,3}|-|…) ?\d+$": "give one number; a range is for a sweep",
    r"\d[,.'\s]+\d{3}\b|\d, ?\d": SEPARATORS_HINT,
}


def line_hint(text: str) -> str | None:
    """Say what is wrong with text that should have been `key: value`, if that is known."""
    is_name = re.match(r"""\s*["']?name["']?: """, text, re.IGNORECASE)  # It may hold any letters.
    return _first_match(_LINE_HINTS, text) or (None if is_name else character_hint(text))


def number_hint(text: str) -> str | None:
    """Say what is wrong with text that should have been a number, if that is known."""
    return character_hint(text) or _first_match(_NUMBER_HINTS, text)


def _first_match(hints: dict[str, str], text: str) -> str | None:
    searched = text[:_MAX_SEARCHED_LENGTH]
    return next((hint for pattern, hint in hints.items() if re.search(pattern, searched)), None)


def unknown_key_message(key: str, choices: Iterable[str]) -> str:
    """Write the error for an unknown key, with its typing mistake or else the nearest choice."""
    return f"unknown key '{shorten(key, 80)}'; {line_hint(key) or suggest(key, choices)}"
