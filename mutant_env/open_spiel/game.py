"""OpenSpiel's game and state, around our engine."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyspiel

from mutant_env.errors import InputError, RulesError, check_integer
from mutant_env.mutants.constants import MAX_PLAYERS
from mutant_env.mutants.extensive.chance import OUTCOME_TEXTS
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.resampling import resampler_at
from mutant_env.mutants.layout import pushes_upper_bound
from mutant_env.mutants.moves import move_texts
from mutant_env.mutants.rules import Rules
from mutant_env.open_spiel.observers import InformationStateObserver, TableObserver
from mutant_env.open_spiel.parameters import (
    DEFAULTS,
    UNSET,
    parameters_from_rules,
    rules_from_parameters,
)
from mutant_env.step_result import rewards_from_win_shares

# The turns of `mutants_short`. Solvers that recurse through a whole game, and multiply its
# probabilities, fail in a few hundred.
_SHORT_TURNS = 40
# OpenSpiel adds two lengths in 32 bits.
_MAX_GAME_LENGTH = 2**30 - 1
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


def _game_type(name: str, defaults: Mapping[str, Any]) -> Any:
    return pyspiel.GameType(
        short_name=name,
        long_name="Making Mutants",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=DEFAULTS | dict(defaults),
    )


_GAME_TYPE = _game_type(Rules.game, {})


def register() -> None:
    """Register `mutants`, and `mutants_short`, which differs in the default of `max_rounds`."""
    pyspiel.register_game(_GAME_TYPE, MutantsGame)
    pyspiel.register_game(_game_type("mutants_short", {"max_rounds": UNSET}), ShortMutantsGame)


def load_game(rules: Rules) -> "MutantsGame":
    """Make OpenSpiel's game for these rules.

    Args:
        rules: Rules of the card game.

    Returns:
        A `pyspiel.Game`, whose attribute `rules` leads back to them.

    Raises:
        RulesError: If they are not the card game's rules.

    Example:
        >>> from mutant_env import Rules
        >>> from mutant_env.open_spiel import load_game
        >>> load_game(Rules(players=3)).num_players()
        3
    """
    if not isinstance(rules, Rules):
        raise RulesError(f"OpenSpiel takes the card game's Rules(...), not {rules!r:.80}")
    return MutantsGame(parameters_from_rules(rules))


class MutantsGame(pyspiel.Game):  # type: ignore[misc]
    """The card game as a `pyspiel.Game`, with explicit chance nodes.

    Attributes:
        rules: The rules that its parameters stand for.
        root: The root of the game tree, before the deal.
    """

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self.rules = rules = rules_from_parameters(parameters or {})
        self.root = Node(rules)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.action_count,
            max_chance_outcomes=len(OUTCOME_TEXTS),
            num_players=rules.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=_max_game_length(rules),
        )
        super().__init__(_GAME_TYPE, info, parameters_from_rules(rules))

    def get_type(self) -> Any:
        """Describe the game, under a `short_name` that `pyspiel.load_game` turns into these rules.

        Shimmy loads its game again at each reset, from that name alone.
        """
        return self._named_type

    @functools.cached_property
    def _named_type(self) -> Any:
        if self.rules == Rules():
            return _GAME_TYPE
        game_type = _game_type(str(self), parameters_from_rules(self.rules))
        # With parameters beside it, OpenSpiel looks a name up and does not parse it.
        pyspiel.register_game(game_type, MutantsGame)
        return game_type

    def new_initial_state(self) -> "MutantsState":
        """Return the state before the deal, in which chance is to act."""
        return MutantsState(self)

    def state_at(self, node: Node) -> "MutantsState":
        """Return the state at a node of the game tree, with the history that leads there."""
        state = MutantsState(self)
        # OpenSpiel keeps its own history, which grows only by applying actions.
        state.known_path = node.path()[:0:-1]
        while state.known_path:
            state.apply_action(state.known_path[-1].action)
        return state

    def make_py_observer(
        self, observation_type: Any = None, parameters: Any = None
    ) -> TableObserver | InformationStateObserver | None:
        """Make an observer of the table and one seat's cards. Any other kind gives None."""
        if isinstance(observation_type, dict):  # Without a kind, C++ passes the parameters first.
            observation_type, parameters = None, observation_type
        if parameters:
            raise InputError(f"an observer of mutants takes no parameters, not {parameters}")
        single_player = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if observation_type is not None and not (
            observation_type.public_info and observation_type.private_info == single_player
        ):
            return None
        if observation_type is not None and observation_type.perfect_recall:
            return InformationStateObserver(self.rules)
        return TableObserver(self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules,)


class ShortMutantsGame(MutantsGame):
    """`mutants_short`: the same game, with a round limit of 40 turns by default.

    This is a class because OpenSpiel's registry would free a function after Python has shut down,
    which aborts the process.
    """

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        if parameters["max_rounds"] == UNSET:
            players = rules_from_parameters({**parameters, "max_rounds": 1}).players
            parameters = {**parameters, "max_rounds": _SHORT_TURNS // players}
        super().__init__(parameters)


class MutantsState(pyspiel.State):  # type: ignore[misc]
    """A `pyspiel.State` that wraps one node of the game tree."""

    def __init__(self, game: MutantsGame) -> None:
        super().__init__(game)
        self.node = game.root
        # Nodes that the next actions are known to lead to, last first.
        self.known_path: list[Node] = []

    def current_player(self) -> int:
        """Return the seat to act, or OpenSpiel's id for a chance node or a terminal state."""
        seat = self.node.to_act
        if seat is not None:
            return seat
        return _CHANCE if self.node.chance_probs else _TERMINAL

    def is_terminal(self) -> bool:
        """Tell whether the game is over."""
        return self.node.over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """List the outcomes of a chance node, each with its probability."""
        return list(self.node.chance_probs.items())

    def returns(self) -> list[float]:
        """Return each seat's reward, which is 0 until the game is over."""
        if not (self.node.game and self.node.over):
            return [0.0] * self.node.rules.players
        rewards: list[float] = (
            rewards_from_win_shares(self.node.game.win_shares()).clip(-1, 1).tolist()
        )
        return rewards

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "MutantsState":
        """Sample a state that `player` cannot tell from this one, without a look at its secrets."""
        seat = check_integer("player", player, 0, self.node.rules.players - 1)
        rng = np.random.default_rng(int(sampler() * 2**53))
        state: MutantsState = self.get_game().state_at(resampler_at(self.node, seat).sample(rng))
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions()

    def _apply_action(self, action: int) -> None:
        self.node = self.known_path.pop() if self.known_path else self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        players = self.node.rules.players
        if player == _CHANCE:
            return OUTCOME_TEXTS[check_integer("an outcome", action, 0, len(OUTCOME_TEXTS) - 1)]
        texts = move_texts(check_integer("player", player, 0, players - 1), players)
        return texts[check_integer("an action", action, 0, len(texts) - 1)]

    def __str__(self) -> str:
        if self.node.game is None:
            return ", ".join(["dealing", *(OUTCOME_TEXTS[card] for card in self.history())])
        table = self.node.game.render()
        # These moves have been chosen, but do not show until chance has completed them.
        pending = []
        node = self.node
        while node.chance_probs and node.parent:
            player = _CHANCE if node.parent.to_act is None else node.parent.to_act
            pending.append(self._action_to_string(player, node.action))
            node = node.parent
        return f"{table}\nchance follows {', '.join(reversed(pending))}" if pending else table

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_at, (self.node,)


def _state_at(node: Node) -> MutantsState:
    return load_game(node.rules).state_at(node)


def _max_game_length(rules: Rules) -> int:
    """Bound the number of moves, and also of chance's, which acts less often after the deal."""
    pushes = pushes_upper_bound(rules.players)
    laps = 1 + min(pushes, pushes if rules.max_pushes is None else rules.max_pushes)
    # A lap has a place, a mix, a push, the assists and a patch. Then come a make and a discard.
    moves_per_turn = laps * (rules.players + 3) + 2
    cards_dealt = sum(rules.starting_hands) + sum(rules.walls_dealt)
    return min(rules.max_rounds * rules.players * moves_per_turn + cards_dealt, _MAX_GAME_LENGTH)
