"""The Gymnasium environment's native vector form, over one compiled batch."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mutant_env.arrays import Bools, Floats, Masks
from mutant_env.errors import InputError
from mutant_env.lanes import Lanes, Transition
from mutant_env.protocol import PASS
from mutant_env.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, show


class LearnerVectorEnv(VectorEnv[Floats, Any, Any]):
    """Like `LearnerEnv` in every lane. Games restart on the next step, or on the same one."""

    def __init__(
        self,
        lanes: Lanes,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        modes = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]
        matches = [mode for mode in modes if autoreset_mode in (mode, mode.value)]
        if not matches:
            raise InputError(f"autoreset_mode must be NextStep or SameStep, not {autoreset_mode!r}")
        self.metadata = {
            "autoreset_mode": matches[0],
            "render_modes": RENDER_MODES.copy(),
            "render_fps": RENDER_FPS,
        }
        self.render_mode = check_render_mode(render_mode)
        self.rules = lanes.rules
        self.num_envs = lanes.size
        self.single_observation_space = self.rules.observation_space()
        self.single_action_space = Discrete(self.rules.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._lanes = lanes
        # Lanes whose last observation ended a game. Their next game waits one step to be shown.
        self._waiting = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        if options:
            raise InputError(f"the vector environment takes no reset options, not {list(options)}")
        super().reset(seed=seed)
        self._lanes.reset(self.np_random)
        self._waiting[:] = False
        self._seats = self._lanes.batch.to_act.copy()
        return self._lanes.batch.observations.copy(), self._infos()

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        step = self._lanes.step(actions, self._waiting)
        observations = self._lanes.batch.observations.copy()
        ended = step.terminated | step.truncated
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            self._waiting = ended
            for lane, view in step.final_observations.items():
                observations[lane] = view
            extra = {"win_share": step.win_shares, "_win_share": ended.copy()}
        else:
            extra = self._final_infos(step, ended)
        self._seats = np.where(self._waiting, self._seats, self._lanes.batch.to_act)
        infos = self._infos(illegal_action=step.illegal) | extra
        if self.render_mode == "human":
            self.render()
        return observations, step.rewards, step.terminated, step.truncated, infos

    def action_masks(self) -> Bools:
        return self._masks().astype(np.bool_)

    def render(self) -> Any:
        """Each lane's table as its learner sees it; a lane that just ended shows its next game."""
        batch = self._lanes.batch
        return tuple(
            show(self.render_mode, batch, *each) for each in enumerate(batch.to_act.tolist())
        )

    def _masks(self) -> Masks:
        masks = self._lanes.batch.masks.copy()
        masks[self._waiting] = 0
        masks[self._waiting, PASS] = 1
        return masks

    def _infos(self, **more: Any) -> dict[str, Any]:
        infos = {"action_mask": self._masks(), "seat": self._seats.copy(), **more}
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}

    def _final_infos(self, step: Transition, ended: Bools) -> dict[str, Any]:
        if not ended.any():
            return {}
        views = np.full(self.num_envs, None, dtype=object)
        for lane, view in step.final_observations.items():
            views[lane] = view
        return {
            "final_obs": views,
            "_final_obs": ended.copy(),
            "final_info": {"win_share": step.win_shares, "_win_share": ended.copy()},
            "_final_info": ended.copy(),
        }
