"""Many games stepped at once."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.agent_api.memories import MemoryStore
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.arrays import (
    Events,
    Floats,
    Ints,
    Masks,
    OwnsArrays,
    Pixels,
    as_int_vector,
    read_only,
)
from mutant_env.deals import TRAINING, check_seed, deal_numbers
from mutant_env.errors import IllegalMoveError, InputError, check_integer
from mutant_env.games import implementation
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fill_decision_seeds
from mutant_env.jit.threads import run_in_slices
from mutant_env.protocol import NOBODY, PASS, Agent, GameRules, check_rules
from mutant_env.step_result import StepResult

# An endless batch works out this many deals at a time.
_DEALS_AHEAD = 1024
_MOST_EVENT_BYTES = 2**34


class Batch(OwnsArrays):
    """`size` games, one a row. A finished game is replaced by the next deal in the same step.

    By default the deals never run out, and follow from `seed`. Given `deals`, the batch plays
    each once, and then its rows go idle. Evaluate that way: stopping after the first N games to
    finish would favour short games.

    With `skip_forced`, the batch passes for any seat that can do nothing else. Who is asked next
    then hints at hidden cards, so no agent may see `to_act` for other seats' decisions.

    With `history`, it keeps that many of the latest events for each seat of each game.

    The properties are read-only views that each step overwrites. Copy what you keep.
    """

    def __init__(
        self,
        rules: GameRules,
        size: int = 4096,
        seed: int = 0,
        *,
        deals: ArrayLike | None = None,
        threads: int = 1,
        skip_forced: bool = False,
        tallies: bool = False,
        history: int = 0,
    ) -> None:
        self.rules = check_rules(rules)
        self.size = check_integer("size", size, 1, 2**24)
        self._seed = check_seed(seed)
        self._threads = check_integer("threads", threads, 1, 256)
        self._tallied = bool(tallies)
        most_events = _MOST_EVENT_BYTES // (8 * self.size * rules.players)
        self._events = check_integer("history", history, 0, most_events)
        self._memories = MemoryStore(self.size, rules.players)
        self._endless = deals is None
        self._coming = _checked_deals([] if deals is None else deals)
        new_backend = implementation(rules).new_backend
        self._backend = new_backend(rules, self.size, bool(skip_forced), self._events)
        self._deals = np.zeros(self.size, np.int64)
        self._games = np.zeros(self.size, np.int64)
        self._dealt = 0
        self._active = np.arange(self.size)
        self._deal(self._active)

    @property
    def observations(self) -> Floats:
        """One row a game, for the seat to act."""
        return read_only(self._backend.observations)

    @property
    def masks(self) -> Masks:
        """One row a game, for the seat to act. An idle row offers only a pass."""
        return read_only(self._backend.masks)

    @property
    def to_act(self) -> Ints:
        """Each row's seat to act, or -1 if the row is idle."""
        return read_only(self._backend.to_act)

    @property
    def deals(self) -> Ints:
        """Each row's deal: `Game(rules, seed=deal)` starts the same game."""
        return read_only(self._deals)

    @property
    def games(self) -> Ints:
        """Each row's game, numbered in the order they were dealt."""
        return read_only(self._games)

    @property
    def active(self) -> Ints:
        """The rows that hold a game."""
        return read_only(self._active)

    @property
    def done(self) -> bool:
        """Whether all the given deals have been played."""
        return len(self._active) == 0

    def observe(self, seat: int) -> Floats:
        """One row a game, equal to `Game.observe(seat)`. Idle rows are zeros."""
        seat, fill = self._check_seat(seat), self._backend.fill_observations
        row = np.dtype((np.float32, self._backend.observations.shape[1:]))
        return self._for_every_row(row, lambda rows, part: fill(rows, seat, part))

    def states(self) -> Floats:
        """For central critics: one row a game, equal to `Game.state()`. Idle rows are zeros."""
        return self._for_every_row(self._state_row, self._backend.fill_states)

    def history(self, seat: int | None = None) -> Events:
        """For each game, the end of `Game.history(seat)`; without a seat, of the seat to act.

        The shape is (size, history, fields). The newest event is last, and zeros come first.
        """
        if not self._events:
            raise InputError("this batch keeps no history; make it with, say, history=32")
        seats = self._backend.to_act if seat is None else np.full(self.size, self._check_seat(seat))
        row, fill = np.dtype((self._backend.event, self._events)), self._backend.fill_histories
        return self._for_every_row(row, lambda rows, part: fill(rows, seats[rows], part))

    def seeds(self, rows: ArrayLike | None = None) -> Ints:
        """Seeds for `Agent.act`, which make a game the same however it is batched."""
        chosen = np.arange(self.size) if rows is None else self._rows(rows)
        seeds, backend = np.empty(len(chosen), np.int64), self._backend
        fill_decision_seeds(chosen, self._deals, backend.to_act, backend.decisions, seeds)
        return seeds

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> StepResult:
        """Play one action in every row, or in the ascending `rows` only. Idle rows ignore theirs.

        If any action is illegal, this raises and no game changes.
        """
        if rows is None:
            chosen, moves = self._active, as_int_vector("actions", actions, self.size)
            if len(chosen) < self.size:
                moves = moves[chosen]
        else:
            chosen = self._rows(rows)
            moves = as_int_vector("actions", actions, len(chosen))
            if len(self._active) < self.size:
                live = self._backend.to_act[chosen] != NOBODY
                chosen, moves = chosen[live], moves[live]
        if (index := first_illegal(self._backend.masks, chosen, moves)) >= 0:
            raise self._illegal_move_error(int(chosen[index]), int(moves[index]))
        self._play(chosen, moves)
        return self._replace_ended(chosen)

    def play(
        self,
        agents: Sequence[Agent],
        players: ArrayLike,
        rows: ArrayLike,
        ask: Callable[[Agent, Ints], Ints] | None = None,
    ) -> StepResult:
        """Step the ascending `rows`, asking `agents[players[i]]` to choose in `rows[i]`."""
        chosen = self._rows(rows)
        players = as_int_vector("players", players, len(chosen))
        actions = np.full(len(chosen), -1)
        for index, agent in enumerate(agents):
            own = (players == index).nonzero()[0]
            if len(own):
                actions[own] = (ask or self.ask)(agent, chosen[own])
        return self.step(actions, chosen)

    def ask(self, agent: Agent, rows: ArrayLike | None = None) -> Ints:
        """The agent's actions for every row, or for the ascending `rows`, as `step` takes them.

        The agent gets copies, and may write to them. A `RecurrentAgent`'s memory moves on.
        """
        if isinstance(agent, type) or not hasattr(agent, "act"):
            raise InputError(f"ask takes an agent, not {agent!r:.80}; see mutant_agents.load")
        chosen = np.arange(self.size) if rows is None else self._rows(rows)
        if len(self._active) == self.size:
            return self._ask(agent, chosen)
        actions, live = np.full(len(chosen), PASS), self._backend.to_act[chosen] != NOBODY
        if live.any():
            actions[live] = self._ask(agent, chosen[live])
        return actions

    def restart(self, rows: ArrayLike, deals: ArrayLike | None = None) -> None:
        """Give up the games in the ascending `rows`, for these deals or else for the next ones."""
        chosen = self._rows(rows)
        if not self._endless:
            raise InputError("a batch that was given its deals plays each to the end")
        if deals is not None:
            self._coming = _checked_deals(deals, len(chosen))
        self._deal(chosen)

    def reseed(self, seed: int) -> None:
        """Take the further deals from another series. The games in play go on."""
        if not self._endless:
            raise InputError("a batch that was given its deals has no seed")
        self._seed, self._coming = check_seed(seed), self._coming[:0]

    def render(self, row: int, seat: int | None = None) -> str:
        """One game as text: all cards open, or as `seat` sees it."""
        return self._backend.render(*self._viewed(row, seat))

    def picture(self, row: int, seat: int | None = None) -> Pixels:
        """The same as an RGB image."""
        return self._backend.picture(*self._viewed(row, seat))

    def _ask(self, agent: Agent, rows: Ints) -> Ints:
        backend = self._backend
        seen = backend.observations.take(rows, 0), backend.masks.take(rows, 0), self.seeds(rows)
        if isinstance(agent, RecurrentAgent):
            games, seats = self._games[rows], backend.to_act[rows]
            history = self._history_for(agent, rows, seats)
            return self._memories.ask(agent, seen, rows, games, seats, history)
        return as_int_vector("an agent's actions", agent.act(*seen), len(rows))

    def _history_for(self, agent: RecurrentAgent, rows: Ints, seats: Ints) -> Events | None:
        if not agent.history_length():
            return None
        if agent.history > self._events:
            raise InputError(f"this agent needs a batch that is made with history={agent.history}")
        histories = np.empty((len(rows), self._events), self._backend.event)
        self._backend.fill_histories(rows, seats, histories)
        return histories[:, -agent.history :]

    @functools.cached_property
    def _state_row(self) -> np.dtype[Any]:
        return np.dtype((np.float32, self.rules.state_space().shape))

    def _for_every_row(self, row: np.dtype[Any], fill: Callable[[Ints, Any], None]) -> NDArray[Any]:
        rows = self._active
        found = np.empty(len(rows), row)
        run_in_slices(len(rows), self._threads, lambda part: fill(rows[part], found[part]))
        if len(rows) == self.size:
            return found
        with_idle_rows = np.zeros(self.size, row)
        with_idle_rows[rows] = found
        return with_idle_rows

    def _check_seat(self, seat: int) -> int:
        return check_integer("seat", seat, 0, self.rules.players - 1)

    def _viewed(self, row: int, seat: int | None) -> tuple[int, int | None]:
        row = check_integer("row", row, 0, self.size - 1)
        if self._backend.to_act[row] == NOBODY:
            raise InputError(f"row {row} is idle: all the given deals have been dealt")
        return row, None if seat is None else self._check_seat(seat)

    def _rows(self, rows: ArrayLike) -> Ints:
        chosen = as_int_vector("rows", rows)
        if not _ascend_below(chosen, self.size):
            raise InputError(f"rows must be ascending, without repeats, from 0 to {self.size - 1}")
        return chosen

    def _play(self, rows: Ints, actions: Ints) -> None:
        play = self._backend.play
        run_in_slices(len(rows), self._threads, lambda part: play(rows[part], actions[part]))

    def _replace_ended(self, rows: Ints) -> StepResult:
        backend, to_act = self._backend, self._backend.to_act
        found = np.empty((4, len(rows)), np.int64)
        count = _find_ended(rows, to_act, self._games, self._deals, backend.decisions, found)
        ended, games, deals, decisions = found[:, :count].copy()
        shares, rounds = backend.outcomes(ended)
        result = StepResult(
            size=self.size,
            rows=ended,
            games=games,
            deals=deals,
            win_shares=shares,
            rounds=rounds,
            decisions=decisions,
            final_observations=backend.observe_all_seats(ended),
            tallies=backend.tallies(ended) if self._tallied else None,
        )
        if count:
            self._deal(ended)
        return result

    def _deal(self, rows: Ints) -> None:
        if self._endless and len(self._coming) < len(rows):
            numbers = np.arange(self._dealt, self._dealt + len(rows) + _DEALS_AHEAD)
            self._coming = deal_numbers(TRAINING, self._seed, numbers)
        deals, self._coming = self._coming[: len(rows)], self._coming[len(rows) :]
        rows, idle = rows[: len(deals)], rows[len(deals) :]
        _note_deals(rows, deals, self._dealt, self._games, self._deals)
        self._dealt += len(deals)
        self._backend.start(rows, deals)
        if len(idle):
            self._backend.observations[idle] = self._backend.masks[idle] = 0
            self._backend.masks[idle, PASS] = 1
            self._active = np.flatnonzero(self._backend.to_act != NOBODY)

    def _illegal_move_error(self, row: int, action: int) -> IllegalMoveError:
        legal = np.flatnonzero(self._backend.masks[row]).tolist()
        return IllegalMoveError(
            f"action {action} is illegal for seat {self._backend.to_act[row]} in row {row} "
            f"(deal {self._deals[row]}); its legal actions are {legal}"
        )


def _checked_deals(deals: ArrayLike, count: int | None = None) -> Ints:
    checked = as_int_vector("deals", deals, count).copy()
    if (checked < 0).any():
        raise InputError("deals must be numbers from 0 to 2**63 - 1")
    return checked


@compiled
def first_illegal(masks: Masks, rows: Ints, actions: Ints) -> int:
    """The index of the first action that its row's mask forbids, or -1."""
    for index in range(len(actions)):
        # Unsigned, a negative action is too large, and no index needs a test of its sign.
        row, action = np.uint64(rows[index]), np.uint64(actions[index])
        if action >= np.uint64(masks.shape[1]) or not masks[row, action]:
            return index
    return -1


@compiled
def _find_ended(
    rows: Ints, to_act: Ints, games: Ints, deals: Ints, decisions: Ints, found: Ints
) -> int:
    """Fill a column of `found` for each game that has ended, and return how many have."""
    count = 0
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        if to_act[row] == NOBODY:
            found[0, count], found[1, count] = row, games[row]
            found[2, count], found[3, count] = deals[row], decisions[row]
            count += 1
    return count


@compiled
def _note_deals(rows: Ints, new_deals: Ints, first_game: int, games: Ints, deals: Ints) -> None:
    for index, row in enumerate(rows):
        games[row], deals[row] = first_game + index, new_deals[index]


@compiled
def _ascend_below(rows: Ints, size: int) -> bool:
    last = -1
    for row in rows:
        if row <= last:
            return False
        last = row
    return last < size
