"""W4 and W7: rads."""

from mutant_env.wasteland import derived
from mutant_env.wasteland.death import kill
from mutant_env.wasteland.figures import Hero
from mutant_env.wasteland.world import World


def is_immune(hero: Hero) -> bool:
    return hero.faction in derived.MUTATIONS or bool(hero.boost("rad_proof"))


def irradiate(world: World, hero: Hero, rads: int) -> None:
    """A negative dose takes rads away."""
    if rads > 0 and is_immune(hero):
        return
    world.changes += 1
    hero.rads = max(hero.rads + rads, 0)
    if hero.rads > derived.radiation_limit(hero.special["endurance"]):
        world.tell(f"{hero.name} has taken too many rads.")
        kill(world, hero)
