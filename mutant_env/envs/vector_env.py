"""The Gymnasium environment's native vector form, over one compiled batch."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mutant_env.arrays import Bools, Doubles, Floats, Masks, OwnsArrays
from mutant_env.deals import check_seed
from mutant_env.envs.rendering import RENDER_FPS, RENDER_MODES, check_render_mode
from mutant_env.envs.resets import CopyDetector
from mutant_env.envs.single_agent_batch import SingleAgentBatch
from mutant_env.errors import IllegalMoveError, InputError, check_choice, check_integer
from mutant_env.protocol import PASS

_SEPARATE = 'for separate environments, give make_vec vectorization_mode="sync"'
_MODES = {mode.value: mode for mode in AutoresetMode}


class LearnerVectorEnv(OwnsArrays, VectorEnv[Floats, Any, Any]):
    """Like `LearnerEnv` in every lane.

    A lane's next game is dealt as soon as one ends. Until it is reset, the lane waits, and shows
    the end of the last.
    """

    def __init__(
        self,
        lanes: SingleAgentBatch,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        name = getattr(autoreset_mode, "value", autoreset_mode)
        self._mode = _MODES[check_choice("autoreset_mode", name, _MODES)]
        self.metadata = {
            "autoreset_mode": self._mode,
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
        self._most_steps = np.inf
        if max_episode_steps not in (None, -1):  # To Gymnasium, -1 means no limit.
            self._most_steps = check_integer("max_episode_steps", max_episode_steps, 1, 2**62)
        self._lanes, self._copies, self._started = lanes, CopyDetector(), False
        self._waiting = np.zeros(self.num_envs, np.bool_)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._seats = np.zeros(self.num_envs, np.int64)
        # What each waiting lane shows.
        self._last_views = np.zeros(self.observation_space.shape or (), np.float32)
        self._last_masks = np.zeros((self.num_envs, self.rules.action_count), np.int8)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """One seed serves all lanes. With a list, each lane plays as `LearnerEnv` with its seed."""
        mask = self._reset_mask(options or {})
        chosen = np.ones(self.num_envs, np.bool_) if mask is None else mask
        self._renew_a_copy()
        listed = seed is None or isinstance(seed, Sized)
        one_seed = None if listed else check_integer("seed", seed, 0, 2**128)
        if mask is None and one_seed is not None:
            super().reset(seed=one_seed)
            self._copies.seeded = True
            self._lanes.reset(self.np_random)
        elif mask is None and seed is None and not self._lanes.lane_rngs:
            self._lanes.reset(self.np_random)
        else:
            seeds = seed if one_seed is None else range(one_seed, one_seed + self.num_envs)
            self._reset_one_by_one(chosen, seeds)
        self._started = True
        self._show_new_games(chosen)
        infos = self._infos(chosen, np.zeros(self.num_envs, np.bool_), np.zeros(self.num_envs))
        return self._observations(), infos

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        if self._mode == AutoresetMode.DISABLED and self._waiting.any():
            raise IllegalMoveError(
                f"the game in lane {self._waiting.argmax()} is over: "
                'call reset(options={"reset_mask": terminated | truncated})'
            )
        self._renew_a_copy()
        step, played = self._lanes.step(actions, self._waiting), ~self._waiting
        self._show_new_games(self._waiting.copy())
        self._steps += played
        late = self._steps >= self._most_steps
        self._keep_last_views(step.final_observations, late & ~step.terminated)
        self._waiting = ended = step.terminated | late

        everywhere = np.ones(self.num_envs, np.bool_)
        if self._mode == AutoresetMode.SAME_STEP and ended.any():
            last = self._infos(ended, step.illegal, step.win_shares)
            infos = _given(ended, final_obs=self._final_views(), final_info=last)
            self._show_new_games(ended.copy())
            infos |= self._infos(everywhere, step.illegal & ~ended, np.zeros(self.num_envs))
        else:
            infos = self._infos(everywhere, step.illegal, step.win_shares)
        if self.render_mode == "human":
            self.render()
        return self._observations(), step.rewards, step.terminated, step.truncated | late, infos

    def action_masks(self) -> Bools:
        return self._masks().astype(np.bool_)

    def render(self) -> Any:
        """Each lane's table as its learner sees it; a lane that just ended shows its next game."""
        return self._lanes.render(self.render_mode)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """A member of `LearnerEnv` for each lane, called if it is a method."""
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name == "seat":
            return tuple(self._seats.tolist())
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("rules", "render_mode", "metadata", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"lanes have no {name}; {_SEPARATE}")

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        raise AttributeError(f"lanes share one batch, so {name} cannot be set; {_SEPARATE}")

    def _reset_mask(self, options: dict[str, Any]) -> Bools | None:
        if others := [key for key in options if key != "reset_mask"]:
            raise InputError(f"the only reset option here is reset_mask, not {others}; {_SEPARATE}")
        if "reset_mask" not in options:
            return None
        mask = np.array(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask!r:.80}")
        if not (self._started or mask.all()):
            raise InputError("reset all lanes once before you reset some")
        return mask

    def _reset_one_by_one(self, chosen: Bools, seeds: Any) -> None:
        seeds = [None] * self.num_envs if seeds is None else seeds
        if len(seeds) != self.num_envs:
            raise InputError(f"give one seed, or one for each of {self.num_envs} lanes")
        generators = {
            lane: np.random.default_rng(check_seed(seeds[lane]))
            for lane in np.flatnonzero(chosen).tolist()
            if seeds[lane] is not None
        }
        if not self._started:
            self._lanes.reset(self.np_random)
        self._lanes.lane_rngs |= generators
        anew = chosen & ~self._waiting
        anew[list(generators)] = True
        self._lanes.restart(np.flatnonzero(anew))

    def _renew_a_copy(self) -> None:
        if self._copies.renew(self):
            self._lanes.reseed(self.np_random)

    def _keep_last_views(self, of_ended_games: dict[int, Floats], cut_short: Bools) -> None:
        for lane, view in of_ended_games.items():
            self._last_views[lane], self._last_masks[lane] = view, 0
            self._last_masks[lane, PASS] = 1
        if cut_short.any():
            batch = self._lanes.batch
            self._last_views[cut_short] = batch.observations[cut_short]
            self._last_masks[cut_short] = batch.masks[cut_short]
            self._lanes.restart(np.flatnonzero(cut_short))

    def _show_new_games(self, lanes: Bools) -> None:
        self._waiting, self._steps[lanes] = self._waiting & ~lanes, 0
        self._seats[lanes] = self._lanes.batch.to_act[lanes]

    def _observations(self) -> Floats:
        observations = self._lanes.batch.observations.copy()
        observations[self._waiting] = self._last_views[self._waiting]
        return observations

    def _masks(self) -> Masks:
        masks = self._lanes.batch.masks.copy()
        masks[self._waiting] = self._last_masks[self._waiting]
        return masks

    def _final_views(self) -> Any:
        views = np.full(self.num_envs, None, dtype=object)
        for lane in np.flatnonzero(self._waiting).tolist():
            views[lane] = self._last_views[lane].copy()
        return views

    def _infos(self, lanes: Bools, illegal: Bools, win_shares: Doubles) -> dict[str, Any]:
        return _given(
            lanes,
            action_mask=self._masks(),
            seat=self._seats.copy(),
            illegal_action=illegal,
            win_share=win_shares,
        )


def _given(lanes: Bools, **infos: Any) -> dict[str, Any]:
    """Gymnasium's form: beside each key, `_key` says which lanes have it."""
    return infos | {f"_{key}": lanes.copy() for key in infos}
