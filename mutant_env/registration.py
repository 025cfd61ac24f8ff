"""The environments by name, and the functions that build them from keyword arguments."""

import functools
from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode

from mutant_env.envs.gym_env import LearnerEnv
from mutant_env.envs.pettingzoo_env import MaskInInfoEnv, PettingZooEnv
from mutant_env.envs.seating import SeatingSampler
from mutant_env.envs.single_agent_batch import OnIllegal, SingleAgentBatch
from mutant_env.envs.vector_env import LearnerVectorEnv
from mutant_env.errors import RulesError
from mutant_env.games import DEFAULT_GAME, GAMES, parse_rules
from mutant_env.protocol import Agent, GameRules, check_rules

# Arguments that users know from elsewhere. The switch that is spelt most alike is the wrong one.
_FROM_OTHER_LIBRARIES = dict.fromkeys(
    ("max_cycles", "max_steps", "max_turns", "max_episode_steps"),
    "max_rounds limits a game, and in a round every seat has one turn",
) | {"seed": "give it to reset(seed=...)"}


def env(
    rules: GameRules | None = None,
    *,
    render_mode: str | None = None,
    mask_in_info: bool = False,
    **switches: Any,
) -> PettingZooEnv:
    """The PettingZoo environment, from rules or switches: `env(game="wasteland", players=4)`."""
    return (MaskInInfoEnv if mask_in_info else PettingZooEnv)(_rules(rules, switches), render_mode)


def learner_env(
    rules: GameRules | None = None,
    *,
    opponents: Agent | Sequence[Agent] | None = None,
    partners: Agent | Sequence[Agent] | None = None,
    seat: int | None = None,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    **switches: Any,
) -> LearnerEnv:
    rules = _rules(rules, switches)
    return LearnerEnv(
        rules, SeatingSampler(rules, opponents, partners, seat), on_illegal, render_mode
    )


def learner_vector_env(
    num_envs: int,
    rules: GameRules | None = None,
    *,
    opponents: Agent | Sequence[Agent] | None = None,
    partners: Agent | Sequence[Agent] | None = None,
    seat: int | None = None,
    on_illegal: OnIllegal = "fallback",
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **switches: Any,
) -> LearnerVectorEnv:
    rules = _rules(rules, switches)
    lanes = SingleAgentBatch(
        rules, num_envs, SeatingSampler(rules, opponents, partners, seat), on_illegal
    )
    return LearnerVectorEnv(lanes, autoreset_mode, render_mode, max_episode_steps)


@functools.cache
def register() -> None:
    for game, kind in GAMES.items():
        name = f"mutant_env/{kind.environment}"
        pettingzoo.register("aec", name, f"{__name__}:env", kwargs={"game": game})
        gymnasium.register(
            f"mutant_env/{kind.environment.capitalize()}",
            entry_point=f"{__name__}:learner_env",
            vector_entry_point=f"{__name__}:learner_vector_env",
            kwargs={"game": game},
        )


def _rules(rules: GameRules | None, switches: dict[str, Any]) -> GameRules:
    game = switches.pop("game", None)
    for key in switches.keys() & _FROM_OTHER_LIBRARIES.keys():
        raise RulesError(f"this environment takes no {key}; {_FROM_OTHER_LIBRARIES[key]}")
    if rules is None:
        return parse_rules(game or DEFAULT_GAME, switches)
    if game not in (None, check_rules(rules).game):
        raise RulesError(f"this environment plays {game}, but the rules are for {rules.game}")
    if switches:
        raise RulesError(f"give either rules or switches, not rules and {', '.join(switches)}")
    return rules
