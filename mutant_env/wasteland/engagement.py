"""H9: which player a mob is fighting."""

from mutant_env.protocol import NOBODY
from mutant_env.wasteland.figures import TOKEN, Mob
from mutant_env.wasteland.world import World


def draw_card(world: World, mob: Mob) -> None:
    """W22: a token is nothing in particular until it matters."""
    if mob.kind == TOKEN:
        kind = world.decks.draw_enemy()
        mob.take_card(kind, world.content.mobs[kind])
        world.tell(f"A token turns out to be a {mob.name}.")


def engage(world: World, mob: Mob, seat: int) -> None:
    draw_card(world, mob)
    if mob.engaged_with != seat:
        mob.engaged_with, mob.activations, mob.interrupted = seat, 0, False


def go_idle(world: World, mob: Mob) -> None:
    mob.engaged_with = NOBODY
    if mob.is_boss or mob.kind == "guard":
        mob.hp, mob.armour = mob.max_hp, mob.max_armour
        world.arrive(mob, mob.home)


def calm(world: World, mob: Mob, seat: int) -> None:
    mob.hostile_to.discard(seat)
    mob.wronged_by.discard(seat)
    if mob.engaged_with == seat:
        go_idle(world, mob)
