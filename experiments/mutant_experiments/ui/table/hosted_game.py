"""One game among people and agents. It gives each person only what their seat may know."""

import copy
import secrets
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Self

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec, is_code
from mutant_env import InputError
from mutant_env.agent_api.player import GameSession, PlayerAgent, must_pass
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules, Playable
from mutant_env.user_code import describe_error
from mutant_experiments.runs.saved_games import Handover, Replay
from mutant_experiments.ui.table import hints
from mutant_experiments.ui.table.endings import ending_notice
from mutant_experiments.ui.table.forced_passes import knows_pass_is_forced
from mutant_experiments.ui.table.narrators import Narrator, narrator_class
from mutant_experiments.ui.table.roster import Roster
from mutant_experiments.ui.table.seating import Occupant

_ONLY_PASS = "You have no other move. You are asked all the same, so that nobody can tell."


class SeatedAgent:
    """An agent in one seat, with all that it remembers of the game.

    Attributes:
        has_memory: Whether its moves may depend on those that it was asked for before.
        thinking_seconds: How long its latest choices took, where someone timed them.
    """

    def __init__(self, spec: AgentSpec, seat: int, game: Playable, deal: int) -> None:
        self._agent = spec.make(seat)
        self._session = GameSession(game.rules, game, deal)
        is_stateful = isinstance(self._agent, PlayerAgent | RecurrentAgent)
        # A user's batched agent may keep a state of its own.
        self.has_memory = is_stateful or is_code(spec.source, game.rules)
        self.thinking_seconds: deque[float] = deque(maxlen=9)

    def choose(self, game: Playable) -> int:
        """Return a legal action in the game or a copy of it, or raise the agent's error."""
        self._session.game = game
        action = game.action(self._session.ask(self._agent))
        if not game.action_mask()[action]:
            game.play(action)  # This raises with the reason, and changes nothing.
        return action


class HostedGame:
    """A game among people and agents.

    Make one with `deal` or `restore`. Its agents move in `play` and `play_agents`, or in the
    background by an `AgentRunner`.

    Attributes:
        id: A random number, by which a page tells this game from any other, even after a restart.
        rules: The game's rules.
        first_occupants: Who began in each seat.
        occupants: Who has each seat now.
        people: The seats in which people began. Only these have a view.
        handovers: The seats that have passed to another player.
        seat: The seat of the person who is to decide, or else of the last one who did.
        adviser: The name of the agent that gives hints.
        adviser_caveat: Why its hints may be poor under these rules, or "".
        failure: Which agent failed, if one did. The game then waits for its seat to be handed over.
        on_move: Called whenever there are new moves or hand-overs to save.
    """

    def __init__(
        self, rules: GameRules, deal: int, occupants: Sequence[Occupant], adviser: AgentSpec
    ) -> None:
        self.id = secrets.randbits(48)
        self.rules = rules
        self.first_occupants, self.occupants = tuple(occupants), list(occupants)
        self.people = [seat for seat, occupant in enumerate(occupants) if occupant.is_person]
        self.handovers: list[Handover] = []
        self.seat = self.people[0]
        self.adviser, self.adviser_caveat = adviser.name, hints.caveat(adviser, rules)
        self.failure: str | None = None
        self.on_move: Callable[[], None] = lambda: None
        self._deal = deal
        self._game = new_game(rules, deal)
        self._agents: dict[int, SeatedAgent] = {}
        # One for each person, since a user's agent could carry a secret from one to the next.
        self._advisers = {seat: adviser.make(0) for seat in self.people}
        self._adviser_searches = baselines.uses_search(adviser.source)
        self._narrators = {seat: narrator_class(rules)(self._game, seat) for seat in self.people}
        self._last_move_numbers: dict[int, int] = {}

    @classmethod
    def deal(
        cls, rules: GameRules, deal: int, occupants: Sequence[Occupant], roster: Roster
    ) -> Self:
        """Start a game. Call `play_agents` to reach the first decision of a person.

        Raises:
            InputError: If an agent cannot be loaded.
        """
        game = cls(rules, deal, occupants, roster.load_adviser(rules))
        game._seat_agents(roster)
        return game

    @classmethod
    def restore(cls, saved: Replay, roster: Roster) -> Self:
        """Play a saved game's moves again. Call `play_agents` to go on from there.

        An agent with a memory is asked for each of its moves again, so that it remembers them.

        Raises:
            InputError: If an agent cannot be loaded, or fails.
        """
        rules = saved.game.rules
        occupants = [Occupant(name, seat in saved.people) for seat, name in enumerate(saved.agents)]
        game = cls(rules, saved.deal, occupants, roster.load_adviser(rules))
        for handover in saved.handovers:
            game._record_handover(handover)
        if not saved.game.over:
            game._seat_agents(roster)
        seated_since = {handover.seat: handover.moves for handover in saved.handovers}
        strayed = set()
        for number, move in enumerate(saved.moves):
            seat = game._game.to_act or 0
            if number >= seated_since.get(seat, 0) and not game._repeats(seat, move):
                strayed.add(game.names[seat])
            if saved.is_person(seat, number):
                game.seat, game._last_move_numbers[seat] = seat, number
            game._play(move)
        for name in sorted(strayed):
            message = f"'{name}' would now play otherwise; its saved moves stand"
            warnings.warn(message, stacklevel=2)
        return game

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._game.over

    @property
    def moves(self) -> int:
        """How many moves all seats have made."""
        return self._game.decisions

    @property
    def names(self) -> list[str]:
        """The name of whoever has each seat now."""
        return [occupant.name for occupant in self.occupants]

    @property
    def narrator(self) -> Narrator:
        """The narrator of the person in `seat`."""
        return self._narrators[self.seat]

    @property
    def to_act(self) -> int | None:
        """The seat that is to decide. It is None after the end, or a failure."""
        return None if self.failure else self._game.to_act

    @property
    def person_to_act(self) -> int | None:
        """The same as `to_act`, but None where an agent has that seat."""
        seat = self.to_act
        return seat if seat is not None and self.occupants[seat].is_person else None

    def last_move_number(self, seat: int) -> int:
        """Return how many moves came before the last one that this seat's person chose."""
        return self._last_move_numbers.get(seat, 0)

    def state(self, since: int = 0, seat: int | None = None) -> dict[str, Any]:
        """Return a person's view of the game, with the scenes after the first `since` moves.

        The default is the person in `self.seat`.
        """
        seat = self.seat if seat is None else seat
        state = self._narrators[seat].state(max(since, 0))
        state |= {"moves": self.moves, "position": self._game.position(seat)}
        if seat != self.person_to_act:
            state["choices"] = []
        elif must_pass(self._game):
            state["prompt"] = _ONLY_PASS
        state["scenes"] = [self._with_notice(scene) for scene in state["scenes"]]
        return self._with_notice(state)

    def text(self) -> str:
        """Render the whole game as text, as the person in `seat` knows it."""
        return self._game.render(self.seat)

    def canonical_move(self, move: str) -> str:
        """Return a typed move as the choices spell it, or raise `InputError` if it is none."""
        action, game = self._game.action(move), self._game
        return next((legal for legal in game.legal_moves() if game.action(legal) == action), move)

    def play(self, move: str) -> None:
        """Make the move of the person who is to decide, and all that follow until one is again."""
        self.make_person_move(move)
        self.play_agents()

    def make_person_move(self, move: str) -> None:
        """Make the move of the person who is to decide, and no other."""
        seat, number = self._check_turn(), self.moves
        self._play(move)
        self._last_move_numbers[seat] = number
        self.on_move()

    def make_agent_move(self, action: int) -> None:
        """Make the move that `next_agent` chose."""
        self._play(action)
        self.on_move()

    def next_agent(self) -> SeatedAgent | None:
        """Pass where that is the only move and no secret, and return the agent to act, if any."""
        while (seat := self.to_act) is not None:
            if must_pass(self._game) and self._is_known_to_other_people(seat):
                self._play(PASS)
                self.on_move()
            elif self.occupants[seat].is_person:
                self.seat = seat
                return None
            else:
                return self._agents[seat]
        return None

    def copy_for_agent(self) -> Playable:
        """Copy the game for another thread. Even reading a game writes to its buffers."""
        return copy.copy(self._game)

    def record_failure(self) -> None:
        """Stop the game because the agent to act has failed."""
        # The cause may name that seat's cards, so it stays out of the message.
        self.failure = f"the agent '{self.names[self._game.to_act or 0]}' failed"

    def play_agents(self) -> None:
        """Make the agents' moves, until a person is to decide or the game is over.

        Raises:
            AgentFailedError: If an agent raises an error or makes an illegal move.
        """
        while (agent := self.next_agent()) is not None:
            self.make_agent_move(PASS if must_pass(self._game) else self._ask(agent))

    def hand_over(self, seat: int, agent: AgentSpec | None) -> None:
        """Give a seat to an agent, or with None back to its person. This makes no move."""
        if self.over:
            raise InputError("the game is over")
        if agent is None:
            self._agents.pop(seat, None)
        else:
            self._agents[seat] = SeatedAgent(agent, seat, self._game, self._deal)
        name = self.first_occupants[seat].name if agent is None else agent.name
        self._record_handover(Handover(moves=self.moves, seat=seat, name=name, person=not agent))
        self.failure = None
        self.on_move()

    def hint(self) -> dict[str, float]:
        """Return the adviser's probability of each legal move, the likeliest first."""
        adviser = self._advisers[self._check_turn()]
        samples = hints.SLOW_SAMPLES if self._adviser_searches else self.narrator.samples
        try:
            return hints.hint(self._game, adviser, samples, self.narrator.futile_moves())
        except (Exception, SystemExit) as error:
            raise InputError(f"no hint from '{self.adviser}': {describe_error(error)}") from error

    def saved_game(self) -> Replay:
        """Return the game so far, with all its secrets, for the run's folder."""
        names = [occupant.name for occupant in self.first_occupants]
        return Replay(
            self._game, self._deal, names, people=self.people, handovers=list(self.handovers)
        )

    def replay(self) -> Replay:
        """Return the finished game as a `Replay`, or raise `InputError` before its end."""
        if not self.over:
            raise InputError("a replay shows every card, so it waits for the end of the game")
        return self.saved_game()

    def _seat_agents(self, roster: Roster) -> None:
        names = {seat: each.name for seat, each in enumerate(self.occupants) if not each.is_person}
        specs = {name: roster.load(name, self.rules) for name in dict.fromkeys(names.values())}
        for seat, name in names.items():
            self._agents[seat] = SeatedAgent(specs[name], seat, self._game, self._deal)

    def _record_handover(self, handover: Handover) -> None:
        self.handovers.append(handover)
        self.occupants[handover.seat] = Occupant(handover.name, handover.person)

    def _repeats(self, seat: int, move: str) -> bool:
        """Ask an agent with a memory for a saved move, and return False if it picks another."""
        agent = self._agents.get(seat)
        if agent is None or not agent.has_memory or must_pass(self._game):
            return True
        return self._ask(agent) == self._game.action(move)

    def _ask(self, agent: SeatedAgent) -> int:
        """Return a legal action of the agent to act, or raise `AgentFailedError`."""
        try:
            return agent.choose(self._game)
        except (Exception, SystemExit) as error:
            self.record_failure()
            raise AgentFailedError(self.failure) from error

    def _is_known_to_other_people(self, seat: int) -> bool:
        """Return whether every other person at the table knows that this seat can only pass.

        Otherwise, to pass for it at once would betray, say, a hand without a Ghoul.
        """
        return all(
            knows_pass_is_forced(self._game, other)
            for other, occupant in enumerate(self.occupants)
            if occupant.is_person and other != seat
        )

    def _with_notice(self, scene: dict[str, Any]) -> dict[str, Any]:
        if "position" not in scene:
            return scene
        return scene | {"notice": ending_notice(self.rules, scene["position"])}

    def _check_turn(self) -> int:
        if (seat := self.person_to_act) is None:
            reason = "the game is over" if self.over else "it is not your turn"
            raise InputError(self.failure or reason)
        return seat

    def _play(self, move: int | str) -> None:
        self._game.play(move)
        for narrator in self._narrators.values():
            narrator.note_move()


class AgentFailedError(InputError):
    """An agent raised an error or made an illegal move. Its `__cause__` is that error."""
