"""The registry of games: from a game's name to its rules, and from rules to the code that runs.

The package has two games, Making Mutants (the card game) and Wasteland, which has two versions.
Code that works with any game looks it up here, and uses it through the interfaces in
`protocol.py`. To add a game, give it a class of rules and an `Implementation`, and list them in
`_REGISTRY`. It then has Gymnasium and PettingZoo ids too.
"""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from mutant_env import wasteland
from mutant_env.arrays import Floats
from mutant_env.errors import InputError, RulesError, advice, check_choice, option
from mutant_env.mutants.implementation import IMPLEMENTATION as CARD_GAME
from mutant_env.mutants.rules import Rules
from mutant_env.parsing.model import normalize_keys
from mutant_env.protocol import GameRules, Implementation, Playable, Scene

_RulesClass: TypeAlias = type[Rules | wasteland.Rules]


def _load_wasteland() -> Implementation:
    # Imported on first use, so that programs that play only the card game start sooner.
    from mutant_env.wasteland.implementation import IMPLEMENTATION

    return IMPLEMENTATION


# Each game's class of rules, and a function that loads the code that plays it.
_REGISTRY: dict[_RulesClass, Callable[[], Implementation]] = {
    Rules: lambda: CARD_GAME,
    wasteland.Rules: _load_wasteland,
    wasteland.RulesV1: _load_wasteland,
}
# Each game's class of rules, by the name that `--game` takes.
GAMES = {rules_class.game: rules_class for rules_class in _REGISTRY}
DEFAULT_GAME = Rules.game
_LOADERS = {rules_class.game: load for rules_class, load in _REGISTRY.items()}


def implementation(rules: GameRules) -> Implementation:
    """Look up the code that plays these rules.

    Raises:
        InputError: If the rules are for a game that is not registered.
    """
    load = _LOADERS[check_choice("game", rules.game, _LOADERS)]
    return load()


def new_game(rules: GameRules, deal: int, position: Mapping[str, Any] | None = None) -> Playable:
    """Start a single game.

    Args:
        rules: The rules, whose class says which game is meant.
        deal: The seed of all chance events in the game; see `deals.py`.
        position: A state to start from, as `Playable.position` gives it. None starts at the deal.

    Raises:
        PositionError: If the position cannot occur, or the game cannot start from one.
    """
    return implementation(rules).new_game(rules, deal, position)


def shaping_potential(rules: GameRules, observations: Floats) -> Floats:
    """Compute the potential for reward shaping: how far each observer is ahead of its opponents.

    See Ng, Harada and Russell (1999), "Policy invariance under reward transformations".

    Args:
        rules: The rules under which the observations were made.
        observations: An array of shape (rows, observation size).

    Returns:
        One value for each row, from about -1 to 1.
    """
    return implementation(rules).shaping_potential(rules, observations)


def replay_scenes(
    rules: GameRules, deal: int, moves: Sequence[str], seat: int | None
) -> Iterator[Scene]:
    """Play legal moves from a deal, and yield the frames of their replay.

    The frames show what `seat` saw, or everything if it is None.
    """
    return implementation(rules).replay_scenes(new_game(rules, deal), moves, seat)


def candidate_fixes(rules: GameRules) -> list[dict[str, Any]]:
    """List the changes of switches that a balance study tries, to even out the seats' win rates.

    A change may set several switches, and still counts as one house rule.
    """
    return implementation(rules).candidate_fixes(rules)


def game_for_environment(environment: str) -> str:
    """Return the name of the game with this versioned id, such as "mutants-v0".

    Raises:
        InputError: If no game has that id, as when a later release wrote it into a file. The
            message is written to follow that file's name.
    """
    for game, rules_class in GAMES.items():
        if rules_class.environment == environment:
            return game
    known = ", ".join(rules_class.environment for rules_class in GAMES.values())
    raise InputError(f"it is of {environment}, and this mutant-env has {known}")


def parse_rules(game: str, switches: Mapping[str, Any]) -> GameRules:
    """Build validated rules from a game's name and its switches, the settings of its rules.

    Raises:
        InputError: If the game is unknown.
        RulesError: If a switch is unknown or invalid. The message has a line for each mistake.
    """
    rules_class = _rules_class(game)
    if isinstance(switches, Mapping):  # `parse` refuses anything else.
        refuse_other_games_keys(game, switches)
    return rules_class.parse(switches)


def merge_switches(game: str, *layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge switches from several sources, such as a file and then flags. Later sources win.

    Raises:
        RulesError: If the game is unknown, or one source gives a switch twice.
    """
    try:
        return functools.reduce(_rules_class(game).merge_switches, map(normalize_keys, layers))
    except ValueError as error:
        raise RulesError(str(error)) from None


def refuse_other_games_keys(game: str, switches: Mapping[str, Any]) -> None:
    """Catch a switch that belongs to another game, whose user probably forgot to choose that game.

    Raises:
        RulesError: If there is such a switch. The message names the other game.
    """
    # A dotted key, such as "mobs.rat.hp", sets a value within the switch "mobs".
    names = {key.partition(".")[0] for key in normalize_keys(switches)}
    unknown_names = names - _rules_class(game).model_fields.keys()
    for other_game, other_class in GAMES.items():
        misplaced = unknown_names & other_class.model_fields.keys()
        if misplaced:
            game_option = option("game", advice(command=other_game, python=repr(other_game)))
            raise RulesError(
                f"{game} has no {min(misplaced)}; that is a switch of the game {other_game} "
                f"({game_option})"
            )


def _rules_class(game: str) -> _RulesClass:
    return GAMES[check_choice("game", game, GAMES)]
