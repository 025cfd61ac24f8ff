"""W4 and H15: a find is several loot cards, of which the hero keeps one."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import KEY
from mutant_env.wasteland.mechanics import chips, inventory
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.decks import Prize
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def draw(world: World, hero: Hero) -> None:
    hero.finds -= 1
    count = derived_stats.loot_drawn(hero.special["luck"])
    hero.loot_on_offer = [world.decks.draw_loot() for _ in range(count)]


def keep(world: World, hero: Hero, number: int) -> None:
    prize = hero.loot_on_offer.pop(number)
    world.decks.loot.extend(hero.loot_on_offer)
    hero.loot_on_offer = []
    collect(world, hero, prize)


def collect(world: World, hero: Hero, prize: Prize) -> None:
    world.tell(f"{hero.name} finds: {prize}.", hero.owner)
    if prize.item == KEY:
        chips.receive(world, hero, KEY)
    elif prize.item:
        inventory.add(hero, prize.item)
    hero.caps += prize.caps
    gain_xp(world, hero, prize.xp)
