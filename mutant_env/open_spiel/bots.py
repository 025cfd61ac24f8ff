"""Our agents as OpenSpiel's bots, and its policies and bots as our players."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pyspiel

from mutant_env.agent_api.player import GameSession, Player, View, must_pass
from mutant_env.arrays import Events
from mutant_env.deals import check_seed, random_deal
from mutant_env.errors import InputError
from mutant_env.mutants.extensive.nodes import Node
from mutant_env.mutants.extensive.resampling import Resampler
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.open_spiel.game import MutantsState, load_game
from mutant_env.protocol import PASS, Agent


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """Plays any seat for one of our agents, which gets just what it would get in a tournament."""

    def __init__(self, agent: Agent, seed: int = 0) -> None:
        super().__init__()
        if not isinstance(agent, Agent) or isinstance(agent, type):
            raise InputError(
                f"{agent!r:.80} is not an agent; get one with mutant_agents.load(name, game.rules)"
            )
        self._agent, self._generator = agent, np.random.default_rng(check_seed(seed))
        self.restart()

    def restart(self) -> None:
        self._sitting: GameSession | None = None
        # Each seat's information state at its latest decision.
        self._known: dict[int, str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's base class cannot be copied or pickled, but it holds no state."""
        return AgentBot, (self._agent,), vars(self)

    def restart_at(self, state: MutantsState) -> None:
        self.restart()

    def step(self, state: MutantsState) -> int:
        if not isinstance(state, MutantsState) or (seat := state.node.to_act) is None:
            raise InputError("a bot needs a state of mutants in which a seat is to act")
        rules, game = state.node.rules, _Whole.at(state.node)
        if (made_for := getattr(self._agent, "rules", rules)).players != rules.players:
            raise InputError(f"the agent is for {made_for.players} players, not {rules.players}")
        # Many loops never call `restart`, and no memory may last into another game.
        text = state.node.information_state(seat)
        if seat in self._known and not text.startswith(self._known[seat] + ";"):
            self.restart()
        self._sitting = self._sitting or GameSession(rules, game, random_deal(self._generator))
        self._sitting.game, self._known[seat] = game, text
        return PASS if must_pass(game) else self._sitting.ask(self._agent)


class _Whole(Game):
    """A node's game, with all of its past."""

    node: Node

    @classmethod
    def at(cls, node: Node) -> Self:
        assert node.game
        game = cls._from_states(node.rules, node.game._states.copy())
        game.node = node
        return game

    @property
    def decisions(self) -> int:
        return int(self._states["decisions"][0])

    def history(self, seat: int) -> Events:
        return self.node.history(seat)

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        return self.node.log(seat, open_cards=open_cards)


class PolicyPlayer(Player):
    """Draws its moves from an OpenSpiel policy: anything with `action_probabilities(state)`."""

    def __init__(self, policy: Any) -> None:
        if not hasattr(policy, "action_probabilities") or isinstance(policy, type):
            raise InputError(f"{policy!r:.80} is no policy: it has no action_probabilities(state)")
        self.policy = policy

    def choose(self, view: View) -> int:
        state = _stand_in(view)
        actions = state.legal_actions()
        return int(view.random.choice(actions, p=self.probabilities(state)))

    def probabilities(self, state: MutantsState) -> list[float]:
        """Of each legal action."""
        given: Mapping[int, float] = self.policy.action_probabilities(state)
        legal = [given.get(action, 0.0) for action in state.legal_actions()]
        if not (min(legal) >= 0 and abs(sum(legal) - 1) < 1e-4):
            raise InputError(
                f"the policy gave {given!r:.200}, but the probabilities of the legal actions "
                f"{state.legal_actions()} must add up to 1"
            )
        return [each / sum(legal) for each in legal]

    def __deepcopy__(self, memo: Any) -> Self:
        """Each game copies its players, and a policy may be large."""
        return copy.copy(self)


class BotPlayer(Player):
    """Plays an OpenSpiel bot. `make(game, seat, seed)` gives a new one for each seat and game."""

    def __init__(self, make: Callable[[Any, int, int], Any]) -> None:
        if not callable(make):
            raise InputError(f"give a function from (game, seat, seed) to a bot, not {make!r:.80}")
        self._make, self._bot = make, None

    def choose(self, view: View) -> int:
        state = _stand_in(view)
        # Most libraries take seeds of 31 bits.
        bot = self._bot or self._make(state.get_game(), view.seat, view.seed % 2**31)
        self._bot = bot
        return int(bot.step(state))


def _stand_in(view: View) -> MutantsState:
    """OpenSpiel hands out whole states, so it gets one that is made up from the seat's view."""
    game = load_game(view.rules)  # type: ignore[arg-type]
    resampler = Resampler(game.rules, view.seat, view.events, view.observation)
    return game.state_at(resampler.sample(view.random))
