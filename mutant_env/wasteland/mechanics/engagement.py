"""H9: which players a mob is fighting."""

from mutant_env.wasteland.state.figures import TOKEN, Fight, Mob
from mutant_env.wasteland.state.world import World


def draw_card(world: World, mob: Mob) -> None:
    """W22: a token is nothing in particular until it matters."""
    if mob.kind == TOKEN:
        kind = world.decks.draw_enemy()
        mob.take_card(kind, world.content.mobs[kind])
        world.tell(f"A token turns out to be a {mob.name}.")


def engage(world: World, mob: Mob, seat: int) -> None:
    """Without V3 a mob has one fight, so a new one ends the old."""
    draw_card(world, mob)
    if seat not in mob.fights:
        if not world.printed.attack_on_sight:
            mob.fights.clear()
        mob.fights[seat] = Fight()


def disengage(world: World, mob: Mob, seat: int) -> None:
    """A guard or a boss whose last fight this was goes home."""
    if mob.fights.pop(seat, None) and not mob.fights and (mob.is_boss or mob.kind == "guard"):
        mob.hp, mob.armour = mob.max_hp, mob.max_armour
        world.arrive(mob, mob.home)


def calm(world: World, mob: Mob, seat: int) -> None:
    mob.hostile_to.discard(seat)
    mob.wronged_by.discard(seat)
    disengage(world, mob, seat)
