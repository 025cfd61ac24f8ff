"""The choices between actions: a start square, loot, a quest and a skill."""

from mutant_agents.wasteland.character import SKILLED_LEVEL
from mutant_agents.wasteland.goals import bound_deed_value, is_doable
from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland.constants import DEEDS, SKILLS
from mutant_env.wasteland.layout_records import Offer
from mutant_env.wasteland.moves import ITEMS

_CAPS_PER_XP = 50
# How much a skill is worth beyond its level. The first three open a chip, once they are high.
_SKILL_BONUSES = {
    "steal": 1,
    "lockpick": 3,
    "speech": 0,
    "hacking": 1.5,
    "barter": 0.5,
    "medicine": 1,
}
_DEED_EASE = {"kill": 3, "reveal": 3, "cache": 2, "lock": 1, "hack": 1, "disarm": 0}


def choose(situation: Situation) -> str:
    """Return the best move in a phase other than "act"."""
    seen = situation.seen
    if seen.phase == "skill":
        skills = [skill for skill in SKILLS if situation.can(f"raise {skill}")]
        return f"raise {max(skills, key=lambda skill: _score_skill(situation, skill))}"
    offers = zip(seen.offers(), seen.row("bound_offers"), strict=False)
    scores = [_score_offer(situation, offer, deeds) for offer, deeds in offers]
    return f"choose {scores.index(max(scores))}"


def _score_offer(situation: Situation, offer: Offer, bound_deeds: int) -> float:
    """Score one option of `choose`. Scores compare only within one phase."""
    if offer.item:
        value_in_use = situation.equipment.item_value(ITEMS[offer.item - 1])
        return max(value_in_use, offer.tens_of_price * 10 / 4)
    if offer.deed:
        deed = DEEDS[offer.deed - 1]
        suits_karma = offer.for_good == (situation.karma_goal > 0)
        weight = 1 if situation.me.karma * situation.karma_goal > 2 else 4
        # No rival can snatch a bound quest, and it pays more.
        bonus = bound_deed_value(situation, bound_deeds) / 4
        score = _DEED_EASE[deed]
        if is_doable(situation, deed):
            score += 3
        if suits_karma:
            score += weight
        return score + bonus
    return 10 * offer.tens_of_caps + _CAPS_PER_XP * offer.xp + offer.x + offer.y


def _score_skill(situation: Situation, skill: str) -> float:
    level = situation.hero.skills[skill]
    if skill == situation.equipment.weapon.skill:
        return level + 4
    needed = skill == "repair" and (situation.me.broken_chips or level >= SKILLED_LEVEL)
    return level + (2 if needed else _SKILL_BONUSES.get(skill, -3))
