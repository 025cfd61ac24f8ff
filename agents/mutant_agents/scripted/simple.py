"""`builder` and `raider`. They build alike, and differ in when they push."""

from mutant_agents.scripted.reading import (
    Cards,
    Side,
    add,
    chance_of,
    fev_wanted,
    hand_of,
    missing_walls,
    prey_of,
    read_side,
    size,
    together,
    wall_under_attack,
    walls_of,
    without,
)
from mutant_env.arrays import Floats, Masks, Record
from mutant_env.compiling import helper
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.observation import seat_view, table_view
from mutant_env.mutants.words import (
    ASSIST,
    DISCARD,
    FEV,
    GHOUL,
    HUMAN,
    LOAD,
    MIX,
    PASSING,
    PUSH,
    WALL,
)

# A pass scores 0.
NEVER = -1.0


@helper
def choose_simply(rules: Record, observation: Floats, mask: Masks, seed: int, raids: bool) -> int:
    side = read_side(rules, observation)
    hand = hand_of(seat_view(observation, 0))
    best, best_score = 0, -1e9
    for action in range(len(mask)):
        if mask[action]:
            score = _score(rules, observation, side, hand, action, raids)
            score += 1e-3 * chance_of(seed, action)
            if score > best_score:
                best, best_score = action, score
    return best


@helper
def _score(
    rules: Record, observation: Floats, side: Side, hand: Cards, action: int, raids: bool
) -> float:
    kind, card = KIND_OF[action], CARD_OF[action]
    if kind == PASSING:
        return 0.0
    if kind == MIX:
        chosen = MIX_OF[action, HUMAN], MIX_OF[action, GHOUL], MIX_OF[action, FEV]
        cards = together(hand, walls_of(seat_view(observation, 0)))
        return 1 + _worth(rules, side, without(cards, chosen))
    if kind == LOAD:
        return 20.0 if fev_wanted(rules, side) > 0 or size(hand) >= rules.hand_limit else NEVER
    if kind not in (WALL, PUSH, ASSIST, DISCARD):
        return 1.0  # Always make, and always patch.
    cost = _worth(rules, side, hand) - _worth(rules, side, add(hand, card, -1))
    if kind == DISCARD:
        return -cost
    if kind == WALL:
        missing = missing_walls(rules, seat_view(observation, OFFSET_OF[action]))
        needed = missing == side.missing or card == GHOUL or _is_useless(rules, side, hand)
        return 15 - missing - cost / 10 if needed else NEVER
    if kind == PUSH:
        offset, slot = OFFSET_OF[action], SLOT_OF[action]
    else:
        offset, slot = wall_under_attack(rules, observation)
        if table_view(observation).push_card[card]:
            return NEVER
    return _score_attack(rules, side, hand, card, cost, seat_view(observation, offset), slot, raids)


@helper
def _score_attack(
    rules: Record,
    side: Side,
    hand: Cards,
    card: int,
    cost: float,
    target: Record,
    slot: int,
    raids: bool,
) -> float:
    damage = (2 * target.fev + target.mutants - missing_walls(rules, target)) / 10
    if target.face[slot, prey_of(card)]:
        return float(100 + damage)
    makes_now = card == HUMAN and hand[HUMAN] == 1 and side.fev > 0
    may_pay = not target.known[slot] and not makes_now
    if (raids and may_pay) or _is_useless(rules, side, hand):
        return float(20 + 10 * may_pay + damage - cost)
    return NEVER


@helper
def _worth(rules: Record, side: Side, hand: Cards) -> float:
    """A hand is good if it can make now, and load next."""
    makes = side.fev > 0 and hand[HUMAN] > 0
    loads = fev_wanted(rules, side) > 0 and hand[FEV] > 0
    return 4 * makes + 2 * loads + (hand[HUMAN] > 0) + (hand[HUMAN] + hand[FEV]) / 10


@helper
def _is_useless(rules: Record, side: Side, hand: Cards) -> bool:
    """Full, so that it draws nothing, and with no card that brings a mutant nearer."""
    playable = side.missing > 0 or hand[FEV] > 0 or (hand[HUMAN] > 0 and side.fev > 0)
    return bool(size(hand) >= rules.hand_limit and not playable)
