"""Story items, and winning by bringing a water chip home (W20, H17, H18)."""

from mutant_env.wasteland.constants import BROKEN_CHIP, CHIP_SOURCES, KEY, START_SQUARES, distance
from mutant_env.wasteland.mechanics import skill_checks
from mutant_env.wasteland.state.decks import KEYS_FOR_A_CHIP, display_name
from mutant_env.wasteland.state.figures import Hero, Mob
from mutant_env.wasteland.state.world import World


def receive(world: World, hero: Hero, item: str) -> None:
    """Give a hero a story item. The third key turns all three into a chip."""
    hero.story.append(item)
    world.log_event(
        f"{hero.name} has a {'water chip' if item in CHIP_SOURCES else display_name(item)}."
    )
    if hero.story.count(KEY) == KEYS_FOR_A_CHIP:
        hero.story = [other for other in hero.story if other != KEY]
        grant(world, hero, "keys")


def grant(world: World, hero: Hero, source: str) -> None:
    """Give a hero a source's chip, unless that source has given its one chip already (H5)."""
    if source not in world.chips_given:
        world.chips_given.add(source)
        receive(world, hero, source)
    else:
        world.log_event("Its one water chip has already been given out.")


def take_from(world: World, hero: Hero, boss: Mob) -> None:
    """Move a boss's chip to a hero."""
    boss.has_chip = False
    grant(world, hero, boss.kind)


def drop_from(world: World, boss: Mob) -> None:
    """Drop a boss's chip on its square."""
    boss.has_chip = False
    world.chips_given.add(boss.kind)
    world.board.dropped.setdefault(boss.at, []).append(boss.kind)


def pick_up(world: World, hero: Hero) -> None:
    """Give a hero the story items that lie on its square."""
    for item in world.board.dropped.pop(hero.at, ()):
        receive(world, hero, item)


def mend(world: World, hero: Hero) -> None:
    """Turn a hero's broken chip into a water chip."""
    hero.story.remove(BROKEN_CHIP)
    grant(world, hero, "mended")


def try_to_mend(world: World, hero: Hero) -> None:
    """Mend the broken chip if the hero passes a hard Repair check."""
    if skill_checks.attempt(world, hero, "repair", world.rules.hard):
        mend(world, hero)


def deliver(world: World, hero: Hero) -> None:
    """End the game if the hero has a chip at Vault 13, within 1 of a start square (H1)."""
    carrying = hero.story and hero.on_board and hero.chips
    if carrying and any(distance(hero.at, square) <= 1 for square in START_SQUARES):
        world.end([hero], hero.chips[0])


def rank_at_limit(world: World) -> None:
    """End the game at the round limit, where a chip ranks first and then XP (H17)."""

    def rank(hero: Hero) -> tuple[bool, int]:
        return bool(hero.chips), hero.xp

    best = max(map(rank, world.heroes))
    world.end([hero for hero in world.heroes if rank(hero) == best], "limit")
