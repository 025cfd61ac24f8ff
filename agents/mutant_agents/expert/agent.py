"""The network behind the agent protocol."""

import numpy as np

from mutant_agents.expert.forward import allocate_scratch, forward, layer_sizes, pack_weights
from mutant_agents.expert.inputs import rule_inputs
from mutant_agents.networks.agent import NetworkAgent, Weights, check_weights
from mutant_agents.networks.layers import tensor_shapes
from mutant_agents.scripted.agent import check_card_rules
from mutant_agents.scripted.features import observer_seat
from mutant_env import Rules
from mutant_env.arrays import Floats, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record
from mutant_env.protocol import GameRules


class ExpertAgent(NetworkAgent):
    name = "shared-seats"
    rules: Rules

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        self._rules, self._rule_inputs = (
            rules_record(check_card_rules(rules)),
            rule_inputs(check_card_rules(rules)),
        )
        super().__init__(rules, weights, seed)

    @classmethod
    def fits(cls, trained_for: GameRules, rules: GameRules) -> bool:
        return trained_for.game == rules.game == Rules.game

    def set_weights(self, weights: Weights) -> None:
        sizes = [np.size(weights.get(f"{name}.bias", 0)) for name in ("encoder", "first", "second")]
        check_weights(weights, tensor_shapes(layer_sizes(sizes)))
        self.weights, self.sizes = weights, sizes
        self._blocks = pack_weights(weights, self._rule_inputs)

    def win_chances(self, observations: Floats) -> Floats:
        """For each row, each side's chance to win if all play as this agent does.

        The sides are numbered as in `rules.sides`. What is left is the chance that none wins.
        """
        observations = self._check_observations(observations)
        chances = np.zeros((len(observations), self.rules.side_count), np.float32)
        _add_by_side(self._rules, observations, self.evaluate(observations, None)[1], chances)
        return chances

    def evaluate(
        self, observations: Floats, masks: Masks | None, valued: bool = True
    ) -> tuple[Floats, Floats]:
        """The probabilities and values of `forward`, for arrays that are known to be sound."""
        players, actions = self.rules.players, self._action_count
        masks = np.empty((0, actions), np.int8) if masks is None else masks
        probabilities = np.empty(masks.shape, np.float32)
        values = np.empty((len(observations) if valued else 0, players + 2), np.float32)
        work = allocate_scratch(self.sizes, players, actions)
        forward(self._rules, self._blocks, work, observations, masks, probabilities, values)
        return probabilities, values

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        return self.evaluate(observations, masks, valued=False)[0]


@compiled
def _add_by_side(rules: Records, observations: Floats, values: Floats, chances: Floats) -> None:
    players = rules[0].players
    for row in range(len(observations)):
        observer = observer_seat(rules[0], observations[row])
        for offset in range(players):
            chances[row, rules[0].side[(observer + offset) % players]] += values[row, offset]
