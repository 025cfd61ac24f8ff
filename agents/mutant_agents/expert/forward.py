"""The network's layers, and its forward pass in compiled code.

Each other seat is encoded by the same layer. The trunk reads the observer's own inputs, and three
pools of those codes: the rivals' mean, their largest, and the teammates' largest.
"""

import math
from typing import NamedTuple

import numpy as np

from mutant_agents.expert.inputs import (
    ALLY,
    OWN_INPUTS,
    RULE_INPUTS,
    SEAT_INPUTS,
    encode_observation,
)
from mutant_agents.expert.logits import (
    CRITIC,
    NO_SIDE,
    OWN_OUTPUTS,
    OWN_SIDE,
    SEAT_OUTPUTS,
    logit_location,
)
from mutant_agents.networks.agent import Weights
from mutant_agents.networks.layers import aligned, apply_layer, pack_layer, softmax
from mutant_env.arrays import Floats, Ints, Masks, Record, Records
from mutant_env.jit.compiling import compiled, helper

POOLS = 3


def layer_sizes(sizes: list[int]) -> dict[str, tuple[int, int]]:
    """Each layer's inputs and outputs, for the widths of a seat's code and of the trunk's two."""
    code, first, second = sizes
    return {
        "encoder": (SEAT_INPUTS, code),
        "first": (RULE_INPUTS + OWN_INPUTS + POOLS * code, first),
        "second": (first, second),
        "own": (second, OWN_OUTPUTS),
        # A seat's head adds what the trunk asks to what its code offers.
        "query": (second, code),
        "key": (code, code),
        "head": (code, SEAT_OUTPUTS),
        # Times a rival's code, the logit that this rival wins.
        "threat": (second, code),
    }


class Blocks(NamedTuple):
    encoder: Floats
    first: Floats
    second: Floats
    own: Floats
    query: Floats
    key: Floats
    head: Floats
    threat: Floats


def pack_weights(weights: Weights, rule_inputs: Floats) -> Blocks:
    """The rules never change, so their part of the first layer joins its bias."""
    of_rules, rest = np.hsplit(weights["first.weight"], [RULE_INPUTS])
    bias = weights["first.bias"] + (of_rules * rule_inputs).sum(axis=1)
    weights = weights | {"first.weight": rest, "first.bias": bias}
    return Blocks(*(aligned(pack_layer(weights, layer)) for layer in Blocks._fields))


class Scratch(NamedTuple):
    inputs: Floats
    others: Floats
    codes: Floats
    first: Floats
    second: Floats
    own: Floats
    query: Floats
    key: Floats
    head: Floats
    logits: Floats
    active: Ints


def allocate_scratch(sizes: list[int], players: int, actions: int) -> Scratch:
    code, first, second = sizes
    inputs = OWN_INPUTS + POOLS * code
    shapes = [inputs, (players - 1, SEAT_INPUTS), (players - 1, code), first, second]
    shapes += [OWN_OUTPUTS, code, code, SEAT_OUTPUTS, actions]
    arrays = [np.empty(shape, np.float32) for shape in shapes]
    return Scratch._make([*arrays, np.empty(max(inputs, first, second) + 1, np.int64)])


@compiled
def forward(
    rules: Records,
    blocks: Blocks,
    work: Scratch,
    observations: Floats,
    masks: Masks,
    probabilities: Floats,
    values: Floats,
) -> None:
    """Fill `probabilities` and `values`. Either is skipped if it has no rows.

    A row of values holds the chances that the observer's side wins and that each later rival does,
    by offset; then that no side wins; and last the critic's estimate.
    """
    for row in range(len(observations)):
        _trunk(rules[0], blocks, work, observations[row])
        if len(probabilities):
            _fill_logits(blocks, work, observations[row], masks[row])
            softmax(work.logits, masks[row], probabilities[row])
        if len(values):
            _fill_values(blocks, work, values[row])


@helper
def _trunk(rules: Record, blocks: Blocks, work: Scratch, observation: Floats) -> None:
    encode_observation(
        rules, observation, work.inputs, work.others, work.logits
    )  # This clears the pools too.
    width, rivals = work.codes.shape[1], 0
    mean, largest = work.inputs[OWN_INPUTS:], work.inputs[OWN_INPUTS + width :]
    allies = work.inputs[OWN_INPUTS + 2 * width :]
    for other in range(len(work.others)):
        code = work.codes[other]
        apply_layer(blocks.encoder, work.others[other], work.active, code)
        for unit in range(width):
            code[unit] = max(code[unit], np.float32(0))
        if work.others[other, ALLY]:
            for unit in range(width):
                allies[unit] = max(allies[unit], code[unit])
        else:
            rivals += 1
            for unit in range(width):
                largest[unit] = max(largest[unit], code[unit])
                mean[unit] += code[unit]
    for unit in range(width):
        mean[unit] /= np.float32(max(rivals, 1))
    apply_layer(blocks.first, work.inputs, work.active, work.first)
    apply_layer(blocks.second, work.first, work.active, work.second)
    apply_layer(blocks.own, work.second, work.active, work.own)


@helper
def _fill_logits(blocks: Blocks, work: Scratch, observation: Floats, mask: Masks) -> None:
    in_head = 0  # The offset of the seat whose outputs `work.head` holds.
    for action in range(len(mask)):
        if not mask[action]:
            continue
        offset, output, shift = logit_location(observation, action)
        if offset != in_head:
            if in_head == 0:
                apply_layer(blocks.query, work.second, work.active, work.query)
            apply_layer(blocks.key, work.codes[offset - 1], work.active, work.key)
            for unit in range(len(work.key)):
                work.key[unit] += work.query[unit]
            apply_layer(blocks.head, work.key, work.active, work.head)
            in_head = offset
        work.logits[action] = work.head[output] + shift if offset else work.own[output]


@helper
def _fill_values(blocks: Blocks, work: Scratch, values: Floats) -> None:
    apply_layer(blocks.threat, work.second, work.active, work.query)
    players = len(work.others) + 1
    values[0], values[players] = work.own[OWN_SIDE], work.own[NO_SIDE]
    highest = max(values[0], values[players])
    for other in range(players - 1):
        logit = np.float32(0)
        for unit in range(len(work.query)):
            logit += work.query[unit] * work.codes[other, unit]
        values[other + 1] = -math.inf if work.others[other, ALLY] else logit
        highest = max(highest, values[other + 1])
    total = np.float32(0)
    for index in range(players + 1):
        values[index] = math.exp(values[index] - highest)
        total += values[index]
    for index in range(players + 1):
        values[index] /= total
    values[players + 1] = 1 / (1 + math.exp(-work.own[CRITIC]))
