"""What runs in an agent's own process. Only plain data and arrays leave it."""

import contextlib
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import cloudpickle
import numpy as np
from numba.core import event

from mutant_agents import play_game
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.loading.user_code import describe_error, own_traceback
from mutant_env import Agent, Context, InputError, Player, RecurrentAgent, Rules
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.arrays import Floats, Ints, Masks, as_int_vector
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.evaluation.referee.views import Decision, SeatsGame
from mutant_experiments.runs.global_rngs import seed_global_rngs
from mutant_experiments.runs.processes import Line

# The kinds of message that a host sends.
ANSWER, FAULT, QUESTION, COMPILING = range(4)
FaultKind = Literal["error", "overrun", "input", "exit"]
# Windows has no referee, but imports this and has few signals.
TIME_IS_UP = signal.SIGINT
# Large, and safe to import before a fork.
_SHARED_LIBRARIES = ("torch", "stable_baselines3", "sb3_contrib")


class Identity(NamedTuple):
    name: str
    source: str
    digest: str
    state: str
    is_player: bool
    # A recurrent agent's blank memory, and how many events it wants.
    memory: tuple[Any, int] | None
    libraries: list[str]
    warnings: list[str]


def server() -> Callable[[Line], None]:
    play_game(["random"] * 2, Rules(max_rounds=1))  # Numba starts once, and not in each process.
    return lambda line: Host(line).serve()


class Host:
    """The referee calls its public methods."""

    _entrant: AgentSpec
    _agent: Agent

    def __init__(self, line: Line) -> None:
        self._line = line
        self._players: dict[int, tuple[Player, SeatsGame]] = {}
        # Libraries may read a view from other threads.
        self._asking = threading.Lock()

    def serve(self) -> None:
        event.register("numba:compiler_lock", _Compiling(self._line))  # type: ignore[no-untyped-call]
        signal.signal(TIME_IS_UP, _interrupt)
        while True:
            method, arguments = self._line.receive()
            try:
                message = ANSWER, getattr(self, method)(*arguments)
            except BaseException as error:
                message = FAULT, (*_what(error, method), own_traceback(error))
            self._line.send(message)

    def load(self, packed: bytes, rules: GameRules) -> tuple[Any, ...]:
        """Load the entry, and return the fields of its `Identity`."""
        self._rules = rules
        seed_global_rngs(0)
        with warnings.catch_warnings(record=True) as caught:
            self._entrant = entrant = load_entrants([cloudpickle.loads(packed)], rules)[0]
        self.make(0)
        agent, memory = self._agent, None
        if isinstance(agent, RecurrentAgent):
            memory = np.asarray(agent.blank_memory()), agent.history_length()
            if memory[0].dtype.hasobject:
                raise InputError("blank_memory must give an array of numbers")
        identity = Identity(
            *(entrant.name, entrant.source, entrant.digest, entrant.state),
            is_player=isinstance(agent, PlayerAgent),
            memory=memory,
            libraries=[name for name in _SHARED_LIBRARIES if name in sys.modules],
            warnings=[str(each.message) for each in caught if each.category is not SyntaxWarning],
        )
        return tuple(identity)

    def make(self, seed: int) -> None:
        seed_global_rngs(seed)
        self._agent = self._entrant.make(seed)

    def begin(self, seed: int) -> None:
        """A game, or a batch of games."""
        self._players = {}
        seed_global_rngs(seed)

    def sit(self, player: int, seed: int) -> None:
        assert isinstance(self._agent, PlayerAgent)
        self._players[player] = self._agent.make(seed), SeatsGame(partial(self._ask, player))

    def choose(self, player: int, *decision: Any) -> int | str:
        chooser, game = self._players[player]
        return game.ask(chooser, self._rules, Decision(*decision))

    def act(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = self._agent.act(observations, masks, seeds)
        return as_int_vector("an agent's actions", actions, len(masks))

    def choose_in(self, context: Context, *seen: Any) -> tuple[Ints, Any]:
        assert isinstance(self._agent, RecurrentAgent)
        actions = self._agent.choose_in(context, *seen)
        return as_int_vector("an agent's actions", actions, len(context.games)), context.memory

    def _ask(self, *question: Any) -> Any:
        with self._asking:
            self._line.send((QUESTION, question))
            if (answer := self._line.receive()) is None:
                raise InputError("that game is over; read a view's history while its game goes on")
        return answer


class _Compiling(event.Listener):
    """Tells the referee to stop the clock while Numba compiles, which it does only once."""

    def __init__(self, line: Line) -> None:
        self._line, self._depth = line, 0

    def on_start(self, _: Any) -> None:
        self._step(1)

    def on_end(self, _: Any) -> None:
        self._step(-1)

    def _step(self, change: int) -> None:
        if threading.current_thread() is threading.main_thread():
            before, self._depth = self._depth, self._depth + change
            if not (before and self._depth):
                self._line.send((COMPILING, bool(self._depth)))


def _interrupt(*_: Any) -> None:
    raise TimeoutError("its time ran out here")


def _what(error: BaseException, method: str) -> tuple[str, FaultKind]:
    """The words follow the agent's name in a sentence."""
    with contextlib.suppress(Exception):  # Even its message may be at fault.
        cause = error.__cause__ if method in ("load", "make", "sit") else None
        if isinstance(cause or error, EOFError) and "EOF when reading" in str(cause or error):
            return f"waited for input: {describe_error(cause or error)}", "input"
        if method in ("load", "make", "sit"):
            ours = isinstance(error, InputError)
            return (
                f"could not be loaded: {str(error)[:2000] if ours else describe_error(error)}",
                "error",
            )
        verb = "played illegally" if isinstance(error, InputError) else "raised"
        return f"{verb}: {describe_error(error)}", "error"
    return f"raised: {type(error).__name__}", "error"
