"""`expert:N`: decision-time search that makes one regularised update of the network's policy.

Rollouts in likely worlds estimate each move's value Q. The agent then samples from a policy
proportional to prior * exp(step * Q), which is one step of mirror descent. See Sokota et al.
(2024), "The Update-Equivalence Framework for Decision-Time Planning".
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_agents.expert import belief
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.rollouts import roll_out
from mutant_agents.expert.worlds import observe_worlds
from mutant_agents.networks.agent import NetworkAgent
from mutant_agents.search.sampler import check_possible, check_searchable, sample_states
from mutant_env import Agent, Context, RecurrentAgent, Rules
from mutant_env.arrays import Doubles, Events, Floats, Ints, Masks, Records
from mutant_env.deals import MAX_SEED
from mutant_env.errors import check_integer
from mutant_env.mutants.constants import PUSH
from mutant_env.mutants.events import EVENT_FIELDS
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.moves import KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.state import SEAT, STATE

_WORLD_COUNT = 256
# Enough for all that happens between two of a seat's choices, and some of what came before.
_EVENTS_PER_SEAT = 24
# Rollouts are played this many at a time, which bounds their memory.
_ROLLOUT_BATCH_SIZE = 8192


class ExpertSearch(RecurrentAgent):
    """Improves a network's policy by rollouts at each decision.

    Its memory holds the worlds of a particle filter. Asked through `act`, it has no history, and
    samples its worlds from the observation alone.

    Args:
        evaluator: The network that evaluates the end of each rollout.
        rollouts: The number of rollouts for each decision, over all moves together.
        seed: Seeds its choices when `act` is given no seeds.
        own_policy: Its prior, and its own play within a rollout. By default, the evaluator.
        opponent_policy: How it expects the other seats to play. By default, the evaluator.
    """

    rules: Rules
    # With many rollouts, a move's logit rises by this much times its advantage.
    step_size = 60.0
    # Moves that the policy plays less often are not tried.
    min_prior = 0.002
    # The length of a rollout, in rounds.
    rounds = 1
    # This many worlds are sampled anew for each move, since the others may not play as modelled.
    fresh_worlds = 16

    def __init__(
        self,
        evaluator: ExpertAgent,
        rollouts: int,
        seed: int = 0,
        own_policy: NetworkAgent | None = None,
        opponent_policy: Agent | None = None,
    ) -> None:
        super().__init__(check_searchable(evaluator.rules), seed)
        self.rollouts = check_integer("the rollouts", rollouts, 1, 10**7)
        self._evaluator = evaluator
        self._own_policy = own_policy or evaluator
        self._opponent_policy = opponent_policy or evaluator
        players = self.rules.players
        self.history = _EVENTS_PER_SEAT * players
        if isinstance(self._own_policy, ExpertAgent):
            self.history = max(self.history, self._own_policy.history)
        # Only the seats in play are stored.
        self._state_bytes = STATE.fields["seats"][1] + players * SEAT.itemsize  # type: ignore[index]
        self._memory = np.dtype(
            [
                ("events", np.int8, (self.history, len(EVENT_FIELDS))),
                ("worlds", np.uint8, (_WORLD_COUNT, self._state_bytes)),
            ]
        )

    def blank_memory(self) -> NDArray[Any]:
        """Return an empty record for one seat's recent events and worlds."""
        return np.zeros((), self._memory)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Search without a history, in worlds that are sampled from each observation."""
        check_possible(self.rules, observations, masks)
        actions = np.empty(len(masks), np.int64)
        for row, observation in enumerate(observations):
            rng = np.random.default_rng(seeds[row : row + 1].view(np.uint64))
            worlds = sample_states(self.rules, observation, _WORLD_COUNT, rng)
            prior = self._prior(observation, masks[row], None)
            actions[row] = self._decide(worlds, prior, observation, masks[row], rng)
        return actions

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Search in the worlds that each seat's particle filter holds."""
        assert context.history is not None
        actions = np.empty(len(masks), np.int64)
        for row, observation in enumerate(observations):
            rng = np.random.default_rng(seeds[row])
            worlds = self.worlds(context, row, observation, rng)
            prior = self._prior(observation, masks[row], context.history[row])
            actions[row] = self._decide(worlds, prior, observation, masks[row], rng)
        return actions

    def worlds(
        self, context: Context, row: int, observation: Floats, rng: np.random.Generator
    ) -> Records:
        """Update a row's particle filter with its new events, and return its worlds."""
        assert context.history is not None
        seat = int(context.seats[row])
        events = context.history[row]
        memory = context.memory[row]
        if context.starts[row]:
            states, new_events = belief.initial_particles(
                self.rules, seat, events[events[:, 0] > 0], _WORLD_COUNT, rng
            )
        else:
            states = np.zeros(_WORLD_COUNT, STATE)
            new_events = _new_events(memory["events"], events)
            _bytes(states)[:, : self._state_bytes] = memory["worlds"]
        states = belief.update_particles(
            self.rules, seat, new_events, states, self._opponent_policy, rng
        )
        observations = observe_worlds(self.rules, states, np.full(len(states), seat))[0]
        states = states[(observations == observation).all(axis=1)]
        if len(states) == 0:  # All were ruled out, or the game began at a position.
            states = sample_states(self.rules, observation, _WORLD_COUNT, rng)
        states = states[rng.permutation(_WORLD_COUNT) % len(states)]
        if self.fresh_worlds:
            replaced = rng.choice(_WORLD_COUNT, self.fresh_worlds, replace=False)
            states[replaced] = sample_states(self.rules, observation, len(replaced), rng)
        memory["events"] = events
        memory["worlds"] = _bytes(states)[:, : self._state_bytes]
        return states

    def _decide(
        self,
        worlds: Records,
        prior: Floats,
        observation: Floats,
        mask: Masks,
        rng: np.random.Generator,
    ) -> int:
        """Shift the prior towards the moves with better rollouts, and sample an action."""
        policy = prior.astype(np.float64)
        canonical = canonical_actions(observation, mask)
        priors = np.bincount(canonical, policy, len(policy))
        moves = np.argsort(-priors, kind="stable")[: self.rollouts]
        moves = moves[priors[moves] > min(self.min_prior, priors.max() / 2)]
        logit_updates = np.zeros(len(policy))
        if len(moves) > 1:
            count = self.rollouts // len(moves)
            q_values = self._action_values(worlds, count, moves, rng)
            # Estimates from few rollouts are mostly noise, so they get a smaller step.
            step = self.step_size * count / (count + 32)
            baseline = q_values @ priors[moves] / priors[moves].sum()
            logit_updates[moves] = step * (q_values - baseline)
        policy *= np.exp(logit_updates[canonical] - logit_updates.max())
        return int(rng.choice(len(policy), p=policy / policy.sum()))

    def _prior(self, observation: Floats, mask: Masks, history: Events | None) -> Floats:
        """Return the policy that the search starts from. Only this reads the history."""
        policy, inputs = self._own_policy, (observation[None], mask[None])
        if isinstance(policy, ExpertAgent) and history is not None:
            return np.asarray(policy.probabilities(*inputs, history[None])[0])
        return np.asarray(policy.probabilities(*inputs)[0])

    def _action_values(
        self, worlds: Records, count: int, moves: Ints, rng: np.random.Generator
    ) -> Doubles:
        """Return the searching seat's mean utility over `count` rollouts of each move."""
        chances = np.zeros((len(moves), self.rules.side_count))
        agents = self._own_policy, self._opponent_policy, self._evaluator
        chunk_count = 1 + count * len(moves) // _ROLLOUT_BATCH_SIZE
        for chunk in np.array_split(np.arange(count), chunk_count):
            chance_seeds = rng.integers(MAX_SEED, size=len(chunk))
            starts = worlds[chunk % len(worlds)]
            chances += roll_out(starts, chance_seeds, moves, *agents, self.rounds).sum(axis=0)
        return self._utility(chances / count, self.rules.sides[worlds["to_act"][0]])

    def _utility(self, chances: Doubles, side: int) -> Doubles:
        return chances[:, side]


def _new_events(previous: Events, current: Events) -> Events:
    """Return the events that have entered a sliding window, or all of it if none overlap."""
    for count in range(1, len(current)):
        if (previous[count:] == current[:-count]).all():
            return current[-count:]
    return current


def canonical_actions(observation: Floats, mask: Masks) -> Ints:
    """Map each action to the first equivalent one, so that search tries only one of them.

    Two pushes are equivalent if they play the same card at walls of one seat that look alike.
    """
    canonical = np.arange(len(mask))
    for push in np.flatnonzero(mask & (KIND_OF[: len(mask)] == PUSH)):
        faces = observation_fields(observation)["face"][OFFSET_OF[push]]
        first = push - SLOT_OF[push]
        alike = (faces == faces[SLOT_OF[push]]).all(axis=1) & (mask[first : first + len(faces)] > 0)
        canonical[push] = first + alike.argmax()
    return canonical


def _bytes(states: Records) -> NDArray[np.uint8]:
    return states.view(np.uint8).reshape(len(states), STATE.itemsize)
