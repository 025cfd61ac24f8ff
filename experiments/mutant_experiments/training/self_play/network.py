"""The self-play network in torch. `mutant_agents.expert` runs the same weights without it."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from mutant_agents.expert.forward import layer_sizes
from mutant_agents.expert.inputs import ALLY
from mutant_agents.expert.logits import CRITIC, NO_SIDE, OWN_OUTPUTS, OWN_SIDE, SEAT_OUTPUTS
from mutant_experiments.training.initialization import init_orthogonal, linear_layer


class NetworkOutput(NamedTuple):
    """The network's outputs for a `Minibatch` of N samples with L legal actions in all.

    Attributes:
        log_probabilities: (L,). The policy.
        sample_of_action: (L,). The sample that each legal action belongs to.
        critic_logits: (N,). The critic. Its sigmoid estimates the discounted chance to win.
        outcome_cross_entropy: (N,). The loss of the outcome head, which predicts who wins. It has
            a meaning only where `outcome_weights` is positive.
    """

    log_probabilities: Tensor
    sample_of_action: Tensor
    critic_logits: Tensor
    outcome_cross_entropy: Tensor


class Network(nn.ModuleDict):
    """An actor-critic network whose weights fit any number of seats.

    One encoder embeds each other seat, and the embeddings are pooled, as in Deep Sets (Zaheer et
    al., 2017). A trunk of two layers reads the pools and the observer's own inputs. On top are the
    policy, the critic, and an outcome head that predicts who wins.

    The layers' names are those of the tensors in a checkpoint:

    - `encoder` embeds a seat, and `first` and `second` are the trunk.
    - `own` gives the logits of the actions that aim at no other seat, the critic, and two of the
      outcome head's logits.
    - `head(relu(query(trunk) + key(embedding)))` gives the logits of the actions at one other seat.
    - `threat(trunk) · embedding` is the outcome head's logit that a rival wins.

    In the shapes below, N, S and L are as in `Minibatch`, E is the width of a seat's embedding,
    and H is the width of the trunk's second layer.
    """

    def __init__(self, sizes: list[int], rng: torch.Generator) -> None:
        layers = {name: linear_layer(*shape, rng) for name, shape in layer_sizes(sizes).items()}
        for name, layer in layers.items():
            is_output_layer = name in ("own", "head", "threat")
            gain = 0.01 if is_output_layer else 1.4  # About √2, the usual gain for ReLU.
            init_orthogonal(layer, gain, rng)
        super().__init__(layers)

    def forward(self, batch: Any) -> NetworkOutput:
        """Evaluate a `Minibatch` whose arrays have been turned into tensors."""
        samples = torch.arange(len(batch.own_inputs), device=batch.own_inputs.device)  # (N,)
        sample_of_seat = samples.repeat_interleave(batch.other_seat_count)  # (S,)
        sample_of_action = samples.repeat_interleave(batch.action_count)  # (L,)
        is_ally = batch.seat_inputs[:, ALLY] > 0  # (S,)

        embeddings = self["encoder"](batch.seat_inputs).relu_()  # (S, E)
        pools = _pool_seats(embeddings, sample_of_seat, is_ally, len(samples))
        trunk = self["first"](torch.cat([batch.own_inputs, *pools], dim=1)).relu_()
        trunk = self["second"](trunk).relu_()  # (N, H)
        own_outputs = self["own"](trunk)  # (N, OWN_OUTPUTS)

        logits = self._action_logits(
            batch, trunk, own_outputs, embeddings, sample_of_seat, sample_of_action
        )
        log_probabilities = _segment_log_softmax(logits, sample_of_action, len(samples))

        # The outcome head is a softmax over: the observer's side wins, no side wins, and each
        # rival wins. Rivals get logits only in the R seats whose samples train this head.
        trains_outcome = batch.outcome_weights > 0  # (N,)
        rivals = (~is_ally & trains_outcome[sample_of_seat]).nonzero()[:, 0]  # (R,)
        sample_of_rival = sample_of_seat[rivals]
        queries = self["threat"](trunk.index_select(0, trains_outcome.nonzero()[:, 0]))
        query_of_sample = trains_outcome.cumsum(0) - 1
        queries = queries.index_select(0, query_of_sample[sample_of_rival])  # (R, E)
        rival_logits = (queries * embeddings.index_select(0, rivals)).sum(dim=1)  # (R,)
        critic_logits = own_outputs[:, CRITIC]
        outcome_logits = torch.cat(
            [own_outputs[:, OWN_SIDE], own_outputs[:, NO_SIDE], rival_logits]
        )
        sample_of_outcome = torch.cat([samples, samples, sample_of_rival])  # (2N + R,)
        log_outcomes = _segment_log_softmax(outcome_logits, sample_of_outcome, len(samples))
        targets = torch.cat(
            [batch.own_win_targets, batch.no_winner_targets, batch.rival_win_targets[rivals]]
        )
        cross_entropy = -segment_sum(targets * log_outcomes, sample_of_outcome, len(samples))
        return NetworkOutput(log_probabilities, sample_of_action, critic_logits, cross_entropy)

    def _action_logits(
        self,
        batch: Any,
        trunk: Tensor,
        own_outputs: Tensor,
        embeddings: Tensor,
        sample_of_seat: Tensor,
        sample_of_action: Tensor,
    ) -> Tensor:
        """Return the logit of each legal action, with shape (L,).

        An action that names no other seat takes its logit from `own_outputs`. The others take
        theirs from a head that all seats share. To save work, that head runs only for the T seats
        that some legal action aims at.
        """
        first_seat_of_sample = batch.other_seat_count.cumsum(0) - batch.other_seat_count
        aimed_actions = (batch.seat_offsets > 0).nonzero()[:, 0]
        seat_of_action = first_seat_of_sample[sample_of_action] + batch.seat_offsets - 1
        aimed_seats, aimed_seat_of_action = seat_of_action[aimed_actions].unique_consecutive(
            return_inverse=True
        )
        querying_samples, query_of_aimed_seat = torch.unique_consecutive(
            sample_of_seat[aimed_seats], return_inverse=True
        )
        queries = self["query"](trunk.index_select(0, querying_samples))
        queries = queries.index_select(0, query_of_aimed_seat)  # (T, E)
        keys = self["key"](embeddings.index_select(0, aimed_seats))  # (T, E)
        seat_outputs = self["head"]((queries + keys).relu_())  # (T, SEAT_OUTPUTS)

        # Both kinds of outputs are laid end to end, so that one lookup finds every logit.
        row_starts = sample_of_action * OWN_OUTPUTS
        row_starts[aimed_actions] = own_outputs.numel() + aimed_seat_of_action * SEAT_OUTPUTS
        outputs = torch.cat([own_outputs.flatten(), seat_outputs.flatten()])
        logits: Tensor = (
            outputs.index_select(0, row_starts + batch.output_indices) + batch.logit_shifts
        )
        return logits


def _pool_seats(
    embeddings: Tensor, sample_of_seat: Tensor, is_ally: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """Pool the embeddings (S, E) of each sample's other seats.

    Returns:
        The mean over the rivals, (N, E), and the maxima over the rivals and over the teammates,
        side by side, (N, 2E).
    """
    # Each sample has two groups of seats: its rivals, and then its teammates.
    groups = 2 * sample_of_seat + is_ally
    group_sizes = groups.bincount(minlength=2 * count)
    group_starts = group_sizes.cumsum(0) - group_sizes
    maxima = embedding_bag(groups.argsort(stable=True), embeddings, group_starts, mode="max")
    maxima = maxima.view(count, 2, -1)
    rival_weights = (~is_ally / group_sizes[groups])[:, None]
    rival_mean = embeddings.new_zeros(count, embeddings.shape[1])
    rival_mean.index_add_(0, sample_of_seat, embeddings * rival_weights)
    return rival_mean, maxima.flatten(1)


def segment_sum(values: Tensor, segment_ids: Tensor, count: int) -> Tensor:
    """Sum the `values` that share a segment id, giving a tensor of shape (count,)."""
    return values.new_zeros(count).index_add(0, segment_ids, values)


def _segment_log_softmax(logits: Tensor, segment_ids: Tensor, count: int) -> Tensor:
    """Apply a log-softmax to each set of `logits` that share a segment id."""
    maxima = logits.new_zeros(count).scatter_reduce(
        0, segment_ids, logits.detach(), "amax", include_self=False
    )
    logits = logits - maxima[segment_ids]
    return logits - segment_sum(logits.exp(), segment_ids, count).index_select(0, segment_ids).log()
