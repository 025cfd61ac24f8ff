"""One game with a person in it. Whatever leaves here is what that person's seat may know."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.loading.user_code import describe_error
from mutant_env import InputError
from mutant_env.agent_api.player import GameSession, PlayerAgent, must_pass
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.errors import advice, check_integer
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules
from mutant_experiments.runs.saved_games import PERSON, Replay
from mutant_experiments.ui.table.narrators import narrator_class

# How often a slow agent or a Player is asked for a hint.
_FEW_SAMPLES = 10


class HostedGame:
    def __init__(
        self,
        rules: GameRules,
        seat: int,
        others: Sequence[AgentSpec],
        adviser: AgentSpec,
        deal: int,
    ) -> None:
        """`others` is one agent for all other seats, or one for each."""
        self.rules, self.seat = rules, check_integer("seat", seat, 0, rules.players - 1)
        if len(others) not in (1, rules.players - 1):
            players = f"players={len(others) + 1}"
            more = advice(command=f"add --set {players}", python=f"give rules with {players}")
            raise InputError(
                f"name one agent, or one for each of the {rules.players - 1} other seats; "
                f"for more seats, {more}"
            )
        seats = [other for other in range(rules.players) if other != seat]
        seated = {other: others[n % len(others)] for n, other in enumerate(seats)}
        self.names = [seated[n].name if n in seated else PERSON for n in range(rules.players)]
        self.adviser = adviser.name
        self._agents = {other: entrant.make(other) for other, entrant in seated.items()}
        self._adviser, self._slow = adviser.make(0), baselines.uses_search(adviser.source)
        self._deal, self._game = deal, new_game(rules, deal)
        self.narrator = narrator_class(rules)(self._game, seat)
        # Which agent failed, if one did. The game then stays as it is.
        self.failure: str | None = None
        self._sitting = GameSession(rules, self._game, deal)
        self._play_others()

    @property
    def over(self) -> bool:
        return self._game.over

    @property
    def moves(self) -> int:
        return self._game.decisions

    def state(self, since: int = 0) -> dict[str, Any]:
        """The table now, and the scenes after the first `since` moves."""
        state = self.narrator.state(max(since, 0))
        return state | {"moves": self.moves, "position": self._game.position(self.seat)}

    def text(self) -> str:
        return self._game.render(self.seat)

    def play(self, move: str) -> None:
        """The person's move, and all that follow until the person has a choice again."""
        self._check_turn()
        self._play(move)
        self._play_others()

    def hint(self) -> dict[str, float]:
        """The adviser's chance of each move in the person's place, the likeliest first."""
        self._check_turn()
        legal = np.flatnonzero(self._game.action_mask()).tolist()
        try:
            chances = self._advice()
            if not chances[legal].sum() > 0.999:
                raise ValueError("it advised an illegal move")
        except (Exception, SystemExit) as error:
            raise InputError(f"no hint from '{self.adviser}': {describe_error(error)}") from error
        moves = zip(self._game.legal_moves(), chances[legal].tolist(), strict=True)
        return dict(sorted(moves, key=lambda each: -each[1]))

    def replay(self) -> Replay:
        if not self.over:
            raise InputError("a replay shows every card, so it waits for the end of the game")
        return Replay(self._game, self._deal, self.names)

    def _advice(self) -> Any:
        game, agent = self._game, self._adviser
        seen = game.observe(self.seat)[None], game.action_mask()[None]
        if hasattr(agent, "probabilities"):
            return agent.probabilities(*seen)[0]
        if isinstance(agent, PlayerAgent | RecurrentAgent):
            # Each sample is a newcomer to the game: the adviser has not played the moves so far.
            sittings = [GameSession(self.rules, game, deal) for deal in range(_FEW_SAMPLES)]
            actions = np.array([sitting.ask(agent) for sitting in sittings])
        else:
            count = _FEW_SAMPLES if self._slow else self.narrator.samples
            actions = agent.act(
                seen[0].repeat(count, 0), seen[1].repeat(count, 0), np.arange(count)
            )
        return np.bincount(actions, minlength=self.rules.action_count) / len(actions)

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
                    self._play(self._sitting.ask(self._agents[seat]))
                except (Exception, SystemExit) as error:
                    # The cause may name that seat's cards, so it stays out of the message.
                    self.failure = f"the agent '{self.names[seat]}' failed"
                    raise AgentFailedError(self.failure) from error


class AgentFailedError(InputError):
    """Its `__cause__` says how."""
