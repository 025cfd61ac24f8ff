"""Checking switches one at a time, before flags, a sweep or a variant complete the rules."""

from collections.abc import Mapping
from typing import Any

from mutant_env import games
from mutant_env.parsing.error_messages import ErrorCollector


def check_switches(game: str, switches: Mapping[str, Any]) -> None:
    """Refuse each switch whose name or value is wrong whatever the other switches are.

    Raises:
        InputError: With a line for each mistake.
    """
    errors = ErrorCollector()
    for key, value in switches.items():
        with errors.collect():
            games.refuse_other_games_keys(game, {key: value})
            games.rules_class(game).check_key(key, value)
    errors.raise_if_any()
