"""W8, R8 and H4: XP, levels and skill points."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import MAX_SKILL
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def gain_xp(world: World, hero: Hero, xp: int) -> None:
    hero.xp += xp
    while hero.level < derived_stats.level(hero.xp):
        hero.level += 1
        hero.skill_points.append(derived_stats.skill_points(hero.special["intelligence"]))
        world.tell(f"{hero.name} reaches level {hero.level}.")
    if hero.xp >= derived_stats.WINNING_XP:
        world.end([hero], "xp")


def raisable_skills(hero: Hero) -> list[str]:
    """At most one point a skill for each level."""
    skills = hero.skills.items()
    return [name for name, value in skills if value < MAX_SKILL and name not in hero.skills_raised]


def has_points_to_spend(hero: Hero) -> bool:
    """A level's points that no skill can take lapse here."""
    while hero.skill_points and not (hero.skill_points[0] and raisable_skills(hero)):
        del hero.skill_points[0]
        hero.skills_raised.clear()
    return bool(hero.skill_points)


def raise_skill(world: World, skill: str) -> None:
    hero = world.hero
    hero.skills[skill] += 1
    hero.skills_raised.add(skill)
    hero.skill_points[0] -= 1
    world.tell(f"{hero.name} raises {skill} to {hero.skills[skill]}.")
