"""Encoding what a seat may know as an observation. layout.py says where each fact goes.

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

_PHASES = {phase: bytes(name == phase for name in PHASES) for phase in (*PHASES, "over")}
_ITEM_INDEX = {name: number for number, name in enumerate(ITEMS)}
_NO_OFFER = bytes(Offer())
_NO_FOLLOWER = bytes(Follower())
_LIMITS = MAX_VALUES.astype(np.uint8)
_SCALES = 1 / MAX_VALUES
_MAX_BYTE = 255

# For each field of the first block: its index, and its maximum value.
_TABLE_INDEX = Overview._make(range(SLICES["table"].stop))
_TABLE_MAXIMA = Overview._make(_LIMITS[SLICES["table"]].tolist())
_AP, _MAX_AP = _TABLE_INDEX.ap, _TABLE_MAXIMA.ap
_TILE_FLAGS = slice(_TABLE_INDEX.on_good_tile, _TABLE_INDEX.on_guarded_tile + 1)
_SHEET_BLOCKS = slice(SLICES["phase"].start, SLICES["offers"].stop)
_BOUND_BLOCKS = slice(SLICES["bound"].start, SLICES["bound_offers"].stop)
_TRIED, _PARTY = SLICES["tried"], SLICES["party"]
_HAGGLED = SLICES["own"].start + Own._fields.index("haggled")
_HAS_TURN, _X, _Y, _SNEAKING = map(Sheet._fields.index, ("has_turn", "x", "y", "sneaking"))


class ObservationEncoder:
    """Encodes the observations and the global state of one engine's game."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.figure_encoder = FigureEncoder(engine.world)
        self._map_encoder = MapEncoder(engine.world.board)
        self._seats: dict[int, _SeatBuffer] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy or pickle as a new encoder, since copied arrays would not share their bytes."""
        return ObservationEncoder, (self.engine,)

    def observe(self, seat: int) -> Floats:
        """Return a seat's observation, centred on its acting figure or else on its hero."""
        if (buffer := self._seats.get(seat)) is None:
            buffer = self._seats[seat] = _SeatBuffer(self.engine.world, seat)
        return buffer.observe(self)

    def map_encoder(self) -> MapEncoder:
        """Return the encoding of the revealed map, renewing it if the map has changed."""
        board = self.engine.world.board
        if self._map_encoder.version != board_version(board):
            self._map_encoder = MapEncoder(board)
        return self._map_encoder

    def state(self) -> Floats:
        """Return every seat's observation, the land of every tile and the traps, as one array."""
        world = self.engine.world
        lands = [tile.card.land == land for tile in world.board.tiles for land in constants.LANDS]
        trapped = np.zeros((constants.BOARD_SIZE, constants.BOARD_SIZE))
        for trap in world.board.traps:
            trapped[trap.at[::-1]] = 1
        observations = [self.observe(seat) for seat in range(len(world.heroes))]
        return np.concatenate([*observations, lands, trapped.ravel()], dtype=np.float32)


class _SeatBuffer:
    """One seat's latest observation as bytes, and the versions of the state that it shows."""

    def __init__(self, world: World, seat: int) -> None:
        self._world = world
        self._me = world.heroes[seat]
        size = SIZES[world.rules.version]
        self._bytes = bytearray(len(MAX_VALUES))
        self._numbers = np.frombuffer(self._bytes, np.uint8, size)
        self._limits = _LIMITS[:size]
        self._scales = _SCALES[:size]
        heroes = world.heroes[seat:] + world.heroes[:seat]
        self._sheet_starts = {hero: ROWS["sheets"][row].start for row, hero in enumerate(heroes)}
        self._state_version = self._position_version = self._round = self._tried_count = -1
        self._mover = self._me
        self._centre: Hero | Companion = self._me
        self._surroundings: SurroundingsEncoder

    def observe(self, encoder: ObservationEncoder) -> Floats:
        """Rewrite the parts that are out of date, and return the observation as floats."""
        engine = encoder.engine
        world = self._world
        me = self._me
        out = self._bytes
        acting, mover = me.owner == engine.to_act, world.hero
        centre = engine.actor if acting else me
        if self._state_version != world.state_version:
            self._write_sheets(encoder.figure_encoder, acting)
            self._surroundings = SurroundingsEncoder(
                world, me, encoder.figure_encoder, encoder.map_encoder(), out
            )
            self._state_version = world.state_version
            self._position_version = -1
            self._round = -1
        if self._mover is not mover or self._round != world.round:
            self._write_turn(acting)
            self._mover = mover
            self._round = world.round
            self._tried_count = -1
        if self._position_version != world.position_version or self._centre is not centre:
            self._write_centre(centre)
            self._surroundings.write(
                centre, engine.by_distance if acting else world.figures_by_distance(me)
            )
            self._position_version = world.position_version
            self._centre = centre
        if self._tried_count != len(me.tried):
            out[_TRIED] = _encode_flags(constants.OTHER_SKILLS, frozenset(me.tried))
            self._tried_count = len(me.tried)
        # Any move may change these fields, so they are always written.
        row = self._sheet_starts[mover]
        out[row + _X], out[row + _Y] = mover.at
        out[row + _SNEAKING] = mover.sneaking
        out[_HAGGLED] = me.haggled
        out[_AP] = centre.ap if centre.ap < _MAX_AP else _MAX_AP
        observation: Floats = self._numbers.astype(np.float32)
        observation *= self._scales
        return observation

    def _write_sheets(self, figure_encoder: FigureEncoder, acting: bool) -> None:
        """Write the blocks that change only with `world.state_version`."""
        world, me = self._world, self._me
        choosing = acting and world.phase != "act"
        parts: tuple[bytes | bytearray, ...] = (
            _PHASES[world.phase],
            _encode_flags(constants.CHIP_SOURCES, frozenset(world.chips_given)),
            _encode_own(me),
            self._bytes[_TRIED],
            *figure_encoder.sheets(me.owner),
            _encode_items(me),
            bytes(world.decks.stock.values()),
            _encode_offers(world) if choosing else _NO_OFFER * MAX_OPTIONS,
        )
        self._bytes[_SHEET_BLOCKS] = b"".join(parts)
        held_deeds = bytes(
            [hero.quest.deeds_left if hero.quest else 0 for hero in self._sheet_starts]
        )
        offered = me.quests_on_offer if choosing and world.phase == "quest" else ()
        offered_deeds = bytes([quest.deeds_left for quest in offered])
        deeds = held_deeds.ljust(constants.MAX_PLAYERS, b"\0") + offered_deeds
        self._bytes[_BOUND_BLOCKS] = deeds.ljust(constants.MAX_PLAYERS + MAX_OPTIONS, b"\0")
        self._bytes[_PARTY] = _encode_party(me, None)
        np.minimum(self._numbers, self._limits, out=self._numbers)

    def _write_turn(self, acting: bool) -> None:
        """Write the fields that stay the same during a turn."""
        world = self._world
        out = self._bytes
        rules = self._world.rules
        out[_TABLE_INDEX.rounds_left] = min(
            rules.max_rounds - world.round, _TABLE_MAXIMA.rounds_left
        )
        restock = -world.round % rules.restock_rounds
        out[_TABLE_INDEX.rounds_to_restock] = min(restock, _TABLE_MAXIMA.rounds_to_restock)
        out[_TABLE_INDEX.my_turn] = acting
        for hero, row in self._sheet_starts.items():
            out[row + _X], out[row + _Y] = hero.at
            out[row + _HAS_TURN] = hero is world.hero
            out[row + _SNEAKING] = hero.sneaking

    def _write_centre(self, centre: Hero | Companion) -> None:
        out, me = self._bytes, self._me
        out[_TABLE_INDEX.companion_acts] = centre is not me
        out[_TABLE_INDEX.x], out[_TABLE_INDEX.y] = centre.at
        out[_TABLE_INDEX.hp] = min(centre.hp, _TABLE_MAXIMA.hp)
        out[_TILE_FLAGS] = self._world.board.tile_at(centre.at).flags
        if me.companions:
            out[_PARTY] = _encode_party(me, centre)


@functools.cache
def _encode_flags(names: tuple[str, ...], chosen: frozenset[str]) -> bytes:
    return bytes(name in chosen for name in names)


def _encode_own(me: Hero) -> bytes:
    """Encode the hero's `Own` record."""
    hundreds = min(me.caps // 100, _MAX_BYTE)
    load = min(me.load, _MAX_BYTE)
    return bytes((hundreds, me.caps % 100, load, me.finds, sum(me.skill_points), me.haggled))


def _encode_items(me: Hero) -> bytearray:
    """Encode three rows: the pack, what is equipped, and the wear."""
    count = len(ITEMS)
    numbers = bytearray(3 * count)
    for name, copies in me.pack.items():
        index = _ITEM_INDEX[name]
        numbers[index] = min(copies, _MAX_BYTE)
        numbers[count + index] = name in (me.wielding, me.wearing)
        numbers[2 * count + index] = me.wear.get(name, 0)
    return numbers


def _encode_party(me: Hero, acting: Hero | Companion | None) -> bytes:
    """Encode a `Follower` record for each companion slot."""
    rows = [
        bytes(
            (
                companion.hp,
                companion.armour,
                companion.card.range,
                companion.card.hits,
                companion.card.damage,
                companion is acting,
            )
        )
        for companion in me.companions
    ]
    return b"".join(rows) + _NO_FOLLOWER * (constants.MAX_COMPANIONS - len(rows))


def _encode_offers(world: World) -> bytes:
    offers = b"".join(bytes(_offer_record(world, option)) for option in turn.options(world))
    return offers.ljust(MAX_OPTIONS * len(_NO_OFFER), b"\0")


def _offer_record(world: World, option: object) -> Offer:
    match option:
        case Prize(name, xp, caps) if not name:
            return Offer(True, xp=xp, tens_of_caps=min(caps // 10, _MAX_BYTE))
        case Prize(name):
            item = world.content.items[name]
            price = min((item.price or 0) // 10, _MAX_BYTE)
            return Offer(True, ITEMS.index(name) + 1, price, item.damage, item.points)
        case Quest(deed, karma):
            return Offer(
                True, deed=constants.DEEDS.index(deed) + 1, for_good=karma > 0, for_bad=karma < 0
            )
        case Companion(at=(x, y)) | (int(x), int(y)):
            return Offer(True, x=x, y=y)
    raise TypeError(f"no offer is a {type(option).__name__}")
