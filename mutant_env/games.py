"""The registry of games: from a game's name to its rules, and from rules to the code that runs.

The package has two games, Making Mutants (the card game) and Wasteland, which has two versions.
Code that works with any game looks it up here, and uses it through the interfaces in
`protocol.py`. A game from outside, such as a user's file, is found through `outside/registry.py`.
"""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from mutant_env import wasteland
from mutant_env.arrays import Floats
from mutant_env.errors import InputError, RulesError, advice, check_choice, option
from mutant_env.mutants.implementation import IMPLEMENTATION as CARD_GAME
from mutant_env.mutants.rules import Rules
from mutant_env.outside.implementation import IMPLEMENTATION as OUTSIDE_GAME
from mutant_env.outside.registry import find_outside_game, open_outside_game
from mutant_env.outside.rules import OPENED, OutsideRules
from mutant_env.parsing.model import lower_case, normalize_keys
from mutant_env.protocol import GameRules, Implementation, Playable, Scene

_RulesClass: TypeAlias = type[Rules | wasteland.Rules | OutsideRules]
# A game as a user names it: by its name, by its file, or as its class.
GameSource: TypeAlias = str | os.PathLike[str] | type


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
# The class of rules of each of our own games, by the name that `--game` takes.
GAMES = {own_class.game: own_class for own_class in _REGISTRY}
DEFAULT_GAME = Rules.game
_LOADERS = {own_class.game: load for own_class, load in _REGISTRY.items()}


def implementation(rules: GameRules) -> Implementation:
    """Look up the code that plays these rules.

    Raises:
        InputError: If the rules are for a game that is not registered.
    """
    if isinstance(rules, OutsideRules):
        return OUTSIDE_GAME
    load = _LOADERS[check_choice("game", rules.game, _LOADERS)]
    return load()


def game_rules(game: GameSource, /, **switches: Any) -> GameRules:
    """Build the rules of any game, one of your own included.

    A Python file is run, so name only those that you trust. From then on, this process also opens
    the runs, checkpoints and replays of that game.

    Args:
        game: What `--game` takes, such as "my_game.py", "pettingzoo:tictactoe_v3",
            "openspiel:liars_dice" or "wasteland-v1". It may also be your game's class.
        **switches: The settings that differ from the game's defaults.

    Returns:
        The rules, which the environments, `Batch`, the agents and every study take.

    Raises:
        InputError: If there is no such game, its file fails, or it lacks a member.
        RulesError: If a switch is unknown or invalid, or a library's game cannot be played.
        MissingExtraError: If a library's game needs a package that is not installed.

    Example:
        >>> game_rules("openspiel:kuhn_poker", players=3).action_count
        2
    """
    return parse_rules(open_game(game), switches)


def open_game(game: GameSource) -> str:
    """Open a game that the user has named, and return the name by which files refer to it.

    This runs a user's file, so it must never get a name that was read from another file.

    Raises:
        InputError: If there is no such game, or it cannot be opened.
    """
    if not isinstance(game, str | os.PathLike | type):
        raise InputError(f"a game is a name, a Python file or a class, not {game!r:.80}")
    return (open_outside_game(game) or rules_class(lower_case(str(game)))).game


def rules_class(game: str) -> _RulesClass:
    """Look up a game's class of rules by its name. This never runs a user's file.

    Raises:
        InputError: If the game is unknown, or is a user's that has not been opened.
    """
    if isinstance(game, str) and game not in GAMES and (outside := find_outside_game(game)):
        return outside
    try:
        return GAMES[check_choice("game", game, GAMES)]
    except InputError as error:
        others = "a .py file of your own, pettingzoo:ID and openspiel:NAME work too"
        raise InputError(f"{error} ({others})") from None


def full_name(game: Any) -> Any:
    """Spell a game's name as its rules do. What names no game is left for others to refuse.

    Raises:
        InputError: If it names an outside game that cannot be found.
    """
    name = lower_case(game)
    outside = find_outside_game(name) if isinstance(name, str) else None
    return outside.game if outside else name


def known_rules_classes() -> list[_RulesClass]:
    """List the classes of rules of our own games, and of the outside games that are open."""
    return [*GAMES.values(), *OPENED.values()]


def is_same_game(first: str, second: str) -> bool:
    """Tell whether two names are of one game, even if a user's file has changed between them."""
    return first.rsplit("@", 1)[0] == second.rsplit("@", 1)[0]


def game_argument(game: str) -> str:
    """Return what `--game` takes for the game of this name. For a user's game that is its path."""
    found = rules_class(game)
    return found.definition.source if issubclass(found, OutsideRules) else found.game


def new_game(rules: GameRules, deal: int, position: Mapping[str, Any] | None = None) -> Playable:
    """Start a single game.

    Args:
        rules: The rules, whose class says which game is meant.
        deal: The seed of all chance events in the game.
        position: A state to start from, as `Playable.position` gives it. None starts at the deal.

    Returns:
        The game, which has the members of `mutant_env.Game` that all games share.

    Raises:
        PositionError: If the position cannot occur, or the game cannot start from one.

    Example:
        >>> new_game(game_rules("openspiel:kuhn_poker"), 0).legal_moves()
        ['0', '1']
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
    for game, own_class in GAMES.items():
        if own_class.environment == environment:
            return game
    if outside := find_outside_game(environment):
        return outside.game
    known = ", ".join(own_class.environment for own_class in GAMES.values())
    raise InputError(f"it is of {environment}, and this mutant-env has {known}")


def parse_rules(game: str, switches: Mapping[str, Any]) -> GameRules:
    """Build validated rules from a game's name and its switches, the settings of its rules.

    Raises:
        InputError: If the game is unknown.
        RulesError: If a switch is unknown or invalid. The message has a line for each mistake.
    """
    found = rules_class(game)
    if isinstance(switches, Mapping):  # `parse` refuses anything else.
        refuse_other_games_keys(game, switches)
    return found.parse(switches)


def merge_switches(game: str, *layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge switches from several sources, such as a file and then flags. Later sources win.

    Raises:
        RulesError: If the game is unknown, or one source gives a switch twice.
    """
    try:
        return functools.reduce(rules_class(game).merge_switches, map(normalize_keys, layers))
    except ValueError as error:
        raise RulesError(str(error)) from None


def refuse_other_games_keys(game: str, switches: Mapping[str, Any]) -> None:
    """Catch a switch that belongs to another game, whose user probably forgot to choose that game.

    Raises:
        RulesError: If there is such a switch. The message names the other game.
    """
    if issubclass(own_class := rules_class(game), OutsideRules):
        return  # Its user has chosen it.
    # A dotted key, such as "mobs.rat.hp", sets a value within the switch "mobs".
    names = {key.partition(".")[0] for key in normalize_keys(switches)}
    unknown_names = names - own_class.model_fields.keys()
    for other_game, other_class in GAMES.items():
        misplaced = unknown_names & other_class.model_fields.keys()
        if misplaced:
            game_option = option("game", advice(command=other_game, python=repr(other_game)))
            raise RulesError(
                f"{game} has no {min(misplaced)}; that is a switch of the game {other_game} "
                f"({game_option})"
            )
