"""Ask an agent what it would play in a person's place."""

from collections.abc import Collection

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.loading.specs import AgentSpec
from mutant_env import Agent
from mutant_env.agent_api.player import GameSession, PlayerAgent
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.arrays import Doubles, Masks
from mutant_env.mutants.rules import EDITION_SWITCHES
from mutant_env.protocol import GameRules, Playable
from mutant_env.switches import changed_switches

# How often a slow agent or a Player is asked for a hint.
SLOW_SAMPLES = 10


def hint(game: Playable, adviser: Agent, samples: int, futile: Collection[str]) -> dict[str, float]:
    """Return the adviser's probability of each legal move of the seat to act, the likeliest first.

    Args:
        game: The game, which is left as it is.
        adviser: The agent to ask.
        samples: How often to ask an agent that has no `probabilities`.
        futile: Legal moves that cannot work. The adviser chooses among the others, since an agent
            may well spend a free move on one, which would only confuse a person.

    Raises:
        ValueError: If the adviser gives an illegal move, or none but futile ones.
    """
    legal = game.action_mask()
    useful = legal.copy()
    useful[[game.action(move) for move in futile]] = 0
    if not useful.any():
        useful = legal
    probabilities = _probabilities(game, adviser, useful, samples)
    if not probabilities[legal > 0].sum() > 0.999:
        raise ValueError("it advised an illegal move")
    # A Player sees the game's own mask, and another agent may ignore the one that it is given.
    probabilities = probabilities * useful
    if not probabilities.any():
        raise ValueError("it advised only moves that cannot work")
    chances = probabilities[legal > 0] / probabilities.sum()
    moves = zip(game.legal_moves(), chances.tolist(), strict=True)
    return dict(sorted(moves, key=lambda item: -item[1]))


def caveat(adviser: AgentSpec, rules: GameRules) -> str:
    """Return a sentence on why this adviser's hints may be poor under these rules, or ""."""
    # `expert-v1` neither was trained under an edition's switches nor can see them.
    unseen = [name for name in changed_switches(rules) if name in EDITION_SWITCHES]
    if adviser.source.partition(":")[0] != "expert-v1" or not unseen:
        return ""
    return f"It is blind to these switches: {', '.join(unseen)}."


def _probabilities(game: Playable, agent: Agent, mask: Masks, samples: int) -> Doubles:
    """Return the agent's probability of every action, sampled if it gives none."""
    assert game.to_act is not None
    observations, masks = game.observe(game.to_act)[None], mask[None]
    if isinstance(agent, ExpertAgent):
        histories = game.history(game.to_act)[None]
        return np.asarray(agent.probabilities(observations, masks, histories)[0], np.float64)
    if hasattr(agent, "probabilities") and not isinstance(agent, RecurrentAgent):
        return np.asarray(agent.probabilities(observations, masks)[0], np.float64)
    if isinstance(agent, PlayerAgent | RecurrentAgent):
        # Each sample starts with a blank memory, since the adviser has not played so far.
        sessions = [GameSession(game.rules, game, deal) for deal in range(SLOW_SAMPLES)]
        actions = np.array([session.ask(agent) for session in sessions])
    else:
        actions = agent.act(
            observations.repeat(samples, 0), masks.repeat(samples, 0), np.arange(samples)
        )
    return np.bincount(actions, minlength=len(mask)) / len(actions)
