"""A native VecEnv for Stable-Baselines3. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from mutant_env.arrays import Bools, Floats, OwnsArrays, Pixels
from mutant_env.deals import check_seed
from mutant_env.envs.rendering import RENDER_FPS, RENDER_MODES, check_render_mode
from mutant_env.envs.resets import CopyDetector
from mutant_env.envs.seating import SeatingSampler
from mutant_env.envs.single_agent_batch import OnIllegal, SingleAgentBatch
from mutant_env.errors import InputError, needs_extra
from mutant_env.protocol import Agent, GameRules

with needs_extra("train"):
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

_SEPARATE_ENVS_HINT = "for separate environments, use SB3's make_vec_env"
# `set_attr` refuses these and the switches, since setting one would silently change no game.
_FIXED_ATTRIBUTES = {
    "rules",
    "num_envs",
    "opponents",
    "partners",
    "seat",
    "on_illegal",
    "seed",
    "np_random",
    "observation_space",
    "action_space",
}


class LearnerVecEnv(OwnsArrays, VecEnv):
    """A Stable-Baselines3 `VecEnv` in which the learner plays one seat of each game.

    All its environments, or lanes, run in one `Batch`. The other seats play inside `step`, and so
    do the learner's forced passes. If a game ends on another seat's turn, the same step pays the
    learner's reward.

    Args:
        rules: The rules of any registered game.
        num_envs: The number of lanes.
        opponents: An agent, or a list to draw from for each game. None plays at random.
        partners: The same for the learner's teammates. None draws them from `opponents`.
        seat: The learner's seat. None draws one for each game.
        on_illegal: "fallback" replaces an illegal action by the first legal one, and sets
            `info["illegal_action"]`. "raise" refuses it with `IllegalMoveError`.
        seed: Fixes the deals, the seats and the opponents' moves. None takes fresh entropy.
        render_mode: "ansi", "human", "rgb_array" or None. Rendering shows what the learner sees.

    Raises:
        InputError: If an argument is invalid.

    Example:
        >>> from mutant_env import Rules
        >>> from mutant_env.sb3 import LearnerVecEnv
        >>> env = LearnerVecEnv(Rules(), num_envs=4, seed=0)
        >>> observations = env.reset()
        >>> first_legal_actions = env.action_masks().argmax(axis=1)
        >>> observations, rewards, dones, infos = env.step(first_legal_actions)
        >>> rewards.shape
        (4,)
    """

    def __init__(
        self,
        rules: GameRules,
        num_envs: int = 512,
        opponents: Agent | Sequence[Agent] | None = None,
        *,
        partners: Agent | Sequence[Agent] | None = None,
        seat: int | None = None,
        on_illegal: OnIllegal = "fallback",
        seed: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.rules = rules
        self.render_mode = check_render_mode(render_mode)
        self.single_agent_batch = SingleAgentBatch(
            rules, num_envs, SeatingSampler(rules, opponents, partners, seat), on_illegal
        )
        super().__init__(num_envs, rules.observation_space(), Discrete(rules.action_count))
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES.copy(),
            "render_fps": RENDER_FPS,
        }
        self._episode_lengths = np.zeros(num_envs, np.int64)
        self._copy_detector = CopyDetector()
        self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset.

        All lanes share the one seed. SB3's usual `seed + lane` would make the runs of seeds 0 and 1
        nearly the same.

        Args:
            seed: The seed, or None for fresh entropy.

        Returns:
            That seed, once for each lane.
        """
        self._next_rng = np.random.default_rng(None if seed is None else check_seed(seed))
        self._copy_detector.seeded = seed is not None
        return [seed] * self.num_envs

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Refuse any reset options with `InputError`, since the lanes share one batch."""
        has_options = any(options) if isinstance(options, list) else bool(options)
        if has_options:
            raise InputError(
                f"lanes share one batch, and take no reset options; {_SEPARATE_ENVS_HINT}"
            )

    def reset(self) -> Floats:
        """Start a new game in every lane, and return the learner's observations."""
        self._reseed_if_copied()
        self.single_agent_batch.reset(self._next_rng.spawn(1)[0])
        self._episode_lengths[:] = 0
        return self.single_agent_batch.batch.observations.copy()

    def step_async(self, actions: np.ndarray) -> None:
        """Store the actions that `step_wait` will play."""
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[dict[str, Any]]]:
        """Play the stored actions, and then the other seats until each learner has a choice.

        Returns:
            The observations, rewards, dones and infos. A lane that is done already shows its next
            game, and its info holds `terminal_observation`, `win_share` and `unfinished`.
        """
        self._reseed_if_copied()
        transition = self.single_agent_batch.step(self._actions)
        self._episode_lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for lane in np.flatnonzero(transition.illegal).tolist():
            infos[lane]["illegal_action"] = True
        for lane, observation in transition.final_observations.items():
            infos[lane] |= {
                "terminal_observation": observation,
                # True would make SB3 bootstrap, but nothing follows the round limit.
                "TimeLimit.truncated": False,
                "unfinished": bool(transition.truncated[lane]),
                "win_share": float(transition.win_shares[lane]),
                "episode": {
                    "r": float(transition.rewards[lane]),
                    "l": int(self._episode_lengths[lane]),
                },
            }
        self._episode_lengths[transition.terminated] = 0
        if self.render_mode == "human":
            self.render()
        return (
            self.single_agent_batch.batch.observations.copy(),
            transition.rewards,
            transition.terminated,
            infos,
        )

    def action_masks(self) -> Bools:
        """Return the legal actions, under the name that MaskablePPO looks for.

        Returns:
            Booleans of shape (num_envs, actions).
        """
        return self.single_agent_batch.batch.masks.astype(np.bool_)

    def get_images(self) -> Sequence[Pixels]:
        """Draw each lane's game as an RGB array, as its learner sees it."""
        return self.single_agent_batch.render("rgb_array")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `action_masks` or `render` for each lane. Any other name raises `AttributeError`."""
        results: Any
        if method_name == "action_masks":
            results = self.action_masks()
        elif method_name == "render":
            results = self.single_agent_batch.render(self.render_mode)
        else:
            raise AttributeError(f"lanes have no method {method_name}; {_SEPARATE_ENVS_HINT}")
        if indices is None:
            return list(results)
        return [results[lane] for lane in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return an attribute of this object, once for each lane."""
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute for all lanes.

        Raises:
            AttributeError: If `indices` is given, or the attribute was fixed by the constructor.
        """
        if indices is not None:
            raise AttributeError(f"lanes share one batch, so {attr_name} cannot differ by lane")
        if attr_name in _FIXED_ATTRIBUTES or attr_name in self.rules.to_dict():
            raise AttributeError(f"{attr_name} is fixed; make a new LearnerVecEnv to change it")
        setattr(self, attr_name, check_render_mode(value) if attr_name == "render_mode" else value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """Return False for each lane, since a lane has no wrappers of its own."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Do nothing, as there is nothing to release."""

    def _reseed_if_copied(self) -> None:
        """Give an unseeded copy fresh entropy, so that it does not deal what the original does."""
        if self._copy_detector.needs_entropy():
            self.seed()
            self.single_agent_batch.reseed(self._next_rng.spawn(1)[0])
