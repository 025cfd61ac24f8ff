"""Reading kinds of card as people write them, for `deck`, `beats`, `patchable` and effects."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mutant_env.errors import shorten, suggest
from mutant_env.mutants.constants import BEATS, CARD_LETTERS
from mutant_env.parsing.error_messages import ErrorCollector, quote_value

# The letter for each name of a card. The rulebook calls a Ghoul a zombie.
LETTER_BY_NAME = {
    **dict.fromkeys(["h", "human", "humans"], "H"),
    **dict.fromkeys(["g", "ghoul", "ghouls", "zombie", "zombies"], "G"),
    **dict.fromkeys(["f", "fev", "fevs", "virus", "viruses", "fev_virus"], "F"),
}
_LETTERS_BY_WORD = LETTER_BY_NAME | {"all": CARD_LETTERS, "any": CARD_LETTERS, "none": ""}
_JOINING_WORDS = ("and", "or")


def parse_kinds(value: Any) -> str:
    """Read "FH", "Human, FEV" or ["H", "F"] as "HF", and no value or "none" as "".

    Raises:
        ValueError: If a word is no kind of card.
    """
    if value is None or value is False:  # YAML reads "none" and "no" so.
        return ""
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"write kinds of card, such as HG, or none, not {quote_value(value)}")
    words = re.findall(r"[^\s,/+]+", " ".join(items))
    letters = "".join(_letters_of(word) for word in words if word.lower() not in _JOINING_WORDS)
    return "".join(letter for letter in CARD_LETTERS if letter in letters)


def _letters_of(word: str) -> str:
    if word.lower() in _LETTERS_BY_WORD:
        return _LETTERS_BY_WORD[word.lower()]
    if set(word.upper()) <= set(CARD_LETTERS):
        return word.upper()
    raise ValueError(_unknown_card_message(word))


def _unknown_card_message(word: str) -> str:
    choices = [*CARD_LETTERS, "human", "ghoul", "fev"]
    return f"unknown card '{shorten(word, 80)}'; {suggest(word, choices)}"


def kinds_bitmask(letters: str) -> int:
    """Return the bitmask of the kinds that these letters name, as compiled code takes them."""
    return sum(1 << CARD_LETTERS.index(letter) for letter in letters)


class Beats(Mapping[str, str]):
    """For each card's letter, the letters of the walls that it fells: a dict that can be hashed."""

    def __init__(self, walls_by_card: Mapping[str, str]) -> None:
        self._walls_by_card = dict(walls_by_card)

    def __getitem__(self, card: str) -> str:
        return self._walls_by_card[card]

    def __iter__(self) -> Iterator[str]:
        return iter(self._walls_by_card)

    def __len__(self) -> int:
        return len(self._walls_by_card)

    def __hash__(self) -> int:
        return hash(frozenset(self._walls_by_card.items()))

    def __repr__(self) -> str:
        return repr(self._walls_by_card)


PRINTED_BEATS = Beats({CARD_LETTERS[card]: CARD_LETTERS[wall] for card, wall in BEATS.items()})


def parse_beats(value: Any) -> Beats:
    """Read {"Ghoul": "FG"} as the printed `Beats` with that card changed (E2).

    Raises:
        ValueError: With a line for each mistake.
    """
    if not isinstance(value, Mapping):
        found = "but it has no value" if value is None else f"not {quote_value(value)}"
        raise ValueError(f"write the walls that each card fells, as in {{H: G, G: GF}}, {found}")
    changed: dict[str, str] = {}
    mistakes = ErrorCollector()
    for name, walls in value.items():
        card = LETTER_BY_NAME.get(str(name).strip().lower())
        if card is None:
            mistakes.add(_unknown_card_message(str(name)))
        elif card in changed:
            mistakes.add(f"it names {card} twice")
        else:
            with mistakes.collect(card):
                changed[card] = parse_kinds(walls)
    mistakes.raise_if_any()
    return Beats({**PRINTED_BEATS, **changed})
