"""Medicines, drugs and addiction (W6, R3, H13)."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.content import Effect
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.mechanics.death import irradiate, kill
from mutant_env.wasteland.state.figures import Boost, Hero
from mutant_env.wasteland.state.world import World

CONSUMABLE = ("medicine", "drug")
BOOST_TURNS = 3


def consume(world: World, hero: Hero, name: str) -> None:
    """Use up a medicine or a drug and apply its effect. A drug may add to the addiction."""
    item = hero.items[name]
    inventory.remove(hero, name)
    _apply_effect(world, hero, world.dice.pick(item.effects))
    if item.kind == "drug" and hero.on_board:
        _roll_against_addiction(world, hero)


def wear_off(hero: Hero) -> None:
    """Shorten the hero's boosts by one turn, at the start of its turn."""
    if hero.boosts:
        boosts = hero.boosts.items()
        hero.boosts = {
            name: Boost(amount, turns - 1) for name, (amount, turns) in boosts if turns > 1
        }
        hero.update_attributes()


def _apply_effect(world: World, hero: Hero, effect: Effect) -> None:
    for name, amount in effect.boosts.items():
        if name == "ap" and name not in hero.boosts:
            hero.ap += amount
        hero.boosts[name] = Boost(amount, BOOST_TURNS)
    hero.update_attributes()
    hero.hp = min(hero.hp + effect.hp, hero.max_hp)
    if hero.hp <= 0:
        world.log_event(f"It costs {hero.name} {-effect.hp} HP.")
        kill(world, hero)
    else:
        irradiate(world, hero, effect.rads)


def _roll_against_addiction(world: World, hero: Hero) -> None:
    endurance = hero.special["endurance"]
    if not world.roll_check("to resist", 30, derived_stats.drug_resistance(endurance), hero.owner):
        hero.addiction += 1
        world.log_event(f"The addiction of {hero.name} rises to {hero.addiction}.")
        if hero.addiction > derived_stats.addiction_limit(endurance):
            world.log_event(f"That is over the limit of {hero.name}: an overdose.")
            kill(world, hero)
