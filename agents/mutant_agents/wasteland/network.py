"""The shared network: one set of weights for all places, all targets, all items and all four ways.

It decides in two steps, as a player does: which place is its goal, and then which move serves that.
Every array is (observations, rows, features). NumPy multiplies each observation of such a stack on
its own, so a row's result does not depend on its batch.
"""

from typing import Any, NamedTuple

import numpy as np

from mutant_agents.networks.agent import Shapes
from mutant_agents.wasteland import features
from mutant_agents.wasteland.features import Array
from mutant_env.wasteland import Rules
from mutant_env.wasteland.constants import DIRECTIONS, SKILLS, TARGETS, TREATMENTS
from mutant_env.wasteland.layout import FIGURES, PLACES, SIZES
from mutant_env.wasteland.moves import ACTIONS, ITEMS, MAX_OPTIONS

_CARES = [f"{verb} {need}" for verb in TREATMENTS for need in TREATMENTS[verb]]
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
    *(f"choose {number}" for number in range(MAX_OPTIONS)),
    *(f"raise {skill}" for skill in SKILLS),
]
# Before it has learnt anything, it prefers near places, and steps towards its goal.
_NEARNESS, _PULL, _UNKNOWN = 4, 3, 100
# It also shuns equipping what is no better. Without a memory it could swap two things for ever.
_SHUNNED = 8


class NetworkOutput(NamedTuple):
    # For each place: its logit as a goal, and 1 if it was picked.
    goal_logits: Array
    goal: Array
    # For each action, given that goal.
    logits: Array
    # It does not depend on the goal.
    value: Array


def constants(rules: Rules) -> dict[str, Array]:
    return features.constants(rules) | {
        "order": np.argsort([ACTIONS[move] for move in _MOVES]),
        "one_place": np.eye(len(FIGURES + PLACES), dtype=np.float32),
    }


def shapes(rules: Rules, sizes: list[int]) -> Shapes:
    """`sizes` are the widths of a row's code and of the trunk."""
    (code, trunk), fixed = sizes, features.constants(rules)
    seen = features.extract_features(np, fixed, np.zeros((1, SIZES[1]), np.float32))
    width = {name: array.shape[2] for name, array in seen._asdict().items()}
    places, heading = seen.places.shape[1], features.headings(np, seen.legs).shape[2]
    # Inputs, outputs, and the rows that have a bias of their own.
    layers = {
        "first": (width["own"] + width["rivals"], trunk, 1),
        "deeper": (trunk, trunk, 1),
        "place": (width["places"], code, places),
        "figure": (width["figures"], code, 0),
        "track": (width["tracks"], code, 0),
        "place_context": (trunk, code, 0),
        # As a goal, and as a threat.
        "place_out": (code, 2, 0),
        "wish_out": (trunk, places, 1),
        "critic": (trunk + 2 * code + places, trunk, 1),
        "critic_out": (trunk, 1, 1),
        "second": (trunk + 3 * code + places + width["places"], trunk, 1),
        "own_out": (trunk, len(_OWN), 1),
        "card": (fixed["cards"].shape[1], code, 0),
    }
    heads = {
        "way": (width["squares"] + 2 * heading, len(_BY_WAY), len(DIRECTIONS)),
        "target": (code + 1, len(_AT_TARGETS), 1),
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
    xp: Any,
    weights: dict[str, Array],
    fixed: dict[str, Array],
    observations: Array,
    gumbel_noise: Array = 0,
) -> NetworkOutput:
    """Its goal is the place whose wish and whim are highest together. Only a learner has whims."""

    def layer(name: str, inputs: Array) -> Array:
        bias = weights.get(f"{name}_bias")
        return inputs @ weights[name] if bias is None else inputs @ weights[name] + bias

    def join(*parts: Array) -> Array:
        return xp.concatenate([part.reshape(count, 1, -1) for part in parts], -1)

    def head(name: str, rows: Array, extra: Array = 0) -> Array:
        context = layer(f"{name}_context", trunk) + extra
        return layer(f"{name}_out", relu(layer(name, rows) + context))

    def attention(scores: Array) -> Array:
        odds = xp.exp((scores - xp.amax(scores, 1)[:, None]).clip(min=-30))
        return (odds / odds.sum(1)[:, None])[:, None]

    relu = getattr(xp, "relu", lambda values: values.clip(min=0))
    seen, count = features.extract_features(xp, fixed, observations), len(observations)
    trunk = relu(layer("first", join(seen.own, seen.rivals)))
    trunk = trunk + relu(layer("deeper", trunk))

    places = layer("place", seen.places) + layer("place_context", trunk)
    places[:, : len(FIGURES)] += layer("figure", seen.figures)
    places[:, :TARGETS] += layer("track", seen.tracks)
    known, farness = seen.places[..., :1], seen.places[..., 1:2]
    places = relu(places) * known
    scores = layer("place_out", places) - _NEARNESS * farness - _UNKNOWN * (1 - known)
    goal_logits = scores[..., 0] + layer("wish_out", trunk)[:, 0]
    threat = attention(scores[:, :TARGETS, 1])
    targets = places[:, :TARGETS]
    nearby = xp.amax(targets, 1)
    prospects = join(trunk, attention(goal_logits) @ places, nearby, known * (1.2 - farness))
    value = layer("critic_out", relu(layer("critic", prospects)))

    goal = fixed["one_place"][(goal_logits + gumbel_noise).argmax(1)][:, None]
    aims = goal, goal @ places, goal @ seen.places, threat @ targets
    trunk = relu(layer("second", join(trunk, nearby, *aims)))
    legs, target_legs = goal @ seen.legs, seen.legs[:, :TARGETS]
    headings = features.headings(xp, legs), features.headings(xp, threat @ target_legs)
    ways = head("way", xp.concatenate([seen.squares, *headings], -1))
    ways[..., 0] += _PULL * headings[0][..., 0]
    aimed = head("target", xp.concatenate([targets, features.is_at_place(target_legs, legs)], -1))
    items = head("item", seen.items, layer("card", fixed["cards"]))
    items[..., :1] -= _SHUNNED * seen.no_better
    offers = head("offer", seen.offers) + seen.offered @ items[..., -1:]
    skills = head("skill", seen.skills)
    logits = join(layer("own_out", trunk), ways, aimed, items[..., :-1], offers, skills)
    return NetworkOutput(goal_logits, goal[:, 0], logits[:, 0, fixed["order"]], value[:, 0, 0])
