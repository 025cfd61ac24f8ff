"""Our agents as OpenSpiel's bots, and its policies and bots as our players."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pyspiel

from mutant_env.agent_api.player import GameSession, Player, View, must_pass
from mutant_env.deals import check_seed, random_deal
from mutant_env.errors import InputError
from mutant_env.mutants.extensive.nodes import NodeGame
from mutant_env.mutants.extensive.resampling import Resampler
from mutant_env.mutants.extensive.tree import Tree
from mutant_env.open_spiel.game import MutantsState, load_game
from mutant_env.protocol import PASS, Agent


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """An OpenSpiel bot that plays any seat with one of our agents.

    The agent gets only what it would get in a tournament, and never the state.

    Args:
        agent: Any agent, such as one from `mutant_agents.load`.
        seed: Fixes the seeds of the agent's decisions.

    Raises:
        InputError: If `agent` is no agent, or the seed is out of range.

    Example:
        >>> import pyspiel
        >>> from mutant_env import RandomAgent, Rules
        >>> from mutant_env.open_spiel import AgentBot, load_game
        >>> game = load_game(Rules(max_rounds=3))
        >>> bots = [AgentBot(RandomAgent(game.rules), seed) for seed in (0, 1)]
        >>> pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)
        [0.0, 0.0]
    """

    def __init__(self, agent: Agent, seed: int = 0) -> None:
        super().__init__()
        if not isinstance(agent, Agent) or isinstance(agent, type):
            raise InputError(
                f"{agent!r:.80} is not an agent; get one with mutant_agents.load(name, game.rules)"
            )
        self._agent = agent
        self._rng = np.random.default_rng(check_seed(seed))
        self.restart()

    def restart(self) -> None:
        """Forget the game in play, and the agent's memory of it."""
        self._session: GameSession | None = None
        # Each seat's information state at its latest decision.
        self._information_states: dict[int, str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out OpenSpiel's base class, which cannot be pickled but holds no state."""
        return AgentBot, (self._agent,), vars(self)

    def restart_at(self, state: MutantsState) -> None:
        """Forget the game in play. `step` reads all that it needs from its state."""
        self.restart()

    def step(self, state: MutantsState) -> int:
        """Return the agent's action for the seat to act.

        Raises:
            InputError: If no seat is to act, or the agent is for another number of players.
        """
        if not isinstance(state, MutantsState) or (seat := state.node.to_act) is None:
            raise InputError("a bot needs a state of mutants in which a seat is to act")
        rules = state.node.rules
        game = NodeGame.from_node(state.node)
        agent_rules = getattr(self._agent, "rules", rules)
        if agent_rules.players != rules.players:
            raise InputError(f"the agent is for {agent_rules.players} players, not {rules.players}")
        # Many loops never call `restart`, and no memory may last into another game.
        information_state = state.node.information_state(seat)
        if seat in self._information_states and not information_state.startswith(
            self._information_states[seat] + ";"
        ):
            self.restart()
        self._session = self._session or GameSession(rules, game, random_deal(self._rng))
        self._session.game = game
        self._information_states[seat] = information_state
        return PASS if must_pass(game) else self._session.ask(self._agent)


class PolicyPlayer(Player):
    """A `Player` that samples its moves from an OpenSpiel policy.

    The policy never gets the true state, but one that is resampled from the seat's view.

    Args:
        policy: Any object with `action_probabilities(state)`.

    Raises:
        InputError: If the policy has no such method.

    Example:
        >>> from open_spiel.python.policy import UniformRandomPolicy
        >>> from mutant_agents import play_game
        >>> from mutant_env import Rules
        >>> from mutant_env.open_spiel import PolicyPlayer, load_game
        >>> rules = Rules(max_rounds=1)
        >>> player = PolicyPlayer(UniformRandomPolicy(load_game(rules)))
        >>> play_game([player, "random"], rules, deal=0).over
        True
    """

    def __init__(self, policy: Any) -> None:
        if not hasattr(policy, "action_probabilities") or isinstance(policy, type):
            raise InputError(f"{policy!r:.80} is no policy: it has no action_probabilities(state)")
        self.policy = policy

    def choose(self, view: View) -> int:
        """Sample an action from the policy."""
        state = _sample_state(view)
        actions = state.legal_actions()
        return int(view.random.choice(actions, p=self.probabilities(state)))

    def probabilities(self, state: MutantsState) -> list[float]:
        """Return the policy's probability of each legal action.

        Raises:
            InputError: If they are negative or do not add up to 1.
        """
        probabilities: Mapping[int, float] = self.policy.action_probabilities(state)
        legal = [probabilities.get(action, 0.0) for action in state.legal_actions()]
        if not (min(legal) >= 0 and abs(sum(legal) - 1) < 1e-4):
            raise InputError(
                f"the policy gave {probabilities!r:.200}, but the probabilities of the legal "
                f"actions {state.legal_actions()} must add up to 1"
            )
        return [probability / sum(legal) for probability in legal]

    def strategy_in(self, tree: Tree) -> list[list[float]]:
        """Return the policy's probabilities in each information set of a tree."""
        game = load_game(tree.rules)
        return [self.probabilities(game.state_at(node)) for node in tree.examples()]

    def __deepcopy__(self, memo: Any) -> Self:
        """Share the policy, since each game copies its players and a policy may be large."""
        return copy.copy(self)


class BotPlayer(Player):
    """A `Player` that plays an OpenSpiel bot.

    The bot never gets the true state, but one that is resampled from the seat's view. It is only
    asked to `step`, and is not told of the moves in between.

    Args:
        make: `make(game, seat, seed)` returns a new bot. It is called for each seat of each game.

    Raises:
        InputError: If `make` cannot be called.

    Example:
        >>> import pyspiel
        >>> from mutant_env.open_spiel import BotPlayer
        >>> player = BotPlayer(lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed))
    """

    def __init__(self, make: Callable[[Any, int, int], Any]) -> None:
        if not callable(make):
            raise InputError(f"give a function from (game, seat, seed) to a bot, not {make!r:.80}")
        self._make_bot = make
        self._bot = None

    def choose(self, view: View) -> int:
        """Ask the bot for an action, and make the bot first if this is the seat's first choice."""
        state = _sample_state(view)
        # Most libraries take seeds of 31 bits.
        bot = self._bot or self._make_bot(state.get_game(), view.seat, view.seed % 2**31)
        self._bot = bot
        return int(bot.step(state))


def _sample_state(view: View) -> MutantsState:
    """Sample a state that the seat cannot tell from the true one, which would show secrets."""
    game = load_game(view.rules)  # type: ignore[arg-type]
    resampler = Resampler(game.rules, view.seat, view.events, view.observation)
    return game.state_at(resampler.sample(view.random))
