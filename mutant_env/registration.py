"""The environments by name, and the functions that build them from keyword arguments."""

import functools
from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode

from mutant_env.aec import TableEnv
from mutant_env.errors import RulesError
from mutant_env.lanes import Lanes, OnIllegal
from mutant_env.learner import LearnerEnv
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import Agent
from mutant_env.seating import Seating
from mutant_env.vector import LearnerVectorEnv


def env(rules: Rules | None = None, *, render_mode: str | None = None, **switches: Any) -> TableEnv:
    """The PettingZoo environment, from `Rules` or from its fields: `env(players=4)`."""
    return TableEnv(_rules(rules, switches), render_mode)


def learner_env(
    rules: Rules | None = None,
    *,
    opponents: Agent | Sequence[Agent] | None = None,
    partners: Agent | Sequence[Agent] | None = None,
    seat: int | None = None,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    **switches: Any,
) -> LearnerEnv:
    rules = _rules(rules, switches)
    return LearnerEnv(rules, Seating(rules, opponents, partners, seat), on_illegal, render_mode)


def learner_vector_env(
    num_envs: int,
    rules: Rules | None = None,
    *,
    opponents: Agent | Sequence[Agent] | None = None,
    partners: Agent | Sequence[Agent] | None = None,
    seat: int | None = None,
    on_illegal: OnIllegal = "fallback",
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    render_mode: str | None = None,
    **switches: Any,
) -> LearnerVectorEnv:
    rules = _rules(rules, switches)
    lanes = Lanes(rules, num_envs, Seating(rules, opponents, partners, seat), on_illegal)
    return LearnerVectorEnv(lanes, autoreset_mode, render_mode)


@functools.cache
def register() -> None:
    pettingzoo.register("aec", f"mutant_env/{Rules.environment}", f"{__name__}:env")
    gymnasium.register(
        f"mutant_env/{Rules.environment.capitalize()}",
        entry_point=f"{__name__}:learner_env",
        vector_entry_point=f"{__name__}:learner_vector_env",
    )


def _rules(rules: Rules | None, switches: dict[str, Any]) -> Rules:
    if rules is None:
        return Rules(**switches)
    if not isinstance(rules, Rules):
        raise RulesError(f"rules must be mutant_env.Rules(...), not {rules!r}")
    if switches:
        raise RulesError(f"give either rules or switches, not rules and {', '.join(switches)}")
    return rules
