"""Initiative and the mobs' turns (W22, W23, H9)."""

from mutant_env.wasteland.constants import AXIS_DISTANCES, Square, distance
from mutant_env.wasteland.mechanics import traps
from mutant_env.wasteland.mechanics.combat import strike
from mutant_env.wasteland.mechanics.engagement import disengage, engage
from mutant_env.wasteland.state.figures import FIGHTER_ATTACK_AP, Companion, Hero, Mob
from mutant_env.wasteland.state.world import World

MOB_AP = 8
# R4: the distance that ends a chase.
ESCAPE_DISTANCE = 11


def notice(world: World, figure: Hero | Companion) -> None:
    """Let hostile mobs that see a figure engage it. Those with more Perception act at once."""
    if isinstance(figure, Hero) and figure.sneaking:
        return
    sight = world.rules.sight
    seat = figure.owner
    printed = world.printed
    x_distances = AXIS_DISTANCES[figure.at[0]]
    y_distances = AXIS_DISTANCES[figure.at[1]]
    for mob in [
        mob for mob in world.mobs if x_distances[mob.at[0]] + y_distances[mob.at[1]] <= sight
    ]:
        alive = figure.on_board and world.heroes[seat].on_board and not world.ending
        if not alive or seat not in mob.hostile_to:
            continue
        if seat in mob.fights:
            may_interrupt = printed.always_interrupt and not mob.fights[seat].turns
        elif printed.attack_on_sight or not mob.fights:
            may_interrupt = True
            engage(world, mob, seat)
            world.log_event(f"{mob.name} notices {figure.name}.")
        else:
            continue
        if may_interrupt and mob.perception > figure.perception:
            mob.fights[seat].interrupted = True
            _take_turn(world, mob, world.heroes[seat])


def run_mob_turns(world: World, hero: Hero) -> None:
    """Give a turn to each mob that fights a player, after that player's last figure.

    A mob that interrupted in this round has had its turn.
    """
    for mob in [mob for mob in world.mobs if hero.owner in mob.fights]:
        if (fight := mob.fights.get(hero.owner)) and not world.ending:
            interrupted, fight.interrupted = fight.interrupted, False
            if not interrupted:
                _take_turn(world, mob, hero)


def _take_turn(world: World, mob: Mob, hero: Hero) -> None:
    """Let a mob give up the chase, or else approach the player's nearest figure and attack."""
    fight = mob.fights[hero.owner]
    mob.ap, fight.turns = MOB_AP, fight.turns + 1
    if fight.turns > 1 and distance(mob.at, _nearest_figure(mob, hero).at) >= ESCAPE_DISTANCE:
        world.log_event(f"{mob.name} gives up the chase.")
        disengage(world, mob, hero.owner)
        return
    _approach(world, mob, _nearest_figure(mob, hero).at)
    while mob.on_board and mob.ap >= FIGHTER_ATTACK_AP and hero.owner in mob.fights:
        if distance(mob.at, (victim := _nearest_figure(mob, hero)).at) > mob.card.range:
            break
        strike(world, mob, victim)


def _nearest_figure(mob: Mob, hero: Hero) -> Hero | Companion:
    figures: list[Hero | Companion] = [hero, *hero.companions]
    return min(figures, key=lambda figure: distance(figure.at, mob.at))


def _approach(world: World, mob: Mob, goal: Square) -> None:
    """Walk a mob until the goal is in range, and leave it on the last free square."""
    last_free = mob.at
    world.take_off_board(mob)
    while mob.ap and distance(mob.at, goal) > mob.card.range:
        if not (steps := _steps_toward(world, mob.at, goal)):
            break
        mob.at, mob.ap = world.dice.pick(steps), mob.ap - 1
        traps.trigger(world, mob)
        if mob.hp <= 0:
            return
        if mob.at not in world.occupants:
            last_free = mob.at
    world.place(mob, last_free)


def _steps_toward(world: World, at: Square, goal: Square) -> list[Square]:
    x, y = at
    steps = (x + (goal[0] > x) - (goal[0] < x), y), (x, y + (goal[1] > y) - (goal[1] < y))
    return [step for step in steps if step != at and step in world.board.open]
