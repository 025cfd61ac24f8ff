"""Version 1: which mobs are worth winning over."""

from mutant_agents.wasteland.fights import harm
from mutant_agents.wasteland.situation import Situation, Target
from mutant_env.wasteland import derived
from mutant_env.wasteland.skills import TALK_PENALTY

# The least that is worth a slot, which stays taken until the companion dies. A raider has 13.
_WORTH_A_SLOT = 10


def candidates(now: Situation) -> list[tuple[float, Target]]:
    """Each with the worth of talking to it, roughly in XP. The best comes first."""
    slots = derived.companion_slots(now.hero.special["charisma"])
    if not now.rules.page.mobs_join or now.me.companions >= slots:
        return []
    found = []
    for target in now.targets:
        figure, track = target.figure, now.seen.track(f"target_{target.number}")
        toughness = min(figure.hp, track.endurance) + figure.armour
        worth = min(harm(figure) * toughness * (0.7 if figure.range > 1 else 0.5), 30)
        if track.endurance and worth >= _WORTH_A_SLOT:
            chance = now.hero.chance("speech", TALK_PENALTY * figure.hostile)
            found.append((worth * chance * (1 + track.steps / 2), target))
    return sorted(found, key=lambda pair: -pair[0])


def talk(now: Situation) -> str | None:
    """Talk costs no AP, so it tries whenever such a mob is within earshot."""
    return now.first_legal(*(f"talk {its.number}" for worth, its in candidates(now) if worth))
