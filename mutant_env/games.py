"""The registry of games by name, and the way from rules to the game that they are for."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mutant_env import wasteland
from mutant_env.arrays import Floats
from mutant_env.errors import InputError, RulesError, advice, check_choice, option
from mutant_env.mutants.implementation import IMPLEMENTATION as CARD_GAME
from mutant_env.mutants.rules import Rules
from mutant_env.parsing.model import normalize_keys
from mutant_env.protocol import GameRules, Implementation, Playable, Scene


def _load_wasteland() -> Implementation:
    from mutant_env.wasteland.implementation import IMPLEMENTATION  # Late, for start-up time.

    return IMPLEMENTATION


# The registry: each game's class of rules, and a function that loads the code that plays it.
_REGISTRY: dict[type[Rules | wasteland.Rules], Callable[[], Implementation]] = {
    Rules: lambda: CARD_GAME,
    wasteland.Rules: _load_wasteland,
    wasteland.RulesV1: _load_wasteland,
}
GAMES = {kind.game: kind for kind in _REGISTRY}
_LOADERS = {kind.game: load for kind, load in _REGISTRY.items()}
DEFAULT_GAME = Rules.game


def new_game(rules: GameRules, deal: int, position: Mapping[str, Any] | None = None) -> Playable:
    return implementation(rules).new_game(rules, deal, position)


def shaping_potential(rules: GameRules, observations: Floats) -> Floats:
    """For shaping: how far each row's observer is ahead, from about -1 to 1."""
    return implementation(rules).shaping_potential(rules, observations)


def replay_scenes(
    rules: GameRules, deal: int, moves: Sequence[str], seat: int | None
) -> Iterator[Scene]:
    """A replay of these legal moves: with everything open, or as `seat` saw it."""
    return implementation(rules).scenes(new_game(rules, deal), moves, seat)


def candidate_fixes(rules: GameRules) -> list[dict[str, Any]]:
    """Changes of switches that might even the seats out. Each counts as one house rule."""
    return implementation(rules).candidate_fixes(rules)


def implementation(rules: GameRules) -> Implementation:
    """Look up the code that plays these rules.

    Raises:
        InputError: If the rules are for a game that is not registered.
    """
    return _LOADERS[check_choice("game", rules.game, _LOADERS)]()


def parse_rules(game: str, switches: Mapping[str, Any]) -> GameRules:
    kind = _kind(game)
    if isinstance(switches, Mapping):
        refuse_other_games_keys(game, switches)
    return kind.parse(switches)


def refuse_other_games_keys(game: str, switches: Mapping[str, Any]) -> None:
    keys = {key.partition(".")[0] for key in normalize_keys(switches)}
    for other, kind in GAMES.items():
        if strays := keys & kind.model_fields.keys() - _kind(game).model_fields.keys():
            raise RulesError(
                f"{game} has no {min(strays)}; that is a switch of the game {other} "
                f"({option('game', advice(command=other, python=repr(other)))})"
            )


def merge_switches(game: str, *layers: Mapping[str, Any]) -> dict[str, Any]:
    """Switches from several places, such as a file and then flags. The later ones win."""
    try:
        return functools.reduce(_kind(game).merge_switches, map(normalize_keys, layers))
    except ValueError as error:
        raise RulesError(str(error)) from None


def _kind(game: str) -> type[Rules | wasteland.Rules]:
    return GAMES[check_choice("game", game, GAMES)]


def game_for_environment(environment: str) -> str:
    for game, kind in GAMES.items():
        if kind.environment == environment:
            return game
    known = ", ".join(kind.environment for kind in GAMES.values())
    raise InputError(f"it is of {environment}, and this mutant-env has {known}")


def differing_switches(rules: GameRules, other: GameRules) -> dict[str, Any]:
    """The fields of `rules` that make it play differently from `other`."""
    ours, theirs = rules.to_dict(), other.to_dict()
    if rules.sides == other.sides:
        ours.pop("teams", None)  # What the teams are called does not matter.
    return {name: value for name, value in ours.items() if value != theirs.get(name)}


def changed_switches(rules: GameRules) -> dict[str, Any]:
    """The fewest switches that give these rules."""
    printed = parse_rules(rules.game, {"players": rules.players})
    return {"players": rules.players} | differing_switches(rules, printed)


def printed_rules(rules: GameRules) -> GameRules:
    """The printed rules for the same seats, sides and heroes."""
    table = {
        key: value
        for key, value in changed_switches(rules).items()
        if key in rules.metadata.seating_switches
    }
    return parse_rules(rules.game, table)


def rule_flags(rules: GameRules) -> list[str]:
    """The same, as words for the `mutant` command."""
    flags = [] if rules.game == DEFAULT_GAME else ["--game", rules.game]
    for name, value in changed_switches(rules).items():
        flat = isinstance(value, list) and not any(isinstance(each, dict) for each in value)
        flags += [
            "--set",
            f"{name}={','.join(map(value_text, value)) if flat else value_text(value)}",
        ]
    return flags


def switches_text(switches: Mapping[str, Any]) -> str:
    """For people to read: in a list, what has a name goes by it."""

    def short(value: Any) -> str:
        if not isinstance(value, list):
            return value_text(value)
        names = (each.get("name", each) if isinstance(each, dict) else each for each in value)
        return f"[{','.join(map(value_text, names))}]"

    return ", ".join(f"{name}={short(value)}" for name, value in switches.items())


def value_text(value: Any) -> str:
    """As a rule file or the command line takes it."""
    if value is None or isinstance(value, str):
        return value or "none"
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
