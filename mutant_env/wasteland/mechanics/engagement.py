"""Starting and ending a mob's fights with players (H9)."""

from mutant_env.wasteland.state.figures import TOKEN, Fight, Mob
from mutant_env.wasteland.state.world import World


def draw_card(world: World, mob: Mob) -> None:
    """Draw the enemy card of a token, which has none until it matters (W22)."""
    if mob.kind == TOKEN:
        kind = world.decks.draw_enemy()
        mob.take_card(kind, world.content.mobs[kind])
        world.log_event(f"A token turns out to be a {mob.name}.")


def engage(world: World, mob: Mob, seat: int) -> None:
    """Start a mob's fight with a player. Without V3, that ends its earlier fight."""
    draw_card(world, mob)
    if seat not in mob.fights:
        if not world.printed.attack_on_sight:
            mob.fights.clear()
        mob.fights[seat] = Fight()


def disengage(world: World, mob: Mob, seat: int) -> None:
    """End a mob's fight with a player. A guard or boss with none left goes home, healed."""
    if mob.fights.pop(seat, None) and not mob.fights and (mob.is_boss or mob.kind == "guard"):
        if (mob.hp, mob.armour) != (mob.max_hp, mob.max_armour):
            world.log_event(f"{mob.name} has no fight left, and goes back to its post, healed.")
        mob.hp, mob.armour = mob.max_hp, mob.max_armour
        world.place_near(mob, mob.home)


def calm(world: World, mob: Mob, seat: int) -> None:
    """Make a mob neutral to a player, and end their fight."""
    mob.hostile_to.discard(seat)
    mob.wronged_by.discard(seat)
    disengage(world, mob, seat)
