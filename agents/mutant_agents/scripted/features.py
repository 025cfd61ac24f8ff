"""What the scripted players read off an observation.

A `view` is one seat's block of the observation, as `seat_view` returns it.
"""

from typing import NamedTuple, TypeAlias

from mutant_env.arrays import Bits, Floats, Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import fold_in, uniform
from mutant_env.mutants import effect_words
from mutant_env.mutants.constants import FEV, GHOUL, HUMAN, OVER, SLOTS
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.state import seat_at
from mutant_env.mutants.turn import first_seat

# Counts of H, G and F.
Cards: TypeAlias = tuple[int, int, int]
_HARMFUL_ACTIONS = (
    effect_words.DO_DISCARD,
    effect_words.DO_SPILL,
    effect_words.DO_LOSE_MUTANT,
    effect_words.DO_SKIP,
)


class SideProgress(NamedTuple):
    """How far the observer's side has come.

    Attributes:
        missing: The walls that its most advanced vat still lacks.
        fev: The FEV in all its vats.
        mutants_needed: The mutants that it needs to win, and at least 1.
        observer: The observer's absolute seat.
    """

    missing: int
    fev: int
    mutants_needed: int
    observer: int


@helper
def read_phase(observation: Floats) -> int:
    """Return the current phase."""
    flags = table_view(observation).phase
    for phase in range(OVER):
        if flags[phase]:
            return phase
    return OVER


@helper
def read_round(rules: Record, observation: Floats) -> int:
    """Return the number of the current round."""
    return int(float(table_view(observation).round) * rules.max_rounds + 0.5)


@helper
def observer_seat(rules: Record, observation: Floats) -> int:
    """Return the observer's absolute seat, from the offset of the seat that starts the round."""
    starter = first_seat(rules, read_round(rules, observation))
    for offset in range(1, rules.players):
        if seat_view(observation, offset).first:
            return seat_at(rules, starter, rules.players - offset)
    return starter


@helper
def known_hand(view: Record) -> Cards:
    """Count the cards of each kind that are known to be in the hand."""
    return int(view.hand[HUMAN]), int(view.hand[GHOUL]), int(view.hand[FEV])


@helper
def known_walls(view: Record) -> Cards:
    """Count the cards of each kind that are known to stand as walls."""
    humans = ghouls = fev = 0
    for slot in range(SLOTS):
        humans += view.face[slot, HUMAN] > 0
        ghouls += view.face[slot, GHOUL] > 0
        fev += view.face[slot, FEV] > 0
    return humans, ghouls, fev


@helper
def missing_walls(rules: Record, view: Record, seat: int) -> int:
    """Return the number of walls that a vat still lacks. `seat` is its owner's absolute seat."""
    missing = rules.walls_per_vat[seat]
    for slot in range(SLOTS):
        missing -= view.filled[slot] > 0
    return int(max(missing, 0))


@helper
def read_side(rules: Record, observation: Floats) -> SideProgress:
    """Sum up the progress of the observer and its teammates."""
    observer = observer_seat(rules, observation)
    missing, fev, needed = SLOTS, 0, rules.goal[observer]
    for offset in range(rules.players):
        view = seat_view(observation, offset)
        if view.ally:
            missing = min(missing, missing_walls(rules, view, seat_at(rules, observer, offset)))
            fev += int(view.fev)
            needed -= int(view.mutants)
    return SideProgress(missing, fev, max(needed, 1), observer)


@helper
def fev_needed(rules: Record, side: SideProgress) -> int:
    """Return how much more FEV is worth loading."""
    return max((1 if rules.make_uses_all_fev else side.mutants_needed) - side.fev, 0)


@helper
def mix_cost(rules: Record, seat: int) -> float:
    """Return what a mix costs this seat, in cards: one for each effect that may punish it."""
    cost = 0.0
    for index in range(rules.effect_count):
        effect = rules.effects[index]
        applies = effect.seats == 0 or has_flag(effect.seats, seat)
        if effect.when == effect_words.ON_MIX and applies and effect.who != effect_words.RIVALS:
            cost += effect.do in _HARMFUL_ACTIONS
    return cost


@helper
def unseen_cards(rules: Record, observation: Floats) -> Cards:
    """Count the cards of each kind that are in the deck or otherwise hidden from the observer."""
    discards = table_view(observation).discards
    unseen = (
        rules.deck[HUMAN] - int(discards[HUMAN] * rules.deck[HUMAN] + 0.5),
        rules.deck[GHOUL] - int(discards[GHOUL] * rules.deck[GHOUL] + 0.5),
        rules.deck[FEV] - int(discards[FEV] * rules.deck[FEV] + 0.5),
    )
    for offset in range(rules.players):
        view = seat_view(observation, offset)
        unseen = subtract_cards(subtract_cards(unseen, known_hand(view)), known_walls(view))
        unseen = add_card(unseen, FEV, -int(view.fev))
    return unseen


@helper
def wall_under_attack(rules: Record, observation: Floats) -> tuple[int, int]:
    """Return the defender's offset and the slot under attack, during assist."""
    target = slot = 0
    for offset in range(rules.players):
        if seat_view(observation, offset).push_target:
            target = offset
    for index in range(SLOTS):
        if table_view(observation).push_slot[index]:
            slot = index
    return target, slot


@helper
def add_card(cards: Cards, card: int, count: int) -> Cards:
    """Return `cards` with `count` more of this kind. The count may be negative."""
    return (
        cards[HUMAN] + count * (card == HUMAN),
        cards[GHOUL] + count * (card == GHOUL),
        cards[FEV] + count * (card == FEV),
    )


@helper
def sum_cards(one: Cards, other: Cards) -> Cards:
    """Add two sets of counts, kind by kind."""
    return one[HUMAN] + other[HUMAN], one[GHOUL] + other[GHOUL], one[FEV] + other[FEV]


@helper
def subtract_cards(one: Cards, other: Cards) -> Cards:
    """Subtract `other` from `one`, kind by kind."""
    return one[HUMAN] - other[HUMAN], one[GHOUL] - other[GHOUL], one[FEV] - other[FEV]


@helper
def card_count(cards: Cards) -> int:
    """Return the number of cards of all kinds."""
    return cards[HUMAN] + cards[GHOUL] + cards[FEV]


@helper
def action_noise(seed: Bits, action: int) -> float:
    """Return a uniform random number between 0 and 1 for this decision and action."""
    return uniform(fold_in(seed, action))
