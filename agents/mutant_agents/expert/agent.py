"""The agent that plays the network of `expert` without torch."""

from typing import ClassVar

import numpy as np

from mutant_agents.expert.forward import allocate_scratch, forward, layer_sizes, pack_weights
from mutant_agents.expert.inputs import OWN_INPUTS, SEAT_INPUTS, rule_inputs
from mutant_agents.networks.agent import NetworkAgent, Weights, check_weights
from mutant_agents.networks.layers import tensor_shapes
from mutant_agents.scripted.agent import check_card_rules
from mutant_agents.scripted.features import observer_seat
from mutant_env import Rules
from mutant_env.arrays import Events, Floats, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.state import rules_record
from mutant_env.protocol import GameRules


class ExpertAgent(NetworkAgent):
    """Plays the card game at any table and under any rules, with one set of weights.

    This is the network of `expert-v1`, which reads one observation and no effects.

    Attributes:
        input_sizes: The numbers of the observer's own inputs and of each other seat's.
        history: How many of a seat's latest events it reads.
    """

    name = "shared-seats"
    input_sizes: ClassVar[tuple[int, int]] = OWN_INPUTS, SEAT_INPUTS
    history: int = 0
    rules: Rules

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        card_rules = check_card_rules(rules)
        self._rules = rules_record(card_rules)
        self._rule_inputs = rule_inputs(card_rules)
        self._effect_inputs = np.empty((0, 0), np.float32)
        super().__init__(rules, weights, seed)

    @classmethod
    def fits(cls, trained_for: GameRules, rules: GameRules) -> bool:
        """Return whether both sets of rules are of the card game, which is all that it needs."""
        return trained_for.game == rules.game == Rules.game

    def set_weights(self, weights: Weights) -> None:
        """Check the weights, and pack them for the compiled forward pass."""
        sizes = [np.size(weights.get(f"{name}.bias", 0)) for name in ("encoder", "first", "second")]
        check_weights(weights, tensor_shapes(layer_sizes(sizes, self.input_sizes)))
        self.weights, self.sizes = weights, sizes
        self._packed_weights = pack_weights(weights, self._rule_inputs)

    def probabilities(
        self, observations: Floats, masks: Masks, histories: Events | None = None
    ) -> Floats:
        """Return the policy's probability of each action.

        Args:
            observations: A batch of observations, with shape (N, observation_size).
            masks: Their legal actions, with shape (N, action_count).
            histories: Each observer's events, with shape (N, any length, event fields), as
                `Batch.history` gives them. With None, it decides from the observations alone,
                as `expert-v1` always does.

        Returns:
            An array of shape (N, action_count). Each row sums to 1, and is 0 at illegal actions.

        Raises:
            InputError: If the arrays do not fit the agent's rules.

        Example:
            >>> import mutant_agents
            >>> from mutant_env import Game, Rules
            >>> expert, game = mutant_agents.load("expert", Rules()), Game(seed=0)
            >>> seen, mask, events = game.observe(0), game.action_mask(), game.history(0)
            >>> expert.probabilities(seen[None], mask[None], events[None]).shape
            (1, 64)
        """
        return super().probabilities(observations, masks)

    def win_chances(self, observations: Floats) -> Floats:
        """Estimate each side's chance to win, if all seats play as this agent does.

        Args:
            observations: A batch of observations, with shape (N, observation_size).

        Returns:
            An array of shape (N, side_count), with the sides numbered as in `rules.sides`. What a
            row lacks of 1 is the chance that no side wins.

        Raises:
            InputError: If the observations do not fit the agent's rules.

        Example:
            >>> import mutant_agents
            >>> from mutant_env import Game, Rules
            >>> expert = mutant_agents.load("expert", Rules())
            >>> expert.win_chances(Game(seed=0).observe(0)[None]).shape
            (1, 2)
        """
        observations = self._check_observations(observations)
        chances = np.zeros((len(observations), self.rules.side_count), np.float32)
        _add_by_side(self._rules, observations, self.evaluate(observations, None)[1], chances)
        return chances

    def evaluate(
        self,
        observations: Floats,
        masks: Masks | None,
        with_values: bool = True,
        summaries: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """Run the network on arrays that are known to be valid. Nothing is checked.

        Args:
            observations: (N, observation_size).
            masks: (N, action_count), or None to skip the policy.
            with_values: False skips the values.
            summaries: The result of `summarize_histories`, for a network that reads the history.

        Returns:
            The policy (N, action_count) and the values (N, players + 2). A skipped one has no rows.
            Column 0 of the values is the chance that the observer's side wins. Column k, up to
            players - 1, is the chance that the rival k seats later wins, and is 0 for a teammate.
            The last two are the chance that no side wins, and the critic's estimate of the
            discounted chance that the observer's side wins.
        """
        players, actions = self.rules.players, self._action_count
        if masks is None:
            masks = np.empty((0, actions), np.int8)
        probabilities = np.empty(masks.shape, np.float32)
        values = np.empty((len(observations) if with_values else 0, players + 2), np.float32)
        if summaries is None:
            summaries = np.empty((len(observations), 0), np.float32)
        scratch = allocate_scratch(self.sizes, self.input_sizes, players, actions)
        network = self._rules, self._effect_inputs, self._packed_weights, scratch
        forward(*network, observations, summaries, masks, probabilities, values)
        return probabilities, values

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        return self.evaluate(observations, masks, with_values=False)[0]


@compiled
def _add_by_side(rules: Records, observations: Floats, values: Floats, chances: Floats) -> None:
    players = rules[0].players
    for row in range(len(observations)):
        observer = observer_seat(rules[0], observations[row])
        for offset in range(players):
            chances[row, rules[0].side[(observer + offset) % players]] += values[row, offset]
