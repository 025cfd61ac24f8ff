"""W6, R3 and H13: medicines, drugs and addiction."""

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.content import Effect
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.mechanics.death import irradiate, kill
from mutant_env.wasteland.state.figures import Boost, Hero
from mutant_env.wasteland.state.world import World

CONSUMABLE = ("medicine", "drug")
BOOST_TURNS = 3


def consume(world: World, hero: Hero, name: str) -> None:
    item = hero.items[name]
    inventory.remove(hero, name)
    _apply(world, hero, world.dice.pick(item.effects))
    if item.kind == "drug" and hero.on_board:
        _resist(world, hero)


def wear_off(hero: Hero) -> None:
    """At the start of the hero's turn."""
    if hero.boosts:
        boosts = hero.boosts.items()
        hero.boosts = {name: Boost(by, turns - 1) for name, (by, turns) in boosts if turns > 1}
        hero.update_attributes()


def _apply(world: World, hero: Hero, effect: Effect) -> None:
    for name, by in effect.boosts.items():
        if name == "ap" and name not in hero.boosts:
            hero.ap += by
        hero.boosts[name] = Boost(by, BOOST_TURNS)
    hero.update_attributes()
    hero.hp = min(hero.hp + effect.hp, hero.max_hp)
    if hero.hp <= 0:
        kill(world, hero)
    else:
        irradiate(world, hero, effect.rads)


def _resist(world: World, hero: Hero) -> None:
    endurance = hero.special["endurance"]
    if not world.succeeds("to resist", 30, derived_stats.drug_resistance(endurance), hero.owner):
        hero.addiction += 1
        world.tell(f"The addiction of {hero.name} rises to {hero.addiction}.")
        if hero.addiction > derived_stats.addiction_limit(endurance):
            kill(world, hero)
