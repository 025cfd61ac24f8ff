"""An agent in another process, as the referee sees it."""

import contextlib
import os
import pickle
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env import Agent, Context, InputError, RecurrentAgent
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.errors import printable
from mutant_env.protocol import GameRules, Playable
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.referee import agent_process
from mutant_experiments.evaluation.referee.agent_process import Identity
from mutant_experiments.runs.processes import Process, ProcessLauncher

# From a decision's seed to the one that the agent is given.
SeedScrambler = Callable[[int], int]
_COMPILING_TIME = 900.0
# The seconds that an agent which has overrun gets to send its traceback.
_TRACEBACK_TIME = 0.25


class Fault(Exception):  # noqa: N818
    """An agent's error, overrun or exit, which loses it the game.

    Attributes:
        problem: What it did, in words that follow its name.
        kind: The kind of fault.
        traceback: The steps through the user's code, if they are known.
    """

    def __init__(
        self, problem: str, kind: agent_process.FaultKind = "error", traceback: str = ""
    ) -> None:
        self.problem = _sanitize(problem)
        self.kind = kind
        self.traceback = _sanitize(traceback)
        super().__init__(self.problem)


def _sanitize(text: str) -> str:
    """Shorten paths, escape control codes, and replace surrogates, which no file can hold."""
    return printable(text.replace(f"{Path.cwd()}{os.sep}", "").encode(errors="replace").decode())


@dataclass(frozen=True)
class Entry:
    """An agent in a refereed tournament. It has an identity once it has been loaded."""

    name: str
    source: str
    # Its path, name or object, pickled.
    pickled_spec: bytes
    identity: Identity | None = None


class RemoteAgent:
    """The referee's handle on an entry's process.

    The process starts when it is first needed, and again after it has been killed.
    """

    def __init__(
        self,
        entry: Entry,
        rules: GameRules,
        referee_options: RefereeOptions,
        launcher: ProcessLauncher,
    ) -> None:
        self._entry = entry
        self._rules = rules
        self._options = referee_options
        self._launcher = launcher
        self._process: Process | None = None
        self._identity = entry.identity
        self._creation_seed = -1
        # The game and the seat of each of its players that is still playing.
        self._seats: dict[int, tuple[Playable, int]] = {}
        self._last_player_id = 0
        self._reads_positions = False

    def load(self) -> Identity:
        """Start the process if need be, and load the entry in it.

        Raises:
            Fault: The entry cannot be loaded.
            InputError: Its code has changed since it was first loaded in this run.
        """
        previous = self._identity
        self._process = self._process or self._launcher.start(
            previous.libraries if previous else ()
        )
        try:
            identity = Identity(
                *self._call_with_load_limit("load", self._entry.pickled_spec, self._rules)
            )
        except Fault:
            self.stop()
            raise
        if self._entry.identity and identity.digest != self._entry.identity.digest:
            source = printable(self._entry.source)
            raise InputError(f"{source} has changed while the run was going on")
        self._identity = identity
        self._creation_seed = -1
        return identity

    def agent(
        self, creation_seed: int, play_seed: int, scrambler: SeedScrambler
    ) -> "Agent | RemotePlayers":
        """Return a local proxy of the agent, for one game or one batch.

        Args:
            creation_seed: The seed to make the agent with. It is made anew whenever this changes.
            play_seed: The seed of its process's global generators.
            scrambler: Turns a decision's seed into the one that the agent is given.
        """
        identity = self._identity if self._process and self._identity else self.load()
        if creation_seed != self._creation_seed:
            self._call_with_load_limit("make", creation_seed)
            self._creation_seed = creation_seed
        self._seats = {}
        self._call_with_load_limit("start_games", play_seed)
        if identity.is_player:
            return RemotePlayers(self, scrambler)
        if identity.memory:
            return _RemoteRecurrentAgent(self, scrambler, self._rules, *identity.memory)
        return _RemoteBatchedAgent(self, scrambler)

    def stop(self) -> int:
        """Kill the process, and return its exit status, or 0 if there is none."""
        process, self._process = self._process, None
        return self._launcher.stop(process) if process else 0

    def add_player(self, game: Playable, seat: int, seed: int) -> int:
        """Make a `Player` for a seat of a game, and return its id."""
        self._last_player_id += 1
        self._seats[self._last_player_id] = game, seat
        self._call_with_load_limit("add_player", self._last_player_id, seed)
        return self._last_player_id

    def choose(self, player: int, seed: int) -> Any:
        """Send a player the fields of a `Decision`, and return its action or move."""
        game, seat = self._seats[player]
        inputs = game.observe(seat).tobytes(), game.action_mask().tobytes(), game.legal_moves()
        position = game.position(seat) if self._reads_positions else None
        return self.call_with_move_limit(
            "choose", player, seat, seed, game.decisions, *inputs, position
        )

    def call_with_move_limit(self, method: str, *arguments: Any) -> Any:
        """Call a method of the process's `AgentServer`, within the time limit for a move."""
        return self._call(method, arguments, self._options.move_time, "for a move")

    def _call_with_load_limit(self, method: str, *arguments: Any) -> Any:
        return self._call(method, arguments, self._options.load_time, "to load")

    def _call(self, method: str, arguments: Any, limit: float | None, task: str) -> Any:
        """Call a method of the `AgentServer`, and answer its questions until it returns.

        The clock stops for the referee's own work, and while Numba compiles.

        Args:
            method: The method's name.
            arguments: Its arguments.
            limit: The seconds that it may take, or None for no limit.
            task: What the time is for, in words for the message of an overrun.
        """
        assert self._process
        channel = self._process.channel
        time_left = limit
        compiling = False
        with self._faults_for_broken_channel():
            channel.send((method, arguments))
            while True:
                start = time.monotonic()
                if time_left is not None and not channel.wait(
                    _COMPILING_TIME if compiling else time_left
                ):
                    traceback = _current_traceback(self._process)
                    self.stop()
                    raise Fault(f"took more than {limit:g} s {task}", "overrun", traceback)
                if time_left is not None and not compiling:
                    time_left = max(time_left - (time.monotonic() - start), 0)
                kind, content = channel.receive_data()
                if kind == agent_process.ANSWER:
                    return content
                if kind == agent_process.FAULT:
                    raise Fault(*content)
                if kind == agent_process.COMPILING:
                    compiling = content
                else:
                    channel.send(self._answer_question(*content))

    def _answer_question(self, player: int, subject: str, known: int = 0) -> Any:
        """Return a player's position, history, or log from entry `known` on."""
        if player not in self._seats:
            return None
        game, seat = self._seats[player]
        if subject == "position":
            self._reads_positions = True
            return game.position(seat)
        return game.log(seat)[known:] if subject == "log" else game.history(seat)

    @contextlib.contextmanager
    def _faults_for_broken_channel(self) -> Iterator[None]:
        """Turn the end of the process, or a message that is not plain data, into a `Fault`."""
        try:
            yield
        except (EOFError, OSError):
            status = self.stop()
            cause = f"with status {status}" if status >= 0 else f"({signal.strsignal(-status)})"
            raise Fault(f"ended its process {cause}", "exit") from None
        except pickle.UnpicklingError as error:
            self.stop()
            raise Fault(f"sent the referee an object: {error}") from None


def _current_traceback(process: Process) -> str:
    """Interrupt an agent for its traceback. It is empty if the agent does not let the error out.

    That happens if the agent catches the error, or is in compiled code.
    """
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        os.kill(process.pid, agent_process.TIMEOUT_SIGNAL)
        if process.channel.wait(_TRACEBACK_TIME):
            kind, content = process.channel.receive_data()
            return Fault(*content).traceback if kind == agent_process.FAULT else ""
    return ""


class RemotePlayers:
    """A remote agent's `Player` for each of its seats in one game."""

    def __init__(self, remote_agent: RemoteAgent, scrambler: SeedScrambler) -> None:
        self._remote_agent, self._scramble_seed = remote_agent, scrambler
        self._player_ids: dict[int, int] = {}

    def ask(self, game: Playable, seat: int, seed: int) -> int:
        """Return the action of the seat's player, which is made on its first decision."""
        seed = self._scramble_seed(seed)
        if seat not in self._player_ids:
            self._player_ids[seat] = self._remote_agent.add_player(game, seat, seed % 2**32)
        return game.action(self._remote_agent.choose(self._player_ids[seat], seed))


class _RemoteBatchedAgent:
    def __init__(self, remote_agent: RemoteAgent, scrambler: SeedScrambler) -> None:
        self._remote_agent, self._scramble_seed = remote_agent, scrambler

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        return np.asarray(
            self._remote_agent.call_with_move_limit(
                "act", observations, masks, self._scrambled(seeds)
            )
        )

    def _scrambled(self, seeds: Ints) -> Ints:
        return np.fromiter(map(self._scramble_seed, seeds.tolist()), np.int64, len(seeds))


class _RemoteRecurrentAgent(RecurrentAgent, _RemoteBatchedAgent):
    def __init__(
        self,
        remote_agent: RemoteAgent,
        scrambler: SeedScrambler,
        rules: GameRules,
        blank_memory: Any,
        history: int,
    ) -> None:
        RecurrentAgent.__init__(self, rules)
        _RemoteBatchedAgent.__init__(self, remote_agent, scrambler)
        self._blank = blank_memory
        self.history = history

    def blank_memory(self) -> Any:
        return self._blank

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        inputs = observations, masks, self._scrambled(seeds)
        actions, context.memory[:] = self._remote_agent.call_with_move_limit(
            "choose_in", context, *inputs
        )
        return np.asarray(actions)
