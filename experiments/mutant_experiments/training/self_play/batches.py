"""Decisions in the form that torch trains on. Tables of any size join into one minibatch."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mutant_agents.expert.inputs import OWN_INPUTS, RULE_INPUTS, SEAT_INPUTS, read, rule_inputs
from mutant_agents.expert.logits import output_of
from mutant_env import Rules
from mutant_env.arrays import Floats, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record


class RolloutBatch(NamedTuple):
    """What to learn from each of some observations, all of one table."""

    observations: Floats
    # All zeros where the seat does not decide, and only its values are learnt.
    masks: Masks
    # The action taken, or the teacher's probabilities.
    choices: Floats
    log_probabilities: Floats
    advantages: Floats
    # What the network's values should have been.
    values: Floats
    # Undoes the thinning out of dull decisions.
    weights: Floats

    def part(self, number: int, count: int) -> "RolloutBatch":
        """One of `count` nearly equal parts."""
        size = len(self.masks)
        rows = slice(size * number // count, size * (number + 1) // count)
        return RolloutBatch._make(column[rows] for column in self)


class Minibatch(NamedTuple):
    # One entry for each observation. The counts say how many of the entries below are its.
    own: Floats
    other_count: Ints
    action_count: Ints
    log_probabilities: Floats
    advantages: Floats
    weights: Floats
    # Zero unless all seats played alike, since only such games define the chances to win.
    chance_weights: Floats
    # The observer's side wins, no side wins, and the critic's estimate.
    values: Floats
    # One entry for each other seat.
    others: Floats
    other_chances: Floats
    # One entry for each legal action: see `output_of`.
    offsets: Ints
    outputs: Ints
    shifts: Floats
    choices: Floats

    @classmethod
    def of(cls, rules: Rules, lessons: RolloutBatch, among_copies: bool) -> Self:
        count, others = len(lessons.masks), rules.players - 1
        own = np.empty((count, RULE_INPUTS + OWN_INPUTS), np.float32)
        own[:, :RULE_INPUTS] = rule_inputs(rules)
        seats = np.empty((count, others, SEAT_INPUTS), np.float32)
        scratch = np.empty(rules.players, np.float32)
        _read_rows(rules_record(rules), lessons.observations, own, seats, scratch)
        rows, actions = map(np.ascontiguousarray, lessons.masks.view(np.bool_).nonzero())
        places, shifts = np.empty((2, len(rows)), np.int64), np.empty(len(rows), np.float32)
        _find_outputs(lessons.observations, rows, actions, places, shifts)
        return cls(
            own=own,
            other_count=np.full(count, others),
            action_count=np.bincount(rows, minlength=count),
            log_probabilities=lessons.log_probabilities,
            advantages=lessons.advantages,
            weights=lessons.weights,
            chance_weights=lessons.weights * among_copies,
            values=lessons.values[:, [0, -2, -1]],
            others=seats.reshape(-1, SEAT_INPUTS),
            other_chances=lessons.values[:, 1:-2].ravel(),
            offsets=places[0],
            outputs=places[1],
            shifts=shifts,
            choices=lessons.choices[rows, actions],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


@compiled
def _read_rows(
    rules: Records, observations: Floats, own: Floats, others: Floats, scratch: Floats
) -> None:
    for row in range(len(observations)):
        read(rules[0], observations[row], own[row][RULE_INPUTS:], others[row], scratch)


@compiled
def _find_outputs(
    observations: Floats, rows: Ints, actions: Ints, places: Ints, shifts: Floats
) -> None:
    for at in range(len(rows)):
        places[0, at], places[1, at], shifts[at] = output_of(observations[rows[at]], actions[at])
