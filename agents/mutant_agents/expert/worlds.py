"""Many sampled worlds of one game, stepped side by side by whatever policies are given."""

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

# An agent that gives no probabilities is asked with this many seeds.
_SEEDS = 8


def views(rules: Rules, states: Records, seats: Ints) -> tuple[Floats, Masks]:
    """Each world as that seat sees it, and the mask of its seat to act."""
    observations = np.empty((len(states), observation_size(rules.players)), np.float32)
    masks = np.empty((len(states), rules.action_count), np.int8)
    _fill_views(rules_record(rules), states, seats.astype(np.int64), observations, masks)
    return observations, masks


def checked_actions(agent: Agent, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
    """Checked, since the engine trusts them. The agent gets copies, which it may write to."""
    answer = agent.act(observations.copy(), masks.copy(), seeds.copy())
    actions = as_int_vector("an agent's actions", answer, len(masks))
    if (row := first_illegal(masks, np.arange(len(masks)), actions)) >= 0:
        raise InputError(f"in a sampled world, an agent chose the illegal action {actions[row]}")
    return actions


def action_probabilities(
    agent: Agent, observations: Floats, masks: Masks, generator: np.random.Generator
) -> Floats:
    """The agent's probabilities. Worlds often look alike to it, and it is asked once for those."""
    rows = observations.view(np.dtype((np.void, observations[0].nbytes))).ravel()
    _, first, copies = np.unique(rows, return_index=True, return_inverse=True)
    observations, masks = observations[first], masks[first]
    if isinstance(agent, NetworkAgent):
        # Our own networks need no check. Their rows are still scaled to sum to 1 in float64, since
        # the last digit can decide which worlds a versioned baseline keeps.
        policy = agent.probabilities(observations, masks).astype(np.float64)
        return np.asarray(policy / policy.sum(axis=1, keepdims=True), np.float32)[copies]
    if hasattr(agent, "probabilities"):
        policy = checked_policy(agent.probabilities(observations, masks.copy()), masks, "an agent")
        return policy.astype(np.float32)[copies]
    counts = np.zeros(masks.shape, np.float32)
    for seeds in generator.integers(MAX_SEED, size=(_SEEDS, len(masks))):
        counts[np.arange(len(masks)), checked_actions(agent, observations, masks, seeds)] += (
            1 / _SEEDS
        )
    return counts[copies]


@compiled
def _fill_views(
    rules: Records, states: Records, seats: Ints, observations: Floats, masks: Masks
) -> None:
    for row in range(len(states)):
        observe(rules[0], states[row], seats[row], rules[0].visibility, observations[row])
        fill_mask(rules[0], states[row], masks[row])
