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
from mutant_env import Agent, Context, InputError, Player, RecurrentAgent, Rules
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.arrays import Floats, Ints, Masks, as_int_vector
from mutant_env.protocol import GameRules
from mutant_env.user_code import describe_error, user_traceback
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.evaluation.referee.views import Decision, RemoteGame
from mutant_experiments.runs.global_rngs import seed_global_rngs
from mutant_experiments.runs.processes import Channel

# The kinds of message that an agent's process sends.
ANSWER, FAULT, QUESTION, COMPILING = range(4)
FaultKind = Literal["error", "overrun", "input", "exit"]
# Windows has no referee, but imports this and has few signals.
TIMEOUT_SIGNAL = signal.SIGINT
# These are large, and safe to import before a fork.
_SHARED_LIBRARIES = ("torch", "stable_baselines3", "sb3_contrib")


class Identity(NamedTuple):
    """What the referee learns of an entry by loading it. The first four are its `AgentSpec`'s."""

    name: str
    source: str
    digest: str
    state: str
    is_player: bool
    # A recurrent agent's blank memory, and how many events it wants.
    memory: tuple[Any, int] | None
    # Those of `_SHARED_LIBRARIES` that it imported, and the warnings that loading it gave.
    libraries: list[str]
    warnings: list[str]


def server() -> Callable[[Channel], None]:
    """Warm up the launcher, and return the function that each agent's process runs."""
    play_game(["random"] * 2, Rules(max_rounds=1))  # Numba starts once, and not in each process.
    return lambda channel: AgentServer(channel).serve()


class AgentServer:
    """Holds one agent, and runs the referee's calls of its public methods."""

    _entrant: AgentSpec
    _agent: Agent

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._players: dict[int, tuple[Player, RemoteGame]] = {}
        # Libraries may read a view from other threads.
        self._question_lock = threading.Lock()

    def serve(self) -> None:
        """Answer the referee's calls until the process is killed."""
        event.register("numba:compiler_lock", _CompilationListener(self._channel))  # type: ignore[no-untyped-call]
        signal.signal(TIMEOUT_SIGNAL, _interrupt)
        while True:
            method, arguments = self._channel.receive()
            try:
                message = ANSWER, getattr(self, method)(*arguments)
            except BaseException as error:
                message = FAULT, (*_describe_fault(error, method), user_traceback(error))
            self._channel.send(message)

    def load(self, pickled_spec: bytes, rules: GameRules) -> tuple[Any, ...]:
        """Load the entry, and return the fields of its `Identity`."""
        self._rules = rules
        seed_global_rngs(0)
        with warnings.catch_warnings(record=True) as caught:
            self._entrant = entrant = load_entrants([cloudpickle.loads(pickled_spec)], rules)[0]
        self.make(0)
        agent = self._agent
        memory = None
        if isinstance(agent, RecurrentAgent):
            memory = np.asarray(agent.blank_memory()), agent.requested_history_length()
            if memory[0].dtype.hasobject:
                raise InputError("blank_memory must give an array of numbers")
        identity = Identity(
            *(entrant.name, entrant.source, entrant.digest, entrant.state),
            is_player=isinstance(agent, PlayerAgent),
            memory=memory,
            libraries=[name for name in _SHARED_LIBRARIES if name in sys.modules],
            warnings=[
                str(warning.message) for warning in caught if warning.category is not SyntaxWarning
            ],
        )
        return tuple(identity)

    def make(self, seed: int) -> None:
        """Make a fresh agent."""
        seed_global_rngs(seed)
        self._agent = self._entrant.make(seed)

    def start_games(self, seed: int) -> None:
        """Drop the last game's players, and seed the global generators for a game or a batch."""
        self._players = {}
        seed_global_rngs(seed)

    def add_player(self, player: int, seed: int) -> None:
        """Make a `Player` for one seat. `player` is the id by which the referee will ask it."""
        assert isinstance(self._agent, PlayerAgent)
        self._players[player] = (
            self._agent.make(seed),
            RemoteGame(partial(self._ask_referee, player)),
        )

    def choose(self, player: int, *decision: Any) -> int | str:
        """Return a player's action or move, given the fields of a `Decision`."""
        instance, game = self._players[player]
        return game.ask(instance, self._rules, Decision(*decision))

    def act(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Return a batched agent's actions."""
        actions = self._agent.act(observations, masks, seeds)
        return as_int_vector("an agent's actions", actions, len(masks))

    def choose_in(self, context: Context, *inputs: Any) -> tuple[Ints, Any]:
        """Return a recurrent agent's actions and its updated memory."""
        assert isinstance(self._agent, RecurrentAgent)
        actions = self._agent.choose_in(context, *inputs)
        return as_int_vector("an agent's actions", actions, len(context.games)), context.memory

    def _ask_referee(self, *question: Any) -> Any:
        """Ask the referee for a player's position, log or history."""
        with self._question_lock:
            self._channel.send((QUESTION, question))
            if (answer := self._channel.receive()) is None:
                raise InputError("that game is over; read a view's history while its game goes on")
        return answer


class _CompilationListener(event.Listener):
    """Tells the referee to stop the clock while Numba compiles, which it does only once."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._depth = 0

    def on_start(self, _: Any) -> None:
        self._change_depth(1)

    def on_end(self, _: Any) -> None:
        self._change_depth(-1)

    def _change_depth(self, change: int) -> None:
        if threading.current_thread() is threading.main_thread():
            before = self._depth
            self._depth += change
            if not (before and self._depth):
                self._channel.send((COMPILING, bool(self._depth)))


def _interrupt(*_: Any) -> None:
    raise TimeoutError("its time ran out here")


def _describe_fault(error: BaseException, method: str) -> tuple[str, FaultKind]:
    """Return what went wrong, in words that follow the agent's name, and the kind of fault."""
    with contextlib.suppress(Exception):  # Even its message may be at fault.
        cause = error.__cause__ if method in ("load", "make", "add_player") else None
        if isinstance(cause or error, EOFError) and "EOF when reading" in str(cause or error):
            return f"waited for input: {describe_error(cause or error)}", "input"
        if method in ("load", "make", "add_player"):
            detail = str(error)[:2000] if isinstance(error, InputError) else describe_error(error)
            return f"could not be loaded: {detail}", "error"
        verb = "played illegally" if isinstance(error, InputError) else "raised"
        return f"{verb}: {describe_error(error)}", "error"
    return f"raised: {type(error).__name__}", "error"
