"""The heuristic's order of concerns. The first that has a move makes it."""

import numpy as np

from mutant_agents.wasteland import choices, fights, walking
from mutant_agents.wasteland.character import Character
from mutant_agents.wasteland.equipment import Equipment
from mutant_agents.wasteland.goals import BOLD_RISK, Goal, best_goal, chip_price, needs_doctor
from mutant_agents.wasteland.situation import Situation, Target
from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.wasteland import Rules, Seen
from mutant_env.wasteland.constants import BOSSES, DIRECTIONS
from mutant_env.wasteland.mechanics.skills import HEALED_HP, HEALED_RADS, REPAIRED, TALK_PENALTY
from mutant_env.wasteland.mechanics.trade import SHOPS
from mutant_env.wasteland.moves import ACTIONS

_REACHES = {"steal": 1, "buy": 1, "talk": 3}
_AT_HEEL, _KITS_KEPT = 2, 4096


class Heuristic(CheckedAgent):
    """It has no memory and uses no chance: the same observation gets the same move."""

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._rules = rules
        # Weighing up the pack is most of the work, and it seldom changes.
        self._kits: dict[object, Equipment] = {}

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = np.empty(len(masks), np.int64)
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            try:
                actions[row] = ACTIONS[decide(self.situation(observation, mask))]
            except (LookupError, ValueError, ZeroDivisionError) as error:
                raise InputError(f"row {row} is no observation of a seat to act") from error
            if not mask[actions[row]]:
                raise InputError(f"the mask in row {row} does not belong to its observation")
        return actions

    def situation(self, observation: Floats, mask: Masks) -> Situation:
        seen = Seen(observation)
        if (key := Character.key(seen)) not in self._kits:
            if len(self._kits) >= _KITS_KEPT:
                self._kits.clear()
            self._kits[key] = Equipment(Character(self._rules, seen))
        return Situation(seen, mask, self._kits[key])


def decide(now: Situation, goal: Goal | None = None) -> str:
    """The move towards this goal, or else towards the best."""
    if now.seen.phase != "act":
        return choices.choose(now)
    if now.table.companion_acts:
        return _as_companion(now) or "end"
    goal = goal or best_goal(now)
    return (
        _stay_alive(now)
        or _tend_pack(now)
        or _seize(now, goal)
        or (None if goal.place == "master" else fights.recruit_move(now))
        or _fight(now, goal)
        or _do_business(now, goal)
        or _recover(now, urgently=True)
        or _pursue(now, goal)
        or _recover(now, urgently=False)
        or "end"
    )


def _as_companion(now: Situation) -> str | None:
    enemies = fights.threats(now) + [t for t in now.targets if t.figure.hero and t.figure.has_chip]
    prey = [t for t in now.targets if t.figure.hostile and not fights.is_boss(t.figure)]
    if attack := fights.attack_easiest(now, enemies) or fights.attack_easiest(now, prey):
        return attack
    foe, hero = now.seen.bearing("foe"), now.seen.bearing("hero")
    if now.seen.sighting("foe").engaged:
        reach = max(follower.range for follower in now.party if follower.acting)
        return None if foe.distance <= reach else walking.step_towards(now, *foe.offset)
    if hero.distance > _AT_HEEL:
        return walking.step_towards(now, *hero.offset)
    on_a_site = now.seen.near("site", 0, 0)
    return now.first_legal(*(f"move {way}" for way in DIRECTIONS)) if on_a_site else None


def _stay_alive(now: Situation) -> str | None:
    danger = sum(fights.expected_damage(target.figure) for target in fights.threats(now))
    wounds, moves = now.me.max_hp - now.me.hp, []
    if now.me.hp <= max(1.5 * danger - now.me.armour / 2, 4):
        if wounds > 6:
            moves.append("use super_stimpak")
        if wounds > 3:
            moves.append("use stimpak")
    if now.spare_rads < 6:
        moves.append("use radaway")
    return now.first_legal(*moves)


def _tend_pack(now: Situation) -> str | None:
    if spare := now.kit.to_drop():
        return f"discard {spare}"
    better = now.kit.arsenal.firepower >= now.kit.arsenal.fists
    wanted = [*now.kit.weapons[: int(better)], *filter(None, [now.kit.armour])]
    return now.first_legal(*(f"use {name}" for name in wanted))


def _seize(now: Situation, goal: Goal) -> str | None:
    """A chip that is within reach."""
    hard = now.rules.hard
    moves = [] if now.me.chips else ["buy chip"]
    if now.can("use broken_chip") and now.hero.chance("repair", hard) and not now.me.chips:
        moves += [*_dose(now, "mentats", "checks"), "use broken_chip"]
    if goal.deed in _REACHES and now.seen.bearing(goal.place).distance <= _REACHES[goal.deed]:
        if goal.deed == "buy":
            if now.hero.caps < chip_price(now, goal.place):
                moves.append("barter")
        elif move := _aimed(now, goal):
            moves += [*(_dose(now, "mentats", "checks") if goal.place in BOSSES else ()), move]
    return now.first_legal(*moves)


def _fight(now: Situation, goal: Goal) -> str | None:
    if goal.deed == "attack" and goal.place != "foe" and (attack := _aimed(now, goal)):
        return now.first_legal(*_dose(now, "psycho", "damage"), *_dose(now, "jet", "ap"), attack)
    if now.me.chips or not (threats := fights.threats(now)) or goal.place == "carrier":
        return None
    risk = sum(fights.risk(now, target.figure) for target in threats)
    if risk > BOLD_RISK / 2 and now.hero.chance("speech", TALK_PENALTY):
        worst = sorted(threats, key=lambda target: -fights.expected_damage(target.figure))
        if talk := now.first_legal(*(f"talk {target.number}" for target in worst)):
            return talk
    nearest = now.seen.bearing(f"target_{threats[0].number}")
    if risk > 1.5 * BOLD_RISK and not (goal.deed == "attack" and goal.place in BOSSES):
        return _flee(now, threats)
    if attack := fights.attack_easiest(now, threats):
        return attack
    return walking.step_towards(now, *nearest.offset) if nearest.distance > now.me.range else "end"


def _flee(now: Situation, threats: list[Target]) -> str | None:
    """Away from the middle of them, and homewards if it can."""
    offsets = [now.seen.bearing(f"target_{threat.number}").offset for threat in threats]
    homes, away = now.seen.bearing("home").offset, []
    for them, home in zip(map(sum, zip(*offsets, strict=True)), homes, strict=True):
        away.append(-them if them else home)
    homeward = [step if step * home > 0 else 0 for step, home in zip(away, homes, strict=True)]
    east, south = homeward if any(homeward) else away
    return walking.step_towards(now, 9 * east, 9 * south) or "end"


def _do_business(now: Situation, goal: Goal) -> str | None:
    if not now.seen.near("site", 0, 0):
        return None
    for shop in filter(now.at, SHOPS):
        deal = [f"discard {name}" for name in now.kit.to_sell]
        deal += [f"buy {name}" for name in filter(None, [now.kit.to_buy(shop)])]
        if deal := list(filter(now.can, deal)):
            return now.first_legal("barter", *deal)
    free = any(map(now.at, ("cache", "lock", "strongroom", "computer", "recruit")))
    wanted = (goal.deed == "use" and now.at(goal.place)) or (now.at("doctor") and needs_doctor(now))
    if (free or wanted) and now.can("site"):
        doses = _dose(now, "mentats", "checks") if now.at("strongroom") else []
        return now.first_legal(*doses, "site")
    return None


def _recover(now: Situation, urgently: bool) -> str | None:
    """Urgently means before walking on. Otherwise it spends AP that are left over."""
    me, moves = now.me, []
    if urgently and me.chips:
        return None
    if now.hero.chance("medicine") >= (0.3 if urgently else 0.1) or me.hp <= me.max_hp / 3:
        if me.max_hp - me.hp >= (HEALED_HP if urgently else 1):
            moves.append("medicine wounds 0")
        if not urgently or now.spare_rads < 2 * HEALED_RADS:
            moves.append("medicine rads 0")
    if now.hero.chance("repair") >= (0.3 if urgently else 0.1):
        if me.weapon_wear >= (REPAIRED if urgently else 1):
            moves.append("repair weapon 0")
        if me.max_armour - me.armour >= (REPAIRED if urgently else 1):
            moves.append("repair armour 0")
    return now.first_legal(*moves)


def _pursue(now: Situation, goal: Goal) -> str | None:
    bearing = now.seen.bearing(goal.place)
    if goal.deed == "attack" and (attack := _aimed(now, goal)):
        return attack
    if bearing.distance <= (now.me.range if goal.deed == "attack" else _REACHES.get(goal.deed, 0)):
        # A rival who sneaks, or who is not among the nearest six, takes getting closer.
        aimless = goal.deed == "attack" and now.table.ap >= now.me.attack_ap
        if not (aimless and bearing.distance > 1):
            return None
    wary = goal.deed != "attack" and 0 < now.seen.bearing("foe").distance <= now.rules.sight + 1
    hunted = now.me.chips and any(t.figure.hero for t in now.targets) and now.table.ap <= 3
    moves = ["sneak"] if (wary or hunted) and now.hero.chance("sneak") >= 0.6 else []
    moves += _dose(now, "jet", "ap") if now.me.chips else []
    return now.first_legal(*moves) or walking.step_towards(now, *bearing.offset)


def _aimed(now: Situation, goal: Goal) -> str | None:
    """The goal's deed against its figure, if that is legal."""
    bearing = now.seen.bearing(goal.place)
    there = [t for t in now.targets if now.seen.bearing(f"target_{t.number}") == bearing]
    return now.first_legal(*(f"{goal.deed} {target.number}" for target in there))


def _dose(now: Situation, drug: str, boost: str) -> list[str]:
    return [f"use {drug}"] if now.hero.may_take(drug) and boost not in now.hero.boosts else []
