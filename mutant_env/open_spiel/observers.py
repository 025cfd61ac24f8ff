"""OpenSpiel's observers: a seat's observation and its information state, as text and tensors."""

from typing import Any

import numpy as np

from mutant_env.mutants.constants import KINDS, SLOTS
from mutant_env.mutants.events import PRINTED_EVENT_KINDS
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.rules import Rules

# A game that can have no more events than this is short, and its tensor has room for them all.
_MAX_EVENTS = 512
# A longer game's tensor holds this many. Replay buffers store every tensor, so it must be small.
_RECENT_EVENTS = 32


class TableObserver:
    """An OpenSpiel observer of the table as a seat sees it now."""

    def __init__(self, rules: Rules) -> None:
        self.tensor = np.zeros(observation_size(rules.players), np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: Any, player: int) -> None:
        """Write the seat's observation into `tensor`. During the deal it is zeros."""
        self.tensor[:] = state.node.game.observe(player) if state.node.game else 0

    def string_from(self, state: Any, player: int) -> str:
        """Draw the table as text, as the seat sees it."""
        return state.node.game.render(player) if state.node.game else "dealing"


class InformationStateObserver:
    """An OpenSpiel observer of a seat's number, its observation, and its events, newest first."""

    def __init__(self, rules: Rules) -> None:
        players, bound = rules.players, max_history_length(rules)
        self._event_capacity = bound if bound <= _MAX_EVENTS else _RECENT_EVENTS
        # Each field of an event is one-hot. A card is one of the kinds, or unseen.
        widths = [len(PRINTED_EVENT_KINDS), players, players, *[KINDS + 1] * (1 + SLOTS)]
        self._field_starts = np.cumsum([0, *widths[:-1]])
        events_start = players + observation_size(players)
        self.tensor = np.zeros(events_start + self._event_capacity * sum(widths), np.float32)
        self.dict = {
            "player": self.tensor[:players],
            "observation": self.tensor[players:events_start],
            "events": self.tensor[events_start:].reshape(self._event_capacity, -1),
        }

    def set_from(self, state: Any, player: int) -> None:
        """Write the seat's information state into `tensor`."""
        self.tensor[:] = 0
        self.dict["player"][player] = 1
        if state.node.game is None:
            return
        self.dict["observation"][:] = state.node.game.observe(player)
        events = state.node.latest_events(player, self._event_capacity)[::-1]
        rows, fields = events.nonzero()  # Zero means that a field does not apply.
        self.dict["events"][rows, self._field_starts[fields] + events[rows, fields] - 1] = 1

    def string_from(self, state: Any, player: int) -> str:
        """Return the seat's whole history as text, which has perfect recall."""
        return str(state.node.information_state(player))


def max_history_length(rules: Rules) -> int:
    """Return an upper bound on the number of events in a seat's history."""
    turns = rules.max_rounds * rules.players
    cards_in_play = sum(rules.starting_hands) + sum(rules.walls_dealt) + turns
    largest_team = max(map(rules.sides.count, rules.sides))
    # Each push or discard takes a card out of play. A push brings at most an event for each member
    # of the team, the wall that it turns up, a patch, and another place and mix.
    pushes_and_discards = cards_in_play * (largest_team + 4)
    # Besides those, a turn has a draw, a place, a mix, a pass of the push, and a make.
    return sum(rules.starting_hands) + rules.players + 5 * turns + pushes_and_discards
