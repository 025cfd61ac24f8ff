"""H3: skill checks."""

from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

# A ten always fails.
MAX_THRESHOLD = 9


def success_threshold(hero: Hero, skill: str, penalty: int = 0) -> int:
    """The highest d10 that passes a check of a non-combat skill. Only the best gear counts."""
    gear = max([hero.items[item].helps.get(skill, 0) for item in hero.pack], default=0)
    return min(hero.skills[skill] + gear + hero.boost("checks") - penalty, MAX_THRESHOLD)


def passes(world: World, hero: Hero, skill: str, penalty: int = 0) -> bool:
    return world.succeeds(skill, 10, success_threshold(hero, skill, penalty), hero.owner)


def attempt(world: World, hero: Hero, skill: str, penalty: int = 0) -> bool:
    """A check that uses up the skill for this turn."""
    hero.tried.add(skill)
    if not (passed := passes(world, hero, skill, penalty)):
        world.tell(f"{hero.name} fails at {skill}.")
    return passed
