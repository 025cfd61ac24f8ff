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

_SEPARATE_ENVS_HINT = 'for separate environments, give make_vec vectorization_mode="sync"'
_AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class LearnerVectorEnv(OwnsArrays, VectorEnv[Floats, Any, Any]):
    """A Gymnasium vector environment, in which every lane behaves like a `LearnerEnv`.

    The batch deals a lane's next game as soon as one ends, but Gymnasium expects to see the end
    first. So until it is reset, the lane is *waiting*: it shows its stored final observation, and
    its action is ignored. `registration.learner_vector_env` builds it, and documents the arguments.
    """

    def __init__(
        self,
        lanes: SingleAgentBatch,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        name = getattr(autoreset_mode, "value", autoreset_mode)
        self._autoreset_mode = _AUTORESET_MODES[
            check_choice("autoreset_mode", name, _AUTORESET_MODES)
        ]
        self.metadata = {
            "autoreset_mode": self._autoreset_mode,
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
        self._max_episode_steps = np.inf
        if max_episode_steps not in (None, -1):  # To Gymnasium, -1 means no limit.
            self._max_episode_steps = check_integer(
                "max_episode_steps", max_episode_steps, 1, 2**62
            )
        self._lanes = lanes
        self._copy_detector = CopyDetector()
        self._started = False
        self._waiting = np.zeros(self.num_envs, np.bool_)
        self._episode_steps = np.zeros(self.num_envs, np.int64)
        self._seats = np.zeros(self.num_envs, np.int64)
        # What each waiting lane shows.
        self._final_observations = np.zeros(self.observation_space.shape or (), np.float32)
        self._final_masks = np.zeros((self.num_envs, self.rules.action_count), np.int8)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Start new games.

        Args:
            seed: One seed, which serves all lanes together, or a list. With a list, each lane plays
                the games of a `LearnerEnv` with its seed.
            options: It may hold a "reset_mask", with a boolean for each lane that is to be reset.

        Returns:
            The learners' observations, and the infos in Gymnasium's vector form.

        Raises:
            InputError: If a seed or an option is invalid.
        """
        mask = self._reset_mask(options or {})
        to_reset = np.ones(self.num_envs, np.bool_) if mask is None else mask
        self._reseed_if_copied()
        one_seed = None
        if seed is not None and not isinstance(seed, Sized):
            one_seed = check_integer("seed", seed, 0, 2**128)
        if mask is None and one_seed is not None:
            super().reset(seed=one_seed)
            self._copy_detector.seeded = True
            self._lanes.reset(self.np_random)
        elif mask is None and seed is None and not self._lanes.lane_rngs:
            self._lanes.reset(self.np_random)
        else:
            seeds = seed if one_seed is None else range(one_seed, one_seed + self.num_envs)
            self._reset_lanes(to_reset, seeds)
        self._started = True
        self._begin_episodes(to_reset)
        infos = self._infos(to_reset, np.zeros(self.num_envs, np.bool_), np.zeros(self.num_envs))
        return self._observations(), infos

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        """Play the learners' actions, and then the other seats until each learner has a choice.

        Args:
            actions: An action for each lane.

        Returns:
            The observations, rewards, terminations, truncations and infos.

        Raises:
            IllegalMoveError: If an action is illegal under `on_illegal="raise"`, or autoreset is
                disabled and a lane needs a reset.
        """
        if self._autoreset_mode == AutoresetMode.DISABLED and self._waiting.any():
            raise IllegalMoveError(
                f"the game in lane {self._waiting.argmax()} is over: "
                'call reset(options={"reset_mask": terminated | truncated})'
            )
        self._reseed_if_copied()
        transition = self._lanes.step(actions, self._waiting)
        played = ~self._waiting
        self._begin_episodes(self._waiting.copy())
        self._episode_steps += played
        timed_out = self._episode_steps >= self._max_episode_steps
        self._store_final_observations(
            transition.final_observations, timed_out & ~transition.terminated
        )
        ended = transition.terminated | timed_out
        self._waiting = ended

        all_lanes = np.ones(self.num_envs, np.bool_)
        if self._autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            final_info = self._infos(ended, transition.illegal, transition.win_shares)
            infos = _with_lane_masks(ended, final_obs=self._final_obs_info(), final_info=final_info)
            self._begin_episodes(ended.copy())
            infos |= self._infos(all_lanes, transition.illegal & ~ended, np.zeros(self.num_envs))
        else:
            infos = self._infos(all_lanes, transition.illegal, transition.win_shares)
        if self.render_mode == "human":
            self.render()
        return (
            self._observations(),
            transition.rewards,
            transition.terminated,
            transition.truncated | timed_out,
            infos,
        )

    def action_masks(self) -> Bools:
        """Return the legal actions, as booleans of shape (num_envs, actions)."""
        return self._masks().astype(np.bool_)

    def render(self) -> Any:
        """Draw each lane's table as its learner sees it. A waiting lane shows its next game."""
        return self._lanes.render(self.render_mode)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Get a member of `LearnerEnv` for each lane, and call it if it is a method.

        Raises:
            AttributeError: If lanes of one batch have no such member.
        """
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name == "seat":
            return tuple(self._seats.tolist())
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("rules", "render_mode", "metadata", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"lanes have no {name}; {_SEPARATE_ENVS_HINT}")

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Get a member for each lane, as `call` does."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Raise `AttributeError`, since the lanes share one batch."""
        raise AttributeError(
            f"lanes share one batch, so {name} cannot be set; {_SEPARATE_ENVS_HINT}"
        )

    def _reset_mask(self, options: dict[str, Any]) -> Bools | None:
        """Return the checked "reset_mask" option, or None if there is none."""
        if unknown_keys := [key for key in options if key != "reset_mask"]:
            raise InputError(
                f"the only reset option here is reset_mask, not {unknown_keys}; "
                f"{_SEPARATE_ENVS_HINT}"
            )
        if "reset_mask" not in options:
            return None
        mask = np.array(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask!r:.80}")
        if not (self._started or mask.all()):
            raise InputError("reset all lanes once before you reset some")
        return mask

    def _reset_lanes(self, to_reset: Bools, seeds: Any) -> None:
        """Reset some lanes, and give its own generator to each that has a seed."""
        seeds = [None] * self.num_envs if seeds is None else seeds
        if len(seeds) != self.num_envs:
            raise InputError(f"give one seed, or one for each of {self.num_envs} lanes")
        rngs = {
            lane: np.random.default_rng(check_seed(seeds[lane]))
            for lane in np.flatnonzero(to_reset).tolist()
            if seeds[lane] is not None
        }
        if not self._started:
            self._lanes.reset(self.np_random)
        self._lanes.lane_rngs |= rngs
        # A waiting lane already holds a new game, which serves unless the lane got a seed.
        to_restart = to_reset & ~self._waiting
        to_restart[list(rngs)] = True
        self._lanes.restart(np.flatnonzero(to_restart))

    def _reseed_if_copied(self) -> None:
        if self._copy_detector.reseed_if_copied(self):
            self._lanes.reseed(self.np_random)

    def _store_final_observations(
        self, final_observations: dict[int, Floats], timed_out: Bools
    ) -> None:
        """Keep what the lanes that ended will show, and restart those that met the step limit."""
        for lane, observation in final_observations.items():
            self._final_observations[lane] = observation
            self._final_masks[lane] = 0
            self._final_masks[lane, PASS] = 1
        if timed_out.any():
            batch = self._lanes.batch
            self._final_observations[timed_out] = batch.observations[timed_out]
            self._final_masks[timed_out] = batch.masks[timed_out]
            self._lanes.restart(np.flatnonzero(timed_out))

    def _begin_episodes(self, lanes: Bools) -> None:
        """Stop these lanes from waiting, so that they show the games that the batch has dealt."""
        self._waiting = self._waiting & ~lanes
        self._episode_steps[lanes] = 0
        self._seats[lanes] = self._lanes.batch.to_act[lanes]

    def _observations(self) -> Floats:
        observations = self._lanes.batch.observations.copy()
        observations[self._waiting] = self._final_observations[self._waiting]
        return observations

    def _masks(self) -> Masks:
        masks = self._lanes.batch.masks.copy()
        masks[self._waiting] = self._final_masks[self._waiting]
        return masks

    def _final_obs_info(self) -> Any:
        """Build Gymnasium's "final_obs": an array of objects, with None where no episode ended."""
        observations = np.full(self.num_envs, None, dtype=object)
        for lane in np.flatnonzero(self._waiting).tolist():
            observations[lane] = self._final_observations[lane].copy()
        return observations

    def _infos(self, lanes: Bools, illegal: Bools, win_shares: Doubles) -> dict[str, Any]:
        return _with_lane_masks(
            lanes,
            action_mask=self._masks(),
            seat=self._seats.copy(),
            illegal_action=illegal,
            win_share=win_shares,
        )


def _with_lane_masks(lanes: Bools, **infos: Any) -> dict[str, Any]:
    """Put infos in Gymnasium's vector form: beside each key, `_key` says which lanes have it."""
    return infos | {f"_{key}": lanes.copy() for key in infos}
