"""XP, levels and skill points (W8, R8, H4)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import MAX_SKILL
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def gain_xp(world: World, hero: Hero, xp: int) -> None:
    """Add XP to a hero, who may reach new levels or win the game."""
    hero.xp += xp
    while hero.level < derived_stats.level(hero.xp):
        hero.level += 1
        hero.skill_points.append(derived_stats.skill_points(hero.special["intelligence"]))
        world.log_event(f"{hero.name} reaches level {hero.level}.")
    if hero.xp >= derived_stats.WINNING_XP:
        world.end([hero], "xp")


def raisable_skills(hero: Hero) -> list[str]:
    """Return the skills that can take a point. Each takes at most one a level."""
    skills = hero.skills.items()
    return [name for name, value in skills if value < MAX_SKILL and name not in hero.skills_raised]


def has_points_to_spend(hero: Hero) -> bool:
    """Discard skill points that no skill can take, and return whether any are left."""
    while hero.skill_points and not (hero.skill_points[0] and raisable_skills(hero)):
        del hero.skill_points[0]
        hero.skills_raised.clear()
    return bool(hero.skill_points)


def raise_skill(world: World, skill: str) -> None:
    """Spend one of the current hero's skill points on a skill."""
    hero = world.hero
    hero.skills[skill] += 1
    hero.skills_raised.add(skill)
    hero.skill_points[0] -= 1
    world.log_event(f"{hero.name} raises {skill} to {hero.skills[skill]}.")
