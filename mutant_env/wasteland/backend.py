"""Many games of Wasteland side by side, for `Batch`."""

import functools
from collections import deque

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Masks, Pixels, Record
from mutant_env.protocol import NOBODY
from mutant_env.python_backend import PythonBackend
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.observation.history import EVENT_FIELDS, encode_history
from mutant_env.wasteland.position import write_position
from mutant_env.wasteland.rules import Rules

_EVENT = np.dtype((np.int16, len(EVENT_FIELDS)))


def new_backend(rules: Rules, size: int, skip_forced: bool, events: int) -> PythonBackend:
    """Make the backend of a batch that keeps this many of each game's latest events."""
    new_game = functools.partial(WastelandRow, events=events)
    return PythonBackend(new_game, _EVENT, rules, size, skip_forced)


class WastelandRow:
    """The `RowGame` of Wasteland. Unlike `Game`, it checks no move and keeps no log."""

    def __init__(self, rules: Rules, deal: int, events: int) -> None:
        self._rules = rules
        self._engine = Engine(rules, deal)
        self._encoder = ObservationEncoder(self._engine)
        self._moves: deque[tuple[int, int]] = deque(maxlen=events)

    @property
    def to_act(self) -> int | None:
        """The seat that decides now, or None when the game is over."""
        return None if self._engine.to_act == NOBODY else self._engine.to_act

    @property
    def decisions(self) -> int:
        """The number of actions so far."""
        return self._engine.decisions

    @property
    def round(self) -> int:
        """The number of the round, from 1."""
        return self._engine.world.round

    @property
    def legal_actions(self) -> list[int]:
        """The legal actions of the seat to act."""
        return self._engine.legal

    def play_legal(self, action: int) -> None:
        """Play an action that is known to be legal."""
        self._moves.append((self._engine.to_act, action))
        self._engine.play(action)

    def action_mask(self) -> Masks:
        """Return the mask of the seat to act."""
        return self._engine.mask()

    def observe(self, seat: int) -> Floats:
        """Return a seat's observation."""
        return self._encoder.observe(seat)

    def state(self) -> Floats:
        """Return the global state."""
        return self._encoder.state()

    def latest_events(self, seat: int, count: int) -> Events:
        """Return the last `count` events that a seat has seen."""
        return encode_history(self._moves, seat, self._rules.players)[-count:]

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win."""
        return self._engine.win_shares()

    def fill_tally(self, tally: Record) -> None:
        """Write the finished game's counts, and each seat's hero and place in the turn order."""
        heroes, _ = self._rules.roles()
        world = self._engine.world
        tally[f"won_by_{world.ending}"] = 1
        for name, count in world.counts.items():
            tally[name] = count
        for seat, hero in enumerate(world.heroes):
            tally[f"hero_{seat}"] = heroes.values.index(hero.build.name)
            tally[f"turn_{seat}"] = world.order.index(hero)

    def render(self, seat: int | None) -> str:
        """Return the game as text: everything, or what `seat` knows."""
        return render_text.render_position(write_position(self._engine.world, seat))

    def picture(self, seat: int | None) -> Pixels:
        """Return the game as an RGB image: everything, or what `seat` knows."""
        from mutant_env.wasteland.display.render_image import draw_position

        return draw_position(write_position(self._engine.world, seat))
