"""Each seat's history as events. An event is a move; what came of it is in the observations."""

from collections.abc import Iterable

import numpy as np

from mutant_env.arrays import Events
from mutant_env.wasteland.moves import MOVES

# Each field holds its value plus one, so that zero is padding, or an action that was not seen.
EVENT_FIELDS = ("verb", "seat", "action")
VERBS = tuple(dict.fromkeys(move.verb for move in MOVES))
# Rivals learn that these were played, but not with what.
PRIVATE_VERBS = ("lay", "discard")


def encode_history(moves: Iterable[tuple[int, int]], reader: int, players: int) -> Events:
    """Encode moves, each a seat and an action, as the events that `reader` saw.

    Returns:
        An array of shape (moves, 3), whose columns are `EVENT_FIELDS`.
    """
    events = []
    for seat, action in moves:
        verb = MOVES[action].verb
        visible = verb not in PRIVATE_VERBS or seat == reader
        action_field = action + 1 if visible else 0
        events.append((VERBS.index(verb) + 1, (seat - reader) % players + 1, action_field))
    return np.array(events, np.int16).reshape(-1, len(EVENT_FIELDS))
