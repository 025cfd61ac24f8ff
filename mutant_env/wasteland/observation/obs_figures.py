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
_FACTIONS = {own: bytes(name == own for name in FACTIONS) for own in ("", *FACTIONS)}
_QUESTS = {own: bytes(name == own for name in QUESTS) for own in ("", *QUESTS)}
_NO_BOOSTS = bytes(len(BOOSTS))
# All of a hero that `_rows` depends on.
_PLAIN = operator.attrgetter(
    *("hp", "rads", "addiction", "level", "xp", "karma", "faction", "wielding", "wearing"),
    *("sneaking", "joining", "factions_joined", "quest", "reward_raised"),
    *("dealt_with_master", "paid_by_gizmo"),
)
_MUTABLE = operator.attrgetter("special", "skills", "boosts", "wear", "story", "companions")


class FigureEncoder:
    def __init__(self, world: World) -> None:
        self._world = world
        # Each hero as it last was, and its rows then.
        self._kept: dict[Hero, tuple[object, object, tuple[bytes, ...]]] = {}
        self._sightings: dict[tuple[object, ...], bytes] = {}

    def sheets(self, seat: int) -> Iterator[bytes]:
        """The rows of the blocks from `sheets` to `quest`."""
        world, whereabouts, rows = self._world, [], []
        for hero in world.heroes[seat:] + world.heroes[:seat]:
            kept = self._kept.get(hero)
            if not kept or kept[0] != _PLAIN(hero) or kept[1] != _MUTABLE(hero):
                copies = tuple([each.copy() for each in _MUTABLE(hero)])
                kept = self._kept[hero] = _PLAIN(hero), copies, _rows(hero)
            turn = True, hero is world.hero, world.order.index(hero), hero.on_board
            whereabouts.append(bytes(turn + hero.at))
            rows.append(kept[2])
        empty = MAX_PLAYERS - len(rows)
        sheets, *others = zip(*rows, *[_EMPTY_SEAT] * empty, strict=True)
        return itertools.chain(map(operator.add, whereabouts, sheets), sheets[len(rows) :], *others)

    def sighting(self, figure: Figure, seat: int) -> bytes:
        """Call `sheets` first."""
        key: tuple[object, ...]
        if type(figure) is Mob:
            temper = seat in figure.hostile_to, *figure.fights, figure.has_chip, figure.robbed
            key = seat, figure.kind, figure.name, figure.hp, figure.armour, temper
        else:
            sheet = self._kept[figure][2][0] if type(figure) is Hero else None
            key = seat, figure.name, figure.hp, figure.armour, figure.perception, sheet
        if not (row := self._sightings.get(key)):
            seen = (
                _of_mob(figure, seat) if isinstance(figure, Mob) else self._of_player(figure, seat)
            )
            row = self._sightings[key] = bytes(seen)
        return row

    def _of_player(self, figure: Hero | Companion, seat: int) -> Sighting:
        _, reach, hits, damage = current_attack(figure)
        return Sighting(
            *(figure.hp, figure.armour, figure.perception, reach, hits, damage),
            has_chip=isinstance(figure, Hero) and bool(figure.chips),
            hero=isinstance(figure, Hero),
            companion=isinstance(figure, Companion),
            mine=figure.owner == seat,
            seats_after_me=(figure.owner - seat) % len(self._world.heroes),
        )


def _of_mob(mob: Mob, seat: int) -> Sighting:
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


def _rows(hero: Hero) -> tuple[bytes, ...]:
    quest, story, boosts = hero.quest, hero.story, hero.boosts
    # A records.Sheet, from `hp` on.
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
        bytes([boosts[n].turns if n in boosts else 0 for n in BOOSTS]) if boosts else _NO_BOOSTS,
        _FACTIONS[hero.faction],
        _QUESTS[quest.deed if quest else ""],
    )
