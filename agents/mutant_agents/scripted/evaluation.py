"""How `heuristic` values its own cards, hidden walls and the gain from a push.

Values are in cards; see weights.py. `threats` is what `known_threats` returns.
"""

import math

from mutant_agents.scripted.features import (
    Cards,
    SideProgress,
    add_card,
    card_count,
    fev_needed,
    known_hand,
    known_walls,
    missing_walls,
    observer_seat,
)
from mutant_agents.scripted.weights import BUILDING, EMPTY, LAST_WALL, LOADED
from mutant_env.arrays import Floats, Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import FEV, GHOUL, HUMAN, KINDS, MAKE, PLACE, SLOTS
from mutant_env.mutants.engine import beats
from mutant_env.mutants.observation.encoding import seat_view
from mutant_env.mutants.state import seat_at

WIN_VALUE = 100.0
Probabilities = tuple[float, float, float]


@helper
def side_stage(missing: int, fev: float) -> int:
    """Return the stage of a vat that lacks `missing` walls and holds `fev`."""
    if missing > 0:
        return BUILDING if missing > 1 else LAST_WALL
    return LOADED if fev > 0 else EMPTY


@helper
def value_at_turn_end(
    rules: Record, weights: Record, side: SideProgress, hand: Cards, walls: Cards, threats: Cards
) -> float:
    """Return the value of a position after the make phase, with a mutant made if one can be."""
    if side.fev == 0 or hand[HUMAN] == 0:
        return position_value(rules, weights, side, hand, walls, threats)
    if side.mutants_needed == 1:
        return WIN_VALUE
    fev = 0 if rules.make_uses_all_fev else side.fev - 1
    after = SideProgress(side.missing, fev, side.mutants_needed - 1, side.observer)
    value = position_value(rules, weights, after, add_card(hand, HUMAN, -1), walls, threats)
    return float(weights.mutant + value)


@helper
def position_value(
    rules: Record, weights: Record, side: SideProgress, hand: Cards, walls: Cards, threats: Cards
) -> float:
    """Return the value of the side's progress and of the observer's hand and walls."""
    stage = side_stage(side.missing, side.fev)
    useful_fev = min(side.fev, 1 if rules.make_uses_all_fev else side.mutants_needed)
    value = weights.stage[stage] - weights.wall * side.missing
    value += weights.fev * useful_fev + weights.stacked_fev * max(useful_fev - 1, 0)
    fev_to_come = side.mutants_needed - useful_fev
    useful = (side.mutants_needed, SLOTS + 1, fev_to_come)
    for card in range(KINDS):
        held = min(hand[card], useful[card])
        # Only a mix can take a card back out of a wall.
        stored = min(walls[card], useful[card] - held) * rules.mixing
        value += (
            weights.first_in_hand[stage, card] * (held > 0)
            + weights.more_in_hand[stage, card] * max(held - 1, 0)
            + weights.spare_in_hand[card] * (hand[card] - held)
            + weights.first_in_wall[stage, card] * (stored > 0)
            + weights.more_in_wall[stage, card] * max(stored - 1, 0)
            + weights.spare_in_wall[card] * (walls[card] - stored)
            + weights.same_walls * walls[card] * (walls[card] - 1)
            + weights.threatened_wall[card] * walls[card] * threats[card]
        )
    if rules.patching and hand[GHOUL] > 0:
        for card in range(KINDS):
            if has_flag(rules.patchable, card):
                value += weights.can_patch * walls[card]
    if card_count(hand) >= rules.hand_limit[side.observer] and not rules.draw_on_full_hand:
        value += weights.full_hand[stage]
    return float(value)


@helper
def known_threats(rules: Record, observation: Floats, observer: int) -> Cards:
    """Return, for each kind of wall, 1 if a known card of an opponent in reach beats it."""
    threats = (0, 0, 0)
    for offset in range(1, rules.players):
        if not has_flag(rules.reach[seat_at(rules, observer, offset)], observer):
            continue
        view = seat_view(observation, offset)
        for card in range(KINDS):
            if view.shown_cards[card] > 0 or view.hand[card] > 0:
                for wall in range(KINDS):
                    if beats(rules, card, wall) and threats[wall] == 0:
                        threats = add_card(threats, wall, 1)
    return threats


@helper
def probability_of_kinds(probabilities: Probabilities, kinds: int) -> float:
    """Return the probability that a wall is one of the kinds in a bitmask."""
    total = 0.0
    for wall in range(KINDS):
        if has_flag(kinds, wall):
            total += probabilities[wall]
    return total


@helper
def hidden_wall_probabilities(
    rules: Record, weights: Record, view: Record, seat: int, unseen: Cards
) -> Probabilities:
    """Return the probability of each kind for a wall of this seat that the observer cannot see."""
    finished = missing_walls(rules, view, seat) == 0
    humans = _wall_weight(
        weights, view, finished, unseen, HUMAN, weights.did_not_make * view.passed[MAKE]
    )
    ghouls = _wall_weight(weights, view, finished, unseen, GHOUL, 0.0)
    fev = _wall_weight(
        weights, view, finished, unseen, FEV, weights.did_not_load * view.passed[PLACE]
    )
    total = humans + ghouls + fev + 1e-12
    return humans / total, ghouls / total, fev / total


@helper
def _wall_weight(
    weights: Record, view: Record, finished: bool, unseen: Cards, card: int, log_odds_shift: float
) -> float:
    """Return the unnormalised probability that a hidden wall is this kind of card."""
    if unseen[card] <= 0:
        return 0.0
    unlocated = max(view.shown_cards[card] - known_hand(view)[card] - known_walls(view)[card], 0)
    return math.exp(
        weights.wall_odds[int(finished), card]
        + weights.counting * math.log(unseen[card])
        + weights.remembered[card] * min(unlocated, SLOTS)
        + log_odds_shift
    )


@helper
def damage_value(
    rules: Record, weights: Record, observation: Floats, side: SideProgress, offset: int
) -> float:
    """Return the value to the observer of felling a wall of the opponent at `offset`."""
    observer = observer_seat(rules, observation)
    seat, view = seat_at(rules, observer, offset), seat_view(observation, offset)
    score, opposing_sides = 0.0, 0
    for other in range(rules.players):
        other_side = rules.side[seat_at(rules, observer, other)]
        opposing_sides = max(opposing_sides, other_side)
        score += seat_view(observation, other).mutants * (other_side == rules.side[seat])
    stage = side_stage(missing_walls(rules, view, seat), view.fev)
    exponent = (
        weights.damage[stage]
        + weights.damage_a_fev * min(view.fev, 3)
        + weights.damage_by_score * score / rules.goal[seat]
        + weights.damage_by_own_score * (1 - side.mutants_needed / rules.goal[observer])
        + weights.damage_by_own_stage[side_stage(side.missing, side.fev)]
        + weights.damage_by_crowd * math.log(opposing_sides)
        + weights.damage_by_distance * (offset - 1) / rules.players
    )
    if score + 1 >= rules.goal[seat] and stage >= EMPTY:
        exponent += weights.damage_at_match_point[stage - EMPTY]
    return math.exp(exponent)


@helper
def extra_place_value(rules: Record, weights: Record, side: SideProgress, hand: Cards) -> float:
    """Return the value of the further place phase that a successful push earns."""
    can_place = side.missing > 0 or (hand[FEV] > 0 and fev_needed(rules, side) > 0)
    return float(weights.extra_lap[side_stage(side.missing, side.fev)] * can_place)
