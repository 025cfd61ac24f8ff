"""Choosing where to go. A goal's value follows from the hero's skills, so it plays to them."""

from collections.abc import Iterator
from typing import NamedTuple

from mutant_agents.wasteland import fights
from mutant_agents.wasteland.fights import TYPICAL_MOB, is_boss, risk
from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import START_SQUARES, distance
from mutant_env.wasteland.mechanics.trade import SHOPS

# Values are counted roughly in XP.
_CHIP_VALUE, _DEED_VALUE = 90, 7
# Steps that any goal costs besides the walk, so that a trifle underfoot does not always win.
_OVERHEAD_STEPS = 7
SAFE_RISK, BOLD_RISK = 0.6, 1.0


class Goal(NamedTuple):
    """A place to go to, the value of getting there, and what to do there."""

    # A row of the observation's bearings.
    place: str
    value: float
    # What to do there: use, trade, attack, steal, buy, talk or nothing.
    verb: str = "use"


def best_goal(situation: Situation) -> Goal:
    """Return the goal with the highest priority, or home if none has any."""
    best, best_priority = Goal("home", 0, ""), 0.0
    for goal in all_goals(situation):
        priority = goal_priority(situation, goal)
        if priority > best_priority:
            best, best_priority = goal, priority
    return best


def all_goals(situation: Situation) -> tuple[Goal, ...]:
    """Return every goal that the hero considers. With a chip, that is only home."""
    if situation.me.chips:
        return (Goal("home", _CHIP_VALUE, ""),)
    return (
        *_chip_goals(situation),
        *_boss_goals(situation),
        *_xp_goals(situation),
        *_town_goals(situation),
    )


def goal_priority(situation: Situation, goal: Goal) -> float:
    """Return a goal's value for each step that it costs, or 0 if its place is not known."""
    bearing = situation.seen.bearing(goal.place)
    if not bearing.known:
        return 0
    return goal.value / (bearing.distance + _OVERHEAD_STEPS)


def chip_price(situation: Situation, boss: str) -> int:
    """Return what a boss asks this hero for its chip, before barter."""
    if boss == "horrigan" and situation.hero.faction == "enclave":
        return situation.rules.chip_price // 2
    return situation.rules.chip_price


def _chip_goals(situation: Situation) -> Iterator[Goal]:
    """Yield the goals that lead to a chip without dealing with a boss."""
    hard = situation.rules.hard
    yield Goal("dropped", _CHIP_VALUE / 2, "")
    if (carrier := situation.seen.bearing("carrier")).known:
        east, south = carrier.offset
        x, y = situation.table.x, situation.table.y
        home = START_SQUARES[-1]
        head_start = distance((x + east, y + south), home) - distance((x, y), home)
        if carrier.distance <= situation.table.ap or head_start > 0:
            penalty = situation.rules.rival_penalty + hard
            can_steal = situation.hero.success_chance("steal", penalty) >= 0.3
            tried = "steal" in situation.seen.counts("tried")
            yield Goal("carrier", 2 * _CHIP_VALUE, "steal" if can_steal and not tried else "attack")
    if situation.hero.keeps_grenade and situation.me.level >= situation.rules.joining_level:
        yield Goal("bunker", _CHIP_VALUE)
    if situation.me.broken_chips and situation.hero.caps >= situation.rules.mend_price:
        yield Goal("harris", _CHIP_VALUE)
    lockpick_chance = situation.hero.success_chance("lockpick", hard)
    yield Goal("strongroom", _CHIP_VALUE * min(lockpick_chance, 0.4))
    if "gizmo" not in situation.hero.chips_given and not situation.me.paid_by_gizmo:
        if situation.me.dealt_with_master:
            yield Goal("gizmo", _CHIP_VALUE)
        elif situation.quest != "gizmo" and situation.hero.success_chance("speech", hard) >= 0.2:
            yield Goal("gizmo", _CHIP_VALUE / 4)


def _boss_goals(situation: Situation) -> Iterator[Goal]:
    """Yield the ways to buy from, rob, talk to or kill each boss."""
    hard = situation.rules.hard
    for name in ("horrigan", "wesker"):
        if not (boss := situation.seen.sighting(name)).has_chip:
            continue
        if not boss.hostile:
            haggles = situation.hero.success_chance("barter") >= 0.2
            affordable = situation.hero.caps >= chip_price(situation, name) // (2 if haggles else 1)
            if affordable and (name == "horrigan" or situation.me.karma > 0):
                yield Goal(name, 1.5 * _CHIP_VALUE, "buy")
            if (chance := situation.hero.success_chance("steal", hard)) >= 0.3:
                yield Goal(name, _CHIP_VALUE * chance, "steal")
        if risk(situation, boss) < BOLD_RISK:
            yield Goal(name, _CHIP_VALUE, "attack")
    if (master := situation.seen.sighting("master")).hp and not situation.me.dealt_with_master:
        wants_gizmos_chip = "gizmo" not in situation.hero.chips_given and situation.karma_goal < 0
        chip_value = _CHIP_VALUE / 2 if wants_gizmos_chip else 0
        may_talk = situation.quest == "gizmo" and not master.hostile
        if may_talk and (chance := situation.hero.success_chance("speech", hard)):
            yield Goal("master", 2 * chip_value * chance, "talk")
        if risk(situation, master) < (BOLD_RISK if chip_value else SAFE_RISK):
            yield Goal("master", master.xp + chip_value, "attack")


def _xp_goals(situation: Situation) -> Iterator[Goal]:
    """Yield the everyday sources of XP and loot: sites, exploring, weak mobs and quests."""
    rules = situation.rules
    loot_value = 3 + derived_stats.loot_drawn(situation.hero.special["luck"])

    def quest_value(deed: str) -> float:
        if situation.quest != deed:
            return 0.0
        return bound_deed_value(situation, situation.deeds_left) or _DEED_VALUE

    yield Goal("cache", loot_value + quest_value("cache"))
    value = rules.lock_xp + loot_value + quest_value("lock")
    yield Goal("lock", value * _check_discount(situation.hero.success_chance("lockpick")))
    value = rules.computer_xp + 3 + 6 * situation.me.keys + quest_value("hack")
    yield Goal("computer", value * _check_discount(situation.hero.success_chance("hacking")))
    bunker_bonus = 4 if situation.hero.keeps_grenade else 0
    yield Goal("frontier", 4 + quest_value("reveal") + bunker_bonus, "")
    foe = situation.seen.sighting("foe")
    if not is_boss(foe) and risk(situation, foe) < SAFE_RISK:
        foe = TYPICAL_MOB if foe.token else foe
        foe_loot = loot_value / 2 if foe.has_loot else 0
        yield Goal("foe", foe.xp + foe_loot + quest_value("kill"), "attack")
    if not situation.quest or (
        situation.quest != "gizmo" and not is_doable(situation, situation.quest)
    ):
        karma_bonus = 4 if situation.me.karma * situation.karma_goal <= 0 else 0
        speech_chance = situation.hero.success_chance("speech")
        yield Goal("quest", rules.quest_xp + 1 + karma_bonus + 3 * speech_chance)


def _town_goals(situation: Situation) -> Iterator[Goal]:
    """Yield the goals for trade, healing, companions, factions and the casino."""
    me = situation.me
    for shop in SHOPS:
        if situation.seen.bearing(shop).known:
            items, equipment = situation.hero.items, situation.equipment
            sale_proceeds = sum(items[name].price or 0 for name in equipment.to_sell) / 3
            purchase = equipment.to_buy(shop)
            purchase_value = equipment.item_value(purchase) if purchase else 0
            yield Goal(shop, (sale_proceeds + purchase_value) / 60, "trade")
    if needs_doctor(situation):
        yield Goal("doctor", 25 * (1 - me.hp / me.max_hp) + me.rads / 2)
    if me.companions < derived_stats.companion_slots(situation.hero.special["charisma"]):
        yield Goal("recruit", (14 + 8 * me.joining) * situation.hero.success_chance("speech"))
    for value, target in fights.companion_candidates(situation)[:1]:
        yield Goal(f"target_{target.number}", value, "talk")
    if not situation.hero.faction and me.level >= situation.rules.joining_level:
        yield Goal("bunker", 6)
        yield Goal("barracks", 6)
        if not situation.hero.keeps_grenade:
            yield Goal("ghoul_camp", 6)
            yield Goal("vat", 6)
    if (
        situation.hero.special["luck"] > 6
        and situation.hero.caps >= situation.rules.stake
        and situation.can("site")
    ):
        yield Goal("casino", 5 if situation.at("casino") else 0)


def needs_doctor(situation: Situation) -> bool:
    """Return whether the hero is badly hurt or irradiated, and can pay the doctor."""
    unwell = situation.me.hp <= situation.me.max_hp / 2 or situation.spare_rads < 8
    return unwell and situation.hero.caps >= situation.rules.doctor_price


def bound_deed_value(situation: Situation, deeds_left: int) -> float:
    """Return one deed's share of a bound quest's reward, or 0 for an unbound quest."""
    xp, caps = situation.rules.reward(bound=True)
    return (xp + caps / 100) / deeds_left if deeds_left else 0


def is_doable(situation: Situation, deed: str) -> bool:
    """Return whether a quest's deed can be done at a known place, with a fair chance."""
    place = {"kill": "foe", "hack": "computer", "reveal": "frontier"}.get(deed, deed)
    if deed == "disarm":
        return False
    skill = {"lock": "lockpick", "hack": "hacking"}.get(deed)
    if not situation.seen.bearing(place).known:
        return False
    return not skill or situation.hero.success_chance(skill) >= 0.3


def _check_discount(chance: float) -> float:
    """Return the share of a goal's value that is left, since a failed check costs a turn."""
    return 1.3 * chance
