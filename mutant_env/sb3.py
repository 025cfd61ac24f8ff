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

_SEPARATE = "for separate environments, use SB3's make_vec_env"
# Setting one of these, or a switch, would change no game.
_FIXED = {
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
    """One lane is one seat. The others play inside `step`, which also pays a loss on their turn."""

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
        self.lanes = SingleAgentBatch(
            rules, num_envs, SeatingSampler(rules, opponents, partners, seat), on_illegal
        )
        super().__init__(num_envs, rules.observation_space(), Discrete(rules.action_count))
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES.copy(),
            "render_fps": RENDER_FPS,
        }
        self._lengths = np.zeros(num_envs, np.int64)
        self._copies = CopyDetector()
        self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. All lanes share the one seed: `seed + lane` would make the runs of
        seeds 0 and 1 nearly the same."""
        self._next_generator = np.random.default_rng(None if seed is None else check_seed(seed))
        self._copies.seeded = seed is not None
        return [seed] * self.num_envs

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if any(options) if isinstance(options, list) else options:
            raise InputError(f"lanes share one batch, and take no reset options; {_SEPARATE}")

    def reset(self) -> Floats:
        self._renew_a_copy()
        self.lanes.reset(self._next_generator.spawn(1)[0])
        self._lengths[:] = 0
        return self.lanes.batch.observations.copy()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[dict[str, Any]]]:
        self._renew_a_copy()
        step = self.lanes.step(self._actions)
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for lane in np.flatnonzero(step.illegal).tolist():
            infos[lane]["illegal_action"] = True
        for lane, view in step.final_observations.items():
            infos[lane] |= {
                "terminal_observation": view,
                # True would make SB3 bootstrap, but nothing follows the round limit.
                "TimeLimit.truncated": False,
                "unfinished": bool(step.truncated[lane]),
                "win_share": float(step.win_shares[lane]),
                "episode": {"r": float(step.rewards[lane]), "l": int(self._lengths[lane])},
            }
        self._lengths[step.terminated] = 0
        if self.render_mode == "human":
            self.render()
        return self.lanes.batch.observations.copy(), step.rewards, step.terminated, infos

    def action_masks(self) -> Bools:
        return self.lanes.batch.masks.astype(np.bool_)

    def get_images(self) -> Sequence[Pixels]:
        return self.lanes.render("rgb_array")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        results: Any
        if method_name == "action_masks":
            results = self.action_masks()
        elif method_name == "render":
            results = self.lanes.render(self.render_mode)
        else:
            raise AttributeError(f"lanes have no method {method_name}; {_SEPARATE}")
        return (
            list(results) if indices is None else [results[n] for n in self._get_indices(indices)]
        )

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise AttributeError(f"lanes share one batch, so {attr_name} cannot differ by lane")
        if attr_name in _FIXED or attr_name in self.rules.to_dict():
            raise AttributeError(f"{attr_name} is fixed; make a new LearnerVecEnv to change it")
        setattr(self, attr_name, check_render_mode(value) if attr_name == "render_mode" else value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""

    def _renew_a_copy(self) -> None:
        if self._copies.needs_entropy():
            self.seed()
            self.lanes.reseed(self._next_generator.spawn(1)[0])
