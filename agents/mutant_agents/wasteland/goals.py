"""Where to go. A goal's worth follows from the hero's skills, which is how it plays to them."""

from collections.abc import Iterator
from typing import NamedTuple

from mutant_agents.wasteland import fights
from mutant_agents.wasteland.fights import TYPICAL_MOB, is_boss, risk
from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import START_SQUARES, distance
from mutant_env.wasteland.mechanics.trade import SHOPS

# Worth is counted roughly in XP.
_A_CHIP, _A_DEED = 90, 7
# Steps that any goal costs besides the walk, so that a trifle underfoot does not always win.
_OVERHEAD = 7
SAFE_RISK, BOLD_RISK = 0.6, 1.0


class Goal(NamedTuple):
    # A row of the observation's bearings.
    place: str
    worth: float
    # What to do there: use, trade, attack, steal, buy, talk or nothing.
    deed: str = "use"


def best_goal(now: Situation) -> Goal:
    best, most = Goal("home", 0, ""), 0.0
    for goal in all_goals(now):
        if (its := goal_priority(now, goal)) > most:
            best, most = goal, its
    return best


def all_goals(now: Situation) -> tuple[Goal, ...]:
    if now.me.chips:
        return (Goal("home", _A_CHIP, ""),)
    return *_chips(now), *_bosses(now), *_errands(now), *_services(now)


def goal_priority(now: Situation, goal: Goal) -> float:
    bearing = now.seen.bearing(goal.place)
    return bearing.known and goal.worth / (bearing.distance + _OVERHEAD)


def chip_price(now: Situation, boss: str) -> int:
    """Before barter."""
    return now.rules.chip_price // (2 if (boss, now.hero.faction) == ("horrigan", "enclave") else 1)


def _chips(now: Situation) -> Iterator[Goal]:
    hard = now.rules.hard
    yield Goal("dropped", _A_CHIP / 2, "")
    if (carrier := now.seen.bearing("carrier")).known:
        (east, south), x, y = carrier.offset, now.table.x, now.table.y
        home = START_SQUARES[-1]
        head_start = distance((x + east, y + south), home) - distance((x, y), home)
        if carrier.distance <= now.table.ap or head_start > 0:
            thieving = now.hero.chance("steal", now.rules.rival_penalty + hard) >= 0.3
            tried = "steal" in now.seen.counts("tried")
            yield Goal("carrier", 2 * _A_CHIP, "steal" if thieving and not tried else "attack")
    if now.hero.keeps_grenade and now.me.level >= now.rules.joining_level:
        yield Goal("bunker", _A_CHIP)
    if now.me.broken_chips and now.hero.caps >= now.rules.mend_price:
        yield Goal("harris", _A_CHIP)
    yield Goal("strongroom", _A_CHIP * min(now.hero.chance("lockpick", hard), 0.4))
    if "gizmo" not in now.hero.spent and not now.me.paid_by_gizmo:
        if now.me.dealt_with_master:
            yield Goal("gizmo", _A_CHIP)
        elif now.quest != "gizmo" and now.hero.chance("speech", hard) >= 0.2:
            yield Goal("gizmo", _A_CHIP / 4)


def _bosses(now: Situation) -> Iterator[Goal]:
    hard = now.rules.hard
    for name in ("horrigan", "wesker"):
        if not (boss := now.seen.sighting(name)).has_chip:
            continue
        if not boss.hostile:
            haggles = now.hero.chance("barter") >= 0.2
            affordable = now.hero.caps >= chip_price(now, name) // (2 if haggles else 1)
            if affordable and (name == "horrigan" or now.me.karma > 0):
                yield Goal(name, 1.5 * _A_CHIP, "buy")
            if (chance := now.hero.chance("steal", hard)) >= 0.3:
                yield Goal(name, _A_CHIP * chance, "steal")
        if risk(now, boss) < BOLD_RISK:
            yield Goal(name, _A_CHIP, "attack")
    if (master := now.seen.sighting("master")).hp and not now.me.dealt_with_master:
        chip = _A_CHIP / 2 if "gizmo" not in now.hero.spent and now.leaning < 0 else 0
        may_talk = now.quest == "gizmo" and not master.hostile
        if may_talk and (chance := now.hero.chance("speech", hard)):
            yield Goal("master", 2 * chip * chance, "talk")
        if risk(now, master) < (BOLD_RISK if chip else SAFE_RISK):
            yield Goal("master", master.xp + chip, "attack")


def _errands(now: Situation) -> Iterator[Goal]:
    rules = now.rules
    find = 3 + derived_stats.loot_drawn(now.hero.special["luck"])

    def quest(deed: str) -> float:
        if now.quest != deed:
            return 0.0
        return bound_deed_value(now, now.deeds_left) or _A_DEED

    yield Goal("cache", find + quest("cache"))
    worth = rules.lock_xp + find + quest("lock")
    yield Goal("lock", worth * _patience(now.hero.chance("lockpick")))
    worth = rules.computer_xp + 3 + 6 * now.me.keys + quest("hack")
    yield Goal("computer", worth * _patience(now.hero.chance("hacking")))
    yield Goal("frontier", 4 + quest("reveal") + 4 * now.hero.keeps_grenade, "")
    foe = now.seen.sighting("foe")
    if not is_boss(foe) and risk(now, foe) < SAFE_RISK:
        foe = TYPICAL_MOB if foe.token else foe
        yield Goal("foe", foe.xp + foe.has_loot * find / 2 + quest("kill"), "attack")
    if not now.quest or (now.quest != "gizmo" and not is_doable(now, now.quest)):
        urgent = now.me.karma * now.leaning <= 0
        yield Goal("quest", rules.quest_xp + 1 + 4 * urgent + 3 * now.hero.chance("speech"))


def _services(now: Situation) -> Iterator[Goal]:
    me = now.me
    for shop in SHOPS:
        if now.seen.bearing(shop).known:
            takings = sum(now.hero.items[name].price or 0 for name in now.kit.to_sell) / 3
            wish = now.kit.to_buy(shop)
            yield Goal(shop, (takings + (now.kit.worth(wish) if wish else 0)) / 60, "trade")
    if needs_doctor(now):
        yield Goal("doctor", 25 * (1 - me.hp / me.max_hp) + me.rads / 2)
    if me.companions < derived_stats.companion_slots(now.hero.special["charisma"]):
        yield Goal("recruit", (14 + 8 * me.joining) * now.hero.chance("speech"))
    for worth, target in fights.companion_candidates(now)[:1]:
        yield Goal(f"target_{target.number}", worth, "talk")
    if not now.hero.faction and me.level >= now.rules.joining_level:
        yield Goal("bunker", 6)
        yield Goal("barracks", 6)
        if not now.hero.keeps_grenade:
            yield Goal("ghoul_camp", 6)
            yield Goal("vat", 6)
    if now.hero.special["luck"] > 6 and now.hero.caps >= now.rules.stake and now.can("site"):
        yield Goal("casino", 5 * now.at("casino"))


def needs_doctor(now: Situation) -> bool:
    unwell = now.me.hp <= now.me.max_hp / 2 or now.spare_rads < 8
    return unwell and now.hero.caps >= now.rules.doctor_price


def bound_deed_value(now: Situation, deeds_left: int) -> float:
    """Its share of the reward. Nothing for a quest that is not bound."""
    xp, caps = now.rules.reward(bound=True)
    return (xp + caps / 100) / deeds_left if deeds_left else 0


def is_doable(now: Situation, deed: str) -> bool:
    """Whether a quest's deed can be done nearby."""
    place = {"kill": "foe", "hack": "computer", "reveal": "frontier"}.get(deed, deed)
    if deed == "disarm":
        return False
    skill = {"lock": "lockpick", "hack": "hacking"}.get(deed)
    return bool(now.seen.bearing(place).known) and (not skill or now.hero.chance(skill) >= 0.3)


def _patience(chance: float) -> float:
    """A failed check costs a turn of waiting."""
    return 1.3 * chance
