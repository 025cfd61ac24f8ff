"""`builder` and `raider`. They build alike, and differ in when they push."""

from mutant_agents.scripted import reading
from mutant_env.arrays import Floats, Masks, Record
from mutant_env.compiling import helper
from mutant_env.mutants import words
from mutant_env.mutants.engine import wall_beaten_by
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.observation import seat_view, table_view

# A pass scores 0.
NEVER = -1.0


@helper
def choose_simply(rules: Record, observation: Floats, mask: Masks, seed: int, raids: bool) -> int:
    side = reading.read_side(rules, observation)
    hand = reading.hand_of(seat_view(observation, 0))
    best, best_score = 0, -1e9
    for action in range(len(mask)):
        if mask[action]:
            score = _score(rules, observation, side, hand, action, raids)
            score += 1e-3 * reading.chance_of(seed, action)
            if score > best_score:
                best, best_score = action, score
    return best


@helper
def _score(
    rules: Record,
    observation: Floats,
    side: reading.Side,
    hand: reading.Cards,
    action: int,
    raids: bool,
) -> float:
    kind, card = KIND_OF[action], CARD_OF[action]
    if kind == words.PASSING:
        return 0.0
    if kind == words.MIX:
        chosen = MIX_OF[action, words.HUMAN], MIX_OF[action, words.GHOUL], MIX_OF[action, words.FEV]
        cards = reading.together(hand, reading.walls_of(seat_view(observation, 0)))
        return 1 + _worth(rules, side, reading.without(cards, chosen))
    if kind == words.LOAD:
        return (
            20.0
            if reading.fev_wanted(rules, side) > 0 or reading.size(hand) >= rules.hand_limit
            else NEVER
        )
    if kind not in (words.WALL, words.PUSH, words.ASSIST, words.DISCARD):
        return 1.0  # Always make, and always patch.
    cost = _worth(rules, side, hand) - _worth(rules, side, reading.add(hand, card, -1))
    if kind == words.DISCARD:
        return -cost
    if kind == words.WALL:
        missing = reading.missing_walls(rules, seat_view(observation, OFFSET_OF[action]))
        needed = missing == side.missing or card == words.GHOUL or _is_useless(rules, side, hand)
        return 15 - missing - cost / 10 if needed else NEVER
    if kind == words.PUSH:
        offset, slot = OFFSET_OF[action], SLOT_OF[action]
    else:
        offset, slot = reading.wall_under_attack(rules, observation)
        if table_view(observation).push_card[card]:
            return NEVER
    return _score_attack(rules, side, hand, card, cost, seat_view(observation, offset), slot, raids)


@helper
def _score_attack(
    rules: Record,
    side: reading.Side,
    hand: reading.Cards,
    card: int,
    cost: float,
    target: Record,
    slot: int,
    raids: bool,
) -> float:
    damage = (2 * target.fev + target.mutants - reading.missing_walls(rules, target)) / 10
    if target.face[slot, wall_beaten_by(card)]:
        return float(100 + damage)
    makes_now = card == words.HUMAN and hand[words.HUMAN] == 1 and side.fev > 0
    may_pay = not target.known[slot] and not makes_now
    if (raids and may_pay) or _is_useless(rules, side, hand):
        return float(20 + 10 * may_pay + damage - cost)
    return NEVER


@helper
def _worth(rules: Record, side: reading.Side, hand: reading.Cards) -> float:
    """A hand is good if it can make now, and load next."""
    makes = side.fev > 0 and hand[words.HUMAN] > 0
    loads = reading.fev_wanted(rules, side) > 0 and hand[words.FEV] > 0
    return (
        4 * makes + 2 * loads + (hand[words.HUMAN] > 0) + (hand[words.HUMAN] + hand[words.FEV]) / 10
    )


@helper
def _is_useless(rules: Record, side: reading.Side, hand: reading.Cards) -> bool:
    """Full, so that it draws nothing, and with no card that brings a mutant nearer."""
    playable = side.missing > 0 or hand[words.FEV] > 0 or (hand[words.HUMAN] > 0 and side.fev > 0)
    return bool(reading.size(hand) >= rules.hand_limit and not playable)
