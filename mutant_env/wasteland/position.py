"""The game as plain data: all of it, or as one seat knows it. Text and pictures come from this."""

from typing import Any, TypeAlias

from mutant_env.protocol import NOBODY
from mutant_env.wasteland import derived_stats, turn
from mutant_env.wasteland.constants import TARGETS
from mutant_env.wasteland.state.board import Tile
from mutant_env.wasteland.state.figures import TOKEN, Companion, Hero, Mob
from mutant_env.wasteland.state.world import World

Position: TypeAlias = dict[str, Any]
HIDDEN = "?"
_PROGRESS = ("joining", "factions_joined", "reward_raised", "dealt_with_master", "paid_by_gizmo")


def write_position(world: World, seat: int | None) -> Position:
    """Return the position as `seat` knows it, with `HIDDEN` for its secrets.

    Without a seat, it shows hidden tiles, all traps and every hero's pack. No view has the order of
    the decks.
    """
    board, show_all = world.board, seat is None
    to_act = None if world.ending else world.hero.owner
    options = [_option(option) for option in turn.options(world)]
    return {
        "round": world.round,
        "max_rounds": world.rules.max_rounds,
        "phase": world.phase,
        "to_act": to_act,
        "acting_at": list(world.actor.at) if world.actor and not world.ending else None,
        "options": options if show_all or seat == to_act else [HIDDEN] * len(options),
        "targets": _targets(world),
        "order": [hero.owner for hero in world.order],
        "winners": world.winners.copy(),
        "ending": world.ending or None,
        "heroes": [_hero(hero, show_all or seat == hero.owner) for hero in world.heroes],
        "mobs": [_mob(mob, len(world.heroes)) for mob in world.mobs],
        "tiles": [_tile(world, tile, show_all) for tile in board.tiles],
        "traps": [
            {"at": list(trap.at), "owner": None if trap.owner == NOBODY else trap.owner}
            for trap in board.traps
            if show_all or trap.owner == seat
        ],
        "dropped": [{"at": list(at), "items": items.copy()} for at, items in board.dropped.items()],
        "stock": {name: copies for name, copies in world.decks.stock.items() if copies},
        "chips_given": sorted(world.chips_given),
    }


def _targets(world: World) -> list[dict[str, Any]]:
    """Describe the figures that `attack 1`, `steal 2` and the like mean now."""
    if not (actor := world.actor) or world.phase != "act" or world.ending:
        return []
    return [
        {"name": figure.name, "at": list(figure.at), "distance": distance}
        for distance, figure in world.figures_by_distance(actor)[:TARGETS]
    ]


def _option(option: object) -> Any:
    if isinstance(option, Companion):
        return list(option.at)
    return list(option) if type(option) is tuple else str(option)


def _hero(hero: Hero, show_private: bool) -> dict[str, Any]:
    endurance = hero.special["endurance"]
    return {
        "name": hero.build.name,
        "at": list(hero.at) if hero.on_board else None,
        "special": hero.special.copy(),
        "skills": hero.skills.copy(),
        **{key: getattr(hero, key) for key in ("ap", "hp", "max_hp", "armour", "max_armour")},
        **{key: getattr(hero, key) for key in ("rads", "addiction", "level", "xp", "karma")},
        "rad_limit": derived_stats.radiation_limit(endurance),
        "faction": hero.faction or None,
        "implants": hero.implants.copy(),
        "boosts": {name: boost.turns for name, boost in hero.boosts.items()},
        "wielding": hero.wielding or None,
        # False with fists, also when what is in hand is worn out or too heavy.
        "armed": hero.is_armed,
        "weapon_wear": hero.wear.get(hero.wielding, 0),
        "wearing": hero.wearing or None,
        "story": hero.story.copy(),
        "sneaking": hero.sneaking,
        "quest": hero.quest and str(hero.quest),
        **{key: getattr(hero, key) for key in _PROGRESS},
        "companions": [_companion(companion) for companion in hero.companions],
        "caps": hero.caps if show_private else HIDDEN,
        "pack": hero.pack.copy() if show_private else HIDDEN,
        "wear": hero.wear.copy() if show_private else HIDDEN,
        "tried": sorted(hero.tried) if show_private else HIDDEN,
        "haggled": hero.haggled if show_private else HIDDEN,
    }


def _companion(companion: Companion) -> dict[str, Any]:
    numbers = {key: getattr(companion, key) for key in ("ap", "hp", "max_hp", "armour")}
    return {"name": companion.name, "at": list(companion.at), **numbers}


def _mob(mob: Mob, players: int) -> dict[str, Any]:
    drawn = mob.kind != TOKEN
    return {
        "kind": mob.kind,
        "name": mob.name,
        "at": list(mob.at),
        "hp": mob.hp if drawn else HIDDEN,
        "armour": mob.armour if drawn else HIDDEN,
        "hostile_to": sorted(mob.hostile_to),
        "engaged_with": mob.engaged_with if mob.fights else None,
        "fighting": sorted(mob.fights),
        "joining": [mob.joining.get(seat, 0) for seat in range(players)],
        "has_chip": mob.has_chip,
    }


def _tile(world: World, tile: Tile, show_all: bool) -> dict[str, Any]:
    visible = tile.revealed or show_all
    sites = {
        at: site for at, site in tile.sites.items() if at in world.board.sites or not tile.revealed
    }
    return {
        "corner": list(tile.corner),
        "revealed": tile.revealed,
        "land": tile.card.land if visible else HIDDEN,
        "sites": [{"at": list(at), "name": site.name} for at, site in sites.items() if visible],
        "terrain": [
            {"at": list(at), "name": terrain.name}
            for at, terrain in tile.terrain.items()
            if visible
        ],
    }
