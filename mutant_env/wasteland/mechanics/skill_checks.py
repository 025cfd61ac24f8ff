"""Skill checks, which roll a d10 against a threshold (H3)."""

from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

# A ten always fails.
MAX_THRESHOLD = 9


def success_threshold(hero: Hero, skill: str, penalty: int = 0) -> int:
    """Return the highest d10 that passes a non-combat check. Only the best gear counts."""
    gear = max([hero.items[item].helps.get(skill, 0) for item in hero.pack], default=0)
    return min(hero.skills[skill] + gear + hero.boost("checks") - penalty, MAX_THRESHOLD)


def passes(world: World, hero: Hero, skill: str, penalty: int = 0) -> bool:
    """Roll a skill check, and return whether it passed."""
    return world.roll_check(skill, 10, success_threshold(hero, skill, penalty), hero.owner)


def attempt(world: World, hero: Hero, skill: str, penalty: int = 0) -> bool:
    """Use up a skill's one try of this turn, and return whether the check passed."""
    hero.tried.add(skill)
    if not (passed := passes(world, hero, skill, penalty)):
        world.log_event(f"{hero.name} fails at {skill}.")
    return passed
