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
from mutant_experiments.runs.processes import Launcher, Process

# From a decision's seed to the one that the agent is given.
Disguise = Callable[[int], int]
_COMPILING_TIME = 900.0
# For an agent that has overrun to say where it is.
_LAST_WORDS_TIME = 0.25


class Fault(Exception):  # noqa: N818
    """Something that loses an agent its game."""

    def __init__(
        self, what: str, kind: agent_process.FaultKind = "error", traceback: str = ""
    ) -> None:
        self.what, self.kind, self.traceback = _plain(what), kind, _plain(traceback)
        super().__init__(self.what)


def _plain(text: str) -> str:
    """Shorten paths, escape control codes, and replace surrogates, which no file can hold."""
    return printable(text.replace(f"{Path.cwd()}{os.sep}", "").encode(errors="replace").decode())


@dataclass(frozen=True)
class Entry:
    name: str
    source: str
    # Its path, name or object, pickled.
    packed: bytes
    identity: Identity | None = None


class RemoteAgent:
    """Its process starts when it is first needed, and again after it has been killed."""

    def __init__(
        self, entry: Entry, rules: GameRules, terms: RefereeOptions, launcher: Launcher
    ) -> None:
        self._entry, self._rules, self._terms, self._launcher = entry, rules, terms, launcher
        self._process: Process | None = None
        self._identity, self._made_with = entry.identity, -1
        # The game and the seat of each of its players that is still playing.
        self._seats: dict[int, tuple[Playable, int]] = {}
        self._players_so_far, self._reads_positions = 0, False

    def load(self) -> Identity:
        known = self._identity
        self._process = self._process or self._launcher.start(known.libraries if known else ())
        try:
            found = Identity(*self._load_call("load", self._entry.packed, self._rules))
        except Fault:
            self.stop()
            raise
        if self._entry.identity and found.digest != self._entry.identity.digest:
            source = printable(self._entry.source)
            raise InputError(f"{source} has changed while the run was going on")
        self._identity, self._made_with = found, -1
        return found

    def agent(self, making: int, playing: int, disguise: Disguise) -> "Agent | Players":
        """For one game or one batch. It is made anew whenever the seed `making` changes."""
        identity = self._identity if self._process and self._identity else self.load()
        if making != self._made_with:
            self._load_call("make", making)
            self._made_with = making
        self._seats = {}
        self._load_call("begin", playing)
        if identity.is_player:
            return Players(self, disguise)
        if identity.memory:
            return _Recurrent(self, disguise, self._rules, *identity.memory)
        return _Batched(self, disguise)

    def stop(self) -> int:
        process, self._process = self._process, None
        return self._launcher.stop(process) if process else 0

    def sit(self, game: Playable, seat: int, seed: int) -> int:
        self._players_so_far += 1
        self._seats[self._players_so_far] = game, seat
        self._load_call("sit", self._players_so_far, seed)
        return self._players_so_far

    def choose(self, player: int, seed: int) -> Any:
        """It sends the fields of a `Decision`."""
        game, seat = self._seats[player]
        seen = game.observe(seat).tobytes(), game.action_mask().tobytes(), game.legal_moves()
        position = game.position(seat) if self._reads_positions else None
        return self.move("choose", player, seat, seed, game.decisions, *seen, position)

    def move(self, method: str, *arguments: Any) -> Any:
        return self._call(method, arguments, self._terms.move_time, "for a move")

    def _load_call(self, method: str, *arguments: Any) -> Any:
        return self._call(method, arguments, self._terms.load_time, "to load")

    def _call(self, method: str, arguments: Any, limit: float | None, task: str) -> Any:
        """The clock stops for the referee's own work, and while Numba compiles."""
        assert self._process
        line, left, compiling = self._process.line, limit, False
        with self._noticing_its_end():
            line.send((method, arguments))
            while True:
                start = time.monotonic()
                if left is not None and not line.wait(_COMPILING_TIME if compiling else left):
                    place = _where_it_is(self._process)
                    self.stop()
                    raise Fault(f"took more than {limit:g} s {task}", "overrun", place)
                if left is not None and not compiling:
                    left = max(left - (time.monotonic() - start), 0)
                kind, content = line.receive_data()
                if kind == agent_process.ANSWER:
                    return content
                if kind == agent_process.FAULT:
                    raise Fault(*content)
                if kind == agent_process.COMPILING:
                    compiling = content
                else:
                    line.send(self._answer(*content))

    def _answer(self, player: int, subject: str, known: int = 0) -> Any:
        if player not in self._seats:
            return None
        game, seat = self._seats[player]
        if subject == "position":
            self._reads_positions = True
            return game.position(seat)
        return game.log(seat)[known:] if subject == "log" else game.history(seat)

    @contextlib.contextmanager
    def _noticing_its_end(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            status = self.stop()
            how = f"with status {status}" if status >= 0 else f"({signal.strsignal(-status)})"
            raise Fault(f"ended its process {how}", "exit") from None
        except pickle.UnpicklingError as error:
            self.stop()
            raise Fault(f"sent the referee an object: {error}") from None


def _where_it_is(process: Process) -> str:
    """A traceback; empty if the agent catches the error, or is in compiled code."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        os.kill(process.pid, agent_process.TIME_IS_UP)
        if process.line.wait(_LAST_WORDS_TIME):
            kind, content = process.line.receive_data()
            return Fault(*content).traceback if kind == agent_process.FAULT else ""
    return ""


class Players:
    """A guest's `Player` for each of its seats in one game."""

    def __init__(self, guest: RemoteAgent, disguise: Disguise) -> None:
        self._guest, self._disguise = guest, disguise
        self._seated: dict[int, int] = {}

    def ask(self, game: Playable, seat: int, seed: int) -> int:
        seed = self._disguise(seed)
        if seat not in self._seated:
            self._seated[seat] = self._guest.sit(game, seat, seed % 2**32)
        return game.action(self._guest.choose(self._seated[seat], seed))


class _Batched:
    def __init__(self, guest: RemoteAgent, disguise: Disguise) -> None:
        self._guest, self._disguise = guest, disguise

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        return np.asarray(self._guest.move("act", observations, masks, self._given(seeds)))

    def _given(self, seeds: Ints) -> Ints:
        return np.fromiter(map(self._disguise, seeds.tolist()), np.int64, len(seeds))


class _Recurrent(RecurrentAgent, _Batched):
    def __init__(
        self, guest: RemoteAgent, disguise: Disguise, rules: GameRules, blank: Any, history: int
    ) -> None:
        RecurrentAgent.__init__(self, rules)
        _Batched.__init__(self, guest, disguise)
        self._blank, self.history = blank, history

    def blank_memory(self) -> Any:
        return self._blank

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        seen = observations, masks, self._given(seeds)
        actions, context.memory[:] = self._guest.move("choose_in", context, *seen)
        return np.asarray(actions)
