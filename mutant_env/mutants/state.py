"""The NumPy records that hold a game's rules and state, and basic queries on them."""

import functools

import numpy as np

from mutant_env.arrays import Record, Records
from mutant_env.jit.compiling import helper
from mutant_env.mutants import constants, effect_words
from mutant_env.mutants.card_kinds import kinds_bitmask
from mutant_env.mutants.effect_model import Effect
from mutant_env.mutants.layout import pushes_upper_bound
from mutant_env.mutants.measures import TALLY
from mutant_env.mutants.rules import Rules

# Fields that the engine takes from `Rules` as they are.
_SWITCHES = (
    "players",
    "rotate_start",
    "max_rounds",
    "finish_round",
    "make_uses_all_fev",
    "patch_saves_fev",
    "patch_stops_attacker",
    "draw_on_full_hand",
    "truce_rounds",
    "mixing",
    "patching",
    "assisting",
)
# Fields with a number for each seat, and the property of `Rules` that gives them.
_BY_SEAT = {
    "side": "sides",
    "goal": "goals",
    "hand_limit": "hand_limits",
    "walls_per_vat": "vat_sizes",
    "mutants_to_win": "goal_shares",
    "starting_hand": "starting_hands",
    "starting_walls": "walls_dealt",
}
# An `Effect`. A word is its number in effect_words.py, or NONE; seats and cards are bitmasks.
EFFECT = np.dtype(
    [
        ("seats", np.int32),
        *((name, np.int8) for name in ("when", "standing", "cards", "walls")),
        *((name, np.int8) for name in ("who", "do", "times", "phase")),
    ],
    align=True,
)
RULES = np.dtype(
    [
        *((name, np.int64) for name in _SWITCHES),
        ("max_pushes", np.int64),
        ("visibility", np.int64),
        ("tie_break", np.int64),
        ("deck", np.int64, constants.KINDS),
        ("beats", np.int64, constants.KINDS),  # for each card, a flag for each kind of wall
        ("patchable", np.int64),  # a flag for each kind
        ("triggers", np.int64),  # a flag for each event that has an effect
        ("effect_count", np.int64),
        ("reach", np.int64, constants.MAX_PLAYERS),  # a flag for each opponent that it may push
        *((name, np.int64, constants.MAX_PLAYERS) for name in _BY_SEAT),
        ("effects", EFFECT, effect_words.MAX_EFFECTS),
    ],
    align=True,
)
# The same bytes under another type, for which the engine is compiled without its effects.
RULES_WITHOUT_EFFECTS = RULES[[name for name in RULES.names or () if name != "effects"]]

SEAT = np.dtype(
    [
        ("hand", np.int16, constants.KINDS),
        ("fev", np.int16),
        ("mutants", np.int32),
        ("behind", np.int16),  # the most mutants by which its side has trailed; see tally.py
        ("walls", np.uint8),  # packed into one byte; see vat.py
        ("drawn", np.int8),  # its latest card, for extensive/chance.py
        # What is remembered about this seat; see public_memory.py.
        ("shown_cards", np.int8, constants.KINDS),
        ("shown_hand", np.int8),  # a flag for each kind
        ("shown", np.int8),  # a flag for each slot
        ("passed", np.int8),  # a flag for each phase
        ("laid", np.int64),  # for each seat, a flag for each slot where it laid the wall
    ],
    align=True,
)

# A large batch waits on memory, so each 100 bytes here cost it about 3% of its speed.
STATE = np.dtype(
    [
        # Draws and mixes have separate RNG states, so that mixing never changes the cards drawn.
        ("deck_rng", np.uint64),
        ("mix_rng", np.uint64),
        ("decisions", np.int64),
        ("round", np.int32),
        # Counts only: a draw picks at random from what is left, which equals a shuffle.
        ("deck", np.int16, constants.KINDS),
        ("discards", np.int16, constants.KINDS),
        ("pushes", np.int16),
        ("turn", np.int8),
        ("to_act", np.int8),
        ("phase", np.int8),
        ("push_card", np.int8),
        ("push_target", np.int8),
        ("push_slot", np.int8),
        # The latest moves, as the flags of the observation's fields of these names. The last two
        # have four flags for each seat.
        ("move_kind", np.int32),
        ("move_card", np.int16),
        ("move_slot", np.int16),
        ("move_actor", np.int64),
        ("move_target", np.int64),
        ("tally", TALLY),
        ("skipped", np.int8),  # a flag for each phase that effects have taken out of this turn
        ("seats", SEAT, constants.MAX_PLAYERS),
        # Only effects use this RNG, so it lies behind what a step brings into the cache.
        ("effect_rng", np.uint64),
    ],
    align=True,
)


@functools.lru_cache(maxsize=256)
def rules_record(rules: Rules) -> Records:
    """Return `rules` as a one-row array for compiled code. It is shared: never write to it."""
    record = np.zeros(1, RULES)
    for name in (*_SWITCHES, "deck"):
        record[name] = getattr(rules, name)
    push_limit = pushes_upper_bound(rules.players)  # E11
    record["max_pushes"] = min(
        push_limit, push_limit if rules.max_pushes is None else rules.max_pushes
    )
    record["visibility"] = constants.VISIBILITY_NAMES.index(rules.visibility)
    record["tie_break"] = constants.TIE_BREAK_NAMES.index(rules.tie_break)
    for name, counts in _BY_SEAT.items():
        record[name][0, : rules.players] = getattr(rules, counts)
    record["beats"] = [kinds_bitmask(rules.beats[card]) for card in constants.CARD_LETTERS]
    record["patchable"] = kinds_bitmask(rules.patchable)
    record["reach"][0, : rules.players] = _opponents_in_reach(rules)
    record["effect_count"] = len(rules.effects)
    for index, effect in enumerate(rules.effects):
        record["effects"][0, index] = _effect_fields(effect)
        record["triggers"] |= 1 << effect_words.WHEN_NAMES.index(effect.when)
    return record


def engine_view(records: Records, has_effects: bool) -> Records:
    """Return `RULES` records under the type for which the engine compiles no more than it needs.

    Agents take the whole record, so that they are compiled once for all rules.
    """
    return records if has_effects else records.view(RULES_WITHOUT_EFFECTS)


def _opponents_in_reach(rules: Rules) -> list[int]:
    """Return for each seat the bitmask of the seats that it may push (R7, E4)."""
    sides, seats = rules.sides, range(rules.players)
    return [
        sum(
            1 << target
            for target in seats
            if sides[target] != sides[seat] and rules.within_reach(seat, target)
        )
        for seat in seats
    ]


def _effect_fields(effect: Effect) -> tuple[int, ...]:
    """Return the fields of an `EFFECT` record, in their order."""

    def number(names: tuple[str, ...], word: str | None) -> int:
        return constants.NONE if word is None else names.index(word)

    return (
        sum(1 << seat for seat in effect.seats or ()),
        number(effect_words.WHEN_NAMES, effect.when),
        number(effect_words.IF_NAMES, effect.if_),
        kinds_bitmask(effect.card or ""),
        kinds_bitmask(effect.wall or ""),
        number(effect_words.WHO_NAMES, effect.who),
        number(effect_words.DO_NAMES, effect.do),
        effect.count or 1,
        number(constants.PHASE_NAMES, effect.phase),
    )


@helper
def total_cards(counts: Record) -> int:
    """Return the number of cards in a pile, given its count of each kind."""
    return int(counts[constants.HUMAN] + counts[constants.GHOUL] + counts[constants.FEV])


@helper
def seat_at(rules: Record, seat: int, offset: int) -> int:
    """Return the seat `offset` places after `seat`, without a division, which is slow."""
    unwrapped = seat + offset
    # The mask changes no seat. It spares each use the test for a negative index.
    return (
        int(unwrapped - rules.players if unwrapped >= rules.players else unwrapped)
        & constants.MAX_PLAYERS - 1
    )


@helper
def seat_offset(rules: Record, seat: int, observer: int) -> int:
    """Return how many places `seat` comes after `observer`."""
    return seat_at(rules, seat, rules.players - observer)


@helper
def side_score(rules: Record, state: Record, seat: int) -> int:
    """Return the number of mutants that this seat's side has made."""
    score = 0
    for other in range(rules.players):
        if rules.side[other] == rules.side[seat]:
            score += state.seats[other].mutants
    return score


@helper
def has_reached_goal(rules: Record, state: Record, seat: int) -> bool:
    """Return whether this seat's side has made enough mutants to win."""
    return bool(side_score(rules, state, seat) >= rules.goal[seat])


@helper
def kinds_in_hand(player: Record) -> int:
    """Return the bitmask of the kinds of card that the hand holds."""
    flags = 0
    for card in range(constants.KINDS):
        flags |= int(player.hand[card] > 0) << card
    return flags
