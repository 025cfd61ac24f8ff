"""W3 and H12: buying and selling."""

from mutant_env.wasteland.constants import CHIP, DIRECTIONS
from mutant_env.wasteland.mechanics import chips, inventory, skill_checks
from mutant_env.wasteland.state.board import Site
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Hero, Mob
from mutant_env.wasteland.state.world import World

SHOPS = ("trader", "doctor")


def shop_at(world: World, hero: Hero) -> str | None:
    site = world.board.sites.get(hero.at)
    return site.name if site and site.name in SHOPS and site.admits(hero.karma) else None


def haggle(world: World) -> None:
    hero = world.hero
    hero.haggled = skill_checks.attempt(world, hero, "barter")
    if hero.haggled:
        world.tell(f"{hero.name} barters well.")


def buying_price(hero: Hero, price: int, halved: bool = False) -> int:
    """Discounts multiply, and round down once."""
    return price // ((2 if hero.haggled else 1) * (2 if halved else 1))


def selling_price(hero: Hero, price: int) -> int:
    """A third of the price, or one and a half times that."""
    return price // (2 if hero.haggled else 3)


def chip_offer(world: World, hero: Hero) -> tuple[int, Mob] | None:
    """The lowest price that a boss next to the hero asks, and that boss."""
    offers = []
    for east, south in DIRECTIONS.values():
        boss = world.occupants.get((hero.at[0] + east, hero.at[1] + south))
        if isinstance(boss, Mob) and boss.has_chip and hero.owner not in boss.hostile_to:
            halved = boss.kind == "horrigan" and hero.faction == "enclave"
            if Site(boss.kind, world.board.tile_at(boss.home).welcomes).admits(hero.karma):
                offers.append((buying_price(hero, world.rules.chip_price, halved), boss))
    return min(offers, key=lambda offer: offer[0], default=None)


def affordable_items(world: World, hero: Hero) -> list[str]:
    shop, offer = shop_at(world, hero), chip_offer(world, hero)
    goods = [CHIP] if offer and offer[0] <= hero.caps else []
    for name, copies in world.decks.stock.items() if shop else ():
        stocked = copies and (name in world.content.doctor) == (shop == "doctor")
        if stocked and buying_price(hero, hero.items[name].price or 0) <= hero.caps:
            goods.append(name)
    return goods


def buy(world: World, name: str) -> None:
    hero = world.hero
    world.tell(f"{hero.name} buys: {display_name(name)}.")
    if name == CHIP and (offer := chip_offer(world, hero)):
        price, boss = offer
        world.counts["chips_bought"] += 1
        chips.take_from(world, hero, boss)
    else:
        price = buying_price(hero, hero.items[name].price or 0)
        world.decks.stock[name] -= 1
        if hero.items[name].kind == "implant":
            hero.implants.append(name)
            hero.update_attributes()
        else:
            inventory.add(hero, name)
    hero.caps -= price
    hero.haggled = False


def discard(world: World, name: str) -> None:
    """At a shop it is sold. Either way it leaves play."""
    hero = world.hero
    inventory.remove(hero, name)
    if shop_at(world, hero):
        paid = selling_price(hero, hero.items[name].price or 0)
        hero.caps += paid
        hero.haggled = False
        world.tell(f"{hero.name} sells {display_name(name)} for {paid} caps.", hero.owner)
    else:
        world.tell(f"{hero.name} drops {display_name(name)}.", hero.owner)
