"""Judging enemies: whether a fight can be won, whom to attack, and whom to recruit."""

import math

from mutant_agents.wasteland.situation import Situation, Target
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.layout_records import Follower, Sighting
from mutant_env.wasteland.mechanics.skills import TALK_PENALTY

# A token whose card is not yet drawn is assumed to be this mob.
TYPICAL_MOB = Sighting(hp=7, armour=2, range=2, hits=5, damage=2, xp=3, has_loot=True)
# The least that is worth a slot, which stays taken until the companion dies. A raider has 13.
_MIN_COMPANION_VALUE = 10


def risk(situation: Situation, enemy: Sighting) -> float:
    """Return the damage that killing an enemy would cost, as a share of what the hero can take."""
    if enemy.token:
        enemy = TYPICAL_MOB
    toughness = enemy.hp + enemy.armour
    firepower, fists, total_damage = situation.equipment.arsenal
    if total_damage < toughness:
        firepower = min(firepower, fists + firepower * total_damage / toughness / 2)
    firepower += sum(map(expected_damage, situation.party))
    turns = math.ceil(toughness / max(firepower, 0.1)) - 0.5
    healing: float = 4 * situation.hero.pack.get("stimpak", 0)
    healing += situation.me.max_hp / 2 * situation.hero.pack.get("super_stimpak", 0)
    return turns * expected_damage(enemy) / (situation.me.hp + situation.me.armour + healing)


def expected_damage(enemy: Sighting | Follower) -> float:
    """Return the mean damage of a fighter's two attacks a turn, criticals included."""
    return 2.3 * enemy.hits / 10 * enemy.damage


def threats(situation: Situation) -> list[Target]:
    """Return the targets that are fighting the hero."""
    return [target for target in situation.targets if target.figure.engaged]


def attack_easiest(situation: Situation, targets: list[Target]) -> str | None:
    """Return a legal attack on the target that is quickest to kill for the damage it deals."""

    def effort(target: Target) -> float:
        figure = TYPICAL_MOB if target.figure.token else target.figure
        return (figure.hp + figure.armour) / (1 + expected_damage(figure))

    return situation.first_legal(
        *(f"attack {target.number}" for target in sorted(targets, key=effort))
    )


def is_boss(figure: Sighting) -> bool:
    """Return whether a figure is Horrigan, Wesker or the Master."""
    return bool(figure.horrigan or figure.wesker or figure.master)


def companion_candidates(situation: Situation) -> list[tuple[float, Target]]:
    """Return the mobs worth recruiting, each with the value of a talk in XP, the best first."""
    slots = derived_stats.companion_slots(situation.hero.special["charisma"])
    if not situation.rules.printed.mobs_join or situation.me.companions >= slots:
        return []
    candidates = []
    for target in situation.targets:
        figure = target.figure
        track = situation.seen.track(f"target_{target.number}")
        toughness = min(figure.hp, track.endurance) + figure.armour
        value = min(expected_damage(figure) * toughness * (0.7 if figure.range > 1 else 0.5), 30)
        if track.endurance and value >= _MIN_COMPANION_VALUE:
            chance = situation.hero.success_chance("speech", TALK_PENALTY if figure.hostile else 0)
            candidates.append((value * chance * (1 + track.steps / 2), target))
    return sorted(candidates, key=lambda pair: -pair[0])


def recruit_move(situation: Situation) -> str | None:
    """Return a talk with the best candidate in range, or None. It costs no AP."""
    return situation.first_legal(
        *(f"talk {target.number}" for value, target in companion_candidates(situation) if value)
    )
