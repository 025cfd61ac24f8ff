"""Rules as an array of one length, with every entry between 0 and 1.

A later switch adds its entries at the end, and they are zero at its default.
"""

import math
from collections.abc import Container, Iterable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.mutants import constants, effect_words
from mutant_env.mutants.card_kinds import PRINTED_BEATS
from mutant_env.mutants.effect_model import Effect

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
    """Return the entries of the feature vector in its order, by the switch that they encode."""
    empty_seats = [0.0] * (constants.MAX_PLAYERS - rules.players)
    hands = [_log_scaled(cards, constants.MAX_CARDS) for cards in rules.starting_hands]
    return {
        "players": [1.0] * rules.players + empty_seats,
        "teams": [side / constants.MAX_PLAYERS for side in rules.sides] + empty_seats,
        "starting_hand": hands + empty_seats,
        "starting_walls": [walls / constants.SLOTS for walls in rules.walls_dealt] + empty_seats,
        "deck": [_log_scaled(cards, constants.MAX_CARDS) for cards in rules.deck],
        "hand_limit": [_log_scaled(fmean(rules.hand_limits), constants.MAX_COUNT)],
        "mutants_to_win": [_log_scaled(fmean(rules.goal_shares), constants.MAX_COUNT)],
        "walls_per_vat": [fmean(rules.vat_sizes) / constants.SLOTS],
        "max_pushes": [
            rules.max_pushes is not None,
            _log_scaled(rules.max_pushes or 0, constants.MAX_CARDS),
        ],
        "max_rounds": [_log_scaled(rules.max_rounds, constants.MAX_ROUNDS)],
        "truce_rounds": [_log_scaled(rules.truce_rounds, constants.MAX_ROUNDS)],
        "tie_break": [rules.tie_break == "play_on"],
        "visibility": [rules.visibility == name for name in constants.VISIBILITY_NAMES],
        **{name: [getattr(rules, name)] for name in _FLAGS},
        **_edition_features(rules),
    }


def _edition_features(rules: Any) -> dict[str, list[float]]:
    """Return the entries that are zero unless the rules are an edition."""
    hand_limits = [_log_scaled(count, constants.MAX_COUNT) for count in rules.hand_limits]
    goal_shares = [_log_scaled(count, constants.MAX_COUNT) for count in rules.goal_shares]
    effects = [value for effect in rules.effects for value in _effect_features(effect)]
    return {
        "hand_limit by seat": _if_unequal(hand_limits),
        "mutants_to_win by seat": _if_unequal(goal_shares),
        "walls_per_vat by seat": _if_unequal([size / constants.SLOTS for size in rules.vat_sizes]),
        "beats": [
            changed
            for card in constants.CARD_LETTERS
            for changed in _changed_kinds(rules.beats[card], PRINTED_BEATS[card])
        ],
        "patchable": _changed_kinds(rules.patchable, "H"),
        "reach": [1 / rules.reach if rules.reach else 0.0],
        "effects in sum": _effects_in_sum(rules.effects),
        "effects": effects + [0.0] * (effect_words.MAX_EFFECTS * _EFFECT_SIZE - len(effects)),
    }


def _if_unequal(by_seat: list[float]) -> list[float]:
    """Pad each seat's value to the largest table. Equal values are encoded elsewhere, so give 0."""
    values = by_seat if len(set(by_seat)) > 1 else []
    return values + [0.0] * (constants.MAX_PLAYERS - len(values))


def _changed_kinds(kinds: str, printed: str) -> list[float]:
    """Flag each kind of card that is in one of these and not in the other."""
    return _flags(constants.CARD_LETTERS, set(kinds) ^ set(printed))


def _effects_in_sum(effects: Sequence[Effect]) -> list[float]:
    """Sum the effects' counts for each event and action, which no order of the list changes."""
    counts = np.zeros((len(effect_words.WHEN_NAMES), len(effect_words.DO_NAMES)))
    for effect in effects:
        place = effect_words.WHEN_NAMES.index(effect.when), effect_words.DO_NAMES.index(effect.do)
        counts[place] += effect.count or 1
    return list((counts / (counts + 1)).ravel().tolist())


def _effect_features(effect: Effect) -> list[float]:
    """Encode all of an effect but its name. Every place in the list has this same layout."""
    return [
        *_flags(effect_words.WHEN_NAMES, [effect.when]),
        *_flags(range(constants.MAX_PLAYERS), effect.seats or ()),
        *_flags(effect_words.IF_NAMES, [effect.if_]),
        *_flags(constants.CARD_LETTERS, effect.card or ""),
        *_flags(constants.CARD_LETTERS, effect.wall or ""),
        *_flags(effect_words.WHO_NAMES, [effect.who]),
        *_flags(effect_words.DO_NAMES, [effect.do]),
        _log_scaled(effect.count or 0, effect_words.MAX_EFFECT_COUNT),
        *_flags(effect_words.SKIPPABLE_PHASES, [effect.phase]),
    ]


def _flags(choices: Iterable[Any], chosen: Container[Any]) -> list[float]:
    return [float(choice in chosen) for choice in choices]


def _log_scaled(count: float, maximum: int) -> float:
    """Scale a count to between 0 and 1 by its logarithm, which keeps small counts well apart."""
    return math.log1p(count) / math.log1p(maximum)


_EFFECT_SIZE = len(_effect_features(Effect(when="mix", do="draw")))
