"""Karma, crimes and the hostility of guards (W9, H7)."""

from mutant_env.wasteland.mechanics.engagement import calm
from mutant_env.wasteland.state.figures import Figure, Hero, Mob
from mutant_env.wasteland.state.world import World

MAX_KARMA = 5
CRIME_PENALTY, HERO_KILL_PENALTY = -1, -2


def change(world: World, hero: Hero, amount: int) -> None:
    """Change a hero's karma within its limits. If its sign changes, the guards react."""
    before = hero.karma
    hero.karma = max(-MAX_KARMA, min(hero.karma + amount, MAX_KARMA))
    if before * hero.karma <= 0 and before != hero.karma:
        guards = [mob for mob in world.mobs if mob.kind == "guard"]
        were_friendly = [guard for guard in guards if hero.owner not in guard.hostile_to]
        for guard in guards:
            update_hostility(world, guard, hero)
        if any(hero.owner in guard.hostile_to for guard in were_friendly):
            towns = "bad" if hero.karma > 0 else "good"
            world.log_event(
                f"With karma {hero.karma}, {hero.name} has the guards of {towns} towns against it."
            )


def update_hostility(world: World, guard: Mob, hero: Hero) -> None:
    """Make a guard hostile if its town dislikes the hero's karma, and otherwise calm it.

    A guard does not forget a crime.
    """
    if world.board.tile_at(guard.home).welcomes * hero.karma < 0:
        guard.hostile_to.add(hero.owner)
    elif hero.owner not in guard.wronged_by:
        calm(world, guard, hero.owner)


def commit_crime(world: World, hero: Hero, victim: Figure) -> None:
    """Turn the victim and the guards of its tile against a hero, and lower the hero's karma."""
    tile = world.board.tile_at(victim.at)
    for mob in world.mobs:
        if mob is victim or (mob.kind == "guard" and world.board.tile_at(mob.home) is tile):
            mob.hostile_to.add(hero.owner)
            mob.wronged_by.add(hero.owner)
            mob.joining.pop(hero.owner, None)
    hero.sneaking = False
    world.log_event(f"That is a crime by {hero.name}.")
    change(world, hero, CRIME_PENALTY)
