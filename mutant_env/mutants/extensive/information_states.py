"""Information states: a seat's history of events, as text."""

import functools
from typing import NamedTuple

from mutant_env.arrays import Events
from mutant_env.mutants.constants import CARD_LETTERS, KINDS, NONE, SLOTS
from mutant_env.mutants.events import EVENT_KINDS

# The value of a card that the reader did not see.
UNSEEN = KINDS
_LETTERS = CARD_LETTERS + "?-"


class Event(NamedTuple):
    """A row of `Game.history`, with absolute seats, and NONE where a field does not apply."""

    kind: str
    seat: int
    target: int
    card: int
    slots: tuple[int, ...]

    @property
    def slot(self) -> int:
        """The slot of an event that concerns just one."""
        return next(slot for slot, card in enumerate(self.slots) if card != NONE)

    def __str__(self) -> str:
        words = [str(self.seat), self.kind]
        if self.card != NONE:
            words.append(_LETTERS[self.card])
        if self.target != NONE:
            words.append(str(self.target))
        if self.slots != (NONE,) * SLOTS:
            words.append("".join(_LETTERS[card] for card in self.slots))
        return " ".join(words)


def read_events(history: Events, reader: int, players: int) -> list[Event]:
    """Decode the rows of `reader`'s history as events, leaving out any padding."""
    return [_decode_event(tuple(row), reader, players) for row in history.tolist() if row[0]]


def information_state(history: Events, reader: int, players: int) -> str:
    """Return a history as text, such as "seat 1; 0 draw ?; 1 draw G; 0 wall 0 ?---"."""
    return f"seat {reader}{events_text(history, reader, players)}"


def events_text(history: Events, reader: int, players: int) -> str:
    """Return the text that these events add to an information state, leaving out any padding."""
    return "".join(_event_text(tuple(row), reader, players) for row in history.tolist() if row[0])


@functools.lru_cache(maxsize=2**16)
def _event_text(row: tuple[int, ...], reader: int, players: int) -> str:
    return f"; {_decode_event(row, reader, players)}"


def _decode_event(row: tuple[int, ...], reader: int, players: int) -> Event:
    kind, seat, target, card, *slots = (field - 1 for field in row)
    target = NONE if target == NONE else (reader + target) % players
    return Event(EVENT_KINDS[kind], (reader + seat) % players, target, card, tuple(slots))
