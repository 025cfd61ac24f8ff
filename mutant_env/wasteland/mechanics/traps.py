"""Laying and triggering traps (H11)."""

from mutant_env.protocol import NOBODY
from mutant_env.wasteland.constants import DIRECTIONS, Square
from mutant_env.wasteland.mechanics import inventory, quests, skill_checks
from mutant_env.wasteland.mechanics.combat import apply_damage, attack_damage
from mutant_env.wasteland.mechanics.death import kill
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.board import Trap
from mutant_env.wasteland.state.figures import Figure, Hero
from mutant_env.wasteland.state.world import World

LAY_AP, MAX_TRAPS_LAID = 3, 2


def laid_by(world: World, seat: int) -> list[Trap]:
    """Return a player's traps, the oldest first."""
    return [trap for trap in world.board.traps if trap.owner == seat]


def adjacent_square(hero: Hero, direction: str) -> Square:
    """Return the square next to a hero in a direction."""
    east, south = DIRECTIONS[direction]
    return hero.at[0] + east, hero.at[1] + south


def lay(world: World, direction: str) -> None:
    """Let the current hero try to lay a trap. Rivals learn neither where nor whether it worked."""
    hero = world.hero
    hero.ap -= LAY_AP
    hero.tried.add("traps")
    world.log_event(f"{hero.name} works on a trap.")
    if not skill_checks.passes(world, hero, "traps"):
        world.log_event("It comes to nothing.", hero.owner)
        return
    damage = world.rules.trap_damage
    if "mine" in hero.pack:
        mine = hero.items["mine"]
        damage = attack_damage(mine.damage, hero.skills[mine.skill])
        inventory.remove(hero, "mine")
        world.state_version += 1
    if len(laid := laid_by(world, hero.owner)) == MAX_TRAPS_LAID:
        world.board.traps.remove(laid[0])
        world.log_event("It takes the place of the oldest one.", hero.owner)
    world.board.traps.append(Trap(adjacent_square(hero, direction), damage, hero.owner))
    world.position_version += 1
    world.log_event(f"It lies to the {direction}, and will deal {damage}.", hero.owner)


def trigger(world: World, figure: Figure) -> None:
    """Set off each trap on the square that a figure has entered. A hero may disarm them."""
    at = figure.at
    for trap in [trap for trap in world.board.traps if trap.at == at]:
        if figure.hp <= 0 or trap.owner == figure.owner != NOBODY:
            continue
        world.board.traps.remove(trap)
        if isinstance(figure, Hero) and skill_checks.passes(world, figure, "traps"):
            world.log_event(f"{figure.name} disarms a trap.")
            if trap.owner == NOBODY:
                gain_xp(world, figure, world.rules.trap_xp)
                quests.do_deed(world, figure, "disarm")
            continue
        world.log_event(f"A trap hits {figure.name} for {trap.damage}.")
        if apply_damage(figure, trap.damage):
            kill(world, figure, None if trap.owner == NOBODY else world.heroes[trap.owner])
