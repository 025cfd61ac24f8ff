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
FIGURES = (*(f"target_{index}" for index in range(1, TARGETS + 1)), "foe", "carrier", *BOSSES)
PLACES = ("home", "frontier", "dropped", "hero", "old_trap", "new_trap", *SITES)
PLANES = ("closed", "terrain", "site", "figure")
WINDOW_RADIUS = 7
WINDOW_SIZE = 2 * WINDOW_RADIUS + 1


class Block(NamedTuple):
    """A table of numbers within the observation, stored row by row."""

    name: str
    # One row for each of these.
    rows: Sequence[object]
    # Each field of a row, with its maximum value.
    fields: dict[str, int]
    meaning: str


def _field_maxima(record: type) -> dict[str, int]:
    hints = typing.get_type_hints(record, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def _same_maximum(names: Iterable[object], maximum: int) -> dict[str, int]:
    return dict.fromkeys(map(str, names), maximum)


_ONE_ROW = ("",)
_SEATS = range(MAX_PLAYERS)
_FOR_SEATS = "The observer, and then the seats after it"
_BLOCKS_V0 = (
    Block("table", _ONE_ROW, _field_maxima(Overview), "The round, and the figure at the centre"),
    Block("phase", _ONE_ROW, _same_maximum(PHASES, 1), "What the player to act must decide"),
    Block("chips_given", _ONE_ROW, _same_maximum(CHIP_SOURCES, 1), "The sources that are spent"),
    Block("own", _ONE_ROW, _field_maxima(Own), "Private"),
    Block(
        "tried",
        _ONE_ROW,
        _same_maximum(OTHER_SKILLS, 1),
        "The observer's skills that are used this turn",
    ),
    Block("sheets", _SEATS, _field_maxima(Sheet), _FOR_SEATS),
    Block(
        "special", _SEATS, _same_maximum(ATTRIBUTES, 16), "The same seats' attributes, with bonuses"
    ),
    Block("skills", _SEATS, _same_maximum(SKILLS, 16), "Their skills"),
    Block("boosts", _SEATS, _same_maximum(BOOSTS, 4), "The turns left of their timed effects"),
    Block("faction", _SEATS, _same_maximum(FACTIONS, 1), "Their factions"),
    Block("quest", _SEATS, _same_maximum(QUESTS, 1), "Their quests"),
    Block(
        "items", ("pack", "equipped"), _same_maximum(ITEMS, 4), "Private: copies, and 1 if in use"
    ),
    Block(
        "supply", ("wear", "stock"), _same_maximum(ITEMS, 32), "Wear is private; the shops' copies"
    ),
    Block("offers", range(MAX_OPTIONS), _field_maxima(Offer), "Private: the options of `choose`"),
    Block("sightings", FIGURES, _field_maxima(Sighting), "Figures"),
    Block(
        "bearings", FIGURES + PLACES, _field_maxima(Bearing), "Where those figures and places are"
    ),
    Block(
        "tiles", range(TILES_ACROSS**2), _same_maximum(LANDS, 1), "Row by row; zeros while hidden"
    ),
    Block(
        "window",
        PLANES,
        _same_maximum(range(WINDOW_SIZE**2), 2),
        "15 × 15 squares round the centre",
    ),
)
# Version 1 has these after the others.
_BLOCKS_V1 = (
    Block("tracks", FIGURES[:TARGETS], _field_maxima(Track), "The targets' joining tracks"),
    Block("party", range(MAX_COMPANIONS), _field_maxima(Follower), "The observer's companions"),
    Block(
        "bound",
        _ONE_ROW,
        _same_maximum(_SEATS, 4),
        "By seat: the deeds that a bound quest still needs",
    ),
    Block(
        "bound_offers",
        _ONE_ROW,
        _same_maximum(range(MAX_OPTIONS), 4),
        "Private: the same for offers",
    ),
)
BLOCKS = _BLOCKS_V0 + _BLOCKS_V1
# The blocks with a row for each seat, from `sheets` to `quest`.
SEAT_BLOCKS = tuple(block for block in BLOCKS if block.rows is _SEATS)
MAX_VALUES: Floats = np.array(
    [maximum for block in BLOCKS for _ in block.rows for maximum in block.fields.values()],
    np.float32,
)
_ENDS = list(itertools.accumulate(len(block.rows) * len(block.fields) for block in BLOCKS))
# The length of an observation, by version of the game.
SIZES = _ENDS[len(_BLOCKS_V0) - 1], _ENDS[-1]
SLICES = {
    block.name: slice(*ends)
    for block, ends in zip(BLOCKS, itertools.pairwise([0, *_ENDS]), strict=True)
}
# For each block, where each of its rows lies.
ROWS = {
    block.name: {
        row: slice(
            start := SLICES[block.name].start + index * len(block.fields), start + len(block.fields)
        )
        for index, row in enumerate(block.rows)
    }
    for block in BLOCKS
}
_SHAPES = [(size,) for size in SIZES]
_FIELD_NAMES = {block.name: tuple(block.fields) for block in BLOCKS}

# Most rows recur, and a cache hit is faster than building the record again.
_sighting = functools.lru_cache(4096)(Sighting._make)
_bearing = functools.lru_cache(8192)(Bearing._make)


def state_size(players: int, version: int) -> int:
    """Return the length of the global state: all observations, each tile's land and the traps."""
    return players * SIZES[version] + TILES_ACROSS**2 * len(LANDS) + BOARD_SIZE**2


class Seen:
    """One observation, decoded into whole numbers with names.

    Seats count from the observer. The blocks that version 0 lacks read as zeros.

    Args:
        observation: One flat observation of either version, as `Game.observe` returns it.

    Attributes:
        table: The `Overview` of the round and of the observer's acting figure.
        own: What only the observer knows of its hero, such as `own.caps`.
        phase: What the player to act must decide: "act", "start", "loot", "quest", "skill" or
            "companion". It is "over" at the end.

    Raises:
        InputError: If the array is not one observation.

    Example:
        >>> from mutant_env.wasteland import Game, RulesV1
        >>> seen = Seen(Game(RulesV1(), seed=0).observe(0))
        >>> seen.phase, seen.own.caps, seen.sheet().level
        ('start', 200, 0)
    """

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
        """Return a hero's public character sheet.

        Args:
            offset: How many seats after the observer the hero sits, from 0 to 3.

        Returns:
            The `Sheet`, which is all zeros for an empty seat.

        Raises:
            InputError: If the offset is out of range.
        """
        return Sheet._make(self.row("sheets", offset))

    def offers(self) -> list[Offer]:
        """Return the options that the observer must choose from.

        Returns:
            An `Offer` for `choose 0`, `choose 1` and so on. It is empty at any other time.
        """
        offers = (Offer._make(self.row("offers", number)) for number in range(MAX_OPTIONS))
        return [offer for offer in offers if offer.offered]

    def sighting(self, figure: str) -> Sighting:
        """Return what can be seen of a figure.

        Args:
            figure: "target_1" to "target_6", "foe" (the nearest hostile mob), "carrier" (the
                nearest rival with a chip), "horrigan", "wesker" or "master".

        Returns:
            The `Sighting`, which is all zeros if there is no such figure.

        Raises:
            InputError: If the name is unknown.
        """
        return _sighting(self.row("sightings", figure))

    def track(self, target: str) -> Track:
        """Return a target's Endurance and the steps on its joining track.

        Args:
            target: "target_1" to "target_6".

        Returns:
            The `Track`, which is all zeros for a figure that cannot join.

        Raises:
            InputError: If the name is unknown.
        """
        return Track._make(self.row("tracks", target))

    def party(self) -> list[Follower]:
        """Return the observer's companions.

        Returns:
            A `Follower` for each. It is always empty in version 0.
        """
        party = (Follower._make(self.row("party", number)) for number in range(MAX_COMPANIONS))
        return [follower for follower in party if follower.hp]

    def bearing(self, thing: str) -> Bearing:
        """Return where a figure or a place is, from the observer's acting figure.

        Args:
            thing: A figure that `sighting` takes, a kind of site such as "cache" for the nearest
                usable one, or "home", "frontier", "dropped", "hero", "old_trap" or "new_trap".

        Returns:
            The `Bearing`, which is all zeros if none is known.

        Raises:
            InputError: If the name is unknown.
        """
        return _bearing(self.row("bearings", thing))

    def counts(self, block: str, row: Any = "") -> dict[str, int]:
        """Return any row's numbers by name, as in `counts("items", "pack")`.

        Args:
            block: The name of a block of the observation.
            row: The name or number of the row. Leave it out for a block with one row.

        Returns:
            The fields that are not zero, with their values.

        Raises:
            InputError: If the block or the row is unknown.
        """
        numbers = self.row(block, row)
        names = itertools.compress(_FIELD_NAMES[block], numbers)
        return dict(zip(names, numbers.replace(b"\0", b""), strict=True))

    def near(self, plane: str, east: int, south: int) -> int:
        """Return one square of the 15 × 15 window round the observer's acting figure.

        Args:
            plane: "closed", "terrain", "site" or "figure".
            east: The squares to the east, from -7 to 7.
            south: The squares to the south, from -7 to 7.

        Returns:
            The plane's value on that square, from 0 to 2.

        Raises:
            InputError: If the plane is unknown or the square is outside the window.
        """
        if abs(east) > WINDOW_RADIUS or abs(south) > WINDOW_RADIUS:
            raise InputError(f"the window reaches {WINDOW_RADIUS} squares, not ({east}, {south})")
        return self.row("window", plane)[
            (WINDOW_RADIUS + south) * WINDOW_SIZE + WINDOW_RADIUS + east
        ]

    def row(self, block: str, row: Any = "") -> bytes:
        """Return a row's numbers, one in each byte."""
        try:
            return self._numbers[ROWS[block][row]]
        except KeyError:
            if block not in ROWS:
                raise InputError(
                    f"unknown block {block!r:.80}; {suggest(str(block), ROWS)}"
                ) from None
            rows = ", ".join(map(repr, ROWS[block]))
            raise InputError(f"the rows of {block} are {rows}, not {row!r:.80}") from None
