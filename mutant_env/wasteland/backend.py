"""Many games of Wasteland side by side, for `Batch`."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Ints, OwnsArrays, Pixels, Records
from mutant_env.protocol import NOBODY, PASS
from mutant_env.wasteland import layout
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.observation.history import EVENT_FIELDS, encode_history
from mutant_env.wasteland.position import write_position
from mutant_env.wasteland.rules import Rules


class WastelandBackend(OwnsArrays):
    """The `Backend` of Wasteland, with one `Engine` for each row.

    It is plain Python, so threads gain nothing here.
    """

    event = np.dtype((np.int16, len(EVENT_FIELDS)))

    def __init__(self, rules: Rules, size: int, skip_forced: bool, events: int) -> None:
        self.rules = rules
        self._skip_forced = skip_forced
        self._events = events
        self.observations = np.zeros((size, layout.SIZES[rules.version]), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NOBODY, np.int64)
        self.decisions = np.zeros(size, np.int64)
        # The rules of the rows that do not play `rules`.
        self._row_rules: dict[int, Rules] = {}
        self._engines: dict[int, Engine] = {}
        self._encoders: dict[int, ObservationEncoder] = {}
        self._moves: dict[int, deque[tuple[int, int]]] = {}

    def set_rules(self, rows: Ints, rules: Sequence[Rules]) -> None:
        """Give each of these rows its own rules, for the games that start from here on."""
        self._row_rules.update(zip(rows.tolist(), rules, strict=True))

    def start(self, rows: Ints, deals: Ints) -> None:
        """Start a new game in each of these rows."""
        for row, deal in zip(rows.tolist(), deals.tolist(), strict=True):
            self._engines[row] = Engine(self._row_rules.get(row, self.rules), deal)
            self._encoders[row] = ObservationEncoder(self._engines[row])
            self._moves[row] = deque(maxlen=self._events)
            self._update_row(row)

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play one legal action in each row, and then any forced moves that are skipped."""
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            engine = self._engines[row]
            self._moves[row].append((engine.to_act, action))
            engine.play(action)
            while self._skip_forced and engine.legal == [PASS]:
                self._moves[row].append((engine.to_act, PASS))
                engine.play(PASS)
            self._update_row(row)

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None:
        """Write one seat's observation of each row into `observations`."""
        for index, row in enumerate(rows.tolist()):
            observations[index] = self._encoders[row].observe(seat)

    def fill_states(self, rows: Ints, central: Floats) -> None:
        """Write each row's global state into `central`."""
        for index, row in enumerate(rows.tolist()):
            central[index] = self._encoders[row].state()

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        """Write each row's latest events into `histories`, padded with zeros at the front."""
        for history, row, seat in zip(histories, rows.tolist(), seats.tolist(), strict=True):
            events = encode_history(self._moves[row], seat, self.rules.players)
            history[:] = 0
            history[len(history) - len(events) :] = events

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        """Return the win shares, of shape (rows, players), and the round of each row."""
        engines = [self._engines[row] for row in rows.tolist()]
        shares = np.array([engine.win_shares() for engine in engines]).reshape(
            -1, self.rules.players
        )
        return shares, np.array([engine.world.round for engine in engines], np.int64)

    def tallies(self, rows: Ints) -> Records:
        """Return the counts of each finished game, for balance studies."""
        tallies = np.zeros(len(rows), self.rules.tally)
        for tally, row in zip(tallies, rows.tolist(), strict=True):
            heroes, _ = self._row_rules.get(row, self.rules).roles()
            world = self._engines[row].world
            tally[f"won_by_{world.ending}"] = 1
            for name, count in world.counts.items():
                tally[name] = count
            for seat, hero in enumerate(world.heroes):
                tally[f"hero_{seat}"] = heroes.values.index(hero.build.name)
                tally[f"turn_{seat}"] = world.order.index(hero)
        return tallies

    def observe_all_seats(self, rows: Ints) -> Floats:
        """Return every seat's observation, as an array of shape (rows, players, size)."""
        seats = range(self.rules.players)
        views = [self._encoders[row].observe(seat) for row in rows.tolist() for seat in seats]
        return np.array(views, np.float32).reshape(-1, len(seats), self.observations.shape[1])

    def render(self, row: int, seat: int | None) -> str:
        """Return a row as text: everything, or what `seat` knows."""
        return render_text.render_position(write_position(self._engines[row].world, seat))

    def picture(self, row: int, seat: int | None) -> Pixels:
        """Return a row as an RGB image: everything, or what `seat` knows."""
        from mutant_env.wasteland.display.render_image import draw_position

        return draw_position(write_position(self._engines[row].world, seat))

    def _update_row(self, row: int) -> None:
        engine = self._engines[row]
        self.to_act[row] = engine.to_act
        self.decisions[row] = engine.decisions
        self.masks[row] = engine.mask()
        self.observations[row] = self._encoders[row].observe(max(engine.to_act, 0))
