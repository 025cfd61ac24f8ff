"""The small pieces of English that every text about the card game is built from."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.protocol import ordinal

SLOT_NAMES = {"n": "north", "e": "east", "s": "south", "w": "west"}
# Names one or more seats, such as `seats_by_number`.
SeatNamer: TypeAlias = Callable[[Sequence[int]], str]


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 wall", "2 walls" and "2 FEV"."""
    return f"{count:,} {noun}" if count == 1 or noun == "FEV" else f"{count:,} {noun}s"


def join(items: Iterable[str], conjunction: str = "and") -> str:
    """Join one or more words, as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def join_clauses(clauses: Iterable[str]) -> str:
    """Join one or more clauses, which may hold an "and" of their own, as in "a, b, and c"."""
    *others, last = clauses
    if not others:
        return last
    # Commas alone would run lists and numbers together, as in "seats 0 and 2, 2 cards".
    crowded = len(others) > 1 and any(re.search(r"\d| and ", clause) for clause in others)
    separator = "; " if crowded else ", "
    return f"{separator.join(others)}{separator}and {last}"


def sentence(text: str) -> str:
    """Give a text a capital letter and a full stop."""
    return f"{text[0].upper()}{text[1:]}."


def a_card(letter: str) -> str:
    """Name one card of a kind: "a Human", "a Ghoul" or "an FEV"."""
    return f"{'an' if letter == 'F' else 'a'} {CARD_NAMES[letter]}"


def any_kind(letters: str) -> str:
    """Name one or more kinds of card as a choice, as in "Human or FEV"."""
    return join((CARD_NAMES[letter] for letter in letters), "or")


def all_kinds(letters: str) -> str:
    """Name some kinds of card, as in "Human and FEV", or none as "nothing"."""
    return join(CARD_NAMES[letter] for letter in letters) if letters else "nothing"


def counted_cards(letters: str) -> str:
    """Name a pile of cards, as in "a Human and 2 Ghouls". It may hold "?" for unseen ones."""
    parts = []
    for letter in dict.fromkeys(letters):
        count = letters.count(letter)
        if count > 1:
            parts.append(plural(count, CARD_NAMES.get(letter, "card")))
        else:
            parts.append("a card" if letter == "?" else a_card(letter))
    return join(parts)


def seats_by_number(seats: Sequence[int]) -> str:
    """Name seats as the log and a rule file do, as in "seats 0 and 2"."""
    return f"seat {seats[0]}" if len(seats) == 1 else f"seats {join(map(str, seats))}"


def seats_by_place(seats: Sequence[int]) -> str:
    """Name seats for a reader who has no numbers for them, as in "the first and third players"."""
    return f"the {join(map(ordinal, seats))} {'player' if len(seats) == 1 else 'players'}"


def seats_by_value(values: Sequence[int]) -> dict[int, list[int]]:
    """Group the seats by a value that each has, in the order of their first seats."""
    groups: dict[int, list[int]] = {}
    for seat, value in enumerate(values):
        groups.setdefault(value, []).append(seat)
    return groups


def subject(seat: int, reader: int | None) -> str:
    """Return "you" for the reader's seat, and else such as "seat 1"."""
    return "you" if seat == reader else f"seat {seat}"


def possessive(seat: int, reader: int | None) -> str:
    """Return "your" for the reader's seat, and else such as "seat 1's"."""
    return "your" if seat == reader else f"seat {seat}'s"
