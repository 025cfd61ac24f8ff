"""Many games stepped at once."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import scoring
from mutant_env.arrays import (
    Bools,
    Doubles,
    Floats,
    Ints,
    Masks,
    Pixels,
    Records,
    read_only,
    whole_numbers,
)
from mutant_env.compiling import compiled
from mutant_env.deals import TRAINING, check_seed, deal_numbers
from mutant_env.errors import IllegalMoveError, InputError, whole_number
from mutant_env.games import implementation
from mutant_env.protocol import NOBODY, PASS, Agent, GameRules, check_rules
from mutant_env.streams import fill_decision_seeds
from mutant_env.threads import Job, run_together

# An endless batch works out this many deals at a time.
_DEALS_AHEAD = 1024
# The calling thread plays about this many rows before another has woken up.
_HEAD_START = 512


@dataclass(frozen=True)
class StepResult:
    """What one step ended. The fields have one entry for each game that ended."""

    size: int
    rows: Ints
    # Games are numbered in the order they were dealt, so this indexes a given list of deals.
    games: Ints
    deals: Ints
    win_shares: Doubles
    rounds: Ints
    decisions: Ints
    # Every seat's last view, with shape (ended, players, observation size).
    final_observations: Floats
    # If the batch was asked for them: counts of pushes and the like.
    tallies: Records | None = None

    @functools.cached_property
    def rewards(self) -> Floats:
        """For every row of the batch, by seat."""
        rewards = np.zeros((self.size, self.win_shares.shape[1]), np.float32)
        rewards[self.rows] = scoring.rewards(self.win_shares)
        return rewards

    @functools.cached_property
    def terminated(self) -> Bools:
        """For every row of the batch: its game was won."""
        return self._by_row(self.win_shares.sum(axis=1) > 0)

    @functools.cached_property
    def truncated(self) -> Bools:
        """For every row of the batch: its game met the round limit."""
        return self._by_row(self.win_shares.sum(axis=1) == 0)

    def _by_row(self, flags: Bools) -> Bools:
        by_row = np.zeros(self.size, np.bool_)
        by_row[self.rows] = flags
        return by_row


class Batch:
    """`size` games, one a row. A finished game is replaced by the next deal in the same step.

    By default the deals never run out, and follow from `seed`. Given `deals`, the batch plays
    each once, and then its rows go idle. Evaluate that way: stopping after the first N games to
    finish would favour short games.

    With `skip_forced`, the batch passes for any seat that can do nothing else. Who is asked next
    then hints at hidden cards, so no agent may see `to_act` for other seats' decisions.

    The arrays are read-only views that each step overwrites. Copy what you keep.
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
    ) -> None:
        self.rules = check_rules(rules)
        self.size = whole_number("size", size, 1, 2**24)
        self._seed = check_seed(seed)
        self._threads = whole_number("threads", threads, 1, 256)
        self._skip_forced, self._tallied = bool(skip_forced), bool(tallies)
        self._endless = deals is None
        self._coming = whole_numbers("deals", [] if deals is None else deals).copy()
        if (self._coming < 0).any():
            raise InputError("deals must be numbers from 0 to 2**63 - 1")
        self._backend = implementation(rules).new_backend(rules, self.size)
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
            chosen, moves = self._active, whole_numbers("actions", actions, self.size)
            if len(chosen) < self.size:
                moves = moves[chosen]
        else:
            chosen = self._rows(rows)
            moves = whole_numbers("actions", actions, len(chosen))
            if len(self._active) < self.size:
                live = self._backend.to_act[chosen] != NOBODY
                chosen, moves = chosen[live], moves[live]
        if (index := first_illegal(self._backend.masks, chosen, moves)) >= 0:
            raise self._refuse(int(chosen[index]), int(moves[index]))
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
        players = whole_numbers("players", players, len(chosen))
        actions = np.full(len(chosen), -1)
        for index, agent in enumerate(agents):
            own = (players == index).nonzero()[0]
            if len(own):
                actions[own] = (ask or self.ask)(agent, chosen[own])
        return self.step(actions, chosen)

    def ask(self, agent: Agent, rows: Ints) -> Ints:
        """The agent's actions for the ascending `rows`. It gets copies, and may write to them."""
        seeds = self.seeds(rows)
        observations = self._backend.observations.take(rows, axis=0)
        answer = agent.act(observations, self._backend.masks.take(rows, axis=0), seeds)
        return whole_numbers("an agent's actions", answer, len(rows))

    def render(self, row: int, seat: int | None = None) -> str:
        """One game as text: all cards open, or as `seat` sees it."""
        return self._backend.render(*self._viewed(row, seat))

    def picture(self, row: int, seat: int | None = None) -> Pixels:
        """The same as an RGB image."""
        return self._backend.picture(*self._viewed(row, seat))

    def _viewed(self, row: int, seat: int | None) -> tuple[int, int | None]:
        row = whole_number("row", row, 0, self.size - 1)
        if self._backend.to_act[row] == NOBODY:
            raise InputError(f"row {row} is idle: all the given deals have been dealt")
        if seat is not None:
            seat = whole_number("seat", seat, 0, self.rules.players - 1)
        return row, seat

    def _rows(self, rows: ArrayLike) -> Ints:
        chosen = whole_numbers("rows", rows)
        if not _ascend_below(chosen, self.size):
            raise InputError(f"rows must be ascending, without repeats, from 0 to {self.size - 1}")
        return chosen

    def _play(self, rows: Ints, actions: Ints) -> None:
        share = (len(rows) - _HEAD_START) // self._threads
        if self._threads == 1 or share < 1:
            self._backend.play(rows, actions, self._skip_forced)
            return

        def job(start: int, stop: int) -> Job:
            part = slice(start, stop)
            return functools.partial(
                self._backend.play, rows[part], actions[part], self._skip_forced
            )

        own = len(rows) - share * (self._threads - 1)
        others = [job(start, start + share) for start in range(own, len(rows), share)]
        run_together(job(0, own), others)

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
            final_observations=backend.views(ended),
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

    def _refuse(self, row: int, action: int) -> IllegalMoveError:
        legal = np.flatnonzero(self._backend.masks[row]).tolist()
        return IllegalMoveError(
            f"action {action} is illegal for seat {self._backend.to_act[row]} in row {row} "
            f"(deal {self._deals[row]}); its legal actions are {legal}"
        )


@compiled
def first_illegal(masks: Masks, rows: Ints, actions: Ints) -> int:
    """The index of the first action that its row's mask forbids, or -1."""
    for index, action in enumerate(actions):
        if action < 0 or action >= masks.shape[1] or not masks[rows[index], action]:
            return index
    return -1


@compiled
def _find_ended(
    rows: Ints, to_act: Ints, games: Ints, deals: Ints, decisions: Ints, found: Ints
) -> int:
    """Fill a column of `found` for each game that has ended, and return how many have."""
    count = 0
    for row in rows:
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
