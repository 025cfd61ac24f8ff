"""W20, H17 and H18: story items, and who wins by them."""

from mutant_env.wasteland.constants import BROKEN_CHIP, CHIP_SOURCES, KEY, START_SQUARES, distance
from mutant_env.wasteland.mechanics import skill_checks
from mutant_env.wasteland.state.decks import KEYS_FOR_A_CHIP, display_name
from mutant_env.wasteland.state.figures import Hero, Mob
from mutant_env.wasteland.state.world import World


def receive(world: World, hero: Hero, thing: str) -> None:
    """A story item, from wherever it comes."""
    hero.story.append(thing)
    world.tell(
        f"{hero.name} has a {'water chip' if thing in CHIP_SOURCES else display_name(thing)}."
    )
    if hero.story.count(KEY) == KEYS_FOR_A_CHIP:
        hero.story = [other for other in hero.story if other != KEY]
        grant(world, hero, "keys")


def grant(world: World, hero: Hero, source: str) -> None:
    """H5: each source gives one chip a game."""
    if source not in world.chips_given:
        world.chips_given.add(source)
        receive(world, hero, source)


def take_from(world: World, hero: Hero, boss: Mob) -> None:
    boss.has_chip = False
    grant(world, hero, boss.kind)


def drop_from(world: World, boss: Mob) -> None:
    boss.has_chip = False
    world.chips_given.add(boss.kind)
    world.board.dropped.setdefault(boss.at, []).append(boss.kind)


def pick_up(world: World, hero: Hero) -> None:
    for thing in world.board.dropped.pop(hero.at, ()):
        receive(world, hero, thing)


def mend(world: World, hero: Hero) -> None:
    hero.story.remove(BROKEN_CHIP)
    grant(world, hero, "mended")


def try_to_mend(world: World, hero: Hero) -> None:
    if skill_checks.attempt(world, hero, "repair", world.rules.hard):
        mend(world, hero)


def deliver(world: World, hero: Hero) -> None:
    """H1: Vault 13 is within 1 of a start square."""
    carrying = hero.story and hero.on_board and hero.chips
    if carrying and any(distance(hero.at, square) <= 1 for square in START_SQUARES):
        world.end([hero], hero.chips[0])


def rank_at_limit(world: World) -> None:
    def rank(hero: Hero) -> tuple[bool, int]:
        return bool(hero.chips), hero.xp

    best = max(map(rank, world.heroes))
    world.end([hero for hero in world.heroes if rank(hero) == best], "limit")
