"""The agents that come with the package, by versioned name."""

import re
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mutant_agents.cache import PRACTISED
from mutant_agents.checkpoint import INDEX
from mutant_agents.outside_heuristic import OutsideHeuristic
from mutant_agents.scripted import held_out
from mutant_agents.scripted.agent import Builder, Heuristic, Raider
from mutant_agents.search.agent import Search
from mutant_agents.shipped import shipped_agent, shipped_expert, shipped_for_any_table
from mutant_env import Agent, InputError, RandomAgent
from mutant_env.errors import suggest
from mutant_env.games import rules_class
from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import GameRules


def _wasteland_heuristic(rules: Any, seed: int = 0) -> Agent:
    from mutant_agents.wasteland.heuristic import Heuristic  # Importing it loads Wasteland.

    return Heuristic(rules, seed)


# For each game, oldest version first. A released version never changes how it plays.
_BASELINES: dict[str, dict[str, Callable[..., Agent]]] = {
    "mutants": {
        "random-v1": RandomAgent,
        "builder-v1": Builder,
        "raider-v1": Raider,
        "heuristic-v1": Heuristic,
        "search-v1": Search,
        "ppo-v1": partial(shipped_agent, "ppo-v1"),
        "expert-v1": partial(shipped_expert, "expert-v1"),
        "expert-v2": partial(shipped_expert, "expert-v2"),
    },
    "wasteland": {"random-v1": RandomAgent, "heuristic-v1": _wasteland_heuristic},
    "wasteland-v1": {
        "random-v1": RandomAgent,
        "heuristic-v1": _wasteland_heuristic,
        "ppo-v1": partial(shipped_for_any_table, "ppo-wasteland-v1"),
    },
}
# The suite's opponents and teammates. They have no bare names, and `names` leaves them out.
_HELD_OUT: dict[str, Callable[..., Agent]] = {
    "wrecker-v1": held_out.wrecker,
    "wildcard-v1": held_out.wildcard,
    "loner-v1": held_out.loner,
}
# The argument that the number after a colon sets, as in search:2000.
_BUDGET_KEYWORDS = {"search": "simulations", "expert": "rollouts"}
# For each game, weakest first.
_SCRIPTED = {
    "mutants": ["raider", "builder", "heuristic"],
    "wasteland": ["heuristic"],
    "wasteland-v1": ["heuristic"],
}


def scripted_names(game: str) -> list[str]:
    """Return the bare names of a game's scripted baselines, weakest first."""
    if game in _SCRIPTED:
        return list(_SCRIPTED[game])
    return [name for name in names(game) if name != "random"]


def skill_levels(game: str) -> list[str]:
    """Return the names of the baselines that are fast enough for large studies, weakest first."""
    trained = [name for name in ("ppo", "expert") if name in names(game)]
    return ["random", *scripted_names(game), *trained]


def uses_search(spec: object) -> bool:
    """Return whether `spec` names a baseline that searches, and so is slow."""
    pattern = r"\s*(search(-v\d+)?(:|\s*$)|expert(-v\d+)?:)"
    return isinstance(spec, str) and re.match(pattern, spec.lower()) is not None


def names(game: str = "mutants") -> list[str]:
    """List a game's baselines.

    Args:
        game: A name such as "mutants" or "wasteland-v1", as `rules.game` gives it.

    Returns:
        Their names without versions. Each stands for its newest version.

    Raises:
        InputError: The game is unknown.

    Example:
        >>> names("wasteland")
        ['random', 'heuristic']
    """
    return list(_newest_versions(game))


def newest_version(name: str, game: str) -> str:
    """Return the versioned name of a baseline, such as "expert-v2" for "expert".

    Our own defaults name baselines through this, because a bare name can mean a user's file.
    """
    return _newest_versions(game)[name]


def versions(name: str, game: str) -> list[str]:
    """Return the versioned names of a baseline, newest first, or none if the game lacks it."""
    return [each for each in reversed(_baselines(game)) if each.rpartition("-v")[0] == name]


def refuse_ambiguous(spec: object) -> None:
    """Refuse a name that the user gave if it fits both a baseline and a saved agent of theirs.

    `expert` is not refused, since it is documented to mean the user's.
    """
    if not isinstance(spec, str) or spec == "expert":
        return
    for game in _BASELINES:
        if spec in _newest_versions(game) and _is_saved_agent(spec):
            raise InputError(
                f"'{spec}' is both a baseline and a saved agent in this folder; "
                f"write ./{spec} for yours, or {newest_version(spec, game)} for the baseline"
            )


def versioned_name(spec: str, game: str) -> str | None:
    """Return a baseline's full name, such as "search-v1:500", or None if `spec` is no baseline."""
    name, colon, budget = spec.strip().lower().partition(":")
    if name == "expert" and _names_user_agent(spec):
        return None
    name = _newest_versions(game).get(name, name)
    return name + colon + budget if name in _factories(game) else None


def baseline_factory(full_name: str, rules: GameRules) -> Callable[[int], Agent]:
    """Return a function from a seed to the baseline with this versioned name."""
    name, colon, budget = full_name.partition(":")
    keyword = _BUDGET_KEYWORDS.get(name.rpartition("-v")[0], "")
    if colon and not (keyword and re.fullmatch(r"[0-9]{1,9}", budget)):
        raise InputError(
            f"cannot read '{full_name:.80}': only search takes simulations, as in search:2000, "
            "and expert rollouts, as in expert:256"
        )
    options = {keyword: int(budget)} if colon else {}
    return partial(_factories(rules.game)[name], rules, **options)


def unknown_agent(spec: str, game: str) -> InputError:
    """Return the error for a name that is no baseline of this game, with a suggestion."""
    if other_games := [other for other in _BASELINES if versioned_name(spec, other)]:
        games = " and ".join(other_games)
        return InputError(f"'{spec}' plays only {games}; {game} has {', '.join(names(game))}")
    candidates = _baselines(game) if "-v" in spec else [*names(game), PRACTISED]
    return InputError(
        f"unknown agent '{spec:.80}'; {suggest(spec, candidates)} "
        "(a checkpoint, a Python file and module:factory work too)"
    )


def _baselines(game: str) -> dict[str, Callable[..., Agent]]:
    found = rules_class(game)
    if not issubclass(found, OutsideRules):
        return _BASELINES[game]
    scripted = {"heuristic-v1": OutsideHeuristic} if found.definition.heuristic else {}
    return {"random-v1": RandomAgent, **scripted}


def _factories(game: str) -> dict[str, Callable[..., Agent]]:
    return _baselines(game) | (_HELD_OUT if game == "mutants" else {})


def _newest_versions(game: str) -> dict[str, str]:
    return {name.rpartition("-v")[0]: name for name in _baselines(game)}


def _names_user_agent(spec: str) -> bool:
    """Whether `spec` names a saved agent or a module:factory in the working folder."""
    name, _, factory = spec.partition(":")
    if factory:
        findable = Path(f"{name}.py").exists() or Path(name).is_dir() or find_spec(name)
        return factory.isidentifier() and bool(findable)
    return _is_saved_agent(name)


def _is_saved_agent(name: str) -> bool:
    paths = f"{name}.zip", f"{name}/{INDEX}", f"{name}/checkpoint/{INDEX}"
    return any(Path(path).is_file() for path in paths)
