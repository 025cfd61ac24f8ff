"""W10 and H10: winning companions over."""

from mutant_env.wasteland import checks, derived
from mutant_env.wasteland.figures import Companion, Hero
from mutant_env.wasteland.spawning import look_around
from mutant_env.wasteland.world import World

COMPANION_AP = 11
JOINING_TRACK = 2


def has_free_slot(hero: Hero) -> bool:
    return len(hero.companions) < derived.companion_slots(hero.special["charisma"])


def persuade(world: World, hero: Hero) -> bool:
    """Whether a companion has joined."""
    if not checks.attempt(world, hero, "speech"):
        return False
    hero.joining = (hero.joining + 1) % JOINING_TRACK
    if hero.joining:
        world.tell(f"{hero.name} has a recruit half persuaded.")
        return False
    companion = Companion(world.content.mobs["companion"], hero)
    hero.companions.append(companion)
    world.waiting.append(companion)
    world.arrive(companion, hero.at)
    world.counts["companions_joined"] += 1
    world.tell(f"A companion joins {hero.name}.")
    look_around(world, companion)
    return True
