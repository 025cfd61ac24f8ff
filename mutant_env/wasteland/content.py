"""The data file's items, mobs, tiles and heroes, checked, and with the rules' changes on top."""

import collections
import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from mutant_env.errors import InputError, shorten, suggest
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.input_files import read_data
from mutant_env.parsing.model import Integer, Model, to_plain_data
from mutant_env.wasteland import constants
from mutant_env.wasteland.builds import Build, one_of

FILE = Path(__file__).with_name("content.yaml")
FILE_V1 = FILE.with_name("content-v1.yaml")
MAX_MOBS = 64
# Sites, terrain and tokens keep to the inner 6 × 6 squares of a tile.
INNER = 6
# The bounds are those of the observation.
Small = Annotated[Integer, Field(ge=0, le=16)]
Medium = Annotated[Integer, Field(ge=0, le=32)]
Price = Annotated[Integer, Field(ge=0, le=10_000)]
_NEEDS = {
    "weapon": ("skill", "damage", "range"),
    "mine": ("skill", "damage"),
    "armour": ("points",),
    "gear": ("helps",),
    "medicine": ("effects", "price"),
    "drug": ("effects", "price"),
    "implant": ("raises", "price"),
}
# W14 places these itself.
_FIXED_LANDS = {"start": 4, "brotherhood": 1, "enclave": 1, "horrigan": 1}


class Effect(Model):
    """What a medicine or a drug does when it is used."""

    hp: Annotated[Integer, Field(ge=-20, le=20)] = 0
    rads: Annotated[Integer, Field(ge=-30, le=30)] = 0
    # These last three turns.
    boosts: dict[Annotated[str, one_of("boost", constants.BOOSTS)], Small] = Field(default={})


class Item(Model):
    """A row of the table of items. Its kind says which of the other fields count."""

    kind: Literal["weapon", "mine", "armour", "gear", "medicine", "drug", "implant", "story"]
    weight: Small = 0
    # Without one, it cannot be sold or dropped.
    price: Price | None = None
    # Copies in the traders' stock.
    trader: Small = 0
    skill: Annotated[str, one_of("combat skill", constants.COMBAT_SKILLS)] = ""
    damage: Medium = 0
    range: Small = 0
    # The least that it takes to use the weapon.
    strength: Small = 0
    # Of armour.
    points: Medium = 0
    raises: dict[Annotated[str, one_of("attribute", constants.ATTRIBUTES)], Small] = Field(
        default={}
    )
    helps: dict[Annotated[str, one_of("skill", constants.OTHER_SKILLS)], Small] = Field(default={})
    # With several, a die picks one.
    effects: Annotated[tuple[Effect, ...], Field(max_length=30)] = ()

    @pydantic.model_validator(mode="after")
    def _check_kind(self) -> Self:
        for key in _NEEDS.get(self.kind, ()):
            if getattr(self, key) == Item.model_fields[key].get_default():
                raise ValueError(f"an item of kind {self.kind} needs its {key}")
        if self.trader and self.price is None:
            raise ValueError("what the trader stocks needs a price")
        if self.kind == "story" and (self.price is not None or self.weight != 1):
            raise ValueError("a story item weighs 1 and has no price")
        return self


class MobCard(Model):
    """A row of the table of mobs."""

    # Copies in the enemy deck, and in the guard deck.
    cards: Small = 0
    guard_cards: Small = 0
    perception: Small
    hp: Annotated[Integer, Field(ge=1, le=64)]
    armour: Medium
    # The highest d10 that hits.
    hits: Annotated[Integer, Field(ge=0, le=10)]
    damage: Medium
    range: Annotated[Integer, Field(ge=1, le=16)]
    xp: Medium
    loot: bool = False
    # For killing it.
    karma: Annotated[Integer, Field(ge=-5, le=5)] = 0
    # W4: its HP as a companion.
    endurance: Annotated[Integer, Field(ge=1, le=constants.MAX_ATTRIBUTE)] = 1


class TileCard(Model):
    """A row of the table of tiles: a kind of tile, with its count and what stands on it."""

    land: Annotated[str, one_of("land", constants.LANDS)]
    count: Medium = 1
    tokens: Small = 0
    guards: Small = 0
    boss: Annotated[str, one_of("boss", constants.BOSSES)] | None = None
    sites: tuple[Annotated[str, one_of("site", constants.SITES)], ...] = ()
    traps: Small = 0
    water: Medium = 0
    swamp: Medium = 0

    @pydantic.model_validator(mode="after")
    def _check_room(self) -> Self:
        needed = len(self.sites) + self.traps + self.water + self.swamp + bool(self.boss)
        if needed > INNER**2:
            raise ValueError(f"it needs {needed} squares, and a tile has room for {INNER**2}")
        return self


class Loot(Model):
    """The cards of the loot deck."""

    items: tuple[str, ...]
    xp: tuple[Medium, ...]
    caps: tuple[Price, ...]


class Content(Model):
    """All the cards, tiles and ready-made heroes of one set of rules."""

    loot: Loot
    doctor: dict[str, Small]
    fists: Item
    items: dict[str, Item]
    mobs: dict[str, MobCard]
    tiles: dict[str, TileCard]
    heroes: tuple[Build, ...]

    @pydantic.model_validator(mode="after")
    def _check_cards(self) -> Self:
        for name in (*self.loot.items, *self.doctor):
            if name not in self.items:
                raise ValueError(f"a deck holds '{name}', which is no item")
        if both := [name for name in self.doctor if self.items[name].trader]:
            raise ValueError(f"items.{both[0]}: the doctor sells it, so the trader cannot")
        dealt = {name for name, mob in self.mobs.items() if mob.cards}
        if not dealt or dealt & {"guard", "companion", *constants.BOSSES}:
            raise ValueError(
                "mobs: the enemy deck needs cards, and none of a guard, companion or boss"
            )
        if any(self.mobs[name].guard_cards for name in constants.BOSSES):
            raise ValueError("mobs: the guard deck cannot hold a boss")
        return self

    @pydantic.model_validator(mode="after")
    def _check_map(self) -> Self:
        tiles = self.tile_deck()
        if len(tiles) != constants.TILES_ACROSS**2:
            raise ValueError(
                f"tiles: the counts add up to {len(tiles)}, not {constants.TILES_ACROSS**2}"
            )
        lands = collections.Counter(tile.land for tile in tiles)
        for land, count in _FIXED_LANDS.items():
            if lands[land] != count:
                raise ValueError(f"tiles: the map has {count} of land {land}, not {lands[land]}")
        singles = [tile.boss for tile in tiles if tile.boss]
        singles += [site for tile in tiles for site in tile.sites if site == "strongroom"]
        if len(singles) > len(set(singles)):
            raise ValueError("tiles: each boss and the strongroom may appear only once")
        if (mobs := sum(tile.tokens + tile.guards + bool(tile.boss) for tile in tiles)) > MAX_MOBS:
            raise ValueError(f"tiles: they hold {mobs} mobs, and the limit is {MAX_MOBS}")
        return self

    def tile_deck(self) -> list[TileCard]:
        """Return each tile as often as the map has it."""
        return [tile for tile in self.tiles.values() for _ in range(tile.count)]


_ROW_MODELS: dict[str, type[Model]] = {"items": Item, "mobs": MobCard, "tiles": TileCard}


@functools.cache
def _validator(section: str, key: str) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(_ROW_MODELS[section].model_fields[key].rebuild_annotation())


def validate_changes(
    section: str, rows: Mapping[str, Mapping[str, Any]], version: int
) -> dict[str, dict[str, Any]]:
    """Check each change to a section by itself, and drop those that change nothing.

    Returns:
        The changes in one spelling, so that rules that play alike are equal.

    Raises:
        InputError: With a line for each unknown name, unknown key and bad value.
    """
    mistakes, usual = ErrorCollector(), getattr(load_content({}, version), section)
    kept: dict[str, dict[str, Any]] = {}
    for name, row in rows.items():
        if name not in usual:
            mistakes.add(f"there is no '{shorten(name, 80)}'; {suggest(name, usual)}", section)
            continue
        cells = to_plain_data(usual[name])
        for key, value in row.items():
            with mistakes.collect(f"{section}.{name}"):
                if key == "kind" and value != cells.get(key):
                    raise InputError("an item's kind cannot change")
                if key in cells and repr(value) == repr(cells[key]):
                    continue
                _ROW_MODELS[section].check_key(key, value)
                is_single = not isinstance(value, list | dict)
                checked = _validator(section, key).validate_python(value) if is_single else value
                if checked != cells[key]:
                    kept.setdefault(name, {})[key] = checked
    mistakes.raise_if_any()
    return kept


def load_content(
    changes: Mapping[str, Mapping[str, Mapping[str, Any]]], version: int = 0
) -> Content:
    """Return a version's content with changes such as {"mobs": {"rat": {"hp": 4}}}.

    The changes must have passed `validate_changes`. They add no row, since the actions are fixed.
    """
    sections = {section: rows for section, rows in changes.items() if rows}
    return _changed(json.dumps(sections), version)


@functools.cache
def _file(version: int = 0) -> dict[str, Any]:
    data = dict(read_data(FILE))
    for section, rows in read_data(FILE_V1).items() if version else ():
        old = data[section]
        data[section] = old | {name: old.get(name, {}) | row for name, row in rows.items()}
    return data


@functools.lru_cache(maxsize=256)
def _changed(changes: str, version: int) -> Content:
    data = _file(version).copy()
    for section, rows in json.loads(changes).items():
        data[section] = data[section].copy()
        for name, values in rows.items():
            data[section][name] = data[section][name] | values
    return Content.parse(data)
