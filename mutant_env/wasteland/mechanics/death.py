"""Dying of wounds or radiation: what the dead lose, and what the killer gains (W19, H16)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import chips, inventory, karma, quests
from mutant_env.wasteland.mechanics.engagement import disengage
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.figures import Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import World


def kill(world: World, victim: Figure, killer: Hero | None = None, in_person: bool = False) -> None:
    """Remove a dead figure from the board, and reward its killer.

    Args:
        world: The game.
        victim: The figure that dies.
        killer: The hero to credit, who may have used a companion or a trap.
        in_person: Whether that hero made the attack itself.
    """
    world.log_event(f"{victim.name} dies.")
    world.take_off_board(victim)
    victim.hp = 0
    if isinstance(victim, Hero):
        _reset_dead_hero(world, victim)
    elif isinstance(victim, Companion):
        world.heroes[victim.owner].companions.remove(victim)
    else:
        world.mobs.remove(victim)
        world.counts["mobs_killed"] += 1
        if victim.has_chip:
            _release_chip(world, victim, killer if in_person else None)
    if killer:
        _reward_killer(world, killer, victim)


def respawn(world: World, hero: Hero) -> None:
    """Put a hero on its start square with full HP and a pistol (R10).

    A hero's first arrival works in the same way.
    """
    hero.hp = hero.max_hp
    inventory.give_first_weapon(hero)
    world.place_near(hero, hero.start or hero.at)


def _reset_dead_hero(world: World, hero: Hero) -> None:
    """Reset a dead hero: it drops its story items, and loses its pack, caps and fights."""
    world.counts["deaths"] += 1
    dropped = ", drops its chips and keys" if hero.story else ""
    world.log_event(
        f"{hero.name} loses its pack and caps{dropped}, and is back at Vault 13 in its next turn."
    )
    if hero.story:
        world.board.dropped.setdefault(hero.at, []).extend(hero.story)
    hero.story = []
    hero.pack = {}
    hero.wear = {}
    hero.boosts = {}
    hero.wielding = hero.wearing = ""
    hero.caps = hero.rads = hero.addiction = hero.ap = 0
    hero.sneaking = hero.haggled = False
    hero.update_attributes()
    for mob in world.mobs:
        disengage(world, mob, hero.owner)


def _release_chip(world: World, boss: Mob, hero: Hero | None) -> None:
    """Give a dead boss's chip to the hero who made the kill in person, or else drop it.

    Otherwise a hero could wait at home while a companion or a trap won the chip.
    """
    world.counts["chips_won"] += 1
    if hero:
        chips.take_from(world, hero, boss)
    else:
        chips.drop_from(world, boss)


def _reward_killer(world: World, killer: Hero, victim: Figure) -> None:
    """Give a killer the loot, karma, XP and quest progress for a kill."""
    if isinstance(victim, Hero):
        karma.change(world, killer, karma.HERO_KILL_PENALTY)
    elif isinstance(victim, Mob):
        if victim.card.loot and not victim.robbed:
            killer.finds += 1
        if victim.kind == "master":
            killer.dealt_with_master = True
        karma.change(world, killer, victim.card.karma)
        gain_xp(world, killer, victim.card.xp)
        quests.do_deed(world, killer, "kill")
    if world.board.tile_at(victim.at).card.guards:
        karma.commit_crime(world, killer, victim)


def is_immune(hero: Hero) -> bool:
    """Return whether a mutation or Rad-X protects the hero from rads."""
    return hero.faction in derived_stats.MUTATIONS or bool(hero.boost("rad_proof"))


def irradiate(world: World, hero: Hero, rads: int) -> None:
    """Add rads to a hero, who dies above its limit. A negative dose takes rads away."""
    if rads > 0 and is_immune(hero):
        return
    world.state_version += 1
    hero.rads = max(hero.rads + rads, 0)
    if hero.rads > derived_stats.radiation_limit(hero.special["endurance"]):
        world.log_event(f"{hero.name} has taken too many rads.")
        kill(world, hero)
