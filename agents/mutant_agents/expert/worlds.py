"""Observing and acting in many worlds at once.

A world, or determinization, is a full game state whose hidden cards have been sampled.
"""

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, checked_policy
from mutant_env import Agent, InputError, Rules
from mutant_env.arrays import Floats, Ints, Masks, Records, as_int_vector
from mutant_env.batch import first_illegal
from mutant_env.deals import MAX_SEED
from mutant_env.jit.compiling import compiled
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.legal import fill_mask
from mutant_env.mutants.observation.encoding import observe
from mutant_env.mutants.state import rules_record

# The policy of an agent that gives no probabilities is estimated from this many of its actions.
_POLICY_SAMPLES = 8


def observe_worlds(rules: Rules, states: Records, seats: Ints) -> tuple[Floats, Masks]:
    """Return each world's observation for its entry in `seats`, and the mask of its seat to act."""
    observations = np.empty((len(states), observation_size(rules.players)), np.float32)
    masks = np.empty((len(states), rules.action_count), np.int8)
    _fill_observations(rules_record(rules), states, seats.astype(np.int64), observations, masks)
    return observations, masks


def checked_actions(agent: Agent, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
    """Ask an agent for actions, and raise `InputError` if one is illegal.

    The engine itself checks nothing. The agent gets copies of the arrays, which it may write to.
    """
    answer = agent.act(observations.copy(), masks.copy(), seeds.copy())
    actions = as_int_vector("an agent's actions", answer, len(masks))
    if (row := first_illegal(masks, np.arange(len(masks)), actions)) >= 0:
        raise InputError(f"in a sampled world, an agent chose the illegal action {actions[row]}")
    return actions


def action_probabilities(
    agent: Agent, observations: Floats, masks: Masks, rng: np.random.Generator
) -> Floats:
    """Return an agent's policy, or an estimate from its actions, with shape (N, action_count).

    Worlds often look alike to the agent, so it is asked only once for each distinct observation.
    """
    rows = observations.view(np.dtype((np.void, observations[0].nbytes))).ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    observations, masks = observations[first], masks[first]
    if isinstance(agent, NetworkAgent):
        # Our own networks need no check. Their rows are still scaled to sum to 1 in float64, since
        # the last digit can decide which worlds a versioned baseline keeps.
        policy = agent.probabilities(observations, masks).astype(np.float64)
        return np.asarray(policy / policy.sum(axis=1, keepdims=True), np.float32)[inverse]
    if hasattr(agent, "probabilities"):
        policy = checked_policy(agent.probabilities(observations, masks.copy()), masks, "an agent")
        return policy.astype(np.float32)[inverse]
    counts = np.zeros(masks.shape, np.float32)
    for seeds in rng.integers(MAX_SEED, size=(_POLICY_SAMPLES, len(masks))):
        counts[np.arange(len(masks)), checked_actions(agent, observations, masks, seeds)] += (
            1 / _POLICY_SAMPLES
        )
    return counts[inverse]


@compiled
def _fill_observations(
    rules: Records, states: Records, seats: Ints, observations: Floats, masks: Masks
) -> None:
    for row in range(len(states)):
        observe(rules[0], states[row], seats[row], rules[0].visibility, observations[row])
        fill_mask(rules[0], states[row], masks[row])
