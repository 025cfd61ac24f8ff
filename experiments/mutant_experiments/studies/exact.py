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
_ROWS_AT_ONCE = 2**14


class NoPolicyError(InputError):
    """An agent whose probabilities in each information state cannot be had."""


@dataclass(frozen=True)
class ExactExploitability:
    # The mean over the seats of the best expected reward: with two players, wins less losses.
    exploitability: float
    # The mean over the seats of the best win rate. It may take another response.
    win_rate: float
    rewards_by_seat: list[float]
    nodes: int
    information_states: int
    # Zero, unless the agent mixes its moves and its probabilities had to be sampled.
    samples: int


def exact_exploitability(agent: Any, rules: GameRules | Tree, seed: int = 0) -> ExactExploitability:
    """What the best response to `agent` achieves. `seed` matters only where moves are sampled.

    Raises `TooLargeError`, `NoPolicyError` or `MissingExtraError` if there is no such figure.
    """
    tree, rules = (rules, rules.rules) if isinstance(rules, Tree) else (None, rules)
    target, generator = resolve_agent(agent, rules), np.random.default_rng(check_seed(seed))
    check_size(rules)
    if rules.side_count < rules.players:
        raise TooLargeError("a team's best response is no search of one seat's tree")
    if uses_search(target.source):
        raise NoPolicyError(f"{target.name} is too slow to be asked in every information state")
    from mutant_env import open_spiel  # Late, as it needs an extra.

    with borrow_global_rngs():
        made = target.make(seed)
        player = made.make(0) if isinstance(made, PlayerAgent) else None
        remembers = isinstance(made, PlayerAgent | RecurrentAgent)
        if remembers and not isinstance(player or made, open_spiel.PolicyPlayer | TabularAgent):
            raise NoPolicyError(
                f"{target.name} may have a memory of its own; give its policy as a TabularAgent "
                "or a PolicyPlayer"
            )
        tree, samples = tree or whole_tree(rules), 0
        if isinstance(made, TabularAgent):
            strategy = [made.look_up(each.text, each.seat, each.actions) for each in tree.info_sets]
        elif isinstance(player, open_spiel.PolicyPlayer):
            game = open_spiel.load_game(tree.rules)
            strategy = [player.probabilities(game.state_at(node)) for node in tree.examples()]
        elif type(made) is RandomAgent:
            strategy = [[1 / len(each.actions)] * len(each.actions) for each in tree.info_sets]
        else:
            strategy, samples = _by_observation(made, target.name, tree, generator)
    rewards = open_spiel.best_rewards(tree, strategy)
    win_rate = float(np.mean(open_spiel.best_win_rates(tree, strategy)))
    sizes = len(tree.nodes), len(tree.info_sets)
    return ExactExploitability(float(np.mean(rewards)), win_rate, rewards, *sizes, samples)


def _by_observation(
    agent: Agent, name: str, tree: Tree, generator: np.random.Generator
) -> tuple[list[list[float]], int]:
    """Many information states give one observation, and the agent is asked about it once."""
    if not tree.info_sets:
        return [], 0
    numbers: dict[bytes, int] = {}
    seen: list[Floats] = []
    rows, legal = [], []
    for choice, node in zip(tree.info_sets, tree.examples(), strict=True):
        game = cast(Game, node.game)
        observation = game.observe(choice.seat)
        rows.append(numbers.setdefault(observation.tobytes(), len(numbers)))
        if len(numbers) > len(seen):
            seen.append(observation)
            legal.append(game.action_mask())
    observations, masks, samples = np.array(seen), np.array(legal), 0
    if hasattr(agent, "probabilities"):
        shares = agent.probabilities(observations, masks.copy())
    else:
        shares = _sampled(agent, observations, masks, generator)
        if (shares.max(axis=1) < 1).any():
            samples = SAMPLES
    shares = checked_policy(shares, masks, f"agent '{name}'")
    chosen = zip(rows, tree.info_sets, strict=True)
    return [shares[row, choice.actions].tolist() for row, choice in chosen], samples


def _sampled(
    agent: Agent, observations: Floats, masks: Masks, generator: np.random.Generator
) -> Doubles:
    shares = np.zeros(masks.shape)
    for start in range(0, len(masks) * SAMPLES, _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(masks) * SAMPLES)) // SAMPLES
        seeds = generator.integers(MAX_SEED, size=len(rows))
        answer = agent.act(observations[rows], masks[rows], seeds)
        actions = as_int_vector("an agent's actions", answer, len(rows))
        known = (actions >= 0) & (actions < masks.shape[1])
        np.add.at(shares, (rows[known], actions[known]), 1 / SAMPLES)
    return shares
