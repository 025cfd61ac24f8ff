"""The heuristic agent: a list of behaviours by priority, of which the first with a move plays."""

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

_VERB_RANGES = {"steal": 1, "buy": 1, "talk": 3}
_FOLLOW_DISTANCE, _EQUIPMENT_CACHE_SIZE = 2, 4096


class Heuristic(CheckedAgent):
    """A hand-written Wasteland agent.

    It has no memory and uses no chance, so the same observation always gets the same move.
    """

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._rules = rules
        # Valuing the pack is most of the work, and the pack seldom changes.
        self._equipment_cache: dict[object, Equipment] = {}

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return an action for each row, and refuse a row that is no decision."""
        actions = np.empty(len(masks), np.int64)
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            try:
                actions[row] = ACTIONS[decide(self.read_situation(observation, mask))]
            except (LookupError, ValueError, ZeroDivisionError) as error:
                raise InputError(f"row {row} is no observation of a seat to act") from error
            if not mask[actions[row]]:
                raise InputError(f"the mask in row {row} does not belong to its observation")
        return actions

    def read_situation(self, observation: Floats, mask: Masks) -> Situation:
        """Decode one observation and its mask."""
        seen = Seen(observation)
        if (key := Character.cache_key(seen)) not in self._equipment_cache:
            if len(self._equipment_cache) >= _EQUIPMENT_CACHE_SIZE:
                self._equipment_cache.clear()
            self._equipment_cache[key] = Equipment(Character(self._rules, seen))
        return Situation(seen, mask, self._equipment_cache[key])


def decide(situation: Situation, goal: Goal | None = None) -> str:
    """Return the heuristic's move when it pursues `goal`, or by default the best goal."""
    if situation.seen.phase != "act":
        return choices.choose(situation)
    if situation.table.companion_acts:
        return _companion_move(situation) or "end"
    goal = goal or best_goal(situation)
    return (
        _emergency_heal(situation)
        or _manage_pack(situation)
        or _take_chip(situation, goal)
        or (None if goal.place == "master" else fights.recruit_move(situation))
        or _fight(situation, goal)
        or _use_site(situation, goal)
        or _recover(situation, urgently=True)
        or _pursue(situation, goal)
        or _recover(situation, urgently=False)
        or "end"
    )


def _companion_move(situation: Situation) -> str | None:
    """Return a companion's move: attack, close in on a foe, follow the hero, or clear a site."""
    enemies = fights.threats(situation) + [
        target for target in situation.targets if target.figure.hero and target.figure.has_chip
    ]
    prey = [
        target
        for target in situation.targets
        if target.figure.hostile and not fights.is_boss(target.figure)
    ]
    for targets in (enemies, prey):
        if attack := fights.attack_easiest(situation, targets):
            return attack
    foe = situation.seen.bearing("foe")
    hero = situation.seen.bearing("hero")
    if situation.seen.sighting("foe").engaged:
        reach = max(follower.range for follower in situation.party if follower.acting)
        return None if foe.distance <= reach else walking.step_towards(situation, *foe.offset)
    if hero.distance > _FOLLOW_DISTANCE:
        return walking.step_towards(situation, *hero.offset)
    if situation.seen.near("site", 0, 0):
        return situation.first_legal(*(f"move {direction}" for direction in DIRECTIONS))
    return None


def _emergency_heal(situation: Situation) -> str | None:
    """Return a move that takes a medicine, if wounds or rads could soon kill the hero."""
    danger = sum(fights.expected_damage(target.figure) for target in fights.threats(situation))
    wounds = situation.me.max_hp - situation.me.hp
    moves = []
    if situation.me.hp <= max(1.5 * danger - situation.me.armour / 2, 4):
        if wounds > 6:
            moves.append("use super_stimpak")
        if wounds > 3:
            moves.append("use stimpak")
    if situation.spare_rads < 6:
        moves.append("use radaway")
    return situation.first_legal(*moves)


def _manage_pack(situation: Situation) -> str | None:
    """Return a move that drops excess weight, or equips the best weapon or armour."""
    equipment = situation.equipment
    if spare := equipment.to_drop():
        return f"discard {spare}"
    best_items = []
    if equipment.arsenal.firepower >= equipment.arsenal.fists:
        best_items += equipment.weapons[:1]
    if equipment.armour:
        best_items.append(equipment.armour)
    return situation.first_legal(*(f"use {name}" for name in best_items))


def _take_chip(situation: Situation, goal: Goal) -> str | None:
    """Return a move that buys, mends, steals or talks for a goal that is within reach."""
    hard = situation.rules.hard
    moves = [] if situation.me.chips else ["buy chip"]
    if (
        situation.can("use broken_chip")
        and situation.hero.success_chance("repair", hard)
        and not situation.me.chips
    ):
        moves += [*_drug_moves(situation, "mentats", "checks"), "use broken_chip"]
    if (
        goal.verb in _VERB_RANGES
        and situation.seen.bearing(goal.place).distance <= _VERB_RANGES[goal.verb]
    ):
        if goal.verb == "buy":
            if situation.hero.caps < chip_price(situation, goal.place):
                moves.append("barter")
        elif move := _targeted_move(situation, goal):
            if goal.place in BOSSES:
                moves += _drug_moves(situation, "mentats", "checks")
            moves.append(move)
    return situation.first_legal(*moves)


def _fight(situation: Situation, goal: Goal) -> str | None:
    """Return an attack on the goal, or an answer to threats: talk, flee, attack or approach."""
    if (
        goal.verb == "attack"
        and goal.place != "foe"
        and (attack := _targeted_move(situation, goal))
    ):
        return situation.first_legal(
            *_drug_moves(situation, "psycho", "damage"),
            *_drug_moves(situation, "jet", "ap"),
            attack,
        )
    if situation.me.chips or goal.place == "carrier":
        return None
    threats = fights.threats(situation)
    if not threats:
        return None
    risk = sum(fights.risk(situation, target.figure) for target in threats)
    if risk > BOLD_RISK / 2 and situation.hero.success_chance("speech", TALK_PENALTY):
        worst = sorted(threats, key=lambda target: -fights.expected_damage(target.figure))
        if talk := situation.first_legal(*(f"talk {target.number}" for target in worst)):
            return talk
    nearest = situation.seen.bearing(f"target_{threats[0].number}")
    if risk > 1.5 * BOLD_RISK and not (goal.verb == "attack" and goal.place in BOSSES):
        return _flee(situation, threats)
    if attack := fights.attack_easiest(situation, threats):
        return attack
    if nearest.distance > situation.me.range:
        return walking.step_towards(situation, *nearest.offset)
    return "end"


def _flee(situation: Situation, threats: list[Target]) -> str | None:
    """Return a step away from the middle of the threats, homewards if it can."""
    offsets = [situation.seen.bearing(f"target_{threat.number}").offset for threat in threats]
    home_offset = situation.seen.bearing("home").offset
    away = []
    for to_enemies, home in zip(map(sum, zip(*offsets, strict=True)), home_offset, strict=True):
        away.append(-to_enemies if to_enemies else home)
    homeward = [
        step if step * home > 0 else 0 for step, home in zip(away, home_offset, strict=True)
    ]
    east, south = homeward if any(homeward) else away
    return walking.step_towards(situation, 9 * east, 9 * south) or "end"


def _use_site(situation: Situation, goal: Goal) -> str | None:
    """Return a move that trades at or uses the site underfoot, if that is worthwhile."""
    if not situation.seen.near("site", 0, 0):
        return None
    for shop in filter(situation.at, SHOPS):
        trades = [f"discard {name}" for name in situation.equipment.to_sell]
        if purchase := situation.equipment.to_buy(shop):
            trades.append(f"buy {purchase}")
        if trades := list(filter(situation.can, trades)):
            return situation.first_legal("barter", *trades)
    is_free = any(map(situation.at, ("cache", "lock", "strongroom", "computer", "recruit")))
    is_goal = goal.verb == "use" and situation.at(goal.place)
    needs_cure = situation.at("doctor") and needs_doctor(situation)
    if (is_free or is_goal or needs_cure) and situation.can("site"):
        doses = _drug_moves(situation, "mentats", "checks") if situation.at("strongroom") else []
        return situation.first_legal(*doses, "site")
    return None


def _recover(situation: Situation, urgently: bool) -> str | None:
    """Return a Medicine or Repair move.

    An urgent one comes before walking on. Any other spends AP that are left over.
    """
    me = situation.me
    moves = []
    if urgently and me.chips:
        return None
    min_chance = 0.3 if urgently else 0.1
    if situation.hero.success_chance("medicine") >= min_chance or me.hp <= me.max_hp / 3:
        if me.max_hp - me.hp >= (HEALED_HP if urgently else 1):
            moves.append("medicine wounds 0")
        if not urgently or situation.spare_rads < 2 * HEALED_RADS:
            moves.append("medicine rads 0")
    if situation.hero.success_chance("repair") >= min_chance:
        if me.weapon_wear >= (REPAIRED if urgently else 1):
            moves.append("repair weapon 0")
        if me.max_armour - me.armour >= (REPAIRED if urgently else 1):
            moves.append("repair armour 0")
    return situation.first_legal(*moves)


def _pursue(situation: Situation, goal: Goal) -> str | None:
    """Return a move that attacks the goal or gets nearer to it."""
    bearing = situation.seen.bearing(goal.place)
    if goal.verb == "attack" and (attack := _targeted_move(situation, goal)):
        return attack
    reach = situation.me.range if goal.verb == "attack" else _VERB_RANGES.get(goal.verb, 0)
    if bearing.distance <= reach:
        # A rival who sneaks, or who is not among the nearest six, takes getting closer.
        cannot_target = goal.verb == "attack" and situation.table.ap >= situation.me.attack_ap
        if not (cannot_target and bearing.distance > 1):
            return None
    wary = (
        goal.verb != "attack"
        and 0 < situation.seen.bearing("foe").distance <= situation.rules.sight + 1
    )
    hunted = (
        situation.me.chips
        and any(target.figure.hero for target in situation.targets)
        and situation.table.ap <= 3
    )
    moves = ["sneak"] if (wary or hunted) and situation.hero.success_chance("sneak") >= 0.6 else []
    if situation.me.chips:
        moves += _drug_moves(situation, "jet", "ap")
    return situation.first_legal(*moves) or walking.step_towards(situation, *bearing.offset)


def _targeted_move(situation: Situation, goal: Goal) -> str | None:
    """Return the goal's verb against its figure, if that is legal."""
    bearing = situation.seen.bearing(goal.place)
    matches = [
        target
        for target in situation.targets
        if situation.seen.bearing(f"target_{target.number}") == bearing
    ]
    return situation.first_legal(*(f"{goal.verb} {target.number}" for target in matches))


def _drug_moves(situation: Situation, drug: str, boost: str) -> list[str]:
    """Return the move that takes a drug, unless that is unsafe or its boost is active."""
    if situation.hero.may_take(drug) and boost not in situation.hero.boosts:
        return [f"use {drug}"]
    return []
