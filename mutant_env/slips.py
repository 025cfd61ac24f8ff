"""Slips that people make as they type. These only explain text that has been refused."""

import re

COMMENT = "a comment starts with #, not with // or /*"
SEPARATORS = "write a number without separators, as in 10000, and a fraction as in 0.02"
DOTTED = re.compile(r"([-+]?[1-9][0-9]{0,2})\.000")
_ANYWHERE = {
    r"(^|\s)(//\s|/\*)|^\s*//": COMMENT,
    r"[\u2018-\u201f\u00ab\u00bb]": 'write straight quotes ("), not curly ones',
    r"[\uff01-\uff5e]": "write plain letters, digits and colons, not full-width ones",
    r"[\u2010-\u2015\u2212]": "write a plain hyphen (-), not a dash",
}
_IN_LINE = {
    r"^\s*\w[\w -]*=": "write a colon and a space after a key, not =",
    r"^\s*\w[\w -]*:[^\s/\\]": "put a space after the colon",
}
_IN_NUMBER = {
    r"^\d+ ?(\.{2,3}|-|…) ?\d+$": "give one number; a range is for a sweep",
    r"\d[,.' ]+\d{3}\b|\d, ?\d": SEPARATORS,
}
# Enough to find a slip in, and short enough to search quickly.
_SEARCHED = 200


def slip_in_word(text: str) -> str | None:
    return _first(_ANYWHERE, text)


def slip_in_line(text: str) -> str | None:
    """For text that should have been `key: value`."""
    return _first(_ANYWHERE | _IN_LINE, text)


def slip_in_number(text: str) -> str | None:
    return _first(_ANYWHERE | _IN_NUMBER, text)


def _first(slips: dict[str, str], text: str) -> str | None:
    return next((cure for slip, cure in slips.items() if re.search(slip, text[:_SEARCHED])), None)


class Dotted(float):
    """A number that was typed like 10.000. As a count, that is ten thousand in much of Europe."""

    def __repr__(self) -> str:
        return f"{self:.3f}"
