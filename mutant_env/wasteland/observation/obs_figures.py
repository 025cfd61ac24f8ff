"""The parts of an observation that describe one figure. Most stay the same from move to move."""

import itertools
import operator
from collections.abc import Iterator

from mutant_env.wasteland.constants import BOOSTS, BROKEN_CHIP, FACTIONS, KEY, MAX_PLAYERS
from mutant_env.wasteland.layout import QUESTS, SEAT_BLOCKS
from mutant_env.wasteland.layout_records import Sighting
from mutant_env.wasteland.mechanics.combat import current_attack
from mutant_env.wasteland.state.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import World

_EMPTY_SEAT = tuple(bytes(len(block.fields)) for block in SEAT_BLOCKS)
_FACTIONS = {current: bytes(name == current for name in FACTIONS) for current in ("", *FACTIONS)}
_QUESTS = {current: bytes(name == current for name in QUESTS) for current in ("", *QUESTS)}
_NO_BOOSTS = bytes(len(BOOSTS))
# The fields of a hero that `_hero_rows` depends on.
_immutable_fields = operator.attrgetter(
    *("hp", "rads", "addiction", "level", "xp", "karma", "faction", "wielding", "wearing"),
    *("sneaking", "joining", "factions_joined", "quest", "reward_raised"),
    *("dealt_with_master", "paid_by_gizmo"),
)
_mutable_fields = operator.attrgetter("special", "skills", "boosts", "wear", "story", "companions")


class FigureEncoder:
    """Encodes the heroes' sheets and the sightings of figures, and caches both."""

    def __init__(self, world: World) -> None:
        self._world = world
        # For each hero: the values of its fields when it was last encoded, and its rows.
        self._hero_cache: dict[Hero, tuple[object, object, tuple[bytes, ...]]] = {}
        self._sightings: dict[tuple[object, ...], bytes] = {}

    def sheets(self, seat: int) -> Iterator[bytes]:
        """Return the rows of the blocks from `sheets` to `quest`, starting with `seat`."""
        world = self._world
        sheet_prefixes = []
        rows = []
        for hero in world.heroes[seat:] + world.heroes[:seat]:
            cached = self._hero_cache.get(hero)
            if (
                not cached
                or cached[0] != _immutable_fields(hero)
                or cached[1] != _mutable_fields(hero)
            ):
                copies = tuple([value.copy() for value in _mutable_fields(hero)])
                cached = self._hero_cache[hero] = _immutable_fields(hero), copies, _hero_rows(hero)
            # The first fields of a `Sheet` change too often to be worth caching.
            turn_fields = True, hero is world.hero, world.order.index(hero), hero.on_board
            sheet_prefixes.append(bytes(turn_fields + hero.at))
            rows.append(cached[2])
        empty_seats = MAX_PLAYERS - len(rows)
        # The rows are by seat, and the observation wants them by block.
        sheets, *other_blocks = zip(*rows, *[_EMPTY_SEAT] * empty_seats, strict=True)
        return itertools.chain(
            map(operator.add, sheet_prefixes, sheets), sheets[len(rows) :], *other_blocks
        )

    def sighting(self, figure: Figure, seat: int) -> bytes:
        """Return a figure's encoded `Sighting` for a seat. `sheets` must be called first."""
        key: tuple[object, ...]
        if type(figure) is Mob:
            flags = seat in figure.hostile_to, *figure.fights, figure.has_chip, figure.robbed
            key = seat, figure.kind, figure.name, figure.hp, figure.armour, flags
        else:
            sheet = self._hero_cache[figure][2][0] if type(figure) is Hero else None
            key = seat, figure.name, figure.hp, figure.armour, figure.perception, sheet
        if not (row := self._sightings.get(key)):
            sighting = (
                _mob_sighting(figure, seat)
                if isinstance(figure, Mob)
                else self._player_sighting(figure, seat)
            )
            row = self._sightings[key] = bytes(sighting)
        return row

    def _player_sighting(self, figure: Hero | Companion, seat: int) -> Sighting:
        _, attack_range, hits, damage = current_attack(figure)
        return Sighting(
            *(figure.hp, figure.armour, figure.perception, attack_range, hits, damage),
            has_chip=isinstance(figure, Hero) and bool(figure.chips),
            hero=isinstance(figure, Hero),
            companion=isinstance(figure, Companion),
            mine=figure.owner == seat,
            seats_after_me=(figure.owner - seat) % len(self._world.heroes),
        )


def _mob_sighting(mob: Mob, seat: int) -> Sighting:
    card = mob.card
    if mob.kind == TOKEN:
        return Sighting(hostile=True, token=True)
    return Sighting(
        *(mob.hp, mob.armour, card.perception, card.range, card.hits, card.damage),
        has_chip=mob.has_chip,
        xp=card.xp,
        has_loot=card.loot and not mob.robbed,
        hostile=seat in mob.hostile_to,
        engaged=seat in mob.fights,
        engaged_elsewhere=len(mob.fights) > (seat in mob.fights),
        guard=mob.kind == "guard",
        horrigan=mob.kind == "horrigan",
        wesker=mob.kind == "wesker",
        master=mob.kind == "master",
    )


def _hero_rows(hero: Hero) -> tuple[bytes, ...]:
    quest = hero.quest
    story = hero.story
    boosts = hero.boosts
    # The fields of a `Sheet`, from `hp` on.
    sheet = (
        hero.hp,
        hero.max_hp,
        hero.armour,
        hero.max_armour,
        hero.rads,
        hero.addiction,
        hero.level,
        min(hero.xp, 255),
        max(hero.karma, 0),
        max(-hero.karma, 0),
        *current_attack(hero),
        hero.wear.get(hero.wielding, 0),
        len(hero.chips) if story else 0,
        BROKEN_CHIP in story,
        story.count(KEY),
        hero.sneaking,
        len(hero.companions),
        hero.joining,
        hero.factions_joined,
        quest is not None and quest.karma > 0,
        quest is not None and quest.karma < 0,
        hero.reward_raised,
        hero.dealt_with_master,
        hero.paid_by_gizmo,
    )
    return (
        bytes(sheet),
        bytes(hero.special.values()),
        bytes(hero.skills.values()),
        bytes([boosts[name].turns if name in boosts else 0 for name in BOOSTS])
        if boosts
        else _NO_BOOSTS,
        _FACTIONS[hero.faction],
        _QUESTS[quest.deed if quest else ""],
    )
