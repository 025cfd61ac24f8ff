"""W19 and H16: what the dead lose, and what the killer gains."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import chips, inventory, karma, quests
from mutant_env.wasteland.mechanics.engagement import disengage
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.figures import Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import World


def kill(world: World, victim: Figure, killer: Hero | None = None, in_person: bool = False) -> None:
    """`killer` is the player to credit, who may have used a companion or a trap."""
    world.tell(f"{victim.name} dies.")
    world.lift(victim)
    victim.hp = 0
    if isinstance(victim, Hero):
        _strip(world, victim)
    elif isinstance(victim, Companion):
        world.heroes[victim.owner].companions.remove(victim)
    else:
        world.mobs.remove(victim)
        world.counts["mobs_killed"] += 1
        if victim.has_chip:
            _release_chip(world, victim, killer if in_person else None)
    if killer:
        _credit(world, killer, victim)


def respawn(world: World, hero: Hero) -> None:
    """R10: at the hero's own start square. The first arrival is the same."""
    hero.hp = hero.max_hp
    inventory.give_first_weapon(hero)
    world.arrive(hero, hero.start or hero.at)


def _strip(world: World, hero: Hero) -> None:
    world.counts["deaths"] += 1
    if hero.story:
        world.board.dropped.setdefault(hero.at, []).extend(hero.story)
    hero.story, hero.pack, hero.wear, hero.boosts = [], {}, {}, {}
    hero.wielding = hero.wearing = ""
    hero.caps = hero.rads = hero.addiction = hero.ap = 0
    hero.sneaking = hero.haggled = False
    hero.update_attributes()
    for mob in world.mobs:
        disengage(world, mob, hero.owner)


def _release_chip(world: World, boss: Mob, hero: Hero | None) -> None:
    """Only a hero who made the kill gets it at once. Else one could wait at home for it."""
    world.counts["chips_won"] += 1
    if hero:
        chips.take_from(world, hero, boss)
    else:
        chips.drop_from(world, boss)


def _credit(world: World, killer: Hero, victim: Figure) -> None:
    if isinstance(victim, Hero):
        karma.change(world, killer, karma.HERO_KILL_PENALTY)
    elif isinstance(victim, Mob):
        killer.finds += victim.card.loot and not victim.robbed
        killer.dealt_with_master |= victim.kind == "master"
        karma.change(world, killer, victim.card.karma)
        gain_xp(world, killer, victim.card.xp)
        quests.do_deed(world, killer, "kill")
    if world.board.tile_at(victim.at).card.guards:
        karma.commit_crime(world, killer, victim)


def is_immune(hero: Hero) -> bool:
    return hero.faction in derived_stats.MUTATIONS or bool(hero.boost("rad_proof"))


def irradiate(world: World, hero: Hero, rads: int) -> None:
    """A negative dose takes rads away."""
    if rads > 0 and is_immune(hero):
        return
    world.changes += 1
    hero.rads = max(hero.rads + rads, 0)
    if hero.rads > derived_stats.radiation_limit(hero.special["endurance"]):
        world.tell(f"{hero.name} has taken too many rads.")
        kill(world, hero)
