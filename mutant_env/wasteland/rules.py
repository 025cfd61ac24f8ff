"""Wasteland's switches: who plays, the numbers of the house rules, and the two versions."""

import inspect
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pydantic
from gymnasium.spaces import Box
from pydantic import Field

from mutant_env.errors import shorten, suggest
from mutant_env.parsing.error_messages import quote_value
from mutant_env.parsing.model import Integer, RulesModel, normalize_keys, to_plain_data
from mutant_env.protocol import GameMetadata, Measure, Role
from mutant_env.wasteland import measures
from mutant_env.wasteland.builds import Build
from mutant_env.wasteland.constants import MAX_PLAYERS
from mutant_env.wasteland.content import (
    Content,
    Medium,
    Price,
    Small,
    load_content,
    validate_changes,
)

MAX_HEROES = 32
_SECTIONS = ("items", "mobs", "tiles")
Changes = dict[str, dict[str, pydantic.JsonValue]]
RulesT = TypeVar("RulesT", bound=RulesModel)


def _hero_list(heroes: Any) -> Any:
    """Read one hero, "thief, bruiser", or heroes under their names, as a list."""
    if isinstance(heroes, str):
        return heroes.replace(",", " ").split()
    if isinstance(heroes, int | float):
        raise ValueError(
            f"give the heroes' names, such as [thief, bruiser], not {quote_value(heroes)}"
        )
    if (
        isinstance(heroes, Mapping)
        and not normalize_keys(heroes).keys() & Build.model_fields.keys()
    ):
        if not all(isinstance(hero, Mapping | None) for hero in heroes.values()):
            raise ValueError("under a hero's name stand its special and tags; or list the heroes")
        return [{"name": name, **hero} if hero else name for name, hero in heroes.items()]
    return [heroes] if isinstance(heroes, Mapping | Build) else heroes


def _resolve_hero(hero: Any) -> Any:
    """Look up a ready-made hero by its name. Anything else is left for `Build` to check."""
    if not isinstance(hero, str):
        return hero
    ready_made = {build.name.lower(): build for build in load_content({}).heroes}
    if hero.strip().lower() not in ready_made:
        raise ValueError(
            f"unknown hero '{shorten(hero, 80)}'; {suggest(hero, ready_made)} "
            "(a hero of your own has a name, special and tags)"
        )
    return ready_made[hero.strip().lower()]


def _normalize_changes(rows: Any) -> Any:
    if not isinstance(rows, Mapping):
        return {} if rows is None else rows
    rows = normalize_keys(to_plain_data(rows))
    return {
        name: normalize_keys(row) if isinstance(row, dict) else row for name, row in rows.items()
    }


def _merge_changes(section: str, base: Any, overrides: Any) -> Changes:
    """Merge two sets of changes to a section, key by key."""
    base, overrides = _normalize_changes(base), _normalize_changes(overrides)
    for rows in (base, overrides):
        if not (isinstance(rows, dict) and all(isinstance(row, dict) for row in rows.values())):
            raise ValueError(f"{section} must hold names, each with keys and values")
    return {name: base.get(name, {}) | overrides.get(name, {}) for name in base | overrides}


Section = Annotated[Changes, pydantic.BeforeValidator(_normalize_changes)]
Heroes = Annotated[
    tuple[Annotated[Build, pydantic.BeforeValidator(_resolve_hero)], ...],
    Field(max_length=MAX_HEROES),
    pydantic.BeforeValidator(_hero_list),
]


class PrintedRules(NamedTuple):
    """Which of the rules V1 to V6 follow the printed page. In version 0, none does."""

    guard_deck: bool = False
    always_interrupt: bool = False
    attack_on_sight: bool = False
    mobs_join: bool = False
    bound_quests: bool = False
    open_starts: bool = False


def _document_switches(rules: type[RulesT]) -> type[RulesT]:
    """Put each field's description in the place of SWITCHES in the class's docstring."""
    if rules.__doc__:  # Python's -OO drops docstrings.
        docstring = inspect.cleandoc(rules.__doc__)
        lines = [f"{name}: {field.description}." for name, field in rules.model_fields.items()]
        rules.__doc__ = docstring.replace("SWITCHES", "\n    ".join(lines))
    return rules


@_document_switches
class Rules(RulesModel):
    """The rules of Wasteland's version 0, frozen and validated. `RulesV1` follows the print.

    Each switch is a keyword, and then an attribute. The H and V numbers are those of
    docs/wasteland-rules.md. A hero is the name of a ready-made one, or a `Build`.

    Args:
        SWITCHES

    Raises:
        RulesError: If a switch is unknown or the rules cannot be played, with a line for each
            mistake.

    Example:
        >>> rules = Rules(heroes=["thief", "bruiser", "diplomat"], mobs={"rat": {"hp": 9}})
        >>> rules.players, rules.content().mobs["rat"].hp
        (3, 9)
    """

    version: ClassVar[int] = 0
    game: ClassVar[str] = "wasteland"
    environment: ClassVar[str] = "wasteland-v0"
    observation_version: ClassVar[int] = 1
    tally: ClassVar[np.dtype[np.void]] = measures.TALLY
    measures: ClassVar[tuple[Measure, ...]] = measures.MEASURES
    metadata: ClassVar[GameMetadata] = GameMetadata(
        default_games=200,
        default_rules_name="default",
        seats_play_in_order=False,
        seating_switches=("players", "heroes"),
    )

    players: Annotated[Integer, Field(ge=2, le=MAX_PLAYERS)] = Field(
        default=2, description="From 2 to 4. If left out, as many as `heroes` lists"
    )
    heroes: Heroes | None = Field(
        default=None,
        description="One hero for each seat, one for all seats, or more to draw from at random",
    )
    max_rounds: Annotated[Integer, Field(ge=1, le=500)] = Field(
        default=60, description="H17: the round limit"
    )
    starting_caps: Price = Field(default=200, description="H4: the caps that a hero starts with")
    hard: Small = Field(default=6, description="H3: the penalty on a hard check")
    rival_penalty: Small = Field(default=2, description="H11: the penalty on robbing a rival")
    sight: Small = Field(default=3, description="H9: how far mobs see")
    chip_price: Price = Field(default=3000, description="H12: the price of a boss's chip")
    mend_price: Price = Field(default=1000, description="H5: Harris's price for mending a chip")
    doctor_price: Price = Field(default=100, description="H5: the doctor's price for a cure")
    stake: Price = Field(default=100, description="H5: the stake at the casino")
    restock_rounds: Annotated[Integer, Field(ge=1, le=500)] = Field(
        default=10, description="H12: the rounds between the traders' restocks"
    )
    weapon_wear: Annotated[Integer, Field(ge=1, le=32)] = Field(
        default=12, description="H8: the attacks that a weapon lasts"
    )
    trap_damage: Medium = Field(default=4, description="H11: the damage of a trap")
    joining_level: Annotated[Integer, Field(ge=0, le=5)] = Field(
        default=2, description="H6: the level that it takes to join a faction"
    )
    lock_xp: Medium = Field(default=3, description="H5: the XP for a lock")
    strongroom_xp: Medium = Field(default=5, description="H5: the XP for the strongroom")
    computer_xp: Medium = Field(default=8, description="H5: the XP for a computer")
    trap_xp: Medium = Field(default=2, description="H11: the XP for disarming a trap")
    quest_xp: Medium = Field(default=5, description="H14: the XP for a quest")
    quest_caps: Price = Field(
        default=200, description="H14: the caps for a quest, also for Gizmo's"
    )
    gizmo_xp: Medium = Field(default=10, description="H14: the XP for Gizmo's quest")
    items: Section = Field(
        default={}, description="H13: changes to items, as in `items.pistol.damage=3`"
    )
    mobs: Section = Field(
        default={}, description="H9: changes to mobs, as in `mobs.horrigan.hp=30`"
    )
    tiles: Section = Field(
        default={}, description="H2: changes to tiles, as in `tiles.vault.tokens=2`"
    )

    if TYPE_CHECKING:
        # Else a checker would refuse the other spellings that the fields take.
        def __init__(self, /, **switches: Any) -> None: ...

    def __hash__(self) -> int:
        return hash(json.dumps(self.to_dict(), sort_keys=True))

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Read dotted keys such as mobs.rat.hp=4 as mobs={rat: {hp: 4}}."""
        if "teams" in data:
            raise ValueError("Wasteland has no teams")
        for key in [key for key in data if key.partition(".")[0] in _SECTIONS and "." in key]:
            if key.count(".") != 2:
                raise ValueError(f"write '{key}' as section.name.key, such as mobs.rat.hp")
            section, name, field = key.split(".")
            data[section] = _merge_changes(
                section, data.get(section), {name: {field: data.pop(key)}}
            )
        return data

    @classmethod
    def merge_switches(cls, base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        """Apply more switches on top of a base.

        Sections change key by key, and an empty one takes back all changes to it.
        """
        dropped: dict[str, Changes] = {
            section: {} for section in _SECTIONS if section in more and not more[section]
        }
        base, more = cls.resolve_aliases(base) | dropped, cls.resolve_aliases(more)
        sections = {
            section: _merge_changes(section, base.get(section), more[section])
            for section in _SECTIONS
            if more.get(section)
        }
        return base | more | sections

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Derive `players` from `heroes` where it was left out."""
        try:
            heroes = _hero_list(data.get("heroes"))
        except ValueError:
            return data  # The field's own check will name the mistake.
        seats = len(heroes) if isinstance(heroes, list | tuple) else 2
        default_players = min(max(seats, 2), MAX_PLAYERS)
        return data | {"players": default_players} if data.get("players") is None else data

    @pydantic.field_validator(*_SECTIONS)
    @classmethod
    def _check_section(cls, rows: Changes, field: pydantic.ValidationInfo) -> Changes:
        return validate_changes(field.field_name or "", rows, cls.version)

    @pydantic.model_validator(mode="after")
    def _refuse_unplayable(self) -> Self:
        if self.heroes == ():
            raise ValueError("heroes needs at least 1; leave it out for the ready-made")
        if 1 < len(self.builds) < self.players:
            raise ValueError(
                f"heroes has {len(self.builds)} for {self.players} players; "
                "give one for each seat, one for all, or more to draw from"
            )
        by_name: dict[str, Build] = {}
        for build in self.builds:
            if by_name.setdefault(build.name.lower(), build) != build:
                raise ValueError(f"two different heroes have the name '{build.name}'")
        mobs = self.content().mobs.values()
        if self.printed.guard_deck and not any(mob.guard_cards for mob in mobs):
            raise ValueError("mobs: the guard deck needs cards; or set guard_deck to false")
        return self

    @pydantic.field_serializer("heroes")
    def _name_ready_made(self, heroes: tuple[Build, ...] | None) -> list[Any] | None:
        ready_made = load_content({}).heroes
        serialized = [
            build.name.lower() if build in ready_made else build.model_dump(mode="json")
            for build in heroes or ()
        ]
        return serialized or None

    def content(self) -> Content:
        """Return the items, mobs and tiles, with these rules' changes."""
        return load_content(
            {section: getattr(self, section) for section in _SECTIONS}, self.version
        )

    @property
    def printed(self) -> PrintedRules:
        """Which of the rules V1 to V6 follow the print."""
        return PrintedRules()

    def reward(self, bound: bool) -> tuple[int, int]:
        """Return the XP and the caps for a quest from a deck."""
        return self.quest_xp, self.quest_caps

    @property
    def builds(self) -> tuple[Build, ...]:
        """The heroes that may play: those of `heroes`, or else the ready-made."""
        return self.heroes or load_content({}).heroes

    @property
    def heroes_are_seated(self) -> bool:
        """Whether each seat is given its hero. Else the deal draws them."""
        return self.heroes is not None and len(self.heroes) == self.players

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side. Everyone plays alone."""
        return tuple(range(self.players))

    @property
    def side_count(self) -> int:
        """The number of sides, which is that of the players."""
        return self.players

    def roles(self) -> tuple[Role, ...]:
        """Return the roles that a balance study compares, such as the heroes."""
        names = [build.name for build in self.builds]
        return measures.roles(names, self.players, self.heroes_are_seated)

    def why_unwinnable(self) -> None:
        """Return None: every game can be won, since even the round limit names a winner."""

    # The rest import late: the actions follow from the data file, which card games do not need.

    @property
    def action_count(self) -> int:
        """The size of the action space."""
        from mutant_env.wasteland.moves import MOVES

        return len(MOVES)

    def observation_space(self) -> Box:
        """Return the Gymnasium space of one seat's observation.

        Returns:
            A flat `Box` of float32 from 0 to 1. Its size depends only on the version.
        """
        from mutant_env.wasteland.layout import SIZES

        return Box(0, 1, (SIZES[self.version],), np.float32)

    def state_space(self) -> Box:
        """Return the Gymnasium space of the whole state, which a critic may see in training.

        Returns:
            A flat `Box` of float32 from 0 to 1, which holds what `Game.state` returns.
        """
        from mutant_env.wasteland.layout import state_size

        return Box(0, 1, (state_size(self.players, self.version),), np.float32)


def _with_default(switch: str, default: int) -> Any:
    """Return one of version 0's fields with another default."""
    return Field(default=default, description=Rules.model_fields[switch].description)


@_document_switches
class RulesV1(Rules):
    """The rules of Wasteland's version 1, frozen and validated. It follows the printed page.

    Each switch is a keyword, and then an attribute. The H and V numbers are those of
    docs/wasteland-rules.md. A hero is the name of a ready-made one, or a `Build`.

    Args:
        SWITCHES

    Raises:
        RulesError: If a switch is unknown or the rules cannot be played, with a line for each
            mistake.

    Example:
        >>> rules = RulesV1(heroes=["thief", "bruiser", "diplomat"], mobs={"rat": {"hp": 9}})
        >>> rules.players, rules.content().mobs["rat"].hp
        (3, 9)
    """

    version: ClassVar[int] = 1
    game: ClassVar[str] = "wasteland-v1"
    environment: ClassVar[str] = "wasteland-v1"
    observation_version: ClassVar[int] = 2
    tally: ClassVar[np.dtype[np.void]] = measures.TALLY_V1
    measures: ClassVar[tuple[Measure, ...]] = measures.MEASURES_V1

    hard: Small = _with_default("hard", 8)
    chip_price: Price = _with_default("chip_price", 2000)
    joining_level: Annotated[Integer, Field(ge=0, le=5)] = _with_default("joining_level", 3)
    lock_xp: Medium = _with_default("lock_xp", 2)
    computer_xp: Medium = _with_default("computer_xp", 16)

    guard_deck: bool = Field(default=True, description="V1: each guard is a card from a deck")
    always_interrupt: bool = Field(
        default=True, description="V2: more Perception goes first, whoever began the fight"
    )
    attack_on_sight: bool = Field(
        default=True, description="V3: a mob that is fighting also attacks others that it sees"
    )
    mobs_join: bool = Field(default=True, description="V4: companions are mobs that were won over")
    bound_quests: bool = Field(default=True, description="V5: there is a deck of bound quests")
    open_starts: bool = Field(
        default=True, description="V6: a player may start on any square that nobody stands on"
    )
    bound_xp: Medium = Field(default=8, description="H14: the XP for a bound quest")
    bound_caps: Price = Field(default=400, description="H14: the caps for a bound quest")

    if TYPE_CHECKING:

        def __init__(self, /, **switches: Any) -> None: ...

    def __hash__(self) -> int:
        """Hash as `Rules` does. Pydantic would put its own here, which cannot hash the sections."""
        return super().__hash__()

    @property
    def printed(self) -> PrintedRules:
        """Which of the rules V1 to V6 follow the print."""
        return PrintedRules(*(getattr(self, name) for name in PrintedRules._fields))

    def reward(self, bound: bool) -> tuple[int, int]:
        """Return the XP and the caps for a quest from a deck, bound or not."""
        return (self.bound_xp, self.bound_caps) if bound else super().reward(bound)
