"""The network of `expert` in torch. `mutant_agents.expert` runs the same weights without it.

Samples differ in their numbers of seats, so the inputs are ragged rather than padded. In the shapes
here, N counts the samples, S the other seats of all samples, and L their legal actions. E is the
width of a seat's embedding, and H that of the trunk's second layer.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from mutant_agents.expert.effect_inputs import encode_effects
from mutant_agents.expert.extended_inputs import (
    EXTENDED_OWN_INPUTS,
    EXTENDED_SEAT_INPUTS,
    encode_rows,
)
from mutant_agents.expert.forward import layer_sizes
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.expert.history_inputs import history_length, summarize_histories
from mutant_agents.expert.inputs import ALLY, RULE_INPUTS, rule_inputs
from mutant_agents.expert.logits import (
    CRITIC,
    NO_SIDE,
    OWN_OUTPUTS,
    PASS_OF_COSTLY_MIX,
    SEAT_OUTPUTS,
    locate_logits,
)
from mutant_agents.scripted.agent import check_card_rules
from mutant_env import Rules
from mutant_env.arrays import Events, Floats, Masks, Records
from mutant_env.mutants.state import rules_record
from mutant_env.protocol import PASS, GameRules
from mutant_experiments.training.initialization import init_orthogonal, linear_layer
from mutant_experiments.training.self_play.batches import (
    LegalActions,
    Minibatch,
    RolloutBatch,
    no_columns,
)
from mutant_experiments.training.self_play.networks.adapter import (
    Actor,
    ActorOutput,
    NetworkAdapter,
    NetworkOutput,
)
from mutant_experiments.training.self_play.networks.operations import Operations
from mutant_experiments.training.self_play.segments import segment_log_softmax


class ExpertInputs(NamedTuple):
    """A minibatch as the network reads it, in arrays or in tensors.

    Attributes:
        own_inputs: (N, inputs). The features of the rules, the table and the observer's seat.
        seat_inputs: (S, inputs). The features of each other seat.
        sample_of_seat: (S,).
        aimed_seats: (T,). The seats that some legal action aims at, as indices into the S.
        logit_indices: (L,). Where each action's logit is, if the outputs of the `own` layer and
            then those of the head for the T seats are laid end to end.
        logit_shifts: (L,). Added to that logit. Pushes, the game's attacks, at k walls that look
            alike have one output, and a shift of -log(k) splits its probability among them. The
            shifts also hold an edition's priors.
        costly_mix_passes: (P,). The passes that avoid a costly mix, as indices into the L.
        costly_mix_samples: (P,). Their samples, whose output `PASS_OF_COSTLY_MIX` is added to them.
        outcome_samples: (M,). The samples that train the outcome head. It predicts who wins if all
            play like the learner, so games against another agent are left out.
        rival_seats: (R,). Those samples' rivals, as indices into the S.
        outcome_of_rival: (R,). Each rival's sample, as an index into the M.
        outcome_targets: (2M + R,). The probabilities that the observer's side wins, then that no
            side wins, and then that each rival wins.
    """

    own_inputs: Any
    seat_inputs: Any
    sample_of_seat: Any
    aimed_seats: Any
    logit_indices: Any
    logit_shifts: Any
    costly_mix_passes: Any
    costly_mix_samples: Any
    outcome_samples: Any
    rival_seats: Any
    outcome_of_rival: Any
    outcome_targets: Any


class ExpertNetwork(nn.ModuleDict):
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
    """

    def __init__(self, sizes: list[int], rng: torch.Generator, operations: Operations) -> None:
        shapes = layer_sizes(sizes, HistoryExpertAgent.input_sizes)
        layers = {name: linear_layer(*shape, rng) for name, shape in shapes.items()}
        for name, layer in layers.items():
            is_output_layer = name in ("own", "head", "threat")
            gain = 0.01 if is_output_layer else 1.4  # About √2, the usual gain for ReLU.
            init_orthogonal(layer, gain, rng)
        super().__init__(layers)
        self._operations = operations

    def forward(self, inputs: ExpertInputs) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of the actions (L,), the critic (N,) and the outcomes (2M + R,)."""
        embeddings = self._layer("encoder", inputs.seat_inputs, relu=True)  # (S, E)
        trunk = self._layer("second", self._first_layer(inputs, embeddings), relu=True)  # (N, H)
        own_outputs = self._layer("own", trunk)  # (N, OWN_OUTPUTS)

        # An action that aims at another seat takes its logit from a head that all seats share.
        aiming_samples, query_of_seat = inputs.sample_of_seat[
            inputs.aimed_seats
        ].unique_consecutive(return_inverse=True)
        queries = _rows(self._layer("query", _rows(trunk, aiming_samples)), query_of_seat)  # (T, E)
        keys = self._layer("key", _rows(embeddings, inputs.aimed_seats))  # (T, E)
        seat_outputs = self._layer("head", (queries + keys).relu_())  # (T, SEAT_OUTPUTS)
        outputs = torch.cat([own_outputs.flatten(), seat_outputs.flatten()])
        action_logits = outputs.gather(0, inputs.logit_indices) + inputs.logit_shifts
        if len(inputs.costly_mix_passes):
            terms = own_outputs[inputs.costly_mix_samples, PASS_OF_COSTLY_MIX]
            action_logits = action_logits.index_add(0, inputs.costly_mix_passes, terms)

        threats = self._layer("threat", _rows(trunk, inputs.outcome_samples))  # (M, E)
        rival_logits = self._operations.row_dots(
            threats, inputs.outcome_of_rival, embeddings, inputs.rival_seats
        )
        critic, own_side, no_side = own_outputs[:, CRITIC : NO_SIDE + 1].unbind(dim=1)
        side_logits = [_rows(logits, inputs.outcome_samples) for logits in (own_side, no_side)]
        return action_logits, critic, torch.cat([*side_logits, rival_logits])

    def _layer(self, name: str, features: Tensor, relu: bool = False) -> Tensor:
        layer: Any = self[name]
        return self._operations.linear([features], layer.weight, layer.bias, relu)

    def _first_layer(self, inputs: ExpertInputs, embeddings: Tensor) -> Tensor:
        """Apply the layer `first` and its ReLU to the observer's inputs and the pooled embeddings.

        It is the largest layer, so it is applied in parts. That spares the gradient for the
        observer's inputs, and the products with pools that are empty or the same as another.
        """
        layer: Any = self["first"]
        count, own_width = inputs.own_inputs.shape
        width = embeddings.shape[1]
        own, for_mean, for_max, for_allies = layer.weight.split([own_width, *[width] * 3], dim=1)

        def pool(is_member: Tensor) -> tuple[Tensor, Tensor]:
            seats = is_member.nonzero()[:, 0]
            sizes = inputs.sample_of_seat[seats].bincount(minlength=count)
            return self._operations.pool(embeddings, seats, sizes)

        if len(embeddings) == count:  # A lone rival is its own mean and maximum.
            parts, weights = [inputs.own_inputs, embeddings], [own, for_mean + for_max]
        else:
            is_ally = inputs.seat_inputs[:, ALLY] > 0
            parts, weights = [inputs.own_inputs, *pool(~is_ally)], [own, for_mean, for_max]
            if is_ally.any():
                _, ally_max = pool(is_ally)
                parts, weights = [*parts, ally_max], [*weights, for_allies]
        return self._operations.linear(parts, torch.cat(weights, dim=1), layer.bias, relu=True)


def _rows(tensor: Tensor, rows: Tensor) -> Tensor:
    """Select rows that are in ascending order, without a copy if that means each row once."""
    if len(rows) == len(tensor) and bool((rows.diff() == 1).all()):
        return tensor
    return tensor.index_select(0, rows)


class ExpertAdapter(NetworkAdapter):
    """Runs `ExpertNetwork`, on minibatches that mix any tables and rules."""

    critic_coefficient = 3.0
    subsamples = True
    # Search asks for a seat's values between its decisions too.
    values_every_seat = True

    def __init__(self, network: nn.Module) -> None:
        super().__init__(network)
        # Packing the weights is slow, so matchups with equal rules share it.
        self._agents: dict[GameRules, HistoryExpertAgent] = {}

    def start_rollouts(self) -> None:
        """Forget the agents that have the last iteration's weights."""
        self._agents = {}

    def history_length(self, rules: GameRules) -> int:
        """Return how many of a seat's latest events the network reads."""
        return history_length(check_card_rules(rules))

    def summarize_histories(self, rules: GameRules, histories: Events) -> Floats:
        """Return each seat's counts of pushes, mixes and so on, and its latest turns."""
        return summarize_histories(check_card_rules(rules), histories)

    def make_actor(self, rules: GameRules, rng: np.random.Generator) -> Actor:
        """Return the compiled forward pass, which skips the many inputs that are zero."""
        if rules not in self._agents:
            self._agents[rules] = HistoryExpertAgent(rules, self.weights())
        agent = self._agents[rules]

        def act(observations: Floats, masks: Masks, memory: Floats) -> ActorOutput:
            masks_if_acting = masks if masks.any() else None
            probabilities, estimates = agent.evaluate(observations, masks_if_acting, True, memory)
            outcomes, values = estimates[:, :-1], estimates[:, -1:]
            return ActorOutput(probabilities, values, memory, outcomes, no_columns(len(masks)))

        return act

    def make_inputs(
        self, chunks: Sequence[RolloutBatch], legal: Sequence[LegalActions]
    ) -> dict[str, np.ndarray]:
        """Return the fields of `ExpertInputs`."""
        sizes = [chunk.size for chunk in chunks]
        seat_counts = np.repeat([chunk.rules.players - 1 for chunk in chunks], sizes)
        own_inputs = np.empty((len(seat_counts), RULE_INPUTS + EXTENDED_OWN_INPUTS), np.float32)
        seat_inputs = np.empty((seat_counts.sum(), EXTENDED_SEAT_INPUTS), np.float32)
        first_sample = first_seat = 0
        locations, shifts = [], []
        for chunk, (rows, actions) in zip(chunks, legal, strict=True):
            observations, players = chunk.steps.observations, chunk.rules.players
            own = own_inputs[first_sample:][: chunk.size]
            seats = seat_inputs[first_seat:][: chunk.size * (players - 1)]
            record, effects, own[:, :RULE_INPUTS] = _encoded_rules(check_card_rules(chunk.rules))
            scores = np.empty(players, np.float32)
            encode_rows(record, effects, observations, chunk.steps.memory, own, seats, scores)
            locations.append(np.empty((len(rows), 2), np.int64))
            shifts.append(np.empty(len(rows), np.float32))
            locate_logits(record, observations, own, rows, actions, locations[-1], shifts[-1])
            locations[-1] = np.column_stack([first_sample + rows, locations[-1]])
            first_sample += len(own)
            first_seat += len(seats)

        samples, seat_offsets, outputs = np.concatenate(locations).T
        # Only such a pass takes another action's output.
        is_pass = np.concatenate([actions for _, actions in legal]) == PASS
        costly_mix_passes = np.flatnonzero(is_pass & (outputs != PASS))
        is_aimed = seat_offsets > 0
        action_seats = ((seat_counts.cumsum() - seat_counts)[samples] + seat_offsets - 1)[is_aimed]
        is_new_seat = np.diff(action_seats, prepend=-1) > 0
        row_starts = samples * OWN_OUTPUTS
        aimed_seat_of_action = is_new_seat.cumsum() - 1
        row_starts[is_aimed] = len(own_inputs) * OWN_OUTPUTS + aimed_seat_of_action * SEAT_OUTPUTS

        sample_of_seat = np.repeat(np.arange(len(own_inputs)), seat_counts)
        trains_outcome = np.repeat([chunk.pure_self_play for chunk in chunks], sizes)
        rival_seats = np.flatnonzero(trains_outcome[sample_of_seat] & (seat_inputs[:, ALLY] == 0))
        own_wins, no_winners, seat_wins = (
            np.concatenate([chunk.outcome_targets[:, columns].ravel() for chunk in chunks])
            for columns in (slice(0, 1), slice(-1, None), slice(1, -1))
        )
        return ExpertInputs(
            own_inputs=own_inputs,
            seat_inputs=seat_inputs,
            sample_of_seat=sample_of_seat,
            aimed_seats=action_seats[is_new_seat],
            logit_indices=row_starts + outputs,
            logit_shifts=np.concatenate(shifts),
            costly_mix_passes=costly_mix_passes,
            costly_mix_samples=samples[costly_mix_passes],
            outcome_samples=np.flatnonzero(trains_outcome),
            rival_seats=rival_seats,
            outcome_of_rival=(trains_outcome.cumsum() - 1)[sample_of_seat[rival_seats]],
            outcome_targets=np.concatenate(
                [own_wins[trains_outcome], no_winners[trains_outcome], seat_wins[rival_seats]]
            ),
        )._asdict()

    def evaluate(self, batch: Minibatch) -> NetworkOutput:
        """Run the network. Both heads' targets are probabilities, so both use cross-entropy."""
        inputs = ExpertInputs(**batch.inputs)
        action_logits, critic_logits, outcome_logits = self.network(inputs)
        critic_loss = binary_cross_entropy_with_logits(
            critic_logits, batch.value_targets[:, 0], batch.value_weights, reduction="sum"
        )
        samples = torch.arange(len(inputs.outcome_samples), device=outcome_logits.device)
        segments = torch.cat([samples, samples, inputs.outcome_of_rival])
        log_outcomes = segment_log_softmax(outcome_logits, segments, len(samples))
        weights = batch.value_weights[inputs.outcome_samples][segments]
        outcome_loss = -(weights * inputs.outcome_targets) @ log_outcomes
        return NetworkOutput(action_logits, critic_loss, outcome_loss)


@functools.lru_cache(maxsize=256)
def _encoded_rules(rules: Rules) -> tuple[Records, Floats, Floats]:
    return rules_record(rules), encode_effects(rules), rule_inputs(rules)
