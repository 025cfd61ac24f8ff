"""The simple form of an agent: one object for one seat of one game."""

import copy
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mutant_env.agent_api.memories import MemoryStore
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.agent_api.replies import parse_reply, reply_error
from mutant_env.agent_api.text import decision_text
from mutant_env.arrays import Events, Floats, Ints, Masks, as_int_vector
from mutant_env.errors import InputError
from mutant_env.jit.rng import decision_seed
from mutant_env.protocol import PASS, Agent, GameRules, Playable, SeatKnowledge


class View:
    """What a seat knows when it must choose. It is the argument of `Player.choose`.

    It holds nothing that is hidden from the seat. Whoever runs the game makes it.

    Attributes:
        rules: The rules of the game.
        seat: The seat that must choose.
        seed: A seed that is the same whenever this decision of this deal is played.
        observation: The seat's observation, as an array.
        mask: The action mask, with 1 for each legal action.
        legal_moves: The legal moves, as text.
        position: The table as plain data, with "?" for each card that the seat does not know.
    """

    def __init__(
        self,
        rules: GameRules,
        game: Playable,
        seat: int,
        seed: int,
        last_decision: int | None = None,
    ) -> None:
        self.rules = rules
        self.seat = seat
        self.seed = seed
        self.observation: Floats = game.observe(seat)
        self.mask: Masks = game.action_mask(seat)
        self.legal_moves: list[str] = game.legal_moves()
        self.position: Mapping[str, Any] = game.position(seat)
        # Building the history is slow, so it waits until it is read.
        self._log = functools.partial(game.log, seat)
        self._move_count = game.decisions
        self._events = functools.partial(game.history, seat)
        # A copy, as a player may shuffle its list, and the numbers must keep their meaning.
        self._numbered_moves = tuple(self.legal_moves)
        self._last_decision = last_decision

    @functools.cached_property
    def history(self) -> Sequence[Any]:
        """Every move and effect so far, as this seat saw it: see `Game.log`."""
        log = self._log()
        return log[: _index_of_move(log, self._move_count)]

    @functools.cached_property
    def events(self) -> Events:
        """All that the seat has seen: see `Game.history`. Read it before the game goes on."""
        return self._events()

    @functools.cached_property
    def random(self) -> np.random.Generator:
        """A NumPy generator, seeded with `seed`."""
        return np.random.default_rng(self.seed)

    @functools.cached_property
    def text(self) -> str:
        """A prompt: what happened since the seat last chose, what it knows, and its legal moves."""
        log, last_decision = self.history, self._last_decision
        news_start = 0 if last_decision is None else _index_of_move(log, last_decision)
        knowledge = SeatKnowledge(
            self.rules, self.seat, self.position, self.observation, log, news_start
        )
        return decision_text(knowledge, self._numbered_moves)

    def move(self, reply: str) -> str:
        """Find the legal move that a reply names, such as a language model's answer to `text`.

        Args:
            reply: A move, its number in `text`, or its label there. It may stand in quotes, in a
                marked answer, or beside tagged thinking.

        Returns:
            The move, as it is in `legal_moves`.

        Raises:
            IllegalMoveError: If the reply does not name exactly one legal move.
        """
        move = self._parse_reply(reply)
        if move not in self._numbered_moves:
            raise reply_error(reply, "is not a legal move", self._numbered_moves)
        return move

    def _parse_reply(self, reply: str) -> str:
        """Find the move that a reply names, which may be illegal."""
        if reply in self._numbered_moves:
            return str(reply)
        # No label needs the log, which is slow to build.
        knowledge = SeatKnowledge(self.rules, self.seat, self.position, self.observation, (), 0)
        return parse_reply(reply, knowledge, self._numbered_moves)


class Player(ABC):
    """The simplest way to write an agent: an object that plays one seat of one game.

    Each seat of each game gets a new instance, so its attributes are that game's memory.

    Example:
        >>> from mutant_agents import play_game
        >>> from mutant_env import Player, Rules
        >>> class LastMove(Player):
        ...     def choose(self, view):
        ...         return view.legal_moves[-1]
        >>> play_game([LastMove, "random"], Rules(max_rounds=3), deal=0).over
        True
    """

    @abstractmethod
    def choose(self, view: View) -> int | str:
        """Choose a move. This is not called when the seat can only pass.

        Args:
            view: What the seat knows, with its legal moves.

        Returns:
            A legal move, as an action or as text that `View.move` takes.
        """


class PlayerAgent:
    """A wrapper by which a `Player` goes where agents go. `GameSession.ask` runs it.

    Args:
        make: Makes a new `Player` from a seed, for each seat of each game.
    """

    def __init__(self, make: Callable[[int], Player]) -> None:
        self.make = make

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """Raise `InputError`, since a `Player` cannot choose from a batch of observations."""
        raise InputError(
            "a Player needs whole games, not rows of observations; run it with "
            "mutant_agents.play_game, in a tournament, or as an environment's opponent"
        )


class GameSession:
    """One game, with its agents' state: `Player` instances and recurrent agents' memories."""

    def __init__(self, rules: GameRules, game: Playable, deal: int) -> None:
        self.game = game
        self._rules = rules
        self._deal = deal
        self._players: dict[int, Player] = {}
        # For each of their seats, how many moves came before its last choice.
        self._last_decisions: dict[int, int] = {}
        self._memories = MemoryStore(1, rules.players)

    def ask(self, agent: Agent) -> int:
        """Get any kind of agent's action for the seat to act, without playing it.

        Raises:
            IllegalMoveError: If a `Player` gives an illegal move.
            InputError: If a batched agent's answer is malformed.
        """
        seat = self.game.to_act or 0
        seed = decision_seed(self._deal, seat, self.game.decisions)
        if isinstance(agent, PlayerAgent):
            return self._ask_player(agent, seat, seed)
        return self._ask_batched_agent(agent, seat, seed)

    def copy_players_from(self, other: "GameSession") -> None:
        """Go on with copies of another session's `Player` instances, and all that they remember."""
        self._players = copy.deepcopy(other._players)
        self._last_decisions = dict(other._last_decisions)

    def _ask_batched_agent(self, agent: Agent, seat: int, seed: int) -> int:
        """Ask with a batch of one row."""
        inputs = self.game.observe(seat)[None], self.game.action_mask()[None], np.array([seed])
        if isinstance(agent, RecurrentAgent):
            history = _latest_events(self.game, seat, agent.requested_history_length())
            rows = games = np.zeros(1, np.int64)
            seats = np.full(1, seat, np.int64)
            return int(self._memories.ask(agent, inputs, rows, games, seats, history)[0])
        return int(as_int_vector("an agent's actions", agent.act(*inputs), 1)[0])

    def _ask_player(self, agent: PlayerAgent, seat: int, seed: int) -> int:
        game = self.game
        if game.over or must_pass(game):
            return PASS
        if seat not in self._players:
            # Most libraries take seeds of 32 bits.
            self._players[seat] = agent.make(seed % 2**32)
        view = View(self._rules, game, seat, seed, self._last_decisions.get(seat))
        reply = self._players[seat].choose(view)
        action = game.action(view._parse_reply(reply) if isinstance(reply, str) else reply)
        if not game.action_mask()[action]:
            game.play(action)  # This raises with the reason, and changes nothing.
        self._last_decisions[seat] = game.decisions
        return action


def _index_of_move(log: Sequence[Any], earlier_moves: int) -> int:
    """Find the move that came after this many others, in a log that may have effects among them."""
    indices = (index for index, entry in enumerate(log) if entry.move)
    return next(itertools.islice(indices, earlier_moves, None), len(log))


def must_pass(game: Playable) -> bool:
    """Tell whether passing is the only legal action of the seat to act."""
    mask = game.action_mask()
    return bool(mask[PASS] and np.count_nonzero(mask) == 1)


def _latest_events(game: Playable, seat: int, count: int) -> Events | None:
    """Return a seat's last `count` events, padded as `Batch.history` gives them for one game."""
    if not count:
        return None
    events = game.history(seat)[-count:]
    return np.pad(events, ((count - len(events), 0), (0, 0)))[None]
