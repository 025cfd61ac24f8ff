"""OpenSpiel's sequential games, as outside games. This needs the `open-spiel` extra."""

import functools
import importlib
import json
import random
from typing import Any

import pyspiel

from mutant_env.errors import InputError, RulesError, suggest
from mutant_env.outside.definition import DEFAULT_MAX_MOVES, GameDefinition
from mutant_env.outside.rules import is_plain_data, is_reserved
from mutant_env.outside.scores import highest_scorers

PREFIX = "openspiel:"
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class OpenSpielGame:
    """One game of OpenSpiel. Its chance nodes are drawn from the seed."""

    def __init__(self, name: str, seed: int, /, **settings: Any) -> None:
        self._game, self._has_information_state = _load(name, json.dumps(settings))
        self.players = self._game.num_players()
        self.moves = range(self._game.num_distinct_actions())
        self._rng = random.Random(seed)
        self._state = self._game.new_initial_state()
        self._play_chance()

    @property
    def max_moves(self) -> int:
        """A limit that is above the length that OpenSpiel promises."""
        return max(int(self._game.max_game_length()) + 1, DEFAULT_MAX_MOVES)

    def legal_moves(self) -> Any:
        """List the legal actions."""
        return self._state.legal_actions()

    def play(self, move: int) -> None:
        """Apply an action, and the chance nodes that follow it."""
        self._state.apply_action(move)
        self._play_chance()

    def observe(self, seat: int) -> Any:
        """Return the information-state tensor, or the observation tensor if the game has none."""
        if self._has_information_state:
            return self._state.information_state_tensor(seat)
        return self._state.observation_tensor(seat)

    def winners(self) -> list[int]:
        """List the seats with the highest return."""
        return highest_scorers(self._state.returns())

    def describe(self, move: int, seat: int) -> str | None:
        """Name a move. Where the game has secrets, another seat's move may be one."""
        if seat == self.to_act or self._hides_nothing():
            return str(self._state.action_to_string(move))
        return None

    def render(self, seat: int | None) -> str:
        """Return the state, or for a seat of a game with secrets what that seat knows."""
        kind = self._game.get_type()
        if seat is None or self._hides_nothing():
            return str(self._state)
        if kind.provides_information_state_string:
            return str(self._state.information_state_string(seat))
        if kind.provides_observation_string:
            return str(self._state.observation_string(seat))
        return str(self.observe(seat))

    def _hides_nothing(self) -> bool:
        perfect = pyspiel.GameType.Information.PERFECT_INFORMATION
        return bool(self._game.get_type().information == perfect)

    def _play_chance(self) -> None:
        state = self._state
        while (player := state.current_player()) == _CHANCE:
            outcomes, weights = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(self._rng.choices(outcomes, weights)[0])
        if player < 0 and player != _TERMINAL:
            raise RulesError("it has come to a node at which several players move simultaneously")
        self.to_act = None if player == _TERMINAL else player


def definition(name: str) -> GameDefinition:
    """Return the game with this short name, which may have parameters in brackets.

    Raises:
        InputError: If there is no such game, or it is not one of turns among rivals.
    """
    game, _ = _load(name, "{}")
    settings = {
        keyword: default
        for keyword, default in game.get_parameters().items()
        if is_plain_data(default) and not is_reserved(keyword)
    }
    description = f"This is {game.get_type().long_name}, of OpenSpiel. The highest score wins."
    deal = functools.partial(OpenSpielGame, name)
    return GameDefinition(PREFIX + name, PREFIX + name, deal, settings, description)


@functools.cache
def _load(name: str, settings: str) -> tuple[Any, bool]:
    """Load a game with settings as JSON, and tell whether it has an information-state tensor."""
    short_name = name.partition("(")[0]
    if short_name.startswith("python_"):
        importlib.import_module("open_spiel.python.games")  # This registers them.
    if short_name not in (names := pyspiel.registered_names()):
        raise InputError(f"OpenSpiel has no game {short_name!r:.80}; {suggest(short_name, names)}")
    try:
        parameters = pyspiel.game_parameters_from_string(name) | json.loads(settings)
        game = pyspiel.load_game(parameters.pop("name"), parameters)
    except pyspiel.SpielError as error:
        raise RulesError(f"OpenSpiel cannot load {short_name}: {error}") from None
    if reason := _why_unplayable(game):
        raise RulesError(f"{PREFIX}{name} cannot be played, since {reason}")
    return game, game.get_type().provides_information_state_tensor


def _why_unplayable(game: Any) -> str | None:
    kind, kinds = game.get_type(), pyspiel.GameType
    if kind.dynamics == kinds.Dynamics.SIMULTANEOUS:
        turn_based = f"{PREFIX}turn_based_simultaneous_game(game={kind.short_name}())"
        return f"its players move simultaneously; for turns, try '{turn_based}'"
    if kind.dynamics != kinds.Dynamics.SEQUENTIAL:
        return "it is a mean-field game"
    if game.num_players() < 2:
        return "it has only one player"
    if kind.utility == kinds.Utility.IDENTICAL:
        return "it is cooperative, so that every game would be a draw"
    if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own random numbers, so that a deal could not be played again"
    if not (kind.provides_information_state_tensor or kind.provides_observation_tensor):
        return "it has no tensor for a seat to observe"
    return None
