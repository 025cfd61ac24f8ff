"""Exact exploitability, for rules whose whole tree can be written out."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from mutant_agents.baselines import uses_search
from mutant_agents.loading.specs import resolve_agent
from mutant_agents.networks.agent import checked_policy
from mutant_agents.tabular import TabularAgent
from mutant_env import Agent, Game, InputError, RandomAgent, RecurrentAgent
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.arrays import Doubles, Floats, Masks, as_int_vector
from mutant_env.deals import MAX_SEED, check_seed
from mutant_env.mutants.extensive.position_graph import TooLargeError, check_size
from mutant_env.mutants.extensive.tree import Tree, whole_tree
from mutant_env.protocol import GameRules
from mutant_experiments.runs.global_rngs import borrow_global_rngs

# How often an agent that gives no probabilities is asked about each observation.
SAMPLES = 256
_BATCH_SIZE = 2**14


class NoPolicyError(InputError):
    """An agent's action probabilities cannot be read in every information state."""


@dataclass(frozen=True)
class ExactExploitability:
    """What an exact best response to an agent achieves.

    Attributes:
        exploitability: The best expected reward, as a mean over the seats. With two players that is
            the share of wins less the share of losses.
        win_rate: The best win rate, as a mean over the seats. It may need another response.
        rewards_by_seat: The best expected reward in each seat.
        nodes: How many nodes the game tree has.
        information_states: How many information states it has.
        samples: How many actions were sampled for each observation. It is 0 unless the agent is
            stochastic and gives no probabilities.
    """

    exploitability: float
    win_rate: float
    rewards_by_seat: list[float]
    nodes: int
    information_states: int
    samples: int


def exact_exploitability(agent: Any, rules: GameRules | Tree, seed: int = 0) -> ExactExploitability:
    """Compute what a best response to an agent achieves, by walking the whole game tree.

    Args:
        agent: Anything that `mutant_agents.load` takes. An agent with a memory must be a
            `TabularAgent` or a `PolicyPlayer`.
        rules: Rules as small as configs/rules/miniature.yaml. To measure many agents, pass their
            `whole_tree`, which is then built only once.
        seed: Matters only for an agent without `probabilities`, whose actions are sampled.

    Returns:
        The figures, of which `exploitability` is the best response's mean reward over the seats.

    Raises:
        InputError: If the tree is too large, the rules have teams, or the agent's policy cannot be
            read in every information state.
        MissingExtraError: If the `open-spiel` extra is not installed.
    """
    tree, rules = (rules, rules.rules) if isinstance(rules, Tree) else (None, rules)
    target = resolve_agent(agent, rules)
    rng = np.random.default_rng(check_seed(seed))
    check_size(rules)
    if rules.side_count < rules.players:
        raise TooLargeError("a team's best response is no search of one seat's tree")
    if uses_search(target.source):
        raise NoPolicyError(f"{target.name} is too slow to be asked in every information state")
    from mutant_env import open_spiel  # Imported here because it needs an extra.

    with borrow_global_rngs():
        instance = target.make(seed)
        player = instance.make(0) if isinstance(instance, PlayerAgent) else None
        has_memory = isinstance(instance, PlayerAgent | RecurrentAgent)
        if has_memory and not isinstance(
            player or instance, open_spiel.PolicyPlayer | TabularAgent
        ):
            raise NoPolicyError(
                f"{target.name} may have a memory of its own; give its policy as a TabularAgent "
                "or a PolicyPlayer"
            )
        tree = tree or whole_tree(rules)
        samples = 0
        if isinstance(instance, TabularAgent):
            strategy = [
                instance.look_up(info_set.text, info_set.seat, info_set.actions)
                for info_set in tree.info_sets
            ]
        elif isinstance(player, open_spiel.PolicyPlayer):
            game = open_spiel.load_game(tree.rules)
            strategy = [player.probabilities(game.state_at(node)) for node in tree.examples()]
        elif type(instance) is RandomAgent:
            strategy = [
                [1 / len(info_set.actions)] * len(info_set.actions) for info_set in tree.info_sets
            ]
        else:
            strategy, samples = _policy_from_observations(instance, target.name, tree, rng)
    rewards = open_spiel.best_rewards(tree, strategy)
    win_rate = float(np.mean(open_spiel.best_win_rates(tree, strategy)))
    sizes = len(tree.nodes), len(tree.info_sets)
    return ExactExploitability(float(np.mean(rewards)), win_rate, rewards, *sizes, samples)


def _policy_from_observations(
    agent: Agent, name: str, tree: Tree, rng: np.random.Generator
) -> tuple[list[list[float]], int]:
    """Read an agent's policy, asking only once for information states that share an observation.

    Returns:
        The probabilities of the legal actions in each information state, and the number of samples
        behind each, which is 0 if they are exact.
    """
    if not tree.info_sets:
        return [], 0
    row_by_observation: dict[bytes, int] = {}
    distinct_observations: list[Floats] = []
    rows, distinct_masks = [], []
    for info_set, node in zip(tree.info_sets, tree.examples(), strict=True):
        game = cast(Game, node.game)
        observation = game.observe(info_set.seat)
        rows.append(row_by_observation.setdefault(observation.tobytes(), len(row_by_observation)))
        if len(row_by_observation) > len(distinct_observations):
            distinct_observations.append(observation)
            distinct_masks.append(game.action_mask())
    observations, masks = np.array(distinct_observations), np.array(distinct_masks)
    samples = 0
    if hasattr(agent, "probabilities"):
        probabilities = agent.probabilities(observations, masks.copy())
    else:
        probabilities = _sample_policy(agent, observations, masks, rng)
        if (probabilities.max(axis=1) < 1).any():
            samples = SAMPLES
    probabilities = checked_policy(probabilities, masks, f"agent '{name}'")
    pairs = zip(rows, tree.info_sets, strict=True)
    return [probabilities[row, info_set.actions].tolist() for row, info_set in pairs], samples


def _sample_policy(
    agent: Agent, observations: Floats, masks: Masks, rng: np.random.Generator
) -> Doubles:
    """Estimate action probabilities, shaped like `masks`, from `SAMPLES` actions a row."""
    probabilities = np.zeros(masks.shape)
    for start in range(0, len(masks) * SAMPLES, _BATCH_SIZE):
        rows = np.arange(start, min(start + _BATCH_SIZE, len(masks) * SAMPLES)) // SAMPLES
        seeds = rng.integers(MAX_SEED, size=len(rows))
        answer = agent.act(observations[rows], masks[rows], seeds)
        actions = as_int_vector("an agent's actions", answer, len(rows))
        in_range = (actions >= 0) & (actions < masks.shape[1])
        np.add.at(probabilities, (rows[in_range], actions[in_range]), 1 / SAMPLES)
    return probabilities
