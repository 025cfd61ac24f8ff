"""Hints for common typing mistakes. They explain text that was refused, and never change it."""

import re
import unicodedata

COMMENT_HINT = "a comment starts with #, not with // or /*"
SEPARATORS_HINT = "write a number without separators, as in 10000, and a fraction as in 0.02"
# As a count, 10.000 is ten thousand in much of Europe.
AMBIGUOUS_NUMBER = re.compile(r"([-+]?[1-9][0-9]{0,2})\.000")
# Enough to find a mistake in, and short enough to search quickly.
_SEARCHED = 200

_CHARACTERS = {
    r"(^|\s)(//\s|/\*)|^\s*//": COMMENT_HINT,
    r"[\u2018-\u201f\u00ab\u00bb]": 'write straight quotes ("), not curly ones',
    r"[\u2010-\u2015\u2212]": "write a plain hyphen (-), not a dash",
    r"\u3001": "write a plain comma (,), not an ideographic one",
    r"[\u3010\u3011]": "write plain square brackets, not full-width ones",
    r"[\u200b-\u200d\u2060\ufeff]": "it holds an invisible character; type it again",
}
_LINES = {
    r"\t": "found a tab; use spaces",
    r"^\s*`": "found a backtick; remove any ``` lines that came with a pasted sample",
    r"^\s*\w[\w -]*=": "write a colon and a space after a key, not =",
    r"^\s*\w[\w -]*:[^\s/\\]": "put a space after the colon",
    r"^[^:\[{]*: +[^\s\"'\[{][^:]*: ": "give each key a line, and quote a text that holds a colon",
}
_NUMBERS = {
    r"^\d+ ?(\.{2,3}|-|…) ?\d+$": "give one number; a range is for a sweep",
    r"\d[,.'\s]+\d{3}\b|\d, ?\d": SEPARATORS_HINT,
}


def character_hint(text: str) -> str | None:
    """Name a character that only looks like the one that was needed, if the text has one."""
    if found := re.search(r"[\uff01-\uff5e]", text[:_SEARCHED]):
        name = unicodedata.name(found[0]).lower().replace("fullwidth", "full-width")
        return f"'{found[0]}' is a {name}; write '{unicodedata.normalize('NFKC', found[0])}'"
    return _first_match(_CHARACTERS, text)


def line_hint(text: str) -> str | None:
    """Say what is wrong with text that should have been `key: value`, if that is known."""
    is_name = re.match(r"""\s*["']?name["']?: """, text, re.IGNORECASE)  # It may hold any letters.
    return _first_match(_LINES, text) or (None if is_name else character_hint(text))


def number_hint(text: str) -> str | None:
    """Say what is wrong with text that should have been a number, if that is known."""
    return character_hint(text) or _first_match(_NUMBERS, text)


def _first_match(hints: dict[str, str], text: str) -> str | None:
    searched = text[:_SEARCHED]
    return next((hint for pattern, hint in hints.items() if re.search(pattern, searched)), None)
