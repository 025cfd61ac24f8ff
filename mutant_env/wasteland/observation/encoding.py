"""What a seat may know, written into an observation. layout.py says where each fact goes.

Every number fits a byte, so a seat's observation is kept as bytes, and only the parts that can have
changed are written again. Most moves are steps across the map, which change no sheet.
"""

import functools
from typing import Any

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.wasteland import constants, turn
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.layout import MAX_VALUES, PHASES, ROWS, SIZES, SLICES
from mutant_env.wasteland.layout_records import Follower, Offer, Overview, Own, Sheet
from mutant_env.wasteland.moves import ITEMS, MAX_OPTIONS
from mutant_env.wasteland.observation.obs_figures import FigureEncoder
from mutant_env.wasteland.observation.obs_map import MapEncoder, board_version
from mutant_env.wasteland.observation.obs_surroundings import SurroundingsEncoder
from mutant_env.wasteland.state.decks import Prize, Quest
from mutant_env.wasteland.state.figures import Companion, Hero
from mutant_env.wasteland.state.world import World

_PHASES = {now: bytes(name == now for name in PHASES) for now in (*PHASES, "over")}
_ITEM_AT = {name: number for number, name in enumerate(ITEMS)}
_NO_OFFER, _NO_FOLLOWER = bytes(Offer()), bytes(Follower())
_LIMITS, _SCALES = MAX_VALUES.astype(np.uint8), 1 / MAX_VALUES
_BYTE = 255

# For each field of the first block: its place, and its top.
_TABLE = Overview._make(range(SLICES["table"].stop))
_TOPS = Overview._make(_LIMITS[SLICES["table"]].tolist())
_AP, _MOST_AP = _TABLE.ap, _TOPS.ap
_TEMPER = slice(_TABLE.on_good_tile, _TABLE.on_guarded_tile + 1)
_SHEETS = slice(SLICES["phase"].start, SLICES["offers"].stop)
_QUESTS = slice(SLICES["bound"].start, SLICES["bound_offers"].stop)
_TRIED, _PARTY = SLICES["tried"], SLICES["party"]
_HAGGLED = SLICES["own"].start + Own._fields.index("haggled")
_HAS_TURN, _X, _Y, _SNEAKING = map(Sheet._fields.index, ("has_turn", "x", "y", "sneaking"))


class ObservationEncoder:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.portraits = engine, FigureEncoder(engine.world)
        self._chart = MapEncoder(engine.world.board)
        self._seats: dict[int, _Seat] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts afresh, since its arrays would no longer share their bytes."""
        return ObservationEncoder, (self.engine,)

    def observe(self, seat: int) -> Floats:
        """Centred on the seat's acting figure, and outside its turn on its hero."""
        if (kept := self._seats.get(seat)) is None:
            kept = self._seats[seat] = _Seat(self.engine.world, seat)
        return kept.observe(self)

    def chart(self) -> MapEncoder:
        if self._chart.version != board_version(board := self.engine.world.board):
            self._chart = MapEncoder(board)
        return self._chart

    def state(self) -> Floats:
        world = self.engine.world
        lands = [tile.card.land == land for tile in world.board.tiles for land in constants.LANDS]
        trapped = np.zeros((constants.BOARD_SIZE, constants.BOARD_SIZE))
        for trap in world.board.traps:
            trapped[trap.at[::-1]] = 1
        views = [self.observe(seat) for seat in range(len(world.heroes))]
        return np.concatenate([*views, lands, trapped.ravel()], dtype=np.float32)


class _Seat:
    """One seat's latest observation, and what it was written from."""

    def __init__(self, world: World, seat: int) -> None:
        self._world, self._me, size = world, world.heroes[seat], SIZES[world.rules.version]
        self._bytes = bytearray(len(MAX_VALUES))
        self._numbers = np.frombuffer(self._bytes, np.uint8, size)
        self._limits, self._scales = _LIMITS[:size], _SCALES[:size]
        heroes = world.heroes[seat:] + world.heroes[:seat]
        self._rows = {hero: ROWS["sheets"][row].start for row, hero in enumerate(heroes)}
        self._rounds = world.rules.max_rounds, world.rules.restock_rounds
        self._changes = self._shifts = self._round = self._tried = -1
        self._mover = self._me
        self._centre: Hero | Companion = self._me
        self._surroundings: SurroundingsEncoder

    def observe(self, observer: ObservationEncoder) -> Floats:
        engine, world, me, out = observer.engine, self._world, self._me, self._bytes
        acting, mover = me.owner == engine.to_act, world.hero
        centre = engine.actor if acting else me
        if self._changes != world.changes:
            self._write_sheets(observer.portraits, acting)
            self._surroundings = SurroundingsEncoder(
                world, me, observer.portraits, observer.chart(), out
            )
            self._changes, self._shifts, self._round = world.changes, -1, -1
        if self._mover is not mover or self._round != world.round:
            self._write_turn(acting)
            self._mover, self._round, self._tried = mover, world.round, -1
        if self._shifts != world.shifts or self._centre is not centre:
            self._write_centre(centre)
            self._surroundings.write(centre, engine.near if acting else world.near(me))
            self._shifts, self._centre = world.shifts, centre
        if self._tried != len(me.tried):
            out[_TRIED] = _flags(constants.OTHER_SKILLS, frozenset(me.tried))
            self._tried = len(me.tried)
        # What any move may change.
        row = self._rows[mover]
        out[row + _X], out[row + _Y] = mover.at
        out[row + _SNEAKING], out[_HAGGLED] = mover.sneaking, me.haggled
        out[_AP] = centre.ap if centre.ap < _MOST_AP else _MOST_AP
        observation: Floats = self._numbers.astype(np.float32)
        observation *= self._scales
        return observation

    def _write_sheets(self, portraits: FigureEncoder, acting: bool) -> None:
        """All that stays as it is while `world.changes` does, in the order of layout.BLOCKS."""
        world, me = self._world, self._me
        choosing = acting and world.phase != "act"
        parts: tuple[bytes | bytearray, ...] = (
            _PHASES[world.phase],
            _flags(constants.CHIP_SOURCES, frozenset(world.chips_given)),
            _own(me),
            self._bytes[_TRIED],
            *portraits.sheets(me.owner),
            _items(me),
            bytes(world.decks.stock.values()),
            _offers(world) if choosing else _NO_OFFER * MAX_OPTIONS,
        )
        self._bytes[_SHEETS] = b"".join(parts)
        held = bytes([hero.quest.deeds_left if hero.quest else 0 for hero in self._rows])
        offered = me.quests_on_offer if choosing and world.phase == "quest" else ()
        deeds = held.ljust(constants.MAX_PLAYERS, b"\0") + bytes(
            [each.deeds_left for each in offered]
        )
        self._bytes[_QUESTS] = deeds.ljust(constants.MAX_PLAYERS + MAX_OPTIONS, b"\0")
        self._bytes[_PARTY] = _party(me, None)
        np.minimum(self._numbers, self._limits, out=self._numbers)

    def _write_turn(self, acting: bool) -> None:
        """What stays as it is during a turn."""
        world, out, rules = self._world, self._bytes, self._world.rules
        out[_TABLE.rounds_left] = min(rules.max_rounds - world.round, _TOPS.rounds_left)
        restock = -world.round % rules.restock_rounds
        out[_TABLE.rounds_to_restock] = min(restock, _TOPS.rounds_to_restock)
        out[_TABLE.my_turn] = acting
        for hero, row in self._rows.items():
            out[row + _X], out[row + _Y] = hero.at
            out[row + _HAS_TURN], out[row + _SNEAKING] = hero is world.hero, hero.sneaking

    def _write_centre(self, centre: Hero | Companion) -> None:
        out, me = self._bytes, self._me
        out[_TABLE.companion_acts] = centre is not me
        out[_TABLE.x], out[_TABLE.y] = centre.at
        out[_TABLE.hp] = min(centre.hp, _TOPS.hp)
        out[_TEMPER] = self._world.board.tile_at(centre.at).temper
        if me.companions:
            out[_PARTY] = _party(me, centre)


@functools.cache
def _flags(names: tuple[str, ...], chosen: frozenset[str]) -> bytes:
    return bytes(name in chosen for name in names)


def _own(me: Hero) -> bytes:
    """A records.Own."""
    hundreds, load = min(me.caps // 100, _BYTE), min(me.load, _BYTE)
    return bytes((hundreds, me.caps % 100, load, me.finds, sum(me.skill_points), me.haggled))


def _items(me: Hero) -> bytearray:
    """The pack, what is equipped, and the wear."""
    count = len(ITEMS)
    numbers = bytearray(3 * count)
    for name, copies in me.pack.items():
        at = _ITEM_AT[name]
        numbers[at] = min(copies, _BYTE)
        numbers[count + at] = name in (me.wielding, me.wearing)
        numbers[2 * count + at] = me.wear.get(name, 0)
    return numbers


def _party(me: Hero, acting: Hero | Companion | None) -> bytes:
    """Rows of records.Follower."""
    rows = [
        bytes((its.hp, its.armour, its.card.range, its.card.hits, its.card.damage, its is acting))
        for its in me.companions
    ]
    return b"".join(rows) + _NO_FOLLOWER * (constants.MAX_COMPANIONS - len(rows))


def _offers(world: World) -> bytes:
    offers = b"".join(bytes(_offer(world, option)) for option in turn.options(world))
    return offers.ljust(MAX_OPTIONS * len(_NO_OFFER), b"\0")


def _offer(world: World, option: object) -> Offer:
    match option:
        case Prize(name, xp, caps) if not name:
            return Offer(True, xp=xp, tens_of_caps=min(caps // 10, _BYTE))
        case Prize(name):
            item = world.content.items[name]
            price = min((item.price or 0) // 10, _BYTE)
            return Offer(True, ITEMS.index(name) + 1, price, item.damage, item.points)
        case Quest(deed, karma):
            return Offer(
                True, deed=constants.DEEDS.index(deed) + 1, for_good=karma > 0, for_bad=karma < 0
            )
        case Companion(at=(x, y)) | (int(x), int(y)):
            return Offer(True, x=x, y=y)
    raise TypeError(f"no offer is a {type(option).__name__}")
