"""Dotted keys that change one part of an edition's `beats` or `effects`, and leave the rest.

`beats.G` is the walls that one card fells. `effects.Loot` is one effect, by its name or its number,
and `effects.Loot.count` is one of its keys. They suit flags, sweeps and variants.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from mutant_env import InputError, Rules, games
from mutant_env.errors import suggest
from mutant_env.mutants.card_kinds import LETTER_BY_NAME
from mutant_env.mutants.constants import MAX_PLAYERS
from mutant_env.parsing.error_messages import quote_value
from mutant_env.parsing.model import normalize_keys
from mutant_experiments.config.figures import distinct_effect_names
from mutant_experiments.config.names import find_name, unknown_effect_message


def is_edition_key(game: str, key: str) -> bool:
    """Say whether a key, in lower case, names a part of the card game's `beats` or `effects`."""
    return game == Rules.game and key.startswith(("beats.", "effects."))


def merge_layers(game: str, *layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge layers of switches, of which later ones win, and apply each layer's dotted keys.

    Raises:
        InputError: If a dotted key names a card or an effect that is not there.
    """
    merged: dict[str, Any] = {}
    for layer in map(normalize_keys, layers):
        parts = {key: value for key, value in layer.items() if is_edition_key(game, key)}
        whole = {key: value for key, value in layer.items() if key not in parts}
        merged = games.merge_switches(game, merged, whole)
        for key, value in parts.items():
            switch, _, part = key.partition(".")
            current = _validated(switch, merged)
            try:
                change = _changed_beats if switch == "beats" else _changed_effects
                merged[switch] = change(current, part, value)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
    return merged


def _validated(switch: str, switches: Mapping[str, Any]) -> Rules:
    """Build rules that have only this one of the switches, at a table with every possible seat."""
    return Rules(
        players=MAX_PLAYERS, **{key: value for key, value in switches.items() if key == switch}
    )


def _changed_beats(rules: Rules, card: str, walls: Any) -> dict[str, Any]:
    if card not in LETTER_BY_NAME:
        raise InputError(f"there is no such card; {suggest(card, ['H', 'G', 'F'])}")
    return {**rules.beats, LETTER_BY_NAME[card]: walls}


def _changed_effects(rules: Rules, part: str, value: Any) -> list[dict[str, Any]]:
    """Set one key of an effect, or else replace, add or remove the whole of it."""
    effects, names = [effect.to_dict() for effect in rules.effects], distinct_effect_names(rules)
    name, _, key = part.rpartition(".")
    if (index := _find_effect(part, names)) is not None:
        if isinstance(value, Mapping):
            effects[index] = {"name": effects[index].get("name")} | normalize_keys(value)
        elif value is None or value is False:
            del effects[index]
        elif value is not True:
            raise InputError(f"write yes, no or the effect's keys, not {quote_value(value)}")
    elif (index := _find_effect(name, names)) is not None:
        effects[index][key] = value
    elif isinstance(value, Mapping):
        effects.append({"name": part.replace("_", " ").capitalize()} | normalize_keys(value))
    else:
        raise InputError(unknown_effect_message(name or part, names))
    return effects


def _find_effect(name: str, names: Sequence[str]) -> int | None:
    """Find an effect's index by its name, or by its number counted from 1."""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    if found := find_name(name, names):
        return names.index(found)
    return numbers.index(name) if name in numbers else None
