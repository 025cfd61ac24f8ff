"""Attacks and damage (W5, H8, H19)."""

import functools
from typing import NamedTuple

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.mechanics import inventory, karma
from mutant_env.wasteland.mechanics.death import kill
from mutant_env.wasteland.mechanics.engagement import engage
from mutant_env.wasteland.mechanics.skill_checks import MAX_THRESHOLD
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import (
    FIGHTER_ATTACK_AP,
    FIGHTER_LUCK,
    Companion,
    Figure,
    Hero,
    Mob,
)
from mutant_env.wasteland.state.world import World

ATTACK_AP = {"melee": 3, "firearms": 4, "energy": 4, "explosives": 4, "heavy": 5}


class Attack(NamedTuple):
    """The cost, range, hit threshold and damage of one attack."""

    ap: int
    range: int
    # The highest d10 that hits.
    hits: int
    damage: int


def hit_threshold(skill: int, perception: int) -> int:
    """Return the highest d10 with which a hero hits."""
    return min(skill + perception // 2, MAX_THRESHOLD)


def attack_damage(weapon_damage: int, skill: int) -> int:
    """Return the damage of a weapon in the hands of a hero with this skill."""
    return weapon_damage + skill // 3


def current_attack(figure: Figure) -> Attack:
    """Return the attack that a figure would make now."""
    if not isinstance(figure, Hero):
        return Attack(FIGHTER_ATTACK_AP, figure.card.range, figure.card.hits, figure.card.damage)
    weapon = figure.weapon
    bonuses = figure.skills[weapon.skill], figure.perception, figure.boost("damage")
    return _hero_attack(weapon.skill, weapon.range, weapon.damage, *bonuses)


@functools.cache
def _hero_attack(
    kind: str, attack_range: int, damage: int, skill: int, perception: int, boost: int
) -> Attack:
    hits = hit_threshold(skill, perception)
    return Attack(ATTACK_AP[kind], attack_range, hits, attack_damage(damage, skill) + boost)


def attack(world: World, attacker: Hero | Companion, victim: Figure) -> None:
    """Make an attack by a player's figure. Attacking a neutral mob is a crime.

    A companion's deeds count as its owner's (H10).
    """
    hero = world.heroes[attacker.owner]
    hero.sneaking = False
    if isinstance(victim, Mob):
        engage(world, victim, hero.owner)
        if hero.owner not in victim.hostile_to:
            karma.commit_crime(world, hero, victim)
    strike(world, attacker, victim, hero)


def strike(world: World, attacker: Figure, victim: Figure, player: Hero | None = None) -> None:
    """Roll an attack and deal its damage. `player` is the hero to credit with a kill."""
    stats = current_attack(attacker)
    attacker.ap -= stats.ap
    hit = world.roll_check("to hit", 10, stats.hits, attacker.owner, victim.owner)
    luck = attacker.special["luck"] if isinstance(attacker, Hero) else FIGHTER_LUCK
    critical = hit and world.dice.roll(30) <= luck
    damage = stats.damage * (derived_stats.CRITICAL_FACTOR if critical else 1)
    if hit:
        remark = ", a critical, which armour does not stop" if critical else ""
        world.log_event(f"{attacker.name} hits {victim.name} for {damage}{remark}.")
    else:
        world.log_event(f"{attacker.name} misses {victim.name}.")
    if isinstance(attacker, Hero):
        _wear_weapon(world, attacker, hit)
    if hit and apply_damage(victim, damage, past_armour=critical):
        kill(world, victim, player, in_person=attacker is player)


def apply_damage(victim: Figure, damage: int, past_armour: bool = False) -> bool:
    """Take damage off the armour and then off the HP, and return whether it was deadly."""
    absorbed = 0 if past_armour else min(damage, victim.armour)
    victim.armour -= absorbed
    victim.hp -= damage - absorbed
    return victim.hp <= 0


def _wear_weapon(world: World, hero: Hero, hit: bool) -> None:
    """Wear down the weapon after an attack. An explosive is used up."""
    if not hero.is_armed:
        return
    if hero.weapon.skill == "explosives":
        world.log_event(f"That uses up the {display_name(hero.wielding)} of {hero.name}.")
        inventory.remove(hero, hero.wielding)
    elif hit or hero.weapon.skill != "melee":
        hero.wear[hero.wielding] = hero.wear.get(hero.wielding, 0) + 1
        if not hero.is_armed:
            world.log_event(
                f"The {display_name(hero.wielding)} of {hero.name} is worn out, and is of no use "
                "until it is repaired."
            )
