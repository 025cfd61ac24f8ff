"""The choices between actions: a start square, loot, a quest and a skill."""

from mutant_agents.wasteland.character import SKILLED_LEVEL
from mutant_agents.wasteland.goals import bound_deed_value, is_doable
from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland.constants import DEEDS, SKILLS
from mutant_env.wasteland.layout_records import Offer
from mutant_env.wasteland.moves import ITEMS

_CAPS_AN_XP = 50
# How much a skill is worth beyond its level. The first three open a chip, once they are high.
_USEFUL = {"steal": 1, "lockpick": 3, "speech": 0, "hacking": 1.5, "barter": 0.5, "medicine": 1}
_EASY = {"kill": 3, "reveal": 3, "cache": 2, "lock": 1, "hack": 1, "disarm": 0}


def choose(now: Situation) -> str:
    seen = now.seen
    if seen.phase == "skill":
        skills = [skill for skill in SKILLS if now.can(f"raise {skill}")]
        return f"raise {max(skills, key=lambda skill: _liking_for_skill(now, skill))}"
    offers = zip(seen.offers(), seen.row("bound_offers"), strict=False)
    likings = [_liking(now, offer, deeds) for offer, deeds in offers]
    return f"choose {likings.index(max(likings))}"


def _liking(now: Situation, offer: Offer, bound_deeds: int) -> float:
    if offer.item:
        return max(now.kit.worth(ITEMS[offer.item - 1]), offer.tens_of_price * 10 / 4)
    if offer.deed:
        deed, right_way = DEEDS[offer.deed - 1], offer.for_good == (now.leaning > 0)
        weight = 1 if now.me.karma * now.leaning > 2 else 4
        # No rival can snatch a bound quest, and it pays more.
        bonus = bound_deed_value(now, bound_deeds) / 4
        return _EASY[deed] + 3 * is_doable(now, deed) + weight * right_way + bonus
    return 10 * offer.tens_of_caps + _CAPS_AN_XP * offer.xp + offer.x + offer.y


def _liking_for_skill(now: Situation, skill: str) -> float:
    level = now.hero.skills[skill]
    if skill == now.kit.weapon.skill:
        return level + 4
    needed = skill == "repair" and (now.me.broken_chips or level >= SKILLED_LEVEL)
    return level + (2 if needed else _USEFUL.get(skill, -3))
