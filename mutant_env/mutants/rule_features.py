"""Rules as an array of one length, with every entry between 0 and 1.

A later switch adds its entries at the end, and they are zero at its default.
"""

import math
from typing import Any

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.mutants import constants

_FLAGS = (
    "rotate_start",
    "finish_round",
    "make_uses_all_fev",
    "patch_saves_fev",
    "patch_stops_attacker",
    "draw_on_full_hand",
    "mixing",
    "patching",
    "assisting",
)


def encode(rules: Any) -> Floats:
    """Return the rules as a flat float32 feature vector."""
    return np.array(
        [value for values in features_by_switch(rules).values() for value in values], np.float32
    )


def features_by_switch(rules: Any) -> dict[str, list[float]]:
    """Return each switch's entries of the feature vector, in the vector's order."""
    empty_seats = [0.0] * (constants.MAX_PLAYERS - rules.players)
    hands = [_log_scaled(cards, constants.MAX_CARDS) for cards in rules.starting_hands]
    return {
        "players": [1.0] * rules.players + empty_seats,
        "teams": [side / constants.MAX_PLAYERS for side in rules.sides] + empty_seats,
        "starting_hand": hands + empty_seats,
        "starting_walls": [walls / constants.SLOTS for walls in rules.walls_dealt] + empty_seats,
        "deck": [_log_scaled(cards, constants.MAX_CARDS) for cards in rules.deck],
        "hand_limit": [_log_scaled(rules.hand_limit, constants.MAX_COUNT)],
        "mutants_to_win": [_log_scaled(rules.mutants_to_win, constants.MAX_COUNT)],
        "walls_per_vat": [rules.walls_per_vat / constants.SLOTS],
        "max_pushes": [
            rules.max_pushes is not None,
            _log_scaled(rules.max_pushes or 0, constants.MAX_CARDS),
        ],
        "max_rounds": [_log_scaled(rules.max_rounds, constants.MAX_ROUNDS)],
        "truce_rounds": [_log_scaled(rules.truce_rounds, constants.MAX_ROUNDS)],
        "tie_break": [rules.tie_break == "play_on"],
        "visibility": [rules.visibility == name for name in constants.VISIBILITY_NAMES],
        **{name: [getattr(rules, name)] for name in _FLAGS},
    }


def _log_scaled(count: int, maximum: int) -> float:
    """Scale a count to between 0 and 1 by its logarithm, which keeps small counts well apart."""
    return math.log1p(count) / math.log1p(maximum)
