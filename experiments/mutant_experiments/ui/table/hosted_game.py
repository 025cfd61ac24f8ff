"""One game with a person in it. Whatever leaves here is what that person's seat may know."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mutant_agents import baselines
from mutant_agents.loading import Prepared
from mutant_agents.own_code import describe
from mutant_env import Game, InputError, Rules
from mutant_env.errors import whole_number
from mutant_env.mutants import telling
from mutant_env.players import PlayerAgent, Sitting, must_pass
from mutant_env.protocol import PASS
from mutant_env.recurrent import RecurrentAgent
from mutant_experiments.ui.saved_games import Replay

PERSON = "person"
# How often an agent that gives no probabilities is asked for a hint; a slow one, and a Player.
_SAMPLES, _FEW_SAMPLES = 400, 10


class HostedGame:
    def __init__(
        self, rules: Rules, seat: int, others: Sequence[Prepared], adviser: Prepared, deal: int
    ) -> None:
        """`others` is one agent for all other seats, or one for each."""
        self.rules, self.seat = rules, whole_number("seat", seat, 0, rules.players - 1)
        if len(others) not in (1, rules.players - 1):
            raise InputError(
                f"name one agent, or one for each of the {rules.players - 1} other seats; "
                f"for more seats, add --set players={len(others) + 1}"
            )
        seats = [other for other in range(rules.players) if other != seat]
        seated = {other: others[n % len(others)] for n, other in enumerate(seats)}
        self.names = [seated[n].name if n in seated else PERSON for n in range(rules.players)]
        self.adviser = adviser.name
        self._agents = {other: entrant.make(other) for other, entrant in seated.items()}
        self._adviser, self._slow = adviser.make(0), baselines.is_slow(adviser.source)
        self._deal, self._game = deal, Game(rules, deal)
        self._sitting = Sitting(rules, self._game, deal)
        self._play_others()

    @property
    def over(self) -> bool:
        return self._game.over

    @property
    def moves(self) -> int:
        return self._game.decisions

    def state(self, since: int = 0) -> dict[str, Any]:
        """The table now, and the scenes after the first `since` moves."""
        game, seen = self._game, self._game.position(self.seat)
        moves = game.legal_moves() if game.to_act == self.seat else []
        return {
            "moves": game.decisions,
            "position": seen,
            "prompt": telling.prompt(self.rules, seen, self.seat),
            "choices": [telling.choice(move, seen, self.seat) for move in moves],
            "scenes": list(telling.scenes(game, self.seat, max(since, 0))),
        }

    def text(self) -> str:
        return self._game.render(self.seat)

    def play(self, move: str) -> None:
        """The person's move, and all that follow until the person has a choice again."""
        self._check_turn()
        self._game.play(move)
        self._play_others()

    def hint(self) -> dict[str, float]:
        """The adviser's chance of each move in the person's place, the likeliest first."""
        self._check_turn()
        legal = np.flatnonzero(self._game.action_mask()).tolist()
        try:
            chances = self._advice()
            if not chances[legal].sum() > 0.999:
                raise ValueError("it advised an illegal move")
        except Exception as error:
            raise InputError(f"no hint from '{self.adviser}': {describe(error)}") from error
        legal.sort(key=lambda action: -chances[action])
        return {self._game.move(action): float(chances[action]) for action in legal}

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
            sittings = [Sitting(self.rules, game, deal) for deal in range(_FEW_SAMPLES)]
            actions = np.array([sitting.ask(agent) for sitting in sittings])
        else:
            count = _FEW_SAMPLES if self._slow else _SAMPLES
            actions = agent.act(
                seen[0].repeat(count, 0), seen[1].repeat(count, 0), np.arange(count)
            )
        return np.bincount(actions, minlength=self.rules.action_count) / len(actions)

    def _check_turn(self) -> None:
        if self._game.to_act != self.seat:
            raise InputError("the game is over" if self.over else "an agent failed; start anew")

    def _play_others(self) -> None:
        game = self._game
        while (seat := game.to_act) is not None:
            if must_pass(game):
                game.play(PASS)
            elif seat == self.seat:
                return
            else:
                try:
                    game.play(self._sitting.ask(self._agents[seat]))
                except Exception as error:
                    # The cause may name that seat's cards, so it stays out of the message.
                    raise AgentFailedError(f"the agent '{self.names[seat]}' failed") from error


class AgentFailedError(InputError):
    """Its `__cause__` says how."""
