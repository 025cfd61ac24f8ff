"""Whether a fight can be won, and how to fight it."""

import math

from mutant_agents.wasteland.situation import Situation, Target
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.layout_records import Follower, Sighting
from mutant_env.wasteland.mechanics.skills import TALK_PENALTY

# An undrawn token is taken for this.
TYPICAL_MOB = Sighting(hp=7, armour=2, range=2, hits=5, damage=2, xp=3, has_loot=True)


def risk(now: Situation, enemy: Sighting) -> float:
    """The damage that killing it would cost, as a share of what the hero can take."""
    kit, enemy = now.kit, TYPICAL_MOB if enemy.token else enemy
    toughness, (firepower, fists, in_store) = enemy.hp + enemy.armour, kit.arsenal
    if in_store < toughness:
        firepower = min(firepower, fists + firepower * in_store / toughness / 2)
    firepower += sum(map(expected_damage, now.party))
    turns = math.ceil(toughness / max(firepower, 0.1)) - 0.5
    healing: float = 4 * now.hero.pack.get("stimpak", 0)
    healing += now.me.max_hp / 2 * now.hero.pack.get("super_stimpak", 0)
    return turns * expected_damage(enemy) / (now.me.hp + now.me.armour + healing)


def expected_damage(enemy: Sighting | Follower) -> float:
    """The mean damage of its two attacks a turn, criticals included."""
    return 2.3 * enemy.hits / 10 * enemy.damage


def threats(now: Situation) -> list[Target]:
    return [target for target in now.targets if target.figure.engaged]


def attack_easiest(now: Situation, targets: list[Target]) -> str | None:
    """An attack on the one that is quickest to kill for the harm that it does."""

    def effort(target: Target) -> float:
        figure = TYPICAL_MOB if target.figure.token else target.figure
        return (figure.hp + figure.armour) / (1 + expected_damage(figure))

    return now.first_legal(*(f"attack {t.number}" for t in sorted(targets, key=effort)))


def is_boss(figure: Sighting) -> bool:
    return bool(figure.horrigan or figure.wesker or figure.master)


# The least that is worth a slot, which stays taken until the companion dies. A raider has 13.
_WORTH_A_SLOT = 10


def companion_candidates(now: Situation) -> list[tuple[float, Target]]:
    """Each with the worth of talking to it, roughly in XP. The best comes first."""
    slots = derived_stats.companion_slots(now.hero.special["charisma"])
    if not now.rules.printed.mobs_join or now.me.companions >= slots:
        return []
    found = []
    for target in now.targets:
        figure, track = target.figure, now.seen.track(f"target_{target.number}")
        toughness = min(figure.hp, track.endurance) + figure.armour
        worth = min(expected_damage(figure) * toughness * (0.7 if figure.range > 1 else 0.5), 30)
        if track.endurance and worth >= _WORTH_A_SLOT:
            chance = now.hero.chance("speech", TALK_PENALTY * figure.hostile)
            found.append((worth * chance * (1 + track.steps / 2), target))
    return sorted(found, key=lambda pair: -pair[0])


def recruit_move(now: Situation) -> str | None:
    """Talk costs no AP, so it tries whenever such a mob is within earshot."""
    return now.first_legal(
        *(f"talk {its.number}" for worth, its in companion_candidates(now) if worth)
    )
