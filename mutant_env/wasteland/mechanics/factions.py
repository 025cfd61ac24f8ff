"""Joining factions, and the Brotherhood's chip (W7, H6)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import chips, inventory
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

MAX_JOINS = 2
HOLY_GRENADE = "holy_grenade"


def can_join(world: World, hero: Hero, faction: str) -> bool:
    """Return whether a hero may join a faction. A mutation is final."""
    return (
        hero.level >= world.rules.joining_level
        and hero.factions_joined < MAX_JOINS
        and hero.faction not in (faction, *derived_stats.MUTATIONS)
    )


def join(world: World, hero: Hero, faction: str) -> None:
    """Make a hero a member of a faction, in place of its earlier one."""
    hero.faction = faction
    hero.factions_joined += 1
    hero.update_attributes()
    world.counts["factions_joined"] += 1
    world.log_event(f"{hero.name} joins a faction: {display_name(faction)}.")


def can_swap_grenade(world: World, hero: Hero) -> bool:
    """Return whether the Brotherhood would give this hero its chip for the Holy Grenade."""
    member = hero.faction == "brotherhood"
    return member and HOLY_GRENADE in hero.pack and "bunker" not in world.chips_given


def swap_grenade(world: World, hero: Hero) -> None:
    """Trade the Holy Grenade for the Brotherhood's chip."""
    inventory.remove(hero, HOLY_GRENADE)
    chips.grant(world, hero, "bunker")
