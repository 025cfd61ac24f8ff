"""`Batch`, the vectorized interface: many games that are stepped at once.

A `Batch` checks all input, chooses the deals and replaces finished games. The games themselves
are played by the `Backend` of whichever game the rules are for.
"""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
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
from mutant_env.protocol import NOBODY, PASS, Agent, GameRules, is_rules
from mutant_env.row_rules import RowRules, as_rule_list
from mutant_env.step_result import StepResult

# An endless batch computes this many deals in advance, so that few steps have to compute any.
_DEALS_AHEAD = 1024
# `history` is refused if all seats' events together would need more memory than this.
_MAX_HISTORY_BYTES = 2**34
_BYTES_PER_EVENT = 8


class Batch(OwnsArrays):
    """Many games, one in each row, that are stepped together.

    Each row waits for one seat, and `step` plays that seat's action. So the caller plays all the
    seats, as in self-play. A game that ends is replaced by the next deal in the same step. One that
    an edition's effects end before any decision offers seat 0 a pass, and ends with that step.

    The array properties are read-only views that each step overwrites. Copy what you keep.

    Args:
        rules: The rules of any registered game, or a list of rules for one game and one number of
            players. The rows take those in turn, and each keeps its rules from game to game.
        size: The number of rows.
        seed: Picks an endless series of training deals. It is not used if `deals` is given.
        deals: Play each of these deals once. When none is left, a row whose game ends goes idle.
            Evaluate this way: stopping after the first N games to finish would favour short games.
        threads: How many threads share the rows. More than one helps only with thousands of rows.
        skip_forced: Pass automatically for a seat that can do nothing else. A seat is then asked
            only if it holds a card that it can play, so `to_act` hints at hidden cards, and no
            agent may see it for other seats' decisions.
        tallies: Put each finished game's counters into `StepResult.tallies`.
        history: How many of the latest events to keep for each seat of each game.

    Attributes:
        size: The number of rows.

    Raises:
        RulesError: If `rules` is not a game's rules, or a list mixes games or numbers of players.
        InputError: If another argument is out of range.

    Example:
        >>> from mutant_env import Batch, RandomAgent, Rules
        >>> batch = Batch(Rules(), size=16, deals=range(100))
        >>> agent = RandomAgent(Rules())
        >>> games_played = 0
        >>> while not batch.done:
        ...     result = batch.step(batch.ask(agent))
        ...     games_played += len(result.rows)
        >>> games_played
        100
    """

    def __init__(
        self,
        rules: GameRules | Sequence[GameRules],
        size: int = 4096,
        seed: int = 0,
        *,
        deals: ArrayLike | None = None,
        threads: int = 1,
        skip_forced: bool = False,
        tallies: bool = False,
        history: int = 0,
    ) -> None:
        rule_list = as_rule_list(rules)
        self.size = check_integer("size", size, 1, 2**24)
        if not 1 <= len(rule_list) <= self.size:
            raise InputError(f"{self.size} rows take 1 to {self.size} rules, not {len(rule_list)}")
        rules = rule_list[0]
        self._row_rules = RowRules(rules, self.size)
        self._row_rules.check(rule_list)
        self._seed = check_seed(seed)
        self._threads = check_integer("threads", threads, 1, 256)
        self._with_tallies = bool(tallies)
        max_history = _MAX_HISTORY_BYTES // (_BYTES_PER_EVENT * self.size * rules.players)
        self._history_length = check_integer("history", history, 0, max_history)
        self._memories = MemoryStore(self.size, rules.players)

        self._endless = deals is None
        self._deal_queue = _check_deals([] if deals is None else deals)
        self._games_started = 0

        new_backend = implementation(rules).new_backend
        self._backend = new_backend(rules, self.size, bool(skip_forced), self._history_length)
        self._deals = np.zeros(self.size, np.int64)
        self._games = np.zeros(self.size, np.int64)
        self._active = np.arange(self.size)
        if len(set(rule_list)) > 1:
            in_turn = itertools.islice(itertools.cycle(rule_list), self.size)
            self._set_rules(self._active, list(in_turn))
        self._start_games(self._active)

    @property
    def rules(self) -> GameRules:
        """The rules that all rows play. Where rows have their own, this raises `InputError`."""
        if self._row_rules.per_row:
            raise InputError("this batch's rows have rules of their own; read batch.row_rules")
        return self._row_rules.default

    @property
    def row_rules(self) -> tuple[GameRules, ...]:
        """The rules that each row plays."""
        return self._row_rules.as_tuple()

    @property
    def observations(self) -> Floats:
        """The observation of each row's seat to act, with shape (size, observation size)."""
        return read_only(self._backend.observations)

    @property
    def masks(self) -> Masks:
        """Each row's action mask, with shape (size, actions). An idle row offers only a pass."""
        return read_only(self._backend.masks)

    @property
    def to_act(self) -> Ints:
        """Each row's seat to act, or -1 if the row is idle."""
        return read_only(self._backend.to_act)

    @property
    def deals(self) -> Ints:
        """Each row's deal: `Game(rules, seed=deal)` with its rules starts the same game."""
        return read_only(self._deals)

    @property
    def games(self) -> Ints:
        """Each row's episode id: games are numbered from 0 in the order that they were dealt."""
        return read_only(self._games)

    @property
    def active(self) -> Ints:
        """The indices of the rows that are not idle."""
        return read_only(self._active)

    @property
    def done(self) -> bool:
        """Whether all the given `deals` have been played. An endless batch is never done."""
        return len(self._active) == 0

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> StepResult:
        """Play one action in each row, and replace the games that end.

        Args:
            actions: An action for each row that is stepped. An idle row ignores its action.
            rows: Step only these rows, given in ascending order. None steps all of them.

        Returns:
            The rewards, and the results of the games that ended. Their rows already hold new games.

        Raises:
            IllegalMoveError: If any action is illegal. No game is changed then.
            InputError: If `actions` or `rows` is malformed.
        """
        if rows is None:
            rows = self._active
            actions = as_int_vector("actions", actions, self.size)
            if len(rows) < self.size:
                actions = actions[rows]
        else:
            rows = self._check_rows(rows)
            actions = as_int_vector("actions", actions, len(rows))
            if len(self._active) < self.size:
                is_active = self._backend.to_act[rows] != NOBODY
                rows, actions = rows[is_active], actions[is_active]
        index = first_illegal(self._backend.masks, rows, actions)
        if index >= 0:
            raise self._illegal_action_error(int(rows[index]), int(actions[index]))
        self._apply_actions(rows, actions)
        return self._replace_ended_games(rows)

    def ask(self, agent: Agent | Mapping[Any, Agent], rows: ArrayLike | None = None) -> Ints:
        """Get an agent's actions for the seats to act, without playing them.

        The agent gets `seeds()`, and copies of the observations and masks, which it may write to.
        A `RecurrentAgent`'s memory is updated, so ask it only once for each decision.

        Args:
            agent: The agent that chooses. Where rows have rules of their own, pass a dict with an
                agent for each set of rules, or ask only for the rows that play `agent.rules`.
            rows: Ask only for these rows, given in ascending order. None asks for all of them.

        Returns:
            An action for each of those rows, as `step` takes them. An idle row gets a pass.

        Raises:
            InputError: If `agent` is no agent, does not fit its rows' own rules, needs a longer
                `history` or gives a malformed answer, or if `rows` is malformed.
        """
        rows = np.arange(self.size) if rows is None else self._check_rows(rows)
        if self._row_rules.per_row or isinstance(agent, Mapping):
            return self._ask_by_rules(agent, rows)
        _check_agent(agent)
        if len(self._active) == self.size:
            return self._ask_active_rows(agent, rows)
        actions = np.full(len(rows), PASS)
        is_active = self._backend.to_act[rows] != NOBODY
        if is_active.any():
            actions[is_active] = self._ask_active_rows(agent, rows[is_active])
        return actions

    def ask_and_step(
        self,
        agents: Sequence[Agent],
        agent_indices: ArrayLike,
        rows: ArrayLike,
        ask: Callable[[Agent, Ints], Ints] | None = None,
    ) -> StepResult:
        """Ask several agents for their actions, each in one call, and then `step`.

        Args:
            agents: The agents that take part.
            agent_indices: For each of `rows`, the index in `agents` of the one that chooses there.
            rows: The rows to step, in ascending order.
            ask: A function to call in place of `self.ask`, such as one that catches errors.
        """
        rows = self._check_rows(rows)
        agent_indices = as_int_vector("agent_indices", agent_indices, len(rows))
        ask = ask or self.ask
        actions = np.full(len(rows), -1)  # `step` refuses any that no agent has filled in.
        for index, agent in enumerate(agents):
            selected = (agent_indices == index).nonzero()[0]
            if len(selected):
                actions[selected] = ask(agent, rows[selected])
        return self.step(actions, rows)

    def seeds(self, rows: ArrayLike | None = None) -> Ints:
        """Compute the seeds that `Agent.act` takes, which make a game the same in any batch.

        Args:
            rows: The rows to give seeds for, in ascending order. None means all of them.

        Returns:
            A seed for each of those rows. It depends only on the deal, the seat to act and the
            number of moves so far.

        Raises:
            InputError: If `rows` is malformed.
        """
        rows = np.arange(self.size) if rows is None else self._check_rows(rows)
        seeds = np.empty(len(rows), np.int64)
        fill_decision_seeds(rows, self._deals, self._backend.to_act, self._backend.decisions, seeds)
        return seeds

    def observe(self, seat: int) -> Floats:
        """Compute one seat's observation of every game, whether or not it is to act.

        Args:
            seat: The seat that observes.

        Returns:
            A new array with `Game.observe(seat)` in each row. Idle rows are zeros.

        Raises:
            InputError: If there is no such seat.
        """
        seat = self._check_seat(seat)
        row_dtype = np.dtype((np.float32, self._backend.observations.shape[1:]))
        fill = self._backend.fill_observations
        return self._gather(row_dtype, lambda rows, out: fill(rows, seat, out))

    def states(self) -> Floats:
        """Compute every game's global state, hidden cards included, for a centralized critic.

        Returns:
            A new array with `Game.state()` in each row. Idle rows are zeros.
        """
        return self._gather(self._state_dtype, self._backend.fill_states)

    def features(self) -> Floats:
        """Encode every row's rules as input for a network.

        Returns:
            A new array with `Rules.features()` in each row, idle or not.

        Raises:
            InputError: If the game's rules have no features, as Wasteland's have none.
        """
        return self._row_rules.features()

    def history(self, seat: int | None = None, rows: ArrayLike | None = None) -> Events:
        """Read the latest events that a seat has seen in every game: the end of `Game.history`.

        Args:
            seat: The seat whose events to give. None means each row's seat to act.
            rows: Read only these rows, given in ascending order. None reads all of them.

        Returns:
            A new array of shape (rows, history, fields). The newest event is last, and a short
            history is padded in front with zeros. Idle rows are zeros.

        Raises:
            InputError: If the batch was made without `history`, or there is no such seat.
        """
        if not self._history_length:
            raise InputError("this batch keeps no history; make it with, say, history=32")
        seats = self._backend.to_act if seat is None else np.full(self.size, self._check_seat(seat))
        row_dtype = np.dtype((self._backend.event, self._history_length))
        fill = self._backend.fill_histories
        return self._gather(row_dtype, lambda part, out: fill(part, seats[part], out), rows)

    def restart(
        self,
        rows: ArrayLike,
        deals: ArrayLike | None = None,
        rules: GameRules | Sequence[GameRules] | None = None,
    ) -> None:
        """Abandon some games, and start new ones in their rows.

        Args:
            rows: The rows to restart, in ascending order.
            deals: A deal for each of those rows. None takes the next deals of the series.
            rules: The rules that those rows play from here on: one set for all, or a list with one
                for each. They must have the batch's game and number of players.

        Raises:
            InputError: If the batch was made with `deals`, or an argument is malformed.
        """
        rows = self._check_rows(rows)
        if not self._endless:
            raise InputError("a batch that was given its deals plays each to the end")
        rule_list = [] if rules is None else self._row_rules.check(rules)
        if is_rules(rules):
            rule_list *= len(rows)
        if rules is not None and len(rule_list) != len(rows):
            raise InputError(f"got {len(rule_list)} rules for {len(rows)} rows")
        if deals is not None:
            self._deal_queue = _check_deals(deals, len(rows))
        if rule_list:
            self._set_rules(rows, rule_list)
        self._start_games(rows)

    def reseed(self, seed: int) -> None:
        """Take all further deals from another series. The games in play go on.

        Args:
            seed: The seed of the new series.

        Raises:
            InputError: If the batch was made with `deals`, or the seed is out of range.
        """
        if not self._endless:
            raise InputError("a batch that was given its deals has no seed")
        self._seed = check_seed(seed)
        self._deal_queue = self._deal_queue[:0]

    def render(self, row: int, seat: int | None = None) -> str:
        """Draw one game as text.

        Args:
            row: The game's row.
            seat: Draw what this seat sees. With None, nothing is hidden.

        Returns:
            The same text as `Game.render`, without its lines about the latest effects.

        Raises:
            InputError: If the row is idle, or there is no such row or seat.
        """
        return self._backend.render(*self._check_row_and_seat(row, seat))

    def picture(self, row: int, seat: int | None = None) -> Pixels:
        """Draw one game as an image.

        Args:
            row: The game's row.
            seat: Draw what this seat sees. With None, nothing is hidden.

        Returns:
            An RGB array of shape (height, width, 3).

        Raises:
            InputError: If the row is idle, or there is no such row or seat.
        """
        return self._backend.picture(*self._check_row_and_seat(row, seat))

    # A subclass in envs/player_batch.py extends the next three methods.

    def _ask_active_rows(self, agent: Agent, rows: Ints) -> Ints:
        backend = self._backend
        observations = backend.observations.take(rows, axis=0)
        masks = backend.masks.take(rows, axis=0)
        inputs = observations, masks, self.seeds(rows)
        if isinstance(agent, RecurrentAgent):
            seats = backend.to_act[rows]
            history = self._history_for_agent(agent, rows, seats)
            return self._memories.ask(agent, inputs, rows, self._games[rows], seats, history)
        return as_int_vector("an agent's actions", agent.act(*inputs), len(rows))

    def _apply_actions(self, rows: Ints, actions: Ints) -> None:
        play = self._backend.play
        run_in_slices(len(rows), self._threads, lambda span: play(rows[span], actions[span]))

    def _start_games(self, rows: Ints) -> None:
        """Start the next deals in these rows. The rows for which no deal is left go idle."""
        if self._endless and len(self._deal_queue) < len(rows):
            stop = self._games_started + len(rows) + _DEALS_AHEAD
            game_numbers = np.arange(self._games_started, stop)
            self._deal_queue = deal_numbers(TRAINING, self._seed, game_numbers)
        deals = self._deal_queue[: len(rows)]
        self._deal_queue = self._deal_queue[len(rows) :]
        rows, idle_rows = rows[: len(deals)], rows[len(deals) :]

        _record_new_games(rows, deals, self._games_started, self._games, self._deals)
        self._games_started += len(deals)
        self._backend.start(rows, deals)
        if len(idle_rows):
            self._backend.observations[idle_rows] = 0
            self._backend.masks[idle_rows] = 0
            self._backend.masks[idle_rows, PASS] = 1
            self._active = np.flatnonzero(self._backend.to_act != NOBODY)

    def _set_rules(self, rows: Ints, rules: list[GameRules]) -> None:
        """Change these rows' rules. Their games must be started again before anything else."""
        self._row_rules.assign(rows, rules)
        self._backend.set_rules(rows, rules)

    def _ask_by_rules(self, agents: Agent | Mapping[Any, Agent], rows: Ints) -> Ints:
        """Ask the agent of each row's rules. All are checked first, since asking changes memory."""
        actions = np.full(len(rows), PASS)
        active = np.flatnonzero(self._backend.to_act[rows] != NOBODY)
        matches = self._row_rules.match_agents(agents, rows[active]) if len(active) else []
        for agent, _ in matches:
            _check_agent(agent)
        for agent, positions in matches:
            selected = active[positions]
            actions[selected] = self._ask_active_rows(agent, rows[selected])
        return actions

    def _replace_ended_games(self, rows: Ints) -> StepResult:
        """Collect the results of the games that have ended in these rows, and start new ones."""
        backend = self._backend
        out = np.empty((4, len(rows)), np.int64)
        count = _find_ended(rows, backend.to_act, self._games, self._deals, backend.decisions, out)
        ended_rows, games, deals, decisions = out[:, :count].copy()
        win_shares, rounds = backend.outcomes(ended_rows)
        result = StepResult(
            size=self.size,
            rows=ended_rows,
            games=games,
            deals=deals,
            win_shares=win_shares,
            rounds=rounds,
            decisions=decisions,
            final_observations=backend.observe_all_seats(ended_rows),
            tallies=backend.tallies(ended_rows) if self._with_tallies else None,
        )
        if count:
            self._start_games(ended_rows)
        return result

    def _history_for_agent(self, agent: RecurrentAgent, rows: Ints, seats: Ints) -> Events | None:
        """Read as many of each seat's latest events as the agent wants, if it wants any."""
        if not agent.requested_history_length():
            return None
        if agent.history > self._history_length:
            if not agent.needs_history:
                return None
            raise InputError(f"this agent needs a batch that is made with history={agent.history}")
        histories = np.empty((len(rows), self._history_length), self._backend.event)
        self._backend.fill_histories(rows, seats, histories)
        return histories[:, -agent.history :]

    @functools.cached_property
    def _state_dtype(self) -> np.dtype[Any]:
        return np.dtype((np.float32, self._row_rules.default.state_space().shape))

    def _gather(
        self,
        row_dtype: np.dtype[Any],
        fill: Callable[[Ints, Any], None],
        rows: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Build an array with an entry for each row, which is zeros for an idle row.

        Args:
            row_dtype: The dtype of one entry, with its shape.
            fill: `fill(rows, out)` writes `out[i]` for `rows[i]`. It is called for active rows.
            rows: The rows that the user asked for, or None for all.
        """
        rows = np.arange(self.size) if rows is None else self._check_rows(rows)
        is_active = self._backend.to_act[rows] != NOBODY
        active = rows[is_active]
        values = np.empty(len(active), row_dtype)
        run_in_slices(len(active), self._threads, lambda span: fill(active[span], values[span]))
        if len(active) == len(rows):
            return values
        with_idle_rows = np.zeros(len(rows), row_dtype)
        with_idle_rows[is_active] = values
        return with_idle_rows

    def _check_seat(self, seat: int) -> int:
        return check_integer("seat", seat, 0, self._row_rules.default.players - 1)

    def _check_row_and_seat(self, row: int, seat: int | None) -> tuple[int, int | None]:
        row = check_integer("row", row, 0, self.size - 1)
        if self._backend.to_act[row] == NOBODY:
            raise InputError(f"row {row} is idle: all the given deals have been dealt")
        return row, None if seat is None else self._check_seat(seat)

    def _check_rows(self, rows: ArrayLike) -> Ints:
        # Compiled code checks no bounds, and two threads must never get the same row.
        rows = as_int_vector("rows", rows)
        if not _is_ascending_in_range(rows, self.size):
            raise InputError(f"rows must be ascending, without repeats, from 0 to {self.size - 1}")
        return rows

    def _illegal_action_error(self, row: int, action: int) -> IllegalMoveError:
        legal_actions = np.flatnonzero(self._backend.masks[row]).tolist()
        return IllegalMoveError(
            f"action {action} is illegal for seat {self._backend.to_act[row]} in row {row} "
            f"(deal {self._deals[row]}); its legal actions are {legal_actions}"
        )


def _check_agent(agent: object) -> None:
    if isinstance(agent, type) or not hasattr(agent, "act"):
        raise InputError(f"ask takes an agent, not {agent!r:.80}; see mutant_agents.load")


def _check_deals(deals: ArrayLike, length: int | None = None) -> Ints:
    """Return a checked copy of the deals, which the caller cannot change afterwards."""
    deals = as_int_vector("deals", deals, length).copy()
    if (deals < 0).any():
        raise InputError("deals must be numbers from 0 to 2**63 - 1")
    return deals


# The loops below run in every step. They are compiled, to save the overhead of NumPy's calls.


@compiled
def first_illegal(masks: Masks, rows: Ints, actions: Ints) -> int:
    """Return the first i for which `masks[rows[i]]` forbids `actions[i]`, or else -1."""
    for index in range(len(actions)):
        # As an unsigned number, a negative action is too large, so one comparison catches both.
        # Unsigned indices also spare Numba its test for negative ones.
        row, action = np.uint64(rows[index]), np.uint64(actions[index])
        if action >= np.uint64(masks.shape[1]) or not masks[row, action]:
            return index
    return -1


@compiled
def _find_ended(
    rows: Ints, to_act: Ints, games: Ints, deals: Ints, decisions: Ints, out: Ints
) -> int:
    """Write a column (row, game, deal, decisions) of `out` for each ended game, and count them."""
    count = 0
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        if to_act[row] == NOBODY:
            out[0, count] = row
            out[1, count] = games[row]
            out[2, count] = deals[row]
            out[3, count] = decisions[row]
            count += 1
    return count


@compiled
def _record_new_games(
    rows: Ints, new_deals: Ints, first_game: int, games: Ints, deals: Ints
) -> None:
    """Store the number and the deal of each row's new game in `games` and `deals`."""
    for index, row in enumerate(rows):
        games[row] = first_game + index
        deals[row] = new_deals[index]


@compiled
def _is_ascending_in_range(rows: Ints, size: int) -> bool:
    """Tell whether the rows are strictly ascending, and all from 0 to size - 1."""
    previous = -1
    for row in rows:
        if row <= previous:
            return False
        previous = row
    return previous < size
