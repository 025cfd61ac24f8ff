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
    read_phase,
    read_round,
    read_side,
    subtract_cards,
    sum_cards,
    unseen_cards,
    wall_under_attack,
)
from mutant_env.arrays import Doubles, Floats, Masks, Record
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
from mutant_env.mutants.engine import wall_beaten_by
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.turn import may_push
from mutant_env.protocol import PASS


class Attack(NamedTuple):
    """The best push with one kind of card."""

    action: int
    chance: float
    gain: float


class Situation(NamedTuple):
    side: SideProgress
    hand: Cards
    walls: Cards
    threats: Cards
    attacks: tuple[Attack, Attack, Attack]


@helper
def choose_by_value(
    rules: Record, weights: Record, observation: Floats, mask: Masks, seed: int, scores: Doubles
) -> int:
    """The best legal action. Each legal action's score is left in `scores`."""
    phase, me = read_phase(observation), seat_view(observation, 0)
    side = read_side(rules, observation)
    none = Attack(PASS, 0.0, 0.0)
    attacks = (none, none, none)
    pushes = int(table_view(observation).pushes)
    if phase <= PUSH and may_push(rules, read_round(rules, observation), pushes):
        attacks = _best_attacks(rules, weights, observation, side, seed)
    now = Situation(
        side, known_hand(me), known_walls(me), known_threats(rules, observation), attacks
    )
    best = NONE
    for action in range(len(mask)):
        if mask[action]:
            scores[action] = _score(rules, weights, observation, now, phase, action, seed)
            if best == NONE or scores[action] > scores[best]:
                best = action
    return best


@helper
def _score(
    rules: Record,
    weights: Record,
    observation: Floats,
    now: Situation,
    phase: int,
    action: int,
    seed: int,
) -> float:
    if phase == PLACE:
        return _score_place(rules, weights, observation, now, action)
    if KIND_OF[action] == PASS_KIND:
        return (
            -WIN_VALUE if phase == MIX else 0.0
        )  # A mix costs nothing, and makes the others forget.
    if phase == MIX:
        walls = MIX_OF[action, HUMAN], MIX_OF[action, GHOUL], MIX_OF[action, FEV]
        hand = subtract_cards(sum_cards(now.hand, now.walls), walls)
        gumbel = -math.log(-math.log(action_noise(seed, action)))
        value = _value_after_mix(rules, weights, now, now.side, hand, walls)
        return float(value + abs(weights.bluff) * gumbel)
    if phase == PUSH:
        card = CARD_OF[action]
        if action != now.attacks[card].action:
            return -WIN_VALUE
        resting = value_at_turn_end(rules, weights, now.side, now.hand, now.walls, now.threats)
        return _push_gain(rules, weights, now, now.side, now.hand, now.walls, resting, card)
    if phase == ASSIST:
        return _score_assist(rules, weights, observation, now, CARD_OF[action])
    if phase == DISCARD:
        hand = add_card(now.hand, CARD_OF[action], -1)
        return position_value(rules, weights, now.side, hand, now.walls, now.threats)
    if phase == MAKE:
        # Draw on the vat with most to lose, unless a mutant drains it.
        fev = float(seat_view(observation, max(OFFSET_OF[action], 0)).fev)
        return 1 / (1 + fev) if rules.make_uses_all_fev else 1 + fev
    return 1.0  # Always patch.


@helper
def _score_place(
    rules: Record, weights: Record, observation: Floats, now: Situation, action: int
) -> float:
    side, hand, walls, bonus = now.side, now.hand, now.walls, 0.0
    card, offset = CARD_OF[action], OFFSET_OF[action]
    if KIND_OF[action] == LOAD:
        side, hand = (
            SideProgress(side.missing, side.fev + 1, side.mutants_needed),
            add_card(hand, FEV, -1),
        )
        bonus = -1e-3 * seat_view(observation, offset).fev  # Spread the risk of a spill.
    elif KIND_OF[action] == WALL:
        hand, missing = (
            add_card(hand, card, -1),
            missing_walls(rules, seat_view(observation, offset)),
        )
        if missing == side.missing:
            side = SideProgress(missing - 1, side.fev, side.mutants_needed)
        else:
            bonus = weights.side_wall - 1e-3 * missing
        if offset == 0:
            walls = add_card(walls, card, 1)
        else:
            bonus += weights.gift[card]
    if not rules.mixing:
        return _value_after_mix(rules, weights, now, side, hand, walls) + bonus
    cards, count, best = sum_cards(hand, walls), card_count(walls), -math.inf
    for humans in range(min(cards[HUMAN], count) + 1):
        rest = count - humans
        for ghouls in range(max(rest - cards[FEV], 0), min(cards[GHOUL], rest) + 1):
            mixed = humans, ghouls, rest - ghouls
            kept = subtract_cards(cards, mixed)
            best = max(best, _value_after_mix(rules, weights, now, side, kept, mixed))
    return best + bonus


@helper
def _value_after_mix(
    rules: Record, weights: Record, now: Situation, side: SideProgress, hand: Cards, walls: Cards
) -> float:
    resting = value_at_turn_end(rules, weights, side, hand, walls, now.threats)
    gain = 0.0
    for card in range(KINDS):
        if hand[card] > 0 and now.attacks[card].action != PASS:
            gain = max(gain, _push_gain(rules, weights, now, side, hand, walls, resting, card))
    return float(resting + weights.planned_push * gain)


@helper
def _push_gain(
    rules: Record,
    weights: Record,
    now: Situation,
    side: SideProgress,
    hand: Cards,
    walls: Cards,
    resting: float,
    card: int,
) -> float:
    """What the best push with this card gains over a pass, which is worth `resting`."""
    if resting == WIN_VALUE:
        return -WIN_VALUE
    attack = now.attacks[card]
    failed = value_at_turn_end(rules, weights, side, add_card(hand, card, -1), walls, now.threats)
    success = attack.gain + extra_place_value(rules, weights, side, hand)
    failure = failed - resting + weights.looking
    return float(attack.chance * success + (1 - attack.chance) * failure)


@helper
def _best_attacks(
    rules: Record, weights: Record, observation: Floats, side: SideProgress, seed: int
) -> tuple[Attack, Attack, Attack]:
    unseen, helped = unseen_cards(rules, observation), 0.0
    for offset in range(1, rules.players):
        view = seat_view(observation, offset)
        if rules.assisting and view.ally and view.hand_size > 0:
            helped = min(max(weights.help, 0.0), 1.0)
    human = ghoul = fev = Attack(PASS, 0.0, 0.0)
    first_slot = int(action_noise(seed, PASS) * SLOTS)
    for offset in range(1, rules.players):
        view = seat_view(observation, offset)
        if view.ally or missing_walls(rules, view) == rules.walls_per_vat:
            continue
        guess = hidden_wall_probabilities(rules, weights, view, unseen)
        damage = damage_value(rules, weights, observation, side, offset)
        pushes = moves.NEXT_BLOCK + (offset - 1) * moves.BLOCK_SIZE + moves.PUSH_IN_BLOCK
        for step in range(SLOTS):
            slot = (first_slot + step) % SLOTS
            if view.filled[slot]:
                chances = _wall_chances(view, slot, guess)
                human = _better(weights, human, HUMAN, pushes + slot, chances, helped, damage)
                ghoul = _better(weights, ghoul, GHOUL, pushes + slot, chances, helped, damage)
                fev = _better(weights, fev, FEV, pushes + slot, chances, helped, damage)
    return human, ghoul, fev


@helper
def _better(
    weights: Record,
    best: Attack,
    card: int,
    first_action: int,
    chances: Probabilities,
    helped: float,
    damage: float,
) -> Attack:
    chance = chances[wall_beaten_by(card)]
    chance += (1 - chance) * helped
    gain = damage * max(1 + weights.damage_by_card[card], 0.0)
    # A success also saves the card, which is worth about 1.
    if best.action == PASS or chance * (gain + 1) > best.chance * (best.gain + 1):
        return Attack(first_action + card * SLOTS, chance, gain)
    return best


@helper
def _wall_chances(view: Record, slot: int, guess: Probabilities) -> Probabilities:
    if view.known[slot]:
        face = view.face[slot]
        return 1.0 * (face[HUMAN] > 0), 1.0 * (face[GHOUL] > 0), 1.0 * (face[FEV] > 0)
    return guess


@helper
def _score_assist(
    rules: Record, weights: Record, observation: Floats, now: Situation, card: int
) -> float:
    offset, slot = wall_under_attack(rules, observation)
    view, pushed = seat_view(observation, offset), table_view(observation).push_card
    guess = hidden_wall_probabilities(rules, weights, view, unseen_cards(rules, observation))
    chances = _wall_chances(view, slot, guess)
    theirs = 0.0
    for other in range(KINDS):
        theirs += pushed[other] * chances[wall_beaten_by(other)]
    mine = (1 - pushed[card]) * chances[wall_beaten_by(card)]
    gain = damage_value(rules, weights, observation, now.side, offset) + weights.assisting
    kept = position_value(rules, weights, now.side, now.hand, now.walls, now.threats)
    lost = position_value(
        rules, weights, now.side, add_card(now.hand, card, -1), now.walls, now.threats
    )
    return float(mine * gain + (1 - mine - theirs) * (lost - kept) - 1e-6)
