"""The simple form of an agent: one object for one seat of one game."""

import functools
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
    """What a seat knows when it must choose."""

    def __init__(
        self, rules: GameRules, game: Playable, seat: int, seed: int, since: int = 0
    ) -> None:
        self.rules = rules
        self.seat = seat
        # The same whenever this decision of this deal is played.
        self.seed = seed
        self.observation: Floats = game.observe(seat)
        self.mask: Masks = game.action_mask(seat)
        self.legal_moves: list[str] = game.legal_moves()
        # The table as data, with "?" for each card that this seat does not know.
        self.position: Mapping[str, Any] = game.position(seat)
        # Spelling out the history is slow, so it waits until it is read.
        self._log, self._moves = functools.partial(game.log, seat), game.decisions
        self._events = functools.partial(game.history, seat)
        # A copy, as a player may shuffle its list, and the numbers must keep their meaning.
        self._listed, self._since = tuple(self.legal_moves), since

    @functools.cached_property
    def history(self) -> Sequence[Any]:
        """Every move so far, as this seat saw it: see `Game.log`."""
        return self._log()[: self._moves]

    @functools.cached_property
    def events(self) -> Events:
        """The same as an array: see `Game.history`. Read it before the game goes on."""
        return self._events()

    @functools.cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @functools.cached_property
    def text(self) -> str:
        """In words: what happened since the seat last chose, what it knows, and each legal move."""
        known = SeatKnowledge(
            self.rules, self.seat, self.position, self.observation, self.history, self._since
        )
        return decision_text(known, self._listed)

    def move(self, reply: str) -> str:
        """The legal move that a reply in text names. Any other reply raises `IllegalMoveError`."""
        move = self._parse_reply(reply)
        if move not in self._listed:
            raise reply_error(reply, "is not a legal move", self._listed)
        return move

    def _parse_reply(self, reply: str) -> str:
        if reply in self._listed:
            return str(reply)
        # No label needs the log, which is slow to spell out.
        known = SeatKnowledge(self.rules, self.seat, self.position, self.observation, (), 0)
        return parse_reply(reply, known, self._listed)


class Player(ABC):
    """Each seat of each game gets an instance of its own, so attributes are that game's memory."""

    @abstractmethod
    def choose(self, view: View) -> int | str:
        """A legal move, as an action or as text that `View.move` takes.

        It is not asked when it can only pass.
        """


class PlayerAgent:
    """A `Player` in the place of an agent. `make(seed)` gives a new one for each seat and game."""

    def __init__(self, make: Callable[[int], Player]) -> None:
        self.make = make

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        raise InputError(
            "a Player needs whole games, not rows of observations; run it with "
            "mutant_agents.play_game, in a tournament, or as an environment's opponent"
        )


class GameSession:
    """One game, and the players that have sat down at it so far."""

    def __init__(self, rules: GameRules, game: Playable, deal: int) -> None:
        self._rules, self.game, self._deal = rules, game, deal
        self._players: dict[int, Player] = {}
        # For each of their seats, how many moves came before its last choice.
        self._last_asked: dict[int, int] = {}
        self._memories = MemoryStore(1, rules.players)

    def ask(self, agent: Agent) -> int:
        """The agent's action for the seat to act."""
        game, seat = self.game, self.game.to_act or 0
        seed = decision_seed(self._deal, seat, game.decisions)
        if not isinstance(agent, PlayerAgent):
            seen = game.observe(seat)[None], game.action_mask()[None], np.array([seed])
            if isinstance(agent, RecurrentAgent):
                history, only = _latest(game, seat, agent.history_length()), np.zeros(1, np.int64)
                return int(self._memories.ask(agent, seen, only, only, only + seat, history)[0])
            return int(as_int_vector("an agent's actions", agent.act(*seen), 1)[0])
        if must_pass(game):
            return PASS
        if seat not in self._players:
            # Most libraries take seeds of 32 bits.
            self._players[seat] = agent.make(seed % 2**32)
        view = View(self._rules, game, seat, seed, self._last_asked.get(seat, 0))
        reply = self._players[seat].choose(view)
        action = game.action(view._parse_reply(reply) if isinstance(reply, str) else reply)
        if not game.action_mask()[action]:
            game.play(action)  # This raises with the reason, and changes nothing.
        self._last_asked[seat] = game.decisions
        return action


def must_pass(game: Playable) -> bool:
    mask = game.action_mask()
    return bool(mask[PASS] and np.count_nonzero(mask) == 1)


def _latest(game: Playable, seat: int, count: int) -> Events | None:
    """As a batch of one game gives it."""
    if not count:
        return None
    events = game.history(seat)[-count:]
    return np.pad(events, ((count - len(events), 0), (0, 0)))[None]
