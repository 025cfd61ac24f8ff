"""Whether a fight can be won, and how to fight it."""

import math

from mutant_agents.wasteland.situation import Situation, Target
from mutant_env.wasteland.records import Follower, Sighting

# An undrawn token is taken for this.
TYPICAL_MOB = Sighting(hp=7, armour=2, range=2, hits=5, damage=2, xp=3, has_loot=True)


def risk(now: Situation, enemy: Sighting) -> float:
    """The damage that killing it would cost, as a share of what the hero can take."""
    kit, enemy = now.kit, TYPICAL_MOB if enemy.token else enemy
    toughness, (firepower, fists, in_store) = enemy.hp + enemy.armour, kit.arsenal
    if in_store < toughness:
        firepower = min(firepower, fists + firepower * in_store / toughness / 2)
    firepower += sum(map(harm, now.party))
    turns = math.ceil(toughness / max(firepower, 0.1)) - 0.5
    healing: float = 4 * now.hero.pack.get("stimpak", 0)
    healing += now.me.max_hp / 2 * now.hero.pack.get("super_stimpak", 0)
    return turns * harm(enemy) / (now.me.hp + now.me.armour + healing)


def harm(enemy: Sighting | Follower) -> float:
    """The mean damage of its two attacks a turn, criticals included."""
    return 2.3 * enemy.hits / 10 * enemy.damage


def threats(now: Situation) -> list[Target]:
    return [target for target in now.targets if target.figure.engaged]


def weakest(now: Situation, targets: list[Target]) -> str | None:
    """An attack on the one that is quickest to kill for the harm that it does."""

    def effort(target: Target) -> float:
        figure = TYPICAL_MOB if target.figure.token else target.figure
        return (figure.hp + figure.armour) / (1 + harm(figure))

    return now.first_legal(*(f"attack {t.number}" for t in sorted(targets, key=effort)))


def is_boss(figure: Sighting) -> bool:
    return bool(figure.horrigan or figure.wesker or figure.master)
