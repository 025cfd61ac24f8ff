"""`heuristic`: it looks ahead to the end of its turn, and takes the best expected value."""

import math
from typing import NamedTuple

from mutant_agents.scripted.evaluation import (
    WIN_VALUE,
    Probabilities,
    damage_value,
    extra_place_value,
    hidden_wall_probabilities,
    known_threats,
    position_value,
    probability_of_kinds,
    value_at_turn_end,
)
from mutant_agents.scripted.features import (
    Cards,
    SideProgress,
    action_noise,
    add_card,
    card_count,
    known_hand,
    known_walls,
    missing_walls,
    mix_cost,
    read_phase,
    read_round,
    read_side,
    subtract_cards,
    sum_cards,
    unseen_cards,
    wall_under_attack,
)
from mutant_env.arrays import Doubles, Floats, Masks, Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import (
    ASSIST,
    DISCARD,
    FEV,
    GHOUL,
    HUMAN,
    KINDS,
    LOAD,
    MAKE,
    MIX,
    NONE,
    PASS_KIND,
    PLACE,
    PUSH,
    SLOTS,
    WALL,
)
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.state import seat_at
from mutant_env.mutants.turn import may_push
from mutant_env.protocol import PASS


class Attack(NamedTuple):
    """The best push with one kind of card: its action, chance of success and gain if it does."""

    action: int
    probability: float
    gain: float


class TargetWall(NamedTuple):
    """A wall to push: the action with a Human, the chance of each kind, and the gain from it."""

    first_action: int
    probabilities: Probabilities
    damage: float


class Situation(NamedTuple):
    """What the observer knows at this decision, computed once for all of its actions."""

    side: SideProgress
    hand: Cards
    walls: Cards
    threats: Cards
    attacks: tuple[Attack, Attack, Attack]


@helper
def choose_by_value(
    rules: Record, weights: Record, observation: Floats, mask: Masks, seed: int, scores: Doubles
) -> int:
    """Return the best legal action, and write each legal action's score into `scores`."""
    phase, observer_view = read_phase(observation), seat_view(observation, 0)
    side = read_side(rules, observation)
    no_attack = Attack(PASS, 0.0, 0.0)
    attacks = (no_attack, no_attack, no_attack)
    pushes = int(table_view(observation).pushes)
    if phase <= PUSH and may_push(rules, read_round(rules, observation), pushes):
        attacks = _best_attacks(rules, weights, observation, side, seed)
    situation = Situation(
        side,
        known_hand(observer_view),
        known_walls(observer_view),
        known_threats(rules, observation, side.observer),
        attacks,
    )
    best = NONE
    for action in range(len(mask)):
        if mask[action]:
            scores[action] = _score(rules, weights, observation, situation, phase, action, seed)
            if best == NONE or scores[action] > scores[best]:
                best = action
    return best


@helper
def _score(
    rules: Record,
    weights: Record,
    observation: Floats,
    situation: Situation,
    phase: int,
    action: int,
    seed: int,
) -> float:
    if phase == PLACE:
        return _score_place(rules, weights, observation, situation, action)
    if KIND_OF[action] == PASS_KIND:
        return _score_not_mixing(rules, weights, situation) if phase == MIX else 0.0
    if phase == MIX:
        walls = MIX_OF[action, HUMAN], MIX_OF[action, GHOUL], MIX_OF[action, FEV]
        hand = subtract_cards(sum_cards(situation.hand, situation.walls), walls)
        gumbel = -math.log(-math.log(action_noise(seed, action)))
        value = _value_after_mix(rules, weights, situation, situation.side, hand, walls)
        return float(value + abs(weights.bluff) * gumbel)
    if phase == PUSH:
        card = CARD_OF[action]
        if action != situation.attacks[card].action:
            return -WIN_VALUE
        pass_value = value_at_turn_end(
            rules, weights, situation.side, situation.hand, situation.walls, situation.threats
        )
        return _push_gain(
            rules,
            weights,
            situation,
            situation.side,
            situation.hand,
            situation.walls,
            pass_value,
            card,
        )
    if phase == ASSIST:
        return _score_assist(rules, weights, observation, situation, CARD_OF[action])
    if phase == DISCARD:
        hand = add_card(situation.hand, CARD_OF[action], -1)
        return position_value(
            rules, weights, situation.side, hand, situation.walls, situation.threats
        )
    if phase == MAKE:
        # Draw on the vat with most to lose, unless a mutant drains it.
        fev = float(seat_view(observation, max(OFFSET_OF[action], 0)).fev)
        return 1 / (1 + fev) if rules.make_uses_all_fev else 1 + fev
    return 1.0  # Always patch.


@helper
def _score_not_mixing(rules: Record, weights: Record, situation: Situation) -> float:
    side = situation.side
    cost = mix_cost(rules, side.observer)
    if cost == 0:
        return -WIN_VALUE  # A free mix can keep the same cards, and makes the others forget them.
    return cost + _value_after_mix(rules, weights, situation, side, situation.hand, situation.walls)


@helper
def _score_place(
    rules: Record, weights: Record, observation: Floats, situation: Situation, action: int
) -> float:
    """Score a place action by the value of the best mix that can follow it."""
    side, hand, walls, bonus = situation.side, situation.hand, situation.walls, 0.0
    card, offset = CARD_OF[action], OFFSET_OF[action]
    if KIND_OF[action] == LOAD:
        side = SideProgress(side.missing, side.fev + 1, side.mutants_needed, side.observer)
        hand = add_card(hand, FEV, -1)
        bonus = -1e-3 * seat_view(observation, offset).fev  # Spread the risk of a spill.
    elif KIND_OF[action] == WALL:
        hand = add_card(hand, card, -1)
        owner = seat_at(rules, side.observer, offset)
        missing = missing_walls(rules, seat_view(observation, offset), owner)
        if missing == side.missing:
            side = SideProgress(missing - 1, side.fev, side.mutants_needed, side.observer)
        else:
            bonus = weights.side_wall - 1e-3 * missing
        if offset == 0:
            walls = add_card(walls, card, 1)
        else:
            bonus += weights.gift[card]
    if not rules.mixing:
        return _value_after_mix(rules, weights, situation, side, hand, walls) + bonus
    cards, count, best = sum_cards(hand, walls), card_count(walls), -math.inf
    for humans in range(min(cards[HUMAN], count) + 1):
        rest = count - humans
        for ghouls in range(max(rest - cards[FEV], 0), min(cards[GHOUL], rest) + 1):
            mixed = humans, ghouls, rest - ghouls
            kept = subtract_cards(cards, mixed)
            best = max(best, _value_after_mix(rules, weights, situation, side, kept, mixed))
    return best + bonus


@helper
def _value_after_mix(
    rules: Record,
    weights: Record,
    situation: Situation,
    side: SideProgress,
    hand: Cards,
    walls: Cards,
) -> float:
    """Return the value of this hand and these walls, with the best push that they allow."""
    pass_value = value_at_turn_end(rules, weights, side, hand, walls, situation.threats)
    gain = 0.0
    for card in range(KINDS):
        if hand[card] > 0 and situation.attacks[card].action != PASS:
            gain = max(
                gain, _push_gain(rules, weights, situation, side, hand, walls, pass_value, card)
            )
    return float(pass_value + weights.planned_push * gain)


@helper
def _push_gain(
    rules: Record,
    weights: Record,
    situation: Situation,
    side: SideProgress,
    hand: Cards,
    walls: Cards,
    pass_value: float,
    card: int,
) -> float:
    """Return what the best push with this card gains over a pass, which is worth `pass_value`."""
    if pass_value == WIN_VALUE:
        return -WIN_VALUE
    attack = situation.attacks[card]
    failed = value_at_turn_end(
        rules, weights, side, add_card(hand, card, -1), walls, situation.threats
    )
    success = attack.gain + extra_place_value(rules, weights, side, hand)
    failure = failed - pass_value + weights.looking
    return float(attack.probability * success + (1 - attack.probability) * failure)


@helper
def _best_attacks(
    rules: Record, weights: Record, observation: Floats, side: SideProgress, seed: int
) -> tuple[Attack, Attack, Attack]:
    """Return the best push with each kind of card, whether or not the hand holds it."""
    unseen, assist_probability = unseen_cards(rules, observation), 0.0
    for offset in range(1, rules.players):
        view = seat_view(observation, offset)
        if rules.assisting and view.ally and view.hand_size > 0:
            assist_probability = min(max(weights.help, 0.0), 1.0)
    human = ghoul = fev = Attack(PASS, 0.0, 0.0)
    first_slot = int(action_noise(seed, PASS) * SLOTS)
    for offset in range(1, rules.players):
        view, seat = seat_view(observation, offset), seat_at(rules, side.observer, offset)
        in_reach = has_flag(rules.reach[side.observer], seat)
        if not in_reach or missing_walls(rules, view, seat) == rules.walls_per_vat[seat]:
            continue
        hidden_probabilities = hidden_wall_probabilities(rules, weights, view, seat, unseen)
        damage = damage_value(rules, weights, observation, side, offset)
        pushes = moves.NEXT_BLOCK + (offset - 1) * moves.BLOCK_SIZE + moves.PUSH_IN_BLOCK
        for step in range(SLOTS):
            slot = (first_slot + step) % SLOTS
            if view.filled[slot]:
                probabilities = _wall_probabilities(view, slot, hidden_probabilities)
                wall = TargetWall(pushes + slot, probabilities, damage)
                human = _better_attack(rules, weights, human, HUMAN, wall, assist_probability)
                ghoul = _better_attack(rules, weights, ghoul, GHOUL, wall, assist_probability)
                fev = _better_attack(rules, weights, fev, FEV, wall, assist_probability)
    return human, ghoul, fev


@helper
def _better_attack(
    rules: Record,
    weights: Record,
    best: Attack,
    card: int,
    wall: TargetWall,
    assist_probability: float,
) -> Attack:
    """Return the better of `best` and a push with `card` at this wall."""
    probability = probability_of_kinds(wall.probabilities, rules.beats[card])
    probability += (1 - probability) * assist_probability
    gain = wall.damage * max(1 + weights.damage_by_card[card], 0.0)
    # A success also saves the card, which is worth about 1.
    if best.action == PASS or probability * (gain + 1) > best.probability * (best.gain + 1):
        return Attack(wall.first_action + card * SLOTS, probability, gain)
    return best


@helper
def _wall_probabilities(
    view: Record, slot: int, hidden_probabilities: Probabilities
) -> Probabilities:
    if view.known[slot]:
        face = view.face[slot]
        return 1.0 * (face[HUMAN] > 0), 1.0 * (face[GHOUL] > 0), 1.0 * (face[FEV] > 0)
    return hidden_probabilities


@helper
def _score_assist(
    rules: Record, weights: Record, observation: Floats, situation: Situation, card: int
) -> float:
    offset, slot = wall_under_attack(rules, observation)
    view, pushed = seat_view(observation, offset), table_view(observation).push_card
    seat = seat_at(rules, situation.side.observer, offset)
    hidden_probabilities = hidden_wall_probabilities(
        rules, weights, view, seat, unseen_cards(rules, observation)
    )
    probabilities = _wall_probabilities(view, slot, hidden_probabilities)
    felled_anyway = 0
    for other in range(KINDS):
        if pushed[other]:
            felled_anyway = rules.beats[other]
    push_succeeds = probability_of_kinds(probabilities, felled_anyway)
    assist_succeeds = probability_of_kinds(probabilities, rules.beats[card] & ~felled_anyway)
    gain = damage_value(rules, weights, observation, situation.side, offset) + weights.assisting
    value_if_kept = position_value(
        rules, weights, situation.side, situation.hand, situation.walls, situation.threats
    )
    value_if_lost = position_value(
        rules,
        weights,
        situation.side,
        add_card(situation.hand, card, -1),
        situation.walls,
        situation.threats,
    )
    return float(
        assist_succeeds * gain
        + (1 - assist_succeeds - push_succeeds) * (value_if_lost - value_if_kept)
        - 1e-6
    )
