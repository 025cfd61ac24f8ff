"""The environments' ids, and the functions that build environments from keyword arguments.

This module must keep its path, and `env`, `learner_env` and `learner_vector_env` their names.
They are the entry points of the registered ids, and an entry point is stored as text wherever an
environment's spec is saved. A Minari dataset, for one, rebuilds its environment by importing
"mutant_env.registration:learner_env", so a new name would break the files that users have.
In those names, "learner" means the one agent whose seat a Gymnasium environment exposes.
"""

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
from mutant_env.games import DEFAULT_GAME, GAMES, open_game, parse_rules
from mutant_env.protocol import Agent, GameRules, check_rules

# The Gymnasium id of the environment that takes any `game` or `rules`, an outside game's included.
ANY_GAME_ID = "mutant_env/AnyGame-v0"
# Advice on arguments that users know from other libraries. The usual hint for an unknown key, the
# switch that is spelt most alike, would mislead here.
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
    """Make the PettingZoo (AEC) environment, in which the caller plays every seat.

    Args:
        rules: The rules of any registered game. Leave them out to give switches instead.
        render_mode: "ansi", "human", "rgb_array" or None. Rendering shows all cards.
        mask_in_info: Make each observation a plain array, and put the action mask into `info`, as
            SuperSuit's wrappers need. By default an observation is a dict that holds both.
        **switches: Settings of the rules, such as `players=4`, and `game` to choose another game,
            as `game_rules` takes it.

    Returns:
        The environment. Call `reset` before using it.

    Raises:
        RulesError: If a switch is unknown or invalid, or both rules and switches are given.
        InputError: If `game` or `render_mode` is unknown.

    Example:
        >>> import mutant_env
        >>> env = mutant_env.env(players=3)
        >>> env.reset(seed=0)
        >>> env.agents
        ['player_0', 'player_1', 'player_2']
        >>> sorted(env.observe("player_0"))
        ['action_mask', 'observation']
    """
    env_class = MaskInInfoEnv if mask_in_info else PettingZooEnv
    return env_class(_resolve_rules(rules, switches), render_mode)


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
    """Make the Gymnasium environment, in which the caller plays one seat.

    `gymnasium.make` calls this with its keyword arguments.

    Args:
        rules: The rules of any registered game. Leave them out to give switches instead.
        opponents: An agent, or a list to draw from for each game. None plays at random.
        partners: The same for the learner's teammates. None draws them from `opponents`.
        seat: The learner's seat. None draws one for each game.
        on_illegal: "fallback" replaces an illegal action by the first legal one, and "raise"
            refuses it.
        render_mode: "ansi", "human", "rgb_array" or None. Rendering shows what the learner sees.
        **switches: Settings of the rules, such as `players=4`, and `game`.

    Raises:
        InputError: If an argument is invalid.
    """
    rules = _resolve_rules(rules, switches)
    seating = SeatingSampler(rules, opponents, partners, seat)
    return LearnerEnv(rules, seating, on_illegal, render_mode)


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
    """Make the Gymnasium vector environment, which plays all its games in one `Batch`.

    `gymnasium.make_vec` calls this with its keyword arguments.

    Args:
        num_envs: The number of lanes, each of which is one environment.
        rules: As for `learner_env`.
        opponents: As for `learner_env`.
        partners: As for `learner_env`.
        seat: As for `learner_env`.
        on_illegal: As for `learner_env`.
        autoreset_mode: When a lane whose episode has ended shows its next one, as in Gymnasium.
        render_mode: As for `learner_env`.
        max_episode_steps: Truncate an episode after this many of the learner's steps.
        **switches: As for `learner_env`.

    Raises:
        InputError: If an argument is invalid.
    """
    rules = _resolve_rules(rules, switches)
    seating = SeatingSampler(rules, opponents, partners, seat)
    batch = SingleAgentBatch(rules, num_envs, seating, on_illegal)
    return LearnerVectorEnv(batch, autoreset_mode, render_mode, max_episode_steps)


@functools.cache
def register() -> None:
    """Register every game with PettingZoo and Gymnasium. Further calls do nothing."""
    for game, rules_class in GAMES.items():
        name = f"mutant_env/{rules_class.environment}"
        pettingzoo.register("aec", name, f"{__name__}:env", kwargs={"game": game})
        gymnasium.register(
            f"mutant_env/{rules_class.environment.capitalize()}",
            entry_point=f"{__name__}:learner_env",
            vector_entry_point=f"{__name__}:learner_vector_env",
            kwargs={"game": game},
        )
    gymnasium.register(
        ANY_GAME_ID,
        entry_point=f"{__name__}:learner_env",
        vector_entry_point=f"{__name__}:learner_vector_env",
    )


def _resolve_rules(rules: GameRules | None, switches: dict[str, Any]) -> GameRules:
    """Return the given rules, or build them from the switches. Giving both is an error."""
    game = switches.pop("game", None)
    game = open_game(game) if game else None
    if (game or DEFAULT_GAME) in GAMES:  # An outside game may have a setting of such a name.
        for key in switches.keys() & _FROM_OTHER_LIBRARIES.keys():
            raise RulesError(f"this environment takes no {key}; {_FROM_OTHER_LIBRARIES[key]}")
    if rules is None:
        return parse_rules(game or DEFAULT_GAME, switches)
    if game not in (None, check_rules(rules).game):
        raise RulesError(f"this environment plays {game}, but the rules are for {rules.game}")
    if switches:
        raise RulesError(f"give either rules or switches, not rules and {', '.join(switches)}")
    return rules
