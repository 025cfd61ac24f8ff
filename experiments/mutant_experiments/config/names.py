"""Matching a name that a person typed with the names of variants or effects."""

import difflib
from collections.abc import Iterable

from mutant_env.parsing.model import normalize_word


def find_name(name: str, names: Iterable[str]) -> str | None:
    """Find the name that was meant: the very same, or the only one that is spelt like it."""

    def spelling(text: str) -> str:
        return str(normalize_word(text)).replace("_", "")

    alike = [other for other in names if spelling(other) == spelling(name)]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None


def unknown_effect_message(name: str, names: Iterable[str]) -> str:
    """Write the error for a name that no effect has, with the nearest one or else all of them."""
    by_lower_case = {other.lower(): other for other in names}
    hint = f"choose from {', '.join(by_lower_case.values())}"
    if nearest := difflib.get_close_matches(name[:100].lower(), by_lower_case, n=1):
        hint = f"did you mean '{by_lower_case[nearest[0]]}'?"
    return f"there is no effect of that name; {hint if by_lower_case else 'these rules have none'}"
