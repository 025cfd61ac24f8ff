"""The native vector environment, side by side with Gymnasium's own over single environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import mutant_agents
from mutant_env import InputError, Rules
from support import sample

ID = "mutant_env/Mutants-v0"
SEEDS = [5, 3, 8, 13, 21, 0]
LANES = len(SEEDS)
RULES = Rules(players=3, max_rounds=12, mutants_to_win=1)


def native_and_sync(mode=AutoresetMode.NEXT_STEP, name=ID, **options):
    if name == ID:
        opponents = [mutant_agents.load(agent, RULES) for agent in ("builder", "random")]
        options |= {"rules": RULES, "opponents": opponents}
    return (
        gymnasium.make_vec(name, LANES, autoreset_mode=mode, **options),
        gymnasium.make_vec(name, LANES, "sync", {"autoreset_mode": mode}, **options),
    )


def assert_same_infos(native_result, sync_result):
    assert sync_result.keys() <= native_result.keys()
    for key in (key for key in native_result if not key.startswith("_")):
        has_key = native_result[f"_{key}"]
        assert has_key.tolist() == sync_result.get(f"_{key}", np.zeros(LANES, bool)).tolist(), key
        if key == "final_info":
            assert_same_infos(native_result[key], sync_result[key])
        for lane in np.flatnonzero(has_key) if key != "final_info" else ():
            assert np.array_equal(native_result[key][lane], sync_result[key][lane]), key


def call_both(envs, method, *args, **kwargs):
    """Call a method of both environments, assert that they agree, and return the result."""
    # Gymnasium takes the mask out of the options that it is given.
    copies = [{key: dict(value) for key, value in kwargs.items() if key == "options"} for _ in envs]
    native_result, sync_result = (
        getattr(env, method)(*args, **kwargs | copied_options)
        for env, copied_options in zip(envs, copies, strict=True)
    )
    for native_value, sync_value in zip(native_result[:-1], sync_result[:-1], strict=True):
        assert np.array_equal(native_value, sync_value)
    assert_same_infos(native_result[-1], sync_result[-1])
    return native_result


def play(envs, steps):
    """Step both environments alike, and return how many games were won and how many truncated."""
    rng, endings = np.random.default_rng(0), np.zeros(2, int)
    for _ in range(steps):
        masks = np.array(envs[0].call("action_masks"))
        assert np.array_equal(masks, envs[1].call("action_masks"))
        actions = sample(masks, rng)
        actions[rng.random(LANES) < 0.1] = masks.shape[1] - 1  # Mostly illegal.
        _, _, terminated, truncated, _ = call_both(envs, "step", actions)
        endings += (terminated & ~truncated).sum(), truncated.sum()
        ended = terminated | truncated
        if envs[0].metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            call_both(envs, "reset", options={"reset_mask": ended})
    return endings


@pytest.mark.parametrize("limit", [None, 16])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_with_a_list_of_seeds_every_step_is_that_of_sync(mode, limit):
    envs = native_and_sync(mode, max_episode_steps=limit)
    call_both(envs, "reset", seed=SEEDS)
    won, truncated = play(envs, 150)
    assert won > 5
    assert truncated > (5 if limit else -1)
    call_both(envs, "reset")
    play(envs, 20)


def test_with_a_list_of_seeds_every_step_is_that_of_sync_in_wasteland():
    envs = native_and_sync(AutoresetMode.SAME_STEP, "mutant_env/Wasteland-v0", max_episode_steps=7)
    call_both(envs, "reset", seed=SEEDS)
    assert play(envs, 15)[1] == 2 * LANES


@pytest.mark.parametrize("seed", [None, 7, [None, 1, 2, None, 4, 5]])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_mask_resets_only_its_lanes(mode, seed):
    envs = native_and_sync(mode, max_episode_steps=12)
    call_both(envs, "reset", seed=SEEDS)
    for _ in range(2):
        play(envs, 12)  # So that some lanes have just ended.
        call_both(envs, "reset", seed=seed, options={"reset_mask": np.arange(LANES) < 3})
    play(envs, 20)


def test_one_seed_serves_masks_and_limits_too():
    env = RecordEpisodeStatistics(native_and_sync(max_episode_steps=2)[0])
    env.reset(seed=0)
    before = env.step(np.zeros(LANES, int))[0]
    after, _ = env.reset(options={"reset_mask": np.arange(LANES) < 2})
    assert (before == after).all(axis=1)[2:].all()
    *_, truncated, infos = env.step(np.zeros(LANES, int))
    assert truncated.tolist() == [False] * 2 + [True] * 4
    assert infos["episode"]["l"][2:].tolist() == [2] * 4


@pytest.mark.parametrize(
    "name", ["seat", "rules", "render", "render_mode", "observation_space", "action_space"]
)
def test_call_and_get_attr_answer_for_each_lane(name):
    native, sync = envs = native_and_sync(render_mode="ansi")
    call_both(envs, "reset", seed=SEEDS)
    assert native.call(name) == native.get_attr(name) == sync.call(name)


def test_a_member_that_lanes_lack_advises_the_sync_mode():
    native = native_and_sync()[0]
    with pytest.raises(AttributeError, match="vectorization_mode"):
        native.call("game")
    with pytest.raises(AttributeError, match="vectorization_mode"):
        native.set_attr("opponents", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": [1, 2]}, "seed.*6"),
        ({"seed": [1, 2, 3, 4, 5, -6]}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"options": {"reset_mask": np.ones(LANES, int)}}, "reset_mask.*6"),
        ({"options": {"reset_mask": [True]}}, "reset_mask.*6"),
        ({"options": {"position": {}}}, "reset_mask.*position"),
    ],
)
def test_a_bad_reset_changes_nothing(arguments, cause):
    envs = native_and_sync()
    call_both(envs, "reset", seed=SEEDS)
    with pytest.raises(InputError, match=cause):
        envs[0].reset(**arguments)
    play(envs, 30)


def test_without_autoreset_a_finished_lane_must_be_reset():
    env = native_and_sync(AutoresetMode.DISABLED, max_episode_steps=1)[0]
    with pytest.raises(InputError, match="all lanes"):
        env.reset(options={"reset_mask": np.arange(LANES) < 2})
    env.reset(seed=0)
    env.step(np.zeros(LANES, int))
    with pytest.raises(InputError, match="reset_mask"):
        env.step(np.zeros(LANES, int))
