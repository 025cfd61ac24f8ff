"""Describe what Wasteland's sites, items, quests and skills are good for."""

from collections.abc import Sequence
from typing import Any

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import Square
from mutant_env.wasteland.content import Effect, Item, MobCard
from mutant_env.wasteland.mechanics import skill_checks
from mutant_env.wasteland.mechanics.combat import ATTACK_AP, attack_damage, hit_threshold
from mutant_env.wasteland.mechanics.death import is_immune
from mutant_env.wasteland.mechanics.drugs import BOOST_TURNS
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, KEYS_FOR_A_CHIP, Quest
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World

Choice = dict[str, Any]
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
    "gizmo": "Kill or convince the Master, then see Gizmo",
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
        "doctor": f"Have the doctor cure your wounds, rads and addiction, "
        f"for {rules.doctor_price} caps",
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


def quest_task(quest: Quest) -> str:
    """Say what a quest still asks for."""
    times = f", {quest.deeds_left} times" if quest.deeds_left > 1 else ""
    return f"{_QUEST_TASKS[quest.deed]}{times}"


def quest_text(quest: Quest, world: World, doubled: bool = False) -> str:
    """Describe a quest's task and its reward. `doubled` says that Speech has raised the caps."""
    rules = world.rules
    if quest == GIZMOS_QUEST:
        xp, caps = rules.gizmo_xp, rules.quest_caps
        extra = "his chip is gone" if "gizmo" in world.chips_given else "and a chip"
    else:
        xp, caps = rules.reward(bound=quest.deeds_left > 0)
        whose = "only you can do it" if quest.deeds_left else "anyone may do it first"
        extra = f"{quest.karma:+} karma; {whose}"
    pay = f"{2 * caps} caps as doubled by your Speech" if doubled else f"{caps} caps"
    return f"{quest_task(quest)} ({xp} XP, {pay}, {extra})"


def mob_text(card: MobCard) -> str:
    """Describe a mob's attack, and the XP for killing it."""
    return (
        f"{card.damage} damage, {chance_text(card.hits)} to hit, range {card.range}, {card.xp} XP"
    )


def item_text(name: str, hero: Hero, owned: bool = True) -> str:
    """Describe what an item would do for this hero now. One that is not `owned` has no wear."""
    item = hero.items[name]
    facts = [f"{what} {amount:+}" for what, amount in (*item.raises.items(), *item.helps.items())]
    if item.kind == "weapon":
        skill = hero.skills[item.skill]
        facts += [
            f"{attack_damage(item.damage, skill) + hero.boost('damage')} damage",
            f"{chance_text(hit_threshold(skill, hero.perception))} to hit",
            f"range {item.range}",
            f"{ATTACK_AP[item.skill]} AP",
        ]
        if item.skill == "explosives":
            facts.append("one use")
        if item.strength > (strength := hero.special["strength"]):
            facts.insert(0, f"too heavy for you (needs strength {item.strength}, not {strength})")
    elif item.kind == "mine":
        facts.append(f"your next trap deals {attack_damage(item.damage, hero.skills[item.skill])}")
    elif item.kind == "armour":
        wear = hero.wear.get(name, 0) if owned else 0
        points = f"{item.points - wear} of {item.points}" if wear else item.points
        facts.insert(0, f"{points} armour")
    elif len(item.effects) == 1:
        facts.append(_effect_text(item.effects[0], hero))
    elif item.effects:
        effects = " or ".join(_effect_text(effect, hero) for effect in item.effects)
        facts.append(f"a die picks {effects}")
    if (death := death_chance(item, hero)) > 0:
        facts.insert(0, f"{death:.0%} that it kills you")
    if item.kind == "drug" and not _at_addiction_limit(hero):
        limit = derived_stats.addiction_limit(hero.special["endurance"])
        facts.append(
            f"{_addiction_chance(hero):.0%} that your addiction rises to {hero.addiction + 1} "
            f"(over {limit} kills)"
        )
    if item.weight > 0:
        facts.append(f"weighs {item.weight}")
    return ", ".join(facts)


def death_chance(item: Item, hero: Hero) -> float:
    """Return the chance that taking a medicine or a drug kills the hero."""
    if not item.effects:
        return 0
    overdose = _addiction_chance(hero) if item.kind == "drug" and _at_addiction_limit(hero) else 0
    chances = [1 if _is_deadly(effect, hero) else overdose for effect in item.effects]
    return sum(chances) / len(chances)


def is_deadly_dose(hero: Hero, rads: int) -> bool:
    """Return whether so many more rads would kill the hero."""
    limit = derived_stats.radiation_limit(hero.special["endurance"])
    return not is_immune(hero) and hero.rads + rads > limit


def boost_text(name: str, amount: int) -> str:
    """Describe a timed bonus, such as "+3 AP"."""
    return "no rads" if name == "rad_proof" else f"{amount:+} {_BOOSTS.get(name, name)}"


def story_text(story_item: str) -> str:
    """Name a story item: a key, the broken chip or a water chip."""
    key = f"a key ({KEYS_FOR_A_CHIP} make a chip)"
    return {"key": key, "broken_chip": "the broken chip"}.get(story_item, "a water chip")


def chance_text(threshold: int, sides: int = 10) -> str:
    """Write as a percentage the chance that a die shows at most `threshold`."""
    return f"{max(threshold, 0) / sides:.0%}"


def check_choice(action: str, hero: Hero, skill: str, penalty: int = 0, ap: int = 0) -> Choice:
    """Return the `label` of a move that takes a skill check, and whether it is `futile`."""
    threshold = skill_checks.success_threshold(hero, skill, penalty)
    cost = f", {ap} AP" if ap > 0 else ""
    return {"label": f"{action} ({chance_text(threshold)}{cost})", "futile": threshold <= 0}


def offset_text(start: Square, end: Sequence[int]) -> str:
    """Write the offset from one square to another, such as "3 east, 1 north"."""
    east, south = end[0] - start[0], end[1] - start[1]
    legs = []
    if east:
        legs.append(f"{abs(east)} {'east' if east > 0 else 'west'}")
    if south:
        legs.append(f"{abs(south)} {'south' if south > 0 else 'north'}")
    return ", ".join(legs) or "here"


def _addiction_chance(hero: Hero) -> float:
    return 1 - derived_stats.drug_resistance(hero.special["endurance"]) / 30


def _at_addiction_limit(hero: Hero) -> bool:
    return hero.addiction >= derived_stats.addiction_limit(hero.special["endurance"])


def _is_deadly(effect: Effect, hero: Hero) -> bool:
    by_rads = is_deadly_dose(hero, effect.rads) and not effect.boosts.get("rad_proof")
    return by_rads or hero.hp + effect.hp <= 0


def _effect_text(effect: Effect, hero: Hero) -> str:
    facts = []
    if effect.hp:
        facts.append("full HP" if effect.hp >= hero.max_hp else f"{effect.hp:+} HP")
    if effect.rads:
        facts.append(f"{effect.rads:+} rads")
    for name, amount in effect.boosts.items():
        facts.append(f"{boost_text(name, amount)} for {BOOST_TURNS} turns")
    return " and ".join(facts)
