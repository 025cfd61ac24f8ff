"""Buying and selling (W3, H12)."""

from mutant_env.wasteland.constants import CHIP, DIRECTIONS
from mutant_env.wasteland.mechanics import chips, inventory, skill_checks
from mutant_env.wasteland.state.board import Site
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Hero, Mob
from mutant_env.wasteland.state.world import World

SHOPS = ("trader", "doctor")


def shop_at(world: World, hero: Hero) -> str | None:
    """Return the shop that a hero stands on and may use, or None."""
    site = world.board.sites.get(hero.at)
    return site.name if site and site.name in SHOPS and site.admits(hero.karma) else None


def haggle(world: World) -> None:
    """Let the current hero try Barter, for a better price in its next trade of this turn."""
    hero = world.hero
    hero.haggled = skill_checks.attempt(world, hero, "barter")
    if hero.haggled:
        world.log_event(f"{hero.name} barters well.")


def buying_price(hero: Hero, price: int, halved: bool = False) -> int:
    """Return what a hero pays for a list price. Discounts multiply, and round down once."""
    return price // ((2 if hero.haggled else 1) * (2 if halved else 1))


def selling_price(hero: Hero, price: int) -> int:
    """Return what a shop pays: a third of the list price, or half after bartering."""
    return price // (2 if hero.haggled else 3)


def chip_offer(world: World, hero: Hero) -> tuple[int, Mob] | None:
    """Return the lowest price that a boss next to the hero asks, and that boss, or None."""
    offers = []
    for east, south in DIRECTIONS.values():
        boss = world.occupants.get((hero.at[0] + east, hero.at[1] + south))
        if isinstance(boss, Mob) and boss.has_chip and hero.owner not in boss.hostile_to:
            halved = boss.kind == "horrigan" and hero.faction == "enclave"
            if Site(boss.kind, world.board.tile_at(boss.home).welcomes).admits(hero.karma):
                offers.append((buying_price(hero, world.rules.chip_price, halved), boss))
    return min(offers, key=lambda offer: offer[0], default=None)


def affordable_items(world: World, hero: Hero) -> list[str]:
    """Return the items that a hero can buy where it stands."""
    shop = shop_at(world, hero)
    offer = chip_offer(world, hero)
    goods = [CHIP] if offer and offer[0] <= hero.caps else []
    if not shop:
        return goods
    for name, copies in world.decks.stock.items():
        stocked = copies and (name in world.content.doctor) == (shop == "doctor")
        if stocked and buying_price(hero, hero.items[name].price or 0) <= hero.caps:
            goods.append(name)
    return goods


def buy(world: World, name: str) -> None:
    """Let the current hero buy an item from a shop, or a chip from a boss."""
    hero = world.hero
    world.log_event(f"{hero.name} buys: {display_name(name)}.")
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
    """Remove one of the current hero's items from play. At a shop, it is sold."""
    hero = world.hero
    inventory.remove(hero, name)
    if shop_at(world, hero):
        paid = selling_price(hero, hero.items[name].price or 0)
        hero.caps += paid
        hero.haggled = False
        world.log_event(f"{hero.name} sells {display_name(name)} for {paid} caps.", hero.owner)
    else:
        world.log_event(f"{hero.name} drops {display_name(name)}.", hero.owner)
