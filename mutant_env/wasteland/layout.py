"""Where each fact goes in an observation, and how to read one."""

import functools
import itertools
import typing
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.errors import InputError, suggest
from mutant_env.wasteland.constants import (
    ATTRIBUTES,
    BOARD_SIZE,
    BOOSTS,
    BOSSES,
    CHIP_SOURCES,
    DEEDS,
    FACTIONS,
    LANDS,
    MAX_COMPANIONS,
    MAX_PLAYERS,
    OTHER_SKILLS,
    SITES,
    SKILLS,
    TARGETS,
    TILES_ACROSS,
)
from mutant_env.wasteland.layout_records import (
    Bearing,
    Follower,
    Offer,
    Overview,
    Own,
    Sheet,
    Sighting,
    Track,
)
from mutant_env.wasteland.moves import ITEMS, MAX_OPTIONS

PHASES = ("act", "start", "loot", "quest", "skill", "companion")
QUESTS = (*DEEDS, "gizmo")
FIGURES = (*(f"target_{n}" for n in range(1, TARGETS + 1)), "foe", "carrier", *BOSSES)
PLACES = ("home", "frontier", "dropped", "hero", "old_trap", "new_trap", *SITES)
PLANES = ("closed", "terrain", "site", "figure")
WINDOW_RADIUS = 7
WINDOW_SIZE = 2 * WINDOW_RADIUS + 1


class Block(NamedTuple):
    name: str
    # One row for each of these.
    rows: Sequence[object]
    # Each field of a row, with its top.
    fields: dict[str, int]
    meaning: str


def _fields(record: type) -> dict[str, int]:
    hints = typing.get_type_hints(record, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def _each(names: Iterable[object], top: int) -> dict[str, int]:
    return dict.fromkeys(map(str, names), top)


_ONE, _SEATS, _FOR_SEATS = ("",), range(MAX_PLAYERS), "The observer, and then the seats after it"
_BLOCKS_V0 = (
    Block("table", _ONE, _fields(Overview), "The round, and the figure at the centre"),
    Block("phase", _ONE, _each(PHASES, 1), "What the player to act must decide"),
    Block("chips_given", _ONE, _each(CHIP_SOURCES, 1), "The sources that are spent"),
    Block("own", _ONE, _fields(Own), "Private"),
    Block("tried", _ONE, _each(OTHER_SKILLS, 1), "The observer's skills that are used this turn"),
    Block("sheets", _SEATS, _fields(Sheet), _FOR_SEATS),
    Block("special", _SEATS, _each(ATTRIBUTES, 16), "The same seats' attributes, with bonuses"),
    Block("skills", _SEATS, _each(SKILLS, 16), "Their skills"),
    Block("boosts", _SEATS, _each(BOOSTS, 4), "The turns left of their timed effects"),
    Block("faction", _SEATS, _each(FACTIONS, 1), "Their factions"),
    Block("quest", _SEATS, _each(QUESTS, 1), "Their quests"),
    Block("items", ("pack", "equipped"), _each(ITEMS, 4), "Private: copies, and 1 if in use"),
    Block("supply", ("wear", "stock"), _each(ITEMS, 32), "Wear is private; the shops' copies"),
    Block("offers", range(MAX_OPTIONS), _fields(Offer), "Private: the options of `choose`"),
    Block("sightings", FIGURES, _fields(Sighting), "Figures"),
    Block("bearings", FIGURES + PLACES, _fields(Bearing), "Where those figures and places are"),
    Block("tiles", range(TILES_ACROSS**2), _each(LANDS, 1), "Row by row; zeros while hidden"),
    Block("window", PLANES, _each(range(WINDOW_SIZE**2), 2), "15 × 15 squares round the centre"),
)
# Version 1 has these after the others.
_BLOCKS_V1 = (
    Block("tracks", FIGURES[:TARGETS], _fields(Track), "The targets' joining tracks"),
    Block("party", range(MAX_COMPANIONS), _fields(Follower), "The observer's companions"),
    Block("bound", _ONE, _each(_SEATS, 4), "By seat: the deeds that a bound quest still needs"),
    Block("bound_offers", _ONE, _each(range(MAX_OPTIONS), 4), "Private: the same for offers"),
)
BLOCKS = _BLOCKS_V0 + _BLOCKS_V1
# Those with a row for each seat, from `sheets` to `quest`.
SEAT_BLOCKS = tuple(block for block in BLOCKS if block.rows is _SEATS)
MAX_VALUES: Floats = np.array(
    [t for b in BLOCKS for _ in b.rows for t in b.fields.values()], np.float32
)
_ENDS = list(itertools.accumulate(len(block.rows) * len(block.fields) for block in BLOCKS))
# By version.
SIZES = _ENDS[len(_BLOCKS_V0) - 1], _ENDS[-1]
SLICES = {
    b.name: slice(*ends) for b, ends in zip(BLOCKS, itertools.pairwise([0, *_ENDS]), strict=True)
}
# For each block, where each of its rows lies.
ROWS = {
    block.name: {
        row: slice(at := SLICES[block.name].start + n * len(block.fields), at + len(block.fields))
        for n, row in enumerate(block.rows)
    }
    for block in BLOCKS
}
_SHAPES = [(size,) for size in SIZES]
_NAMES = {block.name: tuple(block.fields) for block in BLOCKS}

# Few rows are new, and finding one is quicker than reading it.
_sighting = functools.lru_cache(4096)(Sighting._make)
_bearing = functools.lru_cache(8192)(Bearing._make)


def state_size(players: int, version: int) -> int:
    """Every seat's observation, the land of every tile, and the traps."""
    return players * SIZES[version] + TILES_ACROSS**2 * len(LANDS) + BOARD_SIZE**2


class Seen:
    """One observation, read back as whole numbers with names. Seats count from the observer."""

    def __init__(self, observation: Floats) -> None:
        if (shape := np.shape(observation)) not in _SHAPES:
            raise InputError(
                f"expected one observation of {SIZES[1]} numbers, or {SIZES[0]} in version 0, "
                f"not {shape}"
            )
        # The blocks that version 0 lacks read as zeros.
        numbers = (observation * MAX_VALUES[: shape[0]]).astype(np.uint8)
        self._numbers: bytes = numbers.tobytes().ljust(len(MAX_VALUES), b"\0")
        self.table = Overview._make(self.row("table"))
        self.own = Own._make(self.row("own"))
        self.phase = next(iter(self.counts("phase")), "over")

    def sheet(self, offset: int = 0) -> Sheet:
        """Of the hero that many seats after the observer."""
        return Sheet._make(self.row("sheets", offset))

    def offers(self) -> list[Offer]:
        offers = (Offer._make(self.row("offers", number)) for number in range(MAX_OPTIONS))
        return [offer for offer in offers if offer.offered]

    def sighting(self, figure: str) -> Sighting:
        return _sighting(self.row("sightings", figure))

    def track(self, target: str) -> Track:
        return Track._make(self.row("tracks", target))

    def party(self) -> list[Follower]:
        party = (Follower._make(self.row("party", number)) for number in range(MAX_COMPANIONS))
        return [follower for follower in party if follower.hp]

    def bearing(self, thing: str) -> Bearing:
        return _bearing(self.row("bearings", thing))

    def counts(self, block: str, row: Any = "") -> dict[str, int]:
        """Any row's numbers by name, without the zeros, as in `counts("items", "pack")`."""
        numbers = self.row(block, row)
        names = itertools.compress(_NAMES[block], numbers)
        return dict(zip(names, numbers.replace(b"\0", b""), strict=True))

    def near(self, plane: str, east: int, south: int) -> int:
        """One square of the window."""
        if abs(east) > WINDOW_RADIUS or abs(south) > WINDOW_RADIUS:
            raise InputError(f"the window reaches {WINDOW_RADIUS} squares, not ({east}, {south})")
        return self.row("window", plane)[
            (WINDOW_RADIUS + south) * WINDOW_SIZE + WINDOW_RADIUS + east
        ]

    def row(self, block: str, row: Any = "") -> bytes:
        """A row's numbers, one a byte."""
        try:
            return self._numbers[ROWS[block][row]]
        except KeyError:
            if block not in ROWS:
                raise InputError(
                    f"unknown block {block!r:.80}; {suggest(str(block), ROWS)}"
                ) from None
            rows = ", ".join(map(repr, ROWS[block]))
            raise InputError(f"the rows of {block} are {rows}, not {row!r:.80}") from None
