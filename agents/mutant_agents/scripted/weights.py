"""The weights of `heuristic`. Values are in cards: about what one turn's draw is worth.

The names of the fields are the keys of heuristic-v1.json.
"""

import json
from importlib.resources import files
from typing import Any

import numpy as np

from mutant_env.arrays import Records
from mutant_env.mutants.constants import KINDS
from mutant_env.mutants.rules import Rules

# A side's stage: its best vat lacks two walls or more, lacks one, is empty, or holds FEV.
STAGES = 4
BUILDING, LAST_WALL, EMPTY, LOADED = range(STAGES)

_FIELDS: list[tuple[str, tuple[int, ...]]] = [
    # Progress.
    ("wall", ()),  # each wall of the side's best vat
    ("side_wall", ()),  # a wall for another vat of the side
    ("gift", (KINDS,)),  # a card laid for a teammate
    ("fev", ()),  # each FEV that a mutant will use
    ("stacked_fev", ()),  # correction for each after the first, since a spill takes them all
    ("mutant", ()),
    ("stage", (STAGES,)),
    # Cards in hand.
    ("first_in_hand", (STAGES, KINDS)),
    ("more_in_hand", (STAGES, KINDS)),
    ("spare_in_hand", (KINDS,)),  # more than the side can use
    ("full_hand", (STAGES,)),  # it will draw nothing
    # Own walls, as a store of cards and as a defence.
    ("first_in_wall", (STAGES, KINDS)),
    ("more_in_wall", (STAGES, KINDS)),
    ("spare_in_wall", (KINDS,)),
    ("same_walls", ()),  # each pair of a kind: one card can knock down both
    ("threatened_wall", (KINDS,)),  # an opponent is known to own the card that beats it
    ("can_patch", ()),
    ("bluff", ()),  # how much chance enters a mix
    # The guess at a hidden wall, as logarithms of odds.
    ("wall_odds", (2, KINDS)),  # in an unfinished vat, in a finished one
    ("counting", ()),  # the weight of the unseen cards
    ("remembered", (KINDS,)),  # a card of that kind is known to be among walls and hand
    ("did_not_make", ()),  # against a Human
    ("did_not_load", ()),  # against FEV
    # The gain from a fallen wall, as a logarithm.
    ("damage", (STAGES,)),  # by the target's stage
    ("damage_by_card", (KINDS,)),
    ("damage_a_fev", ()),
    ("damage_by_score", ()),  # the share of its goal that the target's side has reached
    ("damage_at_match_point", (2,)),  # one mutant from winning: its vat empty, loaded
    ("damage_by_own_score", ()),
    ("damage_by_own_stage", (STAGES,)),
    ("damage_by_crowd", ()),  # the logarithm of the number of opposing sides
    ("damage_by_distance", ()),  # how long until the target's turn
    # The rest of a push.
    ("extra_lap", (STAGES,)),  # a success with something to place
    ("looking", ()),  # a failure shows the wall
    ("help", ()),  # the chance that a teammate turns a failure into a success
    ("assisting", ()),
    ("planned_push", ()),  # how much a mix counts on the push that it prepares
]
WEIGHTS = np.dtype([(name, np.float64, shape) for name, shape in _FIELDS], align=True)


def table_kind(rules: Rules) -> str:
    """Return the name of the set of weights that plays under these rules."""
    # Any card that is kept then costs the draw, which changes everything.
    if max(rules.hand_limits) == 1:
        return "one_card"
    if rules.side_count < rules.players:
        return "teams"
    return "duel" if rules.players == 2 else "crowd"


def weights_record(weights: dict[str, Any]) -> Records:
    """Convert weights by name into the one-row array that compiled code reads."""
    record = np.zeros(1, WEIGHTS)
    for name, _ in _FIELDS:
        record[name] = weights[name]
    return record


def frozen_weights(rules: Rules) -> Records:
    """Load the weights of `heuristic-v1` for these rules."""
    text = files("mutant_agents.scripted").joinpath("heuristic-v1.json").read_text("utf-8")
    return weights_record(json.loads(text)[table_kind(rules)])
