"""The training samples of a rollout, and the minibatches that the network reads."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mutant_agents.expert.inputs import (
    OWN_INPUTS,
    RULE_INPUTS,
    SEAT_INPUTS,
    encode_observation,
    rule_inputs,
)
from mutant_agents.expert.logits import logit_location
from mutant_env import Rules
from mutant_env.arrays import Floats, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record

# The columns of the values and returns, which have the shape (N, players + 2). All but the last are
# the outcome head: the undiscounted probabilities that the observer's side, each other seat, or
# nobody wins. Reviews and searches read those. The last is PPO's critic, which is discounted.
OWN_WIN_COLUMN = 0
OTHER_SEAT_COLUMNS = slice(1, -2)
NO_WINNER_COLUMN = -2
CRITIC_COLUMN = -1


class RolloutBatch(NamedTuple):
    """The training samples of one rollout, all under one set of rules.

    N is the number of samples. A sample whose mask is all zeros is "value-only": the seat made
    no decision there, so it trains the value heads and not the policy.

    Attributes:
        observations: (N, observation_size).
        masks: (N, action_count). The legal actions.
        action_targets: (N, action_count). The action taken, one-hot, or during imitation the
            teacher's probabilities.
        old_log_probabilities: (N,). Of the action taken, under the policy that played.
        advantages: (N,). GAE advantages, divided by their standard deviation in this rollout.
        returns: (N, players + 2). The λ-returns, which are the targets of the value heads. The
            columns are those of `ExpertAgent.evaluate`.
        sample_weights: (N,). Importance weights: one over the probability with which the sample
            survived subsampling.
    """

    observations: Floats
    masks: Masks
    action_targets: Floats
    old_log_probabilities: Floats
    advantages: Floats
    returns: Floats
    sample_weights: Floats

    def chunk(self, index: int, count: int) -> "RolloutBatch":
        """Split the samples into `count` nearly equal chunks, and return chunk `index`."""
        size = len(self.masks)
        rows = slice(size * index // count, size * (index + 1) // count)
        return RolloutBatch._make(column[rows] for column in self)


class Minibatch(NamedTuple):
    """The samples of one gradient step, encoded as the network's inputs.

    Samples differ in their numbers of seats and legal actions, so the arrays are ragged rather
    than padded. N counts the samples, S the other seats of all samples, and L the legal actions of
    all samples. The S and L arrays list the entries of sample 0 first, then of sample 1, and so on.

    Attributes:
        own_inputs: (N, RULE_INPUTS + OWN_INPUTS). The rules, the table and the observer's seat.
        other_seat_count: (N,). How many of the S seats belong to each sample.
        action_count: (N,). How many of the L actions belong to each sample; 0 if value-only.
        old_log_probabilities: (N,). As in `RolloutBatch`.
        advantages: (N,). As in `RolloutBatch`.
        sample_weights: (N,). As in `RolloutBatch`.
        outcome_weights: (N,). The sample weights for the outcome head. They are zero for games
            against another agent, since the head predicts who wins if all play like the learner.
        own_win_targets: (N,). The target probability that the observer's side wins.
        no_winner_targets: (N,). The target probability that no side wins.
        critic_targets: (N,). The critic's λ-return.
        seat_inputs: (S, SEAT_INPUTS). The features of each other seat.
        rival_win_targets: (S,). The target probability that this seat wins; 0 for a teammate.
        seat_offsets: (L,). How many seats after the observer the action aims; 0 if the
            action names no other seat.
        output_indices: (L,). The output that holds the action's logit. See `logit_location`.
        logit_shifts: (L,). Added to that logit. Pushes, the game's attacks, at k walls that look
            alike have one output, and a shift of -log(k) splits its probability among them.
        action_targets: (L,). As in `RolloutBatch`, for the legal actions only.
    """

    own_inputs: Floats
    other_seat_count: Ints
    action_count: Ints
    old_log_probabilities: Floats
    advantages: Floats
    sample_weights: Floats
    outcome_weights: Floats
    own_win_targets: Floats
    no_winner_targets: Floats
    critic_targets: Floats
    seat_inputs: Floats
    rival_win_targets: Floats
    seat_offsets: Ints
    output_indices: Ints
    logit_shifts: Floats
    action_targets: Floats

    @classmethod
    def from_rollout(cls, rules: Rules, rollout: RolloutBatch, pure_self_play: bool) -> Self:
        """Encode a rollout's samples. `pure_self_play` says that the learner held every seat."""
        count = len(rollout.masks)
        other_seats = rules.players - 1
        own_inputs = np.empty((count, RULE_INPUTS + OWN_INPUTS), np.float32)
        own_inputs[:, :RULE_INPUTS] = rule_inputs(rules)
        seat_inputs = np.empty((count, other_seats, SEAT_INPUTS), np.float32)
        scratch = np.empty(rules.players, np.float32)
        _encode_rows(rules_record(rules), rollout.observations, own_inputs, seat_inputs, scratch)

        rows, actions = map(np.ascontiguousarray, rollout.masks.view(np.bool_).nonzero())
        locations = np.empty((2, len(rows)), np.int64)
        logit_shifts = np.empty(len(rows), np.float32)
        _locate_logits(rollout.observations, rows, actions, locations, logit_shifts)

        weights = rollout.sample_weights
        return cls(
            own_inputs=own_inputs,
            other_seat_count=np.full(count, other_seats),
            action_count=np.bincount(rows, minlength=count),
            old_log_probabilities=rollout.old_log_probabilities,
            advantages=rollout.advantages,
            sample_weights=weights,
            outcome_weights=weights if pure_self_play else np.zeros_like(weights),
            own_win_targets=rollout.returns[:, OWN_WIN_COLUMN],
            no_winner_targets=rollout.returns[:, NO_WINNER_COLUMN],
            critic_targets=rollout.returns[:, CRITIC_COLUMN],
            seat_inputs=seat_inputs.reshape(-1, SEAT_INPUTS),
            rival_win_targets=rollout.returns[:, OTHER_SEAT_COLUMNS].ravel(),
            seat_offsets=locations[0],
            output_indices=locations[1],
            logit_shifts=logit_shifts,
            action_targets=rollout.action_targets[rows, actions],
        )

    @classmethod
    def concatenate(cls, minibatches: Sequence[Self]) -> Self:
        """Join minibatches, which may come from tables of different sizes."""
        return cls._make(map(np.concatenate, zip(*minibatches, strict=True)))


@compiled
def _encode_rows(
    rules: Records, observations: Floats, own_inputs: Floats, seat_inputs: Floats, scratch: Floats
) -> None:
    for row in range(len(observations)):
        encode_observation(
            rules[0], observations[row], own_inputs[row][RULE_INPUTS:], seat_inputs[row], scratch
        )


@compiled
def _locate_logits(
    observations: Floats, rows: Ints, actions: Ints, locations: Ints, shifts: Floats
) -> None:
    for index in range(len(rows)):
        offset, output, shift = logit_location(observations[rows[index]], actions[index])
        locations[0, index] = offset
        locations[1, index] = output
        shifts[index] = shift
