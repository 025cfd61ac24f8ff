"""Drawing the switches and effects that make rules an edition."""

import random
from collections.abc import Callable
from typing import Any

from mutant_env.mutants import effect_words
from mutant_env.mutants.card_kinds import PRINTED_BEATS
from mutant_env.mutants.constants import CARD_LETTERS, SLOTS
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.held_out import HELD_OUT_EFFECTS

# Weights, in percent, for the number of effects.
_EFFECT_COUNT_WEIGHTS = {0: 10, 1: 40, 2: 25, 3: 15, 4: 10}
_CHANCE_OF_EACH_SWITCH = 0.15
_CHANCE_OF_EACH_CONDITION = 0.15
_CHANCE_OF_COUNT_TWO = 0.15
# For each event, the actions that are drawn for it, and the seats that each may be done to. Pairs
# that undo every load, or score for a free move, are left out: they stall the game or empty it.
_PLAYER, _OTHER, _RIVALS = ("player",), ("other",), ("rivals",)
_EITHER, _ANYONE = ("player", "other"), ("player", "rivals", "everyone")
_WHO_BY_EVENT_AND_ACTION: dict[str, dict[str, tuple[str, ...]]] = {
    "turn_starts": {"draw": _PLAYER, "build": _PLAYER, "reveal": _ANYONE, "skip": ()},
    "wall_laid": {"draw": _ANYONE, "build": _OTHER, "reveal": _ANYONE, "skip": ()},
    "load": {"draw": _ANYONE, "build": _RIVALS, "reveal": _ANYONE, "skip": ()},
    "mix": {"draw": _RIVALS, "discard": _PLAYER, "reveal": _PLAYER, "skip": ()},
    "wall_falls": {
        "draw": _EITHER,
        "discard": _EITHER,
        "steal_card": _OTHER,
        "steal_fev": _OTHER,
        "build": _EITHER,
        "reveal": _EITHER,
        "score": _PLAYER,
        "lose_mutant": _OTHER,
        "lose_card": (),
        "skip": (),
    },
    "wall_holds": {
        "draw": _EITHER,
        "discard": _EITHER,
        "steal_card": _OTHER,
        "spill": _PLAYER,
        "build": _OTHER,
        "reveal": _EITHER,
        "score": _OTHER,
        "lose_mutant": _PLAYER,
        "skip": (),
    },
    "patch": {
        "draw": _PLAYER,
        "discard": _OTHER,
        "steal_card": _OTHER,
        "steal_fev": _OTHER,
        "spill": _OTHER,
        "build": _PLAYER,
        "score": _PLAYER,
        "skip": (),
    },
    "make": {
        "draw": _ANYONE,
        "discard": _ANYONE,
        "steal_card": _RIVALS,
        "steal_fev": _RIVALS,
        "spill": ("other", "rivals"),
        "build": _RIVALS,
        "reveal": _ANYONE,
    },
}
# The phases that can still come after each event, and that a game can go without.
_PHASES_TO_SKIP = {
    "turn_starts": ("mix", "push"),
    "wall_laid": ("mix", "push", "make"),
    "load": ("mix", "push", "make"),
    "mix": ("push", "make"),
    "wall_falls": ("place", "mix", "push", "make"),
    "wall_holds": ("make",),
    "patch": ("place", "push", "make"),
}
_KINDS = [(when, do) for when, actions in _WHO_BY_EVENT_AND_ACTION.items() for do in actions]
_TRAINING_KINDS = [kind for kind in _KINDS if kind not in HELD_OUT_EFFECTS]


def draw_edition_switches(
    rng: random.Random, base_rules: Rules, held_out_effect: bool
) -> dict[str, Any]:
    """Draw up to four effects and some of an edition's other switches, for one table.

    Args:
        rng: The source of randomness.
        base_rules: The printed game at the table.
        held_out_effect: Whether one effect is of a held-out kind. The others never are.
    """
    switches = {
        name: sampler(rng, base_rules)
        for name, sampler in _SWITCH_SAMPLERS.items()
        if rng.random() < _CHANCE_OF_EACH_SWITCH
    }
    (count,) = rng.choices(list(_EFFECT_COUNT_WEIGHTS), list(_EFFECT_COUNT_WEIGHTS.values()))
    kinds = rng.sample(_TRAINING_KINDS, count if switches else max(count, 1))
    if held_out_effect:
        kinds[:1] = [rng.choice(sorted(HELD_OUT_EFFECTS))]
        rng.shuffle(kinds)
    return switches | {"effects": [_draw_effect(rng, base_rules, *kind) for kind in kinds]}


def _draw_effect(rng: random.Random, base_rules: Rules, when: str, action: str) -> dict[str, Any]:
    effect: dict[str, Any] = {"when": when, "do": action}
    if action == "skip":
        effect["phase"] = rng.choice(_PHASES_TO_SKIP[when])
    if action not in effect_words.ACTIONS_WITHOUT_WHO:
        effect["who"] = rng.choice(_WHO_BY_EVENT_AND_ACTION[when][action])
        effect["count"] = 2 if rng.random() < _CHANCE_OF_COUNT_TWO else 1
    conditions: dict[str, Any] = {
        "seats": [rng.randrange(base_rules.players)],
        "if": rng.choice(effect_words.IF_NAMES),
    }
    # At the start of every turn, an effect without a condition would outweigh the game.
    if when == "turn_starts":
        name = rng.choice(list(conditions))
        effect[name] = conditions[name]
    if when in effect_words.EVENTS_WITH_CARDS:
        conditions |= {"card": rng.choice(CARD_LETTERS), "wall": rng.choice(CARD_LETTERS)}
        del conditions[rng.choice(["card", "wall"])]  # Together they would seldom both hold.
    return effect | {
        name: value
        for name, value in conditions.items()
        if rng.random() < _CHANCE_OF_EACH_CONDITION
    }


def _draw_beats(rng: random.Random, base_rules: Rules) -> dict[str, str]:
    """Let one card fell no wall, another wall, or two."""
    card = rng.choice(CARD_LETTERS)
    choices = ["", *CARD_LETTERS, "HG", "HF", "GF"]
    return {card: rng.choice([walls for walls in choices if walls != PRINTED_BEATS[card]])}


def _by_seat(lowest: int, highest: int) -> Callable[[random.Random, Rules], list[int]]:
    return lambda rng, base_rules: rng.choices(range(lowest, highest + 1), k=base_rules.players)


_SWITCH_SAMPLERS: dict[str, Callable[[random.Random, Rules], Any]] = {
    "mutants_to_win": _by_seat(2, 4),
    "hand_limit": _by_seat(2, 5),
    "walls_per_vat": _by_seat(2, SLOTS),
    "beats": _draw_beats,
    "patchable": lambda rng, _: rng.choice(["G", "F", "HG", "HF", "GF", "HGF"]),
    "reach": lambda rng, base_rules: 1 if base_rules.players < 6 else rng.choice([1, 2]),
}
