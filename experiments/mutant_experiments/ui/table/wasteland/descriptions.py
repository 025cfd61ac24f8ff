"""Describe what Wasteland's sites, items, quests and skills are good for."""

from mutant_env.wasteland.content import Effect, Item, MobCard
from mutant_env.wasteland.mechanics.combat import ATTACK_AP, attack_damage, hit_threshold
from mutant_env.wasteland.mechanics.drugs import BOOST_TURNS
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, KEYS_FOR_A_CHIP, Quest
from mutant_env.wasteland.state.figures import Hero

SKILL_USES = {
    "traps": "laying and disarming traps",
    "lockpick": "locks and the strongroom",
    "speech": "talking mobs round",
    "barter": "better prices",
    "hacking": "computers",
    "medicine": "healing",
    "repair": "gear, and the broken chip",
    "sneak": "passing mobs unseen",
    "steal": "loot, and chips",
}
_QUEST_TASKS = {
    "kill": "Kill a mob",
    "cache": "Open a cache",
    "lock": "Pick a lock",
    "hack": "Hack a computer",
    "disarm": "Disarm a trap of the map",
    "reveal": "Reveal a tile",
}
_BOOSTS = {"ap": "AP", "checks": "on checks"}


def site_uses(rules: Rules) -> dict[str, str]:
    """Return what each site does, phrased as a command so that it can label the move."""
    join = f"from level {rules.joining_level}"
    return {
        "cache": "Open the cache, for loot",
        "lock": f"Pick the lock, for {rules.lock_xp} XP and loot",
        "strongroom": f"Pick the strongroom, for {rules.strongroom_xp} XP and the broken chip",
        "computer": f"Hack the computer, for {rules.computer_xp} XP and a key or caps",
        "trader": "Buy and sell weapons, armour and gear",
        "doctor": f"Have the doctor cure you, for {rules.doctor_price} caps",
        "casino": f"Bet {rules.stake} caps, double or nothing",
        "quest": "Draw a quest, for XP, caps and karma",
        "gizmo": "See Gizmo, who gives a chip to whoever deals with the Master",
        "recruit": "Persuade the recruit, who joins you after two successes",
        "harris": f"Have Harris mend the broken chip, for {rules.mend_price} caps",
        "bunker": f"Join the Brotherhood {join}, or as a member swap the Holy Grenade for a chip",
        "barracks": f"Join the Enclave {join}, and Horrigan asks half",
        "ghoul_camp": f"Become a ghoul {join}, for good: more Perception, and no rads",
        "vat": f"Become a super mutant {join}, for good: more Strength, and no rads",
    }


def skill_use(skill: str) -> str:
    """Say what a skill is good for."""
    return SKILL_USES.get(skill, "hits and damage")


def quest_text(quest: Quest, rules: Rules) -> str:
    """Describe a quest's task and its reward."""
    if quest == GIZMOS_QUEST:
        return "Kill or convince the Master, then see Gizmo"
    times = f", {quest.deeds_left} times" if quest.deeds_left > 1 else ""
    whose = "only you can do it" if quest.deeds_left else "anyone may do it first"
    xp, caps = rules.reward(bound=quest.deeds_left > 0)
    return (
        f"{_QUEST_TASKS[quest.deed]}{times} ({xp} XP, {caps} caps, {quest.karma:+} karma; {whose})"
    )


def mob_text(card: MobCard) -> str:
    """Describe a mob's attack, and the XP for killing it."""
    return (
        f"{card.damage} damage, {chance_text(card.hits)} to hit, range {card.range}, {card.xp} XP"
    )


def item_text(item: Item, hero: Hero) -> str:
    """Describe what an item would do for this hero."""
    facts = [f"{name} {amount:+}" for name, amount in (*item.raises.items(), *item.helps.items())]
    if item.kind == "weapon":
        skill = hero.skills[item.skill]
        facts += [
            f"{attack_damage(item.damage, skill)} damage",
            f"{chance_text(hit_threshold(skill, hero.perception))} to hit",
            f"range {item.range}",
            f"{ATTACK_AP[item.skill]} AP",
        ]
        if item.skill == "explosives":
            facts.append("one use")
        if item.strength > (strength := hero.special["strength"]):
            facts.insert(0, f"too heavy for you (needs strength {item.strength}, not {strength})")
    elif item.kind == "mine":
        facts += ["makes your next trap stronger"]
    elif item.kind == "armour":
        facts.insert(0, f"{item.points} armour")
    elif item.effects:
        facts += [
            _effect_text(item.effects[0]) if len(item.effects) == 1 else "a die picks the effect"
        ]
        if item.kind == "drug":
            facts.append("may addict")
    if item.weight > 0:
        facts.append(f"weighs {item.weight}")
    return ", ".join(facts)


def story_text(story_item: str) -> str:
    """Name a story item: a key, the broken chip or a water chip."""
    key = f"a key ({KEYS_FOR_A_CHIP} make a chip)"
    return {"key": key, "broken_chip": "the broken chip"}.get(story_item, "a water chip")


def chance_text(threshold: int, sides: int = 10) -> str:
    """Write as a percentage the chance that a die shows at most `threshold`."""
    return f"{max(threshold, 0) / sides:.0%}"


def _effect_text(effect: Effect) -> str:
    facts = [
        f"{amount:+} {name}"
        for name, amount in (("HP", effect.hp), ("rads", effect.rads))
        if amount
    ]
    for name, amount in effect.boosts.items():
        boost = "no rads" if name == "rad_proof" else f"{amount:+} {_BOOSTS.get(name, name)}"
        facts.append(f"{boost} for {BOOST_TURNS} turns")
    return ", ".join(facts)
