"""What all the environments do with options, foreign arguments and a missing seed."""

import copy
import os
import pickle
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest

import mutant_env
from mutant_env import InputError, Rules
from mutant_env.sb3 import LearnerVecEnv

ID = "mutant_env/Mutants-v0"
SHORT = {"max_rounds": 1, "hand_limit": 6, "starting_hand": 5}


def aec(seed):
    env = mutant_env.env(**SHORT)
    env.reset(seed=seed)
    return env


def single(seed):
    env = gymnasium.make(ID, **SHORT)
    env.reset(seed=seed)
    return env


def vector(seed):
    env = gymnasium.make_vec(ID, 2, **SHORT)
    env.reset(seed=seed)
    return env


def sb3(seed):
    env = LearnerVecEnv(Rules(**SHORT), 2, seed=seed)
    env.reset()
    return env


def observe_resets(env):
    observations = []
    for _ in range(12):
        result = env.reset()
        result = env.last()[0]["observation"] if result is None else result[0]
        observations.append(result.tobytes())
    return observations


def observe_steps(env):
    return [env.step(np.zeros(2, int))[0].tobytes() for _ in range(40)]


def copied(env, play):
    return play(copy.deepcopy(env))


def unpickled(env, play):
    return play(pickle.loads(pickle.dumps(env)))


def forked(env, play):
    read_end, write_end = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # Of the threads that other tests left.
        child = os.fork()
    if child == 0:
        try:
            with os.fdopen(write_end, "wb") as pipe:
                pickle.dump(play(env), pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    with os.fdopen(read_end, "rb") as pipe:
        observations = pickle.load(pipe)
    os.waitpid(child, 0)
    return observations


COPY_METHODS = [copied, unpickled, forked] if hasattr(os, "fork") else [copied, unpickled]


@pytest.mark.parametrize("play_copy", COPY_METHODS)
@pytest.mark.parametrize(
    ("make", "play"),
    [(make, observe_resets) for make in (aec, single, vector, sb3)]
    + [(make, observe_steps) for make in (vector, sb3)],
)
def test_copies_deal_alike_only_after_a_seed(make, play, play_copy):
    seeded, unseeded = make(0), make(None)
    assert play_copy(seeded, play) == play_copy(seeded, play) == play(seeded)
    first, second = play_copy(unseeded, play), play_copy(unseeded, play)
    assert first != second != play(unseeded)


@pytest.mark.parametrize("make", [single, vector])
def test_a_generator_that_the_user_set_counts_as_a_seed(make):
    env = make(None)
    env.unwrapped.np_random = np.random.default_rng(0)
    assert copied(env, observe_resets) == observe_resets(env)


@pytest.mark.parametrize("make", [aec, single])
def test_an_unknown_option_gets_a_warning(make):
    env = make(0)
    with pytest.warns(UserWarning, match=r"'positoin'.*'position'"):
        env.reset(options={"positoin": {}})
    env.reset(options={"options": 1})  # As PettingZoo's checker does. A warning would fail here.
    with pytest.raises(InputError, match=r"options.*dict"):
        env.unwrapped.reset(options="position")


@pytest.mark.parametrize("game", ["mutants", "wasteland"])
@pytest.mark.parametrize(
    ("key", "hint"), [("max_cycles", "max_rounds"), ("max_steps", "max_rounds"), ("seed", "reset")]
)
def test_an_argument_of_another_library_gets_the_right_hint(game, key, hint):
    with pytest.raises(InputError, match=f"{key}.*{hint}"):
        pettingzoo.make("aec", f"mutant_env/{game}-v0", **{key: 10})
