"""The shared network, whose weights are shared across all places, targets, items and directions.

The policy is hierarchical: it first picks a place as its goal, and then a move that serves it.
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

_TREATMENT_MOVES = [f"{verb} {condition}" for verb in TREATMENTS for condition in TREATMENTS[verb]]
_UNTARGETED_MOVES = [
    "end",
    "site",
    "sneak",
    "barter",
    *(f"{treatment} 0" for treatment in _TREATMENT_MOVES),
]
_TARGET_VERBS = ["attack", "steal", "talk", *_TREATMENT_MOVES]
_DIRECTION_VERBS = ["move", "lay"]
_ITEM_VERBS = ["use", "buy", "discard"]
# In the order of the heads.
_MOVES = [
    *_UNTARGETED_MOVES,
    *(f"{verb} {direction}" for direction in DIRECTIONS for verb in _DIRECTION_VERBS),
    *(f"{verb} {number}" for number in range(1, TARGETS + 1) for verb in _TARGET_VERBS),
    *(f"{verb} {item}" for item in ITEMS for verb in _ITEM_VERBS),
    *(f"choose {number}" for number in range(MAX_OPTIONS)),
    *(f"raise {skill}" for skill in SKILLS),
]
# Fixed biases on the logits. Even untrained, it prefers near places and steps towards its goal.
_DISTANCE_PENALTY = 4
_APPROACH_BONUS = 3
_UNKNOWN_PLACE_PENALTY = 100
# It also avoids equipping what is no better. Without a memory it could swap two things for ever.
_NO_UPGRADE_PENALTY = 8


class NetworkOutput(NamedTuple):
    """The result of a forward pass.

    Attributes:
        goal_logits: Each place's logit as a goal, of shape (observations, places).
        goal: The place that was picked, one-hot, of the same shape.
        logits: The unmasked logits given that goal, of shape (observations, actions).
        value: The critic's estimate, of shape (observations,). It does not depend on the goal.
    """

    goal_logits: Array
    goal: Array
    logits: Array
    value: Array


def constants(rules: Rules) -> dict[str, Array]:
    """Return the look-up tables that `forward` needs, none of which is trained."""
    return features.constants(rules) | {
        "action_order": np.argsort([ACTIONS[move] for move in _MOVES]),
        "place_one_hots": np.eye(len(FIGURES + PLACES), dtype=np.float32),
    }


def shapes(rules: Rules, sizes: list[int]) -> Shapes:
    """Return each parameter's shape. `sizes` are the widths of an embedding and of the trunk."""
    embedding_size, trunk_size = sizes
    tables = features.constants(rules)
    example = features.extract_features(np, tables, np.zeros((1, SIZES[1]), np.float32))
    width = {name: array.shape[2] for name, array in example._asdict().items()}
    place_count = example.places.shape[1]
    heading_size = features.headings(np, example.offsets).shape[2]
    # Each layer's inputs, outputs, and rows that have a bias of their own. Checkpoints store these
    # names: "wish_out" adds to the goal logits, "way" is the head for the four directions, and
    # "first" and "second" are the trunk before and after the goal is picked.
    layers = {
        "first": (width["own"] + width["rivals"], trunk_size, 1),
        "deeper": (trunk_size, trunk_size, 1),
        "place": (width["places"], embedding_size, place_count),
        "figure": (width["figures"], embedding_size, 0),
        "track": (width["tracks"], embedding_size, 0),
        "place_context": (trunk_size, embedding_size, 0),
        # As a goal, and as a threat.
        "place_out": (embedding_size, 2, 0),
        "wish_out": (trunk_size, place_count, 1),
        "critic": (trunk_size + 2 * embedding_size + place_count, trunk_size, 1),
        "critic_out": (trunk_size, 1, 1),
        "second": (trunk_size + 3 * embedding_size + place_count + width["places"], trunk_size, 1),
        "own_out": (trunk_size, len(_UNTARGETED_MOVES), 1),
        "card": (tables["cards"].shape[1], embedding_size, 0),
    }
    heads = {
        "way": (width["squares"] + 2 * heading_size, len(_DIRECTION_VERBS), len(DIRECTIONS)),
        "target": (embedding_size + 1, len(_TARGET_VERBS), 1),
        # The last output is for keeping it as loot.
        "item": (width["items"], len(_ITEM_VERBS) + 1, len(ITEMS)),
        "offer": (width["offers"], 1, 1),
        "skill": (width["skills"], 1, len(SKILLS)),
    }
    for name, (inputs, outputs, rows) in heads.items():
        layers[name] = (inputs, embedding_size, rows)
        layers[f"{name}_context"] = (trunk_size, embedding_size, 0)
        layers[f"{name}_out"] = (embedding_size, outputs, 1)
    matrices: Shapes = {name: (inputs, outputs) for name, (inputs, outputs, _) in layers.items()}
    return matrices | {
        f"{name}_bias": (rows, outputs) for name, (_, outputs, rows) in layers.items() if rows
    }


def forward(
    xp: Any,
    weights: dict[str, Array],
    tables: dict[str, Array],
    observations: Array,
    gumbel_noise: Array = 0,
) -> NetworkOutput:
    """Pick a goal for each observation, and compute the action logits and the value.

    Args:
        xp: The array module, NumPy or torch.
        weights: The parameters by name, with the shapes that `shapes` gives.
        tables: The result of `constants`, as arrays of that module.
        observations: Shape (observations, size).
        gumbel_noise: Shape (observations, places). It is added to the goal logits before the
            argmax, which samples a goal (the Gumbel-max trick). Without it, the goal is greedy.
    """

    def layer(name: str, inputs: Array) -> Array:
        bias = weights.get(f"{name}_bias")
        return inputs @ weights[name] if bias is None else inputs @ weights[name] + bias

    def join(*parts: Array) -> Array:
        return xp.concatenate([part.reshape(batch_size, 1, -1) for part in parts], -1)

    def head(name: str, rows: Array, extra: Array = 0) -> Array:
        context = layer(f"{name}_context", trunk) + extra
        return layer(f"{name}_out", relu(layer(name, rows) + context))

    def attention(scores: Array) -> Array:
        exponentials = xp.exp((scores - xp.amax(scores, 1)[:, None]).clip(min=-30))
        return (exponentials / exponentials.sum(1)[:, None])[:, None]

    relu = getattr(xp, "relu", lambda values: values.clip(min=0))
    entities = features.extract_features(xp, tables, observations)
    batch_size = len(observations)
    trunk = relu(layer("first", join(entities.own, entities.rivals)))
    trunk = trunk + relu(layer("deeper", trunk))

    # Embed and score the places, and estimate the value before any goal is picked.
    places = layer("place", entities.places) + layer("place_context", trunk)
    places[:, : len(FIGURES)] += layer("figure", entities.figures)
    places[:, :TARGETS] += layer("track", entities.tracks)
    known = entities.places[..., :1]
    log_distance = entities.places[..., 1:2]
    places = relu(places) * known
    scores = (
        layer("place_out", places)
        - _DISTANCE_PENALTY * log_distance
        - _UNKNOWN_PLACE_PENALTY * (1 - known)
    )
    goal_logits = scores[..., 0] + layer("wish_out", trunk)[:, 0]
    threat = attention(scores[:, :TARGETS, 1])
    targets = places[:, :TARGETS]
    nearby = xp.amax(targets, 1)
    critic_inputs = join(
        trunk, attention(goal_logits) @ places, nearby, known * (1.2 - log_distance)
    )
    value = layer("critic_out", relu(layer("critic", critic_inputs)))

    # Pick the goal, and score each family of moves with its own head.
    goal = tables["place_one_hots"][(goal_logits + gumbel_noise).argmax(1)][:, None]
    goal_context = goal, goal @ places, goal @ entities.places, threat @ targets
    trunk = relu(layer("second", join(trunk, nearby, *goal_context)))
    offsets = goal @ entities.offsets
    target_offsets = entities.offsets[:, :TARGETS]
    headings = features.headings(xp, offsets), features.headings(xp, threat @ target_offsets)
    direction_logits = head("way", xp.concatenate([entities.squares, *headings], -1))
    direction_logits[..., 0] += _APPROACH_BONUS * headings[0][..., 0]
    target_logits = head(
        "target", xp.concatenate([targets, features.is_at_place(target_offsets, offsets)], -1)
    )
    item_logits = head("item", entities.items, layer("card", tables["cards"]))
    item_logits[..., :1] -= _NO_UPGRADE_PENALTY * entities.not_upgrades
    offer_logits = head("offer", entities.offers) + entities.offered @ item_logits[..., -1:]
    skill_logits = head("skill", entities.skills)
    logits = join(
        layer("own_out", trunk),
        direction_logits,
        target_logits,
        item_logits[..., :-1],
        offer_logits,
        skill_logits,
    )
    return NetworkOutput(
        goal_logits, goal[:, 0], logits[:, 0, tables["action_order"]], value[:, 0, 0]
    )
