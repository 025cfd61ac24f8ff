"""Winning companions over (W10, H10)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square
from mutant_env.wasteland.mechanics import skill_checks
from mutant_env.wasteland.mechanics.spawning import reveal_adjacent_tiles
from mutant_env.wasteland.state.figures import Companion, Hero, Mob
from mutant_env.wasteland.state.world import World

COMPANION_AP = 11
JOINING_TRACK = 2


def has_free_slot(hero: Hero) -> bool:
    """Return whether the hero's Charisma allows another companion."""
    return len(hero.companions) < derived_stats.companion_slots(hero.special["charisma"])


def can_win_over(world: World, hero: Hero, mob: Mob) -> bool:
    """Return whether this mob could become the hero's companion (V4)."""
    return world.printed.mobs_join and not mob.is_boss and has_free_slot(hero)


def win_over(world: World, hero: Hero, mob: Mob) -> bool:
    """Advance the hero on a mob's joining track, and return whether the mob joined (V4)."""
    steps = mob.joining[hero.owner] = mob.joining.get(hero.owner, 0) + 1
    if steps < JOINING_TRACK:
        world.log_event(f"{mob.name} is half persuaded to join {hero.name}.")
        return False
    world.take_off_board(mob)
    world.mobs.remove(mob)
    companion = Companion(mob.card, hero, mob.name)
    # W4: a companion's HP are its Endurance. It keeps its wounds.
    companion.max_hp = mob.card.endurance
    companion.hp = min(mob.hp, companion.max_hp)
    companion.armour = mob.armour
    world.log_event(f"{mob.name} joins {hero.name}.")
    _add_companion(world, hero, companion, mob.at)
    return True


def recruit(world: World, hero: Hero) -> bool:
    """Try Speech at a recruit site, and return whether a companion joined.

    Recruit sites exist only without V4.
    """
    if not skill_checks.attempt(world, hero, "speech"):
        return False
    hero.joining = (hero.joining + 1) % JOINING_TRACK
    if hero.joining:
        world.log_event(f"{hero.name} has a recruit half persuaded.")
        return False
    world.log_event(f"A companion joins {hero.name}.")
    _add_companion(world, hero, Companion(world.content.mobs["companion"], hero), hero.at)
    return True


def _add_companion(world: World, hero: Hero, companion: Companion, square: Square) -> None:
    hero.companions.append(companion)
    world.waiting.append(companion)
    world.place_near(companion, square)
    world.counts["companions_joined"] += 1
    reveal_adjacent_tiles(world, companion)
