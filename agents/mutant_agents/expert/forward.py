"""The expert network's layers, and its forward pass in compiled code.

One encoder embeds each other seat. The trunk reads the observer's own inputs and three pools of
those embeddings: the mean and the maximum over the rivals, and the maximum over the teammates. So
the weights fit any number of seats, as in Zaheer et al. (2017), "Deep Sets".
"""

import math
from typing import NamedTuple

import numpy as np

from mutant_agents.expert.extended_inputs import extend_inputs
from mutant_agents.expert.inputs import (
    ALLY,
    RULE_INPUTS,
    SEAT_INPUTS,
    encode_observation,
)
from mutant_agents.expert.logits import (
    BASIC_OWN_OUTPUTS,
    CRITIC,
    NO_SIDE,
    OWN_OUTPUTS,
    OWN_SIDE,
    PASS_OF_COSTLY_MIX,
    SEAT_OUTPUTS,
    logit_location,
    logit_location_in_edition,
)
from mutant_agents.networks.agent import Weights
from mutant_agents.networks.layers import aligned, apply_layer, list_legal, pack_layer, softmax
from mutant_agents.networks.vectors import larger
from mutant_env.arrays import Floats, Ints, Masks, Record, Records
from mutant_env.jit.compiling import compiled, helper
from mutant_env.protocol import PASS

POOLS = 3
# Each large layer is applied to this many rows in turn, so that its weights stay in the cache.
_ROWS_AT_A_TIME = 32


def layer_sizes(sizes: list[int], input_sizes: tuple[int, int]) -> dict[str, tuple[int, int]]:
    """Return each layer's numbers of inputs and outputs, by its name in a checkpoint.

    `sizes` holds the widths of a seat's embedding and of the trunk's two layers. `input_sizes`
    holds the numbers of the observer's own inputs and of another seat's.
    """
    embedding, first, second = sizes
    own_inputs, seat_inputs = input_sizes
    return {
        "encoder": (seat_inputs, embedding),
        "first": (RULE_INPUTS + own_inputs + POOLS * embedding, first),
        "second": (first, second),
        # The logits of the actions that name no other seat, and a few more. See `logits.py`.
        "own": (second, _own_outputs(seat_inputs)),
        # The logits of the actions at another seat are head(relu(query(trunk) + key(embedding))).
        "query": (second, embedding),
        "key": (embedding, embedding),
        "head": (embedding, SEAT_OUTPUTS),
        # Its dot product with a rival's embedding is the logit that this rival wins.
        "threat": (second, embedding),
    }


def _own_outputs(seat_inputs: int) -> int:
    """Return the width of the `own` layer, which is wider in the network with extended inputs."""
    return OWN_OUTPUTS if seat_inputs > SEAT_INPUTS else BASIC_OWN_OUTPUTS


class PackedWeights(NamedTuple):
    """Each layer's weights, in the layout of `pack_layer`."""

    encoder: Floats
    first: Floats
    second: Floats
    own: Floats
    query: Floats
    key: Floats
    head: Floats
    threat: Floats


def pack_weights(weights: Weights, rule_inputs: Floats) -> PackedWeights:
    """Pack the weights for one set of rules.

    The rule inputs never change, so their part of the first layer is folded into its bias.
    """
    rule_columns, other_columns = np.hsplit(weights["first.weight"], [RULE_INPUTS])
    bias = weights["first.bias"] + (rule_columns * rule_inputs).sum(axis=1)
    weights = weights | {"first.weight": other_columns, "first.bias": bias}
    return PackedWeights(*(aligned(pack_layer(weights, layer)) for layer in PackedWeights._fields))


class Scratch(NamedTuple):
    """Buffers for activations. Those up to `second` hold several rows', and the others one's."""

    inputs: Floats
    others: Floats
    embeddings: Floats
    first: Floats
    second: Floats
    own: Floats
    query: Floats
    key: Floats
    head: Floats
    logits: Floats
    active: Ints
    legal: Ints


def allocate_scratch(
    sizes: list[int], input_sizes: tuple[int, int], players: int, actions: int
) -> Scratch:
    """Allocate the buffers for a network of these sizes at one table."""
    embedding, first, second = sizes
    own_inputs, seat_inputs = input_sizes
    inputs = own_inputs + POOLS * embedding
    rows, others = _ROWS_AT_A_TIME, players - 1
    shapes: list[tuple[int, ...]]
    shapes = [(rows, inputs), (rows, others, seat_inputs), (rows, others, embedding)]
    shapes += [(rows, first), (rows, second)]
    own_outputs = _own_outputs(seat_inputs)
    shapes += [(size,) for size in (own_outputs, embedding, embedding, SEAT_OUTPUTS, actions)]
    arrays = [np.empty(shape, np.float32) for shape in shapes]
    indices = [np.empty(size, np.int64) for size in (max(inputs, first, second), actions)]
    return Scratch._make([*arrays, *indices])


@compiled
def forward(
    rules: Records,
    effects: Floats,
    weights: PackedWeights,
    scratch: Scratch,
    observations: Floats,
    summaries: Floats,
    masks: Masks,
    probabilities: Floats,
    values: Floats,
) -> None:
    """Fill `probabilities` and `values`, as `ExpertAgent.evaluate` describes them.

    Either is skipped if it has no rows. `effects` and each row of `summaries` go to
    `extend_inputs`, if the network has those inputs.
    """
    for start in range(0, len(observations), _ROWS_AT_A_TIME):
        places = range(min(_ROWS_AT_A_TIME, len(observations) - start))
        for place in places:
            observation, summary = observations[start + place], summaries[start + place]
            own, others, scores = scratch.inputs[place], scratch.others[place], scratch.logits
            encode_observation(rules[0], observation, own, others, scores)  # It clears the pools.
            if others.shape[1] > SEAT_INPUTS:
                extend_inputs(rules[0], effects, observation, summary, own, others, scores)
            _embed_and_pool(weights, scratch, place)
        for place in places:
            apply_layer(weights.first, scratch.inputs[place], scratch.active, scratch.first[place])
        for place in places:
            apply_layer(weights.second, scratch.first[place], scratch.active, scratch.second[place])
        for place in places:
            row = start + place
            apply_layer(weights.own, scratch.second[place], scratch.active, scratch.own)
            if len(probabilities):
                legal = scratch.legal[: list_legal(masks[row], scratch.legal)]
                _fill_logits(rules[0], weights, scratch, place, observations[row], legal)
                softmax(scratch.logits, legal, probabilities[row])
            if len(values):
                _fill_values(weights, scratch, place, values[row])


@helper
def _embed_and_pool(weights: PackedWeights, scratch: Scratch, place: int) -> None:
    """Embed the other seats at this place in `scratch`, and end the trunk's inputs with pools."""
    inputs, others = scratch.inputs[place], scratch.others[place]
    width, rivals = scratch.embeddings.shape[2], 0
    pools = len(inputs) - POOLS * width
    rival_mean = inputs[pools:]
    rival_max = inputs[pools + width :]
    ally_max = inputs[pools + 2 * width :]
    for other in range(len(others)):
        embedding = scratch.embeddings[place, other]
        apply_layer(weights.encoder, others[other], scratch.active, embedding)
        for unit in range(width):
            embedding[unit] = larger(embedding[unit], 0)
        if others[other, ALLY]:
            for unit in range(width):
                ally_max[unit] = larger(ally_max[unit], embedding[unit])
        else:
            rivals += 1
            for unit in range(width):
                rival_max[unit] = larger(rival_max[unit], embedding[unit])
            for unit in range(width):
                rival_mean[unit] += embedding[unit]
    for unit in range(width):
        rival_mean[unit] /= np.float32(max(rivals, 1))


@helper
def _fill_logits(
    rules: Record,
    weights: PackedWeights,
    scratch: Scratch,
    place: int,
    observation: Floats,
    legal: Ints,
) -> None:
    trunk, embeddings = scratch.second[place], scratch.embeddings[place]
    head_offset = 0  # The offset of the seat whose outputs `scratch.head` holds.
    sees_editions = scratch.others.shape[2] > SEAT_INPUTS
    own = scratch.inputs[place]
    for action in legal:
        if sees_editions:
            offset, output, shift = logit_location_in_edition(rules, observation, own, action)
        else:
            offset, output, shift = logit_location(observation, action)
        if action == PASS and output != PASS:  # It has taken a mix's output, as mixing is costly.
            shift += scratch.own[PASS_OF_COSTLY_MIX]
        if offset != head_offset:
            if head_offset == 0:
                apply_layer(weights.query, trunk, scratch.active, scratch.query)
            apply_layer(weights.key, embeddings[offset - 1], scratch.active, scratch.key)
            for unit in range(len(scratch.key)):
                scratch.key[unit] += scratch.query[unit]
            apply_layer(weights.head, scratch.key, scratch.active, scratch.head)
            head_offset = offset
        scratch.logits[action] = (scratch.head[output] if offset else scratch.own[output]) + shift


@helper
def _fill_values(weights: PackedWeights, scratch: Scratch, place: int, values: Floats) -> None:
    trunk, embeddings = scratch.second[place], scratch.embeddings[place]
    apply_layer(weights.threat, trunk, scratch.active, scratch.query)
    players = len(embeddings) + 1
    values[0] = scratch.own[OWN_SIDE]
    values[players] = scratch.own[NO_SIDE]
    max_logit = max(values[0], values[players])
    for other in range(players - 1):
        logit = np.float32(0)
        for unit in range(len(scratch.query)):
            logit += scratch.query[unit] * embeddings[other, unit]
        values[other + 1] = -math.inf if scratch.others[place, other, ALLY] else logit
        max_logit = max(max_logit, values[other + 1])
    total = np.float32(0)
    for index in range(players + 1):
        values[index] = math.exp(values[index] - max_logit)
        total += values[index]
    for index in range(players + 1):
        values[index] /= total
    values[players + 1] = 1 / (1 + math.exp(-scratch.own[CRITIC]))
