"""`builder` and `raider`. They build alike, and differ in when they push."""

from mutant_agents.scripted import features
from mutant_env.arrays import Floats, Masks, Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.mutants import constants
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.state import seat_at

# A pass scores 0.
NEVER = -1.0
_ALL_KINDS = (1 << constants.KINDS) - 1


@helper
def choose_by_rule(rules: Record, observation: Floats, mask: Masks, seed: int, raids: bool) -> int:
    """Return the legal action with the best fixed score. `raids` also allows uncertain pushes."""
    side = features.read_side(rules, observation)
    hand = features.known_hand(seat_view(observation, 0))
    best, best_score = 0, -1e9
    for action in range(len(mask)):
        if mask[action]:
            score = _score(rules, observation, side, hand, action, raids)
            score += 1e-3 * features.action_noise(seed, action)
            if score > best_score:
                best, best_score = action, score
    return best


@helper
def _score(
    rules: Record,
    observation: Floats,
    side: features.SideProgress,
    hand: features.Cards,
    action: int,
    raids: bool,
) -> float:
    kind, card = KIND_OF[action], CARD_OF[action]
    if kind == constants.PASS_KIND:
        return 0.0
    if kind == constants.MIX:
        chosen = (
            MIX_OF[action, constants.HUMAN],
            MIX_OF[action, constants.GHOUL],
            MIX_OF[action, constants.FEV],
        )
        cards = features.sum_cards(hand, features.known_walls(seat_view(observation, 0)))
        value = _hand_value(rules, side, features.subtract_cards(cards, chosen))
        cost = features.mix_cost(rules, side.observer)
        return value - _hand_value(rules, side, hand) - cost if cost else 1 + value
    if kind == constants.LOAD:
        hand_is_full = features.card_count(hand) >= rules.hand_limit[side.observer]
        return 20.0 if features.fev_needed(rules, side) > 0 or hand_is_full else NEVER
    if kind not in (constants.WALL, constants.PUSH, constants.ASSIST, constants.DISCARD):
        return 1.0  # Always make, and always patch.
    cost = _hand_value(rules, side, hand) - _hand_value(
        rules, side, features.add_card(hand, card, -1)
    )
    if kind == constants.DISCARD:
        return -cost
    if kind == constants.WALL:
        offset = OFFSET_OF[action]
        owner = seat_at(rules, side.observer, offset)
        missing = features.missing_walls(rules, seat_view(observation, offset), owner)
        needed = (
            missing == side.missing or card == constants.GHOUL or _is_useless(rules, side, hand)
        )
        return 15 - missing - cost / 10 if needed else NEVER
    if kind == constants.PUSH:
        offset, slot = OFFSET_OF[action], SLOT_OF[action]
    else:
        offset, slot = features.wall_under_attack(rules, observation)
        for pushed in range(constants.KINDS):
            adds_nothing = not rules.beats[card] & ~rules.beats[pushed]
            if table_view(observation).push_card[pushed] and adds_nothing:
                return NEVER
    return _score_attack(rules, side, hand, card, cost, observation, offset, slot, raids)


@helper
def _score_attack(
    rules: Record,
    side: features.SideProgress,
    hand: features.Cards,
    card: int,
    cost: float,
    observation: Floats,
    offset: int,
    slot: int,
    raids: bool,
) -> float:
    target = seat_view(observation, offset)
    missing = features.missing_walls(rules, target, seat_at(rules, side.observer, offset))
    damage = (2 * target.fev + target.mutants - missing) / 10
    if _is_sure_hit(rules, card, target, slot):
        return float(100 + damage)
    makes_now = card == constants.HUMAN and hand[constants.HUMAN] == 1 and side.fev > 0
    may_succeed = rules.beats[card] != 0 and not target.known[slot] and not makes_now
    if (raids and may_succeed) or _is_useless(rules, side, hand):
        return float(20 + 10 * may_succeed + damage - cost)
    return NEVER


@helper
def _is_sure_hit(rules: Record, card: int, target: Record, slot: int) -> bool:
    """Return whether the card beats the wall, whatever the observer does not know."""
    for wall in range(constants.KINDS):
        if target.face[slot, wall]:
            return has_flag(rules.beats[card], wall) == 1
    return bool(rules.beats[card] == _ALL_KINDS)


@helper
def _hand_value(rules: Record, side: features.SideProgress, hand: features.Cards) -> float:
    """Score a hand, which is good if it can make now, and load next."""
    makes = side.fev > 0 and hand[constants.HUMAN] > 0
    loads = features.fev_needed(rules, side) > 0 and hand[constants.FEV] > 0
    return (
        4 * makes
        + 2 * loads
        + (hand[constants.HUMAN] > 0)
        + (hand[constants.HUMAN] + hand[constants.FEV]) / 10
    )


@helper
def _is_useless(rules: Record, side: features.SideProgress, hand: features.Cards) -> bool:
    """Return whether the hand is full, so draws nothing, and has no card that helps to build."""
    playable = (
        side.missing > 0 or hand[constants.FEV] > 0 or (hand[constants.HUMAN] > 0 and side.fev > 0)
    )
    return bool(features.card_count(hand) >= rules.hand_limit[side.observer] and not playable)
