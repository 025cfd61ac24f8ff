"""Many games of Wasteland side by side, for `Batch`."""

import numpy as np

from mutant_env.arrays import Doubles, Floats, Ints, Pixels, Records
from mutant_env.protocol import NOBODY, PASS
from mutant_env.wasteland import drawing, layout
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.measures import TALLY
from mutant_env.wasteland.observation import Observer
from mutant_env.wasteland.position import write_position
from mutant_env.wasteland.rules import Rules


class WastelandBackend:
    """Plain Python behind the `Backend` protocol, so threads gain nothing here."""

    def __init__(self, rules: Rules, size: int) -> None:
        self.rules = rules
        self.observations = np.zeros((size, layout.SIZE), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NOBODY, np.int64)
        self.decisions = np.zeros(size, np.int64)
        self._engines: dict[int, Engine] = {}
        self._observers: dict[int, Observer] = {}

    def start(self, rows: Ints, deals: Ints) -> None:
        for row, deal in zip(rows.tolist(), deals.tolist(), strict=True):
            self._engines[row] = Engine(self.rules, deal)
            self._observers[row] = Observer(self._engines[row])
            self._publish(row)

    def play(self, rows: Ints, actions: Ints, skip_forced: bool) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            engine = self._engines[row]
            engine.play(action)
            while skip_forced and engine.legal == [PASS]:
                engine.play(PASS)
            self._publish(row)

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        engines = [self._engines[row] for row in rows.tolist()]
        shares = np.array([each.win_shares() for each in engines]).reshape(-1, self.rules.players)
        return shares, np.array([each.world.round for each in engines], np.int64)

    def tallies(self, rows: Ints) -> Records:
        tallies, (heroes, _) = np.zeros(len(rows), TALLY), self.rules.roles()
        for tally, row in zip(tallies, rows.tolist(), strict=True):
            world = self._engines[row].world
            tally[f"won_by_{world.ending}"] = 1
            for name, count in world.counts.items():
                tally[name] = count
            for seat, hero in enumerate(world.heroes):
                tally[f"hero_{seat}"] = heroes.values.index(hero.build.name)
                tally[f"turn_{seat}"] = world.order.index(hero)
        return tallies

    def views(self, rows: Ints) -> Floats:
        seats = range(self.rules.players)
        views = [self._observers[row].observe(seat) for row in rows.tolist() for seat in seats]
        return np.array(views, np.float32).reshape(-1, len(seats), layout.SIZE)

    def render(self, row: int, seat: int | None) -> str:
        return drawing.as_text(write_position(self._engines[row].world, seat))

    def picture(self, row: int, seat: int | None) -> Pixels:
        from mutant_env.wasteland.picture import as_picture  # Late, as it loads Pillow.

        return as_picture(write_position(self._engines[row].world, seat))

    def _publish(self, row: int) -> None:
        engine = self._engines[row]
        self.to_act[row], self.decisions[row] = engine.to_act, engine.decisions
        self.masks[row] = engine.mask()
        self.observations[row] = self._observers[row].observe(max(engine.to_act, 0))
