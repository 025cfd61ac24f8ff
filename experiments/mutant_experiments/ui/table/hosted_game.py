"""One game between a person and agents. It gives out only what the person's seat may know."""

from collections.abc import Sequence
from typing import Any

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.loading.user_code import describe_error
from mutant_env import InputError
from mutant_env.agent_api.player import GameSession, must_pass
from mutant_env.errors import advice, check_integer
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules
from mutant_experiments.runs.saved_games import PERSON, Replay
from mutant_experiments.ui.table import hints
from mutant_experiments.ui.table.narrators import narrator_class


class HostedGame:
    """A game in which agents move by themselves until the person has a choice.

    Args:
        rules: The game's rules.
        seat: The person's seat.
        others: One agent for all other seats, or one for each.
        adviser: The agent that gives hints.
        deal: The number that fixes the cards.

    Attributes:
        names: The name in each seat.
        adviser: The name of the agent that gives hints.
        narrator: Describes the game to the person.
        failure: Which agent failed, if one did. The game then stays as it is.
    """

    def __init__(
        self,
        rules: GameRules,
        seat: int,
        others: Sequence[AgentSpec],
        adviser: AgentSpec,
        deal: int,
    ) -> None:
        self.rules = rules
        self.seat = check_integer("seat", seat, 0, rules.players - 1)
        if len(others) not in (1, rules.players - 1):
            players = f"players={len(others) + 1}"
            fix = advice(command=f"add --set {players}", python=f"give rules with {players}")
            raise InputError(
                f"name one agent, or one for each of the {rules.players - 1} other seats; "
                f"for more seats, {fix}"
            )
        seats = [other for other in range(rules.players) if other != seat]
        agents_by_seat = {other: others[n % len(others)] for n, other in enumerate(seats)}
        self.names = [
            agents_by_seat[n].name if n in agents_by_seat else PERSON for n in range(rules.players)
        ]
        self.adviser = adviser.name
        self._agents = {other: entrant.make(other) for other, entrant in agents_by_seat.items()}
        self._adviser = adviser.make(0)
        self._adviser_searches = baselines.uses_search(adviser.source)
        self._deal = deal
        self._game = new_game(rules, deal)
        self.narrator = narrator_class(rules)(self._game, seat)
        self.failure: str | None = None
        self._session = GameSession(rules, self._game, deal)
        self._play_others()

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._game.over

    @property
    def moves(self) -> int:
        """How many moves all seats have made."""
        return self._game.decisions

    def state(self, since: int = 0) -> dict[str, Any]:
        """Return the person's view of the game, with the scenes after the first `since` moves."""
        state = self.narrator.state(max(since, 0))
        return state | {"moves": self.moves, "position": self._game.position(self.seat)}

    def text(self) -> str:
        """Render the whole game as text, from the person's seat."""
        return self._game.render(self.seat)

    def canonical_move(self, move: str) -> str:
        """Return a typed move as the choices spell it, or raise `InputError` if it is none."""
        return self._game.move(self._game.action(move))

    def play(self, move: str) -> None:
        """Make the person's move, and all that follow until the person has a choice again."""
        self._check_turn()
        self._play(move)
        self._play_others()

    def hint(self) -> dict[str, float]:
        """Return the adviser's probability of each legal move, the likeliest first."""
        self._check_turn()
        samples = hints.SLOW_SAMPLES if self._adviser_searches else self.narrator.samples
        try:
            return hints.hint(self._game, self._adviser, samples, self.narrator.futile_moves())
        except (Exception, SystemExit) as error:
            raise InputError(f"no hint from '{self.adviser}': {describe_error(error)}") from error

    def replay(self) -> Replay:
        """Return the finished game as a `Replay`, or raise `InputError` before its end."""
        if not self.over:
            raise InputError("a replay shows every card, so it waits for the end of the game")
        return Replay(self._game, self._deal, self.names)

    def _check_turn(self) -> None:
        if self._game.to_act != self.seat:
            raise InputError(self.failure or "the game is over")

    def _play(self, move: int | str) -> None:
        self._game.play(move)
        self.narrator.note_move()

    def _play_others(self) -> None:
        game = self._game
        while (seat := game.to_act) is not None:
            if must_pass(game):
                self._play(PASS)
            elif seat == self.seat:
                return
            else:
                try:
                    self._play(self._session.ask(self._agents[seat]))
                except (Exception, SystemExit) as error:
                    # The cause may name that seat's cards, so it stays out of the message.
                    self.failure = f"the agent '{self.names[seat]}' failed"
                    raise AgentFailedError(self.failure) from error


class AgentFailedError(InputError):
    """An agent raised an error or made an illegal move. Its `__cause__` is that error."""
