"""W10 and H10: winning companions over."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square
from mutant_env.wasteland.mechanics import skill_checks
from mutant_env.wasteland.mechanics.spawning import reveal_adjacent_tiles
from mutant_env.wasteland.state.figures import Companion, Hero, Mob
from mutant_env.wasteland.state.world import World

COMPANION_AP = 11
JOINING_TRACK = 2


def has_free_slot(hero: Hero) -> bool:
    return len(hero.companions) < derived_stats.companion_slots(hero.special["charisma"])


def can_win_over(world: World, hero: Hero, mob: Mob) -> bool:
    return world.printed.mobs_join and not mob.is_boss and has_free_slot(hero)


def win_over(world: World, hero: Hero, mob: Mob) -> bool:
    """V4: a step on the mob's joining track. Whether it has joined."""
    steps = mob.joining[hero.owner] = mob.joining.get(hero.owner, 0) + 1
    if steps < JOINING_TRACK:
        world.tell(f"{mob.name} is half persuaded to join {hero.name}.")
        return False
    world.lift(mob)
    world.mobs.remove(mob)
    companion = Companion(mob.card, hero, mob.name)
    # W4. Its wounds come with it.
    companion.max_hp = mob.card.endurance
    companion.hp, companion.armour = min(mob.hp, companion.max_hp), mob.armour
    world.tell(f"{mob.name} joins {hero.name}.")
    _enlist(world, hero, companion, mob.at)
    return True


def recruit(world: World, hero: Hero) -> bool:
    """At a recruit site, which there is only without V4. Whether a companion has joined."""
    if not skill_checks.attempt(world, hero, "speech"):
        return False
    hero.joining = (hero.joining + 1) % JOINING_TRACK
    if hero.joining:
        world.tell(f"{hero.name} has a recruit half persuaded.")
        return False
    world.tell(f"A companion joins {hero.name}.")
    _enlist(world, hero, Companion(world.content.mobs["companion"], hero), hero.at)
    return True


def _enlist(world: World, hero: Hero, companion: Companion, square: Square) -> None:
    hero.companions.append(companion)
    world.waiting.append(companion)
    world.arrive(companion, square)
    world.counts["companions_joined"] += 1
    reveal_adjacent_tiles(world, companion)
