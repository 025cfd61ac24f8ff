"""Agents by name, by a checkpoint's path, or from a user's factory."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.factories import call_factory, find_factory
from mutant_agents.network import NetworkAgent, Weights
from mutant_agents.scripted.agent import Builder, Heuristic, Raider
from mutant_agents.search.agent import Search
from mutant_agents.shipped import shipped_agent
from mutant_env import Agent, InputError, RandomAgent, RulesError
from mutant_env.deals import check_seed
from mutant_env.errors import suggest
from mutant_env.games import differences
from mutant_env.protocol import GameRules

# For each game, oldest version first. A released version never changes how it plays.
_BASELINES: dict[str, dict[str, Callable[..., Agent]]] = {
    "mutants": {
        "random-v1": RandomAgent,
        "builder-v1": Builder,
        "raider-v1": Raider,
        "heuristic-v1": Heuristic,
        "search-v1": Search,
        "ppo-v1": partial(shipped_agent, "ppo-v1"),
    },
}


class OtherRulesWarning(UserWarning):
    """A checkpoint plays under rules that it was not trained for."""


def names(game: str = "mutants") -> list[str]:
    """The bare names of a game's baselines."""
    return list(_newest(game))


def versioned(spec: str, game: str = "mutants") -> str:
    """A baseline's full name, such as "search-v1:500". Other specs stay as they are."""
    name, colon, budget = spec.strip().lower().partition(":")
    name = _newest(game).get(name, name)
    return name + colon + budget if name in _BASELINES[game] else spec


def load(spec: str | Path, rules: GameRules, seed: int = 0) -> Agent:
    """An agent for `rules`: a name, a checkpoint's path, or "module:factory"."""
    return prepare(spec, rules)(check_seed(seed))


def prepare(spec: str | Path, rules: GameRules) -> Callable[[int], Agent]:
    """A function from a seed to the agent. It has read all files, so any worker can call it."""
    if not hasattr(rules, "game"):
        raise RulesError(f"expected rules such as mutant_env.Rules(...), not {rules!r}")
    if isinstance(spec, str):
        name, colon, budget = versioned(spec, rules.game).partition(":")
        if baseline := _BASELINES[rules.game].get(name):
            options = {"simulations": _simulations(spec, name, budget)} if colon else {}
            return partial(baseline, rules, **options)
        if re.fullmatch(r"\w+(\.\w+)*:\w+", spec):
            return partial(_from_factory, spec, find_factory(spec), rules)
        if not Path(spec).exists() and not re.search(r"[/\\.]", spec):
            known = _BASELINES[rules.game] if "-v" in spec else names(rules.game)
            raise InputError(
                f"unknown agent '{spec}'; {suggest(spec, known)} "
                "(a checkpoint's path and module:factory work too)"
            )
    return partial(NetworkAgent, rules, _weights_at(Path(spec), rules))


def _newest(game: str) -> dict[str, str]:
    return {name.rpartition("-v")[0]: name for name in _BASELINES[game]}


def _simulations(spec: str, name: str, budget: str) -> int:
    if not name.startswith("search-") or not re.fullmatch(r"[0-9]{1,9}", budget):
        raise InputError(f"cannot read '{spec}': only search takes simulations, as in search:2000")
    return int(budget)


def _from_factory(spec: str, factory: Callable[..., Any], rules: GameRules, seed: int) -> Agent:
    agent = call_factory(factory, rules, seed)
    if not isinstance(agent, Agent):
        raise InputError(
            f"'{spec}' returned {agent!r}, which has no act(observations, masks, seeds)"
        )
    return agent


def _weights_at(path: Path, rules: GameRules) -> Weights:
    if not path.exists():
        raise InputError(f"there is no agent at {path}: no such file or folder")
    checkpoint = open_checkpoint(path)
    weights = checkpoint.weights_for(rules)
    if other := differences(checkpoint.rules, rules):
        message = f"{path} was trained with {other}, and may play badly under these rules"
        warnings.warn(message, OtherRulesWarning, stacklevel=4)
    return weights
