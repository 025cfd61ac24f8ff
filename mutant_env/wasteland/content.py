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
# These bounds are the largest numbers that an observation can hold.
Small = Annotated[Integer, Field(ge=0, le=16)]
Medium = Annotated[Integer, Field(ge=0, le=32)]
Price = Annotated[Integer, Field(ge=0, le=10_000)]
_REQUIRED_FIELDS = {
    "weapon": ("skill", "damage", "range"),
    "mine": ("skill", "damage"),
    "armour": ("points",),
    "gear": ("helps",),
    "medicine": ("effects", "price"),
    "drug": ("effects", "price"),
    "implant": ("raises", "price"),
}
# W14: these lands have fixed places on the map, so their counts cannot change.
_FIXED_LANDS = {"start": 4, "brotherhood": 1, "enclave": 1, "horrigan": 1}


class Effect(Model):
    """What a medicine or a drug does when it is used."""

    hp: Annotated[Integer, Field(ge=-20, le=20)] = 0
    rads: Annotated[Integer, Field(ge=-30, le=30)] = 0
    # Each boost lasts three turns.
    boosts: dict[Annotated[str, one_of("boost", constants.BOOSTS)], Small] = Field(default={})


class Item(Model):
    """A row of the table of items. Its kind says which of the other fields count."""

    kind: Literal["weapon", "mine", "armour", "gear", "medicine", "drug", "implant", "story"]
    weight: Small = 0
    # An item without a price cannot be sold or dropped.
    price: Price | None = None
    # Copies in the traders' stock.
    trader: Small = 0
    skill: Annotated[str, one_of("combat skill", constants.COMBAT_SKILLS)] = ""
    damage: Medium = 0
    range: Small = 0
    # The Strength that it takes to use the weapon.
    strength: Small = 0
    # The damage that armour absorbs.
    points: Medium = 0
    raises: dict[Annotated[str, one_of("attribute", constants.ATTRIBUTES)], Small] = Field(
        default={}
    )
    helps: dict[Annotated[str, one_of("skill", constants.OTHER_SKILLS)], Small] = Field(default={})
    # If there are several effects, a die picks one.
    effects: Annotated[tuple[Effect, ...], Field(max_length=30)] = ()

    @pydantic.model_validator(mode="after")
    def _check_kind(self) -> Self:
        for key in _REQUIRED_FIELDS.get(self.kind, ()):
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
    # The change in karma for killing it.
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
    def _check_squares(self) -> Self:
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
        if sold_twice := [name for name in self.doctor if self.items[name].trader]:
            raise ValueError(f"items.{sold_twice[0]}: the doctor sells it, so the trader cannot")
        enemy_deck = {name for name, mob in self.mobs.items() if mob.cards}
        if not enemy_deck or enemy_deck & {"guard", "companion", *constants.BOSSES}:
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
        unique_features = [tile.boss for tile in tiles if tile.boss]
        unique_features += [site for tile in tiles for site in tile.sites if site == "strongroom"]
        if len(unique_features) > len(set(unique_features)):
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
    errors = ErrorCollector()
    default_rows = getattr(load_content({}, version), section)
    changes: dict[str, dict[str, Any]] = {}
    for name, row in rows.items():
        if name not in default_rows:
            errors.add(f"there is no '{shorten(name, 80)}'; {suggest(name, default_rows)}", section)
            continue
        defaults = to_plain_data(default_rows[name])
        for key, value in row.items():
            with errors.collect(f"{section}.{name}"):
                if key == "kind" and value != defaults.get(key):
                    raise InputError("an item's kind cannot change")
                if key in defaults and repr(value) == repr(defaults[key]):
                    continue
                _ROW_MODELS[section].check_key(key, value)
                is_scalar = not isinstance(value, list | dict)
                checked = _validator(section, key).validate_python(value) if is_scalar else value
                if checked != defaults[key]:
                    changes.setdefault(name, {})[key] = checked
    errors.raise_if_any()
    return changes


def load_content(
    changes: Mapping[str, Mapping[str, Mapping[str, Any]]], version: int = 0
) -> Content:
    """Return a version's content with changes such as {"mobs": {"rat": {"hp": 4}}}.

    The changes must have passed `validate_changes`. They add no row, since the actions are fixed.
    """
    sections = {section: rows for section, rows in changes.items() if rows}
    return _parse_with_changes(json.dumps(sections), version)


@functools.cache
def _file(version: int = 0) -> dict[str, Any]:
    """Read a version's data files. Version 1 is a set of changes on top of version 0."""
    data = dict(read_data(FILE))
    if version == 0:
        return data
    for section, rows in read_data(FILE_V1).items():
        old = data[section]
        data[section] = old | {name: old.get(name, {}) | row for name, row in rows.items()}
    return data


@functools.lru_cache(maxsize=256)
def _parse_with_changes(changes: str, version: int) -> Content:
    data = _file(version).copy()
    for section, rows in json.loads(changes).items():
        data[section] = data[section].copy()
        for name, values in rows.items():
            data[section][name] = data[section][name] | values
    return Content.parse(data)
