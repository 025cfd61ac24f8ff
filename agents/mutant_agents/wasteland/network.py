"""The shared network: one set of weights for all places, all targets, all items and all four ways.

It attends to the places as a player picks a goal, and judges each way by where it leads from there.
Every array is (observations, rows, features). NumPy multiplies each observation of such a stack on
its own, so a row's result does not depend on its batch.
"""

from typing import Any

import numpy as np

from mutant_agents.network import Shapes
from mutant_agents.wasteland import features
from mutant_agents.wasteland.features import Array
from mutant_env.wasteland import Rules
from mutant_env.wasteland.layout import FIGURES, SIZES
from mutant_env.wasteland.moves import ACTIONS, ITEMS, MOST_OPTIONS
from mutant_env.wasteland.words import CARES, DIRECTIONS, SKILLS, TARGETS

_CARES = [f"{verb} {need}" for verb in CARES for need in CARES[verb]]
_OWN = ["end", "site", "sneak", "barter", *(f"{care} 0" for care in _CARES)]
_AT_TARGETS, _BY_WAY, _WITH_ITEMS = (
    ["attack", "steal", "talk", *_CARES],
    ["move", "lay"],
    ["use", "buy", "discard"],
)
# In the order of the heads.
_MOVES = [
    *_OWN,
    *(f"{verb} {way}" for way in DIRECTIONS for verb in _BY_WAY),
    *(f"{verb} {number}" for number in range(1, TARGETS + 1) for verb in _AT_TARGETS),
    *(f"{verb} {item}" for item in ITEMS for verb in _WITH_ITEMS),
    *(f"choose {number}" for number in range(MOST_OPTIONS)),
    *(f"raise {skill}" for skill in SKILLS),
]
# It attends to two places at once, such as a goal and a threat.
_GOALS = 2
# Before it has learnt anything, it prefers near places, and steps towards its first goal.
_NEARNESS, _PULL, _UNKNOWN = 3, 3, 50


def constants(rules: Rules) -> dict[str, Array]:
    return features.constants(rules) | {"order": np.argsort([ACTIONS[move] for move in _MOVES])}


def shapes(rules: Rules, sizes: list[int]) -> Shapes:
    """`sizes` are the widths of a row's code and of the trunk."""
    (code, trunk), fixed = sizes, features.constants(rules)
    seen = features.read(np, fixed, np.zeros((1, SIZES[1]), np.float32))
    width = {name: array.shape[2] for name, array in seen._asdict().items()}
    places = seen.places.shape[1]
    # Inputs, outputs, and the rows that have a bias of their own.
    layers = {
        "first": (width["own"] + width["rivals"], trunk, 1),
        "place": (width["places"], code, places),
        "figure": (width["figures"], code, 0),
        "track": (width["tracks"], code, 0),
        "place_context": (trunk, code, 0),
        "goal_out": (code, _GOALS, 0),
        "wish_out": (trunk, places * _GOALS, 1),
        "second": (trunk + (_GOALS + 1) * code, trunk, 1),
        "own_out": (trunk, len(_OWN) + 1, 1),
        "card": (fixed["cards"].shape[1], code, 0),
    }
    heads = {
        "way": (width["squares"] + 3 * _GOALS, len(_BY_WAY), len(DIRECTIONS)),
        "target": (code, len(_AT_TARGETS), 1),
        # The last output is for keeping it as loot.
        "item": (width["items"], len(_WITH_ITEMS) + 1, len(ITEMS)),
        "offer": (width["offers"], 1, 1),
        "skill": (width["skills"], 1, len(SKILLS)),
    }
    for name, (inputs, outputs, rows) in heads.items():
        layers |= {name: (inputs, code, rows), f"{name}_context": (trunk, code, 0)}
        layers |= {f"{name}_out": (code, outputs, 1)}
    found: Shapes = {name: (inputs, outputs) for name, (inputs, outputs, _) in layers.items()}
    return found | {f"{name}_bias": (rows, n) for name, (_, n, rows) in layers.items() if rows}


def forward(
    xp: Any, weights: dict[str, Array], fixed: dict[str, Array], observations: Array
) -> tuple[Array, Array]:
    """The logits of all actions, and the value."""

    def layer(name: str, inputs: Array) -> Array:
        bias = weights.get(f"{name}_bias")
        return inputs @ weights[name] if bias is None else inputs @ weights[name] + bias

    def join(*parts: Array) -> Array:
        return xp.concatenate([part.reshape(count, 1, -1) for part in parts], -1)

    def head(name: str, rows: Array, extra: Array = 0) -> Array:
        context = layer(f"{name}_context", trunk) + extra
        return layer(f"{name}_out", (layer(name, rows) + context).clip(min=0))

    seen, count = features.read(xp, fixed, observations), len(observations)
    trunk = layer("first", join(seen.own, seen.rivals)).clip(min=0)

    places = layer("place", seen.places) + layer("place_context", trunk)
    places[:, : len(FIGURES)] += layer("figure", seen.figures)
    places[:, :TARGETS] += layer("track", seen.tracks)
    known, farness = seen.places[..., :1], seen.places[..., 1:2]
    places = places.clip(min=0) * known
    scores = layer("goal_out", places) + layer("wish_out", trunk).reshape(count, -1, _GOALS)
    scores = scores - _NEARNESS * farness - _UNKNOWN * (1 - known)
    attention = xp.exp(scores - xp.amax(scores, 1)[:, None])
    attention = (attention / attention.sum(1)[:, None]).swapaxes(1, 2)

    targets = places[:, :TARGETS]
    trunk = layer("second", join(trunk, attention @ places, xp.amax(targets, 1))).clip(min=0)
    own = layer("own_out", trunk)[:, 0]
    headings = (attention @ seen.headings).reshape(count, -1, len(DIRECTIONS)).swapaxes(1, 2)
    ways = head("way", xp.concatenate([seen.squares, headings], -1))
    ways[..., 0] += _PULL * headings[..., 0]
    items = head("item", seen.items, layer("card", fixed["cards"]))
    offers = head("offer", seen.offers) + seen.offered @ items[..., -1:]
    skills = head("skill", seen.skills)
    logits = join(own[:, :-1], ways, head("target", targets), items[..., :-1], offers, skills)
    return logits[:, 0, fixed["order"]], own[:, -1:]
