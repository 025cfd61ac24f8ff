"""Users' own agents, named as "module:factory"."""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_env.errors import suggest
from mutant_env.protocol import GameRules


def find_factory(spec: str) -> Callable[..., Any]:
    module_name, _, name = spec.rpartition(":")
    # Unlike `python`, a console script does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"cannot import '{module_name}': {type(error).__name__}: {error}"
        ) from error
    factory: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(factory):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(
            f"'{module_name}' has no function or class '{name}'; {suggest(name, public)}"
        )
    return factory


def call_factory(factory: Callable[..., Any], rules: GameRules, seed: int) -> Any:
    """Call it with as much of `(rules, seed)` as it takes."""
    signature = inspect.signature(factory)
    calls: list[tuple[tuple[Any, ...], dict[str, Any]]] = [
        ((rules,), {"seed": seed}),
        ((), {"rules": rules, "seed": seed}),
        ((rules,), {}),
        ((rules, seed), {}),
        ((), {"seed": seed}),
        ((), {}),
    ]
    for args, kwargs in calls:
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            continue
        return factory(*args, **kwargs)
    raise InputError(f"an agent's factory must take (rules, seed), not {signature}")
