"""The agent that plays the network of `expert-v2`, which reads the history and sees editions."""

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.effect_inputs import encode_effects
from mutant_agents.expert.extended_inputs import EXTENDED_OWN_INPUTS, EXTENDED_SEAT_INPUTS
from mutant_agents.expert.history_inputs import history_length, summarize_histories
from mutant_agents.expert.inputs import OWN_INPUTS, RULE_INPUTS, SEAT_INPUTS
from mutant_agents.expert.logits import BASIC_OWN_OUTPUTS, OWN_OUTPUTS
from mutant_agents.networks.agent import NetworkAgent, Weights, sample_actions
from mutant_env import Context, InputError, RecurrentAgent
from mutant_env.arrays import Events, Floats, Ints, Masks, as_array
from mutant_env.mutants.constants import KINDS, PUSH
from mutant_env.mutants.events import (
    CARD_FIELD,
    EVENT_FIELDS,
    EVENT_KINDS,
    FALLS,
    FIRST_SLOT_FIELD,
    HOLDS,
    SEAT_FIELD,
)
from mutant_env.protocol import GameRules


class HistoryExpertAgent(RecurrentAgent, ExpertAgent):
    """An `ExpertAgent` that also reads the latest events, and an edition's switches and effects.

    It keeps no memory, so it can be asked any number of times. It was also trained without the
    history, and plays that way through `act` or in a `Batch` that keeps too few events.
    """

    name = "shared-seats-history"
    needs_history = False
    input_sizes = EXTENDED_OWN_INPUTS, EXTENDED_SEAT_INPUTS

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        super().__init__(rules, weights, seed)
        self.history = history_length(self.rules)
        self._effect_inputs = encode_effects(self.rules)

    @classmethod
    def weights_from(cls, architecture: type[NetworkAgent], weights: Weights) -> Weights | None:
        """Also take the weights of `expert-v1`'s network, which ignore the further inputs."""
        if architecture is not ExpertAgent:
            return super().weights_from(architecture, weights)
        return {name: pad_to_extended_network(name, array) for name, array in weights.items()}

    def probabilities(
        self, observations: Floats, masks: Masks, histories: Events | None = None
    ) -> Floats:
        """Return the policy, as `ExpertAgent.probabilities` describes it."""
        observations, masks = self._check_inputs(observations, masks)
        if histories is not None:
            histories = self._check_histories(histories, len(masks))
        return self._policy(observations, masks, histories)

    def probabilities_in(self, context: Context, observations: Floats, masks: Masks) -> Floats:
        """Return the policy, with shape (N, action_count), given `context.history`."""
        return self.probabilities(observations, masks, context.history)

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action from the policy, with that row's seed."""
        return sample_actions(self._policy(observations, masks, context.history), masks, seeds)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action without a history."""
        return ExpertAgent.choose(self, observations, masks, seeds)

    def _policy(self, observations: Floats, masks: Masks, histories: Events | None) -> Floats:
        summaries = None if histories is None else summarize_histories(self.rules, histories)
        return self.evaluate(observations, masks, with_values=False, summaries=summaries)[0]

    def _check_histories(self, histories: Events, rows: int) -> Events:
        """Check the fields that index the summary, since compiled code checks no bounds."""
        events = as_array("histories", histories)
        if events.ndim != 3 or (len(events), events.shape[2]) != (rows, len(EVENT_FIELDS)):
            expected = f"({rows}, events, {len(EVENT_FIELDS)})"
            raise InputError(f"histories must have the shape {expected}, not {events.shape}")
        events = events[:, -self.history :]
        kinds, seats = events[..., 0] - 1, events[..., SEAT_FIELD] - 1
        walls = events[..., FIRST_SLOT_FIELD:].sum(axis=2)[(kinds == HOLDS) | (kinds == FALLS)]
        cards = np.append(walls, events[..., CARD_FIELD][kinds == PUSH]) - 1
        is_event = events[..., 0] != 0
        limits = (kinds[is_event], len(EVENT_KINDS)), (seats[is_event], self.rules.players)
        if events.dtype.kind != "i" or any(
            ((values < 0) | (values >= limit)).any() for values, limit in (*limits, (cards, KINDS))
        ):
            raise InputError("histories must hold events of these rules, as `history` gives them")
        return events


def pad_to_extended_network(name: str, array: Floats) -> Floats:
    """Pad a tensor of `expert-v1`'s network with zeros for the further inputs and output."""
    if name in ("own.weight", "own.bias"):
        return np.concatenate([array, np.zeros_like(array[: OWN_OUTPUTS - BASIC_OWN_OUTPUTS])])
    if name == "encoder.weight":
        return np.pad(array, [(0, 0), (0, EXTENDED_SEAT_INPUTS - SEAT_INPUTS)])
    if name == "first.weight":
        places = [RULE_INPUTS + OWN_INPUTS] * (EXTENDED_OWN_INPUTS - OWN_INPUTS)
        return np.insert(array, places, 0, axis=1)
    return array
