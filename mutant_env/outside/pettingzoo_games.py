"""PettingZoo's turn-based (AEC) environments, as outside games."""

import functools
import inspect
import re
import weakref
from collections import defaultdict
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from pettingzoo.env_registry.exceptions import FailedToImport
from pettingzoo.env_registry.registration import aec_registry
from pettingzoo.env_registry.spec import EnvSpec
from pettingzoo.utils import wrappers

from mutant_env.errors import InputError, MissingExtraError, RulesError, suggest
from mutant_env.outside.definition import GameDefinition
from mutant_env.outside.rules import is_plain_data, is_reserved
from mutant_env.outside.scores import highest_scorers

PREFIX = "pettingzoo:"
# These only check the calls, as `OutsideGame` has done, and would take most of a move's time.
_CHECKING_WRAPPERS = (
    wrappers.OrderEnforcingWrapper,
    wrappers.AssertOutOfBoundsWrapper,
    wrappers.TerminateIllegalWrapper,
)
# Making an environment takes longer than a short game, so one is used again when its game is gone.
_IDLE_ENVS: dict[str, list[Any]] = defaultdict(list)


class PettingZooGame:
    """One episode of an AEC environment. Seat n is its nth possible agent.

    A seat's score is the sum of its rewards. An episode that is truncated while all scores are
    equal is unfinished.
    """

    def __init__(self, spec: EnvSpec, seed: int, /, **settings: Any) -> None:
        idle_envs = _IDLE_ENVS[f"{spec.id} {spec.entry_point} {spec.kwargs} {settings}"]
        self._env = env = idle_envs.pop() if idle_envs else _make_env(spec, settings)
        weakref.finalize(self, idle_envs.append, env).atexit = False
        env.reset(seed=seed % 2**32)  # Some environments take no larger seed.
        self._agents = list(env.possible_agents)
        self.players = len(self._agents)
        self._scores = dict.fromkeys(self._agents, 0.0)
        self._was_truncated = False
        self._seen: dict[Any, Any] = {}
        self._select_seat()

    @property
    def moves(self) -> range:
        """The actions of the agent that has the most."""
        return range(max(self._env.action_space(agent).n for agent in self._agents))

    def legal_moves(self) -> list[int]:
        """List the actions in the mask of the observation or the info, or all if there is none."""
        agent = self._env.agent_selection
        for holder in (self._observation(agent), self._env.infos[agent]):
            if isinstance(holder, dict) and "action_mask" in holder:
                return [*np.asarray(holder["action_mask"]).nonzero()[0].tolist()]
        return list(range(self._env.action_space(agent).n))

    def play(self, move: int) -> None:
        """Step the selected agent."""
        env = self._env
        env.step(move + int(env.action_space(env.agent_selection).start))
        for agent, reward in env.rewards.items():
            self._scores[agent] += float(reward)
        self._seen = {agent: seen for agent, seen in self._seen.items() if agent not in env.agents}
        self._select_seat()

    def observe(self, seat: int) -> Any:
        """Return the agent's observation without its mask. A `Discrete` one becomes one-hot."""
        agent = self._agents[seat]
        seen, space = self._observation(agent), self._env.observation_space(agent)
        if isinstance(seen, dict) and seen.keys() == {"observation", "action_mask"}:
            seen, space = seen["observation"], space["observation"]
        return seen if isinstance(seen, np.ndarray) and seen.ndim else spaces.flatten(space, seen)

    def winners(self) -> list[int]:
        """List the seats with the highest score."""
        return highest_scorers(list(self._scores.values()))

    def unfinished(self) -> bool:
        """Tell whether the episode was cut off with nobody ahead."""
        return self._was_truncated and len(self.winners()) == self.players

    def describe(self, move: int, seat: int) -> str | None:
        """Name a move for the seat that makes it. Another seat's may be a secret."""
        return f"action {move}" if seat == self.to_act else None

    def render(self, seat: int | None) -> str:
        """Write observations, a board as planes. The environment's own drawing hides nothing."""
        lines = []
        for each in range(self.players) if seat is None else [seat]:
            seen = np.asarray(self.observe(each))
            planes = np.moveaxis(seen, -1, 0) if seen.ndim == 3 else seen
            lines += [f"Seat {each} sees:", np.array2string(planes, precision=2)]
        return "\n".join(lines)

    def _observation(self, agent: Any) -> Any:
        if agent not in self._seen:
            self._seen[agent] = self._env.observe(agent)
        return self._seen[agent]

    def _select_seat(self) -> None:
        """Step past the agents that are out, until one is to act or none is left in play."""
        env = self._env
        while True:
            self._was_truncated |= any(env.truncations.values())
            out = [each for each in env.agents if env.terminations[each] or env.truncations[each]]
            if len(out) == len(env.agents):
                self.to_act: int | None = None
                return
            if env.agent_selection not in out:
                self.to_act = self._agents.index(env.agent_selection)
                return
            self._observation(env.agent_selection)  # It keeps this one, once it has left.
            env.step(None)


def definition(name: str) -> GameDefinition:
    """Return the game of a registered environment, such as "classic/tictactoe-v3".

    The namespace and the version may be left out, and "tictactoe_v3" is the same.

    Raises:
        InputError: If there is no such environment.
        MissingExtraError: If it needs a package that is not installed.
    """
    spec = _find_spec(name)
    try:
        env = pettingzoo.make("aec", spec)
    except FailedToImport as error:
        raise MissingExtraError(
            f"{PREFIX}{spec.id} cannot be imported ({error.__cause__}). "
            f'Run pip install "pettingzoo[{spec.namespace}]"'
        ) from error
    parameters = inspect.signature(type(env.unwrapped)).parameters
    defaults = {key: parameter.default for key, parameter in parameters.items()} | spec.kwargs
    settings = {
        key: default
        for key, default in defaults.items()
        if is_plain_data(default) and not is_reserved(key) and not re.match("render|screen", key)
    }
    full_name = PREFIX + spec.id.lower()
    description = f"This is the environment {spec.id} of PettingZoo. The highest score wins."
    return GameDefinition(
        full_name, full_name, functools.partial(PettingZooGame, spec), settings, description
    )


def _find_spec(environment: str) -> EnvSpec:
    wanted = re.sub(r"_(v[0-9]+)$", r"-\1", environment.lower())
    matches = []
    for spec in aec_registry.values():
        spellings = {spec.id, spec.id.rpartition("/")[2]}
        spellings |= {re.sub(r"-v[0-9]+$", "", spelling) for spelling in spellings}
        if wanted in {spelling.lower() for spelling in spellings}:
            matches.append(spec)
    if not matches:
        names = [name.lower().removeprefix("classic/") for name in aec_registry]
        raise InputError(f"PettingZoo has no game {environment!r:.80}; {suggest(wanted, names)}")
    return max(matches, key=lambda spec: spec.version or 0)


def _make_env(spec: EnvSpec, settings: dict[str, Any]) -> Any:
    """Make an environment, or raise `RulesError` if it is not a game of turns and actions."""
    env: Any = pettingzoo.make("aec", spec, **settings)
    while isinstance(env, _CHECKING_WRAPPERS):
        env = env.env
    if env.metadata.get("is_parallelizable"):
        raise RulesError("its players move simultaneously, and only turn-based games can be played")
    for agent in env.possible_agents:
        if not isinstance(space := env.action_space(agent), spaces.Discrete):
            raise RulesError(f"its actions are {space}, and only discrete ones can be played")
    return env
