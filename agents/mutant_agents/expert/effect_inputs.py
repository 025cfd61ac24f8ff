"""Encodes an edition's effects by what they do, for the network of `expert-v2`.

An effect is described by what its player and the other seats gain and lose at its event, and not by
the name of its action. So an action that training never met at some event is still understood:
`steal_card` reads as a `draw` for the player and a `discard` for the other seat.
"""

import functools

import numpy as np

from mutant_env import Effect, Rules
from mutant_env.arrays import Floats
from mutant_env.mutants.constants import CARD_LETTERS, KINDS
from mutant_env.mutants.effect_words import EVENTS_WITH_CARDS, SKIPPABLE_PHASES, THEFTS, WHEN_NAMES

# What an effect can do to a seat, with its rough worth in cards. The network learns its own
# weights. The worth only gives it one more input, which also covers what it has never seen.
_WORTH_OF_CHANGE = {
    "gains a card": 1.0,
    "loses a card": -1.0,
    "loses FEV": -1.5,
    "gains a wall": 1.5,
    "shows a wall": -0.3,
    "gains a mutant": 4.0,
    "loses a mutant": -4.0,
}
_WORTH_OF_SKIP = -0.5
_CHANGE_BY_ACTION = {
    "draw": "gains a card",
    "discard": "loses a card",
    "lose_card": "loses a card",
    "steal_card": "loses a card",
    "steal_fev": "loses FEV",
    "spill": "loses FEV",
    "build": "gains a wall",
    "reveal": "shows a wall",
    "score": "gains a mutant",
    "lose_mutant": "loses a mutant",
}
_CHANGES = list(_WORTH_OF_CHANGE)
_PLAYER, _RIVALS = range(2)
# At these events, the other seat is the player or a teammate.
_EVENTS_WITHIN_A_SIDE = ("wall_laid", "load", "make")

# The last axis of `worth` and `worth_by_kind` holds a gain and a loss, since no input is negative.
_ENCODING = np.dtype(
    [
        ("worth", np.float32, (len(WHEN_NAMES), 2)),
        ("changes", np.float32, (len(WHEN_NAMES), 2, len(_CHANGES))),
        ("skips", np.float32, (len(WHEN_NAMES), len(SKIPPABLE_PHASES))),
        # For the conditions `card` and `wall`.
        ("worth_by_kind", np.float32, (len(EVENTS_WITH_CARDS), 2, KINDS, 2)),
    ]
)
# The first inputs give each event's worth, and go to every seat. The rest are the observer's.
WORTH_INPUTS = _ENCODING["worth"].itemsize // 4
DETAIL_INPUTS = _ENCODING.itemsize // 4 - WORTH_INPUTS
CARDS_PER_WORTH_INPUT = 2
# For each event, the detail input that says whether its effects skip the make phase.
_DETAIL_INDICES = np.arange(-WORTH_INPUTS, DETAIL_INPUTS, dtype=np.float32).view(_ENCODING)[0]
SKIPS_MAKE_INPUT = _DETAIL_INDICES["skips"][:, SKIPPABLE_PHASES.index("make")].astype(np.int64)


@functools.lru_cache(maxsize=256)
def encode_effects(rules: Rules) -> Floats:
    """Return a row of WORTH_INPUTS + DETAIL_INPUTS for each effect.

    A seat's inputs are the sum of the rows whose conditions `seats` and `if` hold for that seat.
    The result is shared: never write to it.
    """
    encodings = np.zeros(len(rules.effects), _ENCODING)
    for encoding, effect in zip(encodings, rules.effects, strict=True):
        _encode_effect(effect, encoding)
    return encodings.view(np.float32).reshape(len(encodings), WORTH_INPUTS + DETAIL_INPUTS)


def _encode_effect(effect: Effect, encoding: np.void) -> None:
    event = WHEN_NAMES.index(effect.when)
    conditions = effect.card, effect.wall
    # A condition on the card or the wall makes the effect that much rarer.
    amount = (effect.count or 1) * np.prod([len(kinds) / KINDS for kinds in conditions if kinds])
    worth = 0.0
    if effect.phase:
        encoding["skips"][event, SKIPPABLE_PHASES.index(effect.phase)] = amount
        # At a patch, the turn that is cut short is the attacker's.
        worth = -_WORTH_OF_SKIP if effect.when == "patch" else _WORTH_OF_SKIP
    for recipient, change in _changes(effect):
        encoding["changes"][event, recipient, _CHANGES.index(change)] += amount
        worth += _WORTH_OF_CHANGE[change] if recipient == _PLAYER else -_WORTH_OF_CHANGE[change]
    gain_and_loss = np.maximum([worth, -worth], 0) / CARDS_PER_WORTH_INPUT
    encoding["worth"][event] = amount * gain_and_loss
    for condition, kinds in enumerate(conditions):
        for letter in kinds or "":
            place = EVENTS_WITH_CARDS.index(effect.when), condition, CARD_LETTERS.index(letter)
            encoding["worth_by_kind"][place] = (effect.count or 1) * gain_and_loss


def _changes(effect: Effect) -> list[tuple[int, str]]:
    """List what an effect does, as pairs of a recipient and a change."""
    if effect.do not in _CHANGE_BY_ACTION:
        return []
    change = _CHANGE_BY_ACTION[effect.do]
    if effect.do in THEFTS:
        return [(_PLAYER, "gains a card"), (_RIVALS, change)]
    if effect.who == "everyone":
        return [(_PLAYER, change), (_RIVALS, change)]
    other_is_rival = effect.when not in _EVENTS_WITHIN_A_SIDE
    if effect.who == "rivals" or (effect.who == "other" and other_is_rival):
        return [(_RIVALS, change)]
    return [(_PLAYER, change)]
