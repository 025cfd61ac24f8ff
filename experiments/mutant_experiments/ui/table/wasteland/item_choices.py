"""Describe the moves with items: using, buying, selling and throwing away."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import BROKEN_CHIP, CHIP
from mutant_env.wasteland.content import Effect
from mutant_env.wasteland.mechanics import skills, trade
from mutant_env.wasteland.mechanics.drugs import CONSUMABLE
from mutant_env.wasteland.mechanics.inventory import USE_AP
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World
from mutant_experiments.ui.table.wasteland.descriptions import (
    Choice,
    check_choice,
    death_chance,
    item_text,
)

COST_OF_DEATH = "A hero who dies loses its pack and its caps, and drops any chip."


def use_choice(world: World, name: str) -> Choice:
    """Describe taking a medicine or a drug, equipping an item, or mending the broken chip."""
    hero = world.hero
    if name == BROKEN_CHIP:
        hard, ap = world.rules.hard, skills.TREATMENT_AP
        return check_choice("Mend the broken chip", hero, "repair", hard, ap)
    item = hero.items[name]
    action = f"{'Take' if item.kind in CONSUMABLE else 'Equip'} {display_name(name)}"
    choice: Choice = {"label": f"{action} ({USE_AP} AP): {item_text(name, hero)}", "menu": "pack"}
    if (risk := death_chance(item, hero)) > 0:
        choice["confirm"] = f"{action}? The chance that it kills you is {risk:.0%}. {COST_OF_DEATH}"
    elif item.kind in CONSUMABLE and not any(_changes(effect, hero) for effect in item.effects):
        choice["label"] += ". You have no need of it now"
        choice["confirm"] = f"{action}? It does nothing for you now, and it is used up."
        choice["futile"] = True
    return choice


def buy_choice(world: World, name: str) -> Choice:
    """Describe buying an item from a shop, or a chip from a boss."""
    hero = world.hero
    if name == CHIP and (offer := trade.chip_offer(world, hero)):
        return {"label": f"Buy the water chip from {offer[1].name}, for {offer[0]} caps"}
    price = trade.buying_price(hero, hero.items[name].price or 0)
    label = f"Buy {display_name(name)} for {price} caps: {new_item_text(name, hero)}"
    return {"label": label, "menu": "shop"}


def discard_choice(world: World, name: str) -> Choice:
    """Describe selling an item at a shop, or else throwing it away. Either takes it out of play."""
    hero = world.hero
    action, menu = f"Throw away {display_name(name)}", "pack"
    if trade.shop_at(world, hero):
        price = trade.selling_price(hero, hero.items[name].price or 0)
        action, menu = f"Sell {display_name(name)} for {price} caps", "shop"
    remark = ""
    if hero.pack[name] == 1:
        weapons = [item for item in hero.pack if hero.items[item].kind == "weapon"]
        if weapons == [name]:
            remark = "It is your only weapon"
        elif name in (hero.wielding, hero.wearing):
            remark = "You are using it"
    question = f"{action}? {remark}, and it" if remark else f"{action}? It"
    return {
        "label": f"{action}. {remark}" if remark else action,
        "menu": menu,
        "confirm": f"{question} leaves the game.",
    }


def new_item_text(name: str, hero: Hero) -> str:
    """Describe an item that the hero may get, with the AP that carrying it would cost."""
    item, strength = hero.items[name], hero.special["strength"]
    text = item_text(name, hero, owned=False)
    cost = derived_stats.overload_cost(strength, hero.load + item.weight)
    if cost > derived_stats.overload_cost(strength, hero.load) and item.kind != "implant":
        text += f". Your load would cost {cost} AP a turn"
    return text


def _changes(effect: Effect, hero: Hero) -> bool:
    """Return whether an effect would change anything about the hero."""
    changes_hp = effect.hp < 0 or (effect.hp > 0 and hero.hp < hero.max_hp)
    changes_rads = effect.rads > 0 or (effect.rads < 0 and hero.rads > 0)
    return changes_hp or changes_rads or bool(effect.boosts)
