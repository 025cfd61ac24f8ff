"""Finding loot: a find is several loot cards, of which the hero keeps one (W4, H15)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import KEY
from mutant_env.wasteland.mechanics import chips, inventory
from mutant_env.wasteland.mechanics.levels import gain_xp
from mutant_env.wasteland.state.decks import Prize
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def draw(world: World, hero: Hero) -> None:
    """Draw the cards for one find. A luckier hero draws more."""
    hero.finds -= 1
    count = derived_stats.loot_drawn(hero.special["luck"])
    hero.loot_on_offer = [world.decks.draw_loot() for _ in range(count)]


def keep(world: World, hero: Hero, number: int) -> None:
    """Collect one of the cards on offer, and put the others under the deck."""
    prize = hero.loot_on_offer.pop(number)
    world.decks.loot.extend(hero.loot_on_offer)
    hero.loot_on_offer = []
    collect(world, hero, prize)


def collect(world: World, hero: Hero, prize: Prize) -> None:
    """Give a hero the item, caps or XP of a card."""
    world.log_event(f"{hero.name} finds: {prize}.", hero.owner)
    if prize.item == KEY:
        chips.receive(world, hero, KEY)
    elif prize.item:
        inventory.add(hero, prize.item)
    hero.caps += prize.caps
    gain_xp(world, hero, prize.xp)
